//! The player: keys, speed, footing and the cell that they collide as.

use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::keys::Keys;
use crate::game::level::start::Facing;
use crate::pixel::sheet::SAD_OFFSET;

const WALK_PUSH: f32 = 3.0;
const GRAVITY: i8 = 3;
const FLIP_SPEED: f32 = 4.0;
/// Friction and top speed.
const ACROSS: (f32, f32) = (1.1, 6.0);
const DOWN: (f32, f32) = (0.25, 10.0);
/// A direction held for this many frames glides on release. One held for fewer stops dead.
pub(crate) const LONG_HOLD: u8 = 5;
const FLIP_BUFFER: u8 = 5;
/// Footing lasts for the frame of contact and one more.
pub(super) const FULL_GRACE: u8 = 2;
pub(crate) const DEATH_FRAMES: u8 = 30;
pub(crate) const REVIVAL_FRAMES: u8 = 10;
/// Control returns when this many frames of the revival are left.
pub(super) const REVIVAL_CONTROL: u8 = 5;
/// The frames between steps of the walk are counted down from the first of these to the second.
const STEP_TIMER: (u8, u8) = (4, 2);

/// How many more frames the floor and the ceiling count as underfoot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Grace {
    pub floor: u8,
    pub ceiling: u8,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Player {
    pub at: Point,
    pub vx: f32,
    pub vy: f32,
    /// The acceleration of the next move. It lags a frame behind a gravity line, and is 0 just after a spawn.
    pub pull: i8,
    pub flipped: bool,
    pub facing: Facing,
    /// What allows a flip.
    pub footing: Grace,
    /// What picks the sprite. It differs from `footing` only after a push from a platform.
    pub stance: Grace,
    /// The height that the last vertical move aimed for. Being carried moves there again.
    pub aim_y: i32,
    /// Whether the last wall test was of a move to the right. `None` until the first one.
    pub last_heading_right: Option<bool>,
    pub held_left: u8,
    pub held_right: u8,
    pub holds_flip: bool,
    pub flip_buffer: u8,
    pub step_timer: u8,
    pub second_step: bool,
    pub is_sad: bool,
    /// Frames until the respawn; 0 while alive.
    pub dying: u8,
    /// Frames left of the flicker after a respawn.
    pub reviving: u8,
}

impl Player {
    pub fn at_rest(at: Point) -> Self {
        Self { at, step_timer: STEP_TIMER.1, facing: Facing::Right, ..Self::unpack(0) }
    }

    #[inline]
    pub fn area(&self) -> Rect {
        PLAYER_BOX.moved(self.at)
    }

    pub fn is_dead(&self) -> bool {
        self.dying > 0
    }

    pub fn has_control(&self) -> bool {
        !self.is_dead() && self.reviving <= REVIVAL_CONTROL
    }

    pub fn gravity(&self) -> i8 {
        if self.flipped { -GRAVITY } else { GRAVITY }
    }

    /// Whether a fresh press of the flip key would act on this frame.
    pub fn can_flip(&self) -> bool {
        self.has_control() && if self.flipped { self.footing.ceiling > 0 } else { self.footing.floor > 0 }
    }

    /// Reads the keys, and returns the sideways push that they give.
    #[inline]
    pub fn press(&mut self, keys: Keys) -> f32 {
        if !keys.has(Keys::FLIP) {
            self.flip_buffer = 0;
        } else if !self.holds_flip {
            self.flip_buffer = FLIP_BUFFER;
        }
        self.holds_flip = keys.has(Keys::FLIP);
        if !self.has_control() {
            return 0.0;
        }
        if self.flip_buffer > 0 {
            self.flip_buffer -= 1;
            // Squeezed between both surfaces, the player flips up and straight back down.
            for (flipped, grace) in [(false, self.footing.floor), (true, self.footing.ceiling)] {
                if grace > 0 && self.flipped == flipped {
                    self.flipped = !flipped;
                    (self.vy, self.pull, self.flip_buffer) =
                        (FLIP_SPEED.copysign(self.gravity().into()), self.gravity(), 0);
                }
            }
        }
        self.steer(keys)
    }

    #[inline]
    fn steer(&mut self, keys: Keys) -> f32 {
        for (held, key, sign) in [(&mut self.held_left, Keys::LEFT, -1.0), (&mut self.held_right, Keys::RIGHT, 1.0)] {
            if !keys.has(key) && (1..LONG_HOLD).contains(held) && self.vx * sign > 0.0 {
                self.vx = 0.0;
            }
            *held = if keys.has(key) { (*held + 1).min(LONG_HOLD) } else { 0 };
        }
        let (facing, push) = match (keys.has(Keys::LEFT), keys.has(Keys::RIGHT)) {
            (true, _) => (Facing::Left, -WALK_PUSH),
            (false, true) => (Facing::Right, WALK_PUSH),
            (false, false) => (self.facing, 0.0),
        };
        self.facing = facing;
        push
    }

    #[inline]
    pub fn note_contact(&mut self, floor: bool, ceiling: bool) {
        let next = |touches: bool, grace: u8| if touches { FULL_GRACE } else { grace.saturating_sub(1) };
        for grace in [&mut self.footing, &mut self.stance] {
            *grace = Grace { floor: next(floor, grace.floor), ceiling: next(ceiling, grace.ceiling) };
        }
    }

    pub fn is_airborne(&self) -> bool {
        self.stance == Grace::default()
    }

    /// Advances the walk, and returns the cell that the player collides as.
    #[inline]
    pub fn animate(&mut self) -> u16 {
        let is_walking = !self.is_airborne() && self.vx != 0.0;
        if is_walking && self.step_timer == STEP_TIMER.1 {
            (self.step_timer, self.second_step) = (STEP_TIMER.0, !self.second_step);
        } else {
            self.step_timer = (self.step_timer - 1).max(STEP_TIMER.1);
        }
        if self.is_dead() {
            return 12 + u16::from(self.facing == Facing::Left) + 2 * u16::from(self.flipped);
        }
        let step = if is_walking { 1 + u16::from(self.second_step) } else { self.is_airborne().into() };
        self.first_cell() + 3 * u16::from(self.facing == Facing::Left) + step
    }

    /// The first of the six cells for this mood and way up: standing and two steps, facing right and then left.
    #[inline]
    pub fn first_cell(&self) -> u16 {
        let is_upside_down = if self.is_airborne() { self.flipped } else { self.stance.ceiling > 0 };
        SAD_OFFSET * u16::from(self.is_sad) + 6 * u16::from(is_upside_down)
    }

    /// Forgets how far the walk has got and which way the player looks, which only the sprite depends on.
    pub fn forget_look(&mut self) {
        (self.facing, self.step_timer, self.second_step) = (Facing::Right, STEP_TIMER.1, false);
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
    #[inline]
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
    #[inline]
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

    /// The whole state in 125 bits. Positions keep 16, far more than a room needs.
    #[inline]
    pub fn pack(&self) -> u128 {
        let mut key = 0;
        for (value, bits) in self.fields().into_iter().zip(FIELD_BITS) {
            key = key << bits | u128::from(value & u32::MAX >> (32 - bits));
        }
        key
    }

    #[inline]
    #[rustfmt::skip]
    fn fields(&self) -> [u32; 22] {
        [
            self.at.x as u32, self.at.y as u32, self.aim_y as u32, self.vx.to_bits(), (self.vy * 4.0) as i32 as u32,
            (self.pull / GRAVITY) as u32, self.flipped.into(), (self.facing == Facing::Left).into(),
            self.footing.floor.into(), self.footing.ceiling.into(), self.stance.floor.into(), self.stance.ceiling.into(),
            self.last_heading_right.map_or(0, |right| 1 + u32::from(right)), self.held_left.into(), self.held_right.into(), self.holds_flip.into(),
            self.flip_buffer.into(), (self.step_timer - STEP_TIMER.1).into(), self.second_step.into(), self.is_sad.into(),
            self.dying.into(), self.reviving.into(),
        ]
    }

    #[inline]
    pub fn unpack(mut key: u128) -> Self {
        let mut fields = [0; 22];
        for (field, bits) in fields.iter_mut().zip(FIELD_BITS).rev() {
            *field = key as u32 & u32::MAX >> (32 - bits);
            key >>= bits;
        }
        let signed = |index: usize| (fields[index] << (32 - FIELD_BITS[index])) as i32 >> (32 - FIELD_BITS[index]);
        let (small, is_set) = (|index: usize| fields[index] as u8, |index: usize| fields[index] != 0);
        Self {
            at: Point::new(signed(0), signed(1)),
            aim_y: signed(2),
            vx: f32::from_bits(fields[3]),
            vy: signed(4) as f32 / 4.0,
            pull: signed(5) as i8 * GRAVITY,
            flipped: is_set(6),
            facing: if is_set(7) { Facing::Left } else { Facing::Right },
            footing: Grace { floor: small(8), ceiling: small(9) },
            stance: Grace { floor: small(10), ceiling: small(11) },
            last_heading_right: is_set(12).then_some(small(12) == 2),
            held_left: small(13),
            held_right: small(14),
            holds_flip: is_set(15),
            flip_buffer: small(16),
            step_timer: small(17) + STEP_TIMER.1,
            second_step: is_set(18),
            is_sad: is_set(19),
            dying: small(20),
            reviving: small(21),
        }
    }
}

const FIELD_BITS: [u32; 22] = [16, 16, 16, 32, 8, 2, 1, 1, 2, 2, 2, 2, 2, 3, 3, 1, 3, 2, 1, 1, 5, 4];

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
#[inline]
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
