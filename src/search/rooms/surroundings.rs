//! The rooms, and the unmodelled things, that a route could come to in a given time.
//!
//! It floods open tiles at the top speeds, with no gravity and no harm, so it errs on the side of listing. No
//! bound rests on it: the distance counts any room outside it as if it were the goal.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::geometry::{PLAYER_BOX, Point, Rect, RoomPos, TILE};
use crate::game::body::TOP_SPEED;
use crate::game::influence::Influence;
use crate::game::level::room::{COLUMNS, ROWS};
use crate::game::level::thing::{Destination, Thing, WHOLE_ROOM};
use crate::game::progress::Progress;
use crate::game::world::ThingId;
use crate::game::{Event, LoadedLevel, State};
use crate::search::core::problem::{Item, Problem};

/// More than the largest map has. The Final Level's void has no end.
const MOST_ROOMS: usize = 600;
const LAST_COLUMN: u32 = COLUMNS as u32 - 1;

/// A row of bits for each row of tiles.
type Tiles = [u64; ROWS];

fn tiles_under(area: Rect) -> Tiles {
    let area = area.intersection(WHOLE_ROOM);
    let overlaps = |tile: Rect| !area.is_empty() && area.overlaps(tile);
    let columns = bits(|column| overlaps(Rect { x: column * TILE, w: TILE, ..WHOLE_ROOM }));
    std::array::from_fn(|row| if overlaps(Rect { y: row as i32 * TILE, h: TILE, ..WHOLE_ROOM }) { columns } else { 0 })
}

fn bits(test: impl Fn(i32) -> bool) -> u64 {
    (0..COLUMNS).fold(0, |bits, column| bits | u64::from(test(column as i32)) << column)
}

fn meet(a: &Tiles, b: &Tiles) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

struct RoomTiles {
    open: Tiles,
    reached: Tiles,
}

pub(crate) struct Surroundings<'a> {
    loaded: &'a LoadedLevel,
    problem: &'a Problem,
    progress: &'a Progress,
    floods: BTreeMap<RoomPos, RoomTiles>,
    growing: BTreeSet<RoomPos>,
}

impl<'a> Surroundings<'a> {
    pub fn new(loaded: &'a LoadedLevel, problem: &'a Problem, start: &'a State, frames: u32) -> Self {
        let mut all = Self {
            loaded,
            problem,
            progress: &start.world.progress,
            floods: BTreeMap::new(),
            growing: BTreeSet::new(),
        };
        let scene = start.world.scene;
        let around = if scene.camera.is_in_tower { WHOLE_ROOM } else { start.player.area().grown(TILE, TILE) };
        all.reach(scene.room, tiles_under(around));
        if problem.allows_deaths {
            all.reach(scene.respawn.room, tiles_under(PLAYER_BOX.moved(scene.respawn.at).grown(TILE, TILE)));
        }
        for step in 0..=frames.saturating_mul(TOP_SPEED.y as u32) / TILE as u32 {
            let growing: Vec<_> =
                std::mem::take(&mut all.growing).into_iter().map(|room| (room, all.floods[&room].reached)).collect();
            if growing.is_empty() {
                break;
            }
            growing.into_iter().for_each(|(room, reached)| all.spread(room, &reached, step % 3 != 2));
        }
        all
    }

    fn reach(&mut self, room: RoomPos, tiles: Tiles) {
        let is_full = self.floods.len() >= MOST_ROOMS && !self.floods.contains_key(&room);
        if tiles == [0; ROWS] || is_full || !self.problem.may_enter(self.loaded, room) {
            return;
        }
        let flood = self.floods.entry(room).or_insert_with(|| {
            let stage = self.loaded.stage_for(room, self.progress);
            let (walls, is_tower) = (self.loaded.stage(stage).walls(false), self.loaded.room(stage).is_tower());
            RoomTiles {
                open: std::array::from_fn(|row| bits(|x| is_tower || !walls.has(Point::new(x, row as i32)))),
                reached: [0; ROWS],
            }
        });
        let reached = std::array::from_fn(|row| flood.reached[row] | tiles[row] & flood.open[row]);
        let is_the_end = self.problem.ends_on_entering(room);
        if std::mem::replace(&mut flood.reached, reached) != reached && !is_the_end {
            self.growing.insert(room);
        }
    }

    fn spread(&mut self, position: RoomPos, reached: &Tiles, goes_sideways: bool) {
        let (loaded, index) = (self.loaded, self.loaded.stage_for(position, self.progress));
        let (room, has_warp_lines) = (loaded.room(index), loaded.stage(index).has_warp_lines);
        if loaded.dead_end_at(position).is_some() {
            return;
        }
        if let Some(tower) = room.tower {
            let beyond = tower.exits.into_iter().flatten().map(|exit| exit.room).chain([tower.counts_as]);
            return beyond.for_each(|room| self.reach(loaded.level.arrival(position, room), [u64::MAX; ROWS]));
        }
        self.growing.extend(Some(position).filter(|_| !goes_sideways));
        let wide = reached.map(|row| if goes_sideways { row | row << 1 | row >> 1 } else { row });
        self.reach(
            position,
            std::array::from_fn(|row| wide[row.saturating_sub(1)] | wide[row] | wide[(row + 1).min(ROWS - 1)]),
        );
        let only = |row: usize, bits: u64| std::array::from_fn(|index| if index == row { bits } else { 0 });
        let across_edges = [
            (-1, 0, reached.map(|row| (row & 1) << LAST_COLUMN)),
            (1, 0, reached.map(|row| row >> LAST_COLUMN)),
            (0, -1, only(ROWS - 1, reached[0])),
            (0, 1, only(0, reached[ROWS - 1])),
        ];
        for (dx, dy, tiles) in across_edges {
            let wraps = if dx == 0 { room.wraps_y } else { room.wraps_x };
            if wraps || has_warp_lines {
                self.reach(position, tiles);
            }
            if !wraps || has_warp_lines {
                self.reach(loaded.level.arrival(position, position.step(dx, dy)), tiles);
            }
        }
        for thing in &room.things {
            let Influence::Warp(to) = loaded.influence(thing) else { continue };
            let (to, arrival) = match to {
                Destination::Point(room, at) => (room, PLAYER_BOX.moved(at)),
                Destination::Column(room, x) => (room, Rect { x, w: 2 * TILE, ..WHOLE_ROOM }),
                Destination::Row(room, y) => (room, Rect { y, h: 2 * TILE, ..WHOLE_ROOM }),
                Destination::Unknown => continue,
            };
            if meet(reached, &tiles_under(thing.area().grown(1, 1))) {
                self.reach(loaded.level.arrival(position, to), tiles_under(arrival));
            }
        }
    }

    pub fn rooms(&self) -> BTreeSet<RoomPos> {
        self.floods.iter().filter(|(_, flood)| flood.reached != [0; ROWS]).map(|(room, _)| *room).collect()
    }

    /// Those things that a route could have touched, and for which `counts` holds.
    pub fn events(&self, counts: impl Fn(&Thing) -> bool) -> BTreeSet<Event> {
        let (loaded, mut events) = (self.loaded, BTreeSet::new());
        let goal = self.problem.end_of(self.problem.last_leg()).filter(|_| self.problem.via.is_empty());
        // A route that has entered the goal's room is over.
        for position in self.rooms().into_iter().filter(|&room| !self.problem.ends_on_entering(room)) {
            events.extend(loaded.dead_end_at(position));
            let stage = loaded.stage_for(position, self.progress);
            for (index, thing) in
                (0..).zip(&loaded.room(stage).things).filter(|(_, thing)| counts(thing) && self.progress.leaves(thing))
            {
                // A crewmate falls.
                let falls = matches!(thing, Thing::Crewmate { .. });
                let area = if falls { Rect { h: WHOLE_ROOM.h, ..thing.area() } } else { thing.area() };
                let is_goal = goal.is_some_and(|goal| goal.room == position && goal.touching == Some(Item::Trinket))
                    && matches!(thing, Thing::Trinket { .. });
                if !is_goal && meet(&self.floods[&position].reached, &tiles_under(area.grown(1, 1))) {
                    events.insert(Event::Touched(ThingId { stage, thing: index }));
                }
            }
        }
        events
    }
}
