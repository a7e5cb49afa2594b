//! Brings a route that has fallen out of sync back to its goal.
//!
//! A beam search plays a stretch around the failure afresh. Each state that it reaches is tried against the rest of the
//! route, so whatever rejoins has the enemies in phase. Where the route still works on another version, that run shows
//! the way, and says where to rejoin.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, ROOM_HEIGHT, ROOM_WIDTH, RoomPos};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::target::Target;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::{Budget, Task};
use crate::search::core::frontier::Frontier;
use crate::search::core::hands::combinations;
use crate::search::core::heuristic::Heuristic;
use crate::search::core::problem::{Cursor, Goal, Leg, Problem, Status};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// The frames before and after the failure that may change, and a beam's width.
type Attempt = (usize, usize, usize);
const ATTEMPTS: [Attempt; 3] = [(30, 60, 300), (80, 120, 1500), (200, 200, 6000)];
/// How many frames longer a stretch may become.
const SLACK: usize = 90;
/// A route that has gone this long without a new room, or out of the room that it should be in, has lost its way.
const PATIENCE: (usize, usize) = (1500, 30);
/// The side of the squares that share the beam, and how many states each may keep.
const CELL: (i32, usize) = (4, 4);
/// What a frame of the way is worth in pixels. It is under a walk's speed, so that straying never pays.
const PIXELS_A_FRAME: i32 = 3;

/// Where the player is after a frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pose {
    room: RoomPos,
    at: Point,
    flipped: bool,
    is_dead: bool,
}

impl Pose {
    fn after(Cursor { state, .. }: &Cursor) -> Self {
        Self::of(&state.world, &state.player)
    }

    fn of(world: &World, player: &Player) -> Self {
        Self { room: world.scene.room, at: player.at, flipped: player.flipped, is_dead: player.is_dead() }
    }

    fn distance(self, other: Self) -> i32 {
        let across = (self.room.x - other.room.x) * ROOM_WIDTH + self.at.x - other.at.x;
        let down = (self.room.y - other.room.y) * ROOM_HEIGHT + self.at.y - other.at.y;
        across.abs() + down.abs() + 8 * i32::from(self.flipped != other.flipped)
    }
}

/// Tries every key that can act, and the route's own. It drops the dead.
struct WithOwnKeys<'a>(&'a Mender<'a>, Option<Keys>);

impl Heuristic for WithOwnKeys<'_> {
    type View = ();

    fn problem(&self) -> (&LoadedLevel, &Problem) {
        (self.0.loaded, self.0.problem)
    }

    fn view(&self, _: &World, _: Leg) {}

    fn rate(&self, (): &(), _: u32, player: &Player, _: u32) -> Option<u32> {
        (!player.is_dead()).then_some(0)
    }

    fn keys(&self, _: &World, _: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        self.1.into_iter().chain(combinations(useful.without(Keys::KILL)))
    }
}

/// How a route fares from some frame on.
#[derive(PartialEq)]
enum Continuation {
    Arrives,
    /// It enters a room just as the guide does, and fails only later, on a frame that may still change.
    Rejoins,
    /// On this frame.
    Fails(usize),
}

pub(crate) struct Mended {
    pub keys: Vec<Keys>,
    /// What went wrong, and what was done about it.
    pub story: Vec<String>,
}

/// The frames that were played afresh, and how many they became.
struct Patch {
    old: Range<usize>,
    new: usize,
}

struct Mender<'a> {
    loaded: &'a LoadedLevel,
    problem: &'a Problem,
    budget: &'a Arc<Budget>,
    keys: Vec<Keys>,
    /// The frames that may change.
    free: Range<usize>,
    /// The start and each frame of the route where it works. Empty if it works nowhere.
    guide: Vec<Pose>,
    /// It takes the first way to rejoin, and leaves out the widest attempt.
    is_hasty: bool,
}

impl<'a> Mender<'a> {
    fn new(loaded: &'a LoadedLevel, problem: &'a Problem, keys: &[Keys], budget: &'a Arc<Budget>) -> Self {
        Self { loaded, problem, budget, keys: keys.to_vec(), free: 0..keys.len(), guide: Vec::new(), is_hasty: false }
    }

    /// Plays the route from frame `from` on. It can rejoin only after frame `failure`. `visit` sees each state, and
    /// says whether it is new.
    fn follow(
        &self,
        mut node: Cursor,
        from: usize,
        failure: usize,
        mut visit: impl FnMut(usize, &Cursor) -> bool,
    ) -> Continuation {
        let (mut in_room, mut astray, mut has_rejoined) = (0, 0, false);
        for (played, &keys) in (from + 1..).zip(&self.keys[from..]) {
            let room = node.state.world.scene.room;
            let status = node.play(self.loaded, self.problem, keys);
            self.budget.count(1, 0);
            let has_entered = node.state.world.scene.room != room;
            let (pose, guide) = (Pose::after(&node), self.guide.get(played));
            in_room = if has_entered || node.state.world.progress.script.is_running { 0 } else { in_room + 1 };
            astray = if guide.is_some_and(|guide| guide.room != pose.room) { astray + 1 } else { 0 };
            let is_lost = astray > PATIENCE.1 || (guide.is_none() && played > failure && in_room > PATIENCE.0);
            let dies_alone = pose.is_dead && guide.is_some_and(|guide| !guide.is_dead);
            if status == Status::Arrives {
                return Continuation::Arrives;
            } else if status != Status::GoesOn || !visit(played, &node) || is_lost || dies_alone {
                return if has_rejoined && played <= self.free.end {
                    Continuation::Rejoins
                } else {
                    Continuation::Fails(played)
                };
            }
            has_rejoined |= has_entered && played > failure && guide == Some(&pose);
        }
        Continuation::Fails(self.keys.len())
    }

    /// How the whole route fares, and the start and each frame of it.
    fn trace(&self, start: &Cursor) -> (Continuation, Vec<Pose>) {
        let mut poses = vec![Pose::after(start)];
        let continuation = self.follow(start.clone(), 0, usize::MAX, |_, node| {
            poses.push(Pose::after(node));
            true
        });
        (continuation, poses)
    }

    /// New keys from the start of `stretch`, and the frame at which the old ones take over. `way` is what to keep near.
    async fn search(
        &self,
        first: &Cursor,
        stretch: &Range<usize>,
        failure: usize,
        way: &[Pose],
        width: usize,
    ) -> Option<(Vec<Keys>, usize)> {
        let way = &way[stretch.start.min(way.len() - 1)..way.len().min(stretch.end + 1)];
        let mut costs = FxHashMap::default();
        let mut cost = |pose: Pose| {
            let by_way_of = |(gone, on): (i32, &Pose)| pose.distance(*on) - PIXELS_A_FRAME * gone;
            *costs.entry(pose).or_insert_with(|| (0..).zip(way).map(by_way_of).min())
        };
        let mut frontier = Frontier::new(self.budget, first, 0);
        frontier.is_parallel = true;
        // One that rejoins and fails later is second best, since the later failure needs mending too.
        let (mut tried, mut second_best) = (FxHashSet::default(), None);
        for frame in stretch.start..stretch.end + SLACK {
            self.budget.pause().await.ok()?;
            if let Some(route) = frontier.advance(&WithOwnKeys(self, self.keys.get(frame).copied())) {
                return Some((route, self.keys.len()));
            }
            let mut ranked = Vec::new();
            for (index, node) in (0..).zip(&frontier.nodes) {
                let pose = Pose::of(&frontier.world_of(node).world, &node.player());
                let is_a_join = |frame: &usize| match self.guide.get(*frame) {
                    Some(guide) => *guide == pose && (*frame >= failure || *frame == stretch.end),
                    None => *frame == stretch.end,
                };
                for join in (stretch.start + 1..=stretch.end).filter(is_a_join) {
                    let is_new = |frame: usize, node: &Cursor| {
                        !frame.is_multiple_of(8) || tried.insert(FxBuildHasher.hash_one((frame, &node.state)))
                    };
                    let found = || Some((frontier.route_to(node), join));
                    match self.follow(frontier.cursor(node), join, failure, is_new) {
                        Continuation::Arrives => return found(),
                        Continuation::Rejoins if self.is_hasty => return found(),
                        Continuation::Rejoins => second_best = second_best.or_else(found),
                        Continuation::Fails(_) => {}
                    }
                }
                ranked.push((cost(pose), node.effort, index, pose));
            }
            ranked.sort_by_key(|&(cost, effort, ..)| (cost, effort));
            let mut crowds: FxHashMap<_, usize> = FxHashMap::default();
            ranked.retain(|(.., Pose { room, at, flipped, .. })| {
                let crowd = crowds.entry((*room, at.x / CELL.0, at.y / CELL.0, *flipped)).or_default();
                *crowd += 1;
                *crowd <= CELL.1.max(width / 100)
            });
            frontier.keep_best((0..).zip(ranked).map(|(rank, (_, _, index, _))| (rank, index)).collect(), width);
        }
        second_best
    }

    /// The first frame of the last stretch of `poses` that is off the guide, if they end off it.
    fn drift(&self, poses: &[Pose]) -> Option<usize> {
        let is_apart = |frame: &usize| self.guide.get(*frame).is_some_and(|guide| *guide != poses[*frame]);
        (0..poses.len()).rev().take_while(is_apart).last()
    }

    /// Replaces some keys so that the route, which has these poses, gets past the frame of its failure.
    async fn patch(&mut self, start: &Cursor, failure: usize, poses: &[Pose]) -> Option<Patch> {
        let (free, cause) = (self.free.clone(), self.drift(poses).unwrap_or(failure));
        let attempts = &ATTEMPTS[..ATTEMPTS.len() - usize::from(self.is_hasty)];
        // A drift may be harmless, so its start is tried only after the failure itself.
        let places = |attempt: &Attempt| [Some(failure), (cause + attempt.0 < failure).then_some(cause + 1)];
        let tries = attempts.iter().flat_map(|it| places(it).into_iter().flatten().map(move |place| (place, *it)));
        for (failure, (before, after, width)) in Vec::from_iter(tries) {
            let from = cause.max(failure.saturating_sub(before)).saturating_sub(before).max(free.start);
            let is_short = self.guide.is_empty() && free.len() <= ATTEMPTS[2].0 + ATTEMPTS[2].1;
            let stretch = if is_short { free.clone() } else { from..free.end.min(failure + after) };
            if stretch.is_empty() || stretch.start >= failure {
                continue;
            }
            let (mut first, from) = (start.clone(), stretch.start);
            first.follow(self.loaded, self.problem, &self.keys[..from]);
            let way = if self.guide.is_empty() { poses } else { &self.guide };
            let Some((keys, join)) = self.search(&first, &stretch, failure, way, width).await else { continue };
            if from < self.guide.len() {
                let points = first.along(self.loaded, self.problem, &keys);
                self.guide.splice(from + 1..self.guide.len().min(join + 1), points[1..].iter().map(Pose::after));
            }
            let patch = Patch { old: from..join, new: keys.len() };
            self.keys.splice(from..join, keys);
            self.free.end = (free.end.max(join) + patch.new - patch.old.len()).min(self.keys.len());
            return Some(patch);
        }
        None
    }
}

/// Changes frames among `free` until the route meets the problem's goal on `target`. Returns the route as it is, with
/// nothing to tell, if it does already.
pub(crate) fn mend(
    scenario: &Scenario,
    target: &Target,
    problem: &Problem,
    keys: &[Keys],
    free: Range<usize>,
) -> Result<Mended> {
    let lenient = Problem { allows_deaths: true, via: problem.via.clone(), ..Problem::new(problem.goal) };
    let budget = &Arc::new(Budget::new(usize::MAX));
    let begin = |loaded: &LoadedLevel| scenario.begin(loaded).map(|state| Cursor::begin(loaded, &lenient, state).0);
    let works_on = |other: Target| {
        let loaded = &scenario.loaded(&other).ok()?;
        let (continuation, poses) = Mender::new(loaded, &lenient, keys, budget).trace(&begin(loaded).ok()?);
        (continuation == Continuation::Arrives).then_some((other, poses))
    };
    let works = [target.clone()].into_iter().chain(Target::released().into_iter().rev()).find_map(works_on);
    let (other, guide) = works.map_or((None, Vec::new()), |(other, guide)| (Some(other), guide));
    let allows_deaths =
        problem.allows_deaths || guide.iter().any(|pose| pose.is_dead) || keys.iter().any(|keys| keys.has(Keys::KILL));
    let (loaded, own) = (&scenario.loaded(target)?, Problem { allows_deaths, ..lenient.clone() });
    let mut mender = Mender { free, guide, ..Mender::new(loaded, &own, keys, budget) };
    let (start, mut story, mut gained) = (begin(loaded)?, Vec::new(), 0);
    loop {
        let (Continuation::Fails(failure), poses) = mender.trace(&start) else {
            return Ok(Mended { keys: mender.keys, story });
        };
        let mut run = Run { keep_going: true, ..Run::from_state(start.state.clone(), false) };
        run.finish(loaded, &mender.keys[..failure - 1]);
        (run.death, run.keep_going) = (None, false);
        run.finish(loaded, &mender.keys[failure - 1..failure]);
        // The user knows the frames by their numbers before any mending.
        let given = |frame: usize| frame.saturating_add_signed(-gained);
        let lost = if failure == mender.keys.len() {
            format!("never reaches {}: it ends", problem.goal)
        } else {
            "has lost its way".into()
        };
        let how = run.cause(loaded).map_or(lost, |cause| format!("is stopped by {cause}"));
        let room = loaded.level.describe_room(run.state.world.scene.room);
        let drift = mender.drift(&poses).zip(other.as_ref());
        let since = drift.map(|(frame, other)| format!(", having parted from {other}'s on frame {}", given(frame)));
        let fault = format!(
            "on {target} the route {how} on frame {}, in room {room}{}",
            given(failure),
            since.unwrap_or_default()
        );

        let free = mender.free.clone();
        let Some(Patch { old, new }) = budget.finish(mender.patch(&start, failure, &poses)) else {
            let earlier: String = story.iter().map(|line| format!("{line}. Then ")).collect();
            bail!(
                "{earlier}{fault}. No way to rejoin it was found that changes only frames {}..{}; a --between that starts \
                 earlier and ends in a later room leaves more choice",
                free.start + 1,
                given(free.end)
            );
        };
        story.push(format!(
            "{fault}. Frames {}..{} were played afresh, and {} became {new}",
            given(old.start) + 1,
            given(old.end),
            old.len()
        ));
        gained += new as isize - old.len() as isize;
    }
}

pub(crate) struct CarriedOver {
    /// As far as they work.
    pub keys: Vec<Keys>,
    /// The frames of the route that come after those.
    pub frames_left: usize,
}

/// Mends a route to the finish that works on one version for another, as far as quick attempts can. Each version is given
/// with its start.
pub(crate) fn carry_over(
    keys: &[Keys],
    (other, other_start): (&LoadedLevel, State),
    (loaded, start): (Arc<LoadedLevel>, State),
    budget: Arc<Budget>,
) -> Task<CarriedOver> {
    let problem = Problem { allows_deaths: !start.world.progress.no_death_mode, ..Problem::new(Goal::Finish) };
    let first = Cursor::begin(other, &problem, other_start).0;
    let (_, guide) = Mender::new(other, &problem, keys, &budget).trace(&first);
    let (start, keys) = (Cursor::begin(&loaded, &problem, start).0, keys.to_vec());
    Box::pin(async move {
        let mut mender = Mender { guide, is_hasty: true, ..Mender::new(&loaded, &problem, &keys, &budget) };
        while let (Continuation::Fails(failure), poses) = mender.trace(&start) {
            if mender.patch(&start, failure, &poses).await.is_none() {
                return CarriedOver { keys: mender.keys[..failure].to_vec(), frames_left: mender.keys.len() - failure };
            }
        }
        CarriedOver { keys: mender.keys, frames_left: 0 }
    })
}
