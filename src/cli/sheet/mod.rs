//! The `sheet` commands.

mod bake;
mod guard;
mod look;

use clap::Subcommand;

use super::Status;
use crate::base::error::Result;
use crate::disk::Disk;

#[derive(Debug, Subcommand)]
pub(super) enum Sheet {
    Inspect(look::Inspect),
    Diff(look::Diff),
    Offsets(look::Offsets),
    Probe(look::Probe),
    Bake(bake::Bake),
    Snapshot(guard::Snapshot),
    Check(guard::Check),
}

impl Sheet {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        match self {
            Self::Inspect(command) => command.execute(disk),
            Self::Diff(command) => command.execute(disk),
            Self::Offsets(command) => command.execute(disk),
            Self::Probe(command) => command.execute(disk),
            Self::Bake(command) => command.execute(disk),
            Self::Snapshot(command) => command.execute(disk),
            Self::Check(command) => command.execute(disk),
        }
    }
}
