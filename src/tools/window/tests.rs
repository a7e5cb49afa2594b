use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::retime::LONGER_BY;
use super::*;
use crate::base::geometry::Rect;
use crate::game::testing::{any_arena, cases};
use crate::search::core::problem::{Goal, Waypoint};

/// Up to `most` holds of up to 8 frames.
fn any_strat(most: usize) -> impl Strategy<Value = Vec<Keys>> {
    let holds = prop::collection::vec((prop::sample::select(&[0, 1, 2, 4, 5, 6][..]), 1..9usize), 2..=most);
    holds.prop_map(|holds| holds.into_iter().flat_map(|(keys, frames)| vec![Keys::from_bits(keys); frames]).collect())
}

/// To be within `slack` pixels of where the keys end, if they end alive.
fn goal_of(loaded: &LoadedLevel, start: &State, keys: &[Keys], slack: i32) -> Option<Goal> {
    let mut run = Run::from_state(start.clone(), false);
    run.finish(loaded, keys);
    let (State { world, player }, is_fine) = (&run.state, run.death.is_none() && run.stop.is_none());
    let area = Some(Rect::sized(player.at, 1, 1).grown(slack, slack));
    is_fine.then_some(Goal::At(Waypoint { area, ..Waypoint::room(world.scene.room) }))
}

fn arrives(loaded: &LoadedLevel, run: &mut Run, keys: Keys, goal: Goal) -> Option<bool> {
    let is_playing = run.advance(loaded, keys, &mut ()) && run.death.is_none();
    let is_met = goal.is_met(&run.state.world, &run.state.player, &run.step);
    (is_playing && (is_met || run.stop.is_none())).then_some(is_met)
}

/// Tries every length of each of these holds, with no guidance and nothing dropped.
fn can_arrive(loaded: &LoadedLevel, start: &State, opening: &[Keys], holds: &[(Keys, u32)], goal: Goal) -> bool {
    let mut run = Run::from_state(start.clone(), false);
    for &keys in opening {
        match arrives(loaded, &mut run, keys, goal) {
            Some(false) => {}
            end => return end.is_some(),
        }
    }
    let mut layer = HashSet::from([run.state]);
    for &(keys, most) in holds {
        for state in std::mem::take(&mut layer) {
            let mut run = Run::from_state(state, false);
            for _ in 0..most {
                match arrives(loaded, &mut run, keys, goal) {
                    Some(true) => return true,
                    Some(false) => drop(layer.insert(run.state.clone())),
                    None => break,
                }
            }
        }
    }
    false
}

#[test]
fn both_edges_of_every_window_replay() {
    let edges = std::cell::Cell::new(0);
    let check = |(arena, keys): (crate::game::testing::Arena, Vec<Keys>)| {
        let (loaded, start) = arena.play();
        let Some(goal) = goal_of(&loaded, &start, &keys, 4) else { return Ok(()) };
        let success = Success { goal: Some(goal), ..Success::default() };
        let plan = Plan::new(&loaded, start.clone(), &keys, success);
        let mut meter = Meter::new(&plan, WindowOptions { success, reach: 3, ..WindowOptions::default() }, &|| true);
        for (hold, change) in (1..).zip(meter.changes()) {
            for by in [-(change.window.before as i32), change.window.after as i32] {
                let (own, edge) = (change.when.frame as usize - 1, meter.inputs(hold, by).unwrap());
                let (at, edge) = (own.strict_add_signed(by as isize), edge.frames());
                prop_assert_eq!(&edge[..at.min(own)], &keys[..at.min(own)]);
                prop_assert!(edge[own.min(at)..at].iter().all(|&held| held == plan.holds[hold - 1].keys));
                let changed = |keys: Keys| keys.without(keys.without(plan.changed_keys(hold)));
                prop_assert_eq!(changed(edge[at]), changed(keys[own]));
                prop_assert!(can_arrive(&loaded, &start, edge, &[], goal), "frame {} by {by}", change.when.frame);
                edges.set(edges.get() + usize::from(by != 0));
            }
        }
        Ok(())
    };
    TestRunner::new(cases(100)).run(&(any_arena(), any_strat(7)), check).unwrap();
    assert!(edges.get() > 100, "only {} edges were replayed", edges.get());
}

#[test]
fn plain_search_agrees_with_every_frame_perfect() {
    let checked = std::cell::Cell::new(0);
    let check = |(arena, keys): (crate::game::testing::Arena, Vec<Keys>)| {
        let (loaded, start) = arena.play();
        let Some(goal) = goal_of(&loaded, &start, &keys, 0) else { return Ok(()) };
        let success = Success { goal: Some(goal), ..Success::default() };
        let plan = Plan::new(&loaded, start.clone(), &keys, success);
        let changes =
            Meter::new(&plan, WindowOptions { success, reach: 1, ..WindowOptions::default() }, &|| true).changes();
        for (hold, change) in (1..).zip(changes).filter(|(_, change)| change.window.perfect) {
            let most =
                |index: usize| plan.holds[index].frames + if plan.is_last(index) { success.grace } else { LONGER_BY };
            let rest: Vec<_> = (hold..plan.holds.len()).map(|index| (plan.holds[index].keys, most(index))).collect();
            let (own, old) = (change.when.frame as usize - 1, plan.holds[hold - 1]);
            let late = [&keys[..own], &[old.keys]].concat();
            for opening in [&late[..]].into_iter().chain((old.frames > 1).then(|| &keys[..own - 1])) {
                prop_assert!(!can_arrive(&loaded, &start, opening, &rest, goal), "frame {}", change.when.frame);
            }
            checked.set(checked.get() + 1);
        }
        Ok(())
    };
    TestRunner::new(cases(200)).run(&(any_arena(), any_strat(4)), check).unwrap();
    assert!(checked.get() > 15, "only {} changes were frame-perfect", checked.get());
}

#[test]
fn the_work_grows_in_step_with_the_strat() {
    use crate::game::testing::{SHEET, level, load_on, room_text};
    let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(2, 18, 36, 7), '.'), (Rect::new(18, 24, 3, 1), '^')];
    let loaded = load_on(&SHEET, level(&room_text(&walls, "")), "2.4");
    let start = loaded.begin(&Start { at: Some(Point::new(10, 177)), ..Start::default() }).unwrap();
    let [short, long] = [4, 16].map(|laps| {
        let inputs: Inputs = "8R 2RF 20R 2RF 25R 8L 2LF 20L 2LF 25L ".repeat(laps).parse().unwrap();
        let plan = Plan::new(&loaded, start.clone(), inputs.frames(), Success::default());
        let mut meter = Meter::new(&plan, WindowOptions { reach: 3, ..WindowOptions::default() }, &|| true);
        assert_eq!((plan.end, meter.changes().len()), (End::Succeeds, 10 * laps));
        meter.retimer.work
    });
    assert!(long < 6 * short, "{short} frames for 4 laps, and {long} for 16");
}
