//! The places from which the level is known to be winnable.
//!
//! A place is a small square of a room, with the way up, the form that scripts have given the room, and the progress that
//! opens ways. It leaves out speed and timing, so a player who comes to a place on a winning route is taken to be able
//! to go on as that route does. That is good evidence, and no proof.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::game::keys::Keys;
use crate::game::level::thing::Thing;
use crate::game::world::{EntityState, World};
use crate::game::{LoadedLevel, State};
use crate::search::explore::cells::{digest, is_held};
use crate::search::explore::inventory::RelevantFlags;

/// A square's side is 1 << this. The player cannot be on both sides of a wall within one.
const SQUARE_BITS: u32 = 4;

/// Crewmates, a bit each.
pub(super) type Crew = u128;

#[derive(Clone)]
pub(super) struct WinningPlaces {
    loaded: Arc<LoadedLevel>,
    relevant: RelevantFlags,
    /// For each place, sets of crewmates. A player who has rescued all of one set can win from there.
    needs: FxHashMap<u64, Vec<Crew>>,
}

impl WinningPlaces {
    pub fn new(loaded: Arc<LoadedLevel>, relevant: RelevantFlags) -> Self {
        Self { loaded, relevant, needs: FxHashMap::default() }
    }

    pub fn crew(&self, world: &World) -> Crew {
        self.relevant.inventory(&self.loaded.level, &world.progress).crew
    }

    /// The flags, wraps and count of trinkets that scripts open ways by.
    pub fn progress(&self, world: &World) -> (u128, u32) {
        let inventory = self.relevant.inventory(&self.loaded.level, &world.progress);
        (inventory.flags, inventory.trinkets.count_ones())
    }

    /// A digest of the room, and of what scripts have made or destroyed in it since it was loaded.
    pub fn form(&self, world: &World) -> u64 {
        let present = world.entities.iter().filter(|entity| entity.state != EntityState::Gone && !entity.is_ghost());
        let things = present.filter_map(|entity| self.loaded.thing_of(world.scene.stage, entity));
        let matters = |thing: &&Thing| {
            !matches!(thing, Thing::Trinket { .. } | Thing::Crewmate { .. } | Thing::Friend(_) | Thing::Enemy(_))
        };
        digest((world.scene.room, things.filter(matters).count()))
    }

    /// The place, and the same for a route that needs its checkpoint because it is about to die.
    fn places(&self, State { world, player }: &State) -> [u64; 2] {
        let square = (player.at.x >> SQUARE_BITS, player.at.y >> SQUARE_BITS, player.flipped);
        let place = digest((self.form(world), self.progress(world), square));
        [place, digest((place, world.scene.respawn.room, world.scene.respawn.at))]
    }

    fn needs_at(&self, places: [u64; 2]) -> impl Iterator<Item = Crew> {
        places.into_iter().filter_map(|place| self.needs.get(&place)).flatten().copied()
    }

    pub fn holds(&self, state: &State) -> bool {
        let crew = self.crew(&state.world);
        !state.player.is_dead() && self.needs_at(self.places(state)).any(|needed| needed & !crew == 0)
    }

    /// Takes in a route that ends in a win, or at a place that is known already.
    pub fn add(&mut self, mut state: State, route: &[Keys]) {
        // For each frame: its places unless the player has no say, the crew, the checkpoint, and whether they are dead.
        let mut frames = Vec::with_capacity(route.len() + 1);
        for keys in route.iter().map(Some).chain([None]) {
            let (world, is_dead) = (&state.world, state.player.is_dead());
            let places = (!is_dead && !is_held(world)).then(|| self.places(&state));
            frames.push((places, self.crew(world), world.scene.respawn, is_dead));
            keys.map(|&keys| self.loaded.step(&mut state, keys));
        }
        // A route that comes back to a place shows that the crew whom it fetched meanwhile can wait, so it is read again.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            let (mut needed, mut dies_to) = (self.crew(&state.world), None);
            for &(places, crew, respawn, is_dead) in frames.iter().rev() {
                dies_to = if is_dead { Some(respawn) } else { dies_to.filter(|&last| last == respawn) };
                needed &= crew;
                let Some(places) = places else { continue };
                let known = self.needs_at(places).filter(|known| known & !crew == 0);
                needed = known.chain([needed]).min_by_key(|crew| crew.count_ones()).unwrap_or(needed);
                let sets = self.needs.entry(places[usize::from(dies_to.is_some())]).or_default();
                if sets.iter().all(|known| known & !needed != 0) {
                    sets.retain(|known| needed & !known != 0);
                    sets.push(needed);
                    has_grown = true;
                }
            }
        }
    }
}
