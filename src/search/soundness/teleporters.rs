//! The relaxed search on the teleporters' map, which only the main game has.

use std::sync::Arc;

use super::arrivals::Route;
use super::steps::check_the_relaxation;
use super::to_nowhere;
use crate::base::geometry::{Point, RoomPos};
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::level::map_index;
use crate::game::level::room::{COLUMNS, ROWS};
use crate::game::level::start::Start;
use crate::game::testing::{SHEET, level, load_on};
use crate::game::tricks::Trick;
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Problem, Status};
use crate::search::core::tables::Tables;
use crate::search::prove::relaxation::worlds::Worlds;
use crate::search::tests::context;

const ROOMS: [RoomPos; 3] = [RoomPos::new(0, 0), RoomPos::new(1, 0), RoomPos::new(2, 0)];

/// Sealed rooms whose teleporters are all known, and a player who stands in the first.
fn network(engine: &str) -> (Arc<Tables>, State) {
    let (wall, inside) = (format!("{}\n", "#".repeat(COLUMNS)), format!("#{}#\n", ".".repeat(COLUMNS - 2)));
    let tiles = format!("{wall}{}{}", inside.repeat(ROWS - 3), wall.repeat(2));
    let room = |room| format!("room {room}\ntiles\n{tiles}end\nteleporter at 100,130\n");
    let mut level = level(&format!("v6hit room 1\nmap 3x1\n{}", ROOMS.map(room).concat()));
    (level.has_story, level.teleporters, level.story.explored) = (true, ROOMS.into(), ROOMS.map(map_index).into());
    level.set_scripts(Vec::new());
    let loaded = load_on(&SHEET, level, engine);
    let start = Start { room: Some("0,0".into()), at: Some(Point::new(140, 195)), ..Start::default() };
    let start = loaded.begin(&start).unwrap();
    (Tables::new(Arc::new(loaded)), start)
}

#[test]
fn each_relaxed_step_covers_the_real_one_on_the_teleporters_map() {
    let (mut random, mut ends) = (fastrand::Rng::with_seed(1), Vec::new());
    for engine in ["2.2", "2.3", "2.4"] {
        let (tables, start) = network(engine);
        let context = context(&tables, &start, to_nowhere(false));
        let (loaded, worlds) = (&tables.loaded, Worlds::new(&context));
        for _ in 0..20 {
            let (mut route, mut state) = (Route { keys: Vec::new(), states: Vec::new() }, start.clone());
            let mut has_opened = false;
            while route.keys.len() < 200 && (!has_opened || state.world.progress.teleport.map.is_some()) {
                let offered = loaded.keys_for_the_story(&state.world, &state.player);
                // Enter would end most visits to the map before any choice was made.
                let held_back = if has_opened {
                    Keys::NONE.with(Keys::ENTER, random.u8(..4) > 0)
                } else {
                    offered.without(Keys::ENTER)
                };
                let keys = random.choice(combinations(offered.without(held_back)).collect::<Vec<_>>()).unwrap();
                loaded.step(&mut state, keys);
                has_opened |= state.world.progress.teleport.map.is_some();
                route.keys.push(keys);
                route.states.push(state.clone());
            }
            assert_eq!(check_the_relaxation(loaded, &worlds, &route).unwrap(), route.keys.len());
            let on_foot = Problem { without: vec![Trick::Teleporter], ..context.problem.clone() };
            assert_eq!(context.start.clone().follow(loaded, &on_foot, &route.keys).1 == Status::Ends, has_opened);
            ends.push(state.world.progress.teleport.to);
        }
    }
    assert!(ROOMS[1..].iter().all(|room| ends.contains(room)), "{ends:?}");
}
