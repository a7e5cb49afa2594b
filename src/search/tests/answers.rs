//! What a whole search answers.

use super::*;
use crate::game::testing::{any_arena, any_keys};
use crate::game::tricks::Trick;
use crate::search::core::hands::Hands;
use crate::search::core::oracle::Oracle;

/// A goal at the last place of a walk, and the walk up to its first visit there.
fn goal_of(start: &State, mut states: Vec<State>) -> Option<(Problem, Vec<State>)> {
    let place = states.iter().rfind(|state| !state.player.is_dead())?.player.at;
    states.truncate(states.iter().position(|state| state.player.at == place && !state.player.is_dead())? + 1);
    (place != start.player.at).then(|| (at(place), states))
}

fn assert_agrees_with_plain_search(arena: &Arena, problem: &Problem) {
    let (tables, start) = play(arena);
    let (answer, expected) = (solve(&tables, &start, problem), Oracle::new(&tables.loaded, &start, problem).shortest);
    assert_eq!(answer.route.as_ref().map(|route| route.len() as u32), expected);
    assert_eq!(answer.lower_bound, expected.unwrap_or(problem.max_frames + 1));
    if let Some(route) = answer.route {
        let end = walk(&tables.loaded, &start, &route, false).pop().unwrap();
        assert!(problem.goal.is_met(&end.world, &end.player, &Default::default()));
    }
}

proptest! {
    #![proptest_config(mostly_checked(32))]

    /// The goal lies beside a place that can be reached, so some goals can be met and some cannot.
    #[test]
    fn solving_agrees_with_plain_search(arena in any_arena(), keys in any_keys(8, 8), miss in (-1..=1, -1..=1)) {
        let (loaded, start) = arena.play();
        let place = walk(&loaded, &start, &keys, false).pop().map_or(start.player.at, |end| end.player.at) + Point::new(miss.0, miss.0 * miss.1);
        prop_assume!(place != start.player.at);
        assert_agrees_with_plain_search(&arena, &Problem { max_frames: 8, ..at(place) });
    }

    #[test]
    fn limited_hands_agree_with_plain_search(
        arena in any_arena(),
        keys in any_keys(12, 8),
        (min_hold, max_changes, no_left_right) in (2..5u8, prop::option::of(0..4u8), any::<bool>()),
    ) {
        let (loaded, start) = arena.play();
        let goal = goal_of(&start, walk(&loaded, &start, &keys, false));
        prop_assume!(goal.is_some());
        let hands = Hands { min_hold, max_changes, no_left_right };
        assert_agrees_with_plain_search(&arena, &Problem { max_frames: 11, hands, ..goal.unwrap().0 });
    }
}

#[test]
fn what_is_not_modelled_is_named_as_avoided() {
    let (tables, start) = corridor("event \"the door\" at 100,160 8x40");
    let answer = solve(&tables, &start, &beyond(200));
    assert_eq!((answer.route, answer.lower_bound), (None, Problem::DEFAULT_MAX_FRAMES + 1));
    let avoided: Vec<String> = answer.avoided.into_iter().map(|event| tables.loaded.describe(event)).collect();
    assert_eq!(avoided, ["the door at 100,160 in room 0,0"]);
}

#[test]
fn a_terminal_can_open_the_way() {
    let (tables, start) = scripted("event \"terminal 2\" at 10,170 40x30");
    let problem =
        Problem { within: vec![RoomPos::default()], ..Problem::new(Goal::At(area(Rect::new(140, 80, 20, 30)))) };
    let answer = solve(&tables, &start, &problem);
    assert_eq!(
        answer.route.as_ref().map(|route| route.len() as u32),
        Oracle::new(&tables.loaded, &start, &problem).shortest
    );
    assert!(answer.route.unwrap().iter().any(|keys| keys.has(Keys::ENTER)));
    assert_eq!(answer.avoided, BTreeSet::new());
}

#[test]
fn a_script_that_only_plays_music_is_no_wall() {
    let (tables, start) = scripted("event \"box 0\" at 44,160 8x40");
    let answer = solve(&tables, &start, &beyond(50));
    assert_eq!(answer.route.map(|route| route.len() as u32), Oracle::new(&tables.loaded, &start, &beyond(50)).shortest);
}

#[test]
fn an_answer_rests_on_the_premises_of_its_route_and_not_on_all_that_was_tried() {
    let premises = |x| {
        let things = "script-box \"s\" at 100,160 8x40\ninternal-script s\niftrinketsless(1,stop)\nend";
        let (tables, mut start) = corridor(things);
        start.player.at.x = x;
        let mut search = Search::new(&tables, start, beyond(280), Options::default());
        search.provers[0].task = None;
        let optimisers = search.optimiser.context.clone();
        assert!(search.finish(300_000).route.is_some());
        [optimisers.loaded(), &tables.loaded].map(|loaded| loaded.premises(&Start::default()).len())
    };
    assert_eq!([premises(20), premises(150)], [[1, 1], [1, 0]]);
}

#[test]
fn a_route_that_fetches_a_trinket_is_proved() {
    let (tables, start) = corridor("trinket at 280,184\nenemy at 150,160 cell 78 move down speed 1");
    let trinket = Waypoint { touching: Some(Item::Trinket), ..Waypoint::room(RoomPos::default()) };
    let and_back = Problem { via: vec![trinket], ..Problem::new(Goal::At(area(Rect::new(0, 0, 22, 240)))) };
    let answer = Search::new(&tables, start, and_back, Options::default()).finish(5_000_000);
    assert_eq!((answer.stop, answer.route.map(|route| route.len() as u32)), (None, Some(answer.lower_bound)));
}

#[test]
fn that_every_route_needs_the_story_is_an_answer_only_if_the_caller_settles_for_it() {
    let (tables, start) = scripted("event \"terminal 13\" at 10,170 40x30\nbarrier at 200,160 8x40");
    let problem = Problem { within: vec![RoomPos::default()], ..beyond(220) };
    let mut search = Search::new(&tables, start, problem, Options::default());
    search.context.budget.allow(u64::MAX);
    to_the_end(Prover::new(search.storyless.as_ref().unwrap()).run());
    assert_eq!(search.answer(Stop::Work).stop, Some(Stop::Work));
    search.settle_for_no_storyless_route();
    let Answer { route, stop, avoided, .. } = search.answer(Stop::Work);
    assert_eq!((route, stop, avoided.len()), (None, None, 1));
}

#[test]
fn a_proof_that_avoids_the_story_is_no_answer_while_a_route_through_it_is_still_looked_for() {
    let (tables, start) = scripted("event \"terminal 2\" at 10,170 40x30");
    let problem = Problem { within: vec![RoomPos::default()], ..beyond(280) };
    let search = Search::new(&tables, start, problem, Options::default());
    search.context.budget.allow(u64::MAX);
    let plain = search.storyless.as_ref().unwrap();
    to_the_end(Prover::new(plain).run());
    let Answer { route, stop, lower_bound, .. } = search.answer(Stop::Time);
    assert!(plain.is_proved() && (lower_bound as usize) < route.unwrap().len());
    assert_eq!(stop, Some(Stop::Time));
}

#[test]
fn allowing_deaths_never_loses_the_best_route_without_one() {
    let (tables, start) = corridor("enemy at 150,160 cell 78 move down speed 1");
    let [near, far] = [0, 280].map(|x| area(Rect::new(x, 0, 22, 240)));
    let laps = Problem { via: vec![far, near], ..beyond(280) };
    let mut search =
        Search::new(&tables, start.clone(), Problem { allows_deaths: true, ..laps.clone() }, Options::default());
    search.optimiser.task = None;
    assert!(search.finish(2_000_000).route.unwrap().len() as u32 <= solve(&tables, &start, &laps).lower_bound);
}

#[test]
fn a_token_that_is_touched_while_dying_acts_after_the_respawn() {
    let (tables, start) =
        corridor("hazard at 200,160 16x40\nwarp-token at 200,184 to 0,0 at 280,177\nbarrier at 216,160 24x40");
    let problem = Problem { allows_deaths: true, ..beyond(270) };
    let answer = Search::new(&tables, start, problem, Options::default()).finish(2_000_000);
    assert_eq!(answer.route.map(|route| route.len()), Some(60));
    assert!(answer.lower_bound <= 60);
}

#[test]
fn the_finer_relaxations_follow_a_death_and_a_trinkets_text() {
    let (tables, mut start) = corridor("trinket at 280,184\nenemy at 150,160 cell 78 move down speed 1");
    start.world.scene.respawn.at.x = 45;
    let mut search = Search::new(&tables, start, fetching_the_trinket(), Options::default());
    search.optimiser.task = None;
    let Answer { route, stop, lower_bound, .. } = search.finish(2_000_000);
    assert_eq!((stop, route.map(|route| route.len() as u32)), (None, Some(lower_bound)));
}

#[test]
fn a_death_warp_keeps_the_trinket_or_the_checkpoint_that_it_went_for() {
    let home = RoomPos::new(5, 5);
    let ends = [Item::Trinket, Item::Checkpoint].map(|item| {
        let thing = if item == Item::Trinket { "trinket at 60,184" } else { "checkpoint at 60,184 floor" };
        let (tables, mut start) = corridor(&format!("{thing}\nroom 5,5\nwrap both"));
        start.world.scene.respawn.room = home;
        let via = vec![Waypoint { touching: Some(item), ..Waypoint::room(RoomPos::default()) }];
        let problem =
            Problem { via, allows_deaths: true, max_frames: 60, ..Problem::new(Goal::At(Waypoint::room(home))) };
        let end = walk(&tables.loaded, &start, &solve(&tables, &start, &problem).route?, true).pop()?;
        Some(end.world.progress.trinkets.count)
    });
    // Once the checkpoint is lit, no death leads home.
    assert_eq!(ends, [Some(1), None]);
}

#[test]
fn the_optimiser_alone_finds_a_death_warp() {
    let (tables, start) = corridor("checkpoint at 60,184 floor\ncheckpoint at 200,160 ceiling");
    let there_and_back = Problem {
        via: vec![area(Rect::new(290, 0, 9, 240))],
        ..Problem::new(Goal::At(area(Rect::new(0, 0, 30, 240))))
    };
    let optimised = |allows_deaths| {
        let problem = Problem { allows_deaths, ..there_and_back.clone() };
        let mut search = Search::new(&tables, start.clone(), problem, Options::default());
        search.provers.iter_mut().for_each(|prover| prover.task = None);
        search.finish(2_000_000).route.unwrap()
    };
    let (walk, warp) = (optimised(false), optimised(true));
    assert!(warp.len() < walk.len() && warp.iter().any(|keys| keys.has(Keys::KILL)), "{} {}", warp.len(), walk.len());
}

#[test]
fn the_optimiser_alone_dies_as_a_cutscene_takes_the_player_away() {
    let script = "customifflag(1,stop) flag(1,on) nocontrol delay(40) gotoroom(5,5) delay(40) setcheckpoint";
    let things = format!("script-box \"s\" at 60,160 8x40\ninternal-script s\n{}\nend", script.replace(' ', "\n"));
    let (tables, start) = corridor(&format!("{things}\nroom 5,5\nwrap both"));
    let finds_a_route = |without| {
        let problem = Problem { allows_deaths: true, without, ..beyond(280) };
        let mut search = Search::new(&tables, start.clone(), problem, Options::default());
        search.provers.iter_mut().for_each(|prover| prover.task = None);
        search.finish(200_000).route.is_some()
    };
    assert!(finds_a_route(Vec::new()) && !finds_a_route(vec![Trick::CutsceneSuicide]));
}

#[test]
fn a_route_does_without_the_tricks_that_are_forbidden() {
    let (tables, mut start) = corridor("barrier at 100,160 8x40");
    start.world.scene.respawn.at.x = 250;
    let problem = Problem { allows_deaths: true, max_frames: 32, ..beyond(200) };
    assert!(solve(&tables, &start, &problem).route.is_some());
    assert_eq!(solve(&tables, &start, &Problem { without: vec![Trick::DeathWarp], ..problem }).route, None);
}

#[test]
fn a_trinket_can_be_the_goal() {
    let (tables, start) = corridor("trinket at 100,184");
    let trinket = Waypoint { touching: Some(Item::Trinket), ..Waypoint::room(RoomPos::default()) };
    let answer = solve(&tables, &start, &Problem::new(Goal::At(trinket)));
    // The box's right edge starts at 38, and moves by 1, 3, 5 and then 6 a frame until it is past 100.
    assert_eq!((answer.route.unwrap().len(), answer.avoided.len()), (12, 0));
}

#[test]
fn a_death_is_used_only_when_allowed() {
    let (tables, mut start) = corridor("barrier at 100,160 8x40");
    start.world.scene.respawn.at.x = 250;
    assert_eq!(solve(&tables, &start, &Problem { max_frames: 40, ..beyond(200) }).route, None);
    let route = solve(&tables, &start, &Problem { allows_deaths: true, ..beyond(200) }).route.unwrap();
    assert_eq!((route.len(), route[0].has(Keys::KILL)), (30, true));
}

#[test]
fn places_on_the_way_and_places_to_avoid_agree_with_plain_search() {
    let (tables, start) = corridor("");
    let there_and_back =
        Problem { via: vec![area(Rect::new(29, 0, 9, 240))], ..Problem::new(Goal::At(area(Rect::new(0, 0, 22, 240)))) };
    let over_the_top = Problem { avoid: vec![area(Rect::new(30, 170, 9, 9))], ..beyond(45) };
    for (problem, frames) in [(there_and_back, 6), (over_the_top, 6)] {
        assert_eq!(Oracle::new(&tables.loaded, &start, &problem).shortest, Some(frames));
        assert_eq!(solve(&tables, &start, &problem).lower_bound, frames);
    }
}

#[test]
fn an_arrival_with_another_ending_does_not_raise_the_bound_past_itself() {
    let ((tables, start), ending) = (corridor(""), Keys::RIGHT | Keys::FLIP);
    let options = Options { route_to_beat: Some(vec![Keys::NONE, ending]), fixed_ending: 1, ..Options::default() };
    let mut search = Search::new(&tables, start, beyond(21), options);
    search.optimiser.task = None;
    search.advance(100_000);
    assert_eq!((search.lower_bound(), search.best().map(|route| route.len())), (1, Some(2)));
    assert!(search.context.offer(&[ending]));
}

#[test]
fn a_spent_budget_leaves_a_true_lower_bound() {
    let (tables, start) = corridor("enemy at 150,160 cell 78 move down speed 1");
    let [near, far] = [0, 280].map(|x| area(Rect::new(x, 0, 22, 240)));
    let laps = Problem { via: vec![far, near, far, near], max_frames: 400, ..beyond(280) };
    let best = solve(&tables, &start, &laps).lower_bound;
    for (work, most_bytes, stop) in [(1, usize::MAX, Stop::Work), (u64::MAX, 1000, Stop::Memory)] {
        let answer = Search::new(&tables, start.clone(), laps.clone(), Options { most_bytes, ..Options::default() })
            .finish(work);
        assert_eq!(answer.stop, Some(stop));
        assert!(answer.lower_bound <= best);
    }
}

#[test]
fn the_route_depends_neither_on_the_threads_nor_on_the_slices() {
    let (tables, start) = corridor(
        "enemy at 150,160 cell 78 move down speed 3\ndisappearing at 60,160\nenemy at 200,184 cell 36 move left speed 2",
    );
    let mut search =
        Search::new(&tables, start.clone(), beyond(280), Options { is_parallel: true, ..Options::default() });
    while !search.advance(1000) {}
    assert_eq!(search.answer(Stop::Work).route.unwrap(), solve(&tables, &start, &beyond(280)).route.unwrap());
}

#[test]
fn a_long_route_is_shortened_in_segments_and_alike_on_any_threads() {
    let (tables, start) = corridor("enemy at 150,160 cell 78 move down speed 1");
    let [near, far] = [0, 280].map(|x| area(Rect::new(x, 0, 22, 240)));
    let laps = Problem { via: [far, near].repeat(10), max_frames: 9000, ..beyond(280) };
    let optimised = |is_parallel, work| {
        let mut search =
            Search::new(&tables, start.clone(), laps.clone(), Options { is_parallel, ..Options::default() });
        search.provers[0].task = None;
        while search.best().is_none() || search.statistics().work < work {
            search.advance(1);
        }
        search.best().unwrap()
    };
    let (first, best) = (optimised(false, 0), optimised(true, 3_000_000));
    assert_eq!(best, optimised(false, 3_000_000));
    // Each of the 21 crossings is 259 pixels, which takes 44 frames at the top speed.
    assert!(best.len() < first.len() && best.len() <= 21 * 50, "{} then {}", first.len(), best.len());
}
