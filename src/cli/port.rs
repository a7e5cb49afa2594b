use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::goal::{BOUNDS, BUDGET, GoalOptions};
use super::options::{FormatOption, RunOptions, TargetOptions, needed_inputs};
use super::progress::{self, Deadline};
use super::solve::save_strat;
use super::{Status, console};
use crate::base::error::Result;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::reports;
use crate::tools::plan::Success;
use crate::tools::port::{self, PortOptions};
use crate::tools::solve::solution::Verdict;

/// Find the smallest change that makes a strat work on every version, or prove that there is none near it
///
/// An edit changes, adds or removes the keys of one frame. Without a goal, success is to reach the room in which the
/// strat ends, or to survive if it never leaves its own.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit port example:hidden-halo --on 2.0,2.2
  v6hit port vertigo.strat --on 2.0,2.4 --max-edits 4 --save both.strat")]
pub(super) struct Port {
    #[command(flatten)]
    targets: TargetOptions,

    #[command(flatten)]
    format: FormatOption,

    /// Save the changed strat
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    goal: GoalOptions,

    /// The most edits to try
    #[arg(long, value_name = "N", help_heading = BOUNDS, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    max_edits: u32,

    /// Frames after the inputs end in which reaching the goal still counts, with the last keys held
    #[arg(long, value_name = "FRAMES", help_heading = BOUNDS, default_value_t = Success::default().grace, value_parser = clap::value_parser!(u32).range(..=1000))]
    grace: u32,

    /// The time for the search
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, default_value = "120", value_parser = progress::seconds)]
    time_limit: Duration,

    /// The memory for the search
    #[arg(long, value_name = "MB", help_heading = BUDGET, default_value_t = 3000, value_parser = clap::value_parser!(u32).range(16..))]
    memory_limit: u32,

    #[command(flatten)]
    run: RunOptions,
}

impl Port {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let strat = self.run.open(disk)?;
        let (scenario, targets) = (strat.scenario()?, self.targets.or(strat.default_targets()));
        let success =
            Success { goal: self.goal.goal(&scenario, &targets[0])?, grace: self.grace, ..Success::default() };
        self.save.iter().try_for_each(|file| disk.check_writable(file))?;
        let (deadline, bar) = (Deadline::after(self.time_limit), progress::spinner());
        let most_bytes = (self.memory_limit as usize).saturating_mul(800_000);
        let options = PortOptions { success, max_edits: self.max_edits, most_bytes, stop: &|| deadline.stop() };
        let port = port::Port::new(&scenario, needed_inputs(&strat)?, &targets, options)?;
        bar.finish_and_clear();
        console::warn_of(&port.provenance);
        console::show(self.format.format, &port, reports::port::text)?;
        match (&self.save, port.inputs) {
            (Some(file), Some(inputs)) => save_strat(disk, file, Strat { targets, ..strat }, &scenario, inputs)?,
            (Some(file), None) => {
                console::warn(format_args!("there is no strat to save, so {} was not written", file.display()))
            }
            (None, _) => {}
        }
        Ok(Status::unanswered_if(port.verdict == Verdict::Undecided))
    }
}
