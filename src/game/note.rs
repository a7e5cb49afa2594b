//! What a frame has to tell, in words for a player.

use super::script::state::ScriptId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoteKind {
    ScriptStarts,
    ScriptActs,
    /// A script never yields, and 2.3 or later has stopped it.
    Runaway,
    Pickup,
    /// A cutscene, a teleport or the Gravitron begins or ends.
    Story,
    /// A time trial's clock shows one frame at the end of this one.
    ClockStarts,
    TrialRestarts,
    /// The title screen starts a game.
    GameStarts,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Note {
    pub kind: NoteKind,
    /// The script that was running, or that ran last.
    pub script: ScriptId,
    /// Such as "script `gate` removes the gravity lines".
    pub text: String,
}
