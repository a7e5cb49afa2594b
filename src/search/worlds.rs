//! Every world that a search has met, stored once and known by a number.

use std::hash::BuildHasher;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::Meter;
use super::calm::Calm;
use crate::game::world::World;

const SHARDS: usize = 16;

/// Numbers depend on which thread came first, so nothing may be ordered by them.
pub(super) type WorldId = u32;

pub(super) struct Known {
    pub world: World,
    /// Depends on the contents alone.
    pub hash: u64,
    /// Its next frame for a player who touches nothing, unless this frame acts on a player anywhere.
    pub calm: OnceLock<Option<Calm>>,
}

#[derive(Default)]
pub(super) struct Worlds {
    known: boxcar::Vec<Known>,
    by_hash: [Mutex<FxHashMap<u64, Vec<WorldId>>>; SHARDS],
}

impl Worlds {
    #[inline]
    pub fn get(&self, id: WorldId) -> &Known {
        &self.known[id as usize]
    }

    pub fn intern(&self, world: &World, meter: &Meter) -> WorldId {
        let hash = FxBuildHasher.hash_one(world);
        let mut shard = self.by_hash[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let twins = shard.entry(hash).or_default();
        twins.iter().copied().find(|&id| self.get(id).world == *world).unwrap_or_else(|| {
            meter.hold(world.bytes() + 2 * size_of::<Known>());
            let id = self.known.push(Known { world: world.clone(), hash, calm: OnceLock::new() }) as WorldId;
            twins.push(id);
            id
        })
    }

    /// As [`Self::intern`], trying `last` first: neighbouring states nearly always lead to the same world.
    #[inline]
    pub fn intern_near(&self, world: &World, last: &mut WorldId, meter: &Meter) -> WorldId {
        if self.get(*last).world != *world {
            *last = self.intern(world, meter);
        }
        *last
    }
}
