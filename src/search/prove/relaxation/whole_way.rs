//! A lower bound that adds up over a whole level: the earliest arrival at each door, with no enemies.
//!
//! Most rooms then stand still, and the [`ForwardPass`] searches each once. A room with many platforms has too many
//! worlds for that. So once it has had its share of the work, its states go to the [flood](RoomFlood), which knows only
//! where a platform might be, and how soon one can vanish. A tower has a flood of its own. Whoever leaves either comes back to the pass at
//! the door, in every pose that they may have.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::forward::ForwardPass;
use super::layer::{ClassRows, Group, WorldId, in_any_class};
use super::pass::Pass;
use super::scenery::is_a_platform;
use super::step::Reached;
use crate::base::geometry::{Rect, RoomPos};
use crate::game::influence::{Influence, Pending};
use crate::game::level::thing::Thing;
use crate::game::story::screen::Fade;
use crate::game::world::{EntityState, World};
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::xset::{XSet, meets};
use crate::search::core::{IndexMap, IndexSet};
use crate::search::prove::entries::{EarliestEntries, RoomChange};
use crate::search::rooms::fading::FadingFlood;
use crate::search::rooms::flood::{Aim, Arrival, RoomFlood};
use crate::search::rooms::layout::{COVERED, EVERYWHERE, Layout, Scripts, holds_a_warp};
use crate::search::rooms::moves::{DISTURBED, FREE, Phases, phase_of, poses};
use crate::search::rooms::tower_flood::TowerFlood;

const PHASES: Phases = Phases::with_gravity(true);

/// A room as it is when it is entered, and the flood in it.
struct FloodedRoom {
    flood: FadingFlood,
    /// As [`WholeWay::ends`] gives them.
    ends: Vec<Rect>,
    /// The positions, by phase and height, whose poses the pass has been given.
    handed_back: FxHashMap<(usize, i32), XSet>,
}

/// All who have come through a door.
#[derive(Default)]
pub(crate) struct Entrants {
    pub first_frame: u32,
    rows: IndexMap<Group, XSet>,
    /// Each with the world of the room that they left.
    from_floods: Vec<(WorldId, Arrival)>,
}

/// Whether any of these positions is in an area. A very tall one stands for any height.
fn is_among(area: Rect, y: i32, positions: XSet) -> bool {
    (area.h >= EVERYWHERE.h || (area.y..area.bottom()).contains(&y)) && positions.meets(area.x..area.right())
}

pub(crate) struct WholeWay<'a> {
    pass: &'a Pass<'a>,
    share: usize,
    /// How many each room has stepped, in worlds that the player has changed and in the others.
    stepped: FxHashMap<(WorldId, bool), usize>,
    /// The worlds that a room goes through by itself.
    unchanged: FxHashSet<WorldId>,
    /// By the world of a room that has just been entered. `None` if no flood holds for it.
    rooms: FxHashMap<WorldId, Option<FloodedRoom>>,
    /// The rooms that may have something new.
    growing: IndexSet<WorldId>,
    entered: FxHashMap<(WorldId, RoomPos), WorldId>,
    /// By a tower's world and a height in it, the positions that a flood has started from.
    tower_starts: FxHashMap<(WorldId, i32), XSet>,
    /// Each with the tower's world, and its [`Self::ends`].
    towers: Vec<(WorldId, TowerFlood, Vec<Rect>)>,
    /// What goes back to the pass on the frame that is being searched.
    poses: Vec<Reached>,
    frame: u32,
    /// The first frame on which a route may have gone where this search cannot follow.
    escape: u32,
    entries: EarliestEntries,
    entrants: BTreeMap<RoomChange, Entrants>,
    memory: Lease,
}

impl<'a> WholeWay<'a> {
    /// `share` is how many groups a room may step before it is flooded.
    pub fn new(pass: &'a Pass<'a>, share: usize) -> Self {
        Self {
            pass,
            share,
            stepped: FxHashMap::default(),
            unchanged: FxHashSet::default(),
            rooms: FxHashMap::default(),
            growing: IndexSet::default(),
            entered: FxHashMap::default(),
            tower_starts: FxHashMap::default(),
            towers: Vec::new(),
            poses: Vec::new(),
            frame: pass.first_frame,
            escape: u32::MAX,
            entries: EarliestEntries::default(),
            entrants: BTreeMap::new(),
            memory: pass.worlds.context.budget.lease(),
        }
    }

    /// Lets all who came through a door in an earlier search of the same worlds start on the first frame.
    pub fn starting_from(mut self, Entrants { rows, from_floods, .. }: Entrants) -> Self {
        self.unchanged.extend(rows.keys().map(|group| group.world));
        self.poses.extend(rows.into_iter().map(|(group, positions)| Reached::given(group, 0, positions)));
        from_floods.into_iter().for_each(|(from, arrival)| self.leave_a_flood(from, arrival));
        self
    }

    /// Searches up to the first arrival, and returns a frame before which there is none. It tells `note` of each such
    /// frame on the way.
    pub async fn run(&mut self, note: impl Fn(u32)) -> Result<u32, Stop> {
        let (pass, worlds) = (self.pass, self.pass.worlds);
        let mut forward = ForwardPass::new(pass, std::mem::take(&mut self.poses));
        self.escape = self.escape.min(forward.escape.unwrap_or(u32::MAX));
        loop {
            let is_spent = !forward.has_fresh() && self.growing.is_empty() && self.towers.is_empty();
            let next = if is_spent { pass.deadline + 1 } else { self.frame + 1 };
            let bound = forward.soonest.unwrap_or(next).min(self.escape);
            note(bound);
            if is_spent || bound <= self.frame || bound == self.escape || bound > pass.deadline {
                return Ok(bound);
            }
            worlds.context.budget.pause().await?;
            forward.keep_fresh(|group, rows| !self.takes_over(group, rows));
            self.frame += 1;
            self.step_floods();
            let left = forward.advance(pass, std::mem::take(&mut self.poses)).await?;
            for (tower, positions) in left.escapes {
                match tower.filter(|it| it.pose.player().reviving == 0 && phase_of(&it.pose.player(), false).is_some())
                {
                    Some(tower) => self.climb(tower.world, tower.pose.player().at.y, positions),
                    None => self.give_up(),
                }
            }
            for (Reached { group, positions, .. }, source) in left.entries {
                let Some(source) = source.filter(|_| group != Group::ARRIVED) else { continue };
                let scene = &self.world(group.world).scene;
                self.unchanged.insert(group.world);
                self.entries.note(self.frame, scene.stage, group.pose.player().at.y, positions);
                *self.entrants(source.world, scene.room).rows.entry(group).or_default() |= positions;
            }
        }
    }

    fn entrants(&mut self, from: WorldId, to: RoomPos) -> &mut Entrants {
        let (door, first_frame) = ((self.world(from).scene.room, to), self.frame);
        self.entrants.entry(door).or_insert_with(|| Entrants { first_frame, ..Entrants::default() })
    }

    /// What it has found out about all doors, and who has left each room that ran out of its share.
    pub fn into_doors(self) -> (EarliestEntries, Vec<(RoomChange, Entrants)>) {
        let spent = self.stepped.keys().filter(|&&key| self.is_spent(key));
        let crowded: FxHashSet<RoomPos> = spent.map(|&(id, _)| self.world(id).scene.room).collect();
        let leaves_one = |((from, to), _): &(RoomChange, _)| from != to && crowded.contains(from);
        (self.entries, self.entrants.into_iter().filter(leaves_one).collect())
    }

    /// A player can change a room in far more ways than it has phases, and few of them help.
    fn is_spent(&self, key @ (_, is_unchanged): (WorldId, bool)) -> bool {
        self.stepped.get(&key).is_some_and(|&groups| groups > self.share * if is_unchanged { 8 } else { 1 })
    }

    fn world(&self, id: WorldId) -> &'a World {
        &self.pass.worlds.get(id).world
    }

    fn give_up(&mut self) {
        self.escape = self.escape.min(self.frame);
    }

    /// Whether nothing is under way in a world but the room's own physics.
    fn is_quiet(&self, id: WorldId) -> bool {
        let world = self.world(id);
        !world.progress.is_eventful
            && world.scene.script.is_none()
            && self.pass.worlds.context.loaded().pending(world) <= Pending::Glance
    }

    /// The world that comes of going from one into a room.
    fn enter(&mut self, from: WorldId, room: RoomPos) -> WorldId {
        let worlds = self.pass.worlds;
        let enter =
            || worlds.intern(&worlds.context.loaded().entering(&worlds.get(from).world, room), worlds.get(from).leg);
        *self.entered.entry((from, room)).or_insert_with(enter)
    }

    /// Where a player may meet a place of the problem, or start something that a flood cannot follow.
    fn ends(&self, id: WorldId, layout: &Layout) -> Vec<Rect> {
        let (worlds, loaded) = (self.pass.worlds, self.pass.worlds.context.loaded());
        let is_an_end = |(thing, area): &(&Thing, &Rect)| match loaded.influence(thing) {
            Influence::Note | Influence::SavePoint => {
                !(worlds.forgets_trinkets && matches!(thing, Thing::Trinket { .. }))
            }
            Influence::Warp(_) => !holds_a_warp(**area),
            _ => false,
        };
        let things = loaded.room(layout.stage).things.iter().zip(&layout.things).filter(is_an_end);
        // On 2.2 a box with no width can be touched.
        let things = things.map(|(_, area)| area).chain(&layout.unbounded).map(|area| area.grown(1, 0));
        let place = worlds.context.problem.end_of(worlds.get(id).leg).filter(|it| it.room == self.world(id).scene.room);
        things.chain(place.map(|place| place.area.unwrap_or(EVERYWHERE))).collect()
    }

    fn room(&mut self, id: WorldId) -> Option<&mut FloodedRoom> {
        if !self.rooms.contains_key(&id) {
            let (tables, world) = (&self.pass.worlds.context.tables, self.world(id));
            let layout =
                self.is_quiet(id).then(|| Layout::new(tables, world.scene.room, &world.progress, Scripts::Nothing));
            let room = layout.filter(|layout| layout.stage == world.scene.stage && layout.fits(world)).map(|layout| {
                self.memory.add(RoomFlood::bytes(PHASES));
                let (ends, handed_back) = (self.ends(id, &layout), FxHashMap::default());
                FloodedRoom { flood: FadingFlood::new(layout, PHASES), ends, handed_back }
            });
            self.rooms.insert(id, room);
        }
        self.rooms.get_mut(&id)?.as_mut()
    }

    /// Counts a group against its room's share, and floods from it if that is spent. Says whether it did.
    fn takes_over(&mut self, group: Group, rows: &ClassRows) -> bool {
        let (worlds, world, player) = (self.pass.worlds, self.world(group.world), group.pose.player());
        let is_unchanged = self.unchanged.contains(&group.world);
        self.unchanged.extend(is_unchanged.then(|| worlds.onward(worlds.get(group.world))).flatten().map(|it| it.next));
        if !world.entities.iter().any(is_a_platform) || !self.is_quiet(group.world) || player.reviving > 0 {
            return false;
        }
        let id = self.enter(group.world, world.scene.room);
        *self.stepped.entry((id, is_unchanged)).or_default() += 1;
        let is_disturbed = worlds.context.loaded().pending(world) == Pending::Glance;
        let Some(phase) = phase_of(&player, is_disturbed).filter(|_| self.is_spent((id, is_unchanged))) else {
            return false;
        };
        let is_alike = self.world(id).progress == world.progress;
        let fits = |layout: &Layout| layout.stage == world.scene.stage && layout.fits(world);
        let Some(room) = is_alike.then(|| self.room(id)).flatten().filter(|room| fits(&room.flood.layout)) else {
            return false;
        };
        room.flood.take_over(world, Arrival::of(world.scene.room, &player, phase, in_any_class(rows)));
        self.growing.insert(id);
        true
    }

    fn step_floods(&mut self) {
        let context = self.pass.worlds.context;
        let (level, mut moves, mut places) = (&*context.loaded().level, Vec::new(), Vec::new());
        for id in std::mem::take(&mut self.growing) {
            let at = self.world(id).scene.room;
            let Some(FloodedRoom { flood, ends, .. }) = self.room(id) else { continue };
            let has_grown = flood.step(level, at, |arrival| moves.push((id, arrival)));
            places.extend(flood.inner.landings().map(|(room, area)| (id, room, area)));
            if ends.iter().any(|area| meets(&flood.inner.visited, *area)) {
                self.give_up();
            }
            self.growing.extend(has_grown.then_some(id));
            context.budget.count(PHASES.work(), 0);
        }
        let mut leaving = Vec::new();
        self.towers.retain_mut(|(id, flood, _)| flood.step(&context.tables, |arrival| leaving.push((*id, arrival))));
        context.budget.count(self.towers.len() * PHASES.work(), 0);
        if self.towers.iter().any(|(_, flood, ends)| ends.iter().any(|area| flood.meets(*area))) {
            self.give_up();
        }
        leaving.into_iter().for_each(|(id, arrival)| self.arrive(id, arrival));
        moves.into_iter().for_each(|(id, arrival)| self.leave_a_flood(id, arrival));
        for (id, room, area) in places {
            Arrival::all_over(room, area.intersection(COVERED), PHASES.freest(), Aim::Anywhere)
                .for_each(|it| self.arrive(id, it));
        }
    }

    fn leave_a_flood(&mut self, mut from: WorldId, arrival: Arrival) {
        self.entrants(from, arrival.room).from_floods.push((from, arrival));
        // At a corner the player passes through the room above or below.
        let at = self.world(from).scene.room;
        if at.x != arrival.room.x && at.y != arrival.room.y {
            from = self.enter(from, RoomPos::new(at.x, arrival.room.y));
            self.world(from).scene.camera.is_in_tower.then(|| self.give_up());
        }
        self.arrive(from, arrival);
    }

    /// Brings players from a flood or a tower into a room.
    fn arrive(&mut self, from: WorldId, arrival @ Arrival { phase, y, positions, .. }: Arrival) {
        let (worlds, id) = (self.pass.worlds, self.enter(from, arrival.room));
        let (world, problem) = (self.world(id), &worlds.context.problem);
        let is_a_place = problem.end_of(worlds.get(id).leg).is_some_and(|place| place.room == world.scene.room);
        let is_a_dead_end = worlds.context.loaded().dead_end(world).is_some();
        let is_too_fast = world.scene.camera.is_in_tower && phase > DISTURBED;
        if !problem.allows_room(world.scene.room) || (is_a_dead_end && !is_a_place) {
            return;
        } else if is_a_dead_end || is_too_fast || !(COVERED.y..COVERED.bottom()).contains(&y) {
            return self.give_up();
        } else if world.scene.camera.is_in_tower {
            return self.climb(id, y + i32::from(world.scene.camera.y), positions);
        }
        self.entries.note(self.frame, world.scene.stage, y, positions);
        // A line that runs across the door keeps its cooldown, which the flood does not know.
        let lines = |world: &'a World| {
            world.entities.iter().filter(|it| matches!(it.state, EntityState::HorizontalLine { .. })).map(|it| it.at.y)
        };
        let shares_a_line = lines(world).any(|y| lines(self.world(from)).any(|other| other == y));
        // Beside platforms it would take too long to step all the poses of one who may go any way.
        let is_too_slow = self.is_spent((id, true)) || (world.entities.iter().any(is_a_platform) && phase >= FREE);
        self.unchanged.insert(id);
        let Some(room) = self.room(id).filter(|room| !room.ends.iter().any(|area| is_among(*area, y, positions)))
        else {
            return self.give_up();
        };
        // A carrier reads where the last move aimed, which the flood does not know either.
        let is_known = !(shares_a_line || is_too_slow || poses(phase).is_empty());
        let plain = if is_known { positions & !room.flood.layout.may_carry(y) } else { XSet::EMPTY };
        let new = room.handed_back.entry((phase, y)).or_default().add_all(plain);
        if positions != plain {
            room.flood.inner.arrive(Arrival { positions: positions & !plain, ..arrival });
            self.growing.insert(id);
        }
        for mut player in poses(phase).iter().copied().filter(|_| !new.is_empty()) {
            (player.at.y, player.aim_y) = (y, y);
            self.poses.push(Reached::given(worlds.group(id, &player), 0, new));
        }
    }

    /// Brings players at a height of a tower into it.
    fn climb(&mut self, id: WorldId, y: i32, positions: XSet) {
        let (context, world @ World { scene, .. }) = (self.pass.worlds.context, self.world(id));
        self.entries.note(self.frame, scene.stage, y, positions);
        if (positions & !self.tower_starts.get(&(id, y)).copied().unwrap_or_default()).is_empty() {
            return;
        }
        let layout = Layout::of_tower(&context.tables, scene.stage, 0);
        let is_plain = layout.tokens.is_empty() && layout.pushes.is_empty() && layout.carries.is_empty();
        let is_on_screen = (COVERED.y..COVERED.bottom()).contains(&(y - i32::from(scene.camera.y)));
        let ends = self.ends(id, &layout);
        let can_follow = is_plain
            && is_on_screen
            && world.is_only_scrolling()
            && world.progress.cutscene.fade == Fade::Clear
            && !ends.iter().any(|area| is_among(*area, y, positions));
        let Some(tower) = context.loaded().room(scene.stage).tower.filter(|_| can_follow) else {
            return self.give_up();
        };
        let mut flood = TowerFlood::new(&context.tables, scene.stage, tower, scene.camera);
        for (y, positions) in flood.start(y, positions) {
            *self.tower_starts.entry((id, y)).or_default() |= positions;
        }
        self.towers.push((id, flood, ends));
    }
}
