//! What the distance knows of a player's fall, and one frame of it undone for all the positions of a room.
//!
//! A phase is a set of states. Whatever a state of some phase can do in a frame, a rule here allows, and it leads to a
//! phase that holds the next state. Beside lines, platforms and anything else odd, the player may go any way.

use super::layout::{Layout, TOP_SPEED};
use crate::base::geometry::Point;
use crate::game::motion::UNSTICK;
use crate::game::player::Player;
use crate::search::core::xset::{NO_ROWS, Rows, XSet, filled};

/// Cannot flip, and falls at the top speed unless something is in the way.
const FALLING: usize = 0;
/// Cannot flip, and falls 8 pixels or more.
const DROPPING: usize = 1;
/// Can flip for one frame more at most, and falls 5 pixels or more.
const SLIPPING: usize = 2;
/// Does not move against gravity, except by a flip.
const STANDING: usize = 3;
const PER_WAY: usize = 4;
/// The four above for gravity down, then for gravity up, and then those that may go any way for 1, 2.. frames.
const FREE: usize = 2 * PER_WAY;
/// A line or a platform disturbs a fall for this many frames, and a token that resets gravity for this many.
const FREE_FRAMES: (usize, usize) = (2, 5);

/// Some positions for each phase. `None` is none.
pub(crate) type ByPhase = Vec<Option<Box<Rows>>>;

/// How many phases a flood tells apart. With one, it knows nothing of gravity.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Phases(pub usize);

impl Phases {
    pub const ONE: Self = Self(1);

    pub fn with_gravity(has_tokens: bool) -> Self {
        Self(FREE + if has_tokens { FREE_FRAMES.1 } else { FREE_FRAMES.0 })
    }

    pub fn freest(self) -> usize {
        self.0 - 1
    }

    /// Whether a phase's distances are kept for looking up.
    pub fn is_tabled(self, phase: usize) -> bool {
        phase == self.freest() || (phase < FREE && matches!(phase % PER_WAY, FALLING | STANDING))
    }

    /// A tabled phase that holds this player, if any does.
    #[inline]
    pub fn of(self, player: &Player, is_disturbed: bool) -> Option<usize> {
        if self.0 == 1 {
            return Some(0);
        }
        let (first, footing) = (PER_WAY * usize::from(player.flipped), player.footing);
        let (fall, own, other) = match player.flipped {
            false => (player.vy, footing.floor, footing.ceiling),
            true => (-player.vy, footing.ceiling, footing.floor),
        };
        let is_pulled = player.pull == player.gravity();
        match is_pulled && !is_disturbed {
            true if own == 0 && fall >= 7.25 => Some(first + FALLING),
            true if fall >= 0.0 && (own == 0 || other < 2) => Some(first + STANDING),
            _ => (fall >= 0.0 && player.pull.abs() <= 3 || is_pulled && fall >= -2.75).then_some(self.freest()),
        }
    }

    /// The positions from which one frame's move can end at `ends`, before wraps and exits.
    pub fn before(self, layout: &Layout, ends: &ByPhase) -> ByPhase {
        let any_way = |ends: &Option<Box<Rows>>| ends.as_ref().map(|ends| before_any_move(layout, ends));
        if self.0 == 1 {
            return vec![any_way(&ends[0])];
        }
        let mut starts: ByPhase = vec![None; self.0];
        let mut of_any_fall = None;
        ends[..FREE].iter().flatten().for_each(|rows| add(&mut of_any_fall, rows, |_| XSet::ALL));
        starts[FREE] = any_way(&of_any_fall);
        (FREE + 1..self.0).for_each(|phase| starts[phase] = any_way(&ends[phase - 1]));
        let disturbed = FREE + FREE_FRAMES.0;
        if let Some(rows) = starts.get(disturbed).cloned().unwrap_or_else(|| any_way(&ends[disturbed - 1])) {
            for (phase, starts) in starts.iter_mut().enumerate() {
                // A surface overhead gives footing for the other way up, which is of use only beside one's own.
                let overhead = |row: usize, up: usize| match (
                    phase / PER_WAY == up,
                    phase < FREE && phase % PER_WAY <= DROPPING,
                ) {
                    (true, _) => XSet::EMPTY,
                    (false, true) => layout.contact[up][row] & layout.contact[1 - up][row],
                    (false, false) => layout.contact[up][row],
                };
                add(starts, &rows, |row| layout.disturbed[row] | overhead(row, 0) | overhead(row, 1));
            }
        }
        for up in [0, 1] {
            before_a_fall(layout, ends, up, &mut starts[PER_WAY * up..][..PER_WAY]);
        }
        starts
    }
}

/// Adds the part of `rows` that `mask` gives for each row.
pub(crate) fn add(all: &mut Option<Box<Rows>>, rows: &Rows, mask: impl Fn(usize) -> XSet) {
    for (row, positions) in filled(rows).map(|(row, positions)| (row, positions & mask(row))) {
        if !positions.is_empty() {
            all.get_or_insert_with(|| Box::new(NO_ROWS))[row] |= positions;
        }
    }
}

/// Adds `positions` to the rows from which a move of between `least` and `most` pixels down ends in `row`.
#[inline]
fn spread(rows: &mut Rows, row: usize, positions: XSet, least: i32, most: i32) {
    let clamped = |row: i32| row.clamp(0, NO_ROWS.len() as i32) as usize;
    rows[clamped(row as i32 - most)..clamped(row as i32 - least + 1)].iter_mut().for_each(|row| *row |= positions);
}

/// The starts, for the phases of one way up, of moves that nothing disturbs.
fn before_a_fall(layout: &Layout, ends: &ByPhase, up: usize, starts: &mut [Option<Box<Rows>>]) {
    if ends[..FREE].iter().all(Option::is_none) {
        return;
    }
    // Where the sideways move must end: for each phase, and for one who starts the frame on a surface.
    let [mut falling, mut dropping, mut slipping, mut standing, mut landed] = [NO_ROWS; 5];
    for way in [up, 1 - up] {
        let fall = |rows: &mut Rows, row: usize, positions: XSet, least: i32, most: i32| match way {
            0 => spread(rows, row, positions, least, most),
            _ => spread(rows, row, positions, -most, -least),
        };
        let of = |phase: usize| {
            ends[PER_WAY * way + phase]
                .iter()
                .flat_map(|rows| filled(rows))
                .map(|(row, it)| (row, it & layout.free[row]))
        };
        // Whatever stops a fall leaves the player on it.
        let stopped =
            || of(STANDING).map(|(row, it)| (row, it & layout.contact[way][row])).filter(|(_, it)| !it.is_empty());
        if way == up {
            for (row, positions) in of(FALLING) {
                fall(&mut falling, row, positions, TOP_SPEED.y, TOP_SPEED.y);
                fall(&mut dropping, row, positions, 8, TOP_SPEED.y);
            }
            of(DROPPING).for_each(|(row, positions)| fall(&mut slipping, row, positions, 5, TOP_SPEED.y));
            of(SLIPPING).for_each(|(row, positions)| fall(&mut standing, row, positions, 0, TOP_SPEED.y));
            of(STANDING).for_each(|(row, positions)| fall(&mut landed, row, positions, 0, TOP_SPEED.y));
            for rows in [&mut falling, &mut dropping, &mut slipping, &mut standing] {
                stopped().for_each(|(row, positions)| fall(rows, row, positions, 0, TOP_SPEED.y));
            }
        } else {
            // A flip's first move is of 6.75 pixels.
            for rows in [&mut slipping, &mut standing] {
                of(DROPPING).for_each(|(row, positions)| fall(rows, row, positions, 6, 7));
                stopped().for_each(|(row, positions)| fall(rows, row, positions, 0, 7));
            }
        }
    }
    let sideways = |row: usize, ends: XSet| (ends & layout.free[row]).widened(TOP_SPEED.x);
    for (row, ends) in landed.iter_mut().enumerate() {
        let surface = layout.contact[up][row] & layout.free[row];
        *ends = if ends.is_empty() || surface.is_empty() { XSet::EMPTY } else { sideways(row, *ends) & surface };
    }
    for (rows, starts) in [&mut falling, &mut dropping, &mut slipping, &mut standing].into_iter().zip(starts) {
        for (row, ends) in rows.iter_mut().enumerate() {
            *ends = landed[row] | if ends.is_empty() { XSet::EMPTY } else { sideways(row, *ends) };
        }
        add(starts, rows, |row| layout.free[row]);
    }
}

/// The positions from which one move, across and then down, can end in `ends`. Either part may be blocked.
fn before_move(ends: &Rows, free: &Rows, reach: Point) -> Rows {
    let mut rows = *ends;
    filled(ends).for_each(|(row, positions)| spread(&mut rows, row, positions & free[row], -reach.y, reach.y));
    for (row, free) in rows.iter_mut().zip(free).filter(|(row, _)| !row.is_empty()) {
        *row |= (*row & *free).widened(reach.x);
    }
    rows
}

/// Undoes the parts of a frame in which the player may go any way, last first.
fn before_any_move(layout: &Layout, ends: &Rows) -> Box<Rows> {
    let mut rows = *ends;
    for (row, positions) in filled(ends) {
        for stuck in [-UNSTICK, UNSTICK].into_iter().filter_map(|dy| row.checked_add_signed(dy as isize)) {
            rows.get_mut(stuck).into_iter().for_each(|starts| *starts |= positions & layout.maybe_stuck[stuck]);
        }
    }
    let mut rows = Box::new(before_move(&rows, &layout.free, TOP_SPEED));
    let add_in =
        |rows: &mut Rows, zone: &Rows, more: &Rows| filled(zone).for_each(|(row, zone)| rows[row] |= zone & more[row]);
    let carried: Vec<_> = layout.carries.iter().map(|(_, reach)| before_move(&rows, &layout.free, *reach)).collect();
    layout.carries.iter().zip(&carried).for_each(|((zone, _), carried)| add_in(&mut rows, zone, carried));
    if let Some((zone, reach)) = &layout.push {
        let mut pushed = NO_ROWS;
        filled(&rows).for_each(|(row, positions)| spread(&mut pushed, row, positions, -reach, *reach));
        add_in(&mut rows, zone, &pushed);
    }
    rows
}
