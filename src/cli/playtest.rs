use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;

use super::options::{FormatOption, LevelOptions, StartOptions, TargetOptions};
use super::{Status, console, progress};
use crate::base::error::{Result, bail};
use crate::base::files::examples;
use crate::base::words::grouped;
use crate::disk::Disk;
use crate::disk::folder::OutputFolder;
use crate::formats::record::PlaytestRecord;
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::reports::{self, picture};
use crate::tools::diff::Diff;
use crate::tools::playtest::Playtester;
use crate::tools::playtest::result::{Answer, Playtest as Report};
use crate::tools::scenario::Scenario;

/// Play a whole level on every version: can it be won, and where does it break?
///
/// It exits with 1 if it finds a problem, and with 3 if it finds no win and cannot prove that there is none.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit playtest mylevel.vvvvvv
  v6hit playtest mylevel.zip --save findings --html playtest.html
  v6hit playtest mylevel.zip --record     (later runs then fail on any change)")]
pub(super) struct Playtest {
    /// The versions, as for diff [default: 2.0 to 2.4]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    on: Vec<Target>,

    #[command(flatten)]
    limits: Limits,

    /// Do not rate how hard the stretches between checkpoints are
    #[arg(long)]
    no_difficulty: bool,

    /// List every note, and the findings that are on purpose
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    format: FormatOption,

    /// Write each win, and each finding's strat and picture, into this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    /// Draw the map, with what was reached and the findings
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,

    /// Write one self-contained page, with a map and each finding's run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Save this result beside the level, so that later runs fail if it changes
    #[arg(long, help_heading = RECORD)]
    record: bool,

    /// The file that --record writes, and later runs check [default: NAME.playtest beside the level, if there is one]
    #[arg(long, help_heading = RECORD, value_name = "FILE")]
    intent: Option<PathBuf>,

    #[command(flatten)]
    level: LevelOptions,

    #[command(flatten)]
    start: StartOptions,
}

const MEMORY: u32 = 2000;
const RECORD: &str = "In your own CI";

#[derive(Debug, Args)]
pub(super) struct Limits {
    /// The most time for the whole command
    #[arg(long, value_name = "SECONDS", default_value = "110", value_parser = progress::seconds)]
    time_limit: Duration,

    /// The most memory to use
    #[arg(long, value_name = "MB", default_value_t = MEMORY, value_parser = clap::value_parser!(u32).range(64..))]
    memory: u32,

    #[arg(skip)]
    started: Started,
}

/// When the command line was read.
#[derive(Debug)]
struct Started(Instant);

impl Default for Started {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Limits {
    pub fn of(time_limit: Duration) -> Self {
        Self { time_limit, memory: MEMORY, started: Started::default() }
    }

    /// Explores until the work is done, the time is up or Ctrl-C is pressed.
    pub fn explore(
        &self,
        scenario: &Scenario,
        targets: &[Target],
        record: Option<PlaytestRecord>,
        rates_difficulty: bool,
    ) -> Result<Playtester> {
        // The limit covers reading the level too, and a tenth of it is kept for the report.
        let deadline = progress::Deadline::after((self.time_limit / 10 * 9).saturating_sub(self.started.0.elapsed()));
        // The rest is for the level, the routes and the allocator.
        let for_saves = (u64::from(self.memory) << 20) / 2;
        let mut tester = Playtester::new(scenario, targets, record, for_saves.try_into().unwrap_or(usize::MAX))?;
        let bar = progress::spinner();
        let (goes_on, elapsed) = (|| deadline.stop().is_none(), || deadline.started.elapsed());
        while (if rates_difficulty { tester.work_and_rate(&elapsed, &goes_on) } else { tester.work() }) && goes_on() {
            bar.set_message(tester.progress());
        }
        bar.finish_and_clear();
        Ok(tester)
    }
}

impl Playtest {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let mut strat = self.level.open(disk)?;
        self.start.apply(&mut strat)?;
        let (scenario, targets) = (strat.scenario()?, TargetOptions { on: self.on.clone() }.or(Target::released()));
        let record_file = self.intent.clone().unwrap_or_else(|| strat.level.with_extension("playtest"));
        // The record is read apart from the inputs, because --record is meant to replace it.
        let record_place = if self.record { Disk::default().at(&record_file) } else { disk.at(&record_file) };
        let has_record = record_place.exists() || (self.intent.is_some() && !self.record);
        let mut record = has_record.then(|| PlaytestRecord::open(&record_place)).transpose()?;
        if self.record {
            if examples::is_example(&record_file) {
                bail!("an example has no folder to keep a record in; give --intent FILE");
            }
            disk.check_writable(&record_file)?;
            record = record.map(|old| PlaytestRecord { routes: old.routes, ..PlaytestRecord::default() });
        }
        self.picture.iter().chain(&self.html).try_for_each(|file| disk.check_writable(file))?;
        let folder = self.save.as_ref().map(|folder| disk.output_folder(folder)).transpose()?;

        // A check against a record should be quick, and ratings are not in it.
        let rates_difficulty = record.is_none() && !self.record && !self.no_difficulty;
        let tester = self.limits.explore(&scenario, &targets, record, rates_difficulty)?;
        let report = tester.result()?;
        console::warn_of(&report.provenance);
        console::show(self.format.format, &report, |report| {
            reports::playtest::text(report, &scenario.level, self.all)
        })?;
        if let Some(folder) = folder {
            save(folder, &strat, &scenario, &report)?;
        }
        if let Some((file, target)) = self.picture.as_ref().zip(targets.last()) {
            let rooms: Vec<_> = scenario.level.rooms().map(|room| room.position).collect();
            console::write_png(disk, file, &picture::map::map(&scenario, &rooms, Some(&report), target)?)?;
        }
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::playtest(&strat, &scenario, &report)?.as_bytes())?;
        }
        if self.record {
            console::write(disk, &record_file, tester.record(&report).to_string().as_bytes())?;
            let is_open =
                report.results.iter().any(|result| result.winnable == Answer::Undecided && result.is_cut_short);
            return Ok(Status::unanswered_if(is_open));
        }
        Ok(Status::failed_if(report.has_problems()).max(Status::unanswered_if(report.is_undecided())))
    }
}

fn save(mut folder: OutputFolder, strat: &Strat, scenario: &Scenario, report: &Report) -> Result<()> {
    let mut scenario = scenario.clone();
    scenario.keep_going = true;
    let strat_of = |title: String, inputs: &Inputs, targets: Vec<Target>| -> Result<Strat> {
        let expectations = Diff::new(&scenario, inputs, &targets, false)?.as_expectations();
        Ok(Strat { title, keep_going: true, inputs: Some(inputs.clone()), targets, expectations, ..strat.clone() })
    };
    let wins = report.results.iter().filter_map(|result| Some((result.inputs.as_ref()?, result.target.clone())));
    for (inputs, targets) in grouped(wins) {
        let name =
            targets[targets.len() - 1].short_name().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let win = strat_of("A win".into(), inputs, targets)?;
        console::wrote(&folder.write_strat(&format!("win-{name}.strat"), &win)?);
    }
    for (number, finding) in (1..).zip(&report.findings) {
        let name = format!("{number}-{}", finding.kind);
        if let Some(inputs) = finding.inputs.as_ref().filter(|inputs| inputs.len() > 0) {
            let others = finding.shown_on.iter().filter(|target| !finding.targets.contains(target));
            let targets = finding.targets.iter().chain(others).cloned().collect();
            let shown = strat_of(reports::playtest::heading(finding, &scenario.level), inputs, targets)?;
            console::wrote(&folder.write_strat(&format!("{name}.strat"), &shown)?);
        }
        if let Some(image) = picture::map::finding(&scenario, report, finding)? {
            console::wrote(&folder.write(&format!("{name}.png"), &image.encode()?)?);
        }
    }
    Ok(())
}
