//! The places in a level's scripts where the maker probably erred. The game runs them all the same.

use std::collections::{BTreeMap, BTreeSet};

use super::command::Command;
use super::program::Program;
use super::state::ScriptId;
use super::summary::{Summary, Visit};
use super::words;
use crate::base::error::{quoted, suggestion};
use crate::base::geometry::{Point, RoomPos};
use crate::game::level::Level;

#[rustfmt::skip]
const SIMPLIFIED: [&str; 17] = [
    "say", "reply", "delay", "happy", "sad", "flag", "ifflag", "iftrinkets", "iftrinketsless", "ifwarp", "warpdir",
    "destroy", "music", "flash", "map", "squeak", "speaker",
];
/// The commands that the game's master branch has, and 2.4 does not.
#[rustfmt::skip]
const UNRELEASED: [&str; 9] = [
    "changeregion", "everybodyhappy", "ifversion", "mapexplored", "mapreveal", "removeregion", "setregion", "sound",
    "textoutline",
];
/// The name by which level makers end a script on purpose.
const STOP: &str = "stop";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mistake {
    NoSuchScript,
    NoSuchCommand,
    UnreleasedCommand,
    BadArgument,
}

#[derive(Debug, Clone)]
pub(crate) struct Warning {
    pub mistake: Mistake,
    /// A room in which it comes up, and the place of a script box or a terminal that is at fault.
    pub room: RoomPos,
    pub at: Option<Point>,
    pub line: Option<(ScriptId, u32)>,
    /// The missing name, or the line's text.
    pub subject: String,
    pub text: String,
}

fn names(level: &Level) -> impl Iterator<Item = &str> {
    level.scripts.iter().map(|script| script.name.as_str())
}

/// The mistake in a line that the game passes over, unless it is a comment. Ved saves an empty line as `#`.
fn passed_over(text: &str, complaint: impl FnOnce(&str) -> Option<String>) -> Option<(Mistake, &str, String)> {
    let name = text.split(['(', ',']).next().unwrap_or_default().trim();
    if UNRELEASED.contains(&&*name.to_ascii_lowercase()) {
        let why = format!("{} is a command of the game's next version, so 2.4 and earlier pass over it", quoted(text));
        return Some((Mistake::UnreleasedCommand, text, why));
    }
    let is_comment = text.starts_with('#') || text.starts_with("//");
    Some((Mistake::NoSuchCommand, text, complaint(name).filter(|_| !is_comment)?))
}

fn mistake_in<'a>(
    level: &Level,
    program: &Program,
    visit: &Visit<'a>,
    text: &'a str,
) -> Option<(Mistake, &'a str, String)> {
    match visit.command {
        // Most scripts end in a line that was never meant as an internal command.
        _ if visit.is_last_line => None,
        command if !text.is_empty() && words::split(text).len() <= command.arguments() => {
            let why = format!("{} lacks an argument, so the game takes one from an earlier line", quoted(text));
            Some((Mistake::BadArgument, text, why))
        }
        _ if visit.is_conditional_on_leftovers => None,
        Command::Jump(_, callee) if program.find(callee) == Some(ScriptId::ABSENT) && callee.name.text != STOP => {
            let name = callee.name.text.trim_start_matches("custom_");
            let hint = suggestion(name, names(level));
            let why = format!("finds no script named {}, and so ends the script{hint}", quoted(name));
            Some((Mistake::NoSuchScript, name, why))
        }
        Command::Unknown => passed_over(text, |_| {
            Some(format!("{} is no command that the game knows, so it does nothing", quoted(text)))
        }),
        Command::Flag(flag, _) if !(0..100).contains(&flag) => {
            Some((Mistake::BadArgument, text, format!("there is no flag {flag}: they run from 0 to 99")))
        }
        _ => None,
    }
}

fn missing_scripts<'a>(level: &'a Level, program: &'a Program) -> impl Iterator<Item = Warning> + 'a {
    let things = level.rooms().flat_map(|room| room.things.iter().map(|thing| (room.position, thing)));
    things.filter_map(|(room, thing)| {
        let name = thing.script_name().filter(|name| !name.is_empty() && program.own(name) == ScriptId::ABSENT)?;
        let what = if thing.noun() == "a terminal" { "a terminal" } else { "a script box" };
        let hint = suggestion(&name.to_lowercase(), names(level));
        let text = format!("{what} in room {room} names {}, and no script has that name{hint}", quoted(name));
        let at = Some(thing.area().corner());
        Some(Warning { mistake: Mistake::NoSuchScript, room, at, line: None, subject: name.into(), text })
    })
}

/// What one engine makes of the scripts that can be reached, where that is unlikely to be what was meant.
pub(crate) fn warnings(level: &Level, program: &Program, summary: &Summary, most: usize) -> Vec<Warning> {
    let mut in_lines = BTreeMap::new();
    let mut check = |script: ScriptId, line: u32, room, visit: Option<&Visit>| {
        if in_lines.len() >= most || in_lines.contains_key(&(script, line)) {
            return;
        }
        let source = &level.scripts[script.0 as usize - 1];
        let text = source.lines.get(line as usize - 1).map_or("", |text| text.trim());
        let found = match visit {
            Some(visit) => mistake_in(level, program, visit, text),
            None => passed_over(text, |name| {
                let hint = suggestion(name, SIMPLIFIED);
                // A line that is neither like a command nor shaped as one is taken for a comment.
                (!hint.is_empty() || text.ends_with(')'))
                    .then(|| format!("{} is no simplified command, so the game passes over it{hint}", quoted(text)))
            }),
        };
        in_lines.extend(found.map(|(mistake, subject, why)| {
            let text = format!("script {}, line {line}: {why}", quoted(&source.name));
            (
                (script, line),
                Warning { mistake, room, at: None, line: Some((script, line)), subject: subject.into(), text },
            )
        }));
    };
    let mut run_first = BTreeSet::new();
    for visit in &summary.visits {
        check(visit.script, visit.line, visit.room, Some(visit));
        run_first
            .extend((visit.is_last_line && visit.command != Command::Unknown).then_some((visit.script, visit.line)));
    }
    for (&script, &room) in &summary.scripts {
        let ignored = program.routine(script).ignored.iter().filter(|&&line| !run_first.contains(&(script, line)));
        ignored.for_each(|&line| check(script, line, room, None));
    }
    missing_scripts(level, program).chain(in_lines.into_values()).take(most).collect()
}
