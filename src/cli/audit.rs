use std::path::PathBuf;

use clap::Args;

use super::options::{FormatOption, LevelOptions, TargetOptions};
use super::{Status, console};
use crate::base::error::{InFile, Result};
use crate::disk::Disk;
use crate::game::target::Target;
use crate::reports;
use crate::tools::audit::Audit as Findings;

/// Say of every enemy in a level whether it kills on each target, and how to fix those that differ
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit audit example:friendly-ghost
  v6hit audit mylevel.zip --html audit.html")]
pub(super) struct Audit {
    #[command(flatten)]
    targets: TargetOptions,

    /// Only this room
    #[arg(long, value_name = "X,Y|NAME")]
    room: Option<String>,

    /// Exit with 1 if any enemy differs by version
    #[arg(long)]
    exit_code: bool,

    #[command(flatten)]
    format: FormatOption,

    /// Write one self-contained page, with a map and a frame scrubber
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    level: LevelOptions,
}

impl Audit {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let mut strat = self.level.open(disk)?;
        // Both sheets are judged, whatever a strat plays in.
        strat.start.flip_mode = false;
        let (scenario, targets) = (strat.scenario()?, self.targets.or(Target::all()));
        let room = self.room.as_deref().map(|room| scenario.level.locate(room).in_file(&strat.level)).transpose()?;
        let audit = Findings::new(&scenario, &targets, room)?;
        console::warn_of(&audit.provenance);
        console::show(self.format.format, &audit, reports::audit::text)?;
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::audit(&scenario, &audit, &targets)?.as_bytes())?;
        }
        Ok(Status::failed_if(self.exit_code && audit.enemies.iter().any(|enemy| enemy.judgement.differs)))
    }
}
