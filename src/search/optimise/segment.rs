//! Shortens the best route a segment at a time. A beam goes along each, straight through the doors, and all go side by side.
//!
//! Whenever a state of a beam is one that its segment has later, the rest of the route is tried from it, so a gain counts
//! as soon as it is made. The segment's own states keep joining the beam, which therefore never falls behind. The beam is
//! widest where the route is slower than the cost-to-go expects, and at doors, unless the prover has
//! settled that room in its search for a [shortcut](super::shortcut).

use rustc_hash::FxHashMap;

use super::WIDEST;
use super::beam::{Beam, CellAges, Seed};
use super::shortcut::ShortcutSearch;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::frontier::{Frontier, RECENT};
use crate::search::core::path::Path;
use crate::search::core::problem::{Cursor, Leg, Status};
use crate::search::explore::cells::{FRAME, digest};

/// The states that each beam takes in one turn.
const TURN: usize = 8000;
/// The fewest frames in a segment, and the most segments. Neither depends on the threads, so the route does not.
const SEGMENTS: (usize, usize) = (400, 4);
/// The frames that count as lost at a door, and at one that leaves a tower.
const LOSS_AT_A_DOOR: (u32, u32) = (2, 32);
/// The frames before and after one of the route's whose losses decide the beam's width there.
const NEAR: (usize, usize) = (24, 64);
/// The least loss that counts, the one at which the beam has its usual width, and the greatest.
const LOSSES: (usize, usize, usize) = (3, 16, 48);
/// The first round that looks for shortcuts. Until then the beam itself gains more for its work.
const FIRST_SHORTCUTS: u32 = 4;
/// The frames between two looks for a state to rejoin from, away from a door.
const BETWEEN_LOOKS: usize = 8;

/// A digest of what two states must share for the rest of a route to be worth trying from both.
fn pose_key(world: &World, leg: Leg, player: &Player) -> u64 {
    // On a floor the speed of falling cycles below one pixel, which seldom changes what follows.
    let vy = if player.vy.abs() < 1.0 { 0.0 } else { player.vy };
    digest((world.scene.room, leg, player.at, player.flipped, player.vx.to_bits(), vy.to_bits(), player.dying))
}

/// A part of a route, with what a beam needs to know of it.
struct Incumbent {
    keys: Vec<Keys>,
    /// The start, and the point after each of the keys.
    points: Vec<Cursor>,
    ratings: Vec<u32>,
    /// For each point, the highest rating from there on.
    peaks: Vec<u32>,
    /// For each point, what the route has lost so far against the cost-to-go.
    losses: Vec<i32>,
    /// The last frame with each [`pose_key`].
    frames: FxHashMap<u64, usize>,
}

impl Incumbent {
    fn new(beam: &Beam, start: &Cursor, rating: u32, keys: Vec<Keys>) -> Self {
        let context = &beam.params.context;
        let points = start.along(context.loaded(), &beam.params.problem, &keys);
        let (mut ratings, mut losses) = (vec![rating], vec![0]);
        for (frame, [before, point]) in points.array_windows().enumerate() {
            let (from, to) = (before.state.world.scene, point.state.world.scene);
            let rating = beam.rating(point, ratings[frame]);
            // In a tower the camera sets the pace, so frames are gained only in leaving it.
            let loss = match (from.camera.is_in_tower, to.camera.is_in_tower) {
                (true, true) => 0,
                (true, false) => (LOSS_AT_A_DOOR.1 * FRAME) as i32,
                _ if from.room != to.room => (LOSS_AT_A_DOOR.0 * FRAME) as i32,
                _ => FRAME as i32 + rating as i32 - ratings[frame] as i32,
            };
            ratings.push(rating);
            losses.push(losses[frame] + loss);
        }
        let key = |Cursor { state, leg, .. }: &Cursor| pose_key(&state.world, *leg, &state.player);
        let frames = points.iter().map(key).zip(0..).collect();
        context.budget.count(3 * keys.len(), 0);
        let mut peaks = ratings.clone();
        (1..peaks.len()).rev().for_each(|frame| peaks[frame - 1] = peaks[frame - 1].max(peaks[frame]));
        Self { keys, points, ratings, peaks, losses, frames }
    }

    /// The frames that the route loses around one of its own.
    fn loss_near(&self, frame: usize) -> usize {
        let [first, last] = [frame.saturating_sub(NEAR.0), frame + NEAR.1].map(|frame| frame.min(self.keys.len()));
        (self.losses[last] - self.losses[first]).max(0) as usize / FRAME as usize
    }
}

struct Segment<'a> {
    beam: &'a Beam<'a>,
    incumbent: Incumbent,
    /// The keys of the route after the incumbent's.
    rest: &'a [Keys],
    /// How many of the incumbent's last keys it has taken over from later segments, once it has.
    overlap: Option<usize>,
    frontier: Frontier,
    /// The frame of the incumbent that the first of the beam is level with.
    level_with: usize,
    ages: CellAges,
    /// The incumbent's keys, as far as its states have joined the beam.
    path: Path,
    /// The beam waits while the prover looks for a shortcut, whose states then join it.
    search: Option<ShortcutSearch>,
    seeds: Vec<Seed>,
    /// The beam is at its narrowest up to this frame, since the prover has settled that part.
    settled_until: usize,
    has_gained: bool,
    has_arrived: bool,
}

impl Segment<'_> {
    /// It first stops as it comes to its end. It then goes on into later segments for as long as it is ahead.
    fn is_done(&self) -> bool {
        let (now, frames) = (self.frontier.frame as usize, self.incumbent.keys.len());
        let is_far_enough = match self.overlap {
            None => self.level_with >= frames,
            Some(overlap) => {
                now + overlap >= frames + BETWEEN_LOOKS && self.level_with <= now + 1 && self.seeds.is_empty()
            }
        };
        self.has_arrived || now + 1 >= frames || is_far_enough
    }

    fn take_turn(&mut self) {
        if let Some(search) = self.search.take_if(|search| search.take_turn(self.beam)) {
            self.settled_until = self.frontier.frame as usize + search.settled_frames(self.beam);
            self.seeds.append(&mut search.seeds(self.beam));
        }
        let mut states = 0;
        while states < TURN && !self.is_done() && self.search.is_none() {
            states += self.frontier.nodes.len() + 10;
            if let Some(route) = self.frontier.advance(self.beam) {
                self.has_arrived = true;
                self.beam.params.context.fixed_ending.is_empty().then(|| self.adopt(route));
                return;
            }
            self.rejoin();
            let (now, incumbent) = (self.frontier.frame as usize, &self.incumbent);
            let least = self.frontier.nodes.iter().map(|node| node.rating).min().unwrap_or(u32::MAX);
            self.level_with = incumbent.peaks.partition_point(|&highest| highest > least);
            let loss = incumbent.loss_near(now).max(incumbent.loss_near(self.level_with));
            let loss = if now < self.settled_until { 0 } else { loss };
            let width = (self.beam.width * loss.clamp(LOSSES.0, LOSSES.2) / LOSSES.1).min(WIDEST);
            self.frontier.keep_best(self.beam.scores(&self.frontier, &mut self.ages), width);
            if now.is_multiple_of(RECENT) && now < incumbent.keys.len() {
                self.add_seeds(now);
            }
        }
    }

    /// Lets the incumbent's state join the beam, and those of any shortcuts. The next shortcut goes on from the last.
    fn add_seeds(&mut self, now: usize) {
        let Incumbent { keys, points, ratings, .. } = &self.incumbent;
        self.path = self.path.then(&keys[self.path.frames() as usize..now]);
        let mut seeds = vec![Seed { point: points[now].clone(), path: self.path.clone(), rating: ratings[now] }];
        seeds.extend(self.seeds.extract_if(.., |seed| seed.path.frames() as usize == now));
        seeds.iter().for_each(|seed| self.frontier.insert(&seed.point, seed.path.clone(), seed.rating));
        let is_due = self.beam.round >= FIRST_SHORTCUTS && now + self.overlap.unwrap_or(0) < keys.len();
        let search =
            |from| ShortcutSearch::new(self.beam, from, &points[now], keys[now..].iter().chain(self.rest).copied());
        self.search = seeds.pop().filter(|_| is_due).and_then(search);
    }

    fn adopt(&mut self, keys: Vec<Keys>) {
        self.incumbent = Incumbent::new(self.beam, &self.incumbent.points[0], self.incumbent.ratings[0], keys);
        (self.path, self.has_gained) = (Path::default(), true);
    }

    /// Tries the rest of the route from the state that is furthest ahead of it.
    fn rejoin(&mut self) {
        let (frontier, Incumbent { keys, points, frames, .. }) = (&self.frontier, &self.incumbent);
        let (params, now) = (self.beam.params, frontier.frame as usize);
        let is_due = now.is_multiple_of(BETWEEN_LOOKS) || !params.context.fixed_ending.is_empty();
        let ahead = frontier.nodes.iter().filter_map(|node| {
            let shared = frontier.world_of(node);
            // Where things move, two routes are in step only if they came in together.
            let may_be_in_step = is_due || shared.entered_on == frontier.frame;
            let frame = *frames.get(&may_be_in_step.then(|| pose_key(&shared.world, shared.leg, &node.player()))?)?;
            (frame > now && shared.world.entities == points[frame].state.world.entities).then_some((frame, node))
        });
        let Some((frame, node)) = ahead.max_by_key(|(frame, _)| *frame) else { return };
        let onward = [&keys[frame..], self.rest].concat();
        let (played, status) = frontier.cursor(node).follow(params.context.loaded(), &params.problem, &onward);
        params.context.budget.count(played, 0);
        if status == Status::Arrives && (played == onward.len() || params.context.fixed_ending.is_empty()) {
            self.adopt([&frontier.route_to(node), &keys[frame..]].concat());
        }
    }
}

/// Goes once along the whole of the best route.
pub(super) async fn shorten(beam: &Beam<'_>, route: &[Keys]) -> Result<(), Stop> {
    let (params, context) = (beam.params, &*beam.params.context);
    let (start, free) = (params.start(), route.len() - context.fixed_ending.len());
    let cell = params.world_key(&start.state.world, start.leg).cell(&start.state.player);
    let rating = beam.cost_to_go.cost(cell).unwrap_or(route.len() as u32 * FRAME);
    let count = (free / SEGMENTS.0).clamp(1, SEGMENTS.1);
    let mut seed = Seed { point: start, path: Path::default(), rating };
    let starts = (0..count).map(|index| {
        let [first, end] = [index, index + 1].map(|index| free * index / count);
        seed.advance(beam, &route[seed.path.frames() as usize..first]);
        (seed.clone(), first, end)
    });
    let mut segments = context.map(starts, |(Seed { point: ref start, rating, .. }, first, end)| {
        let incumbent = Incumbent::new(beam, start, rating, route[first..end].to_vec());
        let mut frontier = Frontier::new(&context.budget, start, rating);
        // The frame of the walk seldom decides a route, and would fill the beam with twins.
        let mut walking = Player::default();
        (walking.step_timer, walking.second_step) = (3, true);
        (frontier.is_parallel, frontier.ignored_bits) =
            (context.is_parallel, walking.pack() ^ Player::default().pack());
        let (overlap, level_with, ages, path, search, seeds, settled_until, has_gained, has_arrived) =
            Default::default();
        Segment {
            beam,
            incumbent,
            rest: &route[end..],
            overlap,
            frontier,
            level_with,
            ages,
            path,
            search,
            seeds,
            settled_until,
            has_gained,
            has_arrived,
        }
    });

    // The parts of the best route. Two gains that each work alone may not work together.
    let mut parts: Vec<Vec<Keys>> = segments.iter().map(|segment| segment.incumbent.keys.clone()).collect();
    while let Some((last, earlier)) = segments.split_last_mut() {
        if last.is_done() && last.overlap.is_some() {
            segments.pop();
            continue;
        } else if last.is_done() {
            let (own, later) = (earlier.len(), parts.split_off(earlier.len() + 1).concat());
            parts[own].extend(&later);
            last.adopt(parts[own].clone());
            (last.overlap, last.rest, last.has_gained) = (Some(later.len()), &route[free..], false);
        }
        context.budget.pause().await?;
        context.map(segments.iter_mut().filter(|segment| !segment.is_done()), Segment::take_turn);
        for (index, segment) in segments.iter_mut().enumerate().filter(|(_, segment)| segment.has_gained) {
            let old = std::mem::replace(&mut parts[index], segment.incumbent.keys.clone());
            if !context.offer(&[&parts.concat(), &route[free..]].concat()) {
                parts[index] = old;
            }
            segment.has_gained = false;
        }
    }
    Ok(())
}
