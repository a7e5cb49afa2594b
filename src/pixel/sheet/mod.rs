//! Spritesheets: where they come from, how each version cuts them, and the masks of their cells.

mod mask;
pub(crate) mod source;

pub use mask::Mask;

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::files::Place;
use crate::base::geometry::{CELL, Point};
use crate::pixel::image::Image;
use crate::pixel::{PixelRule, Rgba, Rounding};

/// The cells in which a living player collides.
pub(crate) const PLAYER_CELLS: Range<u16> = 0..12;
/// What a sad player adds to those.
pub(crate) const SAD_OFFSET: u16 = 144;

/// How an engine divides a sheet into cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cut {
    /// Up to 2.2: twelve columns and sixteen rows, whatever the image's size.
    Fixed,
    /// From 2.3: the whole image, row by row.
    Whole,
}

/// A decoded sheet and the name that reports give it.
#[derive(Debug)]
pub(crate) struct Sheet {
    pub name: String,
    pub image: Image,
}

impl Sheet {
    pub fn open(file: &Place) -> Result<Self> {
        Ok(Self { name: file.to_string(), image: Image::open(file)? })
    }

    /// Fails where the engine would refuse to load the sheet.
    pub fn check(&self, cut: Cut) -> Result<()> {
        let Image { width, height, .. } = self.image;
        if cut == Cut::Whole && (width % CELL != 0 || height % CELL != 0) {
            let cause =
                format!("the sheet is {width}x{height}, and 2.3 and later refuse a size that is not a multiple of 32");
            return Err(Error::new(cause).in_file(&self.name));
        }
        Ok(())
    }

    /// The cut for commands that look at a sheet by itself: today's, unless only the older engines load it.
    pub fn natural_cut(&self) -> Cut {
        if self.check(Cut::Whole).is_ok() { Cut::Whole } else { Cut::Fixed }
    }

    /// What to tell a user whose sheet means different things to different versions.
    pub fn cut_warning(&self) -> Option<String> {
        let (name, Image { width, height, .. }) = (&self.name, &self.image);
        let effect = if self.check(Cut::Whole).is_err() {
            "2.3 and later refuse it, because that is not a multiple of 32"
        } else if self.grid(Cut::Whole).0 != self.grid(Cut::Fixed).0 {
            "2.2 and earlier cut 12 cells a row and 2.3 and later cut whole rows, so cell numbers mean different art"
        } else if self.grid(Cut::Whole) != self.grid(Cut::Fixed) {
            "2.2 and earlier cut exactly 192 cells and 2.3 and later cut every row, so some cells exist in only one"
        } else {
            return None;
        };
        Some(format!("{name} is {width}x{height}, not 384x512: {effect}"))
    }

    /// Columns and rows.
    pub fn grid(&self, cut: Cut) -> (i32, i32) {
        match cut {
            Cut::Fixed => (12, 16),
            Cut::Whole => (self.image.width / CELL, self.image.height / CELL),
        }
    }

    pub fn cells(&self, cut: Cut) -> Range<u16> {
        let (columns, rows) = self.grid(cut);
        0..(columns * rows) as u16
    }

    /// Where a cell's corner lies in the image, if the cell exists.
    pub fn corner(&self, cut: Cut, cell: u16) -> Option<Point> {
        let (columns, _) = self.grid(cut);
        self.cells(cut)
            .contains(&cell)
            .then(|| Point::new(i32::from(cell) % columns * CELL, i32::from(cell) / columns * CELL))
    }

    /// The cell that holds a pixel of the image.
    pub fn cell_at(&self, cut: Cut, pixel: Point) -> Option<u16> {
        let (columns, rows) = self.grid(cut);
        (pixel.x / CELL < columns && pixel.y / CELL < rows).then(|| (pixel.y / CELL * columns + pixel.x / CELL) as u16)
    }

    pub fn pixel(&self, cut: Cut, cell: u16, at: Point) -> Rgba {
        let corner = self.corner(cut, cell).filter(|_| Mask::AREA.contains(at));
        corner.map_or(Rgba::default(), |corner| self.image.get(corner + at))
    }

    /// The pixels of a cell whose colour passes `test`.
    #[inline]
    pub fn select(&self, cut: Cut, cell: u16, test: impl Fn(Rgba) -> bool) -> Mask {
        self.corner(cut, cell).map_or(Mask::EMPTY, |corner| Mask::from_fn(|at| test(self.image.get(corner + at))))
    }

    pub fn mask(&self, cut: Cut, cell: u16, rule: PixelRule, rounding: Rounding) -> Mask {
        self.select(cut, cell, |colour| rule.is_solid(colour, rounding))
    }

    /// What the game draws. It recolours every sprite, so only alpha shows.
    pub fn drawn(&self, cut: Cut, cell: u16) -> Mask {
        self.select(cut, cell, |colour| colour.a > 0)
    }
}
