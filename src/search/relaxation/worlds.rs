//! Every world that relaxed passes have met, stored once and known by a number, with what has been worked out about it.
//!
//! A relaxed route never dies, and ends before a trial's par time. So its worlds forget the checkpoint and the clock.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layer::{Group, WorldId};
use super::plan::{Plan, Slides};
use super::timeline::Timeline;
use crate::game::influence::Pending;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::context::Context;
use crate::search::meter::Lease;
use crate::search::problem::Leg;
use crate::search::tables::{Cache, Terrain};
use crate::search::xset::{NO_ROWS, XSet, row_at};

const SHARDS: usize = 16;

/// A room's tables, with the slides along each row of its walls.
pub(super) struct Ground {
    pub terrain: Arc<Terrain>,
    slides: Vec<OnceLock<Arc<Slides>>>,
    /// The tiles' seams for each height, and last for all heights.
    pub seams: Vec<OnceLock<XSet>>,
}

pub(super) struct Known {
    pub world: World,
    pub leg: Leg,
    pub has_carriers: bool,
    pub pending: Pending,
    pub ground: Arc<Ground>,
    timeline: OnceLock<Option<(Timeline, WorldId)>>,
    /// What the simulator has measured for its groups. It holds for every level of detail and every deadline.
    pub plans: Mutex<FxHashMap<Group, Arc<Plan>>>,
}

pub(in crate::search) struct Worlds<'a> {
    pub(super) context: &'a Context,
    known: boxcar::Vec<Known>,
    by_hash: [Mutex<FxHashMap<u64, Vec<WorldId>>>; SHARDS],
    grounds: Cache<(u16, bool), Ground>,
    slides: Cache<[XSet; 2], Slides>,
    pub memory: Lease<'a>,
}

impl<'a> Worlds<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (known, by_hash, grounds, slides) = Default::default();
        Self { context, known, by_hash, grounds, slides, memory: context.meter.lease() }
    }

    #[inline]
    pub(super) fn get(&self, id: WorldId) -> &Known {
        &self.known[id as usize]
    }

    fn without_checkpoint<'w>(&self, world: &'w World) -> Cow<'w, World> {
        let (rules, respawn) = (self.context.rules(), self.context.start.state.world.scene.respawn);
        let mut world = Cow::Borrowed(world);
        let is_timed = world.progress.trial.is_some_and(|trial| trial.par_in.is_some());
        if is_timed
            || world.scene.respawn != respawn
            || world.scene.spent_checkpoint.is_some()
            || rules.pending(&world) >= Pending::Item
        {
            (world.to_mut().scene.respawn, world.to_mut().scene.spent_checkpoint) = (respawn, None);
            is_timed.then(|| world.to_mut().stop_clock());
            rules.leave_checkpoints_unlit(world.to_mut());
        }
        world
    }

    fn look_up(&self, world: &World, leg: Leg, adds: bool) -> Option<WorldId> {
        let world = self.without_checkpoint(world);
        let hash = FxBuildHasher.hash_one(&*world);
        let mut shard = self.by_hash[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |&id: &WorldId| self.get(id).leg == leg && self.get(id).world == *world;
        let found = shard.get(&hash).and_then(|twins| twins.iter().copied().find(is_it));
        if found.is_some() || !adds {
            return found;
        }
        self.memory.add(world.bytes() + 2 * size_of::<Known>());
        let place = (world.scene.stage, world.scene.has_prize_tile);
        let ground = self.grounds.get(place, || Ground {
            terrain: self.context.tables.terrain(place.0, place.1),
            slides: NO_ROWS.iter().map(|_| OnceLock::new()).collect(),
            seams: vec![OnceLock::new(); NO_ROWS.len() + 1],
        });
        let (has_carriers, (timeline, plans)) = (self.context.rules().stage(place.0).has_carriers, Default::default());
        let (pending, world) = (self.context.rules().pending(&world), world.into_owned());
        let id = self.known.push(Known { world, leg, has_carriers, pending, ground, timeline, plans });
        shard.entry(hash).or_default().push(id as WorldId);
        Some(id as WorldId)
    }

    pub fn find(&self, world: &World, leg: Leg) -> Option<WorldId> {
        self.look_up(world, leg, false)
    }

    pub fn intern(&self, world: &World, leg: Leg) -> WorldId {
        self.look_up(world, leg, true).expect("a missing world is added")
    }

    #[inline]
    pub fn group(&self, world: WorldId, player: &Player) -> Group {
        Group::new(world, player, self.get(world).has_carriers)
    }

    /// A world's next frame for a player who touches nothing, and the world after it.
    #[inline]
    pub(super) fn timeline<'s>(&'s self, known: &'s Known) -> Option<&'s (Timeline, WorldId)> {
        let step = || {
            let (timeline, next) = Timeline::of(self.context, &known.world, known.leg)?;
            self.memory.add(timeline.bytes());
            self.context.meter.count(10, 0);
            Some((timeline, self.intern(&next, known.leg)))
        };
        known.timeline.get_or_init(step).as_ref()
    }

    pub(super) fn slides(&self, blocked: [XSet; 2]) -> Arc<Slides> {
        self.slides.get(blocked, || Slides::new(blocked))
    }

    /// The slides at a height where only walls are in the way.
    #[inline]
    pub(super) fn slides_along<'g>(&self, ground: &'g Ground, y: i32) -> &'g Arc<Slides> {
        ground.slides[row_at(y)].get_or_init(|| self.slides([ground.terrain.walls[row_at(y)]; 2]))
    }
}
