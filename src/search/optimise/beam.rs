//! Shortens a route by a beam of real states that follows the cost-to-go, straight through the doors.
//!
//! In each cell it keeps the states that are furthest along, whichever way they go, so a lead of one pixel is not lost.
//! Whenever a state is one that the best route has later, the rest of that route is tried from it. So a gain counts
//! as soon as it is made, and where the beam is stuck it takes up the best route again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::WIDEST;
use super::cost_to_go::CostToGo;
use crate::base::geometry::Point;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::frontier::{Frontier, Heuristic, Node};
use crate::search::core::hands::combinations;
use crate::search::core::problem::{Cursor, Leg};
use crate::search::explore::cells::{
    CELL_BITS, FRAME, SearchParams, Skips, WorldKey, digest, heading, idle_keys, is_idle, is_scripted, is_sensible,
    moment_of_the_story,
};

/// The frames for which a beam may come no nearer the goal.
const PATIENCE: u32 = 300;
/// The frames for which a cell may be in the beam before it counts against its states.
const FRESH_FOR: u32 = 12;
/// What each state ahead of it in its cell counts against a state, and each other world there.
const CROWDING: (u32, u32) = (2 * FRAME, FRAME);
/// The frames before and after a tower's exit that are solved again, and how many times as wide that beam is.
const AROUND_AN_EXIT: (usize, usize) = (48, 96);
const WIDER_AT_AN_EXIT: usize = 8;

pub(crate) struct Beam<'a> {
    pub params: &'a SearchParams,
    pub cost_to_go: &'a CostToGo,
    pub skips: &'a Skips,
    pub width: usize,
    pub round: u32,
    pub fixed_ending: usize,
}

impl Heuristic for Beam<'_> {
    /// Also whether a script has taken control.
    type View = (WorldKey, bool);

    fn view(&self, world: &World, leg: Leg) -> Self::View {
        (self.params.world_key(world, leg), is_scripted(world))
    }

    #[inline]
    fn rate(&self, (world_key, is_scripted): &Self::View, _: u32, player: &Player, parent: u32) -> Option<u32> {
        let has_just_died = player.dying >= crate::game::player::DEATH_FRAMES - 1;
        Some(match (*is_scripted || !player.has_control()) && !has_just_died {
            true => parent.saturating_sub(FRAME),
            false => self
                .cost_to_go
                .cost(world_key.cell(player))
                .unwrap_or(parent + if has_just_died { 60 * FRAME } else { FRAME }),
        })
    }

    #[inline]
    fn keys(&self, world: &World, player: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        let waits = is_idle(world, player) && !self.params.problem.hands.have_memory();
        let moment = (waits && !player.is_dead()).then(|| moment_of_the_story(world));
        let skips = moment.and_then(|moment| self.skips.get(&moment)).into_iter().flatten().copied();
        // Left with right acts as left, except that it keeps a short tap of right from stopping dead.
        let is_useful = |keys: Keys| !keys.has(Keys::LEFT | Keys::RIGHT) || (player.held_right > 0 && player.vx > 0.0);
        let moves = combinations(if waits { Keys::NONE } else { useful })
            .filter(move |&keys| !waits && is_useful(keys) && is_sensible(world, player, keys));
        waits.then(|| idle_keys(world, player)).into_iter().chain(skips).chain(moves)
    }
}

/// A digest of what two states must share for the rest of a route to be worth trying from both.
fn pose_key(world: &World, leg: Leg, player: &Player) -> u64 {
    // On a floor the speed of falling cycles below one pixel, which seldom changes what follows.
    let vy = if player.vy.abs() < 1.0 { 0.0 } else { player.vy };
    digest((world.scene.room, leg, player.at, player.flipped, player.vx.to_bits(), vy.to_bits(), player.dying))
}

/// The route to beat, as it was when a beam set out.
struct Incumbent {
    keys: Vec<Keys>,
    points: Vec<Cursor>,
    /// The last frame with each [`pose_key`].
    frames: FxHashMap<u64, usize>,
}

impl Beam<'_> {
    fn incumbent(&self) -> Option<Incumbent> {
        let (context, keys) = (&*self.params.context, self.params.context.best()?.to_vec());
        let points = context.start.along(context.loaded(), &self.params.problem, &keys);
        let open = points.iter().enumerate().take(keys.len() + 1 - self.fixed_ending.max(1));
        let frames = open
            .map(|(frame, Cursor { state, leg, .. })| (pose_key(&state.world, *leg, &state.player), frame))
            .collect();
        context.budget.count(3 * keys.len(), 0);
        Some(Incumbent { keys, points, frames })
    }

    /// Goes once along the whole of the best route.
    pub async fn shorten(&self) -> Result<(), Stop> {
        let mut frames_left = usize::MAX;
        while let Some(incumbent) = self.incumbent().filter(|_| frames_left > self.fixed_ending) {
            let first = incumbent.keys.len().saturating_sub(frames_left);
            let Some(nearest) = self.run(&incumbent, first..incumbent.keys.len()).await? else { break };
            // The next beam starts at the route's first door past where this one was stuck.
            let cost = |Cursor { state, leg, .. }: &Cursor| {
                self.cost_to_go.cost(self.params.world_key(&state.world, *leg).cell(&state.player))
            };
            let past = incumbent
                .points
                .iter()
                .rposition(|point| cost(point).is_some_and(|cost| cost >= nearest))
                .unwrap_or(0)
                .max(first)
                + 1;
            let room = |frame: usize| incumbent.points[frame].state.world.scene.room;
            frames_left = (past..incumbent.keys.len())
                .find(|&frame| room(frame) != room(frame - 1))
                .map_or(0, |door| incumbent.keys.len() - door);
        }
        Ok(())
    }

    /// In a tower the camera sets the pace, so frames are gained only in leaving it. That takes a wider beam.
    pub async fn shorten_tower_exits(&self) -> Result<(), Stop> {
        let (wide, mut done) = (Beam { width: (self.width * WIDER_AT_AN_EXIT).min(WIDEST), ..*self }, 0);
        while let Some(incumbent) = self.incumbent() {
            let is_in_tower = |frame: usize| incumbent.points[frame].state.world.scene.camera.is_in_tower;
            let leaves = |&frame: &usize| is_in_tower(frame - 1) && !is_in_tower(frame);
            let Some(exit) = (done + 1..incumbent.keys.len()).find(leaves) else { break };
            wide.run(&incumbent, exit.saturating_sub(AROUND_AN_EXIT.0)..exit + AROUND_AN_EXIT.1).await?;
            done = exit;
        }
        Ok(())
    }

    /// Goes along some frames of the incumbent. If it gets stuck, it returns the lowest rating that it had.
    async fn run(&self, incumbent: &Incumbent, Range { start: first, end }: Range<usize>) -> Result<Option<u32>, Stop> {
        let (context, start) = (&*self.params.context, &incumbent.points[first]);
        let cell = self.params.world_key(&start.state.world, start.leg).cell(&start.state.player);
        let rating = self.cost_to_go.cost(cell).unwrap_or((incumbent.keys.len() - first) as u32 * FRAME);
        let mut frontier = Frontier::new(context, &self.params.problem, start, rating, false);
        let (mut ages, mut nearest, mut gain) = (FxHashMap::default(), (rating, 0), 0);
        while first + (frontier.frame as usize) < end.min(incumbent.keys.len() - self.fixed_ending - gain) {
            if let Some(route) = frontier.advance(self).await? {
                if self.fixed_ending == 0 {
                    context.offer(&[&incumbent.keys[..first], &route].concat());
                }
                return Ok(None);
            }
            gain += self.rejoin(&frontier, incumbent, first, gain).unwrap_or(0);
            let least = frontier.nodes.iter().map(|node| node.rating).min().unwrap_or(u32::MAX);
            nearest = nearest.min((least, frontier.frame));
            if frontier.nodes.is_empty() || frontier.frame > nearest.1 + PATIENCE {
                break;
            }
            frontier.keep_best(self.scores(&frontier, least, &mut ages), self.width);
        }
        Ok(Some(nearest.0))
    }

    /// Tries the rest of the incumbent from a state that is ahead of it by more than `gain`. Returns by how much more.
    fn rejoin(&self, frontier: &Frontier, incumbent: &Incumbent, first: usize, gain: usize) -> Option<usize> {
        let (context, now) = (&*self.params.context, first + frontier.frame as usize);
        let ahead = frontier.nodes.iter().filter_map(|node| {
            let setting = frontier.setting(node);
            // Where things move, two routes are in step only if they came in together.
            let may_be_in_step =
                setting.entered_on == frontier.frame || frontier.frame.is_multiple_of(16) || self.fixed_ending > 0;
            let frame = *incumbent
                .frames
                .get(&may_be_in_step.then(|| pose_key(&setting.world, setting.leg, &node.player()))?)?;
            (frame > now + gain && setting.world.entities == incumbent.points[frame].state.world.entities)
                .then_some((frame, node))
        });
        let (frame, node) = ahead.max_by_key(|(frame, _)| *frame)?;
        let route = [&incumbent.keys[..first], &frontier.route_to(node), &incumbent.keys[frame..]].concat();
        context.offer(&route).then(|| frame - now - gain)
    }

    /// Ranks by cost-to-go, with penalties that keep the beam spread over many cells and many phases of the room.
    fn scores(&self, frontier: &Frontier, least: u32, ages: &mut FxHashMap<u32, u32>) -> Vec<(u32, u32)> {
        // Each round has another grid, so that what one loses the next may keep.
        let offset = Point::new(self.round as i32 * 3, self.round as i32 * 5);
        let rank_chunk = |(chunk, nodes): (usize, &[Node])| {
            let (mut world_key, mut ranks) = (None, Vec::with_capacity(nodes.len()));
            for (index, node) in (chunk as u32 * 1024..).zip(nodes) {
                let (setting, player) = (frontier.setting(node), node.player());
                world_key.take_if(|(id, _)| *id != node.key.setting);
                let (_, world_key) = world_key
                    .get_or_insert_with(|| (node.key.setting, self.params.world_key(&setting.world, setting.leg)));
                let place = if player.is_dead() {
                    world_key.dead_cell
                } else {
                    world_key.cell_of_size(&player, CELL_BITS, offset)
                };
                let cell = digest((place, heading(&player), player.can_flip(), node.changes));
                let ahead = |at: i32, speed: f32| {
                    ((at & 0xfff) as f32 * speed.signum() + speed.abs()) * f32::from(speed != 0.0)
                };
                let lead = 10.0 * ahead(player.at.x + 64, player.vx) + 6.0 * ahead(player.at.y + 64, player.vy);
                let world = setting.entered_on << 12 | node.key.setting & 0xfff;
                ranks.push((cell >> 32 << 32 | u64::from(world), -lead as i32, node.effort, index));
            }
            ranks
        };
        let mut ranked = self.params.context.map(frontier.nodes.chunks(1024).enumerate(), rank_chunk).concat();
        ranked.sort_unstable();
        self.params.context.budget.count(ranked.len() / 2, 0);
        let mut scores = Vec::with_capacity(ranked.len());
        for cell in ranked.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            let age = ages.entry((cell[0].0 >> 32) as u32).or_default();
            *age += 1;
            let first = &frontier.nodes[cell[0].3 as usize];
            let is_waiting = is_idle(&frontier.setting(first).world, &first.player());
            *age -= u32::from(is_waiting);
            let staleness = age.saturating_sub(FRESH_FOR) * FRAME / 2;
            for (worlds_ahead, states) in (0..).zip(cell.chunk_by(|a, b| a.0 == b.0)) {
                // A state with the same position and speed as the one before it adds little, so it ranks lower.
                let mut twins = 0;
                for (place, (_, lead, _, index)) in states.iter().enumerate() {
                    let is_twin = place > 0 && states[place - 1].1 == *lead;
                    twins += u32::from(is_twin);
                    let states_ahead = if is_twin { 3 + place as u32 } else { place as u32 - twins };
                    let behind = frontier.nodes[*index as usize].rating - least;
                    scores.push((behind + staleness + states_ahead * CROWDING.0 + worlds_ahead * CROWDING.1, *index));
                }
            }
        }
        scores
    }
}
