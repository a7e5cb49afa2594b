//! An order in which to collect every trinket: find each once, measure the ways between them, and shorten the tour.

use std::sync::Arc;

use super::cost_to_go::{CostToGo, MoveGraph};
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::problem::{Item, Leg, Problem, Waypoint};
use crate::search::explore::Explorer;
use crate::search::explore::cells::{GOAL, Purpose, SearchParams, trinket_taken};

/// The cost of a way that the explorer has not seen.
const UNKNOWN: u64 = 1 << 24;

/// The cheapest order that moving any stretch of up to three stops, or turning any round, can reach from the given one.
/// Stop 0 is the start and the last is the end, and both stay.
fn shortened(mut tour: Vec<usize>, costs: &[Vec<u64>]) -> Vec<usize> {
    let cost = |tour: &[usize]| tour.windows(2).map(|pair| costs[pair[0]][pair[1]]).sum::<u64>();
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for (first, last) in
            (1..costs.len() - 1).flat_map(|first| (first + 1..costs.len() - 1).map(move |last| (first, last)))
        {
            for change in 0..=6 {
                let mut other = tour.clone();
                let stretch = &mut other[first..=last];
                match change {
                    0 => stretch.reverse(),
                    1..=3 => stretch.rotate_left(change.min(last - first)),
                    _ => stretch.rotate_right((change - 3).min(last - first)),
                }
                if cost(&other) < cost(&tour) {
                    (tour, has_improved) = (other, true);
                }
            }
        }
    }
    tour
}

/// The context's problem, with its trinkets as places on the way. `None` if some cannot be found.
pub(crate) async fn with_trinkets_in_order(context: &Arc<Context>) -> Result<Option<Problem>, Stop> {
    let (loaded, problem, start) = (context.loaded(), &context.problem, &context.start);
    let wanted = usize::from(problem.trinkets.saturating_sub(start.state.world.progress.trinkets.count));
    let mut ordered = problem.clone();
    let mut add =
        |number, room| ordered.via.push(Waypoint { touching: Some(Item::Taken(number)), ..Waypoint::room(room) });
    // In the main game the story decides what is in reach, so each trinket is taken as it is found.
    if wanted > 0 && loaded.level.has_story && start.state.world.progress.trial.is_none() {
        let mut params = SearchParams::new(context, problem, Purpose::FindARoute);
        params.relevant.trinkets = true;
        Explorer::new(params).explore_until(|_| context.best().is_some()).await?;
    }
    if let Some(route) = context.best() {
        for pair in start.along(loaded, problem, &route).windows(2) {
            let [before, after] = [&pair[0], &pair[1]].map(|point| &point.state.world);
            let number = trinket_taken(before, after).filter(|_| wanted > 0 && problem.via.is_empty());
            number.into_iter().for_each(|number| add(number, before.scene.room));
        }
    } else if wanted > 0 {
        let to_the_goal = Problem { trinkets: 0, ..problem.clone() };
        let mut explorer = Explorer::new(SearchParams::new(context, &to_the_goal, Purpose::MapMoves));
        explorer.explore_until(|explorer| explorer.has_found(wanted)).await?;
        if explorer.trinkets.len() < wanted {
            return Ok(None);
        }
        let first = explorer.params.world_key(&start.state.world, start.leg).cell(&start.state.player);
        let stops: Vec<u64> =
            [first].into_iter().chain(explorer.trinkets.iter().map(|find| find.cell)).chain([GOAL]).collect();
        let (ways, mut costs) = (MoveGraph::new(&explorer), vec![Vec::new(); stops.len()]);
        for &to in &stops {
            context.budget.pause().await?;
            let cost_to_go = CostToGo::new(&ways, to);
            context.budget.count(ways.len(), 0);
            costs
                .iter_mut()
                .zip(&stops)
                .for_each(|(costs, &from)| costs.push(cost_to_go.cost(from).map_or(UNKNOWN, u64::from)));
        }
        let tour = shortened((0..stops.len()).collect(), &costs);
        for find in tour[1..stops.len() - 1].iter().map(|stop| explorer.trinkets[stop - 1]) {
            add(find.number, find.room);
        }
    }
    ordered.via.truncate(usize::from(Leg::MAX) - 2);
    Ok(Some(ordered))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_along_a_line_are_put_in_order() {
        let places: [u64; 7] = [0, 40, 10, 50, 30, 20, 60];
        let costs: Vec<Vec<u64>> =
            places.iter().map(|from| places.iter().map(|to| from.abs_diff(*to)).collect()).collect();
        assert_eq!(shortened((0..7).collect(), &costs), [0, 2, 5, 4, 1, 3, 6]);
    }
}
