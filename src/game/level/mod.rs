//! The one level model.

pub(crate) mod room;
pub(crate) mod start;
pub(crate) mod story;
pub(crate) mod thing;

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use self::room::Room;
use self::start::Spawn;
use self::thing::Enemy;
use crate::base::error::{Result, bail, quoted, suggestion};
use crate::base::files::Files;
use crate::base::geometry::RoomPos;
use crate::pixel::sheet::source::LevelGraphics;

/// A playable map: a custom level, the main game, or a room file.
#[derive(Debug, Clone, Default)]
pub struct Level {
    pub(crate) path: PathBuf,
    /// What `path` and the level's sheets are read from.
    pub(crate) files: Files,
    pub(crate) title: String,
    /// Which source the rooms came from, for the main game.
    pub(crate) source: Option<String>,
    pub(crate) rooms: Vec<Room>,
    pub(crate) index: FxHashMap<RoomPos, usize>,
    /// Columns and rows of a map whose edges join. Rooms outside it have neighbours without end.
    pub(crate) map_size: Option<(i32, i32)>,
    /// The room that stands wherever the Final Level has none.
    pub(crate) void: Option<usize>,
    pub(crate) start: Option<Spawn>,
    pub(crate) modes: Modes,
    pub(crate) graphics: LevelGraphics,
    pub(crate) script_enemies: Vec<ScriptEnemy>,
    pub(crate) warnings: Vec<String>,
}

/// What changes the rules of play for a whole level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Modes {
    pub main_game: bool,
    /// Trinkets start no cutscene.
    pub time_trial: bool,
    /// A death is final.
    pub no_death: bool,
    pub final_stretch: bool,
}

/// A `createentity` line in a level's scripts that makes, or may make, an enemy.
#[derive(Debug, Clone)]
pub(crate) struct ScriptEnemy {
    pub script: String,
    pub line: usize,
    /// Where the script runs, if the level says.
    pub room: Option<RoomPos>,
    /// The enemy, or why it cannot be known.
    pub enemy: Result<Enemy, String>,
}

/// The Final Level's coordinates start well past this; wandering back to it would reach the main map's numbers.
const VOID_STARTS: i32 = 25;

impl Level {
    /// Adds a room, or replaces the one at its position.
    pub(crate) fn insert(&mut self, room: Room) {
        match self.index.get(&room.position) {
            Some(&index) => self.rooms[index] = room,
            None => {
                self.index.insert(room.position, self.rooms.len());
                self.rooms.push(room);
            }
        }
    }

    pub(crate) fn set_void(&mut self, room: Room) {
        self.void = Some(self.rooms.len());
        self.rooms.push(room);
    }

    /// The rooms that have a place on the map.
    pub(crate) fn rooms(&self) -> impl Iterator<Item = &Room> + Clone {
        self.rooms.iter().enumerate().filter(|(index, _)| Some(*index) != self.void).map(|(_, room)| room)
    }

    /// Every room's data, in the order of [`Self::index_of`].
    pub(crate) fn room_data(&self) -> &[Room] {
        &self.rooms
    }

    pub(crate) fn index_of(&self, position: RoomPos) -> Option<usize> {
        self.index.get(&position).copied().or(self.void.filter(|_| position.x.min(position.y) >= VOID_STARTS))
    }

    pub(crate) fn room(&self, position: RoomPos) -> Option<&Room> {
        self.index_of(position).map(|index| &self.rooms[index])
    }

    /// Where a player in `from` ends up when sent to `to`: past one edge of the map is the room at the other.
    pub(crate) fn arrival(&self, from: RoomPos, to: RoomPos) -> RoomPos {
        let wrap = |value: i32, size: i32| {
            if value < 0 {
                size - 1
            } else if value >= size {
                0
            } else {
                value
            }
        };
        match self.map_size {
            Some((columns, rows)) if from.x < columns && from.y < rows => {
                RoomPos::new(wrap(to.x, columns), wrap(to.y, rows))
            }
            _ => to,
        }
    }

    /// The room that `X,Y` or a name in any letter case means.
    pub(crate) fn locate(&self, choice: &str) -> Result<RoomPos> {
        if let Ok(position) = choice.parse() {
            return match (self.room(position), self.map_size) {
                (Some(_), _) => Ok(position),
                (None, Some((columns, rows)))
                    if !self.modes.main_game && self.rooms.len() == (columns * rows) as usize =>
                {
                    bail!("there is no room {position}: the map is {columns}x{rows}, and rooms count from 0")
                }
                (None, _) => bail!("there is no room {position}; `v6hit rooms` lists them"),
            };
        }
        let wanted = choice.trim().to_lowercase();
        let named: Vec<RoomPos> =
            self.rooms().filter(|room| room.is_named(&wanted)).map(|room| room.position).collect();
        match named[..] {
            [position] => Ok(position),
            [] => {
                let names = self.rooms().flat_map(|room| room.names());
                bail!("no room is named {}{}", quoted(choice), suggestion(&wanted, names))
            }
            _ => {
                let places: Vec<String> = named.iter().take(12).map(RoomPos::to_string).collect();
                bail!("{} rooms are named {}; choose one by X,Y: {}", named.len(), quoted(choice), places.join("  "))
            }
        }
    }

    /// As [`Self::locate`] for a goal, which may be a neighbour that a room file leaves out.
    pub(crate) fn locate_goal(&self, choice: &str) -> Result<RoomPos> {
        let borders = |goal: RoomPos| {
            let steps = [(-1, 0), (1, 0), (0, -1), (0, 1)];
            self.rooms().any(|room| {
                steps.iter().any(|&(dx, dy)| self.arrival(room.position, room.position.step(dx, dy)) == goal)
            })
        };
        choice.parse().ok().filter(|&goal| borders(goal)).map_or_else(|| self.locate(choice), Ok)
    }

    /// `44,51 "Vertigo"`, or the position alone.
    pub(crate) fn describe_room(&self, position: RoomPos) -> String {
        match self.room(position).filter(|room| !room.name.is_empty()) {
            Some(room) => format!("{position} \"{}\"", room.name),
            None => position.to_string(),
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        const MOST: usize = 50;
        if self.warnings.len() < MOST && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// What the reader noticed that may change play, such as a setting of a later version.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
