//! What a level's scripts add to an audit: the enemies that they make, and the ways in which they change the player.

use std::collections::BTreeMap;

use super::{NotJudged, ScriptLine};
use crate::base::geometry::RoomPos;
use crate::game::level::Level;
use crate::game::level::room::OnEntry;
use crate::game::level::thing::{Enemy, Thing};
use crate::game::physics::Physics;
use crate::game::script::command::Command;
use crate::game::script::creation::{self, EDITOR_ENEMY, ENEMY};
use crate::game::script::program::Program;
use crate::game::script::state::ScriptId;
use crate::game::script::summary::{Summary, Visit};
use crate::game::story::cutscenes;
use crate::game::target::Target;
use crate::pixel::sheet::SAD_OFFSET;

/// The script lines, if any, after which the player collides otherwise than by their usual cells.
#[derive(Debug, Clone, Default)]
pub(crate) struct PlayerChanges {
    pub giant: Option<ScriptLine>,
    pub other_cells: Option<ScriptLine>,
}

/// What the scripts do on all the engines that were added.
#[derive(Debug, Default)]
pub(super) struct Scripted {
    /// By the script's place in the level, the line and the room: an enemy, or why it cannot be known.
    made: BTreeMap<(ScriptId, u32, RoomPos), Vec<Result<Enemy, String>>>,
}

fn enemy_of(level: &Level, visit: &Visit) -> Option<Result<Enemy, String>> {
    let arguments = match visit.command {
        Command::Create(arguments) => arguments,
        Command::Cue(cue) if cutscenes::may_start_gravitron(cue) => return Some(Err("it starts the Gravitron".into())),
        _ => return None,
    };
    let mut changes = level.room(visit.room).into_iter().flat_map(|room| &room.on_entry);
    let look = changes.find_map(|change| if let OnEntry::EditorEnemy(look) = change { Some(*look) } else { None });
    // With no editor enemy in its own room, it looks like one of any other room, or like the first kind.
    let mut changes = level.room_data().iter().flat_map(|room| &room.on_entry);
    let mut may_differ = || changes.any(|change| matches!(change, OnEntry::EditorEnemy(1..)));
    match creation::made_by_script(arguments, level, visit.room, look.unwrap_or(0), Target::latest().physics()) {
        Ok(_) if arguments[2] == EDITOR_ENEMY && look.is_none() && may_differ() => {
            Some(Err("it looks like the last editor enemy that was loaded, and its room has none".into()))
        }
        Ok(Some(Thing::Enemy(enemy))) => Some(Ok(enemy)),
        Err(because) if matches!(arguments[2], ENEMY | EDITOR_ENEMY) => Some(Err(format!("it {because}"))),
        Ok(_) | Err(_) => None,
    }
}

impl Scripted {
    pub fn add(&mut self, level: &Level, physics: Physics) -> PlayerChanges {
        let program = Program::new(level, physics);
        let summary = Summary::new(level, &program);
        let makes_an_enemy = |visit: &Visit| enemy_of(level, visit).is_some();
        for visit in summary.in_every_room(makes_an_enemy) {
            let known = self.made.entry((visit.script, visit.line, visit.room)).or_default();
            // A speed or a bound that an earlier line left behind makes no other kind of enemy.
            let kind = |enemy: &Result<Enemy, String>| enemy.as_ref().ok().map(|enemy| (enemy.at, enemy.cells()));
            known.extend(enemy_of(level, &visit).filter(|new| known.iter().all(|old| kind(old) != kind(new))));
        }
        let last = summary.visits.last().filter(|_| !summary.is_complete);
        if let Some(visit) = last {
            let reason = "from here on, the scripts can go too many ways to follow".into();
            self.made.insert((visit.script, visit.line, visit.room), vec![Err(reason)]);
        }
        // The main game changes the player only in its ending, among no enemies.
        let first = |test: fn(Command) -> bool| {
            let visit =
                summary.visits.iter().find(|visit| test(visit.command)).or(last).filter(|_| !level.has_story)?;
            Some(ScriptLine::new(level, visit.script, visit.line))
        };
        PlayerChanges {
            giant: first(|command| command == Command::Giant(true)),
            // A command that names a crewmate who is not there acts on the player.
            other_cells: first(|command| match command {
                Command::Cell(_, cell) => cell != 0 && cell != i32::from(SAD_OFFSET),
                other => matches!(other, Command::LaterCells(..)),
            }),
        }
    }

    pub fn enemies(self, level: &Level) -> impl Iterator<Item = (RoomPos, Result<(Enemy, ScriptLine), NotJudged>)> {
        self.made.into_iter().flat_map(move |((script, line, room), enemies)| {
            enemies.into_iter().map(move |enemy| match (enemy, ScriptLine::new(level, script, line)) {
                (Ok(enemy), place) => (room, Ok((enemy, place))),
                (Err(reason), place) => (room, Err(NotJudged { place, reason })),
            })
        })
    }
}
