//! The frames from each place in a room to one area of it, for steering random play. It is a guide, and no bound.

use super::edges::before_exits;
use super::layout::Layout;
use super::moves::{DROPPING, PER_WAY, Phases, STANDING, Wavefront, rows_by_phase};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::keys::Keys;
use crate::game::level::Level;
use crate::game::player::Player;
use crate::search::core::xset::{XS, YS, rows_of};

pub(crate) const OUT_OF_REACH: u16 = u16::MAX;
/// The side of a square of the grid, in pixels.
const SQUARE: usize = 4;
const COLUMNS: usize = (XS.end - XS.start) as usize / SQUARE;
const ROWS: usize = (YS.end - YS.start) as usize / SQUARE;

/// For each way up, the squares for a player who cannot flip and for one who can.
pub(crate) struct NavGrid(Vec<[[u16; COLUMNS]; ROWS]>);

impl NavGrid {
    pub fn new(level: &Level, room: RoomPos, layout: &Layout, goal: Rect) -> Self {
        let (phases, mut grids) = (Phases::with_gravity(false), vec![[[OUT_OF_REACH; COLUMNS]; ROWS]; 4]);
        let (mut front, mut ends) = (Wavefront::new(phases), vec![Some(Box::new(rows_of([goal]))); phases.0]);
        for frames in 1..OUT_OF_REACH {
            for (phase, row, positions) in rows_by_phase(&phases.before(layout, &ends)) {
                let (new, way, fall) = (front.add(phase, row, positions), phase / PER_WAY, phase % PER_WAY);
                if way < 2 && matches!(fall, DROPPING | STANDING) {
                    let squares = &mut grids[2 * way + usize::from(fall == STANDING)][row / SQUARE];
                    new.for_each_run(|run| {
                        squares[run.start / SQUARE..run.end.div_ceil(SQUARE)]
                            .iter_mut()
                            .for_each(|it| *it = frames.min(*it))
                    });
                }
            }
            let Some(fresh) = front.take_fresh() else { break };
            let undo_edges =
                |rows: &_| before_exits(level, room, layout, |next| Option::as_deref(rows).filter(|_| next == room));
            ends = fresh.iter().map(undo_edges).collect();
        }
        Self(grids)
    }

    fn at(&self, at: Point, flipped: bool, can_flip: bool) -> u16 {
        let [column, row] = [at.x - XS.start, at.y - YS.start].map(|pixels| pixels.max(0) as usize / SQUARE);
        self.0[2 * usize::from(flipped) + usize::from(can_flip)][row.min(ROWS - 1)][column.min(COLUMNS - 1)]
    }

    pub fn frames(&self, player: &Player) -> u16 {
        self.at(player.at, player.flipped, player.can_flip())
    }

    /// The keys that lead towards the goal.
    pub fn keys(&self, player: &Player) -> Keys {
        let beside = |dx| self.at(player.at + Point::new(dx, 0), player.flipped, player.can_flip());
        let [left, here, right] = [-2 * SQUARE as i32, 0, 2 * SQUARE as i32].map(beside);
        let after_a_flip = self.at(player.at + Point::new(0, -2 * i32::from(player.gravity())), !player.flipped, false);
        Keys::NONE
            .with(Keys::LEFT, left < right && left <= here)
            .with(Keys::RIGHT, right < left && right <= here)
            .with(Keys::FLIP, after_a_flip < here)
    }
}
