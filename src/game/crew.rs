//! One of the crew in the present room, and how they decide where to walk.

use std::ops::{Deref, DerefMut};

use super::body::Body;
use super::level::crew::{Duty, Friend};
use super::level::start::Facing;
use crate::base::geometry::Point;
use crate::pixel::sheet::SAD_OFFSET;

/// How near someone must be for a follower to stop walking.
const NEAR: i32 = 45;
/// Where someone in a panic turns, and for how long they rest there.
const PANIC: ([i32; 2], u8) = ([40, 280], 30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Crewmate {
    /// Its position is the entity's. The one here counts only during its own move.
    pub body: Body,
    pub colour: i32,
    pub duty: Duty,
    /// The first of their cells.
    pub cell: i32,
    /// The way that they are about to walk: -1, 0 or 1.
    pub stride: i8,
    /// The cell that the first intermission's companion collides as.
    pub pose: u16,
    /// Someone who waits to be rescued has been touched.
    pub touched: bool,
}

impl Deref for Crewmate {
    type Target = Body;
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for Crewmate {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl Crewmate {
    pub fn new(&Friend { colour, flipped, facing, is_sad, duty, .. }: &Friend) -> Self {
        let cell = i32::from(SAD_OFFSET) * i32::from(is_sad) + 6 * i32::from(flipped);
        Self {
            body: Body { flipped, facing, ..Body::default() },
            colour,
            duty,
            cell,
            stride: 0,
            pose: 0,
            touched: false,
        }
    }

    /// Whether what they do depends on where the player is.
    pub fn follows_player(&self) -> bool {
        matches!(self.duty, Duty::Accompany | Duty::FollowPlayer | Duty::FollowColour(_))
    }

    /// Sets off towards `goal`, unless it is near. Returns whether it is far.
    pub fn head_for(&mut self, from: Point, goal: i32) -> bool {
        let gap = goal.saturating_sub(from.x);
        self.facing = Facing::towards(from.x, goal).unwrap_or(self.facing);
        if gap.saturating_abs() > NEAR {
            self.stride = gap.signum() as i8;
        }
        gap.saturating_abs() > NEAR
    }

    /// Does whatever needs no knowledge of anyone else.
    pub fn mind_own_duty(&mut self, at: Point) {
        match self.duty {
            Duty::WalkTo(x) => drop(self.head_for(at, x)),
            Duty::LeaveAfter(..=0) => (self.stride, self.facing) = (1, Facing::Right),
            Duty::LeaveAfter(frames) => self.duty = Duty::LeaveAfter(frames - 1),
            Duty::Panic { heads_right, rest: 0 } => {
                self.stride = 0;
                if !self.head_for(at, PANIC.0[usize::from(heads_right)]) {
                    self.duty = Duty::Panic { heads_right: !heads_right, rest: PANIC.1 };
                }
            }
            Duty::Panic { heads_right, rest } => self.duty = Duty::Panic { heads_right, rest: rest - 1 },
            Duty::Default | Duty::Stand | Duty::Accompany | Duty::FollowPlayer | Duty::FollowColour(_) => {}
        }
    }
}
