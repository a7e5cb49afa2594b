//! Shortest routes, with proof: branch and bound, in which two tasks take turns until the bounds meet.
//!
//! **The lower bound** comes from [`prove`], by three searches. Each is confined to what the last left open.
//! 1. An admissible heuristic: a backward flood over positions, for a player who ignores enemies ([`rooms`]).
//! 2. A relaxation: the real game with sideways speeds merged into classes, searched forwards and backwards a row of
//!    positions at a time. It leaves a corridor of the states that can still arrive by a deadline.
//! 3. Breadth-first search by the simulator inside that corridor, with iterative deepening of the deadline.
//!
//! A time trial is first bounded door by door, by the relaxation with no enemies.
//!
//! **The upper bound** is the best route so far, the incumbent. A route counts only once the simulator has played it.
//! 1. [`explore`] finds a first one from save states, room by room, in the manner of Go-Explore. It also covers whole
//!    levels for a playtest.
//! 2. [`optimise`] turns the moves that were made into a cost-to-go, and shortens the route by ever wider beam searches.
//!
//! [`core`] holds what they share, and each folder imports only those before it: `core`, `rooms`, `prove`, `explore`,
//! `optimise`. [`prove`] lists every pruning rule with the test that holds it to the simulator.
//!
//! The search reads no clock. Its caller gives it a slice of work at a time, and may stop after any. Neither the slices
//! nor the number of threads changes the answer.

pub(crate) mod core;
pub(crate) mod explore;
mod optimise;
mod prove;
pub(crate) mod rooms;

use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use self::core::budget::{Budget, Statistics, Stop};
use self::core::context::Context;
use self::core::problem::{Cursor, Goal, Item, Problem, Status};
use self::core::tables::Tables;
use self::prove::entries::EarliestEntries;
use self::prove::prover::Prover;
use self::rooms::surroundings::Surroundings;
use crate::base::parallel::{self, lock};
use crate::game::influence::{Influence, Pending};
use crate::game::keys::Keys;
use crate::game::level::room::Room;
use crate::game::level::thing::{Effect, Thing};
use crate::game::{Event, LoadedLevel, State};

/// The work that the prover does alone, which settles most short routes.
const HEAD_START: u64 = 1_500_000;
/// The work for finding a better route through the story, in a custom level and in the main game.
const STORY_WORK: [u64; 2] = [8_000_000, 100_000];
/// A route of this many frames is too long to be proved.
pub(crate) const LONG_ROUTE: usize = 600;
/// The work that the optimiser does alone in a time trial, since the proof is cheaper the better its route is.
const FIRST_ROUTES: u64 = 25_000_000;
/// The work for finding a way to save and quit, for each frame of a route that is proved best without one.
const QUITTING_WORK: u64 = 2_000;
/// The groups that each room of a time trial may step in the first search of the whole way.
const FIRST_SHARE: usize = 100_000;
/// The work of one turn. Turns do not depend on the caller's slices, so neither does the answer.
const TURN: u64 = 50_000;

/// What a search may use, and what it is told besides its problem.
#[derive(Clone)]
pub(crate) struct Options {
    pub most_bytes: usize,
    /// Whether to use the shared threads. The answer is the same either way.
    pub is_parallel: bool,
    /// Keys that every route starts with.
    pub opening: Vec<Keys>,
    /// The keys, after the opening, of a route that works.
    pub route_to_beat: Option<Vec<Keys>>,
    /// The frames at the end of that route which must stay as they are.
    pub fixed_ending: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            most_bytes: 3_000_000_000,
            is_parallel: false,
            opening: Vec::new(),
            route_to_beat: None,
            fixed_ending: 0,
        }
    }
}

/// What a search found. Routes and lengths include the opening inputs.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub route: Option<Vec<Keys>>,
    /// No route is shorter. Past the problem's bound, it says that there is none.
    pub lower_bound: u32,
    /// Why the search ended before its answer was proved.
    pub stop: Option<Stop>,
    /// The unmodelled things that a route could have used.
    pub avoided: BTreeSet<Event>,
    /// For the opening's end and each frame after it, how many frames some other route may have gained. It may be empty.
    pub frames_in_doubt: Vec<u32>,
    pub statistics: Statistics,
}

/// Whether a thing does something only when the story is played.
fn starts_the_story(loaded: &LoadedLevel, thing: &Thing) -> bool {
    let is_harmless = loaded.influence(thing) == Influence::Nothing;
    loaded.plays_story
        && !is_harmless
        && (thing.story_name().is_some() || matches!(thing, Thing::Trigger { effect: Effect::Terminal(_), .. }))
}

/// The search without the story, if the level has one, and the start and the goal are clear of it.
fn storyless_search(context: &Arc<Context>) -> Option<Arc<Context>> {
    let (loaded, problem, world) = (context.loaded(), &context.problem, &context.start.state.world);
    let needs_none = problem.goal != Goal::Finish
        && problem.trinkets == 0
        && problem.via.iter().all(|place| place.touching != Some(Item::Trinket));
    let is_clear = loaded.pending(world) < Pending::Item
        && !world.progress.is_eventful
        && usize::from(world.scene.stage) < loaded.level.room_data().len();
    let is_open = |room: &&Room| problem.allows_room(room.position) && !problem.ends_on_entering(room.position);
    let is_storied = |room: &Room| room.is_tower() || room.things.iter().any(|thing| starts_the_story(loaded, thing));
    let has_story = || loaded.level.room_data().iter().filter(is_open).any(is_storied);
    (needs_none && is_clear && has_story()).then(|| Arc::new(context.without_the_story()))
}

/// A route either keeps clear of the story, or first comes to it. So the lesser of those two bounds holds for all.
async fn prove(
    context: Arc<Context>,
    storyless: Option<Arc<Context>>,
    kept: Arc<Mutex<Option<EarliestEntries>>>,
) -> Result<(), Stop> {
    if context.is_a_whole_trial() && !context.problem.allows_deaths {
        let prover = Prover::new(&context);
        let keep = |entries| *lock(&kept) = Some(entries);
        return if prover.bound_the_whole_way(FIRST_SHARE, keep).await? { prover.run().await } else { Ok(()) };
    }
    if let Some(storyless) = storyless {
        Prover::new(&storyless).run().await?;
        let bound = storyless.lower_bound();
        context.raise_lower_bound(bound.min(Prover::frames_to_the_story(&context, bound).await?));
    }
    if context.is_proved() { Ok(()) } else { Prover::new(&context).run().await }
}

type Task = Pin<Box<dyn Future<Output = Result<(), Stop>> + Send>>;

struct Part {
    /// `None` once it has ended.
    task: Option<Task>,
    /// Work done so far, scaled by priority. The task with the least runs next.
    scaled_work: u64,
}

impl Part {
    fn new(task: impl Future<Output = Result<(), Stop>> + Send + 'static, scaled_work: u64) -> Self {
        Self { task: Some(Box::pin(task)), scaled_work }
    }
}

pub(crate) struct Search {
    context: Arc<Context>,
    /// The same search among the routes that start no script or cutscene. It can often be proved when the whole cannot.
    storyless: Option<Arc<Context>>,
    /// The work that is left for finding a better route through the story, once that proof is done.
    story_work: u64,
    /// Whether it is an answer that no route keeps clear of the story.
    settles_for_no_storyless_route: bool,
    /// The opening inputs, as far as they were played, and what became of them.
    opening: (Vec<Keys>, Status),
    max_frames: u32,
    /// The prover, the optimiser, and a prover for the best route with no death.
    parts: [Part; 3],
    work_past_the_proof: u64,
    ran_out_of_memory: bool,
    /// What the search of a whole time trial with no enemies found, once it has ended.
    whole_way: Arc<Mutex<Option<EarliestEntries>>>,
}

impl Search {
    pub fn new(tables: &Arc<Tables>, start: State, mut problem: Problem, options: Options) -> Self {
        let Options { most_bytes, is_parallel, mut opening, route_to_beat, fixed_ending } = options;
        problem.allow_room(start.world.scene.room);
        let (mut cursor, mut status) = Cursor::begin(&tables.loaded, &problem, start);
        let mut played = 0;
        if status == Status::GoesOn {
            // The opening is given, so it may go where the route may not.
            let free = Problem { within: Vec::new(), avoid: Vec::new(), ..problem.clone() };
            (played, status) = cursor.open(&tables.loaded, &free, &opening);
        }
        opening.truncate(played);
        problem.allow_room(cursor.state.world.scene.room);
        let max_frames = problem.max_frames;
        problem.max_frames = max_frames.saturating_sub(opening.len() as u32);
        let is_long = problem.goal == Goal::Finish || problem.trinkets > 0;
        let mut context = Context::new(tables.clone(), problem, cursor, Budget::new(most_bytes), is_parallel);
        if let Some(route) = route_to_beat {
            context.fixed_ending = route[route.len().saturating_sub(fixed_ending)..].to_vec();
            context.offer(&route);
        }
        let context = Arc::new(context);
        let storyless = storyless_search(&context).filter(|_| fixed_ending == 0);
        let (for_prover, for_planner, for_storyless) = (context.clone(), context.clone(), storyless.clone());
        let whole_way = Arc::new(Mutex::default());
        let kept = whole_way.clone();
        // The prover's own routes would not keep a fixed ending.
        let prove = async move {
            if fixed_ending > 0 {
                Prover::new(&for_prover).bound_by_distance().await.map(drop)
            } else {
                prove(for_prover, for_storyless, kept).await
            }
        };
        let plan = async move { optimise::plan(&for_planner, fixed_ending).await };
        // The best route with no death is far easier to find, and is then the one for a death warp to beat.
        let wants_one = context.problem.allows_deaths && fixed_ending == 0 && !context.is_a_whole_trial();
        let alive = wants_one.then(|| Arc::new(storyless.as_ref().unwrap_or(&context).without_deaths()));
        let alive = alive.map(|alive| Box::pin(async move { Prover::new(&alive).run().await }) as Task);
        let parts = [
            Part::new(prove, if context.is_a_whole_trial() { FIRST_ROUTES } else { 0 }),
            Part::new(plan, if is_long { 0 } else { HEAD_START }),
            Part { task: alive, scaled_work: 0 },
        ];
        let story_work = STORY_WORK[usize::from(tables.loaded.level.has_story)];
        let (opening, (settles_for_no_storyless_route, ran_out_of_memory)) = ((opening, status), Default::default());
        Self {
            context,
            storyless,
            story_work,
            settles_for_no_storyless_route,
            opening,
            max_frames,
            parts,
            work_past_the_proof: 0,
            ran_out_of_memory,
            whole_way,
        }
    }

    fn is_proved(&self) -> bool {
        self.opening.1 != Status::GoesOn || self.context.is_proved()
    }

    /// The search without the story, if its bound is the better one to give. It says nothing of a route that needs the
    /// story, so it counts only once the work for finding one is spent. That it has no route is no answer
    /// unless the caller settles for it.
    fn storyless_view(&self) -> Option<&Context> {
        let has_ended = self.parts.iter().all(|part| part.task.is_none()) && !self.ran_out_of_memory;
        let storyless = self.storyless.as_deref().filter(|_| self.story_work == 0 || has_ended);
        let storyless = storyless.filter(|storyless| storyless.lower_bound() > self.context.lower_bound())?;
        let works = |route: Arc<[Keys]>| {
            storyless.start.clone().follow(storyless.loaded(), &storyless.problem, &route).1 == Status::Arrives
        };
        let route = storyless.best().filter(|route| route.len() as u32 <= storyless.problem.max_frames);
        route.map_or(self.settles_for_no_storyless_route || !storyless.is_proved(), works).then_some(storyless)
    }

    /// Stops looking for a faster route through the story, so that the bound on the routes that avoid it counts.
    pub fn give_up_on_the_story(&mut self) {
        self.story_work = 0;
    }

    /// Gives up on finding a route through the story, so that a proof that there is no other is the answer.
    pub fn settle_for_no_storyless_route(&mut self) {
        (self.story_work, self.settles_for_no_storyless_route) = (0, true);
    }

    /// A proof leaves out the routes that save and quit, so the optimiser goes along the best route once before it counts.
    fn looks_for_a_way_to_quit(&self) -> bool {
        let has_work_left = |route: Arc<[Keys]>| self.work_past_the_proof < QUITTING_WORK * route.len() as u64;
        self.opening.1 == Status::GoesOn && self.may_quit() && self.context.best().is_some_and(has_work_left)
    }

    pub fn is_over(&self) -> bool {
        (self.is_proved() && !self.looks_for_a_way_to_quit())
            || self.storyless_view().is_some_and(Context::is_proved)
            || self.parts.iter().all(|part| part.task.is_none())
    }

    /// Does about this much work, each unit of which is about one simulated frame. Says whether the search is over.
    pub fn advance(&mut self, work: u64) -> bool {
        if self.context.is_parallel { parallel::on_a_worker(|| self.take_turns(work)) } else { self.take_turns(work) }
    }

    fn take_turns(&mut self, work: u64) -> bool {
        let context = self.context.clone();
        let end = context.budget.work().saturating_add(work);
        while !self.is_over() && context.budget.work() < end {
            // Outside a time trial a proof of a long route is out of reach, and one of a short route is what is wanted most.
            let is_long = match context.best() {
                Some(route) => route.len() >= LONG_ROUTE,
                None => {
                    context.problem.goal == Goal::Finish
                        || context.problem.trinkets > 0
                        || self.lower_bound() as usize >= LONG_ROUTE
                }
            };
            let weights = if context.is_a_whole_trial() {
                [1, 2]
            } else if is_long {
                [12, 1]
            } else if context.problem.allows_deaths {
                // There are two provers, and a death warp is hard to find.
                [2, 1]
            } else {
                [1, if context.best().is_some() { 4 } else { 1 }]
            };
            let running =
                self.parts.iter_mut().zip(weights.into_iter().cycle()).filter(|(part, _)| part.task.is_some());
            let Some((part, weight)) = running.min_by_key(|(part, _)| part.scaled_work) else { break };
            let (before, mut poll) = (context.budget.work(), std::task::Context::from_waker(Waker::noop()));
            context.budget.allow(TURN);
            if let Some(Poll::Ready(result)) = part.task.as_mut().map(|task| task.as_mut().poll(&mut poll)) {
                (part.task, self.ran_out_of_memory) = (None, self.ran_out_of_memory || result.is_err());
            }
            // The part that has used up the memory ends, and not the next to run.
            if context.budget.spare_bytes() == 0 {
                (part.task, self.ran_out_of_memory) = (None, true);
            }
            let spent = context.budget.work() - before;
            part.scaled_work += spent * weight;
            self.work_past_the_proof += if context.is_proved() { spent } else { 0 };
            if self.storyless.as_ref().is_some_and(|storyless| storyless.is_proved()) {
                self.story_work = self.story_work.saturating_sub(spent);
                self.parts[1].scaled_work = self.parts[1].scaled_work.min(self.parts[0].scaled_work);
            }
            if is_long
                && self.parts[1].task.is_some()
                && context.budget.spare_bytes() < context.budget.statistics().peak_bytes / 2
            {
                (self.parts[0].task, self.parts[2].task) = (None, None);
            }
        }
        self.is_over()
    }

    /// No route is shorter.
    pub fn lower_bound(&self) -> u32 {
        let opening = self.opening.0.len() as u32;
        match self.opening.1 {
            Status::GoesOn => opening + self.storyless_view().unwrap_or(&self.context).lower_bound(),
            Status::Arrives | Status::Avoids(_) => opening,
            Status::Ends => self.max_frames + 1,
        }
    }

    /// The best route so far. It may be longer than the problem allows.
    pub fn best(&self) -> Option<Vec<Keys>> {
        match &self.opening {
            (opening, Status::GoesOn) => Some([&opening[..], &self.context.best()?].concat()),
            (opening, status) => (*status == Status::Arrives).then(|| opening.clone()),
        }
    }

    /// What became of the opening inputs, and how many of them were played.
    pub fn opening(&self) -> (usize, Status) {
        (self.opening.0.len(), self.opening.1)
    }

    /// Whether routes may save and quit, which the bounds leave out.
    pub fn may_quit(&self) -> bool {
        self.context.may_quit()
    }

    pub fn statistics(&self) -> Statistics {
        self.context.budget.statistics()
    }

    /// The answer as it stands. `stop` is the caller's reason for asking, in case the search is not over.
    pub fn answer(&self, stop: Stop) -> Answer {
        let Context { problem, start, fixed_ending, .. } = &*self.context;
        let (loaded, (opening, status)) = (self.context.loaded(), &self.opening);
        let mut route = self.best().filter(|route| route.len() as u32 <= self.max_frames);
        let mut avoided = self.context.avoided();
        if let Status::Avoids(event) = status {
            avoided.insert(*event);
        } else if *status == Status::GoesOn {
            let frames = route.as_ref().map_or(problem.max_frames, |route| (route.len() - opening.len()) as u32);
            // Only things that can be reached within the route's length could have shortened it.
            let is_left_out = |thing: &Thing| self.storyless_view().is_some() && starts_the_story(loaded, thing);
            let surroundings = Surroundings::new(self.storyless_view().unwrap_or(&self.context), frames, false);
            avoided.append(&mut surroundings.events(|thing| loaded.is_event(thing) || is_left_out(thing)));
            route = route.map(|route| {
                [
                    &opening[..],
                    &optimise::simplify::simplified(
                        loaded,
                        problem,
                        start,
                        &route[opening.len()..],
                        fixed_ending.len(),
                    ),
                ]
                .concat()
            });
        }
        let own_stop = if self.ran_out_of_memory { Stop::Memory } else { Stop::Work };
        let is_proved = self.is_proved() || self.storyless_view().is_some_and(Context::is_proved);
        let stop = (!is_proved).then_some(if self.is_over() { own_stop } else { stop });
        let whole_way = lock(&self.whole_way);
        let unproved = whole_way.as_ref().zip(route.as_ref()).filter(|_| !is_proved);
        let frames_in_doubt = unproved.map_or_else(Vec::new, |(entries, route)| {
            entries.frames_in_doubt(&start.along(loaded, problem, &route[opening.len()..]))
        });
        Answer { route, lower_bound: self.lower_bound(), stop, avoided, frames_in_doubt, statistics: self.statistics() }
    }
}

#[cfg(test)]
mod soundness;
#[cfg(test)]
mod tests;
