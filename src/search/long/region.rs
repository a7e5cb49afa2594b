//! Explores one room of one chapter: a search in order of time that keeps the first state in each cell.
//!
//! When that runs dry it starts again from the room's entries with finer cells, and lets the player wait for longer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{
    Backdrop, CELL_BITS, RegionId, digest, has_stirred, heading, idle_keys, is_idle, is_scripted, is_sensible,
    trinket_taken, wear,
};
use super::chart::{FRAME, GOAL, Moves};
use super::visit::Visit;
use crate::base::geometry::{Point, RoomPos};
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::{EntityState, World};
use crate::search::context::Context;
use crate::search::hands::{HeldKeys, combinations};
use crate::search::problem::{Cursor, Fate, Problem};

/// How finely one search of a region tells states apart.
struct Grain {
    /// A cell's side is 1 << this.
    bits: u32,
    /// Where things move, a cell counts as new again after this many frames, and this many times in all.
    period: u32,
    visits: u8,
}

const GRAINS: [Grain; 7] = [
    Grain { bits: 3, period: 4, visits: 1 },
    Grain { bits: 3, period: 12, visits: 8 },
    Grain { bits: 2, period: 8, visits: 20 },
    Grain { bits: 2, period: 4, visits: 80 },
    Grain { bits: 1, period: 4, visits: 80 },
    Grain { bits: 1, period: 2, visits: 200 },
    Grain { bits: 0, period: 1, visits: 250 },
];
/// The coarsest grain at which the states that go through a door are told apart.
const DOOR_GRAIN: usize = 2;
/// A cutscene that takes longer is taken to have no end.
const LONGEST_WAIT: u32 = 20_000;

/// What one turn of a region found.
#[derive(Default)]
pub(super) struct Finds {
    pub exits: Vec<(RegionId, Visit)>,
    pub route: Option<Vec<Keys>>,
    pub trinkets: Vec<Trinket>,
}

#[derive(Clone, Copy)]
pub(super) struct Trinket {
    pub number: i32,
    pub room: RoomPos,
    /// The cell from which it was taken.
    pub cell: u64,
}

/// What all the regions of one explorer share.
#[derive(Clone, Copy)]
pub(super) struct Brief<'a> {
    pub context: &'a Context,
    pub problem: &'a Problem,
    pub records_moves: bool,
    /// See [`Backdrop::of`].
    pub checkpoint_reach: i32,
}

impl Brief<'_> {
    #[inline]
    pub fn backdrop(&self, world: &World, leg: u8) -> Backdrop {
        Backdrop::of(self.context.rules(), self.problem, world, leg, self.checkpoint_reach)
    }
}

pub(super) struct Region {
    pub id: RegionId,
    pub grain: usize,
    pub work: u64,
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
    pub moves: Moves,
    pub has_movement: bool,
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
            entries,
            doorsteps,
            queue,
            waiting,
            free,
            visits,
            seen,
            trodden,
            moves,
            has_movement: false,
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
        (self.entries.len() + self.queue.len()) * (world / 2 + 300)
            + (self.visits.capacity() + self.doorsteps.capacity()) * 24
            + (self.seen.capacity() + self.trodden.capacity()) * 14
            + self.moves.capacity() * 30
    }

    /// The cell of a state at a grain.
    #[inline]
    fn cell(grain: usize, backdrop: &Backdrop, world: &World, player: &Player, hands: (HeldKeys, u8)) -> u64 {
        let cell = backdrop.cell_of_size(player, GRAINS[grain].bits, Point::default());
        let motion = match grain {
            0 | 1 => (0, 0, 0),
            2 | 3 => (heading(player).signum(), 0, wear(world).count_ones().min(3).into()),
            _ => (heading(player), player.vy as i8 / 4, wear(world)),
        };
        digest((cell, motion, player.can_flip(), hands.1))
    }

    /// Whether a state in this cell and period is worth going on from. If so, the next will not be.
    #[inline]
    fn claim(&mut self, cell: u64, age: u32) -> bool {
        let (grain, visits) = (&GRAINS[self.grain], self.visits.entry(cell).or_default());
        let is_new =
            *visits < grain.visits && (grain.visits == 1 || self.seen.insert(digest((cell, age / grain.period))));
        *visits += u8::from(is_new);
        is_new
    }

    fn enqueue(&mut self, visit: Visit) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.waiting.push(None);
            self.waiting.len() as u32 - 1
        });
        self.queue.push(Reverse((visit.time, place)));
        self.waiting[place as usize] = Some(visit);
    }

    fn tread(&mut self, at: Point) {
        self.trodden.insert(Point::new(at.x >> CELL_BITS, at.y >> CELL_BITS));
    }

    /// Takes in a state from elsewhere, unless one like it, to the grain of its source, has come before.
    pub fn enter(&mut self, brief: Brief, mut visit: Visit, source_grain: usize) {
        let backdrop = brief.backdrop(&visit.world, self.id.chapter.leg);
        let cell = |grain| Self::cell(grain, &backdrop, &visit.world, &visit.player, visit.hands);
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
        self.entries.push(visit);
    }

    /// Starts again from the entries, at the next grain.
    fn refine(&mut self, brief: Brief) {
        // Where nothing moves, waiting adds nothing.
        self.grain = (self.grain + 1).max(if self.has_movement { 1 } else { 2 }).min(GRAINS.len() - 1);
        (self.visits, self.seen) = Default::default();
        self.entries.sort_by_key(|entry| entry.time);
        for visit in self.entries.clone() {
            let backdrop = brief.backdrop(&visit.world, self.id.chapter.leg);
            if self.claim(Self::cell(self.grain, &backdrop, &visit.world, &visit.player, visit.hands), 0) {
                self.enqueue(visit);
            }
        }
    }

    /// Forgets the search in progress, to save memory. Its next turn starts the grain again.
    pub fn shrink(&mut self) {
        self.grain -= usize::from(self.grain > 0 && !self.queue.is_empty());
        (self.queue, self.waiting, self.free, self.visits, self.seen) = Default::default();
    }

    #[inline]
    pub fn record(&mut self, from: u64, to: u64, cost: u32) {
        if from != to {
            self.moves.entry((from, to)).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
        }
    }

    /// Explores for about this much work.
    pub fn take_turn(&mut self, brief: Brief, work: usize) -> Finds {
        if self.queue.is_empty() {
            self.refine(brief);
        }
        let mut turn =
            Turn { brief, cursor: brief.context.start.clone(), keys: Vec::new(), finds: Finds::default(), work: 1 };
        while turn.work < work
            && let Some(Reverse((_, place))) = self.queue.pop()
        {
            self.free.push(place);
            let Some(visit) = self.waiting[place as usize].take() else { continue };
            self.tread(visit.player.at);
            turn.expand(self, &visit);
        }
        if self.queue.is_empty() {
            (self.waiting, self.free, self.seen) = Default::default();
        }
        self.work += turn.work as u64;
        brief.context.meter.count(turn.work, 0);
        turn.finds
    }
}

/// The cost of a move. Leaving a cell can take one frame, and crossing it takes longer.
#[inline]
pub(super) fn move_cost(from: Point, to: Point, frames: usize) -> u32 {
    let cells = |from: i32, to: i32| (from >> CELL_BITS).abs_diff(to >> CELL_BITS) << CELL_BITS;
    let pixels = cells(from.x, to.x).max(cells(from.y, to.y) * FRAME / 10);
    let frames = frames as u32 * FRAME;
    // Further than anyone walks is a wrap, an exit or a warp.
    if pixels > 3 * frames { frames } else { frames.max(pixels) }
}

struct Turn<'a> {
    brief: Brief<'a>,
    cursor: Cursor,
    /// The keys of the move in hand.
    keys: Vec<Keys>,
    finds: Finds,
    work: usize,
}

impl Turn<'_> {
    #[inline]
    fn play(&mut self, keys: Keys) -> Fate {
        self.keys.push(keys);
        self.work += 1;
        self.cursor.play(self.brief.context.rules(), self.brief.problem, keys)
    }

    fn expand(&mut self, region: &mut Region, from: &Visit) {
        let (rules, problem, leg) = (self.brief.context.rules(), self.brief.problem, region.id.chapter.leg);
        let backdrop = self.brief.backdrop(&from.world, leg);
        let mut last_world = from.world.clone();
        // Left with right only ever saves a little.
        let is_plain =
            |keys: &Keys| !keys.has(Keys::LEFT | Keys::RIGHT) && is_sensible(&from.world, &from.player, *keys);
        for keys in combinations(problem.keys_to_try(rules, &from.world, &from.player)).filter(is_plain) {
            self.cursor.state.world.clone_from(&from.world);
            (self.cursor.state.player, self.cursor.leg, (self.cursor.held, self.cursor.changes)) =
                (from.player, leg, from.hands);
            self.keys.clear();
            let fate = self.make_move(region, from, &backdrop, keys);
            self.settle(region, from, backdrop.cell(&from.player), fate, &mut last_world);
        }
    }

    /// Presses `keys`, and steers on until the player is in another cell or a period has passed.
    #[inline]
    fn make_move(&mut self, region: &Region, from: &Visit, backdrop: &Backdrop, mut keys: Keys) -> Fate {
        let (grain, hands) = (&GRAINS[region.grain], self.brief.problem.hands);
        let place = |player: &Player| (backdrop.cell_of_size(player, grain.bits, Point::default()), player.can_flip());
        let start = place(&from.player);
        loop {
            let (fate, player) = (self.play(keys), &self.cursor.state.player);
            let is_done = place(player) != start
                || self.keys.len() as u32 >= grain.period
                || player.is_dead()
                || is_scripted(&self.cursor.state.world);
            if fate != Fate::GoesOn
                || (is_done && self.cursor.held.frames >= hands.min_hold * u8::from(hands.have_memory()))
            {
                return fate;
            }
            keys = if hands.have_memory() { keys } else { keys.without(keys.without(Keys::LEFT | Keys::RIGHT)) };
        }
    }

    /// Waits out whatever has taken control, and files the state that the move has led to.
    #[inline]
    fn settle(
        &mut self,
        region: &mut Region,
        from: &Visit,
        mut from_cell: u64,
        mut fate: Fate,
        last_world: &mut Arc<World>,
    ) {
        let (brief, rules) = (self.brief, self.brief.context.rules());
        let mut counted = 0;
        if fate == Fate::GoesOn && self.cursor.state.player.is_dead() {
            let (world, player) = (&self.cursor.state.world, &self.cursor.state.player);
            let limbo = brief.backdrop(world, self.cursor.leg).limbo;
            counted = self.keys.len();
            if brief.records_moves {
                region.record(std::mem::replace(&mut from_cell, limbo), limbo, counted as u32 * FRAME);
            }
            // Where the player dies matters only through what they touch as they do.
            let touched = (rules.pending(world) as u8, if region.grain > 1 { wear(world) } else { 0 }, player.is_sad);
            if !region.claim(digest((limbo, touched)), from.age) {
                return;
            }
        }
        let State { world, player } = &self.cursor.state;
        if fate == Fate::GoesOn && is_scripted(world) {
            // A cutscene is long, and goes the same way from places that are near each other.
            let (progress, backdrop) = (&world.progress, brief.backdrop(world, self.cursor.leg));
            let place = backdrop.cell_of_size(player, GRAINS[region.grain].bits + 2, Point::default());
            let scene = (
                progress.script.id,
                progress.script.queued,
                progress.cutscene.cue,
                progress.teleport.to,
                progress.trial.map(|trial| trial.countdown),
            );
            if !region.claim(digest((place, scene)), from.age) {
                return;
            }
        }
        while fate == Fate::GoesOn && is_idle(&self.cursor.state.world, &self.cursor.state.player) {
            let wanted = idle_keys(&self.cursor.state.world, &self.cursor.state.player);
            let may_change = brief.problem.hands.press(self.cursor.held, self.cursor.changes, wanted).is_some();
            fate = self.play(if may_change { wanted } else { self.cursor.held.keys });
            if self.keys.len() as u32 > LONGEST_WAIT {
                return;
            }
        }
        let State { world, player } = &self.cursor.state;
        if !matches!(fate, Fate::Arrives | Fate::GoesOn) {
            return;
        }
        let backdrop = brief.backdrop(world, self.cursor.leg);
        if brief.records_moves {
            let to = if fate == Fate::Arrives { GOAL } else { backdrop.cell(player) };
            region.record(from_cell, to, move_cost(from.player.at, player.at, self.keys.len() - counted));
        }
        if let Some(number) = trinket_taken(&from.world, world) {
            self.finds.trinkets.push(Trinket { number, room: region.id.room, cell: from_cell });
        }
        if fate == Fate::Arrives {
            if self.finds.route.is_none() {
                self.finds.route = Some(from.then(&self.keys, &self.cursor, from.world.clone()).route());
            }
            return;
        }
        let (id, hands) = (RegionId::of(rules, world, self.cursor.leg), (self.cursor.held, self.cursor.changes));
        let has_stirred = id == region.id && has_stirred(&from.world, world);
        let age = from.age + if has_stirred { self.keys.len() as u32 } else { 0 };
        region.has_movement |= has_stirred;
        let cell = Region::cell(
            region.grain.max(if id == region.id { 0 } else { DOOR_GRAIN }),
            &backdrop,
            world,
            player,
            hands,
        );
        // A touch acts on the next frame, so it must not be taken for a state that has only come near.
        let is_touching = world.entities.iter().any(|entity| entity.state == EntityState::Item { touched: true })
            || world.progress.script.is_queued
            || world.crew.iter().any(|crewmate| crewmate.touched);
        let cell = if is_touching || world.progress.cutscene.cue != 0 {
            digest((cell, is_touching, world.progress.cutscene.cue))
        } else {
            cell
        };
        if region.claim(cell, if id == region.id { age } else { 0 }) {
            if **last_world != *world {
                *last_world = Arc::new(world.clone());
            }
            let mut visit = from.then(&self.keys, &self.cursor, last_world.clone());
            visit.age = if id == region.id { age } else { 0 };
            if id == region.id { region.enqueue(visit) } else { self.finds.exits.push((id, visit)) }
        }
    }
}
