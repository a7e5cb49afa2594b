//! A readable record of every mask of a sheet, and what has changed between two such records.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::consequences::Consequence;
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::{CELL, Point};
use crate::base::kind::FileKind;
use crate::base::text;
use crate::base::words::unknown;
use crate::base::words::{count, ranges};
use crate::formats::lines::{Document, in_quotes};
use crate::pixel::image::Image;
use crate::pixel::sheet::{Mask, Sheet};
use crate::pixel::{PixelRule, Rgba, Rounding};

const VERSION: u32 = 1;
/// Each character, a colour that it stands for, and what it means.
const MARKS: [(char, Rgba, &str); 6] = [
    ('.', Rgba::new(0, 0, 0, 0), "never solid"),
    ('#', Rgba::new(255, 255, 255, 255), "solid under every rule"),
    ('+', Rgba::new(255, 255, 255, 0), "hidden: solid under any-rgb only"),
    ('o', Rgba::new(0, 255, 255, 255), "red-0 or faint: solid under any-rgb and amask"),
    ('-', Rgba::new(0, 0, 0, 255), "black: solid under amask only"),
    ('?', Rgba::new(255, 0, 0, 1), "as o, but also solid under red on SDL 3"),
];
const TESTS: [(&str, PixelRule, Rounding); 4] = [
    ("any-rgb", PixelRule::AnyRgb, Rounding::Sdl2),
    ("red", PixelRule::Red, Rounding::Sdl2),
    ("red on SDL 3", PixelRule::Red, Rounding::Sdl3),
    ("amask", PixelRule::Amask, Rounding::Sdl2),
];

fn solidity(colour: Rgba) -> [bool; 4] {
    TESTS.map(|(_, rule, rounding)| rule.is_solid(colour, rounding))
}

fn mark(masks: &[Mask; 4], at: Point) -> Option<(char, Rgba, &'static str)> {
    MARKS.into_iter().find(|known| solidity(known.1) == masks.each_ref().map(|mask| mask.contains(at)))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Snapshot {
    /// As the file spells it.
    pub sheet: String,
    size: [i32; 2],
    /// A mask for each of `TESTS`. Blank cells are left out.
    cells: BTreeMap<u16, [Mask; 4]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct CellChange {
    pub cell: u16,
    pub gained: u32,
    pub lost: u32,
    /// The first pixel that changed, within the cell.
    pub first: Point,
}

#[derive(Debug, Serialize)]
pub(crate) struct RuleChanges {
    pub rule: &'static str,
    pub cells: Vec<CellChange>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Changes {
    pub sizes: [[i32; 2]; 2],
    pub rules: Vec<RuleChanges>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.sizes[0] == self.sizes[1] && self.rules.iter().all(|rule| rule.cells.is_empty())
    }

    /// One line for each thing that changed. The two builds of SDL share one unless they differ.
    pub fn lines(&self) -> Vec<String> {
        const MOST_CELLS: usize = 8;
        let [[old_w, old_h], [w, h]] = self.sizes;
        let mut lines: Vec<String> = (self.sizes[0] != self.sizes[1])
            .then(|| format!("the size changed from {old_w}x{old_h} to {w}x{h}"))
            .into_iter()
            .collect();
        for (_, RuleChanges { rule, cells }) in
            self.rules.iter().enumerate().filter(|(index, rule)| *index != 2 || rule.cells != self.rules[1].cells)
        {
            let (shown, rest) = cells.split_at(cells.len().min(MOST_CELLS));
            lines.extend(shown.iter().map(|CellChange { cell, gained, lost, first }| {
                format!("{rule}: cell {cell} gains {} and loses {lost}, from {first} on", count(*gained, "solid pixel"))
            }));
            let rest: Vec<u16> = rest.iter().map(|change| change.cell).collect();
            lines.extend((!rest.is_empty()).then(|| format!("{rule}: cells {} change too", ranges(&rest))));
        }
        lines
    }
}

impl Snapshot {
    pub fn of(sheet: &Sheet, spelled: String) -> Self {
        let cut = sheet.natural_cut();
        let cells =
            sheet.cells(cut).map(|cell| (cell, TESTS.map(|(_, rule, rounding)| sheet.mask(cut, cell, rule, rounding))));
        Self {
            sheet: spelled,
            size: [sheet.image.width, sheet.image.height],
            cells: cells.filter(|(_, masks)| !masks.iter().all(Mask::is_empty)).collect(),
        }
    }

    /// A sheet that collides as the recorded one does.
    pub fn image(&self) -> Image {
        let [width, height] = self.size;
        Image::from_fn(width, height, |at| {
            let masks = self.cells.get(&((at.y / CELL * (width / CELL) + at.x / CELL) as u16));
            masks.and_then(|masks| mark(masks, Point::new(at.x % CELL, at.y % CELL))).map_or(MARKS[0].1, |mark| mark.1)
        })
    }

    /// Where a sheet's snapshot is kept.
    pub fn path_for(sheet: &Path) -> PathBuf {
        sheet.with_extension("snapshot")
    }

    pub fn open(file: &Place) -> Result<Self> {
        let bytes = file.read()?;
        match FileKind::of(&bytes) {
            FileKind::Snapshot => Self::parse(&text::decode_bytes(&bytes)),
            other => Err(other.instead_of("a sheet snapshot")),
        }
        .in_file(file)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut document = Document::open(text, "snapshot", VERSION)?;
        let (mut sheet, mut size, mut cells) = (None, None, BTreeMap::new());
        while let Some(mut line) = document.next_line() {
            line.parse(|line| {
                match line.keyword()?.as_str() {
                    "sheet" => sheet = Some(line.text("a path")?),
                    "size" => size = Some(line.numbers("WxH")?),
                    "cell" => {
                        let cell = line.number("a cell", 0..=8191)?;
                        if cells.insert(cell, read_cell(&mut document)?).is_some() {
                            bail!("cell {cell} is recorded twice");
                        }
                    }
                    other => return Err(unknown("a keyword of a snapshot", other, &["sheet", "size", "cell"])),
                }
                Ok(())
            })?;
        }
        let Some((sheet, size)) = sheet.zip(size) else { bail!("the snapshot needs a `sheet` line and a `size` line") };
        Ok(Self { sheet, size, cells })
    }

    pub fn changes_to(&self, new: &Self) -> Changes {
        let cells: BTreeSet<u16> = self.cells.keys().chain(new.cells.keys()).copied().collect();
        let rule_changes = |(test, (rule, ..)): (usize, (&'static str, _, _))| {
            let change = |&cell: &u16| {
                let [old, new] =
                    [self, new].map(|snapshot| snapshot.cells.get(&cell).map_or(&Mask::EMPTY, |masks| &masks[test]));
                let (gained, lost) = (new.without(old), old.without(new));
                let first = gained.or(&lost).points().next()?;
                Some(CellChange { cell, gained: gained.count(), lost: lost.count(), first })
            };
            RuleChanges { rule, cells: cells.iter().filter_map(change).collect() }
        };
        Changes { sizes: [self.size, new.size], rules: TESTS.into_iter().enumerate().map(rule_changes).collect() }
    }
}

fn read_cell(document: &mut Document) -> Result<[Mask; 4]> {
    let mut rows = [[0; CELL as usize]; 4];
    for y in 0..CELL as usize {
        let Some((number, row)) = document.next_raw() else { bail!("the cell has {y} rows, and needs 32") };
        let colours: Option<Vec<Rgba>> = row
            .chars()
            .take(33)
            .map(|mark| MARKS.iter().find(|known| known.0 == mark.to_ascii_lowercase()).map(|known| known.1))
            .collect();
        let Some(colours) = colours.filter(|colours| colours.len() == CELL as usize) else {
            return Err(Error::new("a cell's row is 32 of the characters . # + o - ?").on_line(number));
        };
        for (x, colour) in colours.into_iter().enumerate() {
            rows.iter_mut().zip(solidity(colour)).for_each(|(rows, is_solid)| rows[y] |= u32::from(is_solid) << x);
        }
    }
    Ok(rows.map(Mask::from_rows))
}

impl Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "v6hit snapshot {VERSION}\nsheet {}\nsize {}x{}",
            in_quotes(&self.sheet),
            self.size[0],
            self.size[1]
        )?;
        MARKS.iter().try_for_each(|(mark, _, meaning)| writeln!(f, "#  {mark}  {meaning}"))?;
        for (cell, masks) in &self.cells {
            writeln!(f, "\ncell {cell}")?;
            (0..CELL).try_for_each(|y| {
                writeln!(f, "{}", (0..CELL).filter_map(|x| Some(mark(masks, Point::new(x, y))?.0)).collect::<String>())
            })?;
        }
        Ok(())
    }
}

/// What changed between two sheets.
#[derive(Debug, Serialize)]
pub(crate) struct SheetDiff {
    pub sheets: [String; 2],
    pub same_collision: bool,
    pub same_look: bool,
    /// The cells whose alpha changed. The game shows nothing else of a sprite.
    pub redrawn_cells: Vec<u16>,
    #[serde(flatten)]
    pub changes: Changes,
    /// What the change does to a level, if one is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consequences: Option<Vec<Consequence>>,
    pub warnings: Vec<String>,
}

impl SheetDiff {
    pub fn new(sheets: [&Sheet; 2]) -> Self {
        let [old, new] = sheets.map(|sheet| Snapshot::of(sheet, String::new()));
        let changes = old.changes_to(&new);
        let is_redrawn = |&cell: &u16| {
            Mask::AREA
                .points()
                .map(|at| sheets.map(|sheet| sheet.pixel(sheet.natural_cut(), cell, at).a))
                .any(|[old, new]| old != new)
        };
        let redrawn_cells: Vec<u16> =
            (0..sheets.iter().map(|sheet| sheet.cells(sheet.natural_cut()).end).max().unwrap_or(0))
                .filter(is_redrawn)
                .collect();
        let warnings = sheets.iter().filter_map(|sheet| sheet.cut_warning()).collect();
        Self {
            sheets: sheets.map(|sheet| sheet.name.clone()),
            same_collision: changes.is_empty(),
            same_look: redrawn_cells.is_empty(),
            redrawn_cells,
            changes,
            consequences: None,
            warnings,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::testing::{any_colour, cases};

    proptest! {
        #![proptest_config(cases(16))]

        #[test]
        fn the_text_keeps_every_mask(pixels in prop::collection::vec(any_colour(), 1024)) {
            let snapshot = Snapshot::of(&Sheet { name: String::new(), image: Image { width: 32, height: 32, pixels } }, "a b.png".into());
            prop_assert_eq!(&Snapshot::of(&Sheet { name: String::new(), image: snapshot.image() }, "a b.png".into()), &snapshot);
            prop_assert_eq!(Snapshot::parse(&snapshot.to_string()).unwrap(), snapshot);
        }
    }
}
