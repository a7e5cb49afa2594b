//! Holds the bounds to long routes of random play that die often, and fetch trinkets among checkpoints and dialogue.

use std::sync::atomic::AtomicUsize;

use fastrand::Rng;
use proptest::prelude::*;

use super::arrivals::Route;
use super::steps::check_the_relaxation;
use super::worlds::{any_world_with, play, play_in_the_story};
use super::{check_the_distance, tally};
use crate::base::geometry::RoomPos;
use crate::game::keys::Keys;
use crate::game::{LoadedLevel, State};
use crate::search::core::problem::{Goal, Problem, Waypoint};
use crate::search::core::random_play::RandomPlayer;
use crate::search::prove::relaxation::worlds::Worlds;
use crate::search::tests::{context, mostly_checked};

const FRAMES: usize = 130;

/// It presses flip often while text shows, and likes to die just as it touches something. It ends alive.
fn random_route(loaded: &LoadedLevel, start: &State, seed: u64) -> Option<Route> {
    let (mut rng, mut state) = (Rng::with_seed(seed), start.clone());
    let (mut hands, mut has_touched) = (RandomPlayer::new(&mut rng, &start.player), false);
    let mut route = Route { keys: Vec::new(), states: Vec::new() };
    while route.keys.len() < FRAMES {
        let keys = hands
            .keys(&mut rng, &state.player, || None)
            .with(Keys::KILL, rng.u8(..) < if has_touched { 60 } else { 5 });
        let keys = keys.with(Keys::FLIP, state.world.progress.is_eventful && rng.bool());
        let step = loaded.step(&mut state, keys);
        if step.event.is_some() || step.finished {
            break;
        }
        has_touched = step.touched_trinket || step.touched_checkpoint;
        route.keys.push(keys);
        route.states.push(state.clone());
    }
    let frames = route.states.iter().rposition(|state| !state.player.is_dead())? + 1;
    route.keys.truncate(frames);
    route.states.truncate(frames);
    Some(route)
}

proptest! {
    #![proptest_config(mostly_checked(6))]

    #[test]
    fn the_bounds_cover_deaths_and_the_text_of_trinkets(world in any_world_with(&[13, 14, 23, 23, 23, 25]), is_the_story: bool) {
        static CASES: AtomicUsize = AtomicUsize::new(0);
        let (tables, start) = if is_the_story { play_in_the_story(&world) } else { play(&world) };
        let mut routes: Vec<Route> = (0..12).filter_map(|seed| random_route(&tables.loaded, &start, seed)).collect();
        let nowhere = Problem { allows_deaths: true, ..Problem::new(Goal::At(Waypoint::room(RoomPos::new(9, 9)))) };
        let context = context(&tables, &start, nowhere);
        let worlds = Worlds::new(&context);
        for route in &routes {
            check_the_relaxation(&tables.loaded, &worlds, route)?;
        }
        routes.truncate(7);
        tally(&CASES, check_the_distance(&tables, &start, routes, true)?, "routes with deaths and trinkets")?;
    }
}
