use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::goal::{BUDGET, GoalOptions};
use super::options::{FormatOption, RunOptions, TargetOptions, needed_inputs};
use super::progress::{self, Deadline};
use super::{Status, console};
use crate::base::error::{Error, Result};
use crate::base::words::count;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports;
use crate::tools::diff::Diff;
use crate::tools::odds::hand::Hand;
use crate::tools::odds::{self, ATTEMPTS, OddsOptions};
use crate::tools::plan::Success;
use crate::tools::scenario::Scenario;
use crate::tools::window::{WindowOptions, Windows};

pub(super) const HAND: &str = "The hand that is assumed";
/// The failures that are saved for each version.
const MOST_SAVED: usize = 5;

#[derive(Debug, Args)]
pub(super) struct HandModel {
    /// How far off a press usually is, as a standard deviation. 0 plays the strat as it is written
    #[arg(long, value_name = "FRAMES", help_heading = HAND, default_value_t = Hand::default().jitter, value_parser = jitter)]
    jitter: f64,

    /// How long the runner takes to notice a mistake
    #[arg(long, value_name = "FRAMES", help_heading = HAND, default_value_t = Hand::default().reaction, value_parser = clap::value_parser!(u32).range(..=60))]
    reaction: u32,
}

fn jitter(text: &str) -> Result<f64> {
    let frames = text.parse().ok().filter(|frames| (0.0..=100.0).contains(frames));
    frames.ok_or_else(|| Error::new("expected a number of frames from 0 to 100, such as 1.5"))
}

impl HandModel {
    pub fn get(&self) -> Hand {
        Hand { jitter: self.jitter, reaction: self.reaction }
    }
}

/// What `window` and `odds` share.
#[derive(Debug, Args)]
pub(super) struct PracticeOptions {
    #[command(flatten)]
    targets: TargetOptions,

    /// Write a lesson to share: the strat room by room, with its cues, windows and odds
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Frames after the inputs end in which reaching the goal still counts, with the last keys held
    #[arg(long, value_name = "FRAMES", default_value_t = Success::default().grace, value_parser = clap::value_parser!(u32).range(..=1000))]
    grace: u32,

    /// Play on through deaths and respawns. An attempt may die only as often as the inputs do
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    hand: HandModel,

    #[command(flatten)]
    goal: GoalOptions,

    /// The time for all the measuring. The answer says if it was cut short
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, default_value = "120", value_parser = progress::seconds)]
    time_limit: Duration,

    #[command(flatten)]
    run: RunOptions,
}

/// A strat that is open to be measured.
pub(super) struct Practice<'a> {
    options: &'a PracticeOptions,
    strat: Strat,
    pub scenario: Scenario,
    targets: Vec<Target>,
    success: Success,
    deadline: Deadline,
}

impl<'a> Practice<'a> {
    pub fn open(disk: &Disk, options: &'a PracticeOptions) -> Result<Self> {
        let mut strat = options.run.open(disk)?;
        strat.keep_going |= options.keep_going;
        let (scenario, targets) = (strat.scenario()?, options.targets.or(strat.default_targets()));
        let goal = options.goal.goal(&scenario, &targets[0])?;
        scenario.provenance(&targets)?;
        options.html.iter().try_for_each(|file| disk.check_writable(file))?;
        let success = Success { goal, grace: options.grace, ..Success::default() };
        Ok(Self { options, strat, scenario, targets, success, deadline: Deadline::after(options.time_limit) })
    }

    pub fn windows(&self, options: WindowOptions) -> Result<Windows> {
        let (keeps_shots, reaction) = (options.keeps_shots || self.options.html.is_some(), self.options.hand.reaction);
        let (options, _bar) =
            (WindowOptions { success: self.success, keeps_shots, reaction, ..options }, progress::spinner());
        let goes_on = || self.deadline.stop().is_none();
        Windows::new(&self.scenario, needed_inputs(&self.strat)?, &self.targets, options, &goes_on)
    }

    fn odds(&self, strat: &Strat, scenario: &Scenario, success: Success, attempts: u32) -> Result<odds::Odds> {
        let (options, _bar) = (OddsOptions { success, hand: self.options.hand.get(), attempts }, progress::spinner());
        odds::Odds::new(scenario, needed_inputs(strat)?, &self.targets, options, &|| self.deadline.stop().is_none())
    }

    /// Writes the lesson if one is asked for, and measures whatever it still needs.
    pub fn write_lesson(&self, disk: &Disk, windows: Option<&Windows>, odds: Option<&odds::Odds>) -> Result<()> {
        let Some(file) = &self.options.html else { return Ok(()) };
        let windows = match windows {
            Some(windows) => windows,
            None => &self.windows(WindowOptions::default())?,
        };
        let odds = match odds {
            Some(odds) => odds,
            None => &self.odds(&self.strat, &self.scenario, self.success, ATTEMPTS)?,
        };
        let page =
            reports::lesson::page(&self.strat.title, &self.scenario, needed_inputs(&self.strat)?, windows, odds)?;
        console::write(disk, file, page.as_bytes())
    }

    /// Another strat, or other inputs from the same start.
    fn rival(&self, disk: &Disk, source: &Path) -> Result<Strat> {
        let file = disk.at(source);
        let own = (file.exists() && source != "-").then(|| Strat::open_or_wrap(&file)).transpose()?;
        let Some(mut strat) = own.filter(|strat| strat.inputs.is_some()) else {
            return Ok(Strat { inputs: Some(self.options.run.clip.read(&file)?), ..self.strat.clone() });
        };
        self.options.run.level.apply(&mut strat);
        if strat.start != self.strat.start {
            console::warn("the two strats start differently, so their times may not be comparable");
        }
        Ok(strat)
    }

    fn save_failures(&self, disk: &Disk, folder: &Path, odds: &odds::Odds) -> Result<()> {
        let (mut folder, mut saved) = (disk.output_folder(folder)?, 0);
        for (result, targets) in reports::odds::alike(odds) {
            let (chance, targets): (_, Vec<Target>) = (&result.chance, targets.into_iter().cloned().collect());
            for failure in chance.failures.iter().filter(|failure| failure.example.is_some()).take(MOST_SAVED) {
                let (inputs, share) =
                    (failure.example.clone(), reports::odds::share_of(failure.attempts, chance.attempts));
                let title = format!("{share} of attempts fail by {}", reports::odds::failure(failure));
                let diff = Diff::new(&self.scenario, &inputs.clone().unwrap_or_default(), &targets, false)?;
                let (expectations, targets) = (diff.as_expectations(), targets.clone());
                saved += 1;
                let name = format!("failure-{saved}-after-frame-{}.strat", failure.after_frame);
                folder.write_strat(&name, &Strat { title, inputs, expectations, targets, ..self.strat.clone() })?;
            }
        }
        console::tell(format_args!("Wrote {} to {}", count(saved, "failure"), folder.path.display()));
        Ok(())
    }
}

/// Estimate the chance that a person makes a strat, and where they fail
///
/// It makes many attempts with a modelled hand, from a fixed seed. Without a goal, success is to reach the room in which
/// the strat ends, or to survive if it never leaves its own.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit odds example:hidden-halo --on 2.0,2.2
  v6hit odds fast.strat --against safe.strat --jitter 1.5
  v6hit odds route.strat --save failures --html lesson.html")]
pub(super) struct Odds {
    /// The attempts to make on each version
    #[arg(long, value_name = "N", default_value_t = ATTEMPTS, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    attempts: u32,

    /// Compare it with another strat, or other inputs, for the same goal
    #[arg(long, value_name = "STRAT")]
    against: Option<PathBuf>,

    /// Write the most common failures into this folder, as strats
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    #[command(flatten)]
    format: FormatOption,

    #[command(flatten)]
    practice: PracticeOptions,
}

impl Odds {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let practice = Practice::open(disk, &self.practice)?;
        let rival = self.against.as_ref().map(|source| practice.rival(disk, source)).transpose()?;
        self.save.iter().try_for_each(|folder| disk.output_folder(folder).map(drop))?;
        let mut odds = practice.odds(&practice.strat, &practice.scenario, practice.success, self.attempts)?;
        if let Some(rival) = rival {
            odds.compare_with(practice.odds(&rival, &rival.scenario()?, odds.terms, self.attempts)?);
        }
        console::warn_of(&odds.provenance);
        console::show(self.format.format, &odds, reports::odds::text)?;
        self.save.iter().try_for_each(|folder| practice.save_failures(disk, folder, &odds))?;
        practice.write_lesson(disk, None, Some(&odds))?;
        Ok(Status::unanswered_if(odds.cut_short || odds.results.iter().any(|result| result.is_unmodelled)))
    }
}
