//! Holds every bound to the simulator, in generated worlds with every kind of thing.
//!
//! `PROPTEST_CASES=4000 cargo test --release --lib soundness -- --nocapture` makes a long run, and counts its cases.

mod arrivals;
mod floods;
mod rows;
mod steps;
mod teleporters;
mod towers;
mod trinkets;
pub(super) mod worlds;

use std::cell::Cell;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use self::arrivals::{Route, routes};
use self::steps::{check_open_space, check_the_phases, check_the_relaxation};
use self::towers::{any_tower, climb};
use self::worlds::{CONVEYOR, any_world, any_world_by_a_checkpoint, any_world_by_a_door, any_world_with, play};
use crate::base::geometry::{Rect, RoomPos};
use crate::game::State;
use crate::game::keys::Keys;
use crate::search::core::context::Context;
use crate::search::core::hands::Hands;
use crate::search::core::problem::{Cursor, Goal, Item, Problem, Status, Waypoint};
use crate::search::core::tables::Tables;
use crate::search::prove::distance::{Distance, DistanceKind};
use crate::search::prove::prover::Prover;
use crate::search::prove::relaxation::worlds::Worlds;
use crate::search::tests::{context, mostly_checked, to_the_end};
use crate::search::{Options, Search};

/// The work for one search. Most are proved within it, and the rest have a bound to check.
const WORK: u64 = 100_000;

/// Skips a world in which nothing was checked. Otherwise it counts the test's checks, and prints at each thousandth.
fn tally(checked: usize, what: &str) -> Result<(), TestCaseError> {
    thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });
    prop_assume!(checked > 0);
    let before = COUNT.replace(COUNT.get() + checked);
    if (before + checked) / 1000 > before / 1000 {
        println!("{} {what}", before + checked);
    }
    Ok(())
}

fn to_nowhere(allows_deaths: bool) -> Problem {
    Problem { allows_deaths, ..Problem::new(Goal::At(Waypoint::room(RoomPos::new(9, 9)))) }
}

fn place_of(state: &State) -> Waypoint {
    Waypoint { area: Some(Rect::sized(state.player.at, 1, 1)), ..Waypoint::room(state.world.scene.room) }
}

/// A problem that `route` solves on its last frame. `kind` picks what else it asks.
fn problem_of(tables: &Tables, start: &State, route: &Route, allows_deaths: bool, kind: usize) -> Option<Problem> {
    let (end, middle) = (route.states.last()?, &route.states[route.states.len() / 2]);
    let mut problem =
        Problem { allows_deaths, max_frames: route.keys.len() as u32, ..Problem::new(Goal::At(place_of(end))) };
    let touching = |prize| Waypoint { touching: Some(prize), ..Waypoint::room(middle.world.scene.room) };
    match kind % 8 {
        0 => problem.via.push(place_of(middle)),
        1 => problem.via.push(touching(Item::Checkpoint)),
        2 => problem.goal = Goal::At(touching(if kind % 16 < 8 { Item::Checkpoint } else { Item::Trinket })),
        3 => problem.within.extend(route.states.iter().map(|state| state.world.scene.room)),
        4 => problem.avoid.push(Waypoint {
            area: Some(Rect::sized(middle.player.at, 20, 20).moved(crate::Point::new(1, -8))),
            ..place_of(middle)
        }),
        5 => problem.via.extend([touching(Item::Trinket), place_of(middle)]),
        6 => problem.via.extend([1, 2, 3].map(|part| place_of(&route.states[route.states.len() * part / 4]))),
        _ => {}
    }
    // Where the route does not do what else was asked, the plain problem stands.
    let plain = Problem { via: Vec::new(), avoid: Vec::new(), goal: Goal::At(place_of(end)), ..problem.clone() };
    [problem, plain].into_iter().find_map(|mut problem| {
        problem.allow_room(start.world.scene.room);
        let (mut cursor, first) = Cursor::begin(&tables.loaded, &problem, start.clone());
        let (frames, status) = cursor.follow(&tables.loaded, &problem, &route.keys);
        ((first, status) == (Status::GoesOn, Status::Arrives))
            .then_some(Problem { max_frames: frames as u32, ..problem })
    })
}

/// The highest lower bound that must hold for `route`, and the best route found.
fn solve(tables: &Arc<Tables>, start: &State, problem: Problem, route: &[Keys]) -> (u32, Option<Vec<Keys>>) {
    let mut search = Search::new(tables, start.clone(), problem, Options::default());
    search.advance(WORK);
    // The bound without the story holds for any route that keeps clear of it.
    let holds =
        |plain: &&Arc<Context>| plain.start.clone().follow(plain.loaded(), &plain.problem, route).1 == Status::Arrives;
    let storyless_bound = search.storyless.as_ref().filter(holds).map_or(0, |plain| plain.lower_bound());
    (search.context.lower_bound().max(storyless_bound), search.best())
}

/// A step of the distance covers a real one if it puts no state of a real route further off than the route does.
/// Says how many routes it checked.
fn check_the_distance(
    tables: &Arc<Tables>,
    start: &State,
    routes: Vec<Route>,
    allows_deaths: bool,
) -> Result<usize, TestCaseError> {
    let mut checked = 0;
    for (kind, route) in routes.into_iter().enumerate() {
        let Some(problem) = problem_of(tables, start, &route, allows_deaths, kind) else { continue };
        let (frames, context) = (problem.max_frames, context(tables, start, problem));
        let way = if kind % 5 == 0 { DistanceKind::Flying } else { DistanceKind::Falling };
        let mut distance = Distance::new(&context, way, if kind % 4 == 0 { 3 } else { frames });
        check_along(&context, &mut distance, &route, frames)?;
        checked += 1;
    }
    Ok(checked)
}

/// The route arrives after this many frames.
fn check_along(context: &Context, distance: &mut Distance, route: &Route, frames: u32) -> Result<(), TestCaseError> {
    context.budget.allow(u64::MAX);
    to_the_end(distance.extend(frames));
    let points = context.start.along(context.loaded(), &context.problem, &route.keys[..frames as usize - 1]);
    for (frame, Cursor { state, leg, .. }) in (0..).zip(points).skip(1) {
        let (bound, inputs) = (distance.view(&state.world, leg).at_least(&state.player), route.inputs());
        prop_assert!(bound <= frames - frame, "{bound} after frame {frame} of {inputs} for {:?}", context.problem);
    }
    Ok(())
}

/// The bound of the whole way with a share for each room, on real routes, and the distance that it leaves. Returns each
/// route's bound and its frames.
fn bounds_as_for_a_trial(tables: &Arc<Tables>, start: &State, (longest, share): (u32, usize)) -> Vec<(u32, u32)> {
    let bound = |(kind, route): (usize, Route)| {
        let problem = problem_of(tables, start, &route, false, kind)?;
        let (frames, problem) = (problem.max_frames, Problem { max_frames: problem.max_frames + 1, ..problem });
        let context = context(tables, start, problem);
        let mut prover = Prover::new(&context);
        // Some worlds would take minutes, and the bound must hold whenever the work stops.
        let _ = context.budget.run(&mut std::pin::pin!(prover.bound_the_whole_way(share, drop)), 6 * WORK);
        let bound = context.lower_bound();
        assert!(bound <= frames, "{bound} by {} for {:?}", route.inputs(), context.problem);
        check_along(&context, &mut prover.distance, &route, frames).unwrap();
        Some((bound, frames))
    };
    routes(&tables.loaded, start, longest, false, 6).into_iter().enumerate().filter_map(bound).collect()
}

/// A bound of 0 is sound too, so this is what fails when a bound gets worse.
#[test]
fn the_bounds_of_a_trial_come_close_to_the_routes() {
    let (mut runner, mut sums) = (TestRunner::deterministic(), (0, 0));
    for _ in 0..12 {
        let (tables, start) = play(&any_world().new_tree(&mut runner).unwrap().current());
        sums = bounds_as_for_a_trial(&tables, &start, (30, 1000))
            .iter()
            .fold(sums, |sum, it| (sum.0 + it.0, sum.1 + it.1));
    }

    assert!(sums.1 > 400 && sums.0 * 100 >= sums.1 * 85, "{sums:?}");
}

proptest! {
    #![proptest_config(mostly_checked(8))]

    #[test]
    fn the_bounds_of_a_trial_exceed_no_earliest_arrival(world in prop_oneof![any_world(), any_world_with(&[7, 7, 7, 7]), any_world_by_a_door()], tower in any_tower(), is_a_tower in prop::bool::weighted(0.3), share in prop_oneof![Just(0), 1..100usize]) {
        let (tables, start) = if is_a_tower { climb(&tower) } else { play(&world) };
        tally(bounds_as_for_a_trial(&tables, &start, (if is_a_tower { 90 } else { 45 }, share)).len(), "routes under a trial's bounds")?;
    }

    #[test]
    fn no_lower_bound_exceeds_an_earliest_arrival(world in any_world(), allows_deaths: bool) {
        let ((tables, start), mut checked) = (play(&world), 0);
        for (kind, route) in routes(&tables.loaded, &start, if allows_deaths { 50 } else { 30 }, allows_deaths, 16).into_iter().enumerate() {
            let Some(problem) = problem_of(&tables, &start, &route, allows_deaths, kind) else { continue };
            let frames = problem.max_frames;
            // With one frame to spare, a wrong bound cannot hide behind a route that happens to be found.
            let (bound, _) = solve(&tables, &start, Problem { max_frames: frames + 1, ..problem.clone() }, &route.keys);
            prop_assert!(bound <= frames, "{bound} for {problem:?}, by {}", route.inputs());
            checked += 1;
        }
        tally(checked, "arrivals")?;
    }

    #[test]
    fn looser_limits_never_make_the_best_route_longer(world in any_world_by_a_checkpoint()) {
        let ((tables, start), mut checked) = (play(&world), 0);
        for (kind, route) in routes(&tables.loaded, &start, 16, false, 6).into_iter().enumerate() {
            let Some(mut tight) = problem_of(&tables, &start, &route, false, 3) else { continue };
            tight.hands = Hands { min_hold: 1 + u8::from(kind % 3 == 2), max_changes: None, no_left_right: kind % 2 == 1 };
            let Some(best) = solve(&tables, &start, tight.clone(), &[]).1 else { continue };
            let looser = [
                Problem { allows_deaths: true, ..tight.clone() },
                Problem { within: Vec::new(), max_frames: tight.max_frames + 20, hands: Hands::default(), ..tight },
            ];
            for problem in looser {
                let (bound, _) = solve(&tables, &start, problem.clone(), &best);
                prop_assert!(bound as usize <= best.len(), "{bound} against {} for {problem:?}", best.len());
                checked += 1;
            }
        }
        tally(checked, "loosenings")?;
    }
}

proptest! {
    #![proptest_config(mostly_checked(20))]

    #[test]
    fn the_distance_covers_every_real_step(world in prop_oneof![any_world(), any_world_with(&[CONVEYOR; 3])], allows_deaths: bool) {
        let (tables, start) = play(&world);
        let routes = routes(&tables.loaded, &start, if allows_deaths { 50 } else { 30 }, allows_deaths, 16);
        tally(check_the_distance(&tables, &start, routes, allows_deaths)?, "routes under the distance")?;
    }

    #[test]
    fn the_distance_covers_every_step_in_a_tower(tower in any_tower()) {
        let (tables, start) = climb(&tower);
        let routes = routes(&tables.loaded, &start, 70, false, 16);
        tally(check_the_distance(&tables, &start, routes, false)?, "routes in a tower")?;
    }

    #[test]
    fn a_step_of_the_flood_leads_to_a_phase_that_holds_the_real_pose(world in any_world()) {
        let (tables, start) = play(&world);
        tally(check_the_phases(&tables, &start)?, "frames under the forward flood")?;
    }

    #[test]
    fn each_relaxed_step_covers_the_real_one(world in prop_oneof![any_world(), any_world_with(&[4, 4, 7])], allows_deaths: bool) {
        let (tables, start) = play(&world);
        let context = context(&tables, &start, to_nowhere(allows_deaths));
        let (worlds, mut checked) = (Worlds::new(&context), 0);
        for route in routes(&tables.loaded, &start, if allows_deaths { 50 } else { 36 }, allows_deaths, 24) {
            checked += usize::from(check_the_relaxation(&tables.loaded, &worlds, &route)? > 1);
        }
        tally(checked, "routes under the relaxation")?;
    }

    #[test]
    fn a_frame_in_open_space_is_the_real_one(world in any_world(), is_a_trial: bool) {
        let (tables, start) = play(&world);
        tally(check_open_space(&tables.loaded, start, is_a_trial)?, "frames in open space")?;
    }

    #[test]
    fn a_frame_in_a_towers_open_space_is_the_real_one(tower in any_tower(), is_a_trial: bool) {
        let (tables, start) = climb(&tower);
        tally(check_open_space(&tables.loaded, start, is_a_trial)?, "frames in a tower's open space")?;
    }
}
