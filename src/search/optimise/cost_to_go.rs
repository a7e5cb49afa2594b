//! A guess at the time from each cell to the goal: shortest paths over the moves that the explorer has really made.
//!
//! It knows gravity, spikes, platforms and scripts, since the moves do. It ignores timing, so it is no bound.

use pathfinding::directed::dijkstra::dijkstra_reach;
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
        let before = |cell: &u64| into.get(cell).into_iter().copied().flatten().map(|&(_, from, cost)| (from, cost));
        Self(dijkstra_reach(&goal, before).map(|reached| (reached.node, reached.total_cost)).collect())
    }

    #[inline]
    pub fn cost(&self, cell: u64) -> Option<u32> {
        self.0.get(&cell).copied()
    }
}
