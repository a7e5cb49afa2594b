//! What the main game decides in its engine and not in its rooms' code: terminals, towers, warps and special rooms.

use crate::base::geometry::{Point, RoomPos, TILE};
use crate::game::level::crew::talk_script;
use crate::game::level::room::{Entrance, Exit, ROWS, Tile, Tileset, Tower};
use crate::game::level::thing::Destination;

pub(super) const SUPER_GRAVITRON: RoomPos = RoomPos::new(19, 8);
pub(super) const SNAKE_ROOM: RoomPos = RoomPos::new(18, 2);
const BUS_ROOM: RoomPos = RoomPos::new(13, 7);

pub(super) struct TowerFacts {
    pub name: &'static str,
    /// The function that holds its tiles.
    pub function: &'static str,
    pub rows: usize,
    /// The rooms that lead into its top and its bottom.
    entrances: [RoomPos; 2],
    scrolls_down: bool,
    exits: [[Exit; 2]; 2],
}

const fn exit(x: i32, y: i32, is_at_bottom: bool) -> Exit {
    Exit { room: RoomPos::new(x, y), is_at_bottom }
}

pub(super) const TOWERS: [TowerFacts; 3] = [
    TowerFacts {
        name: "The Tower",
        function: "loadmap",
        rows: 700,
        entrances: [RoomPos::new(9, 4), RoomPos::new(9, 9)],
        scrolls_down: false,
        exits: [[exit(8, 9, true); 2], [exit(10, 4, false); 2]],
    },
    TowerFacts {
        name: "Panic Room",
        function: "loadminitower1",
        rows: 100,
        entrances: [RoomPos::new(49, 52), RoomPos::new(49, 53)],
        scrolls_down: true,
        exits: [[exit(48, 52, false); 2], [exit(50, 53, true); 2]],
    },
    TowerFacts {
        name: "The Final Challenge",
        function: "loadminitower2",
        rows: 100,
        entrances: [RoomPos::new(51, 53), RoomPos::new(51, 54)],
        scrolls_down: false,
        exits: [[exit(50, 53, false), exit(50, 54, true)], [exit(52, 53, false); 2]],
    },
];

impl TowerFacts {
    /// The tower as it is entered at `room`. The two small ones always count as the room of their top, and never wrap.
    pub fn entered_at(&self, room: RoomPos) -> Tower {
        let is_small = self.name != TOWERS[0].name;
        Tower {
            depth: (self.rows - (ROWS - 1)) as i32 * TILE,
            scrolls_down: self.scrolls_down,
            entrance: match self.entrances.iter().position(|entrance| *entrance == room) {
                Some(0) => Entrance::Top,
                Some(_) => Entrance::Bottom,
                None => Entrance::None,
            },
            counts_as: if is_small { self.entrances[0] } else { room },
            wraps_between: if is_small { (0, -1) } else { (500, 5000) },
            exits: self.exits,
        }
    }
}

/// Which of [`TOWERS`] stands at a place in the Final Level.
pub(super) fn small_tower(room: RoomPos) -> Option<usize> {
    TOWERS.iter().position(|tower| tower.entrances.contains(&room))
}

/// The meaning of a tile in a tower, where nothing crumbles and every spike fills its tile.
pub(super) fn tower_tile(number: u16) -> Tile {
    if matches!(number, 10 | 11) { Tile::SideSpike } else { Tileset::Tower.meaning(number) }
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

/// The script of the terminal, or the talk, with this number.
pub(super) fn terminal_script(number: i32) -> Option<String> {
    Some(match number {
        1..=5 => talk_script(number as usize).into(),
        6 => "terminal_station_1".into(),
        7..=12 => format!("terminal_outside_{}", number - 6),
        13 => "terminal_finallevel".into(),
        14..=16 => format!("terminal_station_{}", number - 12),
        17 | 18 => format!("terminal_warp_{}", number - 16),
        19 | 20 => format!("terminal_lab_{}", number - 18),
        21..=24 => format!("terminal_{}", ["secretlab", "shipcomputer", "radio", "jukebox"][number as usize - 21]),
        25..=34 => format!("terminal_juke{}", number - 24),
        _ => return None,
    })
}
