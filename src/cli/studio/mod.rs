mod given;
mod server;

use std::path::PathBuf;

use clap::Args;

use self::given::Given;
use self::server::Server;
use super::{Status, console};
use crate::base::error::Result;
use crate::disk::store::Store;

/// Open the studio in your browser: edit and learn strats, and check levels
///
/// It follows each file as you save it, and checks a level again when it changes. It listens on this computer only, at
/// an address that holds a secret. Your work is kept in a folder, which V6HIT_STUDIO can name.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit studio
  v6hit studio mylevel.vvvvvv
  v6hit studio VVVVVV vertigo.strat")]
pub(super) struct Studio {
    /// Levels, strats, sheets, saves, movies, data.zip or the game's source. An installed game is found by itself
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
}

impl Studio {
    pub fn execute(self) -> Result<Status> {
        let (given, store) = (Given::read(&self.files)?, Store::open()?);
        let kept = store.folder().display().to_string();
        let server = Server::listen(given, store)?;
        console::print(&format!("{}\n", server.address()))?;
        console::tell(format_args!("The studio is at that address until you close this window or press Ctrl-C."));
        console::tell(format_args!("Your work is kept in {kept}. `v6hit --help` lists the other commands."));
        if !self.no_browser && open::that_detached(server.address()).is_err() {
            console::warn("no browser could be started, so open that address yourself");
        }
        server.run();
        Ok(Status::Answered)
    }
}
