//! Points, rectangles and room coordinates.

use std::fmt::{self, Display};
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::Serialize;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::limits;

pub(crate) const ROOM_WIDTH: i32 = 320;
pub(crate) const ROOM_HEIGHT: i32 = 240;
pub(crate) const TILE: i32 = 8;
/// The side of a sprite cell.
pub(crate) const CELL: i32 = 32;
/// The player's box within their cell.
pub(crate) const PLAYER_BOX: Rect = Rect::new(6, 2, 12, 21);

/// A position or an offset in pixels. `y` grows downwards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "[x: number, y: number]"))]
#[serde(into = "[i32; 2]")]
pub struct Point {
    /// Pixels to the right.
    pub x: i32,
    /// Pixels down.
    pub y: i32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(crate) fn length_squared(self) -> i64 {
        i64::from(self.x).pow(2) + i64::from(self.y).pow(2)
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// A room's place on the map, counted from 0 as `gotoroom` does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Point"))]
#[serde(into = "[i32; 2]")]
pub struct RoomPos {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl RoomPos {
    /// The room in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(crate) fn step(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

macro_rules! written_as_pair {
    ($pair:ty) => {
        impl Display for $pair {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{},{}", self.x, self.y))
            }
        }

        impl FromStr for $pair {
            type Err = Error;
            fn from_str(text: &str) -> Result<Self> {
                numbers(text, "X,Y").map(|[x, y]| Self { x, y })
            }
        }

        impl From<$pair> for [i32; 2] {
            fn from(pair: $pair) -> Self {
                [pair.x, pair.y]
            }
        }
    };
}
written_as_pair!(Point);
written_as_pair!(RoomPos);

/// Reads whole numbers laid out as `shape` is, such as `X,Y` or `WxH`.
pub(crate) fn numbers<const N: usize>(text: &str, shape: &str) -> Result<[i32; N]> {
    let separators: &[char] = if shape.contains(',') { &[','] } else { &['x', 'X'] };
    let parts: Option<Vec<i64>> = text.split(separators).take(N + 1).map(|part| part.trim().parse().ok()).collect();
    let Some(parts) = parts.and_then(|parts| <[i64; N]>::try_from(parts).ok()) else {
        bail!("expected {shape} in whole numbers, found {}", quoted(text));
    };
    if parts.iter().any(|part| part.unsigned_abs() > limits::COORDINATE as u64) {
        bail!("{} is past the limit of {} either way", quoted(text), limits::COORDINATE);
    }
    Ok(parts.map(|part| part as i32))
}

/// A rectangle that holds its top and left edges, and not its bottom and right ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Rect {
    pub x: i32,
    pub y: i32,
    pub w: i32,
    pub h: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, w: i32, h: i32) -> Self {
        Self { x, y, w, h }
    }

    pub const fn sized(at: Point, w: i32, h: i32) -> Self {
        Self::new(at.x, at.y, w, h)
    }

    pub const fn spanning(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right - left, bottom - top)
    }

    pub const fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    pub const fn right(self) -> i32 {
        self.x + self.w
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.h
    }

    pub const fn is_empty(self) -> bool {
        self.w <= 0 || self.h <= 0
    }

    pub const fn moved(self, by: Point) -> Self {
        Self::new(self.x + by.x, self.y + by.y, self.w, self.h)
    }

    pub const fn grown(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x - dx, self.y - dy, self.w + 2 * dx, self.h + 2 * dy)
    }

    /// Compares edges alone, as the 2.2 game does, so an empty rectangle can still be straddled.
    pub const fn overlaps(self, other: Self) -> bool {
        (self.x < other.right()) & (other.x < self.right()) & (self.y < other.bottom()) & (other.y < self.bottom())
    }

    pub const fn contains(self, point: Point) -> bool {
        self.overlaps(Self::sized(point, 1, 1))
    }

    /// As [`Self::contains`] in half the comparisons, for a size that is not negative.
    #[inline]
    pub const fn holds(self, point: Point) -> bool {
        (((point.x - self.x) as u32) < self.w as u32) & (((point.y - self.y) as u32) < self.h as u32)
    }

    pub fn intersection(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::spanning(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    pub fn union(self, other: Self) -> Self {
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::spanning(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// Every offset by which `mover` can be moved to overlap this rectangle.
    pub const fn offsets_touching(self, mover: Self) -> Self {
        Self::new(self.x - mover.right() + 1, self.y - mover.bottom() + 1, self.w + mover.w - 1, self.h + mover.h - 1)
    }

    /// The pixels, row by row.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| Point::new(x, y)))
    }
}
