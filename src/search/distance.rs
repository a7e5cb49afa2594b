//! A lower bound on the frames from any position to the goal, across rooms.
//!
//! It is a backward flood over positions, for a player who may move up to the top speeds in any direction on every
//! frame and whom no enemy harms. Anything that can move the real player otherwise has a rule here that allows at
//! least as much: being stuck, platforms, wraps, exits and warp tokens.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Search;
use super::budget::Stop;
use super::layout::{Layout, NO_ROWS, Rows, rows_of};
use super::terrain::{Terrain, YS};
use super::xset::{XS, XSet, doublings};
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos};
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::frame::UNSTICK;
use crate::game::level::thing::{Destination, Mount, Thing};
use crate::game::physics::Switch;
use crate::game::player::{DEATH_FRAMES, Player, REVIVAL_FRAMES};
use crate::game::world::{EntityState, Respawn, World};

pub(super) const TOP_SPEED: Point = Point::new(6, 10);
const UNREACHED: u16 = u16::MAX;
const WIDTH: usize = (XS.end - XS.start) as usize;
/// The positions whose every move stays on the tables.
pub(super) const COVERED: Rect = IN_ROOM.grown(3, 3);

struct Flood {
    layout: Layout,
    reached: Rows,
    frames: Vec<u16>,
}

#[derive(Default)]
pub(super) struct Distance {
    floods: FxHashMap<RoomPos, Flood>,
    /// The rooms to look at on the next frame.
    stirred: BTreeSet<RoomPos>,
    /// The rooms that hold a token to each room.
    token_sources: FxHashMap<RoomPos, Vec<RoomPos>>,
    /// Every distance up to this is known.
    horizon: u32,
    /// The least that a route with a death in it still needs after the respawn.
    after_respawn: u32,
}

/// The rows within `reach` above or below a set row.
fn heightened(mut rows: Rows, reach: i32) -> Rows {
    for step in doublings(reach).map(|step| step as usize).take_while(|&step| step < NO_ROWS.len()) {
        (0..rows.len() - step).for_each(|row| rows[row] |= rows[row + step]);
        (step..rows.len()).rev().for_each(|row| rows[row] |= rows[row - step]);
    }
    rows
}

fn combined(a: &Rows, b: &Rows, combine: impl Fn(XSet, XSet) -> XSet) -> Rows {
    std::array::from_fn(|row| combine(a[row], b[row]))
}

/// The positions from which one move, across and then down, can end in `ends`. Either part may be blocked.
fn before_move(ends: &Rows, free: &Rows, reach: Point) -> Rows {
    let turned = combined(ends, &heightened(combined(ends, free, |a, b| a & b), reach.y), |a, b| a | b);
    combined(&turned, free, |row, free| if row.is_empty() { row } else { row | (row & free).widened(reach.x) })
}

impl Distance {
    pub fn new(search: &Search) -> Self {
        let (rules, goal) = (search.rules, search.problem.goal);
        let mut distance = Self::default();
        let mut seeds = vec![goal.room];
        for room in rules.level.rooms().filter(|room| search.problem.allows_room(room.position)) {
            for thing in &room.things {
                if let Thing::WarpToken { to, .. } = thing
                    && let Some(to) = to.room()
                {
                    distance
                        .token_sources
                        .entry(rules.level.arrival(room.position, to))
                        .or_default()
                        .push(room.position);
                }
                seeds.extend(Layout::escapes_the_tables(thing).then_some(room.position));
            }
        }
        if goal.touching.is_none() {
            distance.open(search, goal.room);
            let area = goal.area.unwrap_or(Rect::spanning(XS.start, YS.start, XS.end, YS.end));
            distance.reach(goal.room, &rows_of([area]));
        }
        seeds.into_iter().for_each(|room| distance.stir(search, room));
        distance
    }

    fn open(&mut self, search: &Search, room: RoomPos) {
        let is_token_target = self.token_sources.contains_key(&room);
        self.floods.entry(room).or_insert_with(|| {
            let frames = vec![UNREACHED; WIDTH * NO_ROWS.len()];
            search.meter.hold(size_of::<Flood>() * 2 + size_of_val(&frames[..]));
            Flood { layout: Layout::new(search, room, is_token_target), reached: NO_ROWS, frames }
        });
    }

    /// Marks a room and all that lead into it.
    fn stir(&mut self, search: &Search, room: RoomPos) {
        let level = &search.rules.level;
        let around = Rect::new(-1, -1, 3, 3).points().map(|step| level.arrival(room, room.step(step.x, step.y)));
        let is_playable = |room: &RoomPos| {
            search.problem.allows_room(*room) && level.room(*room).is_some_and(|room| room.unmodelled.is_none())
        };
        self.stirred
            .extend(around.chain(self.token_sources.get(&room).into_iter().flatten().copied()).filter(is_playable));
    }

    /// Records the new positions among `rows`, and says whether there were any.
    fn reach(&mut self, room: RoomPos, rows: &Rows) -> bool {
        let Some(flood) = self.floods.get_mut(&room) else { return false };
        let mut has_grown = false;
        for ((reached, row), frames) in flood.reached.iter_mut().zip(rows).zip(flood.frames.chunks_exact_mut(WIDTH)) {
            let new = *row & !*reached;
            if !new.is_empty() {
                new.iter().for_each(|x| frames[(x - XS.start) as usize] = self.horizon as u16);
                (*reached, has_grown) = (*reached | new, true);
            }
        }
        has_grown
    }

    /// Floods until every distance up to `horizon` is known.
    pub fn extend(&mut self, search: &Search, horizon: u32, respawn: Respawn) -> Result<(), Stop> {
        while self.horizon < horizon.min(u32::from(UNREACHED) - 1) {
            search.meter.check_between_frames()?;
            let rooms: Vec<RoomPos> = std::mem::take(&mut self.stirred).into_iter().collect();
            rooms.iter().for_each(|&room| self.open(search, room));
            let found: Vec<Option<Box<Rows>>> =
                rooms.par_iter().with_min_len(4).map(|&room| self.one_frame_before(search, room)).collect();
            search.meter.count(rooms.len() * 100, 0);
            self.horizon += 1;
            for (room, rows) in rooms.into_iter().zip(found) {
                if rows.is_some_and(|rows| self.reach(room, &rows)) {
                    self.stir(search, room);
                }
            }
            if self.stirred.is_empty() {
                // Nothing is left to reach, so whatever has not been never will be.
                self.horizon = u32::MAX / 2;
            }
        }
        self.after_respawn =
            if search.problem.allows_deaths { self.nearest_respawn(search, respawn) } else { u32::MAX / 2 };
        Ok(())
    }

    fn reached(&self, room: RoomPos) -> &Rows {
        self.floods.get(&room).map_or(&NO_ROWS, |flood| &flood.reached)
    }

    /// The positions, before wraps and exits, at which a frame can end so as to lead to a reached one.
    fn landings(&self, search: &Search, room: RoomPos, layout: &Layout) -> Rows {
        let level = &search.rules.level;
        let (inside, unwrapped) = (XSet::span(IN_ROOM.x..IN_ROOM.right()), XSet::span(Wrap::X.first..Wrap::X.last + 1));
        let mut landings = NO_ROWS;
        for dy in -1..=1 {
            let next = if dy == 0 { room } else { level.arrival(room, room.step(0, dy)) };
            let [left, here, right] =
                [-1, 0, 1].map(|dx| self.reached(if dx == 0 { next } else { level.arrival(next, next.step(dx, 0)) }));
            // Leaving by a corner, the player may stay out of range in a room that wraps, or leave one that does not.
            let is_corner = dy != 0;
            let across = |y: i32| {
                let (row, mut good) = (Terrain::row(y), XSet::EMPTY);
                let leaving = |good: XSet| {
                    good & inside
                        | left[row].moved(-ROOM_WIDTH) & XSet::span(XS.start..IN_ROOM.x)
                        | right[row].moved(ROOM_WIDTH) & XSet::span(IN_ROOM.right()..XS.end)
                };
                let staying = if is_corner { here[row] | leaving(here[row]) } else { here[row] };
                if layout.wraps.0.may {
                    good |=
                        staying & unwrapped | (staying.moved(-Wrap::X.span) | staying.moved(Wrap::X.span)) & !unwrapped;
                }
                if layout.wraps.0.may_not {
                    good |= if is_corner { staying } else { leaving(here[row]) };
                }
                good
            };
            for (y, landing) in YS.zip(&mut landings) {
                let side = i32::from(y >= IN_ROOM.bottom()) - i32::from(y < IN_ROOM.y);
                if layout.wraps.1.may && dy == 0 {
                    *landing |= across(Wrap::Y.apply(y));
                }
                if layout.wraps.1.may_not && dy == side {
                    *landing |= across(y - dy * ROOM_HEIGHT);
                }
            }
        }
        landings
    }

    fn leads_on(&self, search: &Search, room: RoomPos, destination: Destination) -> bool {
        let Some(to) = destination.room() else { return false };
        let reached = self.reached(search.rules.level.arrival(room, to));
        let row = |y: i32| reached.get(Terrain::row(y)).copied().unwrap_or_default();
        match destination {
            Destination::Point(_, at) => row(at.y).contains(at.x),
            Destination::Column(_, x) => reached.iter().any(|row| row.contains(x)),
            Destination::Row(_, y) => !row(y).is_empty(),
            Destination::Unknown => false,
        }
    }

    /// Undoes the parts of a frame, last first.
    fn one_frame_before(&self, search: &Search, room: RoomPos) -> Option<Box<Rows>> {
        let layout = &self.floods[&room].layout;
        let alive = combined(&self.landings(search, room, layout), &layout.spikes, |landing, spikes| landing & !spikes);
        let tokens = layout.tokens.iter().filter(|(_, to)| self.leads_on(search, room, *to)).map(|(area, _)| *area);
        let mut rows = combined(&alive, &rows_of(tokens.chain(layout.shortcuts.iter().copied())), |a, b| a | b);
        if rows == NO_ROWS {
            return None;
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let lifted = [-UNSTICK, UNSTICK]
                .map(|dy| alive.get(index.wrapping_add_signed(dy as isize)).copied().unwrap_or_default());
            *row |= layout.maybe_stuck[index] & (lifted[0] | lifted[1]);
        }
        rows = before_move(&rows, &layout.free, TOP_SPEED);
        if let Some((zone, reach)) = &layout.carry {
            rows =
                combined(&rows, &combined(zone, &before_move(&rows, &layout.free, *reach), |a, b| a & b), |a, b| a | b);
        }
        if let Some((zone, reach)) = &layout.push {
            rows = combined(&rows, &combined(zone, &heightened(rows, *reach), |a, b| a & b), |a, b| a | b);
        }
        Some(Box::new(rows))
    }

    fn frames_from(&self, room: RoomPos, at: Point) -> u32 {
        if !COVERED.contains(at) {
            return 0;
        }
        let frames = self
            .floods
            .get(&room)
            .map_or(UNREACHED, |flood| flood.frames[Terrain::row(at.y) * WIDTH + (at.x - XS.start) as usize]);
        if frames == UNREACHED { self.horizon + 1 } else { frames.into() }
    }

    fn nearest_respawn(&self, search: &Search, respawn: Respawn) -> u32 {
        let rules = search.rules;
        let from = |room: RoomPos, x: i32, heights: std::ops::Range<i32>| {
            // On 2.2 a carrier can snap a player who has just respawned to any height.
            if rules.stage(rules.stage_at(room)).has_carriers && !rules.physics.has(Switch::RespawnResetsAim) {
                return 0;
            }
            heights.map(|y| self.frames_from(room, Point::new(x, y))).min().unwrap_or(0)
        };
        let rooms = rules
            .level
            .rooms()
            .map(|room| (room.position, room))
            .filter(|(position, _)| search.problem.allows_room(*position));
        let checkpoints = rooms.flat_map(|(position, room)| {
            room.things.iter().filter_map(move |thing| match thing {
                Thing::Checkpoint { at, mount: Some(Mount::Floor | Mount::Ceiling), .. } => {
                    Some(from(position, at.x - 4, at.y - 8..at.y))
                }
                Thing::Checkpoint { .. } => Some(0),
                _ => None,
            })
        });
        checkpoints.fold(from(respawn.room, respawn.at.x, respawn.at.y..respawn.at.y + 1), u32::min)
    }

    /// The fewest frames in which any route with a death in it can end.
    pub fn with_a_death(&self) -> u32 {
        u32::from(DEATH_FRAMES) + self.after_respawn
    }

    /// A touched token acts wherever the player goes next, so the table does not hold for that frame.
    fn holds_in(&self, world: &World) -> bool {
        self.token_sources.is_empty()
            || !world.entities.iter().any(|entity| entity.state == EntityState::Item { touched: true })
    }

    /// No route from this state is shorter. It does not hold for a run's very first state, which may have been given.
    #[inline]
    pub fn at_least(&self, world: &World, player: &Player) -> u32 {
        if player.is_dead() {
            u32::from(player.dying) + self.after_respawn
        } else if !self.holds_in(world) || player.reviving == REVIVAL_FRAMES {
            0
        } else {
            self.frames_from(world.scene.room, player.at).min(self.with_a_death())
        }
    }

    /// The positions at height `y` that may be within `frames` of the goal, with no death.
    pub fn within(&self, world: &World, y: i32, frames: u32) -> XSet {
        if frames > self.horizon || !(COVERED.y..COVERED.bottom()).contains(&y) || !self.holds_in(world) {
            return XSet::ALL;
        }
        let row = self.floods.get(&world.scene.room).map(|flood| &flood.frames[Terrain::row(y) * WIDTH..][..WIDTH]);
        let most = frames.min(u32::from(UNREACHED) - 1) as u16;
        row.map_or(XSet::EMPTY, |row| XSet::from_fn(|x| row[(x - XS.start) as usize] <= most))
            | !XSet::span(COVERED.x..COVERED.right())
    }

    pub fn horizon(&self) -> u32 {
        self.horizon
    }
}
