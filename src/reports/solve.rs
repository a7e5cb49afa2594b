//! `solve` as text.

use super::terminal::{BAD, Cell, GOOD, STRONG, Terminal, UNSURE, plain, styled};
use crate::base::words::{count, grouped, list};
use crate::search::budget::Stop;
use crate::tools::solve::{Solution, Solutions, Verdict};

pub(super) fn verdict(verdict: Verdict) -> Cell {
    match verdict {
        Verdict::Optimal => styled(GOOD, "optimal"),
        Verdict::Impossible => styled(BAD, "impossible"),
        Verdict::Found => styled(UNSURE, "found"),
        Verdict::Undecided => styled(UNSURE, "undecided"),
    }
}

fn detail(result: &Solution, max_frames: u32) -> String {
    let why = match result.stopped_by {
        Some(Stop::Time) => "the time ran out",
        Some(Stop::Memory) => "the memory ran out",
        Some(Stop::Work) => "the effort ran out",
        Some(Stop::Interrupt) => "interrupted",
        None => "the run leaves the model before the search can start",
    };
    let bound = format!("at least {} are needed; {why}", result.lower_bound);
    match (result.verdict, result.frames) {
        (Verdict::Found, Some(frames)) => format!("{}, not proved best: {bound}", count(frames, "frame")),
        (_, Some(frames)) => count(frames, "frame"),
        (Verdict::Impossible, _) => format!("no route of up to {} exists", count(max_frames, "frame")),
        _ => format!("no route found, and none ruled out beyond this: {bound}"),
    }
}

pub(crate) fn text(solutions: &Solutions) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&solutions.provenance);
    out.fact("Route", format!("from room {} to {}", solutions.start, solutions.goal));
    let hands = solutions.hands;
    let bounds = [
        Some(format!("up to {}", count(solutions.max_frames, "frame"))),
        (!solutions.within.is_empty()).then(|| {
            format!("within {}", solutions.within.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and "))
        }),
        Some(if solutions.allows_deaths { "deaths allowed" } else { "no deaths" }.to_owned()),
        (hands.min_hold > 1).then(|| format!("keys held for {} frames or more", hands.min_hold)),
        hands.max_changes.map(|changes| format!("at most {}", count(changes, "key change"))),
        hands.no_left_right.then(|| "never left with right".to_owned()),
    ];
    out.fact("Bounds", list(bounds.into_iter().flatten()));
    out.gap();
    let row = |result: &Solution| {
        vec![styled(STRONG, &result.target), verdict(result.verdict), plain(detail(result, solutions.max_frames))]
    };
    out.table(&[], solutions.results.iter().map(row));

    let routes = solutions
        .results
        .iter()
        .filter_map(|result| Some((result.inputs.as_ref().filter(|inputs| inputs.len() > 0)?, &result.target)));
    for (inputs, targets) in grouped(routes) {
        out.heading(format!("Inputs for {}", list(targets)));
        out.say(2, inputs);
    }
    let assumptions = solutions
        .results
        .iter()
        .filter(|result| !result.assumes.is_empty())
        .map(|result| (&result.assumes, &result.target));
    for (assumes, targets) in grouped(assumptions) {
        const MOST: usize = 12;
        out.heading(format!("The verdict on {} holds for routes that avoid what is not modelled", list(targets)));
        assumes.iter().take(MOST).for_each(|event| out.say(2, event));
        if assumes.len() > MOST {
            out.say(2, format!("and {} more, which --format json lists", assumes.len() - MOST));
        }
    }
    out.notes(&solutions.provenance);
    out
}
