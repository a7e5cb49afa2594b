//! The worlds that the states of a search share, each stored once and known by a number.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::problem::Leg;
use crate::game::world::World;

/// All of a state but the player.
pub(crate) struct SharedWorld {
    pub world: World,
    pub leg: Leg,
    pub(super) hash: u64,
    /// A frame has left it as it was, so its states may come again.
    pub is_still: bool,
    /// The frame on which the first of its states entered the room.
    pub entered_on: u32,
}

/// The worlds in use, each stored once.
#[derive(Default)]
pub(super) struct SharedWorlds {
    slots: Vec<Option<SharedWorld>>,
    free: Vec<u32>,
    by_hash: FxHashMap<u64, Vec<u32>>,
    /// The ones that are freed when no state has them.
    passing: Vec<u32>,
    pub bytes: usize,
}

impl SharedWorlds {
    #[inline]
    pub fn get(&self, id: u32) -> &SharedWorld {
        self.slots[id as usize].as_ref().expect("a world outlives its states")
    }

    fn bytes_of(shared: &SharedWorld) -> usize {
        shared.world.bytes() + size_of::<SharedWorld>() + 100
    }

    pub fn intern(&mut self, new: SharedWorld) -> u32 {
        let twins = self.by_hash.entry(new.hash).or_default();
        for &id in &*twins {
            if let Some(old) =
                self.slots[id as usize].as_mut().filter(|old| (old.leg, &old.world) == (new.leg, &new.world))
            {
                (old.is_still, old.entered_on) = (old.is_still | new.is_still, old.entered_on.min(new.entered_on));
                return id;
            }
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        twins.push(id);
        self.passing.push(id);
        self.bytes += Self::bytes_of(&new);
        self.slots[id as usize] = Some(new);
        id
    }

    pub fn free_all_but(&mut self, used: impl Iterator<Item = u32>, keeps_still: bool) {
        let mut is_used = vec![false; self.slots.len()];
        used.for_each(|id| is_used[id as usize] = true);
        for id in std::mem::take(&mut self.passing) {
            if keeps_still && self.get(id).is_still {
                continue;
            }
            let Some(shared) = self.slots[id as usize].take_if(|_| !is_used[id as usize]) else {
                self.passing.push(id);
                continue;
            };
            if let Entry::Occupied(mut twins) = self.by_hash.entry(shared.hash) {
                twins.get_mut().retain(|&twin| twin != id);
                if twins.get().is_empty() {
                    twins.remove();
                }
            }
            self.bytes -= Self::bytes_of(&shared);
            self.free.push(id);
        }
    }
}
