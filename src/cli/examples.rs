use std::path::PathBuf;

use clap::Args;

use super::{Status, console};
use crate::base::error::{Error, Result};
use crate::base::files::{Place, examples};
use crate::disk::Disk;
use crate::formats::strat::{self, Strat};
use crate::reports::terminal::{Terminal, plain};

/// List the built-in examples, or copy them out to edit
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit examples
  v6hit examples --copy-to playground")]
pub(super) struct Examples {
    /// Write the rooms, strats and sheets into this folder
    #[arg(long, value_name = "FOLDER")]
    copy_to: Option<PathBuf>,
}

impl Examples {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        if let Some(folder) = &self.copy_to {
            let copies: Vec<_> = examples::all().into_iter().map(|(path, bytes)| (folder.join(path), bytes)).collect();
            if let Some((taken, _)) = copies.iter().find(|(path, _)| path.exists()) {
                return Err(Error::new("this file exists, so nothing was copied; choose another folder").in_file(taken));
            }
            for (path, bytes) in copies {
                path.parent().map_or(Ok(()), |folder| disk.create_folder(folder))?;
                disk.write(&path, bytes)?;
            }
            console::wrote(folder);
            return Ok(Status::Answered);
        }
        let row = |file: &Place| {
            let name = format!("example:{}", file.path.file_stem().unwrap_or_default().display());
            Ok(vec![plain(name), plain(Strat::open_or_wrap(file)?.title)])
        };
        let mut out = Terminal::default();
        out.table(&[], strat::find_all(&disk.at("example:rooms"))?.iter().map(row).collect::<Result<Vec<_>>>()?);
        out.gap();
        out.say(0, "Try `v6hit diff example:hidden-halo`, or `v6hit diff example:rooms` for all of them.");
        console::print(&out.into_string()).map(|()| Status::Answered)
    }
}
