//! Where and how a run begins.

use std::str::FromStr;
use std::sync::Arc;

use super::install::{Install, Save};
use crate::base::error::{Error, Result, bail, quoted};
use crate::base::geometry::{Point, RoomPos};
use crate::base::words::{choose, name_of};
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

    /// The way that one of the crew turns to look at something, unless it is right beside them.
    pub(crate) fn towards(from: i32, to: i32) -> Option<Self> {
        (from.abs_diff(to) > 5).then_some(if to < from { Self::Left } else { Self::Right })
    }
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

    pub fn of_save(save: &Save) -> Self {
        let facing = if save.faces_right { Facing::Right } else { Facing::Left };
        Self { flipped: save.flipped, facing, ..Self::new(save.room, save.at) }
    }
}

/// One of the main game's six time trials.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TimeTrial {
    /// Space Station 1.
    Station1,
    /// The Laboratory.
    Lab,
    /// The Tower.
    Tower,
    /// Space Station 2.
    Station2,
    /// The Warp Zone.
    Warp,
    /// The Final Level.
    Final,
}

/// Who comes along in an intermission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Companion {
    /// The yellow one.
    Vitellary = 2,
    /// The red one.
    Vermilion,
    /// The green one.
    Verdigris,
    /// The blue one.
    Victoria,
}

/// A start that the main game's menu makes, just after the game was opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Opening {
    /// A new game, from its first cutscene.
    NewGame,
    /// The same in No Death Mode.
    NoDeathMode,
    /// A time trial, from the first frame of its countdown.
    TimeTrial(TimeTrial),
    /// The intermission whose companion can die.
    Intermission1(Companion),
    /// The intermission with the Gravitron.
    Intermission2(Companion),
    /// The Secret Lab.
    SecretLab,
    /// The program itself, before its first picture.
    PowerOn,
}

impl Opening {
    pub(crate) const COMPANIONS: [(&str, Companion); 4] = [
        ("vitellary", Companion::Vitellary),
        ("vermilion", Companion::Vermilion),
        ("verdigris", Companion::Verdigris),
        ("victoria", Companion::Victoria),
    ];

    /// The trial with the game's number.
    pub(crate) fn of_trial(number: i32) -> Option<Self> {
        use TimeTrial::{Final, Lab, Station1, Station2, Tower, Warp};
        [Station1, Lab, Tower, Station2, Warp, Final].get(number as usize).copied().map(Self::TimeTrial)
    }

    /// The other way round from [`Self::of_intermission`].
    pub(crate) fn as_intermission(self) -> Option<String> {
        match self {
            Self::Intermission1(who) => Some(format!("1:{}", name_of(&who, &Self::COMPANIONS))),
            Self::Intermission2(who) => Some(format!("2:{}", name_of(&who, &Self::COMPANIONS))),
            Self::NewGame | Self::NoDeathMode | Self::TimeTrial(_) | Self::SecretLab | Self::PowerOn => None,
        }
    }

    /// Reads an intermission and its companion, such as `1:vitellary`.
    pub(crate) fn of_intermission(text: &str) -> Result<Self> {
        match text.trim().split_once(':').map(|(number, who)| (number, choose(who, "a companion", &Self::COMPANIONS))) {
            Some(("1", who)) => who.map(Self::Intermission1),
            Some(("2", who)) => who.map(Self::Intermission2),
            _ => bail!("expected 1 or 2 and who comes along, such as `1:vitellary`, found {}", quoted(text)),
        }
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
    /// The game has just loaded a save: it fades in, and the flip key counts as held.
    pub(crate) is_saved_game: bool,
    /// The room's checkpoint to start at in place of a position, counted from 1 in the order that the room makes them.
    pub at_checkpoint: Option<u32>,
    /// One of the starts of the main game's menu, in place of a room and a position.
    pub opening: Option<Opening>,
    /// Starts the Gravitron's generator as the game's own seeding does.
    pub seed: u32,
    /// The folder of saves that a start from power-on finds.
    pub(crate) install: Arc<Install>,
    /// Says which arrival from a side of the room this is.
    pub(crate) arrival: Option<String>,
}
