//! What each command puts on its page.

use super::{Item, Page, data_url};
use crate::base::error::Result;
use crate::base::words::{grouped, list};
use crate::game::target::Target;
use crate::reports::{self, picture};
use crate::tools::audit::{Audit, AuditedEnemy};
use crate::tools::diff::Diff;
use crate::tools::diff::parting::Cause;
use crate::tools::film::Film;
use crate::tools::scenario::Scenario;
use crate::tools::survey::Survey;

/// The frames for which an audited room runs by itself.
const ROOM_FRAMES: usize = 64;

fn verdict_rows(diff: &Diff) -> Vec<Vec<String>> {
    let verdicts = diff.results.iter().map(|result| {
        (format!("{} on frame {}: {}", result.outcome, result.frame, reports::diff::detail(result)), &result.target)
    });
    grouped(verdicts).into_iter().map(|(verdict, targets)| vec![list(targets), verdict]).collect()
}

pub(crate) fn diff(scenario: &Scenario, diff: &Diff, films: &[Film]) -> Result<String> {
    let mut page = Page::default();
    let reel = Some(page.add_reel(films, diff.inputs.frames()));
    let rows = || verdict_rows(diff).into_iter().chain([vec!["Inputs".into(), diff.inputs.to_string()]]);
    let mut still = picture::run::still(diff).as_ref().map(data_url).transpose()?;
    for parting in diff.explained() {
        let film = films.iter().find(|film| film.targets.contains(&parting.groups[0][0])).unwrap_or(&films[0]);
        page.items.push(Item {
            title: reports::diff::headline(parting),
            room: Some(film.shot(parting.frame as usize).room),
            urgent: true,
            rows: [vec!["Why".into(), reports::diff::explanation(parting).join(" ")]]
                .into_iter()
                .chain(rows())
                .collect(),
            reel,
            frame: parting.frame,
            still: still.take_if(|_| matches!(parting.cause, Cause::Pixels { .. })),
        });
    }
    let mut entries = Vec::new();
    for film in films {
        let changes = (0..)
            .zip(&film.shots)
            .filter(|(frame, shot)| *frame == 0 || film.shot(*frame as usize - 1).room != shot.room);
        entries.extend(changes.map(|(frame, shot)| (frame, shot.room)));
    }
    entries.sort_unstable();
    entries.dedup();
    for (frame, room) in entries {
        let title = format!(
            "Frame {frame}: {} room {}",
            if frame == 0 { "starts in" } else { "enters" },
            scenario.level.describe_room(room)
        );
        page.items.push(Item {
            title,
            room: Some(room),
            rows: rows().collect(),
            reel,
            frame,
            still: still.take(),
            ..Item::default()
        });
    }
    let targets: Vec<Target> = diff.results.iter().map(|result| result.target.clone()).collect();
    page.finish("diff", vec![reports::diff::summary(diff).into()], scenario, &targets, &diff.provenance)
}

pub(crate) fn audit(scenario: &Scenario, audit: &Audit, targets: &[Target]) -> Result<String> {
    let mut page = Page::default();
    let rulesets: Vec<_> =
        targets.iter().map(|target| Ok((target.clone(), scenario.rules(target)?))).collect::<Result<_>>()?;
    for (room, enemies) in grouped(audit.enemies.iter().map(|enemy| (enemy.room, enemy))) {
        let playable = room.filter(|&room| scenario.level.room(room).is_some());
        let reel = playable
            .map(|room| Film::of_room(&rulesets, room, ROOM_FRAMES))
            .transpose()?
            .map(|films| page.add_reel(&films, &[]));
        let mut rows = Vec::new();
        for (_, alike) in grouped(enemies.iter().map(|enemy| (std::sync::Arc::as_ptr(&enemy.judgement), *enemy))) {
            let places: Vec<String> = alike.iter().map(|enemy| reports::audit::place(enemy)).collect();
            rows.push(vec![reports::audit::breed(&alike[0].judgement), places.join("; ")]);
            rows.extend(
                reports::audit::findings(&alike[0].judgement).into_iter().map(|(name, _, text)| vec![name, text]),
            );
        }
        let differs = |enemy: &&AuditedEnemy| enemy.judgement.differs;
        let name = room.map_or("Scripts that run in no known room".into(), |room| {
            format!("Room {}", scenario.level.describe_room(room))
        });
        page.items.push(Item {
            title: format!("{name}: {}", crate::base::words::count(enemies.len(), "enemy")),
            room,
            urgent: enemies.iter().any(differs),
            rows,
            reel,
            ..Item::default()
        });
    }
    if !audit.not_judged.is_empty() {
        let rows = audit
            .not_judged
            .iter()
            .map(|line| vec![format!("Script {}, line {}", line.place.script, line.place.line), line.reason.clone()]);
        page.items.push(Item { title: "Not judged".into(), rows: rows.collect(), ..Item::default() });
    }
    page.finish("audit", vec![reports::audit::summary(audit)], scenario, targets, &audit.provenance)
}

pub(crate) fn survey(scenario: &Scenario, survey: &Survey) -> Result<String> {
    let mut page = Page::default();
    for (crossing, is_finding) in
        survey.findings.iter().map(|finding| (finding, true)).chain(survey.undecided.iter().map(|open| (open, false)))
    {
        let results = crossing.results.iter().map(|result| (reports::survey::result(result), &result.target));
        let mut rows: Vec<Vec<String>> =
            grouped(results).into_iter().map(|(result, targets)| vec![list(targets), result]).collect();
        let mut item = Item { room: Some(crossing.room), urgent: is_finding, ..Item::default() };
        rows.insert(0, vec!["Crossing".into(), reports::survey::way(crossing)]);
        if let Some(inputs) = crossing.fastest().filter(|_| is_finding) {
            let scenario = scenario.clone().with_start(crossing.start.clone());
            let diff = Diff::new(&scenario, inputs, &survey.targets, false)?;
            rows.push(vec!["Fastest route".into(), inputs.to_string()]);
            rows.extend(
                diff.partings.iter().map(|parting| {
                    vec![reports::diff::headline(parting), reports::diff::explanation(parting).join(" ")]
                }),
            );
            (item.reel, item.frame) = (
                Some(page.add_reel(&Film::of_diff(&scenario, &diff)?, inputs.frames())),
                diff.first_parting().unwrap_or(0),
            );
        }
        let title = format!(
            "{} from the {}: {}",
            scenario.level.describe_room(crossing.room),
            crossing.from.name(),
            reports::survey::cost(crossing)
        );
        page.items.push(Item { title, rows, ..item });
    }
    page.finish("survey", reports::survey::summary(survey), scenario, &survey.targets, &survey.provenance)
}
