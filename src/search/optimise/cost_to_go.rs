//! A guess at the time from each cell to the goal: shortest paths over the moves that the explorer has really made.
//!
//! It knows gravity, spikes, platforms and scripts, since the moves do. It ignores timing, so it is no bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::search::explore::Explorer;

/// Every known move, by the cell that it leads to.
pub(crate) struct MoveGraph(Vec<(u64, u64, u32)>);

impl MoveGraph {
    pub fn new(explorer: &Explorer) -> Self {
        let moves = explorer.regions.iter().flat_map(|region| &region.moves);
        let mut into: Vec<_> = moves.map(|(&(from, to), &cost)| (to, from, cost)).collect();
        into.sort_unstable_by_key(|(to, ..)| *to);
        explorer.params.context.budget.count(into.len(), 0);
        Self(into)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

pub(crate) struct CostToGo(FxHashMap<u64, u32>);

impl CostToGo {
    pub fn new(graph: &MoveGraph, goal: u64) -> Self {
        let into: FxHashMap<u64, &[_]> = graph.0.chunk_by(|a, b| a.0 == b.0).map(|moves| (moves[0].0, moves)).collect();
        let (mut costs, mut queue) = (FxHashMap::from_iter([(goal, 0)]), BinaryHeap::from([Reverse((0, goal))]));
        while let Some(Reverse((cost, cell))) = queue.pop() {
            for &(_, from, step) in into.get(&cell).copied().filter(|_| costs[&cell] == cost).unwrap_or_default() {
                let known = costs.entry(from).or_insert(u32::MAX);
                if cost + step < *known {
                    *known = cost + step;
                    queue.push(Reverse((cost + step, from)));
                }
            }
        }
        Self(costs)
    }

    #[inline]
    pub fn cost(&self, cell: u64) -> Option<u32> {
        self.0.get(&cell).copied()
    }
}
