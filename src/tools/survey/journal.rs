//! The crossings that a survey has finished, as lines that a later one can go on from.
//!
//! The first line is `v6hit survey-journal 1` and a digest of the question. Each other is one crossing in JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::game::target::Target;
use crate::search::core::budget::Stop;
use crate::tools::solve::solution::{Solution, Verdict};

#[derive(Serialize, Deserialize)]
struct Line {
    crossing: usize,
    results: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    verdict: Verdict,
    inputs: Option<String>,
    lower_bound: u32,
    assumes: Vec<String>,
    stopped_by: Option<Stop>,
    doubts: Vec<String>,
}

pub(crate) fn heading(question: u64) -> String {
    format!("v6hit survey-journal 1 {question:016x}\n")
}

pub(super) fn line(crossing: usize, results: &[Solution]) -> String {
    let keep = |result: &Solution| {
        let Solution { verdict, inputs, lower_bound, assumes, stopped_by, doubts, .. } = result.clone();
        Kept { verdict, inputs: inputs.map(|inputs| inputs.to_string()), lower_bound, assumes, stopped_by, doubts }
    };
    // It starts on a line of its own even after one that was cut off.
    format!("\n{}", serde_json::json!(Line { crossing, results: results.iter().map(keep).collect() }))
}

/// What a journal of this question holds. A line that cannot be read is only a crossing to solve again.
pub(super) fn read(text: &str, question: u64, targets: &[Target], max_frames: u32) -> BTreeMap<usize, Vec<Solution>> {
    let restore = |(kept, target): (Kept, &Target)| {
        let Kept { verdict, inputs, lower_bound, assumes, stopped_by, doubts } = kept;
        let inputs: Option<crate::game::keys::Inputs> = inputs.map(|inputs| inputs.parse()).transpose().ok()?;
        let frames = inputs.as_ref().map(|inputs| inputs.len());
        Some(Solution {
            verdict,
            frames,
            inputs,
            lower_bound,
            assumes,
            stopped_by,
            doubts,
            ..Solution::undecided(target, max_frames)
        })
    };
    let lines = text.strip_prefix(&heading(question)).unwrap_or_default().lines();
    let lines = lines
        .filter_map(|line| serde_json::from_str::<Line>(line).ok())
        .filter(|line| line.results.len() == targets.len());
    lines
        .filter_map(|line| {
            Some((line.crossing, line.results.into_iter().zip(targets).map(restore).collect::<Option<_>>()?))
        })
        .collect()
}
