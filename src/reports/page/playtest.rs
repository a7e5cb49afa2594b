//! What `playtest` puts on its page.

use super::recording::Recording;
use super::report::{Item, Mark, Row, Sources};
use super::views::Report;
use crate::base::error::Result;
use crate::base::words::without_flags;
use crate::base::words::{count, grouped, list};
use crate::formats::record::FindingKind;
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::reports::{difficulty, playtest as words};
use crate::tools::diff::Diff;

use crate::tools::playtest::result::{Answer, Attempt, Finding, Playtest};
use crate::tools::scenario::Scenario;

/// A route that explores can wander for an hour. A finding opens at most this long before its end.
const LEAD_UP: u32 = 300;

pub(crate) fn report(strat: &Strat, scenario: &Scenario, playtest: &Playtest) -> Result<Report> {
    let targets: Vec<Target> = playtest.results.iter().map(|result| result.target.clone()).collect();
    let mut scenario = scenario.clone();
    scenario.keep_going = true;
    let record = |inputs: &Inputs, targets: Vec<Target>, frames: u32| -> Result<Recording> {
        let mut recording = Recording::of_ending(&scenario, &Diff::new(&scenario, inputs, &targets, false)?, frames)?;
        recording.offer(&Strat { keep_going: true, inputs: Some(inputs.clone()), targets, ..strat.clone() });
        Ok(recording)
    };
    let is_reached = |room| playtest.results.iter().any(|result| result.coverage.contains_key(room));
    let unreached = scenario.level.rooms().filter(|room| !is_reached(&room.position));
    let cut_short =
        playtest.cut_short.then(|| "The exploring was stopped before it was done. More time may find more.".into());
    let gaps = playtest
        .results
        .iter()
        .flat_map(|result| words::gaps(playtest, result, &scenario.level).into_iter().map(|gap| (gap, &result.target)));
    let gaps = grouped(gaps)
        .into_iter()
        .map(|(gap, on)| format!("On {}: {gap} That does not prove that there is none.", list(on)));
    let mut report = Report {
        command: "playtest",
        summary: [words::headline(playtest)].into_iter().chain(gaps).chain(cut_short).collect(),
        rows: Row::by_target(playtest.results.iter().map(|result| (standing(playtest, result), &result.target))),
        marks: vec![(Mark::Alert, "a problem"), (Mark::Hard, "hard to play"), (Mark::Open, "a note")],
        remarks: unreached
            .clone()
            .map(|room| (room.position, "The playtest never reached this room.".into()))
            .collect(),
        unreached: unreached.map(|room| room.position).collect(),
        remark: "The playtest reached this room, and found nothing wrong in it.",
        sources: Sources::new(&playtest.provenance, &targets),
        ..Report::default()
    };

    let (problems, notes): (Vec<&Finding>, Vec<_>) = playtest.findings.iter().partition(|finding| finding.fails());
    let item = |finding: &Finding, report: &mut Report| -> Result<Item> {
        let inputs = finding.inputs.as_ref().filter(|inputs| inputs.len() > 0);
        // The whole way into a problem can be watched, and only the end of the way to a note.
        let frames = if finding.fails() { u32::MAX } else { LEAD_UP };
        let recording = inputs.map(|inputs| record(inputs, shown_on(finding), frames)).transpose()?;
        let entered = recording.iter().flat_map(|it| &it.entries).rfind(|(_, room)| Some(*room) == finding.room);
        let frame = entered.map_or(0, |(frame, _)| *frame).max(inputs.map_or(0, Inputs::len).saturating_sub(LEAD_UP));
        let (mark, label) = match (finding.fails(), finding.is_intended) {
            (true, _) => (Mark::Alert, "Problem"),
            (false, true) => (Mark::Plain, "On purpose"),
            (false, false) => (Mark::Open, "Note"),
        };
        let details = words::details(finding).map(|sentence| Row::new("", sentence));
        Ok(Item {
            title: words::heading(finding, &scenario.level),
            room: finding.room,
            spot: finding.at,
            mark,
            rows: [Row::new(label, &finding.cause)].into_iter().chain(details).collect(),
            recordings: recording.into_iter().map(|recording| report.add(recording)).collect(),
            frame: Some(frame),
            plays: true,
        })
    };
    for finding in problems {
        let item = item(finding, &mut report)?;
        report.items.push(item);
    }
    let wins = playtest.results.iter().filter_map(|result| Some((result.inputs.as_ref()?, result.target.clone())));
    for (inputs, targets) in grouped(wins) {
        let title = format!("A win on {}, in {}", list(&targets), count(inputs.len(), "frame"));
        let recordings = vec![report.add(record(inputs, targets, u32::MAX)?)];
        let rows = vec![Row::new("Note", "The playtest looks for any way through, so this one may wander and die.")];
        report.items.push(Item { title, rows, recordings, frame: Some(0), plays: true, ..Item::default() });
    }
    if let Some(rated) = &playtest.difficulty {
        report.summary.extend([without_flags(&difficulty::headline(rated)), difficulty::CAVEAT.into()]);
        let item = |title: &str, room, rows| Item {
            title: format!("{title} in room {}", scenario.level.describe_room(room)),
            room: Some(room),
            mark: Mark::Open,
            rows,
            ..Item::default()
        };
        for (stretch, rating) in difficulty::hardest(rated) {
            let rows = vec![
                Row::new("Stretch", difficulty::way(stretch)),
                Row::new("Deaths to expect", difficulty::deaths(rated, rating)),
                Row::new("Tightest press", difficulty::tightest(rating)),
                Row::code("Easiest way", &rating.inputs),
            ];
            let (loaded, start) = &rating.start;
            let record = |target| Recording::of_stretch(target, loaded, start, rating.inputs.frames());
            let recordings = rated.targets.last().map(|target| report.add(record(target))).into_iter().collect();
            report.items.push(Item {
                recordings,
                mark: Mark::Hard,
                plays: true,
                ..item("Hard stretch", stretch.room, rows)
            });
        }
        for (title, notes) in ["Difficulty", "Skip"].into_iter().zip(difficulty::notes(rated)) {
            report.items.extend(notes.into_iter().map(|(room, note)| item(title, room, vec![Row::new("Note", note)])));
        }
    }
    for (kind, notes) in grouped(notes.into_iter().map(|note| (note.kind, note))) {
        if kind == FindingKind::UnusedScript && notes.len() > 1 {
            let rows = notes.iter().map(|note| Row::new(&note.subject, &note.cause)).collect();
            report.items.push(Item { title: count(notes.len(), "unused script"), rows, ..Item::default() });
            continue;
        }
        for note in notes {
            let item = item(note, &mut report)?;
            report.items.push(item);
        }
    }
    Ok(report)
}

/// The target that a finding's route was found on and, if the finding is about others, one of those beside it.
fn shown_on(finding: &Finding) -> Vec<Target> {
    let is_covered = finding.shown_on.as_ref().is_some_and(|target| finding.targets.contains(target));
    finding.targets.last().filter(|_| !is_covered).into_iter().chain(&finding.shown_on).cloned().collect()
}

fn standing(playtest: &Playtest, result: &Attempt) -> String {
    let verdict = match result.winnable {
        Answer::Yes => "won",
        Answer::No => "cannot be won",
        Answer::Undecided => "undecided",
    };
    let prizes = [(&result.crewmates, "crewmate"), (&result.trinkets, "trinket")].into_iter();
    let prizes = prizes.filter(|(all, _)| !all.is_empty());
    let prizes = prizes.map(|(all, noun)| format!("{} of {}", Attempt::reached(all), count(all.len(), noun)));
    let [rooms, respawns] = words::coverage(playtest, result);
    let softlocks = (result.situations > 0).then(|| format!("; checked {respawns} respawns for a softlock"));
    format!("{verdict}; reached {}{}", list(prizes.chain([format!("{rooms} rooms")])), softlocks.unwrap_or_default())
}
