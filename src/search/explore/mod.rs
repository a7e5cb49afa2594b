//! Explores a whole level for coverage: what can be reached, and by which keys.
//!
//! It keeps save states for each place and haul ([`archive`]), picks one near a way on that has not been taken yet
//! ([`leads`], [`chart`]), and plays on from it half at random ([`bearing`]). Where that stalls it asks the
//! solver ([`call`]). Every state comes from the real game, so
//! what it finds is true. What it does not find proves nothing.

mod archive;
mod bearing;
mod call;
pub(crate) mod chart;
pub(crate) mod death_loop;
pub(crate) mod found;
mod ground;
pub(crate) mod haul;
pub(crate) mod leads;
mod ledger;
mod outing;
pub(crate) mod planner;
pub(crate) mod proof;
mod site;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Deref;
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use self::archive::Archive;
use self::bearing::Bearing;
use self::call::Call;
use self::chart::FAR;
use self::haul::Stakes;
use self::leads::{Kind, members};
use self::ledger::Ledger;
use self::outing::Outing;
use crate::base::geometry::{Point, RoomPos};
use crate::game::keys::Inputs;
use crate::game::{Rules, State};

/// The frames of play between two choices of a site.
const BURST: u64 = 8_000;

/// It reads as its [`Ledger`].
#[derive(Debug)]
pub(crate) struct Explorer {
    ledger: Ledger,
    call: Option<Call>,
    /// The bytes that save states may take.
    memory: usize,
    /// Memory has run out.
    is_stuck: bool,
}

impl Deref for Explorer {
    type Target = Ledger;
    fn deref(&self) -> &Ledger {
        &self.ledger
    }
}

impl Explorer {
    pub fn new(rules: Arc<Rules>, start: State, stakes: Stakes, memory: usize, seed: u64) -> Self {
        let (archive, rng) = (Archive::new(stakes.trinkets), Rng::with_seed(seed));
        let (found, tested) = Default::default();
        let mut ledger = Ledger { rules, start, found, frames: 0, stakes, archive, tested, rng };
        Outing::from_start(&mut ledger).wander(None);
        Self { ledger, call: None, memory, is_stuck: false }
    }

    /// Plays about this many frames. Returns false if there is no more that it can do.
    pub fn work(&mut self, frames: u64) -> bool {
        let until = self.frames + frames;
        while self.frames < until && !self.is_stuck {
            if let Some(call) = self.call.take() {
                self.call = call.advance(&mut self.ledger);
                continue;
            }
            let Some(site) = self.ledger.archive.choose() else { return false };
            let before = self.frames;
            self.ledger.burst(site);
            let spent = self.frames - before;
            if let Some(work) = self.ledger.archive.charge(site, spent) {
                self.call = Call::new(&mut self.ledger, site, work, self.memory / 4);
            }
            if self.archive.bytes > self.memory {
                self.ledger.archive.shrink_to(self.memory / 4 * 3);
                self.is_stuck = self.archive.bytes > self.memory / 8 * 7;
            }
        }
        !self.is_stuck
    }

    /// Plays a known route as far as it goes, and goes on from all that it passes.
    pub fn follow(&mut self, route: &Inputs) {
        Outing::from_start(&mut self.ledger).follow(route.frames());
    }

    /// Each room that was entered, with the tiles that the player has been in.
    pub fn coverage(&self) -> impl Iterator<Item = (RoomPos, &FxHashSet<Point>)> {
        self.archive.rooms.iter().map(|log| (log.position, &log.tiles))
    }

    pub fn has_been(&self, room: RoomPos, tile: Point) -> bool {
        self.archive.room(room).is_some_and(|log| log.tiles.contains(&tile))
    }

    /// The frames of play that have gone into a room.
    pub fn work_in(&self, room: RoomPos) -> u64 {
        self.archive.room(room).map_or(0, |log| log.work)
    }

    /// What looks within reach and was never reached.
    pub fn stalls(&self) -> impl Iterator<Item = (RoomPos, Kind)> {
        self.archive.rooms.iter().flat_map(|log| self.archive.unmet(log).map(|lead| (log.position, lead.kind)))
    }
}

impl Ledger {
    fn burst(&mut self, mut site: usize) {
        let is_untried = self.archive.is_untried(site);
        let leads: Vec<usize> = members(self.archive.best_leads(site).0).collect();
        let mut lead = self.rng.choice(leads);
        // A room may be passable only when it is entered in some other way.
        while !is_untried && self.rng.u8(..4) == 0 {
            let Some(&(feeder, exit)) = self.rng.choice(&self.archive.sites[site].feeders) else { break };
            (site, lead) = (feeder, Some(exit));
        }
        let (layout, room) = (self.archive.sites[site].layout.clone(), self.archive.sites[site].room);
        let distances = lead.map(|lead| layout.chart.distances_to(self.archive.rooms[room].leads[lead].squares));
        let bearing = distances.as_deref().map(|distances| (site, Bearing { chart: &layout.chart, distances }));

        // Cells come up in the order of their tries times their distance from the lead.
        let distance = |cell: &site::Cell| distances.as_ref().map_or(0, |all| all[cell.saves[0].node as usize]);
        let nearest = self.archive.sites[site].cells.iter().map(distance).min().unwrap_or(0);
        let rank = |cell: &site::Cell| {
            let behind = if distance(cell) == FAR { 300 } else { distance(cell).saturating_sub(nearest) };
            Reverse(u64::from(cell.tries + 1) * (u64::from(behind) + 4))
        };
        let (mut queue, mut queued) = (BinaryHeap::new(), 0);
        let (until, mut dies) = (self.frames + BURST, is_untried || self.rng.u8(..8) == 0);
        let met = self.archive.sites[site].met;
        while self.frames < until {
            let cells = &mut self.archive.sites[site].cells;
            queue.extend((queued..cells.len()).map(|index| (rank(&cells[index]), index)));
            queued = cells.len();
            let Some((_, mut index)) = queue.pop() else { return };
            queue.push((rank(&cells[index]), index));
            if dies {
                index = self.rng.usize(..cells.len());
            }
            let slot = (0..cells[index].saves.len()).min_by_key(|&slot| cells[index].saves[slot].tries).unwrap_or(0);
            let before = self.frames;
            let mut outing = Outing::from_save(self, site, index, slot);
            if !std::mem::take(&mut dies) || outing.die().is_some() {
                outing.wander(bearing);
            }
            let cell = &mut self.archive.sites[site].cells[index];
            // A save from which the player dies at once is soon replaced.
            cell.saves[slot].tries += if self.frames - before < 6 { 2 } else { 1 };
            cell.tries += 1;
            if let Some(mut top) = queue.peek_mut().filter(|top| top.1 == index) {
                top.0 = rank(cell);
            }
            if lead.is_some_and(|lead| (self.archive.sites[site].met & !met) >> lead & 1 == 1) {
                return;
            }
        }
    }
}
