//! Long routes: one at once, and a better one the longer it runs.
//!
//! Everything here is a heuristic, and proves nothing. It knows no rule of the game: it plays the simulator, so
//! cutscenes, towers and teleporters are nothing special. What it finds counts only once it has been replayed.
//!
//! 1. The [`explorer`] goes from room to room until it meets the goal.
//! 2. It then maps the rooms along the best route, and the [`chart`] turns that into frames to the goal.
//! 3. A [`beam`] follows the chart across the doors, with many states at once. Each round maps more, and is wider.

mod beam;
pub(crate) mod simplify;
mod trinket_order;

use self::beam::Beam;
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::explore::planner::chart::{CostToGo, GOAL};
use crate::search::explore::planner::explorer::Explorer;

const FIRST_WIDTH: usize = 150;
const WIDEST: usize = 200_000;

/// Finds a route if there is none yet, and then shortens it. The last `fixed_ending` frames stay as they are.
pub(crate) async fn plan(context: &Context, fixed_ending: usize) -> Result<(), Stop> {
    let Some(problem) = &trinket_order::with_trinkets_in_order(context).await? else { return Ok(()) };
    Explorer::new(context, problem, false).find_a_route().await?;
    let (mut mapper, mut width) = (Explorer::new(context, problem, true), FIRST_WIDTH);
    for round in 0.. {
        let Some(route) = context.best().filter(|_| width <= WIDEST) else { break };
        mapper.map_along(&route, round, (2 * width * route.len()) as u64).await?;
        let chart = CostToGo::new(&mapper.ways().await?, GOAL);
        let beam = Beam { params: mapper.params(), chart: &chart, width, round, fixed_ending };
        beam.shorten().await?;
        beam.shorten_tower_exits().await?;
        width *= 2;
    }
    Ok(())
}
