//! Generated worlds of four rooms, with every kind of thing crowded round the start.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;

use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::State;
use crate::game::level::Level;
use crate::game::level::script::{Language, Script};
use crate::game::level::start::Start;
use crate::game::level::thing::{Effect, Thing};
use crate::game::story::cutscenes;
use crate::game::testing::{Arena, SHEET, any_engine, level, load_on};
use crate::search::core::tables::Tables;

const SIDE: i32 = 2;
const KINDS: u8 = 30;
pub(super) const CONVEYOR: u8 = 9;
pub(super) const CHECKPOINT: u8 = 13;
pub(super) const TOKEN: u8 = 16;
pub(super) const WARP_LINES: u8 = 19;
pub(super) const HAZARD: u8 = 21;
const SCRIPTED_KINDS: std::ops::Range<u8> = 25..29;
/// What script boxes and terminals run.
const SCRIPTS: [&str; 18] = [
    "play(2) delay(3)",
    "destroy(gravitylines) destroy(warptokens) destroy(platforms) flag(1,on)",
    "gotoposition(150,100,1)",
    "delay(2) gotoroom(1,1) moveplayer(30,-20) setcheckpoint()",
    "text(gray,0,0,1) Hello speak_active endtext changemood(player,1)",
    "createentity(140,120,11,200,0) warpdir(1,1,3) walk(right,4)",
    "flag(2,on) delay(1)",
    "nocontrol() delay(7) hascontrol()",
    "flip delay(2) tofloor delay(3)",
    "walk(left,3) delay(2) walk(right,2) flip",
    "text(gray,0,0,1) One speak text(gray,0,0,1) Two speak_active endtext",
    "createcrewman(150,100,red,0,followplayer) delay(3) changedir(player,0) face(player,red)",
    "cutscene() backgroundtext text(gray,0,0,1) Hello speak delay(4) endtext endcutscene()",
    "createcrewman(150,100,blue,0,faceplayer) nocontrol() delay(2) changeai(blue,followplayer) delay(2) flipgravity(player)",
    "gamemode(teleporter) delay(3) moveplayer(5,0) gamemode(game)",
    "delay(4) gotoroom(1,0) gotoposition(60,60,0) delay(2) setcheckpoint()",
    "createentity(100,100,13,50,40) createentity(20,20,56,0,3) destroy(moving)",
    "delay(6) warpdir(2,1,1) warpdir(1,2,0)",
];

/// A thing of some kind, at an offset from the start.
type Placed = (u8, Point, &'static str, i32);

/// The room that holds a point of the whole map, and the point within it.
fn locate(at: Point) -> (RoomPos, Point) {
    let room =
        RoomPos::new(at.x.div_euclid(ROOM_WIDTH).rem_euclid(SIDE), at.y.div_euclid(ROOM_HEIGHT).rem_euclid(SIDE));
    (room, Point::new(at.x.rem_euclid(ROOM_WIDTH), at.y.rem_euclid(ROOM_HEIGHT)))
}

fn thing_lines(kind: u8, at: Point, way: &str, size: i32) -> String {
    let on_tile = Point::new(at.x & !7, at.y & !7);
    let (side, mount) = if size % 2 == 0 { ("left", "floor") } else { ("right", "ceiling") };
    let token = format!("warp-token at {on_tile} to {},0", size % SIDE);
    let script = (size as usize - 1
        + match way {
            "up" => 0,
            "left" => 4,
            "down" => 8,
            _ => 12,
        })
        % SCRIPTS.len();
    match kind {
        0 => format!("enemy at {on_tile} cell 78 frames 4 hold 8 move {way} speed {size}"),
        1 => format!("enemy at {at} cell 36 frames 2 hold 3 box 22x12 move {way} speed {size}"),
        2 => format!("enemy at {at} cell 36\nemits every 9 at 0,0 cell 88 move fly-x speed {size}"),
        3 => {
            format!("enemy at {at} cell 78 move {} speed {size}", ["ambush", "hop-left", "ram-down"][size as usize % 3])
        }
        4 | 5 => format!("platform at {on_tile} move {way} speed {size}"),
        6 => {
            format!("platform at {on_tile} move {} speed {size}", ["still", "push", "released-left"][size as usize % 3])
        }
        7 | 8 => format!("disappearing at {on_tile}"),
        CONVEYOR => format!("conveyor at {on_tile} {side}"),
        10 => format!("conveyor at {on_tile} {side} long speed {}", size * 2),
        11 => format!("gravity-line at {at} horizontal {}", size * 12),
        12 => format!("gravity-line at {at} vertical {}", size * 12),
        CHECKPOINT..=15 => format!("checkpoint at {on_tile} {}", if size == 7 { "neither" } else { mount }),
        TOKEN => format!("{token} at {},{}", 40 * size, 30 * size),
        17 => format!("{token} {} {}", if size < 4 { "x" } else { "y" }, 30 * size),
        // Touched only on the frame of a death.
        18 => format!("{token} at {},{}\nhazard at {on_tile} 16x16", 40 * size, 30 * size),
        WARP_LINES => format!(
            "warp-line at {},0 vertical 240\nwarp-line at 0,{} horizontal 200",
            (size % 2) * 312 + 4,
            (size / 4) * 225 + 7
        ),
        20 => format!("barrier at {at} {}x{}", size * 4, 36 - size * 4),
        HAZARD => format!("hazard at {at} {}x8", size * 4),
        22 => format!("trigger at {at} 16x16 {}", if size < 6 { "sad" } else { "happy" }),
        23 => format!("trinket at {on_tile}"),
        24 => format!("crewmate at {at}"),
        25 | 26 => format!("event \"box {script}\" at {at} 16x{}", size * 8),
        27 | 28 => format!("event \"terminal {script}\" at {at} 48x48"),
        _ => format!("event at {at} 8x{}", size * 8),
    }
}

fn room_lines(room: RoomPos, centre: Point, fills: &[(Rect, char)], things: &[Placed], wrap: &str) -> String {
    let mut rows = vec![vec!['.'; 40]; 30];
    for (area, tile) in fills {
        for (_, at) in area.points().map(|at| locate(Point::new(at.x * TILE, at.y * TILE))).filter(|at| at.0 == room) {
            rows[(at.y / TILE) as usize][(at.x / TILE) as usize] = *tile;
        }
    }
    let rows: Vec<String> = rows.into_iter().map(String::from_iter).collect();
    let placed = things.iter().map(|&(kind, offset, way, size)| (locate(centre + offset), kind, way, size));
    let things: Vec<String> = placed
        .filter(|thing| thing.0.0 == room)
        .map(|((_, at), kind, way, size)| thing_lines(kind, at, way, size))
        .collect();
    format!("room {room}\ntiles\n{}\nend\nwrap {wrap}\n{}\n", rows.join("\n"), things.join("\n"))
}

pub(crate) fn any_world() -> impl Strategy<Value = Arena> {
    any_world_with(&[])
}

/// Besides the others, it has a thing of each of these kinds.
pub(super) fn any_world_with(kinds: &[u8]) -> impl Strategy<Value = Arena> + use<> {
    let centre = (prop_oneof![0..300, Just(0), Just(296)], prop_oneof![0..220, Just(4), Just(216)]);
    let near = || (-44..52, -44..52).prop_map(|(x, y)| Point::new(x, y));
    let tiles = ['#', '#', '#', '#', '#', '#', '%', '^', 'v', '_', '~', '[', ']'];
    let fills = prop::collection::vec((near(), 1..9, 1..3, prop::bool::weighted(0.3), select(tiles.to_vec())), 1..7);
    let kind = prop_oneof![4 => 0..KINDS, 1 => SCRIPTED_KINDS];
    let way = || select(&["up", "down", "left", "right"][..]);
    let given: Vec<_> = kinds.iter().map(|&kind| (Just(kind), near(), way(), 1..8)).collect();
    let things = (prop::collection::vec((kind, near(), way(), 1..8), 1..8), given)
        .prop_map(|(any, given)| [any, given].concat());
    let wraps = prop::array::uniform4(select(&["none", "none", "none", "horizontal", "vertical", "both"][..]));
    (centre, fills, things, wraps, any::<[bool; 2]>(), any_engine()).prop_map(
        |((x, y), fills, things, wraps, [flipped, has_floor], engine)| {
            let at = Point::new(x, y);
            let fill = |&(offset, long, short, is_upright, tile): &(Point, i32, i32, bool, char)| {
                let (w, h) = if is_upright { (short, long) } else { (long, short) };
                (Rect::new((x + offset.x).div_euclid(TILE), (y + offset.y).div_euclid(TILE), w, h), tile)
            };
            let floor = has_floor.then_some((Point::new(-48, if flipped { -12 } else { 31 }), 14, 1, false, '#'));
            let fills: Vec<_> = fills.iter().chain(&floor).map(fill).collect();
            let rooms = Rect::new(0, 0, SIDE, SIDE).points().zip(wraps);
            let rooms: String =
                rooms.map(|(room, wrap)| room_lines(RoomPos::new(room.x, room.y), at, &fills, &things, wrap)).collect();
            let start = Start { room: Some("0,0".into()), at: Some(at), flipped, ..Start::default() };
            Arena { text: format!("v6hit room 1\nmap {SIDE}x{SIDE}\n{rooms}"), start, engine }
        },
    )
}

/// The player starts beside a checkpoint, so that the way they face can come to matter.
pub(super) fn any_world_by_a_checkpoint() -> impl Strategy<Value = Arena> {
    any_world().prop_map(|world| {
        let at = world.start.at.unwrap_or_default() + Point::new(-11, 7);
        Arena { text: world.text.replacen("\nend\n", &format!("\nend\ncheckpoint at {at} floor\n"), 1), ..world }
    })
}

/// The player starts at an edge, among platforms.
pub(super) fn any_world_by_a_door() -> impl Strategy<Value = Arena> {
    let is_by_a_door = |at: Point| !Rect::spanning(20, 20, 280, 200).contains(at);
    any_world_with(&[4, 7, 7, 7]).prop_filter("inland", move |world| world.start.at.is_some_and(is_by_a_door))
}

/// Gives the world its scripts, and its start.
pub(crate) fn play(world: &Arena) -> (Arc<Tables>, State) {
    play_with(world, &SCRIPTS)
}

/// The world as a part of the main game, where entering a room cancels a cutscene. Its script boxes are that game's
/// triggers: two that start dialogue, a hint, and one whose next number starts the Super Gravitron.
pub(super) fn play_in_the_story(world: &Arena) -> (Arc<Tables>, State) {
    let (mut level, mut cues) = (level(&world.text), [47, 12, 48, 8].into_iter().cycle());
    for thing in level.rooms.iter_mut().flat_map(|room| &mut room.things) {
        if let Thing::Trigger { effect: effect @ Effect::Event(_), .. } = thing
            && let Some(cue) = cues.next()
        {
            *effect = Effect::Cutscene { cue, name: cutscenes::name(cue) };
        }
    }
    level.has_story = true;
    begin(world, level, ["trenchwarfare", "trinketcollector"].map(|name| (name.into(), SCRIPTS[10])))
}

/// A script's lines are parted by spaces, and the events `box N` and `terminal N` run it.
pub(crate) fn play_with(world: &Arena, scripts: &[&str]) -> (Arc<Tables>, State) {
    let mut level = level(&world.text);
    for thing in level.rooms.iter_mut().flat_map(|room| &mut room.things) {
        if let Thing::Trigger { effect, .. } = thing
            && let Effect::Event(name) = effect.clone()
        {
            match name.split_once(' ') {
                Some(("box", script)) => *effect = Effect::Script(script.into()),
                Some(("terminal", script)) => *effect = Effect::Terminal(script.into()),
                _ => {}
            }
        }
    }
    begin(world, level, scripts.iter().enumerate().map(|(number, &text)| (number.to_string(), text)))
}

fn begin<'a>(
    world: &Arena,
    mut level: Level,
    scripts: impl IntoIterator<Item = (String, &'a str)>,
) -> (Arc<Tables>, State) {
    let script = |(name, text): (String, &str)| Script {
        name,
        language: Language::Internal,
        lines: text.split(' ').map(String::from).collect(),
    };
    level.set_scripts(scripts.into_iter().map(script).collect());
    let loaded = load_on(&SHEET, level, world.engine);
    let start = loaded.begin(&world.start).unwrap();
    (Tables::new(Arc::new(loaded)), start)
}
