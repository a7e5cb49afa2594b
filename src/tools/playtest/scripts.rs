//! What a level's scripts can do, and the mistakes in them that reading finds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::overflows;
use super::result::Finding;
use crate::base::error::quoted;
use crate::formats::record::FindingKind;
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::note::NoteKind;
use crate::game::physics::Engine;
use crate::game::progress::Numbers;
use crate::game::script::command::{Command, Test};
use crate::game::script::effects::Effects;
use crate::game::script::state::ScriptId;
use crate::game::script::summary::{Summary, Visit};
use crate::game::script::warnings::{Mistake, Warning, warnings};
use crate::game::story::cutscenes;
use crate::game::{LoadedLevel, State};
use crate::search::explore::inventory::RelevantFlags;
use crate::tools::audit::ScriptLine;

/// A level with more mistakes than this shows the rest once these are mended.
const MOST_WARNINGS: usize = 500;

#[derive(Debug)]
pub(super) struct Scripts {
    loaded: Arc<LoadedLevel>,
    pub may_end_level: bool,
    pub relevant: RelevantFlags,
    pub findings: Vec<Finding>,
    /// The first line of each script that turns a flag on or off.
    pub flag_lines: BTreeMap<(i32, bool, ScriptId), u32>,
}

/// The first test of each flag.
fn flag_tests<'a>(summary: &'a Summary<'a>) -> BTreeMap<i32, &'a Visit<'a>> {
    let tests = summary.visits.iter().rev().filter_map(|visit| match visit.command {
        Command::Jump(Test::Flag(flag), _) => Some((flag, visit)),
        _ => None,
    });
    tests.collect()
}

fn flags_never_set(loaded: &LoadedLevel, summary: &Summary) -> Vec<Finding> {
    let by_scripts = summary.visits.iter().filter_map(|visit| match visit.command {
        Command::Flag(flag, true) => Some(flag),
        _ => None,
    });
    let set: Numbers = by_scripts.chain(loaded.level.story.flags.iter().copied()).collect();
    let is_set = |flag| set.has(flag) || (summary.effects.contains(Effects::CUES) && cutscenes::may_set(flag));
    let never =
        flag_tests(summary).into_iter().filter(|(flag, test)| !is_set(*flag) && !test.is_conditional_on_leftovers);
    let finding = |(flag, test): (i32, &Visit)| {
        let script = loaded.describe_script(test.script);
        let cause = format!("Line {} of {script} tests flag {flag}, which no script that runs ever sets.", test.line);
        let finding = Finding::new(FindingKind::FlagNeverSet, Some(test.room), format!("flag {flag}"), cause);
        Finding { script: Some(ScriptLine::new(&loaded.level, test.script, test.line)), ..finding }
    };
    never.map(finding).collect()
}

fn unused_scripts<'a>(loaded: &'a LoadedLevel, summary: &'a Summary) -> impl Iterator<Item = Finding> + 'a {
    let unused = (1..).map(ScriptId).zip(&loaded.level.scripts).filter(|(id, script)| {
        !summary.scripts.contains_key(id) && script.lines.iter().any(|line| !line.trim().is_empty())
    });
    unused.map(|(_, script)| {
        let cause = format!("No script box, terminal or other script runs the script {}.", quoted(&script.name));
        Finding::new(FindingKind::UnusedScript, None, script.name.clone(), cause)
    })
}

impl Scripts {
    pub fn read(loaded: Arc<LoadedLevel>, engine: Engine) -> Self {
        let (level, program) = (&*loaded.level, loaded.program());
        let summary = Summary::new(level, program);
        let mut relevant = RelevantFlags::default();
        // A crewmate whom a script makes counts towards the end too.
        let mut may_end_level = level.modes.main_game || summary.effects.intersects(Effects::FINISHES | Effects::CUES);
        for visit in &summary.visits {
            match visit.command {
                Command::SetWrap(room, _) if !relevant.rewrapped.contains(&room) => relevant.rewrapped.push(room),
                Command::Flag(flag, false) if !level.has_story => relevant.turned_off.set(flag, true),
                Command::Create(_) => may_end_level = true,
                _ => {}
            }
        }
        // Most flags only keep a conversation from being had twice, and telling those apart would double the work.
        for test in summary.tests_that_decide(Effects::OPENING_NO_WAY.complement()) {
            match test {
                Test::Flag(flag) => relevant.flags.set(flag, true),
                Test::TrinketsAtLeast(1..) | Test::TrinketsBelow(1..) | Test::RecordBelow(1..) => {
                    relevant.trinkets = true
                }
                _ => {}
            }
        }
        let setters = summary.visits.iter().rev().filter_map(|visit| match visit.command {
            Command::Flag(flag, is_on) => Some(((flag, is_on, visit.script), visit.line)),
            _ => None,
        });
        let flag_lines = setters.collect();
        if level.modes.main_game {
            relevant.flags = (0..100).collect();
        }

        let mut findings = overflows::of(&loaded, engine, &summary);
        if !level.has_story {
            findings.extend(
                warnings(level, program, &summary, MOST_WARNINGS).into_iter().filter_map(|it| finding_of(level, it)),
            );
        }
        if !level.has_story && summary.is_complete {
            findings.extend(flags_never_set(&loaded, &summary).into_iter().chain(unused_scripts(&loaded, &summary)));
        }
        Self { may_end_level, relevant, findings, flag_lines, loaded: loaded.clone() }
    }

    /// The scripts that a route starts, and the flags that are ever on along it.
    pub fn along(&self, mut state: State, route: &Inputs) -> (BTreeSet<ScriptId>, Numbers) {
        let (mut notes, mut flags) = (Vec::new(), Numbers::default());
        for &keys in route.frames() {
            self.loaded.step_noting(&mut state, keys, &mut (), &mut notes);
            flags.0.iter_mut().zip(state.world.progress.flags.0).for_each(|(all, now)| *all |= now);
        }
        (notes.iter().filter(|note| note.kind == NoteKind::ScriptStarts).map(|note| note.script).collect(), flags)
    }

    /// What a route shows to be false, among the findings that say that something never happens.
    pub fn disproved_by(&self, state: State, route: &Inputs) -> Option<String> {
        let (started, flags) = self.along(state, route);
        let started: BTreeSet<&String> = started.iter().map(|&it| &self.loaded.program().routine(it).name).collect();
        let is_second_of_its_name =
            |name: &String| self.loaded.level.scripts.iter().filter(|it| it.name == *name).count() > 1;
        self.findings.iter().find_map(|Finding { kind, subject, .. }| match kind {
            FindingKind::FlagNeverSet if (0..100).any(|flag| flags.has(flag) && *subject == format!("flag {flag}")) => {
                Some(format!("{subject} is never set"))
            }
            FindingKind::UnusedScript if started.contains(subject) && !is_second_of_its_name(subject) => {
                Some(format!("the script {} never runs", quoted(subject)))
            }
            _ => None,
        })
    }
}

fn finding_of(level: &Level, warning: Warning) -> Option<Finding> {
    let kind = match warning.mistake {
        Mistake::NoSuchScript => FindingKind::MissingScript,
        Mistake::NoSuchCommand | Mistake::UnreleasedCommand => FindingKind::UnknownCommand,
        Mistake::BadArgument => return None,
    };
    let mut letters = warning.text.chars();
    let sentence: String = letters.next()?.to_uppercase().chain(letters).collect();
    let cause = if sentence.ends_with('?') { sentence } else { sentence + "." };
    let script = warning.line.map(|(script, line)| ScriptLine::new(level, script, line));
    let is_problem = warning.mistake != Mistake::UnreleasedCommand;
    Some(Finding {
        at: warning.at,
        is_problem,
        script,
        ..Finding::new(kind, Some(warning.room), warning.subject, cause)
    })
}
