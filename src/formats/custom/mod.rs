//! `.vvvvvv` files, as the game's editor and Ved write them.

mod document;
mod scripts;

use self::document::{Document, EditorEntity, RoomSettings};
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::base::limits;
use crate::formats::save::ROOM_ORIGIN;
use crate::game::level::Level;
use crate::game::level::room::{COLUMNS, ROWS, Room, TILES, Tileset};
use crate::game::level::start::{Facing, Spawn};
use crate::game::level::thing::{
    Animation, Axis, Destination, Effect, Enemy, Line, Motion, Mount, PLATFORM_WIDTH, Path, Thing, WHOLE_ROOM,
};

const MAP_SIDE: i32 = 20;
const EDITOR_SPEED: i32 = 4;
/// The first cell and the animation style of each enemy that the editor offers.
const EDITOR_ENEMIES: [(u16, i32); 10] =
    [(78, 1), (88, 1), (36, 1), (164, 1), (68, 1), (48, 5), (176, 1), (168, 1), (112, 5), (114, 5)];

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

pub(crate) fn read(text: &str) -> Result<Level> {
    let mut level = Level::default();
    let document = Document::parse(text, &mut level)?;
    let (columns, rows) = document.size;
    level.title.clone_from(&document.title);
    level.map_size = Some(document.size);

    let mut rooms: Vec<Room> =
        (0..columns * rows).map(|index| bare_room(&document, RoomPos::new(index % columns, index / columns))).collect();
    let mut checkpoints = vec![0; rooms.len()];
    for entity in &document.entities {
        // The game never loads an entity outside the map. Ved keeps its metadata in one.
        let RoomPos { x, y } = entity.room();
        if !(0..columns).contains(&x) || !(0..rows).contains(&y) {
            continue;
        }
        let index = (y * columns + x) as usize;
        let room = &mut rooms[index];
        match thing(&document, entity, room, &mut checkpoints[index]) {
            Ok(thing) => room.things.extend(thing),
            Err(Oddity::Unmodelled(what)) => room.unmodelled = Some(what),
            Err(Oddity::Foreign) => level.warn(format!(
                "entity type {} is from a fork or a later version; 2.0 to 2.4 ignore it, and so does this run",
                entity.kind
            )),
        }
        if room.things.len() > limits::ROOM_ENTITIES {
            bail!("room {} has more than the limit of {} entities", room.position, limits::ROOM_ENTITIES);
        }
    }
    rooms.into_iter().for_each(|room| level.insert(room));
    level.start = Some(start(&document, &level));
    level.script_enemies = scripts::enemies(&document);
    Ok(level)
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

fn editor_enemy(settings: &RoomSettings, at: Point) -> Enemy {
    let (cell, style) = *EDITOR_ENEMIES.get(settings.enemy_type as usize).unwrap_or(&EDITOR_ENEMIES[0]);
    Enemy::new(at, cell, Animation::from_style(style))
}

/// In a room that wraps, bounds that span the screen reach past it, so that things can wrap too.
fn bounds_in(room: &Room, bounds: Rect) -> Rect {
    let spans_x = room.wraps_x && (bounds.x, bounds.w) == (0, WHOLE_ROOM.w);
    let spans_y = room.wraps_y && (bounds.y, bounds.h) == (0, WHOLE_ROOM.h);
    bounds.grown(if spans_x { 100 } else { 0 }, if spans_y { 100 } else { 0 })
}

fn thing(
    document: &Document,
    entity: &EditorEntity,
    room: &Room,
    checkpoints: &mut i32,
) -> Result<Option<Thing>, Oddity> {
    let settings = document.settings(room.position);
    let (at, [p1, p2, p3]) = (entity.at(), entity.p);
    let motion = |behaviour| Motion::from_behaviour(behaviour, room.position);
    let across = |y| Line { axis: Axis::Horizontal, at: Point::new(p2 * TILE, y), length: p3 };
    let down = |x| Line { axis: Axis::Vertical, at: Point::new(x, p2 * TILE), length: p3 };
    Ok(Some(match entity.kind {
        // What these do depends on the engine and on main-game room numbers.
        kind::ENEMY if matches!(p1, 10 | 12 | 16) || (p1 == 13 && room.position.y == 8 && room.position.x != 13) => {
            return Err(Oddity::Unmodelled(format!("an editor enemy with the main game's behaviour {p1}")));
        }
        kind::ENEMY => {
            let path = Path { motion: motion(p1), speed: EDITOR_SPEED, bounds: bounds_in(room, settings.enemy_bounds) };
            Thing::Enemy(Enemy { path, ..editor_enemy(settings, at) })
        }
        kind::PLATFORM if p1 <= 4 => {
            let speed = document.platform_speed(room.position);
            if speed.abs() > limits::SPEED {
                return Err(Oddity::Unmodelled(format!(
                    "a platform faster than the limit of {} pixels a frame",
                    limits::SPEED
                )));
            }
            let path = Path { motion: motion(p1), speed, bounds: bounds_in(room, settings.platform_bounds) };
            Thing::Platform { at, width: PLATFORM_WIDTH, path }
        }
        kind::PLATFORM if p1 <= 8 => {
            let path = Path { motion: motion(8 + (p1 - 5) % 2), speed: EDITOR_SPEED, bounds: WHOLE_ROOM };
            Thing::Platform { at, width: if p1 >= 7 { 2 * PLATFORM_WIDTH } else { PLATFORM_WIDTH }, path }
        }
        kind::DISAPPEARING_PLATFORM => Thing::DisappearingPlatform { at },
        kind::TRINKET => Thing::Trinket { at },
        kind::CHECKPOINT => {
            let id = (room.position.x + ROOM_ORIGIN + (room.position.y + ROOM_ORIGIN) * 100) * 20 + *checkpoints;
            *checkpoints += 1;
            Thing::Checkpoint { at, mount: mount(p1), id }
        }
        kind::GRAVITY_LINE => Thing::GravityLine(if p1 == 0 { across(at.y + 4) } else { down(at.x + 3) }),
        kind::WARP_TOKEN => {
            let (columns, rows) = (COLUMNS as i32, ROWS as i32);
            Thing::WarpToken {
                at,
                to: Destination::tile(RoomPos::new(p1 / columns, p2 / rows), p1 % columns, p2 % rows + 2),
            }
        }
        kind::CREWMATE => Thing::Crewmate { at: at + Point::new(-4, 1) },
        kind::TERMINAL => Thing::Trigger { area: Rect::sized(at + Point::new(-8, 8), 20, 16), effect: Effect::Inert },
        kind::SCRIPT_BOX => {
            let effect = Effect::Event(format!("the script box \"{}\"", entity.text));
            Thing::Trigger { area: Rect::sized(at, p1 * TILE, p2 * TILE), effect }
        }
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

/// A checkpoint's sprite number says which way up it stands.
pub(super) fn mount(sprite: i32) -> Option<Mount> {
    match sprite {
        0 => Some(Mount::Ceiling),
        1 => Some(Mount::Floor),
        _ => None,
    }
}
