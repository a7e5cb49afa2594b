//! Holds the forward flood to real play: it must come to every place that a player does.

use proptest::prelude::*;

use super::arrivals::Route;
use super::check_the_distance;
use super::worlds::{CONVEYOR, TOKEN, WARP_LINES, any_world, any_world_with, play};
use crate::base::geometry::{Point, Rect};
use crate::game::keys::Keys;
use crate::game::level::start::Start;
use crate::game::testing::{Arena, any_arena, any_keys, room_text};
use crate::search::core::problem::{Goal, Problem};
use crate::search::core::xset::{YS, meets};
use crate::search::rooms::level_flood::{LevelFlood, LevelMap};
use crate::search::tests::mostly_checked;

fn check_the_flood(arena: &Arena, routes: &[Vec<Keys>]) -> Result<(), TestCaseError> {
    let ((tables, start), problem) = (play(arena), Problem { allows_deaths: true, ..Problem::new(Goal::Finish) });
    let map = LevelMap::new(tables.clone());
    let mut flood = LevelFlood::with_scripts(&map, &problem, &start);
    while flood.step(|_, _| {}) {}
    prop_assume!(!flood.is_lost);
    for keys in routes {
        let mut state = start.clone();
        for (frame, &pressed) in keys.iter().enumerate() {
            if tables.loaded.step(&mut state, pressed).event.is_some() {
                break;
            }
            let (player, room) = (state.player, flood.rooms.get(&state.world.scene.room).and_then(Option::as_ref));
            let is_covered = room.is_some_and(|room| meets(&room.visited, Rect::sized(player.at, 1, 1)));
            prop_assert!(player.is_dead() || is_covered, "frame {frame}: {player:?}");
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(mostly_checked(24))]

    #[test]
    fn the_flood_covers_every_place_that_play_comes_to(
        arena in prop_oneof![any_arena(), any_world(), any_world_with(&[TOKEN, WARP_LINES, WARP_LINES]), any_world_with(&[CONVEYOR; 3])],
        routes in prop::collection::vec(any_keys(300, 9), 12),
    ) {
        check_the_flood(&arena, &routes)?;
    }
}

/// After a wrap each carry repeats the move that crossed the edge, so the player goes on as if there were no wall.
#[test]
fn the_bounds_follow_a_player_whom_conveyors_take_through_a_wall() {
    let conveyors = [208, 184, 160].map(|y| format!("conveyor at 88,{y} right\n")).concat();
    let text = room_text(&[(Rect::new(0, 17, 40, 9), '#')], &format!("wrap vertical\n{conveyors}"));
    let mut furthest = 0;
    for y in 10..20 {
        let start = Start { at: Some(Point::new(80, y)), flipped: true, ..Start::default() };
        let (arena, keys) = (Arena { text: text.clone(), start, engine: "2.4" }, [Keys::NONE; 14]);
        check_the_flood(&arena, &[keys.into()]).unwrap();
        let (tables, start) = play(&arena);
        let states =
            keys.iter().scan(start.clone(), |state, &keys| Some((tables.loaded.step(state, keys), state.clone()).1));
        let route = Route { keys: keys.into(), states: states.collect() };
        furthest = route.states.iter().map(|state| state.player.aim_y).fold(furthest, Ord::min);
        assert_eq!(check_the_distance(&tables, &start, vec![route], false).unwrap(), 1);
    }
    assert!(furthest < YS.start - 30, "{furthest}");
}
