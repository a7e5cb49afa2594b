//! What exploring has found, each with the keys that show it.

use std::collections::BTreeMap;

use crate::base::geometry::RoomPos;
use crate::game::script::state::ScriptId;
use crate::game::world::Respawn;
use crate::game::{Death, Event, State};
use crate::search::core::path::Path;

/// Something that a player can get to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Goal {
    Finish,
    Crewmate(u8),
    Trinket(u8),
    Room(RoomPos),
}

/// A respawn after which every life is short, whatever is pressed.
#[derive(Debug, Clone)]
pub(crate) struct DeathLoop {
    pub respawn: Respawn,
    pub killer: Death,
    pub trail: Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lock {
    /// It loops within one frame, until the game stops it.
    NeverYields,
    /// Frames go by, but play comes round to the same state with the player still held.
    NeverEnds,
}

/// The player, just back at a checkpoint.
#[derive(Debug, Clone)]
pub(crate) struct Revival {
    pub state: State,
    pub crew: u128,
    pub trail: Path,
}

#[derive(Debug, Default)]
pub(crate) struct Discoveries {
    pub goals: BTreeMap<Goal, Path>,
    pub death_loops: Vec<DeathLoop>,
    /// For each checkpoint in the order found, the revivals that lack the most crew.
    pub revivals: Vec<Revival>,
    /// The scripts that never give control back, and in which room.
    pub locks: BTreeMap<(ScriptId, Lock), (RoomPos, Path)>,
    /// What ended play by leaving the model, and in which room.
    pub events: BTreeMap<Event, (RoomPos, Path)>,
    /// The explorer's count of frames when it first reached each goal.
    pub effort: BTreeMap<Goal, u64>,
    /// The explorer's count of frames when it last reached a new goal.
    pub latest: u64,
}
