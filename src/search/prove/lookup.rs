//! Looks distances up. Wherever the tables do not hold, the bound is 0.

use crate::base::geometry::{Point, ROOM_HEIGHT};
use crate::game::edges::IN_ROOM;
use crate::game::player::{DEATH_FRAMES, Player, REVIVAL_FRAMES};
use crate::search::core::xset::{NO_ROWS, XS, XSet, row_at};
use crate::search::rooms::layout::{COVERED, EntryDepth};
use crate::search::rooms::moves::Phases;

pub(crate) const UNREACHED: u16 = u16::MAX;
const WIDTH: usize = (XS.end - XS.start) as usize;

/// The frames to the goal from each position of a room. It is empty for a phase that is not looked up.
pub(crate) struct Frames(Vec<u16>);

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
    fn row(&self, y: i32) -> &[u16] {
        &self.0[row_at(y) * WIDTH..][..WIDTH]
    }
}

/// The distances that hold in one world.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    /// For each phase. Empty where the flood has not come to the room.
    pub(crate) frames: &'a [Frames],
    pub(crate) phases: Phases,
    /// The coming frame may flip gravity, wherever the player is.
    pub(crate) is_disturbed: bool,
    /// Something is under way that may end the level, even while the player is dead.
    pub(crate) may_finish_dead: bool,
    pub(crate) has_carriers: bool,
    /// The bound wherever the flood has not come.
    pub(crate) unreached: u32,
    pub(crate) after_respawn: u32,
    /// A bound for a living player wherever they are, which a tower's camera gives.
    pub(crate) anywhere: u32,
}

impl View<'_> {
    #[inline]
    pub(crate) fn at(&self, phase: usize, at: Point) -> u32 {
        if !COVERED.contains(at) {
            return 0;
        }
        let frames = self.frames.get(phase).map_or(UNREACHED, |frames| frames.row(at.y)[(at.x - XS.start) as usize]);
        if frames == UNREACHED { self.unreached } else { frames.into() }
    }

    /// A carry repeats the last vertical move, and a script may have left that further off than the flood allows for.
    #[inline]
    fn phase(&self, player: &Player) -> Option<usize> {
        let may_leap = self.has_carriers && (player.aim_y - player.at.y).abs() > ROOM_HEIGHT / 2;
        let is_inland = || IN_ROOM.grown(ROOM_HEIGHT, -(EntryDepth::ByAFall as i32)).contains(player.at);
        self.phases.of(player, self.is_disturbed).filter(|_| !(may_leap && is_inland()))
    }

    /// No route from this state is shorter. It does not hold for a run's very first state, which may have been given.
    #[inline]
    pub fn at_least(&self, player: &Player) -> u32 {
        match self.phase(player) {
            _ if player.is_dead() && self.may_finish_dead => 0,
            _ if player.is_dead() => u32::from(player.dying) + self.after_respawn,
            _ if self.anywhere > 0 => self.anywhere,
            Some(phase) if player.reviving < REVIVAL_FRAMES => {
                self.at(phase, player.at).min(u32::from(DEATH_FRAMES) + self.after_respawn)
            }
            _ => 0,
        }
    }

    /// The part of `positions` from which a player who is otherwise like this one may be within `frames` of the goal.
    #[inline]
    pub fn within(&self, positions: XSet, player: &Player, frames: u32) -> XSet {
        if player.is_dead() || player.reviving == REVIVAL_FRAMES {
            return if self.at_least(player) <= frames { positions } else { XSet::EMPTY };
        }
        let (y, phase) =
            (player.at.y, self.phase(player).filter(|_| frames < u32::from(DEATH_FRAMES) + self.after_respawn));
        let Some(phase) = phase.filter(|_| frames < self.unreached && (COVERED.y..COVERED.bottom()).contains(&y))
        else {
            return positions;
        };
        let most = frames.min(u32::from(UNREACHED) - 1) as u16;
        let near = self.frames.get(phase).map_or(XSet::EMPTY, |frames| positions.where_at_most(frames.row(y), most));
        near | positions & !XSet::span(COVERED.x..COVERED.right())
    }
}
