//! What each command puts on its page.

use std::sync::Arc;

use serde::Serialize;

use super::recording::Recording;
use super::report::{Item, Mark, Row, Sources};
use crate::base::error::Result;
use crate::base::geometry::RoomPos;
use crate::base::words::{count, grouped, list};
use crate::formats::strat::Strat;
use crate::game::target::Target;
use crate::reports::{self, command};
use crate::tools::audit::{Audit, AuditedEnemy};
use crate::tools::diff::Diff;
use crate::tools::scenario::Scenario;
use crate::tools::survey::{Crossing, Survey};

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Report {
    pub command: &'static str,
    /// The first line is the headline.
    pub summary: Vec<String>,
    pub rows: Vec<Row>,
    pub marks: Vec<(Mark, &'static str)>,
    pub items: Vec<Item>,
    pub recordings: Vec<Recording>,
    /// What to say of a room that has no item: by room, and then for all others.
    pub remarks: Vec<(RoomPos, String)>,
    pub remark: &'static str,
    /// The map dims these.
    pub unreached: Vec<RoomPos>,
    #[serde(flatten)]
    pub sources: Sources,
}

impl Report {
    /// Returns the recording's place.
    pub fn add(&mut self, recording: Recording) -> usize {
        self.recordings.push(recording);
        self.recordings.len() - 1
    }
}

pub(crate) fn verdict_rows(diff: &Diff) -> Vec<Row> {
    Row::by_target(diff.results.iter().map(|result| {
        (format!("{} on frame {}: {}", result.outcome, result.frame, reports::diff::detail(result)), &result.target)
    }))
}

/// Adds the inputs of a diff, and the command and the file that play them from the same start.
fn add_replay(recording: &mut Recording, strat: &Strat, diff: &Diff) {
    let targets = diff.results.iter().map(|result| result.target.clone()).collect();
    let strat = Strat { inputs: Some(diff.inputs.clone()), targets, ..strat.clone() };
    recording
        .rows
        .extend([Row::code("Inputs", &diff.inputs), Row::code("Replay it", command::line("diff", &strat, &[]))]);
    recording.offer(&strat);
}

pub(super) fn diff(strat: &Strat, scenario: &Scenario, diff: &Diff) -> Result<Report> {
    let mut recording = Recording::of_diff(scenario, diff)?;
    recording.rows = verdict_rows(diff);
    add_replay(&mut recording, strat, diff);
    let divergences = diff.explained().map(|divergence| Item {
        title: reports::diff::headline(divergence),
        room: recording.room_on(divergence.frame),
        mark: Mark::Alert,
        rows: vec![Row::new("Why", reports::diff::explanation(divergence).join(" "))],
        recordings: vec![0],
        frame: Some(divergence.frame),
        ..Item::default()
    });
    let entries = recording.entries.iter().map(|&(frame, room)| {
        let verb = if frame == 0 { "starts in" } else { "enters" };
        let title = format!("Frame {frame}: {verb} room {}", scenario.level.describe_room(room));
        Item { title, room: Some(room), recordings: vec![0], frame: Some(frame), ..Item::default() }
    });
    let targets: Vec<Target> = diff.results.iter().map(|result| result.target.clone()).collect();
    Ok(Report {
        command: "diff",
        summary: vec![reports::diff::summary(diff)],
        marks: vec![(Mark::Alert, "versions differ here"), (Mark::Plain, "the run passes through")],
        items: divergences.chain(entries).collect(),
        recordings: vec![recording],
        remark: "The run does not enter this room.",
        sources: Sources::new(&diff.provenance, &targets),
        ..Report::default()
    })
}

pub(crate) fn audit(scenario: &Scenario, audit: &Audit, targets: &[Target]) -> Result<Report> {
    let loaded_levels = |flip_mode: bool| -> Result<Vec<_>> {
        let mut scenario = scenario.clone();
        scenario.start.flip_mode = flip_mode;
        targets.iter().map(|target| Ok((target.clone(), scenario.loaded(target)?))).collect()
    };
    let has_flip_mode = audit.enemies.iter().any(|enemy| enemy.judgement.differs_in_flip_mode);
    let (upright, flipped) = (loaded_levels(false)?, if has_flip_mode { loaded_levels(true)? } else { Vec::new() });
    let mut report = Report {
        command: "audit",
        summary: vec![reports::audit::summary(audit)],
        marks: vec![
            (Mark::Alert, "differs by version"),
            (Mark::Flip, "differs only in Flip Mode"),
            (Mark::Plain, "the same on every version"),
        ],
        rows: audit.fix.iter().map(|fix| Row::code("To fix them all", fix)).collect(),
        remark: "This room has no enemy.",
        sources: Sources::new(&audit.provenance, targets),
        ..Report::default()
    };
    for (room, enemies) in grouped(audit.enemies.iter().map(|enemy| (enemy.room, enemy))) {
        let differs_in_flip_mode = enemies.iter().any(|enemy| enemy.judgement.differs_in_flip_mode);
        let mark = match (enemies.iter().any(|enemy| enemy.judgement.differs), differs_in_flip_mode) {
            (true, _) => Mark::Alert,
            (false, true) => Mark::Flip,
            (false, false) => Mark::Plain,
        };
        let mut modes = vec![("Normal play", &upright)];
        if differs_in_flip_mode {
            modes.insert(usize::from(mark != Mark::Flip), ("Flip Mode", &flipped));
        }
        let mut recordings = Vec::new();
        if let Some(room) = room.filter(|&room| scenario.level.room(room).is_some()) {
            for (name, loaded_levels) in modes {
                let mut recording = Recording::of_room(loaded_levels, room)?;
                recording.name = name.into();
                recordings.push(report.add(recording));
            }
        }
        let place = room.map_or("Scripts that run in no known room".into(), |room| {
            format!("Room {}", scenario.level.describe_room(room))
        });
        let title = format!("{place}: {}", count(enemies.len(), "enemy"));
        report.items.push(Item { title, room, mark, rows: enemy_rows(&enemies), recordings, ..Item::default() });
    }
    report.items.sort_by_key(|item| item.mark);
    if !audit.not_judged.is_empty() {
        let rows = audit
            .not_judged
            .iter()
            .map(|line| Row::new(format!("Script {}, line {}", line.place.script, line.place.line), &line.reason));
        report.items.push(Item { title: "Not judged".into(), rows: rows.collect(), ..Item::default() });
    }
    let unjudged = scenario.level.rooms().filter(|room| room.enemies().next().is_some());
    report.remarks = unjudged
        .filter(|room| report.items.iter().all(|item| item.room != Some(room.position)))
        .map(|room| (room.position, "This audit left this room out.".into()))
        .collect();
    Ok(report)
}

fn enemy_rows(enemies: &[&AuditedEnemy]) -> Vec<Row> {
    let breeds = grouped(enemies.iter().map(|enemy| (Arc::as_ptr(&enemy.judgement), *enemy)));
    let rows = |(_, alike): (_, Vec<&AuditedEnemy>)| {
        let places: Vec<String> = alike.iter().map(|enemy| reports::audit::place(enemy)).collect();
        // One command, at the top of the page, fixes every room.
        let findings =
            reports::audit::findings(&alike[0].judgement).into_iter().filter(|row| !row.2.starts_with("v6hit "));
        [Row::new(reports::audit::breed(&alike[0].judgement), places.join("; "))]
            .into_iter()
            .chain(findings.map(|(name, _, text)| Row::new(name, text)))
    };
    breeds.into_iter().flat_map(rows).collect()
}

pub(super) fn survey(strat: &Strat, scenario: &Scenario, survey: &Survey) -> Result<Report> {
    let remarks = [
        (&survey.visited[0], "Not searched: nothing here is treated differently by these versions."),
        (&survey.visited[1], "Every crossing that was tried here is proved alike."),
        (&survey.rooms_without_crossing, "Not searched: this room may differ, but has fewer than two openings."),
    ];
    let mut report = Report {
        command: "survey",
        summary: reports::survey::summary(survey),
        marks: vec![(Mark::Alert, "the best time depends on the version"), (Mark::Open, "undecided")],
        remarks: remarks
            .into_iter()
            .flat_map(|(rooms, remark)| rooms.iter().map(move |&room| (room, remark.into())))
            .collect(),
        remark: "This room was not surveyed.",
        sources: Sources::new(&survey.provenance, &survey.targets),
        ..Report::default()
    };
    let findings = survey.findings.iter().map(|finding| (finding, Mark::Alert));
    for (crossing, mark) in
        findings.chain(survey.undecided.iter().chain(&survey.alike_if_avoided).map(|open| (open, Mark::Open)))
    {
        let room = scenario.level.describe_room(crossing.room);
        let title = format!("{room}, from the {}: {}", reports::survey::way(crossing), reports::survey::cost(crossing));
        let mut rows = vec![Row::new("Crossing", reports::survey::way(crossing))];
        rows.extend(Row::by_target(
            crossing.results.iter().map(|result| (reports::survey::result(result), &result.target)),
        ));
        let recordings =
            routes(strat, scenario, crossing)?.into_iter().map(|recording| report.add(recording)).collect();
        report.items.push(Item { title, room: Some(crossing.room), mark, rows, recordings, ..Item::default() });
    }
    Ok(report)
}

/// Each target's best route, fastest first, played on every target.
fn routes(strat: &Strat, scenario: &Scenario, crossing: &Crossing) -> Result<Vec<Recording>> {
    let strat = Strat { start: crossing.start.clone(), ..strat.clone() };
    let scenario = scenario.clone().with_start(crossing.start.clone());
    let targets: Vec<Target> = crossing.results.iter().map(|result| result.target.clone()).collect();
    let mut routes =
        grouped(crossing.results.iter().filter_map(|result| Some((result.inputs.as_ref()?, &result.target))));
    routes.sort_by_key(|(inputs, _)| inputs.len());
    let record = |(inputs, solved_on): (_, Vec<&Target>)| {
        let diff = Diff::new(&scenario, inputs, &targets, false)?;
        let mut recording = Recording::of_ending(&scenario, &diff, u32::MAX)?;
        recording.name = format!("The route for {}: {}", list(solved_on), count(diff.inputs.len(), "frame"));
        let divergences = diff.explained().map(|divergence| {
            Row::new(reports::diff::headline(divergence), reports::diff::explanation(divergence).join(" "))
        });
        add_replay(&mut recording, &strat, &diff);
        recording.rows.extend(divergences);
        Ok(recording)
    };
    routes.into_iter().map(record).collect()
}
