//! A coarse hit matrix: one bit for each square of a cell that holds any solid pixel.

use crate::base::geometry::{CELL, Point, Rect};
use crate::pixel::sheet::Mask;

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    side: i32,
    /// The occupied region, counted in squares. Nothing outside it is stored or tested.
    occupied: Rect,
    /// One word for each row of the occupied region. Bit `n` is column `n` of the cell.
    rows: Vec<u32>,
}

impl Grid {
    pub fn new(mask: &Mask, side: i32) -> Self {
        let mut squares = [0; CELL as usize];
        for at in mask.points() {
            squares[(at.y / side) as usize] |= 1 << (at.x / side);
        }
        let occupied = Mask::from_rows(squares).bounds().unwrap_or_default();
        Self { side, occupied, rows: squares[occupied.y as usize..occupied.bottom() as usize].to_vec() }
    }

    fn row(&self, row: i32) -> u32 {
        self.rows.get((row - self.occupied.y) as usize).copied().unwrap_or(0)
    }

    fn region_in_pixels(&self) -> Rect {
        let Rect { x, y, w, h } = self.occupied;
        Rect::new(x * self.side, y * self.side, w * self.side, h * self.side)
    }

    /// Whether any marked squares overlap when `other`'s corner lies at `offset`. Both have the same side.
    pub fn overlaps(&self, other: &Self, offset: Point) -> bool {
        if !self.region_in_pixels().overlaps(other.region_in_pixels().moved(offset)) {
            return false;
        }
        // Off the lattice, each of the other's squares lies across two of ours on that axis.
        let split = |pixels: i32| (pixels.div_euclid(self.side), pixels.rem_euclid(self.side) != 0);
        let ((columns, straddles_x), (rows, straddles_y)) = (split(offset.x), split(offset.y));
        (other.occupied.y..).zip(&other.rows).any(|(row, &theirs)| {
            let ours = self.row(row + rows) | if straddles_y { self.row(row + rows + 1) } else { 0 };
            let theirs = u128::from(theirs) << (CELL + columns);
            (u128::from(ours) << CELL) & (theirs | theirs << u32::from(straddles_x)) != 0
        })
    }

    /// The pixels of the cell that lie in marked squares.
    pub fn covered(&self) -> Mask {
        Mask::from_fn(|at| self.row(at.y / self.side) >> (at.x / self.side) & 1 != 0)
    }

    /// The size with one bit a square, and four bytes for the region.
    pub fn bytes(&self) -> usize {
        super::boxes::BYTES_PER_RECT + ((self.occupied.w * self.occupied.h) as usize).div_ceil(8)
    }
}
