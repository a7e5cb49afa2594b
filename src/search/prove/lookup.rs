//! Looks distances up. Wherever the tables do not hold, the bound is 0.

use crate::base::geometry::{Point, ROOM_HEIGHT, Rect};
use crate::game::player::{DEATH_FRAMES, Player, REVIVAL_FRAMES};
use crate::search::core::xset::{NO_ROWS, XS, XSet, row_at, rows_in};
use crate::search::rooms::layout::COVERED;
use crate::search::rooms::moves::Phases;

pub(super) const UNREACHED: u16 = u16::MAX;
/// More than any route takes, and small enough for sums of it.
pub(super) const NEVER: u32 = u32::MAX / 8;
const WIDTH: usize = (XS.end - XS.start) as usize;

/// The frames to the goal from each position of a room. It is empty for a phase that is not looked up.
pub(super) struct Frames(Vec<u16>);

impl Frames {
    pub fn new(is_kept: bool) -> Self {
        Self(vec![UNREACHED; if is_kept { WIDTH * NO_ROWS.len() } else { 0 }])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    #[inline]
    pub fn set(&mut self, row: usize, positions: XSet, frames: u16) {
        if let Some(row) = self.0.get_mut(row * WIDTH..(row + 1) * WIDTH) {
            positions.for_each_run(|run| row[run].fill(frames));
        }
    }

    #[inline]
    fn row(&self, row: usize) -> &[u16] {
        &self.0[row * WIDTH..][..WIDTH]
    }
}

/// One flood's distances in one room.
#[derive(Clone, Copy, Default)]
pub(super) struct Table<'a> {
    /// For each phase. Empty where the flood has not come to the room.
    pub frames: &'a [Frames],
    /// The bound wherever the flood has not come.
    pub unreached: u32,
}

impl Table<'_> {
    pub const NOWHERE: Self = Self { frames: &[], unreached: NEVER };

    #[inline]
    fn at(&self, phase: usize, at: Point) -> u32 {
        let known = self.frames.get(phase).map(|frames| frames.row(row_at(at.y))[(at.x - XS.start) as usize]);
        known.filter(|&frames| frames != UNREACHED).map_or(self.unreached, u32::from)
    }

    /// The least distance in an area, for a player in any phase. [`NEVER`] until the flood has come there.
    pub fn least_in(&self, area: Rect) -> u32 {
        let [first, end] = [area.x, area.right()].map(|x| (x.clamp(XS.start, XS.end) - XS.start) as usize);
        let rows = self.frames.last().into_iter().flat_map(|it| rows_in(area).map(|row| &it.row(row)[first..end]));
        let least = rows.map(|row| row.iter().copied().fold(UNREACHED, u16::min)).min();
        least.filter(|&frames| frames != UNREACHED).map_or(NEVER, u32::from)
    }

    #[inline]
    fn within(&self, (phase, y): (usize, i32), positions: XSet, frames: u32) -> XSet {
        let most = frames.min(u32::from(UNREACHED) - 1) as u16;
        let near = |table: &Frames| positions.where_at_most(table.row(row_at(y)), most);
        if frames < self.unreached { self.frames.get(phase).map_or(XSet::EMPTY, near) } else { positions }
    }
}

/// The distances that hold in one world.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// For routes that never go back to the checkpoint that is lit.
    pub(super) to_the_goal: Table<'a>,
    /// For those that go back on this leg, the frames after the respawn.
    pub(super) after_respawn: u32,
    /// For those that go back later, the frames to the end of the leg, and those after it.
    pub(super) by_the_end_of_the_leg: (Table<'a>, u32),
    pub(super) phases: Phases,
    /// The coming frame may flip gravity, wherever the player is.
    pub(super) is_disturbed: bool,
    /// Something is under way that may end the level, even while the player is dead.
    pub(super) may_finish_dead: bool,
    pub(super) has_carriers: bool,
    /// A bound for a living player wherever they are, which a tower's camera gives.
    pub(super) anywhere: u32,
}

impl View<'_> {
    /// A carry repeats the last vertical move. A script, or a room outside the flood, may have left that further off than
    /// the flood allows for.
    #[inline]
    fn phase(&self, player: &Player) -> Option<usize> {
        let may_leap = self.has_carriers && (player.aim_y - player.at.y).abs() > ROOM_HEIGHT / 2;
        let is_tabled = (COVERED.y..COVERED.bottom()).contains(&player.at.y) && player.reviving < REVIVAL_FRAMES;
        let phase = self.phases.of(player, self.is_disturbed || player.reviving > 0);
        phase.filter(|_| is_tabled && !may_leap)
    }

    /// No route from this state is shorter. It does not hold for a run's very first state, which may have been given.
    #[inline]
    pub fn at_least(&self, player: &Player) -> u32 {
        match self.phase(player) {
            _ if player.is_dead() && self.may_finish_dead => 0,
            _ if player.is_dead() => u32::from(player.dying) + self.after_respawn,
            _ if self.anywhere > 0 => self.anywhere,
            Some(phase) if COVERED.contains(player.at) => {
                let (walk, after) = self.by_the_end_of_the_leg;
                let by_dying = (u32::from(DEATH_FRAMES) + self.after_respawn).min(walk.at(phase, player.at) + after);
                self.to_the_goal.at(phase, player.at).min(by_dying)
            }
            _ => 0,
        }
    }

    /// The part of `positions` from which a player who is otherwise like this one may be within `frames` of the goal.
    #[inline]
    pub fn within(&self, positions: XSet, player: &Player, frames: u32) -> XSet {
        if player.is_dead() {
            return if self.at_least(player) <= frames { positions } else { XSet::EMPTY };
        }
        let Some(phase) = self.phase(player).filter(|_| frames < u32::from(DEATH_FRAMES) + self.after_respawn) else {
            return positions;
        };
        let (row, (walk, after)) = ((phase, player.at.y), self.by_the_end_of_the_leg);
        let by_dying = frames.checked_sub(after).map_or(XSet::EMPTY, |frames| walk.within(row, positions, frames));
        self.to_the_goal.within(row, positions, frames) | by_dying | positions & !XSet::span(COVERED.x..COVERED.right())
    }
}
