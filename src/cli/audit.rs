use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{FormatOption, LevelOptions, TargetOptions};
use super::{Status, console};
use crate::base::error::{Error, InFile, Result};
use crate::base::words::count;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports;
use crate::tools::audit::{Audit as Findings, fix};
use crate::tools::scenario::Scenario;

/// Say of every enemy in a level whether it kills on each version, and how to fix those that differ
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit audit example:friendly-ghost
  v6hit audit mylevel.zip --html audit.html
  v6hit audit mylevel.zip --fix fixed")]
pub(super) struct Audit {
    #[command(flatten)]
    targets: TargetOptions,

    /// Only this room
    #[arg(long, value_name = "X,Y|NAME")]
    room: Option<String>,

    /// List the ordinary lethal enemies too
    #[arg(long)]
    all: bool,

    /// Write sheets into this folder that look the same, and collide on every version as they do now on 2.4
    #[arg(long, value_name = "FOLDER")]
    fix: Option<PathBuf>,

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
        let mut audit = Findings::new(&scenario, &targets, room)?;
        audit.fix = (audit.needs_fix() && self.fix.is_none()).then(|| fix_command(&strat));
        console::warn_of(&audit.provenance);
        console::show(self.format.format, &audit, |audit| reports::audit::text(audit, self.all))?;
        if let Some(folder) = &self.fix {
            write_fix(disk, &scenario, &targets, folder)?;
        }
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::audit(&scenario, &audit, &targets)?.as_bytes())?;
        }
        Ok(Status::failed_if(self.exit_code && audit.enemies.iter().any(|enemy| enemy.judgement.differs)))
    }
}

fn fix_command(strat: &Strat) -> String {
    let word = |path: &Path| reports::command::for_a_shell(&path.to_string_lossy());
    let sprites = strat.sprites.as_deref().map(|path| format!(" --sprites {}", word(path)));
    format!("v6hit audit {}{} --fix fixed", word(&strat.level), sprites.unwrap_or_default())
}

/// Writes the sheets, and audits the level again with the files as written.
fn write_fix(disk: &Disk, scenario: &Scenario, targets: &[Target], folder: &Path) -> Result<()> {
    let (mut output, sheets) = (disk.output_folder(folder)?, fix::sheets(scenario)?);
    // The game knows a sheet by its name, so no other name will do.
    if let Some((name, _)) = sheets.iter().find(|(name, baked)| !output.has_room_for(name, &baked.png)) {
        let cause =
            "v6hit did not write this file, or it has changed since, so nothing was written; choose another folder";
        return Err(Error::new(cause).in_file(folder.join(name)));
    }
    for (name, baked) in sheets {
        console::wrote(&output.write(name, &baked.png)?);
    }
    let again = Findings::new(
        &Scenario { replaced_sheets: [None, None], ..scenario.clone() }.with_sprites(folder)?,
        targets,
        None,
    )?;
    let left: Vec<&str> = again.enemies().iter().filter_map(|enemy| enemy.cause()).collect();
    match left.first() {
        None => console::tell("With these sheets, every enemy is the same on every version."),
        Some(cause) => console::warn(format_args!("no colour can mend {}: {cause}", count(left.len(), "enemy"))),
    }
    Ok(())
}
