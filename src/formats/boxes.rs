//! Box files: numbered rectangles for each cell. `docs/models.md` has the format.

use std::fmt::{self, Display};

use crate::base::error::{InFile, Result, bail};
use crate::base::files::{Files, Place};
use crate::base::geometry::{CELL, Rect};
use crate::base::kind::FileKind;
use crate::base::words::unknown;
use crate::base::{limits, text};
use crate::formats::lines::{Document, Line};
use crate::pixel::collide::Rule;
use crate::pixel::collide::boxes::{BoxSet, NamedBox, Pose};
use crate::pixel::sheet::Mask;

const VERSION: u32 = 1;
/// How far outside its cell a box may reach.
const REACH: Rect = Mask::AREA.grown(CELL, CELL);

impl BoxSet {
    pub fn open(file: &Place) -> Result<Self> {
        let bytes = file.read()?;
        match FileKind::of(&bytes) {
            FileKind::Boxes | FileKind::Text => Self::parse(&text::decode_bytes(&bytes)),
            other => Err(other.instead_of("a box file")),
        }
        .in_file(file)
    }

    /// The boxes that a rule names, or none.
    pub fn of_rule(rule: &Rule, files: &Files) -> Result<Self> {
        match rule {
            Rule::Boxes(file) => Self::open(&files.at(file)),
            _ => Ok(Self::default()),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut document = Document::open(text, "boxes", VERSION)?;
        let mut set = Self::default();
        let mut cell = None;
        while let Some(mut line) = document.next_line() {
            line.parse(|line| set.read_line(line, &mut cell))?;
        }
        Ok(set)
    }

    fn read_line(&mut self, line: &mut Line, cell: &mut Option<u16>) -> Result<()> {
        let number = |line: &mut Line| line.number("a box number", 0..=u8::MAX);
        let added = match line.keyword()?.as_str() {
            "cell" => return line.number("a cell number", 0..=u16::MAX).map(|number| *cell = Some(number)),
            "lethal" => {
                let pair = (number(line)?, number(line)?);
                self.lethal.extend(Some(pair).filter(|pair| !self.lethal.contains(pair)));
                return Ok(());
            }
            "box" => {
                let (number, [x, y], [w, h]) = (number(line)?, line.numbers("X,Y")?, line.numbers("WxH")?);
                let rect = Rect::new(x, y, w, h);
                if rect.is_empty() || REACH.intersection(rect) != rect {
                    bail!("a box must be at least 1x1, and lie within 32 pixels of its cell");
                }
                vec![NamedBox { number, rect }]
            }
            "copy" => {
                let source = line.number("a cell number", 0..=u16::MAX)?;
                let Some(boxes) = self.cells.get(&source) else { bail!("cell {source} has no boxes above this line") };
                let mut pose = Pose::default();
                while !line.is_done() {
                    pose = pose.and(&line.keyword()?)?;
                }
                boxes.iter().map(|named| NamedBox { rect: pose.apply(named.rect), ..*named }).collect()
            }
            other => return Err(unknown("a keyword of a box file", other, &["cell", "box", "copy", "lethal"])),
        };
        let Some(cell) = *cell else { bail!("a `cell` line must come first") };
        let boxes = self.cells.entry(cell).or_default();
        boxes.extend(added);
        if boxes.len() > limits::BOXES_PER_CELL {
            bail!("cell {cell} has more than the limit of {} boxes", limits::BOXES_PER_CELL);
        }
        Ok(())
    }
}

impl Display for BoxSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "v6hit boxes {VERSION}")?;
        for (enemy, player) in &self.lethal {
            writeln!(f, "lethal {enemy} {player}")?;
        }
        for (cell, boxes) in &self.cells {
            writeln!(f, "\ncell {cell}")?;
            for NamedBox { number, rect } in boxes {
                writeln!(f, "  box {number} {} {}x{}", rect.corner(), rect.w, rect.h)?;
            }
        }
        Ok(())
    }
}
