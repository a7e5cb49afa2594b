//! The files that a strat can be downloaded as.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::draft::Draft;
use super::setup::Setup;
use super::{Host, Progress};
use crate::base::error::{Result, bail};
use crate::formats::libtas;
use crate::formats::strat::Strat;
use crate::reports::picture::animation::gif;
use crate::reports::picture::room::Backdrops;
use crate::reports::trace::{Csv, TraceFormat};
use crate::tools::diff::Diff;
use crate::tools::film::Film;
use crate::tools::replay::Replay;

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Export {
    Strat,
    Movie,
    Animation,
    /// Every frame on the last of the strat's targets, as `run --format csv` prints it.
    Table,
}

pub(super) fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub(super) fn file(draft: &Draft, setup: &Setup, kind: Export, host: &dyn Host) -> Result<Vec<u8>> {
    let (Setup { strat, scenario, targets, .. }, inputs) = (setup, setup.inputs());
    let (Some(target), 1..) = (targets.last(), inputs.len()) else { bail!("the inputs hold no frames") };
    let diff = || Diff::new(scenario, &inputs, targets, false);
    match kind {
        Export::Strat => Ok(draft.text_of(Strat { expectations: diff()?.as_expectations(), ..strat.clone() }).into()),
        Export::Movie => libtas::write_movie(&inputs, 1),
        Export::Animation => {
            let diff = diff()?;
            let report = |done, all| host.tell(&Progress::of(format!("Drawing frame {done} of {all}…")));
            gif(scenario, &diff, &Film::of_diff(scenario, &diff)?, &mut Backdrops::new(scenario, targets), report)
        }
        Export::Table => {
            let (mut replay, mut table) = (Replay::new(scenario, target)?, Vec::new());
            Csv.begin(&mut table, &Default::default())?;
            for &keys in inputs.frames() {
                if !replay.step(keys) {
                    break;
                }
                Csv.frame(&mut table, &replay.frame(), keys)?;
            }
            Ok(table)
        }
    }
}
