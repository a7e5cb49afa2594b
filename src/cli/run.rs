use clap::Args;

use super::options::{RunOptions, TableFormat, TableFormatOption, needed_inputs};
use super::{Status, console};
use crate::base::error::Result;
use crate::disk::Disk;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::reports::trace::{self, TraceFormat};
use crate::tools::replay::Replay;

/// Play inputs on one version, and print every frame
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit run example:hidden-halo --on 2.0
  v6hit run level.vvvvvv --inputs route.txt --on 2.4 --keep-going --format csv")]
pub(super) struct Run {
    /// The version: 2.0 to 2.4, amask, or ENGINE:RULE
    #[arg(long, value_name = "TARGET", default_value = "2.4")]
    on: Target,

    /// Play on through deaths and respawns
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    format: TableFormatOption,

    #[command(flatten)]
    run: RunOptions,
}

impl Run {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let strat = self.run.open(disk)?;
        let (scenario, inputs) = (strat.scenario()?, needed_inputs(&strat)?);
        let mut provenance = scenario.provenance(std::slice::from_ref(&self.on))?;
        let mut replay = Replay::new(&scenario, &self.on)?;
        replay.run.keep_going |= self.keep_going;
        let format: &dyn TraceFormat = match self.format.format {
            TableFormat::Text => &trace::Text,
            TableFormat::Csv => &trace::Csv,
            TableFormat::Json => &trace::Json,
        };
        console::stream(|out| {
            format.begin(out, &provenance)?;
            for &keys in inputs.frames() {
                if !replay.step(keys) {
                    break;
                }
                replay.run.doubt(&replay.loaded, &self.on).into_iter().for_each(|doubt| provenance.warn(doubt));
                format.frame(out, &replay.frame(), keys)?;
            }
            format.end(out, &replay, &self.on, &provenance)
        })?;
        console::warn_of(&provenance);
        if self.format.format == TableFormat::Csv {
            console::provenance_aside(&provenance);
            console::aside(trace::ending(&replay, &self.on));
        }
        Ok(Status::unanswered_if(replay.outcome() == Outcome::Unmodelled))
    }
}
