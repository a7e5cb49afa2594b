//! The `sheet` commands.

mod bake;
mod guard;
mod look;

use clap::Subcommand;

use super::Status;
use crate::base::error::Result;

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
    pub fn execute(self) -> Result<Status> {
        match self {
            Self::Inspect(command) => command.execute(),
            Self::Diff(command) => command.execute(),
            Self::Offsets(command) => command.execute(),
            Self::Probe(command) => command.execute(),
            Self::Bake(command) => command.execute(),
            Self::Snapshot(command) => command.execute(),
            Self::Check(command) => command.execute(),
        }
    }
}
