//! What a playtest says of a level.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::base::geometry::{Point, RoomPos};
use crate::base::words::count;
use crate::formats::record::FindingKind;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::tools::audit::ScriptLine;
use crate::tools::difficulty::Difficulty;
use crate::tools::scenario::Provenance;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Playtest {
    pub results: Vec<Attempt>,
    /// Problems come first.
    pub findings: Vec<Finding>,
    /// `None` if it was not asked for, or the last target was not won.
    pub difficulty: Option<Difficulty>,
    /// The level's rooms, but for those that are empty or solid throughout.
    pub rooms: usize,
    /// Whether the exploring was stopped while it still had work to do.
    pub cut_short: bool,
    /// The claims that a route has proved false, each of which is a bug. They are among the warnings too.
    #[serde(skip)]
    pub contradictions: Vec<String>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Answer {
    /// A route was found.
    Yes,
    /// It is proved that there is none.
    No,
    Undecided,
}

/// The tiles that the middle of the player has been in, room by room.
pub(crate) type Coverage = BTreeMap<RoomPos, Vec<Point>>;

/// How the level fares on one target.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Attempt {
    pub target: Target,
    pub winnable: Answer,
    /// A route to the level's end. It may die on the way, so it needs `--keep-going`.
    pub inputs: Option<Inputs>,
    /// Where the way is cut, or where the exploring stalled.
    pub why: Option<String>,
    pub rooms_reached: usize,
    pub crewmates: Vec<Prize>,
    pub trinkets: Vec<Prize>,
    /// What looks within reach and was never reached, with the nearest to a missing crewmate first.
    pub stalls: Vec<Stall>,
    pub frames_played: u64,
    /// The respawns that were looked at for a softlock, each with its checkpoint and progress, and those decided.
    pub situations: usize,
    pub situations_decided: usize,
    /// What the answers take for granted.
    pub assumes: Vec<String>,
    /// The exploring was stopped while it still had work to do.
    #[serde(skip)]
    pub is_cut_short: bool,
    /// The maker's record says that it is not won on this target.
    #[serde(skip)]
    pub is_excused: bool,
    #[serde(skip)]
    pub coverage: Arc<Coverage>,
}

/// A trinket or a crewmate.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Prize {
    pub room: RoomPos,
    pub at: Point,
    pub reachable: Answer,
    pub inputs: Option<Inputs>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Stall {
    pub room: RoomPos,
    /// Such as `the way out on the left`.
    pub before: String,
    /// From this many ways into the room, the solver proved that no short route without a death gets there.
    pub ruled_out_from: usize,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Finding {
    pub kind: FindingKind,
    /// `None` for a script that is tied to no room.
    pub room: Option<RoomPos>,
    /// The place in the room to point at.
    pub at: Option<Point>,
    /// What it is about, such as a script's name. With the kind and the room, it tells one finding from another.
    pub subject: String,
    /// The room as the editor numbers it, and the tile of `at`.
    pub editor_room: Option<RoomPos>,
    pub tile: Option<Point>,
    pub script: Option<ScriptLine>,
    /// One sentence.
    pub cause: String,
    /// The likely mistake, and then what was found on the target that it is shown on. Each is a sentence.
    pub details: Vec<String>,
    /// Whether it is certain. Otherwise a long search found no way, and `details` says how long.
    pub is_proved: bool,
    pub targets: Vec<Target>,
    /// A route that shows it, or that leads to its room, and the target to play that on.
    pub inputs: Option<Inputs>,
    pub shown_on: Option<Target>,
    /// A problem fails the playtest, and a note does not.
    pub is_problem: bool,
    /// The maker's record says that it is on purpose.
    pub is_intended: bool,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, room: Option<RoomPos>, subject: impl Into<String>, cause: String) -> Self {
        Self {
            kind,
            room,
            at: None,
            subject: subject.into(),
            editor_room: None,
            tile: None,
            script: None,
            cause,
            details: Vec::new(),
            is_proved: kind != FindingKind::VersionSplit && kind != FindingKind::HarmlessEnemy,
            targets: Vec::new(),
            inputs: None,
            shown_on: None,
            is_problem: !matches!(
                kind,
                FindingKind::UnusedScript
                    | FindingKind::RareLock
                    | FindingKind::HarmlessEnemy
                    | FindingKind::Unmodelled
            ),
            is_intended: false,
        }
    }

    pub fn fails(&self) -> bool {
        self.is_problem && !self.is_intended
    }
}

/// How hard a way on was looked for.
pub(super) fn tried(frames: u64) -> String {
    let hours = frames.div_ceil(60 * 60 * 30);
    format!("This is not proved: no way on was found in {} of play.", count(hours, "hour"))
}

impl Attempt {
    pub fn reached(prizes: &[Prize]) -> usize {
        prizes.iter().filter(|prize| prize.reachable == Answer::Yes).count()
    }
}

impl Playtest {
    pub fn has_problems(&self) -> bool {
        self.findings.iter().any(Finding::fails)
    }

    /// Whether every target was won, with every trinket reached and every respawn checked.
    pub fn is_complete(&self) -> bool {
        let is_whole = |result: &Attempt| {
            result.winnable == Answer::Yes
                && Attempt::reached(&result.trinkets) == result.trinkets.len()
                && result.situations_decided == result.situations
        };
        self.results.iter().all(is_whole)
    }

    pub fn is_undecided(&self) -> bool {
        self.results.iter().any(|result| result.winnable == Answer::Undecided && !result.is_excused)
    }
}
