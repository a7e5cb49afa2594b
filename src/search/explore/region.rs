//! What is known of one room at one state of progress, and its grid search.
//!
//! The grid search goes in order of time, and keeps the first state in each cell. When it has nothing left, it starts
//! again from the region's entries with finer cells, and lets the player wait for longer.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Archive, SaveState};
use super::cells::{Moves, Purpose, RegionId, SearchParams, WorldKey, digest, heading, vanished_platforms};
use super::inventory::Inventory;
use super::leads::Leads;
use crate::base::geometry::Point;
use crate::game::player::Player;
use crate::game::world::World;

/// How finely one grid search tells states apart.
pub(super) struct Resolution {
    /// A cell's side is 1 << this.
    pub bits: u32,
    /// Where things move, a cell counts as new again after this many frames, and this many times in all.
    pub period: u32,
    visits: u8,
}

pub(super) const RESOLUTIONS: [Resolution; 7] = [
    Resolution { bits: 3, period: 4, visits: 1 },
    Resolution { bits: 3, period: 12, visits: 8 },
    Resolution { bits: 2, period: 8, visits: 20 },
    Resolution { bits: 2, period: 4, visits: 80 },
    Resolution { bits: 1, period: 4, visits: 80 },
    Resolution { bits: 1, period: 2, visits: 200 },
    Resolution { bits: 0, period: 1, visits: 250 },
];
/// The coarsest resolution at which the states that go through a door are told apart.
pub(super) const DOOR_RESOLUTION: usize = 2;

/// The most work for which a first search comes before all else. Terminals can change a room in endless ways.
const FIRST_SEARCH: u64 = 1_000_000;

/// The cell of a state at a resolution. `changes` counts those of its keys, where they are limited.
#[inline]
pub(super) fn grid_cell(resolution: usize, key: &WorldKey, world: &World, player: &Player, changes: u8) -> u64 {
    let cell = key.cell_of_size(player, RESOLUTIONS[resolution].bits, Point::default());
    let motion = match resolution {
        0 | 1 => (0, 0, 0),
        2 | 3 => (heading(player).signum(), 0, vanished_platforms(world).count_ones().min(3).into()),
        _ => (heading(player), player.vy as i8 / 4, vanished_platforms(world)),
    };
    digest((cell, motion, player.can_flip(), changes))
}

#[derive(Default)]
pub(super) struct GridSearch {
    pub resolution: usize,
    /// The states to go on from, by their frame and then by the order in which they came.
    open: BTreeMap<(u32, u32), SaveState>,
    added: u32,
    /// How often each cell has been new.
    visits: FxHashMap<u64, u8>,
    /// Cells, each with a period of the room's age.
    seen: FxHashSet<u64>,
}

impl GridSearch {
    /// The frame of the next state to go on from.
    pub fn next_frame(&self) -> Option<u32> {
        self.open.first_key_value().map(|((frame, _), _)| *frame)
    }

    /// Whether a state in this cell and period is worth going on from. If so, the next will not be.
    #[inline]
    pub fn claim(&mut self, cell: u64, age: u32) -> bool {
        let (Resolution { period, visits: most, .. }, visits) =
            (&RESOLUTIONS[self.resolution], self.visits.entry(cell).or_default());
        let is_new = *visits < *most && (*most == 1 || self.seen.insert(digest((cell, age / period))));
        *visits += u8::from(is_new);
        is_new
    }

    pub fn push(&mut self, save: SaveState) {
        self.added += 1;
        self.open.insert((save.path.frames(), self.added), save);
    }

    pub fn pop(&mut self) -> Option<SaveState> {
        if self.open.is_empty() {
            self.seen = FxHashSet::default();
        }
        self.open.pop_first().map(|(_, save)| save)
    }
}

/// A node of the graph that exploring builds.
pub(crate) struct Region {
    pub id: RegionId,
    pub inventory: Inventory,
    /// The states in which it was entered.
    pub entries: Vec<SaveState>,
    /// The regions that were seen to lead here, each with the landmark that does, if one is known.
    pub sources: Vec<(usize, Option<usize>)>,
    /// The frames of play that it has had.
    pub work: u64,
    /// The part of that work that was random play.
    pub(super) random_work: u64,
    pub(super) grid: GridSearch,
    pub(super) archive: Archive,
    pub(super) leads: Leads,
    pub(super) rng: Rng,
    pub(crate) moves: Moves,
    pub(super) has_movement: bool,
    /// The cells that entries have come in by.
    entry_cells: FxHashSet<u64>,
}

impl Region {
    pub(super) fn new(id: RegionId, inventory: Inventory, leads: Leads) -> Self {
        let (entries, sources, work, random_work, grid, archive, moves, has_movement, entry_cells) = Default::default();
        let rng = Rng::with_seed(digest(id));
        Self {
            id,
            inventory,
            entries,
            sources,
            work,
            random_work,
            grid,
            archive,
            leads,
            rng,
            moves,
            has_movement,
            entry_cells,
        }
    }

    /// Whether its first and coarsest search has states left, and still comes before all else.
    pub(super) fn is_fresh(&self) -> bool {
        self.grid.resolution == 0 && !self.grid.open.is_empty() && self.work < FIRST_SEARCH
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.grid.open.is_empty() && self.grid.resolution + 1 == RESOLUTIONS.len()
    }

    /// Random play starts once the coarsest search is over, and gets most of the work.
    pub(super) fn is_due_for_random_play(&self, purpose: Purpose) -> bool {
        let eighths = if purpose == Purpose::Cover { 7 } else { 6 };
        !self.is_fresh() && 8 * self.random_work < eighths * self.work
    }

    pub(super) fn bytes(&self) -> usize {
        let world = self.entries.first().map_or(0, |entry| entry.world.bytes());
        (self.entries.len() + self.grid.open.len() + 2 * self.archive.len()) * (world / 2 + 300)
            + (self.grid.visits.capacity() + self.entry_cells.capacity()) * 24
            + self.grid.seen.capacity() * 14
            + self.moves.capacity() * 30
    }

    /// Takes in a state from elsewhere, unless one like it, to the resolution of its source, has come before.
    pub(super) fn enter(&mut self, key: &WorldKey, mut save: SaveState, source_resolution: usize) {
        let cell = |resolution| grid_cell(resolution, key, &save.world, &save.player, save.hands.1);
        let own_cell = cell(self.grid.resolution);
        if !self.entry_cells.insert(cell(source_resolution.max(DOOR_RESOLUTION))) {
            return;
        }
        self.leads.note_entry(save.player.at);
        if let Some(last) = self.entries.last().filter(|last| last.world == save.world) {
            save.world = last.world.clone();
        }
        if self.grid.claim(own_cell, 0) {
            self.grid.push(save.clone());
        }
        if self.archive.len() > 0 {
            self.keep(key, &save);
        }
        self.entries.push(save);
    }

    /// Offers a state to the archive.
    pub(super) fn keep(&mut self, key: &WorldKey, save: &SaveState) {
        self.archive.visit((key, &save.world, &save.player), save.path.frames(), &mut self.rng, || save.clone());
    }

    /// Starts the grid search again from the entries, at the next resolution.
    pub(super) fn refine(&mut self, params: &SearchParams) {
        // Where nothing moves, waiting adds nothing.
        let resolution = (self.grid.resolution + 1).clamp(if self.has_movement { 1 } else { 2 }, RESOLUTIONS.len() - 1);
        self.grid = GridSearch { resolution, ..GridSearch::default() };
        self.entries.sort_by_key(|entry| entry.path.frames());
        for save in &self.entries {
            let key = params.world_key(&save.world, self.id.progress.leg);
            if self.grid.claim(grid_cell(resolution, &key, &save.world, &save.player, save.hands.1), 0) {
                self.grid.push(save.clone());
            }
        }
    }

    /// Forgets all but the entries, to save memory. A search that was under way starts again.
    pub(super) fn shrink(&mut self) {
        let resolution = self.grid.resolution.saturating_sub((!self.grid.open.is_empty()).into());
        (self.grid, self.archive) = (GridSearch { resolution, ..GridSearch::default() }, Archive::default());
    }

    #[inline]
    pub(super) fn record(&mut self, from: u64, to: u64, cost: u32) {
        if from != to {
            self.moves.entry((from, to)).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
        }
    }
}
