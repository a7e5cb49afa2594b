//! What the player, the crew and the companions have in common: how they fall, slide along walls and walk.

use std::hash::{Hash, Hasher};

use super::level::start::Facing;
use crate::base::geometry::{PLAYER_BOX, Point, Rect};

pub(super) const WALK_PUSH: f32 = 3.0;
pub(crate) const GRAVITY: i8 = 3;
/// The most pixels that a body's own move covers in one frame.
pub(crate) const TOP_SPEED: Point = Point::new(6, 10);
/// Friction and top speed.
const ACROSS: (f32, f32) = (1.1, TOP_SPEED.x as f32);
const DOWN: (f32, f32) = (0.25, TOP_SPEED.y as f32);
/// Footing lasts for the frame of contact and one more.
pub(crate) const FULL_GRACE: u8 = 2;
/// The frames that one step of the walk takes.
pub(super) const STRIDE: u8 = 3;

/// How many more frames the floor and the ceiling count as underfoot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Grace {
    pub floor: u8,
    pub ceiling: u8,
}

impl Grace {
    /// Every value, with none at all first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..=FULL_GRACE).flat_map(|floor| (0..=FULL_GRACE).map(move |ceiling| Self { floor, ceiling }))
    }

    #[inline]
    pub fn renew(&mut self, floor: bool, ceiling: bool) {
        let next = |touches: bool, grace: u8| if touches { FULL_GRACE } else { grace.saturating_sub(1) };
        *self = Self { floor: next(floor, self.floor), ceiling: next(ceiling, self.ceiling) };
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Body {
    pub at: Point,
    pub vx: f32,
    pub vy: f32,
    /// The height that the last vertical move aimed for. Being carried moves there again.
    pub aim_y: i32,
    /// The acceleration of the next move. It lags a frame behind a gravity line, and is 0 just after a spawn.
    pub pull: i8,
    pub flipped: bool,
    pub facing: Facing,
    /// The footing that picks the sprite.
    pub stance: Grace,
    /// Frames until the walk may take its next step.
    pub step_timer: u8,
    pub second_step: bool,
}

// No speed is ever NaN or a negative zero.
impl Eq for Body {}

impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { at, vx, vy, aim_y, pull, flipped, facing, stance, step_timer, second_step } = *self;
        (at, vx.to_bits(), vy.to_bits(), aim_y, pull, flipped, facing, stance, step_timer, second_step).hash(state);
    }
}

impl Body {
    #[inline]
    pub fn area(&self) -> Rect {
        PLAYER_BOX.moved(self.at)
    }

    pub fn gravity(&self) -> i8 {
        if self.flipped { -GRAVITY } else { GRAVITY }
    }

    pub fn is_airborne(&self) -> bool {
        self.stance == Grace::default()
    }

    /// Advances the walk, and returns the cell within a set of six: standing and two steps, facing right and then left.
    #[inline]
    pub(super) fn walk(&mut self, stride: u8) -> u16 {
        let is_walking = !self.is_airborne() && self.vx != 0.0;
        if is_walking && self.step_timer == 0 {
            (self.step_timer, self.second_step) = (stride - 1, !self.second_step);
        } else {
            self.step_timer = self.step_timer.saturating_sub(1);
        }
        let step = if is_walking { 1 + u16::from(self.second_step) } else { self.is_airborne().into() };
        3 * u16::from(self.facing == Facing::Left) + step
    }

    pub(super) fn dead_cell(&self) -> u16 {
        12 + u16::from(self.facing == Facing::Left) + 2 * u16::from(self.flipped)
    }

    #[inline]
    pub fn accelerate(&mut self, push: f32) {
        self.vx = with_friction(self.vx + push, ACROSS);
        self.vy = with_friction(self.vy + f32::from(self.pull), DOWN);
        self.pull = self.gravity();
    }

    /// Flips gravity as a line does, and leaves at least `speed` in the new direction.
    pub fn bounce(&mut self, speed: f32) {
        self.flipped = !self.flipped;
        self.vy = if self.flipped { self.vy.min(-speed) } else { self.vy.max(speed) };
    }

    /// Tries to move to `x`. The hit test gets a position and whether the move heads right.
    /// Returns whether the first try was free.
    #[inline(always)]
    pub fn slide_x(&mut self, x: i32, is_blocked: impl Fn(Point, bool) -> bool) -> bool {
        let Point { x: from, y } = self.at;
        let mut is_first = true;
        let end = slide(from, x, &mut self.vx, |x, speed| {
            let blocked = is_blocked(Point::new(x, y), speed > 0.0);
            is_first &= !blocked;
            blocked
        });
        self.at.x = end.unwrap_or(from);
        is_first
    }

    /// Tries to move to `aim_y`, and says whether any move was free. The hit test gets whether it heads down.
    #[inline(always)]
    pub fn slide_y(&mut self, is_blocked: impl Fn(Point, bool) -> bool) -> bool {
        let Point { x, y: from } = self.at;
        let end = slide(from, self.aim_y, &mut self.vy, |y, speed| {
            self.aim_y = y;
            is_blocked(Point::new(x, y), speed > 0.0)
        });
        self.at.y = end.unwrap_or(from);
        end.is_some()
    }

    /// Where the present speeds lead.
    #[inline]
    pub fn aim(&self) -> Point {
        Point::new(advanced(self.at.x, self.vx), advanced(self.at.y, self.vy))
    }
}

/// Friction can overshoot zero, and then acts a second time on the way back. Both steps round as `f32`.
#[inline]
fn with_friction(mut speed: f32, (friction, top): (f32, f32)) -> f32 {
    if speed > 0.0 {
        speed -= friction;
    }
    if speed < 0.0 {
        speed += friction;
    }
    if speed.abs() < friction { 0.0 } else { speed.clamp(-top, top) }
}

/// Positions are whole, so the fraction of each move is cut off towards zero.
#[inline]
pub(crate) fn advanced(position: i32, speed: f32) -> i32 {
    (position as f32 + speed) as i32
}

/// The game's answer to a wall: lose one pixel of speed and try again, until the move fits or no speed is left.
#[inline(always)]
pub(crate) fn slide(
    from: i32,
    mut target: i32,
    speed: &mut f32,
    mut is_blocked: impl FnMut(i32, f32) -> bool,
) -> Option<i32> {
    while is_blocked(target, *speed) {
        if speed.abs() <= 1.0 {
            *speed = 0.0;
            return None;
        }
        *speed -= speed.signum();
        target = advanced(from, *speed);
    }
    Some(target)
}
