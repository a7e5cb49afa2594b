//! Records what a playtest found as the maker's intent, and holds a later one to it.

use super::result::{Answer, Attempt, Finding, Playtest};
use crate::base::words::{count, grouped, list};
use crate::formats::record::{Accepted, FindingKind, Harmless, PlaytestRecord};
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::tools::audit::Audit;

/// The enemies that are harmless on some target.
pub(super) fn harmless(audit: &Audit) -> Vec<Harmless> {
    let enemies = audit.enemies().iter().filter(|enemy| !enemy.harmless_on().is_empty());
    enemies
        .filter_map(|enemy| {
            Some(Harmless { targets: enemy.harmless_on().to_vec(), room: enemy.room()?, at: enemy.at() })
        })
        .collect()
}

pub(super) fn record(playtest: &Playtest, harmless: Vec<Harmless>) -> PlaytestRecord {
    let results = || playtest.results.iter();
    let won = |is_won: bool| {
        results()
            .filter(|result| (result.winnable == Answer::Yes) == is_won)
            .filter(|result| result.winnable != Answer::Undecided || !result.is_cut_short)
            .map(|result| result.target.clone())
            .collect()
    };
    let trinkets = results().filter(|result| !result.trinkets.is_empty());
    let trinkets = grouped(trinkets.map(|result| (Attempt::reached(&result.trinkets), result.target.clone())));
    let findings = || playtest.findings.iter().filter(|finding| finding.kind != FindingKind::Changed);
    let accept = |finding: &Finding| Accepted {
        targets: finding.targets.clone(),
        kind: finding.kind,
        room: finding.room,
        subject: finding.subject.clone(),
    };

    let mut routes: Vec<(&Inputs, Target)> = Vec::new();
    for result in results() {
        let prizes = result.trinkets.iter().filter_map(|prize| prize.inputs.as_ref());
        let shown =
            findings().filter(|finding| finding.is_problem && finding.shown_on.as_ref() == Some(&result.target));
        let own: Vec<&Inputs> =
            result.inputs.iter().chain(prizes).chain(shown.filter_map(|finding| finding.inputs.as_ref())).collect();
        // A route that another begins with adds nothing.
        let adds = |route: &&&Inputs| {
            !own.iter().any(|other| other.len() > route.len() && other.frames().starts_with(route.frames()))
        };
        routes.extend(
            own.iter().filter(adds).filter(|route| route.len() > 0).map(|&route| (route, result.target.clone())),
        );
    }
    PlaytestRecord {
        winnable: won(true),
        not_won: won(false),
        trinkets: trinkets.into_iter().map(|(number, targets)| (targets, number)).collect(),
        harmless,
        accepted: findings().filter(|finding| finding.is_problem).map(accept).collect(),
        routes: grouped(routes).into_iter().map(|(route, targets)| (targets, route.clone())).collect(),
    }
}

/// Marks the findings that are on purpose, and adds one for each thing that is not as recorded.
pub(super) fn hold_to(record: &PlaytestRecord, playtest: &mut Playtest, harmless: &[Harmless]) {
    let is_about = |accepted: &Accepted, finding: &Finding| {
        // The room that a level cannot be won in is only a pointer to where the way is cut.
        (accepted.kind, &accepted.subject) == (finding.kind, &finding.subject)
            && (accepted.room == finding.room || finding.kind == FindingKind::Unwinnable)
    };
    for finding in &mut playtest.findings {
        let accepts = |target| {
            record.accepted.iter().any(|accepted| is_about(accepted, finding) && accepted.targets.contains(target))
        };
        finding.is_intended = finding.targets.iter().all(accepts);
    }

    let mut changes = Vec::new();
    for result in &playtest.results {
        let target = &result.target;
        let mut note = |room, at, subject: &str, cause: String| {
            changes.push(Finding {
                at,
                targets: vec![target.clone()],
                ..Finding::new(FindingKind::Changed, room, subject, cause)
            });
        };
        match result.winnable {
            Answer::Yes if record.not_won.contains(target) => {
                note(None, None, "the win", "The level can now be won, and the record says that it is not.".into());
            }
            Answer::No | Answer::Undecided if record.winnable.contains(target) => {
                note(
                    None,
                    None,
                    "the win",
                    "The level was winnable when it was recorded, and now no win was found.".into(),
                );
            }
            _ => {}
        }
        let reached = Attempt::reached(&result.trinkets);
        for (_, wanted) in
            record.trinkets.iter().filter(|(targets, wanted)| targets.contains(target) && reached < *wanted)
        {
            note(
                None,
                None,
                "the trinkets",
                format!("The record has {} within reach, and now {reached} were reached.", count(*wanted, "trinket")),
            );
        }

        let is_recorded = record.winnable.contains(target) || record.not_won.contains(target);
        let lacks = |all: &[Harmless], one: &Harmless| {
            one.targets.contains(target)
                && !all
                    .iter()
                    .any(|other| (other.room, other.at) == (one.room, one.at) && other.targets.contains(target))
        };
        let lost = record
            .harmless
            .iter()
            .filter(|one| lacks(harmless, one))
            .map(|one| (one, "was harmless, and now kills or is gone"));
        let gained = harmless.iter().filter(|one| is_recorded && lacks(&record.harmless, one));
        for (Harmless { room, at, .. }, change) in
            lost.chain(gained.map(|one| (one, "is harmless, which the record does not say")))
        {
            note(Some(*room), Some(*at), &format!("enemy at {at}"), format!("The enemy at {at} {change}."));
        }

        // These rest on a long search that found nothing, which a run that knows what to expect does not repeat.
        let is_gone = |accepted: &&Accepted| {
            !matches!(
                accepted.kind,
                FindingKind::VersionSplit | FindingKind::ProbablyUnwinnable | FindingKind::Unreachable
            ) && accepted.targets.contains(target)
                && !playtest
                    .findings
                    .iter()
                    .any(|finding| is_about(accepted, finding) && finding.targets.contains(target))
        };
        for Accepted { kind, room, subject, .. } in
            record.accepted.iter().filter(is_gone).filter(|_| !playtest.cut_short)
        {
            note(
                *room,
                None,
                subject,
                format!("The record accepts a finding that is gone: {}.", list([&kind.to_string(), subject])),
            );
        }
    }
    playtest.findings.extend(changes);
}
