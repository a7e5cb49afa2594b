//! How the planner tells states apart: by region, and within a region by cell.
//!
//! Both leave out most of a state. That can hide a route from the planner, and cannot make one up.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::base::geometry::{Point, RoomPos};
use crate::game::Rules;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::progress::Progress;
use crate::game::story::state::GravitronPhase;
use crate::game::world::{Entity, EntityState, Footing, World};
use crate::search::core::problem::{Leg, Problem};

/// The side of a cell of the chart is 1 << this.
pub(crate) const CELL_BITS: u32 = 3;

#[inline]
pub(crate) fn square_of(at: Point) -> Point {
    Point::new(at.x >> CELL_BITS, at.y >> CELL_BITS)
}

/// Well mixed, since these are hashed again and cut short.
#[inline]
pub(crate) fn digest(value: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// How far a route has come, wherever it is: the places met, and the state of the story.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ProgressKey {
    pub leg: Leg,
    /// How many have been rescued.
    pub crew: u32,
    pub story: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RegionId {
    pub chapter: ProgressKey,
    pub room: RoomPos,
    /// Which few seconds of a tower or of the Gravitron, so that a hard part is refined by itself.
    stretch: i32,
}

impl RegionId {
    #[inline]
    pub fn of(rules: &Rules, world: &World, leg: Leg) -> Self {
        let (camera, gravitron) = (world.scene.camera, &world.progress.gravitron);
        let stretch = if camera.is_in_tower { i32::from(camera.y >> 8) } else { i32::from(gravitron.timer >> 7) };
        Self {
            chapter: ProgressKey { leg, crew: world.progress.crew_count(&rules.level), story: story(rules, world) },
            room: world.scene.room,
            stretch,
        }
    }
}

/// What opens and closes ways. The main game's trinkets and flags open none that matters, and a trial has no story.
fn story(rules: &Rules, world: &World) -> u64 {
    let progress = &world.progress;
    if progress.trial.is_some() {
        return progress.in_final_stretch.into();
    }
    let keys = (!rules.level.has_story).then_some((progress.flags, progress.trinkets.count));
    let crew = (progress.aboard, progress.crewmates, progress.companion, progress.escorted);
    digest((
        keys,
        crew,
        progress.alt_state,
        (progress.in_final_level, progress.in_final_stretch),
        progress.teleport.script,
    ))
}

/// Whether the teleporters' map waits for a choice.
fn is_choosing(world: &World) -> bool {
    let teleport = &world.progress.teleport;
    teleport.map.is_some_and(|map| map.choice.is_some() && map.offset == 0) && !teleport.is_map_closing
}

/// Whether a script or a cutscene has taken control.
#[inline]
pub(crate) fn is_scripted(world: &World) -> bool {
    let Progress { is_eventful, script, cutscene, teleport, .. } = &world.progress;
    let holds = || {
        script.is_running
            || cutscene.takes_control
            || cutscene.is_frozen
            || teleport.map.is_some()
            || cutscene.is_the_ending()
    };
    *is_eventful && holds() && !is_choosing(world)
}

/// Whether the player can only wait, or press on through text.
#[inline]
pub(crate) fn is_idle(world: &World, player: &Player) -> bool {
    !player.has_control() || is_scripted(world)
}

/// The keys that get an idle player on soonest.
#[inline]
pub(crate) fn idle_keys(world: &World, player: &Player) -> Keys {
    Keys::NONE.with(Keys::FLIP, world.progress.cutscene.waits_for_flip() && !player.holds_flip)
}

/// Whether anything has moved from one world to the next.
#[inline]
pub(crate) fn has_stirred(before: &World, after: &World) -> bool {
    let clocks = |world: &World| (world.scene.camera, world.progress.gravitron, world.progress.cutscene.wait);
    before.entities != after.entities
        || (after.progress.is_eventful && (clocks(before) != clocks(after) || before.crew != after.crew))
}

/// The number of a trinket that was taken between two worlds.
pub(crate) fn trinket_taken(before: &World, after: &World) -> Option<i32> {
    let [old, new] = [before, after].map(|world| world.progress.trinkets.taken);
    (old != new).then(|| (0..100).find(|&number| new.has(number) && !old.has(number)))?
}

/// How far the things have got that go on by themselves and that the player must wait for.
#[inline]
fn milestone(world: &World) -> u64 {
    let Progress { is_eventful: true, gravitron, teleport, cutscene, escorted, .. } = &world.progress else { return 0 };
    let camera = world.scene.camera.is_in_tower.then_some(world.scene.camera.y >> 5);
    let is_crew = |entity: &&Entity| escorted.is_some() && matches!(entity.state, EntityState::Crewmate(_));
    let companion = world.entities.iter().find(is_crew).map(|entity| (entity.at.x >> 4, entity.at.y >> 5));
    let gravitron = gravitron.is_on().then_some((
        gravitron.phase,
        gravitron.timer >> 4,
        if gravitron.phase == GravitronPhase::Playing { 0 } else { gravitron.delay >> 2 },
    ));
    let teleporter = (teleport.reach.is_some(), teleport.map.map(|map| map.choice));
    let all = (camera, companion, gravitron, teleporter, cutscene.awaits_press);
    if all == Default::default() { 0 } else { digest(all) }
}

/// What has given way underfoot.
pub(crate) fn wear(world: &World) -> u64 {
    let is_gone = |state| matches!(state, EntityState::DisappearingPlatform(Footing::Vanished | Footing::Fading(_)));
    (0..)
        .zip(&world.entities)
        .filter(|(_, entity)| is_gone(entity.state))
        .fold(0, |bits, (index, _)| bits ^ 1 << (index % 64))
}

/// The part of a cell's name that all the states of a world share.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WorldKey {
    shared: u64,
    /// The teleporters' map is open, and counts a press only after a release.
    is_choosing: bool,
    /// The cell of those who have died here.
    pub limbo: u64,
}

impl WorldKey {
    /// Where a death may help, the checkpoint tells cells apart, unless it is more than `reach` rooms away.
    #[inline]
    pub fn of(rules: &Rules, problem: &Problem, world: &World, leg: Leg, reach: i32) -> Self {
        let (scene, region) = (&world.scene, RegionId::of(rules, world, leg));
        // A script may have added to the room, or taken from it.
        let is_gone = |entity: &&Entity| entity.state == EntityState::Gone;
        let gone = if rules.level.is_custom { world.entities.iter().filter(is_gone).count() } else { 0 };
        let changes = (scene.stage, gone, world.blocks.triggers().count());
        let (shared, is_choosing) = (digest((region, milestone(world), changes)), is_choosing(world));
        if !problem.allows_deaths {
            return Self { shared, is_choosing, limbo: 0 };
        }
        let (room, respawn) = (scene.room, scene.respawn);
        let is_near = (room.x - respawn.room.x).abs().max((room.y - respawn.room.y).abs()) <= reach
            || problem.places().any(|place| place.room == respawn.room);
        let checkpoint = (respawn.room, respawn.at, respawn.flipped);
        // A death in the checkpoint's own room does not load it again.
        let left_behind = (room == respawn.room).then(|| (wear(world) != 0, scene.has_prize_tile));
        Self {
            shared: digest((shared, scene.has_prize_tile, is_near.then_some(checkpoint))),
            is_choosing,
            limbo: digest((region.chapter, checkpoint, left_behind)),
        }
    }

    /// The cell of a living player, among cells of side `1 << bits` whose grid is moved by `offset`.
    #[inline]
    pub fn cell_of_size(&self, player: &Player, bits: u32, offset: Point) -> u64 {
        let at = player.at + offset;
        digest((self.shared, at.x >> bits, at.y >> bits, player.flipped, self.is_choosing && player.holds_flip))
    }

    #[inline]
    pub fn cell(&self, player: &Player) -> u64 {
        if player.is_dead() { self.limbo } else { self.cell_of_size(player, CELL_BITS, Point::default()) }
    }
}

/// The cell in which random play keeps a state.
#[inline]
pub(crate) fn camp_of(world_key: &WorldKey, world: &World, player: &Player) -> u64 {
    digest((world_key.cell(player), player.can_flip(), wear(world).count_ones().min(3)))
}

/// Standing, or slow or fast either way.
#[inline]
pub(crate) fn heading(player: &Player) -> i8 {
    (player.vx / 4.0 + player.vx.signum() * f32::from(player.vx != 0.0)) as i8
}

/// Leaves out what the planner can do without: other keys beside the suicide key or Enter, and a flip that does nothing.
#[inline]
pub(crate) fn is_sensible(world: &World, player: &Player, keys: Keys) -> bool {
    let is_alone = |key: Keys| keys == key || !keys.has(key);
    let is_idle_flip = keys.has(Keys::FLIP)
        && world.progress.is_eventful
        && !player.can_flip()
        && !world.progress.cutscene.waits_for_flip()
        && !player.holds_flip;
    is_alone(Keys::KILL) && is_alone(Keys::ENTER) && !is_idle_flip
}
