//! The commands that guard sheets and strats in CI.

use std::path::PathBuf;

use clap::Args;

use crate::base::error::{Error, Result, bail};
use crate::base::files::Place;
use crate::base::kind::FileKind;
use crate::cli::options::FormatOption;
use crate::cli::{Status, console};
use crate::disk::Disk;
use crate::pixel::sheet::Sheet;
use crate::reports;
use crate::tools::sheet::{check, snapshot};

/// Record which pixels of a sheet are solid, in a readable file beside it
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit sheet snapshot graphics/sprites.png
  v6hit sheet snapshot graphics
  v6hit sheet snapshot mylevel.zip")]
pub(crate) struct Snapshot {
    /// PNGs, levels, level zips, or folders to search for sprites.png and flipsprites.png
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Where to write the snapshot of a single sheet [default: NAME.snapshot beside it]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Snapshot {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        // The path of each snapshot, and its sheet.
        let mut sheets: Vec<(PathBuf, Place)> = Vec::new();
        for path in self.paths.iter().map(|path| disk.at(path)) {
            let beside = |sheet: Place| (snapshot::Snapshot::path_for(&sheet.path), sheet);
            let (found, lack): (Vec<_>, _) = if path.is_folder() {
                let found = path.walk()?.into_iter().filter(|file| check::is_sprite_sheet(&file.path));
                (found.map(beside).collect(), "this folder holds no sprites.png or flipsprites.png")
            } else if check::is_level(&path) {
                let found = check::sheets_of(&path)?.into_iter().filter_map(|(file, sheet)| Some((file.path, sheet?)));
                (found.collect(), "the game finds no sprites.png or flipsprites.png in this level")
            } else {
                (vec![beside(path.clone())], "")
            };
            if found.is_empty() {
                return Err(Error::new(lack).in_file(&path));
            }
            sheets.extend(found);
        }
        if self.output.is_some() && sheets.len() > 1 {
            bail!("--output names one file, and there are {} sheets", sheets.len());
        }
        // Taking a snapshot again is how a change is accepted, so only a snapshot may be in the way.
        let is_other =
            |file: &PathBuf| Disk::default().at(file).read().is_ok_and(|old| FileKind::of(&old) != FileKind::Snapshot);
        if let Some((file, _)) = sheets.iter().find(|(file, _)| self.output.is_none() && is_other(file)) {
            return Err(Error::new("this is no snapshot, so it will not be overwritten").in_file(file));
        }
        for (file, sheet) in &sheets {
            let file = self.output.as_ref().unwrap_or(file);
            let outer = disk.at(file).reference_to(&sheet.container().unwrap_or(sheet).path);
            let inner = sheet.container().map(|_| format!("/{}", sheet.path.display()).replace('\\', "/"));
            let snapshot = snapshot::Snapshot::of(&Sheet::open(sheet)?, outer + &inner.unwrap_or_default());
            console::write(disk, file, snapshot.to_string().as_bytes())?;
        }
        Ok(Status::Answered)
    }
}

/// Check that sheets collide as their snapshots say, and that strats end as expected. Exits with 1 on a change
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit sheet check example:spritesheets example:rooms
  v6hit sheet check graphics strats --junit results.xml")]
pub(crate) struct Check {
    /// Snapshots, sheets and levels that have one, strats, or folders of any of those
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The sheets for every strat: a PNG, a data.zip, or a folder [default: each strat's own]
    #[arg(long, value_name = "PATH")]
    sprites: Option<PathBuf>,

    /// Say what a changed sheet does to this level's enemies and recorded routes. A level among the paths needs no flag
    #[arg(long, value_name = "LEVEL")]
    level: Option<PathBuf>,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    format: FormatOption,
}

impl Check {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let places: Vec<_> = self.paths.iter().map(|path| disk.at(path)).collect();
        let level = self.level.as_ref().map(|level| disk.at(level));
        let check = check::Check::run(&places, self.sprites.as_deref(), level.as_ref())?;
        check.warnings.iter().for_each(console::warn);
        console::show(self.format.format, &check, reports::sheet::check)?;
        self.junit.iter().try_for_each(|file| console::write(disk, file, reports::sheet::junit(&check).as_bytes()))?;
        if check.count(|case| !case.skipped) == 0 {
            bail!("nothing was checked, because no strat has an `expect` line");
        }
        Ok(if check.count(|case| case.error.is_some()) > 0 {
            Status::BadInput
        } else {
            Status::failed_if(check.count(|case| !case.changes.is_empty()) > 0)
        })
    }
}
