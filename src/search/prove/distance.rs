//! A lower bound on the frames from any position to the goal, across rooms and through the places on the way.
//!
//! It is a backward flood over positions, for a player who may take any sideways speed on every frame and whom no enemy
//! harms. Anything that can move the real player has a rule, here or in [`moves`](crate::search::rooms::moves), that allows at least as much.
//! What has no such rule counts as the goal, and so does every room outside the flood's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lookup::{Frames, UNREACHED, View};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::parallel;
use crate::game::influence::{Influence, Pending};
use crate::game::level::thing::Destination;
use crate::game::motion::UNSTICK;
use crate::game::physics::Switch;
use crate::game::player::DEATH_FRAMES;
use crate::game::progress::Progress;
use crate::game::world::{StageId, World};
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::context::Context;
use crate::search::core::problem::{Goal, Leg, Waypoint};
use crate::search::core::tables::Cache;
use crate::search::core::xset::{Rows, XSet, filled, meets, rows_of};
use crate::search::rooms::edges::before_exits;
use crate::search::rooms::layout::{COVERED, EVERYWHERE, EntryDepth, Layout, landing};
use crate::search::rooms::moves::{ByPhase, Phases, Wavefront, add, rows_by_phase};
use crate::search::rooms::surroundings::Surroundings;
use crate::search::rooms::tower::{Outlet, TowerBound};

const NEVER: u32 = u32::MAX / 2;
/// What one room's flood takes with gravity, which is left out if that would come to half of the memory.
const BYTES_WITH_GRAVITY: usize = 1_600_000;
/// Past this many frames, flying would come to so many more rooms that it pays to choose them with gravity.
const FURTHEST_FLIGHT: u32 = 600;
static ALL_ROWS: Rows = [XSet::ALL; _];

/// One room's distances on one leg.
struct RoomDistances {
    front: Wavefront,
    frames: Vec<Frames>,
}

/// What a distance is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DistanceKind {
    /// To the goal, for a player who can fly. It is cheap.
    Flying,
    /// To the goal, with gravity where that can be had.
    Falling,
    /// To the nearest thing that starts a script or a cutscene, or that no rule bounds, wherever the goal is.
    ToTheStory,
}

pub(crate) struct Distance {
    context: Arc<Context>,
    pub kind: DistanceKind,
    /// The rooms were chosen for routes of up to this many frames.
    pub radius: u32,
    phases: Phases,
    layouts: BTreeMap<RoomPos, Layout>,
    /// The towers, where nobody may die. Otherwise they count as the goal.
    towers: BTreeMap<RoomPos, TowerBound>,
    /// The horizon at which the flood first came to each tower, and to each doorway that one leads to.
    first_reached: FxHashMap<(Leg, RoomPos), u32>,
    doorways_reached: FxHashMap<(Leg, RoomPos, Rect), u32>,
    /// Whether the rooms are built for some progress as they are for the start's.
    holds_for: Cache<Progress, bool>,
    /// Whether another build of a room acts as the flood's does.
    holds_on: Cache<StageId, bool>,
    floods: FxHashMap<(Leg, RoomPos), RoomDistances>,
    /// The floods to look at on the next frame.
    active: BTreeSet<(Leg, RoomPos)>,
    /// The rooms that hold a token to each room.
    token_sources: FxHashMap<RoomPos, Vec<RoomPos>>,
    /// Where a route that ends on entering the goal's room must enter it.
    doorway: Box<Rows>,
    /// Every distance up to this is known.
    horizon: u32,
    /// For each leg, the least that a route still needs after a respawn, once the flood has come to one.
    after_respawn: Vec<Option<u32>>,
    memory: Lease,
}

impl Distance {
    pub fn new(context: &Arc<Context>, kind: DistanceKind, radius: u32) -> Self {
        let (loaded, problem, start) = (context.loaded(), &context.problem, &context.start.state);
        // A revival sets gravity as it likes.
        let may_revive = problem.allows_deaths || start.player.reviving > 0;
        let may_fall = kind == DistanceKind::Falling && !may_revive;
        let surroundings = Surroundings::new(context, radius, may_fall && radius > FURTHEST_FLIGHT);
        let (progress, mut rooms) = (&start.world.progress, surroundings.rooms());
        let all = rooms.clone();
        rooms.retain(|&room| {
            let entered = loaded.progress_on_entering(room, progress);
            loaded.dead_end_at(room).is_none()
                && !problem.ends_on_entering(room)
                && !loaded.room(loaded.stage_for(room, progress)).is_tower()
                && (entered.flags == progress.flags
                    || all.iter().all(|&room| loaded.builds_alike(room, progress, &entered)))
        });
        let mut token_sources: FxHashMap<RoomPos, Vec<RoomPos>> = FxHashMap::default();
        for &room in &rooms {
            for thing in &loaded.room(loaded.stage_for(room, progress)).things {
                if let Influence::Warp(to) = loaded.influence(thing)
                    && let Some(to) = to.room()
                {
                    token_sources.entry(loaded.level.arrival(room, to)).or_default().push(room);
                }
            }
        }
        let mut layouts: BTreeMap<_, _> =
            surroundings.into_layouts().filter(|(room, _)| rooms.contains(room)).collect();
        let depths: BTreeMap<_, _> = layouts.iter().map(|(room, layout)| (*room, layout.exit_depth())).collect();
        for (&room, layout) in &mut layouts {
            let from = |step: Point| match loaded.level.arrival(room, room.step(step.x, step.y)) {
                next if all.contains(&next) && loaded.room(loaded.stage_for(next, progress)).is_tower() => {
                    EntryDepth::Anywhere
                }
                next => depths.get(&next).copied().filter(|_| step.y != 0).unwrap_or(EntryDepth::ByAFall),
            };
            let by_an_edge = Rect::new(-1, -1, 3, 3).points().map(from).fold(EntryDepth::ByAFall, EntryDepth::max);
            layout.allow_for_arrivals(if token_sources.contains_key(&room) {
                EntryDepth::Anywhere
            } else {
                by_an_edge
            });
        }
        let (memory, legs) = (context.budget.lease(), context.start.leg..=problem.last_leg());
        memory.add(layouts.len() * 2 * size_of::<Layout>());
        context.budget.count(layouts.len() * 1000, 0);
        let active: BTreeSet<_> = legs.flat_map(|leg| rooms.iter().map(move |&room| (leg, room))).collect();
        let has_gravity = may_fall && active.len() <= context.budget.spare_bytes() / 2 / BYTES_WITH_GRAVITY;
        let tower_bound = |&room: &RoomPos| {
            let stage = loaded.stage_for(room, progress);
            let tower = loaded.room(stage).tower.filter(|_| loaded.dead_end_at(room).is_none())?;
            Some((room, TowerBound::new(loaded, problem, stage, tower)))
        };
        let may_climb = !may_revive && !start.player.is_dead() && kind != DistanceKind::ToTheStory;
        let towers = all.iter().filter(|_| may_climb).filter_map(tower_bound).collect();
        let phases = if has_gravity { Phases::with_gravity(!token_sources.is_empty()) } else { Phases::ONE };
        let (floods, holds_for, after_respawn) =
            (FxHashMap::default(), Cache::default(), vec![None; problem.via.len() + 1]);
        let mut distance = Self {
            context: context.clone(),
            kind,
            radius,
            phases,
            layouts,
            towers,
            first_reached: FxHashMap::default(),
            doorways_reached: FxHashMap::default(),
            holds_for,
            holds_on: Cache::default(),
            floods,
            active,
            token_sources,
            doorway: Box::new(rows_of([problem
                .end_of(problem.last_leg())
                .and_then(|end| end.area)
                .unwrap_or(EVERYWHERE)])),
            horizon: 0,
            after_respawn,
            memory,
        };
        distance.pass_places();
        distance.open_towers();
        distance
    }

    /// The positions in a room that the last frame found to lead to the goal.
    fn fresh(&self, leg: Leg, room: RoomPos, phase: usize) -> Option<&Rows> {
        let (loaded, problem) = (self.context.loaded(), &self.context.problem);
        let is_to_the_goal = self.kind != DistanceKind::ToTheStory;
        let is_a_place = || is_to_the_goal && problem.places().any(|place| place.room == room);
        let ends_there = !is_to_the_goal && problem.ends_on_entering(room);
        let is_the_goal = match (leg > problem.last_leg(), self.layouts.contains_key(&room)) {
            (false, true) => return self.floods.get(&(leg, room))?.front.fresh[phase].as_deref(),
            (true, _) => is_to_the_goal,
            (false, false) if self.towers.contains_key(&room) && problem.may_enter(loaded, room) => {
                return (self.first_reached.get(&(leg, room)) == Some(&self.horizon)).then_some(&ALL_ROWS);
            }
            (false, false) => {
                problem.may_enter(loaded, room) && (loaded.dead_end_at(room).is_none() || is_a_place()) && !ends_there
            }
        };
        let rows = if is_to_the_goal && problem.ends_on_entering(room) { &*self.doorway } else { &ALL_ROWS };
        (is_the_goal && self.horizon == 0).then_some(rows)
    }

    /// The least distance beyond a way out of a tower, if the flood has come there.
    fn beyond(&self, leg: Leg, outlet: Outlet) -> Option<u32> {
        let Some((room, area)) = outlet.filter(|(room, _)| self.layouts.contains_key(room)) else {
            return outlet
                .is_none_or(|(room, _)| self.context.problem.may_enter(self.context.loaded(), room))
                .then_some(0);
        };
        self.doorways_reached.get(&(leg, room, area)).copied()
    }

    /// Starts the flood at the doors of each tower that can be climbed to the goal within the horizon. Returns whether
    /// some other tower will be, however the flood goes.
    fn open_towers(&mut self) -> bool {
        let (mut is_waiting, legs) = (false, self.context.start.leg..=self.context.problem.last_leg());
        let towers: Vec<_> = legs.flat_map(|leg| self.towers.keys().map(move |&room| (leg, room))).collect();
        for &(leg, tower) in &towers {
            for (room, area) in self.towers[&tower].doorways() {
                if (0..self.phases.0).filter_map(|phase| self.fresh(leg, room, phase)).any(|rows| meets(rows, area)) {
                    self.doorways_reached.entry((leg, room, area)).or_insert(self.horizon);
                }
            }
        }
        for (leg, room) in towers.into_iter().filter(|key| !self.first_reached.contains_key(key)).collect::<Vec<_>>() {
            let ways = self.towers[&room].ways_on(self.towers[&room].first_camera());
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
    fn in_a_tower(&self, world: &World, leg: Leg) -> Option<u32> {
        let tower_bound =
            self.towers.get(&world.scene.room).filter(|_| world.is_only_scrolling() && self.holds_for(world))?;
        let beyond = |outlet| self.beyond(leg, outlet).unwrap_or(self.horizon);
        tower_bound.ways_on(world.scene.camera.y.into()).map(|(outlet, frames)| frames + beyond(outlet)).min()
    }

    /// Whoever is at the end of a leg is as near the goal as they would be on the next. Returns whether a death will lead
    /// to the goal past the horizon.
    fn pass_places(&mut self) -> bool {
        let mut is_waiting = false;
        for leg in (self.context.start.leg..=self.context.problem.last_leg()).rev() {
            if let Some(Waypoint { room, area, touching: None }) = self.context.problem.end_of(leg) {
                let (area, mut found) = (rows_of([area.unwrap_or(EVERYWHERE)]), vec![None; self.phases.0]);
                for (phase, found) in found.iter_mut().enumerate() {
                    self.fresh(leg + 1, room, phase).inspect(|rows| add(found, rows, |row| area[row]));
                }
                self.reach(leg, room, &found);
            }
            is_waiting |= self.context.problem.allows_deaths && self.allow_for_a_death(leg);
        }
        is_waiting
    }

    /// A death takes a player from anywhere to the nearest respawn. Returns whether that ends past the horizon.
    fn allow_for_a_death(&mut self, leg: Leg) -> bool {
        let nearest = || Some(self.nearest_respawn(leg)).filter(|&frames| frames <= self.horizon);
        self.after_respawn[usize::from(leg)] = self.after_respawn[usize::from(leg)].or_else(nearest);
        let by_dying = self.after_respawn[usize::from(leg)].map(|frames| frames + u32::from(DEATH_FRAMES));
        if by_dying == Some(self.horizon) {
            let (rooms, everywhere): (Vec<_>, _) =
                (self.layouts.keys().copied().collect(), vec![Some(Box::new(ALL_ROWS))]);
            rooms.into_iter().for_each(|room| self.reach(leg, room, &everywhere));
        }
        by_dying > Some(self.horizon)
    }

    /// Marks a room, and all that lead into its fresh positions.
    fn activate(&mut self, leg: Leg, room: RoomPos, is_at_an_edge: bool) {
        let (level, steps) =
            (&self.context.loaded().level, Rect::new(0, 0, 1, 1).grown(is_at_an_edge.into(), is_at_an_edge.into()));
        let around = steps.points().map(|step| level.arrival(room, room.step(step.x, step.y)));
        let sources = around.chain(self.token_sources.get(&room).into_iter().flatten().copied());
        let sources: Vec<_> = sources.filter(|room| self.layouts.contains_key(room)).collect();
        for source in sources {
            let earlier = (self.context.start.leg..leg)
                .rev()
                .take_while(|&leg| self.context.problem.via[usize::from(leg)].room == source);
            self.active.extend([leg].into_iter().chain(earlier).map(|leg| (leg, source)));
        }
    }

    /// Records the new positions among `found`.
    fn reach(&mut self, leg: Leg, room: RoomPos, found: &ByPhase) {
        if !self.layouts.contains_key(&room) || found.iter().all(Option::is_none) {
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

    /// Floods until every distance up to `horizon` is known.
    pub async fn extend(&mut self, horizon: u32) -> Result<(), Stop> {
        let context = self.context.clone();
        while self.horizon < horizon.min(u32::from(UNREACHED) - 1) {
            context.budget.pause().await?;
            let active = std::mem::take(&mut self.active);
            let is_large = context.is_parallel && active.len() * self.phases.0 >= 4;
            let found = parallel::map_if(is_large, &active, |&(leg, room)| self.one_frame_before(leg, room));
            context.budget.count(active.len() * self.phases.0 * 50, 0);
            self.horizon += 1;
            self.floods.values_mut().for_each(|flood| flood.front.fresh.fill(None));
            active.into_iter().zip(found).for_each(|((leg, room), found)| self.reach(leg, room, &found));
            let is_waiting = self.pass_places() | self.open_towers();
            if self.active.is_empty() && !is_waiting {
                // Nothing is left to reach, so whatever has not been never will be.
                self.horizon = NEVER;
            }
        }
        Ok(())
    }

    fn leads_on(&self, leg: Leg, room: RoomPos, destination: Destination) -> bool {
        let Some((to, area)) = landing(destination) else { return false };
        let (to, problem) = (self.context.loaded().level.arrival(room, to), &self.context.problem);
        // Places may be met between the touch and the warp, and the goal among them.
        let passed =
            (leg..=problem.last_leg()).take_while(|&leg| problem.end_of(leg).is_some_and(|end| end.room == room));
        let mut legs = [leg].into_iter().chain(passed.map(|leg| leg + 1)).filter(|&leg| leg <= problem.last_leg());
        legs.any(|leg| self.fresh(leg, to, self.phases.freest()).is_some_and(|rows| meets(rows, area)))
    }

    /// Whether a touch in this area may end the leg and lead on.
    fn leads_on_from_a_touch(&self, leg: Leg, room: RoomPos, layout: &Layout, area: Rect) -> bool {
        // The frame goes on after the touch, and may lift the player or wrap them. Later legs may end on it too.
        let ends = if layout.wraps.0.may || layout.wraps.1.may { EVERYWHERE } else { area.grown(0, UNSTICK) };
        let problem = &self.context.problem;
        let passed =
            (leg..=problem.last_leg()).take_while(|&leg| problem.end_of(leg).is_some_and(|end| end.room == room));
        let mut onward =
            passed.flat_map(|leg| (0..self.phases.0).filter_map(move |phase| self.fresh(leg + 1, room, phase)));
        onward.any(|rows| meets(rows, ends))
    }

    /// The positions that lead in one frame to fresh ones.
    fn one_frame_before(&self, leg: Leg, room: RoomPos) -> ByPhase {
        let (layout, problem) = (&self.layouts[&room], &self.context.problem);
        let prize = problem.end_of(leg).filter(|end| end.room == room).and_then(|end| end.touching);
        let prizes = layout
            .prizes
            .iter()
            .filter(|(area, it)| prize == Some(*it) && self.leads_on_from_a_touch(leg, room, layout, *area));
        let tokens = layout.tokens.iter().filter(|(_, to)| self.leads_on(leg, room, *to)).map(|(area, _)| *area);
        let scripted = layout.scripted.iter().filter(|_| self.kind == DistanceKind::ToTheStory);
        let unbounded = layout.unbounded.iter().chain(scripted).copied().filter(|_| self.horizon == 0);
        let touches: Vec<Rect> = prizes.map(|(area, _)| *area).chain(tokens).chain(unbounded).collect();
        let ends = |phase| {
            let mut ends =
                before_exits(&self.context.loaded().level, room, layout, |room| self.fresh(leg, room, phase));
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

    fn in_room(&self, leg: Leg, room: RoomPos) -> View<'_> {
        let frames = self.floods.get(&(leg, room)).map_or(&[][..], |flood| &flood.frames);
        let unknown = if self.context.problem.allows_deaths { self.horizon + 1 } else { NEVER };
        let after_respawn = self.after_respawn[usize::from(leg)].unwrap_or(unknown);
        View {
            frames,
            phases: self.phases,
            is_disturbed: false,
            may_finish_dead: false,
            has_carriers: false,
            unreached: self.horizon + 1,
            after_respawn,
            anywhere: 0,
        }
    }

    fn nearest_respawn(&self, leg: Leg) -> u32 {
        let (loaded, first) = (self.context.loaded(), self.context.start.state.world.scene.respawn);
        let from = |room: RoomPos, area: Rect| {
            let Some(layout) = self.layouts.get(&room) else { return 0 };
            // On 2.2 a carrier can snap a player who has just respawned to any height.
            if area == EVERYWHERE || (!layout.carries.is_empty() && !loaded.physics.has(Switch::RespawnResetsAim)) {
                return 0;
            }
            // What was touched on the frame of the death acts after the respawn, wherever that is in the room.
            let touched = layout.tokens.iter().map(|(area, _)| area).chain(&layout.unbounded);
            let positions = area.points().chain(touched.flat_map(|area| area.intersection(COVERED).points()));
            let view = self.in_room(leg, room);
            positions.map(|at| view.at(0, at)).min().unwrap_or(0)
        };
        let lit = self.layouts.iter().flat_map(|(room, layout)| layout.respawns.iter().map(|area| from(*room, *area)));
        // A checkpoint outside these rooms, or one that a script sets, is at least as far as the way to it.
        lit.fold(from(first.room, Rect::sized(first.at, 1, 1)), u32::min)
    }

    /// Whether rooms are built for this world's progress as they are for the flood.
    fn holds_for(&self, world: &World) -> bool {
        let (loaded, start, progress) = (self.context.loaded(), &self.context.start.state.world, &world.progress);
        let builds_alike = || self.layouts.keys().all(|&room| loaded.builds_alike(room, &start.progress, progress));
        *self.holds_for.get(progress.lasting(), builds_alike)
    }

    /// Whether the rooms of this world are the flood's.
    fn holds_in(&self, world: &World) -> bool {
        let (loaded, stage) = (self.context.loaded(), world.scene.stage);
        let acts_alike = |own| own == stage || *self.holds_on.get(stage, || loaded.stages_act_alike(stage, own));
        self.layouts.get(&world.scene.room).is_some_and(|layout| acts_alike(layout.stage) && layout.fits(world))
            && self.holds_for(world)
    }

    /// What a world may be about to do that the flood does not know of.
    pub fn pending(&self, world: &World) -> Pending {
        if self.holds_in(world) { self.context.loaded().pending(world) } else { Pending::Anything }
    }

    pub fn view(&self, world: &World, leg: Leg) -> View<'_> {
        self.view_given(world, leg, self.pending(world))
    }

    pub fn view_given(&self, world: &World, leg: Leg, pending: Pending) -> View<'_> {
        let (view, start) = (self.in_room(leg, world.scene.room), &self.context.start.state.world);
        // A script, or a room outside, may have put the checkpoint anywhere.
        let respawn = world.scene.respawn;
        let is_known = || {
            let layout = self.layouts.get(&respawn.room);
            (respawn.room, respawn.at) == (start.scene.respawn.room, start.scene.respawn.at)
                || layout.is_some_and(|layout| layout.respawns.iter().any(|area| area.contains(respawn.at)))
        };
        let view =
            if self.context.problem.allows_deaths && !is_known() { View { after_respawn: 0, ..view } } else { view };
        let may_finish_dead = self.context.problem.goal == Goal::Finish && pending >= Pending::Glance;
        let view =
            View { has_carriers: self.context.loaded().stage(world.scene.stage).has_carriers, may_finish_dead, ..view };
        match pending {
            Pending::Nothing | Pending::Clock => view,
            Pending::Glance => View { is_disturbed: true, ..view },
            // A touched token acts wherever the player goes next, so the table does not hold for that frame.
            Pending::Item => View { frames: &[], unreached: 0, ..view },
            Pending::Anything => View {
                frames: &[],
                unreached: 0,
                after_respawn: 0,
                anywhere: self.in_a_tower(world, leg).unwrap_or(0),
                ..view
            },
        }
    }

    /// About the work that this distance would take with gravity.
    pub fn cost_with_gravity(&self) -> u64 {
        let legs = self.context.problem.last_leg() - self.context.start.leg + 1;
        self.layouts.len() as u64 * u64::from(legs) * u64::from(self.radius) * 250
    }

    pub fn has_a_tower(&self) -> bool {
        !self.towers.is_empty()
    }

    pub fn horizon(&self) -> u32 {
        self.horizon
    }
}
