//! The crew as a level places them.

use super::start::Facing;
use crate::base::geometry::Point;

/// The game's colours for Viridian, Violet, Vitellary, Vermilion, Verdigris and Victoria. Scripts find crew by these.
pub(crate) const CREW_COLOURS: [i32; 6] = [0, 20, 14, 15, 13, 16];
pub(crate) const GRAY: i32 = 19;

/// The script that starts a talk with one of the crew.
pub(crate) fn talk_script(crewmate: usize) -> &'static str {
    ["", "talkpurple", "talkyellow", "talkred", "talkgreen", "talkblue"][crewmate]
}

/// One of the crew who is not there to be rescued.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Friend {
    pub at: Point,
    pub colour: i32,
    pub flipped: bool,
    pub facing: Facing,
    pub is_sad: bool,
    pub duty: Duty,
}

impl Friend {
    pub const fn new(at: Point, colour: i32) -> Self {
        Self { at, colour, flipped: false, facing: Facing::Left, is_sad: false, duty: Duty::Stand }
    }
}

/// What one of the crew does by themselves.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Duty {
    /// The first intermission's companion follows the player over the floor. Anyone else stands.
    #[default]
    Default,
    Stand,
    /// As `FollowPlayer`, for a companion on the way to the teleporter.
    Accompany,
    FollowPlayer,
    FollowColour(i32),
    WalkTo(i32),
    /// Waits this many frames, and walks off to the right.
    LeaveAfter(i32),
    /// Runs from side to side, and rests at each.
    Panic {
        heads_right: bool,
        rest: u8,
    },
}

impl Duty {
    /// The duty with the game's number, and the way that it turns someone at once.
    pub fn from_number(number: i32, detail: i32) -> (Self, Option<Facing>) {
        let duty = match number {
            0 => Self::Default,
            1 => Self::Accompany,
            2 | 10 => Self::FollowPlayer,
            11..=15 => Self::FollowColour(CREW_COLOURS[number as usize - 10]),
            16 => Self::WalkTo(detail),
            19 => Self::LeaveAfter(detail),
            20 => Self::Panic { heads_right: false, rest: 0 },
            _ => Self::Stand,
        };
        (duty, (number == 17).then_some(if detail == 1 { Facing::Right } else { Facing::Left }))
    }
}
