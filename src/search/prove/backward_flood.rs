//! A flood backwards from the end of a leg, across rooms and through the places before it.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entries::RoomChange;
use super::lookup::{Frames, NEVER, Table};
use super::respawns::Respawns;
use super::room_set::RoomSet;
use crate::base::geometry::{Rect, RoomPos};
use crate::base::parallel;
use crate::game::level::thing::Destination;
use crate::game::world::World;
use crate::search::core::budget::Lease;
use crate::search::core::context::Context;
use crate::search::core::problem::{Leg, Waypoint};
use crate::search::core::xset::{Rows, XSet, add, filled, meets, rows_of};
use crate::search::rooms::doors::Outlet;
use crate::search::rooms::edges::before_exits;
use crate::search::rooms::layout::{COVERED, EVERYWHERE, landing};
use crate::search::rooms::moves::{ByPhase, Phases, Wavefront, rows_by_phase};

static ALL_ROWS: Rows = [XSet::ALL; _];

/// One room's distances on one leg.
struct RoomDistances {
    front: Wavefront,
    frames: Vec<Frames>,
}

pub(super) struct BackwardFlood {
    context: Arc<Context>,
    rooms: Arc<RoomSet>,
    pub phases: Phases,
    /// The goal is the end of the last of these.
    pub legs: RangeInclusive<Leg>,
    /// The horizon at which the flood first came to each tower, and to each doorway that one leads to.
    first_reached: FxHashMap<(Leg, RoomPos), u32>,
    doorways_reached: FxHashMap<(Leg, RoomPos, Rect), u32>,
    floods: FxHashMap<(Leg, RoomPos), RoomDistances>,
    /// For some doors, the horizons at which the flood does not go through.
    waits: FxHashMap<RoomChange, Range<u32>>,
    /// The floods to look at on the next frame.
    pub active: BTreeSet<(Leg, RoomPos)>,
    /// Where a route that ends on entering the goal's room must enter it.
    doorway: Box<Rows>,
    /// Every distance up to this is known.
    pub horizon: u32,
    pub work: u64,
    memory: Lease,
}

impl BackwardFlood {
    pub fn new(context: &Arc<Context>, rooms: &Arc<RoomSet>, phases: Phases, legs: RangeInclusive<Leg>) -> Self {
        let doorway = context.problem.end_of(context.problem.last_leg()).and_then(|end| end.area);
        let mut flood = Self {
            context: context.clone(),
            rooms: rooms.clone(),
            phases,
            first_reached: FxHashMap::default(),
            doorways_reached: FxHashMap::default(),
            floods: FxHashMap::default(),
            waits: FxHashMap::default(),
            active: legs.clone().flat_map(|leg| rooms.layouts.keys().map(move |&room| (leg, room))).collect(),
            legs,
            doorway: Box::new(rows_of([doorway.unwrap_or(EVERYWHERE)])),
            horizon: 0,
            work: 0,
            memory: context.budget.lease(),
        };
        flood.pass_places();
        flood.open_towers();
        flood
    }

    /// Starts again, with one more door to wait at.
    pub fn wait_at(&mut self, door: RoomChange, horizons: Range<u32>) {
        self.waits.insert(door, horizons);
        let waits = std::mem::take(&mut self.waits);
        *self = Self { waits, ..Self::new(&self.context, &self.rooms, self.phases, self.legs.clone()) };
    }

    /// The positions in a room that the last frame found to lead to the goal.
    fn fresh(&self, leg: Leg, room: RoomPos, phase: usize) -> Option<&Rows> {
        let (loaded, problem) = (self.context.loaded(), &self.context.problem);
        let is_a_place = || problem.places().any(|place| place.room == room);
        let is_the_goal = match (leg > *self.legs.end(), self.rooms.layouts.contains_key(&room)) {
            (false, true) => return self.floods.get(&(leg, room))?.front.fresh[phase].as_deref(),
            (true, _) => true,
            (false, false) if self.rooms.towers.contains_key(&room) && problem.may_enter(loaded, room) => {
                return (self.first_reached.get(&(leg, room)) == Some(&self.horizon)).then_some(&ALL_ROWS);
            }
            (false, false) => problem.may_enter(loaded, room) && (loaded.dead_end_at(room).is_none() || is_a_place()),
        };
        let rows = if problem.ends_on_entering(room) { &*self.doorway } else { &ALL_ROWS };
        (is_the_goal && self.horizon == 0).then_some(rows)
    }

    /// The positions past a door that the flood may now go back from.
    fn fresh_past(&self, leg: Leg, door @ (_, room): RoomChange, phase: usize) -> Option<&Rows> {
        match self.waits.get(&door).zip(self.floods.get(&(leg, room))) {
            Some((wait, _)) if wait.contains(&self.horizon) => None,
            Some((wait, flood)) if wait.end == self.horizon => Some(&flood.front.reached[phase]),
            _ => self.fresh(leg, room, phase),
        }
    }

    /// Goes on from each door whose wait is over. Returns whether some other's is not.
    fn open_doors(&mut self) -> bool {
        let opened = self.waits.iter().filter(|(_, wait)| wait.end == self.horizon).map(|((room, _), _)| *room);
        let opened = opened.filter(|room| self.rooms.layouts.contains_key(room));
        self.active.extend(opened.flat_map(|room| self.legs.clone().map(move |leg| (leg, room))));
        self.waits.values().any(|wait| wait.end > self.horizon)
    }

    /// The least distance beyond a way out of a tower, if the flood has come there.
    fn beyond(&self, leg: Leg, outlet: Outlet) -> Option<u32> {
        let Some((room, area)) = outlet.filter(|(room, _)| self.rooms.layouts.contains_key(room)) else {
            return outlet
                .is_none_or(|(room, _)| self.context.problem.may_enter(self.context.loaded(), room))
                .then_some(0);
        };
        self.doorways_reached.get(&(leg, room, area)).copied()
    }

    /// Starts the flood at the doors of each tower that can be climbed to the goal within the horizon. Returns whether
    /// some other tower will be, however the flood goes.
    fn open_towers(&mut self) -> bool {
        let (mut is_waiting, legs) = (false, self.legs.clone());
        let towers: Vec<_> = legs.flat_map(|leg| self.rooms.towers.keys().map(move |&room| (leg, room))).collect();
        for &(leg, tower) in &towers {
            for (room, area) in self.rooms.towers[&tower].doorways() {
                if (0..self.phases.0).filter_map(|phase| self.fresh(leg, room, phase)).any(|rows| meets(rows, area)) {
                    self.doorways_reached.entry((leg, room, area)).or_insert(self.horizon);
                }
            }
        }
        for (leg, room) in towers.into_iter().filter(|key| !self.first_reached.contains_key(key)).collect::<Vec<_>>() {
            let ways = self.rooms.towers[&room].ways_on(self.rooms.towers[&room].first_camera());
            match ways.filter_map(|(outlet, frames)| Some(frames + self.beyond(leg, outlet)?)).min() {
                Some(frames) if frames <= self.horizon => {
                    self.first_reached.insert((leg, room), self.horizon);
                    self.activate(leg, room, true);
                }
                later => is_waiting |= later.is_some(),
            }
        }
        is_waiting
    }

    /// The fewest frames that a player in a tower still needs.
    pub fn in_a_tower(&self, world: &World, leg: Leg) -> Option<u32> {
        let tower_bound = self
            .rooms
            .towers
            .get(&world.scene.room)
            .filter(|_| world.is_only_scrolling() && self.rooms.holds_for(world))?;
        let beyond = |outlet| self.beyond(leg, outlet).unwrap_or(self.horizon);
        tower_bound.ways_on(world.scene.camera.y.into()).map(|(outlet, frames)| frames + beyond(outlet)).min()
    }

    /// Whoever is at the end of a leg is as near the goal as they would be on the next.
    fn pass_places(&mut self) {
        for leg in self.legs.clone().rev() {
            if let Some(Waypoint { room, area, touching: None }) = self.context.problem.end_of(leg) {
                let (area, mut found) = (rows_of([area.unwrap_or(EVERYWHERE)]), vec![None; self.phases.0]);
                for (phase, found) in found.iter_mut().enumerate() {
                    self.fresh(leg + 1, room, phase).inspect(|rows| add(found, rows, |row| area[row]));
                }
                self.reach(leg, room, &found);
            }
        }
    }

    /// Marks a room, and all that lead into its fresh positions.
    fn activate(&mut self, leg: Leg, room: RoomPos, is_at_an_edge: bool) {
        let (level, steps) =
            (&self.context.loaded().level, Rect::new(0, 0, 1, 1).grown(is_at_an_edge.into(), is_at_an_edge.into()));
        let around = steps.points().map(|step| level.arrival(room, room.step(step.x, step.y)));
        let sources = around.chain(self.rooms.token_sources.get(&room).into_iter().flatten().copied());
        let sources: Vec<_> = sources.filter(|room| self.rooms.layouts.contains_key(room)).collect();
        for source in sources {
            let earlier = (*self.legs.start()..leg)
                .rev()
                .take_while(|&leg| self.context.problem.via[usize::from(leg)].room == source);
            self.active.extend([leg].into_iter().chain(earlier).map(|leg| (leg, source)));
        }
    }

    /// Records the new positions among `found`.
    fn reach(&mut self, leg: Leg, room: RoomPos, found: &ByPhase) {
        if !self.rooms.layouts.contains_key(&room) || found.iter().all(Option::is_none) {
            return;
        }
        let phases = self.phases;
        let flood = self.floods.entry((leg, room)).or_insert_with(|| {
            let frames: Vec<_> = (0..phases.0).map(|phase| Frames::new(phases.is_tabled(phase))).collect();
            self.memory.add(2 * phases.0 * size_of::<Rows>() + frames.iter().map(Frames::bytes).sum::<usize>());
            RoomDistances { front: Wavefront::new(phases), frames }
        });
        let (inland, mut has_grown, mut is_at_an_edge) = (rows_of([COVERED.grown(-24, -24)]), false, false);
        for (phase, row, positions) in rows_by_phase(found) {
            let new = flood.front.add(phase, row, positions);
            if !new.is_empty() {
                flood.frames[phase].set(row, new, self.horizon as u16);
                (has_grown, is_at_an_edge) = (true, is_at_an_edge || !(new & !inland[row]).is_empty());
            }
        }
        if has_grown {
            self.activate(leg, room, is_at_an_edge);
        }
    }

    /// Floods one frame further. Returns whether it will go on later, even if no room is active now.
    pub fn step(&mut self, respawns: &Respawns) -> bool {
        let active = std::mem::take(&mut self.active);
        let is_large = self.context.is_parallel && active.len() * self.phases.0 >= 4;
        let found = parallel::map_if(is_large, &active, |&(leg, room)| self.one_frame_before(leg, room, respawns));
        let work = active.len() * self.phases.work();
        self.context.budget.count(work, 0);
        (self.horizon, self.work) = (self.horizon + 1, self.work + work as u64);
        self.floods.values_mut().for_each(|flood| flood.front.fresh.fill(None));
        active.into_iter().zip(found).for_each(|((leg, room), found)| self.reach(leg, room, &found));
        self.pass_places();
        self.open_towers() | self.open_doors()
    }

    /// Once nothing is left to reach, whatever has not been never will be.
    pub fn end_unless(&mut self, is_waiting: bool) {
        if self.active.is_empty() && !is_waiting {
            self.horizon = NEVER;
        }
    }

    /// The legs that a player in an area may be on after those that end there, from this one.
    fn legs_after(&self, leg: Leg, room: RoomPos, area: Rect) -> impl Iterator<Item = Leg> + '_ {
        let is_there = move |end: Waypoint| end.room == room && end.area.is_none_or(|it| it.overlaps(area));
        let ends_there = move |&leg: &Leg| self.context.problem.end_of(leg).is_some_and(is_there);
        (leg..=*self.legs.end()).take_while(ends_there).map(|leg| leg + 1)
    }

    fn leads_on(&self, leg: Leg, room: RoomPos, destination: Destination) -> bool {
        let Some((to, area)) = landing(destination) else { return false };
        let to = self.context.loaded().level.arrival(room, to);
        // Places may be met between the touch and the warp, and the goal among them.
        let mut legs =
            [leg].into_iter().chain(self.legs_after(leg, room, EVERYWHERE)).filter(|it| self.legs.contains(it));
        legs.any(|leg| self.fresh(leg, to, self.phases.freest()).is_some_and(|rows| meets(rows, area)))
    }

    /// Whether a touch that ends its frame in this area may end the leg and lead on.
    fn leads_on_from_a_touch(&self, leg: Leg, room: RoomPos, area: Rect) -> bool {
        let phases = |leg| (0..self.phases.0).filter_map(move |phase| self.fresh(leg, room, phase));
        self.legs_after(leg, room, area).flat_map(phases).any(|rows| meets(rows, area))
    }

    /// The positions that lead in one frame to fresh ones.
    fn one_frame_before(&self, leg: Leg, room: RoomPos, respawns: &Respawns) -> ByPhase {
        let (layout, problem) = (&self.rooms.layouts[&room], &self.context.problem);
        let prize = problem.end_of(leg).filter(|end| end.room == room).and_then(|end| end.touching);
        let prizes = layout.prizes.iter().filter(|(area, it)| {
            prize == Some(*it) && self.leads_on_from_a_touch(leg, room, layout.after_a_touch(*area))
        });
        let tokens = layout.tokens.iter().filter(|(_, to)| self.leads_on(leg, room, *to)).map(|(area, _)| *area);
        let unbounded = layout.unbounded.iter().copied().filter(|_| self.horizon == 0);
        let lit = respawns.touches(leg, room).filter(|(_, frames)| *frames == self.horizon).map(|(area, _)| area);
        let touches: Vec<Rect> = prizes.map(|(area, _)| *area).chain(tokens).chain(unbounded).chain(lit).collect();
        let ends = |phase| {
            let mut ends = before_exits(&self.context.loaded().level, room, layout, |next| {
                self.fresh_past(leg, (room, next), phase)
            });
            if !touches.is_empty() {
                add(&mut ends, &rows_of(touches.iter().copied()), |_| XSet::ALL);
            }
            ends
        };
        let mut starts = self.phases.before(layout, &(0..self.phases.0).map(ends).collect());
        for area in problem
            .avoid
            .iter()
            .filter(|place| place.room == room && place.touching.is_none())
            .filter_map(|place| place.area)
        {
            let avoided = rows_of([area]);
            starts.iter_mut().flatten().for_each(|rows| filled(&avoided).for_each(|(row, it)| rows[row] &= !it));
        }
        starts
    }

    pub fn table(&self, leg: Leg, room: RoomPos) -> Table<'_> {
        let frames = self.floods.get(&(leg, room)).map_or(&[][..], |flood| &flood.frames);
        Table { frames, unreached: self.horizon + 1 }
    }
}
