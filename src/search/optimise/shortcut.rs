//! Asks the prover for a faster way through each room of a route, from just before its door to just past a later one.
//!
//! The prover knows the enemies' timing to the pixel, which the cost-to-go does not. A shortcut ends at one of the route's
//! own positions, but maybe not at its speed. So its states join a beam, which finds the way back onto the route.

use std::sync::Arc;

use super::beam::{Beam, Seed};
use crate::base::geometry::{Rect, RoomPos};
use crate::game::State;
use crate::game::keys::Keys;
use crate::search::core::budget::{Budget, Lease, Task};
use crate::search::core::context::Context;
use crate::search::core::frontier::RECENT;
use crate::search::core::problem::{Cursor, Goal, Problem, Waypoint};
use crate::search::explore::cells::is_idle;
use crate::search::prove::prover::Prover;

/// The fewest frames before the door at which a shortcut starts.
const RUN_UP: usize = 2 * RECENT;
/// The most rooms that a shortcut goes through, in even rounds and in odd ones. Pixels that are gained in several rooms can
/// add up to a frame.
const ROOMS: [usize; 2] = [1, 3];
/// The most frames of a route that a shortcut replaces.
const LONGEST: usize = 300;
/// The work of one turn, which takes about as long as a beam's.
const TURN: u64 = 20_000;
/// The work for one shortcut, for each state of the beam's usual width.
const WORK: u64 = 500;

fn room(point: &Cursor) -> RoomPos {
    point.state.world.scene.room
}

/// The first of the later points that is in another room.
fn door_after(points: &[Cursor], frame: usize) -> Option<usize> {
    (frame + 1..points.len()).find(|&later| room(&points[later]) != room(&points[frame]))
}

pub(super) struct ShortcutSearch {
    from: Seed,
    /// The route's frames to the shortcut's end, and some of its keys after those.
    frames: usize,
    onward: Vec<Keys>,
    context: Arc<Context>,
    task: Task,
    /// Its memory, as the beam's budget counts it.
    memory: Lease,
}

impl ShortcutSearch {
    /// The search from a state that is level with a route's `point`, or ahead of it. There is one if the route's `keys` go
    /// through a door in the [`RECENT`] frames after a run-up, and nothing but the way through the room matters.
    pub fn new(beam: &Beam, from: Seed, point: &Cursor, keys: impl Iterator<Item = Keys>) -> Option<Self> {
        let (params, keys) = (beam.params, Vec::from_iter(keys.take(LONGEST)));
        let Context { tables, is_parallel, .. } = &*params.context;
        let along = |frames: usize| point.along(&tables.loaded, &params.problem, &keys[..frames.min(keys.len())]);
        let door = door_after(&along(RUN_UP + RECENT), RUN_UP)?;
        let mut points = along(LONGEST);
        // On a surface, all routes are at the same height.
        let is_landed = |&frame: &usize| points[frame].state.player.vy.abs() < 1.0;
        let rooms = ROOMS[beam.round as usize % ROOMS.len()];
        let doors = std::iter::successors(Some(door), |&door| door_after(&points, door)).skip(1).take(rooms);
        let frames = doors.filter_map(|door| (door + 2..points.len()).find(is_landed)).last()?;
        points.truncate(frames + 1);
        let progress = |point: &Cursor| params.world_key(&point.state.world, point.leg).region.progress;
        let is_plain = |State { world, player }: &State| !is_idle(world, player) && !world.scene.camera.is_in_tower;
        (points.iter().all(|it| is_plain(&it.state)) && progress(point) == progress(&points[frames])).then_some(())?;

        let (area, Problem { avoid, hands, without, .. }) =
            (Rect::sized(points[frames].state.player.at, 1, 1), params.problem.clone());
        let mut within: Vec<_> = [&from.point].into_iter().chain(&points).map(room).collect();
        within.dedup();
        let goal = Goal::At(Waypoint { area: Some(area), ..Waypoint::room(room(&points[frames])) });
        let problem = Problem { within, avoid, max_frames: frames as u32 - 1, hands, without, ..Problem::new(goal) };
        let (start, budget) = (Cursor { leg: 0, ..from.point.clone() }, Budget::new(beam.bytes_for_a_shortcut));
        let context = Arc::new(Context::new(tables.clone(), problem, start, budget, *is_parallel));
        let (own, onward) = (context.clone(), keys[frames..].iter().copied().take(RECENT).collect());
        let task = Box::pin(async move { Prover::new(&own).run().await });
        Some(Self { from, frames, onward, context, task, memory: params.context.budget.lease() })
    }

    /// Works for a turn, and says whether it is over.
    pub fn take_turn(&mut self, beam: &Beam) -> bool {
        let (budget, before) = (&self.context.budget, self.context.budget.work());
        let has_ended = budget.run(&mut self.task, TURN).is_ready();
        beam.params.context.budget.count(2 * (budget.work() - before) as usize, 0);
        self.memory.set(beam.bytes_for_a_shortcut - budget.spare_bytes());
        has_ended || budget.work() >= WORK * beam.width as u64
    }

    /// The frames of the route in which nothing else is left to gain, as far as its own rooms go.
    pub fn settled_frames(&self, beam: &Beam) -> usize {
        if self.context.is_proved() && !beam.params.problem.allows_deaths { self.frames } else { 0 }
    }

    /// The states along the shortcut, if it found one, that are due to join a beam.
    pub fn seeds(self, beam: &Beam) -> Vec<Seed> {
        let Some(best) = self.context.best().filter(|best| best.len() < self.frames) else { return Vec::new() };
        let keys = [&best[..], &self.onward].concat();
        keys.chunks_exact(RECENT).scan(self.from, |seed, keys| seed.advance(beam, keys).then(|| seed.clone())).collect()
    }
}

#[test]
fn a_shortcut_leaves_out_a_wait_and_goes_on_along_the_route() {
    use super::cost_to_go::{CostToGo, MoveGraph};
    use crate::search::explore::Explorer;
    use crate::search::explore::cells::{Purpose, SearchParams};
    use crate::search::tests::{context, hall};

    let ((tables, start), problem) = (hall(3), Problem::new(Goal::At(Waypoint::room(RoomPos::new(3, 0)))));
    let context = context(&tables, &start, problem.clone());
    let mapper = Explorer::new(SearchParams::new(&context, &problem, Purpose::MapMoves));
    let (params, cost_to_go) = (&mapper.params, &CostToGo::new(&MoveGraph::new(&mapper), 0));
    let beam = Beam { params, cost_to_go, skips: &mapper.skips, width: 1000, round: 0, bytes_for_a_shortcut: 1 << 30 };
    let [waiting, straight] = ["50R 20 99R", "169R"].map(|keys| {
        let from = Seed { point: context.start.clone(), path: Default::default(), rating: 0 };
        let keys: crate::game::keys::Inputs = keys.parse().unwrap();
        let mut search = ShortcutSearch::new(&beam, from, &context.start, keys.frames().iter().copied()).unwrap();
        while !search.take_turn(&beam) {}
        (search.settled_frames(&beam), search.seeds(&beam).pop().map(|it| (it.point.frame, room(&it.point).x)))
    });
    // The second door is 83 frames away.
    assert_eq!((waiting, straight), ((85 + 20, Some((96, 2))), (85, None)));
}
