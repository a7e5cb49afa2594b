//! Shortest routes, with proof: branch and bound, in which two tasks work side by side until the bounds meet.
//!
//! **The lower bound** comes from [`prove`], by three searches. Each is confined to what the last left open.
//! 1. An admissible heuristic: a backward flood over positions, for a player who ignores enemies ([`rooms`]).
//! 2. A relaxation: the real game with sideways speeds merged into classes, searched forwards and backwards a row of
//!    positions at a time. It leaves a corridor of the states that can still arrive by a deadline.
//! 3. Breadth-first search by the simulator inside that corridor, with iterative deepening of the deadline.
//!
//! A time trial is first bounded door by door, by the relaxation with no enemies, which also tightens the heuristic. A
//! player's level is bounded by a tour of its crew.
//!
//! **The upper bound** is the best route so far, the incumbent. A route counts only once the simulator has played it.
//! 1. [`explore`] finds a first one from save states, room by room, in the manner of Go-Explore. It also covers whole
//!    levels for a playtest.
//! 2. [`optimise`] turns the moves that were made into a cost-to-go, and shortens the route by ever wider beam searches,
//!    a segment on each core. It also asks the prover for the fastest way through each room.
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
use std::sync::{Arc, Mutex};
use std::task::Poll;

use self::core::budget::{Budget, Statistics, Stop, Task};
use self::core::context::Context;
use self::core::problem::{Cursor, Goal, Problem, Status};
use self::core::tables::Tables;
use self::optimise::simplify::simplified;
use self::prove::entries::EarliestEntries;
use self::prove::prover::Prover;
use self::prove::story::{bound_by_the_story, starts_the_story, storyless_search};
use self::prove::tour::{bound_by_a_tour, needed_things};
use self::rooms::level_flood::LevelFlood;
use crate::base::parallel::{self, lock};
use crate::game::keys::Keys;
use crate::game::level::thing::Thing;
use crate::game::{Event, State};

/// The work that the prover does alone, which settles most short routes.
const HEAD_START: u64 = 1_500_000;
/// The work for finding a better route through the story, in a custom level and in the main game.
const STORY_WORK: [u64; 2] = [8_000_000, 100_000];
/// A route of this many frames is too long to be proved.
pub(crate) const LONG_ROUTE: usize = 600;
/// The work that the optimiser does alone in a time trial, since the proof is cheaper the better its route is.
const FIRST_ROUTES: u64 = 32_000_000;
/// What a unit of the prover's work counts for in a time trial, and one of the optimiser's.
const IN_A_TRIAL: [u64; 2] = [1, 2];
/// The most that a unit of the tour's work counts for. It soon ends, and its bound is of use even on a long route.
const IN_A_TOUR: u64 = 2;
/// The work for finding a way to save and quit, for each frame of a route that is proved best without one.
const QUITTING_WORK: u64 = 2_000;
/// The groups that each room of a time trial may step in a search of the whole way.
const SHARE: usize = 100_000;
/// The work of the first turns and of the longest. They do not depend on the caller's slices, so neither does the answer.
const TURNS: (u64, u64) = (50_000, 600_000);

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

/// The prover's whole task. It keeps what the search of a whole time trial finds.
async fn prove(
    context: Arc<Context>,
    storyless: Option<Arc<Context>>,
    kept: Arc<Mutex<Option<EarliestEntries>>>,
) -> Result<(), Stop> {
    if context.is_a_whole_trial() && !context.problem.allows_deaths {
        let mut prover = Prover::new(&context);
        let keep = |entries| *lock(&kept) = Some(entries);
        return if prover.bound_the_whole_way(SHARE, keep).await? { prover.run().await } else { Ok(()) };
    }
    if let Some(storyless) = storyless {
        bound_by_the_story(&context, &storyless).await?;
    }
    if context.is_proved() { Ok(()) } else { Prover::new(&context).run().await }
}

/// A task, and its share of the work.
struct ScheduledTask {
    /// `None` once it has ended.
    task: Option<Task>,
    context: Arc<Context>,
    /// Work done so far, scaled by priority. In a turn, each task works until this comes to the same mark.
    scaled_work: u64,
    ran_out_of_memory: bool,
}

impl ScheduledTask {
    fn new(context: &Arc<Context>, scaled_work: u64, task: Option<Task>) -> Self {
        Self { task, context: context.clone(), scaled_work, ran_out_of_memory: false }
    }

    fn work_until(&mut self, mark: u64, weight: u64) {
        let (budget, before) = (&self.context.budget, self.context.budget.work());
        let Some(task) = self.task.as_mut().filter(|_| self.scaled_work < mark) else { return };
        let poll = budget.run(task, (mark - self.scaled_work).div_ceil(weight));
        // The task that has used up the memory ends, and not the next to run.
        self.ran_out_of_memory = poll == Poll::Ready(Err(Stop::Memory)) || budget.spare_bytes() == 0;
        self.task.take_if(|_| poll.is_ready() || self.ran_out_of_memory);
        self.scaled_work += (budget.work() - before) * weight;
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
    /// One for the whole problem, and one for the best route with no death. They take turns.
    provers: [ScheduledTask; 2],
    /// It bounds a route that must collect things, and takes turns with the provers.
    tour: ScheduledTask,
    /// It works beside the provers, and has a context of its own so that neither sees the other in mid-turn.
    optimiser: ScheduledTask,
    work_past_the_proof: u64,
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
        // An answer rests on the premises of its proof and its route, and not on those of all that the optimiser tries.
        let [context, for_optimiser] = [tables.clone(), tables.without_premises()].map(|tables| {
            let (problem, budget) = (problem.clone(), Budget::new(most_bytes));
            let mut context = Context::new(tables, problem, cursor.clone(), budget, is_parallel);
            if let Some(route) = &route_to_beat {
                context.fixed_ending = route[route.len().saturating_sub(fixed_ending)..].to_vec();
            }
            Arc::new(context)
        });
        route_to_beat.map(|route| context.offer(&route));
        for_optimiser.learn_from(&context);
        let loaded = tables.loaded.clone();
        is_parallel.then(|| parallel::in_the_background(move || prove::prepare(&loaded)));
        let storyless = storyless_search(&context).filter(|_| fixed_ending == 0);
        let (for_prover, beside, for_storyless) = (context.clone(), for_optimiser.clone(), storyless.clone());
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
        let optimise = async move { optimise::find_and_shorten(&for_optimiser).await };
        // The best route with no death is far easier to find, and is then the one for a death warp to beat.
        let wants_one = context.problem.allows_deaths && fixed_ending == 0 && !context.is_a_whole_trial();
        let alive = wants_one.then(|| Arc::new(storyless.as_ref().unwrap_or(&context).without_deaths()));
        let alive = alive.map(|alive| Box::pin(async move { Prover::new(&alive).run().await }) as Task);
        let first_routes = if context.is_a_whole_trial() { IN_A_TRIAL[1] * FIRST_ROUTES } else { 0 };
        let provers =
            [ScheduledTask::new(&context, first_routes, Some(Box::pin(prove))), ScheduledTask::new(&context, 0, alive)];
        let optimiser = ScheduledTask::new(&beside, if is_long { 0 } else { HEAD_START }, Some(Box::pin(optimise)));
        let (things, touring) = (needed_things(&context), context.clone());
        let tour =
            (!things.is_empty()).then(|| Box::pin(async move { bound_by_a_tour(&touring, things).await }) as Task);
        let tour = ScheduledTask::new(&context, provers[0].scaled_work + HEAD_START, tour);
        let story_work = STORY_WORK[usize::from(tables.loaded.level.has_story)];
        Self {
            context,
            storyless,
            story_work,
            settles_for_no_storyless_route: false,
            opening: (opening, status),
            max_frames,
            provers,
            tour,
            optimiser,
            work_past_the_proof: 0,
            whole_way,
        }
    }

    fn tasks(&self) -> impl Iterator<Item = &ScheduledTask> {
        self.provers.iter().chain([&self.tour, &self.optimiser])
    }

    fn is_proved(&self) -> bool {
        self.opening.1 != Status::GoesOn || self.context.is_proved()
    }

    /// The search without the story, if its bound is the better one to give. It says nothing of a route that needs the
    /// story, so it counts only once the work for finding one is spent. That it has no route is no answer
    /// unless the caller settles for it.
    fn storyless_view(&self) -> Option<&Context> {
        let has_ended = self.tasks().all(|it| it.task.is_none() && !it.ran_out_of_memory);
        let storyless = self.storyless.as_deref().filter(|_| self.story_work == 0 || has_ended);
        let storyless = storyless.filter(|storyless| storyless.lower_bound() > self.context.lower_bound())?;
        let works = |route: Arc<[Keys]>| {
            storyless.start.clone().follow(storyless.loaded(), &storyless.problem, &route).1 == Status::Arrives
        };
        let route = storyless.best().filter(|route| route.len() as u32 <= storyless.problem.max_frames);
        route.map_or(self.settles_for_no_storyless_route || !storyless.is_proved(), works).then_some(storyless)
    }

    /// Takes a route from the start of the run as the best, if it begins with the opening, arrives and is the shortest.
    pub fn offer(&mut self, route: &[Keys]) {
        route.strip_prefix(&self.opening.0[..]).map(|route| self.context.offer(route));
        self.optimiser.context.learn_from(&self.context);
    }

    /// Takes a bound that was proved for the same problem, counted from the start of the run.
    pub fn raise_lower_bound(&mut self, frames: u32) {
        self.context.raise_lower_bound(frames.saturating_sub(self.opening.0.len() as u32));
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
            || self.tasks().all(|it| it.task.is_none())
    }

    /// Does about this much work, each unit of which is about one simulated frame. Says whether the search is over.
    pub fn advance(&mut self, work: u64) -> bool {
        let (end, is_parallel) = (self.statistics().work.saturating_add(work), self.context.is_parallel);
        let mut take_turns = || {
            while !self.is_over() && self.statistics().work < end {
                self.take_a_turn();
            }
        };
        if is_parallel {
            parallel::on_a_worker(take_turns)
        } else {
            take_turns()
        }
        self.is_over()
    }

    fn take_a_turn(&mut self) {
        let (context, before) = (self.context.clone(), self.statistics().work);
        // Outside a time trial a proof of a long route is out of reach, and one of a short route is what is wanted most.
        let is_far = context.problem.goal == Goal::Finish
            || context.problem.trinkets > 0
            || self.lower_bound() as usize >= LONG_ROUTE;
        let is_long = context.best().map_or(is_far, |route| route.len() >= LONG_ROUTE);
        let weights = if context.is_a_whole_trial() {
            IN_A_TRIAL
        } else if is_long {
            [12, 1]
        } else if context.problem.allows_deaths {
            // There are two provers, and a death warp is hard to find.
            [2, 1]
        } else {
            [1, if context.best().is_some() { 4 } else { 1 }]
        };
        let least = self.tasks().filter(|it| it.task.is_some()).map(|it| it.scaled_work).min();
        let mark = least.unwrap_or(0) + (before / 32).clamp(TURNS.0, TURNS.1);
        parallel::join_if(
            context.is_parallel,
            || {
                self.provers.iter_mut().for_each(|prover| prover.work_until(mark, weights[0]));
                self.tour.work_until(mark, weights[0].min(IN_A_TOUR));
            },
            || self.optimiser.work_until(mark, weights[1]),
        );
        context.learn_from(&self.optimiser.context);
        self.optimiser.context.learn_from(&context);

        let Statistics { work, peak_bytes, .. } = self.statistics();
        self.work_past_the_proof += if context.is_proved() { work - before } else { 0 };
        if self.storyless.as_ref().is_some_and(|storyless| storyless.is_proved()) {
            self.story_work = self.story_work.saturating_sub(work - before);
            self.optimiser.scaled_work = self.optimiser.scaled_work.min(self.provers[0].scaled_work);
        }
        if is_long && self.optimiser.task.is_some() && context.budget.spare_bytes() < peak_bytes / 2 {
            self.provers.iter_mut().for_each(|prover| prover.task = None);
            self.optimiser.context.learn_from(&context);
        }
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
        let [a, b] = [&self.context, &self.optimiser.context].map(|context| context.budget.statistics());
        Statistics { work: a.work + b.work, states: a.states + b.states, peak_bytes: a.peak_bytes.max(b.peak_bytes) }
    }

    /// The answer as it stands. `stop` is the caller's reason for asking, in case the search is not over.
    pub fn answer(&self, stop: Stop) -> Answer {
        let Context { problem, start, .. } = &*self.context;
        let (loaded, optimiser, (opening, status)) = (self.context.loaded(), &*self.optimiser.context, &self.opening);
        let mut route = self.best().filter(|route| route.len() as u32 <= self.max_frames);
        let mut avoided = self.context.avoided();
        if let Status::Avoids(event) = status {
            avoided.insert(*event);
        } else if *status == Status::GoesOn {
            let frames = route.as_ref().map_or(problem.max_frames, |route| (route.len() - opening.len()) as u32);
            // Only things that can be reached within the route's length could have shortened it.
            let view = self.storyless_view();
            let is_left_out = |thing: &Thing| view.is_some() && starts_the_story(loaded, thing);
            let (context, counts) = (&*self.context, |thing: &Thing| loaded.is_event(thing) || is_left_out(thing));
            let simplify = |route: Vec<Keys>| {
                let keys = simplified(optimiser, &route[opening.len()..]);
                // Playing it notes its premises.
                start.clone().follow(loaded, problem, &keys);
                [&opening[..], &keys].concat()
            };
            let mut events;
            (events, route) = parallel::join_if(
                context.is_parallel,
                || LevelFlood::without_scripts(view.unwrap_or(context), false).up_to(frames).events(counts),
                || route.map(simplify),
            );
            avoided.append(&mut events);
        }
        let own_stop = if self.tasks().any(|it| it.ran_out_of_memory) { Stop::Memory } else { Stop::Work };
        let is_proved = self.is_proved() || self.storyless_view().is_some_and(Context::is_proved);
        let stop = (!is_proved).then_some(if self.is_over() { own_stop } else { stop });
        let whole_way = lock(&self.whole_way);
        let unproved = whole_way.as_ref().zip(route.as_ref()).filter(|_| !is_proved);
        let frames_in_doubt = unproved.map_or_else(Vec::new, |(entries, route)| {
            entries.frames_in_doubt(&start.along(loaded, problem, &route[opening.len()..]), self.context.lower_bound())
        });
        Answer { route, lower_bound: self.lower_bound(), stop, avoided, frames_in_doubt, statistics: self.statistics() }
    }
}

#[cfg(test)]
mod soundness;
#[cfg(test)]
mod tests;
