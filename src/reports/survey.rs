//! `survey` as text.

use super::terminal::{BAD, Terminal, plain, styled};
use crate::base::words::{count, grouped, list};
use crate::tools::solve::{Solution, Verdict};
use crate::tools::survey::{Crossing, Survey};

pub(super) fn result(result: &Solution) -> String {
    match (result.verdict, result.frames) {
        (Verdict::Optimal, Some(frames)) => frames.to_string(),
        (Verdict::Impossible, _) => "impossible".into(),
        (_, Some(frames)) => format!("{} to {frames}", result.lower_bound),
        (_, None) => format!("{} or more", result.lower_bound),
    }
}

pub(super) fn cost(crossing: &Crossing) -> String {
    match crossing.frames_lost {
        None => "feasibility".into(),
        Some(0) => "undecided".into(),
        Some(frames) => count(frames, "frame"),
    }
}

pub(super) fn way(crossing: &Crossing) -> String {
    let flipped = if crossing.flipped { " flipped" } else { "" };
    format!(
        "{} at {}{flipped}, to {} {}..{}",
        crossing.from.name(),
        crossing.at,
        crossing.to.side.name(),
        crossing.to.span[0],
        crossing.to.span[1]
    )
}

pub(super) fn summary(survey: &Survey) -> Vec<String> {
    let rooms =
        |crossings: &[Crossing]| count(grouped(crossings.iter().map(|crossing| (crossing.room, ()))).len(), "room");
    let all = survey.findings.len() + survey.alike + survey.undecided.len();
    let mut lines = vec![format!(
        "{} in {}, with no deaths and up to {} frames: {} proved to differ (in {}), {} proved alike, {} undecided (in {}).",
        count(all, "crossing"),
        count(survey.rooms_searched, "room"),
        survey.max_frames,
        survey.findings.len(),
        rooms(&survey.findings),
        survey.alike,
        survey.undecided.len(),
        rooms(&survey.undecided),
    )];
    lines.extend((survey.rooms_skipped > 0).then(|| {
        format!(
            "Not searched: {} with nothing that these targets treat differently.",
            count(survey.rooms_skipped, "room")
        )
    }));
    let closed = &survey.rooms_without_crossing;
    lines.extend((!closed.is_empty()).then(|| {
        format!(
            "Not searched: {} with fewer than two openings: {}.",
            count(closed.len(), "room"),
            closed.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        )
    }));
    lines
}

/// Shows the largest finding for each pair of openings, up to `most`.
pub(crate) fn text(survey: &Survey, most: usize) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&survey.provenance);
    let groups = grouped(survey.findings.iter().map(|finding| ((finding.room, finding.from, finding.to), finding)));
    if !groups.is_empty() {
        out.heading("Where the best time, in frames, depends on the target");
        let names: Vec<String> = survey.targets.iter().map(ToString::to_string).collect();
        let headings: Vec<&str> = ["differs in", "room", "crossing"]
            .into_iter()
            .chain(names.iter().map(String::as_str))
            .chain(["like it"])
            .collect();
        let row = |(_, alike): &(_, Vec<&Crossing>)| {
            let first = alike[0];
            let lead = [styled(BAD, cost(first)), plain(format!("{} {}", first.room, first.name)), plain(way(first))];
            let others = if alike.len() > 1 { format!("{} more", alike.len() - 1) } else { String::new() };
            lead.into_iter().chain(first.results.iter().map(result).map(plain)).chain([plain(others)]).collect()
        };
        out.table(&headings, groups.iter().take(most).map(row));
        if groups.len() > most {
            out.say(
                2,
                format!(
                    "and {} more pairs of openings; --top, --format json and --html show them",
                    groups.len() - most
                ),
            );
        }
    }
    if !survey.undecided.is_empty() {
        out.heading("Undecided; more --effort may settle them");
        let rooms = grouped(survey.undecided.iter().map(|crossing| ((crossing.room, &crossing.name), ())));
        out.say(2, list(rooms.iter().map(|((room, name), crossings)| format!("{room} {name} ({})", crossings.len()))));
    }
    out.gap();
    summary(survey).iter().for_each(|line| out.say(0, line));
    if survey.findings.iter().flat_map(|finding| &finding.results).any(|result| !result.assumes.is_empty()) {
        out.say(0, "Some findings hold only for routes that avoid something unmodelled, which --format json lists under `assumes`.");
    }
    out.notes(&survey.provenance);
    out
}
