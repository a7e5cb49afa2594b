//! The save states kept for one room with one haul: a few for each tile that the player has been in, either way up.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::chart::{COLUMNS, Chart, Node};
use super::leads::{Lead, LeadSet, members};
use super::trail::Trail;
use crate::game::State;

/// The most saves in one cell. They differ in speed, in the exact pixel, and in where the enemies are.
const MOST_SAVES: usize = 6;
/// A cell takes another save once each that it has was tried this often.
const WORN: u32 = 3;
/// A save may be this many frames behind the fastest of its cell, so that routes do not wander without end.
const SLACK: u32 = 900;
/// A faster arrival replaces the fastest only if it gains this much, since each copy costs time.
const WORTH_REPLACING: u32 = 12;
const NO_CELL: u16 = u16::MAX;

#[derive(Debug, Clone)]
pub(super) struct Save {
    pub state: State,
    pub haul: super::haul::Haul,
    pub trail: Trail,
    pub node: Node,
    pub tries: u32,
}

impl Save {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.state.world.bytes() + Trail::BYTES
    }
}

#[derive(Debug)]
pub(super) struct Cell {
    /// The first is the fastest.
    pub saves: Vec<Save>,
    pub tries: u32,
}

/// A room as it stands after some scripts have run.
#[derive(Debug)]
pub(super) struct Layout {
    pub chart: Chart,
    pub leads: LeadSet,
}

/// What a cell would do with a new arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Vacancy {
    NewCell,
    Slot { cell: usize, slot: usize },
}

#[derive(Debug)]
pub(super) struct Site {
    /// Indices into the archive's lists.
    pub room: usize,
    pub haul: usize,
    pub layout: Arc<Layout>,
    pub cells: Vec<Cell>,
    index: Vec<u16>,
    /// What the chart allows from the cells, and the leads that lie there.
    in_reach: FixedBitSet,
    pub live: LeadSet,
    pub met: LeadSet,
    /// The sites that lead here, each with the lead that does.
    pub feeders: Vec<(usize, usize)>,
    pub bytes: usize,
}

/// A cell is two squares wide and high.
pub(super) fn cell_of(node: Node) -> usize {
    let (square, flipped) = Chart::place(node);
    2 * (square.y / 2 * (COLUMNS / 2) + square.x / 2) as usize + usize::from(flipped)
}

impl Site {
    pub fn new(room: usize, haul: usize, layout: Arc<Layout>) -> Self {
        let nodes = layout.chart.nodes();
        let index = vec![NO_CELL; cell_of(nodes as Node - 1) + 1];
        let bytes = size_of::<Self>() + size_of_val(&index[..]) + nodes / 8;
        let (cells, feeders, in_reach) = (Vec::new(), Vec::new(), FixedBitSet::with_capacity(nodes));
        Self { room, haul, layout, cells, index, in_reach, live: 0, met: 0, feeders, bytes }
    }

    #[inline]
    pub fn vacancy(&self, node: Node, frames: u32) -> Option<Vacancy> {
        let cell = usize::from(self.index[cell_of(node)]);
        let Some(Cell { saves, .. }) = self.cells.get(cell) else { return Some(Vacancy::NewCell) };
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
            Vacancy::NewCell => {
                self.index[cell_of(node)] = self.cells.len() as u16;
                self.cells.push(Cell { saves: vec![save], tries: 0 });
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
        self.index.fill(NO_CELL);
        for (number, cell) in (0..).zip(&mut self.cells) {
            cell.saves.truncate(1);
            cell.saves.shrink_to_fit();
            self.index[cell_of(cell.saves[0].node)] = number;
        }
        self.bytes += all_saves(&self.cells);
    }
}
