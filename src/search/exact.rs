//! Breadth-first search over real states. It is a proof unless a frame held more states than its width.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Search;
use super::budget::Stop;
use super::distance::Distance;
use super::loose::Corridor;
use super::problem::{Fate, Grip};
use super::tidy;
use super::worlds::WorldId;
use crate::game::keys::Keys;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::world::{EntityState, World};

const SHARDS: usize = 16;
const CHUNK: usize = 128;
/// States to expand before their children are merged, which bounds the memory for duplicates.
const BATCH: usize = 1 << 16;
/// A parent's index shares a word with the keys.
const WIDEST: usize = 1 << 28;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    /// In halves, which keeps the alignment and so the size down.
    player: [u64; 2],
    world: WorldId,
    grip: Grip,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    key: Key,
    /// The parent's index, and the keys that led here in the low four bits.
    trail: u32,
    frames_left: u16,
    /// Counted only against a limit.
    changes: u8,
    /// How fiddly the route so far is. It breaks ties, and never decides what is reachable.
    effort: u8,
}

impl Node {
    fn player(&self) -> Player {
        Player::unpack(u128::from(self.key.player[0]) << 64 | u128::from(self.key.player[1]))
    }
}

pub(super) struct Outcome {
    pub route: Option<Vec<Keys>>,
    /// No state was dropped for want of room, so the route is the shortest, or there is none by the deadline.
    pub is_complete: bool,
}

pub(super) struct Exact<'a> {
    pub search: &'a Search<'a>,
    pub distance: &'a Distance,
    pub deadline: u32,
    pub guide: Option<&'a Corridor<'a>>,
    pub width: usize,
}

#[derive(Default)]
struct Children {
    by_shard: [Vec<Node>; SHARDS],
    /// The effort and the trail of the easiest child that meets the goal.
    arrival: Option<(u8, u32)>,
}

#[derive(Default)]
struct Shard {
    nodes: Vec<Node>,
    places: FxHashMap<Key, u32>,
    /// The fewest key changes with which each state of a still world was reached on an earlier frame.
    earlier: FxHashMap<Key, u8>,
}

impl Shard {
    /// Of two equal states, the one reached sooner or with fewer key changes can do all that the other can.
    fn add(&mut self, node: Node) {
        if self.earlier.get(&node.key).is_some_and(|&changes| changes <= node.changes) {
            return;
        }
        match self.places.entry(node.key) {
            Entry::Occupied(place) => {
                let known = &mut self.nodes[*place.get() as usize];
                if (node.changes, node.effort) < (known.changes, known.effort) {
                    *known = node;
                }
            }
            Entry::Vacant(place) => {
                place.insert(self.nodes.len() as u32);
                self.nodes.push(node);
            }
        }
    }

    /// Doubled, because a table that grows is briefly there twice.
    fn bytes(&self) -> usize {
        2 * (self.nodes.capacity() * size_of::<Node>()
            + (self.places.capacity() + self.earlier.capacity()) * (size_of::<Key>() + 9))
    }
}

/// The key combinations worth trying from a state.
pub(super) fn choices(search: &Search, player: &Player) -> impl Iterator<Item = Keys> + use<> {
    let problem = search.problem;
    // A fresh press flips on any frame on which a held one would, so flip is pressed only when it acts at once.
    let may_flip = problem.hands.have_memory() || (player.can_flip() && (!player.holds_flip || player.flip_buffer > 0));
    let may_die = problem.allows_deaths && (problem.hands.have_memory() || !player.is_dead());
    let may_steer = problem.hands.have_memory() || player.has_control();
    let allowed = [(may_steer, Keys::LEFT | Keys::RIGHT), (may_flip, Keys::FLIP), (may_die, Keys::KILL)];
    let allowed = allowed.into_iter().filter(|(may, _)| *may).fold(Keys::NONE, |all, (_, keys)| all | keys);
    (0..=allowed.bits()).map(Keys::from_bits).filter(move |&keys| allowed.has(keys))
}

impl Exact<'_> {
    /// Clears what no later frame can read, so that states which differ only in that are one.
    fn normalise(&self, world: &World, player: &mut Player) {
        let (rules, stage) = (self.search.rules, self.search.rules.stage(world.scene.stage));
        // On 2.2 both outlive a death, and may be read in the room of the respawn.
        let may_respawn = self.search.problem.allows_deaths;
        if !stage.has_carriers && (!may_respawn || rules.physics.has(Switch::RespawnResetsAim)) {
            player.aim_y = player.at.y;
        }
        if rules.physics.has(Switch::FootingIgnoresSpeed) || (stage.one_ways.is_none() && !may_respawn) {
            player.last_heading_right = Some(false);
        }
    }

    /// A number that depends on the state alone, for choices that must come out the same on every run.
    fn fingerprint(&self, key: &Key) -> u64 {
        FxBuildHasher.hash_one((self.search.worlds.get(key.world).hash, key.player, key.grip))
    }

    fn expand(&self, frame: u32, first_index: usize, nodes: &[Node], world: &mut World) -> Children {
        let (search, mut children) = (self.search, Children::default());
        let (mut last_world, mut frames) = (nodes[0].key.world, 0);
        for (index, node) in (first_index..).zip(nodes) {
            let (from, before) = (&search.worlds.get(node.key.world).world, node.player());
            for keys in choices(search, &before) {
                let Some((grip, changes)) = search.problem.hands.press(node.key.grip, node.changes, keys) else {
                    continue;
                };
                let (mut player, trail) = (before, (index as u32) << 4 | u32::from(keys.bits()));
                let effort = node.effort.saturating_add(tidy::effort(Keys::from_bits(node.trail as u8), keys));
                world.clone_from(from);
                let step = search.rules.step_with(world, &mut player, keys, &mut ());
                frames += 1;
                match search.problem.fate(search.rules, world, &player, &step) {
                    Fate::GoesOn => {}
                    Fate::Ends => continue,
                    Fate::Avoids(event) => {
                        search.avoid(event);
                        continue;
                    }
                    Fate::Arrives => {
                        children.arrival = children.arrival.into_iter().chain([(effort, trail)]).min();
                        continue;
                    }
                }
                let frames_left = self.distance.at_least(world, &player).max(1);
                if frame + frames_left > self.deadline {
                    continue;
                }
                let id = search.worlds.intern_near(world, &mut last_world, &search.meter);
                if self.guide.is_some_and(|guide| !guide.admits(search, frame, id, &player)) {
                    continue;
                }
                self.normalise(world, &mut player);
                let packed = player.pack();
                let key = Key { player: [(packed >> 64) as u64, packed as u64], world: id, grip };
                let node = Node { key, trail, frames_left: frames_left.min(u16::MAX.into()) as u16, changes, effort };
                children.by_shard[(self.fingerprint(&key) >> 24) as usize % SHARDS].push(node);
            }
        }
        search.meter.count(frames, 0);
        children
    }

    /// Keeps the states nearest the goal, but few from each neighbourhood, so that some can wait or go round.
    fn narrow(&self, layer: &mut Vec<Node>) {
        let rank = |node: &Node| {
            let (player, room) = (node.player(), self.search.worlds.get(node.key.world).world.scene.room);
            let neighbourhood = (room, player.at.x >> 3, player.at.y >> 3, player.flipped, player.dying);
            (
                FxBuildHasher.hash_one(neighbourhood),
                node.frames_left,
                (node.changes, node.effort),
                self.fingerprint(&node.key).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            )
        };
        let mut ranked: Vec<_> =
            layer.par_iter().with_min_len(1024).enumerate().map(|(index, node)| (rank(node), index)).collect();
        ranked.par_sort_unstable();
        let neighbourhoods = ranked.chunk_by(|a, b| a.0.0 == b.0.0);
        let mut scored: Vec<_> = neighbourhoods
            .flat_map(|nodes| (0u32..).zip(nodes).map(|(place, (rank, index))| (place + u32::from(rank.1), *index)))
            .collect();
        scored.select_nth_unstable(self.width);
        let mut kept: Vec<usize> = scored[..self.width].iter().map(|(_, index)| *index).collect();
        kept.sort_unstable();
        *layer = kept.into_iter().map(|index| layer[index]).collect();
    }

    pub fn run(&self) -> Result<Outcome, Stop> {
        let search = self.search;
        let packed = search.start.pack();
        let start = Key { player: [(packed >> 64) as u64, packed as u64], world: 0, grip: search.grip };
        let mut layer = vec![Node { key: start, trail: 0, frames_left: 0, changes: 0, effort: 0 }];
        let mut trails: Vec<Vec<u32>> = Vec::new();
        let mut shards: [Shard; SHARDS] = Default::default();
        let (mut trail_memory, mut memory, mut is_complete) = (search.meter.lease(), search.meter.lease(), true);

        for frame in 1..=self.deadline {
            for (batch_index, batch) in layer.chunks(BATCH).enumerate() {
                search.meter.check_between_frames()?;
                let expand = |world: &mut World, (index, nodes)| {
                    self.expand(frame, batch_index * BATCH + index * CHUNK, nodes, world)
                };
                let children: Vec<Children> = batch
                    .par_chunks(CHUNK)
                    .enumerate()
                    .map_init(|| search.worlds.get(0).world.clone(), expand)
                    .collect();
                if let Some((_, last)) = children.iter().filter_map(|children| children.arrival).min() {
                    let steps = trails.iter().rev().scan(last, |trail, layer| {
                        Some(layer[*trail as usize >> 4]).inspect(|&earlier| *trail = earlier)
                    });
                    let mut route: Vec<Keys> =
                        [last].into_iter().chain(steps).map(|trail| Keys::from_bits(trail as u8)).collect();
                    route.reverse();
                    return Ok(Outcome { route: Some(route), is_complete });
                }
                shards.par_iter_mut().enumerate().with_min_len(if children.len() < 4 { SHARDS } else { 1 }).for_each(
                    |(index, shard)| {
                        children
                            .iter()
                            .flat_map(|children| &children.by_shard[index])
                            .for_each(|&node| shard.add(node));
                    },
                );
                memory.set(size_of_val(&layer[..]) + shards.iter().map(Shard::bytes).sum::<usize>());
            }
            layer = shards.iter().flat_map(|shard| &shard.nodes).copied().collect();
            search.meter.count(0, layer.len() as u64);
            if layer.len() > WIDEST {
                return Err(Stop::Memory);
            }
            shards.par_iter_mut().with_min_len(if layer.len() < 4 * CHUNK { SHARDS } else { 1 }).for_each(|shard| {
                // Where something moves, the same state seldom comes twice, and is not worth remembering.
                let is_still = |node: &Node| {
                    !search
                        .worlds
                        .get(node.key.world)
                        .world
                        .entities
                        .iter()
                        .any(|entity| matches!(entity.state, EntityState::Enemy(_) | EntityState::Platform(_)))
                };
                shard.earlier.extend(shard.nodes.drain(..).filter(is_still).map(|node| (node.key, node.changes)));
                shard.places.clear();
            });
            if layer.len() > self.width {
                self.narrow(&mut layer);
                is_complete = false;
            }
            if layer.is_empty() {
                break;
            }
            trails.push(layer.iter().map(|node| node.trail).collect());
            trail_memory.add(layer.len() * size_of::<u32>());
        }
        Ok(Outcome { route: None, is_complete })
    }
}
