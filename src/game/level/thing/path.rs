//! How enemies and platforms move.

use crate::base::geometry::{ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos};

pub(crate) const WHOLE_ROOM: Rect = Rect::new(0, 0, ROOM_WIDTH, ROOM_HEIGHT);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    Horizontal,
    Vertical,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Down,
    Up,
    Left,
    Right,
}

impl Direction {
    pub fn axis(self) -> Axis {
        if matches!(self, Self::Down | Self::Up) { Axis::Vertical } else { Axis::Horizontal }
    }

    /// 1 along the axis, -1 against it.
    pub fn sign(self) -> i32 {
        if matches!(self, Self::Down | Self::Right) { 1 } else { -1 }
    }
}

/// How an enemy or a platform moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Still,
    /// Turns at walls and at its bounds.
    Bounce(Direction),
    /// As `Bounce`, but only once the disappearing platform beside it on that side has gone.
    Released(Direction),
    /// Pushes right for ever, and never turns.
    Push,
    /// Runs into a wall, steps back, rests, and goes again.
    Ram(Axis),
    /// Stays put with solid tiles under it, and carries the player.
    Conveyor(Direction),
    /// Flies straight, and is gone once x reaches `until` or y falls to it.
    Projectile {
        axis: Axis,
        until: i32,
    },
    /// Flies across as a square of the Gravitron does: never wraps, and is gone once out of sight.
    Square(Direction),
    /// Jumps by its speed every seventh frame.
    Hop(Direction),
    /// Enters on the side away from the player, in the player's half of the room, and then bounces.
    Ambush,
}

impl Motion {
    /// The game's behaviour numbers. Emitters, 10 and 12, stand still.
    pub fn from_behaviour(number: i32, room: RoomPos) -> Self {
        use Direction::{Down, Left, Right, Up};
        match number {
            0 => Self::Bounce(Down),
            1 => Self::Bounce(Up),
            2 => Self::Bounce(Left),
            3 => Self::Bounce(Right),
            4 | 7 => Self::Push,
            5 => Self::Ram(Axis::Horizontal),
            6 => Self::Ram(Axis::Vertical),
            8 => Self::Conveyor(Right),
            9 => Self::Conveyor(Left),
            // The last room of each production line has a collector.
            11 => Self::Projectile { axis: Axis::Horizontal, until: if room.x == 17 { 232 } else { 335 } },
            13 => Self::Projectile { axis: Axis::Vertical, until: if room == RoomPos::new(13, 8) { 60 } else { -60 } },
            14 => Self::Released(Left),
            15 => Self::Released(Right),
            16 => Self::Ambush,
            17 => Self::Hop(Left),
            18 => Self::Hop(Right),
            _ => Self::Still,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Path {
    pub motion: Motion,
    /// Pixels a frame. A negative speed reverses the motion.
    pub speed: i32,
    pub bounds: Rect,
}

impl Path {
    pub const STILL: Self = Self { motion: Motion::Still, speed: 0, bounds: WHOLE_ROOM };
}
