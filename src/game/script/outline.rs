//! What a level's scripts may do, read without running them. Every test is taken to go both ways.

use std::collections::BTreeSet;

use super::command::Command;
use super::creation::{self, EDITOR_ENEMY, ENEMY};
use super::program::Program;
use super::state::ScriptId;
use crate::base::geometry::RoomPos;
use crate::base::limits;
use crate::game::level::Level;
use crate::game::level::room::OnEntry;
use crate::game::level::thing::{Effect, Enemy, Thing};

/// A `createentity` line that makes, or may make, an enemy.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ScriptEnemy {
    pub script: String,
    pub line: usize,
    /// Where the script runs.
    pub room: RoomPos,
    /// The enemy, or why it cannot be known.
    pub enemy: Result<Enemy, String>,
}

/// Shows `visit` each command that a script box or a terminal can lead to: its script, its line, and a room that it
/// runs in. A command comes once for each room that its script starts in.
pub(crate) fn walk<'a>(
    level: &Level,
    program: &'a Program,
    mut visit: impl FnMut(ScriptId, u32, RoomPos, Command<'a>),
) {
    let started = level.room_data().iter().flat_map(|room| {
        room.things.iter().filter_map(|thing| match thing {
            Thing::Trigger { effect: Effect::Script(name) | Effect::Terminal(name), .. } => {
                Some((program.own(name), room.position))
            }
            _ => None,
        })
    });
    let mut seen: BTreeSet<(ScriptId, RoomPos)> = started.collect();
    let mut pending: Vec<_> = seen.iter().rev().copied().collect();
    let mut commands: Vec<Option<Vec<(u32, Command)>>> = vec![None; level.scripts.len() + 1];
    while let Some((script, mut room)) = pending.pop() {
        let matter = |(_, command): &(u32, Command)| !matches!(command, Command::ForShow | Command::Text { .. });
        for &(line, command) in
            commands[script.0 as usize].get_or_insert_with(|| program.commands(script).filter(matter).collect()).iter()
        {
            match command {
                Command::GoToRoom(to) => room = level.on_the_map(to),
                Command::Jump(_, callee) => {
                    pending.extend(program.find(callee).map(|callee| (callee, room)).filter(|call| seen.insert(*call)))
                }
                _ => {}
            }
            visit(script, line, room, command);
        }
    }
}

/// The enemies that the scripts of [`walk`] make, in the order of the level's scripts.
pub(crate) fn enemies(level: &Level, program: &Program) -> Vec<ScriptEnemy> {
    let mut lines = std::collections::BTreeMap::new();
    walk(level, program, |script, line, room, command| {
        if let (Command::Create(arguments), true) = (command, lines.len() < limits::LEVEL_ENTITIES) {
            lines.insert((script, line, room), arguments);
        }
    });
    let judge = |((script, line, room), arguments): ((ScriptId, u32, RoomPos), [i32; 9])| {
        let changes = level.room(room).into_iter().flat_map(|room| &room.on_entry);
        let look = changes
            .into_iter()
            .find_map(|change| if let OnEntry::EditorEnemy(look) = change { Some(*look) } else { None });
        let enemy = match creation::made_by_script(arguments, level, room, look.unwrap_or(0)) {
            Ok(_) if arguments[2] == EDITOR_ENEMY && look.is_none() => {
                Err("it looks like the last editor enemy that was loaded, and its room has none".into())
            }
            Ok(Some(Thing::Enemy(enemy))) => Ok(enemy),
            Err(because) if matches!(arguments[2], ENEMY | EDITOR_ENEMY) => Err(format!("it {because}")),
            Ok(_) | Err(_) => return None,
        };
        Some(ScriptEnemy { script: program.routine(script).name.clone(), line: line as usize, room, enemy })
    };
    lines.into_iter().filter_map(judge).collect()
}

/// Whether a script can cue a script box by its number: outright, or by leaving a text box open, so that a press on the
/// frame after one box is touched moves the cue on to the next.
pub(crate) fn reaches_boxes_by_number(level: &Level, program: &Program) -> bool {
    (1..=level.scripts.len() as u32).map(ScriptId).any(|script| {
        let mut is_open = false;
        let leaves_early = program.commands(script).any(|(_, command)| {
            is_open =
                matches!(command, Command::Speak | Command::FindTrinket(_)) || (is_open && command != Command::EndText);
            matches!(command, Command::Cue(_)) || (is_open && matches!(command, Command::Jump(..)))
        });
        leaves_early || is_open
    })
}
