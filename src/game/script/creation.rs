//! What `createentity` makes.

use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::game::level::Level;
use crate::game::level::crew::{CREW_COLOURS, Duty, Friend};
use crate::game::level::start::Facing;
use crate::game::level::thing::{
    Animation, Axis, Destination, Direction, Emission, Enemy, Line, Motion, Mount, PLATFORM_WIDTH, Path, Thing,
};
use crate::game::physics::{Physics, Switch};

pub(crate) const ENEMY: i32 = 1;
/// The cell that an enemy takes as it sets off on an ambush.
const AMBUSHER: u16 = 96;
const GRAVITRON_SQUARE: i32 = 23;
pub(crate) const EDITOR_ENEMY: i32 = 56;
/// The first cell and the animation style of each enemy that the editor offers.
const EDITOR_ENEMIES: [(u16, i32); 10] =
    [(78, 1), (88, 1), (36, 1), (164, 1), (68, 1), (48, 5), (176, 1), (168, 1), (112, 5), (114, 5)];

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

/// The thing that a script's `createentity` makes in `room`, or why that is not modelled. `editor_look` is the kind
/// of editor enemy that the game loaded last.
pub(crate) fn made_by_script(
    arguments: [i32; 9],
    level: &Level,
    room: RoomPos,
    editor_look: u8,
    physics: Physics,
) -> Result<Option<Thing>, &'static str> {
    let [x, y, kind, first, second, ..] = arguments;
    let at = Point::new(x, y);
    let enemy = match kind {
        _ if x.unsigned_abs().max(y.unsigned_abs()) > limits::COORDINATE as u32 => {
            return Err("makes something further from the room than v6hit follows");
        }
        ENEMY if let Some(line) = production_line(room) => {
            return Ok(Some(Thing::Enemy(machine(line, arguments, room)?)));
        }
        ENEMY => room_styled(room, at),
        EDITOR_ENEMY => editor_enemy(editor_look.into(), at),
        13 if !level.has_story => return Ok(Some(Thing::WarpToken { at, to: Destination::map_tile(first, second) })),
        _ => return other_than_enemy(arguments, room),
    };
    let is_stilled =
        matches!(first, 10 | 12) && physics.has(Switch::EmittersStayHome) && production_line(room).is_none();
    Ok(Some(Thing::Enemy(if is_stilled { enemy } else { with_path(enemy, arguments, room)? })))
}

fn with_path(enemy: Enemy, arguments: [i32; 9], room: RoomPos) -> Result<Enemy, &'static str> {
    let first = arguments[3];
    if matches!(first, 10 | 12) || (first == 13 && room.y == 8 && room.x != 13) {
        return Err("makes an enemy with a behaviour that belongs to one of the main game's rooms");
    }
    Ok(Enemy { path: path(arguments, first, room)?, cell: if first == 16 { AMBUSHER } else { enemy.cell }, ..enemy })
}

fn path([_, _, _, _, speed, edges @ ..]: [i32; 9], behaviour: i32, room: RoomPos) -> Result<Path, &'static str> {
    if speed.unsigned_abs() > limits::SPEED as u32 {
        return Err("makes something faster than v6hit follows");
    }
    let [left, top, right, bottom] = edges.map(|edge| edge.clamp(-limits::COORDINATE, limits::COORDINATE));
    Ok(Path {
        motion: Motion::from_behaviour(behaviour, room),
        speed,
        bounds: Rect::spanning(left, top, right, bottom),
    })
}

/// Every kind of entity whose look does not depend on its room.
pub(crate) fn other_than_enemy(arguments: [i32; 9], room: RoomPos) -> Result<Option<Thing>, &'static str> {
    let [x, y, kind, first, second, third, fourth, ..] = arguments;
    let at = Point::new(x, y);
    let line = |axis| Line { axis, at, length: first.clamp(-limits::COORDINATE, limits::COORDINATE) };
    let ornament = |cell: i32| Thing::Ornament { at, cell: cell.clamp(0, u16::MAX.into()) as u16 };
    let sad_friend = |colour, facing| Friend {
        duty: Duty::from_number(first, 0).0,
        facing,
        is_sad: true,
        ..Friend::new(at, colour)
    };
    Ok(Some(match kind {
        0 => return Err("makes a second player"),
        2 if matches!(first, i32::MIN..=6 | 8..=11 | 14 | 15) => {
            let is_long = matches!(first, 10 | 11);
            let path = path(arguments, if is_long { first - 2 } else { first }, room)?;
            Thing::Platform { at, width: if is_long { 2 * PLATFORM_WIDTH } else { PLATFORM_WIDTH }, path }
        }
        2 => return Err("makes a platform with an enemy's behaviour"),
        3 => Thing::DisappearingPlatform { at },
        4 => Thing::CrumblingTile { at },
        5 => Thing::GravityToken { at },
        // Sparks that are gone in a few frames.
        6 | 7 => return Ok(None),
        8 => Thing::Coin { at, number: first },
        9 => Thing::Trinket { at, number: first },
        10 => Thing::Checkpoint { at, mount: Mount::from_sprite(first), id: second },
        11 => Thing::GravityLine(line(Axis::Horizontal)),
        12 => Thing::GravityLine(line(Axis::Vertical)),
        13 => Thing::WarpToken { at, to: Destination::Unknown },
        14 => Thing::Teleporter { at },
        15 => Thing::Friend(sad_friend(CREW_COLOURS[4], Facing::Left)),
        16 => Thing::Friend(Friend { flipped: true, ..sad_friend(CREW_COLOURS[2], Facing::Right) }),
        17 => Thing::Friend(sad_friend(CREW_COLOURS[5], Facing::Right)),
        18 => {
            let (duty, facing) = Duty::from_number(third, fourth);
            let friend = Friend::new(at, first);
            Thing::Friend(Friend { duty, facing: facing.unwrap_or(friend.facing), is_sad: second != 0, ..friend })
        }
        19 => Thing::Friend(Friend { is_sad: false, ..sad_friend(6, Facing::Right) }),
        20 | 21 => ornament(first.saturating_add(16)),
        22 => ornament(22),
        GRAVITRON_SQUARE => {
            Thing::Enemy(gravitron_square(at, [Direction::Right, Direction::Left].get(first as usize).copied()))
        }
        // Outside the first intermission this one follows the player, and nothing touches them.
        24 => {
            let duty = if third == 0 { Duty::Default } else { Duty::Stand };
            Thing::Companion(Friend { duty, facing: Facing::Right, is_sad: second != 0, ..Friend::new(at, first) })
        }
        25 => ornament(first.saturating_add(180)),
        26 => ornament(18),
        51 | 52 => Thing::WarpLine(line(Axis::Vertical)),
        53 | 54 => Thing::WarpLine(line(Axis::Horizontal)),
        55 => Thing::Crewmate { at, number: first, colour: CREW_COLOURS.get(second as usize).copied().unwrap_or(0) },
        // The game leaves the entity as it was cleared, which makes it a player.
        _ => return Err("makes a type of entity that the game does not have, and so a second player"),
    }))
}

pub(crate) fn editor_enemy(look: i32, at: Point) -> Enemy {
    let (cell, style) = *EDITOR_ENEMIES.get(look as usize).unwrap_or(&EDITOR_ENEMIES[0]);
    Enemy::new(at, cell, Animation::from_style(style))
}

pub(crate) fn gravitron_square(at: Point, way: Option<Direction>) -> Enemy {
    let path = Path { motion: way.map_or(Motion::Still, Motion::Square), speed: 7, ..Path::STILL };
    Enemy { name: "Gravitron square".into(), path, ..Enemy::new(at, 78, Animation::from_style(1)) }
}

/// The way that things travel in the main game's two chains of rooms with emitters.
fn production_line(room: RoomPos) -> Option<Axis> {
    match (room.x, room.y) {
        (13..=17, 11) => Some(Axis::Horizontal),
        (13, 8..=10) => Some(Axis::Vertical),
        _ => None,
    }
}

/// In those rooms an enemy's speed picks what it is: an emitter, what that emits, or the collector.
fn machine(line: Axis, arguments: [i32; 9], room: RoomPos) -> Result<Enemy, &'static str> {
    let [x, y, _, _, part, ..] = arguments;
    let plain = |(dx, dy), cell, style, hitbox| Enemy {
        hitbox,
        ..Enemy::new(Point::new(x + dx, y + dy), cell, Animation::from_style(style))
    };
    let flying = |behaviour, speed| Path { motion: Motion::from_behaviour(behaviour, room), speed, ..Path::STILL };
    let emission = |period, x| {
        machine(line, [x, 0, ENEMY, 0, 1, 0, 0, 0, 0], room).map(|enemy| Some(Box::new(Emission { period, enemy })))
    };
    Ok(match (line, part) {
        (Axis::Horizontal, 0) => Enemy { emits: emission(14, 28)?, ..plain((0, 0), 60, 2, Rect::new(0, 0, 32, 32)) },
        (Axis::Horizontal, 1) => Enemy { path: flying(11, 9), ..plain((0, 10), 63, 100, Rect::new(1, 1, 26, 10)) },
        (Axis::Horizontal, 2) => plain((0, 0), 62, 100, Rect::new(0, 0, 32, 32)),
        (Axis::Vertical, 0) => {
            Enemy { emits: emission(18, 0)?, size: (2, 2), ..plain((0, 0), 72, 3, Rect::new(0, 24, 64, 40)) }
        }
        (Axis::Vertical, 1) => Enemy { path: flying(13, -6), ..plain((4, -4), 76, 100, Rect::new(0, 6, 32, 12)) },
        (Axis::Vertical, 2) => plain((0, 0), 77, 100, Rect::new(0, 0, 32, 16)),
        _ => return with_path(room_styled(room, Point::new(x, y)), arguments, room),
    })
}

fn room_styled(room: RoomPos, at: Point) -> Enemy {
    let plain = |cell, style| Enemy::new(at, cell, Animation::from_style(style));
    match (room.x, room.y) {
        (13, 4) => Enemy { harmless: true, ..plain(0, 100) },
        (11 | 12, 8 | 9) => Enemy { harmless: true, hitbox: Rect::new(0, 0, 464, 320), size: (0, 0), ..plain(0, 100) },
        (17, 3) => plain(if at.y == 96 { 160 } else { 156 }, 1),
        (18, 2) => {
            let snake = plain(if at.x == 88 { 66 } else { 54 }, 100);
            Enemy { hitbox: Rect::new(0, 0, 60, 16), size: (2, 1), ..snake }
        }
        position => match ROOM_LOOKS.iter().find(|look| look.0 == position) {
            Some(&(_, cell, style, (w, h), size)) => Enemy {
                hitbox: Rect::new(if position == (17, 7) { 4 } else { 0 }, 0, w, h),
                size,
                ..plain(cell, style)
            },
            None => plain(24, 0),
        },
    }
}
