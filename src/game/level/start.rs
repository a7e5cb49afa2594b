//! Where and how a run begins.

use std::str::FromStr;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::choose;
use crate::game::keys::Inputs;

/// The way that the player looks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Facing {
    /// Left.
    Left,
    /// Right.
    #[default]
    Right,
}

impl Facing {
    pub(crate) const NAMES: [(&str, Self); 2] = [("left", Self::Left), ("right", Self::Right)];
}

impl FromStr for Facing {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        choose(text, "a way to face", &Self::NAMES)
    }
}

/// Pixels a frame, as the game holds them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Velocity {
    /// To the right.
    pub x: f32,
    /// Down.
    pub y: f32,
}

impl Velocity {
    /// Fails for a speed that the game cannot hold at the end of a frame.
    pub(crate) fn checked(self) -> Result<Self> {
        if !(self.x.abs() <= 6.0 && self.y.abs() <= 10.0) {
            bail!("the velocity {},{} is past the player's top speeds of 6 across and 10 down", self.x, self.y);
        }
        if (self.y * 4.0).fract() != 0.0 {
            bail!("the game's vertical speeds are multiples of 0.25, and {} is not", self.y);
        }
        Ok(self)
    }
}

impl FromStr for Velocity {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
            Some((Ok(x), Ok(y))) => Self { x, y }.checked(),
            _ => bail!("expected a velocity such as `-5.7,10`, found {}", quoted(text)),
        }
    }
}

/// A level's own start point, or the checkpoint in a save.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Spawn {
    pub room: RoomPos,
    pub at: Point,
    pub flipped: bool,
    pub facing: Facing,
    /// The editor's start marker, which the engines stand the player on at different heights.
    pub is_marker: bool,
}

impl Spawn {
    pub fn new(room: RoomPos, at: Point) -> Self {
        Self { room, at, flipped: false, facing: Facing::Right, is_marker: false }
    }
}

/// How a run begins. The default is the level's own start point, at rest, in a room that has just loaded.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Start {
    /// The room, as `X,Y` or a name.
    pub room: Option<String>,
    /// The top left corner of the player's 32x32 cell.
    pub at: Option<Point>,
    /// Gravity pulls up.
    pub flipped: bool,
    /// Flip Mode, which collides by `flipsprites.png`.
    pub flip_mode: bool,
    /// The way that the player looks.
    pub facing: Option<Facing>,
    /// Joins a run midway: gravity already pulls, and a surface underfoot already allows a flip.
    pub velocity: Option<Velocity>,
    /// The keys of the frames just before the start. They decide whether letting go is a short tap.
    pub held: Inputs,
    /// The frames for which the room has already been running.
    pub room_age: u32,
    /// The player is sad, and so collides by cells 144 and up.
    pub sad: bool,
    /// The checkpoint that is already lit.
    pub(crate) checkpoint: i32,
}
