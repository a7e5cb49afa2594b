//! The save states of a region that random play starts from: one for each cell, with a count of the visits to it.
//!
//! Starting from the least visited cells works at the edge of what has been reached, as Go-Explore does. That finds a
//! tight jump or a gap in the enemies much sooner than a finer search of the whole room.

use std::sync::Arc;

use fastrand::Rng;

use super::cells::{WorldKey, digest, vanished_platforms};
use super::inventory::members;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::core::IndexMap;
use crate::search::core::hands::HeldKeys;
use crate::search::core::path::Path;
use crate::search::core::problem::Cursor;
use crate::search::rooms::nav_grid::{NavGrid, OUT_OF_REACH};

/// The best of this many cells, drawn at random, is started from.
const TOURNAMENTS: [usize; 4] = [2, 8, 24, 64];
/// One in this many visitors replaces a cell's state, so that it is tried at other pixels and times.
const REPLACEMENT: u32 = 6;
/// How many frames later than the first they may be, which keeps routes from growing without end.
const LATEST: u32 = 200;
/// After this many tries, a cell takes the next visitor as its second state.
const WORN: u32 = 2;
/// A cell that is further than this from a lead counts as this far.
const FURTHEST: u16 = 150;

#[derive(Clone)]
pub(crate) struct SaveState {
    pub path: Path,
    pub world: Arc<World>,
    pub player: Player,
    pub(super) hands: (HeldKeys, u8),
    /// The frames for which something in the room has been moving.
    pub(super) age: u32,
}

impl SaveState {
    /// `world` is the cursor's, and may be shared with other save states.
    pub(super) fn new(path: Path, cursor: &Cursor, world: Arc<World>) -> Self {
        Self { path, world, player: cursor.state.player, hands: (cursor.held, cursor.changes), age: 0 }
    }
}

struct ArchivedCell {
    save: SaveState,
    earliest: u32,
    visits: u32,
    /// How often it was started from on the way to a lead.
    tries: u32,
    /// A later visitor, who meets the enemies at another point of their rounds, and the tries when they came.
    recent: Option<(SaveState, u32)>,
}

#[derive(Default)]
pub(super) struct Archive {
    cells: IndexMap<u64, ArchivedCell>,
    /// Its cells do not tell checkpoints or used script boxes apart, so there are far fewer.
    pub is_coarse: bool,
    /// It has a cell for each platform that has given way, since a puzzle may need just that one gone.
    pub minds_each_platform: bool,
}

impl Archive {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The fewest frames from any of its states to a lead, unless the lead is out of reach.
    pub fn nearest(&self, lead: &NavGrid) -> Option<u16> {
        self.cells.values().map(|cell| lead.frames(&cell.save.player)).min().filter(|&frames| frames != OUT_OF_REACH)
    }

    /// A state from a cell with few visits. Given a lead and the nearest cell's distance, it favours those near it.
    pub fn choose(&mut self, rng: &mut Rng, lead: Option<(&NavGrid, u16)>) -> Option<SaveState> {
        let counts_tries = lead.is_some() && rng.bool();
        let cost = |&index: &usize| {
            let ArchivedCell { save, visits, tries, .. } = &self.cells[index];
            let behind = lead.map_or(0, |(lead, nearest)| lead.frames(&save.player).saturating_sub(nearest));
            u64::from(if counts_tries { tries } else { visits } + 1) * u64::from(behind.min(FURTHEST) + 2)
        };
        let size = TOURNAMENTS[rng.usize(..TOURNAMENTS.len())] * if lead.is_some() { 3 } else { 1 };
        let index = (0..size).filter_map(|_| rng.choice(0..self.cells.len())).min_by_key(cost)?;
        let cell = &mut self.cells[index];
        (cell.visits, cell.tries) = (cell.visits + 1, cell.tries + u32::from(lead.is_some()));
        Some(cell.recent.as_ref().filter(|_| rng.u8(..3) > 0).map_or(&cell.save, |(save, _)| save).clone())
    }

    /// Counts a visit on some frame of a route, and may keep its state. Says whether the cell is new.
    pub fn visit(
        &mut self,
        (key, world, player): (&WorldKey, &World, &Player),
        frame: u32,
        rng: &mut Rng,
        save: impl FnOnce() -> SaveState,
    ) -> bool {
        let key = if self.is_coarse { key.coarsened() } else { *key };
        let (place, vanished) = ((key.cell(player), player.can_flip()), vanished_platforms(world));
        let mut name = digest((place, vanished.count_ones().min(3)));
        if self.minds_each_platform && vanished != 0 {
            let names = || members(vanished.into()).map(|platform| digest((place, platform, true)));
            let any = rng.usize(..vanished.count_ones() as usize);
            name = names().find(|name| !self.cells.contains_key(name)).or_else(|| names().nth(any)).unwrap_or(name);
        }
        let Some(cell) = self.cells.get_mut(&name) else {
            self.cells.insert(name, ArchivedCell { save: save(), earliest: frame, visits: 0, tries: 0, recent: None });
            return true;
        };
        cell.visits += 1;
        if frame < cell.earliest || (frame <= cell.earliest + LATEST && rng.u32(..REPLACEMENT + cell.visits / 8) == 0) {
            (cell.save, cell.earliest) = (save(), cell.earliest.min(frame));
        } else if frame <= cell.earliest + 4 * LATEST
            && cell.tries >= cell.recent.as_ref().map_or(0, |(_, tries)| *tries) + WORN
        {
            cell.recent = Some((save(), cell.tries));
        }
        false
    }
}
