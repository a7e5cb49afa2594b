//! A lower bound on the frames from any position to the goal, across rooms and through the places on the way.
//!
//! It is a backward flood over positions, for a player who may take any sideways speed on every frame and whom no enemy
//! harms. Anything that can move the real player has a rule, here or in [`moves`](crate::search::rooms::moves), that allows at least as much.
//! What has no such rule counts as the goal, and so does every room outside the flood's own.

use std::ops::Range;
use std::sync::Arc;

use super::backward_flood::BackwardFlood;
use super::entries::RoomChange;
use super::lookup::{NEVER, Table, UNREACHED, View};
use super::respawns::Respawns;
use super::room_set::RoomSet;
use crate::base::geometry::RoomPos;
use crate::game::influence::Pending;
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::problem::{Goal, Leg};
use crate::search::rooms::layout::EVERYWHERE;
use crate::search::rooms::level_flood::LevelFlood;
use crate::search::rooms::moves::Phases;

/// What one room's flood takes with gravity, which is left out if that would come to half of the memory.
const BYTES_WITH_GRAVITY: usize = 1_600_000;
/// Past this many frames, flying would come to so many more rooms that it pays to choose them with gravity.
const FURTHEST_FLIGHT: u32 = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DistanceKind {
    /// For a player who can fly. It is cheap.
    Flying,
    /// With gravity where that can be had.
    Falling,
}

pub(crate) struct Distance {
    context: Arc<Context>,
    pub kind: DistanceKind,
    /// The rooms were chosen for routes of up to this many frames.
    pub radius: u32,
    rooms: Arc<RoomSet>,
    to_the_goal: BackwardFlood,
    /// With deaths allowed, the checkpoints, and for each leg but the last the flood to its own end.
    respawns: Respawns,
    walks: Vec<BackwardFlood>,
}

/// The distances to the end of a leg in one room, given the [`Distance::walks`].
fn walk(walks: &[BackwardFlood], leg: Leg, room: RoomPos) -> Table<'_> {
    walks.iter().find(|walk| *walk.legs.end() == leg).map_or(Table::NOWHERE, |walk| walk.table(leg, room))
}

impl Distance {
    pub fn new(context: &Arc<Context>, kind: DistanceKind, radius: u32) -> Self {
        let (problem, may_fall) = (&context.problem, kind == DistanceKind::Falling);
        let surroundings = LevelFlood::without_scripts(context, may_fall && radius > FURTHEST_FLIGHT).up_to(radius);
        let (rooms, legs) = (Arc::new(RoomSet::new(context, surroundings)), context.start.leg..=problem.last_leg());
        let walks = (context.start.leg..problem.last_leg()).filter(|_| problem.allows_deaths);
        let floods = rooms.layouts.len() * (legs.len() + walks.clone().count());
        let phases = match may_fall && floods <= context.budget.spare_bytes() / 2 / BYTES_WITH_GRAVITY {
            false => Phases::ONE,
            true if context.may_revive() => Phases::WITH_REVIVALS,
            true => Phases::with_gravity(!rooms.token_sources.is_empty()),
        };
        let over = |legs| BackwardFlood::new(context, &rooms, phases, legs);
        let (to_the_goal, walks) = (over(legs), walks.map(|leg| over(leg..=leg)).collect());
        context.budget.count(rooms.layouts.len() * 1000, 0);
        let respawns = if problem.allows_deaths { Respawns::new(context, &rooms.layouts) } else { Respawns::default() };
        let mut distance = Self { context: context.clone(), kind, radius, rooms, to_the_goal, respawns, walks };
        distance.allow_for_deaths();
        distance
    }

    /// Takes in that no route in time, and with no death, has any of these numbers of frames left as it comes through a
    /// door. The distance then holds for those routes only, and must be extended again.
    pub fn rule_out(&mut self, door: RoomChange, frames_left: Range<u32>) {
        self.to_the_goal.wait_at(door, frames_left);
    }

    /// Starts the flood at each checkpoint from which a death leads to the goal within the horizon. Returns whether some
    /// other may yet.
    fn allow_for_deaths(&mut self) -> bool {
        let Self { context, rooms, to_the_goal, respawns, walks, .. } = self;
        let mut is_waiting = walks.iter().any(|walk| walk.horizon < NEVER);
        for leg in to_the_goal.legs.clone().rev().filter(|_| context.problem.allows_deaths) {
            let end = context.problem.end_of(leg).filter(|end| rooms.layouts.contains_key(&end.room));
            let next_leg = end.map_or(0, |end| walk(walks, leg + 1, end.room).least_in(end.area.unwrap_or(EVERYWHERE)));
            let tables = |room| [to_the_goal.table(leg, room), walk(walks, leg, room)];
            respawns.update((leg, next_leg.saturating_sub(1)), &rooms.layouts, tables);
            for &room in rooms.layouts.keys() {
                for (_, frames) in respawns.touches(leg, room) {
                    is_waiting |= (to_the_goal.horizon..NEVER).contains(&frames);
                    to_the_goal.active.extend((frames == to_the_goal.horizon).then_some((leg, room)));
                }
            }
        }
        is_waiting
    }

    /// Floods until every distance up to `horizon` is known.
    pub async fn extend(&mut self, horizon: u32) -> Result<(), Stop> {
        while self.horizon() < horizon.min(u32::from(UNREACHED) - 1) {
            self.context.budget.pause().await?;
            for walk in self.walks.iter_mut().filter(|walk| walk.horizon < NEVER) {
                let is_waiting = walk.step(&Respawns::default());
                walk.end_unless(is_waiting);
            }
            let is_waiting = self.to_the_goal.step(&self.respawns) | self.allow_for_deaths();
            self.to_the_goal.end_unless(is_waiting);
        }
        Ok(())
    }

    /// What a world may be about to do that the flood does not know of.
    pub fn pending(&self, world: &World) -> Pending {
        self.rooms.pending(world)
    }

    pub fn view(&self, world: &World, leg: Leg) -> View<'_> {
        self.view_given(world, leg, self.pending(world))
    }

    pub fn view_given(&self, world: &World, leg: Leg, pending: Pending) -> View<'_> {
        let (problem, scene) = (&self.context.problem, &world.scene);
        // A touched item acts wherever the player goes next, even after a respawn, so the tables do not hold for that frame.
        let holds = pending < Pending::Item;
        let [after_respawn, after_the_leg] = match self.respawns.costs(leg, scene.respawn).filter(|_| holds) {
            Some(costs) => [costs.from_the_respawn, costs.from_the_end_of_the_leg].map(|it| it.min(self.horizon() + 1)),
            // A script, or a room outside, may have put the checkpoint anywhere.
            None => [if problem.allows_deaths { 0 } else { NEVER }; 2],
        };
        View {
            to_the_goal: if holds { self.to_the_goal.table(leg, scene.room) } else { Table::default() },
            after_respawn,
            by_the_end_of_the_leg: (walk(&self.walks, leg, scene.room), after_the_leg),
            phases: self.to_the_goal.phases,
            is_disturbed: pending == Pending::Glance,
            may_finish_dead: problem.goal == Goal::Finish && pending >= Pending::Glance,
            has_carriers: self.context.loaded().stage(scene.stage).has_carriers,
            anywhere: (pending == Pending::Anything)
                .then(|| self.to_the_goal.in_a_tower(world, leg))
                .flatten()
                .unwrap_or(0),
        }
    }

    /// About the work that this distance would take with gravity.
    pub fn cost_with_gravity(&self) -> u64 {
        20 * (self.to_the_goal.work + self.walks.iter().map(|walk| walk.work).sum::<u64>())
    }

    pub fn has_a_tower(&self) -> bool {
        !self.rooms.towers.is_empty()
    }

    pub fn horizon(&self) -> u32 {
        self.to_the_goal.horizon
    }
}
