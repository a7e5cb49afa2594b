use proptest::prelude::*;

use super::distance::Distance;
use super::gait::Detail;
use super::loose::{Pass, Verdict};
use super::problem::{Goal, Hands, Prize};
use super::*;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::level::start::Start;
use crate::game::testing::{Arena, SHEET, any_arena, any_keys, cases, course_on, level, room_text};

/// The states that `keys` pass through, until they would end a branch of the search.
fn walk(rules: &Rules, start: &State, keys: &[Keys], allows_deaths: bool) -> Vec<State> {
    let mut state = start.clone();
    let states = keys.iter().map_while(|&keys| {
        let step = rules.step(&mut state, keys);
        (step.event.is_none() && (allows_deaths || !state.player.is_dead())).then(|| state.clone())
    });
    states.collect()
}

fn at(place: Point) -> Problem {
    Problem::new(Goal { room: RoomPos::default(), area: Some(Rect::sized(place, 1, 1)), touching: None })
}

/// A goal at the last place of a walk, and the walk up to its first visit there.
fn goal_of(start: &State, mut states: Vec<State>) -> Option<(Problem, Vec<State>)> {
    let place = states.iter().rfind(|state| !state.player.is_dead())?.player.at;
    states.truncate(states.iter().position(|state| state.player.at == place && !state.player.is_dead())? + 1);
    (place != start.player.at).then(|| (at(place), states))
}

fn solve(rules: &Rules, start: &State, problem: &Problem) -> Answer {
    let answer = shortest(rules, start, &[], problem, Budget::default(), &Progress::default());
    assert_eq!(answer.stop, None);
    answer
}

fn forgetful(arena: &Arena) -> (Rules, State) {
    let (mut rules, start) = arena.play();
    rules.keeps_checkpoints = false;
    (rules, start)
}

fn assert_agrees_with_plain_search(arena: &Arena, problem: &Problem) {
    let ((rules, start), (plain_course, _)) = (forgetful(arena), arena.play());
    let answer = solve(&rules, &start, problem);
    let (expected, _) = plain::shortest(&plain_course, &start, problem);
    assert_eq!(answer.route.as_ref().map(|route| route.len() as u32), expected);
    assert_eq!(answer.lower_bound, expected.unwrap_or(problem.max_frames + 1));
    if let Some(route) = answer.route {
        let end = walk(&plain_course, &start, &route, false).pop().unwrap();
        assert!(problem.goal.area.unwrap().contains(end.player.at));
    }
}

proptest! {
    #![proptest_config(cases(64))]

    /// The goal lies beside a place that can be reached, so some goals can be met and some cannot.
    #[test]
    fn solving_agrees_with_plain_search(arena in any_arena(), keys in any_keys(8, 8), miss in (-1..=1, -1..=1)) {
        let (rules, start) = arena.play();
        let place = walk(&rules, &start, &keys, false).pop().map_or(start.player.at, |end| end.player.at) + Point::new(miss.0, miss.0 * miss.1);
        if place != start.player.at {
            assert_agrees_with_plain_search(&arena, &Problem { max_frames: 8, ..at(place) });
        }
    }

    #[test]
    fn limited_hands_agree_with_plain_search(
        arena in any_arena(),
        keys in any_keys(12, 8),
        (min_hold, max_changes, no_left_right) in (2..5u8, prop::option::of(0..4u8), any::<bool>()),
    ) {
        let (rules, start) = arena.play();
        if let Some((problem, _)) = goal_of(&start, walk(&rules, &start, &keys, false)) {
            let hands = Hands { min_hold, max_changes, no_left_right };
            assert_agrees_with_plain_search(&arena, &Problem { max_frames: 11, hands, ..problem });
        }
    }
}

proptest! {
    #![proptest_config(cases(300))]

    /// Plain search cannot go this deep, but any real walk is a route that no bound may rule out.
    #[test]
    fn the_distance_never_exceeds_a_real_route(arena in any_arena(), keys in any_keys(90, 9), allows_deaths: bool) {
        let (rules, start) = arena.play();
        if let Some((problem, states)) = goal_of(&start, walk(&rules, &start, &keys, allows_deaths)) {
            let (problem, progress) = (Problem { allows_deaths, ..problem }, Progress::default());
            let search = Search::new(&rules, &start, &[], &problem, Meter::new(Budget::default(), &progress));
            let mut distance = Distance::new(&search);
            distance.extend(&search, states.len() as u32, start.world.scene.respawn).unwrap();
            for (left, state) in (0..).zip(states.iter().rev()) {
                prop_assert!(distance.at_least(&state.world, &state.player) <= left, "{left} frames before the end: {:?}", state.player);
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn no_corridor_drops_a_real_route(arena in any_arena(), keys in any_keys(13, 8)) {
        let (rules, start) = forgetful(&arena);
        if let Some((problem, states)) = goal_of(&start, walk(&rules, &start, &keys, false)).filter(|(_, states)| states.len() > 1) {
            let (progress, deadline) = (Progress::default(), states.len() as u32);
            let search = Search::new(&rules, &start, &[], &problem, Meter::new(Budget::default(), &progress));
            let mut distance = Distance::new(&search);
            distance.extend(&search, deadline, start.world.scene.respawn).unwrap();
            let mut guide = None;
            for detail in [Detail::Position, Detail::Speed, Detail::Taps] {
                let pass = Pass { search: &search, distance: &distance, detail, deadline, guide: guide.as_ref() };
                prop_assert!(!matches!(pass.scout(), Ok(Verdict::TooLate)), "{detail:?}");
                let corridor = match pass.corridor(search.meter.lease()).unwrap() {
                    Verdict::Arrives(_, corridor) => corridor,
                    Verdict::Void => break,
                    Verdict::TooLate => panic!("{detail:?} rules out a real route"),
                };
                for (frame, state) in (1..deadline).zip(&states) {
                    let world = search.worlds.intern(&state.world, &search.meter);
                    prop_assert!(corridor.admits(&search, frame, world, &state.player), "{detail:?}, frame {frame}: {:?}", state.player);
                }
                guide = Some(corridor);
            }
        }
    }
}

/// A corridor with a floor at y 200 and a ceiling at y 160, closed at both ends.
fn corridor(things: &str) -> (Rules, State) {
    let walls = [(Rect::new(0, 19, 40, 7), '#'), (Rect::new(1, 20, 38, 5), '.')];
    let rules = course_on(&SHEET, level(&room_text(&walls, things)), "2.4");
    let start = rules.begin(&Start { at: Some(Point::new(20, 177)), ..Start::default() }).unwrap();
    (rules, start)
}

fn beyond(x: i32) -> Problem {
    Problem::new(Goal { room: RoomPos::default(), area: Some(Rect::new(x, 0, 100, 240)), touching: None })
}

#[test]
fn a_script_box_in_the_way_is_named_as_avoided() {
    let (rules, start) = corridor("event \"the door\" at 100,160 8x40");
    let answer = solve(&rules, &start, &beyond(200));
    assert_eq!((answer.route, answer.lower_bound), (None, Problem::DEFAULT_MAX_FRAMES + 1));
    let avoided: Vec<String> = answer.avoided.into_iter().map(|event| rules.describe(event)).collect();
    assert_eq!(avoided, ["the door at 100,160 in room 0,0"]);
}

#[test]
fn a_trinket_can_be_the_goal() {
    let (rules, start) = corridor("trinket at 100,184");
    let answer = solve(
        &rules,
        &start,
        &Problem::new(Goal { room: RoomPos::default(), area: None, touching: Some(Prize::Trinket) }),
    );
    // The box's right edge starts at 38, and moves by 1, 3, 5 and then 6 a frame until it is past 100.
    assert_eq!((answer.route.unwrap().len(), answer.avoided.len()), (12, 0));
}

#[test]
fn a_death_is_used_only_when_allowed() {
    let (rules, mut start) = corridor("barrier at 100,160 8x40");
    start.world.scene.respawn.at.x = 250;
    assert_eq!(solve(&rules, &start, &Problem { max_frames: 40, ..beyond(200) }).route, None);
    let route = solve(&rules, &start, &Problem { allows_deaths: true, ..beyond(200) }).route.unwrap();
    assert_eq!((route.len(), route[0].has(Keys::KILL)), (30, true));
}

#[test]
fn a_spent_budget_leaves_a_true_lower_bound() {
    let (rules, start) = corridor("enemy at 150,160 cell 78 move down speed 1");
    let best = solve(&rules, &start, &beyond(280)).lower_bound;
    for (budget, stop) in [
        (Budget { work: 20_000, ..Budget::default() }, Stop::Work),
        (Budget { bytes: 1000, ..Budget::default() }, Stop::Memory),
    ] {
        let answer = shortest(&rules, &start, &[], &beyond(280), budget, &Progress::default());
        assert_eq!(answer.stop, Some(stop));
        assert!(answer.lower_bound <= best);
    }
}

#[test]
fn the_route_does_not_depend_on_the_number_of_threads() {
    let (rules, start) = corridor(
        "enemy at 150,160 cell 78 move down speed 3\ndisappearing at 60,160\nenemy at 200,184 cell 36 move left speed 2",
    );
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| solve(&rules, &start, &beyond(280)).route)
    };
    assert_eq!(on(1).unwrap(), on(4).unwrap());
}
