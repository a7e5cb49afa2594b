//! The fastest route on each target.

pub(crate) mod cache;
mod check;
pub(crate) mod improve;
pub(crate) mod request;
mod set_ups;
pub(crate) mod solution;
mod splits;
pub(crate) mod ways;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::request::Request;
use self::solution::{Solution, Solutions, Verdict};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::base::words::count;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::Level;
use crate::game::level::thing::Thing;
use crate::game::story::trial::shown_time;
use crate::game::target::Target;
use crate::game::tricks::Trick;
use crate::game::{Event, LoadedLevel, State};
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Cursor, Goal, Item, Problem, Status};
use crate::search::core::tables::Tables;
use crate::search::{Answer, LONG_ROUTE, Options, Search};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;
use crate::tools::tricks::{TrickUse, tricks_used};

/// A goal more rooms away than this has no frame bound, unless it is given one.
const NEAR: i32 = 4;
/// The work spent on looking past the default frame bound, once no route within it is proved to exist.
const SECOND_LOOK: u64 = 20_000_000;

/// Finds the fastest route, or proves that there is none, within about `work` simulated frames.
///
/// ```
/// use v6hit::{Level, Request, RoomPos, Scenario, Verdict};
///
/// # fn main() -> v6hit::Result<()> {
/// let scenario = Scenario::new(Level::open("example:hidden-halo.room")?);
/// let request = Request::to_room(RoomPos::new(1, 0));
///
/// let solution = v6hit::solve(&scenario, &"2.2".parse()?, &request, 10_000_000)?;
/// assert_eq!((solution.verdict, solution.frames), (Verdict::Optimal, Some(52)));
/// # Ok(())
/// # }
/// ```
///
/// [`Solver`] does the same a slice at a time.
pub fn solve(scenario: &Scenario, target: &Target, request: &Request, work: u64) -> Result<Solution> {
    let mut solver = Solver::new(scenario, target, request)?;
    solver.advance(work);
    solver.solution(Stop::Work)
}

/// A search that its caller drives, and may watch, time and stop as it likes.
///
/// ```
/// use v6hit::{Level, Request, RoomPos, Scenario, Solver, Stop};
///
/// # fn main() -> v6hit::Result<()> {
/// let scenario = Scenario::new(Level::open("example:hidden-halo.room")?);
/// let mut solver = Solver::new(&scenario, &"2.2".parse()?, &Request::to_room(RoomPos::new(1, 0)))?;
/// while !solver.advance(100_000) {
///     println!("at least {} frames; the best so far is {:?}", solver.lower_bound(), solver.best());
/// }
/// assert_eq!(solver.solution(Stop::Interrupt)?.frames, Some(52));
/// # Ok(())
/// # }
/// ```
pub struct Solver {
    scenario: Scenario,
    target: Target,
    request: Request,
    tables: Arc<Tables>,
    start: State,
    search: Search,
    max_frames: u32,
    /// The proof that no route is within the default bound, while the search looks past it.
    within_the_default: Option<Answer>,
    /// What an earlier search of the same question proved.
    earlier: cache::Finding,
}

pub(crate) fn tables(scenario: &Scenario, target: &Target) -> Result<Arc<Tables>> {
    let mut loaded = scenario.load_for_a_search(target)?;
    (loaded.ignores_events, loaded.stops_at_runaways) = (scenario.ignore_events, true);
    Ok(Tables::new(Arc::new(loaded)))
}

fn check_places(loaded: &LoadedLevel, problem: &Problem) -> Result<()> {
    for place in problem.places() {
        let has =
            |test: fn(&Thing) -> bool| loaded.level.room(place.room).is_some_and(|room| room.things.iter().any(test));
        match place.touching {
            Some(Item::Trinket) if !has(|thing| matches!(thing, Thing::Trinket { .. })) => {
                bail!("room {} has no trinket", place.room)
            }
            Some(Item::Checkpoint) if !has(|thing| matches!(thing, Thing::Checkpoint { .. })) => {
                bail!("room {} has no checkpoint", place.room)
            }
            _ if !problem.allows_room(place.room) => bail!("room {} is both on the way and to be avoided", place.room),
            _ => {}
        }
    }
    Ok(())
}

/// How many trinkets there are to be had in the level, or in its time trial.
pub(crate) fn all_trinkets(level: &Level) -> u8 {
    const IN_TRIALS: [u8; 6] = [2, 4, 2, 5, 1, 1];
    let number = |thing: &Thing| if let Thing::Trinket { number, .. } = thing { Some(*number) } else { None };
    let numbers: BTreeSet<i32> = level.room_data().iter().flat_map(|room| &room.things).filter_map(number).collect();
    let of_trial = level.story.time_trial.filter(|_| level.has_story).and_then(|trial| IN_TRIALS.get(trial as usize));
    of_trial.copied().unwrap_or(numbers.range(0..100).count() as u8 + u8::from(level.gifted_trinket().is_some()))
}

fn is_near(problem: &Problem, start: &State) -> bool {
    let rooms: Vec<_> = [start.world.scene.room].into_iter().chain(problem.places().map(|place| place.room)).collect();
    let steps: i32 = rooms.windows(2).map(|pair| (pair[0].x - pair[1].x).abs() + (pair[0].y - pair[1].y).abs()).sum();
    problem.goal != Goal::Finish && problem.trinkets == 0 && steps <= NEAR
}

impl Solver {
    /// Gets ready to search. Fails if the start, a sheet or a place is bad.
    pub fn new(scenario: &Scenario, target: &Target, request: &Request) -> Result<Self> {
        Self::with_tables(scenario, target, request.clone(), tables(scenario, target)?)
    }

    pub(crate) fn with_tables(
        scenario: &Scenario,
        target: &Target,
        request: Request,
        tables: Arc<Tables>,
    ) -> Result<Self> {
        check_places(&tables.loaded, &request.problem)?;
        let (start, Request { problem, has_own_bound, options, .. }) = (scenario.begin(&tables.loaded)?, &request);
        let is_short = is_near(problem, &start)
            && options.route_to_beat.is_none()
            && (options.opening.len() as u32) < problem.max_frames;
        let max_frames = if *has_own_bound || is_short { problem.max_frames } else { limits::FRAMES };
        let search = Search::new(&tables, start.clone(), Problem { max_frames, ..problem.clone() }, options.clone());
        let (scenario, target) = (scenario.clone(), target.clone());
        let (within_the_default, earlier) = Default::default();
        Ok(Self { scenario, target, request, tables, start, search, max_frames, within_the_default, earlier })
    }

    /// Lifts the default frame bound when it is seen to be in the way.
    fn look_further(&mut self) {
        let (best, has_none) = (self.search.best(), self.search.lower_bound() > self.max_frames);
        let is_too_tight = best.as_ref().map_or(has_none, |route| route.len() as u32 > self.max_frames);
        if is_too_tight
            && !self.request.has_own_bound
            && self.max_frames < limits::FRAMES
            && self.search.opening().1 == Status::GoesOn
        {
            self.within_the_default = has_none.then(|| self.search.answer(Stop::Work));
            let route_to_beat = best.map(|route| route[self.search.opening().0..].to_vec());
            let problem = Problem { max_frames: limits::FRAMES, ..self.request.problem.clone() };
            self.max_frames = problem.max_frames;
            self.search = Search::new(
                &self.tables,
                self.start.clone(),
                problem,
                Options { route_to_beat, ..self.request.options.clone() },
            );
        }
    }

    fn is_over(&self) -> bool {
        let has_looked_enough = || self.search.statistics().work > SECOND_LOOK && self.search.best().is_none();
        self.search.is_over() || (self.within_the_default.is_some() && has_looked_enough())
    }

    /// Searches for about `work` simulated frames. Returns whether the search is over.
    pub fn advance(&mut self, mut work: u64) -> bool {
        while work > 0 && !self.is_over() {
            let before = self.search.statistics().work;
            self.search.advance(1);
            work = work.saturating_sub(self.search.statistics().work - before);
            self.look_further();
        }
        self.is_over()
    }

    /// Searches until it is over, or until `watch`, which is asked between slices of work, gives a reason to stop.
    pub(crate) fn search_until(&mut self, mut watch: impl FnMut(&Self) -> Option<Stop>) -> Stop {
        loop {
            if let Some(stop) = watch(self).or_else(|| self.advance(1).then_some(Stop::Work)) {
                return stop;
            }
        }
    }

    /// The solution after [`Self::search_until`].
    pub(crate) fn run(&mut self, watch: impl FnMut(&Self) -> Option<Stop>) -> Result<Solution> {
        let stop = self.search_until(watch);
        self.solution(stop)
    }

    /// No route is shorter than this many frames.
    pub fn lower_bound(&self) -> u32 {
        self.search.lower_bound().max(self.within_the_default.as_ref().map_or(0, |answer| answer.lower_bound))
    }

    /// The shortest route so far.
    pub fn best(&self) -> Option<Inputs> {
        self.search.best().filter(|route| route.len() as u32 <= self.max_frames).map(Inputs::from_iter)
    }

    /// The solution, where a proof that every route needs the story counts as one that there is none.
    pub(crate) fn solution_without_the_story(mut self) -> Result<Solution> {
        self.search.settle_for_no_storyless_route();
        self.solution(Stop::Work)
    }

    /// See [`Search::give_up_on_the_story`].
    pub(crate) fn give_up_on_the_story(&mut self) {
        self.search.give_up_on_the_story();
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    pub(crate) fn statistics(&self) -> crate::search::core::budget::Statistics {
        self.search.statistics()
    }

    /// The answer as it stands, with its route replayed. `stop` is the reason to give if the search is not over.
    pub fn solution(&self, stop: Stop) -> Result<Solution> {
        let loaded = &self.tables.loaded;
        let (answer, max_frames) = match &self.within_the_default {
            Some(proof) if self.search.best().is_none() => (proof.clone(), self.request.problem.max_frames),
            _ => (Answer { lower_bound: self.lower_bound(), ..self.search.answer(stop) }, self.max_frames),
        };
        let (opening_frames, opening_status) = self.search.opening();
        let mut premises = loaded.premises(&self.scenario.start);
        premises.extend(self.start.world.progress.trial.map(|_| "no route restarts the trial".into()));
        let may_quit = self.search.may_quit();
        premises.extend(may_quit.then(|| "no shorter route saves and quits".into()));
        let mut avoided: Vec<String> = answer.avoided.iter().map(|&event| loaded.describe(event)).collect();
        for (own, earlier) in [(&mut avoided, &self.earlier.avoided), (&mut premises, &self.earlier.premises)] {
            own.extend(earlier.iter().filter(|it| !own.contains(it)).cloned().collect::<Vec<_>>());
        }
        let is_modelled = |event: &Event| match *event {
            Event::Touched(id) => !loaded.is_event(&loaded.room(id.stage).things[usize::from(id.thing)]),
            Event::Entered(stage) => loaded.room(stage).unmodelled.is_none(),
            _ => false,
        };
        let mut solution = Solution {
            lower_bound: answer.lower_bound,
            premises: premises.len(),
            assumes: [avoided, premises].concat(),
            avoids_the_story: answer.avoided.iter().any(is_modelled),
            stopped_by: answer.stop,
            without: self.request.problem.without.clone(),
            opening_frames: opening_frames as u32,
            statistics: answer.statistics,
            ..Solution::undecided(&self.target, max_frames)
        };
        if opening_status == Status::Ends {
            solution
                .doubts
                .push(format!("on {} the opening inputs already die, on frame {opening_frames}", self.target));
        }
        if let Some(route) = answer.route {
            self.adopt(&mut solution, route)?;
            splits::share_the_bound(&mut solution.splits, &answer.frames_in_doubt);
        } else if answer.stop.is_none() && !matches!(opening_status, Status::Avoids(_)) {
            solution.verdict = Verdict::Impossible;
        }
        let Options { opening, route_to_beat, .. } = &self.request.options;
        let given = route_to_beat.as_ref().map(|route| [&opening[..], route].concat());
        for route in self.search.best().into_iter().chain(given) {
            solution.hold_to(&route, loaded, &self.start, &self.request);
        }
        Ok(solution)
    }

    /// Makes `route` the solution's, once the plain simulator has played it to the goal.
    fn adopt(&self, solution: &mut Solution, route: Vec<Keys>) -> Result<()> {
        let (plain, Request { problem, options, .. }) = (self.scenario.loaded(&self.target)?, &self.request);
        let free = Problem { within: Vec::new(), avoid: Vec::new(), ..problem.clone() };
        let (Cursor { mut leg, .. }, mut status) = Cursor::begin(&plain, &free, self.start.clone());
        let mut run = Run { keep_going: problem.allows_deaths, ..Run::new(&self.scenario, &plain)? };
        for &keys in &route {
            if status != Status::Arrives && run.advance(&plain, keys, &mut ()) {
                status = free.judge(&plain, &run.state.world, &run.state.player, &run.step, &mut leg);
                solution
                    .doubts
                    .extend(run.doubt(&plain, &self.target).filter(|doubt| !solution.doubts.contains(doubt)));
            }
        }
        let (frames, loaded) = (route.len() as u32, &self.tables.loaded);
        if (status, run.frame) != (Status::Arrives, frames) {
            bail!(
                "the route found for {} does not replay to the goal, which is a bug in v6hit: {}",
                self.target,
                Inputs::from_iter(route)
            );
        }
        let again = &mut Run { keep_going: problem.allows_deaths, ..Run::new(&self.scenario, &plain)? };
        (solution.tricks, solution.time) = (tricks_used(&plain, again, &route), run.trial_time().map(shown_time));
        let passed = run.passed_events(&plain).into_iter();
        solution
            .doubts
            .extend(passed.map(|passed| format!("the route passes {}, as if it were not there", passed.event)));
        let old = options
            .route_to_beat
            .as_ref()
            .filter(|_| self.request.reports_gains)
            .map(|old| [&options.opening[..], old].concat());
        let old_stays = old.as_ref().map(|old| splits::stays(loaded, &self.start, old));
        solution.splits = splits::splits(loaded, &splits::stays(loaded, &self.start, &route), old_stays.as_deref());
        // The bounds know nothing of the menus, so one that such a route meets proves nothing.
        let pauses = |used: &TrickUse| used.trick == Trick::Pause && used.when.frame > solution.opening_frames;
        if solution.lower_bound >= frames && solution.tricks.iter().any(pauses) {
            (solution.lower_bound, solution.stopped_by) = (solution.opening_frames, Some(Stop::Work));
        }
        solution.verdict = if solution.lower_bound >= frames { Verdict::Optimal } else { Verdict::Found };
        (solution.frames, solution.frames_before) = (Some(frames), old.map(|old| old.len() as u32));
        (solution.inputs, solution.dies) = (Some(route.into_iter().collect()), run.death.is_some());
        Ok(())
    }
}

/// Solves on each target. `drive` runs one search as far as it likes, and gives its solution. It is told how many
/// searches are left, counting that one. Targets that play alike
/// share a search.
pub(crate) fn solve_all(
    scenario: &Scenario,
    targets: &[Target],
    request: &Request,
    mut drive: impl FnMut(Solver, u32) -> Result<Solution>,
) -> Result<Solutions> {
    let mut provenance = scenario.provenance(targets)?;
    let (mut results, mut loaded_levels, mut start): (Vec<Solution>, Vec<Arc<LoadedLevel>>, _) = Default::default();
    let all_tables: Vec<_> = targets.iter().map(|target| tables(scenario, target)).collect::<Result<_>>()?;
    let needs_a_search =
        |&index: &usize| all_tables[..index].iter().all(|it| !it.loaded.plays_as(&all_tables[index].loaded));
    for (target, tables) in targets.iter().zip(all_tables.iter().cloned()) {
        let searches_left = (results.len()..targets.len()).filter(needs_a_search).count() as u32;
        start = scenario.level.describe_room(scenario.begin(&tables.loaded)?.world.scene.room);
        let twin = loaded_levels.iter().position(|known| known.plays_as(&tables.loaded));
        loaded_levels.push(tables.loaded.clone());
        let solution = match twin {
            Some(twin) => Solution { target: target.clone(), statistics: Default::default(), ..results[twin].clone() },
            None => {
                let mut request = request.clone();
                let long = results
                    .iter()
                    .rev()
                    .filter_map(|result| result.inputs.as_ref())
                    .find(|route| route.frames().len() >= LONG_ROUTE);
                let borrowed =
                    long.and_then(|route| route.frames().get(request.options.opening.len()..)).map(<[Keys]>::to_vec);
                request.options.route_to_beat = request.options.route_to_beat.or(borrowed);
                drive(Solver::with_tables(scenario, target, request, tables)?, searches_left)?
            }
        };
        results.push(solution);
    }
    let routes: Vec<Inputs> = results.iter().filter_map(|result| result.inputs.clone()).collect();
    for (result, loaded) in results.iter_mut().zip(&loaded_levels) {
        let start = scenario.begin(loaded)?;
        routes.iter().for_each(|route| result.hold_to(route.frames(), loaded, &start, request));
        result.doubts.iter().chain(&result.contradiction).for_each(|warning| provenance.warn(warning.clone()));
    }
    let Request { problem, options, .. } = request;
    Ok(Solutions {
        max_frames: results.iter().map(|result| result.max_frames).max().unwrap_or(problem.max_frames),
        results,
        start,
        goal: format!(
            "{}{}",
            problem.goal,
            if problem.trinkets > 0 { format!(" with {}", count(problem.trinkets, "trinket")) } else { String::new() }
        ),
        via: problem.via.iter().map(ToString::to_string).collect(),
        within: problem.within.clone(),
        avoid: problem.avoid.iter().map(ToString::to_string).collect(),
        allows_deaths: problem.allows_deaths,
        fixed_frames: [options.opening.len() as u32, options.fixed_ending as u32],
        hands: problem.hands,
        provenance,
    })
}
