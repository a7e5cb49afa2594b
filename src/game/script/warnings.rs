//! The places in a level's scripts where the maker probably erred. The game runs them all the same.

use std::collections::BTreeSet;

use super::command::Command;
use super::outline;
use super::program::Program;
use super::state::ScriptId;
use super::words;
use crate::base::error::{quoted, suggestion};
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

/// What one engine makes of the scripts that can be reached, where that is unlikely to be what was meant.
pub(crate) fn warnings(level: &Level, program: &Program) -> Vec<String> {
    let names = || level.scripts.iter().map(|script| script.name.as_str());
    let mut found: BTreeSet<(ScriptId, u32, String)> = BTreeSet::new();
    let mut reached = BTreeSet::new();
    outline::walk(level, program, |script, line, _, command| {
        reached.insert(script);
        if found.len() >= MOST
            || found
                .range((script, line, String::new())..)
                .next()
                .is_some_and(|known| (known.0, known.1) == (script, line))
        {
            return;
        }
        let text = level.scripts[script.0 as usize - 1].lines.get(line as usize - 1).map_or("", |text| text.trim());
        let doubt = match command {
            Command::Jump(_, callee) if program.find(callee) == Some(ScriptId::ABSENT) && callee.name.text != STOP => {
                let name = callee.name.text.trim_start_matches("custom_");
                format!("finds no script named {}, and so ends the script{}", quoted(name), suggestion(name, names()))
            }
            Command::Unknown => format!("{} is no command that the game knows, so it does nothing", quoted(text)),
            Command::Flag(flag, _) if !(0..100).contains(&flag) => {
                format!("there is no flag {flag}: they run from 0 to 99")
            }
            _ if words::split(text).len() <= command.arguments() => {
                format!("{} lacks an argument, so the game takes one from an earlier line", quoted(text))
            }
            _ => return,
        };
        found.insert((script, line, doubt));
    });
    for room in level.rooms() {
        for thing in &room.things {
            let Thing::Trigger { effect: Effect::Script(name) | Effect::Terminal(name), .. } = thing else { continue };
            let script = program.own(name);
            if script == ScriptId::ABSENT && !name.is_empty() && found.len() < MOST {
                let what = if thing.noun() == "a terminal" { "a terminal" } else { "a script box" };
                let doubt =
                    format!("{what} in room {} names {}, and no script has that name", room.position, quoted(name));
                found.insert((script, 0, doubt + &suggestion(&name.to_lowercase(), names())));
            }
            reached.insert(script);
        }
    }
    for script in reached {
        for &line in program.routine(script).ignored.iter().take(MOST.saturating_sub(found.len())) {
            let text = level.scripts[script.0 as usize - 1].lines[line as usize - 1].trim();
            let hint = suggestion(text.split(['(', ',']).next().unwrap_or_default(), SIMPLIFIED);
            // A line that is neither like a command nor shaped as one is taken for a comment.
            if !hint.is_empty() || (text.ends_with(')') && !text.starts_with(['#', '/'])) {
                found.insert((
                    script,
                    line,
                    format!("{} is no simplified command, so the game passes over it{hint}", quoted(text)),
                ));
            }
        }
    }
    let describe = |(script, line, doubt): (ScriptId, u32, String)| match script {
        ScriptId::ABSENT => doubt,
        _ => format!("script {}, line {line}: {doubt}", quoted(&program.routine(script).name)),
    };
    found.into_iter().map(describe).collect()
}
