//! Every world that relaxed passes have met, stored once and known by a number, with what has been worked out about it.
//!
//! A relaxed route ends before a trial's par time, so its worlds forget the clock. They forget the checkpoint too unless it
//! may die, and what no player can feel: where their friends stand, and the cell that a cutscene noted.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layer::{Group, Keeps, Pose, WorldId};
use super::plan::{FramePlan, Slides, SlidesId};
use super::scenery::{LeftOut, is_enemy, left_out, with_enemies, without};
use crate::base::parallel::lock;
use crate::game::influence::Pending;
use crate::game::level::start::Facing;
use crate::game::level::thing::Thing;
use crate::game::player::{DEATH_FRAMES, Player};
use crate::game::world::{Respawn, World};
use crate::search::core::budget::Lease;
use crate::search::core::context::Context;
use crate::search::core::problem::Leg;
use crate::search::core::tables::{Cache, Terrain};
use crate::search::core::timeline::Timeline;
use crate::search::core::xset::{NO_ROWS, XSet, row_at};

const SHARDS: usize = 16;

/// A room's tables, with the slides along each row of its walls.
pub(super) struct RoomTables {
    pub terrain: Arc<Terrain>,
    slides: Vec<OnceLock<SlidesId>>,
    /// The tiles' seams for each height, and last for all heights.
    pub seams: Vec<OnceLock<XSet>>,
}

/// A world's [scenery](super::scenery), and where a frame takes it.
pub(super) struct Scenery {
    pub left_out: LeftOut,
    pub now: WorldId,
    /// After a frame in which the player changes nothing.
    next: WorldId,
    /// Each other scenery that the frame has led to, and that world with its enemies.
    others: Mutex<Vec<(WorldId, WorldId)>>,
}

impl Scenery {
    fn of(worlds: &Worlds, known: &KnownWorld, next: &World) -> Option<Self> {
        let left_out =
            left_out(worlds.context.loaded(), &known.world).filter(|_| !worlds.context.problem.allows_deaths)?;
        let [now, next] = [&known.world, next].map(|world| worlds.intern(&without(left_out, world), known.leg));
        Some(Self { left_out, now, next, others: Mutex::default() })
    }

    /// The world after a frame of `known` whose scenery ends as `after`, in the same room. `next` is its timeline's.
    #[inline]
    pub fn with_enemies(&self, worlds: &Worlds, known: &KnownWorld, next: WorldId, after: WorldId) -> WorldId {
        if after == self.next {
            return next;
        }
        let mut others = lock(&self.others);
        if let Some(&(_, whole)) = others.iter().find(|(scenery, _)| *scenery == after) {
            return whole;
        }
        let KnownWorld { world, leg, .. } = worlds.get(after);
        let whole = match (self.left_out, &worlds.get(next).world) {
            (LeftOut::Enemies, next) => worlds.intern(&with_enemies(world, &known.world, next), *leg),
            // That plan serves only those who touch nothing, though a wrap may take them to a place.
            (LeftOut::EnemiesAndPlatforms, next) => worlds.intern(next, *leg),
        };
        others.push((after, whole));
        whole
    }
}

/// What a world does by itself on the coming frame.
pub(super) struct Onward {
    pub timeline: Timeline,
    pub next: WorldId,
    pub scenery: Option<Scenery>,
}

pub(super) struct KnownWorld {
    pub world: World,
    pub leg: Leg,
    pub keeps: Keeps,
    pub is_calm: bool,
    /// Whether the coming frame goes alike between [seams](super::seams), unless an action disturbs it.
    pub has_seams: bool,
    pub tables: Arc<RoomTables>,
    onward: OnceLock<Option<Onward>>,
    /// The world of those who die in this one.
    of_the_dead: OnceLock<WorldId>,
    /// What the simulator has measured for its poses. It holds for every level of detail and every deadline.
    pub plans: Mutex<FxHashMap<Pose, Arc<FramePlan>>>,
    /// The same, for all the worlds whose [`Scenery`] this is.
    pub shared_plans: Cache<Pose, OnceLock<FramePlan>>,
}

pub(crate) struct Worlds<'a> {
    pub(super) context: &'a Context,
    known: boxcar::Vec<KnownWorld>,
    by_hash: [Mutex<FxHashMap<u64, Vec<WorldId>>>; SHARDS],
    room_tables: Cache<(u16, bool), RoomTables>,
    slides: boxcar::Vec<Slides>,
    slides_by_row: Cache<[XSet; 2], SlidesId>,
    pub memory: Lease,
    pub(super) has_enemies: bool,
    pub(super) forgets_trinkets: bool,
}

impl<'a> Worlds<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (known, by_hash, room_tables, slides, slides_by_row) = Default::default();
        Self {
            context,
            known,
            by_hash,
            room_tables,
            slides,
            slides_by_row,
            memory: context.budget.lease(),
            has_enemies: true,
            forgets_trinkets: false,
        }
    }

    /// Enemies can only kill, so every real route is still a relaxed one. In a time trial a trinket only counts, so the
    /// player holds all that are needed, and each is there to be touched again.
    pub fn without_enemies(context: &'a Context) -> Self {
        let forgets_trinkets =
            context.loaded().level.modes.time_trial && context.start.state.world.progress.trial.is_some();
        Self { has_enemies: false, forgets_trinkets, ..Self::new(context) }
    }

    #[inline]
    pub(super) fn get(&self, id: WorldId) -> &KnownWorld {
        &self.known[id as usize]
    }

    fn relaxed<'w>(&self, world: &'w World) -> Cow<'w, World> {
        let (loaded, may_die, scene) = (self.context.loaded(), self.context.problem.allows_deaths, world.scene);
        // No pose knows the facing.
        let checkpoint = match may_die {
            true => (Respawn { facing: Facing::Right, ..scene.respawn }, scene.spent_checkpoint),
            false => (self.context.start.state.world.scene.respawn, None),
        };
        let drops_enemies = !self.has_enemies && world.entities.iter().any(is_enemy);
        let mut world = if drops_enemies { Cow::Owned(without(LeftOut::Enemies, world)) } else { Cow::Borrowed(world) };
        let is_timed = world.progress.trial.is_some_and(|trial| trial.par_in.is_some());
        if world.progress.is_eventful
            || !world.crew.is_empty()
            || (scene.respawn, scene.spent_checkpoint) != checkpoint
            || loaded.pending(&world) >= Pending::Item
        {
            let world = world.to_mut();
            ((world.scene.respawn, world.scene.spent_checkpoint), world.progress.cutscene.cell) = (checkpoint, 0);
            world.progress.cutscene.push *= i8::from(!world.progress.cutscene.is_frozen);
            is_timed.then(|| world.stop_clock());
            loaded.untouch(world, |thing| match thing {
                Thing::Trinket { .. } => self.forgets_trinkets && !may_die,
                _ => matches!(thing, Thing::Checkpoint { .. }) && !may_die,
            });
            if self.forgets_trinkets {
                world.progress.trinkets.count = self.context.problem.trinkets;
            }
            // A teleporter that is ready too soon takes nothing from the player but a terminal's Enter.
            if world.blocks.terminals().next().is_none() {
                world.progress.teleport.readiness = if world.progress.teleport.reach.is_some() { u8::MAX } else { 0 };
            }
            loaded.park_friends(world);
        }
        world
    }

    fn look_up(&self, world: &World, leg: Leg, adds: bool) -> Option<WorldId> {
        let (world, loaded) = (self.relaxed(world), self.context.loaded());
        let hash = FxBuildHasher.hash_one(&*world);
        let mut shard = lock(&self.by_hash[(hash >> 32) as usize % SHARDS]);
        let is_it = |&id: &WorldId| self.get(id).leg == leg && self.get(id).world == *world;
        let found = shard.get(&hash).and_then(|twins| twins.iter().copied().find(is_it));
        if found.is_some() || !adds {
            return found;
        }
        self.memory.add(world.bytes() + 2 * size_of::<KnownWorld>());
        let place = (world.scene.stage, world.scene.has_prize_tile);
        let tables = self.room_tables.get(place, || RoomTables {
            terrain: self.context.tables.terrain(place.0, place.1, 0),
            slides: NO_ROWS.iter().map(|_| OnceLock::new()).collect(),
            seams: vec![OnceLock::new(); NO_ROWS.len() + 1],
        });
        // A script that has run a line was running a frame ago, when each way of holding the key was tried.
        let script = &world.progress.script;
        let keeps = Keeps {
            aim: loaded.stage(place.0).has_carriers,
            held_flip: script.is_running && script.line > 0,
            look: self.has_enemies,
        };
        let is_calm = world.is_calm();
        let has_seams = world.is_alike_everywhere() && loaded.pending_in_the_room(&world) == Pending::Nothing;
        let ((onward, of_the_dead, plans, shared_plans), world) = (Default::default(), world.into_owned());
        let id = self.known.push(KnownWorld {
            world,
            leg,
            keeps,
            is_calm,
            has_seams,
            tables,
            onward,
            of_the_dead,
            plans,
            shared_plans,
        });
        shard.entry(hash).or_default().push(id as WorldId);
        Some(id as WorldId)
    }

    /// The relaxed worlds of a real one, for the living and for the dead.
    pub fn find(&self, world: &World, leg: Leg) -> [Option<WorldId>; 2] {
        let (living, loaded) = (self.look_up(world, leg, false), self.context.loaded());
        let of_the_dead = || loaded.left_by_dying(world).map_or(living, |left| self.look_up(&left, leg, false));
        [living, self.context.problem.allows_deaths.then(of_the_dead).flatten()]
    }

    pub fn intern(&self, world: &World, leg: Leg) -> WorldId {
        self.look_up(world, leg, true).expect("a missing world is added")
    }

    #[inline]
    pub fn group(&self, world: WorldId, player: &Player) -> Group {
        Group { world, pose: Pose::of(player, self.get(world).keeps) }
    }

    /// The group of a player who has just died in a world, if deaths are allowed. One who lives there is as good as in it
    /// too, since the suicide key acts before anything moves.
    pub fn dying(&self, world: WorldId, player: &Player) -> Option<Group> {
        let dying = if player.is_dead() { player.dying } else { DEATH_FRAMES };
        let known = self.context.problem.allows_deaths.then(|| self.get(world))?;
        let left =
            || self.context.loaded().left_by_dying(&known.world).map_or(world, |left| self.intern(&left, known.leg));
        Some(self.group(*known.of_the_dead.get_or_init(left), &Player { dying, ..*player }))
    }

    #[cfg(test)]
    pub fn suicide(&self, group: Group) -> Option<Group> {
        self.dying(group.world, &group.pose.player())
    }

    /// Whether a group is in a real state's room, at its height, the same way up and at its place on the teleporters' map.
    #[cfg(test)]
    pub fn is_level_with(&self, group: &Group, state: &crate::game::State) -> bool {
        let place = |world: &World, player: &Player| {
            let living = (!player.is_dead()).then_some((player.at.y, player.flipped));
            (world.scene.room, living, player.dying, world.progress.teleport.map)
        };
        *group != Group::ARRIVED
            && place(&self.get(group.world).world, &group.pose.player()) == place(&state.world, &state.player)
    }

    /// `None` if the coming frame acts on a player wherever they are.
    #[inline]
    pub(super) fn onward<'s>(&'s self, known: &'s KnownWorld) -> Option<&'s Onward> {
        let step = || {
            let (timeline, next) = Timeline::relaxed(self.context, &known.world, known.leg)?;
            self.memory.add(timeline.bytes());
            self.context.budget.count(10, 0);
            Some(Onward { timeline, scenery: Scenery::of(self, known, &next), next: self.intern(&next, known.leg) })
        };
        known.onward.get_or_init(step).as_ref()
    }

    #[inline]
    pub(super) fn slides(&self, id: SlidesId) -> &Slides {
        &self.slides[id as usize]
    }

    pub(super) fn slides_between(&self, blocked: [XSet; 2]) -> SlidesId {
        *self.slides_by_row.get(blocked, || self.slides.push(Slides::new(blocked)) as SlidesId)
    }

    /// The slides at a height where only walls are in the way.
    #[inline]
    pub(super) fn slides_along(&self, tables: &RoomTables, y: i32) -> SlidesId {
        *tables.slides[row_at(y)].get_or_init(|| self.slides_between([tables.terrain.walls[row_at(y)]; 2]))
    }
}
