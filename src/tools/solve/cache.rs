//! What long searches have found, as text that a later search of the same question goes on from.
//!
//! The first line is `v6hit solve-cache 1` and a digest of the question and of the rest, which is JSON. Text with any other
//! first line counts as empty. A route is played again before it counts, so it serves every target. A bound serves only
//! the target that it was proved on.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Solver;
use super::solution::Solution;
use crate::game::keys::Inputs;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Finding {
    inputs: Option<String>,
    pub lower_bound: u32,
    /// What that bound rests on, as in [`Solution::assumptions`].
    pub avoided: Vec<String>,
    pub premises: Vec<String>,
}

pub(crate) struct Cache {
    /// A digest of all that the answer depends on but the target, and one of the target.
    question: u64,
    target: u64,
    findings: BTreeMap<u64, Finding>,
}

pub(crate) fn digest(value: impl Debug) -> u64 {
    let mut hasher = DefaultHasher::new();
    format!("{value:?}").hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    /// `build` tells this program from any other, whose proofs may differ.
    pub fn of(solver: &Solver, build: impl Debug) -> Self {
        let (Solver { scenario, request, start, .. }, loaded) = (solver, &solver.tables.loaded);
        let old = request.options.route_to_beat.as_deref().unwrap_or_default();
        let fixed = (&request.options.opening, &old[old.len().saturating_sub(request.options.fixed_ending)..]);
        let question =
            digest((build, &scenario.level, &scenario.start, scenario.ignore_events, &request.problem, fixed));
        let colliders = [&loaded.collider].into_iter().chain(&loaded.other_collider).map(|it| it.settings());
        let target = digest((loaded.physics, colliders.collect::<Vec<_>>(), start));
        Self { question, target, findings: BTreeMap::new() }
    }

    pub fn file_name(&self) -> String {
        format!("solve-{:016x}.cache", self.question)
    }

    fn heading(&self, body: &str) -> String {
        format!("v6hit solve-cache 1 {:016x}", digest((self.question, body)))
    }

    /// Hands what `text` holds to the solver, and says whether it held anything.
    pub fn resume(&mut self, text: &str, solver: &mut Solver) -> bool {
        let body = text.split_once('\n').filter(|(heading, body)| *heading == self.heading(body));
        self.findings = body.and_then(|(_, body)| serde_json::from_str(body).ok()).unwrap_or_default();
        solver.earlier = self.findings.get(&self.target).cloned().unwrap_or_default();
        let routes = self.findings.values().filter_map(|finding| finding.inputs.as_ref()?.parse::<Inputs>().ok());
        routes.for_each(|route| solver.search.offer(route.frames()));
        solver.search.raise_lower_bound(solver.earlier.lower_bound);
        !self.findings.is_empty()
    }

    /// The text with this solution in it.
    pub fn with(mut self, solution: &Solution) -> String {
        let (avoided, premises) = solution.assumptions();
        // A bound on the routes that avoid the story is none on the others.
        let finding = match solution.avoids_the_story {
            true => self.findings.remove(&self.target).unwrap_or_default(),
            false => Finding {
                lower_bound: solution.lower_bound,
                avoided: avoided.to_vec(),
                premises: premises.to_vec(),
                inputs: None,
            },
        };
        self.findings
            .insert(self.target, Finding { inputs: solution.inputs.as_ref().map(Inputs::to_string), ..finding });
        let body = serde_json::json!(self.findings).to_string();
        format!("{}\n{body}", self.heading(&body))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Level, Request, RoomPos, Scenario, Stop, Verdict};

    fn solver(target: &str, request: &Request) -> Solver {
        Solver::new(&Scenario::new(Level::open("example:hidden-halo.room").unwrap()), &target.parse().unwrap(), request)
            .unwrap()
    }

    #[test]
    fn a_search_goes_on_only_from_a_whole_cache_of_its_own_question() {
        let request = Request::to_room(RoomPos::new(1, 0));
        let mut first = solver("2.0", &request);
        let solution = first.run(|_| None).unwrap();
        let text = Cache::of(&first, "a build").with(&solution);
        let resumed = |target, request: &Request, build, text: &str| {
            let mut solver = solver(target, request);
            Cache::of(&solver, build).resume(text, &mut solver);
            let Solution { verdict, frames, lower_bound, .. } = solver.solution(Stop::Time).unwrap();
            (verdict, frames, lower_bound)
        };
        let nothing = (Verdict::Undecided, None, 1);
        assert_eq!(
            resumed("2.0", &request, "a build", &text),
            (Verdict::Optimal, solution.frames, solution.lower_bound)
        );
        assert!(matches!(resumed("2.2", &request, "a build", &text), (Verdict::Found, Some(_), 1)));
        assert_eq!(resumed("2.0", &request, "another", &text), nothing);
        assert_eq!(resumed("2.0", &request.clone().max_frames(99), "a build", &text), nothing);
        assert_eq!(
            resumed("2.0", &request, "a build", &text.replace("\"lower_bound\":", "\"lower_bound\":1")),
            nothing
        );
        assert_eq!(resumed("2.0", &request, "a build", &text[..text.len() - 9]), nothing);
    }
}
