//! A folder of strats, each held to its expected outcomes.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::files::{Place, examples};
use crate::base::parallel;
use crate::formats::strat::{self, Strat};
use crate::game::target::Target;
use crate::tools::diff::Diff;

#[derive(Debug, Serialize)]
pub(crate) struct Suite {
    pub strats: Vec<SuiteRow>,
}

#[derive(Debug, Serialize)]
pub(crate) struct SuiteRow {
    /// The path below the folder.
    pub strat: String,
    /// Why the strat could not be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub expectations: usize,
    #[serde(flatten)]
    pub diff: Option<Diff>,
}

impl SuiteRow {
    pub fn run(
        file: &Place,
        name: String,
        targets: &[Target],
        finds_tunnels: bool,
        adjust: impl Fn(&mut Strat) -> Result<()>,
    ) -> Self {
        let mut expectations = 0;
        let diff = Strat::open_or_wrap(file).and_then(|mut strat| {
            adjust(&mut strat)?;
            expectations = strat.expectations.len();
            let targets = if targets.is_empty() { strat.default_targets() } else { targets.to_vec() };
            let mut diff = Diff::new(&strat.scenario()?, &strat.inputs.unwrap_or_default(), &targets, finds_tunnels)?;
            diff.hold_to(&strat.expectations);
            Ok(diff)
        });
        Self { strat: name, error: diff.as_ref().err().map(Error::to_string), expectations, diff: diff.ok() }
    }

    /// Each way in which the run is not what the strat expects.
    pub fn surprises(&self) -> Vec<String> {
        let results = self.diff.iter().flat_map(|diff| &diff.results);
        let surprise = |result: &super::Ending| {
            let expected = result.expected_instead.as_ref()?;
            let cause = result.cause.as_ref().map_or(String::new(), |cause| format!(" ({cause})"));
            Some(format!(
                "{}: expected {expected}, got {} frame {} room {}{cause}",
                result.target, result.outcome, result.frame, result.room
            ))
        };
        results.filter_map(surprise).collect()
    }
}

impl Suite {
    /// Runs every strat. `adjust` applies the command line to each. With no `targets`, each strat uses its own.
    pub fn run(
        folder: &Place,
        targets: &[Target],
        finds_tunnels: bool,
        adjust: impl Fn(&mut Strat) -> Result<()> + Sync,
    ) -> Result<Self> {
        let files = strat::find_all(folder)?;
        if files.is_empty() {
            return Err(Error::new("this folder holds no .strat files, and is not a checkout of the game's source")
                .in_file(folder));
        }
        let entry = |file: &Place| {
            let name = file
                .path
                .strip_prefix(examples::expand(&folder.path))
                .unwrap_or(&file.path)
                .display()
                .to_string()
                .replace('\\', "/");
            SuiteRow::run(file, name, targets, finds_tunnels, &adjust)
        };
        Ok(Self { strats: parallel::map(&files, entry) })
    }

    pub fn diffs(&self) -> impl Iterator<Item = &Diff> {
        self.strats.iter().filter_map(|entry| entry.diff.as_ref())
    }

    pub fn has_errors(&self) -> bool {
        self.strats.iter().any(|entry| entry.error.is_some())
    }
}
