//! What a caller asks of the solver.

use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::keys::Inputs;
use crate::search::Options;
use crate::search::core::problem::{Goal, Problem, Waypoint};

/// A goal for [`solve`](crate::solve), and what a route may do on the way to it.
#[derive(Clone)]
pub struct Request {
    pub(crate) problem: Problem,
    /// Whether the problem's frame bound was asked for. If not, it gives way to a goal that needs more.
    pub(crate) has_own_bound: bool,
    /// Whether the route to beat is the user's own, to be compared room by room.
    pub(crate) reports_gains: bool,
    pub(crate) options: Options,
}

impl Request {
    pub(crate) fn new(problem: Problem) -> Self {
        Self {
            problem,
            has_own_bound: false,
            reports_gains: false,
            options: Options { is_parallel: true, ..Options::default() },
        }
    }

    /// To be alive in a room.
    pub fn to_room(room: RoomPos) -> Self {
        Self::new(Problem::new(Goal::At(Waypoint::room(room))))
    }

    /// To be alive in a room, with the player's position between two corners, both included.
    pub fn to_area(room: RoomPos, corner: Point, opposite: Point) -> Self {
        let area = Rect::sized(corner, 1, 1).union(Rect::sized(opposite, 1, 1));
        Self::new(Problem::new(Goal::At(Waypoint { area: Some(area), ..Waypoint::room(room) })))
    }

    /// To finish the time trial, the level or the game.
    pub fn to_finish() -> Self {
        Self::new(Problem::new(Goal::Finish))
    }

    /// Counts only routes of up to this many frames.
    pub fn max_frames(mut self, frames: u32) -> Self {
        (self.problem.max_frames, self.has_own_bound) = (frames.min(crate::base::limits::FRAMES), true);
        self
    }

    /// Lets a route die and respawn, by the suicide key too.
    pub fn allowing_deaths(mut self) -> Self {
        self.problem.allows_deaths = true;
        self
    }

    /// Starts every route with these inputs.
    pub fn after(mut self, opening: &Inputs) -> Self {
        self.options.opening = opening.frames().to_vec();
        self
    }

    /// Holds the search to about this much memory, in place of 3 GB.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.options.most_bytes = bytes;
        self
    }
}
