//! What the parts of one search share: the question, and the best answer so far.
//!
//! A route becomes the best only after the simulator has played it to the goal, so no heuristic can make one up.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::budget::Budget;
use super::problem::{Cursor, Goal, Problem, Status};
use super::tables::Tables;
use crate::base::parallel::{self, lock};
use crate::game::keys::Keys;
use crate::game::{Event, LoadedLevel};

/// Lengths here count from `start`.
pub(crate) struct Context {
    pub tables: Arc<Tables>,
    pub problem: Problem,
    pub start: Cursor,
    pub budget: Arc<Budget>,
    pub is_parallel: bool,
    /// The keys that every route ends with.
    pub fixed_ending: Vec<Keys>,
    /// The search that this one is a narrower form of. They share their best route.
    whole: Option<Arc<Context>>,
    /// It may be longer than the problem allows, as a draft to improve on.
    best: Mutex<Option<Arc<[Keys]>>>,
    lower_bound: AtomicU32,
    avoided: Mutex<BTreeSet<Event>>,
}

impl Context {
    pub fn new(tables: Arc<Tables>, problem: Problem, start: Cursor, budget: Budget, is_parallel: bool) -> Self {
        let (best, avoided) = Default::default();
        Self {
            tables,
            problem,
            start,
            budget: Arc::new(budget),
            is_parallel,
            fixed_ending: Vec::new(),
            whole: None,
            best,
            lower_bound: AtomicU32::new(1),
            avoided,
        }
    }

    fn narrowed(self: &Arc<Self>, tables: Arc<Tables>, problem: Problem) -> Self {
        let own = Self::new(tables, problem, self.start.clone(), Budget::default(), self.is_parallel);
        Self { budget: self.budget.clone(), whole: Some(self.whole.as_ref().unwrap_or(self).clone()), ..own }
    }

    /// The same search among the routes that start no script or cutscene, and use no teleporter.
    pub fn without_the_story(self: &Arc<Self>) -> Self {
        self.narrowed(self.tables.without_the_story(), self.problem.clone())
    }

    pub fn without_deaths(self: &Arc<Self>) -> Self {
        self.narrowed(self.tables.clone(), Problem { allows_deaths: false, ..self.problem.clone() })
    }

    #[inline]
    pub fn loaded(&self) -> &LoadedLevel {
        &self.tables.loaded
    }

    /// Whether routes from the start may save and quit, which the bounds leave out.
    pub fn may_quit(&self) -> bool {
        self.problem.may_quit(self.loaded(), &self.start.state.world)
    }

    /// Whether a route may have the frames after a respawn in it.
    pub fn may_revive(&self) -> bool {
        self.problem.allows_deaths || self.start.state.player.reviving > 0
    }

    /// `job` of each item, in order, on the threads that this search may use.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T) -> R + Sync + Send,
    ) -> Vec<R> {
        parallel::map_if(self.is_parallel, items, job)
    }

    pub fn best(&self) -> Option<Arc<[Keys]>> {
        lock(&self.whole.as_deref().unwrap_or(self).best).clone()
    }

    /// Keeps a route, up to its arrival, if it does arrive, ends as it must and is the shortest yet. Says whether it did.
    pub fn offer(&self, route: &[Keys]) -> bool {
        if let Some(whole) = &self.whole {
            return whole.offer(route);
        }
        let (frames, status) = self.start.clone().follow(self.loaded(), &self.problem, route);
        self.budget.count(frames, 0);
        let mut best = lock(&self.best);
        let is_better = status == Status::Arrives
            && route[..frames].ends_with(&self.fixed_ending)
            && best.as_ref().is_none_or(|best| frames < best.len());
        if is_better {
            *best = Some(route[..frames].into());
        }
        is_better
    }

    /// The longest route that would be better than the best so far.
    pub fn upper_bound(&self) -> u32 {
        self.best().map_or(u32::MAX, |route| route.len() as u32 - 1).min(self.problem.max_frames)
    }

    /// No route is shorter.
    pub fn lower_bound(&self) -> u32 {
        self.lower_bound.load(Relaxed)
    }

    pub fn raise_lower_bound(&self, frames: u32) {
        self.lower_bound.fetch_max(frames.min(self.upper_bound() + 1), Relaxed);
    }

    /// Between turns, takes over the route of a task that runs beside this one, if that is better.
    pub fn learn_from(&self, other: &Self) {
        self.budget.share_with(&other.budget);
        let mut best = lock(&self.best);
        *best = best.take().into_iter().chain(other.best()).min_by_key(|route| route.len());
    }

    pub fn is_a_whole_trial(&self) -> bool {
        self.problem.goal == Goal::Finish && self.start.state.world.progress.trial.is_some()
    }

    pub fn is_proved(&self) -> bool {
        self.lower_bound() > self.upper_bound()
    }

    /// Notes that a route was dropped where it met something unmodelled. The map screen is not noted:
    /// it opens when Enter misses a terminal, and every verdict already says that no route opens a menu.
    #[cold]
    pub fn avoid(&self, event: Event) {
        if event != Event::MAP_SCREEN {
            lock(&self.avoided).insert(event);
        }
    }

    pub fn avoided(&self) -> BTreeSet<Event> {
        lock(&self.avoided).clone()
    }
}
