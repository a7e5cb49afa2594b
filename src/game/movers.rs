//! How enemies and platforms decide, move and animate.

use crate::base::geometry::{Point, ROOM_WIDTH, Rect};
use crate::game::level::thing::{Axis, Enemy, Motion, Path};

const RAM_REST: u8 = 8;
const HOP_REST: u8 = 6;
/// An ambusher takes the lower lane when the player is below this height.
const AMBUSH_DIVIDE: i32 = 112;
const AMBUSH_LANES: (i32, i32) = (24, 162);
const AMBUSH_LEFT_START: i32 = -64;
/// A Gravitron square that flies left is gone once past this.
const SQUARE_GONE: i32 = -20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    Starting,
    Going,
    /// Met a wall or a bound, and reacts on the next frame.
    Stopped,
    /// A platform that a script has destroyed on 2.2. It drifts on unseen, until a wall stops it or its slot is taken.
    Ghost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Mover {
    pub vx: i16,
    pub vy: i16,
    /// The cell that an enemy collides as.
    pub cell: u16,
    pub phase: Phase,
    /// 1 or -1: the way that it last set off along its axis.
    sign: i8,
    /// Frames until it decides or animates again.
    pub rest: u8,
    hold_left: u8,
    /// Counts through the animation, there and back if it swings.
    beat: u8,
    is_in_low_lane: bool,
    /// While more of the hold is left than this, a frame only counts it down. It is 1 if the beat alone picks the cell.
    busy_until: u8,
}

impl Mover {
    pub fn new(cell: u16) -> Self {
        Self {
            vx: 0,
            vy: 0,
            cell,
            phase: Phase::Starting,
            sign: 0,
            rest: 0,
            hold_left: 0,
            beat: 0,
            is_in_low_lane: false,
            busy_until: u8::MAX,
        }
    }

    /// Passes a frame on which the cell stays as it is, and says whether this was one.
    #[inline]
    pub fn keep_cell(&mut self) -> bool {
        let is_held = self.hold_left > self.busy_until;
        if is_held {
            self.hold_left -= 1;
        }
        is_held
    }

    #[inline(never)]
    pub fn animate(&mut self, enemy: &Enemy) {
        if self.rest > 0 {
            return;
        }
        let animation = enemy.animation;
        let may_rest = enemy.emits.is_some() || matches!(enemy.path.motion, Motion::Ram(_) | Motion::Hop(_));
        let is_steady = animation.rightward == 0 && enemy.path.motion != Motion::Ambush && !may_rest;
        self.busy_until = if is_steady { 1 } else { u8::MAX };
        let beats = if animation.swings { (2 * animation.frames - 2).max(1) } else { animation.frames };
        if self.hold_left > 1 {
            self.hold_left -= 1;
        } else {
            self.hold_left = animation.hold;
            self.beat = if self.beat + 1 == beats { 0 } else { self.beat + 1 };
        }
        let frame = if self.beat < animation.frames { self.beat } else { beats - self.beat };
        self.cell = enemy.cell
            + u16::from(frame) * u16::from(animation.stride)
            + if self.vx > 0 { animation.rightward.into() } else { 0 }
            + if self.is_in_low_lane { Enemy::AMBUSH_LOW_CELLS } else { 0 };
    }

    /// Makes this frame's move if nothing can be in its way, as on nearly every frame, and says whether it did.
    /// `is_free` says whether no block lies between two positions.
    #[inline(always)]
    pub(super) fn cruise(&self, at: &mut Point, lane: Rect, is_free: impl FnOnce(Point, Point) -> bool) -> bool {
        let is_along = |from: i32, by: i16, first: i32, length: i32| {
            let start = from.wrapping_sub(first) as u32;
            start.max(start.wrapping_add_signed(by.into())) < length as u32
        };
        if self.phase != Phase::Going
            || !is_along(at.x, self.vx, lane.x, lane.w)
            || !is_along(at.y, self.vy, lane.y, lane.h)
        {
            return false;
        }
        let to = *at + Point::new(self.vx.into(), self.vy.into());
        let is_clear = is_free(*at, to);
        if is_clear {
            *at = to;
        }
        is_clear
    }

    /// Sets the speed for this frame. Returns false for a projectile at the end of its flight.
    #[inline(always)]
    pub(super) fn decide(&mut self, at: &mut Point, hitbox: Rect, path: Path, player: Point) -> bool {
        let Path { motion, speed, bounds } = path;
        match (motion, self.phase) {
            (_, Phase::Ghost) => {}
            (Motion::Bounce(_) | Motion::Released(_) | Motion::Ambush, Phase::Going) => {
                if confine(at, hitbox, bounds) {
                    self.phase = Phase::Stopped;
                }
            }
            (Motion::Bounce(way) | Motion::Released(way), Phase::Stopped) => {
                self.set_off(way.axis(), -i32::from(self.sign), speed)
            }
            (Motion::Ambush, Phase::Stopped) => self.set_off(Axis::Horizontal, -i32::from(self.sign), speed),
            (Motion::Bounce(way) | Motion::Released(way), Phase::Starting) => {
                self.set_off(way.axis(), way.sign(), speed)
            }
            (Motion::Ambush, Phase::Starting) => {
                let from_left = player.x > ROOM_WIDTH / 2;
                self.is_in_low_lane = player.y > AMBUSH_DIVIDE;
                at.x = if from_left { AMBUSH_LEFT_START } else { ROOM_WIDTH };
                at.y = if self.is_in_low_lane { AMBUSH_LANES.1 } else { AMBUSH_LANES.0 };
                self.set_off(Axis::Horizontal, if from_left { 1 } else { -1 }, speed);
            }
            (Motion::Push, _) => self.vx = speed as i16,
            (Motion::Ram(axis) | Motion::Projectile { axis, .. }, Phase::Starting) => self.set_off(axis, 1, speed),
            (Motion::Ram(axis), Phase::Stopped) => {
                match axis {
                    Axis::Horizontal => (self.vx, at.x) = (0, at.x - speed),
                    Axis::Vertical => (self.vy, at.y) = (-speed as i16, at.y - speed),
                }
                (self.phase, self.rest) = (Phase::Starting, RAM_REST);
            }
            (Motion::Projectile { axis: Axis::Horizontal, until }, _) => return at.x < until,
            (Motion::Projectile { axis: Axis::Vertical, until }, _) => return at.y > until,
            (Motion::Square(way), _) => {
                self.vx = (way.sign() * speed) as i16;
                return if way.sign() > 0 { at.x <= ROOM_WIDTH } else { at.x >= SQUARE_GONE };
            }
            (Motion::Hop(way), _) => (at.x, self.rest) = (at.x + way.sign() * speed, HOP_REST),
            (Motion::Still | Motion::Conveyor(_) | Motion::Ram(_), _) => {}
        }
        true
    }

    /// Moves across and then down.
    #[inline(always)]
    pub(super) fn travel(&mut self, at: &mut Point, motion: Motion, is_blocked: impl Fn(Point) -> bool) {
        // Far enough that nothing there matters, near enough that no sum overflows.
        const FARTHEST: i32 = 1 << 24;
        let Point { x, y } = *at;
        let across = slide(&mut self.vx, |dx| is_blocked(Point::new(x + dx, y)));
        let x = (x + across.unwrap_or(0)).clamp(-FARTHEST, FARTHEST);
        // A move of nothing from a place just found free is free.
        let down = if across.is_some() && self.vy == 0 {
            Some(0)
        } else {
            slide(&mut self.vy, |dy| is_blocked(Point::new(x, y + dy)))
        };
        *at = Point::new(x, (y + down.unwrap_or(0)).clamp(-FARTHEST, FARTHEST));
        if across.is_none() || down.is_none() {
            self.obstruct(motion);
        }
    }

    fn set_off(&mut self, axis: Axis, sign: i32, speed: i32) {
        *if axis == Axis::Horizontal { &mut self.vx } else { &mut self.vy } = (sign * speed) as i16;
        (self.sign, self.phase) = (sign as i8, Phase::Going);
    }

    /// Notes that something is in the way. Only those who turn or step back take any notice.
    #[inline]
    pub fn obstruct(&mut self, motion: Motion) {
        if self.phase == Phase::Going && !matches!(motion, Motion::Projectile { .. } | Motion::Square(_)) {
            self.phase = Phase::Stopped;
        }
    }
}

/// Moves a box back inside its bounds on the first side that it has crossed, and says whether there was one.
/// The game ignores the box's offset here.
#[inline]
pub(super) fn confine(at: &mut Point, hitbox: Rect, bounds: Rect) -> bool {
    if at.x < bounds.x {
        at.x = bounds.x;
    } else if at.y < bounds.y {
        at.y = bounds.y;
    } else if at.x + hitbox.w > bounds.right() {
        at.x = bounds.right() - hitbox.w;
    } else if at.y + hitbox.h > bounds.bottom() {
        at.y = bounds.bottom() - hitbox.h;
    } else {
        return false;
    }
    true
}

/// As the player's slide, in whole pixels. Returns how far the mover gets, or `None` if it is stopped.
#[inline(always)]
fn slide(speed: &mut i16, is_blocked: impl Fn(i32) -> bool) -> Option<i32> {
    while is_blocked((*speed).into()) {
        if speed.abs() <= 1 {
            *speed = 0;
            return None;
        }
        *speed -= speed.signum();
    }
    Some((*speed).into())
}
