//! Whether two sprites touch. The game's rules and the laboratory's models all answer through [`Collider`].

pub(crate) mod boxes;
pub(crate) mod footprint;
pub(crate) mod grid;
pub(crate) mod probe;

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use self::boxes::BoxSet;
use self::grid::Grid;
use self::probe::Probe;
use crate::base::error::{Error, Result, bail, quoted};
use crate::base::geometry::Point;
use crate::base::words::unknown;
use crate::pixel::sheet::{Cut, Mask, Sheet};
use crate::pixel::{PixelRule, Rounding};

/// What decides a hit once the player's box and an enemy's overlap.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    Pixels(PixelRule),
    /// No further test.
    Box,
    /// Squares of this many pixels a side.
    Grid(i32),
    Boxes(PathBuf),
    Probe(Probe),
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, setting) = text.split_once('=').map_or((text, None), |(name, setting)| (name, Some(setting)));
        let name = name.to_ascii_lowercase().replace('_', "-");
        if let (Some(rule), None) = (PixelRule::ALL.into_iter().find(|rule| rule.name() == name), setting) {
            return Ok(Self::Pixels(rule));
        }
        match (name.as_str(), setting) {
            ("box", None) => Ok(Self::Box),
            ("boxes", Some(file)) if !file.is_empty() => Ok(Self::Boxes(file.into())),
            ("boxes", _) => bail!("`boxes` needs its file, as in `2.2:boxes=hitboxes.boxes`"),
            ("probe", None) => Ok(Self::Probe(Probe::default())),
            ("probe", Some(setting)) => setting.parse().map(Self::Probe),
            (_, None) if name.starts_with("grid") => match name["grid".len()..].parse() {
                Ok(side @ 1..=32) => Ok(Self::Grid(side)),
                _ => bail!("{} needs a square of 1 to 32 pixels, as in `grid4`", quoted(text)),
            },
            _ => Err(unknown("a rule", text, &["any-rgb", "red", "amask", "box", "grid4", "boxes=FILE", "probe"])),
        }
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pixels(rule) => f.write_str(rule.name()),
            Self::Box => f.write_str("box"),
            Self::Grid(side) => write!(f, "grid{side}"),
            Self::Boxes(file) => write!(f, "boxes={}", file.display()),
            Self::Probe(probe) if *probe == Probe::default() => f.write_str("probe"),
            Self::Probe(probe) => write!(f, "probe={probe}"),
        }
    }
}

/// A rule applied to a sheet. Cells are prepared on first use, because a run meets only a few.
#[derive(Debug)]
pub(crate) struct Collider {
    pub rule: Rule,
    pub sheet: Arc<Sheet>,
    pub cut: Cut,
    pub rounding: Rounding,
    masks: Box<[OnceLock<Mask>]>,
    drawn: Box<[OnceLock<Box<Mask>>]>,
    grids: Box<[OnceLock<Grid>]>,
    boxes: BoxSet,
}

impl Collider {
    /// For any rule but named boxes, which need [`Self::with_boxes`].
    pub fn new(rule: Rule, sheet: Arc<Sheet>, cut: Cut, rounding: Rounding) -> Result<Self> {
        assert!(!matches!(rule, Rule::Boxes(_)));
        Self::with_boxes(rule, sheet, cut, rounding, BoxSet::default())
    }

    /// As [`Self::new`], with the named boxes at hand.
    pub fn with_boxes(rule: Rule, sheet: Arc<Sheet>, cut: Cut, rounding: Rounding, boxes: BoxSet) -> Result<Self> {
        sheet.check(cut)?;
        let masks = sheet.cells(cut).map(|_| OnceLock::new()).collect();
        let drawn = sheet.cells(cut).map(|_| OnceLock::new()).collect();
        let grids = sheet.cells(cut).filter(|_| matches!(rule, Rule::Grid(_))).map(|_| OnceLock::new()).collect();
        Ok(Self { rule, sheet, cut, rounding, masks, drawn, grids, boxes })
    }

    /// Whether another has the same rule, and the same sheet cut the same way.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.rule, self.cut) == (&other.rule, other.cut) && Arc::ptr_eq(&self.sheet, &other.sheet)
    }

    /// All that decides its hits.
    pub fn settings(&self) -> impl std::fmt::Debug {
        (&self.rule, &self.sheet, self.cut, self.rounding, &self.boxes)
    }

    pub fn has_cell(&self, cell: u16) -> bool {
        usize::from(cell) < self.masks.len()
    }

    /// Whether the player is hit when their cell's corner lies at `offset` from the enemy's.
    /// The caller has found that their boxes overlap.
    #[inline]
    pub fn hits(&self, player: u16, enemy: u16, offset: Point) -> bool {
        match &self.rule {
            Rule::Pixels(_) => self.solid(enemy).overlaps(self.solid(player), offset),
            _ => self.hits_in_model(player, enemy, offset),
        }
    }

    #[inline(never)]
    fn hits_in_model(&self, player: u16, enemy: u16, offset: Point) -> bool {
        match &self.rule {
            Rule::Pixels(_) | Rule::Box => true,
            Rule::Grid(side) => match (self.grid(enemy, *side), self.grid(player, *side)) {
                (Some(enemy), Some(player)) => enemy.overlaps(player, offset),
                _ => false,
            },
            Rule::Boxes(_) => self.boxes.hits(player, enemy, offset),
            Rule::Probe(probe) => probe.finds(self.solid(enemy), offset),
        }
    }

    fn grid(&self, cell: u16, side: i32) -> Option<&Grid> {
        Some(self.grids.get(usize::from(cell))?.get_or_init(|| Grid::new(&self.sheet.drawn(self.cut, cell), side)))
    }

    /// The pixels of a cell that can take part in a hit. A cell that the sheet lacks has none.
    #[inline]
    pub fn solid(&self, cell: u16) -> &Mask {
        self.masks.get(usize::from(cell)).map_or(&Mask::EMPTY, |mask| mask.get_or_init(|| self.prepare(cell)))
    }

    /// The pixels of a cell that can be seen.
    pub fn drawn(&self, cell: u16) -> &Mask {
        let prepare = || Box::new(self.sheet.drawn(self.cut, cell));
        self.drawn.get(usize::from(cell)).map_or(&Mask::EMPTY, |mask| mask.get_or_init(prepare))
    }

    #[cold]
    fn prepare(&self, cell: u16) -> Mask {
        match &self.rule {
            Rule::Pixels(rule) => self.sheet.mask(self.cut, cell, *rule, self.rounding),
            Rule::Box => Mask::from_fn(|_| true),
            Rule::Grid(side) => self.grid(cell, *side).map_or(Mask::EMPTY, Grid::covered),
            Rule::Boxes(_) => self.boxes.covered(cell),
            Rule::Probe(_) => self.sheet.drawn(self.cut, cell),
        }
    }

    /// As [`Self::solid`] for the player, whom a probe stands in for.
    pub fn solid_of_player(&self, cell: u16) -> Mask {
        match &self.rule {
            Rule::Probe(probe) => probe.samples(),
            _ => self.solid(cell).clone(),
        }
    }

    pub fn reaches_outside_cells(&self) -> bool {
        self.boxes.cells().flat_map(|cell| self.boxes.of(cell)).any(|named| Mask::AREA.union(named.rect) != Mask::AREA)
    }

    /// The least memory in which the rule can hold what it knows of one cell.
    pub fn bytes(&self, cell: u16) -> usize {
        match &self.rule {
            Rule::Pixels(_) | Rule::Probe(_) => size_of_val(Mask::EMPTY.rows()),
            Rule::Box => boxes::BYTES_PER_RECT,
            Rule::Grid(side) => self.grid(cell, *side).map_or(0, Grid::bytes),
            Rule::Boxes(_) => self.boxes.of(cell).len() * (boxes::BYTES_PER_RECT + 1),
        }
    }
}

#[cfg(test)]
mod tests;
