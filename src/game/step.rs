//! What came of one frame.

use super::script::state::ScriptId;
use super::world::{StageId, ThingId};
use crate::base::geometry::{Point, RoomPos};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Step {
    /// The cell that the player collided as.
    pub cell: u16,
    /// Nothing was animated, so the player still shows the cell of the frame before.
    pub holds_cell: bool,
    pub death: Option<Death>,
    /// The death was that of the first intermission's companion.
    pub companion_died: bool,
    pub event: Option<Event>,
    /// The level's last crewmate was counted, a trial's last trigger fired, or the credits began.
    pub finished: bool,
    pub entered_room: bool,
    pub touched_trinket: bool,
    pub touched_checkpoint: bool,
    /// A room that was left after one of those touches, and before it had taken effect.
    pub lost_trinket_in: Option<RoomPos>,
    pub lost_checkpoint_in: Option<RoomPos>,
    pub used_teleporter: bool,
    /// The title screen started a game or continued one.
    pub starts_a_game: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Death {
    /// `offset` is the victim's position relative to the enemy's, `at`, and `victim_cell` the cell that was hit.
    Enemy {
        stage: StageId,
        role: u16,
        at: Point,
        cell: u16,
        offset: Point,
        victim_cell: u16,
        is_giant: bool,
        /// The menus had turned Flip Mode on or off.
        is_on_other_sheet: bool,
    },
    Spikes,
    Suicide,
}

/// Something that the simulator does not model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Event {
    Touched(ThingId),
    Entered(StageId),
    MissingRoom(RoomPos),
    MissingCell(u16),
    /// A warp token has acted after its room was left. A run plays on, but no search follows it.
    WarpWhileLeaving,
    TooManyEnemies,
    /// A menu or another screen that is not the game.
    Menu(&'static str),
    /// A line of script does this.
    Script {
        script: ScriptId,
        line: u32,
        because: &'static str,
    },
    /// A script is proved never to yield, and so hangs the game.
    Hang(ScriptId),
    /// One of the game's numbered states.
    Cue(i32),
    Other(&'static str),
}

impl Event {
    pub const OVERFLOWS_ENTITIES: &str = "makes more entities than 2.2 has memory for";
    /// A run plays on behind it, but no search follows.
    pub const MAP_SCREEN: Self = Self::Menu("the map or the pause screen");
    /// A run plays on, but a search has forgotten the script boxes of earlier rooms.
    pub const OLD_SCRIPT_BOX: Self =
        Self::Other("a glitch in which a text box is left open, and a press starts a script of an earlier room");
}
