//! Shortest routes, with proof. `docs/solver.md` says how it works and why each pruning rule is sound.
//!
//! Two parts take turns. The [`prover`] raises a lower bound, and finds short routes on the way. The planner, in
//! [`long`], finds long routes and shortens them, and proves nothing. The search is over when the two meet.
//!
//! It reads no clock and starts no thread. Its caller gives it a slice of work at a time, and may stop after any.

mod bound;
mod context;
mod exact;
pub(crate) mod explore;
mod frontier;
pub(crate) mod hands;
mod long;
pub(crate) mod meter;
pub(crate) mod plain;
pub(crate) mod problem;
mod prover;
mod relaxation;
mod simplify;
pub(crate) mod tables;
mod trails;
pub(crate) mod workers;
mod xset;

use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Poll, Waker};

use self::bound::surroundings::Surroundings;
use self::context::Context;
use self::meter::{Meter, Statistics, Stop};
use self::problem::{Cursor, Fate, Problem};
use self::prover::Prover;
use self::tables::Tables;
use self::workers::{OneThread, Workers};
use crate::game::keys::Keys;
use crate::game::{Event, State};

/// The work that the prover does alone, which settles most short routes.
const HEAD_START: u64 = 1_000_000;
/// The work of one turn. Turns do not depend on the caller's slices, so neither does the answer.
const TURN: u64 = 50_000;

/// What a search may use, and what it is told besides its problem.
#[derive(Clone)]
pub(crate) struct Options {
    pub most_bytes: usize,
    pub workers: Arc<dyn Workers>,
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
            workers: Arc::new(OneThread),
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
    pub statistics: Statistics,
}

struct Part {
    /// `None` once it has ended.
    task: Option<Pin<Box<dyn Future<Output = Result<(), Stop>> + Send>>>,
    /// Its work, weighed by how little it was needed at the time.
    debt: u64,
}

impl Part {
    fn new(task: impl Future<Output = Result<(), Stop>> + Send + 'static, debt: u64) -> Self {
        Self { task: Some(Box::pin(task)), debt }
    }
}

pub(crate) struct Search {
    context: Arc<Context>,
    /// The opening inputs, as far as they were played, and what became of them.
    opening: (Vec<Keys>, Fate),
    max_frames: u32,
    /// The prover and the planner.
    parts: [Part; 2],
    ran_out_of_memory: bool,
}

impl Search {
    pub fn new(tables: &Arc<Tables>, start: State, mut problem: Problem, options: Options) -> Self {
        let Options { most_bytes, workers, mut opening, route_to_beat, fixed_ending } = options;
        problem.allow_room(start.world.scene.room);
        let (mut cursor, mut fate) = Cursor::begin(&tables.rules, &problem, start);
        let mut played = 0;
        if fate == Fate::GoesOn {
            // The opening is given, so it may go where the route may not.
            let free = Problem { within: Vec::new(), avoid: Vec::new(), ..problem.clone() };
            (played, fate) = cursor.open(&tables.rules, &free, &opening);
        }
        opening.truncate(played);
        problem.allow_room(cursor.state.world.scene.room);
        let max_frames = problem.max_frames;
        problem.max_frames = max_frames.saturating_sub(played as u32);
        let context = Arc::new(Context::new(tables.clone(), problem, cursor, Meter::new(most_bytes), workers));
        let has_route = route_to_beat.is_some_and(|route| context.offer(&route));
        let (for_prover, for_planner) = (context.clone(), context.clone());
        // The prover's own routes would not keep a fixed ending.
        let prove = async move {
            let mut prover = Prover::new(&for_prover);
            if fixed_ending > 0 { prover.bound_by_distance().await } else { prover.run().await }
        };
        let plan = async move { long::plan(&for_planner, fixed_ending).await };
        let parts = [Part::new(prove, 0), Part::new(plan, if has_route { 0 } else { HEAD_START })];
        Self { context, opening: (opening, fate), max_frames, parts, ran_out_of_memory: false }
    }

    fn is_proved(&self) -> bool {
        self.opening.1 != Fate::GoesOn || self.context.is_proved()
    }

    pub fn is_over(&self) -> bool {
        self.is_proved() || self.parts.iter().all(|part| part.task.is_none())
    }

    /// Does about this much work, each unit of which is about one simulated frame. Says whether the search is over.
    pub fn advance(&mut self, work: u64) -> bool {
        let context = self.context.clone();
        let end = context.meter.work().saturating_add(work);
        while !self.is_over() && context.meter.work() < end {
            // A proof of a long route is out of reach, and one of a short route is what is wanted most.
            let length = context.best().map_or(context.lower_bound(), |route| route.len() as u32);
            let weights = match (context.best().is_some(), length) {
                (_, 600..) => [12, 1],
                (true, _) => [1, 3],
                (false, _) => [1, 1],
            };
            let running = self.parts.iter_mut().zip(weights).filter(|(part, _)| part.task.is_some());
            let Some((part, weight)) = running.min_by_key(|(part, _)| part.debt) else { break };
            let (before, mut poll) = (context.meter.work(), std::task::Context::from_waker(Waker::noop()));
            context.meter.allow(TURN);
            if let Some(Poll::Ready(result)) = part.task.as_mut().map(|task| task.as_mut().poll(&mut poll)) {
                (part.task, self.ran_out_of_memory) = (None, self.ran_out_of_memory || result.is_err());
            }
            part.debt += (context.meter.work() - before) * weight;
        }
        self.is_over()
    }

    /// No route is shorter.
    pub fn lower_bound(&self) -> u32 {
        let opening = self.opening.0.len() as u32;
        match self.opening.1 {
            Fate::GoesOn => opening + self.context.lower_bound(),
            Fate::Arrives | Fate::Avoids(_) => opening,
            Fate::Ends => self.max_frames + 1,
        }
    }

    /// The best route so far. It may be longer than the problem allows.
    pub fn best(&self) -> Option<Vec<Keys>> {
        match &self.opening {
            (opening, Fate::GoesOn) => Some([&opening[..], &self.context.best()?].concat()),
            (opening, fate) => (*fate == Fate::Arrives).then(|| opening.clone()),
        }
    }

    /// What became of the opening inputs, and how many of them were played.
    pub fn opening(&self) -> (usize, Fate) {
        (self.opening.0.len(), self.opening.1)
    }

    pub fn statistics(&self) -> Statistics {
        self.context.meter.statistics()
    }

    /// The answer as it stands. `stop` is the caller's reason for asking, in case the search is not over.
    pub fn answer(&self, stop: Stop) -> Answer {
        let Context { problem, start, .. } = &*self.context;
        let (rules, (opening, fate)) = (self.context.rules(), &self.opening);
        let mut route = self.best().filter(|route| route.len() as u32 <= self.max_frames);
        let mut avoided = self.context.avoided();
        if let Fate::Avoids(event) = fate {
            avoided.insert(*event);
        } else if *fate == Fate::GoesOn {
            let frames = route.as_ref().map_or(problem.max_frames, |route| (route.len() - opening.len()) as u32);
            avoided.append(&mut Surroundings::new(rules, problem, &start.state, frames).events());
            route = route.map(|route| {
                [&opening[..], &simplify::simplified(rules, problem, start, &route[opening.len()..])].concat()
            });
        }
        let own_stop = if self.ran_out_of_memory { Stop::Memory } else { Stop::Work };
        let stop = (!self.is_proved()).then_some(if self.is_over() { own_stop } else { stop });
        Answer { route, lower_bound: self.lower_bound(), stop, avoided, statistics: self.statistics() }
    }
}

#[cfg(test)]
mod soundness;
#[cfg(test)]
mod tests;
