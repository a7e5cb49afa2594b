//! `solve` as text.

use super::terminal::{BAD, Cell, FAINT, GOOD, STRONG, Terminal, UNSURE, plain, styled};
use super::{ways, window};
use crate::base::limits;
use crate::base::words::{count, grouped, list};
use crate::search::core::budget::Stop;
use crate::tools::solve::solution::{Solution, Solutions, Split, Verdict};

/// A route through fewer rooms than this needs no table of them.
const FEWEST_SPLITS: usize = 4;

pub(super) fn verdict(verdict: Verdict) -> Cell {
    match verdict {
        Verdict::Optimal => styled(GOOD, "optimal"),
        Verdict::Impossible => styled(BAD, "impossible"),
        Verdict::Found => styled(UNSURE, "found"),
        Verdict::Undecided => styled(UNSURE, "undecided"),
    }
}

pub(super) fn stop_reason(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "the time ran out",
        Stop::Memory => "the memory ran out",
        Stop::Work => "the effort ran out",
        Stop::Interrupt => "interrupted",
    }
}

/// What the verdict rests on, besides the bounds that every target shares.
fn conditions(result: &Solution, [opening, ending]: [u32; 2]) -> String {
    let kept = match (result.opening_frames, result.frames) {
        (0, _) => None,
        (kept, Some(frames)) if kept == frames => {
            Some(format!("as the opening inputs give it: they arrive after {kept} of their {opening} frames"))
        }
        (kept, _) if kept < opening => {
            Some(format!("since the opening inputs end after {kept} of their {opening} frames"))
        }
        (kept, _) => Some(format!("after a fixed opening of {}", count(kept, "frame"))),
    };
    let avoided = match result.assumptions().0 {
        [] => None,
        [only] => Some(format!("among routes that avoid {only}")),
        all => Some(format!("among routes that avoid the {} things listed below", all.len())),
    };
    let ending = (ending > 0).then(|| format!("with the last {} kept", count(ending, "frame")));
    let premises = result.assumptions().1.join(", and that ");
    let premises = (!premises.is_empty()).then(|| format!("assuming that {premises}"));
    let without = (!result.without.is_empty()).then(|| format!("among routes without {}", list(&result.without)));
    [without, kept, ending, avoided, premises].into_iter().flatten().map(|condition| format!(", {condition}")).collect()
}

pub(crate) fn detail(result: &Solution, fixed_frames: [u32; 2]) -> String {
    let why = result.stopped_by.map(|stop| format!("; {}", stop_reason(stop)));
    let (bound, conditions) = (format!("at least {} are needed", result.lower_bound), conditions(result, fixed_frames));
    let Some(frames) = result.frames else {
        let why =
            why.or(result.contradiction.as_ref().map(|_| "; the answer was withdrawn, as the warning says".into()));
        let why = why.unwrap_or("; the run leaves the model before the search can start".into());
        return match result.verdict {
            Verdict::Impossible => {
                format!("no route of up to {} exists{conditions}", count(result.max_frames, "frame"))
            }
            _ if let Some(detail) = ways::detail(result) => detail,
            _ => format!("no route found, and none ruled out beyond this: {bound}{conditions}{why}"),
        };
    };
    let gain = result.frames_before.map(|before| match before.checked_sub(frames) {
        Some(0) => ", as many as the given route".into(),
        Some(saved) => format!(", {saved} fewer than the given route"),
        None => format!(", {} more than the given route", frames - before),
    });
    let ease = ways::detail(result).map(|detail| format!("; {detail}"));
    let clock = result.time.as_ref().map_or(String::new(), |time| format!(" ({time} on the clock)"));
    let length = format!("{}{clock}{}", count(frames, "frame"), gain.unwrap_or_default());
    let proof = match result.verdict {
        Verdict::Found if result.lower_bound > 1 => format!(", not proved best: {bound}"),
        Verdict::Found => ", not proved best".into(),
        _ => String::new(),
    };
    format!("{length}{proof}{conditions}{}{}", why.unwrap_or_default(), ease.unwrap_or_default())
}

fn splits(out: &mut Terminal, splits: &[Split], targets: &str) {
    let room = |split: &Split| plain(format!("{} {}", split.room, split.name));
    let (is_compared, is_bounded) =
        (splits.iter().any(|it| it.frames_before.is_some()), splits.iter().any(|it| it.least.is_some()));
    if !is_compared && splits.len() < FEWEST_SPLITS {
        return;
    }
    let loss =
        |more: u32, fewer: u32| styled(if more > fewer { BAD } else { FAINT }, i64::from(more) - i64::from(fewer));
    let mut total = 0;
    let row = |split: &Split| {
        total += split.frames;
        let own = match split.frames_before.filter(|_| is_compared) {
            Some(before) => vec![plain(before), plain(split.frames), loss(before, split.frames)],
            None => vec![plain(split.frames), plain(total)],
        };
        let bound = split.least.into_iter().flat_map(|least| [plain(least), loss(split.frames, least)]);
        [room(split)].into_iter().chain(own).chain(bound).collect::<Vec<_>>()
    };
    let (title, headings) = match is_compared {
        true => ("Where the given route loses frames", &["room", "given", "now", "loses"][..]),
        false => ("Room by room", &["room", "frames", "in all"][..]),
    };
    out.heading(format!("{title} on {targets}"));
    out.table(
        &[headings, if is_bounded { &["bound", "in doubt"] } else { &[] }].concat(),
        splits.iter().map(row).collect::<Vec<_>>(),
    );
    if is_bounded {
        out.say(2, "The bound column is each room's share of a lower bound that leaves out the enemies. Look for savings where most frames are in doubt.");
    }
}

pub(crate) fn text(solutions: &Solutions) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&solutions.provenance);
    let via = solutions.via.iter().map(|place| format!(" by way of {place},")).collect::<String>();
    out.fact("Route", format!("from room {}{via} to {}", solutions.start, solutions.goal));
    let hands = solutions.hands;
    let bounds = [
        (solutions.max_frames < limits::FRAMES).then(|| format!("up to {}", count(solutions.max_frames, "frame"))),
        (!solutions.within.is_empty()).then(|| {
            format!("within {}", solutions.within.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and "))
        }),
        (!solutions.avoid.is_empty()).then(|| format!("clear of {}", solutions.avoid.join(" and "))),
        Some(if solutions.allows_deaths { "deaths allowed" } else { "no deaths" }.to_owned()),
        (hands.min_hold > 1).then(|| format!("keys held for {} frames or more", hands.min_hold)),
        hands.max_changes.map(|changes| format!("at most {}", count(changes, "key change"))),
        hands.no_left_right.then(|| "never left with right".to_owned()),
    ];
    out.fact("Bounds", list(bounds.into_iter().flatten()));
    out.gap();
    let row = |result: &Solution| {
        vec![styled(STRONG, &result.target), verdict(result.verdict), plain(detail(result, solutions.fixed_frames))]
    };
    out.table(&[], solutions.results.iter().map(row));

    ways::text(&mut out, &solutions.results);
    let routes = solutions.results.iter().filter(|result| result.ways.is_empty()).filter_map(|result| {
        let inputs = result.inputs.as_ref().filter(|inputs| inputs.len() > 0)?;
        Some(((inputs, &result.splits, &result.tricks), &result.target))
    });
    for ((inputs, rooms, tricks), targets) in grouped(routes) {
        splits(&mut out, rooms, &list(&targets));
        window::list_tricks(&mut out, tricks, &list(&targets));
        out.heading(format!("Inputs for {}", list(targets)));
        out.say(2, inputs);
    }
    let assumptions = solutions
        .results
        .iter()
        .map(|result| (result.assumptions().0, &result.target))
        .filter(|(avoided, _)| !avoided.is_empty());
    for (assumes, targets) in grouped(assumptions) {
        const MOST: usize = 12;
        out.heading(format!(
            "The verdict on {} holds for routes that avoid these, which the model or the proof does not cover",
            list(targets)
        ));
        assumes.iter().take(MOST).for_each(|event| out.say(2, event));
        if assumes.len() > MOST {
            out.say(2, format!("and {} more, which --format json lists", assumes.len() - MOST));
        }
    }
    out.notes(&solutions.provenance);
    out
}
