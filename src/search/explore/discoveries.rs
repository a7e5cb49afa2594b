//! What play has come across, each with the keys that show it. Only an explorer that covers a level keeps these.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{SearchParams, digest, is_held, is_scripted};
use super::death_loop;
use super::inventory::{bits, members};
use crate::base::geometry::{PLAYER_BOX, Point, RoomPos, TILE};
use crate::game::keys::Keys;
use crate::game::note::NoteKind;
use crate::game::script::state::ScriptId;
use crate::game::world::{EntityState, Respawn, World};
use crate::game::{Death, Event, State, Step};
use crate::search::core::path::Path;

/// A script that loops until the game stops it takes about as long as this many frames.
const RUNAWAY_FRAMES: usize = 20_000;

/// Something that a player can get to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Objective {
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
    pub path: Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lock {
    /// It loops within one frame, until the game stops it.
    NeverYields,
    /// Frames go by, but play comes round to the same state with the player still held, even after a suicide.
    NeverEnds,
}

/// The player, just back at a checkpoint.
#[derive(Debug, Clone)]
pub(crate) struct Revival {
    pub state: State,
    pub path: Path,
}

#[derive(Debug, Default)]
pub(crate) struct Discoveries {
    pub goals: BTreeMap<Objective, Path>,
    pub death_loops: Vec<DeathLoop>,
    /// In the order found: for each checkpoint, one for each inventory and each state of its room.
    pub revivals: Vec<Revival>,
    /// The scripts that never give control back, and in which room.
    pub locks: BTreeMap<(ScriptId, Lock), (RoomPos, Path)>,
    /// What ended play by leaving the model, and in which room.
    pub events: BTreeMap<Event, (RoomPos, Path)>,
    /// For each room, the tiles that the middle of the player has been in.
    pub tiles: FxHashMap<RoomPos, FxHashSet<Point>>,
    /// The explorer's count of frames when it first reached each goal.
    pub effort: BTreeMap<Objective, u64>,
    /// The explorer's count of frames when it last reached a new goal.
    pub latest: u64,
    /// The respawns that were tried for a death loop, each with whether the death was in its own room.
    tested: FxHashSet<(Respawn, bool)>,
    /// A digest of what tells each of the revivals apart.
    kinds_of_revival: FxHashSet<u64>,
}

/// The tile that the middle of a player at this position is in.
pub(crate) fn tile_of(at: Point) -> Point {
    let middle = at + PLAYER_BOX.corner() + Point::new(PLAYER_BOX.w / 2, PLAYER_BOX.h / 2);
    Point::new(middle.x.div_euclid(TILE), middle.y.div_euclid(TILE))
}

/// Plays frames, and notes what happens in them.
#[derive(Default)]
pub(super) struct Observer {
    found: Discoveries,
    /// Each with whether the death was in the checkpoint's own room.
    revivals: Vec<(Revival, bool)>,
    last_tile: Option<(RoomPos, Point)>,
    /// Work beyond one unit for each frame.
    pub extra_work: usize,
}

impl Observer {
    /// `path` gives the keys up to and including these.
    #[inline]
    pub fn play(&mut self, params: &SearchParams, state: &mut State, keys: Keys, path: impl Fn() -> Path) -> Step {
        let pickups = |world: &World| [world.progress.crewmates.taken, world.progress.trinkets.taken].map(bits);
        let (before, was_dead, last_room) = (pickups(&state.world), state.player.is_dead(), state.world.scene.room);
        let (loaded, mut notes) = (params.context.loaded(), Vec::new());
        let step = match is_held(&state.world) {
            true => loaded.step_noting(state, keys, &mut (), &mut notes),
            false => loaded.step(state, keys),
        };
        let (State { world, player }, after, room) = (&*state, pickups(&state.world), state.world.scene.room);
        if before != after {
            let [crew, trinkets] = [0, 1].map(|kind| members(after[kind] & !before[kind]).map(|number| number as u8));
            let goals = crew.map(Objective::Crewmate).chain(trinkets.map(Objective::Trinket));
            goals.for_each(|goal| _ = self.found.reach(goal, path()));
        }
        let dead_end = step.entered_room.then(|| loaded.dead_end(world)).flatten();
        if step.finished {
            self.found.reach(Objective::Finish, path());
        } else if let Some(event) = step.event.or(dead_end) {
            self.found
                .events
                .entry(event)
                .or_insert_with(|| (if dead_end.is_some() { last_room } else { room }, path()));
        } else if step.entered_room {
            self.found.reach(Objective::Room(room), path());
        }
        if notes.iter().any(|note| note.kind == NoteKind::Runaway) {
            self.extra_work += RUNAWAY_FRAMES;
            self.note_lock(world, Lock::NeverYields, path());
        }
        if !player.is_dead() && dead_end.is_none() && !is_scripted(world) {
            let tile = (room, tile_of(player.at));
            if self.last_tile.replace(tile) != Some(tile) {
                self.found.tiles.entry(room).or_default().insert(tile.1);
                if params.is_goal.as_ref().is_some_and(|is_goal| is_goal(state)) {
                    self.found.reach(Objective::Finish, path());
                }
            }
            if was_dead && !is_held(world) {
                self.revivals.push((Revival { state: state.clone(), path: path() }, last_room == room));
            }
        }
        step
    }

    pub fn note_lock(&mut self, world: &World, lock: Lock, path: Path) {
        self.found.locks.entry((world.progress.script.id, lock)).or_insert((world.scene.room, path));
    }
}

impl Discoveries {
    /// Keeps the shorter path to a goal, and says whether the goal is new.
    pub(super) fn reach(&mut self, goal: Objective, path: Path) -> bool {
        let known = self.goals.get(&goal).map(Path::frames);
        if known.is_none_or(|frames| path.frames() < frames) {
            self.goals.insert(goal, path);
        }
        known.is_none()
    }

    /// Takes in what an observer has seen. `frames` is the explorer's count, and grows by the tests for death loops.
    pub(super) fn merge(
        &mut self,
        params: &SearchParams,
        Observer { found, revivals, .. }: Observer,
        frames: &mut u64,
    ) {
        let loaded = params.context.loaded();
        for (goal, path) in found.goals {
            if self.reach(goal, path) {
                self.latest = *self.effort.entry(goal).or_insert(*frames);
            }
        }
        found.locks.into_iter().for_each(|(lock, place)| _ = self.locks.entry(lock).or_insert(place));
        found.events.into_iter().for_each(|(event, place)| _ = self.events.entry(event).or_insert(place));
        found.tiles.into_iter().for_each(|(room, tiles)| self.tiles.entry(room).or_default().extend(tiles));
        for (revival, is_same_room) in revivals {
            let respawn = revival.state.world.scene.respawn;
            let is_here = |other: &Respawn| (other.room, other.at) == (respawn.room, respawn.at);
            if self.tested.insert((respawn, is_same_room))
                && !self.death_loops.iter().any(|known| is_here(&known.respawn))
                && let Some(killer) = death_loop::killer(loaded, &revival.state, frames)
            {
                self.death_loops.push(DeathLoop { respawn, killer, path: revival.path.clone() });
            }
            let World { scene, entities, blocks, progress, .. } = &revival.state.world;
            let gone = entities.iter().filter(|entity| entity.state == EntityState::Gone).count();
            let room = (scene.stage, scene.wraps_x, scene.wraps_y, gone, blocks.triggers().count());
            let inventory = params.relevant.inventory(&loaded.level, progress);
            if self.kinds_of_revival.insert(digest((respawn.room, respawn.at, inventory, room))) {
                self.revivals.push(revival);
            }
        }
    }
}
