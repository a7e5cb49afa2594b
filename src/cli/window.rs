use std::time::Duration;

use clap::Args;

use super::goal::{BUDGET, GoalOptions};
use super::options::{FormatOption, RunOptions, TargetOptions, needed_inputs};
use super::progress::{self, Deadline};
use super::{Status, console};
use crate::base::error::Result;
use crate::disk::Disk;
use crate::reports;
use crate::tools::window::Windows;
use crate::tools::window::judge::WindowOptions;

/// Show how early or late each key change of a strat can be, and which are frame-perfect
///
/// Without a goal, success is to reach the room in which the strat ends, or to survive if it never leaves its own.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit window example:hidden-halo
  v6hit window route.strat --to-rect 280,0,320,240 --reach 20")]
pub(super) struct Window {
    #[command(flatten)]
    targets: TargetOptions,

    /// The most frames or pixels to try each way
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=300))]
    reach: u32,

    /// Frames after the inputs end in which reaching the goal still counts, with the last keys held
    #[arg(long, value_name = "FRAMES", default_value_t = 15, value_parser = clap::value_parser!(u32).range(..=1000))]
    grace: u32,

    #[command(flatten)]
    format: FormatOption,

    #[command(flatten)]
    goal: GoalOptions,

    /// The time for all the measuring. What is left then is marked as untried
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, default_value = "120", value_parser = progress::seconds)]
    time_limit: Duration,

    #[command(flatten)]
    run: RunOptions,
}

impl Window {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let strat = self.run.open(disk)?;
        let (scenario, targets) = (strat.scenario()?, self.targets.or(strat.default_targets()));
        let options =
            WindowOptions { goal: self.goal.goal(&scenario, &targets[0])?, reach: self.reach, grace: self.grace };
        let (deadline, bar) = (Deadline::after(self.time_limit), progress::spinner());
        let windows =
            Windows::new(&scenario, needed_inputs(&strat)?, &targets, options, &|| deadline.stop().is_none())?;
        bar.finish_and_clear();
        console::warn_of(&windows.provenance);
        console::show(self.format.format, &windows, reports::window::text)?;
        Ok(Status::unanswered_if(windows.cut_short || windows.results.iter().any(|result| result.is_unmodelled)))
    }
}
