//! A relaxed search at a finer detail, inside a coarser corridor: forwards to a deadline, and then backwards.
//!
//! A state is dropped only if that corridor lacks it, or if it leads to no arrival.

use super::layer::{ClassRows, Group, Layer, SHARDS, Shard, positions};
use super::measure::fits_the_tables;
use super::sideways::{Automaton, Detail};
use super::step::Stepper;
use super::worlds::Worlds;
use crate::game::player::Player;
use crate::search::bound::distance::Distance;
use crate::search::meter::{Lease, Stop};
use crate::search::problem::{Cursor, Place};
use crate::search::xset::{SparseSets, XSet};

/// Groups for a thread to take at a time.
pub(super) const CHUNK: usize = 64;
/// Groups between two pauses.
pub(super) const BATCH: usize = 32 * CHUNK;

/// For each frame from its first, the relaxed states that can still arrive by a deadline.
pub(in crate::search) struct Corridor<'a> {
    pub detail: Detail,
    pub first_frame: u32,
    layers: Vec<Layer>,
    _memory: Lease<'a>,
}

impl Corridor<'_> {
    fn layer(&self, frame: u32) -> Option<&Layer> {
        self.layers.get(frame.checked_sub(self.first_frame)? as usize)
    }

    /// Whether a real state after this frame may still arrive in time.
    #[inline]
    pub fn admits(&self, frame: u32, group: Group, player: &Player) -> bool {
        self.layer(frame).and_then(|layer| layer.get(&group)).is_some_and(|rows| {
            Automaton::at(self.detail).of(player).is_none_or(|class| positions(rows, class).contains(player.at.x))
        })
    }
}

pub(in crate::search) enum Arrival<T> {
    /// The earliest frame on which a relaxed route arrives.
    On(u32, T),
    TooLate,
    /// Not even a later deadline would help.
    Never,
    /// Some state went where this search cannot follow on this frame, so it proves only that none arrives sooner.
    Unknown(u32),
}

pub(in crate::search) struct Pass<'a> {
    pub worlds: &'a Worlds<'a>,
    pub distance: &'a Distance<'a>,
    /// The real states after `first_frame`, which is at least 1. So nothing in them has been given by hand.
    pub seeds: &'a [Cursor],
    pub first_frame: u32,
    pub detail: Detail,
    pub deadline: u32,
}

type Emitted = [Vec<(Group, u16, XSet)>; SHARDS];

impl Pass<'_> {
    /// The group, the class and the position of each living seed. `None` if rows cannot hold one.
    pub(super) fn seed_rows(&self) -> Option<Vec<(Group, u16, XSet)>> {
        let row = |Cursor { state, leg, .. }: &Cursor| {
            let (world, player) = (&state.world, &state.player);
            fits_the_tables(self.worlds.context.rules(), world, player).then_some(())?;
            let group = self.worlds.group(self.worlds.intern(world, *leg), player);
            Some((group, Automaton::at(self.detail).of(player)?, XSet::only(player.at.x)))
        };
        self.seeds.iter().filter(|seed| !seed.state.player.is_dead()).map(row).collect()
    }

    /// The positions of a group that meet a goal which is only a place.
    pub(super) fn at_goal(&self, group: &Group) -> XSet {
        if *group == Group::ARRIVED {
            return XSet::ALL;
        }
        let (known, problem) = (self.worlds.get(group.world), &self.worlds.context.problem);
        match problem
            .end_of(known.leg)
            .filter(|end| known.leg == problem.last_leg() && end.room == known.world.scene.room)
            .filter(|_| known.world.progress.trinkets.count >= problem.trinkets)
        {
            Some(Place { area: None, touching: None, .. }) => XSet::ALL,
            Some(Place { area: Some(area), touching: None, .. })
                if (area.y..area.bottom()).contains(&group.player().at.y) =>
            {
                XSet::span(area.x..area.right())
            }
            _ => XSet::EMPTY,
        }
    }

    /// Gathers what was emitted, less what the guide's layer lacks.
    fn merge(&self, emitted: &[Emitted], guide: &Layer) -> Layer {
        let (context, classes) = (self.worlds.context, &Automaton::at(self.detail).classes);
        let merge_shard = |index: usize| {
            let mut runs: Vec<&[_]> =
                emitted.iter().flat_map(|emitted| emitted[index].chunk_by(|a, b| a.0 == b.0)).collect();
            runs.sort_unstable_by_key(|run| run[0].0);
            let (mut shard, mut sets, mut rows) = (Shard::default(), SparseSets::default(), Vec::new());
            for runs in runs.chunk_by(|a, b| a[0].0 == b[0].0) {
                let (group, guide) = (runs[0][0].0, guide.get(&runs[0][0].0).unwrap_or_default());
                sets.clear();
                runs.iter().copied().flatten().for_each(|&(_, class, positions)| sets.add(class, positions));
                let keep = |&(class, set): &(u16, XSet)| {
                    let guided = positions(guide, classes[usize::from(class)].coarser);
                    (class, if group == Group::ARRIVED { set } else { set & guided })
                };
                rows.clear();
                rows.extend(sets.entries().iter().map(keep).filter(|(_, kept)| !kept.is_empty()));
                rows.sort_unstable_by_key(|(class, _)| *class);
                context.meter.count(0, rows.iter().map(|(_, set)| set.count() as usize).sum());
                shard.insert(group, &rows);
            }
            shard.shrink_to_fit();
            shard
        };
        let mut shards = context.workers.unless(emitted.len() <= 2).map(0..SHARDS, merge_shard).into_iter();
        Layer(std::array::from_fn(|_| shards.next().unwrap_or_default()))
    }

    /// The layer after this one, as far as the guide's holds it. `None` if some state cannot be followed.
    async fn advance(&self, layer: &Layer, guide: &Layer) -> Result<Option<Layer>, Stop> {
        let context = self.worlds.context;
        let is_wanted = |group: &Group| *group == Group::ARRIVED || guide.get(group).is_some();
        let step_chunk = |chunk: &[(Group, &ClassRows)]| {
            let (mut stepper, mut emitted) = (Stepper::new(self.worlds, self.detail), Emitted::default());
            for &(group, rows) in chunk {
                stepper.forwards(group, rows, is_wanted, |target, class, positions| {
                    emitted[target.shard()].push((target, class, positions));
                });
            }
            (!stepper.has_escaped && !stepper.has_met_a_script).then_some(emitted)
        };
        let groups: Vec<_> = layer.groups().filter(|(group, _)| *group != Group::ARRIVED).collect();
        let (mut all, memory) = (Vec::new(), context.meter.lease());
        for batch in groups.chunks(BATCH) {
            context.meter.pause().await?;
            for emitted in context.workers.map(batch.chunks(CHUNK), step_chunk) {
                let Some(emitted) = emitted else { return Ok(None) };
                memory.add(emitted.iter().map(|rows| rows.capacity() * size_of::<(Group, u16, XSet)>()).sum());
                all.push(emitted);
            }
        }
        Ok(Some(self.merge(&all, guide)))
    }

    /// Narrows a corridor of the detail before this one, for the same deadline.
    pub async fn narrow<'m>(&self, guide: &Corridor<'_>, memory: Lease<'m>) -> Result<Arrival<Corridor<'m>>, Stop> {
        let (Some(seeds), mut emitted) = (self.seed_rows(), Emitted::default()) else { return Ok(Arrival::Unknown(1)) };
        seeds.into_iter().for_each(|seed| emitted[seed.0.shard()].push(seed));
        let (mut layers, mut earliest) = (vec![self.merge(&[emitted], &guide.layers[0])], None);
        for (frame, guide) in (self.first_frame..).zip(&guide.layers).skip(1) {
            let Some(next) = self.advance(&layers[layers.len() - 1], guide).await? else {
                return Ok(Arrival::Unknown(earliest.unwrap_or(frame)));
            };
            if next.is_empty() {
                break;
            }
            let arrives = |(group, rows): (Group, &ClassRows)| {
                let goal = self.at_goal(&group);
                rows.iter().any(|(_, set)| !(*set & goal).is_empty())
            };
            earliest = earliest.or_else(|| next.groups().any(arrives).then_some(frame));
            memory.add(next.bytes());
            layers.push(next);
        }
        let Some(earliest) = earliest else { return Ok(Arrival::TooLate) };
        for index in (0..layers.len()).rev() {
            layers[index] = self.leading_to(&layers[index].groups().collect::<Vec<_>>(), layers.get(index + 1)).await?;
        }
        Ok(Arrival::On(earliest, self.corridor_of(layers, memory)))
    }

    pub(super) fn corridor_of<'m>(&self, layers: Vec<Layer>, memory: Lease<'m>) -> Corridor<'m> {
        memory.set(layers.iter().map(Layer::bytes).sum());
        Corridor { detail: self.detail, first_frame: self.first_frame, layers, _memory: memory }
    }

    /// The part of `groups` that meets the goal or leads into `next`.
    pub(super) async fn leading_to(&self, groups: &[(Group, &ClassRows)], next: Option<&Layer>) -> Result<Layer, Stop> {
        let context = self.worlds.context;
        let keep_chunk = |chunk: &[(Group, &ClassRows)]| {
            let mut stepper = Stepper::new(self.worlds, self.detail);
            let mut keep = |&(group, rows): &(Group, &ClassRows)| {
                let goal = self.at_goal(&group);
                let mut kept = match next {
                    Some(next) if goal != XSet::ALL => stepper.backwards(group, rows, |target| next.get(target)),
                    _ => Vec::new(),
                };
                if !goal.is_empty() {
                    let with_goal = rows.iter().map(|&(class, set)| (class, set & goal | positions(&kept, class)));
                    kept = with_goal.filter(|(_, set)| !set.is_empty()).collect();
                }
                (!kept.is_empty()).then_some((group, kept))
            };
            chunk.iter().filter_map(&mut keep).collect::<Vec<_>>()
        };
        let mut marked = Layer::default();
        for batch in groups.chunks(BATCH) {
            context.meter.pause().await?;
            for (group, rows) in context.workers.map(batch.chunks(CHUNK), keep_chunk).into_iter().flatten() {
                marked.0[group.shard()].insert(group, &rows);
            }
        }
        Ok(marked)
    }
}
