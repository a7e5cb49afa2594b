//! The rooms, and the unmodelled things, that a route could come to in a given time.
//!
//! It is the forward [flood](super::flood), a frame at a time, with every script left out. No bound rests on it: the
//! distance counts any room outside it as if it were the goal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::flood::{Arrival, RoomFlood};
use super::layout::{COVERED, Layout, Scripts};
use super::moves::Phases;
use super::tower::TowerBound;
use crate::base::geometry::{Rect, RoomPos};
use crate::base::parallel;
use crate::game::Event;
use crate::game::level::thing::Thing;
use crate::game::world::ThingId;
use crate::search::core::context::Context;
use crate::search::core::problem::Item;
use crate::search::core::xset::meets;

/// More than the largest map has. The Final Level's void has no end.
const MOST_ROOMS: usize = 600;

pub(crate) struct Surroundings<'a> {
    context: &'a Context,
    phases: Phases,
    /// A tower has no flood, and nor has a room in which every route ends.
    floods: BTreeMap<RoomPos, Option<RoomFlood>>,
    growing: BTreeSet<RoomPos>,
}

impl<'a> Surroundings<'a> {
    pub fn new(context: &'a Context, frames: u32, has_gravity: bool) -> Self {
        let (level, state) = (&*context.loaded().level, &context.start.state);
        let phases = if has_gravity { Phases::with_gravity(true) } else { Phases::ONE };
        let (mut all, scene) =
            (Self { context, phases, floods: BTreeMap::new(), growing: BTreeSet::new() }, state.world.scene);
        all.place(scene.room, Rect::sized(state.player.at, 1, 1));
        if context.problem.allows_deaths {
            all.place(scene.respawn.room, Rect::sized(scene.respawn.at, 1, 1));
        }
        for _ in 0..frames {
            let growing = std::mem::take(&mut all.growing);
            if growing.is_empty() {
                break;
            }
            let floods = all.floods.iter_mut().filter(|(room, _)| growing.contains(room));
            let floods = floods.filter_map(|(room, flood)| Some((*room, flood.as_mut()?)));
            let step = |(room, flood): (RoomPos, &mut RoomFlood)| {
                let mut arrivals = Vec::new();
                let has_grown = flood.step(level, room, |arrival| arrivals.push(arrival));
                has_grown.then(|| (room, arrivals, flood.landings().collect::<Vec<_>>()))
            };
            let is_large = context.is_parallel && growing.len() * phases.0 >= 16;
            for (room, arrivals, places) in parallel::map_if(is_large, floods, step).into_iter().flatten() {
                all.growing.insert(room);
                arrivals.into_iter().for_each(|arrival| all.arrive(arrival));
                places.into_iter().for_each(|(to, area)| all.place(level.arrival(room, to), area));
            }
        }
        all
    }

    /// An area that is off the tables stands for the whole room.
    fn place(&mut self, room: RoomPos, area: Rect) {
        let area = Some(area.intersection(COVERED)).filter(|area| !area.is_empty()).unwrap_or(COVERED);
        Arrival::all_over(room, area, self.phases.freest(), true).for_each(|arrival| self.arrive(arrival));
    }

    fn arrive(&mut self, arrival @ Arrival { room, .. }: Arrival) {
        let (Context { tables, problem, start, .. }, loaded) = (self.context, self.context.loaded());
        if !self.floods.contains_key(&room) && self.floods.len() < MOST_ROOMS && problem.may_enter(loaded, room) {
            let progress = &start.state.world.progress;
            let (stage, is_the_end) = (
                loaded.stage_for(room, progress),
                problem.ends_on_entering(room) || loaded.dead_end_at(room).is_some(),
            );
            let (tower, layout) = (loaded.room(stage).tower, || Layout::new(tables, room, progress, Scripts::Nothing));
            let flood =
                (tower.is_none() && !is_the_end).then(|| RoomFlood::new(Arc::new(layout()), self.phases, false));
            self.floods.insert(room, flood);
            if let Some(tower) = tower.filter(|_| !is_the_end) {
                let bound = TowerBound::new(loaded, problem, stage, tower);
                bound.doorways().chain([(tower.counts_as, COVERED)]).for_each(|(room, area)| self.place(room, area));
            }
        }
        if let Some(Some(flood)) = self.floods.get_mut(&room) {
            flood.arrive(arrival);
            self.growing.insert(room);
        }
    }

    pub fn rooms(&self) -> BTreeSet<RoomPos> {
        self.floods.keys().copied().collect()
    }

    pub fn into_layouts(self) -> impl Iterator<Item = (RoomPos, Layout)> {
        self.floods.into_iter().filter_map(|(room, flood)| Some((room, Arc::unwrap_or_clone(flood?.layout))))
    }

    /// Those things that a route could have touched, and for which `counts` holds.
    pub fn events(&self, counts: impl Fn(&Thing) -> bool) -> BTreeSet<Event> {
        let (loaded, problem, mut events) = (self.context.loaded(), &self.context.problem, BTreeSet::new());
        let goal = problem.end_of(problem.last_leg()).filter(|_| problem.via.is_empty());
        let progress = &self.context.start.state.world.progress;
        // A route that has entered the goal's room is over.
        for (&room, flood) in self.floods.iter().filter(|(room, _)| !problem.ends_on_entering(**room)) {
            events.extend(loaded.dead_end_at(room));
            let stage = loaded.stage_for(room, progress);
            for (index, thing) in (0..).zip(&loaded.room(stage).things) {
                let is_goal = goal.is_some_and(|goal| goal.room == room && goal.touching == Some(Item::Trinket))
                    && matches!(thing, Thing::Trinket { .. });
                let is_in_reach =
                    |flood: &RoomFlood| meets(&flood.visited, flood.layout.things[usize::from(index)].grown(1, 0));
                if counts(thing) && progress.leaves(thing) && !is_goal && flood.as_ref().is_none_or(is_in_reach) {
                    events.insert(Event::Touched(ThingId { stage, thing: index }));
                }
            }
        }
        events
    }
}
