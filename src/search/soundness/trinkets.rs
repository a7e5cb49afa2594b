//! Holds the bounds to long routes of random play that die often, and fetch trinkets among checkpoints and dialogue.

use std::collections::BTreeMap;

use fastrand::Rng;
use proptest::prelude::*;

use super::arrivals::Route;
use super::steps::check_the_relaxation;
use super::worlds::{TOKEN, WARP_LINES, any_world_with, play, play_in_the_story, play_with};
use super::{check_the_distance, tally, to_nowhere};
use crate::game::keys::Keys;
use crate::game::{LoadedLevel, State};
use crate::search::core::problem::{Goal, Problem};
use crate::search::core::random_play::RandomPlayer;
use crate::search::prove::relaxation::worlds::Worlds;
use crate::search::prove::tour::bound_by_a_tour;
use crate::search::rooms::level_flood::ThingAt;
use crate::search::tests::{context, mostly_checked, to_the_end};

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
        let (tables, start) = if is_the_story { play_in_the_story(&world) } else { play(&world) };
        let mut routes: Vec<Route> = (0..12).filter_map(|seed| random_route(&tables.loaded, &start, seed)).collect();
        let context = context(&tables, &start, to_nowhere(true));
        let worlds = Worlds::new(&context);
        for route in &routes {
            check_the_relaxation(&tables.loaded, &worlds, route)?;
        }
        routes.truncate(7);
        tally(check_the_distance(&tables, &start, routes, true)?, "routes with deaths and trinkets")?;
    }
}

/// The trinkets and the crew that a state has taken.
fn taken(loaded: &LoadedLevel, State { world, .. }: &State) -> Vec<ThingAt> {
    loaded.level.things_where(|thing| !world.progress.leaves(thing))
}

proptest! {
    #![proptest_config(mostly_checked(10))]

    #[test]
    fn no_route_collects_things_sooner_than_their_tour(world in prop_oneof![any_world_with(&[13, 14, 23, 23, 23, 23, 24]), any_world_with(&[TOKEN, WARP_LINES, 23, 23, 23, 23])], allows_deaths: bool) {
        // The flood has a rule for each of these scripts.
        let scripts = ["delay(3)", "destroy(gravitylines) flip", "nocontrol() delay(5) gotoposition(150,100,1)"];
        let ((tables, start), mut soonest) = (play_with(&world, &scripts.repeat(6)), BTreeMap::new());
        for route in (0..150).filter_map(|seed| random_route(&tables.loaded, &start, seed)) {
            for (frame, state) in (1..).zip(&route.states).take_while(|(_, it)| allows_deaths || !it.player.is_dead()) {
                let known = soonest.entry(taken(&tables.loaded, state)).or_insert(frame);
                *known = frame.min(*known);
            }
        }
        let mut checked = 0;
        for (things, frames) in soonest.into_iter().rev().filter(|(things, _)| !things.is_empty()).take(4) {
            let context = context(&tables, &start, Problem { allows_deaths, ..Problem::new(Goal::Finish) });
            to_the_end(bound_by_a_tour(&context, things.clone()));
            prop_assert!(context.lower_bound() <= frames, "{} against {frames} for {things:?}", context.lower_bound());
            checked += 1;
        }
        tally(checked, "tours")?;
    }
}
