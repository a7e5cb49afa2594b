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
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::target::Target;
use crate::game::world::World;
use crate::search::core::budget::Budget;
use crate::search::core::frontier::{Frontier, Heuristic};
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Cursor, Leg, Problem, Status};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// Each attempt's frames before and after the failure, and its beam width.
const ATTEMPTS: [(usize, usize, usize); 3] = [(30, 60, 300), (80, 120, 1500), (200, 200, 6000)];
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
struct WithOwnKeys(Option<Keys>);

impl Heuristic for WithOwnKeys {
    type View = ();

    fn view(&self, _: &World, _: Leg) {}

    fn rate(&self, (): &(), _: u32, player: &Player, _: u32) -> Option<u32> {
        (!player.is_dead()).then_some(0)
    }

    fn keys(&self, _: &World, _: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        self.0.into_iter().chain(combinations(useful.without(Keys::KILL)))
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

struct Mender<'a> {
    loaded: &'a LoadedLevel,
    problem: Problem,
    keys: Vec<Keys>,
    /// The frames that may change.
    free: Range<usize>,
    /// The start and each frame of the route where it works. Empty if it works nowhere.
    guide: Vec<Pose>,
}

impl Mender<'_> {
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
            let status = node.play(self.loaded, &self.problem, keys);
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
    fn search(
        &self,
        first: Cursor,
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
        let budget = Arc::new(Budget::new(usize::MAX));
        let mut frontier = Frontier::new(self.loaded, &self.problem, &budget, &first, 0);
        // One that rejoins and fails later is second best, since the later failure needs mending too.
        let (mut tried, mut second_best) = (FxHashSet::default(), None);
        for frame in stretch.start..stretch.end + SLACK {
            if let Some(route) = frontier.advance(&WithOwnKeys(self.keys.get(frame).copied())) {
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

    fn after(&self, start: &Cursor, frames: usize) -> Cursor {
        let mut node = start.clone();
        node.follow(self.loaded, &self.problem, &self.keys[..frames]);
        node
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
    let begin = |loaded: &LoadedLevel| scenario.begin(loaded).map(|state| Cursor::begin(loaded, &lenient, state).0);
    let works_on = |other: Target| {
        let loaded = &scenario.loaded(&other).ok()?;
        let trial = Mender { loaded, problem: lenient.clone(), keys: keys.to_vec(), free: 0..0, guide: Vec::new() };
        let (continuation, poses) = trial.trace(&begin(loaded).ok()?);
        (continuation == Continuation::Arrives).then_some((other, poses))
    };
    let works = [target.clone()].into_iter().chain(Target::released().into_iter().rev()).find_map(works_on);
    let (other, guide) = works.map_or((None, Vec::new()), |(other, guide)| (Some(other), guide));
    let allows_deaths =
        problem.allows_deaths || guide.iter().any(|pose| pose.is_dead) || keys.iter().any(|keys| keys.has(Keys::KILL));
    let loaded = &scenario.loaded(target)?;
    let mut mender =
        Mender { loaded, problem: Problem { allows_deaths, ..lenient.clone() }, keys: keys.to_vec(), free, guide };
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
        let is_apart = |frame: &usize| mender.guide.get(*frame).is_some_and(|guide| *guide != poses[*frame]);
        let drift = (0..poses.len()).rev().take_while(is_apart).last().zip(other.as_ref());
        let since = drift.map(|(frame, other)| format!(", having parted from {other}'s on frame {}", given(frame)));
        let fault = format!(
            "on {target} the route {how} on frame {}, in room {room}{}",
            given(failure),
            since.unwrap_or_default()
        );

        let free = mender.free.clone();
        let way = if mender.guide.is_empty() { &poses } else { &mender.guide };
        let attempt = |&(before, after, width): &(usize, usize, usize)| {
            let (cause, is_short) =
                (drift.map_or(failure, |drift| drift.0), free.len() <= ATTEMPTS[2].0 + ATTEMPTS[2].1);
            let stretch = match mender.guide.is_empty() && is_short {
                true => free.clone(),
                false => {
                    cause.max(failure.saturating_sub(before)).saturating_sub(before).max(free.start)
                        ..free.end.min(failure + after)
                }
            };
            let first =
                (!stretch.is_empty() && stretch.start < failure).then(|| mender.after(&start, stretch.start))?;
            mender.search(first, &stretch, failure, way, width).map(|(keys, join)| (stretch.start, keys, join))
        };
        let Some((from, keys, join)) = ATTEMPTS.iter().find_map(attempt) else {
            let earlier: String = story.iter().map(|line| format!("{line}. Then ")).collect();
            bail!(
                "{earlier}{fault}. No way to rejoin it was found that changes only frames {}..{}; a --between that starts \
                 earlier and ends in a later room leaves more choice",
                free.start + 1,
                given(free.end)
            );
        };
        let (old, new) = (join - from, keys.len());
        story.push(format!(
            "{fault}. Frames {}..{} were played afresh, and {old} became {new}",
            given(from) + 1,
            given(join)
        ));
        let points = mender.after(&start, from).along(loaded, &mender.problem, &keys);
        let poses = points[1..].iter().map(Pose::after);
        if from < mender.guide.len() {
            mender.guide.splice(from + 1..mender.guide.len().min(join + 1), poses);
        }
        mender.keys.splice(from..join, keys);
        (mender.free.end, gained) =
            ((free.end.max(join) + new - old).min(mender.keys.len()), gained + new as isize - old as isize);
    }
}
