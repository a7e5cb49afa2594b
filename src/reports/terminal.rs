//! Builds text for a terminal. Every piece passes through here, so users' text cannot carry escapes.

use std::fmt::{self, Display};
use std::io::Write;

use anstyle::{Ansi256Color, AnsiColor, Style};
use tabwriter::TabWriter;
use textwrap::{Options, WordSplitter};

use crate::base::text::printable;
use crate::base::words::list;
use crate::tools::scenario::Provenance;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
/// Blue and orange, which the colour-blind can tell apart.
pub(crate) const GOOD: Style = Ansi256Color(39).on_default().bold();
pub(crate) const BAD: Style = Ansi256Color(208).on_default().bold();
pub(crate) const UNSURE: Style = AnsiColor::Magenta.on_default().bold();
/// Paragraphs are folded to this many columns.
const WIDTH: usize = 100;
const IN_MEMORY: &str = "writing to memory cannot fail";

pub(crate) struct Cell(Style, String);

impl Cell {
    pub fn text(&self) -> &str {
        &self.1
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{:#}", self.0, self.1, self.0)
    }
}

pub(crate) fn styled(style: Style, text: impl Display) -> Cell {
    Cell(style, printable(&text.to_string()).into_owned())
}

pub(crate) fn plain(text: impl Display) -> Cell {
    styled(PLAIN, text)
}

#[derive(Debug, Default)]
pub(crate) struct Terminal(String);

impl Terminal {
    pub fn into_string(self) -> String {
        self.0
    }

    pub fn line(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.0.extend(cells.into_iter().map(|cell| cell.to_string()));
        self.0.truncate(self.0.trim_end_matches(' ').len());
        self.0.push('\n');
    }

    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    pub fn heading(&mut self, text: impl Display) {
        self.gap();
        self.line([styled(STRONG, text)]);
    }

    /// A paragraph, folded between words.
    pub fn say(&mut self, indent: usize, text: impl Display) {
        let margin = " ".repeat(indent);
        let options = Options::new(WIDTH).initial_indent(&margin).subsequent_indent(&margin);
        // A path or a flag must stay whole, to be copied.
        let options = options.break_words(false).word_splitter(WordSplitter::NoHyphenation);
        textwrap::wrap(&printable(&text.to_string()), options).iter().for_each(|line| self.line([plain(line)]));
    }

    /// Aligned columns. An empty heading list gives no heading row.
    pub fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        let headings: Vec<Cell> = headings.iter().map(|heading| styled(FAINT, heading)).collect();
        let rows: Vec<Vec<Cell>> =
            Some(headings).filter(|headings| !headings.is_empty()).into_iter().chain(rows).collect();
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut table = TabWriter::new(Vec::new()).minwidth(0).ansi(true);
        for row in rows {
            let cells: String = row.iter().map(|cell| format!("{cell}\t")).collect();
            writeln!(table, "  {cells}{}", "\t".repeat(columns - row.len())).expect(IN_MEMORY);
        }
        let table = table.into_inner().expect(IN_MEMORY);
        self.0.extend(String::from_utf8_lossy(&table).lines().flat_map(|line| [line.trim_end(), "\n"]));
    }

    /// The lines that open every report on a level.
    pub fn provenance(&mut self, provenance: &Provenance) {
        let title = if provenance.title.is_empty() { String::new() } else { format!(" \"{}\"", provenance.title) };
        self.fact("Level", format!("{}{title}", provenance.level));
        provenance.source.iter().for_each(|source| self.fact("Rooms", source));
        for used in &provenance.sheets {
            let targets =
                if provenance.sheets.len() > 1 { format!(" on {}", list(&used.targets)) } else { String::new() };
            self.fact("Sheet", format!("{}{targets}", used.sheet));
        }
    }

    pub fn fact(&mut self, name: &str, value: impl Display) {
        self.line([styled(FAINT, format!("{name:<7}")), plain(value)]);
    }

    pub fn notes(&mut self, provenance: &Provenance) {
        if !provenance.notes.is_empty() {
            self.gap();
        }
        provenance.notes.iter().for_each(|note| self.line([styled(FAINT, note)]));
    }
}
