//! One self-contained page, with a map to click through and a frame scrubber.
//!
//! `web/data.d.ts` documents the data, and the rest of `web` draws it. The studio shares both. That code is JavaScript
//! with its types in comments, checked as strictly as the studio's TypeScript, so that building v6hit needs no Node.

pub(crate) mod atlas;
pub(crate) mod footage;
mod packed;
pub(crate) mod playtest;
mod private;
pub(crate) mod reel;
pub(crate) mod report;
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

/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("web/dom.js"),
    include_str!("web/packed.js"),
    include_str!("web/scenery.js"),
    include_str!("web/screen.js"),
    include_str!("web/player.js"),
    include_str!("web/map.js"),
    include_str!("web/report.js"),
    include_str!("web/page.js"),
];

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
    // The modules become one, which needs no imports.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let frame = include_str!("web/page.html").replacen("/* STYLE */", include_str!("web/look.css"), 1).replacen(
        "/* SCRIPT */",
        &script,
        1,
    );
    let (before, after) = frame.rsplit_once("\"DATA\"").expect("the page has a place for its data");
    Ok([before, &data, after].concat())
}
