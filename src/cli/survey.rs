use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;

use super::options::{FormatOption, LevelOptions};
use super::solve::{BOUNDS, BUDGET, HandOptions, MachineOptions};
use super::{Status, console, progress};
use crate::base::error::{InFile, Result, bail};
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports;
use crate::search::budget::Budget;
use crate::tools::diff::Diff;
use crate::tools::scenario::Scenario;
use crate::tools::survey::{Survey as Findings, Surveyor};

/// Solve every way through a room or a whole game, and rank where the answer depends on the version
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit survey example:hidden-halo
  v6hit survey VVVVVV --room Vertigo --save findings --html survey.html")]
pub(super) struct Survey {
    /// The targets to compare
    #[arg(long, value_name = "A,B,..", value_delimiter = ',', default_value = "2.0,2.2,2.4")]
    on: Vec<Target>,

    /// Only this room
    #[arg(long, value_name = "X,Y|NAME")]
    room: Option<String>,

    /// Flip Mode, which collides by flipsprites.png
    #[arg(long)]
    flip_mode: bool,

    /// Treat script boxes, trinkets and the like as if they were not there
    #[arg(long)]
    ignore_events: bool,

    /// Pixels between the ways in that are tried along an opening
    #[arg(long, value_name = "PIXELS", default_value_t = 48, value_parser = clap::value_parser!(u16).range(1..))]
    step: u16,

    /// The most rows to print
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,

    #[command(flatten)]
    format: FormatOption,

    /// Write a strat file for each finding into this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    /// Write one self-contained page, with a map and a frame scrubber
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// The longest route that counts
    #[arg(long, value_name = "N", help_heading = BOUNDS, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    max_frames: u32,

    #[command(flatten)]
    hands: HandOptions,

    /// The work for each search, in millions of simulated frames. Unlike a time, it gives the same answer on every run
    #[arg(long, value_name = "N", help_heading = BUDGET, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    effort: u32,

    #[command(flatten)]
    machine: MachineOptions,

    #[command(flatten)]
    level: LevelOptions,
}

impl Survey {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let mut strat = self.level.open(disk)?;
        strat.start.flip_mode |= self.flip_mode;
        strat.ignore_events |= self.ignore_events;
        let scenario = strat.scenario()?;
        if self.on.len() < 2 {
            bail!("a survey compares targets, so --on needs two or more");
        }
        self.html.iter().try_for_each(|file| disk.check_writable(file))?;
        self.save.iter().try_for_each(|folder| disk.create_folder(folder))?;
        let (progress, tally) = (progress::interruptible(), [AtomicUsize::new(0), AtomicUsize::new(0)]);
        let surveyor = Surveyor {
            scenario: &scenario,
            targets: &self.on,
            room: self.room.as_deref().map(|room| scenario.level.locate(room).in_file(&strat.level)).transpose()?,
            step: self.step.into(),
            max_frames: self.max_frames,
            hands: self.hands.get(),
            budget: Budget {
                time: Duration::MAX,
                bytes: self.machine.start()?,
                work: u64::from(self.effort) * 1_000_000,
            },
            progress: &progress,
            tally: &tally,
        };
        let mut survey = progress::watching(
            || format!("{} of {} crossings", tally[0].load(Relaxed), tally[1].load(Relaxed)),
            |_| surveyor.survey(),
        )?;

        // A survey can take long, so it is printed even if a file cannot be written.
        let saved = self.save.iter().try_for_each(|folder| save(disk, &mut survey, &strat, &scenario, folder));
        console::warn_of(&survey.provenance);
        console::show(self.format.format, &survey, |survey| reports::survey::text(survey, self.top))?;
        saved?;
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::survey(&strat, &scenario, &survey)?.as_bytes())?;
        }
        Ok(Status::unanswered_if(!survey.undecided.is_empty()))
    }
}

fn save(disk: &Disk, survey: &mut Findings, strat: &Strat, scenario: &Scenario, folder: &Path) -> Result<()> {
    for (rank, finding) in (1..).zip(&mut survey.findings) {
        let Some(inputs) = finding.fastest().cloned() else { continue };
        let (from, to) = (finding.from.name(), finding.to.side.name());
        let file = folder.join(format!("{rank:03}-room-{}-{}-{from}-to-{to}.strat", finding.room.x, finding.room.y));
        let expectations =
            Diff::new(&scenario.clone().with_start(finding.start.clone()), &inputs, &survey.targets, false)?
                .as_expectations();
        let title = format!("Room {}, from the {from} to the {to}", scenario.level.describe_room(finding.room));
        Strat {
            title,
            start: finding.start.clone(),
            inputs: Some(inputs),
            targets: survey.targets.clone(),
            expectations,
            ..strat.clone()
        }
        .save(disk, &file)?;
        finding.strat = Some(file.display().to_string());
    }
    console::tell(format_args!(
        "Wrote {} to {}",
        crate::base::words::count(survey.findings.len(), "strat"),
        folder.display()
    ));
    Ok(())
}
