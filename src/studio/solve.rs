//! The solver, which tells the page of its best route and its bound as it goes.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::setup::Setup;
use super::{Host, Progress};
use crate::base::error::{InFile, Result, bail};
use crate::base::geometry::{Point, RoomPos, numbers};
use crate::base::words::{count, grouped, list};
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::reports::{self, command};
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Goal, Item};
use crate::tools::solve::request::Request;
use crate::tools::solve::solution::{Solution, Verdict};
use crate::tools::solve::{Solver, solve_all};

/// A browser gives a page's engine 4 GB at most, and a search does not count all that it holds.
pub(super) const MOST_BYTES: usize = 1_500_000_000;
/// A card names this many of the things that its verdict avoids.
const MOST_AVOIDED: usize = 3;
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Question {
    /// A room and a rectangle in it, either of which may be empty.
    room: String,
    rect: String,
    goal: Aim,
    /// The frames of the draft's inputs that the route starts with.
    opening: usize,
    allows_deaths: bool,
    seconds: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Aim {
    Place,
    Trinket,
    Checkpoint,
    Finish,
}

/// A search on some targets. It has no verdict while it runs.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Card {
    targets: String,
    #[cfg_attr(test, ts(type = "string | null"))]
    verdict: Option<Verdict>,
    detail: String,
    inputs: Option<Inputs>,
}

impl Question {
    fn opening(&self, setup: &Setup) -> Inputs {
        setup.inputs().frames().iter().take(self.opening).copied().collect()
    }

    fn room(&self, Setup { scenario, targets, .. }: &Setup) -> Result<RoomPos> {
        match self.room.as_str() {
            "" if self.goal == Aim::Place && self.rect.is_empty() => {
                bail!("Click a goal, or type a room or a place.")
            }
            "" => Ok(scenario.begin(&scenario.loaded(&targets[0])?)?.world.scene.room),
            room => scenario.level.locate_goal(room),
        }
    }

    fn request(&self, setup: &Setup) -> Result<Request> {
        let mut request = match (self.goal, self.rect.as_str()) {
            (Aim::Finish, _) => Request::to_finish(),
            (Aim::Place, rect) if !rect.is_empty() => {
                let [left, top, right, bottom] = numbers(rect, "X0,Y0,X1,Y1").in_file("the place")?;
                Request::to_area(self.room(setup)?, Point::new(left, top), Point::new(right, bottom))
            }
            _ => Request::to_room(self.room(setup)?),
        };
        if let Goal::At(place) = &mut request.problem.goal {
            place.touching = match self.goal {
                Aim::Trinket => Some(Item::Trinket),
                Aim::Checkpoint => Some(Item::Checkpoint),
                Aim::Place | Aim::Finish => None,
            };
        }
        request.problem.allows_deaths = self.allows_deaths;
        Ok(request.after(&self.opening(setup)).memory(MOST_BYTES))
    }

    /// The command line that asks the same.
    pub fn command(&self, setup: &Setup) -> Result<String> {
        let mut flags = vec![format!("--time-limit={}", self.seconds)];
        flags.extend(self.allows_deaths.then(|| "--allow-deaths".into()));
        match self.request(setup)?.problem.goal {
            Goal::Finish => flags.push("--to-finish".into()),
            Goal::At(place) => {
                flags.push(format!("--to-room={}", place.room));
                flags.extend(
                    place
                        .area
                        .map(|area| format!("--to-rect={},{},{}", area.corner(), area.right() - 1, area.bottom() - 1)),
                );
                flags.extend(
                    place
                        .touching
                        .map(|_| if self.goal == Aim::Trinket { "--to-trinket" } else { "--to-checkpoint" }.into()),
                );
            }
        }
        let strat = Strat { inputs: Some(self.opening(setup)), keep_going: false, ..setup.strat.clone() };
        Ok(command::line("solve", &strat, &flags))
    }

    pub fn solve(&self, setup: &Setup, host: &dyn Host) -> Result<Vec<Card>> {
        let (request, mut scenario) = (self.request(setup)?, setup.scenario.clone());
        scenario.keep_going = false;
        let fixed = [self.opening(setup).len(), 0];
        let mut finished = Vec::new();
        let drive = |solver, _| {
            let solution = self.drive(solver, &cards(&finished, fixed), host)?;
            finished.push(solution.clone());
            Ok(solution)
        };
        Ok(cards(&solve_all(&scenario, &setup.targets, &request, drive)?.results, fixed))
    }

    fn drive(&self, mut solver: Solver, finished: &[Card], host: &dyn Host) -> Result<Solution> {
        let mut next_report = host.now();
        let deadline = next_report + Duration::from_secs(self.seconds.into());
        solver.run(|solver| {
            let now = host.now();
            if (next_report..deadline).contains(&now) {
                let (targets, inputs) = (solver.target().short_name(), solver.best());
                let best = inputs
                    .as_ref()
                    .map_or("No route yet".into(), |best| format!("{} so far", count(best.len(), "frame")));
                let status = format!("Searching {targets}, for up to {} s more…", (deadline - now).as_secs() + 1);
                let detail = format!("{best}; at least {} are needed", solver.lower_bound());
                host.tell(&Progress {
                    status,
                    cards: [finished, &[Card { targets, verdict: None, detail, inputs }]].concat(),
                });
                next_report = now + BETWEEN_REPORTS;
            }
            (now >= deadline || !host.is_wanted()).then_some(Stop::Time)
        })
    }
}

/// Targets with the same answer share a card.
fn cards(solutions: &[Solution], fixed_frames: [u32; 2]) -> Vec<Card> {
    let answers = solutions.iter().map(|solution| {
        let avoided = solution.assumptions().0;
        let avoided = avoided.iter().take(MOST_AVOIDED).filter(|_| avoided.len() > 1);
        let avoided =
            Some(list(avoided)).filter(|names| !names.is_empty()).map(|names| format!(". They include {names}"));
        let doubts = solution.doubts.iter().map(|doubt| format!(". Warning: {doubt}"));
        let detail: String =
            [reports::solve::detail(solution, fixed_frames)].into_iter().chain(avoided).chain(doubts).collect();
        ((Some(solution.verdict), detail, solution.inputs.clone()), solution.target.short_name())
    });
    let card = |((verdict, detail, inputs), names)| Card { targets: list::<String>(names), verdict, detail, inputs };
    grouped(answers).into_iter().map(card).collect()
}
