//! What the main game decides in its engine and not in its rooms' code: triggers, warps and special rooms.

use crate::base::geometry::{Point, RoomPos};
use crate::game::level::story::Story;
use crate::game::level::thing::{Destination, Effect};

pub(super) const SUPER_GRAVITRON: RoomPos = RoomPos::new(19, 8);
pub(super) const SNAKE_ROOM: RoomPos = RoomPos::new(18, 2);
const BUS_ROOM: RoomPos = RoomPos::new(13, 7);

pub(super) fn small_tower(room: RoomPos) -> Option<&'static str> {
    match (room.x, room.y) {
        (49, 52 | 53) => Some("Panic Room"),
        (51, 53 | 54) => Some("The Final Challenge"),
        _ => None,
    }
}

/// Which of the two chains of emitter rooms this is part of.
pub(super) fn production_line(room: RoomPos) -> Option<i32> {
    match (room.x, room.y) {
        (13..=17, 11) => Some(0),
        (13, 8..=10) => Some(1),
        _ => None,
    }
}

/// The bus is the one enemy whose look is not in the table of rooms.
pub(super) fn enemy_overrides(room: RoomPos) -> impl Iterator<Item = (&'static str, i32)> {
    [("tile", 96), ("size", 9), ("w", 64), ("h", 44), ("animate", 4)].into_iter().filter(move |_| room == BUS_ROOM)
}

pub(super) fn warp_destination(room: RoomPos, token: Point) -> Destination {
    let tile = |x, y, column, row| Destination::tile(RoomPos::new(x, y), column, row);
    let from_below = |x, y| Destination::Row(RoomPos::new(x, y), 225);
    let from_left = |x, y| Destination::Column(RoomPos::new(x, y), 0);
    match (room.x, room.y, token.x) {
        (17, 2, _) => from_below(19, 0),
        (19, 0, _) => from_below(19, 3),
        (19, 3, _) => from_left(16, 3),
        (16, 3, _) => from_below(16, 0),
        (16, 0, _) => from_left(14, 2),
        (14, 2, _) => from_below(13, 0),
        (16, 4, _) => tile(7, 1, 14, 16),
        (7, 1, _) => tile(5, 19, 5, 26),
        (5, 18, _) => tile(1, 11, 34, 6),
        (1, 11, 96) => tile(8, 8, 4, 27),
        (1, 11, 40) => tile(1, 11, 12, 27),
        (1, 11, 224) => tile(19, 11, 31, 7),
        (1, 11, 168) => tile(14, 17, 19, 16),
        (8, 6, _) => tile(19, 11, 4, 27),
        (0, 11, _) => tile(1, 11, 24, 6),
        (19, 7, _) => tile(19, 8, 19, 10),
        _ => Destination::Unknown,
    }
}

/// What touching a trigger does. Most cutscenes play once, and a story flag remembers that they have.
pub(super) fn trigger(number: i32, story: &Story) -> Effect {
    let (name, played_flag) = match number {
        // Hints that take no control away, and a change of music.
        8 | 12 | 13 | 17 | 20..=22 | 49 => return Effect::Inert,
        15 | 16 => return Effect::Mood { sad: number == 16 },
        9 => ("the Super Gravitron", None),
        10 => ("the Gravitron", None),
        30 => ("the first-steps cutscene", Some(4)),
        31 => ("the Comms Relay cutscene", Some(6)),
        32 => ("the cutscene at the first teleporter", Some(7)),
        33 => ("the rescue of Victoria, who becomes a companion", Some(9)),
        34 => ("the rescue of Vitellary, who becomes a companion", Some(10)),
        35 => ("the rescue of Verdigris, who becomes a companion", Some(11)),
        36 => ("the rescue of Vermilion, who becomes a companion", Some(8)),
        37..=40 => ("the companion's cutscene in the second intermission", None),
        41 => ("a companion's cutscene in the first intermission", Some(60)),
        42..=46 => ("a companion's cutscene in the first intermission", Some(number + 20)),
        47 => ("the Trench Warfare cutscene", Some(69)),
        48 => ("the trinket collector's cutscene", Some(70)),
        82 => ("the end of the time trial", None),
        85 => ("the start of the final stretch", None),
        3500 => ("the end of the game", None),
        _ => return Effect::Event(format!("story trigger {number}")),
    };
    if played_flag.is_some_and(|flag| story.flags.contains(&flag)) { Effect::Inert } else { Effect::Event(name.into()) }
}
