//! How relaxed states are stored: in groups that differ only in x and in their sideways class.
//!
//! A group forgets only what its class stands for, what a flip's fresh press needs, and how far the walk has got.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::geometry::Point;
use crate::game::body::Body;
use crate::game::player::Player;
use crate::search::xset::XSet;

pub(super) const SHARDS: usize = 8;

/// Numbers depend on which thread came first, so no result may depend on their order.
pub(in crate::search) type WorldId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::search) struct Group {
    pub(super) world: WorldId,
    /// The player, with all that is sideways or only a matter of looks at rest. In halves, to keep the size down.
    player: [u64; 2],
}

/// The positions that a group holds, for each class, sorted by class.
pub(super) type ClassRows = [(u16, XSet)];

/// What a group knows of a player.
#[inline]
pub(super) fn relaxed(player: &Player, has_carriers: bool) -> Player {
    let mut player = Player {
        body: Body {
            at: Point::new(0, player.at.y),
            aim_y: if has_carriers { player.aim_y } else { player.at.y },
            vx: 0.0,
            ..player.body
        },
        last_heading_right: Some(false),
        held_left: 0,
        held_right: 0,
        holds_flip: false,
        flip_buffer: 0,
        ..*player
    };
    player.forget_look();
    player
}

impl Group {
    /// Stands for every state that meets the goal.
    pub(super) const ARRIVED: Self = Self { world: WorldId::MAX, player: [0; 2] };

    #[inline]
    pub(super) fn new(world: WorldId, player: &Player, has_carriers: bool) -> Self {
        let packed = relaxed(player, has_carriers).pack();
        Self { world, player: [(packed >> 64) as u64, packed as u64] }
    }

    #[inline]
    pub(super) fn player(&self) -> Player {
        Player::unpack(u128::from(self.player[0]) << 64 | u128::from(self.player[1]))
    }

    #[inline]
    pub(super) fn shard(&self) -> usize {
        (FxBuildHasher.hash_one(self.player) >> 20) as usize % SHARDS
    }
}

#[inline]
pub(super) fn positions(rows: &ClassRows, class: u16) -> XSet {
    rows.binary_search_by_key(&class, |(class, _)| *class).map_or(XSet::EMPTY, |index| rows[index].1)
}

/// Some groups, with all their rows in one list.
#[derive(Default)]
pub(super) struct Shard {
    places: FxHashMap<Group, (u32, u32)>,
    rows: Vec<(u16, XSet)>,
}

impl Shard {
    /// Adds a new group, unless it has no rows. They must be sorted.
    #[inline]
    pub fn insert(&mut self, group: Group, rows: &ClassRows) {
        if !rows.is_empty() {
            self.places.insert(group, (self.rows.len() as u32, rows.len() as u32));
            self.rows.extend_from_slice(rows);
        }
    }

    #[inline]
    pub fn get(&self, group: &Group) -> Option<&ClassRows> {
        self.places.get(group).map(|&(first, count)| &self.rows[first as usize..][..count as usize])
    }

    pub fn groups(&self) -> impl Iterator<Item = (Group, &ClassRows)> {
        self.places.iter().map(|(group, &(first, count))| (*group, &self.rows[first as usize..][..count as usize]))
    }

    pub fn shrink_to_fit(&mut self) {
        self.rows.shrink_to_fit();
    }
}

/// The relaxed states after one frame.
#[derive(Default)]
pub(super) struct Layer(pub [Shard; SHARDS]);

impl Layer {
    #[inline]
    pub fn get(&self, group: &Group) -> Option<&ClassRows> {
        self.0[group.shard()].get(group)
    }

    pub fn groups(&self) -> impl Iterator<Item = (Group, &ClassRows)> {
        self.0.iter().flat_map(Shard::groups)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|shard| shard.rows.is_empty())
    }

    pub fn bytes(&self) -> usize {
        let bytes = |shard: &Shard| {
            shard.places.capacity() * (size_of::<Group>() + 10) + shard.rows.capacity() * size_of::<(u16, XSet)>()
        };
        size_of::<Self>() + self.0.iter().map(bytes).sum::<usize>()
    }
}
