//! What a level's scripts can do, and the mistakes in them that reading finds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::result::Finding;
use crate::base::error::quoted;
use crate::base::geometry::RoomPos;
use crate::formats::intent::Kind;
use crate::game::Rules;
use crate::game::level::thing::{Effect, Thing};
use crate::game::progress::Numbers;
use crate::game::script::command::{Command, Doomed, Test};
use crate::game::script::outline;
use crate::game::script::program::Program;
use crate::game::script::state::ScriptId;
use crate::game::script::warnings::{self, Slip};
use crate::search::explore::haul::Stakes;

/// A level with more mistakes than this shows the rest once these are mended.
const MOST_DOUBTS: usize = 500;

#[derive(Debug)]
pub(super) struct Scripts {
    rules: Arc<Rules>,
    /// The scripts that may do more than talk and set flags, by themselves or through those that they call.
    wild: BTreeSet<ScriptId>,
    pub may_end_level: bool,
    pub stakes: Stakes,
    pub findings: Vec<Finding>,
}

/// Whether a command leaves the player where keys could take them, and adds nothing to the room. A new command is not.
fn is_tame(command: Command) -> bool {
    use Command::*;
    matches!(
        command,
        Unknown
            | ForShow
            | Caption
            | Delay(_)
            | Bars(_)
            | UntilBars
            | Fade(_)
            | UntilFade
            | Text { .. }
            | Name(_)
            | CentreText
            | InBackground
            | Speak
            | EndText
            | Control(_)
            | Walk(..)
            | Flip
            | ToFloor
            | Cell(..)
            | EverybodySad
            | Face(..)
            | FaceTowards(..)
            | Recolour(..)
            | Flag(..)
            | Jump(..)
            | Do(_)
            | Loop
            | CreateFriend(_)
            | Explore(..)
            | ExploreAll(..)
            | Destroy(Doomed::GravityLines | Doomed::WarpTokens)
    )
}

fn wild_scripts(program: &Program, scripts: usize) -> BTreeSet<ScriptId> {
    let (mut pending, mut callers) = (Vec::new(), BTreeMap::<ScriptId, Vec<ScriptId>>::new());
    for script in (1..=scripts as u32).map(ScriptId) {
        for command in program.commands(script).map(|(_, command)| command).chain([program.last_words(script)]) {
            match command {
                Command::Jump(_, callee) if let Some(callee) = program.find(callee) => {
                    callers.entry(callee).or_default().push(script)
                }
                Command::Jump(..) => pending.push(script),
                other => pending.extend((!is_tame(other)).then_some(script)),
            }
        }
    }
    let mut wild = BTreeSet::new();
    while let Some(script) = pending.pop() {
        if wild.insert(script) {
            pending.extend(callers.remove(&script).into_iter().flatten());
        }
    }
    wild
}

impl Scripts {
    pub fn read(rules: Arc<Rules>) -> Self {
        let (level, program) = (&*rules.level, rules.program());
        let (mut stakes, mut may_end_level) = (Stakes::default(), level.modes.main_game);
        let (mut reached, mut set) = (BTreeSet::new(), rules.level.story.flags.iter().copied().collect::<Numbers>());
        let mut tests: BTreeMap<i32, (ScriptId, u32, RoomPos)> = BTreeMap::new();
        outline::walk(level, program, |script, line, room, command| {
            reached.insert(script);
            match command {
                Command::Flag(flag, true) => set.set(flag, true),
                Command::SetWrap(room, _) if !stakes.rewrapped.contains(&room) => stakes.rewrapped.push(room),
                Command::Cue(_) | Command::RollCredits | Command::Create(_) | Command::Talk(_) => may_end_level = true,
                Command::Jump(test, callee) => {
                    may_end_level |= program.find(callee).is_none();
                    reached.extend(program.find(callee));
                    match test {
                        Test::Flag(flag) => drop(tests.entry(flag).or_insert((script, line, room))),
                        Test::TrinketsAtLeast(1..) | Test::TrinketsBelow(1..) => stakes.trinkets = true,
                        _ => {}
                    }
                }
                _ => {}
            }
        });
        stakes.flags = if level.modes.main_game { (0..100).collect() } else { tests.keys().copied().collect() };

        let mut findings = Vec::new();
        if !level.has_story {
            findings.extend(warnings::doubts(level, program, MOST_DOUBTS).into_iter().filter_map(slip));
            let never_set = tests.into_iter().filter(|(flag, _)| !set.has(*flag));
            findings.extend(never_set.map(|(flag, (script, line, room))| {
                let cause = format!(
                    "Line {line} of {} tests flag {flag}, which no script that runs ever sets.",
                    rules.describe_script(script)
                );
                Finding::new(Kind::FlagNeverSet, Some(room), format!("flag {flag}"), cause)
            }));
            let things = level.room_data().iter().flat_map(|room| &room.things);
            reached.extend(things.filter_map(script_name).map(|name| program.own(name)));
            let unused = (1..).map(ScriptId).zip(&level.scripts).filter(|(id, script)| {
                !reached.contains(id) && script.lines.iter().any(|line| !line.trim().is_empty())
            });
            findings.extend(unused.map(|(_, script)| {
                let cause =
                    format!("No script box, terminal or other script runs the script {}.", quoted(&script.name));
                Finding::new(Kind::UnusedScript, None, script.name.clone(), cause)
            }));
        }
        Self { wild: wild_scripts(program, level.scripts.len()), may_end_level, stakes, findings, rules: rules.clone() }
    }

    /// Whether touching a thing starts no script that may move the player, add to a room or end the level.
    pub fn is_tame(&self, thing: &Thing) -> bool {
        match (script_name(thing), thing) {
            (Some(name), _) => !self.wild.contains(&self.rules.program().own(name)),
            (None, Thing::Trigger { effect, .. }) => matches!(effect, Effect::Inert | Effect::Mood { .. }),
            (None, _) => true,
        }
    }
}

fn script_name(thing: &Thing) -> Option<&str> {
    match thing {
        Thing::Trigger { effect: Effect::Script(name) | Effect::Terminal(name), .. } => Some(name),
        _ => None,
    }
}

fn slip(doubt: warnings::Doubt) -> Option<Finding> {
    let kind = match doubt.slip {
        Slip::NoSuchScript => Kind::MissingScript,
        Slip::NoSuchCommand => Kind::UnknownCommand,
        Slip::BadArgument => return None,
    };
    let mut letters = doubt.text.chars();
    let sentence: String = letters.next()?.to_uppercase().chain(letters).collect();
    let cause = if sentence.ends_with('?') { sentence } else { sentence + "." };
    Some(Finding { at: doubt.at, ..Finding::new(kind, Some(doubt.room), doubt.subject, cause) })
}
