//! One turn at exploring a region: a stretch of its grid search, or rollouts of random play from its archive.

use std::mem::take;
use std::sync::Arc;

use super::archive::SaveState;
use super::cells::{
    CELL_BITS, FRAME, GOAL, Purpose, SearchParams, WorldKey, digest, idle_keys, is_idle, is_scripted, is_sensible,
    moment_of_the_story, move_cost, trinket_taken, vanished_platforms,
};
use super::discoveries::{Lock, Observer};
use super::region::{DOOR_RESOLUTION, RESOLUTIONS, Region, grid_cell};
use crate::base::geometry::{Point, RoomPos};
use crate::base::limits;
use crate::game::State;
use crate::game::keys::Keys;
use crate::game::player::{DEATH_FRAMES, Player};
use crate::game::world::{EntityState, World};
use crate::search::core::hands::combinations;
use crate::search::core::path::Path;
use crate::search::core::problem::{Cursor, Leg, Status};
use crate::search::core::random_play::RandomPlayer;
use crate::search::rooms::nav_grid::NavGrid;

/// A cutscene that takes longer is taken to have no end.
const LONGEST_WAIT: usize = 30_000;
/// A rollout ends after this many frames with no new cell.
const PATIENCE: u32 = 40;
/// A region's archive tells more states apart once it has had this much work.
const COARSE_WORK: u64 = 400_000;
/// The ways of skipping one cutscene that are tried.
const MOST_SKIPS: usize = 16;
/// Saving, quitting and continuing takes about this many frames.
const FRAMES_TO_CONTINUE: usize = 70;
/// Keeping a state takes about as long as this many frames.
const COST_OF_A_SAVE: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct TakenTrinket {
    pub number: i32,
    pub room: RoomPos,
    /// The cell from which it was taken.
    pub cell: u64,
}

/// Where a move began.
struct Origin<'a> {
    save: &'a SaveState,
    cell: u64,
    /// The frames of the move that have been recorded already.
    counted: usize,
    /// What took the player away, or took control.
    landmark: Option<usize>,
    has_skipped: bool,
}

/// A state that has come to another region.
pub(super) struct Exit {
    pub key: WorldKey,
    pub save: SaveState,
    /// The one that led there, if it is known.
    pub landmark: Option<usize>,
    /// Whether a part of the story was skipped on the way.
    pub has_skipped: bool,
}

/// Plays from save states, and keeps what it finds.
pub(super) struct Rollout<'a> {
    params: &'a SearchParams,
    pub cursor: Cursor,
    /// The keys so far are the path's, and then these.
    path: Path,
    keys: Vec<Keys>,
    /// Where the player was before the last of them.
    came_from: Point,
    /// How many of them had been played each time that the last cutscene changed the crew or the room, and whether it
    /// was the room.
    turning_points: Vec<(usize, bool)>,
    pub work: usize,
    pub exits: Vec<Exit>,
    pub skips: Vec<(u64, Keys)>,
    pub route: Option<Path>,
    pub trinkets: Vec<TakenTrinket>,
    pub observer: Option<Observer>,
}

impl<'a> Rollout<'a> {
    pub fn new(params: &'a SearchParams) -> Self {
        let (path, keys, came_from, turning_points, exits, skips, route, trinkets) = Default::default();
        let (cursor, observer) = (params.start(), (params.purpose == Purpose::Cover).then(Observer::default));
        Self { params, cursor, path, keys, came_from, turning_points, work: 1, exits, skips, route, trinkets, observer }
    }

    /// Explores a region for about this much work. Random play heads for `lead`, a landmark of its room.
    pub fn take_turn(&mut self, region: &mut Region, lead: Option<usize>, work: usize) {
        let params = self.params;
        if region.is_due_for_random_play(params.purpose) {
            region.archive.is_coarse = params.purpose == Purpose::Cover && region.work < COARSE_WORK;
            region.archive.minds_each_platform = region.work >= COARSE_WORK;
            if region.archive.len() == 0 {
                for entry in region.entries.clone() {
                    region.keep(&params.world_key(&entry.world, region.id.progress.leg), &entry);
                }
            }
            let map = region.leads.map.clone();
            let nav_grid = lead.and_then(|lead| map.nav_grid(params.context.loaded(), lead));
            let aim = nav_grid.and_then(|grid| Some((grid, region.archive.nearest(grid)?)));
            region.leads.too_far |= lead.filter(|_| aim.is_none()).map_or(0, |lead| 1 << lead);
            while self.work < work
                && let Some(save) = region.archive.choose(&mut region.rng, aim)
            {
                self.play_at_random(region, save, aim.map(|(grid, _)| grid));
            }
            region.random_work += self.work as u64;
        } else {
            if region.grid.next_frame().is_none() {
                region.refine(params);
            }
            while self.work < work
                && let Some(save) = region.grid.pop()
            {
                region.leads.note_position(save.player.at);
                self.expand(region, &save);
            }
        }
        region.work += self.work as u64;
    }

    #[inline]
    pub fn play(&mut self, keys: Keys) -> Status {
        let (loaded, problem) = (self.params.context.loaded(), &self.params.problem);
        self.keys.push(keys);
        (self.work, self.came_from) = (self.work + 1, self.cursor.state.player.at);
        let Some(observer) = &mut self.observer else { return self.cursor.play(loaded, problem, keys) };
        let Cursor { state, leg, .. } = &mut self.cursor;
        let step = observer.play(self.params, state, keys, || self.path.then(&self.keys));
        self.work += take(&mut observer.extra_work);
        problem.judge(loaded, &state.world, &state.player, &step, leg)
    }

    /// Plays these keys, or else keeps down those that limited hands cannot let go of yet.
    fn play_if_able(&mut self, keys: Keys) -> Status {
        let may_change = self.params.problem.hands.press(self.cursor.held, self.cursor.changes, keys).is_some();
        self.play(if may_change { keys } else { self.cursor.held.keys })
    }

    #[inline]
    fn load(&mut self, save: &SaveState, leg: Leg) {
        let Cursor { state, leg: own_leg, held, changes, frame } = &mut self.cursor;
        *frame = self.params.context.start.frame + save.path.frames();
        state.world.clone_from(&save.world);
        (state.player, *own_leg, (*held, *changes), self.path) = (save.player, leg, save.hands, save.path.clone());
        self.keys.clear();
    }

    pub fn save(&self) -> SaveState {
        SaveState::new(self.path.then(&self.keys), &self.cursor, Arc::new(self.cursor.state.world.clone()))
    }

    /// Saves, and goes on from that save, so that the next shares its path.
    pub fn checkpoint(&mut self) -> SaveState {
        self.path = self.path.then(&take(&mut self.keys));
        self.save()
    }

    /// Plays at random from a save state, for as long as that comes to new cells and stays in the region.
    fn play_at_random(&mut self, region: &mut Region, mut from: SaveState, aim: Option<&NavGrid>) {
        let (params, loaded, leg) = (self.params, self.params.context.loaded(), region.id.progress.leg);
        self.load(&from, leg);
        let (mut hands, mut stale) = (RandomPlayer::new(&mut region.rng, &from.player), 0);
        let mut from_cell = params.world_key(&from.world, leg).cell(&from.player);
        let (mut square, mut last) = (None, (from_cell, from.player.at, 0));
        let dies_after = (params.problem.allows_deaths && region.rng.u8(..8) == 0).then(|| region.rng.usize(..30));
        while stale < PATIENCE {
            let State { world, player } = &self.cursor.state;
            let keys = match loaded.keys_for_the_story(world, player) {
                useful if useful.has(Keys::ENTER) && region.rng.u8(..4) == 0 => Keys::ENTER,
                _ if dies_after == Some(self.keys.len()) => Keys::KILL,
                _ => hands.keys(&mut region.rng, player, || Some(aim?.keys(player))),
            };
            let status = self.play_if_able(keys);
            stale += u32::from(!hands.is_waiting());
            let State { world, player } = &self.cursor.state;
            let is_over = status != Status::GoesOn
                || is_idle(world, player)
                || (self.cursor.leg, world.scene.room) != (leg, region.id.room)
                || world.progress.trinkets != from.world.progress.trinkets;
            let now = Some((player.at.x >> CELL_BITS, player.at.y >> CELL_BITS, player.flipped));
            if !is_over && std::mem::replace(&mut square, now) == now && !self.keys.len().is_multiple_of(4) {
                continue;
            }
            let Some(key) = (!is_over).then(|| params.world_key(world, leg)).filter(|key| key.region == region.id)
            else {
                return self.finish_move(region, &from, from_cell, status, &mut from.world.clone());
            };
            let (cell, frames) = (key.cell(player), self.keys.len());
            if params.purpose == Purpose::MapMoves && cell != last.0 {
                region.record(last.0, cell, move_cost(last.1, player.at, frames - last.2));
                last = (cell, player.at, frames);
            }
            let (mut kept, frame) = (None, self.path.frames() + frames as u32);
            if region.archive.visit((&key, world, player), frame, &mut region.rng, || kept.insert(self.save()).clone())
            {
                region.leads.note_position(player.at);
                stale = 0;
            }
            if let Some(kept) = kept {
                (self.path, from_cell, last.2) = (kept.path.clone(), cell, 0);
                (from, self.work) = (kept, self.work + COST_OF_A_SAVE);
                self.keys.clear();
            }
        }
    }

    /// Makes every move of the grid search from one state.
    fn expand(&mut self, region: &mut Region, from: &SaveState) {
        let (loaded, problem, leg) = (self.params.context.loaded(), &self.params.problem, region.id.progress.leg);
        let (key, mut last_world) = (self.params.world_key(&from.world, leg), from.world.clone());
        // Left with right only ever saves a little.
        let is_plain =
            |keys: &Keys| !keys.has(Keys::LEFT | Keys::RIGHT) && is_sensible(&from.world, &from.player, *keys);
        for keys in combinations(problem.keys_to_try(loaded, &from.world, &from.player)).filter(is_plain) {
            self.load(from, leg);
            let status = self.make_move(region.grid.resolution, keys);
            self.finish_move(region, from, key.cell(&from.player), status, &mut last_world);
        }
    }

    /// Presses `keys`, and steers on until the player is in another cell or a period has passed.
    #[inline]
    fn make_move(&mut self, resolution: usize, mut keys: Keys) -> Status {
        let (resolution, hands) = (&RESOLUTIONS[resolution], self.params.problem.hands);
        let place = |it: &Player| (it.at.x >> resolution.bits, it.at.y >> resolution.bits, it.flipped, it.can_flip());
        let (start, is_a_choice) =
            (place(&self.cursor.state.player), self.cursor.state.world.progress.teleport.map.is_some());
        let held_flip = self.cursor.state.player.holds_flip;
        loop {
            let (status, State { world, player }) = (self.play(keys), &self.cursor.state);
            let is_done = place(player) != start
                || (is_a_choice && player.holds_flip != held_flip)
                || self.keys.len() as u32 >= resolution.period
                || player.is_dead()
                || is_scripted(world);
            if status != Status::GoesOn
                || (is_done && self.cursor.held.frames >= hands.min_hold * u8::from(hands.have_memory()))
            {
                return status;
            }
            keys = if hands.have_memory() { keys } else { keys.without(keys.without(Keys::LEFT | Keys::RIGHT)) };
        }
    }

    /// Waits until the player has control. A state that comes round again goes round for ever, unless a suicide helps.
    fn wait(&mut self, mut status: Status) -> Status {
        let (mut earlier, mut locked): (Option<State>, Option<(World, Path)>) = (None, None);
        self.turning_points.clear();
        let crew = |World { progress, .. }: &World| (progress.aboard, progress.companion);
        while status == Status::GoesOn && is_idle(&self.cursor.state.world, &self.cursor.state.player) {
            let State { world, player } = &self.cursor.state;
            let (room, had, is_alive) = (world.scene.room, crew(world), !player.is_dead());
            status = self.play_if_able(idle_keys(world, player));
            let has_left = self.cursor.state.world.scene.room != room;
            if is_alive && (has_left || crew(&self.cursor.state.world) != had) {
                self.turning_points.push((self.keys.len(), has_left));
            }
            if earlier.take_if(|earlier| *earlier == self.cursor.state).is_some() {
                let is_second = locked.is_some();
                let (world, path) =
                    locked.get_or_insert_with(|| (self.cursor.state.world.clone(), self.path.then(&self.keys)));
                if is_second || !self.params.problem.allows_deaths {
                    // A death loop also comes round, and no script is to blame for that.
                    self.observer
                        .iter_mut()
                        .filter(|_| is_scripted(world))
                        .for_each(|observer| observer.note_lock(world, Lock::NeverEnds, path.clone()));
                    return Status::Ends;
                }
                status = self.play_if_able(Keys::KILL);
            } else if self.keys.len() > LONGEST_WAIT {
                return Status::Ends;
            } else if self.keys.len() >= 64 && self.keys.len().is_power_of_two() {
                earlier = Some(self.cursor.state.clone());
            }
        }
        status
    }

    /// Waits out whatever has taken control, and files the states that a move can lead to.
    #[inline]
    fn finish_move(
        &mut self,
        region: &mut Region,
        from: &SaveState,
        mut from_cell: u64,
        status: Status,
        last_world: &mut Arc<World>,
    ) {
        let (params, loaded, State { world, player }) = (self.params, self.params.context.loaded(), &self.cursor.state);
        let (records_moves, resolution) = (params.purpose == Purpose::MapMoves, region.grid.resolution);
        let (has_left, mut counted) = (world.scene.room != region.id.room, 0);
        let has_departed = has_left || is_scripted(world) || matches!(status, Status::Avoids(_));
        let landmark = has_departed.then(|| region.leads.note_departure(self.came_from, has_left)).flatten();
        if status == Status::GoesOn && player.is_dead() {
            let dead_cell = params.world_key(world, self.cursor.leg).dead_cell;
            counted = self.keys.len();
            if records_moves {
                region.record(std::mem::replace(&mut from_cell, dead_cell), dead_cell, counted as u32 * FRAME);
            }
            // Where the player dies matters only through what they touch as they do.
            let vanished = if resolution > 1 { vanished_platforms(world) } else { 0 };
            if !region.grid.claim(digest((dead_cell, loaded.pending(world) as u8, vanished, player.is_sad)), from.age) {
                return;
            }
        }
        if status == Status::GoesOn && is_scripted(world) {
            // A cutscene is long, and goes the same way from places that are near each other.
            let (progress, key) = (&world.progress, params.world_key(world, self.cursor.leg));
            let place = key.cell_of_size(player, RESOLUTIONS[resolution].bits + 2, Point::default());
            let (script, countdown) = (&progress.script, progress.trial.map(|trial| trial.countdown));
            let scene = (script.id, script.queued, progress.cutscene.cue, progress.teleport.to, countdown);
            if !region.grid.claim(digest((place, scene)), from.age) {
                return;
            }
        }
        let (before_waiting, status) = (self.keys.len(), self.wait(status));
        let origin = Origin { save: from, cell: from_cell, counted, landmark, has_skipped: false };
        self.file(region, &origin, status, last_world);
        if params.purpose != Purpose::Cover && self.keys.len() > before_waiting + usize::from(DEATH_FRAMES) {
            self.try_skips(region, &Origin { has_skipped: true, ..origin }, before_waiting, last_world);
        }
    }

    /// Plays the cutscene that began after `first` keys again, and cuts it short as runners do. A respawn undoes a change
    /// of room that comes during the death. A game that is saved and continued keeps what the cutscene has done so far.
    #[cold]
    fn try_skips(&mut self, region: &mut Region, origin: &Origin, first: usize, last_world: &mut Arc<World>) {
        let (problem, keys, points) = (&self.params.problem, self.keys.clone(), take(&mut self.turning_points));
        let may_quit = problem.may_quit(self.params.context.loaded(), &origin.save.world);
        let changes_of_room = points.iter().filter(|(_, has_left)| *has_left).map(|(frames, _)| *frames);
        let suicides = changes_of_room.clone().filter(|_| problem.allows_deaths);
        let suicides = suicides.map(|frames| (frames.saturating_sub(usize::from(DEATH_FRAMES) / 2), Keys::KILL));
        let early = [first].into_iter().chain(points.iter().map(|(frames, _)| *frames));
        let early = early.filter(|frames| frames + FRAMES_TO_CONTINUE < keys.len());
        let quits = changes_of_room.map(|frames| frames.saturating_sub(2)).chain(early).filter(|_| may_quit);
        for (frames, skip) in suicides.chain(quits.map(|frames| (frames, Keys::ENTER))).take(MOST_SKIPS) {
            self.load(origin.save, region.id.progress.leg);
            keys[..frames.max(first)].iter().for_each(|&keys| _ = self.play(keys));
            self.skips.push((moment_of_the_story(&self.cursor.state.world), skip));
            let status = self.play_if_able(skip);
            let status = self.wait(status);
            self.file(region, origin, status, last_world);
        }
    }

    /// Hands the present state to the region, or to the exits if it is in another.
    #[inline]
    fn file(&mut self, region: &mut Region, origin: &Origin, status: Status, last_world: &mut Arc<World>) {
        let &Origin { save: from, cell: from_cell, counted, landmark, has_skipped } = origin;
        let (params, loaded, resolution) = (self.params, self.params.context.loaded(), region.grid.resolution);
        let (State { world, player }, frames) = (&self.cursor.state, self.keys.len());
        if !matches!(status, Status::Arrives | Status::GoesOn) || self.path.frames() + frames as u32 >= limits::FRAMES {
            return;
        }
        let key = params.world_key(world, self.cursor.leg);
        if params.purpose == Purpose::MapMoves {
            let to = if status == Status::Arrives { GOAL } else { key.cell(player) };
            region.record(from_cell, to, move_cost(from.player.at, player.at, frames - counted));
        }
        if let Some(number) = trinket_taken(&from.world, world) {
            self.trinkets.push(TakenTrinket { number, room: region.id.room, cell: from_cell });
        }
        if status == Status::Arrives {
            self.route.get_or_insert_with(|| self.path.then(&self.keys));
            return;
        }
        let stays = key.region == region.id;
        let has_moved = stays && has_moved(&from.world, world);
        let age = if has_moved { from.age + frames as u32 } else { from.age * u32::from(stays) };
        region.has_movement |= has_moved;
        let resolution = if stays { resolution } else { resolution.max(DOOR_RESOLUTION) };
        let cell = grid_cell(resolution, &key, world, player, self.cursor.changes);
        // A touch acts on the next frame, so it must not be taken for a state that has only come near.
        let is_touching = world.entities.iter().any(|entity| entity.state == EntityState::Item { touched: true })
            || world.progress.script.is_queued
            || world.crew.iter().any(|crewmate| crewmate.touched);
        let due = (is_touching, loaded.keys_for_the_story(world, player).has(Keys::ENTER), world.progress.cutscene.cue);
        if region.grid.claim(if due == Default::default() { cell } else { digest((cell, due)) }, age) {
            if **last_world != *world {
                *last_world = Arc::new(world.clone());
            }
            let save =
                SaveState { age, ..SaveState::new(self.path.then(&self.keys), &self.cursor, last_world.clone()) };
            if !stays {
                return self.exits.push(Exit { key, save, landmark, has_skipped });
            }
            if region.archive.len() > 0 {
                region.keep(&key, &save);
            }
            region.grid.push(save);
        }
    }
}

/// Whether anything has moved from one world to the next.
#[inline]
fn has_moved(before: &World, after: &World) -> bool {
    let clocks = |world: &World| (world.scene.camera, world.progress.gravitron, world.progress.cutscene.wait);
    before.entities != after.entities
        || (after.progress.is_eventful && (clocks(before) != clocks(after) || before.crew != after.crew))
}
