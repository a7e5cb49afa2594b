//! How the planner tells states apart: by region, and within a region by cell.
//!
//! Both leave out most of a state. That can hide a route from the planner, and cannot make one up.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::base::geometry::{Point, RoomPos};
use crate::game::Rules;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::{EntityState, Footing, World};
use crate::search::problem::{Leg, Problem};

/// The side of a cell of the chart is 1 << this.
pub(super) const CELL_BITS: u32 = 3;

/// Well mixed, since these are hashed again and cut short.
#[inline]
pub(super) fn digest(value: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// How far a route has come, wherever it is: the places met, and the state of the story.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Chapter {
    pub leg: Leg,
    pub story: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RegionId {
    pub chapter: Chapter,
    pub room: RoomPos,
}

impl RegionId {
    #[inline]
    pub fn of(rules: &Rules, world: &World, leg: Leg) -> Self {
        Self { chapter: Chapter { leg, story: story(rules, world) }, room: world.scene.room }
    }
}

fn story(_: &Rules, _: &World) -> u64 {
    0
}

/// Whether the player can only wait, or press on through text.
#[inline]
pub(super) fn is_idle(_: &Rules, _: &World, player: &Player) -> bool {
    !player.has_control()
}

/// The keys that get an idle player on soonest.
#[inline]
pub(super) fn idle_keys(_: &Rules, _: &World, _: &Player) -> Keys {
    Keys::NONE
}

/// Whether anything has moved from one world to the next.
#[inline]
pub(super) fn has_stirred(before: &World, after: &World) -> bool {
    before.entities != after.entities
}

/// What has given way underfoot.
pub(super) fn wear(world: &World) -> u64 {
    let is_gone = |state| matches!(state, EntityState::DisappearingPlatform(Footing::Vanished | Footing::Fading(_)));
    (0..)
        .zip(&world.entities)
        .filter(|(_, entity)| is_gone(entity.state))
        .fold(0, |bits, (index, _)| bits ^ 1 << (index % 64))
}

/// The part of a cell's name that all the states of a world share.
#[derive(Debug, Clone, Copy)]
pub(super) struct Backdrop {
    shared: u64,
    /// The cell of those who have died here.
    pub limbo: u64,
}

impl Backdrop {
    /// Where a death may help, the checkpoint tells cells apart, unless it is more than `reach` rooms away.
    #[inline]
    pub fn of(rules: &Rules, problem: &Problem, world: &World, leg: Leg, reach: i32) -> Self {
        let (scene, region) = (&world.scene, RegionId::of(rules, world, leg));
        if !problem.allows_deaths {
            return Self { shared: digest(region), limbo: 0 };
        }
        let (room, respawn) = (scene.room, scene.respawn);
        let is_near = (room.x - respawn.room.x).abs().max((room.y - respawn.room.y).abs()) <= reach
            || problem.places().any(|place| place.room == respawn.room);
        let checkpoint = (respawn.room, respawn.at, respawn.flipped);
        // A death in the checkpoint's own room does not load it again.
        let left_behind = (room == respawn.room).then(|| (wear(world) != 0, scene.has_prize_tile));
        Self {
            shared: digest((region, scene.has_prize_tile, is_near.then_some(checkpoint))),
            limbo: digest((region.chapter, checkpoint, left_behind)),
        }
    }

    /// The cell of a living player, among cells of side `1 << bits` whose grid is moved by `offset`.
    #[inline]
    pub fn cell_of_size(&self, player: &Player, bits: u32, offset: Point) -> u64 {
        let at = player.at + offset;
        digest((self.shared, at.x >> bits, at.y >> bits, player.flipped))
    }

    #[inline]
    pub fn cell(&self, player: &Player) -> u64 {
        if player.is_dead() { self.limbo } else { self.cell_of_size(player, CELL_BITS, Point::default()) }
    }
}

/// Standing, or slow or fast either way.
#[inline]
pub(super) fn heading(player: &Player) -> i8 {
    (player.vx / 4.0 + player.vx.signum() * f32::from(player.vx != 0.0)) as i8
}
