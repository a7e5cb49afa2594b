//! Explores a level from save states: to find a route, to map the moves along one, or to reach all that can be reached.
//!
//! A [`region`] is one room at one state of progress. The [`schedule`] picks a few regions, and each has a turn of
//! [`rollout`]s: a coarse grid search at first, then mostly random play from its [`archive`] towards its [`leads`]. The
//! states that leave a region become the entries of others. Every state comes from the simulator, so what the explorer
//! finds is true. What it does not find proves nothing.

mod archive;
pub(crate) mod cells;
pub(crate) mod death_loop;
pub(crate) mod discoveries;
pub(crate) mod inventory;
mod leads;
pub(crate) mod region;
mod rollout;
mod schedule;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::archive::SaveState;
use self::cells::{FRAME, GOAL, GoalTest, Purpose, RegionId, SearchParams, Skips, WorldKey, is_idle, move_cost};
use self::discoveries::{Discoveries, Objective, tile_of};
use self::inventory::{RelevantFlags, members};
use self::leads::{Leads, RoomMap};
use self::region::Region;
use self::rollout::{Exit, Rollout, TakenTrinket};
use self::schedule::{Priority, Stratum};
use super::core::budget::{Budget, Lease, Stop};
use super::core::context::Context;
use super::core::path::Path;
use super::core::problem::{Cursor, Goal, Problem, Status};
use super::core::tables::Tables;
use super::rooms::doors::Landmark;
use super::rooms::level_flood::LevelMap;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::limits;
use crate::game::keys::Keys;
use crate::game::world::{StageId, World};
use crate::game::{LoadedLevel, State};

/// The frames of play in one region's turn.
const TURN: usize = 8000;
/// Along a known route, a state is kept after each stretch of this many frames.
const FRAMES_BETWEEN_ENTRIES: usize = 40;

/// By the room, its build and whether it wraps each way.
type RoomMaps = FxHashMap<(RoomPos, StageId, [bool; 2]), Arc<RoomMap>>;

fn covering_params(tables: Arc<Tables>, start: State, most_bytes: usize) -> SearchParams {
    let allows_deaths = !start.world.progress.no_death_mode;
    let problem = Problem { allows_deaths, max_frames: limits::FRAMES, ..Problem::new(Goal::Finish) };
    let start = Cursor::begin(&tables.loaded, &problem, start).0;
    let context = Arc::new(Context::new(tables, problem.clone(), start, Budget::new(most_bytes), true));
    SearchParams::new(&context, &problem, Purpose::Cover)
}

pub(crate) struct Explorer {
    pub params: SearchParams,
    pub map: Arc<LevelMap>,
    /// In the order of discovery.
    pub regions: Vec<Region>,
    pub found: Discoveries,
    /// All that have been played.
    pub frames: u64,
    /// Each one that has been taken, in the order of discovery.
    pub trinkets: Vec<TakenTrinket>,
    pub skips: Skips,
    has_arrived: bool,
    by_id: FxHashMap<RegionId, usize>,
    by_room: FxHashMap<RoomPos, Vec<usize>>,
    room_maps: RoomMaps,
    /// One for each region.
    priorities: Vec<Priority>,
    /// The one that has come furthest is first.
    strata: Vec<Stratum>,
    memory: Lease,
}

impl Explorer {
    pub fn new(params: SearchParams) -> Self {
        let map = LevelMap::new(params.context.tables.clone());
        Self::with_maps(params, map, RoomMaps::default())
    }

    fn with_maps(params: SearchParams, map: Arc<LevelMap>, room_maps: RoomMaps) -> Self {
        let (start, memory) = (Rollout::new(&params).save(), params.context.budget.lease());
        let key = params.world_key(&start.world, params.context.start.leg);
        let (regions, frames, trinkets, skips, has_arrived, by_id, by_room, priorities, strata) = Default::default();
        let mut found = Discoveries::default();
        found.reach(Objective::Room(key.region.room), Path::default());
        found.effort.insert(Objective::Room(key.region.room), 0);
        let mut explorer = Self {
            params,
            map,
            regions,
            found,
            frames,
            trinkets,
            skips,
            has_arrived,
            by_id,
            by_room,
            room_maps,
            priorities,
            strata,
            memory,
        };
        explorer.enter(&key, start, None, false);
        explorer
    }

    /// One that covers all that can be reached from `start`, and keeps its [`Discoveries`].
    pub fn covering(loaded: Arc<LoadedLevel>, start: State, relevant: RelevantFlags, most_bytes: usize) -> Self {
        Self::new(SearchParams { relevant, ..covering_params(Tables::new(loaded), start, most_bytes) })
    }

    /// Another that covers the same level from elsewhere, until it finishes or comes to a state that passes `is_goal`.
    /// It shares what this one has worked out about the rooms.
    pub fn restart_from(&self, start: State, most_bytes: usize, is_goal: GoalTest) -> Self {
        let params = covering_params(self.params.context.tables.clone(), start, most_bytes);
        let params = SearchParams { relevant: self.params.relevant.clone(), is_goal: Some(is_goal), ..params };
        Self::with_maps(params, self.map.clone(), self.room_maps.clone())
    }

    pub fn loaded(&self) -> &Arc<LoadedLevel> {
        &self.params.context.tables.loaded
    }

    pub fn start(&self) -> &State {
        &self.params.context.start.state
    }

    /// Hands a state to its region, which is made if it is new. `source` is as in [`Region::sources`].
    fn enter(
        &mut self,
        key: &WorldKey,
        save: SaveState,
        source: Option<(usize, Option<usize>)>,
        has_skipped: bool,
    ) -> usize {
        let index = *self.by_id.entry(key.region).or_insert(self.regions.len());
        if index == self.regions.len() {
            let (loaded, scene) = (self.params.context.loaded(), save.world.scene);
            let wraps = [scene.wraps_x, scene.wraps_y].map(|wraps| wraps && !loaded.stage(scene.stage).has_warp_lines);
            let map = self.room_maps.entry((scene.room, scene.stage, wraps));
            let map = map.or_insert_with(|| Arc::new(RoomMap::new(loaded, &self.map, &save.world))).clone();
            let inventory = self.params.relevant.inventory(&loaded.level, &save.world.progress);
            self.regions.push(Region::new(key.region, inventory, Leads::new(map)));
            self.by_room.entry(scene.room).or_default().push(index);
            self.schedule_new_region(source.map(|(source, _)| source), has_skipped);
        }
        let resolution = source.map_or(0, |(source, _)| self.regions[source].grid.resolution);
        let detour = source.map_or(0, |(source, _)| self.priorities[source].detour + 1);
        let (region, priority) = (&mut self.regions[index], &mut self.priorities[index]);
        region.sources.extend(source.filter(|source| !region.sources.contains(source)));
        let entries = region.entries.len();
        region.enter(key, save, resolution);
        (priority.detour, priority.is_stale) =
            (priority.detour.min(detour), priority.is_stale || region.entries.len() > entries);
        index
    }

    /// Whether a room is in the Final Level's void, which has no end, and is next to nothing that a route could want.
    fn is_astray(&self, room: RoomPos) -> bool {
        let is_real = |room: RoomPos| self.loaded().level.room(room).is_some_and(|it| it.position == room);
        let is_wanted = |room: RoomPos| is_real(room) || self.params.problem.places().any(|place| place.room == room);
        !is_wanted(room) && !Rect::new(-1, -1, 3, 3).points().any(|step| is_wanted(room.step(step.x, step.y)))
    }

    /// Gives some regions a turn side by side, each with the landmark to head for.
    fn take_turns(&mut self, mut chosen: Vec<(usize, Option<usize>)>) {
        self.free_memory();
        chosen.sort_unstable();
        chosen.dedup_by_key(|(index, _)| *index);
        let (context, params, mut rest, mut passed) =
            (self.params.context.clone(), &self.params, self.regions.iter_mut(), 0);
        let regions = chosen.into_iter().filter_map(|(index, lead)| {
            Some((index, rest.nth(index - std::mem::replace(&mut passed, index + 1))?, lead))
        });
        let turns = context.map(regions, |(index, region, lead)| {
            let (mut rollout, before) = (Rollout::new(params), region.leads.taken);
            rollout.take_turn(region, lead, TURN);
            let Rollout { work, exits, skips, route, trinkets, observer, .. } = rollout;
            (index, region.leads.taken != before, work, exits, skips, route, trinkets, observer)
        });
        for (index, has_taken_a_lead, work, exits, skips, route, trinkets, observer) in turns {
            context.budget.count(work, 0);
            self.frames += work as u64;
            if route.is_some() {
                self.note_arrival();
            }
            self.priorities[index].charge(work, has_taken_a_lead, self.regions[index].archive.len());
            observer.into_iter().for_each(|observer| self.found.merge(&self.params, observer, &mut self.frames));
            for trinket in trinkets {
                self.trinkets
                    .extend(self.trinkets.iter().all(|known| known.number != trinket.number).then_some(trinket));
            }
            for (moment, keys) in skips {
                let known = self.skips.entry(moment).or_default();
                known.extend((!known.contains(&keys)).then_some(keys));
            }
            for Exit { key, save, landmark, has_skipped } in exits {
                if !self.is_astray(key.region.room) {
                    self.enter(&key, save, Some((index, landmark)), has_skipped);
                }
            }
            if let Some(route) =
                route.filter(|route| context.best().is_none_or(|best| (route.frames() as usize) < best.len()))
            {
                context.offer(&route.keys());
            }
            self.priorities[index].last_turn = self.frames;
            self.count_bytes(index);
        }
    }

    /// The first arrival changes which leads are worth following.
    fn note_arrival(&mut self) {
        if !std::mem::replace(&mut self.has_arrived, true) && self.params.purpose == Purpose::Cover {
            self.priorities.iter_mut().for_each(|priority| priority.is_stale = true);
        }
    }

    fn count_bytes(&mut self, index: usize) {
        let (counted, bytes) = (&mut self.priorities[index].bytes, self.regions[index].bytes());
        self.memory.set(self.memory.bytes() + bytes - std::mem::replace(counted, bytes));
    }

    /// When memory is short, the regions give up their searches, those whose last turn is longest ago first.
    fn free_memory(&mut self) {
        let half = self.memory.bytes() / 2;
        if self.params.context.budget.spare_bytes() < half {
            let mut order: Vec<usize> = (0..self.regions.len()).collect();
            order.sort_by_key(|&index| self.priorities[index].last_turn);
            for index in order {
                if self.memory.bytes() > half {
                    self.regions[index].shrink();
                    self.count_bytes(index);
                }
            }
        }
    }

    /// Explores towards the goal until `is_done` holds, or nothing is left to try.
    pub async fn explore_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<(), Stop> {
        while !is_done(self)
            && let Some(chosen) = self.choose_towards_the_goal()
        {
            self.take_turns(chosen);
            self.params.context.budget.pause().await?;
        }
        Ok(())
    }

    /// Whether the goal and this many trinkets have each been reached.
    pub fn has_found(&self, trinkets: usize) -> bool {
        self.has_arrived && self.trinkets.len() >= trinkets
    }

    /// Explores every region along a route coarsely, and then does this much more work within `detour` doors of it.
    pub async fn map_along(&mut self, route: &[Keys], detour: u32, mut work: u64) -> Result<(), Stop> {
        self.follow(route);
        while let Some(chosen) = self.choose_along_the_route(detour, &mut work) {
            self.take_turns(chosen);
            self.params.context.budget.pause().await?;
        }
        Ok(())
    }

    /// Plays about this many frames to cover more of the level. Returns false if memory has run out.
    pub fn cover(&mut self, frames: u64) -> bool {
        let (until, budget) = (self.frames + frames, self.params.context.budget.clone());
        let has_met_the_test =
            |it: &Self| it.params.is_goal.is_some() && it.found.goals.contains_key(&Objective::Finish);
        while self.frames < until && budget.spare_bytes() > 0 && !has_met_the_test(self) {
            let chosen = self.choose_for_coverage();
            self.take_turns(chosen);
        }
        budget.spare_bytes() > 0
    }

    /// Plays a known route as far as it goes, and adds its moves and a few of its states to each region that it passes.
    pub fn follow(&mut self, route: &[Keys]) {
        let (params, context) = (&self.params, self.params.context.clone());
        let (mut rollout, start) = (Rollout::new(params), &context.start);
        let mut key = params.world_key(&start.state.world, start.leg);
        let mut last = (key.cell(&start.state.player), start.state.player.at, 0);
        // Each entry, with the moves from it to the next.
        let (mut stretches, mut entered_on) = (vec![(key, rollout.save(), Vec::new())], 0);
        for (frame, &keys) in (1..).zip(route) {
            let was_dead = rollout.cursor.state.player.is_dead();
            let (status, Cursor { state: State { world, player }, leg, .. }) = (rollout.play(keys), &rollout.cursor);
            let (now, is_idle) = (params.world_key(world, *leg), is_idle(world, player));
            let cell = if status == Status::Arrives { GOAL } else { now.cell(player) };
            if cell != last.0 && (!is_idle || (player.is_dead() && !was_dead) || cell == GOAL) {
                let step = (last.0, cell, move_cost(last.1, player.at, frame - last.2));
                stretches.last_mut().into_iter().for_each(|(.., moves)| moves.push(step));
                last = (cell, player.at, frame);
            }
            if status != Status::GoesOn {
                break;
            } else if !is_idle && (now.region != key.region || frame >= entered_on + FRAMES_BETWEEN_ENTRIES) {
                stretches.push((now, rollout.checkpoint(), Vec::new()));
                (key, entered_on) = (now, frame);
            }
        }
        context.budget.count(2 * rollout.work, 0);
        self.frames += rollout.work as u64;
        rollout.observer.into_iter().for_each(|observer| self.found.merge(&self.params, observer, &mut self.frames));
        if self.found.goals.contains_key(&Objective::Finish) {
            self.note_arrival();
        }
        self.priorities.iter_mut().for_each(|priority| (priority.detour, priority.stay) = (u32::MAX / 2, 0));
        for (key, save, moves) in stretches {
            let index = self.enter(&key, save, None, false);
            self.priorities[index].stay += moves.iter().map(|(.., cost)| cost / FRAME).sum::<u32>();
            moves.into_iter().for_each(|(from, to, cost)| self.regions[index].record(from, to, cost));
        }
    }

    /// Whether play has come to any of these positions, to the nearest tile.
    pub fn has_been(&self, room: RoomPos, area: Rect) -> bool {
        let [first, last] = [area.corner(), Point::new(area.right() - 1, area.bottom() - 1)].map(tile_of);
        let wanted = Rect::sized(first, 1, 1).union(Rect::sized(last, 1, 1));
        self.found.tiles.get(&room).is_some_and(|tiles| wanted.points().any(|tile| tiles.contains(&tile)))
    }

    fn regions_in(&self, room: RoomPos) -> impl Iterator<Item = &Region> + Clone {
        self.by_room.get(&room).into_iter().flatten().map(|&index| &self.regions[index])
    }

    /// The states in which play has come into a world's room, with all that opens ways in that world.
    pub fn entries_like(&self, world: &World) -> impl Iterator<Item = &SaveState> {
        let (relevant, regions) = (&self.params.relevant, self.regions_in(world.scene.room));
        let needed = relevant.inventory(&self.loaded().level, &world.progress);
        regions.filter(move |region| relevant.holds(region.inventory, needed)).flat_map(|region| &region.entries)
    }

    /// The frames of play that have gone into a room.
    pub fn work_in(&self, room: RoomPos) -> u64 {
        self.regions_in(room).map(|region| region.work).sum()
    }

    /// What looks within reach, and was never taken at any state of progress. It may name one more than once.
    pub fn stalls(&self) -> impl Iterator<Item = (&Region, Landmark)> {
        self.regions.iter().flat_map(move |region @ Region { id, leads, .. }| {
            let is_taken = move |landmark| self.regions_in(id.room).any(|other| other.leads.has_taken(landmark));
            let untaken = members(leads.live() & !leads.taken).map(|index| &leads.map.landmarks[index]);
            untaken.filter(move |landmark| !is_taken(landmark)).map(move |landmark| (region, *landmark))
        })
    }
}
