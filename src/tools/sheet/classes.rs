//! The classes of pixel on which the rules disagree, and a count of them for each cell.

use serde::Serialize;

use crate::pixel::sheet::Sheet;
use crate::pixel::{PixelRule, Rgba, Rounding};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Blank,
    Solid,
    /// Transparent, but with colour.
    Hidden,
    /// Visible, with colour but no red.
    RedZero,
    Black,
    /// Visible, with red that loading multiplies away.
    Faint,
}

impl Class {
    pub fn of(colour: Rgba, rounding: Rounding) -> Self {
        match PixelRule::ALL.map(|rule| rule.is_solid(colour, rounding)) {
            [_, true, _] => Self::Solid,
            [false, _, false] => Self::Blank,
            [true, _, false] => Self::Hidden,
            [false, _, true] => Self::Black,
            [true, _, true] if colour.r == 0 => Self::RedZero,
            [true, _, true] => Self::Faint,
        }
    }
}

pub(crate) fn depends_on_sdl(colour: Rgba) -> bool {
    PixelRule::Red.is_solid(colour, Rounding::Sdl2) != PixelRule::Red.is_solid(colour, Rounding::Sdl3)
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub any_rgb: u32,
    pub red: u32,
    pub amask: u32,
    pub hidden: u32,
    pub red_0: u32,
    pub black: u32,
    pub faint: u32,
    pub sdl_dependent: u32,
}

impl Counts {
    pub const NAMES: [&str; 8] = ["any_rgb", "red", "amask", "hidden", "red_0", "black", "faint", "sdl_dependent"];

    fn add(&mut self, colour: Rgba, rounding: Rounding) {
        let [any_rgb, red, amask] = PixelRule::ALL.map(|rule| u32::from(rule.is_solid(colour, rounding)));
        (self.any_rgb, self.red, self.amask) = (self.any_rgb + any_rgb, self.red + red, self.amask + amask);
        self.sdl_dependent += u32::from(depends_on_sdl(colour));
        match Class::of(colour, rounding) {
            Class::Blank | Class::Solid => {}
            Class::Hidden => self.hidden += 1,
            Class::RedZero => self.red_0 += 1,
            Class::Black => self.black += 1,
            Class::Faint => self.faint += 1,
        }
    }

    pub fn values(&self) -> [u32; 8] {
        [self.any_rgb, self.red, self.amask, self.hidden, self.red_0, self.black, self.faint, self.sdl_dependent]
    }

    pub fn rules_disagree(&self) -> bool {
        self.hidden + self.red_0 + self.black + self.faint + self.sdl_dependent > 0
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct CellCounts {
    pub cell: u16,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub(crate) struct Inspection {
    pub sheet: String,
    pub size: [i32; 2],
    pub cells: Vec<CellCounts>,
    pub total: Counts,
    pub warnings: Vec<String>,
}

impl Inspection {
    pub fn new(sheet: &Sheet, cells: &[u16], rounding: Rounding) -> Self {
        let (cut, mut total) = (sheet.natural_cut(), Counts::default());
        let count = |&cell: &u16| {
            let mut counts = Counts::default();
            for colour in crate::pixel::sheet::Mask::AREA.points().map(|at| sheet.pixel(cut, cell, at)) {
                counts.add(colour, rounding);
                total.add(colour, rounding);
            }
            CellCounts { cell, counts }
        };
        let cells = cells.iter().map(count).collect();
        Self {
            sheet: sheet.name.clone(),
            size: [sheet.image.width, sheet.image.height],
            cells,
            total,
            warnings: sheet.cut_warning().into_iter().collect(),
        }
    }
}
