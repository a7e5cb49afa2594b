//! A room's tiles as rows of bits.

use std::sync::Arc;

use crate::base::geometry::{PLAYER_BOX, ROOM_HEIGHT, Rect, TILE};
use crate::game::level::room::{Blocks, COLUMNS, ROWS, Room, Tile};

/// Tiles of blank margin before the first row and column, so that clamping replaces bounds checks.
const MARGIN: i32 = 8;
type Rows = [u64; 64];

#[inline]
fn index(tile: i32) -> usize {
    (tile + MARGIN).clamp(0, 63) as usize
}

/// The bits of the columns that a rectangle overlaps.
#[inline]
fn columns(rect: Rect) -> u64 {
    let (first, last) = (index(rect.x >> 3), index((rect.right() - 1) >> 3));
    u64::MAX << first & u64::MAX >> (63 - last)
}

/// Tables by pixel cover the same tiles as [`Rows`]. They spare the hottest test its divisions.
const PIXELS: usize = 512;
const FIRST_PIXEL: i32 = -MARGIN * TILE;
/// Indices leave this much room to probe further.
const PROBE_ROOM: usize = 32;

/// All that it clamps lies well inside the blank margin.
#[inline]
fn pixel_index(pixel: i32) -> usize {
    (pixel - FIRST_PIXEL).clamp(0, (PIXELS - PROBE_ROOM) as i32) as usize
}

/// The game's division rounds towards zero, which widens row and column 0.
const fn tile_of(pixel_index: usize) -> usize {
    ((pixel_index as i32 + FIRST_PIXEL) / TILE + MARGIN) as usize
}

static COLUMN_BITS: [u64; PIXELS] = {
    let (mut bits, mut x) = ([0; PIXELS], 0);
    while x < PIXELS {
        bits[x] = 1 << tile_of(x);
        x += 1;
    }
    bits
};

/// The solid tiles at each height in pixels.
#[derive(Debug, Clone)]
pub(crate) struct Walls(Arc<[u64]>);

impl Walls {
    /// `is_solid` gets a column and a row. The game repeats the edge tiles once, outside the room. A tower, which is
    /// anything taller than a screen, goes on for ever above and below.
    pub fn new(rows: usize, is_solid: impl Fn(usize, usize) -> bool) -> Self {
        let (last, is_tower) = (rows as i32 - 1, rows > ROWS);
        let bits = |row: i32| {
            let row = if is_tower { row.rem_euclid(last + 1) } else { row.clamp(0, last) } as usize;
            let column = |x: i32| u64::from(is_solid(x.clamp(0, COLUMNS as i32 - 1) as usize, row)) << index(x);
            (-1..=COLUMNS as i32).map(column).fold(0, |all, bit| all | bit)
        };
        let heights = (rows * TILE as usize + 2 * PROBE_ROOM + 2 * (MARGIN * TILE) as usize).max(PIXELS);
        let rows: Vec<u64> = (-MARGIN..(heights / TILE as usize) as i32)
            .map(|row| if is_tower || (-1..=last + 1).contains(&row) { bits(row) } else { 0 })
            .collect();
        Self((0..heights).map(|y| rows[tile_of(y)]).collect())
    }

    /// The rows that a box's top and bottom lie in, and those that its sides are probed in too.
    #[inline(always)]
    pub fn rows_under(&self, rect: Rect) -> (u64, u64) {
        let at = |y: i32| ((y - FIRST_PIXEL).max(0) as usize).min(self.0.len() - PROBE_ROOM);
        let below = &self.0[at(rect.y)..][..PROBE_ROOM];
        let ends = below[0]
            | if (1..=PROBE_ROOM as i32).contains(&rect.h) {
                below[rect.h as usize - 1]
            } else {
                self.0[at(rect.bottom() - 1)]
            };
        let depths = [6, 12, 18].into_iter().filter(|&depth| rect.h >= depth as i32 + 6);
        (ends, depths.fold(ends, |sides, depth| sides | below[depth]))
    }

    /// The game probes the corners and a few points along the edges, so a wide box can straddle a lone tile.
    #[inline(always)]
    pub fn touch(&self, rect: Rect) -> bool {
        let (left, (ends, sides)) = (pixel_index(rect.x), self.rows_under(rect));
        let is_narrow = (1..=PROBE_ROOM as i32).contains(&rect.w);
        let right = if is_narrow { left + rect.w as usize - 1 } else { pixel_index(rect.right() - 1) };
        let middle = if rect.w >= 12 { COLUMN_BITS[left + 6] } else { 0 };
        sides & (COLUMN_BITS[left] | COLUMN_BITS[right]) | ends & middle != 0
    }

    /// A tower's spikes are probed in the same way, but not in the middle.
    pub fn touch_at_sides(&self, rect: Rect) -> bool {
        self.rows_under(rect).1 & (COLUMN_BITS[pixel_index(rect.x)] | COLUMN_BITS[pixel_index(rect.right() - 1)]) != 0
    }

    /// The probes that [`Self::touch_at_sides`] leaves out.
    pub fn touch_in_middle(&self, rect: Rect) -> bool {
        self.rows_under(rect).0 & COLUMN_BITS[pixel_index(rect.x) + 6] != 0
    }
}

/// The signs of a move, as one-way tiles see them. Standing still counts as up and as left.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Heading {
    pub right: bool,
    pub down: bool,
}

/// The tiles that stop travel in one direction.
#[derive(Debug, Clone)]
pub(crate) struct OneWays([Rows; 4]);

impl OneWays {
    pub fn of(room: &Room) -> Option<Box<Self>> {
        let mut all = None;
        for (at, tile) in room.placed_tiles() {
            if let Tile::OneWay(blocks) = tile {
                let all: &mut Box<Self> = all.get_or_insert_with(|| Box::new(Self([[0; 64]; 4])));
                all.0[blocks as usize][index(at.y / TILE)] |= 1 << index(at.x / TILE);
            }
        }
        all
    }

    pub fn stop(&self, rect: Rect, heading: Heading) -> bool {
        let vertical = &self.0[if heading.down { Blocks::Down } else { Blocks::Up } as usize];
        let horizontal = &self.0[if heading.right { Blocks::Right } else { Blocks::Left } as usize];
        let rows = index(rect.y >> 3)..=index((rect.bottom() - 1) >> 3);
        rows.fold(0, |all, row| all | vertical[row] | horizontal[row]) & columns(rect) != 0
    }
}

/// What kills on touch and never moves.
#[derive(Debug, Clone)]
pub(crate) struct Spikes {
    /// For each height of the player's box, the columns in which it touches a spike.
    by_top: Vec<u64>,
    areas: Vec<Rect>,
}

impl Spikes {
    pub fn new(room: &Room, areas: Vec<Rect>) -> Self {
        let mut by_top = vec![0; (ROOM_HEIGHT + PLAYER_BOX.h) as usize];
        for spike in
            room.placed_tiles().filter(|_| room.tower.is_none()).filter_map(|(at, tile)| Some(tile.spike()?.moved(at)))
        {
            let tops = (spike.y + 1) as usize..(spike.bottom() + PLAYER_BOX.h) as usize;
            by_top[tops].iter_mut().for_each(|row| *row |= columns(spike));
        }
        Self { by_top, areas }
    }

    /// All that [`Self::touch`] reads at the height of the player's box.
    pub fn level_with(&self, player: Rect) -> (Option<&u64>, Vec<&Rect>) {
        let areas = self.areas.iter().filter(|area| area.overlaps(Rect { y: player.y, h: player.h, ..**area }));
        (self.by_top.get((player.y + PLAYER_BOX.h) as usize), areas.collect())
    }

    /// Whether the player's box touches one.
    #[inline]
    pub fn touch(&self, player: Rect) -> bool {
        self.by_top.get((player.y + PLAYER_BOX.h) as usize).is_some_and(|row| row & columns(player) != 0)
            || self.areas.iter().any(|area| area.overlaps(player))
    }
}
