//! `.vvvvvv` files, as the game's editor and Ved write them.

mod document;

use rustc_hash::{FxHashMap, FxHashSet};

use self::document::{Document, EDITOR_SPEED, EditorEntity};
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::base::limits;
use crate::game::level::crew::CREW_COLOURS;
use crate::game::level::room::{COLUMNS, Fact, OnEntry, ROWS, Room, TILES, Tileset};
use crate::game::level::script::{Language, Script};
use crate::game::level::start::{Facing, Spawn};
use crate::game::level::thing::{
    Axis, Destination, Effect, Enemy, Line, Motion, Mount, PLATFORM_WIDTH, Path, Thing, WHOLE_ROOM, terminal_reach,
};
use crate::game::level::{Level, RAW_ORIGIN};
use crate::game::physics::Switch;
use crate::game::script::creation::editor_enemy;

/// The room that 2.2 wraps, whatever its settings.
const ALWAYS_WRAPS: RoomPos = RoomPos::new(19, 8);

/// The editor's entity numbers.
mod kind {
    pub const ENEMY: i32 = 1;
    pub const PLATFORM: i32 = 2;
    pub const DISAPPEARING_PLATFORM: i32 = 3;
    pub const TRINKET: i32 = 9;
    pub const CHECKPOINT: i32 = 10;
    pub const GRAVITY_LINE: i32 = 11;
    pub const WARP_TOKEN: i32 = 13;
    pub const CREWMATE: i32 = 15;
    pub const START: i32 = 16;
    pub const ROOM_TEXT: i32 = 17;
    pub const TERMINAL: i32 = 18;
    pub const SCRIPT_BOX: i32 = 19;
    pub const WARP_LINE: i32 = 50;
}

/// An entity, and how many of its kind come before it in the level. The game remembers pickups by that number.
type Numbered<'a> = (&'a EditorEntity, i32);

struct Reader<'a> {
    document: &'a Document,
    script_names: FxHashSet<&'a str>,
    /// Whether a script may change how rooms wrap, and whether one may make enemies. Both need more of a room.
    may_rewrap: bool,
    may_create: bool,
}

pub(crate) fn read(text: &str) -> Result<Level> {
    let mut level = Level { is_custom: true, ..Level::default() };
    let document = Document::parse(text, &mut level)?;
    let (columns, rows) = document.size;
    level.title.clone_from(&document.title);
    level.map_size = Some(document.size);

    let mut by_room: Vec<Vec<Numbered>> = vec![Vec::new(); (columns * rows) as usize];
    let mut counts: FxHashMap<i32, i32> = FxHashMap::default();
    level.editor_entities = document.entities.len();
    for entity in &document.entities {
        if entity.kind == kind::ROOM_TEXT {
            *level.room_texts.entry(entity.room()).or_default() += 1;
        }
        let count = counts.entry(entity.kind).or_default();
        // The game never loads an entity outside the map. Ved keeps its metadata in one.
        let RoomPos { x, y } = entity.room();
        let is_on_map = (0..columns).contains(&x) && (0..rows).contains(&y);
        if is_on_map {
            by_room[(y * columns + x) as usize].push((entity, *count));
        }
        *count += 1;
        *if is_on_map { &mut level.crewmates } else { &mut level.crewmates_off_map } +=
            u32::from(entity.kind == kind::CREWMATE);
    }

    let scripts = scripts(&document.script)?;
    let squeezed = document.script.replace(' ', "").to_ascii_lowercase();
    let reader = Reader {
        document: &document,
        script_names: scripts.iter().map(|script| script.name.as_str()).collect(),
        may_rewrap: squeezed.contains("warpdir"),
        may_create: squeezed.contains("createentity"),
    };
    for (index, entities) in (0..).zip(&by_room) {
        let position = RoomPos::new(index % columns, index / columns);
        let builds = Room::builds(|ask| reader.room(position, entities, ask, &mut level))?;
        level.insert_builds(builds);
    }
    level.start = Some(start(&document, &level));
    level.set_scripts(scripts);
    Ok(level)
}

/// A line that ends in a colon names the script that follows.
fn scripts(text: &str) -> Result<Vec<Script>> {
    let mut scripts: Vec<Script> = Vec::new();
    for (count, line) in text.split_terminator('|').enumerate() {
        match (line.strip_suffix(':'), scripts.last_mut()) {
            _ if count == limits::SCRIPT_LINES => bail!("the scripts have more than the limit of {count} lines"),
            (Some(name), _) => {
                scripts.push(Script { name: name.into(), language: Language::Simplified, lines: Vec::new() })
            }
            (None, Some(script)) => script.lines.push(line.into()),
            (None, None) => {}
        }
    }
    Ok(scripts)
}

fn bare_room(document: &Document, position: RoomPos) -> Room {
    let settings = document.settings(position);
    let mut numbers = [0; TILES];
    let stride = document.size.0 as usize * COLUMNS;
    for (row, numbers) in numbers.chunks_exact_mut(COLUMNS).enumerate() {
        let first = (position.y as usize * ROWS + row) * stride + position.x as usize * COLUMNS;
        numbers.iter_mut().zip(document.tiles.iter().skip(first)).for_each(|(number, stored)| *number = *stored);
    }
    let mut room = Room {
        position,
        name: settings.name.clone(),
        wraps_x: matches!(settings.wrap, 1 | 3),
        wraps_y: matches!(settings.wrap, 2 | 3),
        ..Room::default()
    };
    room.set_numbers(if settings.tileset == 0 { Tileset::Station } else { Tileset::Outside }, &numbers);
    room
}

fn start(document: &Document, level: &Level) -> Spawn {
    match document.entities.iter().find(|entity| entity.kind == kind::START) {
        Some(marker) => Spawn {
            facing: if marker.p[0] == 0 { Facing::Right } else { Facing::Left },
            is_marker: true,
            ..Spawn::new(level.arrival(RoomPos::default(), marker.room()), marker.at() - Point::new(4, 0))
        },
        None => Spawn::new(RoomPos::default(), Point::new(160, 119)),
    }
}

enum Oddity {
    /// Makes the room unplayable here.
    Unmodelled(String),
    /// No released version knows the entity.
    Foreign,
}

impl Reader<'_> {
    fn room(
        &self,
        position: RoomPos,
        entities: &[Numbered],
        ask: &mut dyn FnMut(Fact) -> i32,
        level: &mut Level,
    ) -> Result<Room> {
        let mut room = bare_room(self.document, position);
        let mut checkpoints = 0;
        for &(entity, number) in entities {
            let number = if entity.kind == kind::CHECKPOINT { checkpoints } else { number };
            checkpoints += i32::from(entity.kind == kind::CHECKPOINT);
            match self.thing(entity, number, &room, ask) {
                Ok(thing) => room.things.extend(thing),
                Err(Oddity::Unmodelled(what)) => room.unmodelled = Some(what),
                Err(Oddity::Foreign) => level.warn(format!(
                    "entity type {} is from a fork or a later version; 2.0 to 2.4 ignore it, and so does this run",
                    entity.kind
                )),
            }
            if entity.kind == kind::TERMINAL {
                room.things.extend(self.terminal_reach(entity, ask));
            }
            if room.things.len() > limits::ROOM_ENTITIES {
                bail!("room {position} has more than the limit of {} entities", limits::ROOM_ENTITIES);
            }
        }
        if self.may_create && room.enemies().next().is_some() {
            room.on_entry
                .push(OnEntry::EditorEnemy(u8::try_from(self.document.settings(position).enemy_type).unwrap_or(0)));
        }
        Ok(room)
    }

    /// In a room that wraps, bounds that span the screen reach past it, so that things can wrap too.
    fn bounds_in(&self, room: &Room, bounds: Rect, ask: &mut dyn FnMut(Fact) -> i32) -> Rect {
        let way = (self.may_rewrap || room.position == ALWAYS_WRAPS).then(|| ask(Fact::Wrap(room.position)));
        let (wraps_x, wraps_y) = way.map_or((room.wraps_x, room.wraps_y), |way| (way & 1 != 0, way & 2 != 0));
        let spans_x = wraps_x && (bounds.x, bounds.w) == (0, WHOLE_ROOM.w);
        let spans_y = wraps_y && (bounds.y, bounds.h) == (0, WHOLE_ROOM.h);
        bounds.grown(if spans_x { 100 } else { 0 }, if spans_y { 100 } else { 0 })
    }

    fn terminal_reach(&self, terminal: &EditorEntity, ask: &mut dyn FnMut(Fact) -> i32) -> Option<Thing> {
        let is_usable =
            self.script_names.contains(terminal.text.as_str()) || ask(Fact::Has(Switch::TerminalsNeedScripts)) == 0;
        let area = terminal_reach(terminal_corner(terminal, ask));
        is_usable.then(|| Thing::Trigger { area, effect: Effect::Terminal(terminal.text.clone()) })
    }

    /// `number` counts a checkpoint within its room, and anything else within the level.
    fn thing(
        &self,
        entity: &EditorEntity,
        number: i32,
        room: &Room,
        ask: &mut dyn FnMut(Fact) -> i32,
    ) -> Result<Option<Thing>, Oddity> {
        let document = self.document;
        let settings = document.settings(room.position);
        let (at, [p1, p2, p3]) = (entity.at(), entity.p);
        let motion = |behaviour| Motion::from_behaviour(behaviour, room.position);
        let across = |y| Line { axis: Axis::Horizontal, at: Point::new(p2 * TILE, y), length: p3 };
        let down = |x| Line { axis: Axis::Vertical, at: Point::new(x, p2 * TILE), length: p3 };
        Ok(Some(match entity.kind {
            // What these do depends on the engine and on main-game room numbers.
            kind::ENEMY
                if matches!(p1, 10 | 12 | 16) || (p1 == 13 && room.position.y == 8 && room.position.x != 13) =>
            {
                return Err(Oddity::Unmodelled(format!("an editor enemy with the main game's behaviour {p1}")));
            }
            kind::ENEMY => {
                let path = Path {
                    motion: motion(p1),
                    speed: EDITOR_SPEED,
                    bounds: self.bounds_in(room, settings.enemy_bounds, ask),
                };
                Thing::Enemy(Enemy { path, ..editor_enemy(settings.enemy_type, at) })
            }
            kind::PLATFORM if p1 <= 4 => {
                let speed = document.platform_speed(room.position);
                if speed.abs() > limits::SPEED {
                    return Err(Oddity::Unmodelled(format!(
                        "a platform faster than the limit of {} pixels a frame",
                        limits::SPEED
                    )));
                }
                let path =
                    Path { motion: motion(p1), speed, bounds: self.bounds_in(room, settings.platform_bounds, ask) };
                Thing::Platform { at, width: PLATFORM_WIDTH, path }
            }
            kind::PLATFORM if p1 <= 8 => {
                let path = Path { motion: motion(8 + (p1 - 5) % 2), speed: EDITOR_SPEED, bounds: WHOLE_ROOM };
                Thing::Platform { at, width: if p1 >= 7 { 2 * PLATFORM_WIDTH } else { PLATFORM_WIDTH }, path }
            }
            kind::DISAPPEARING_PLATFORM => Thing::DisappearingPlatform { at },
            kind::TRINKET => Thing::Trinket { at, number },
            kind::CHECKPOINT => {
                let id = (room.position.x + RAW_ORIGIN + (room.position.y + RAW_ORIGIN) * 100) * 20 + number;
                Thing::Checkpoint { at, mount: Mount::from_sprite(p1), id }
            }
            kind::GRAVITY_LINE => Thing::GravityLine(if p1 == 0 { across(at.y + 4) } else { down(at.x + 3) }),
            kind::WARP_TOKEN => Thing::WarpToken { at, to: Destination::map_tile(p1, p2) },
            kind::CREWMATE => Thing::Crewmate {
                at: at + Point::new(-4, 1),
                number,
                colour: CREW_COLOURS.get(p1 as usize).copied().unwrap_or(0),
            },
            kind::TERMINAL => {
                let sprite = if matches!(p1, 0 | 1) { 1 - p1 } else { p1 };
                Thing::Ornament { at: terminal_corner(entity, ask), cell: u16::try_from(sprite + 16).unwrap_or(0) }
            }
            kind::SCRIPT_BOX => Thing::Trigger {
                area: Rect::sized(at, p1 * TILE, p2 * TILE),
                effect: Effect::Script(entity.text.clone()),
            },
            kind::WARP_LINE => Thing::WarpLine(match p1 {
                0 | 1 => down(at.x + 4),
                2 => across(at.y + 7),
                3 => across(at.y),
                // No line is made, but the room still leaves its wrapping to lines. This one is out of reach.
                _ => Line { axis: Axis::Vertical, at: Point::new(0, -limits::COORDINATE), length: 0 },
            }),
            0 | kind::PLATFORM | kind::START | kind::ROOM_TEXT => return Ok(None),
            _ => return Err(Oddity::Foreign),
        }))
    }
}

/// A terminal with sprite 1 hangs from the ceiling.
fn terminal_corner(terminal: &EditorEntity, ask: &mut dyn FnMut(Fact) -> i32) -> Point {
    let hangs = terminal.p[0] == 1 && ask(Fact::Has(Switch::TerminalsCanHang)) != 0;
    terminal.at() + Point::new(0, if hangs { 0 } else { TILE })
}
