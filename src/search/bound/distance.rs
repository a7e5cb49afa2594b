//! A lower bound on the frames from any position to the goal, across rooms and through the places on the way.
//!
//! It is a backward flood over positions, for a player who may move up to the top speeds in any direction on every
//! frame and whom no enemy harms. Anything that can move the real player otherwise has a rule here that allows at
//! least as much: being stuck, platforms, wraps, exits and warp tokens. What has no such rule counts as the goal, and
//! so does every room outside the flood's own.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::layout::{COVERED, EVERYWHERE, Layout, TOP_SPEED};
use super::surroundings::Surroundings;
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos};
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::influence::{Influence, Pending};
use crate::game::level::thing::Destination;
use crate::game::motion::UNSTICK;
use crate::game::physics::Switch;
use crate::game::player::{DEATH_FRAMES, Player, REVIVAL_FRAMES};
use crate::game::world::World;
use crate::search::context::Context;
use crate::search::meter::{Lease, Stop};
use crate::search::problem::{Leg, Place};
use crate::search::xset::{NO_ROWS, Rows, XS, XSet, YS, doublings, meets, row_at, rows_of};

const UNREACHED: u16 = u16::MAX;
const NEVER: u32 = u32::MAX / 2;
const WIDTH: usize = (XS.end - XS.start) as usize;
static ALL_ROWS: Rows = [XSet::ALL; _];

/// One room's distances on one leg.
struct Flood {
    reached: Rows,
    frames: Vec<u16>,
}

pub(in crate::search) struct Distance<'a> {
    context: &'a Context,
    /// The rooms were chosen for routes of up to this many frames.
    pub radius: u32,
    layouts: BTreeMap<RoomPos, Layout>,
    floods: FxHashMap<(Leg, RoomPos), Flood>,
    /// The floods to look at on the next frame.
    stirred: BTreeSet<(Leg, RoomPos)>,
    /// The rooms that hold a token to each room.
    token_sources: FxHashMap<RoomPos, Vec<RoomPos>>,
    /// Every distance up to this is known.
    horizon: u32,
    /// For each leg, the least that a route still needs after a respawn.
    after_respawn: Vec<u32>,
    memory: Lease<'a>,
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

impl<'a> Distance<'a> {
    pub fn new(context: &'a Context, radius: u32) -> Self {
        let (rules, problem) = (context.rules(), &context.problem);
        let mut rooms = Surroundings::new(rules, problem, &context.start.state, radius).rooms();
        rooms.retain(|&room| rules.dead_end_at(room).is_none() && !rules.room(rules.stage_at(room)).has_own_rules());
        let mut token_sources: FxHashMap<RoomPos, Vec<RoomPos>> = FxHashMap::default();
        for &room in &rooms {
            for thing in &rules.room(rules.stage_at(room)).things {
                if let Influence::Warp(to) = rules.influence(thing)
                    && let Some(to) = to.room()
                {
                    token_sources.entry(rules.level.arrival(room, to)).or_default().push(room);
                }
            }
        }
        let layout = |&room: &RoomPos| (room, Layout::new(&context.tables, room, token_sources.contains_key(&room)));
        let layouts: BTreeMap<_, _> = context.workers.map(&rooms, layout).into_iter().collect();
        let (memory, legs) = (context.meter.lease(), context.start.leg..=problem.last_leg());
        memory.add(layouts.len() * 2 * size_of::<Layout>());
        context.meter.count(layouts.len() * 1000, 0);
        let stirred = legs.flat_map(|leg| rooms.iter().map(move |&room| (leg, room))).collect();
        let (floods, after_respawn) = (FxHashMap::default(), vec![0; problem.via.len() + 1]);
        let mut distance =
            Self { context, radius, layouts, floods, stirred, token_sources, horizon: 0, after_respawn, memory };
        distance.pass_places();
        distance
    }

    /// The positions in a room that are known to lead to the goal within the horizon.
    fn reached(&self, leg: Leg, room: RoomPos) -> &Rows {
        let (rules, problem) = (self.context.rules(), &self.context.problem);
        if leg > problem.last_leg() {
            &ALL_ROWS
        } else if self.layouts.contains_key(&room) {
            self.floods.get(&(leg, room)).map_or(&NO_ROWS, |flood| &flood.reached)
        } else if problem.allows_room(room)
            && (rules.dead_end_at(room).is_none() || problem.places().any(|place| place.room == room))
        {
            &ALL_ROWS
        } else {
            &NO_ROWS
        }
    }

    /// Whoever is at the end of a leg is as near the goal as they would be on the next.
    fn pass_places(&mut self) {
        for leg in (self.context.start.leg..=self.context.problem.last_leg()).rev() {
            if let Some(Place { room, area, touching: None }) = self.context.problem.end_of(leg) {
                let rows = combined(&rows_of([area.unwrap_or(EVERYWHERE)]), self.reached(leg + 1, room), |a, b| a & b);
                self.reach(leg, room, &rows);
            }
        }
    }

    /// Marks a room and all that lead into it.
    fn stir(&mut self, leg: Leg, room: RoomPos) {
        let level = &self.context.rules().level;
        let around = Rect::new(-1, -1, 3, 3).points().map(|step| level.arrival(room, room.step(step.x, step.y)));
        let sources = around.chain(self.token_sources.get(&room).into_iter().flatten().copied());
        self.stirred.extend(sources.filter(|room| self.layouts.contains_key(room)).map(|room| (leg, room)));
        if leg > self.context.start.leg && self.context.problem.end_of(leg - 1).is_some_and(|end| end.room == room) {
            self.stirred.insert((leg - 1, room));
        }
    }

    /// Records the new positions among `rows`.
    fn reach(&mut self, leg: Leg, room: RoomPos, rows: &Rows) {
        if !self.layouts.contains_key(&room) || *rows == NO_ROWS {
            return;
        }
        let flood = self.floods.entry((leg, room)).or_insert_with(|| {
            let frames = vec![UNREACHED; WIDTH * NO_ROWS.len()];
            self.memory.add(size_of::<Flood>() * 2 + size_of_val(&frames[..]));
            Flood { reached: NO_ROWS, frames }
        });
        let mut has_grown = false;
        for ((reached, row), frames) in flood.reached.iter_mut().zip(rows).zip(flood.frames.chunks_exact_mut(WIDTH)) {
            let new = *row & !*reached;
            if !new.is_empty() {
                new.iter().for_each(|x| frames[(x - XS.start) as usize] = self.horizon as u16);
                (*reached, has_grown) = (*reached | new, true);
            }
        }
        if has_grown {
            self.stir(leg, room);
        }
    }

    /// Floods until every distance up to `horizon` is known.
    pub async fn extend(&mut self, horizon: u32) -> Result<(), Stop> {
        let context = self.context;
        while self.horizon < horizon.min(u32::from(UNREACHED) - 1) {
            context.meter.pause().await?;
            let stirred = std::mem::take(&mut self.stirred);
            let workers = context.workers.unless(stirred.len() < 4);
            let found = workers.map(&stirred, |&(leg, room)| self.one_frame_before(leg, room));
            context.meter.count(stirred.len() * 200, 0);
            self.horizon += 1;
            for ((leg, room), rows) in stirred.into_iter().zip(found) {
                rows.inspect(|rows| self.reach(leg, room, rows));
            }
            self.pass_places();
            if self.stirred.is_empty() {
                // Nothing is left to reach, so whatever has not been never will be.
                self.horizon = NEVER;
            }
        }
        let after_respawn = |leg| if context.problem.allows_deaths { self.nearest_respawn(leg) } else { NEVER };
        self.after_respawn = (0..=context.problem.last_leg()).map(after_respawn).collect();
        Ok(())
    }

    /// The positions, before wraps and exits, at which a frame can end so as to lead to a reached one.
    fn landings(&self, leg: Leg, room: RoomPos, layout: &Layout) -> Rows {
        let level = &self.context.rules().level;
        let (inside, unwrapped) = (XSet::span(IN_ROOM.x..IN_ROOM.right()), XSet::span(Wrap::X.first..Wrap::X.last + 1));
        let (past_left, past_right) = (XSet::span(XS.start..IN_ROOM.x), XSet::span(IN_ROOM.right()..XS.end));
        let mut landings = NO_ROWS;
        for dy in -1..=1 {
            let next = if dy == 0 { room } else { level.arrival(room, room.step(0, dy)) };
            let [left, here, right] = [-1, 0, 1]
                .map(|dx| self.reached(leg, if dx == 0 { next } else { level.arrival(next, next.step(dx, 0)) }));
            // Leaving by a corner, the player may stay out of range in a room that wraps, or leave one that does not.
            let is_corner = dy != 0;
            let across = |y: i32| {
                let (row, mut good) = (row_at(y), XSet::EMPTY);
                let leaving = here[row] & inside
                    | left[row].moved(-ROOM_WIDTH) & past_left
                    | right[row].moved(ROOM_WIDTH) & past_right;
                let staying = if is_corner { here[row] | leaving } else { here[row] };
                if layout.wraps.0.may {
                    good |=
                        staying & unwrapped | (staying.moved(-Wrap::X.span) | staying.moved(Wrap::X.span)) & !unwrapped;
                }
                if layout.wraps.0.may_not {
                    good |= if is_corner { staying } else { leaving };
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

    fn leads_on(&self, leg: Leg, room: RoomPos, destination: Destination) -> bool {
        let (to, area) = match destination {
            Destination::Point(to, at) => (to, Rect::sized(at, 1, 1)),
            Destination::Column(to, x) => (to, Rect { x, w: 1, ..EVERYWHERE }),
            Destination::Row(to, y) => (to, Rect { y, h: 1, ..EVERYWHERE }),
            Destination::Unknown => return false,
        };
        let to = self.context.rules().level.arrival(room, to);
        // A place may be met between the touch and the warp.
        let later = (leg..self.context.problem.last_leg())
            .take_while(|&leg| self.context.problem.via[usize::from(leg)].room == room);
        [leg].into_iter().chain(later.map(|leg| leg + 1)).any(|leg| meets(self.reached(leg, to), area))
    }

    /// The areas in which a touch may end this leg and lead on.
    fn prizes<'s>(&'s self, leg: Leg, room: RoomPos, layout: &'s Layout) -> impl Iterator<Item = Rect> + 's {
        let wanted = self.context.problem.end_of(leg).filter(|end| end.room == room).and_then(|end| end.touching);
        // The frame goes on after the touch, and may lift the player or wrap them. The next leg may end on it too.
        let leads_on = move |area: Rect| {
            let ends_too =
                self.context.problem.end_of(leg + 1).is_some_and(|end| end.room == room && end.touching.is_some());
            let may_wrap = layout.wraps.0.may || layout.wraps.1.may;
            (ends_too && leg < self.context.problem.last_leg())
                || meets(self.reached(leg + 1, room), if may_wrap { EVERYWHERE } else { area.grown(0, UNSTICK) })
        };
        layout
            .prizes
            .iter()
            .filter(move |(area, prize)| wanted == Some(*prize) && leads_on(*area))
            .map(|(area, _)| *area)
    }

    /// Undoes the parts of a frame, last first.
    fn one_frame_before(&self, leg: Leg, room: RoomPos) -> Option<Box<Rows>> {
        let layout = &self.layouts[&room];
        let avoided = self.context.problem.avoid.iter().filter(|place| place.room == room && place.touching.is_none());
        let alive = combined(&self.landings(leg, room, layout), &layout.spikes, |landing, spikes| landing & !spikes);
        let tokens = layout.tokens.iter().filter(|(_, to)| self.leads_on(leg, room, *to)).map(|(area, _)| *area);
        let touches = tokens.chain(self.prizes(leg, room, layout)).chain(layout.unbounded.iter().copied());
        let mut rows = combined(&alive, &rows_of(touches), |a, b| a | b);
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
        Some(Box::new(combined(&rows, &rows_of(avoided.filter_map(|place| place.area)), |a, b| a & !b)))
    }

    fn in_room(&self, leg: Leg, room: RoomPos) -> View<'_> {
        let frames = self.floods.get(&(leg, room)).map(|flood| &flood.frames[..]);
        let (unreached, after_respawn) = (self.horizon + 1, self.after_respawn[usize::from(leg)]);
        View { frames, unreached: if self.layouts.contains_key(&room) { unreached } else { 0 }, after_respawn }
    }

    fn nearest_respawn(&self, leg: Leg) -> u32 {
        let (rules, first) = (self.context.rules(), self.context.start.state.world.scene.respawn);
        let from = |room: RoomPos, area: Rect| {
            let Some(layout) = self.layouts.get(&room) else { return 0 };
            // On 2.2 a carrier can snap a player who has just respawned to any height.
            if area == EVERYWHERE || (layout.carry.is_some() && !rules.physics.has(Switch::RespawnResetsAim)) {
                return 0;
            }
            // What was touched on the frame of the death acts after the respawn, wherever that is in the room.
            let touched = layout.tokens.iter().map(|(area, _)| area).chain(&layout.unbounded);
            let positions = area.points().chain(touched.flat_map(|area| area.intersection(COVERED).points()));
            let view = self.in_room(leg, room);
            positions.map(|at| view.at(at)).min().unwrap_or(0)
        };
        let lit = self.layouts.iter().flat_map(|(room, layout)| layout.respawns.iter().map(|area| from(*room, *area)));
        // A checkpoint outside these rooms, or one that a script sets, is at least as far as the way to it.
        lit.fold(from(first.room, Rect::sized(first.at, 1, 1)), u32::min)
    }

    /// The fewest frames in which any route with a death in it can end.
    pub fn with_a_death(&self) -> u32 {
        u32::from(DEATH_FRAMES) + self.after_respawn.iter().skip(self.context.start.leg.into()).min().unwrap_or(&0)
    }

    pub fn view(&self, world: &World, leg: Leg) -> View<'_> {
        let view = self.in_room(leg, world.scene.room);
        let after_respawn = self.after_respawn[usize::from(leg)..].iter().copied().min().unwrap_or(0);
        match self.context.rules().pending(world) {
            Pending::Nothing | Pending::Glance if view.unreached > 0 => View { after_respawn, ..view },
            // A touched token acts wherever the player goes next, so the table does not hold for that frame.
            Pending::Item if view.unreached > 0 => View { frames: None, unreached: 0, after_respawn },
            _ => View { frames: None, unreached: 0, after_respawn: 0 },
        }
    }

    pub fn horizon(&self) -> u32 {
        self.horizon
    }
}

/// The distances that hold in one world.
#[derive(Clone, Copy)]
pub(in crate::search) struct View<'a> {
    frames: Option<&'a [u16]>,
    /// The bound wherever the flood has not come.
    unreached: u32,
    after_respawn: u32,
}

impl View<'_> {
    #[inline]
    fn at(&self, at: Point) -> u32 {
        if !COVERED.contains(at) {
            return 0;
        }
        let frames = self.frames.map_or(UNREACHED, |frames| frames[row_at(at.y) * WIDTH + (at.x - XS.start) as usize]);
        if frames == UNREACHED { self.unreached } else { frames.into() }
    }

    /// No route from this state is shorter. It does not hold for a run's very first state, which may have been given.
    #[inline]
    pub fn at_least(&self, player: &Player) -> u32 {
        if player.is_dead() {
            u32::from(player.dying) + self.after_respawn
        } else if player.reviving == REVIVAL_FRAMES {
            0
        } else {
            self.at(player.at).min(u32::from(DEATH_FRAMES) + self.after_respawn)
        }
    }

    /// The part of `positions`, at height `y`, that may be within `frames` of the goal with no death.
    #[inline]
    pub fn within(&self, positions: XSet, y: i32, frames: u32) -> XSet {
        if frames >= self.unreached || !(COVERED.y..COVERED.bottom()).contains(&y) {
            return positions;
        }
        let most = frames.min(u32::from(UNREACHED) - 1) as u16;
        let row = self.frames.map(|frames| &frames[row_at(y) * WIDTH..][..WIDTH]);
        row.map_or(XSet::EMPTY, |row| positions.where_at_most(row, most))
            | positions & !XSet::span(COVERED.x..COVERED.right())
    }
}
