//! What is being played, on every target at once, and where in it the viewer stands.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::error::Result;
use crate::base::limits;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::LoadedLevel;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::reports;
use crate::reports::picture::room::Backdrops;
use crate::tools::diff::Diff;
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;
use crate::tools::seek::SeekableRun;

/// Reads the command line's files again.
type Open<'a> = &'a dyn Fn() -> Result<(Vec<Target>, Strat)>;

/// All that comes from files.
pub(super) struct Loaded {
    strat: Strat,
    pub scenario: Scenario,
    pub targets: Vec<Target>,
    pub loaded_levels: Vec<LoadedLevel>,
    pub backdrops: Backdrops,
    warnings: Vec<String>,
    /// One for each target.
    pub runs: Vec<SeekableRun>,
}

impl Loaded {
    fn new(open: Open) -> Result<Self> {
        let (targets, strat) = open()?;
        let scenario = strat.scenario()?;
        let loaded_levels = scenario.loaded_on_each(&targets)?;
        let start = |loaded| Ok(SeekableRun::new(Run { keep_going: true, ..Run::new(&scenario, loaded)? }));
        let runs = loaded_levels.iter().map(start).collect::<Result<_>>()?;
        let (backdrops, provenance) = (Backdrops::new(&scenario, &targets), scenario.provenance(&targets)?);
        Ok(Self {
            strat,
            scenario,
            targets,
            loaded_levels,
            backdrops,
            warnings: [provenance.warnings, provenance.notes].concat(),
            runs,
        })
    }
}

pub(crate) struct Session<'a> {
    disk: &'a Disk,
    open: Open<'a>,
    save_to: Option<PathBuf>,
    stamps: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    pub(super) loaded: Loaded,
    pub(super) keys: Vec<Keys>,
    pub(super) frame: usize,
    /// Something has been recorded since the last save.
    pub(super) is_unsaved: bool,
}

fn stamps(disk: &Disk) -> Vec<(PathBuf, Option<(SystemTime, u64)>)> {
    let stamp =
        |file: &Path| std::fs::metadata(file).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
    disk.inputs().into_iter().map(|file| (stamp(&file), file)).map(|(stamp, file)| (file, stamp)).collect()
}

impl<'a> Session<'a> {
    pub fn new(disk: &'a Disk, open: Open<'a>, save_to: Option<PathBuf>) -> Result<Self> {
        let loaded = Loaded::new(open)?;
        save_to.iter().try_for_each(|file| disk.check_writable(file))?;
        let keys = loaded.strat.inputs.clone().unwrap_or_default().frames().to_vec();
        Ok(Self { disk, open, save_to, stamps: stamps(disk), loaded, keys, frame: 0, is_unsaved: false })
    }

    pub fn warnings(&self) -> &[String] {
        &self.loaded.warnings
    }

    /// Goes to a frame, or as near as the inputs allow.
    pub(super) fn seek(&mut self, frame: usize) {
        self.frame = frame.min(self.keys.len());
        for (run, loaded) in self.loaded.runs.iter_mut().zip(&self.loaded.loaded_levels) {
            run.seek(loaded, &self.keys[..self.frame]);
        }
    }

    /// Each target's run, at the present frame.
    pub(super) fn runs(&self) -> Vec<&Run> {
        self.loaded.runs.iter().map(|seekable| &seekable.run).collect()
    }

    /// Plays one frame with these keys, in place of all that came after this one.
    pub(super) fn record(&mut self, keys: Keys) {
        if self.frame < limits::FRAMES as usize {
            self.keys.truncate(self.frame);
            self.loaded.runs.iter_mut().for_each(SeekableRun::forget_the_rest);
            self.keys.push(keys);
            self.is_unsaved = true;
            self.seek(self.frame + 1);
        }
    }

    fn diff(&self) -> Result<Diff> {
        Diff::new(&self.loaded.scenario, &self.keys.iter().copied().collect(), &self.loaded.targets, false)
    }

    /// Goes to the next frame on which targets part, or round to the first, and says why they do.
    pub(super) fn jump_to_parting(&mut self) -> Result<String> {
        let diff = self.diff()?;
        let Some(divergence) = diff
            .divergences
            .iter()
            .find(|divergence| divergence.frame as usize > self.frame)
            .or(diff.divergences.first())
        else {
            return Ok(reports::diff::summary(&diff));
        };
        self.seek(divergence.frame as usize);
        Ok(reports::diff::headline(divergence))
    }

    pub(super) fn save(&mut self) -> Result<String> {
        self.disk.forget_written();
        let fresh = || (1..).map(|number| PathBuf::from(format!("played-{number}.strat"))).find(|file| !file.exists());
        let file = self.save_to.clone().or_else(fresh).unwrap_or_default();
        let inputs: Inputs = self.keys.iter().copied().collect();
        Strat { inputs: Some(inputs), expectations: self.diff()?.as_expectations(), ..self.loaded.strat.clone() }
            .save(self.disk, &file)?;
        self.is_unsaved = false;
        Ok(format!("Saved {} frames to {}", self.keys.len(), file.display()))
    }

    /// Loads everything again if any file has changed. A file that no longer reads leaves the session as it was.
    pub(super) fn reload_if_changed(&mut self) -> Option<Result<String>> {
        let (old, new) = (std::mem::take(&mut self.stamps), stamps(self.disk));
        let has_changed = old.iter().any(|stamp| !new.contains(stamp));
        self.stamps = new;
        has_changed.then(|| {
            let loaded = Loaded::new(self.open)?;
            // New inputs in the file are taken, unless that would lose a recording.
            if loaded.strat.inputs != self.loaded.strat.inputs && !self.is_unsaved {
                self.keys = loaded.strat.inputs.clone().unwrap_or_default().frames().to_vec();
            }
            self.loaded = loaded;
            self.seek(self.frame);
            Ok("Reloaded".into())
        })
    }
}
