//! Proves what cannot be reached, by flooding the level forwards with a player who can do more than the real one.
//!
//! That player meets no enemy, takes any sideways speed, and may respawn at any checkpoint that they touch. Each real
//! frame is one of their [moves](super::moves), so what they cannot touch, nobody can. Once it touches a script, it
//! starts again with [all that such a script may do](super::scripted). It gives no answer if it has no rule for something.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock};

use super::edges::after_exits;
use super::layout::{COVERED, EVERYWHERE, Layout, Scripts, holds_a_warp, landing, touching};
use super::moves::{PER_WAY, Phases, STANDING, Wavefront, rows_by_phase};
use super::scripted::{self, Change};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::State;
use crate::game::body::TOP_SPEED;
use crate::game::edges::CLEAR_OF_WRAPS;
use crate::game::influence::Influence;
use crate::game::level::thing::{Destination, Effect, Thing};
use crate::game::level::{Level, map_index};
use crate::game::motion::UNSTICK;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::progress::Progress;
use crate::game::script::effects::Effects;
use crate::game::world::{EntityState, StageId};
use crate::search::core::tables::{Cache, Tables};
use crate::search::core::xset::{NO_ROWS, Rows, XSet, YS, meets, row_at, row_of, rows_in};

/// Positions at one height that come into a room, or back into it.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub room: RoomPos,
    pub phase: usize,
    pub y: i32,
    pub positions: XSet,
    /// Their last vertical move ended at some other height, to which a carrier would take them back.
    pub has_changed_height: bool,
}

impl Arrival {
    /// Players who are like this one but for their positions.
    pub fn of(room: RoomPos, player: &Player, phase: usize, positions: XSet) -> Self {
        let has_changed_height = (player.aim_y - player.at.y).abs() > TOP_SPEED.y + UNSTICK;
        Self { room, phase, y: player.at.y, positions, has_changed_height }
    }

    /// Those that put the player anywhere in an area, whatever is there.
    pub fn all_over(room: RoomPos, area: Rect, phase: usize, has_changed_height: bool) -> impl Iterator<Item = Self> {
        let positions = XSet::span(area.x..area.right());
        rows_in(area).map(move |row| Self { room, phase, y: YS.start + row as i32, positions, has_changed_height })
    }
}

/// The flood within one room.
pub(crate) struct RoomFlood {
    pub layout: Arc<Layout>,
    phases: Phases,
    /// Only walls hold the player, who may also have been put back at any position.
    is_free: bool,
    front: Wavefront,
    /// Every position at which a move has ended, even on spikes or past an edge.
    pub visited: Box<Rows>,
}

impl RoomFlood {
    pub fn new(layout: Arc<Layout>, phases: Phases, is_free: bool) -> Self {
        Self { layout, phases, is_free, front: Wavefront::new(phases), visited: Box::new(NO_ROWS) }
    }

    /// All of one room that a player who could fly would come to from a position. It is a cheap guide.
    pub fn flying_from(level: &Level, room: RoomPos, layout: Arc<Layout>, at: Point) -> Self {
        let mut flood = Self::new(layout, Phases::ONE, false);
        flood.arrive(Arrival { room, phase: 0, y: at.y, positions: XSet::only(at.x), has_changed_height: false });
        flood.fill(level, room, drop);
        flood
    }

    pub fn arrive(&mut self, Arrival { phase, y, positions, has_changed_height, .. }: Arrival) {
        let (layout, row, freest) = (&self.layout, row_at(y), self.phases.freest());
        self.visited[row] |= positions;
        self.front.add(phase.min(freest), row, positions);
        // Whoever is put inside a block is lifted through it, either way, as far as any spikes.
        for step in [-1, 1] {
            let (mut stuck, mut last) = (positions & layout.maybe_stuck[row] & layout.free[row], row);
            while !stuck.is_empty()
                && let Some(next) = last.checked_add_signed(step).filter(|&next| next < NO_ROWS.len())
            {
                self.front.add(freest, next, stuck);
                let may_die = !self.is_free && next.abs_diff(row) > UNSTICK as usize;
                stuck &= layout.maybe_stuck[next] & if may_die { !layout.spikes[next] } else { XSet::ALL };
                last = next;
            }
        }
        if let Some((_, reach)) = layout.carries.first().filter(|_| has_changed_height) {
            let carried = (positions & layout.may_carry(y)).widened(reach.x);
            for row in (0..NO_ROWS.len()).filter(|_| !carried.is_empty()) {
                self.front.add(freest, row, carried & layout.free[row]);
            }
        }
    }

    /// The [`landing`] of each token that it has touched.
    pub fn landings(&self) -> impl Iterator<Item = (RoomPos, Rect)> + '_ {
        self.layout.tokens.iter().filter(|(area, _)| meets(&self.visited, *area)).filter_map(|(_, to)| landing(*to))
    }

    /// Floods until nothing is new.
    fn fill(&mut self, level: &Level, room: RoomPos, mut leave: impl FnMut(Arrival)) {
        while self.step(level, room, &mut leave) {}
    }

    /// Floods for one frame, and hands `leave` all that goes to other rooms. Returns false if nothing was new.
    pub fn step(&mut self, level: &Level, room: RoomPos, mut leave: impl FnMut(Arrival)) -> bool {
        let (layout, Some(starts)) = (self.layout.clone(), self.front.take_fresh()) else { return false };
        for (phase, row, positions) in rows_by_phase(&self.phases.after(&layout, &starts)) {
            self.visited[row] |= positions;
            let (from, is_free) = (YS.start + row as i32, self.is_free);
            let alive = if is_free { positions } else { positions & !layout.spikes[row] };
            // Most positions are far from any edge.
            let inland = if is_free { XSet::EMPTY } else { alive & row_of(&[CLEAR_OF_WRAPS], from) };
            self.front.add(phase, row, inland);
            if alive == inland {
                continue;
            }
            after_exits(level, (room, &layout), (from, alive & !inland), |next, y, positions| {
                let arrival = Arrival { room: next, phase, y, positions, has_changed_height: y != from || is_free };
                if next == room && !arrival.has_changed_height && (positions & !alive).is_empty() {
                    self.front.add(phase, row, positions);
                } else if !positions.is_empty() {
                    if next == room { self.arrive(arrival) } else { leave(arrival) }
                }
            });
        }
        true
    }
}

/// All that the flood came to.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    /// Things, by their room and their place among its things.
    pub touched: BTreeSet<(RoomPos, usize)>,
    pub rooms: BTreeSet<RoomPos>,
    /// A script that may end the level is among them.
    pub may_finish: bool,
}

/// A level's layouts, which any number of floods share.
pub(crate) struct LevelMap {
    tables: Arc<Tables>,
    layouts: Cache<(RoomPos, StageId, Option<i32>, bool), Layout>,
    scripted: OnceLock<Vec<(Effects, Change)>>,
}

impl LevelMap {
    pub fn new(tables: Arc<Tables>) -> Self {
        Self { tables, layouts: Cache::default(), scripted: OnceLock::new() }
    }

    pub fn layout(&self, room: RoomPos, progress: &Progress, may_rewrap: bool) -> Arc<Layout> {
        let loaded = &self.tables.loaded;
        let wrap = progress.wrap_on_entry(&loaded.level, room, loaded.physics);
        let key = (room, loaded.stage_for(room, progress), wrap, may_rewrap);
        let scripts = if may_rewrap { Scripts::ChangedBlocksAndWrap } else { Scripts::ChangedBlocks };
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

    /// All that can be touched from the start of a run or from a respawn. `None` if the flood comes to what it has no
    /// rule for, or if `goes_on` returns false for a thing that it touches. It may be asked of one more than once.
    pub fn reach(&self, from: &State, goes_on: impl FnMut(RoomPos, &Thing) -> bool) -> Option<Reach> {
        let LevelFlood { touched, rooms, effects, .. } = LevelFlood::run(self, from, goes_on)?;
        Some(Reach { touched, rooms: rooms.into_keys().collect(), may_finish: effects.contains(Effects::FINISHES) })
    }
}

struct LevelFlood<'a> {
    map: &'a LevelMap,
    progress: &'a Progress,
    /// Those of all the scripts that it has touched, and what they may do.
    effects: Effects,
    changes: Vec<Change>,
    phases: Phases,
    rooms: BTreeMap<RoomPos, RoomFlood>,
    touched: BTreeSet<(RoomPos, usize)>,
    /// The rooms that something has arrived in since they were last filled.
    pending: VecDeque<RoomPos>,
}

impl<'a> LevelFlood<'a> {
    fn run(map: &'a LevelMap, from: &'a State, mut goes_on: impl FnMut(RoomPos, &Thing) -> bool) -> Option<Self> {
        let mut effects = Effects::OPENING_NO_WAY;
        loop {
            let changes = Some(map.changes(effects)).filter(|changes| !changes.contains(&Change::Unknown))?;
            let phases = if changes.contains(&Change::Frees) { Phases::ONE } else { Phases::with_gravity(true) };
            let (progress, (rooms, touched, pending)) = (&from.world.progress, Default::default());
            let mut flood = Self { map, progress, effects, changes, phases, rooms, touched, pending };
            match flood.fill(from, &mut goes_on) {
                Some(()) => return Some(flood),
                None if flood.effects == effects => return None,
                None => effects = flood.effects,
            }
        }
    }

    /// It stops at the first script that has more effects than it has allowed for.
    fn fill(
        &mut self,
        State { world, player }: &State,
        mut goes_on: impl FnMut(RoomPos, &Thing) -> bool,
    ) -> Option<()> {
        let (loaded, scene) = (&*self.map.tables.loaded, world.scene);
        let layout = self.map.layout(scene.room, &world.progress, false);
        // A script may have changed the room that the player is in.
        let platforms = world.entities.iter().filter(|it| matches!(it.state, EntityState::Platform(_)));
        let built = loaded.room(layout.stage).things.iter().filter(|thing| matches!(thing, Thing::Platform { .. }));
        let is_as_built = layout.stage == scene.stage && layout.fits(world) && platforms.count() == built.count();
        (is_as_built && !loaded.level.modes.main_game).then_some(())?;

        self.respawn(scene.respawn.room, scene.respawn.at, scene.respawn.flipped)?;
        let is_at_rest = (player.vx, player.vy) == (0.0, 0.0);
        let phase = if is_at_rest { PER_WAY * usize::from(player.flipped) + STANDING } else { self.phases.freest() };
        self.place(scene.room, Rect::sized(player.at, 1, 1), phase, player.aim_y != player.at.y)?;
        for change in self.changes.clone() {
            if let Change::Moves(Some(room), area) = change {
                self.place(room, area, self.phases.freest(), true)?;
            }
        }
        while let Some(room) = self.pending.pop_front() {
            let (here, mut arrivals) = (self.rooms.get_mut(&room)?, Vec::new());
            here.fill(&loaded.level, room, |arrival| arrivals.push(arrival));
            let (layout, visited) = (here.layout.clone(), here.visited.clone());
            for (index, thing) in loaded.room(layout.stage).things.iter().enumerate() {
                let area = match thing {
                    Thing::Crewmate { .. }
                        if layout.things[index].w < EVERYWHERE.w
                            && loaded.stage(layout.stage).walls(false).touch(thing.area().moved(Point::new(0, 1))) =>
                    {
                        touching(thing.area())
                    }
                    // On 2.2 a box with no width can be touched.
                    Thing::Trigger { .. } => layout.things[index].grown(1, 0),
                    _ => layout.things[index],
                };
                if meets(&visited, area) && self.touched.insert((room, index)) {
                    goes_on(room, thing).then_some(())?;
                    self.touch(room, thing, area, &layout)?;
                }
            }
            arrivals.into_iter().try_for_each(|arrival| self.arrive(arrival))?;
        }
        self.fire_boxes_by_number()
    }

    /// A box fires by its number, in whichever room the player is in a frame after the touch.
    fn fire_boxes_by_number(&mut self) -> Option<()> {
        let (loaded, before) = (&self.map.tables.loaded, self.effects);
        let boxes = |room: &RoomPos| &loaded.stage(self.rooms[room].layout.stage).script_boxes;
        let number = |(room, thing): &(RoomPos, usize)| boxes(room).iter().position(|&it| usize::from(it) == *thing);
        let numbers: BTreeSet<usize> = self.touched.iter().filter_map(number).collect();
        for (room, flood) in &self.rooms {
            let things = numbers.iter().filter_map(|&number| boxes(room).get(number));
            let scripts =
                things.filter_map(|&thing| loaded.room(flood.layout.stage).things[usize::from(thing)].script_name());
            self.effects = scripts.fold(self.effects, |all, name| all | loaded.effects_of(loaded.program().own(name)));
        }
        (self.effects == before).then_some(())
    }

    fn arrive(&mut self, arrival @ Arrival { room, .. }: Arrival) -> Option<()> {
        if !self.rooms.contains_key(&room) {
            let loaded = &self.map.tables.loaded;
            let is_plain = loaded.room(loaded.stage_for(room, self.progress)).tower.is_none();
            (is_plain && loaded.dead_end_at(room).is_none()).then_some(())?;
            let layout = self.map.layout(room, self.progress, self.changes.contains(&Change::Rewraps(map_index(room))));
            self.rooms.insert(room, RoomFlood::new(layout, self.phases, self.changes.contains(&Change::Frees)));
            for change in self.changes.clone() {
                if let Change::Moves(None, area) = change {
                    self.place(room, area, self.phases.freest(), true)?;
                }
            }
        }
        self.rooms.get_mut(&room)?.arrive(arrival);
        self.pending.extend((!self.pending.contains(&room)).then_some(room));
        Some(())
    }

    /// Puts the player anywhere in an area, whatever is there.
    fn place(&mut self, room: RoomPos, area: Rect, phase: usize, has_changed_height: bool) -> Option<()> {
        (COVERED.intersection(area) == area).then_some(())?;
        Arrival::all_over(room, area, phase, has_changed_height).try_for_each(|arrival| self.arrive(arrival))
    }

    fn respawn(&mut self, room: RoomPos, at: Point, flipped: bool) -> Option<()> {
        let loaded = &self.map.tables.loaded;
        // A line that was touched on the frame of the death acts after the respawn.
        let things = &loaded.room(loaded.stage_for(room, self.progress)).things;
        let may_bounce = things.iter().any(|thing| loaded.influence(thing) == Influence::Flip);
        let phase = if may_bounce { self.phases.freest() } else { PER_WAY * usize::from(flipped) + STANDING };
        self.place(room, Rect::sized(at, 1, 1), phase, !loaded.physics.has(Switch::RespawnResetsAim))
    }

    /// Follows what a thing does to a player who touches it somewhere in `area`.
    fn touch(&mut self, room: RoomPos, thing: &Thing, area: Rect, layout: &Layout) -> Option<()> {
        let loaded = &self.map.tables.loaded;
        match *thing {
            Thing::WarpToken { to: Destination::Point(next, at), .. } if holds_a_warp(area) => {
                self.place(loaded.level.arrival(room, next), Rect::sized(at, 1, 1), self.phases.freest(), true)
            }
            Thing::Checkpoint { at, mount: Some(mount), .. } if area == touching(thing.area()) => {
                let (at, flipped) = mount.respawn(at, loaded.physics.has(Switch::FlushSpawns));
                self.respawn(room, at, flipped)
            }
            _ if let Some(script) = thing.script_name() => {
                let before = self.effects;
                self.effects |= loaded.effects_of(loaded.program().own(script));
                (self.effects == before).then_some(())
            }
            Thing::Trigger { effect: Effect::Inert | Effect::Mood { .. }, .. } => Some(()),
            Thing::Trinket { .. } | Thing::Crewmate { .. } => Some(()),
            Thing::WarpToken { .. } | Thing::Trigger { .. } | Thing::Checkpoint { .. } | Thing::Teleporter { .. } => {
                None
            }
            _ => (!layout.unbounded.contains(&area)).then_some(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::level::start::Start;
    use crate::game::testing::{Arena, any_arena, any_keys, room_text};
    use crate::search::soundness::worlds::{any_world, play, play_with};
    use crate::search::tests::mostly_checked;

    proptest! {
        #![proptest_config(mostly_checked(24))]

        #[test]
        fn the_flood_covers_every_place_that_play_comes_to(arena in prop_oneof![any_arena(), any_world()], keys in prop::collection::vec(any_keys(300, 9), 12)) {
            let (tables, start) = play(&arena);
            let map = LevelMap::new(tables);
            let flood = LevelFlood::run(&map, &start, |_, _| true);
            prop_assume!(flood.is_some());
            let flood = flood.unwrap();
            for keys in keys {
                let mut state = start.clone();
                for (frame, &pressed) in keys.iter().enumerate() {
                    let (step, player) = (map.tables.loaded.step(&mut state, pressed), state.player);
                    let is_covered = || meets(&flood.rooms[&state.world.scene.room].visited, Rect::sized(player.at, 1, 1));
                    prop_assert!(player.is_dead() || step.event.is_some() || is_covered(), "frame {frame}: {player:?}");
                }
            }
        }
    }

    /// Whether the flood comes to a trinket at the far end of a corridor, where a script box is near the start.
    fn reach_with(script: &str, fills: &[(Rect, char)], things: &str) -> Option<bool> {
        let walls = [&[(Rect::new(0, 0, 40, 30), '#'), (Rect::new(1, 15, 38, 10), '.')], fills].concat();
        let text = room_text(&walls, &format!("trinket at 290,180\nevent \"box 0\" at 40,120 8x80\n{things}"));
        let start = Start { at: Some(Point::new(10, 177)), ..Start::default() };
        let (tables, start) = play_with(&Arena { text, start, engine: "2.4" }, &[script]);
        Some(LevelMap::new(tables).reach(&start, |_, _| true)?.touched.contains(&(RoomPos::default(), 0)))
    }

    fn reaches_the_trinket(fills: &[(Rect, char)], things: &str) -> bool {
        reach_with("delay(1)", fills, things).unwrap()
    }

    #[test]
    fn a_script_takes_the_flood_only_where_it_can_take_the_player() {
        for (script, reaches) in [
            ("createentity(100,150,56,0,2) destroy(platforms) warpdir(2,1,3)", Some(false)),
            ("createentity(100,150,11,40) setcheckpoint()", Some(false)),
            ("gotoposition(100,150,0)", Some(false)),
            ("gotoposition(260,150,0)", Some(true)),
            ("gotoroom(0,0) gotoposition(100,150,1)", Some(false)),
            ("gotoroom(0,0) delay(1) gotoposition(100,150,1)", Some(true)),
            ("createentity(100,150,13,10,20)", Some(false)),
            ("createentity(100,150,13,34,20)", Some(true)),
            ("moveplayer(100,0)", None),
        ] {
            assert_eq!(reach_with(script, &[(Rect::new(30, 0, 1, 30), '#')], "wrap both"), reaches, "{script}");
        }
    }

    #[test]
    fn a_box_at_a_door_fires_the_next_rooms_box_with_its_number() {
        let hall = |open| room_text(&[(Rect::new(0, 0, 40, 30), '#'), (Rect::new(30, 3, 8, 6), '.'), (open, '.')], "");
        let next = hall(Rect::new(0, 20, 9, 5)).replace("v6hit room 1", "room 1,0");
        let reaches = |things: &str| {
            let text = format!(
                "{}{things}\n{next}trinket at 280,48\nevent \"box 1\" at 200,8 8x8\n",
                hall(Rect::new(1, 20, 39, 5))
            );
            let start = Start { room: Some("0,0".into()), at: Some(Point::new(10, 177)), ..Start::default() };
            let (tables, start) =
                play_with(&Arena { text, start, engine: "2.4" }, &["delay(1)", "gotoposition(260,40,0)"]);
            LevelMap::new(tables).reach(&start, |_, _| true).unwrap().touched.contains(&(RoomPos::new(1, 0), 0))
        };
        assert!(reaches("event \"box 0\" at 324,160 16x40") && !reaches(""));
    }

    #[test]
    fn spikes_that_are_too_long_to_cross_stop_the_flood() {
        let spikes = |tiles| [(Rect::new(10, 24, tiles, 1), '^'), (Rect::new(10, 15, tiles, 1), 'v')];
        assert!(reaches_the_trinket(&spikes(1), ""));
        assert!(!reaches_the_trinket(&spikes(16), ""));
    }

    #[test]
    fn platforms_and_conveyors_take_the_flood_through_no_wall_that_is_far_from_them() {
        let things = "conveyor at 64,192 right\nplatform at 120,150 move left speed 2\ndisappearing at 20,150";
        assert!(!reaches_the_trinket(&[(Rect::new(30, 0, 1, 30), '#')], things));
    }
}
