//! What the page shows of a draft. Its runs come at once, and the slower explanation after.

use super::setup::Basis;
use crate::base::text::numbered_lines;
use crate::base::words::without_flags;
use crate::game::keys::Inputs;
use crate::tools::replay::Replay;
use crate::tools::tricks::{TrickUse, tricks_used};
use std::path::PathBuf;

use serde::Serialize;

use super::playback::Playback;
use super::setup::Setup;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Point, RoomPos};
use crate::game::target::Target;
use crate::reports;
use crate::reports::page::report::{Row, Sources};
use crate::reports::page::runs::{Blame, Runs, blames};
use crate::reports::page::views::verdict_rows;
use crate::tools::diff::Diff;
use crate::tools::starts::Starts;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Played {
    setting: Option<Setting>,
    basis: Option<Basis>,
    /// The frames on each line of the inputs.
    lines: Vec<u32>,
    runs: Option<Runs>,
    problem: Option<Problem>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Setting {
    title: String,
    level: PathBuf,
    /// The PNG or folder that replaces every sheet, and those that replace one.
    sprites: Option<PathBuf>,
    sheets: [Option<PathBuf>; 2],
    /// It changes whenever the rooms or their art do.
    atlas: String,
    targets: Vec<Target>,
    room: Option<RoomPos>,
    at: Option<Point>,
    starts: Starts,
    flipped: bool,
    flip_mode: bool,
    keeps_going: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Judgement {
    blames: Vec<Blame>,
    headline: String,
    verdicts: Vec<Row>,
    divergences: Vec<Explained>,
    tricks: Vec<TrickSpan>,
    #[serde(flatten)]
    sources: Sources,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TrickSpan {
    name: String,
    frame: u32,
    last: u32,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Explained {
    frame: u32,
    headline: String,
    why: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Problem {
    is_in_inputs: bool,
    message: String,
}

/// Says all that can be said: a level that lacks its sheet or its start still has a map.
pub(super) fn play(setup: Result<Setup>, inputs: &str, playback: &mut Playback) -> Played {
    let problem =
        |is_in_inputs| move |error: Error| Problem { is_in_inputs, message: without_flags(&error.to_string()) };
    let (mut parsed, mut lines) = (Inputs::default(), Vec::new());
    let read = numbered_lines(inputs).try_for_each(|(number, line)| {
        let before = parsed.len();
        parsed.append_line(line).map(|()| lines.push(parsed.len() - before)).map_err(|error| error.on_line(number))
    });
    let setting = setup.as_ref().ok().map(Setting::of);
    let basis = setup.as_ref().ok().map(|setup| setup.basis.with_inputs(read.is_ok().then_some(&parsed)));
    let runs = setup.and_then(Setup::playable).map_err(problem(false)).and_then(|setup| {
        read.map_err(problem(true))?;
        playback.load(&setup, parsed).map_err(problem(false))
    });
    let (runs, problem) = runs.map_or_else(|problem| (None, Some(problem)), |runs| (Some(runs), None));
    Played { setting, basis, lines, runs, problem }
}

impl Setting {
    fn of(Setup { strat, sheet, scenario, targets, edition, .. }: &Setup) -> Self {
        let begun = targets.last().and_then(|target| scenario.begin(&scenario.loaded(target).ok()?).ok());
        let named_room = strat.start.room.as_ref().and_then(|room| scenario.level.locate(room).ok());
        let own_room = scenario.level.start.map(|start| start.room);
        let room = begun.as_ref().map(|state| state.world.scene.room).or(named_room).or(own_room);
        Self {
            starts: Starts::of(&scenario.level, &strat.start, room),
            title: if strat.title.is_empty() { &scenario.level.title } else { &strat.title }.clone(),
            level: strat.level.clone(),
            sprites: sheet.clone(),
            sheets: strat.sheets.clone(),
            atlas: edition.clone(),
            targets: targets.clone(),
            room,
            at: strat.start.at.or(begun.as_ref().map(|state| state.player.at)),
            flipped: strat.start.flipped,
            flip_mode: strat.start.flip_mode,
            keeps_going: strat.keep_going,
        }
    }
}

pub(super) fn judge(setup: &Setup) -> Result<Judgement> {
    let diff = Diff::new(&setup.scenario, &setup.inputs(), &setup.targets, false)?;
    let divergences = diff.explained().map(|divergence| Explained {
        frame: divergence.frame,
        headline: reports::diff::headline(divergence),
        why: reports::diff::explanation(divergence).join(" "),
    });
    let (headline, verdicts) = match diff.inputs.len() {
        0 => ("Type some inputs, or play it yourself.".into(), Vec::new()),
        _ => (reports::diff::summary(&diff), verdict_rows(&diff)),
    };
    let sources = Sources::new(&diff.provenance, &setup.targets).without_flags();
    // The run that lasts longest has the most to show.
    let longest = diff.results.iter().max_by_key(|result| result.frame);
    let mut tricks = Vec::new();
    if let Some(result) = longest {
        let Replay { loaded, mut run } = Replay::new(&setup.scenario, &result.target)?;
        let span =
            |used: TrickUse| TrickSpan { name: used.trick.to_string(), frame: used.when.frame, last: used.last_frame };
        tricks.extend(tricks_used(&loaded, &mut run, diff.inputs.frames()).into_iter().map(span));
    }
    Ok(Judgement { blames: blames(&diff), headline, verdicts, divergences: divergences.collect(), tricks, sources })
}
