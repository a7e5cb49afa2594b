//! Set-ups: inputs that bring every attempt to the same state, and so make what follows repeatable.

use crate::game::keys::Keys;
use crate::game::level::start::Start;
use crate::game::player::{DEATH_FRAMES, REVIVAL_FRAMES};
use crate::game::{LoadedLevel, State};
use crate::tools::plan::Plan;

/// A player who has pushed against a wall for this many frames is on the same pixel, however late they came.
const FRAMES_AT_A_WALL: usize = 4;
const LONGEST_WALK: usize = 90;
/// How long a key that was held through the door stays down.
const FRAMES_PAST_THE_DOOR: usize = 10;
/// How many of the changes before the hardest one a set-up is tried at.
const CHANGES_BEFORE: usize = 2;

fn steering(keys: Keys) -> Option<(Keys, &'static str)> {
    [(Keys::LEFT, "left"), (Keys::RIGHT, "right")].into_iter().find(|(key, _)| keys.has(*key))
}

/// The frames for which these keys must be held to be stopped by a wall, if that is at most `most`.
fn frames_to_a_wall(loaded: &LoadedLevel, mut state: State, keys: Keys, most: usize) -> Option<usize> {
    let mut still = 0;
    (1..=most).find(|_| {
        let x = state.player.at.x;
        loaded.step(&mut state, keys);
        let is_free = state.player.has_control() && !state.world.progress.cutscene.takes_control;
        still = if state.player.at.x == x && is_free { still + 1 } else { 0 };
        still == FRAMES_AT_A_WALL
    })
}

/// The plan up to some point from frame `first` on, and then a set-up for the change on frame `hardest`.
pub(super) fn openings(plan: &Plan, start: &Start, first: u32, hardest: u32) -> Vec<Vec<Keys>> {
    let inputs = plan.inputs(plan.holds.iter().map(|hold| hold.frames));
    let before = plan.holds.iter().map(|hold| hold.start).filter(|start| (first + 1..hardest).contains(start));
    let mut openings = Vec::new();
    for frames in before.rev().take(CHANGES_BEFORE).chain([first]) {
        let (kept, mut run) = (&inputs.frames()[..frames as usize], plan.run());
        run.finish(plan.loaded, kept);
        let with = |holds: &[(Keys, usize)]| {
            kept.iter().copied().chain(holds.iter().flat_map(|&(keys, frames)| vec![keys; frames])).collect()
        };
        for keys in [Keys::LEFT, Keys::RIGHT] {
            let walk = frames_to_a_wall(plan.loaded, run.state.clone(), keys, LONGEST_WALK);
            openings.extend(walk.map(|frames| with(&[(keys, frames + FRAMES_AT_A_WALL)])));
        }
        let respawn = [(Keys::KILL, 2), (Keys::NONE, (DEATH_FRAMES + REVIVAL_FRAMES).into())];
        openings.extend(plan.success.keep_going.then(|| with(&respawn)));
        let held = start.held.frames().last().filter(|_| frames == 0).and_then(|&keys| steering(keys));
        openings.extend(held.map(|(keys, _)| with(&[(keys, FRAMES_PAST_THE_DOOR)])));
    }
    openings
}

/// The set-ups in a plan that has something to time after them, in a player's words.
pub(super) fn used_by(plan: &Plan, start: &Start) -> Vec<String> {
    let last_timed = (1..plan.holds.len()).rfind(|&hold| plan.is_timed(hold)).unwrap_or(0);
    let mut set_ups = Vec::new();
    for (index, hold) in plan.holds[..last_timed].iter().enumerate().filter(|(_, hold)| hold.frames > 0) {
        let (from, to) = (&plan.starts[index], &plan.starts[index + 1]);
        let walk = steering(hold.keys).map(|(_, way)| way);
        let wall =
            walk.and_then(|_| frames_to_a_wall(plan.loaded, from.state.clone(), hold.keys, hold.frames as usize));
        let is_held_from_before = hold.start == 0 && start.held.frames().last() == Some(&hold.keys);
        match (walk, wall) {
            _ if to.state.player.is_dead() && !from.state.player.is_dead() => {
                let reloads = to.state.world.scene.respawn.room != to.room();
                let phase = if reloads { " and the enemies' phase" } else { "" };
                set_ups.push(format!("die by frame {} and respawn, which fixes the position{phase}", to.frame));
            }
            (Some(way), Some(frames)) => {
                let frame = hold.start as usize + frames + 1 - FRAMES_AT_A_WALL;
                set_ups.push(format!("walk {way} into the wall on frame {frame}, which fixes the position"));
            }
            (Some(way), None) if is_held_from_before => {
                set_ups.push(format!("hold {way} through the door, which keeps you in step with the enemies"));
            }
            _ => {}
        }
    }
    set_ups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::geometry::{Point, Rect};
    use crate::game::keys::Inputs;
    use crate::game::testing::{SHEET, level, load_on, room_text};
    use crate::tools::plan::Success;

    #[test]
    fn each_set_up_that_is_offered_is_recognised_and_a_wall_fixes_the_position() {
        let walls = [(Rect::new(0, 0, 40, 30), '#'), (Rect::new(2, 18, 38, 7), '.')];
        let loaded = load_on(&SHEET, level(&room_text(&walls, "wrap horizontal")), "2.4");
        let success = Success { keep_going: true, ..Success::default() };
        let ends = [60, 63].map(|x| {
            let start = Start { at: Some(Point::new(x, 177)), held: "5R".parse().unwrap(), ..Start::default() };
            let plan = |keys: &[Keys]| Plan::new(&loaded, loaded.begin(&start).unwrap(), keys, success);
            let plain = plan("3 2F 9".parse::<Inputs>().unwrap().frames());
            assert_eq!(used_by(&plain, &start), [""; 0]);
            let plans: Vec<Plan> = openings(&plain, &start, 0, 1)
                .into_iter()
                .map(|keys| plan(&[keys, vec![Keys::FLIP]].concat()))
                .collect();
            let names: Vec<String> = plans.iter().map(|plan| used_by(plan, &start).concat()).collect();
            let expected = ["walk left into the wall", "walk right into the wall", "die by", "hold right through"];
            assert!(names.len() == 4 && names.iter().zip(expected).all(|(name, it)| name.starts_with(it)), "{names:?}");
            plans[0].starts.last().unwrap().state.player.at
        });
        assert_eq!(ends, [Point::new(10, 177); 2]);
    }
}
