//! How the explorer and the beam tell states apart: by region, and within a region by cell.
//!
//! Both leave out most of a state. That can hide a route from them, and cannot make one up.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::inventory::RelevantFlags;
use crate::base::geometry::{Point, RoomPos};
use crate::game::body::TOP_SPEED;
use crate::game::keys::Keys;
use crate::game::level::story::CREW;
use crate::game::menu::continuing::keys_to_continue;
use crate::game::menu::state::Screen;
use crate::game::player::Player;
use crate::game::progress::Progress;
use crate::game::story::state::GravitronPhase;
use crate::game::world::{Entity, EntityState, Footing, World};
use crate::game::{LoadedLevel, State};
use crate::search::core::context::Context;
use crate::search::core::problem::{Cursor, Leg, Problem};

/// The side of a cell is 1 << this, unless a finer one is asked for.
pub(crate) const CELL_BITS: u32 = 3;
/// The cell that every arrival leads to.
pub(crate) const GOAL: u64 = 1;
/// The cost of one frame. Costs count pixels of walking.
pub(crate) const FRAME: u32 = TOP_SPEED.x as u32;
/// While moves are recorded, a checkpoint this many rooms away still tells cells apart.
const CHECKPOINT_REACH: i32 = 3;

/// The cost of the cheapest known move from the first cell to the second.
pub(crate) type Moves = FxHashMap<(u64, u64), u32>;

/// For some [moments](moment_of_the_story), the keys with which the rest of their cutscene can be skipped.
pub(crate) type Skips = FxHashMap<u64, Vec<Keys>>;

/// The cost of a move. Leaving a cell can take one frame, and crossing it takes longer.
#[inline]
pub(super) fn move_cost(from: Point, to: Point, frames: usize) -> u32 {
    let cells = |from: i32, to: i32| (from >> CELL_BITS).abs_diff(to >> CELL_BITS) << CELL_BITS;
    let pixels = cells(from.x, to.x).max(cells(from.y, to.y) * FRAME / TOP_SPEED.y as u32);
    let frames = frames as u32 * FRAME;
    // Further than anyone walks is a wrap, an exit or a warp.
    if pixels > 3 * frames { frames } else { frames.max(pixels) }
}

/// Well mixed, since these are hashed again and cut short.
#[inline]
pub(crate) fn digest(value: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To find any route to the goal.
    FindARoute,
    /// To record the moves between cells, for a guess at the time to the goal.
    MapMoves,
    /// To reach all that can be reached, and to note what happens on the way.
    Cover,
}

/// What all the regions of one explorer share.
pub(crate) struct SearchParams {
    pub context: Arc<Context>,
    pub problem: Problem,
    pub purpose: Purpose,
    pub relevant: RelevantFlags,
    /// While covering, a state in which the player has control and that passes this test counts as the finish.
    pub is_goal: Option<GoalTest>,
}

pub(crate) type GoalTest = Arc<dyn Fn(&State) -> bool + Send + Sync>;

/// How far a route has come, wherever it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ProgressKey {
    pub leg: Leg,
    /// The crew that have been rescued, and any trinkets that the goal asks for.
    pub found: u32,
    /// A digest of what opens and closes ways.
    story: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RegionId {
    pub progress: ProgressKey,
    pub room: RoomPos,
    /// Which few seconds of a tower or of the Gravitron, so that a hard part is refined by itself.
    stretch: i32,
}

/// The part of a cell's name that all the states of a world share.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WorldKey {
    pub region: RegionId,
    shared: u64,
    /// The same without the checkpoint, and without the script boxes that are used up.
    coarse: u64,
    /// The teleporters' map is open, and counts a press only after a release.
    is_choosing: bool,
    /// The cell of those who have died here.
    pub dead_cell: u64,
}

impl SearchParams {
    pub fn new(context: &Arc<Context>, problem: &Problem, purpose: Purpose) -> Self {
        let relevant = RelevantFlags::assumed(&context.loaded().level);
        Self { context: context.clone(), problem: problem.clone(), purpose, relevant, is_goal: None }
    }

    /// A trial's clock slows each frame down, and changes nothing while the best route is within the par time.
    pub fn start(&self) -> Cursor {
        let (mut start, best) = (self.context.start.clone(), self.context.best());
        if start.state.world.frames_until_par().zip(best).is_some_and(|(par, best)| best.len() < par as usize) {
            start.state.world.stop_clock();
        }
        start
    }

    #[inline]
    fn found(&self, progress: &Progress) -> u32 {
        let (level, wanted) = (&*self.context.loaded().level, self.problem.trinkets);
        let (crew, trinkets) = (progress.crew_count(level), progress.trinkets.count.min(wanted));
        match self.relevant.trinkets {
            // The last rescue leads to the Final Level, which has one trinket and no way back.
            true if level.has_story && crew as usize == CREW.len() && trinkets + 1 < wanted => 0,
            true => crew + u32::from(trinkets),
            false => crew,
        }
    }

    #[inline]
    pub fn world_key(&self, world: &World, leg: Leg) -> WorldKey {
        let (loaded @ LoadedLevel { level, .. }, World { scene, progress, .. }) = (self.context.loaded(), world);
        let crew = (progress.aboard, progress.companion, progress.escorted);
        let story_so_far =
            (progress.alt_state, progress.in_final_level, progress.in_final_stretch, progress.teleport.script);
        let story = match progress.trial {
            Some(_) => progress.in_final_stretch.into(),
            None => digest((self.relevant.inventory(level, progress), crew, story_so_far)),
        };
        let region = RegionId {
            progress: ProgressKey { leg, found: self.found(progress), story },
            room: scene.room,
            stretch: if scene.camera.is_in_tower {
                (scene.camera.y >> 8).into()
            } else {
                (progress.gravitron.timer >> 7).into()
            },
        };
        // A script may have added to the room, taken from it, or changed how it wraps.
        let is_gone = |entity: &&Entity| entity.state == EntityState::Gone;
        let gone = if level.is_custom { world.entities.iter().filter(is_gone).count() } else { 0 };
        // The number of a stage with things added depends on which thread made it first.
        let stage = (usize::from(scene.stage).min(level.room_data().len()), loaded.room(scene.stage).things.len());
        let coarse = digest((region, clocks(world), stage, gone));
        let (shared, is_choosing) = (digest((coarse, world.blocks.triggers().count())), is_choosing(world));
        if !self.problem.allows_deaths {
            return WorldKey { region, shared, coarse, is_choosing, dead_cell: 0 };
        }
        // Where a death may help, a checkpoint that is near tells cells apart.
        let (room, respawn) = (scene.room, scene.respawn);
        let reach = if self.purpose == Purpose::MapMoves { CHECKPOINT_REACH } else { 0 };
        let is_near = (room.x - respawn.room.x).abs().max((room.y - respawn.room.y).abs()) <= reach
            || self.problem.places().any(|place| place.room == respawn.room);
        let checkpoint = (respawn.room, respawn.at, respawn.flipped);
        // A death in the checkpoint's own room does not load it again.
        let left_behind = (room == respawn.room).then(|| (vanished_platforms(world) != 0, scene.has_prize_tile));
        let shared = digest((shared, scene.has_prize_tile, is_near.then_some(checkpoint)));
        WorldKey { region, shared, coarse, is_choosing, dead_cell: digest((region.progress, checkpoint, left_behind)) }
    }
}

impl WorldKey {
    pub(super) fn coarsened(self) -> Self {
        Self { shared: self.coarse, ..self }
    }

    /// The cell of a living player, among cells of side `1 << bits` whose grid is moved by `offset`.
    #[inline]
    pub fn cell_of_size(&self, player: &Player, bits: u32, offset: Point) -> u64 {
        let at = player.at + offset;
        digest((self.shared, at.x >> bits, at.y >> bits, player.flipped, self.is_choosing && player.holds_flip))
    }

    #[inline]
    pub fn cell(&self, player: &Player) -> u64 {
        if player.is_dead() { self.dead_cell } else { self.cell_of_size(player, CELL_BITS, Point::default()) }
    }
}

/// Whether the teleporters' map waits for a choice.
fn is_choosing(world: &World) -> bool {
    let teleport = &world.progress.teleport;
    teleport.map.is_some_and(|map| map.choice.is_some() && map.offset == 0) && !teleport.is_map_closing
}

/// Whether a script, a cutscene or a menu has taken control.
#[inline]
pub(crate) fn is_scripted(world: &World) -> bool {
    let Progress { is_eventful, script, cutscene, teleport, menus, .. } = &world.progress;
    let holds = || {
        script.is_running
            || menus.screen != Screen::Game
            || cutscene.takes_control
            || cutscene.is_frozen
            || teleport.map.is_some()
            || cutscene.is_the_ending()
    };
    *is_eventful && holds() && !is_choosing(world)
}

/// The same, or whether one is about to, or a text waits for a press.
#[inline]
pub(crate) fn is_held(world: &World) -> bool {
    is_scripted(world) || world.progress.script.is_queued || world.progress.cutscene.awaits_press
}

/// Whether the player can only wait, or press on through text.
#[inline]
pub(crate) fn is_idle(world: &World, player: &Player) -> bool {
    !player.has_control() || is_scripted(world)
}

/// The keys that get an idle player on soonest.
#[inline]
pub(crate) fn idle_keys(world: &World, player: &Player) -> Keys {
    match world.progress.menus.screen {
        Screen::Game => Keys::NONE.with(Keys::FLIP, world.progress.cutscene.waits_for_flip() && !player.holds_flip),
        _ => keys_to_continue(world, player),
    }
}

/// A digest of how far a cutscene has come, wherever in its room the player stands.
pub(crate) fn moment_of_the_story(World { scene, progress, .. }: &World) -> u64 {
    let Progress { script, cutscene, menus, .. } = progress;
    let line = script.is_running.then_some((script.id, script.line, script.delay));
    digest((scene.room, line, cutscene.cue, cutscene.wait, cutscene.fade, menus.screen))
}

/// The number of a trinket that was taken between two worlds.
pub(crate) fn trinket_taken(before: &World, after: &World) -> Option<i32> {
    let [old, new] = [before, after].map(|world| world.progress.trinkets.taken);
    (old != new).then(|| (0..100).find(|&number| new.has(number) && !old.has(number)))?
}

/// A digest of how far the things have got that go on by themselves, and that the player must wait for.
#[inline]
fn clocks(world: &World) -> u64 {
    let Progress { is_eventful: true, gravitron, teleport, cutscene, escorted, .. } = &world.progress else { return 0 };
    let camera = world.scene.camera.is_in_tower.then_some(world.scene.camera.y >> 5);
    let companion =
        escorted.and_then(|_| world.entities.iter().find(|it| matches!(it.state, EntityState::Crewmate(_))));
    let companion = companion.map(|entity| (entity.at.x >> 4, entity.at.y >> 5));
    let gravitron = gravitron.is_on().then_some((
        gravitron.phase,
        gravitron.timer >> 4,
        if gravitron.phase == GravitronPhase::Playing { 0 } else { gravitron.delay >> 2 },
    ));
    let teleporter = (teleport.reach.is_some(), teleport.map.map(|map| map.choice));
    let all = (camera, companion, gravitron, teleporter, cutscene.awaits_press);
    if all == Default::default() { 0 } else { digest(all) }
}

/// A bit for each platform that has given way.
pub(crate) fn vanished_platforms(world: &World) -> u64 {
    let is_gone = |state| matches!(state, EntityState::DisappearingPlatform(Footing::Vanished | Footing::Fading(_)));
    let gone = (0..).zip(&world.entities).filter(|(_, entity)| is_gone(entity.state));
    gone.fold(0, |bits, (index, _)| bits ^ 1 << (index % 64))
}

/// Standing, or slow or fast either way.
#[inline]
pub(crate) fn heading(player: &Player) -> i8 {
    (player.vx / 4.0 + player.vx.signum() * f32::from(player.vx != 0.0)) as i8
}

/// Leaves out what a heuristic can do without: other keys beside the suicide key or Enter, and a flip that does nothing.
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
