//! One self-contained page, with a map to click through and a frame scrubber.
//!
//! `src/web` draws it, with code that the studio shares. `src/web/types.ts` is generated from the types here.

pub(crate) mod atlas;
mod packed;
pub(crate) mod playtest;
mod private;
pub(crate) mod recording;
pub(crate) mod report;
pub(crate) mod runs;
pub(crate) mod views;

use self::atlas::Atlas;
use self::views::Report;
use crate::base::error::{Error, Result};
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::tools::audit::Audit;
use crate::tools::diff::Diff;
use crate::tools::playtest::result::Playtest;
use crate::tools::scenario::Scenario;
use crate::tools::survey::Survey;

pub(crate) fn diff(strat: &Strat, scenario: &Scenario, diff: &Diff) -> Result<String> {
    let targets: Vec<Target> = diff.results.iter().map(|result| result.target.clone()).collect();
    html(views::diff(strat, scenario, diff)?, scenario, &targets)
}

pub(crate) fn audit(scenario: &Scenario, audit: &Audit, targets: &[Target]) -> Result<String> {
    html(views::audit(scenario, audit, targets)?, scenario, targets)
}

pub(crate) fn survey(strat: &Strat, scenario: &Scenario, survey: &Survey) -> Result<String> {
    html(views::survey(strat, scenario, survey)?, scenario, &survey.targets)
}

pub(crate) fn playtest(strat: &Strat, scenario: &Scenario, playtest: &Playtest) -> Result<String> {
    let targets: Vec<Target> = playtest.results.iter().map(|result| result.target.clone()).collect();
    html(playtest::report(strat, scenario, playtest)?, scenario, &targets)
}

fn html(report: Report, scenario: &Scenario, targets: &[Target]) -> Result<String> {
    let mut report = serde_json::to_value(report).map_err(Error::new)?;
    private::remove(&mut report, &private::folders(scenario, targets)?);
    let atlas = serde_json::to_string(&Atlas::new(scenario, targets)?).map_err(Error::new)?;
    // With every `<` escaped, no text can end the script element.
    let data = format!("{{\"report\":{report},\"atlas\":{atlas}}}").replace('<', "\\u003c");
    let frame = include_str!("../../web/built/report.html");
    let (before, after) = frame.rsplit_once("\"DATA\"").expect("the page has a place for its data");
    Ok([before, &data, after].concat())
}
