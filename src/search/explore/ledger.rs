//! All that one explorer knows, which every outing reads and adds to.

use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::archive::Archive;
use super::found::Discoveries;
use super::haul::Stakes;
use crate::game::world::Respawn;
use crate::game::{Rules, State};

/// A respawn, whether the death was in its own room, and the crew found by then.
pub(super) type RespawnKey = (Respawn, bool, u128);

#[derive(Debug)]
pub(crate) struct Ledger {
    pub rules: Arc<Rules>,
    pub start: State,
    pub found: Discoveries,
    /// All that have been played.
    pub frames: u64,
    pub(super) stakes: Stakes,
    pub(super) archive: Archive,
    pub(super) tested: FxHashSet<RespawnKey>,
    pub(super) rng: Rng,
}
