//! The states of a region that random play sets out from, one for each cell, and how trodden each cell is.
//!
//! SharedWorld out from the least trodden cells works at the edge of what has been reached. That finds a tight jump or a gap
//! in the enemies much sooner than a finer search of the whole room does.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::visit::Visit;

/// The least trodden of this many camps is set out from.
const RIVALS: [usize; 4] = [2, 8, 24, 64];
/// One in this many of those who pass a camp take it over, so that it is tried at other pixels and times.
const TAKEOVER: u32 = 6;
/// How much later than the first they may be, which keeps routes from growing without end.
const LATEST: u32 = 200;

struct Camp {
    visit: Visit,
    earliest: u32,
    passes: u32,
}

#[derive(Default)]
pub(crate) struct Camps {
    camps: Vec<Camp>,
    by_cell: FxHashMap<u64, u32>,
}

impl Camps {
    pub fn len(&self) -> usize {
        self.camps.len()
    }

    pub fn choose(&mut self, rng: &mut Rng) -> Option<Visit> {
        let rivals = if self.camps.is_empty() { 0 } else { RIVALS[rng.usize(..RIVALS.len())] };
        let index = (0..rivals).map(|_| rng.usize(..self.camps.len())).min_by_key(|&index| self.camps[index].passes)?;
        self.camps[index].passes += 1;
        Some(self.camps[index].visit.clone())
    }

    /// Notes that someone is in a cell at a time, and may keep their state. Says whether the cell is new.
    pub fn pass(&mut self, cell: u64, time: u32, rng: &mut Rng, visit: impl FnOnce() -> Visit) -> bool {
        let Some(&index) = self.by_cell.get(&cell) else {
            self.by_cell.insert(cell, self.camps.len() as u32);
            self.camps.push(Camp { visit: visit(), earliest: time, passes: 0 });
            return true;
        };
        let camp = &mut self.camps[index as usize];
        camp.passes += 1;
        if time < camp.earliest || (time <= camp.earliest + LATEST && rng.u32(..TAKEOVER + camp.passes / 8) == 0) {
            (camp.visit, camp.earliest) = (visit(), camp.earliest.min(time));
        }
        false
    }
}
