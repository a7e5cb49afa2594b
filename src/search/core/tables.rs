//! Where the player's corner meets a wall, a spike or an enemy's pixels, as tables that any number of searches share.
//!
//! Each entry is the result of the simulator's own test.

use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::xset::{Rows, XSet, YS};
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::LoadedLevel;
use crate::game::level::start::Facing;
use crate::game::player::Player;
use crate::pixel::collide::Collider;
use crate::pixel::collide::footprint::{Body, Footprint};
use crate::pixel::sheet::SAD_OFFSET;

/// Values that are made on first use, and kept.
#[derive(Debug)]
pub(crate) struct Cache<K, V>(RwLock<FxHashMap<K, Arc<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V> Cache<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = Arc::new(make());
            self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(value).clone()
        })
    }
}

/// The level that searches play, and what they have worked out about it.
#[derive(Debug)]
pub(crate) struct Tables {
    pub loaded: Arc<LoadedLevel>,
    terrains: Arc<Cache<(u16, bool, i32), Terrain>>,
    hit_tables: Arc<Cache<Body, HitTable>>,
}

impl Tables {
    pub fn new(loaded: Arc<LoadedLevel>) -> Arc<Self> {
        Arc::new(Self { loaded, terrains: Arc::default(), hit_tables: Arc::default() })
    }

    /// The same tables, for a copy of their level.
    fn with(&self, loaded: LoadedLevel) -> Arc<Self> {
        Arc::new(Self {
            loaded: Arc::new(loaded),
            terrains: self.terrains.clone(),
            hit_tables: self.hit_tables.clone(),
        })
    }

    /// See [`LoadedLevel::without_premises`].
    pub fn without_premises(&self) -> Arc<Self> {
        self.with(self.loaded.without_premises())
    }

    /// For a level in which touching a script box, a trinket, a tower or the like ends the run.
    pub fn without_the_story(&self) -> Arc<Self> {
        let mut loaded = LoadedLevel::clone(&self.loaded);
        (loaded.plays_story, loaded.stops_at_towers) = (false, true);
        self.with(loaded)
    }

    /// The rows count from the height `top`, which is 0 outside a tower.
    pub(crate) fn terrain(&self, stage: u16, has_prize_tile: bool, top: i32) -> Arc<Terrain> {
        self.terrains.get((stage, has_prize_tile, top), || {
            let stage = self.loaded.stage(stage);
            let walls = stage.walls(has_prize_tile);
            let spikes = match &stage.tower_spikes {
                Some(spikes) => rows_where(top, |at| spikes.rows_under(at), |at| spikes.touch_at_sides(at)),
                None => rows_where(top, |at| stage.spikes.level_with(at), |at| stage.spikes.touch(at)),
            };
            Terrain { walls: rows_where(top, |at| walls.rows_under(at), |at| walls.touch(at)), spikes }
        })
    }

    pub(crate) fn hit_table(&self, body: Body) -> Arc<HitTable> {
        self.hit_tables.get(body, || HitTable { body, by_look: Default::default() })
    }
}

#[derive(Debug)]
pub(crate) struct Terrain {
    pub walls: Rows,
    pub spikes: Rows,
}

/// Where the player's corner must be for `test` to hold of their box. A row is the last one again if `test` `reads` the same.
fn rows_where<K: PartialEq>(top: i32, reads: impl Fn(Rect) -> K, test: impl Fn(Rect) -> bool) -> Rows {
    let mut last = (None, XSet::EMPTY);
    std::array::from_fn(|row| {
        let at = |x| PLAYER_BOX.moved(Point::new(x, top + YS.start + row as i32));
        let read = Some(reads(at(0)));
        if read != last.0 {
            last = (read, XSet::from_fn(|x| test(at(x))));
        }
        last.1
    })
}

pub(crate) const FACINGS: [Facing; 2] = [Facing::Left, Facing::Right];

/// What is known of the player's sprite: everything but the frame of the walk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    first_cell: u16,
    is_airborne: bool,
    facing: Facing,
}

impl Look {
    pub fn of(player: &Player, facing: Facing) -> Self {
        Self { first_cell: player.first_cell(), is_airborne: player.is_airborne(), facing }
    }

    pub fn cells(self) -> std::ops::Range<u16> {
        let standing = self.first_cell + if self.facing == Facing::Left { 3 } else { 0 };
        if self.is_airborne { standing + 1..standing + 2 } else { standing..standing + 3 }
    }

    fn index(self) -> usize {
        let bits = [
            self.first_cell >= SAD_OFFSET,
            !self.first_cell.is_multiple_of(12),
            self.is_airborne,
            self.facing == Facing::Left,
        ];
        bits.into_iter().fold(0, |index, bit| index * 2 + usize::from(bit))
    }
}

/// For each look, the offsets from an enemy at which every cell of that look dies.
#[derive(Debug)]
pub(crate) struct HitTable {
    pub body: Body,
    by_look: [OnceLock<Footprint>; 16],
}

impl HitTable {
    pub fn spans_at(&self, collider: &Collider, look: Look, dy: i32) -> &[Rect] {
        let spans = &self.by_look[look.index()]
            .get_or_init(|| Footprint::new(collider, &look.cells().collect::<Vec<_>>(), self.body))
            .spans;
        let first = spans.partition_point(|span| span.bottom() <= dy);
        &spans[first..first + spans[first..].iter().take_while(|span| span.y <= dy).count()]
    }
}
