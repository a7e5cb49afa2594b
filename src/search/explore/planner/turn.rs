//! One turn at exploring a region: a stretch of its search, or of random play from its camps.

use std::sync::Arc;

use super::cells::{
    CELL_BITS, RegionId, WorldKey, camp_of, digest, has_stirred, idle_keys, is_idle, is_scripted, is_sensible,
    square_of, trinket_taken, wear,
};
use super::chart::{FRAME, GOAL};
use super::region::{DOOR_GRAIN, GRAINS, Region, SearchParams};
use super::visit::Visit;
use crate::base::geometry::{Point, RoomPos};
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::{EntityState, World};
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Cursor, Leg, Status};
use crate::search::core::random_play::RandomPlayer;

/// A cutscene that takes longer is taken to have no end.
const LONGEST_WAIT: u32 = 20_000;
/// Random play ends after this many frames with no new cell.
const PATIENCE: u32 = 40;
/// Keeping a state takes about as long as this many frames.
const COST_OF_A_CAMP: usize = 3;

/// What one turn of a region found.
#[derive(Default)]
pub(crate) struct Finds {
    pub exits: Vec<(RegionId, Visit)>,
    pub route: Option<Vec<Keys>>,
    pub trinkets: Vec<Trinket>,
}

#[derive(Clone, Copy)]
pub(crate) struct Trinket {
    pub number: i32,
    pub room: RoomPos,
    /// The cell from which it was taken.
    pub cell: u64,
}

/// The cost of a move. Leaving a cell can take one frame, and crossing it takes longer.
#[inline]
pub(crate) fn move_cost(from: Point, to: Point, frames: usize) -> u32 {
    let cells = |from: i32, to: i32| (from >> CELL_BITS).abs_diff(to >> CELL_BITS) << CELL_BITS;
    let pixels = cells(from.x, to.x).max(cells(from.y, to.y) * FRAME / 10);
    let frames = frames as u32 * FRAME;
    // Further than anyone walks is a wrap, an exit or a warp.
    if pixels > 3 * frames { frames } else { frames.max(pixels) }
}

/// Explores a region for about this much work.
pub(crate) fn take_turn(region: &mut Region, params: SearchParams, work: usize) -> Finds {
    let (keys, came_from, finds) = Default::default();
    let mut turn = Turn { params, cursor: params.context.start.clone(), keys, came_from, finds, work: 1 };
    if region.is_to_be_roamed() {
        if region.camps.len() == 0 {
            region.entries.clone().iter().for_each(|entry| region.camp(params, entry));
        }
        while turn.work < work
            && let Some(camp) = region.camps.choose(&mut region.rng)
        {
            turn.roam(region, camp);
        }
        region.roamed += turn.work as u64;
    } else {
        if region.next_time().is_none() {
            region.refine(params);
        }
        while turn.work < work
            && let Some(visit) = region.next_visit()
        {
            region.tread(visit.player.at);
            turn.expand(region, &visit);
        }
    }
    region.work += turn.work as u64;
    params.context.budget.count(turn.work, 0);
    turn.finds
}

struct Turn<'a> {
    params: SearchParams<'a>,
    cursor: Cursor,
    /// The keys of the move in hand.
    keys: Vec<Keys>,
    /// Where the player was before the last of them.
    came_from: Point,
    finds: Finds,
    work: usize,
}

impl Turn<'_> {
    #[inline]
    fn play(&mut self, keys: Keys) -> Status {
        self.keys.push(keys);
        (self.work, self.came_from) = (self.work + 1, self.cursor.state.player.at);
        self.cursor.play(self.params.context.rules(), self.params.problem, keys)
    }

    #[inline]
    fn go_to(&mut self, visit: &Visit, leg: Leg) {
        self.cursor.state.world.clone_from(&visit.world);
        (self.cursor.state.player, self.cursor.leg, (self.cursor.held, self.cursor.changes)) =
            (visit.player, leg, visit.hands);
        self.keys.clear();
    }

    /// Plays these keys, or else keeps down those that limited hands cannot let go of yet.
    fn play_if_able(&mut self, keys: Keys) -> Status {
        let may_change = self.params.problem.hands.press(self.cursor.held, self.cursor.changes, keys).is_some();
        self.play(if may_change { keys } else { self.cursor.held.keys })
    }

    /// Plays at random from a camp, for as long as that comes to new cells and stays in the region.
    fn roam(&mut self, region: &mut Region, mut from: Visit) {
        let (params, rules, leg) = (self.params, self.params.context.rules(), region.id.chapter.leg);
        self.go_to(&from, leg);
        let (mut pilot, mut stale) = (RandomPlayer::new(&mut region.rng, &from.player), 0);
        let mut from_cell = params.world_key(&from.world, leg).cell(&from.player);
        let (mut square, mut last) = (None, (from_cell, from.player.at, 0));
        let dies_after = (params.problem.allows_deaths && region.rng.u8(..8) == 0).then(|| region.rng.usize(..30));
        while stale < PATIENCE {
            let State { world, player } = &self.cursor.state;
            let keys = match params.problem.keys_to_try(rules, world, player) {
                useful if useful.has(Keys::ENTER) && region.rng.u8(..4) == 0 => Keys::ENTER,
                _ if dies_after == Some(self.keys.len()) => Keys::KILL,
                _ => pilot.keys(&mut region.rng, player, || None),
            };
            let status = self.play_if_able(keys);
            stale += u32::from(!pilot.is_waiting());
            let State { world, player } = &self.cursor.state;
            let is_over = status != Status::GoesOn
                || is_idle(world, player)
                || (self.cursor.leg, world.scene.room) != (leg, region.id.room)
                || world.progress.trinkets != from.world.progress.trinkets;
            let now = Some((square_of(player.at), player.flipped));
            if !is_over && std::mem::replace(&mut square, now) == now && !self.keys.len().is_multiple_of(4) {
                continue;
            }
            if is_over || RegionId::of(rules, world, leg) != region.id {
                return self.settle(region, &from, from_cell, status, &mut from.world.clone());
            }
            let (world_key, time) = (params.world_key(world, leg), from.time + self.keys.len() as u32);
            let cell = world_key.cell(player);
            if params.records_moves && cell != last.0 {
                region.record(last.0, cell, move_cost(last.1, player.at, (time - from.time - last.2) as usize));
                last = (cell, player.at, time - from.time);
            }
            let mut kept = None;
            let keep = || kept.insert(from.then(&self.keys, &self.cursor, Arc::new(world.clone()))).clone();
            if region.camps.pass(camp_of(&world_key, world, player), time, &mut region.rng, keep) {
                region.tread(player.at);
                stale = 0;
            }
            if let Some(kept) = kept {
                (from, from_cell, last.2) = (kept, cell, 0);
                self.work += COST_OF_A_CAMP;
                self.keys.clear();
            }
        }
    }

    fn expand(&mut self, region: &mut Region, from: &Visit) {
        let (rules, problem, leg) = (self.params.context.rules(), self.params.problem, region.id.chapter.leg);
        let world_key = self.params.world_key(&from.world, leg);
        let mut last_world = from.world.clone();
        // Left with right only ever saves a little.
        let is_plain =
            |keys: &Keys| !keys.has(Keys::LEFT | Keys::RIGHT) && is_sensible(&from.world, &from.player, *keys);
        for keys in combinations(problem.keys_to_try(rules, &from.world, &from.player)).filter(is_plain) {
            self.go_to(from, leg);
            let status = self.make_move(region, from, &world_key, keys);
            self.settle(region, from, world_key.cell(&from.player), status, &mut last_world);
        }
    }

    /// Presses `keys`, and steers on until the player is in another cell or a period has passed.
    #[inline]
    fn make_move(&mut self, region: &Region, from: &Visit, world_key: &WorldKey, mut keys: Keys) -> Status {
        let (grain, hands) = (&GRAINS[region.grain], self.params.problem.hands);
        let place = |player: &Player| (world_key.cell_of_size(player, grain.bits, Point::default()), player.can_flip());
        let start = place(&from.player);
        loop {
            let (status, player) = (self.play(keys), &self.cursor.state.player);
            let is_done = place(player) != start
                || self.keys.len() as u32 >= grain.period
                || player.is_dead()
                || is_scripted(&self.cursor.state.world);
            if status != Status::GoesOn
                || (is_done && self.cursor.held.frames >= hands.min_hold * u8::from(hands.have_memory()))
            {
                return status;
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
        mut status: Status,
        last_world: &mut Arc<World>,
    ) {
        let (params, rules) = (self.params, self.params.context.rules());
        let mut counted = 0;
        if self.cursor.state.world.scene.room != region.id.room {
            region.tread(self.came_from);
            region.left_from.insert(square_of(self.came_from));
        }
        if status == Status::GoesOn && self.cursor.state.player.is_dead() {
            let (world, player) = (&self.cursor.state.world, &self.cursor.state.player);
            let limbo = params.world_key(world, self.cursor.leg).limbo;
            counted = self.keys.len();
            if params.records_moves {
                region.record(std::mem::replace(&mut from_cell, limbo), limbo, counted as u32 * FRAME);
            }
            // Where the player dies matters only through what they touch as they do.
            let touched = (rules.pending(world) as u8, if region.grain > 1 { wear(world) } else { 0 }, player.is_sad);
            if !region.claim(digest((limbo, touched)), from.age) {
                return;
            }
        }
        let State { world, player } = &self.cursor.state;
        if status == Status::GoesOn && is_scripted(world) {
            // A cutscene is long, and goes the same way from places that are near each other.
            let (progress, world_key) = (&world.progress, params.world_key(world, self.cursor.leg));
            let place = world_key.cell_of_size(player, GRAINS[region.grain].bits + 2, Point::default());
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
        while status == Status::GoesOn && is_idle(&self.cursor.state.world, &self.cursor.state.player) {
            status = self.play_if_able(idle_keys(&self.cursor.state.world, &self.cursor.state.player));
            if self.keys.len() as u32 > LONGEST_WAIT {
                return;
            }
        }
        let State { world, player } = &self.cursor.state;
        if !matches!(status, Status::Arrives | Status::GoesOn) {
            return;
        }
        let world_key = params.world_key(world, self.cursor.leg);
        if params.records_moves {
            let to = if status == Status::Arrives { GOAL } else { world_key.cell(player) };
            region.record(from_cell, to, move_cost(from.player.at, player.at, self.keys.len() - counted));
        }
        if let Some(number) = trinket_taken(&from.world, world) {
            self.finds.trinkets.push(Trinket { number, room: region.id.room, cell: from_cell });
        }
        if status == Status::Arrives {
            if self.finds.route.is_none() {
                self.finds.route = Some(from.path.then(&self.keys).keys());
            }
            return;
        }
        let (id, hands) = (RegionId::of(rules, world, self.cursor.leg), (self.cursor.held, self.cursor.changes));
        let has_stirred = id == region.id && has_stirred(&from.world, world);
        let age = from.age + if has_stirred { self.keys.len() as u32 } else { 0 };
        region.has_movement |= has_stirred;
        let cell = Region::cell(
            region.grain.max(if id == region.id { 0 } else { DOOR_GRAIN }),
            &world_key,
            world,
            player,
            hands,
        );
        // A touch acts on the next frame, so it must not be taken for a state that has only come near.
        let is_touching = world.entities.iter().any(|entity| entity.state == EntityState::Item { touched: true })
            || world.progress.script.is_queued
            || world.crew.iter().any(|crewmate| crewmate.touched);
        let may_enter = params.problem.keys_to_try(rules, world, player).has(Keys::ENTER);
        let due = (is_touching, may_enter, world.progress.cutscene.cue);
        let cell = if due == Default::default() { cell } else { digest((cell, due)) };
        if region.claim(cell, if id == region.id { age } else { 0 }) {
            if **last_world != *world {
                *last_world = Arc::new(world.clone());
            }
            let mut visit = from.then(&self.keys, &self.cursor, last_world.clone());
            visit.age = if id == region.id { age } else { 0 };
            if id != region.id {
                return self.finds.exits.push((id, visit));
            }
            if region.camps.len() > 0 {
                region.camp(params, &visit);
            }
            region.enqueue(visit);
        }
    }
}
