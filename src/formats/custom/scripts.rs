//! Finds the enemies that a level's scripts create. Scripts are never run.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::document::{Document, leading_number};
use super::{editor_enemy, kind};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::game::level::ScriptEnemy;
use crate::game::level::thing::{Animation, Enemy};

const ROOM_STYLED_ENEMY: i32 = 1;
const GRAVITRON_SQUARE: i32 = 23;
const EDITOR_STYLED_ENEMY: i32 = 56;

/// A created enemy takes its look from the main-game room with the same coordinates: the room, the first cell,
/// the animation style, the box's size, and how many cells it spans.
type Look = ((i32, i32), u16, i32, (i32, i32), (u8, u8));
#[rustfmt::skip]
const ROOM_LOOKS: [Look; 24] = [
    ((12, 3), 36, 1, (16, 16), (1, 1)),   ((13, 3), 32, 1, (32, 16), (1, 1)),   ((15, 3), 28, 1, (22, 32), (1, 1)),
    ((12, 5), 40, 1, (20, 20), (1, 1)),   ((13, 6), 44, 1, (16, 20), (1, 1)),   ((4, 0), 78, 1, (16, 16), (1, 1)),
    ((2, 0), 88, 1, (16, 16), (1, 1)),    ((11, 13), 64, 100, (44, 10), (2, 1)), ((17, 7), 82, 5, (28, 32), (1, 1)),
    ((10, 7), 92, 1, (16, 16), (1, 1)),   ((14, 13), 56, 1, (15, 24), (1, 1)),  ((13, 12), 164, 1, (16, 16), (1, 1)),
    ((14, 8), 116, 1, (32, 32), (1, 1)),  ((16, 9), 68, 1, (16, 16), (1, 1)),   ((16, 7), 106, 2, (24, 25), (1, 1)),
    ((15, 2), 100, 1, (32, 14), (1, 1)),  ((16, 2), 52, 5, (16, 25), (1, 1)),   ((18, 0), 51, 100, (30, 14), (1, 1)),
    ((19, 1), 48, 5, (16, 16), (1, 1)),   ((19, 2), 176, 1, (16, 16), (1, 1)),  ((18, 3), 168, 1, (16, 16), (1, 1)),
    ((16, 0), 112, 5, (16, 16), (1, 1)),  ((14, 2), 114, 5, (16, 16), (1, 1)),  ((13, 7), 96, 4, (64, 44), (2, 2)),
];

struct Script<'a> {
    name: &'a str,
    lines: Vec<&'a str>,
    /// The rooms from which it can be started.
    rooms: BTreeSet<RoomPos>,
}

/// A command and its arguments. The game drops spaces and letter case.
fn words(line: &str) -> Vec<String> {
    line.split(['(', ')', ',']).take(10).map(|word| word.replace(' ', "").to_lowercase()).collect()
}

fn number(word: Option<&String>) -> Option<i32> {
    let most = i64::from(limits::COORDINATE);
    match leading_number(word?) {
        (Some(number), "") => Some(number.clamp(-most, most) as i32),
        _ => None,
    }
}

fn mentions(line: &str, word: &str) -> bool {
    line.as_bytes().windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn enemies(document: &Document) -> Vec<ScriptEnemy> {
    if !mentions(&document.script, "createentity") {
        return Vec::new();
    }
    let mut found = Vec::new();
    for script in scripts(document) {
        let mut rooms = script.rooms;
        for (line, text) in (1..).zip(script.lines) {
            let words = words(text);
            match words[0].as_str() {
                "gotoroom" => rooms = goto_target(&words).into_iter().collect(),
                "createentity" => {
                    let judged = created(document, &words, &rooms).into_iter();
                    found.extend(judged.map(|(room, enemy)| ScriptEnemy {
                        script: script.name.to_owned(),
                        line,
                        room,
                        enemy,
                    }));
                }
                _ => {}
            }
            if found.len() >= limits::LEVEL_ENTITIES {
                let enemy = Err(format!(
                    "scripts create more than the limit of {}; the rest are skipped",
                    limits::LEVEL_ENTITIES
                ));
                found.push(ScriptEnemy { script: script.name.to_owned(), line, room: None, enemy });
                return found;
            }
        }
    }
    found
}

fn goto_target(words: &[String]) -> Option<RoomPos> {
    Some(RoomPos::new(number(words.get(1))?, number(words.get(2))?))
}

/// Splits the scripts, and follows script boxes, terminals and calls to find where each runs.
fn scripts(document: &Document) -> Vec<Script<'_>> {
    let mut scripts: Vec<Script> = Vec::new();
    for line in document.script.split('|').take(1 << 20) {
        match (line.strip_suffix(':'), scripts.last_mut()) {
            (Some(name), _) => scripts.push(Script { name, lines: Vec::new(), rooms: BTreeSet::new() }),
            (None, Some(script)) => script.lines.push(line),
            (None, None) => {}
        }
    }
    let key = |name: &str| name.replace(' ', "").to_lowercase();
    let by_name: FxHashMap<String, usize> =
        scripts.iter().enumerate().map(|(index, script)| (key(script.name), index)).collect();
    // Each call, with the room that a `gotoroom` before it has moved to.
    let calls = |script: &Script| {
        let mut moved_to = None;
        let mut calls = Vec::new();
        for words in script.lines.iter().map(|line| words(line)) {
            match words[0].as_str() {
                "gotoroom" => moved_to = goto_target(&words),
                command if command.starts_with("if") || command.starts_with("customif") || command == "loadscript" => {
                    let callee = |word: &String| by_name.get(word.strip_prefix("custom_").unwrap_or(word));
                    calls.extend(words[1..].iter().rev().find_map(callee).map(|&callee| (callee, moved_to)));
                }
                _ => {}
            }
        }
        calls.sort_unstable();
        calls.dedup();
        calls
    };
    let calls: Vec<_> = scripts.iter().map(calls).collect();
    let starters = document.entities.iter().filter(|entity| matches!(entity.kind, kind::SCRIPT_BOX | kind::TERMINAL));
    let mut pending: Vec<_> =
        starters.filter_map(|entity| Some((*by_name.get(&key(&entity.text))?, entity.room()))).collect();
    while let Some((script, room)) = pending.pop() {
        let on_map = (0..document.size.0).contains(&room.x) && (0..document.size.1).contains(&room.y);
        if on_map && scripts[script].rooms.insert(room) {
            pending.extend(calls[script].iter().map(|&(callee, moved_to)| (callee, moved_to.unwrap_or(room))));
        }
    }
    scripts
}

/// What one `createentity` line makes in each room where it runs.
fn created(
    document: &Document,
    words: &[String],
    rooms: &BTreeSet<RoomPos>,
) -> Vec<(Option<RoomPos>, Result<Enemy, String>)> {
    let unknown = |why: &str| vec![(rooms.first().copied(), Err(why.to_owned()))];
    let (x, y, kind) = match [1, 2, 3].map(|index| number(words.get(index))) {
        [_, _, Some(kind)] if !matches!(kind, ROOM_STYLED_ENEMY | GRAVITRON_SQUARE | EDITOR_STYLED_ENEMY) => {
            return Vec::new();
        }
        [Some(x), Some(y), Some(kind)] => (x, y, kind),
        _ => return unknown("its position and type are not plain numbers"),
    };
    let at = Point::new(x, y);
    let look_in = |room: RoomPos| match kind {
        GRAVITRON_SQUARE => Ok(Enemy::new(at, 78, Animation::from_style(1))),
        EDITOR_STYLED_ENEMY if document.has_enemy_in(room) => Ok(editor_enemy(document.settings(room), at)),
        EDITOR_STYLED_ENEMY => {
            Err("it looks like the last editor enemy that was loaded, and its room has none".to_owned())
        }
        _ => room_styled(room, at),
    };
    if !rooms.is_empty() {
        return rooms.iter().map(|&room| (Some(room), look_in(room))).collect();
    }
    // Nothing says where it runs, but that does not matter if every room gives the same look.
    let (columns, rows) = document.size;
    let first = look_in(RoomPos::default());
    if Rect::new(0, 0, columns, rows).points().any(|room| look_in(RoomPos::new(room.x, room.y)) != first) {
        return unknown("its look depends on the room, and no script box or terminal says where it runs");
    }
    vec![(Some(RoomPos::default()).filter(|_| columns * rows == 1), first)]
}

fn room_styled(room: RoomPos, at: Point) -> Result<Enemy, String> {
    let plain = |cell, style| Enemy::new(at, cell, Animation::from_style(style));
    Ok(match (room.x, room.y) {
        (13..=17, 11) | (13, 8..=10) => return Err("in this room the game makes it part of an emitter".into()),
        (13, 4) | (11 | 12, 8 | 9) => Enemy { harmless: true, ..plain(0, 100) },
        (17, 3) => plain(if at.y == 96 { 160 } else { 156 }, 1),
        (18, 2) => {
            Enemy { hitbox: Rect::new(0, 0, 60, 16), size: (2, 1), ..plain(if at.x == 88 { 66 } else { 54 }, 100) }
        }
        position => match ROOM_LOOKS.iter().find(|look| look.0 == position) {
            Some(&(_, cell, style, (w, h), size)) => Enemy {
                hitbox: Rect::new(if position == (17, 7) { 4 } else { 0 }, 0, w, h),
                size,
                ..plain(cell, style)
            },
            None => plain(24, 0),
        },
    })
}
