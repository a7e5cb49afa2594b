//! Generated towers, a little taller than the screen, with a room on either side.

use std::sync::Arc;

use proptest::prelude::*;

use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::game::State;
use crate::game::level::room::{COLUMNS, Entrance, Exit, ROWS, Tile, Tower};
use crate::game::level::start::Start;
use crate::game::testing::{SHEET, any_engine, level, load_on};
use crate::search::core::problem::{Goal, Problem, Waypoint};
use crate::search::core::tables::Tables;
use crate::search::prove::prover::Prover;
use crate::search::tests::{context, to_the_end};

const TOWER: RoomPos = RoomPos::new(1, 0);

#[derive(Debug)]
pub(super) struct Spire {
    rows: usize,
    scrolls_down: bool,
    /// The first row of the way out to the right.
    door: i32,
    /// The cameras at which the sides wrap.
    wraps: (i32, i32),
    /// Each has a spike above its first tile.
    ledges: Vec<Rect>,
    things: Point,
    start: Start,
    engine: &'static str,
}

pub(super) fn any_tower() -> impl Strategy<Value = Spire> {
    let ledges = prop::collection::vec((0..36, 0..40, 2..12).prop_map(|(x, y, w)| Rect::new(x, y, w, 1)), 2..8);
    let wraps = prop_oneof![Just((0, -1)), (0..60, 0..60).prop_map(|(first, more)| (first, first + more))];
    let start = (any::<bool>(), prop_oneof![270..300, -10..30], 20..200, any::<bool>());
    (34..48usize, any::<bool>(), 0..44, wraps, ledges, (0..300, 0..360), start, any_engine()).prop_map(
        |(rows, scrolls_down, door, wraps, ledges, (x, y), (is_inside, start_x, start_y, flipped), engine)| {
            let room = Some(if is_inside { "1,0" } else { "0,0" }.into());
            let start = Start { room, at: Some(Point::new(start_x, start_y)), flipped, ..Start::default() };
            Spire { rows, scrolls_down, door, wraps, ledges, things: Point::new(x, y), start, engine }
        },
    )
}

pub(super) fn climb(spire: &Spire) -> (Arc<Tables>, State) {
    let tiles = format!("tiles\n{}end\n", format!("{}\n", ".".repeat(COLUMNS)).repeat(ROWS));
    let things = format!("trinket at {}\ncheckpoint at {} floor\n", spire.things, spire.things + Point::new(20, 20));
    // A wall keeps the first room's trinket, which the distance counts as a goal, from the tower's door.
    let parted = tiles.replace(&".".repeat(COLUMNS), &format!("{0}##{0}", ".".repeat(COLUMNS / 2 - 1)));
    let mut level = level(&format!(
        "v6hit room 1\nmap 4x1\nroom 0,0\n{parted}trinket at 60,100\nroom 1,0\n{tiles}{things}room 2,0\n{tiles}"
    ));
    let is_wall = |at: Point| {
        (at.x >= COLUMNS as i32 - 1 && !(spire.door..spire.door + 6).contains(&at.y))
            || spire.ledges.iter().any(|ledge| ledge.contains(at))
    };
    let exit = |x, is_at_bottom| [Exit { room: RoomPos::new(x, 0), is_at_bottom }; 2];
    let room = level.rooms.iter_mut().find(|room| room.position == TOWER).unwrap();
    let places = (0..spire.rows as i32).flat_map(|y| (0..COLUMNS as i32).map(move |x| Point::new(x, y)));
    let is_spike = |at: Point| spire.ledges.iter().any(|ledge| ledge.corner() == at + Point::new(0, 1));
    let tile = |at| match (is_wall(at), is_spike(at)) {
        (true, _) => Tile::Wall,
        (false, true) => Tile::FloorSpike,
        (false, false) => Tile::Empty,
    };
    room.tiles = places.map(tile).collect();
    room.tower = Some(Tower {
        depth: (spire.rows - (ROWS - 1)) as i32 * TILE,
        scrolls_down: spire.scrolls_down,
        entrance: if spire.scrolls_down { Entrance::Top } else { Entrance::Bottom },
        counts_as: TOWER,
        wraps_between: spire.wraps,
        exits: [exit(0, !spire.scrolls_down), exit(2, spire.scrolls_down)],
    });
    let loaded = load_on(&SHEET, level, spire.engine);
    let start = loaded.begin(&spire.start).unwrap();
    (Tables::new(Arc::new(loaded)), start)
}

#[test]
fn a_tower_takes_as_long_as_its_camera() {
    let start = Start { room: Some("0,0".into()), at: Some(Point::new(290, 100)), ..Start::default() };
    let (ledges, things) = (vec![Rect::new(0, 0, 1, 10), Rect::new(0, 20, 1, 27)], Point::new(100, 350));
    let spire = Spire { rows: 47, scrolls_down: true, door: 40, wraps: (0, -1), ledges, things, start, engine: "2.4" };
    let (tables, start) = climb(&spire);
    let context = context(&tables, &start, Problem::new(Goal::At(Waypoint::room(RoomPos::new(2, 0)))));
    to_the_end(Prover::new(&context).bound_by_distance());
    // The door is 320 pixels down, the screen shows about 220, and the camera moves by 2 a frame.
    assert!((45..60).contains(&context.lower_bound()), "{}", context.lower_bound());
    let by_the_camera = context.lower_bound();
    to_the_end(Prover::new(&context).bound_the_whole_way(0, drop));
    // With gravity the player cannot hover by the door until it shows.
    assert!(context.lower_bound() > by_the_camera, "{}", context.lower_bound());
}
