//! The most that each command can do. A property test holds this table to what the commands really do.

use super::command::{Command, Doomed};

bitflags::bitflags! {
    /// What a command or a script can do, besides showing things, waiting and taking the player's keys away.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Effects: u32 {
        const OPENS_TEXT = 1;
        /// A text box outlives its script. Only a whole script can have this effect.
        const LEAVES_TEXT_OPEN = 1 << 1;
        const SETS_FLAGS = 1 << 2;
        /// Changes someone's sprite or colour.
        const CHANGES_LOOKS = 1 << 3;
        /// Changes the way that someone faces.
        const TURNS = 1 << 4;
        const PRESSES_KEYS = 1 << 5;
        const MARKS_THE_MAP = 1 << 6;
        /// Adds one of the crew whom the player passes through.
        const ADDS_FRIENDS = 1 << 7;
        const REMOVES_LINES_OR_TOKENS = 1 << 8;
        /// Tells one of the crew where to walk.
        const ORDERS_CREW = 1 << 9;
        /// Changes progress other than the flags, by which later rooms and cutscenes differ.
        const CHANGES_STORY = 1 << 10;
        const SETS_RESPAWN = 1 << 11;
        /// Starts one of the game's numbered cutscenes, which may then do anything.
        const CUES = 1 << 12;
        /// Adds to the room, takes from it, or changes how it wraps or plays.
        const CHANGES_ROOM = 1 << 13;
        /// What it does to the room depends on where one of the crew stands.
        const READS_CREW = 1 << 14;
        /// Changes the player's room, position, gravity or size.
        const MOVES_PLAYER = 1 << 15;
        const FINISHES = 1 << 16;
    }
}

impl Effects {
    /// The effects of a script that only tells a story.
    pub const OF_DIALOGUE: Self = Self::OPENS_TEXT
        .union(Self::LEAVES_TEXT_OPEN)
        .union(Self::SETS_FLAGS)
        .union(Self::CHANGES_LOOKS)
        .union(Self::TURNS);
}

impl Command<'_> {
    pub fn effects(self) -> Effects {
        use Command::*;
        match self {
            Unknown | ForShow | Caption | Delay(_) | UntilBars | UntilFade | Bars(_) | Fade(_) | Text { .. } => {
                Effects::empty()
            }
            Name(_) | CentreText | InBackground | EndText | Control(_) | Jump(..) | Talk(_) | Do(_) | Loop => {
                Effects::empty()
            }
            Speak => Effects::OPENS_TEXT,
            FindTrinket(_) => Effects::OPENS_TEXT | Effects::CHANGES_STORY | Effects::CHANGES_ROOM,
            Flag(..) => Effects::SETS_FLAGS,
            Cell(..) | LaterCells(..) | EverybodySad | Recolour(..) => Effects::CHANGES_LOOKS,
            Face(..) | FaceTowards(..) => Effects::TURNS,
            Walk(..) | Flip | ToFloor => Effects::PRESSES_KEYS,
            Explore(..) | ExploreAll(..) => Effects::MARKS_THE_MAP,
            CreateFriend(_) | CreateRescuedCrew => Effects::ADDS_FRIENDS,
            CreateLastRescued => Effects::ADDS_FRIENDS | Effects::TURNS,
            Order(_, _, None) => Effects::ORDERS_CREW,
            Order(_, _, Some(_)) => Effects::ORDERS_CREW | Effects::TURNS,
            Companion(_) | Rescue(..) | AltState(_) | TeleportScript(_) => Effects::CHANGES_STORY,
            SetCheckpoint => Effects::SETS_RESPAWN,
            Cue(_) => Effects::CUES,
            Destroy(Doomed::GravityLines | Doomed::WarpTokens) => Effects::REMOVES_LINES_OR_TOKENS,
            Destroy(Doomed::DisappearingPlatforms) | CreateTalkZone(_) => Effects::CHANGES_ROOM | Effects::READS_CREW,
            Destroy(Doomed::Platforms | Doomed::MovingPlatforms) | Create(_) | SetWrap(..) | Jukebox(_) => {
                Effects::CHANGES_ROOM
            }
            Blackout(_) | LightTeleporter | TeleporterMap(_) => Effects::CHANGES_ROOM,
            SecretLab(_) => Effects::CHANGES_STORY | Effects::MARKS_THE_MAP | Effects::CHANGES_ROOM,
            MovePlayer(_) | PlacePlayer { .. } | Giant(_) => Effects::MOVES_PLAYER,
            FlipGravity(_) => Effects::MOVES_PLAYER | Effects::CHANGES_LOOKS | Effects::ORDERS_CREW,
            RollCredits => Effects::FINISHES | Effects::CHANGES_ROOM,
            // Entering a room can do as much as the room's own things can.
            GoToRoom(_) | GoToFinalRoom(_) | StartIntermission2 | ResetGame | Undefined => {
                Effects::all() - Effects::READS_CREW - Effects::FINISHES - Effects::LEAVES_TEXT_OPEN
            }
        }
    }
}
