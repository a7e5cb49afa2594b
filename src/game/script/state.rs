//! Where the running script stands.

use super::words::WORDS;
use crate::game::keys::Keys;

/// A script's place among those of its level, counted from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ScriptId(pub u32);

impl ScriptId {
    /// What a name that no script has leads to: a script with no lines.
    pub const ABSENT: Self = Self(0);
    /// One of the main game's, which a custom level can name for a teleporter and does not hold.
    pub const NOT_HELD: Self = Self(u32::MAX);
}

pub(crate) type WordId = u32;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct RunningScript {
    pub is_running: bool,
    pub id: ScriptId,
    /// The next line to run.
    pub line: u32,
    /// Frames until it goes on.
    pub delay: u32,
    /// A text box holds it up.
    pub is_paused: bool,
    /// The next text box does not hold it up.
    pub speaks_in_background: bool,
    /// The lines of the last text box.
    pub text_lines: u8,
    /// What it presses for the player, whose own keys count for nothing while it runs.
    pub pressed: Keys,
    /// Whether Space or an arrow key was down at the last look.
    pub saw_space: bool,
    /// The line after the last `do`, and the rounds left.
    pub repeat: (u32, i32),
    /// The entity that was last named, which a command with an unknown name acts on. The player is number 0.
    pub subject: Option<u16>,
    /// What the last line left behind, for a line with missing words to find.
    pub words: [WordId; WORDS],
    /// The script that a trigger last asked for, and whether it has yet to start.
    pub queued: ScriptId,
    pub is_queued: bool,
    /// The game's table of script boxes, in which a room overwrites only as many places as it has boxes. It is kept
    /// only for levels that can reach the older ones.
    pub boxes: Vec<ScriptId>,
}
