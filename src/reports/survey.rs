//! `survey` as text.

use super::command;
use super::terminal::{BAD, Terminal, plain, styled};
use crate::base::words::{count, grouped, list};
use crate::formats::strat::Strat;
use crate::tools::solve::solution::{Solution, Verdict};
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
    let all = survey.findings.len()
        + survey.alike
        + survey.alike_if_avoided.len()
        + survey.undecided.len()
        + survey.not_tried;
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
    lines.extend((!survey.alike_if_avoided.is_empty()).then(|| {
        let avoided = survey.alike_if_avoided.iter().flat_map(|crossing| &crossing.results).flat_map(|result| &result.assumes);
        let avoided = grouped(avoided.map(|event| (event, ())));
        let more = if avoided.len() > 1 { format!(" and {} more", avoided.len() - 1) } else { String::new() };
        format!(
            "Not proved alike: {} (in {}) where the versions agree only on routes that avoid what the model or the proof does not cover: {}{more}.",
            count(survey.alike_if_avoided.len(), "crossing"),
            rooms(&survey.alike_if_avoided),
            avoided[0].0,
        )
    }));
    lines.extend((survey.not_tried > 0).then(|| {
        format!("Stopped with {} not tried. The same command goes on from here.", count(survey.not_tried, "crossing"))
    }));
    lines.extend((survey.rooms_skipped > 0).then(|| {
        format!(
            "Not searched: {} with nothing that these versions treat differently.",
            count(survey.rooms_skipped, "room")
        )
    }));
    let closed = &survey.rooms_without_crossing;
    lines.extend((!closed.is_empty()).then(|| {
        format!(
            "Not searched: {} with fewer than two openings, or none that a player was seen to come in by: {}.",
            count(closed.len(), "room"),
            closed.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        )
    }));
    lines
}

/// A finding in a runner's words.
fn headline(finding: &Crossing) -> String {
    let fastest = finding.fastest().map(|inputs| inputs.len());
    let targets = |test: &dyn Fn(&Solution) -> bool| {
        list(finding.results.iter().filter(|result| test(result)).map(|result| &result.target))
    };
    let (best, way) = (
        targets(&|result| result.frames == fastest),
        format!("from the {} to the {}", finding.from.name(), finding.to.side.name()),
    );
    let gain = match finding.frames_lost {
        None => format!("works on {best}, and not on {}", targets(&|result| result.verdict == Verdict::Impossible)),
        Some(lost) => format!(
            "is {} faster on {best} than on {}",
            count(lost, "frame"),
            targets(&|result| Some(result.lower_bound) == fastest.map(|fastest| fastest + lost))
        ),
    };
    let condition = if finding.has_assumptions() { ", among routes that avoid what is not modelled" } else { "" };
    format!("{} {}, {way}, {gain}{condition}", finding.room, finding.name)
}

/// Each target's route as a command that replays it, and how to come in that way.
fn routes(out: &mut Terminal, finding: &Crossing, strat: &Strat) {
    out.heading(headline(finding));
    let targets: Vec<_> = finding.results.iter().map(|result| result.target.clone()).collect();
    for (inputs, solved_on) in
        grouped(finding.results.iter().filter_map(|result| Some((result.inputs.as_ref()?, &result.target))))
    {
        let strat = Strat {
            start: finding.start.clone(),
            inputs: Some(inputs.clone()),
            targets: targets.clone(),
            ..strat.clone()
        };
        out.say(2, format!("The route for {}, of {}:", list(solved_on), count(inputs.len(), "frame")));
        out.line([plain(format!("    {}", command::line("diff", &strat, &[])))]);
    }
    out.say(
        2,
        match &finding.run_up {
            Some(run_up) => {
                let flipped = if run_up.flipped { ", flipped" } else { "" };
                let moving = run_up.velocity.map(|[x, y]| format!(", at velocity {x},{y}")).unwrap_or_default();
                format!(
                    "To come in this way, start in room {} at {}{flipped}{moving}, and play {}.",
                    run_up.room, run_up.at, run_up.inputs
                )
            }
            None => "This way in is assumed, since the level does not hold the room next door.".into(),
        },
    );
}

/// Shows the largest finding for each pair of openings, up to `most`.
pub(crate) fn text(survey: &Survey, strat: &Strat, most: usize) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&survey.provenance);
    let groups = grouped(survey.findings.iter().map(|finding| ((finding.room, finding.from, finding.to), finding)));
    if !groups.is_empty() {
        out.heading("What a runner can use");
        let by_room = grouped(groups.iter().map(|((room, ..), alike)| (room, alike[0])));
        by_room.iter().take(most).for_each(|(_, findings)| out.say(2, headline(findings[0])));
        out.heading("Where the best time, in frames, depends on the version");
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
    groups.iter().take(most).for_each(|(_, alike)| routes(&mut out, alike[0], strat));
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
