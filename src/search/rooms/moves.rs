//! One frame's move for all the positions of a room at once, forwards or backwards. Every flood is made of these.
//!
//! The player may take any sideways speed. Their fall is known by its phase, which is a set of states. Whatever a state
//! of some phase can do in a frame, a rule here allows, and it leads to a phase that holds the next state. Beside lines,
//! platforms and anything else that disturbs a fall, the player may go any way.

use std::sync::LazyLock;

use super::layout::Layout;
use crate::base::geometry::{Point, Rect};
use crate::game::body::{Body, FULL_GRACE, GRAVITY, Grace, TOP_SPEED};
use crate::game::keys::Keys;
use crate::game::motion::UNSTICK;
use crate::game::player::{Player, REVIVAL_CONTROL, REVIVAL_FRAMES};
use crate::search::core::xset::{NO_ROWS, Rows, XSet, add, doublings, filled, rows_in};

/// Cannot flip, and falls at the top speed unless something is in the way.
const FALLING: usize = 0;
/// Cannot flip, and falls 8 pixels or more.
pub(super) const DROPPING: usize = 1;
/// Can flip for one frame more at most, and falls 5 pixels or more.
const SLIPPING: usize = 2;
/// Does not move against gravity, except by a flip.
pub(super) const STANDING: usize = 3;
pub(super) const PER_WAY: usize = 4;
/// The four above for gravity down, then for gravity up, and then those that may go any way for 1, 2.. frames.
pub(crate) const FREE: usize = 2 * PER_WAY;
/// A line or a platform disturbs a fall for this many frames, and a token that resets gravity for this many.
const FREE_FRAMES: (usize, usize) = (2, 5);
/// Where a line or a platform leaves a player.
pub(crate) const DISTURBED: usize = FREE + FREE_FRAMES.0 - 1;

/// Not a phase: anyone who starts the frame on a surface.
const ON_A_SURFACE: usize = PER_WAY;

/// The first of `phases` that holds a player, or else `free` if that does.
#[inline]
fn first_of<const N: usize>(phases: [usize; N], free: usize, player: &Player, is_disturbed: bool) -> Option<usize> {
    let (fall, is_pulled) = (if player.flipped { -player.vy } else { player.vy }, player.pull == player.gravity());
    match phases.into_iter().find(|&phase| is_pulled && !is_disturbed && holds(phase, player)) {
        Some(phase) => Some(PER_WAY * usize::from(player.flipped) + phase),
        None => (fall >= 0.0 && player.pull.abs() <= GRAVITY || is_pulled && fall >= -2.75).then_some(free),
    }
}

/// The phase with gravity that holds this player and the fewest others.
pub(crate) fn phase_of(player: &Player, is_disturbed: bool) -> Option<usize> {
    first_of([FALLING, DROPPING, SLIPPING, STANDING], DISTURBED, player, is_disturbed)
}

/// Every way of falling that a phase holds. It leaves out the phases that only a token leads to.
pub(crate) fn poses(phase: usize) -> &'static [Player] {
    static POSES: LazyLock<[Vec<Player>; DISTURBED + 1]> = LazyLock::new(|| {
        let mut all = Vec::new();
        for (flipped, pull) in [(false, GRAVITY), (false, -GRAVITY), (true, GRAVITY), (true, -GRAVITY)] {
            for footing in Grace::all() {
                let speeds = (-4 * TOP_SPEED.y..=4 * TOP_SPEED.y).map(|quarters| quarters as f32 / 4.0);
                let bodies = speeds.map(|vy| Body { vy, pull, flipped, ..Body::default() });
                all.extend(bodies.map(|body| Player { body, footing, ..Player::default() }));
            }
        }
        std::array::from_fn(|phase| {
            let is_held =
                |player: &Player| first_of([phase % PER_WAY], FREE, player, phase >= FREE) == Some(phase.min(FREE));
            all.iter().copied().filter(is_held).collect()
        })
    });
    POSES.get(phase).map_or(&[], Vec::as_slice)
}

/// Whether one of those four holds a player whom gravity pulls.
#[inline]
fn holds(phase: usize, player: &Player) -> bool {
    let Grace { floor, ceiling } = player.footing;
    let (fall, own, other) = if player.flipped { (-player.vy, ceiling, floor) } else { (player.vy, floor, ceiling) };
    let (slowest, most_footing) = [(7.25, 0), (5.5, 0), (2.75, 1), (0.0, FULL_GRACE)][phase];
    fall >= slowest && own <= most_footing && (own == 0 || other < FULL_GRACE)
}

/// One way that an undisturbed frame can move the player up or down.
struct Fall {
    from: &'static [usize],
    to: usize,
    flips: bool,
    /// The least and the most that it moves with gravity.
    pixels: (i32, i32),
    /// It ends on a surface, which may have cut it short.
    is_stopped: bool,
}

impl Fall {
    /// The way up after it, and the least and the most that it moves down the screen.
    fn given(&self, up: usize) -> (usize, (i32, i32)) {
        let (way, (least, most)) = (up ^ usize::from(self.flips), self.pixels);
        (way, if way == 0 { (least, most) } else { (-most, -least) })
    }
}

/// The distances are measured by letting the simulator's player fall from rest, and flip.
static FALLS: LazyLock<[Fall; 8]> = LazyLock::new(|| {
    let speed_after = |keys: Keys, frames: usize| {
        let mut player = Player::default();
        (player.pull, player.footing.floor) = (GRAVITY, 1);
        player.press(keys);
        (0..frames).for_each(|_| player.accelerate(0.0));
        player.vy.abs()
    };
    let [second, third] = [2, 3].map(|frames| speed_after(Keys::NONE, frames) as i32);
    let (flip, top) = (speed_after(Keys::FLIP, 1), TOP_SPEED.y);
    let fall = |from, to, pixels| Fall { from, to, flips: false, pixels, is_stopped: false };
    [
        fall(&[FALLING], FALLING, (top, top)),
        fall(&[DROPPING], FALLING, (third, top)),
        fall(&[SLIPPING], DROPPING, (second, top)),
        fall(&[STANDING], SLIPPING, (0, top)),
        fall(&[ON_A_SURFACE], STANDING, (0, top)),
        Fall { is_stopped: true, ..fall(&[FALLING, DROPPING, SLIPPING, STANDING], STANDING, (0, top)) },
        Fall { flips: true, ..fall(&[SLIPPING, STANDING], DROPPING, (flip as i32, flip.ceil() as i32)) },
        Fall { flips: true, is_stopped: true, ..fall(&[SLIPPING, STANDING], STANDING, (0, flip.ceil() as i32)) },
    ]
});

/// Some positions for each phase. `None` is none.
pub(crate) type ByPhase = Vec<Option<Box<Rows>>>;

/// How many phases a flood tells apart. With one, it knows nothing of gravity.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Phases(pub usize);

impl Phases {
    pub const ONE: Self = Self(1);

    /// A revival resets gravity for as long as the player has no control.
    pub const WITH_REVIVALS: Self = Self(FREE + (REVIVAL_FRAMES - REVIVAL_CONTROL) as usize + FREE_FRAMES.1);

    pub const fn with_gravity(has_tokens: bool) -> Self {
        Self(FREE + if has_tokens { FREE_FRAMES.1 } else { FREE_FRAMES.0 })
    }

    /// About what one frame's move in one room costs.
    pub fn work(self) -> usize {
        50 * self.0
    }

    pub fn freest(self) -> usize {
        self.0 - 1
    }

    /// The sign of the speed down of all the players in a phase, or 0 if they differ.
    pub fn heading(self, phase: usize) -> i8 {
        if self.0 == 1 || phase >= FREE || phase % PER_WAY == STANDING { 0 } else { [1, -1][phase / PER_WAY] }
    }

    /// Whether a phase's distances are kept for looking up.
    pub fn is_tabled(self, phase: usize) -> bool {
        phase == self.freest() || (phase < FREE && matches!(phase % PER_WAY, FALLING | STANDING))
    }

    /// A tabled phase that holds this player, if any does.
    #[inline]
    pub fn of(self, player: &Player, is_disturbed: bool) -> Option<usize> {
        if self.0 == 1 { Some(0) } else { first_of([FALLING, STANDING], self.freest(), player, is_disturbed) }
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
                add(starts, &rows, |row| disturbed_at(layout, phase, row));
            }
        }
        for up in [0, 1] {
            before_a_fall(layout, ends, up, &mut starts[PER_WAY * up..][..PER_WAY]);
        }
        starts
    }

    /// The positions at which one frame's move from `starts` can end, before wraps and exits.
    pub fn after(self, layout: &Layout, starts: &ByPhase) -> ByPhase {
        let any_way = |starts: &Option<Box<Rows>>| starts.as_ref().map(|starts| after_any_move(layout, starts));
        if self.0 == 1 {
            return vec![any_way(&starts[0])];
        }
        let (mut ends, mut disturbed): (ByPhase, _) = (vec![any_way(&starts[FREE]); FREE], None);
        ends.extend(starts[FREE + 1..].iter().map(any_way).chain([None]));
        for (phase, rows) in starts.iter().enumerate() {
            rows.iter().for_each(|rows| add(&mut disturbed, rows, |row| disturbed_at(layout, phase, row)));
        }
        any_way(&disturbed).inspect(|rows| add(&mut ends[DISTURBED], rows, |_| XSet::ALL));
        (0..2).for_each(|up| after_a_fall(layout, &starts[PER_WAY * up..][..PER_WAY], up, &mut ends));
        ends
    }
}

/// What a flood has come to in one room, and the part of it that is new.
pub(crate) struct Wavefront {
    pub reached: Vec<Rows>,
    pub fresh: ByPhase,
}

impl Wavefront {
    pub fn new(phases: Phases) -> Self {
        Self { reached: vec![NO_ROWS; phases.0], fresh: vec![None; phases.0] }
    }

    /// Adds positions to a row, and returns those that it lacked.
    #[inline]
    pub fn add(&mut self, phase: usize, row: usize, positions: XSet) -> XSet {
        let new = self.reached[phase][row].add_all(positions);
        if !new.is_empty() {
            self.fresh[phase].get_or_insert_with(|| Box::new(NO_ROWS))[row] |= new;
        }
        new
    }

    /// The new part, if there is any. It is then new no longer.
    pub fn take_fresh(&mut self) -> Option<ByPhase> {
        self.fresh.iter().any(Option::is_some).then(|| self.fresh.iter_mut().map(Option::take).collect())
    }
}

/// Each row that holds any position, with its phase and its index.
pub(crate) fn rows_by_phase(all: &ByPhase) -> impl Iterator<Item = (usize, usize, XSet)> + '_ {
    let phases = all.iter().enumerate().filter_map(|(phase, rows)| Some((phase, rows.as_deref()?)));
    phases.flat_map(|(phase, rows)| filled(rows).map(move |(row, positions)| (phase, row, positions)))
}

/// The positions of a row from which a player in this phase may go any way.
#[inline]
fn disturbed_at(layout: &Layout, phase: usize, row: usize) -> XSet {
    // A surface overhead gives footing for the other way up. One who cannot flip has no use for it until they land.
    let overhead = |up: usize| match (phase / PER_WAY == up, phase < FREE && phase % PER_WAY <= DROPPING) {
        (true, _) => XSet::EMPTY,
        (false, true) => layout.contact[up][row] & layout.contact[1 - up][row],
        (false, false) => layout.contact[up][row],
    };
    layout.disturbed[row] | overhead(0) | overhead(1)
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
    // Where the sideways move must end.
    let mut across = [NO_ROWS; PER_WAY + 1];
    for fall in &*FALLS {
        let (way, (least, most)) = fall.given(up);
        for (row, positions) in ends[PER_WAY * way + fall.to].iter().flat_map(|rows| filled(rows)) {
            let positions = positions & may_end(layout, fall, way, row);
            for &from in fall.from.iter().filter(|_| !positions.is_empty()) {
                spread(&mut across[from], row, positions, least, most);
            }
        }
    }
    let [across @ .., landed] = &mut across;
    for (row, ends) in landed.iter_mut().enumerate() {
        let surface = layout.contact[up][row];
        *ends = if surface.is_empty() { XSet::EMPTY } else { sideways(layout, row, *ends) & surface };
    }
    for (rows, starts) in across.iter_mut().zip(starts) {
        rows.iter_mut().enumerate().for_each(|(row, ends)| *ends = landed[row] | sideways(layout, row, *ends));
        add(starts, rows, |_| XSet::ALL);
    }
}

/// Adds to `ends` those of the undisturbed moves from the phases of one way up.
fn after_a_fall(layout: &Layout, starts: &[Option<Box<Rows>>], up: usize, ends: &mut ByPhase) {
    let mut across: [Vec<(usize, XSet)>; PER_WAY + 1] = Default::default();
    for (phase, rows) in starts.iter().enumerate() {
        for (row, positions) in rows.iter().flat_map(|rows| filled(rows)) {
            let moved = [(phase, positions), (ON_A_SURFACE, positions & layout.contact[up][row])];
            for (from, positions) in moved.into_iter().filter(|(_, positions)| !positions.is_empty()) {
                across[from].push((row, sideways(layout, row, positions)));
            }
        }
    }
    for fall in FALLS.iter().filter(|fall| fall.from.iter().any(|&from| !across[from].is_empty())) {
        let ((way, (least, most)), mut rows) = (fall.given(up), NO_ROWS);
        for &(row, positions) in fall.from.iter().flat_map(|&from| &across[from]) {
            spread(&mut rows, row, positions, -most, -least);
        }
        add(&mut ends[PER_WAY * way + fall.to], &rows, |row| may_end(layout, fall, way, row));
    }
}

#[inline]
fn may_end(layout: &Layout, fall: &Fall, way: usize, row: usize) -> XSet {
    if fall.is_stopped { layout.free[row] & layout.contact[way][row] } else { layout.free[row] }
}

/// The free positions of a row that are one sideways move from the free ones among `positions`.
#[inline]
fn sideways(layout: &Layout, row: usize, positions: XSet) -> XSet {
    let free = layout.free[row];
    if positions.is_empty() { positions } else { (positions & free).widened(TOP_SPEED.x) & free }
}

/// Adds to each row those up to `reach` above and below it.
fn spread_all(rows: &mut Rows, reach: i32) {
    let Some((first, last)) =
        rows.iter().position(|row| !row.is_empty()).zip(rows.iter().rposition(|row| !row.is_empty()))
    else {
        return;
    };
    let rows = &mut rows[first.saturating_sub(reach as usize)..NO_ROWS.len().min(last + reach as usize + 1)];
    for step in doublings(reach).map(|step| step as usize) {
        (step..rows.len()).for_each(|row| rows[row - step] |= rows[row]);
    }
    for step in doublings(reach).map(|step| step as usize) {
        (step..rows.len()).rev().for_each(|row| rows[row] |= rows[row - step]);
    }
}

/// The positions from which one move, across and then down, can end in `ends`. Either part may be blocked.
fn before_move(ends: &Rows, free: &Rows, reach: Point) -> Box<Rows> {
    let mut rows = Box::new(*ends);
    rows.iter_mut().zip(free).for_each(|(row, free)| *row &= *free);
    spread_all(&mut rows, reach.y);
    for ((row, end), free) in rows.iter_mut().zip(ends).zip(free).filter(|((row, end), _)| !(**row | **end).is_empty())
    {
        *row |= *end | ((*row | *end) & *free).widened(reach.x);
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
    let mut rows = before_move(&rows, &layout.free, TOP_SPEED);
    let add_in =
        |rows: &mut Rows, zone: &Rows, more: &Rows| filled(zone).for_each(|(row, zone)| rows[row] |= zone & more[row]);
    let carried: Vec<_> = layout.carries.iter().map(|(_, reach)| before_move(&rows, &layout.free, *reach)).collect();
    layout.carries.iter().zip(&carried).for_each(|((zone, _), carried)| add_in(&mut rows, zone, carried));
    for &(zone, reach) in layout.pushes.iter().rev() {
        push(&mut rows, zone.grown(0, reach), zone, reach);
    }
    rows
}

/// Adds the positions in `to` that are up to `reach` above or below one in `from`. The two have the same columns.
fn push(rows: &mut Rows, from: Rect, to: Rect, reach: i32) {
    let (columns, mut pushed) = (XSet::span(from.x..from.right()), NO_ROWS);
    for row in rows_in(from).filter(|&row| !(rows[row] & columns).is_empty()) {
        spread(&mut pushed, row, rows[row] & columns, -reach, reach);
    }
    rows_in(to).for_each(|row| rows[row] |= pushed[row]);
}

/// The positions at which one move from `starts`, across and then down, can end. Either part may be blocked.
fn after_move(starts: impl Iterator<Item = (usize, XSet)>, free: &Rows, reach: Point) -> Box<Rows> {
    let (mut stopped, mut moved) = (Vec::with_capacity(NO_ROWS.len()), Box::new(NO_ROWS));
    for (row, positions) in starts.filter(|(_, positions)| !positions.is_empty()) {
        moved[row] = positions | positions.widened(reach.x) & free[row];
        stopped.push((row, moved[row]));
    }
    spread_all(&mut moved, reach.y);
    moved.iter_mut().zip(free).for_each(|(row, free)| *row &= *free);
    stopped.into_iter().for_each(|(row, positions)| moved[row] |= positions);
    moved
}

/// The parts of a frame in which the player may go any way: a push, a carry, their own move and the lift out of a wall.
pub(super) fn after_any_move(layout: &Layout, starts: &Rows) -> Box<Rows> {
    let mut rows = *starts;
    layout.pushes.iter().for_each(|&(zone, reach)| push(&mut rows, zone, zone.grown(0, reach), reach));
    // The other carry is for those who have just changed height, and the flood allows for it as they arrive.
    if let Some((zone, reach)) = layout.carries.first() {
        let carried = after_move(filled(zone).map(|(row, zone)| (row, rows[row] & zone)), &layout.free, *reach);
        filled(&carried).for_each(|(row, positions)| rows[row] |= positions);
    }
    let mut ends = after_move(filled(&rows), &layout.free, TOP_SPEED);
    let in_something = |row: usize| if layout.may_be_in_a_block { layout.maybe_stuck[row] } else { !layout.free[row] };
    let stuck = filled(&ends).map(|(row, positions)| (row, positions & in_something(row)));
    for (row, stuck) in stuck.filter(|(_, stuck)| !stuck.is_empty()).collect::<Vec<_>>() {
        [-UNSTICK, UNSTICK].into_iter().for_each(|dy| spread(&mut ends, row, stuck, dy, dy));
    }
    ends
}
