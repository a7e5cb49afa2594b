//! The rooms that a distance floods, and the worlds for which its tables hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::LoadedLevel;
use crate::game::influence::{Influence, Pending};
use crate::game::level::room::{Fact, Room};
use crate::game::level::thing::{Effect, Thing};
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::story::director::COMMS_RELAY;
use crate::game::world::{StageId, World};
use crate::search::core::budget::Lease;
use crate::search::core::context::Context;
use crate::search::core::problem::Item;
use crate::search::core::tables::Cache;
use crate::search::rooms::flood::RoomFlood;
use crate::search::rooms::layout::{EntryDepth, Layout};
use crate::search::rooms::level_flood::LevelFlood;
use crate::search::rooms::tower::TowerBound;

pub(super) struct RoomSet {
    context: Arc<Context>,
    pub layouts: BTreeMap<RoomPos, Layout>,
    /// The towers, where nobody may die. Otherwise they count as the goal.
    pub towers: BTreeMap<RoomPos, TowerBound>,
    /// The rooms that hold a token to each room.
    pub token_sources: FxHashMap<RoomPos, Vec<RoomPos>>,
    /// See [`Layout::follow_past_text`].
    follows_text: bool,
    /// Whether the rooms are built for some progress as they are for the start's.
    holds_for: Cache<Progress, bool>,
    /// Whether another build of a room acts as the flood's does.
    holds_on: Cache<StageId, bool>,
    _memory: Lease,
}

/// What the triggers among some things do, less those that do nothing.
fn triggers<'a>(loaded: &LoadedLevel, things: &[&'a Thing]) -> Vec<(Influence, &'a Effect)> {
    let effect = |thing: &'a Thing| if let Thing::Trigger { effect, .. } = thing { Some(effect) } else { None };
    let all = things.iter().filter_map(|thing| Some((loaded.influence(thing), effect(thing)?)));
    all.filter(|(influence, _)| *influence != Influence::Nothing).collect()
}

/// Whether to follow the player past text. Some harmless triggers then count as the goal, so a route must need a trinket
/// or meet none of those.
fn follows_text(context: &Context, things: &[&Thing]) -> bool {
    let (loaded, problem) = (context.loaded(), &context.problem);
    let needs_one = problem.trinkets > 0 || problem.via.iter().any(|place| place.touching == Some(Item::Trinket));
    let has_text = |it: &&Thing| matches!(it, Thing::Trinket { .. }) && loaded.influence(it) == Influence::Anything;
    let counts_every_press = loaded.physics.has(Switch::EveryPressAdvances);
    let is_no_obstacle = |(influence, effect): (Influence, &Effect)| match loaded.only_talks(effect) {
        Some(_) => !counts_every_press,
        None => needs_one || influence == Influence::Anything,
    };
    things.iter().any(has_text)
        && !(counts_every_press && problem.allows_deaths)
        && triggers(loaded, things).into_iter().all(is_no_obstacle)
}

/// The rooms that text may change: by a trinket, by a flag, or by a cue on entering.
fn changed_by_text(context: &Context, things: &[&Thing]) -> Vec<RoomPos> {
    let (loaded, progress) = (context.loaded(), &context.start.state.world.progress);
    let flags = triggers(loaded, things).into_iter().filter_map(|(_, effect)| loaded.only_talks(effect));
    let facts: Vec<Fact> = flags.flatten().map(Fact::Flag).chain([Fact::MostTrinkets]).collect();
    let may_hold = |(fact, answer): &(Fact, i32)| {
        facts.contains(fact) || progress.fact(*fact, &loaded.level, loaded.physics) == *answer
    };
    let differs = |(stage, room): &(StageId, &Room)| {
        room.built_when.iter().any(|(fact, _)| facts.contains(fact))
            && room.built_when.iter().all(may_hold)
            && !loaded.stages_act_alike(loaded.stage_for(room.position, progress), *stage)
    };
    let rooms = (0..).zip(loaded.level.room_data()).filter(differs).map(|(_, room)| room.position);
    rooms.chain(loaded.level.has_story.then_some(COMMS_RELAY)).collect()
}

impl RoomSet {
    pub fn new(context: &Arc<Context>, surroundings: LevelFlood) -> Self {
        let (loaded, problem, start) = (context.loaded(), &context.problem, &context.start.state);
        let (progress, all) = (&start.world.progress, Vec::from_iter(surroundings.rooms.keys().copied()));
        let built = |room: RoomPos| loaded.room(loaded.stage_for(room, progress));
        let mut layouts: BTreeMap<_, _> = surroundings.into_layouts().collect();
        let things: Vec<_> = layouts.keys().flat_map(|&room| &built(room).things).collect();
        let follows_text = follows_text(context, &things);
        let changed = if follows_text { changed_by_text(context, &things) } else { Vec::new() };
        layouts.retain(|&room, _| {
            let entered = loaded.progress_on_entering(room, progress);
            !changed.contains(&room)
                && (entered.flags == progress.flags
                    || all.iter().all(|&room| loaded.builds_alike(room, progress, &entered)))
        });
        let mut token_sources: FxHashMap<RoomPos, Vec<RoomPos>> = FxHashMap::default();
        for &room in layouts.keys() {
            for thing in &built(room).things {
                if let Influence::Warp(to) = loaded.influence(thing)
                    && let Some(to) = to.room()
                {
                    token_sources.entry(loaded.level.arrival(room, to)).or_default().push(room);
                }
            }
        }
        for room in RoomFlood::rooms_with_far_carries(&loaded.level, &layouts) {
            let Some(Layout { things, unbounded, .. }) = layouts.get_mut(&room) else { continue };
            let areas = built(room).things.iter().zip(things.iter());
            unbounded.extend(areas.filter(|(thing, _)| matches!(thing, Thing::Platform { .. })).map(|(_, area)| area));
        }
        let depths: BTreeMap<_, _> = layouts.iter().map(|(room, layout)| (*room, layout.exit_depth())).collect();
        for (&room, layout) in &mut layouts {
            let from = |step: Point| match loaded.level.arrival(room, room.step(step.x, step.y)) {
                next if token_sources.contains_key(&room) || (all.contains(&next) && built(next).is_tower()) => {
                    EntryDepth::Anywhere
                }
                next => depths.get(&next).copied().filter(|_| step.y != 0).unwrap_or(EntryDepth::ByAFall),
            };
            layout.allow_for_arrivals(Rect::new(-1, -1, 3, 3).points().map(from).fold(EntryDepth::ByAFall, Ord::max));
            follows_text.then(|| layout.follow_past_text(loaded));
        }
        let tower_bound = |&room: &RoomPos| {
            let tower = built(room).tower.filter(|_| loaded.dead_end_at(room).is_none())?;
            Some((room, TowerBound::new(loaded, problem, loaded.stage_for(room, progress), tower)))
        };
        let may_climb = !context.may_revive() && !start.player.is_dead();
        let towers = all.iter().filter(|_| may_climb).filter_map(tower_bound).collect();
        let ((holds_for, holds_on), _memory) = (Default::default(), context.budget.lease());
        _memory.add(layouts.len() * 2 * size_of::<Layout>());
        Self { context: context.clone(), layouts, towers, token_sources, follows_text, holds_for, holds_on, _memory }
    }

    /// Whether rooms are built for this world's progress as they are for the flood.
    pub fn holds_for(&self, world: &World) -> bool {
        let (loaded, start, progress) = (self.context.loaded(), &self.context.start.state.world, &world.progress);
        let builds_alike = || self.layouts.keys().all(|&room| loaded.builds_alike(room, &start.progress, progress));
        *self.holds_for.get(progress.lasting(), builds_alike)
    }

    /// What a world may be about to do that the flood does not know of.
    pub fn pending(&self, world: &World) -> Pending {
        let (loaded, stage) = (self.context.loaded(), world.scene.stage);
        let acts_alike = |own| own == stage || *self.holds_on.get(stage, || loaded.stages_act_alike(own, stage));
        let layout = self.layouts.get(&world.scene.room);
        if !(layout.is_some_and(|layout| acts_alike(layout.stage) && layout.fits(world)) && self.holds_for(world)) {
            return Pending::Anything;
        }
        match loaded.pending(world) {
            Pending::Item | Pending::Anything if loaded.is_only_showing_text(world, self.follows_text) => {
                Pending::Glance
            }
            pending => pending,
        }
    }
}
