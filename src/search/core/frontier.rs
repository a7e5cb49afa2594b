//! The one breadth-first search over real states, a frame at a time. [`Successors`] says what comes of each state.
//!
//! By itself it loses no route: a state is dropped only if an equal one came no later and with no more changes. A world
//! is freed once no state of the frontier has it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::ops::ControlFlow;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{Budget, Lease};
use super::hands::{HeldKeys, effort};
use super::path::Path;
use super::problem::{Leg, Status};
use super::shared_worlds::{Shareable, SharedWorld, SharedWorlds};
use crate::base::parallel;
use crate::game::Event;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;

const SHARDS: usize = 8;
/// The fewest and the most states for a thread to take at a time. Each job steps its worlds again.
const CHUNK: (usize, usize) = (48, 256);
/// States to expand before their children are merged, which bounds the memory for duplicates.
const BATCH: usize = 1 << 13;
/// The frames between two extensions of the paths.
pub(crate) const RECENT: usize = 12;
/// Of one state.
const USUAL_CHILDREN: usize = 5;

/// `W` is what states share, and `T` what the limits on their keys must remember of each.
pub(crate) trait Successors<W = World, T = HeldKeys>: Sync {
    /// Adds the children of some nodes, which are sorted by world.
    fn expand(&self, frontier: &Frontier<W, T>, nodes: &[Node<T>], children: &mut Children<W, T>);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key<T> {
    /// In halves, which keeps the alignment and so the size down.
    player: [u64; 2],
    pub world: u32,
    pub tag: T,
}

impl<T> Key<T> {
    #[inline]
    fn without(self, bits: [u64; 2]) -> Self {
        Self { player: [self.player[0] & !bits[0], self.player[1] & !bits[1]], ..self }
    }
}

/// The keys that led to a node: a path, and those since. A path is extended only every few frames, as that allocates.
#[derive(Clone, Copy, Default)]
struct RecentKeys {
    stem: u32,
    recent: [Keys; RECENT],
}

#[derive(Clone, Copy)]
pub(crate) struct Node<T = HeldKeys> {
    pub key: Key<T>,
    /// A place among the frontier's histories, and the keys of the one frame since.
    history: u32,
    last_keys: Keys,
    pub rating: u32,
    /// Counted only against a limit.
    pub changes: u8,
    /// How fiddly the route so far is. It breaks ties, and never decides what is reachable.
    pub effort: u16,
}

impl<T: Copy + Hash> Node<T> {
    #[inline]
    pub fn packed_player(&self) -> u128 {
        u128::from(self.key.player[0]) << 64 | u128::from(self.key.player[1])
    }

    #[inline]
    pub fn player(&self) -> Player {
        Player::unpack(self.packed_player())
    }

    /// Its child by some keys, as yet with its own player and world.
    #[inline]
    pub fn child(&self, keys: Keys, (tag, changes): (T, u8)) -> Self {
        let effort = self.effort.saturating_add(effort(self.last_keys, keys).into());
        Self { key: Key { tag, ..self.key }, last_keys: keys, changes, effort, ..*self }
    }

    /// A number for choices that should look random, and come out the same on every run.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self.key).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

#[inline(always)]
fn halves(packed: u128) -> [u64; 2] {
    [(packed >> 64) as u64, packed as u64]
}

/// What one job made. Its nodes number their worlds from its own list.
pub(crate) struct Children<W = World, T = HeldKeys> {
    by_shard: [Vec<Node<T>>; SHARDS],
    pub worlds: Vec<SharedWorld<W>>,
    by_hash: FxHashMap<u64, usize>,
    /// The easiest child that meets the goal.
    arrival: Option<Node<T>>,
    avoided: BTreeSet<Event>,
    ignored: [u64; 2],
}

impl<W: Shareable, T: Copy> Children<W, T> {
    /// Notes what became of a child, and says whether it goes on.
    pub fn note(&mut self, status: Status, child: &Node<T>) -> bool {
        match status {
            Status::Avoids(event) => _ = self.avoided.insert(event),
            Status::Arrives if self.arrival.is_none_or(|it| child.effort < it.effort) => self.arrival = Some(*child),
            _ => {}
        }
        status == Status::GoesOn
    }

    /// The number of a world, which is added if the list lacks it. It is nearly always `last`.
    #[inline]
    pub fn number_of(&mut self, world: &W, leg: Leg, last: usize) -> usize {
        let is_it = |index: &usize| self.worlds.get(*index).is_some_and(|it| it.leg == leg && it.world == *world);
        if is_it(&last) {
            return last;
        }
        let hash = FxBuildHasher.hash_one(world);
        self.by_hash.get(&hash).copied().filter(is_it).unwrap_or_else(|| {
            self.by_hash.insert(hash, self.worlds.len());
            self.worlds.push(SharedWorld { world: world.clone(), leg, hash, is_still: false, entered_on: 0 });
            self.worlds.len() - 1
        })
    }

    #[inline(always)]
    pub fn add(&mut self, child: Node<T>, world: usize, packed_player: u128) {
        let key = Key { player: halves(packed_player), world: world as u32, ..child.key };
        let shard = (FxBuildHasher.hash_one(key.without(self.ignored).player) >> 24) as usize % SHARDS;
        self.by_shard[shard].push(Node { key, ..child });
    }
}

#[derive(Default)]
struct Shard<T> {
    nodes: Vec<Node<T>>,
    /// Indices into `nodes`.
    places: HashTable<u32>,
    /// The fewest changes with which each state of a still world was reached on an earlier frame.
    earlier: FxHashMap<Key<T>, u8>,
}

impl<T: Copy + Eq + Hash> Shard<T> {
    #[inline]
    fn add(&mut self, node: Node<T>, ignored: [u64; 2]) {
        if self.earlier.get(&node.key).is_some_and(|&changes| changes <= node.changes) {
            return;
        }
        let (key, key_at) = (node.key.without(ignored), |place: &u32| self.nodes[*place as usize].key.without(ignored));
        let hash_at = |place: &u32| FxBuildHasher.hash_one(key_at(place));
        match self.places.entry(FxBuildHasher.hash_one(key), |place| key_at(place) == key, hash_at) {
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
        2 * (self.nodes.capacity() * size_of::<Node<T>>()
            + self.places.allocation_size()
            + self.earlier.capacity() * (size_of::<Key<T>>() + 9))
    }
}

pub(crate) struct Frontier<W = World, T = HeldKeys> {
    pub(super) budget: Arc<Budget>,
    pub is_parallel: bool,
    /// Whether to drop states that an earlier frame had. It pays only in a search that drops few others.
    pub remembers: bool,
    /// The bits of a packed player that do not tell states apart. Any such bit can lose a route.
    pub ignored_bits: u128,
    /// The unmodelled things at which it has dropped a state.
    pub avoided: BTreeSet<Event>,
    /// The frames of the run before its start, and those that it has searched.
    pub(super) first_frame: u32,
    pub frame: u32,
    pub nodes: Vec<Node<T>>,
    /// How many of them have had their children made.
    expanded: usize,
    worlds: SharedWorlds<W>,
    shards: [Shard<T>; SHARDS],
    /// One for each node that was last expanded. Most children are dropped, so they get none of their own until then.
    histories: Vec<RecentKeys>,
    /// The paths that those go on from.
    stems: Vec<Path>,
    memory: Lease,
}

impl<W: Shareable, T: Copy + Default + Eq + Hash + Send + Sync> Frontier<W, T> {
    pub fn empty(budget: &Arc<Budget>) -> Self {
        Self {
            budget: budget.clone(),
            is_parallel: false,
            remembers: false,
            ignored_bits: 0,
            avoided: BTreeSet::new(),
            first_frame: 0,
            frame: 0,
            nodes: Vec::new(),
            expanded: 0,
            worlds: SharedWorlds::new(),
            shards: Default::default(),
            histories: Vec::new(),
            stems: Vec::new(),
            memory: budget.lease(),
        }
    }

    /// Adds the state that `path` leads to. The frame must be that path's last, and a multiple of [`RECENT`].
    pub fn add(&mut self, (world, leg): (W, Leg), packed_player: u128, tag: T, path: Path) -> &mut Node<T> {
        let (hash, entered_on) = (FxBuildHasher.hash_one(&world), self.frame.saturating_sub(1));
        let world = self.worlds.intern(SharedWorld { world, leg, hash, is_still: false, entered_on });
        let (key, history) = (Key { player: halves(packed_player), world, tag }, self.histories.len() as u32);
        self.histories.push(RecentKeys { stem: self.stems.len() as u32, ..RecentKeys::default() });
        self.stems.push(path);
        self.nodes.push_mut(Node { key, history, last_keys: Keys::NONE, rating: 0, changes: 0, effort: 0 })
    }

    #[inline]
    pub fn world_of(&self, node: &Node<T>) -> &SharedWorld<W> {
        &self.worlds.slots[node.key.world as usize]
    }

    /// The keys that lead to one of the present nodes.
    pub fn route_to(&self, node: &Node<T>) -> Vec<Keys> {
        self.path_to(node).keys()
    }

    fn history_of(&self, node: &Node<T>) -> RecentKeys {
        let mut history = self.histories[node.history as usize];
        history.recent[(self.frame as usize + RECENT - 1) % RECENT] = node.last_keys;
        history
    }

    fn path_to(&self, node: &Node<T>) -> Path {
        let RecentKeys { stem, recent } = self.history_of(node);
        let stem = &self.stems[stem as usize];
        stem.then(&recent[..(self.frame - stem.frames()) as usize])
    }

    /// Replaces the nodes with their children, or returns the route of one that arrives, which ends the search.
    pub fn advance(&mut self, successors: &impl Successors<W, T>) -> Option<Vec<Keys>> {
        loop {
            if let ControlFlow::Break(route) = self.advance_a_batch(successors) {
                return route;
            }
        }
    }

    /// Does a part of [`Self::advance`], and breaks with its result after the last.
    pub fn advance_a_batch(&mut self, successors: &impl Successors<W, T>) -> ControlFlow<Option<Vec<Keys>>> {
        if self.expanded == 0 {
            self.settle();
        }
        let batch = &self.nodes[self.expanded..self.nodes.len().min(self.expanded + BATCH)];
        let (size, ignored) = ((batch.len() / 4).clamp(CHUNK.0, CHUNK.1), halves(self.ignored_bits));
        let is_large = self.is_parallel && batch.len() > size;
        let mut children = parallel::map_if(is_large, batch.chunks(size), |nodes| {
            let by_shard = std::array::from_fn(|_| Vec::with_capacity(nodes.len() * USUAL_CHILDREN / SHARDS));
            let (worlds, by_hash, arrival, avoided) = Default::default();
            let mut children = Children { by_shard, worlds, by_hash, arrival, avoided, ignored };
            successors.expand(self, nodes, &mut children);
            children
        });
        self.expanded += batch.len();
        self.avoided.extend(children.iter().flat_map(|children| &children.avoided));
        if let Some(child) = children.iter().filter_map(|children| children.arrival).min_by_key(|it| it.effort) {
            self.frame += 1;
            return ControlFlow::Break(Some(self.route_to(&child)));
        }
        let mut intern = |children: &mut Children<W, T>| -> Vec<u32> {
            children.worlds.drain(..).map(|shared| self.worlds.intern(shared)).collect()
        };
        let ids: Vec<_> = children.iter_mut().map(&mut intern).collect();
        parallel::map_if(is_large, self.shards.iter_mut().enumerate(), |(index, shard)| {
            for (children, ids) in children.iter().zip(&ids) {
                for node in &children.by_shard[index] {
                    shard.add(Node { key: Key { world: ids[node.key.world as usize], ..node.key }, ..*node }, ignored);
                }
            }
        });
        let shards: usize = self.shards.iter().map(Shard::bytes).sum();
        let paths = 3 * self.stems.len() * Path::BYTES + 2 * size_of_val(&self.histories[..]);
        self.memory.set(size_of_val(&self.nodes[..]) + shards + self.worlds.bytes + paths);
        if self.expanded < self.nodes.len() {
            return ControlFlow::Continue(());
        }
        self.nodes.clear();
        for shard in &mut self.shards {
            if self.remembers {
                let still = shard.nodes.iter().filter(|node| self.worlds.slots[node.key.world as usize].is_still);
                shard.earlier.extend(still.map(|node| (node.key, node.changes)));
            }
            self.nodes.append(&mut shard.nodes);
            shard.places.clear();
        }
        (self.frame, self.expanded) = (self.frame + 1, 0);
        self.budget.count(1, self.nodes.len());
        ControlFlow::Break(None)
    }

    /// Keeps the `width` nodes with the lowest scores. Each score comes with its node's index.
    pub fn keep_best(&mut self, mut scores: Vec<(u32, u32)>, width: usize) {
        if scores.len() > width {
            scores.select_nth_unstable(width);
            scores.truncate(width);
        }
        let mut kept = FixedBitSet::with_capacity(self.nodes.len());
        kept.extend(scores.into_iter().map(|(_, index)| index as usize));
        self.nodes = kept.ones().map(|index| self.nodes[index]).collect();
    }

    /// Files the nodes that the caller has kept, and frees what only the others had.
    fn settle(&mut self) {
        // A job then meets few worlds.
        self.nodes.sort_by_key(|node| node.key.world);
        self.worlds.free_all_but(&self.nodes.iter().map(|node| node.key.world as usize).collect(), self.remembers);
        if (self.frame as usize).is_multiple_of(RECENT) {
            self.stems = self.nodes.iter().map(|node| self.path_to(node)).collect();
            self.histories =
                (0..self.stems.len() as u32).map(|stem| RecentKeys { stem, ..Default::default() }).collect();
        } else {
            self.histories = self.nodes.iter().map(|node| self.history_of(node)).collect();
        }
        (0..).zip(&mut self.nodes).for_each(|(index, node)| node.history = index);
    }
}
