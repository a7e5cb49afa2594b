use std::path::PathBuf;

use clap::Args;

use super::Status;
use super::options::{RunOptions, TargetOptions};
use crate::base::error::Result;
use crate::disk::Disk;

/// Play, step and rewind a room or a strat in a window, with every version at once (needs the `sdl` feature)
#[derive(Debug, Args)]
#[command(after_help = "Press H in the window for its keys.

Examples:
  v6hit view example:hidden-halo
  v6hit view VVVVVV --room Vertigo --at 300,40 --save vertigo.strat")]
pub(super) struct View {
    #[command(flatten)]
    targets: TargetOptions,

    /// Where F2 saves what was played [default: a new played-N.strat in this folder]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    run: RunOptions,
}

impl View {
    #[cfg(feature = "sdl")]
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let open = || self.run.open(disk).map(|strat| (self.targets.or(strat.default_targets()), strat));
        let session = crate::viewer::Session::new(disk, &open, self.save.clone())?;
        session.warnings().iter().for_each(super::console::warn);
        crate::viewer::show(session, super::console::tell).map(|()| Status::Answered)
    }

    #[cfg(not(feature = "sdl"))]
    pub fn execute(self, _: &Disk) -> Result<Status> {
        crate::base::error::bail!(
            "this v6hit was built without its viewer. Install SDL2 (libsdl2-dev on Debian and Ubuntu, `brew install sdl2` on macOS; \
             docs/viewer.md has Windows), and then in v6hit's folder run `cargo install --path . --features sdl`"
        )
    }
}
