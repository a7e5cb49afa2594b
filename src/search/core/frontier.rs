//! Breadth-first search over real states, a frame at a time. A [`Heuristic`] rates or drops each state.
//!
//! By itself it loses no route: two states merge only if no later frame can tell them apart, and a state is dropped
//! only if an equal one came sooner with no more key changes. A world is freed once no state of the frontier has it.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{Budget, Lease};
use super::hands::{HeldKeys, combinations, effort};
use super::path::Path;
use super::problem::{Cursor, Leg, Problem, Status};
use super::shared_worlds::{SharedWorld, SharedWorlds};
use super::timeline::OpenSpace;
use crate::base::parallel;
use crate::game::keys::Keys;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::tricks::PlayedFrame;
use crate::game::world::World;
use crate::game::{Event, LoadedLevel, State, Step};

const SHARDS: usize = 8;
/// The fewest and the most states for a thread to take at a time. Each job steps its worlds again.
const CHUNK: (usize, usize) = (48, 256);
/// States to expand before their children are merged, which bounds the memory for duplicates.
const BATCH: usize = 1 << 13;
/// The frames between two extensions of the paths.
pub(crate) const RECENT: usize = 12;
/// With fewer states than this in a world, each is played in full.
const FEWEST_TO_SHARE: usize = 4;
/// Of one state.
const USUAL_CHILDREN: usize = 5;

pub(crate) trait Heuristic: Sync {
    /// What is worked out once for all the states in a world.
    type View;

    /// Whether states count as equal that differ only in the frame of the walk. That can lose a route.
    const IGNORES_THE_WALK: bool = false;

    fn view(&self, world: &World, leg: Leg) -> Self::View;

    /// A guess at the frames that a state after `frame` still needs, given its parent's. `None` drops it.
    fn rate(&self, view: &Self::View, frame: u32, player: &Player, parent: u32) -> Option<u32>;

    /// The keys to try, given all those that can make a difference outside the menus.
    fn keys(&self, _world: &World, _player: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        combinations(useful)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// In halves, which keeps the alignment and so the size down.
    player: [u64; 2],
    pub world: u32,
    held: HeldKeys,
}

impl Key {
    #[inline]
    fn without(self, bits: [u64; 2]) -> Self {
        Self { player: [self.player[0] & !bits[0], self.player[1] & !bits[1]], ..self }
    }
}

/// The keys that led to a node: a path, and those since. A path is extended only every few frames, as that allocates.
#[derive(Debug, Clone, Copy, Default)]
struct RecentKeys {
    stem: u32,
    recent: [Keys; RECENT],
}

/// A place among the frontier's histories, and the keys of the one frame since.
#[derive(Debug, Clone, Copy)]
struct LastMove {
    history: u32,
    keys: Keys,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub key: Key,
    last_move: LastMove,
    pub rating: u32,
    /// Counted only against a limit.
    pub changes: u8,
    /// How fiddly the route so far is. It breaks ties, and never decides what is reachable.
    pub effort: u16,
}

impl Node {
    #[inline]
    pub fn player(&self) -> Player {
        Player::unpack(u128::from(self.key.player[0]) << 64 | u128::from(self.key.player[1]))
    }

    /// A number for choices that should look random, and come out the same on every run.
    pub fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self.key).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

#[inline(always)]
fn halves(player: &Player) -> [u64; 2] {
    let packed = player.pack();
    [(packed >> 64) as u64, packed as u64]
}

/// The bits of a packed player that do not tell states apart.
fn ignored_bits<G: Heuristic>() -> [u64; 2] {
    let (standing, mut walking) = (Player::default(), Player::default());
    if G::IGNORES_THE_WALK {
        (walking.step_timer, walking.second_step) = (3, true);
    }
    [0, 1].map(|half| halves(&standing)[half] ^ halves(&walking)[half])
}

/// What one job made. Its nodes number their worlds from its own list.
#[derive(Default)]
struct Children {
    by_shard: [Vec<Node>; SHARDS],
    worlds: Vec<SharedWorld>,
    /// The effort and the keys of the easiest child that meets the goal.
    arrival: Option<(u16, LastMove)>,
    avoided: BTreeSet<Event>,
    by_hash: FxHashMap<u64, usize>,
}

impl Children {
    /// Notes what became of a child, and says whether it goes on.
    fn note(&mut self, status: Status, effort: u16, last_move: LastMove) -> bool {
        match status {
            Status::Avoids(event) => _ = self.avoided.insert(event),
            Status::Arrives if self.arrival.is_none_or(|(least, _)| effort < least) => {
                self.arrival = Some((effort, last_move))
            }
            _ => {}
        }
        status == Status::GoesOn
    }

    /// The number of a world, which `new` makes from its hash if the list lacks it. It is nearly always `last`.
    #[inline]
    fn number_of(&mut self, (world, leg): (&World, Leg), last: usize, new: impl FnOnce(u64) -> SharedWorld) -> usize {
        let is_it = |index: &usize| self.worlds.get(*index).is_some_and(|it| it.leg == leg && it.world == *world);
        if is_it(&last) {
            return last;
        }
        let hash = FxBuildHasher.hash_one(world);
        self.by_hash.get(&hash).copied().filter(is_it).unwrap_or_else(|| {
            self.by_hash.insert(hash, self.worlds.len());
            self.worlds.push(new(hash));
            self.worlds.len() - 1
        })
    }
}

#[derive(Default)]
struct Shard {
    nodes: Vec<Node>,
    /// Indices into `nodes`.
    places: HashTable<u32>,
    /// The fewest key changes with which each state of a still world was reached on an earlier frame.
    earlier: FxHashMap<Key, u8>,
}

impl Shard {
    #[inline]
    fn add(&mut self, node: Node, ignored: [u64; 2]) {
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
        2 * (self.nodes.capacity() * size_of::<Node>()
            + self.places.allocation_size()
            + self.earlier.capacity() * (size_of::<Key>() + 9))
    }
}

pub(crate) struct Frontier<'a> {
    loaded: &'a LoadedLevel,
    problem: &'a Problem,
    budget: &'a Budget,
    pub is_parallel: bool,
    /// Whether to drop states that an earlier frame had. It pays only in a search that drops few others.
    pub remembers: bool,
    /// The unmodelled things at which it has dropped a state.
    pub avoided: BTreeSet<Event>,
    /// The frames of the run before its start, and those that it has searched.
    first_frame: u32,
    pub frame: u32,
    pub nodes: Vec<Node>,
    /// How many of them have had their children made.
    expanded: usize,
    worlds: SharedWorlds,
    shards: [Shard; SHARDS],
    /// One for each node that was last expanded. Most children are dropped, so they get none of their own until then.
    histories: Vec<RecentKeys>,
    /// The paths that those go on from.
    stems: Vec<Path>,
    memory: Lease,
}

impl<'a> Frontier<'a> {
    pub fn new(
        loaded: &'a LoadedLevel,
        problem: &'a Problem,
        budget: &'a Arc<Budget>,
        start: &Cursor,
        rating: u32,
    ) -> Self {
        let (is_parallel, remembers, avoided, frame, nodes, expanded, worlds, shards, histories, stems) =
            Default::default();
        let (first_frame, memory) = (start.frame, budget.lease());
        let mut frontier = Self {
            loaded,
            problem,
            budget,
            is_parallel,
            remembers,
            avoided,
            first_frame,
            frame,
            nodes,
            expanded,
            worlds,
            shards,
            histories,
            stems,
            memory,
        };
        frontier.insert(start, Path::default(), rating);
        frontier
    }

    #[inline]
    pub fn world_of(&self, node: &Node) -> &SharedWorld {
        self.worlds.get(node.key.world)
    }

    /// The keys that lead to one of the present nodes.
    pub fn route_to(&self, node: &Node) -> Vec<Keys> {
        self.path_after(node.last_move, self.frame).keys()
    }

    fn history_after(&self, LastMove { history, keys }: LastMove, frame: u32) -> RecentKeys {
        let mut history = self.histories[history as usize];
        history.recent[(frame as usize + RECENT - 1) % RECENT] = keys;
        history
    }

    fn path_after(&self, last_move: LastMove, frame: u32) -> Path {
        let RecentKeys { stem, recent } = self.history_after(last_move, frame);
        let stem = &self.stems[stem as usize];
        stem.then(&recent[..(frame - stem.frames()) as usize])
    }

    /// Clears what no later frame can read, so that states which differ only in that are one.
    #[inline(always)]
    fn normalise(&self, world: &World, player: &mut Player) {
        let loaded = self.loaded;
        let stage = loaded.stage(world.scene.stage);
        // On 2.2 both outlive a death, and may be read in the room of the respawn.
        let may_respawn = self.problem.allows_deaths;
        // A script may take the player to a room where either is read.
        if world.progress.script.is_running || world.progress.cutscene.cue != 0 {
            return;
        }
        if !stage.has_carriers && (!may_respawn || loaded.physics.has(Switch::RespawnResetsAim)) {
            player.aim_y = player.at.y;
        }
        if loaded.physics.has(Switch::FootingIgnoresSpeed) || (stage.one_ways.is_none() && !may_respawn) {
            player.last_heading_right = Some(false);
        }
    }

    fn expand<G: Heuristic>(&self, guide: &G, nodes: &[Node]) -> Children {
        let (loaded, problem, frame) = (self.loaded, self.problem, self.frame + 1);
        let (mut children, mut views) = (Children::default(), Vec::new());
        let (mut world, mut last, mut frames) = (self.world_of(&nodes[0]).world.clone(), 0, 0);
        children.by_shard.iter_mut().for_each(|shard| shard.reserve(nodes.len() * USUAL_CHILDREN / SHARDS));
        let ignored = ignored_bits::<G>();
        for nodes in nodes.chunk_by(|a, b| a.key.world == b.key.world) {
            // The world is stepped once for all its players who touch nothing: by the first of them.
            let (from, mut untouched) = (self.world_of(&nodes[0]), None::<usize>);
            let open_space = (nodes.len() >= FEWEST_TO_SHARE).then(|| OpenSpace::of(loaded, &from.world)).flatten();
            let mut places = problem.places().chain(problem.avoid.iter().copied());
            let is_judged = places.any(|place| place.room == from.world.scene.room) || !problem.without.is_empty();
            for node in nodes {
                let before = node.player();
                let in_the_open = open_space.as_ref().and_then(|space| Some((space, space.beside(&before)?)));
                for keys in guide.keys(&from.world, &before, problem.keys_to_try(loaded, &from.world, &before)) {
                    let Some((held, changes)) = problem.hands.press(node.key.held, node.changes, keys) else {
                        continue;
                    };
                    let effort = node.effort.saturating_add(effort(node.last_move.keys, keys).into());
                    let (mut player, last_move) = (before, LastMove { keys, ..node.last_move });
                    frames += 1;

                    let cell = in_the_open.and_then(|(space, beside)| space.play(&mut player, beside, keys));
                    if !problem.allows_deaths && cell.is_some() && player.is_dead() {
                        continue;
                    }
                    let cell = cell.filter(|_| !player.is_dead());
                    let goes_on = |index: usize, player: &Player, cell: u16| {
                        let (world, step) = (&children.worlds[index].world, &Step { cell, ..Step::default() });
                        let (played, mut leg) =
                            (PlayedFrame { loaded, before: &before, keys, world, player, step }, from.leg);
                        let status = problem.judge(loaded, world, player, step, &mut leg);
                        status == Status::GoesOn && leg == from.leg && !problem.forbids(&played)
                    };
                    if let Some((index, cell)) = untouched.zip(cell)
                        && (!is_judged || goes_on(index, &{ player }, cell))
                    {
                        last = index;
                    } else {
                        // Only copies of the player are lent out, so that it can stay in registers.
                        let (mut in_full, mut leg, press) = (before, from.leg, (self.first_frame + frame, keys));
                        world.clone_from(&from.world);
                        let (status, step) = problem.play(loaded, &mut world, &mut in_full, press, &mut leg);
                        player = in_full;
                        if !children.note(status, effort, last_move) {
                            continue;
                        }
                        last = children.number_of((&world, leg), last, |hash| {
                            let entered_on = if step.entered_room { frame } else { from.entered_on };
                            views.push(guide.view(&world, leg));
                            SharedWorld { world: world.clone(), leg, hash, is_still: world == from.world, entered_on }
                        });
                        untouched = untouched.or((cell.is_some() && leg == from.leg).then_some(last));
                    }
                    let Some(rating) = guide.rate(&views[last], frame, &player, node.rating) else { continue };
                    self.normalise(&children.worlds[last].world, &mut player);
                    let key = Key { player: halves(&player), world: last as u32, held };
                    let shard = (FxBuildHasher.hash_one(key.without(ignored).player) >> 24) as usize % SHARDS;
                    children.by_shard[shard].push(Node { key, last_move, rating, changes, effort });
                }
            }
        }
        self.budget.count(frames, 0);
        children
    }

    /// Replaces the nodes with their children, or returns the route of one that arrives.
    pub fn advance(&mut self, guide: &impl Heuristic) -> Option<Vec<Keys>> {
        loop {
            if let ControlFlow::Break(route) = self.advance_a_batch(guide) {
                return route;
            }
        }
    }

    /// Does a part of [`Self::advance`], and breaks with its result after the last.
    pub fn advance_a_batch<G: Heuristic>(&mut self, guide: &G) -> ControlFlow<Option<Vec<Keys>>> {
        if self.expanded == 0 {
            self.settle();
        }
        let batch = &self.nodes[self.expanded..self.nodes.len().min(self.expanded + BATCH)];
        let size = (batch.len() / 4).clamp(CHUNK.0, CHUNK.1);
        let is_large = self.is_parallel && batch.len() > size;
        let mut children = parallel::map_if(is_large, batch.chunks(size), |nodes| self.expand(guide, nodes));
        self.expanded += batch.len();
        self.avoided.extend(children.iter().flat_map(|children| &children.avoided));
        if let Some((_, last_move)) = children.iter().filter_map(|children| children.arrival).min_by_key(|it| it.0) {
            return ControlFlow::Break(Some(self.path_after(last_move, self.frame + 1).keys()));
        }
        let mut intern = |children: &mut Children| -> Vec<u32> {
            children.worlds.drain(..).map(|shared| self.worlds.intern(shared)).collect()
        };
        let ids: Vec<_> = children.iter_mut().map(&mut intern).collect();
        let ignored = ignored_bits::<G>();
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
                let still = shard.nodes.iter().filter(|node| self.worlds.get(node.key.world).is_still);
                shard.earlier.extend(still.map(|node| (node.key, node.changes)));
            }
            self.nodes.append(&mut shard.nodes);
            shard.places.clear();
        }
        (self.frame, self.expanded) = (self.frame + 1, 0);
        self.budget.count(1, self.nodes.len());
        ControlFlow::Break(None)
    }

    /// Adds the state that `path` leads to. The frame must be that path's last, and a multiple of [`RECENT`].
    pub fn insert(&mut self, point: &Cursor, path: Path, rating: u32) {
        let (world, leg) = (point.state.world.clone(), point.leg);
        let (hash, entered_on) = (FxBuildHasher.hash_one(&world), self.frame.saturating_sub(1));
        let world = self.worlds.intern(SharedWorld { world, leg, hash, is_still: false, entered_on });
        let key = Key { player: halves(&point.state.player), world, held: point.held };
        let last_move = LastMove { history: self.histories.len() as u32, keys: Keys::NONE };
        self.histories.push(RecentKeys { stem: self.stems.len() as u32, ..RecentKeys::default() });
        self.stems.push(path);
        self.nodes.push(Node { key, last_move, rating, changes: point.changes, effort: 0 });
    }

    /// The point of the route that a node is.
    pub fn cursor(&self, node: &Node) -> Cursor {
        let (SharedWorld { world, leg, .. }, frame) = (self.world_of(node), self.first_frame + self.frame);
        let state = State { world: world.clone(), player: node.player() };
        Cursor { state, leg: *leg, held: node.key.held, changes: node.changes, frame }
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
        self.worlds.free_all_but(self.nodes.iter().map(|node| node.key.world), self.remembers);
        let moves = self.nodes.iter().map(|node| node.last_move);
        if (self.frame as usize).is_multiple_of(RECENT) {
            self.stems = moves.map(|last_move| self.path_after(last_move, self.frame)).collect();
            self.histories =
                (0..self.stems.len() as u32).map(|stem| RecentKeys { stem, ..Default::default() }).collect();
        } else {
            self.histories = moves.map(|last_move| self.history_after(last_move, self.frame)).collect();
        }
        (0..).zip(&mut self.nodes).for_each(|(index, node)| node.last_move.history = index);
    }
}
