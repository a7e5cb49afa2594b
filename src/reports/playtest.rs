//! `playtest` as text.

use super::terminal::{BAD, Cell, FAINT, GOOD, STRONG, Terminal, UNSURE, plain, styled};
use crate::base::words::{count, grouped, list};
use crate::formats::record::FindingKind;
use crate::game::level::Level;
use crate::tools::playtest::result::{Answer, Attempt, Finding, Playtest, Prize};

/// The notes of one kind that are listed, unless all are asked for.
const FEW: usize = 3;

pub(crate) fn title(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Changed => "Not as recorded",
        FindingKind::Unwinnable => "Cannot be won",
        FindingKind::ProbablyUnwinnable => "Probably cannot be won",
        FindingKind::VersionSplit => "Versions differ",
        FindingKind::DeathLoop => "Death loop",
        FindingKind::BadStart => "Bad start",
        FindingKind::DeadEnd => "Softlock",
        FindingKind::ScriptHang => "Endless script",
        FindingKind::Overflow => "Too much for 2.2",
        FindingKind::Unreachable => "Out of reach",
        FindingKind::MissingScript => "Missing script",
        FindingKind::UnknownCommand => "Unknown command",
        FindingKind::FlagNeverSet => "Flag never set",
        FindingKind::RareLock => "Script that can hold a player",
        FindingKind::HarmlessEnemy => "Way through a harmless enemy",
        FindingKind::UnusedScript => "Unused script",
        FindingKind::Unmodelled => "Not tested",
    }
}

/// The verdict by version, in a sentence or two.
pub(crate) fn headline(playtest: &Playtest) -> String {
    let sentences =
        [(Answer::Yes, "Can be won on"), (Answer::No, "Cannot be won on"), (Answer::Undecided, "No win was found on")];
    let sentence = |(answer, words)| {
        let targets =
            list(playtest.results.iter().filter(|result| result.winnable == answer).map(|result| &result.target));
        (!targets.is_empty()).then(|| format!("{words} {targets}."))
    };
    let problems = match playtest.findings.iter().filter(|finding| finding.fails()).count() {
        0 if playtest.is_complete() => "No problems found.".into(),
        0 => "Not all of it was covered, so it may have problems that were not found.".into(),
        number => format!("{} found.", count(number, "problem")),
    };
    sentences.into_iter().filter_map(sentence).chain([problems]).collect::<Vec<_>>().join(" ")
}

pub(crate) fn heading(finding: &Finding, level: &Level) -> String {
    let room = finding.room.map(|room| format!(" in room {}", level.describe_room(room)));
    let title = match (finding.kind, finding.is_proved) {
        (FindingKind::DeadEnd, false) => "Probable softlock",
        (FindingKind::Unreachable, false) => "Probably out of reach",
        (kind, _) => title(kind),
    };
    format!("{title}{}, on {}", room.unwrap_or_default(), list(&finding.targets))
}

/// What follows a finding's cause.
pub(crate) fn details(finding: &Finding) -> impl Iterator<Item = String> {
    let tile = finding.tile.map(|tile| format!("It is at tile {tile} of the room, counted from 0."));
    finding.details.iter().cloned().chain(tile)
}

/// How much of the level was covered on a target.
pub(crate) fn coverage(playtest: &Playtest, result: &Attempt) -> [String; 2] {
    let respawns = format!("{} of {}", result.situations_decided, result.situations);
    let rooms = format!("{} of {}", result.rooms_reached, playtest.rooms.max(result.rooms_reached));
    [rooms, if result.situations == 0 { "-".into() } else { respawns }]
}

fn tally(prizes: &[Prize]) -> String {
    if prizes.is_empty() { "-".into() } else { format!("{} of {}", Attempt::reached(prizes), prizes.len()) }
}

fn answer(answer: Answer) -> Cell {
    match answer {
        Answer::Yes => styled(GOOD, "yes"),
        Answer::No => styled(BAD, "no"),
        Answer::Undecided => styled(UNSURE, "undecided"),
    }
}

/// What was not reached on a target, where no finding says so.
pub(super) fn gaps(playtest: &Playtest, result: &Attempt, level: &Level) -> Vec<String> {
    let is_told =
        |prize: &Prize| playtest.findings.iter().any(|it| (it.room, it.at) == (Some(prize.room), Some(prize.at)));
    let missed = result.trinkets.iter().filter(|prize| prize.reachable == Answer::Undecided && !is_told(prize));
    let rooms: Vec<String> = missed.map(|prize| level.describe_room(prize.room)).collect();
    match (result.winnable, &rooms[..]) {
        (Answer::Undecided, _) => result.why.iter().cloned().collect(),
        (_, []) => Vec::new(),
        (_, [room]) => vec![format!("No way was found to the trinket in room {room}.")],
        _ => vec![format!("No way was found to the trinkets in rooms {}.", rooms.join("; "))],
    }
}

pub(crate) fn text(playtest: &Playtest, level: &Level, lists_all: bool) -> Terminal {
    let mut out = Terminal::default();
    out.provenance(&playtest.provenance);
    out.heading(headline(playtest));
    out.gap();
    let row = |result: &Attempt| {
        (result.winnable, tally(&result.crewmates), tally(&result.trinkets), coverage(playtest, result))
    };
    let rows = grouped(playtest.results.iter().map(|result| (row(result), &result.target)));
    let rows = rows.into_iter().map(|((winnable, crew, trinkets, [rooms, respawns]), targets)| {
        vec![
            styled(STRONG, list(targets)),
            answer(winnable),
            plain(crew),
            plain(trinkets),
            plain(rooms),
            plain(respawns),
        ]
    });
    out.table(&["", "winnable", "crew", "trinkets", "rooms", "respawns checked"], rows);
    let gaps = playtest
        .results
        .iter()
        .flat_map(|result| gaps(playtest, result, level).into_iter().map(|gap| (gap, &result.target)));
    let is_told = playtest.findings.iter().any(|finding| finding.kind == FindingKind::ProbablyUnwinnable);
    for (gap, targets) in grouped(gaps.filter(|_| !is_told)) {
        out.gap();
        out.say(0, format!("On {}: {gap} That does not prove that there is none.", list(targets)));
    }

    let mut left_out = 0;
    let numbered = (1..).zip(&playtest.findings).filter(|(_, finding)| lists_all || !finding.is_intended);
    for ((_, fails), findings) in grouped(numbered.map(|entry| ((entry.1.kind, entry.1.fails()), entry))) {
        let shown = if fails || lists_all { findings.len() } else { findings.len().min(FEW) };
        left_out += findings.len() - shown;
        for (number, finding) in &findings[..shown] {
            let label = match (fails, finding.is_intended) {
                (true, _) => styled(BAD, format!("Problem {number}: ")),
                (false, true) => styled(FAINT, format!("On purpose {number}: ")),
                (false, false) => styled(UNSURE, format!("Note {number}: ")),
            };
            out.gap();
            out.line([label, styled(STRONG, heading(finding, level))]);
            out.say(2, &finding.cause);
            details(finding).for_each(|sentence| out.say(2, sentence));
        }
    }
    playtest.difficulty.iter().for_each(|it| super::difficulty::text(&mut out, it, level, lists_all));
    let intended = playtest.findings.iter().filter(|finding| finding.is_intended && !lists_all).count();
    let asides = [
        (left_out > 0).then(|| format!("--all lists {} more.", count(left_out, "note"))),
        (intended > 0).then(|| format!("The record accepts {}; --all lists them.", count(intended, "finding"))),
        playtest
            .findings
            .iter()
            .any(|finding| finding.kind == FindingKind::Changed)
            .then(|| "If a change is on purpose, run again with --record.".into()),
        playtest.cut_short.then(|| {
            "The exploring was stopped before it was done. More --time-limit or --memory may find more.".into()
        }),
    ];
    if asides.iter().any(Option::is_some) {
        out.gap();
    }
    asides.into_iter().flatten().for_each(|aside: String| out.line([styled(FAINT, aside)]));
    out.notes(&playtest.provenance);
    out
}
