//! The worlds that the states of a search share, each stored once and known by a number.

use std::hash::Hash;

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use slab::Slab;

use super::problem::Leg;
use crate::game::world::World;

/// What can stand for the world in a search.
pub(crate) trait Shareable: Clone + Eq + Hash + Send + Sync {
    fn bytes(&self) -> usize;
}

impl Shareable for World {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

/// All of a state but the player.
pub(crate) struct SharedWorld<W = World> {
    pub world: W,
    pub leg: Leg,
    pub(super) hash: u64,
    /// A frame has left it as it was, so its states may come again.
    pub is_still: bool,
    /// The frame on which the first of its states entered the room.
    pub entered_on: u32,
}

pub(super) struct SharedWorlds<W> {
    pub slots: Slab<SharedWorld<W>>,
    by_hash: HashTable<usize>,
    /// The ones that are freed when no state has them.
    passing: Vec<usize>,
    pub bytes: usize,
}

impl<W: Shareable> SharedWorlds<W> {
    pub fn new() -> Self {
        Self { slots: Slab::new(), by_hash: HashTable::new(), passing: Vec::new(), bytes: 0 }
    }

    fn bytes_of(shared: &SharedWorld<W>) -> usize {
        shared.world.bytes() + size_of_val(shared) + 100
    }

    pub fn intern(&mut self, new: SharedWorld<W>) -> u32 {
        let is_it = |&id: &usize| (self.slots[id].leg, &self.slots[id].world) == (new.leg, &new.world);
        if let Some(&id) = self.by_hash.find(new.hash, is_it) {
            let old = &mut self.slots[id];
            (old.is_still, old.entered_on) = (old.is_still | new.is_still, old.entered_on.min(new.entered_on));
            return id as u32;
        }
        self.bytes += Self::bytes_of(&new);
        let id = self.slots.insert(new);
        self.by_hash.insert_unique(self.slots[id].hash, id, |&id| self.slots[id].hash);
        self.passing.push(id);
        id as u32
    }

    pub fn free_all_but(&mut self, used: &FixedBitSet, keeps_still: bool) {
        self.passing.retain(|&id| !(keeps_still && self.slots[id].is_still));
        for id in self.passing.extract_if(.., |id| !used.contains(*id)) {
            let shared = self.slots.remove(id);
            _ = self.by_hash.find_entry(shared.hash, |&twin| twin == id).map(|entry| entry.remove());
            self.bytes -= Self::bytes_of(&shared);
        }
    }
}
