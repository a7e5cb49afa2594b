use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;

use super::goal::{BOUNDS, BUDGET, HandOptions, MachineOptions};
use super::options::{FormatOption, LevelOptions};
use super::progress::{self, Deadline};
use super::{Status, console};
use crate::base::error::{InFile, Result, bail};
use crate::base::geometry::RoomPos;
use crate::base::words::count;
use crate::disk::Disk;
use crate::disk::folder::OutputFolder;
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports;
use crate::tools::diff::Diff;
use crate::tools::scenario::Scenario;
use crate::tools::survey::{Survey as Findings, SurveyOptions, Surveyor, journal};

/// Solve every way through a room or a whole game, and rank where the answer depends on the version
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit survey example:hidden-halo
  v6hit survey VVVVVV --room Vertigo --save findings --html survey.html")]
pub(super) struct Survey {
    /// The versions to compare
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

    /// Write a strat file for each finding into this folder, in place of an earlier survey's for the same rooms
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

    /// Stop after this long, as Ctrl-C does. The same command then goes on from there
    #[arg(long, value_name = "SECONDS", help_heading = BUDGET, value_parser = progress::seconds)]
    time_limit: Option<Duration>,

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
        let folder = self.save.as_ref().map(|folder| disk.output_folder(folder)).transpose()?;
        let room = self.room.as_deref().map(|room| scenario.level.locate(room).in_file(&strat.level)).transpose()?;
        let mut survey = self.machine.run(|bytes| {
            let (most_bytes, work) = (bytes / rayon::current_num_threads(), u64::from(self.effort) * 1_000_000);
            let options = SurveyOptions {
                room,
                step: self.step.into(),
                max_frames: self.max_frames,
                hands: self.hands.get(),
                work,
                most_bytes,
            };
            self.resume(Surveyor::new(&scenario, &self.on, options)?)
        })?;

        // A survey can take long, so it is printed even if a file cannot be written.
        let saved = folder.into_iter().try_for_each(|folder| save(folder, &mut survey, &strat, &scenario, room));
        console::warn_of(&survey.provenance);
        console::show(self.format.format, &survey, |survey| reports::survey::text(survey, &strat, self.top))?;
        saved?;
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::survey(&strat, &scenario, &survey)?.as_bytes())?;
        }
        Ok(Status::unanswered_if(!survey.undecided.is_empty() || survey.not_tried > 0))
    }

    /// Goes on from the journal of an earlier survey of the same question, and leaves one if it is cut short.
    fn resume(&self, surveyor: Surveyor) -> Result<Findings> {
        let (question, all) = (surveyor.question(), surveyor.crossings());
        let folder = self.save.clone().or_else(crate::disk::cache::folder).unwrap_or_else(std::env::temp_dir);
        let path = folder.join(format!("survey-{question:016x}.journal"));
        let earlier = fs::read_to_string(&path).unwrap_or_default();
        let open = || -> std::io::Result<_> {
            fs::create_dir_all(&folder)?;
            let mut file = fs::File::options().create(true).append(true).open(&path)?;
            file.write_all(if earlier.is_empty() { journal::heading(question) } else { String::new() }.as_bytes())?;
            Ok(file)
        };
        let file = open().inspect_err(|error| {
            console::warn(format_args!("cannot keep {}, so the survey cannot resume: {error}", path.display()))
        });
        if !earlier.is_empty() {
            console::tell(format_args!("Going on from {}", path.display()));
        }
        let (deadline, bar, done) =
            (Deadline::after(self.time_limit.unwrap_or(Duration::MAX)), progress::spinner(), AtomicUsize::new(0));
        let survey = surveyor.survey(&earlier, &|| deadline.stop().is_none(), &|line| {
            bar.set_message(format!("{} of {all} crossings", done.fetch_add(1, Relaxed) + 1));
            // A line that is lost is only a crossing to solve again.
            let _ = file.as_ref().map(|mut file| file.write_all(line.as_bytes()));
        })?;
        bar.finish_and_clear();
        drop(file);
        if survey.not_tried == 0 {
            let _ = fs::remove_file(&path);
        }
        Ok(survey)
    }
}

fn save(
    mut folder: OutputFolder,
    survey: &mut Findings,
    strat: &Strat,
    scenario: &Scenario,
    room: Option<RoomPos>,
) -> Result<()> {
    // An earlier finding is out of date only if this survey has asked the same question again.
    let is_outdated = |file: &Path| {
        let level = |strat: &Strat| strat.files.at(&strat.level).resolved().map(|place| place.path);
        let in_room = room.map_or("-room-".into(), |room| format!("-room-{}-{}-", room.x, room.y));
        file.file_name().is_some_and(|name| name.to_string_lossy().contains(&in_room))
            && Strat::open_or_wrap(&Disk::default().at(file)).is_ok_and(|old| {
                (level(&old), old.start.flip_mode, &old.targets)
                    == (level(strat), strat.start.flip_mode, &survey.targets)
            })
    };
    if survey.not_tried == 0 {
        folder.remove_outdated(is_outdated)?;
    }
    for (rank, finding) in (1..).zip(&mut survey.findings) {
        let Some(inputs) = finding.fastest().cloned() else { continue };
        let (from, to) = (finding.from.name(), finding.to.side.name());
        let name = format!("{rank:03}-room-{}-{}-{from}-to-{to}.strat", finding.room.x, finding.room.y);
        let expectations =
            Diff::new(&scenario.clone().with_start(finding.start.clone()), &inputs, &survey.targets, false)?
                .as_expectations();
        let title = format!("Room {}, from the {from} to the {to}", scenario.level.describe_room(finding.room));
        let found = Strat {
            title,
            start: finding.start.clone(),
            inputs: Some(inputs),
            targets: survey.targets.clone(),
            expectations,
            ..strat.clone()
        };
        finding.strat = Some(folder.write_strat(&name, &found)?.display().to_string());
    }
    console::tell(format_args!("Wrote {} to {}", count(survey.findings.len(), "strat"), folder.path.display()));
    Ok(())
}
