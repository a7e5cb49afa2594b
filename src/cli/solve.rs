use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use clap::Args;
use indicatif::{HumanBytes, HumanCount};

use super::options::{FormatOption, GoalOptions, RunOptions, TargetOptions};
use super::{Status, console, progress};
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports;
use crate::search::budget::Budget;
use crate::search::problem::{Hands, Problem};
use crate::tools::diff::Diff;
use crate::tools::scenario::Scenario;
use crate::tools::solve::{Solution, Solutions, Solver, Verdict};

/// Find the fastest route on each target, or prove that there is none
///
/// With --inputs, the route starts with those. A strat gives its level and start; --after keeps some of its inputs.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit solve example:hidden-halo --to-room 1,0 --on 2.0,2.2
  v6hit solve VVVVVV --room Vertigo --at 300,40 --to-room 43,51 --save vertigo.strat
  v6hit solve level.vvvvvv --to-trinket --min-hold 3 --no-left-right")]
pub(super) struct Solve {
    #[command(flatten)]
    targets: TargetOptions,

    #[command(flatten)]
    format: FormatOption,

    /// Save the fastest route as a strat file, with how it fares on each target
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Keep the first FRAMES of a strat's own inputs as the opening
    #[arg(long, value_name = "FRAMES")]
    after: Option<usize>,

    #[command(flatten)]
    goal: GoalOptions,

    /// Keep the route to these rooms and the goal's; repeat for each room
    #[arg(long, value_name = "X,Y|NAME", help_heading = BOUNDS, allow_hyphen_values = true)]
    within: Vec<String>,

    /// The longest route that counts
    #[arg(long, value_name = "N", help_heading = BOUNDS, default_value_t = Problem::DEFAULT_MAX_FRAMES, value_parser = clap::value_parser!(u32).range(..=i64::from(limits::FRAMES)))]
    max_frames: u32,

    /// Let the route die and respawn, by the suicide key too
    #[arg(long, help_heading = BOUNDS)]
    allow_deaths: bool,

    #[command(flatten)]
    hands: HandOptions,

    /// The time for each target's search
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, default_value = "120", value_parser = seconds)]
    time_limit: Duration,

    #[command(flatten)]
    machine: MachineOptions,

    #[command(flatten)]
    run: RunOptions,
}

pub(super) const BOUNDS: &str = "Bounds";
pub(super) const BUDGET: &str = "Budget";

#[derive(Debug, Args)]
pub(super) struct HandOptions {
    /// Hold every combination of keys for at least this long
    #[arg(long, value_name = "FRAMES", help_heading = BOUNDS, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    min_hold: u8,

    /// Change keys at most this often
    #[arg(long, value_name = "N", help_heading = BOUNDS)]
    max_changes: Option<u8>,

    /// Never hold left and right together
    #[arg(long, help_heading = BOUNDS)]
    no_left_right: bool,
}

impl HandOptions {
    pub fn get(&self) -> Hands {
        Hands { min_hold: self.min_hold, max_changes: self.max_changes, no_left_right: self.no_left_right }
    }
}

#[derive(Debug, Args)]
pub(super) struct MachineOptions {
    /// The memory for the search
    #[arg(long, value_name = "MB", help_heading = BUDGET, default_value_t = 3000, value_parser = clap::value_parser!(u32).range(16..))]
    memory_limit: u32,

    /// Threads to search with [default: one for each core]
    #[arg(long, value_name = "N", help_heading = BUDGET, value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
}

impl MachineOptions {
    /// Starts the threads, and returns the memory budget in bytes.
    pub fn start(&self) -> Result<usize> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .build_global()
            .map_err(Error::new)?;
        Ok((self.memory_limit as usize).saturating_mul(1_000_000))
    }
}

fn seconds(text: &str) -> Result<Duration> {
    text.trim_end_matches('s')
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| Error::new("expected a number of seconds"))
}

impl Solve {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let strat = self.run.open(disk)?;
        let scenario = strat.scenario()?;
        let targets = self.targets.or(if strat.targets.is_empty() { Target::all() } else { strat.targets.clone() });
        let Some(goal) = self.goal.goal(&scenario, &targets[0])? else {
            bail!("give a goal: --to-room, --to-rect, --to-trinket or --to-checkpoint");
        };
        let within = self.within.iter().map(|room| scenario.level.locate_goal(room)).collect::<Result<_>>()?;
        let problem = Problem {
            within,
            max_frames: self.max_frames,
            allows_deaths: self.allow_deaths,
            hands: self.hands.get(),
            ..Problem::new(goal)
        };
        let inputs = strat.inputs.clone().unwrap_or_default();
        let kept = self.after.unwrap_or(if self.run.has_inputs() { inputs.frames().len() } else { 0 });
        let Some(opening) = inputs.frames().get(..kept) else {
            bail!("--after {kept} is more than the {} frames of the inputs", inputs.len())
        };
        scenario.provenance(&targets)?;
        self.save.iter().try_for_each(|file| disk.check_writable(file))?;

        let (budget, progress) = (
            Budget { time: self.time_limit, bytes: self.machine.start()?, ..Budget::default() },
            progress::interruptible(),
        );
        let solver = Solver { scenario: &scenario, problem: &problem, opening, budget, progress: &progress };
        let status = || {
            let best = Some(progress.best.load(Relaxed))
                .filter(|&best| best > 0)
                .map_or("no route yet".into(), |best| format!("best {best}"));
            format!(
                "at least {} frames, {best}, {} states",
                progress.lower_bound.load(Relaxed),
                HumanCount(progress.states.load(Relaxed))
            )
        };
        let solutions = progress::watching(status, |bar| {
            solver.solve_all(&targets, |target| {
                bar.set_prefix(format!("{target}:"));
                progress.best.store(0, Relaxed);
            })
        })?;

        for Solution { target, statistics, .. } in
            solutions.results.iter().filter(|result| result.statistics.states > 0)
        {
            let (states, memory) = (HumanCount(statistics.states), HumanBytes(statistics.peak_bytes as u64));
            console::tell(format_args!("Searched {target} in {:.2} s: {states} states, {memory}", statistics.seconds));
        }
        console::warn_of(&solutions.provenance);
        console::show(self.format.format, &solutions, reports::solve::text)?;
        self.save(disk, &strat, &scenario, &solutions, targets)?;
        Ok(Status::unanswered_if(solutions.results.iter().any(|result| result.verdict == Verdict::Undecided)))
    }

    fn save(
        &self,
        disk: &Disk,
        strat: &Strat,
        scenario: &Scenario,
        solutions: &Solutions,
        targets: Vec<Target>,
    ) -> Result<()> {
        let Some(file) = &self.save else { return Ok(()) };
        let routes = solutions
            .results
            .iter()
            .filter_map(|result| Some((result.inputs.as_ref().filter(|inputs| inputs.len() > 0)?, &result.target)));
        let Some((inputs, target)) = routes.min_by_key(|(inputs, _)| inputs.len()) else {
            console::warn(format_args!("there is no route to save, so {} was not written", file.display()));
            return Ok(());
        };
        let expectations = Diff::new(scenario, inputs, &targets, false)?.as_expectations();
        let title = format!("To {}, solved on {target}", solutions.goal);
        Strat { title, inputs: Some(inputs.clone()), targets, expectations, ..strat.clone() }.save(disk, file)?;
        console::wrote(file);
        Ok(())
    }
}
