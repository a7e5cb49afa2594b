//! Floods a level forwards, a frame at a time, with a player who can do more than the real one.
//!
//! That player meets no enemy, takes any sideways speed, and may respawn at any checkpoint that they touch. Each real
//! frame is one of their [moves](super::moves), so nobody touches a thing sooner than they do. Once they touch a script,
//! the flood starts again with [all that such a script may do](super::scripted), unless it leaves scripts out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::flood::{Aim, Arrival, RoomFlood};
use super::layout::{COVERED, EVERYWHERE, Layout, Scripts, holds_a_warp, landing, touching};
use super::moves::{PER_WAY, Phases, STANDING};
use super::scripted::{self, Change};
use super::tower::TowerBound;
use crate::base::geometry::{PLAYER_BOX, Point, Rect, RoomPos};
use crate::base::parallel;
use crate::game::body::TOP_SPEED;
use crate::game::edges::IN_ROOM;
use crate::game::influence::Influence;
use crate::game::level::map_index;
use crate::game::level::thing::{Destination, Effect, Thing};
use crate::game::motion::UNSTICK;
use crate::game::physics::Switch;
use crate::game::player::{DEATH_FRAMES, REVIVAL_CONTROL, REVIVAL_FRAMES};
use crate::game::progress::Progress;
use crate::game::script::effects::Effects;
use crate::game::world::{EntityState, StageId, ThingId};
use crate::game::{Event, LoadedLevel, State};
use crate::search::core::budget::{Budget, Stop};
use crate::search::core::context::Context;
use crate::search::core::problem::{Item, Problem};
use crate::search::core::tables::{Cache, Tables};
use crate::search::core::xset::{add, meets, rows_of};

/// More than the largest map has. The Final Level's void has no end.
const MOST_ROOMS: usize = 600;

/// A thing, by its room and its place among that room's things.
pub(crate) type ThingAt = (RoomPos, usize);

/// A level's layouts, which any number of floods share.
pub(crate) struct LevelMap {
    tables: Arc<Tables>,
    layouts: Cache<(RoomPos, StageId, Option<i32>, Scripts), Layout>,
    scripted: OnceLock<Vec<(Effects, Change)>>,
}

impl LevelMap {
    pub fn new(tables: Arc<Tables>) -> Arc<Self> {
        Arc::new(Self { tables, layouts: Cache::default(), scripted: OnceLock::new() })
    }

    pub fn layout(&self, room: RoomPos, progress: &Progress, scripts: Scripts) -> Arc<Layout> {
        let loaded = &self.tables.loaded;
        let wrap = progress.wrap_on_entry(&loaded.level, room, loaded.physics);
        let key = (room, loaded.stage_for(room, progress), wrap, scripts);
        self.layouts.get(key, || Layout::new(&self.tables, room, progress, scripts))
    }

    /// What scripts with these effects may do.
    fn changes(&self, effects: Effects) -> Vec<Change> {
        if effects == Effects::OPENING_NO_WAY {
            return Vec::new();
        }
        let all = self.scripted.get_or_init(|| scripted::changes(&self.tables.loaded)).iter();
        all.filter(|(needed, _)| effects.contains(*needed)).map(|(_, change)| *change).collect()
    }
}

/// Players whom a token or a respawn puts anywhere in an area, whatever is there.
#[derive(Clone, Copy)]
struct Placement {
    room: RoomPos,
    area: Rect,
    phase: usize,
    aim: Aim,
}

impl Placement {
    /// Those who may be falling in any way.
    fn in_any_phase(room: RoomPos, area: Rect) -> Self {
        Self { room, area, phase: usize::MAX, aim: Aim::Anywhere }
    }
}

pub(crate) struct LevelFlood<'a> {
    map: Arc<LevelMap>,
    loaded: &'a LoadedLevel,
    problem: &'a Problem,
    start: &'a State,
    phases: Phases,
    /// Those of all the scripts that it has touched, and what they may do. `None` if it takes in no more.
    effects: Option<Effects>,
    changes: Vec<Change>,
    scripts: Scripts,
    is_parallel: bool,
    /// A tower has no flood, and nor has a room in which every route ends.
    pub rooms: BTreeMap<RoomPos, Option<RoomFlood>>,
    growing: BTreeSet<RoomPos>,
    /// By the frame on which they are due.
    placements: BTreeMap<u32, Vec<Placement>>,
    pub frame: u32,
    /// The first frame on which each thing was touched.
    pub touched: BTreeMap<ThingAt, u32>,
    /// It has come to something that it has no rule for, so it proves nothing.
    pub is_lost: bool,
    /// It has come to something at which a run would end as unmodelled.
    pub(super) leaves_the_model: bool,
}

impl<'a> LevelFlood<'a> {
    fn empty(map: Arc<LevelMap>, loaded: &'a LoadedLevel, problem: &'a Problem, start: &'a State) -> Self {
        let may_revive = problem.allows_deaths || start.player.reviving > 0;
        Self {
            map,
            loaded,
            problem,
            start,
            phases: if may_revive { Phases::WITH_REVIVALS } else { Phases::with_gravity(true) },
            effects: None,
            changes: Vec::new(),
            scripts: Scripts::Nothing,
            is_parallel: false,
            rooms: BTreeMap::new(),
            growing: BTreeSet::new(),
            placements: BTreeMap::new(),
            frame: 0,
            touched: BTreeMap::new(),
            is_lost: false,
            leaves_the_model: false,
        }
    }

    /// One with the same rules, which has come to nothing yet and takes in no more scripts.
    fn emptied(&self) -> Self {
        let empty = Self::empty(self.map.clone(), self.loaded, self.problem, self.start);
        Self { phases: self.phases, changes: self.changes.clone(), scripts: self.scripts, ..empty }
    }

    /// It holds until a route starts a script.
    pub fn without_scripts(context: &'a Context, has_gravity: bool) -> Self {
        let Context { tables, problem, start, is_parallel, .. } = context;
        let mut flood = Self::empty(LevelMap::new(tables.clone()), &tables.loaded, problem, &start.state);
        (flood.phases, flood.is_parallel) = (if has_gravity { flood.phases } else { Phases::ONE }, *is_parallel);
        flood.begin();
        flood
    }

    pub fn up_to(mut self, frame: u32) -> Self {
        while self.frame < frame && self.step(|_, _| {}) {}
        self
    }

    /// Floods until nothing is new, or until `is_done` holds, given what the last frame touched. Says whether it did.
    pub async fn fill(
        &mut self,
        budget: &Arc<Budget>,
        is_done: impl Fn(&Self, &[&Thing]) -> bool,
    ) -> Result<bool, Stop> {
        let (mut touched, memory) = (Vec::new(), budget.lease());
        while !is_done(self, &std::mem::take(&mut touched)) {
            if !self.step(|_, thing| touched.push(thing)) {
                return Ok(self.is_lost);
            }
            // Most phases have nothing new on most frames.
            budget.count(1 + self.growing.len() * (Phases::ONE.work() + self.phases.work() / 8), 0);
            memory.set(self.rooms.len() * RoomFlood::bytes(self.phases));
            budget.pause().await?;
        }
        Ok(true)
    }

    /// `start` must be the start of a run or a respawn.
    pub fn with_scripts(map: &'a Arc<LevelMap>, problem: &'a Problem, start: &'a State) -> Self {
        let mut flood = Self::empty(map.clone(), &map.tables.loaded, problem, start);
        (flood.effects, flood.scripts) = (Some(Effects::OPENING_NO_WAY), Scripts::ChangedBlocks);
        flood.is_lost = flood.loaded.level.modes.main_game;
        flood.begin();
        flood
    }

    fn begin(&mut self) {
        let State { world, player } = self.start;
        let (respawn, is_at_rest) = (world.scene.respawn, (player.vx, player.vy) == (0.0, 0.0));
        let phase = match (is_at_rest, player.reviving) {
            (true, 0) => PER_WAY * usize::from(player.flipped) + STANDING,
            (true, REVIVAL_FRAMES) => self.phase_of_a_revival(world.scene.room, player.at, player.flipped),
            _ => self.phases.freest(),
        };
        let (area, aim) = (Rect::sized(player.at, 1, 1), Aim::of(player));
        self.place(Placement { room: world.scene.room, area, phase, aim });
        self.respawn(if player.is_dead() { 0 } else { DEATH_FRAMES }, respawn.room, respawn.at, respawn.flipped);
        self.follow_scripted_moves(None);
        // A script may have changed the room that the player is in.
        let platforms = world.entities.iter().filter(|it| matches!(it.state, EntityState::Platform(_))).count();
        if let Some(Some(RoomFlood { layout, .. })) = self.rooms.get(&world.scene.room) {
            let built = self.loaded.room(layout.stage).things.iter().filter(|it| matches!(it, Thing::Platform { .. }));
            let is_alike = self.loaded.stages_act_alike(layout.stage, world.scene.stage);
            self.is_lost |= !is_alike || !layout.fits(world) || platforms != built.count();
        }
    }

    /// The flood from players who have just touched one of some things in a room, or have respawned in it. This one must
    /// have ended.
    pub fn again_from(&self, room: RoomPos, things: &[usize], has_respawned: bool) -> Self {
        let (mut flood, mut ends, mut leaving) = (self.emptied(), vec![None; self.phases.0], Vec::new());
        let respawn = self.start.world.scene.respawn;
        (has_respawned && respawn.room == room).then(|| flood.respawn(0, room, respawn.at, respawn.flipped));
        flood.follow_scripted_moves(None);
        flood.open(room);
        if let (Some(Some(old)), Some(Some(new))) = (self.rooms.get(&room), flood.rooms.get_mut(&room)) {
            let areas = rows_of(things.iter().map(|&index| self.area_of(&old.layout, index).grown(0, UNSTICK)));
            add(&mut ends[self.phases.freest()], &old.visited, |row| areas[row]);
            new.end_moves(&self.loaded.level, room, &ends, |arrival| leaving.push(arrival));
            flood.growing.insert(room);
            for (&(_, index), _) in self.touched.range((room, 0)..(room, usize::MAX)) {
                // A token that was touched before may be about to act.
                let thing = &self.loaded.room(old.layout.stage).things[index];
                if matches!(thing, Thing::WarpToken { .. }) || (has_respawned && things.contains(&index)) {
                    flood.touch((room, index), &old.layout, false);
                }
            }
        }
        leaving.into_iter().for_each(|arrival| flood.arrive(arrival));
        flood
    }

    pub fn may_finish(&self) -> bool {
        self.effects.is_some_and(|effects| effects.contains(Effects::FINISHES))
    }

    /// Floods for one frame, and tells `note` of each thing that is newly touched. Returns false if nothing was left to do.
    pub fn step(&mut self, mut note: impl FnMut(RoomPos, &'a Thing)) -> bool {
        self.placements.remove(&self.frame).into_iter().flatten().for_each(|placement| self.place(placement));
        if self.growing.is_empty() && self.placements.is_empty() {
            return self.fire_boxes_by_number();
        }
        let (loaded, growing, mut rooms) = (self.loaded, std::mem::take(&mut self.growing), Vec::new());
        self.frame += 1;
        rooms.extend(growing.iter().filter_map(|room| Some((*room, self.rooms.get_mut(room)?.take()?))));
        let step = |(room, flood): &mut (RoomPos, RoomFlood)| {
            let mut leaving = Vec::new();
            flood.step(&loaded.level, *room, |arrival| leaving.push(arrival)).then_some(())?;
            let things = loaded.room(flood.layout.stage).things.iter().enumerate();
            let things = things.filter(|(_, thing)| !matches!(thing, Thing::Enemy(_))).map(|(index, _)| (*room, index));
            let is_new = |at: &ThingAt| {
                !self.touched.contains_key(at) && meets(&flood.visited, self.area_of(&flood.layout, at.1))
            };
            Some((*room, flood.layout.clone(), leaving, things.filter(is_new).collect::<Vec<_>>()))
        };
        let steps = parallel::map_if(self.is_parallel && rooms.len() * self.phases.0 >= 16, &mut rooms, step);
        self.rooms.extend(rooms.into_iter().map(|(room, flood)| (room, Some(flood))));
        let mut effects = Effects::empty();
        for (room, layout, leaving, touched) in steps.into_iter().flatten() {
            self.growing.insert(room);
            leaving.into_iter().for_each(|arrival| self.arrive(arrival));
            for at in touched {
                let thing = &loaded.room(layout.stage).things[at.1];
                note(room, thing);
                effects |= self.effects_of(thing);
                self.touch(at, &layout, true);
            }
        }
        self.allow_for(effects);
        true
    }

    /// Where a thing can be touched.
    fn area_of(&self, layout: &Layout, index: usize) -> Rect {
        let (thing, area) = (&self.loaded.room(layout.stage).things[index], layout.things[index]);
        let is_standing = || self.loaded.stage(layout.stage).walls(false).touch(thing.area().moved(Point::new(0, 1)));
        match thing {
            Thing::Crewmate { .. } if area.w < EVERYWHERE.w && is_standing() => touching(thing.area()),
            // On 2.2 a box with no width can be touched.
            Thing::Trigger { .. } => area.grown(1, 0),
            _ => area,
        }
    }

    fn effects_of(&self, thing: &Thing) -> Effects {
        let script = thing.script_name().filter(|_| self.effects.is_some());
        script.map_or(Effects::empty(), |name| self.loaded.effects_of(self.loaded.program().own(name)))
    }

    /// Starts again if scripts with these effects may do more than it has allowed for. Says whether it did.
    fn allow_for(&mut self, more: Effects) -> bool {
        let Some(effects) = self.effects.as_mut().filter(|effects| !effects.contains(more)) else { return false };
        *effects |= more;
        let changes = self.map.changes(*effects);
        let starts_again = changes != self.changes;
        if starts_again {
            let phases = if changes.contains(&Change::Frees) { Phases::ONE } else { self.phases };
            let is_lost = self.is_lost || changes.contains(&Change::Unknown);
            *self = Self { effects: self.effects, changes, phases, is_lost, ..self.emptied() };
            self.begin();
        }
        starts_again
    }

    /// A box fires by its number, in whichever room the player is in a frame after the touch.
    fn fire_boxes_by_number(&mut self) -> bool {
        let stage = |room: &RoomPos| Some(self.rooms.get(room)?.as_ref()?.layout.stage);
        let boxes = |stage| self.loaded.stage(stage).script_boxes.iter().map(|&thing| usize::from(thing));
        let number = |(room, thing): &ThingAt| boxes(stage(room)?).position(|it| it == *thing);
        let numbers: BTreeSet<usize> = self.touched.keys().filter_map(number).collect();
        let fired = self.rooms.keys().filter_map(stage).flat_map(|stage| {
            let fired = boxes(stage).enumerate().filter(|(number, _)| numbers.contains(number));
            fired.map(move |(_, thing)| (stage, thing))
        });
        let effects = fired.map(|(stage, thing)| self.effects_of(&self.loaded.room(stage).things[thing]));
        self.allow_for(effects.collect())
    }

    /// Follows the moves that a script may make in a room, or else those that it makes to some room.
    fn follow_scripted_moves(&mut self, within: Option<RoomPos>) {
        for change in self.changes.clone() {
            if let Change::Moves(to, area) = change
                && let Some(room) = to.xor(within)
            {
                self.place(Placement::in_any_phase(room, area));
            }
        }
    }

    fn open(&mut self, room: RoomPos) {
        let (loaded, problem, progress) = (self.loaded, self.problem, &self.start.world.progress);
        self.is_lost |= self.rooms.len() == MOST_ROOMS;
        if self.rooms.contains_key(&room) || self.rooms.len() == MOST_ROOMS || !problem.may_enter(loaded, room) {
            return;
        }
        let (stage, is_a_dead_end) = (loaded.stage_for(room, progress), loaded.dead_end_at(room).is_some());
        let (tower, is_the_end) = (loaded.room(stage).tower, is_a_dead_end || problem.ends_on_entering(room));
        let may_rewrap = self.changes.contains(&Change::Rewraps(map_index(room)));
        let flood = (tower.is_none() && !is_the_end).then(|| {
            let layout =
                self.map.layout(room, progress, if may_rewrap { Scripts::ChangedBlocksAndWrap } else { self.scripts });
            let mut flood = RoomFlood::new(layout, self.phases, self.changes.contains(&Change::Frees));
            flood.in_tokens = self.in_tokens(room, &flood.layout);
            flood
        });
        self.rooms.insert(room, flood);
        // A flag decides how some rooms are built.
        let sets_a_flag = || loaded.progress_on_entering(room, progress).flags != progress.flags;
        self.is_lost |= !is_the_end && (tower.is_some() || sets_a_flag());
        self.leaves_the_model |= is_a_dead_end;
        self.follow_scripted_moves(Some(room));
        if let Some(tower) = tower.filter(|_| !is_the_end) {
            for (room, area) in
                TowerBound::new(loaded, problem, stage, tower).doorways().chain([(tower.counts_as, COVERED)])
            {
                self.place(Placement::in_any_phase(room, area));
            }
        }
    }

    /// Where a player is sure to touch a warp token that no script has removed, and none may.
    fn in_tokens(&self, room: RoomPos, layout: &Layout) -> Vec<Rect> {
        let world = &self.start.world;
        let may_be_gone = self.scripts == Scripts::Nothing
            || self.changes.contains(&Change::RemovesTokens)
            || (room == world.scene.room && world.entities.iter().any(|it| it.state == EntityState::Gone));
        let things = self.loaded.room(layout.stage).things.iter().zip(&layout.things);
        let is_firm = |(thing, area): &(&Thing, &Rect)| {
            let acts = matches!(thing, Thing::WarpToken { to, .. } if *to != Destination::Unknown);
            acts && !may_be_gone && **area == touching(thing.area())
        };
        things.filter(is_firm).map(|(token, _)| token.area().offsets_touching(PLAYER_BOX).grown(0, -UNSTICK)).collect()
    }

    fn arrive(&mut self, arrival @ Arrival { room, .. }: Arrival) {
        self.open(room);
        if let Some(Some(flood)) = self.rooms.get_mut(&room) {
            flood.arrive(arrival);
            self.growing.insert(room);
        }
    }

    /// An area that is off the tables stands for the whole room.
    fn place(&mut self, Placement { room, area, phase, aim }: Placement) {
        let part = area.intersection(COVERED);
        self.is_lost |= part != area;
        let area = if part.is_empty() { COVERED } else { part };
        Arrival::all_over(room, area, phase, aim).for_each(|arrival| self.arrive(arrival));
    }

    fn place_after(&mut self, frames: u8, placement: Placement) {
        self.placements.entry(self.frame + u32::from(frames)).or_default().push(placement);
    }

    /// A revival keeps setting gravity to that of the checkpoint, which may change meanwhile. A line, a token or a checkpoint
    /// that was touched on the frame of the death acts only now, wherever in the room it is.
    fn phase_of_a_revival(&self, room: RoomPos, at: Point, flipped: bool) -> usize {
        let (loaded, index) = (self.loaded, self.loaded.stage_for(room, &self.start.world.progress));
        let (stage, down) = (loaded.stage(index), if flipped { -1 } else { 1 });
        let may_turn = |thing: &Thing| match loaded.influence(thing) {
            Influence::Checkpoint(mount) => mount.is_none_or(|mount| mount.respawn(at, true).1 != flipped),
            influence => matches!(influence, Influence::Flip | Influence::Warp(_)),
        };
        let is_in_a_wall = |dy| stage.walls(false).touch(PLAYER_BOX.moved(at + Point::new(0, dy)));
        let stands = !stage.has_carriers && !stage.has_vertical_platforms && !is_in_a_wall(0) && is_in_a_wall(3 * down);
        let reach = TOP_SPEED.y * i32::from(REVIVAL_FRAMES - REVIVAL_CONTROL);
        let stays_in_the_room = stands || IN_ROOM.grown(-reach, -reach).contains(at);
        let is_calm = stays_in_the_room && !loaded.room(index).things.iter().any(may_turn);
        if is_calm { PER_WAY * usize::from(flipped) + STANDING } else { self.phases.freest() }
    }

    fn respawn(&mut self, after: u8, room: RoomPos, at: Point, flipped: bool) {
        let (area, phase) = (Rect::sized(at, 1, 1), self.phase_of_a_revival(room, at, flipped));
        let aim = if self.loaded.physics.has(Switch::RespawnResetsAim) { Aim::Here } else { Aim::Anywhere };
        self.problem.allows_deaths.then(|| self.place_after(after, Placement { room, area, phase, aim }));
    }

    /// Follows what a thing does to a player who touches it: in its own time, or else at once.
    fn touch(&mut self, (room, index): ThingAt, layout: &Layout, takes_time: bool) {
        let (loaded, area) = (self.loaded, self.area_of(layout, index));
        let thing = &loaded.room(layout.stage).things[index];
        self.touched.insert((room, index), self.frame);
        match *thing {
            Thing::WarpToken { to, .. } => {
                self.leaves_the_model |= !holds_a_warp(area) || to == Destination::Unknown;
                if let Some((next, area)) = landing(to) {
                    // Some keep the player's own height, or their own x.
                    let area = if area.overlaps(COVERED) { area.intersection(COVERED) } else { area };
                    self.place_after(
                        takes_time.into(),
                        Placement::in_any_phase(loaded.level.arrival(room, next), area),
                    );
                }
            }
            Thing::Checkpoint { at, mount: Some(mount), .. } if area == touching(thing.area()) => {
                let (at, flipped) = mount.respawn(at, loaded.physics.has(Switch::FlushSpawns));
                self.respawn(DEATH_FRAMES * u8::from(takes_time), room, at, flipped);
            }
            Thing::Trinket { .. } | Thing::Crewmate { .. } => {}
            Thing::Trigger { effect: Effect::Inert | Effect::Mood { .. }, .. } => {}
            // The caller knows which of those that move nobody are the story.
            Thing::Trigger { .. }
                if self.scripts == Scripts::Nothing && !layout.unbounded.contains(&layout.things[index]) => {}
            Thing::Trigger { effect: Effect::Event(_), .. } => self.leaves_the_model = true,
            _ if thing.script_name().is_some() => {}
            Thing::Checkpoint { .. } => self.is_lost |= self.problem.allows_deaths,
            Thing::Trigger { .. } | Thing::Teleporter { .. } => self.is_lost = true,
            _ => self.is_lost |= layout.unbounded.contains(&area),
        }
    }

    pub fn into_layouts(self) -> impl Iterator<Item = (RoomPos, Layout)> + use<> {
        self.rooms.into_iter().filter_map(|(room, flood)| Some((room, Arc::unwrap_or_clone(flood?.layout))))
    }

    /// Those things that a route could have touched, and for which `counts` holds.
    pub fn events(&self, counts: impl Fn(&Thing) -> bool) -> BTreeSet<Event> {
        let (loaded, problem, progress) = (self.loaded, self.problem, &self.start.world.progress);
        let (goal, mut events) =
            (problem.end_of(problem.last_leg()).filter(|_| problem.via.is_empty()), BTreeSet::new());
        // A route that has entered the goal's room is over.
        for (&room, flood) in self.rooms.iter().filter(|(room, _)| !problem.ends_on_entering(**room)) {
            events.extend(loaded.dead_end_at(room));
            let stage = loaded.stage_for(room, progress);
            for (index, thing) in (0..).zip(&loaded.room(stage).things) {
                let is_goal = goal.is_some_and(|goal| goal.room == room && goal.touching == Some(Item::Trinket))
                    && matches!(thing, Thing::Trinket { .. });
                let is_in_reach = flood.is_none() || self.touched.contains_key(&(room, index.into()));
                if is_in_reach && counts(thing) && progress.leaves(thing) && !is_goal {
                    events.insert(Event::Touched(ThingId { stage, thing: index }));
                }
            }
        }
        events
    }
}
