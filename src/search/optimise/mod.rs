//! Long routes: one at once, and a better one the longer it runs.
//!
//! Everything here is a heuristic, and proves nothing. What it finds counts only once it has been replayed.
//!
//! 1. The explorer goes from room to room until it meets the goal.
//! 2. It then records its moves in the rooms along the best route, and they give a [`cost_to_go`].
//! 3. A [`beam`] search follows that across the doors, a [`segment`] on each core. Each round maps more, and is wider.
//! 4. From the fifth round on, the prover looks for a [`shortcut`] through each room, for the beam to take up.
//! 5. At the end, [`simplify`] makes the route easier to play.

mod beam;
mod cost_to_go;
mod segment;
mod shortcut;
pub(crate) mod simplify;
mod trinket_order;

use std::sync::Arc;

use self::beam::Beam;
use self::cost_to_go::{CostToGo, MoveGraph};
use super::core::budget::Stop;
use super::core::context::Context;
use super::core::problem::{Goal, Problem};
use super::explore::Explorer;
use super::explore::cells::{GOAL, Purpose, SearchParams};

const FIRST_WIDTH: usize = 75;
const WIDEST: usize = 200_000;
/// A round that adds less than one in this many moves has found few.
const SATURATED: usize = 8;

/// Finds a route if there is none yet, and then shortens it.
pub(crate) async fn find_and_shorten(context: &Arc<Context>) -> Result<(), Stop> {
    let Some(problem) = &trinket_order::with_trinkets_in_order(context).await? else { return Ok(()) };
    if context.best().is_none() {
        // The main game needs no death, and is explored far sooner without any. The beam then puts in those that help.
        let can_skip_alive = problem.goal == Goal::Finish && context.may_quit();
        let first = Problem { allows_deaths: problem.allows_deaths && !can_skip_alive, ..problem.clone() };
        Explorer::new(SearchParams::new(context, &first, Purpose::FindARoute))
            .explore_until(|_| context.best().is_some())
            .await?;
    }
    let (mut mapper, mut width) = (Explorer::new(SearchParams::new(context, problem, Purpose::MapMoves)), FIRST_WIDTH);
    let (mut moves, mut idle_rounds) = (0, 0);
    for round in 0.. {
        let Some(route) = context.best().filter(|_| width <= WIDEST) else { break };
        let work = (width * route.len() * 3 / 2) as u64 >> idle_rounds;
        mapper.map_along(&route, round / 2 + u32::from(round > 0), work).await?;
        let graph = MoveGraph::new(&mapper);
        // Once the rooms have few moves left to find, the work for them stops growing.
        idle_rounds += u32::from(graph.len() < moves + moves / SATURATED);
        let cost_to_go = CostToGo::new(&graph, GOAL);
        moves = { graph }.len();
        let (Explorer { params, skips, .. }, bytes_for_a_shortcut) = (&mapper, context.budget.spare_bytes() / 8);
        let beam = Beam { params, cost_to_go: &cost_to_go, skips, width, round, bytes_for_a_shortcut };
        segment::shorten(&beam, &context.best().unwrap_or(route)).await?;
        // Many narrow rounds gain more than a few wide ones, since each starts from a better route and another grid.
        width = width * 7 / 5;
    }
    Ok(())
}
