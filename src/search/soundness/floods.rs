//! Holds the forward flood to real play: it must come to every place that a player does, and no later.

use std::ops::Range;

use proptest::prelude::*;

use super::arrivals::Route;
use super::check_the_distance;
use super::worlds::{CHECKPOINT, CONVEYOR, TOKEN, WARP_LINES, any_world, any_world_with, play};
use crate::base::geometry::{Point, Rect};
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::level::start::Start;
use crate::game::testing::{Arena, any_arena, any_keys, room_text};
use crate::search::core::problem::{Goal, Problem};
use crate::search::core::xset::{YS, meets};
use crate::search::rooms::level_flood::{LevelFlood, LevelMap};
use crate::search::tests::mostly_checked;

fn check_the_flood(arena: &Arena, routes: &[Vec<Keys>]) -> Result<(), TestCaseError> {
    let ((tables, start), problem) = (play(arena), Problem { allows_deaths: true, ..Problem::new(Goal::Finish) });
    let places = |keys: &Vec<Keys>| {
        let step = |state: &mut State, &keys| {
            let is_modelled = tables.loaded.step(state, keys).event.is_none();
            is_modelled.then_some((state.world.scene.room, state.player))
        };
        Vec::from_iter((1..).zip(keys.iter().scan(start.clone(), step)).filter(|(_, (_, player))| !player.is_dead()))
    };
    let (map, places) = (LevelMap::new(tables.clone()), Vec::from_iter(routes.iter().flat_map(places)));
    let first_miss = |flood: &LevelFlood, frames: Range<u32>| {
        let is_covered =
            |room, at| matches!(flood.rooms.get(room), Some(Some(it)) if meets(&it.visited, Rect::sized(at, 1, 1)));
        places.iter().find(|(frame, (room, player))| frames.contains(frame) && !is_covered(room, player.at))
    };
    let (mut flood, mut late) = (LevelFlood::with_scripts(&map, &problem, &start), None);
    while flood.step(|_, _| {}) {
        // The flood starts again once it meets a script. It places a player only as their next frame begins.
        late = flood.frame.checked_sub(1).and_then(|frame| late.or_else(|| first_miss(&flood, frame..frame + 1)));
    }
    prop_assume!(!flood.is_lost);
    prop_assert_eq!(late.or(first_miss(&flood, 0..u32::MAX)), None);
    Ok(())
}

proptest! {
    #![proptest_config(mostly_checked(24))]

    #[test]
    fn the_flood_covers_every_place_that_play_comes_to(
        arena in prop_oneof![any_arena(), any_world(), any_world_with(&[TOKEN, WARP_LINES, WARP_LINES]), any_world_with(&[CONVEYOR; 3]), any_world_with(&[CHECKPOINT, CHECKPOINT, TOKEN])],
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
        let route = Route::new(&tables.loaded, start.clone(), keys.into());
        furthest = route.states.iter().map(|state| state.player.aim_y).fold(furthest, Ord::min);
        assert_eq!(check_the_distance(&tables, &start, vec![route], false).unwrap(), 1);
    }
    assert!(furthest < YS.start - 30, "{furthest}");
}

/// The player respawns in mid-air and falls into a checkpoint on the ceiling, which turns them round with no surface.
#[test]
fn the_flood_follows_a_player_who_lights_another_checkpoint_while_reviving() {
    let spikes = [(Rect::new(0, 0, 40, 1), 'v'), (Rect::new(0, 28, 40, 1), '^')];
    let arena = Arena::new(room_text(&spikes, "checkpoint at 84,116 ceiling"), 92, 89);
    check_the_flood(&arena, &[[&[Keys::KILL][..], &[Keys::RIGHT; 60]].concat()]).unwrap();
}
