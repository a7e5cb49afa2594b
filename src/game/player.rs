//! The player: a body with keys, a mood and a life.

use std::ops::{Deref, DerefMut};

use bitfield_struct::bitfield;

use super::body::{Body, GRAVITY, Grace, STRIDE, WALK_PUSH};
use super::keys::Keys;
use super::level::start::Facing;
use crate::base::geometry::Point;
use crate::pixel::sheet::SAD_OFFSET;

const FLIP_SPEED: f32 = 4.0;
/// A direction held for this many frames glides on release. One held for fewer stops dead.
pub(crate) const LONG_HOLD: u8 = 5;
pub(crate) const FLIP_BUFFER: u8 = 5;
pub(crate) const DEATH_FRAMES: u8 = 30;
pub(crate) const REVIVAL_FRAMES: u8 = 10;
/// Control returns when this many frames of the revival are left.
pub(crate) const REVIVAL_CONTROL: u8 = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Player {
    pub body: Body,
    /// What allows a flip. It differs from the body's stance only after a push from a platform.
    pub footing: Grace,
    /// Whether the last wall test was of a move to the right. `None` until the first one.
    pub last_heading_right: Option<bool>,
    pub held_left: u8,
    pub held_right: u8,
    pub holds_flip: bool,
    pub flip_buffer: u8,
    pub is_sad: bool,
    /// Frames until the respawn; 0 while alive.
    pub dying: u8,
    /// Frames left of the flicker after a respawn.
    pub reviving: u8,
}

impl Deref for Player {
    type Target = Body;
    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for Player {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl Player {
    pub fn at_rest(at: Point) -> Self {
        Self { body: Body { at, ..Body::default() }, ..Self::default() }
    }

    pub fn is_dead(&self) -> bool {
        self.dying > 0
    }

    /// Whether the keys would act, if no cutscene were playing.
    pub fn has_control(&self) -> bool {
        !self.is_dead() && self.reviving <= REVIVAL_CONTROL
    }

    /// Whether a fresh press of the flip key would act on this frame.
    pub fn can_flip(&self) -> bool {
        self.has_control() && if self.flipped { self.footing.ceiling > 0 } else { self.footing.floor > 0 }
    }

    /// Notes a press of the flip key, which the game does even while it acts on none.
    #[inline]
    pub(super) fn buffer_flip(&mut self, keys: Keys) {
        if !keys.has(Keys::FLIP) {
            self.flip_buffer = 0;
        } else if !self.holds_flip {
            self.flip_buffer = FLIP_BUFFER;
        }
        self.holds_flip = keys.has(Keys::FLIP);
    }

    /// Reads the keys, and returns the sideways push that they give.
    #[inline]
    pub fn press(&mut self, keys: Keys) -> f32 {
        self.buffer_flip(keys);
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
            if !keys.has(key) && (1..LONG_HOLD).contains(held) && self.body.vx * sign > 0.0 {
                self.body.vx = 0.0;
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
        self.footing.renew(floor, ceiling);
        self.stance.renew(floor, ceiling);
    }

    /// Advances the walk, and returns the cell that the player collides as.
    #[inline]
    pub fn animate(&mut self) -> u16 {
        let step = self.walk(STRIDE);
        if self.is_dead() { self.dead_cell() } else { self.first_cell() + step }
    }

    /// The first of the six cells for this mood and way up.
    #[inline]
    pub fn first_cell(&self) -> u16 {
        let is_upside_down = if self.is_airborne() { self.flipped } else { self.stance.ceiling > 0 };
        SAD_OFFSET * u16::from(self.is_sad) + 6 * u16::from(is_upside_down)
    }

    /// The whole state as one number. Positions keep 16 bits, far more than a tower needs.
    #[inline(always)]
    pub fn pack(&self) -> u128 {
        Packed::new()
            .with_x(self.at.x as i16)
            .with_y(self.at.y as i16)
            .with_aim_y(self.aim_y as i16)
            .with_vx_bits(self.vx.to_bits())
            .with_vy_quarters((self.vy * 4.0) as i16 as i8)
            .with_pulls(self.pull / GRAVITY)
            .with_flipped(self.flipped)
            .with_faces_left(self.facing == Facing::Left)
            .with_footing(self.footing.floor << 2 | self.footing.ceiling)
            .with_stance(self.stance.floor << 2 | self.stance.ceiling)
            .with_has_moved(self.last_heading_right.is_some())
            .with_headed_right(self.last_heading_right == Some(true))
            .with_held_left(self.held_left)
            .with_held_right(self.held_right)
            .with_holds_flip(self.holds_flip)
            .with_flip_buffer(self.flip_buffer)
            .with_step_timer(self.step_timer)
            .with_second_step(self.second_step)
            .with_is_sad(self.is_sad)
            .with_dying(self.dying)
            .with_reviving(self.reviving)
            .into_bits()
    }

    #[inline]
    pub fn unpack(bits: u128) -> Self {
        let packed = Packed::from_bits(bits);
        let grace = |both: u8| Grace { floor: both >> 2, ceiling: both & 3 };
        Self {
            body: Body {
                at: Point::new(packed.x().into(), packed.y().into()),
                vx: f32::from_bits(packed.vx_bits()),
                vy: f32::from(packed.vy_quarters()) / 4.0,
                aim_y: packed.aim_y().into(),
                pull: packed.pulls() * GRAVITY,
                flipped: packed.flipped(),
                facing: if packed.faces_left() { Facing::Left } else { Facing::Right },
                stance: grace(packed.stance()),
                step_timer: packed.step_timer(),
                second_step: packed.second_step(),
            },
            footing: grace(packed.footing()),
            last_heading_right: packed.has_moved().then_some(packed.headed_right()),
            held_left: packed.held_left(),
            held_right: packed.held_right(),
            holds_flip: packed.holds_flip(),
            flip_buffer: packed.flip_buffer(),
            is_sad: packed.is_sad(),
            dying: packed.dying(),
            reviving: packed.reviving(),
        }
    }
}

#[bitfield(u128, order = Msb)]
#[rustfmt::skip]
struct Packed {
    #[bits(3)] __: u8,
    x: i16,
    y: i16,
    aim_y: i16,
    vx_bits: u32,
    vy_quarters: i8,
    #[bits(2)] pulls: i8,
    flipped: bool,
    faces_left: bool,
    #[bits(4)] footing: u8,
    #[bits(4)] stance: u8,
    has_moved: bool,
    headed_right: bool,
    #[bits(3)] held_left: u8,
    #[bits(3)] held_right: u8,
    holds_flip: bool,
    #[bits(3)] flip_buffer: u8,
    #[bits(2)] step_timer: u8,
    second_step: bool,
    is_sad: bool,
    #[bits(5)] dying: u8,
    #[bits(4)] reviving: u8,
}
