//! What each internal command means.

use super::words::Word;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::keys::Keys;
use crate::game::level::crew::{Duty, Friend};
use crate::game::level::start::Facing;
use crate::game::physics::Switch;
use crate::game::story::screen::Fade;

/// Whom a command acts on. Where nobody in the room has the colour, the game takes the player.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Who {
    Player,
    Friend(i32),
    Rescuable(i32),
    /// The game does not know the name, and takes whoever was named last.
    Same,
    /// The entity with this number, which `face` takes for a second name that it does not know.
    Number(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doomed {
    GravityLines,
    WarpTokens,
    /// They leave their solid parts behind, unseen.
    Platforms,
    MovingPlatforms,
    DisappearingPlatforms,
}

/// A question about the game, asked by a script or a cutscene.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    Always,
    Not(&'static Test),
    Flag(i32),
    TrinketsAtLeast(i32),
    TrinketsBelow(i32),
    /// The most that were ever held.
    RecordBelow(i32),
    /// A room's place on the map, and the editor's number for its way of wrapping.
    Wraps(i32, i32),
    Explored(i32),
    LastSaved(i32),
    Missing(i32),
    /// How many of the six are aboard, from the first number to the second.
    CrewAboard(u32, u32),
    Companion(i32),
    InRoom(RoomPos),
    InColumn(i32),
    InSecretLab,
    InIntermission,
    SkipsCutscenes,
    NoDeathMode,
    Has(Switch),
    ScreenIsBlack,
    FlipIsPressed,
    TextAwaitsPress,
    EveryCrewmateFound,
}

impl Test {
    /// The answer, where no state of the game can change it.
    pub fn constant(self) -> Option<bool> {
        match self {
            Self::Always | Self::TrinketsAtLeast(..=0) => Some(true),
            Self::TrinketsBelow(..=0) | Self::RecordBelow(..=0) => Some(false),
            Self::Not(test) => test.constant().map(|passes| !passes),
            _ => None,
        }
    }
}

/// The script that a command calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Callee<'a> {
    pub name: &'a Word,
    /// The name is that of one of the level's own scripts. Otherwise those need `custom_` in front.
    pub is_own: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command<'a> {
    /// No command of this engine. The game passes over it.
    Unknown,
    /// 2.2 reads an empty number as whatever happens to be in its memory.
    Undefined,
    ForShow,
    /// For show as well, with the next line as its words.
    Caption,
    Delay(i32),
    Bars(bool),
    UntilBars,
    Fade(Fade),
    UntilFade,
    Blackout(bool),
    Text {
        lines: i32,
    },
    Name(Who),
    CentreText,
    InBackground,
    Speak,
    FindTrinket(i32),
    EndText,
    Control(bool),
    Walk(Keys, i32),
    Flip,
    ToFloor,
    MovePlayer(Point),
    PlacePlayer {
        at: Point,
        gravity: i32,
    },
    GoToRoom(RoomPos),
    GoToFinalRoom(RoomPos),
    SetCheckpoint,
    /// Writes the teleporter's save.
    Save,
    Giant(bool),
    /// Sets the first of someone's cells, as a change of mood does.
    Cell(Who, i32),
    LaterCells(Who, i32),
    EverybodySad,
    FlipGravity(Who),
    Face(Who, Facing),
    FaceTowards(Who, Who),
    Order(Who, Duty, Option<Facing>),
    Recolour(Who, i32),
    Flag(i32, bool),
    Jump(Test, Callee<'a>),
    /// Picks what one of the crew has to say, by the name of the command.
    Talk(&'a str),
    Do(i32),
    Loop,
    Cue(i32),
    SetWrap(i32, i32),
    Destroy(Doomed),
    /// The arguments of `createentity`.
    Create([i32; 9]),
    CreateFriend(Friend),
    CreateRescuedCrew,
    CreateLastRescued,
    /// The reach within which one of the crew can be talked to.
    CreateTalkZone(Option<usize>),
    Jukebox(i32),
    LightTeleporter,
    TeleporterMap(bool),
    Explore(Rect, bool),
    ExploreAll(&'static [Rect], bool),
    TeleportScript(&'a str),
    Companion(i32),
    SecretLab(bool),
    Rescue(usize, bool),
    AltState(i32),
    StartIntermission2,
    ResetGame,
    RollCredits,
}

impl Command<'_> {
    /// How many of the lines after it are its words, and not commands.
    pub fn lines_taken(self) -> usize {
        match self {
            Self::Text { lines } => lines.max(0) as usize,
            other => usize::from(other == Self::Caption),
        }
    }

    /// How many arguments it is sure to read, for the commands where leaving one out is a common slip.
    pub fn arguments(self) -> usize {
        match self {
            Self::Delay(_) | Self::Do(_) | Self::Cue(_) | Self::Jump(Test::Always, _) => 1,
            Self::Flag(..)
            | Self::Jump(Test::Flag(_), _)
            | Self::Walk(..)
            | Self::MovePlayer(_)
            | Self::GoToRoom(_) => 2,
            Self::PlacePlayer { .. } | Self::Create(_) => 3,
            _ => 0,
        }
    }
}
