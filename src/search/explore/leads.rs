//! The leads of a region: those landmarks of its room that seem to be within reach, and that nobody has taken yet.
//!
//! They only decide where the explorer spends its effort.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::inventory::members;
use crate::base::geometry::{PLAYER_BOX, Point, Rect, RoomPos};
use crate::base::parallel::lock;
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::level::thing::{Axis, Line, Thing};
use crate::game::world::World;
use crate::search::core::xset::{Rows, meets, rows_of};
use crate::search::rooms::doors::{Landmark, LandmarkKind, landmarks};
use crate::search::rooms::flood::RoomFlood;
use crate::search::rooms::layout::{COVERED, Layout, Scripts};
use crate::search::rooms::level_flood::LevelMap;
use crate::search::rooms::nav_grid::NavGrid;

/// A set of a room's landmarks, by their places in its list. Those past its size are left to chance.
pub(super) type LandmarkSet = u128;

/// The parts of a room that its walls and spikes keep apart, as far as they were met, with their landmarks.
struct Parts {
    layout: Arc<Layout>,
    known: Mutex<Vec<(Box<Rows>, LandmarkSet)>>,
}

/// What all the regions in one build of a room share.
pub(super) struct RoomMap {
    room: RoomPos,
    pub landmarks: Vec<Landmark>,
    nav_grids: Vec<OnceLock<NavGrid>>,
    /// A tower has none.
    parts: Option<Parts>,
    /// Those that it would have if horizontal gravity lines and warp tokens were spikes, unless it has none, or a script
    /// that may remove them.
    easy_parts: Option<Parts>,
}

impl RoomMap {
    pub fn new(loaded: &LoadedLevel, map: &LevelMap, world: &World) -> Self {
        let (room, is_tower) = (world.scene.room, loaded.room(world.scene.stage).tower.is_some());
        let landmarks = if is_tower { Vec::new() } else { landmarks(loaded, world) };
        let landmarks: Vec<_> = landmarks.into_iter().take(LandmarkSet::BITS as usize).collect();
        let nav_grids = landmarks.iter().map(|_| OnceLock::new()).collect();
        let layout = (!is_tower).then(|| map.layout(room, &world.progress, Scripts::ChangedBlocks));
        let turns_back = |thing: &&Thing| {
            matches!(thing, Thing::GravityLine(Line { axis: Axis::Horizontal, .. }) | Thing::WarpToken { .. })
        };
        let barriers = loaded.room(world.scene.stage).things.iter().filter(turns_back);
        let barriers = rows_of(barriers.map(|thing| thing.area().offsets_touching(PLAYER_BOX)));
        let may_lose_them =
            landmarks.iter().any(|it| matches!(it.kind, LandmarkKind::ScriptBox | LandmarkKind::Terminal));
        let barred = layout.clone().filter(|_| meets(&barriers, COVERED) && !may_lose_them).map(|mut layout| {
            Arc::make_mut(&mut layout).spikes.iter_mut().zip(barriers).for_each(|(row, more)| *row |= more);
            layout
        });
        let [parts, easy_parts] = [layout, barred].map(|it| Some(Parts { layout: it?, known: Mutex::default() }));
        Self { room, landmarks, nav_grids, parts, easy_parts }
    }

    #[inline]
    pub fn those(&self, among: LandmarkSet, test: impl Fn(&Landmark) -> bool) -> LandmarkSet {
        let passing =
            members(among).map_while(|index| Some(LandmarkSet::from(test(self.landmarks.get(index)?)) << index));
        passing.fold(0, |set, bit| set | bit)
    }

    pub fn nav_grid(&self, loaded: &LoadedLevel, landmark: usize) -> Option<&NavGrid> {
        let (layout, goal) = (&self.parts.as_ref()?.layout, self.landmarks[landmark].area);
        Some(self.nav_grids[landmark].get_or_init(|| NavGrid::new(&loaded.level, self.room, layout, goal)))
    }

    /// The landmarks that a player who could fly would come to from a position.
    fn in_reach_of(&self, loaded: &LoadedLevel, parts: Option<&Parts>, at: Point) -> LandmarkSet {
        let here = Rect::sized(at, 1, 1);
        let is_safe = |parts: &&Parts| COVERED.contains(at) && !meets(&parts.layout.spikes, here);
        let Some(Parts { layout, known }) = parts.filter(is_safe) else { return 0 };
        let mut parts = lock(known);
        let known = parts.iter().find(|(part, _)| meets(part, here)).map(|(_, set)| *set);
        known.unwrap_or_else(|| {
            let part = RoomFlood::flying_from(&loaded.level, self.room, layout.clone(), at).visited;
            let set = self.those(LandmarkSet::MAX, |landmark| meets(&part, landmark.area));
            parts.push((part, set));
            set
        })
    }
}

/// How a region stands with the landmarks of its room.
pub(super) struct Leads {
    pub map: Arc<RoomMap>,
    pub in_reach: LandmarkSet,
    /// Those that need no way past a horizontal gravity line or a warp token.
    pub in_easy_reach: LandmarkSet,
    /// Those that flying reaches, and that gravity was then found to keep from every state so far.
    pub too_far: LandmarkSet,
    /// Touched, or gone out by.
    pub taken: LandmarkSet,
    pub entered_by: LandmarkSet,
    /// A position in each part of a coarse grid that the player has been in, and whether `in_reach` counts it yet.
    samples: FxHashMap<Point, (Point, bool)>,
}

impl Leads {
    pub fn new(map: Arc<RoomMap>) -> Self {
        Self { map, in_reach: 0, in_easy_reach: 0, too_far: 0, taken: 0, entered_by: 0, samples: FxHashMap::default() }
    }

    /// Those that seem to be within reach, whether they were taken or not.
    pub fn live(&self) -> LandmarkSet {
        self.in_reach & !self.too_far
    }

    /// Whether this landmark, or another part of the same door, was taken. It may be from another build of the room.
    pub fn has_taken(&self, landmark: &Landmark) -> bool {
        let is_door = matches!(landmark.kind, LandmarkKind::Door(_));
        self.map.those(self.taken, |own| own == landmark || (is_door && own.kind == landmark.kind)) != 0
    }

    pub fn has_in_reach(&self, landmark: &Landmark) -> bool {
        self.map.those(self.live(), |own| own == landmark) != 0
    }

    /// Only an explorer that `is_covering` a level asks what is in easy reach.
    pub fn update(&mut self, loaded: &LoadedLevel, is_covering: bool) {
        let (parts, easy_parts) = (self.map.parts.as_ref(), self.map.easy_parts.as_ref().filter(|_| is_covering));
        for (at, is_counted) in self.samples.values_mut().filter(|(_, is_counted)| !is_counted) {
            let in_reach = self.map.in_reach_of(loaded, parts, *at);
            self.in_reach |= in_reach;
            self.in_easy_reach |= easy_parts.map_or(in_reach, |_| self.map.in_reach_of(loaded, easy_parts, *at));
            *is_counted = true;
        }
    }

    pub fn note_entry(&mut self, at: Point) {
        self.note_position(at);
        let is_near = |door: &Landmark| door.area.grown(3 * TOP_SPEED.x, 2 * TOP_SPEED.y).contains(at);
        self.entered_by |= self.map.those(!self.entered_by, is_near);
    }

    /// Notes a place that the player has been in, and what they touch there.
    #[inline]
    pub fn note_position(&mut self, at: Point) {
        self.samples.entry(Point::new(at.x >> 4, at.y >> 4)).or_insert_with(|| {
            self.too_far = 0;
            (at, false)
        });
        self.taken |= self.map.those(!self.taken, |Landmark { kind, area, .. }| {
            use LandmarkKind::*;
            area.contains(at) && matches!(kind, WarpToken | Teleporter | Checkpoint | ScriptBox)
        });
    }

    /// Notes that a player who was last at `at` has left the room, or else has lost control to a script or a cutscene.
    /// Returns a landmark that may be the cause.
    pub fn note_departure(&mut self, at: Point, has_left: bool) -> Option<usize> {
        let within = |frames: i32| {
            self.map.those(LandmarkSet::MAX, |Landmark { kind, area, .. }| {
                let is_a_way_out = matches!(kind, LandmarkKind::Door(_) | LandmarkKind::WarpToken);
                is_a_way_out == has_left && area.grown(frames * TOP_SPEED.x, frames * TOP_SPEED.y).contains(at)
            })
        };
        // Script boxes often stand close together, and only the nearest is likely to have been touched.
        let causes = (if has_left { 2 } else { 0 }..=2).map(within).find(|causes| *causes != 0).unwrap_or(0);
        self.taken |= causes;
        members(causes).next()
    }
}
