//! A strat as a person knows it: keys to hold one after another, and how the game looks at each change.
//!
//! Windows and odds both play a plan with other timing, and steer back towards the strat by [`Plan::distance`].

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::error::Result;
use crate::base::geometry::{ROOM_HEIGHT, ROOM_WIDTH, RoomPos};
use crate::base::parallel;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::game::{Death, Event, LoadedLevel, State};
use crate::search::core::problem::{Goal, Waypoint};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// A trial's clock is left out of a strat that ends at least this many frames inside its par time.
const PAR_MARGIN: u32 = 300;
/// The distance of one pixel. Smaller distances only break ties.
pub(crate) const PIXEL: u32 = 16;
/// A player who is further than this from the strat has lost it.
pub(crate) const OFF_COURSE: u32 = 48 * PIXEL;

/// What counts as making it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Success {
    /// Without one, it is to survive all the inputs.
    pub goal: Option<Goal>,
    /// The frames past the end of the inputs in which arriving still counts, with the last keys held.
    pub grace: u32,
    /// The strat's own deaths are part of it. Any more fail.
    pub keep_going: bool,
    /// The goal is only the room in which the strat ends, so it counts once all the inputs have been played.
    pub plays_to_the_end: bool,
}

impl Default for Success {
    fn default() -> Self {
        Self { goal: None, grace: 15, keep_going: false, plays_to_the_end: false }
    }
}

impl Success {
    /// With no goal given, it is to finish, or to reach the room in which the strat ends alive on some target if that
    /// is not its first.
    pub fn implied(mut self, scenario: &Scenario, inputs: &Inputs, loaded_levels: &[LoadedLevel]) -> Result<Self> {
        self.keep_going = scenario.keep_going;
        for loaded in loaded_levels {
            if self.goal.is_some() {
                break;
            }
            let mut run = Run::new(scenario, loaded)?;
            let start = run.state.world.scene.room;
            run.finish(loaded, inputs.frames());
            let room = run.state.world.scene.room;
            let is_alive = run.death.is_none() || (run.keep_going && !run.state.player.is_dead());
            let end = (is_alive && room != start).then(|| Goal::At(Waypoint::room(room)));
            self.goal = if run.is_finished { Some(Goal::Finish) } else { end };
        }
        Ok(self)
    }

    pub fn describe(self) -> String {
        match self.goal {
            Some(goal) if self.plays_to_the_end => {
                format!("being alive in {goal} when the inputs end, or at most {} frames later", self.grace)
            }
            Some(goal) => format!("reaching {goal} alive, at most {} frames after the inputs end", self.grace),
            None => "surviving all the inputs, wherever they end; a goal (--to-rect) asks for more".into(),
        }
    }
}

/// A stretch of frames with the same keys.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hold {
    pub keys: Keys,
    /// The frames before it.
    pub start: u32,
    pub frames: u32,
    /// The deaths that an attempt may have had by its end.
    deaths: u32,
}

/// A point in an attempt.
#[derive(Debug, Clone)]
pub(crate) struct Moment {
    pub state: State,
    /// The frames played.
    pub frame: u32,
    deaths: u32,
}

impl Moment {
    pub fn start(state: State) -> Self {
        Self { state, frame: 0, deaths: 0 }
    }

    pub fn room(&self) -> RoomPos {
        self.state.world.scene.room
    }

    /// As `clone_from`, and reuses the world's memory.
    pub fn reset_to(&mut self, other: &Self) {
        self.state.world.clone_from(&other.state.world);
        (self.state.player, self.frame, self.deaths) = (other.state.player, other.frame, other.deaths);
    }
}

/// How an attempt ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Succeeds,
    Dies(Death),
    /// It runs out of keys, or finishes, without the goal.
    Misses,
    Unmodelled(Event),
}

/// The player, and a digest of the rest. Moments with the same one play on alike.
pub(crate) type MomentKey = (u128, u64);

pub(crate) struct Plan<'a> {
    pub loaded: &'a LoadedLevel,
    pub success: Success,
    /// The first has no keys, and may have no frames. Any after the goal are left out.
    pub holds: Vec<Hold>,
    /// The strat at the start of each hold that it comes to.
    pub starts: Vec<Moment>,
    /// Each stay in a room, with the frames before it.
    pub stays: Vec<(RoomPos, u32)>,
    /// The frames on which the strat is at a checkpoint.
    pub checkpoints: Vec<u32>,
    /// How and on which frame the strat ends as it is written.
    pub end: End,
    pub frames: u32,
    /// The trial's par time may be lost on the way, which changes the player's sprite.
    pub nears_par: bool,
    /// The strat holds this many at its goal, so an attempt must too.
    trinkets: u8,
}

impl<'a> Plan<'a> {
    pub fn new(loaded: &'a LoadedLevel, mut start: State, inputs: &[Keys], success: Success) -> Self {
        let nears_par = start.world.frames_until_par().is_some_and(|left| left < inputs.len() as u32 + PAR_MARGIN);
        if !nears_par {
            start.world.stop_clock();
        }
        let deaths = if success.keep_going { u32::MAX } else { 0 };
        let mut holds = vec![Hold { keys: Keys::NONE, start: 0, frames: 0, deaths }];
        for (start, &keys) in (0..).zip(inputs) {
            match holds.last_mut().filter(|hold| hold.keys == keys) {
                Some(hold) => hold.frames += 1,
                None => holds.push(Hold { keys, start, frames: 1, deaths }),
            }
        }
        let (stays, (starts, checkpoints)) = (vec![(start.world.scene.room, 0)], Default::default());
        let (end, frames, trinkets) = (End::Misses, 0, 0);
        let mut plan = Self { loaded, success, holds, starts, stays, checkpoints, end, frames, nears_par, trinkets };
        let mut now = Moment::start(start);
        plan.end = plan.rehearse(&mut now);
        plan.frames = now.frame;
        if plan.end == End::Succeeds {
            plan.holds.truncate(plan.starts.len().max(1));
            plan.trinkets = success.goal.map_or(0, |_| now.state.world.progress.trinkets.count);
        }
        // A death that comes near the end of a hold may come in the next one instead.
        for (index, hold) in plan.holds.iter_mut().enumerate().filter(|_| success.keep_going) {
            hold.deaths = plan.starts.get(index + 2).unwrap_or(&now).deaths;
        }
        plan
    }

    /// Plays the strat as it is written, and notes what it passes.
    fn rehearse(&mut self, now: &mut Moment) -> End {
        for index in 0..self.holds.len() {
            self.starts.push(now.clone());
            if let Some(event) = self.loaded.dead_end(&now.state.world) {
                return End::Unmodelled(event);
            }
            let (due, most) =
                if self.is_last(index) { self.last_hold(now) } else { (u32::MAX, self.holds[index].frames) };
            for _ in 0..most {
                let (end, is_at_checkpoint) = self.step(now, index, due);
                self.checkpoints.extend(is_at_checkpoint.then_some(now.frame));
                if let Some(end) = end {
                    return end;
                } else if self.stays.last().is_some_and(|(room, _)| *room != now.room()) {
                    self.stays.push((now.room(), now.frame));
                }
            }
        }
        self.out_of_keys()
    }

    /// Plays a frame of a hold. The inputs count as played from frame `due`. Also says whether it touched a checkpoint.
    #[inline]
    fn step(&self, now: &mut Moment, hold: usize, due: u32) -> (Option<End>, bool) {
        let (loaded, hold) = (self.loaded, self.holds[hold]);
        let step = loaded.step_on(now.frame + 1, &mut now.state, hold.keys);
        (now.frame, now.deaths) = (now.frame + 1, now.deaths + u32::from(step.death.is_some()));
        let State { world, player } = &mut now.state;
        loaded.skip_needless_checkpoint(&step, self.success.keep_going, world);
        let has_arrived = self.success.goal.map_or(step.finished, |goal| goal.is_met(world, player, &step))
            && (!self.success.plays_to_the_end || now.frame >= due || loaded.dead_end(world).is_some());
        let end = match step.event {
            _ if now.deaths > hold.deaths && step.death.is_some() => step.death.map(End::Dies),
            _ if has_arrived && world.progress.trinkets.count >= self.trinkets => Some(End::Succeeds),
            _ if step.finished => Some(End::Misses),
            Some(Event::Touched(_)) if !loaded.plays_story => None,
            Some(event) if event != Event::WarpWhileLeaving => Some(End::Unmodelled(event)),
            _ => step.entered_room.then(|| loaded.dead_end(world)).flatten().map(End::Unmodelled),
        };
        (end, step.touched_checkpoint)
    }

    /// Plays some frames of a hold, and says how the attempt ends if it does.
    #[inline]
    pub fn play(&self, now: &mut Moment, hold: usize, frames: u32) -> Option<End> {
        (0..frames).find_map(|_| self.step(now, hold, u32::MAX).0)
    }

    pub fn is_last(&self, hold: usize) -> bool {
        hold + 1 == self.holds.len()
    }

    /// For an attempt that begins the last hold now: the frame on which it has played the inputs, and the hold's most
    /// frames.
    fn last_hold(&self, now: &Moment) -> (u32, u32) {
        let Hold { start, frames, .. } = self.holds[self.holds.len() - 1];
        let grace = self.success.goal.map_or(0, |_| self.success.grace);
        (now.frame.min(start) + frames, frames + start.saturating_sub(now.frame) + grace)
    }

    fn out_of_keys(&self) -> End {
        if self.success.goal.is_some() { End::Misses } else { End::Succeeds }
    }

    /// Plays the last hold, which nobody has to time.
    pub fn finish(&self, now: &mut Moment) -> End {
        let (due, most) = self.last_hold(now);
        (0..most).find_map(|_| self.step(now, self.holds.len() - 1, due).0).unwrap_or(self.out_of_keys())
    }

    /// The keys that go down or up as a hold begins.
    pub fn changed_keys(&self, hold: usize) -> Keys {
        difference(self.holds[hold - 1].keys, self.holds[hold].keys)
    }

    /// Whether a person has to time the start of a hold. The first frame's keys can be held from before, and flip can
    /// be let go at leisure unless it is needed again at once.
    pub fn is_timed(&self, hold: usize) -> bool {
        let Hold { keys, start, frames, .. } = self.holds[hold];
        let flips_again = frames <= 2 && self.holds.get(hold + 1).is_some_and(|next| next.keys.has(Keys::FLIP));
        let only_releases_flip = || self.holds[hold - 1].keys.without(Keys::FLIP | Keys::SPACE) == keys;
        start > 0 && (flips_again || !only_releases_flip())
    }

    /// It leaves out a trial's clock, which matters only if [`Self::nears_par`].
    pub fn key(&self, now: &mut Moment) -> MomentKey {
        let world = &mut now.state.world;
        let clock = (world.progress.trial, world.progress.is_eventful);
        if self.nears_par {
            world.stop_clock();
        }
        // To survive is to last until a given frame.
        let digest = FxBuildHasher.hash_one((&*world, now.deaths, self.success.goal.is_none().then_some(now.frame)));
        (world.progress.trial, world.progress.is_eventful) = clock;
        (now.state.player.pack(), digest)
    }

    /// How unlike the strat's start of a hold a moment looks. The player counts most, and then what else moves.
    pub fn distance(&self, now: &Moment, hold: usize) -> u32 {
        let (State { world, player }, State { world: aim, player: ideal }) = (&now.state, &self.starts[hold].state);
        let (scene, rooms) = (&world.scene, (world.scene.room, aim.scene.room));
        let apart = |offset: i32, rooms: i32, size: i32, wraps: bool| {
            let pixels = (offset + rooms.clamp(-2, 2) * size).unsigned_abs();
            if wraps { pixels.min(pixels.abs_diff(size as u32)) } else { pixels }
        };
        let place = apart(player.at.x - ideal.at.x, rooms.0.x - rooms.1.x, ROOM_WIDTH, scene.wraps_x)
            + apart(player.at.y - ideal.at.y, rooms.0.y - rooms.1.y, ROOM_HEIGHT, scene.wraps_y);
        // A player who stands has a falling speed of up to 0.75, which cannot be seen.
        let falling = |vy: f32| if vy.abs() < 1.0 { vy / 8.0 } else { vy };
        let speed = 2.0 * (player.vx - ideal.vx).abs() + (falling(player.vy) - falling(ideal.vy)).abs() / 2.0;
        let (story, aimed_story) = (&world.progress, &aim.progress);
        let mismatches = [
            (player.flipped != ideal.flipped, 60),
            (player.has_control() != ideal.has_control(), 30),
            (story.cutscene.awaits_press != aimed_story.cutscene.awaits_press, 30),
            (story.trinkets.count != aimed_story.trinkets.count, 30),
            (player.can_flip() != ideal.can_flip(), 4),
            (story.cutscene != aimed_story.cutscene || story.teleport != aimed_story.teleport, 2),
            (story.script != aimed_story.script, 2),
        ];
        let mismatch: u32 = mismatches.iter().map(|&(differs, pixels)| u32::from(differs) * pixels).sum();
        let things = world.entities.iter().zip(&aim.entities).filter(|_| scene.stage == aim.scene.stage);
        let phase = things.map(|(a, b)| a.at.x.abs_diff(b.at.x) + a.at.y.abs_diff(b.at.y)).max().unwrap_or(0);
        let camera = u32::from(scene.camera.y.abs_diff(aim.scene.camera.y));
        let stride = (player.step_timer, player.second_step) != (ideal.step_timer, ideal.second_step);
        (place + mismatch) * PIXEL
            + (speed * PIXEL as f32) as u32
            + (phase + camera).min(64) * PIXEL / 4
            + u32::from(stride)
    }

    /// The inputs of an attempt whose holds last this long.
    pub fn inputs(&self, lengths: impl IntoIterator<Item = u32>) -> Inputs {
        self.holds
            .iter()
            .zip(lengths)
            .flat_map(|(hold, frames)| std::iter::repeat_n(hold.keys, frames as usize))
            .collect()
    }

    /// A plain run from the plan's start.
    pub fn run(&self) -> Run {
        let run = Run::from_state(self.starts[0].state.clone(), !self.loaded.plays_story);
        Run { keep_going: self.success.keep_going, ..run }
    }

    /// What ends an attempt, such as `spikes`.
    pub fn cause(&self, end: End) -> String {
        match end {
            End::Succeeds => "the goal".into(),
            End::Misses => "going off course".into(),
            End::Unmodelled(event) => self.loaded.describe(event),
            End::Dies(death) => Run { death: Some((0, death)), ..self.run() }.cause(self.loaded).unwrap_or_default(),
        }
    }

    /// Why the strat fails as it is written, if it does.
    pub fn failure(&self) -> Option<String> {
        let cause = match self.end {
            End::Succeeds => return None,
            End::Misses => return Some("did not reach the goal".into()),
            End::Dies(_) => "died",
            End::Unmodelled(_) => "left the model",
        };
        Some(format!("{cause} on frame {}: {}", self.frames, self.cause(self.end)))
    }
}

/// Asks something of a strat's plan on each target. Targets that play alike share an answer.
pub(crate) fn on_each_target<T: Clone + Send>(
    scenario: &Scenario,
    inputs: &Inputs,
    targets: &[Target],
    success: Success,
    ask: impl Fn(&Plan) -> T + Sync + Send,
) -> Result<(Success, Vec<(Target, T)>)> {
    let loaded_levels = scenario.loaded_on_each(targets)?;
    let (is_given, mut success) = (success.goal.is_some(), success.implied(scenario, inputs, &loaded_levels)?);
    success.plays_to_the_end |= !is_given && matches!(success.goal, Some(Goal::At(_)));
    let twin =
        |index: usize| loaded_levels.iter().position(|other| other.plays_as(&loaded_levels[index])).unwrap_or(index);
    let distinct: Vec<usize> = (0..targets.len()).filter(|&index| twin(index) == index).collect();
    let answer = |&index: &usize| {
        Ok(ask(&Plan::new(&loaded_levels[index], scenario.begin(&loaded_levels[index])?, inputs.frames(), success)))
    };
    let answers: Vec<T> = parallel::map(&distinct, answer).into_iter().collect::<Result<_>>()?;
    let answer = |index: usize| answers[distinct.partition_point(|&first| first < twin(index))].clone();
    Ok((success, targets.iter().enumerate().map(|(index, target)| (target.clone(), answer(index))).collect()))
}

/// The keys that are in one and not in the other.
pub(crate) fn difference(a: Keys, b: Keys) -> Keys {
    a.without(b) | b.without(a)
}

pub(crate) fn share_a_key(a: Keys, b: Keys) -> bool {
    a.without(b) != a
}
