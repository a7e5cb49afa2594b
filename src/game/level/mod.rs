//! The one level model.

pub(crate) mod crew;
pub(crate) mod install;
pub(crate) mod room;
pub(crate) mod script;
pub(crate) mod start;
pub(crate) mod story;
pub(crate) mod thing;

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use self::room::{Fact, Room, Tower};
use self::script::Script;
use self::start::Spawn;
use self::story::Story;
use self::thing::Thing;
use crate::base::error::{Result, bail, quoted, suggestion};
use crate::base::files::Files;
use crate::base::geometry::{Point, RoomPos};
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
    /// Each way of building each room. Those of one position stand together, with the one for `story` first.
    pub(crate) rooms: Vec<Room>,
    pub(crate) index: FxHashMap<RoomPos, Range<usize>>,
    /// Columns and rows of a map whose edges join. Rooms outside it have neighbours without end.
    pub(crate) map_size: Option<(i32, i32)>,
    /// The room that stands wherever the Final Level has none.
    pub(crate) void: Option<usize>,
    pub(crate) start: Option<Spawn>,
    pub(crate) modes: Modes,
    /// The progress that runs begin with.
    pub(crate) story: Story,
    /// It was made in the editor, or as if it were.
    pub(crate) is_custom: bool,
    /// Its scripts are the main game's.
    pub(crate) has_story: bool,
    pub(crate) scripts: Vec<Script>,
    /// How many crewmates wait in its rooms, and how many outside its map, where nobody can reach them.
    pub(crate) crewmates: u32,
    pub(crate) crewmates_off_map: u32,
    /// How many entities its file has, and how many room texts each room. Only 2.2's memory depends on them.
    pub(crate) editor_entities: usize,
    pub(crate) room_texts: FxHashMap<RoomPos, usize>,
    /// The rooms on the map of teleporters, in its order.
    pub(crate) teleporters: Vec<RoomPos>,
    /// The rooms of which a script or that map may ask whether they were explored, by [`map_index`].
    pub(crate) watched_rooms: Vec<i32>,
    pub(crate) graphics: LevelGraphics,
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

/// The Final Level's coordinates start well past this; wandering back to it would reach the main map's numbers.
const VOID_STARTS: i32 = 25;

/// The game adds this to room numbers everywhere but in the Final Level.
pub(crate) const RAW_ORIGIN: i32 = 100;
/// The game's maps are this many rooms wide.
pub(crate) const MAP_SIDE: i32 = 20;
/// Progress has a bit for each.
const MOST_WATCHED_ROOMS: usize = 64;

/// A room's place in the game's tables. A column past the last one is the next row's first.
pub(crate) fn map_index(room: RoomPos) -> i32 {
    room.x.wrapping_add(room.y.wrapping_mul(MAP_SIDE))
}

impl Level {
    /// The main game's one trinket that lies nowhere, since the crew hand it over in the ship: its number, and its place on
    /// their shelf.
    pub(crate) fn gifted_trinket(&self) -> Option<(u8, RoomPos, Point)> {
        let is_given = self.modes.main_game && self.scripts.iter().any(|script| script.name == "talkblue_trinket1");
        is_given.then_some((18, RoomPos::new(2, 10), Point::new(136, 80)))
    }

    /// Adds a room, or replaces the one at its position.
    pub(crate) fn insert(&mut self, room: Room) {
        match self.index.get(&room.position) {
            Some(builds) => self.rooms[builds.start] = room,
            None => self.insert_builds(vec![room]),
        }
    }

    /// Adds the ways of building one room, as [`Room::builds`] gives them.
    pub(crate) fn insert_builds(&mut self, builds: Vec<Room>) {
        let first = self.rooms.len();
        self.index.extend(builds.first().map(|room| (room.position, first..first + builds.len())));
        self.rooms.extend(builds);
    }

    /// Makes this build of a room its first.
    pub(in crate::game) fn prefer(&mut self, build: usize) {
        let first = self.index[&self.rooms[build].position].start;
        self.rooms.swap(first, build);
    }

    pub(crate) fn set_void(&mut self, room: Room) {
        self.void = Some(self.rooms.len());
        self.rooms.push(room);
    }

    /// Takes the level's scripts, and watches the rooms that they and the teleporters' map ask about.
    pub(crate) fn set_scripts(&mut self, scripts: Vec<Script>) {
        let asked = scripts.iter().flat_map(|script| &script.lines).filter_map(|line| {
            let start =
                line.trim_start().get(.."ifexplored".len()).filter(|start| start.eq_ignore_ascii_case("ifexplored"));
            let mut numbers = start.and(Some(line))?.split(['(', ',']).skip(1).map(|number| number.trim().parse().ok());
            Some(RoomPos::new(numbers.next()??, numbers.next()??))
        });
        for room in self.teleporters.iter().copied().chain(asked).map(map_index) {
            if self.watched_rooms.len() < MOST_WATCHED_ROOMS && !self.watched_rooms.contains(&room) {
                self.watched_rooms.push(room);
            }
        }
        self.scripts = scripts;
    }

    /// The things of the [rooms](Self::rooms) that pass a test, each by its room and its place among that room's things.
    pub(crate) fn things_where(&self, test: impl Fn(&Thing) -> bool) -> Vec<(RoomPos, usize)> {
        let all = self.rooms().flat_map(|room| (0..).zip(&room.things).map(|(index, it)| ((room.position, index), it)));
        all.filter(|(_, thing)| test(thing)).map(|(place, _)| place).collect()
    }

    /// The rooms that have a place on the map, as they are built for the level's story.
    pub(crate) fn rooms(&self) -> impl Iterator<Item = &Room> + Clone {
        let is_first = |(index, room): &(usize, &Room)| {
            self.index.get(&room.position).is_some_and(|builds| builds.start == *index)
        };
        self.rooms.iter().enumerate().filter(is_first).map(|(_, room)| room)
    }

    /// Every room's data, in the order of [`Self::index_of`].
    pub(crate) fn room_data(&self) -> &[Room] {
        &self.rooms
    }

    pub(crate) fn index_of(&self, position: RoomPos) -> Option<usize> {
        self.builds_of(position).next()
    }

    /// Every way of building a room, by its index.
    pub(crate) fn builds_of(&self, position: RoomPos) -> Range<usize> {
        let void = self.void.filter(|_| position.x.min(position.y) >= VOID_STARTS).map(|void| void..void + 1);
        self.index.get(&position).cloned().or(void).unwrap_or_default()
    }

    /// The build of a room that goes with these answers.
    pub(crate) fn index_given(&self, position: RoomPos, answer: impl Fn(Fact) -> i32) -> Option<usize> {
        let fits = |index: &usize| self.rooms[*index].built_when.iter().all(|&(fact, value)| answer(fact) == value);
        self.builds_of(position).find(fits)
    }

    /// The editor's number for how the room with this [`map_index`] wraps.
    pub(crate) fn wrap_at(&self, index: i32) -> i32 {
        let room = self.room(RoomPos::new(index % MAP_SIDE, index / MAP_SIDE));
        room.map_or(0, |room| i32::from(room.wraps_x) + 2 * i32::from(room.wraps_y))
    }

    pub(crate) fn room(&self, position: RoomPos) -> Option<&Room> {
        self.index_of(position).map(|index| &self.rooms[index])
    }

    /// Whether a room is one of those, such as the Final Level's, that are numbered apart from the map.
    pub(crate) fn is_off_the_map(&self, room: RoomPos) -> bool {
        self.map_size.is_some_and(|(columns, rows)| room.x >= columns || room.y >= rows)
    }

    /// Past one edge of the map is the room at the other.
    pub(crate) fn on_the_map(&self, room: RoomPos) -> RoomPos {
        let wrap = |value: i32, size: i32| if value < 0 { size - 1 } else { value * i32::from(value < size) };
        self.map_size.map_or(room, |(columns, rows)| RoomPos::new(wrap(room.x, columns), wrap(room.y, rows)))
    }

    /// Where a player in `from` ends up when sent to `to`.
    pub(crate) fn arrival(&self, from: RoomPos, to: RoomPos) -> RoomPos {
        if self.is_off_the_map(from) { to } else { self.on_the_map(to) }
    }

    /// The room that `X,Y` or a name in any letter case means.
    pub(crate) fn locate(&self, choice: &str) -> Result<RoomPos> {
        if let Ok(position) = choice.parse() {
            return match (self.room(position), self.map_size) {
                (Some(_), _) if self.modes.main_game && position.x.min(position.y) >= RAW_ORIGIN => bail!(
                    "{position} is the game's own number for a room; rooms count from 0 here, so it is {}",
                    position.step(-RAW_ORIGIN, -RAW_ORIGIN)
                ),
                (Some(_), _) => Ok(position),
                (None, Some((columns, rows)))
                    if !self.modes.main_game && self.index.len() == (columns * rows) as usize =>
                {
                    bail!("there is no room {position}: the map is {columns}x{rows}, and rooms count from 0")
                }
                (None, _) => bail!("there is no room {position} in this level"),
            };
        }
        let wanted = choice.trim().to_lowercase();
        let named: Vec<RoomPos> =
            self.rooms().filter(|room| room.is_named(&wanted)).map(|room| room.position).collect();
        match named[..] {
            [position] => Ok(position),
            // A tower is one room under many numbers.
            [position, ..] if let Some(tower) = self.room(position).and_then(|room| room.tower) => {
                let is_entrance =
                    |room: &RoomPos| self.room(*room).and_then(|room| room.tower).is_some_and(Tower::is_usual_entrance);
                Ok(named.iter().copied().find(is_entrance).unwrap_or(tower.counts_as))
            }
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

    /// `44,51 "Vertigo"`, or the position alone, and the editor's numbers too in a custom level.
    pub(crate) fn describe_room(&self, position: RoomPos) -> String {
        let name = self.room(position).filter(|room| !room.name.is_empty()).map(|room| format!(" \"{}\"", room.name));
        let in_editor = self.in_editor(position).map(|position| format!(" ({position} in the editor)"));
        format!("{position}{}{}", name.unwrap_or_default(), in_editor.unwrap_or_default())
    }

    /// The editor counts a custom level's rooms from 1.
    pub(crate) fn in_editor(&self, position: RoomPos) -> Option<RoomPos> {
        self.is_custom.then(|| position.step(1, 1))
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
