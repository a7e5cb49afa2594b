use std::path::PathBuf;

use clap::Args;

use super::options::{FormatOption, RunOptions, TargetOptions, needed_inputs};
use super::{Status, console, progress};
use crate::base::error::{Result, bail};
use crate::base::files::Place;
use crate::disk::Disk;
use crate::formats::campaign;
use crate::formats::strat::Strat;
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::reports::picture::{self, room::Backdrops};
use crate::reports::terminal::Terminal;
use crate::reports::{self};
use crate::tools::diff::Diff as Comparison;
use crate::tools::diff::suite::Suite;
use crate::tools::film::Film;
use crate::tools::scenario::Scenario;

/// Play inputs on every version, and show where they differ and why
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit diff example:hidden-halo
  v6hit diff level.vvvvvv --room 3,1 --at 40,161 --inputs \"12R 1RF 30R\"
  v6hit diff VVVVVV --room Vertigo --at 300,40 --inputs route.ltm --html vertigo.html
  v6hit diff my-strats                 (a folder of strat files gives one table)")]
pub(super) struct Diff {
    #[command(flatten)]
    targets: TargetOptions,

    /// Exit with 1 if the versions differ on any frame
    #[arg(long)]
    exit_code: bool,

    /// Play on through deaths and respawns
    #[arg(long)]
    keep_going: bool,

    /// List the frames on which the player passed through solid pixels and touched none
    #[arg(long, alias = "tunneling")]
    tunnelling: bool,

    #[command(flatten)]
    format: FormatOption,

    /// Save the run as a strat file that expects these outcomes
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    run: RunOptions,

    /// Draw the rooms with their hitboxes and each version's path
    #[arg(long, value_name = "PNG", help_heading = PICTURES)]
    picture: Option<PathBuf>,

    /// Draw the fatal frame, magnified
    #[arg(long, value_name = "PNG", help_heading = PICTURES)]
    still: Option<PathBuf>,

    /// Animate the versions side by side
    #[arg(long, value_name = "GIF", help_heading = PICTURES)]
    animation: Option<PathBuf>,

    /// Write one self-contained page, with a map and a frame scrubber
    #[arg(long, value_name = "FILE", help_heading = PICTURES)]
    html: Option<PathBuf>,
}

const PICTURES: &str = "Pictures";

impl Diff {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let place = disk.at(&self.run.level.path);
        if place.is_folder() && campaign::Checkout::find(&place).is_none() && !self.run.has_inputs() {
            return self.execute_folder(&place);
        }
        let mut strat = self.run.open(disk)?;
        self.play_through_deaths(&mut strat);
        let (scenario, inputs) = (strat.scenario()?, needed_inputs(&strat)?);
        let targets = self.targets.or(strat.default_targets());
        let mut diff = Comparison::new(&scenario, inputs, &targets, self.tunnelling)?;
        diff.hold_to(&strat.expectations);
        self.outputs().try_for_each(|path| disk.check_writable(path))?;
        console::warn_of(&diff.provenance);
        console::show(self.format.format, &diff, reports::diff::text)?;

        if let Some(file) = &self.save {
            Strat {
                targets: self.targets.or(strat.targets.clone()),
                expectations: diff.as_expectations(),
                ..strat.clone()
            }
            .save(disk, file)?;
            console::wrote(file);
        }
        self.draw(disk, &scenario, &diff, &targets)?;
        if let Some(file) = &self.html {
            console::write(disk, file, reports::page::diff(&strat, &scenario, &diff)?.as_bytes())?;
        }
        Ok(self.status([(&diff, !strat.expectations.is_empty())].into_iter()))
    }

    /// What a strat expects of a run that stops at a death does not hold for one that goes on.
    fn play_through_deaths(&self, strat: &mut Strat) {
        if self.keep_going && !std::mem::replace(&mut strat.keep_going, true) {
            strat.targets = strat.default_targets();
            strat.expectations.clear();
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.save, &self.picture, &self.still, &self.animation, &self.html].into_iter().flatten()
    }

    fn draw(&self, disk: &Disk, scenario: &Scenario, diff: &Comparison, targets: &[Target]) -> Result<()> {
        match (&self.still, self.still.as_ref().and_then(|_| picture::run::still(diff))) {
            (Some(file), Some(image)) => console::write_png(disk, file, &image)?,
            (Some(file), None) => {
                console::warn(format_args!("no enemy kills on any version, so {} was not written", file.display()))
            }
            (None, _) => {}
        }
        if self.picture.is_none() && self.animation.is_none() {
            return Ok(());
        }
        let (films, mut backdrops) = (Film::of_diff(scenario, diff)?, Backdrops::new(scenario, targets));
        if let Some(file) = &self.picture {
            console::write_png(disk, file, &picture::run::paths(scenario, diff, &films, &mut backdrops)?)?;
        }
        if let Some(file) = &self.animation {
            let bar = progress::counter("frames drawn");
            let report = |done: usize, all: usize| {
                bar.set_length(all as u64);
                bar.set_position(done as u64);
            };
            let gif = picture::animation::gif(scenario, diff, &films, &mut backdrops, report);
            bar.finish_and_clear();
            console::write(disk, file, &gif?)?;
        }
        Ok(())
    }

    fn execute_folder(&self, folder: &Place) -> Result<Status> {
        if self.outputs().next().is_some() {
            bail!("--save, --html and the pictures need one strat, not a folder");
        }
        let suite = Suite::run(folder, &self.targets.or(Vec::new()), self.tunnelling, |strat| {
            self.play_through_deaths(strat);
            self.run.apply(strat)
        })?;
        suite.diffs().for_each(|diff| console::warn_of(&diff.provenance));
        console::show(self.format.format, &suite, |suite| {
            let mut out = Terminal::default();
            reports::diff::suite_text(suite, &mut out);
            out
        })?;
        let diffs = suite.strats.iter().filter_map(|entry| Some((entry.diff.as_ref()?, entry.expectations > 0)));
        Ok(if suite.has_errors() { Status::BadInput } else { self.status(diffs) })
    }

    /// Takes each diff with whether its strat expects anything. An `unmodelled` that was expected is an answer.
    fn status<'a>(&self, diffs: impl Iterator<Item = (&'a Comparison, bool)>) -> Status {
        let status = |(diff, has_expectations): (&Comparison, bool)| {
            if !diff.meets_expectations() || (self.exit_code && !diff.same) {
                Status::Failed
            } else if !has_expectations && diff.outcomes().any(|(_, outcome, _)| outcome == Outcome::Unmodelled) {
                Status::NoAnswer
            } else {
                Status::Answered
            }
        };
        diffs.map(status).max().unwrap_or(Status::Answered)
    }
}
