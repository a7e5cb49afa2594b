//! How relaxed states are stored: in groups that differ only in x and in their sideways class.
//!
//! A group forgets only what its class stands for, what a flip's fresh press needs, and how far the walk has got.

use std::hash::BuildHasher;

use bitfield_struct::bitfield;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::geometry::Point;
use crate::game::body::{Body, GRAVITY, Grace};
use crate::game::level::start::Facing;
use crate::game::player::{Player, REVIVAL_FRAMES};
use crate::search::core::xset::XSet;

pub(super) const SHARDS: usize = 8;

/// Numbers depend on which thread came first, so no result may depend on their order.
pub(crate) type WorldId = u32;

/// What of a player only some worlds can read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Keeps {
    pub aim: bool,
    pub held_flip: bool,
    pub look: bool,
}

/// Where rows hold a dead player, whose position no later frame reads.
pub(crate) const DEAD_X: i32 = 0;

/// What a group knows of a player.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
#[rustfmt::skip]
pub(super) struct Pose {
    y: i16,
    aim_y: i16,
    vy_quarters: i8,
    #[bits(3)] pulls: i8,
    flipped: bool,
    #[bits(4)] footing: u8,
    #[bits(4)] stance: u8,
    holds_flip: bool,
    #[bits(3)] flip_buffer: u8,
    is_sad: bool,
    is_dead: bool,
    /// The frames left of the death, or else of the revival.
    #[bits(5)] countdown: u8,
    __: bool,
}

impl Pose {
    #[inline]
    pub fn of(player: &Player, keeps: Keeps) -> Self {
        let Player { body, footing, holds_flip, flip_buffer, is_sad, dying, reviving, .. } = *player;
        let always = Self::new().with_holds_flip(keeps.held_flip && holds_flip).with_is_sad(keeps.look && is_sad);
        if player.is_dead() {
            return always.with_is_dead(true).with_countdown(dying);
        }
        // A respawn keeps the footing of the place of death, which is forgotten.
        let grace = |grace: Grace| if reviving == REVIVAL_FRAMES { 0 } else { grace.floor << 2 | grace.ceiling };
        always
            .with_flip_buffer(if keeps.held_flip && holds_flip { flip_buffer } else { 0 })
            .with_y(body.at.y as i16)
            .with_aim_y(if keeps.aim { body.aim_y } else { body.at.y } as i16)
            .with_vy_quarters((body.vy * 4.0) as i16 as i8)
            .with_pulls(body.pull / GRAVITY)
            .with_flipped(body.flipped)
            .with_footing(grace(footing))
            .with_stance(if keeps.look { grace(body.stance) } else { 0 })
            .with_countdown(reviving)
    }

    /// A player of this pose, with all that is sideways or only a matter of looks at rest.
    #[inline]
    pub fn player(self) -> Player {
        let grace = |both: u8| Grace { floor: both >> 2, ceiling: both & 3 };
        Player {
            body: Body {
                at: Point::new(0, self.y().into()),
                vx: 0.0,
                vy: f32::from(self.vy_quarters()) / 4.0,
                aim_y: self.aim_y().into(),
                pull: self.pulls() * GRAVITY,
                flipped: self.flipped(),
                facing: Facing::Right,
                stance: grace(self.stance()),
                step_timer: 0,
                second_step: false,
            },
            footing: grace(self.footing()),
            last_heading_right: Some(false),
            held_left: 0,
            held_right: 0,
            holds_flip: self.holds_flip(),
            flip_buffer: self.flip_buffer(),
            is_sad: self.is_sad(),
            dying: if self.is_dead() { self.countdown() } else { 0 },
            reviving: if self.is_dead() { 0 } else { self.countdown() },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Group {
    pub(super) world: WorldId,
    pub(super) pose: Pose,
}

impl Group {
    /// Stands for every state that meets the goal.
    pub(super) const ARRIVED: Self = Self { world: WorldId::MAX, pose: Pose::new() };

    #[inline]
    pub(super) fn shard(&self) -> usize {
        (FxBuildHasher.hash_one(self.pose) >> 20) as usize % SHARDS
    }
}

/// The positions that a group holds, for each class, sorted by class.
pub(super) type ClassRows = [(u16, XSet)];

#[inline]
pub(super) fn positions(rows: &ClassRows, class: u16) -> XSet {
    rows.binary_search_by_key(&class, |(class, _)| *class).map_or(XSet::EMPTY, |index| rows[index].1)
}

#[inline]
pub(super) fn in_any_class(rows: &ClassRows) -> XSet {
    rows.iter().fold(XSet::EMPTY, |all, (_, positions)| all | *positions)
}

/// Some groups, with all their rows in one list.
#[derive(Default)]
pub(super) struct LayerShard {
    places: FxHashMap<Group, (u32, u32)>,
    rows: Vec<(u16, XSet)>,
}

impl LayerShard {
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
pub(super) struct Layer(pub [LayerShard; SHARDS]);

impl Layer {
    #[inline]
    pub fn get(&self, group: &Group) -> Option<&ClassRows> {
        self.0[group.shard()].get(group)
    }

    pub fn groups(&self) -> impl Iterator<Item = (Group, &ClassRows)> {
        self.0.iter().flat_map(LayerShard::groups)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|shard| shard.rows.is_empty())
    }

    pub fn bytes(&self) -> usize {
        let bytes = |shard: &LayerShard| {
            shard.places.capacity() * (size_of::<Group>() + 10) + shard.rows.capacity() * size_of::<(u16, XSet)>()
        };
        size_of::<Self>() + self.0.iter().map(bytes).sum::<usize>()
    }
}
