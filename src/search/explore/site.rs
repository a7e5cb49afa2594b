//! The save states kept for one room with one haul: a few for each tile that the player has been in, either way up.
//!
//! In a site that has stalled, a tile also counts as new with each [`Marks`] that it has not been seen with. That is
//! how the explorer carries a broken platform or a lit checkpoint back through places that it knows.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::chart::{COLUMNS, Chart, Node};
use super::leads::{Lead, LeadSet, members};
use crate::game::State;
use crate::game::world::{Entity, EntityState, Footing, World};
use crate::search::core::path::Path;

/// The most saves in one cell. They differ in speed, in the exact pixel, and in where the enemies are.
const MOST_SAVES: usize = 6;
/// A cell takes another save once each that it has was tried this often.
const WORN: u32 = 3;
/// A save may be this many frames behind the fastest of its cell, so that routes do not wander without end.
const SLACK: u32 = 900;
/// A faster arrival replaces the fastest only if it gains this much, since each copy costs time.
const WORTH_REPLACING: u32 = 12;

#[derive(Debug, Clone)]
pub(super) struct Save {
    pub state: State,
    pub trail: Path,
    pub node: Node,
    pub tries: u32,
}

impl Save {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.world.bytes() + Path::BYTES
    }
}

#[derive(Debug)]
pub(super) struct Cell {
    /// The first is the fastest.
    pub saves: Vec<Save>,
    pub tries: u32,
    mark: u8,
}

/// A room as it stands after some scripts have run.
#[derive(Debug)]
pub(super) struct Layout {
    pub chart: Chart,
    pub leads: LeadSet,
    pub has_terminals: bool,
}

/// What a cell would do with a new arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Vacancy {
    NewCell { mark: u8 },
    Slot { cell: usize, slot: usize },
}

impl Vacancy {
    pub fn is_new(self) -> bool {
        matches!(self, Self::NewCell { .. })
    }
}

#[derive(Debug)]
pub(super) struct Site {
    /// Indices into the archive's lists.
    pub room: usize,
    pub haul: usize,
    pub layout: Arc<Layout>,
    pub cells: Vec<Cell>,
    /// Each cell by its tile and its mark.
    index: FxHashMap<(u16, u8), u32>,
    pub has_stalled: bool,
    /// What the chart allows from the cells, and the leads that lie there.
    in_reach: FixedBitSet,
    pub live: LeadSet,
    pub met: LeadSet,
    /// The sites that lead here, each with the lead that does.
    pub feeders: Vec<(usize, usize)>,
    pub cutscene_frames: u32,
    pub bytes: usize,
}

/// A cell is two squares wide and high.
pub(super) fn cell_of(node: Node) -> u16 {
    let (square, flipped) = Chart::place(node);
    2 * (square.y / 2 * (COLUMNS / 2) + square.x / 2) as u16 + u16::from(flipped)
}

/// What play has changed, a bit for each thing: which checkpoint is lit, and each platform that has given way.
type Marks = u128;

fn marks(world: &World) -> Marks {
    const CHECKPOINTS: usize = 7;
    const PLATFORMS: usize = 32;
    let has_gone = |entity: &Entity| {
        matches!(entity.state, EntityState::DisappearingPlatform(Footing::Fading(_) | Footing::Vanished))
    };
    let gone = world.entities.iter().enumerate().filter(|(_, entity)| has_gone(entity));
    let lit = 1 << world.scene.respawn.checkpoint.rem_euclid(CHECKPOINTS as i32);
    gone.fold(lit, |marks, (slot, _)| marks | 1 << (CHECKPOINTS + slot % PLATFORMS))
}

impl Site {
    pub fn new(room: usize, haul: usize, layout: Arc<Layout>) -> Self {
        let nodes = layout.chart.nodes();
        let (index, bytes) = (FxHashMap::default(), size_of::<Self>() + nodes / 8);
        let (cells, feeders, in_reach) = (Vec::new(), Vec::new(), FixedBitSet::with_capacity(nodes));
        Self {
            room,
            haul,
            layout,
            cells,
            index,
            has_stalled: false,
            in_reach,
            live: 0,
            met: 0,
            feeders,
            cutscene_frames: 0,
            bytes,
        }
    }

    #[inline]
    pub fn vacancy(&self, node: Node, world: &World, frames: u32) -> Option<Vacancy> {
        let marks = if self.has_stalled { marks(world) } else { 0 };
        let mut cell = 0;
        for (seen, mark) in (1..).zip([0].into_iter().chain(members(marks).map(|mark| mark as u8 + 1))) {
            let Some(&known) = self.index.get(&(cell_of(node), mark)) else { return Some(Vacancy::NewCell { mark }) };
            // Any one of its cells may take it.
            if frames.is_multiple_of(seen) {
                cell = known as usize;
            }
        }
        let saves = &self.cells[cell].saves;
        let fastest = saves[0].trail.frames();
        let slot = if frames + WORTH_REPLACING <= fastest {
            0
        } else if frames > fastest + SLACK || saves.iter().any(|save| save.tries < WORN) {
            return None;
        } else if saves.len() < MOST_SAVES {
            saves.len()
        } else {
            (1..MOST_SAVES).max_by_key(|&slot| saves[slot].tries)?
        };
        Some(Vacancy::Slot { cell, slot })
    }

    /// Returns whether the save brings new leads within reach. `leads` is the room's list.
    pub fn keep(&mut self, vacancy: Vacancy, save: Save, leads: &[Lead]) -> bool {
        let node = save.node;
        self.bytes += save.bytes();
        match vacancy {
            Vacancy::NewCell { mark } => {
                self.index.insert((cell_of(node), mark), self.cells.len() as u32);
                self.cells.push(Cell { saves: vec![save], tries: 0, mark });
            }
            Vacancy::Slot { cell, slot } => match &mut self.cells[cell].saves {
                saves if slot == saves.len() => saves.push(save),
                saves => self.bytes -= std::mem::replace(&mut saves[slot], save).bytes(),
            },
        }
        let (chart, before) = (&self.layout.chart, self.live);
        if !self.in_reach[node as usize] {
            chart.flood(node, &mut self.in_reach);
            for lead in members(self.layout.leads & !before) {
                let is_live = chart.nodes_in(leads[lead].squares).any(|node| self.in_reach[node as usize]);
                self.live |= LeadSet::from(is_live) << lead;
            }
        }
        self.live != before
    }

    /// Frees most saves. Those that stay are enough to find the others again.
    pub fn thin(&mut self) {
        const KEEP_ONE_IN: usize = 8;
        let all_saves = |cells: &[Cell]| cells.iter().flat_map(|cell| &cell.saves).map(Save::bytes).sum::<usize>();
        self.bytes -= all_saves(&self.cells);
        self.cells = std::mem::take(&mut self.cells).into_iter().step_by(KEEP_ONE_IN).collect();
        self.index = FxHashMap::default();
        for (number, cell) in (0..).zip(&mut self.cells) {
            cell.saves.truncate(1);
            cell.saves.shrink_to_fit();
            self.index.insert((cell_of(cell.saves[0].node), cell.mark), number);
        }
        self.bytes += all_saves(&self.cells);
    }
}
