//! The solid pixels of one cell, packed a row to a word.

use wide::u32x8;

use crate::base::geometry::{CELL, Point, Rect};

const ROWS: usize = CELL as usize;

/// The solid pixels of a 32x32 cell.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Mask {
    /// Bit `x` of word `32 + y`. The blank rows above and below let any offset be read without clipping.
    padded: [u32; 3 * ROWS],
}

impl Mask {
    pub(crate) const EMPTY: Self = Self { padded: [0; 3 * ROWS] };
    pub(crate) const AREA: Rect = Rect::new(0, 0, CELL, CELL);

    /// A mask from its rows, top first. Bit 0 is the leftmost pixel.
    pub fn from_rows(rows: [u32; 32]) -> Self {
        let mut mask = Self::EMPTY;
        mask.padded[ROWS..2 * ROWS].copy_from_slice(&rows);
        mask
    }

    /// The mask of the points at which `is_solid` holds.
    #[inline]
    pub fn from_fn(mut is_solid: impl FnMut(Point) -> bool) -> Self {
        Self::from_rows(std::array::from_fn(|y| {
            (0..CELL).fold(0, |row, x| row | u32::from(is_solid(Point::new(x, y as i32))) << x)
        }))
    }

    /// Whether a solid pixel of each coincides when `other`'s corner lies at `offset` from this one's.
    #[inline]
    pub fn overlaps(&self, other: &Self, offset: Point) -> bool {
        if offset.x.unsigned_abs() >= CELL as u32 || offset.y.unsigned_abs() >= CELL as u32 {
            return false;
        }
        // Always shifting the same way keeps the loop free of branches.
        let (left, right, dy) = if offset.x >= 0 { (self, other, offset.y) } else { (other, self, -offset.y) };
        let (left, _) = left.rows().as_chunks::<8>();
        let (right, _) = right.padded[(CELL - dy) as usize..][..ROWS].as_chunks::<8>();
        let shift = offset.x.unsigned_abs();
        let shared = (0..ROWS / 8)
            .fold(u32x8::ZERO, |shared, i| shared | u32x8::from_array(left[i]) & u32x8::from_array(right[i]) << shift);
        shared != u32x8::ZERO
    }

    #[inline]
    pub(crate) fn rows(&self) -> &[u32] {
        &self.padded[ROWS..2 * ROWS]
    }

    /// Row `y`, which is blank outside the cell.
    #[inline]
    pub(crate) fn row(&self, y: i32) -> u32 {
        self.rows().get(y as usize).copied().unwrap_or(0)
    }

    pub(crate) fn contains(&self, at: Point) -> bool {
        Self::AREA.contains(at) && self.row(at.y) >> at.x & 1 != 0
    }

    pub(crate) fn count(&self) -> u32 {
        self.rows().iter().map(|row| row.count_ones()).sum()
    }

    /// Bit `x` is set if any pixel of that column is solid.
    fn columns(&self) -> u32 {
        self.rows().iter().fold(0, |all, row| all | row)
    }

    pub(crate) fn is_empty(&self) -> bool {
        // Testing row by row crashes Rust 1.95's compiler for WebAssembly with vector instructions.
        self.columns() == 0
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Point> + '_ {
        Self::AREA.points().filter(|&at| self.contains(at))
    }

    /// The smallest rectangle that holds every solid pixel.
    pub(crate) fn bounds(&self) -> Option<Rect> {
        let top = self.rows().iter().position(|&row| row != 0)? as i32;
        let bottom = self.rows().iter().rposition(|&row| row != 0)? as i32 + 1;
        let columns = self.columns();
        Some(Rect::spanning(columns.trailing_zeros() as i32, top, CELL - columns.leading_zeros() as i32, bottom))
    }

    fn combined(&self, other: &Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self::from_rows(std::array::from_fn(|y| combine(self.rows()[y], other.rows()[y])))
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    pub(crate) fn or(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    /// This mask moved within its cell. What leaves the cell is lost.
    pub(crate) fn moved(&self, by: Point) -> Self {
        let shift = |row: u32| if by.x >= 0 { row.unbounded_shl(by.x as u32) } else { row.unbounded_shr(-by.x as u32) };
        Self::from_rows(std::array::from_fn(|y| shift(self.row(y as i32 - by.y))))
    }
}
