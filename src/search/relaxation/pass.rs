//! A relaxed search at a finer detail, inside a coarser corridor: forwards to a deadline, and then backwards.
//!
//! A state is dropped only if that corridor lacks it, or if it leads to no arrival.

use super::corridor::Corridor;
use super::layer::{ClassRows, Group, Layer, SHARDS, Shard, in_any_class, positions};
use super::measure::fits_the_tables;
use super::sideways::{Automaton, Detail};
use super::step::{Reached, Stepper};
use super::worlds::Worlds;
use crate::search::bound::distance::Distance;
use crate::search::meter::{Lease, Stop};
use crate::search::problem::{Cursor, Place};
use crate::search::xset::{SparseSets, XSet};

/// Groups for a thread to take at a time.
pub(super) const CHUNK: usize = 64;
/// Groups between two pauses.
pub(super) const BATCH: usize = 32 * CHUNK;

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

type Emitted = [Vec<Reached>; SHARDS];

impl Pass<'_> {
    /// The living seeds. `None` if rows cannot hold one.
    pub(super) fn seed_rows(&self) -> Option<Vec<Reached>> {
        let row = |Cursor { state, leg, .. }: &Cursor| {
            let (world, player) = (&state.world, &state.player);
            fits_the_tables(self.worlds.context.rules(), world, player).then_some(())?;
            let group = self.worlds.group(self.worlds.intern(world, *leg), player);
            let (class, positions) = (Automaton::at(self.detail).of(player)?, XSet::only(player.at.x));
            Some(Reached { group, class, positions, is_disturbed: false })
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
                if (area.y..area.bottom()).contains(&group.pose.player().at.y) =>
            {
                XSet::span(area.x..area.right())
            }
            _ => XSet::EMPTY,
        }
    }

    /// Gathers what was emitted for a frame, less the classes that the guide lacks.
    fn merge(&self, emitted: &[Emitted], frame: u32, guide: &Corridor) -> Layer {
        let (context, classes) = (self.worlds.context, &Automaton::at(self.detail).classes);
        let merge_shard = |index: usize| {
            let mut runs: Vec<&[_]> =
                emitted.iter().flat_map(|emitted| emitted[index].chunk_by(|a, b| a.group == b.group)).collect();
            runs.sort_unstable_by_key(|run| run[0].group);
            let (mut shard, mut sets, mut rows, mut states) = (Shard::default(), SparseSets::default(), Vec::new(), 0);
            for runs in runs.chunk_by(|a, b| a[0].group == b[0].group) {
                let group = runs[0][0].group;
                sets.clear();
                runs.iter().copied().flatten().for_each(|reached| sets.add(reached.class, reached.positions));
                let keep = |&(class, set): &(u16, XSet)| {
                    let guided = || guide.positions(frame, &group, Some(classes[usize::from(class)].coarser));
                    (class, if guide.has_classes() && group != Group::ARRIVED { set & guided() } else { set })
                };
                rows.clear();
                rows.extend(sets.entries().iter().map(keep).filter(|(_, kept)| !kept.is_empty()));
                rows.sort_unstable_by_key(|(class, _)| *class);
                states += rows.iter().map(|(_, set)| set.count() as usize).sum::<usize>();
                shard.insert(group, &rows);
            }
            context.meter.count(0, states);
            shard.shrink_to_fit();
            shard
        };
        let mut shards = context.workers.unless(emitted.len() < 2).map(0..SHARDS, merge_shard).into_iter();
        Layer(std::array::from_fn(|_| shards.next().unwrap_or_default()))
    }

    /// The layer of `frame`, as far as the guide holds it. `None` if some state cannot be followed.
    async fn advance(&self, before: &Layer, frame: u32, guide: &Corridor<'_>) -> Result<Option<Layer>, Stop> {
        let context = self.worlds.context;
        let wanted =
            |group: &Group| if *group == Group::ARRIVED { XSet::ALL } else { guide.positions(frame, group, None) };
        let step_chunk = |chunk: &[(Group, &ClassRows)]| {
            let (mut stepper, mut emitted) = (Stepper::new(self.worlds, self.detail), Emitted::default());
            for &(group, rows) in chunk {
                // There is a guide only if no route in time has a disturbed frame.
                stepper.forwards(group, rows, wanted, |to| {
                    emitted[to.group.shard()].extend((!to.is_disturbed).then_some(to))
                });
            }
            (!stepper.has_escaped).then_some(emitted)
        };
        let groups: Vec<_> = before.groups().filter(|(group, _)| *group != Group::ARRIVED).collect();
        let (mut all, memory) = (Vec::new(), context.meter.lease());
        for batch in groups.chunks(BATCH) {
            context.meter.pause().await?;
            for emitted in context.workers.map(batch.chunks(self.chunk()), step_chunk) {
                let Some(emitted) = emitted else { return Ok(None) };
                memory.add(emitted.iter().map(|rows| rows.capacity() * size_of::<Reached>()).sum());
                all.push(emitted);
            }
        }
        Ok(Some(self.merge(&all, frame, guide)))
    }

    /// Groups for a thread to take at a time. A finer group holds more.
    fn chunk(&self) -> usize {
        if self.detail == Detail::Position { CHUNK } else { CHUNK / 4 }
    }

    /// Narrows a corridor of the detail before this one. If no route arrives before `first_useful`, the new corridor is
    /// only for the first arrival, which makes it far narrower.
    pub async fn narrow<'m>(
        &self,
        guide: &Corridor<'_>,
        first_useful: u32,
        memory: Lease<'m>,
    ) -> Result<Arrival<Corridor<'m>>, Stop> {
        let (Some(seeds), mut emitted) = (self.seed_rows(), Emitted::default()) else { return Ok(Arrival::Unknown(1)) };
        seeds.into_iter().for_each(|seed| emitted[seed.group.shard()].push(seed));
        let (mut layers, mut earliest) = (vec![self.merge(&[emitted], self.first_frame, guide)], None);
        let mut deadline = guide.deadline;
        for frame in self.first_frame + 1..=guide.deadline {
            let Some(next) = self.advance(&layers[layers.len() - 1], frame, guide).await? else {
                return Ok(Arrival::Unknown(earliest.unwrap_or(frame)));
            };
            if next.is_empty() {
                break;
            }
            let arrives = |(group, rows): (Group, &ClassRows)| !(in_any_class(rows) & self.at_goal(&group)).is_empty();
            earliest = earliest.or_else(|| next.groups().any(arrives).then_some(frame));
            memory.add(next.bytes());
            layers.push(next);
            if earliest == Some(frame) && frame >= first_useful {
                deadline = frame;
                break;
            }
        }
        let Some(earliest) = earliest else { return Ok(Arrival::TooLate) };
        for index in (0..layers.len()).rev() {
            layers[index] = self.leading_to(&layers[index].groups().collect::<Vec<_>>(), layers.get(index + 1)).await?;
        }
        Ok(Arrival::On(earliest, Corridor::fine(self.detail, [self.first_frame, deadline], layers, memory)))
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
            for (group, rows) in context.workers.map(batch.chunks(self.chunk()), keep_chunk).into_iter().flatten() {
                marked.0[group.shard()].insert(group, &rows);
            }
        }
        Ok(marked)
    }
}
