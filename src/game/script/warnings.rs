//! The places in a level's scripts where the maker probably erred. The game runs them all the same.

use std::collections::BTreeMap;

use super::command::Command;
use super::outline;
use super::program::Program;
use super::state::ScriptId;
use super::words;
use crate::base::error::{quoted, suggestion};
use crate::base::geometry::{Point, RoomPos};
use crate::game::level::Level;
use crate::game::level::thing::{Effect, Thing};

const SIMPLIFIED: [&str; 17] = [
    "say",
    "reply",
    "delay",
    "happy",
    "sad",
    "flag",
    "ifflag",
    "iftrinkets",
    "iftrinketsless",
    "ifwarp",
    "warpdir",
    "destroy",
    "music",
    "flash",
    "map",
    "squeak",
    "speaker",
];
/// The name by which level makers end a script on purpose.
const STOP: &str = "stop";
const MOST: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slip {
    NoSuchScript,
    NoSuchCommand,
    BadArgument,
}

#[derive(Debug, Clone)]
pub(crate) struct Doubt {
    pub slip: Slip,
    /// A room in which it comes up, and the place of a script box or a terminal that is at fault.
    pub room: RoomPos,
    pub at: Option<Point>,
    /// The missing name, or the line's text.
    pub subject: String,
    pub text: String,
}

/// The first few [`doubts`].
pub(crate) fn warnings(level: &Level, program: &Program) -> Vec<String> {
    doubts(level, program, MOST).into_iter().map(|doubt| doubt.text).collect()
}

/// What one engine makes of the scripts that can be reached, where that is unlikely to be what was meant.
pub(crate) fn doubts(level: &Level, program: &Program, most: usize) -> Vec<Doubt> {
    let names = || level.scripts.iter().map(|script| script.name.as_str());
    let source = |script: ScriptId, line: u32| {
        level.scripts[script.0 as usize - 1].lines.get(line as usize - 1).map_or("", |text| text.trim())
    };
    let on_line = |(script, line): (ScriptId, u32), room, (slip, subject, doubt): (Slip, &str, String)| {
        let text = format!("script {}, line {line}: {doubt}", quoted(&program.routine(script).name));
        Doubt { slip, room, at: None, subject: subject.into(), text }
    };
    let (mut in_lines, mut in_rooms, mut reached) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    outline::walk(level, program, |script, line, room, command| {
        reached.entry(script).or_insert(room);
        if in_lines.len() >= most || in_lines.contains_key(&(script, line)) {
            return;
        }
        let text = source(script, line);
        let doubt = match command {
            Command::Jump(_, callee)
                if let Some(callee) = program.find(callee).filter(|id| *id != ScriptId::ABSENT) =>
            {
                reached.entry(callee).or_insert(room);
                return;
            }
            Command::Jump(_, callee) if program.find(callee).is_some() && callee.name.text != STOP => {
                let name = callee.name.text.trim_start_matches("custom_");
                let hint = suggestion(name, names());
                (
                    Slip::NoSuchScript,
                    name,
                    format!("finds no script named {}, and so ends the script{hint}", quoted(name)),
                )
            }
            Command::Unknown => (
                Slip::NoSuchCommand,
                text,
                format!("{} is no command that the game knows, so it does nothing", quoted(text)),
            ),
            Command::Flag(flag, _) if !(0..100).contains(&flag) => {
                (Slip::BadArgument, text, format!("there is no flag {flag}: they run from 0 to 99"))
            }
            _ if !text.is_empty() && words::split(text).len() <= command.arguments() => (
                Slip::BadArgument,
                text,
                format!("{} lacks an argument, so the game takes one from an earlier line", quoted(text)),
            ),
            _ => return,
        };
        in_lines.insert((script, line), on_line((script, line), room, doubt));
    });
    for room in level.rooms() {
        for thing in &room.things {
            let Thing::Trigger { effect: Effect::Script(name) | Effect::Terminal(name), area } = thing else {
                continue;
            };
            let script = program.own(name);
            if script == ScriptId::ABSENT && !name.is_empty() && in_rooms.len() < most {
                let what = if thing.noun() == "a terminal" { "a terminal" } else { "a script box" };
                let hint = suggestion(&name.to_lowercase(), names());
                let text = format!(
                    "{what} in room {} names {}, and no script has that name{hint}",
                    room.position,
                    quoted(name)
                );
                let (slip, at) = (Slip::NoSuchScript, Some(area.corner()));
                in_rooms.push(Doubt { slip, room: room.position, at, subject: name.clone(), text });
            }
            reached.entry(script).or_insert(room.position);
        }
    }
    for (script, room) in reached {
        for &line in &program.routine(script).ignored {
            if in_lines.len() >= most {
                break;
            }
            let text = source(script, line);
            let hint = suggestion(text.split(['(', ',']).next().unwrap_or_default(), SIMPLIFIED);
            // A line that is neither like a command nor shaped as one is taken for a comment.
            if !hint.is_empty() || (text.ends_with(')') && !text.starts_with(['#', '/'])) {
                let doubt = format!("{} is no simplified command, so the game passes over it{hint}", quoted(text));
                in_lines.insert((script, line), on_line((script, line), room, (Slip::NoSuchCommand, text, doubt)));
            }
        }
    }
    in_rooms.into_iter().chain(in_lines.into_values()).take(most).collect()
}
