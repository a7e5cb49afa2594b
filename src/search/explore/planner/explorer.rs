//! Decides which region to explore next, and carries many entry states from each to the next.
//!
//! New rooms come first, in order of time, in the chapter that has come furthest. When there are none, the effort goes
//! mostly to late rooms that have a door or a thing which nobody has come to yet. On the way to a place, the rooms near
//! it come first. No region is ever left out.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cells::{ProgressKey, RegionId, is_idle};
use super::chart::{GOAL, Ways};
use super::leads::{Promise, promise};
use super::region::{Region, SearchParams};
use super::turn::{Trinket, move_cost, take_turn};
use super::visit::Visit;
use crate::base::geometry::{Rect, RoomPos};
use crate::game::keys::Keys;
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::context::Context;
use crate::search::core::problem::Problem;

/// Regions that take their turns side by side. It does not depend on the threads, so neither does the route.
const SIDE_BY_SIDE: usize = 4;
const TURN: usize = 8000;
/// A region gives way to no more than this many later ones that have leads.
const MOST_DEFERENCE: u64 = 6;
/// A lead counts for less after each stretch of this much work.
const FADING: u64 = 400_000;
/// Rooms this far from a place to reach all count as equally far.
const REMOTEST: u64 = 5;
/// The rooms from its checkpoint within which a route is first looked for with a death in mind, and later.
const CHECKPOINT_REACH: [i32; 2] = [0, 3];

struct Slot {
    region: Region,
    /// The doors between it and the best route.
    detour: u32,
    promise: Promise,
    /// How much of it had been reached when that was last judged.
    judged_at: (usize, usize, bool),
    bytes: usize,
}

struct Volume {
    chapter: ProgressKey,
    /// The changes of story that led here.
    depth: u32,
    /// The work since any chapter last came further.
    work: u64,
    /// Its slots, in the order of discovery.
    slots: Vec<usize>,
}

pub(crate) struct Explorer<'a> {
    params: SearchParams<'a>,
    slots: Vec<Slot>,
    by_id: FxHashMap<RegionId, usize>,
    /// Furthest first.
    volumes: Vec<Volume>,
    /// Each one that has been taken, in the order of discovery.
    pub trinkets: Vec<Trinket>,
    has_arrived: bool,
    memory: Lease,
}

/// Whether a room is in the Final Level's void, which has no end, and is next to nothing that a route could want.
fn is_astray(params: SearchParams, room: RoomPos) -> bool {
    let level = &params.context.rules().level;
    let is_real = |room: RoomPos| level.room(room).is_some_and(|it| it.position == room);
    let is_wanted = |room: RoomPos| is_real(room) || params.problem.places().any(|place| place.room == room);
    !Rect::new(-1, -1, 3, 3).points().any(|step| is_wanted(room.step(step.x, step.y)))
}

/// As the crow flies, round the map's edges too.
fn rooms_between(params: SearchParams, from: RoomPos, to: RoomPos) -> u64 {
    let (columns, rows) = params.context.rules().level.map_size.unwrap_or_default();
    let steps = |a: i32, b: i32, side: i32| a.abs_diff(b).min((side - (a - b).abs()).unsigned_abs());
    steps(from.x, to.x, columns).max(steps(from.y, to.y, rows)).into()
}

impl<'a> Explorer<'a> {
    pub fn new(context: &'a Context, problem: &'a Problem, records_moves: bool) -> Self {
        let params = SearchParams {
            context,
            problem,
            records_moves,
            checkpoint_reach: CHECKPOINT_REACH[usize::from(records_moves)],
        };
        let (slots, by_id, volumes) = Default::default();
        let mut explorer = Self {
            params,
            slots,
            by_id,
            volumes,
            trinkets: Vec::new(),
            has_arrived: false,
            memory: context.budget.lease(),
        };
        let start = &context.start;
        let slot = explorer.slot(RegionId::of(context.rules(), &start.state.world, start.leg), None);
        explorer.slots[slot].region.enter(params, Visit::start(start), 0);
        explorer
    }

    pub fn params(&self) -> SearchParams<'a> {
        self.params
    }

    fn slot(&mut self, id: RegionId, source: Option<usize>) -> usize {
        let detour = source.map_or(0, |source| self.slots[source].detour + 1);
        if let Some(&index) = self.by_id.get(&id) {
            self.slots[index].detour = self.slots[index].detour.min(detour);
            return index;
        }
        let (index, volume_of) = (self.slots.len(), |chapter| self.volumes.iter().position(|it| it.chapter == chapter));
        if let Some(volume) = volume_of(id.chapter) {
            self.volumes[volume].slots.push(index);
        } else {
            let before = source.and_then(|source| volume_of(self.slots[source].region.id.chapter));
            let depth = before.map_or(0, |before| self.volumes[before].depth + 1);
            self.volumes.push(Volume { chapter: id.chapter, depth, work: 0, slots: vec![index] });
            // In the main game a place is best reached without the story, and a finish only through it.
            let shuns_story =
                |leg| self.params.context.rules().level.has_story && self.params.problem.end_of(leg).is_some();
            self.volumes.sort_by_key(|&Volume { chapter: ProgressKey { leg, crew, .. }, depth, .. }| {
                Reverse(if shuns_story(leg) { (leg, 0, !depth) } else { (leg, crew, depth) })
            });
            if self.volumes[0].chapter == id.chapter {
                self.volumes.iter_mut().for_each(|volume| volume.work = 0);
            }
        }
        source.into_iter().for_each(|source| self.slots[source].region.has_led_on = true);
        self.slots.push(Slot {
            region: Region::new(id),
            detour,
            promise: Promise::Lead,
            judged_at: Default::default(),
            bytes: 0,
        });
        self.by_id.insert(id, index);
        index
    }

    /// The regions of a chapter that most deserve a turn.
    fn most_promising(&self, volume: &Volume) -> Vec<usize> {
        let (mut later_leads, mut claims) = (0, Vec::new());
        let end = self.params.problem.end_of(volume.chapter.leg);
        for &index in volume.slots.iter().rev() {
            let Slot { region, promise, .. } = &self.slots[index];
            later_leads += u64::from(*promise == Promise::Lead);
            let doubt = (*promise as u64 + region.work / FADING).min(Promise::None as u64);
            let doubt = doubt * if region.has_movement { 1 } else { 3 };
            let claim = match (region.next_time(), end) {
                _ if region.is_exhausted() => continue,
                (_, Some(end)) => {
                    let remoteness = (1 + rooms_between(self.params, region.id.room, end.room)).min(REMOTEST).pow(2);
                    let is_fresh = region.grain == 0 && region.next_time().is_some();
                    (true, (region.work + TURN as u64) * if is_fresh { 1 } else { doubt } * remoteness)
                }
                (Some(time), None) if region.grain == 0 => (false, u64::from(time)),
                _ => (true, (region.work + TURN as u64) * doubt * (1 + later_leads.min(MOST_DEFERENCE))),
            };
            claims.push((claim, index));
        }
        claims.sort_unstable();
        let Some(&((is_refining, least), _)) = claims.first() else { return Vec::new() };
        let is_close = |&&((refines, claim), _): &&((bool, u64), usize)| {
            refines == is_refining && (!refines || claim <= 4 * least)
        };
        claims.iter().take(SIDE_BY_SIDE).take_while(is_close).map(|(_, index)| *index).collect()
    }

    async fn take_turns(&mut self, chosen: &[usize]) -> Result<(), Stop> {
        let (params, context) = (self.params, self.params.context);
        self.make_room();
        context.budget.pause().await?;
        let mut chosen = chosen.to_vec();
        chosen.sort_unstable();
        let (mut rest, mut passed, mut slots) = (self.slots.iter_mut(), 0, Vec::new());
        for index in chosen {
            slots.extend(rest.nth(index - std::mem::replace(&mut passed, index + 1)).map(|slot| (index, slot)));
        }
        let turns = context.map(slots, |(index, slot)| {
            let finds = take_turn(&mut slot.region, params, TURN);
            let Slot { region, promise: known, judged_at, .. } = slot;
            let is_first_search = region.grain == 0 && region.next_time().is_some();
            let now = (region.trodden.len() + region.left_from.len(), region.taken.len(), region.has_led_on);
            if *known != Promise::None && !is_first_search && std::mem::replace(judged_at, now) != now {
                *known = promise(params, region);
            }
            (index, finds)
        });
        for (source, finds) in turns {
            let grain = self.slots[source].region.grain;
            self.has_arrived |= finds.route.is_some();
            for trinket in finds.trinkets {
                let is_new = self.trinkets.iter().all(|known| known.number != trinket.number);
                self.trinkets.extend(is_new.then_some(trinket));
                self.slots[source].region.taken.extend(is_new.then_some(trinket.number));
            }
            for (id, visit) in finds.exits.into_iter().filter(|(id, _)| !is_astray(params, id.room)) {
                let slot = self.slot(id, Some(source));
                self.slots[slot].region.enter(params, visit, grain);
            }
            if let Some(route) = finds.route.filter(|route| context.best().is_none_or(|best| route.len() < best.len()))
            {
                context.offer(&route);
            }
            self.count_bytes(source);
        }
        Ok(())
    }

    fn count_bytes(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        let old = std::mem::replace(&mut slot.bytes, slot.region.bytes());
        self.memory.set(self.memory.bytes() + slot.bytes - old);
    }

    /// When memory is short, the chapters that have been left behind give up their searches, and then the rest.
    fn make_room(&mut self) {
        let is_short = |explorer: &Self| explorer.params.context.budget.spare_bytes() < explorer.memory.bytes() / 2;
        if is_short(self) {
            let goal = self.memory.bytes() / 2;
            for index in self.volumes.iter().rev().flat_map(|volume| volume.slots.clone()).collect::<Vec<_>>() {
                if self.memory.bytes() > goal {
                    self.slots[index].region.shrink();
                    self.count_bytes(index);
                }
            }
        }
    }

    /// Explores until there is a route, from whatever source, or nothing is left to try.
    pub async fn find_a_route(mut self) -> Result<(), Stop> {
        self.explore_until(|explorer| explorer.params.context.best().is_some()).await
    }

    /// Explores until the goal and this many trinkets have each been reached.
    pub async fn find_trinkets(&mut self, count: usize) -> Result<(), Stop> {
        self.explore_until(|explorer| explorer.has_arrived && explorer.trinkets.len() >= count).await
    }

    async fn explore_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<(), Stop> {
        while !is_done(self) {
            let mut order: Vec<usize> = (0..self.volumes.len()).collect();
            order.sort_by_key(|&rank| (self.volumes[rank].work + 50 * TURN as u64) * (rank as u64 + 1).pow(2));
            let mut choices = order.into_iter().map(|rank| (rank, self.most_promising(&self.volumes[rank])));
            let Some((rank, chosen)) = choices.find(|(_, chosen)| !chosen.is_empty()) else { break };
            self.volumes[rank].work += (chosen.len() * TURN) as u64;
            self.take_turns(&chosen).await?;
        }
        Ok(())
    }

    /// Adds a route's own moves to the map, and a few of its states to each region that it passes.
    fn follow(&mut self, route: &[Keys]) {
        let (params, context, rules) = (self.params, self.params.context, self.params.context.rules());
        self.slots.iter_mut().for_each(|slot| slot.detour = u32::MAX / 2);
        let (mut cursor, mut visit) = (context.start.clone(), Visit::start(&context.start));
        let mut slot = self.slot(RegionId::of(rules, &cursor.state.world, cursor.leg), None);
        let mut last =
            (params.world_key(&cursor.state.world, cursor.leg).cell(&cursor.state.player), cursor.state.player.at, 0);
        for (frame, &keys) in (1..).zip(route) {
            let was_dead = cursor.state.player.is_dead();
            cursor.play(rules, params.problem, keys);
            let (world, player) = (&cursor.state.world, &cursor.state.player);
            let (is_idle, has_died) = (is_idle(world, player), player.is_dead() && !was_dead);
            let cell = if frame == route.len() { GOAL } else { params.world_key(world, cursor.leg).cell(player) };
            if cell != last.0 && (!is_idle || has_died || cell == GOAL) {
                self.slots[slot].region.record(last.0, cell, move_cost(last.1, player.at, frame - last.2));
                last = (cell, player.at, frame);
            }
            let id = RegionId::of(rules, world, cursor.leg);
            if !is_idle && cell != GOAL && (id != self.slots[slot].region.id || frame >= visit.time as usize + 40) {
                visit = visit.then(&route[visit.time as usize..frame], &cursor, Arc::new(world.clone()));
                slot = self.slot(id, None);
                self.slots[slot].region.enter(params, visit.clone(), 0);
            }
        }
        context.budget.count(2 * route.len(), 0);
    }

    /// Explores every region along a route coarsely, and then does this much more work, further out in each round.
    pub async fn map_along(&mut self, route: &[Keys], round: u32, work: u64) -> Result<(), Stop> {
        self.follow(route);
        let mut work_left = work as i64;
        loop {
            let claim = |(index, Slot { region, detour, .. }): (usize, &Slot)| {
                let is_fresh = region.grain == 0 && region.next_time().is_some();
                let doubt = (1 + 4 * u64::from(*detour)) * if region.has_movement { 1 } else { 6 };
                let is_wanted = *detour <= round / 2 + u32::from(round > 0) && !region.is_exhausted();
                is_wanted.then(|| (if is_fresh && *detour == 0 { 0 } else { (region.work + 1) * doubt }, index))
            };
            let mut claims: Vec<(u64, usize)> = self.slots.iter().enumerate().filter_map(claim).collect();
            claims.retain(|(claim, _)| *claim == 0 || work_left > 0);
            claims.sort_unstable();
            claims.truncate(SIDE_BY_SIDE);
            if claims.is_empty() {
                return Ok(());
            }
            work_left -= (claims.iter().filter(|(claim, _)| *claim > 0).count() * TURN) as i64;
            self.take_turns(&claims.iter().map(|(_, index)| *index).collect::<Vec<_>>()).await?;
        }
    }

    pub async fn ways(&self) -> Result<Ways, Stop> {
        let (budget, moves) = (&self.params.context.budget, self.slots.iter().map(|slot| &slot.region.moves));
        budget.count(moves.clone().map(|moves| moves.len()).sum(), 0);
        budget.pause().await?;
        Ok(Ways::new(moves))
    }
}
