//! The relaxed search at its coarsest: each state once, on the earliest frame that it can be reached.
//!
//! Coming later is never better, so that gives the earliest arrival. It also notes which groups lead to which, so a
//! corridor is found backwards from the goal, and costs only as much as it holds. A state is dropped only if the
//! distance puts it past the deadline.

use rustc_hash::FxHashMap;

use super::layer::{ClassRows, Group, Layer, SHARDS, WorldId};
use super::pass::{Arrival, BATCH, CHUNK, Corridor, Pass};
use super::step::Stepper;
use crate::base::limits;
use crate::search::meter::{Lease, Stop};
use crate::search::xset::XSet;

/// What is known of one group.
#[derive(Default)]
struct Node {
    /// All the positions that had been reached after each frame that added some.
    reached: Vec<(u32, XSet)>,
    sources: Vec<Group>,
}

impl Node {
    fn reached_by(&self, frame: u32) -> XSet {
        self.reached.iter().rfind(|(since, _)| *since <= frame).map_or(XSet::EMPTY, |(_, positions)| *positions)
    }
}

/// Positions of a group, and the group that they came from.
type Moved = (Group, XSet, Option<Group>);

#[derive(Default)]
struct Shard {
    nodes: FxHashMap<Group, Node>,
    /// What the last frame added.
    fresh: Vec<(Group, [(u16, XSet); 1])>,
    /// The groups that meet the goal somewhere.
    goals: Vec<Group>,
    /// Whether the deadline dropped anything that a later one might keep.
    was_cut: bool,
    bytes: usize,
}

impl Shard {
    fn add(&mut self, pass: &Pass, frame: u32, mut moves: Vec<&Moved>) {
        let (mut view, mut states) = (None, 0);
        moves.sort_unstable_by_key(|(group, ..)| *group);
        self.fresh.clear();
        for moves in moves.chunk_by(|a, b| a.0 == b.0) {
            let (group, all) = (moves[0].0, moves.iter().fold(XSet::EMPTY, |all, (_, positions, _)| all | *positions));
            let old = self.nodes.get(&group).map_or(XSet::EMPTY, |node| node.reached_by(frame));
            let mut new = all & !old;
            if group != Group::ARRIVED && !new.is_empty() {
                let (known, player) = (pass.worlds.get(group.world), &group.player());
                view.take_if(|(world, _): &mut (WorldId, _)| *world != group.world);
                let (_, view) = view.get_or_insert_with(|| (group.world, pass.distance.view(&known.world, known.leg)));
                let in_time = view.within(new, player, pass.deadline - frame);
                self.was_cut = self.was_cut || !view.within(new & !in_time, player, limits::FRAMES).is_empty();
                new = in_time;
            }
            if (old | new).is_empty() {
                continue;
            }
            let node = self.nodes.entry(group).or_default();
            for source in moves.iter().filter_map(|(.., source)| *source) {
                if !node.sources.contains(&source) {
                    node.sources.push(source);
                    self.bytes += 2 * size_of::<Group>();
                }
            }
            if !new.is_empty() {
                let goal = pass.at_goal(&group);
                self.goals.extend(((old & goal).is_empty() && !(new & goal).is_empty()).then_some(group));
                // Most groups are reached on one frame only.
                node.reached.reserve_exact(usize::from(old.is_empty()));
                node.reached.push((frame, old | new));
                self.fresh.push((group, [(0, new)]));
                (self.bytes, states) = (self.bytes + 2 * size_of::<XSet>(), states + new.count() as usize);
            }
        }
        pass.worlds.context.meter.count(0, states);
    }
}

pub(in crate::search) struct Reach<'a> {
    pub deadline: u32,
    frame: u32,
    shards: [Shard; SHARDS],
    soonest: Option<u32>,
    /// The first frame on which a state went where rows cannot follow.
    escape: Option<u32>,
    /// The first frame on which one met a script. Real states cannot be looked up in what comes of that.
    script: Option<u32>,
    memory: Lease<'a>,
}

impl<'a> Reach<'a> {
    pub fn new(pass: &Pass, memory: Lease<'a>) -> Self {
        let (deadline, frame, shards) = (pass.deadline, pass.first_frame, Default::default());
        let mut reach = Self { deadline, frame, shards, soonest: None, escape: None, script: None, memory };
        let mut moved: [Vec<Moved>; SHARDS] = Default::default();
        match pass.seed_rows() {
            Some(seeds) => seeds.into_iter().for_each(|(group, _, x)| moved[group.shard()].push((group, x, None))),
            None => reach.escape = Some(1),
        }
        reach.add(pass, &[moved]);
        reach
    }

    fn add(&mut self, pass: &Pass, moved: &[[Vec<Moved>; SHARDS]]) {
        let (frame, workers) = (self.frame, pass.worlds.context.workers.unless(moved.len() <= 2));
        workers.map(self.shards.iter_mut().enumerate(), |(index, shard)| {
            shard.add(pass, frame, moved.iter().flat_map(|moved| &moved[index]).collect());
        });
        let bytes = |shard: &Shard| shard.bytes + 2 * shard.nodes.capacity() * size_of::<(Group, Node)>();
        self.memory.set(self.shards.iter().map(bytes).sum());
        self.soonest = self.soonest.or(self.shards.iter().any(|shard| !shard.goals.is_empty()).then_some(frame));
    }

    fn can_advance(&self) -> bool {
        self.frame < self.deadline && self.escape.is_none() && self.shards.iter().any(|shard| !shard.fresh.is_empty())
    }

    async fn advance(&mut self, pass: &Pass<'_>) -> Result<(), Stop> {
        let context = pass.worlds.context;
        let step_chunk = |chunk: &[&(Group, [(u16, XSet); 1])]| {
            let (mut stepper, mut moved) = (Stepper::new(pass.worlds, pass.detail), <[Vec<Moved>; SHARDS]>::default());
            for (group, rows) in chunk {
                let emit = |target: Group, _, positions| moved[target.shard()].push((target, positions, Some(*group)));
                stepper.forwards(*group, rows, |_| true, emit);
            }
            (moved, stepper.has_escaped, stepper.has_met_a_script)
        };
        let fresh = self.shards.iter().flat_map(|shard| &shard.fresh);
        let groups: Vec<_> = fresh.filter(|(group, _)| *group != Group::ARRIVED).collect();
        let (mut all, frame) = (Vec::new(), self.frame + 1);
        for batch in groups.chunks(BATCH) {
            context.meter.pause().await?;
            for (moved, has_escaped, has_met_a_script) in context.workers.map(batch.chunks(CHUNK), step_chunk) {
                self.escape = self.escape.or(has_escaped.then_some(frame));
                self.script = self.script.or(has_met_a_script.then_some(frame));
                self.memory.add(moved.iter().map(|moved| moved.capacity() * size_of::<Moved>()).sum());
                all.push(moved);
            }
        }
        self.frame = frame;
        self.add(pass, &all);
        Ok(())
    }

    /// Goes on to the first arrival.
    pub async fn earliest(&mut self, pass: &Pass<'_>) -> Result<Arrival<()>, Stop> {
        while self.soonest.is_none() && self.can_advance() {
            pass.worlds.context.raise_lower_bound(self.frame + 1);
            self.advance(pass).await?;
        }
        let may_arrive_later = self.frame == self.deadline || self.shards.iter().any(|shard| shard.was_cut);
        Ok(match (self.soonest, self.escape) {
            (Some(frame), _) => Arrival::On(frame, ()),
            (None, Some(frame)) => Arrival::Unknown(frame),
            (None, None) if may_arrive_later => Arrival::TooLate,
            (None, None) => Arrival::Never,
        })
    }

    /// The states that can be reached by each frame, and can still arrive by a deadline no later than the search's own.
    pub async fn corridor<'m>(
        &mut self,
        pass: &Pass<'_>,
        deadline: u32,
        memory: Lease<'m>,
    ) -> Result<Arrival<Corridor<'m>>, Stop> {
        while self.frame < deadline && self.script.is_none() && self.can_advance() {
            self.advance(pass).await?;
        }
        if let Some(frame) = self.escape.into_iter().chain(self.script).min().filter(|&frame| frame <= deadline) {
            return Ok(Arrival::Unknown(self.soonest.unwrap_or(frame).min(frame)));
        }
        let Some(soonest) = self.soonest.filter(|&frame| frame <= deadline) else { return Ok(Arrival::TooLate) };
        let node = |group: &Group| &self.shards[group.shard()].nodes[group];
        let mut layers: Vec<Layer> = Vec::new();
        for frame in (pass.first_frame..=deadline).rev() {
            let sources =
                layers.last().into_iter().flat_map(Layer::groups).flat_map(|(group, _)| &node(&group).sources);
            let goals = self.shards.iter().flat_map(|shard| &shard.goals).filter(|_| frame >= soonest);
            let mut groups: Vec<Group> = sources.chain(goals).copied().collect();
            groups.sort_unstable();
            groups.dedup();
            let rows: Vec<_> = groups.into_iter().map(|group| (group, [(0, node(&group).reached_by(frame))])).collect();
            let reached = rows.iter().filter(|(_, rows)| !rows[0].1.is_empty());
            let reached: Vec<(Group, &ClassRows)> = reached.map(|(group, rows)| (*group, &rows[..])).collect();
            let layer = pass.leading_to(&reached, layers.last()).await?;
            memory.add(layer.bytes());
            layers.push(layer);
        }
        layers.reverse();
        Ok(Arrival::On(soonest, pass.corridor_of(layers, memory)))
    }
}
