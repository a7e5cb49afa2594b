use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{HumanBytes, HumanCount};

use super::goal::{BOUNDS, BUDGET, GOAL, GoalOptions, HandOptions, MachineOptions, place};
use super::movie::Menus;
use super::odds::HandModel;
use super::options::{FormatOption, RunOptions, TargetOptions};
use super::progress::{self, Deadline};
use super::{Status, console};
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::kind::FileKind;
use crate::base::limits;
use crate::disk::{Disk, cache};
use crate::formats::libtas::{self, FrameRange, splice};
use crate::formats::strat::Strat;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::game::tricks::Trick;
use crate::reports;
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Goal, Leg, Problem, Waypoint};
use crate::tools::arrival::way_out;
use crate::tools::diff::Diff;
use crate::tools::mend::mend;
use crate::tools::scenario::Scenario;
use crate::tools::solve::cache::Cache;
use crate::tools::solve::request::Request;
use crate::tools::solve::solution::{Solution, Solutions, Verdict, Wish};
use crate::tools::solve::{Solver, all_trinkets, improve, solve_all, ways};

const IMPROVE: &str = "Improving a route";
const PERSON: &str = "A route for a person";
/// A search that ends sooner than this neither reads the cache nor adds to it.
const QUICK: Duration = Duration::from_secs(2);
const USUAL_TIME: Duration = Duration::from_secs(120);

/// Find the fastest route on each version, or prove that there is none
///
/// It gives a good route at once, a better one the longer it runs, and a proof where one is in reach. Ctrl-C keeps the
/// best so far. With --inputs, the route starts with those. A strat gives its level and start; --after keeps some of
/// its inputs.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit solve example:hidden-halo --to-room 1,0 --on 2.0,2.2
  v6hit solve VVVVVV --room Vertigo --at 300,40 --to-room 43,51 --save vertigo.strat
  v6hit solve VVVVVV --time-trial=station1 --to-finish --on 2.4
  v6hit solve VVVVVV --time-trial=lab --improve lab.ltm --range 400.. --on 2.4 --save better.ltm
  v6hit solve VVVVVV --room Vertigo --from right --on 2.0,2.2 --odds 90")]
pub(super) struct Solve {
    #[command(flatten)]
    targets: TargetOptions,

    #[command(flatten)]
    format: FormatOption,

    /// Save the fastest route: as a libTAS movie if FILE ends in .ltm (from power-on, for a start that the menus make), as bare inputs if it ends in .txt, and
    /// otherwise as a strat, with how it fares on each version
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Keep the first FRAMES of a strat's own inputs as the opening
    #[arg(long, value_name = "FRAMES")]
    after: Option<usize>,

    #[command(flatten)]
    goal: GoalOptions,

    /// Pass this place first; repeat for each, in order. A place is ROOM, ROOM:X0,Y0,X1,Y1, ROOM:trinket or
    /// ROOM:checkpoint, and a room is X,Y or a name
    #[arg(long, value_name = "PLACE", help_heading = GOAL, allow_hyphen_values = true)]
    via: Vec<String>,

    /// Have every trinket of the level, or of the time trial, at the goal [default goal: the finish]
    #[arg(long, help_heading = GOAL)]
    all_trinkets: bool,

    /// Find the fastest route that a hand makes in this percentage of its attempts, and show the safe way, the fast way
    /// and the frame-perfect one, with their cues [default: 50]
    #[arg(long, value_name = "PERCENT", help_heading = PERSON, conflicts_with = "between", num_args = 0..=1, default_missing_value = "50", value_parser = percentage)]
    odds: Option<f64>,

    /// Find the safest route that is at most FRAMES slower than the best
    #[arg(long, value_name = "FRAMES", help_heading = PERSON, conflicts_with = "between", value_parser = clap::value_parser!(u32).range(..=10_000))]
    forgiving: Option<u32>,

    #[command(flatten)]
    hand: HandModel,

    /// The route to beat: a strat, a file of inputs, a libTAS movie or the inputs themselves. With no goal, the better
    /// one ends where it does. One that has fallen out of sync is mended first
    #[arg(long, value_name = "INPUTS", help_heading = IMPROVE, conflicts_with_all = ["inputs", "after"])]
    improve: Option<PathBuf>,

    /// Change only these frames of that route, counted from 1. The rest stay as they are, and in sync
    #[arg(long, value_name = "FIRST..LAST", help_heading = IMPROVE, requires = "improve")]
    between: Option<FrameRange>,

    /// Keep the route to these rooms, the start's and the goal's; repeat for each room
    #[arg(long, value_name = "X,Y|NAME", help_heading = BOUNDS, allow_hyphen_values = true)]
    within: Vec<String>,

    /// Keep out of this place; repeat for each
    #[arg(long, value_name = "PLACE", help_heading = BOUNDS, allow_hyphen_values = true)]
    avoid: Vec<String>,

    /// The longest route that counts [default: 900, or as many as a longer goal needs]
    #[arg(long, value_name = "N", help_heading = BOUNDS, value_parser = clap::value_parser!(u32).range(..=i64::from(limits::FRAMES)))]
    max_frames: Option<u32>,

    /// Let the route die and respawn, by the suicide key too
    #[arg(long, help_heading = BOUNDS)]
    allow_deaths: bool,

    /// Forbid a trick; repeat for each: line-clip, platform-clip, death-warp, cutscene-suicide, teleporter, pause,
    /// save-and-quit, harmless-pixel or left-right
    #[arg(long, value_name = "TRICK", help_heading = BOUNDS, value_delimiter = ',')]
    without: Vec<Trick>,

    /// Forbid line-clip, platform-clip, death-warp and harmless-pixel
    #[arg(long, help_heading = BOUNDS)]
    glitchless: bool,

    #[command(flatten)]
    hands: HandOptions,

    /// The time for the whole command [default: 120 for each version, or up to an hour while a finish has no route yet]
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, value_parser = progress::seconds)]
    time_limit: Option<Duration>,

    /// Start afresh and keep nothing. Otherwise a long search goes on from the best route and bound of an earlier one
    #[arg(long, help_heading = BUDGET)]
    no_cache: bool,

    #[command(flatten)]
    machine: MachineOptions,

    #[command(flatten)]
    run: RunOptions,
}

fn percentage(text: &str) -> Result<f64> {
    match text.trim_end_matches('%').parse::<f64>() {
        Ok(share) if 0.0 < share && share < 1.0 && !text.ends_with('%') => {
            bail!(
                "give a percentage: {} for that share of the attempts, or {share}% for so few",
                (100.0 * share).round()
            )
        }
        Ok(percent @ 0.0..=100.0) => Ok(percent / 100.0),
        _ => Err(Error::new("expected a percentage from 0 to 100, such as 90")),
    }
}

impl Solve {
    /// `given` is the route to improve, or else the opening, and begins with `menus` if it is long enough.
    /// Also returns the keys that a route to improve has left after its goal.
    fn request(
        &self,
        given: &Inputs,
        menus: &[Keys],
        scenario: &Scenario,
        target: &Target,
        may_mend: bool,
    ) -> Result<(Request, Vec<Keys>)> {
        let old = self.improve.is_some().then_some(given);
        let goal = match (self.goal.goal(scenario, target)?, old) {
            (Some(goal), _) => goal,
            (None, Some(old)) => improve::goal_of(scenario, target, old)?,
            (None, None) if self.all_trinkets => Goal::Finish,
            (None, None) if let Some(room) = self.run.side().and_then(|side| way_out(scenario, side)) => {
                Goal::At(Waypoint::room(room))
            }
            (None, None) => bail!("give a goal: --to-room, --to-rect, --to-trinket, --to-checkpoint or --to-finish"),
        };
        if self.via.len() >= usize::from(Leg::MAX) - 1 {
            bail!("--via is given more than the limit of {} times", Leg::MAX - 2);
        }
        let places =
            |flag, texts: &[String]| texts.iter().map(|text| place(&scenario.level, flag, text)).collect::<Result<_>>();
        let is_forbidden =
            |trick: &Trick| self.without.contains(trick) || (self.glitchless && Trick::GLITCHES.contains(trick));
        let mut request = Request::new(Problem {
            via: places("via", &self.via)?,
            within: self.within.iter().map(|room| scenario.level.locate_goal(room)).collect::<Result<_>>()?,
            avoid: places("avoid", &self.avoid)?,
            trinkets: if self.all_trinkets { all_trinkets(&scenario.level) } else { 0 },
            allows_deaths: self.allow_deaths,
            hands: self.hands.get(),
            without: Trick::all().filter(is_forbidden).collect(),
            ..Problem::new(goal)
        });
        if let Some(frames) = self.max_frames {
            request = request.max_frames(frames);
        }
        let Some(old) = old else {
            request.options.opening = if given.frames().len() < menus.len() { menus } else { given.frames() }.to_vec();
            return Ok((request, Vec::new()));
        };
        let free = self.between.unwrap_or_default().indices(1, old.frames().len()).in_file("--between")?;
        let (mut route, mut free) = (old.clone(), free.start.max(menus.len())..free.end.max(menus.len()));
        if may_mend {
            let mended = mend(scenario, target, &request.problem, old.frames(), free.clone())?;
            mended.story.iter().for_each(|line| console::tell(format_args!("Mended: {line}.")));
            free.end = (free.end + mended.keys.len()).saturating_sub(old.frames().len()).max(free.start);
            route = mended.keys.into_iter().collect();
        }
        improve::ask(&mut request, scenario, target, &route, free).map(|rest| (request, rest))
    }

    /// The route to improve, or else the inputs that every route starts with.
    fn given(&self, disk: &Disk, strat: &mut Strat) -> Result<Inputs> {
        if let Some(source) = &self.improve {
            return self.run.clip.read_for(&disk.at(source), strat);
        }
        let inputs = strat.inputs.clone().unwrap_or_default();
        let kept = self.after.unwrap_or(if self.run.has_inputs() { inputs.frames().len() } else { 0 });
        match inputs.frames().get(..kept) {
            Some(opening) => Ok(opening.iter().copied().collect()),
            None => bail!("--after {kept} is more than the {} frames of the inputs", inputs.len()),
        }
    }

    /// `share` is this search's part of the time limit, if one was given.
    fn drive(&self, mut solver: Solver, is_long: bool, share: Option<Duration>) -> Result<Solution> {
        let (bar, limit) = (progress::spinner(), share.unwrap_or(USUAL_TIME));
        let is_for_a_person = self.odds.is_some() || self.forgiving.is_some();
        let deadline = Deadline::after(if is_for_a_person { limit / 4 } else { limit });
        let (overtime, whole) = (Deadline::after(30 * USUAL_TIME), Deadline::after(limit));
        let watch = |solver: &Solver| {
            let best = solver.best().map(|route| route.len());
            let status = best.map_or("no route yet".into(), |best| format!("best {best} frames"));
            bar.set_message(format!("{}: {status}, and at least {} are needed", solver.target(), solver.lower_bound()));
            if is_long && share.is_none() && best.is_none() { overtime.stop() } else { deadline.stop() }
        };
        solver.search_until(|solver| watch(solver).or((deadline.started.elapsed() >= QUICK).then_some(Stop::Time)));
        let build = cache::build().filter(|_| !self.no_cache && deadline.started.elapsed() >= QUICK);
        let mut kept = build.map(|build| Cache::of(&solver, build));
        if kept.as_mut().is_some_and(|kept| kept.resume(&cache::read(&kept.file_name()), &mut solver)) {
            bar.suspend(|| console::tell("Going on from an earlier search (--no-cache starts afresh)"));
        }
        let mut solution = solver.run(watch)?;
        if let Some(Err(error)) = kept.map(|kept| cache::write(&kept.file_name(), &kept.with(&solution))) {
            bar.suspend(|| {
                console::warn(format_args!("cannot write to the cache, so a later search starts afresh: {error}"))
            });
        }
        if is_for_a_person {
            bar.set_message(format!("{}: looking for routes that a hand can play", solver.target()));
            let wish = Wish { hand: self.hand.get(), odds: self.odds, slack: self.forgiving };
            ways::find(&solver, &mut solution, wish, &|| whole.stop().is_none())?;
        }
        bar.finish_and_clear();
        let (statistics, seconds) = (solution.statistics, deadline.started.elapsed().as_secs_f64());
        if statistics.states > 0 {
            let (states, memory) = (HumanCount(statistics.states), HumanBytes(statistics.peak_bytes as u64));
            console::tell(format_args!("Searched {} in {seconds:.2} s: {states} states, {memory}", solution.target));
        }
        Ok(solution)
    }

    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let started = Instant::now();
        let mut strat = self.run.open(disk)?;
        let given = self.given(disk, &mut strat)?;
        let mut scenario = strat.scenario()?;
        // A movie that is improved keeps its own first lines.
        let is_spliced = self.original(disk).is_some_and(|(kind, _)| kind == FileKind::Movie);
        let has_menus = Menus::are_needed(&scenario, self.save.as_deref().filter(|_| !is_spliced));
        let usual = if has_menus { vec![Target::latest()] } else { Target::all() };
        let targets = self.targets.or(if strat.targets.is_empty() { usual } else { strat.targets.clone() });
        let menus = has_menus.then(|| Menus::find(&mut strat, &scenario, &targets, given.frames())).transpose()?;
        if has_menus {
            scenario = strat.scenario()?;
        }
        // A route to improve may work on only some targets. If it works on none, it is mended for the first.
        let request = |target, may_mend| {
            self.request(&given, menus.as_ref().map_or(&[], Menus::opening), &scenario, target, may_mend)
        };
        let working = targets.iter().find_map(|target| request(target, false).ok());
        let (request, rest) = working.map_or_else(|| request(&targets[0], true), Ok)?;
        scenario.provenance(&targets)?;
        self.save.iter().try_for_each(|file| disk.check_writable(file))?;

        let is_long = request.problem.goal == Goal::Finish;
        let share =
            |searches_left| self.time_limit.map(|limit| limit.saturating_sub(started.elapsed()) / searches_left);
        let solve = |bytes| {
            solve_all(&scenario, &targets, &request.memory(bytes), |solver, left| {
                self.drive(solver, is_long, share(left))
            })
        };
        let solutions = self.machine.run(solve)?;
        console::warn_of(&solutions.provenance);
        console::show(self.format.format, &solutions, reports::solve::text)?;
        self.save
            .iter()
            .try_for_each(|file| self.write(disk, file, (&strat, &scenario), menus.as_ref(), &solutions, &rest))?;
        Ok(Status::unanswered_if(solutions.results.iter().any(|result| result.verdict == Verdict::Undecided)))
    }

    /// The file that holds the route to improve.
    fn original(&self, disk: &Disk) -> Option<(FileKind, Vec<u8>)> {
        let bytes = disk.at(self.improve.as_ref()?).read().ok()?;
        Some((FileKind::of(&bytes), bytes))
    }

    /// Saves the fastest route, followed by `rest`.
    fn write(
        &self,
        disk: &Disk,
        file: &Path,
        run: (&Strat, &Scenario),
        menus: Option<&Menus>,
        solutions: &Solutions,
        rest: &[Keys],
    ) -> Result<()> {
        let routes = solutions
            .results
            .iter()
            .filter(|result| menus.is_none_or(|menus| *menus.target() == result.target))
            .filter_map(|result| Some((result.inputs.as_ref().filter(|inputs| inputs.len() > 0)?, &result.target)));
        let Some((inputs, target)) = routes.min_by_key(|(inputs, _)| inputs.len()) else {
            console::warn(format_args!("there is no route to save, so {} was not written", file.display()));
            return Ok(());
        };
        let inputs: Inputs = inputs.frames().iter().chain(rest).copied().collect();
        let (clip, has_extension) =
            (self.run.clip.clip(), |wanted| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted)));
        let bytes = match self.original(disk) {
            Some((FileKind::Movie, movie)) if has_extension("ltm") => splice::in_movie(&movie, &clip, &inputs)?,
            _ if let Some(menus) = menus.filter(|_| has_extension("ltm")) => {
                menus.movie(run.1, &inputs, clip.lines_per_frame.unwrap_or(1))?
            }
            _ if has_extension("ltm") => libtas::write_movie(&inputs, clip.lines_per_frame.unwrap_or(1))?,
            Some((FileKind::MovieInputs, lines)) if !has_extension("strat") => {
                splice::in_inputs(&lines, &clip, &inputs)?
            }
            _ if has_extension("txt") => format!("{inputs}\n").into_bytes(),
            _ => {
                let targets = solutions.results.iter().map(|result| result.target.clone()).collect();
                let title = format!("To {}, solved on {target}", solutions.goal);
                let keep_going =
                    run.0.keep_going || (solutions.allows_deaths && solutions.results.iter().any(|result| result.dies));
                return save_strat(disk, file, Strat { title, targets, keep_going, ..run.0.clone() }, run.1, inputs);
            }
        };
        console::write(disk, file, &bytes)
    }
}

/// Saves a strat with these inputs, and with how they fare on each of its targets.
pub(super) fn save_strat(disk: &Disk, file: &Path, strat: Strat, scenario: &Scenario, inputs: Inputs) -> Result<()> {
    let mut scenario = scenario.clone();
    scenario.keep_going = strat.keep_going;
    let expectations = Diff::new(&scenario, &inputs, &strat.targets, false)?.as_expectations();
    Strat { inputs: Some(inputs), expectations, ..strat }.save(disk, file)?;
    console::wrote(file);
    Ok(())
}
