//! What is known of one room in one chapter, and its search: one in order of time that keeps the first state in each cell.
//!
//! When that runs dry it starts again from the room's entries with finer cells, and lets the player wait for longer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::camps::Camps;
use super::cells::{RegionId, WorldKey, camp_of, digest, heading, square_of, wear};
use super::chart::Moves;
use super::visit::Visit;
use crate::base::geometry::Point;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::core::context::Context;
use crate::search::core::hands::HeldKeys;
use crate::search::core::problem::Problem;

/// How finely one search of a region tells states apart.
pub(crate) struct Grain {
    /// A cell's side is 1 << this.
    pub bits: u32,
    /// Where things move, a cell counts as new again after this many frames, and this many times in all.
    pub period: u32,
    visits: u8,
}

pub(crate) const GRAINS: [Grain; 7] = [
    Grain { bits: 3, period: 4, visits: 1 },
    Grain { bits: 3, period: 12, visits: 8 },
    Grain { bits: 2, period: 8, visits: 20 },
    Grain { bits: 2, period: 4, visits: 80 },
    Grain { bits: 1, period: 4, visits: 80 },
    Grain { bits: 1, period: 2, visits: 200 },
    Grain { bits: 0, period: 1, visits: 250 },
];
/// The coarsest grain at which the states that go through a door are told apart.
pub(crate) const DOOR_GRAIN: usize = 2;

/// What all the regions of one explorer share.
#[derive(Clone, Copy)]
pub(crate) struct SearchParams<'a> {
    pub context: &'a Context,
    pub problem: &'a Problem,
    pub records_moves: bool,
    /// See [`WorldKey::of`].
    pub checkpoint_reach: i32,
}

impl SearchParams<'_> {
    #[inline]
    pub fn world_key(&self, world: &World, leg: u8) -> WorldKey {
        WorldKey::of(self.context.rules(), self.problem, world, leg, self.checkpoint_reach)
    }
}

pub(crate) struct Region {
    pub id: RegionId,
    pub grain: usize,
    pub work: u64,
    /// The part of that work that was random play.
    pub roamed: u64,
    pub camps: Camps,
    pub rng: Rng,
    pub entries: Vec<Visit>,
    /// The cells that entries have come in by.
    doorsteps: FxHashSet<u64>,
    /// The times and places in `waiting` of the visits to go on from.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    waiting: Vec<Option<Visit>>,
    free: Vec<u32>,
    /// How often each cell has been new.
    visits: FxHashMap<u64, u8>,
    /// Cells, each with a period of the room's age.
    seen: FxHashSet<u64>,
    /// The squares of a cell's size that the player has been in, or left from.
    pub trodden: FxHashSet<Point>,
    /// Those from which the room has been left.
    pub left_from: FxHashSet<Point>,
    pub moves: Moves,
    pub has_movement: bool,
    /// Whether some other region was first reached from it.
    pub has_led_on: bool,
    /// The trinkets that were first taken here.
    pub taken: Vec<i32>,
}

impl Region {
    pub fn new(id: RegionId) -> Self {
        let (entries, doorsteps, queue, waiting, free, visits, seen, trodden, moves) = Default::default();
        Self {
            id,
            grain: 0,
            work: 0,
            roamed: 0,
            camps: Camps::default(),
            rng: Rng::with_seed(digest(id)),
            entries,
            doorsteps,
            queue,
            waiting,
            free,
            visits,
            seen,
            trodden,
            left_from: FxHashSet::default(),
            moves,
            has_movement: false,
            has_led_on: false,
            taken: Vec::new(),
        }
    }

    /// The time of the next visit to go on from.
    pub fn next_time(&self) -> Option<u32> {
        self.queue.peek().map(|Reverse((time, _))| *time)
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty() && self.grain + 1 == GRAINS.len()
    }

    pub fn bytes(&self) -> usize {
        let world = self.entries.first().map_or(0, |entry| entry.world.bytes());
        (self.entries.len() + self.queue.len() + 2 * self.camps.len()) * (world / 2 + 300)
            + (self.visits.capacity() + self.doorsteps.capacity()) * 24
            + (self.seen.capacity() + self.trodden.capacity()) * 14
            + self.moves.capacity() * 30
    }

    /// The cell of a state at a grain.
    #[inline]
    pub fn cell(grain: usize, world_key: &WorldKey, world: &World, player: &Player, hands: (HeldKeys, u8)) -> u64 {
        let cell = world_key.cell_of_size(player, GRAINS[grain].bits, Point::default());
        let motion = match grain {
            0 | 1 => (0, 0, 0),
            2 | 3 => (heading(player).signum(), 0, wear(world).count_ones().min(3).into()),
            _ => (heading(player), player.vy as i8 / 4, wear(world)),
        };
        digest((cell, motion, player.can_flip(), hands.1))
    }

    /// Whether a state in this cell and period is worth going on from. If so, the next will not be.
    #[inline]
    pub fn claim(&mut self, cell: u64, age: u32) -> bool {
        let (grain, visits) = (&GRAINS[self.grain], self.visits.entry(cell).or_default());
        let is_new =
            *visits < grain.visits && (grain.visits == 1 || self.seen.insert(digest((cell, age / grain.period))));
        *visits += u8::from(is_new);
        is_new
    }

    pub fn enqueue(&mut self, visit: Visit) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.waiting.push(None);
            self.waiting.len() as u32 - 1
        });
        self.queue.push(Reverse((visit.time, place)));
        self.waiting[place as usize] = Some(visit);
    }

    pub fn tread(&mut self, at: Point) {
        self.trodden.insert(square_of(at));
    }

    /// Takes in a state from elsewhere, unless one like it, to the grain of its source, has come before.
    pub fn enter(&mut self, params: SearchParams, mut visit: Visit, source_grain: usize) {
        let world_key = params.world_key(&visit.world, self.id.chapter.leg);
        let cell = |grain| Self::cell(grain, &world_key, &visit.world, &visit.player, visit.hands);
        let own_cell = cell(self.grain);
        if !self.doorsteps.insert(cell(source_grain.max(DOOR_GRAIN))) {
            return;
        }
        self.tread(visit.player.at);
        if let Some(last) = self.entries.last().filter(|last| last.world == visit.world) {
            visit.world = last.world.clone();
        }
        if self.claim(own_cell, 0) {
            self.enqueue(visit.clone());
        }
        if self.camps.len() > 0 {
            self.camp(params, &visit);
        }
        self.entries.push(visit);
    }

    /// Starts again from the entries, at the next grain.
    pub fn refine(&mut self, params: SearchParams) {
        // Where nothing moves, waiting adds nothing.
        self.grain = (self.grain + 1).max(if self.has_movement { 1 } else { 2 }).min(GRAINS.len() - 1);
        (self.visits, self.seen) = Default::default();
        self.entries.sort_by_key(|entry| entry.time);
        for visit in self.entries.clone() {
            let world_key = params.world_key(&visit.world, self.id.chapter.leg);
            if self.claim(Self::cell(self.grain, &world_key, &visit.world, &visit.player, visit.hands), 0) {
                self.enqueue(visit);
            }
        }
    }

    /// Forgets the search in progress, to save memory. Its next turn starts the grain again.
    pub fn shrink(&mut self) {
        self.grain -= usize::from(self.grain > 0 && !self.queue.is_empty());
        (self.queue, self.waiting, self.free, self.visits, self.seen, self.camps) = Default::default();
    }

    #[inline]
    pub fn record(&mut self, from: u64, to: u64, cost: u32) {
        if from != to {
            self.moves.entry((from, to)).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
        }
    }

    /// The next visit for the search to go on from.
    pub fn next_visit(&mut self) -> Option<Visit> {
        let Some(Reverse((_, place))) = self.queue.pop() else {
            (self.waiting, self.free, self.seen) = Default::default();
            return None;
        };
        self.free.push(place);
        self.waiting[place as usize].take()
    }

    /// Whether random play has the next turn. It starts once the coarsest search has run dry, and gets most of the work.
    pub fn is_to_be_roamed(&self) -> bool {
        (self.grain > 0 || self.queue.is_empty()) && 4 * self.roamed < 3 * self.work
    }

    /// Offers a visit as a place for random play to set out from.
    pub fn camp(&mut self, params: SearchParams, visit: &Visit) {
        let cell = camp_of(&params.world_key(&visit.world, self.id.chapter.leg), &visit.world, &visit.player);
        self.camps.pass(cell, visit.time, &mut self.rng, || visit.clone());
    }
}
