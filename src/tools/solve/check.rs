//! The last check of a verdict: no route in hand may be shorter than its lower bound.

use super::request::Request;
use super::solution::Solution;
use crate::game::keys::{Inputs, Keys};
use crate::game::{LoadedLevel, State};
use crate::search::core::problem::{Cursor, Problem, Status};
use crate::tools::replay::Run;

impl Solution {
    /// Withdraws the verdict if `route`, played from the start of the run, proves it false.
    pub(super) fn hold_to(&mut self, route: &[Keys], loaded: &LoadedLevel, start: &State, request: &Request) {
        let (opening, mut problem) = (&request.options.opening, request.problem.clone());
        let Some(rest) = route.strip_prefix(&opening[..]).filter(|_| request.options.fixed_ending == 0) else { return };
        let free = Problem { within: Vec::new(), avoid: Vec::new(), ..problem.clone() };
        let (mut cursor, status) = Cursor::begin(loaded, &free, start.clone());
        if status != Status::GoesOn || cursor.open(loaded, &free, opening).1 != Status::GoesOn {
            return;
        }
        [start, &cursor.state].into_iter().for_each(|state| problem.allow_room(state.world.scene.room));
        let (played, status) = cursor.follow(loaded, &problem, rest);
        let route = &route[..opening.len() + played];
        if status != Status::Arrives || route.len() as u32 >= self.lower_bound {
            return;
        }
        let mut run = Run { keep_going: true, ..Run::from_state(start.clone(), false) };
        run.finish(loaded, route);
        if self.avoids_the_story && !run.notes.is_empty() {
            return;
        }
        let contradiction = format!(
            "on {}, v6hit took {} frames to be the least, and yet the inputs \"{}\" arrive in {}. This is a bug in \
             v6hit, so the answer is withdrawn. Please report it, with the level and this message",
            self.target,
            self.lower_bound,
            Inputs::from_iter(route.iter().copied()),
            route.len(),
        );
        *self = Self { contradiction: Some(contradiction), ..Self::undecided(&self.target, self.max_frames) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Level, RoomPos, Scenario, Verdict};

    #[test]
    fn a_bound_that_a_route_beats_is_withdrawn() {
        let (scenario, target) =
            (Scenario::new(Level::open("example:hidden-halo.room").unwrap()), "2.2".parse().unwrap());
        let (request, loaded) = (Request::to_room(RoomPos::new(1, 0)), scenario.loaded(&target).unwrap());
        let mut solution = crate::solve(&scenario, &target, &request, 10_000_000).unwrap();
        let (route, start) = (solution.inputs.clone().unwrap(), scenario.begin(&loaded).unwrap());
        solution.hold_to(route.frames(), &loaded, &start, &request);
        assert_eq!(solution.verdict, Verdict::Optimal);
        solution.lower_bound += 1;
        solution.hold_to(route.frames(), &loaded, &start, &request);
        assert_eq!((solution.verdict, solution.lower_bound), (Verdict::Undecided, 0));
        assert!(solution.contradiction.unwrap().contains("Please report it"));
    }
}
