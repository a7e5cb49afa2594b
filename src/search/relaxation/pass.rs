//! A relaxed search to a deadline: forwards for the earliest arrival, and then backwards for a corridor.
//!
//! A state is dropped only if the distance puts it past the deadline, if a coarser corridor lacks it, or if it was
//! reached so much sooner that arriving from it in time would beat the earliest arrival.

use rustc_hash::FxHashMap;

use super::layer::{ClassRows, Group, Layer, SHARDS, Shard, WorldId, positions};
use super::measure::fits_the_tables;
use super::sideways::{Automaton, Detail};
use super::step::Stepper;
use super::worlds::Worlds;
use crate::base::limits;
use crate::game::player::Player;
use crate::search::bound::distance::Distance;
use crate::search::meter::{Lease, Stop};
use crate::search::problem::{Cursor, Place};
use crate::search::xset::{SparseSets, XSet};

/// Groups for a thread to take at a time.
const CHUNK: usize = 64;
/// Groups between two pauses.
const BATCH: usize = 32 * CHUNK;

/// For each frame from its first, the relaxed states that can still arrive by a deadline.
pub(in crate::search) struct Corridor<'a> {
    pub detail: Detail,
    pub deadline: u32,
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
    /// A corridor of this detail or the one before, for this deadline or a later one.
    pub guide: Option<&'a Corridor<'a>>,
}

type Emitted = [Vec<(Group, u16, XSet)>; SHARDS];

/// The positions that each group has had, at the coarsest detail.
#[derive(Default)]
struct Seen([FxHashMap<Group, XSet>; SHARDS]);

impl Seen {
    fn bytes(&self) -> usize {
        self.0.iter().map(|shard| 2 * shard.capacity() * size_of::<(Group, XSet)>()).sum()
    }
}

/// What a frame's step found, besides its layer.
struct Stepped {
    layer: Layer,
    has_arrival: bool,
    /// Whether the deadline dropped anything that a later one might keep.
    was_cut: bool,
}

impl Pass<'_> {
    fn first_layer(&self) -> Option<Stepped> {
        let mut emitted = Emitted::default();
        for Cursor { state, leg, .. } in self.seeds.iter().filter(|seed| !seed.state.player.is_dead()) {
            let (player, at) = (&state.player, state.player.at);
            let group = self.worlds.group(self.worlds.intern(&state.world, *leg), player);
            let class = Automaton::at(self.detail)
                .of(player)
                .filter(|_| fits_the_tables(self.worlds.context.rules(), &state.world, player))?;
            emitted[group.shard()].push((group, class, XSet::only(at.x)));
        }
        Some(self.merge(self.first_frame, &[emitted], &Seen::default()))
    }

    /// The positions of a group that meet a goal which is only a place.
    fn at_goal(&self, group: &Group) -> XSet {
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

    /// Gathers what was emitted, less what is too late and what has been seen.
    fn merge(&self, frame: u32, emitted: &[Emitted], seen: &Seen) -> Stepped {
        let (context, classes) = (self.worlds.context, &Automaton::at(self.detail).classes);
        let is_guided_in_time = self.guide.is_some_and(|guide| guide.deadline == self.deadline);
        let merge_shard = |index: usize| {
            let mut runs: Vec<&[_]> =
                emitted.iter().flat_map(|emitted| emitted[index].chunk_by(|a, b| a.0 == b.0)).collect();
            runs.sort_unstable_by_key(|run| run[0].0);
            let (mut shard, mut sets, mut rows) = (Shard::default(), SparseSets::default(), Vec::new());
            let (mut view, mut states, mut has_arrival, mut was_cut) = (None, 0, false, false);
            for runs in runs.chunk_by(|a, b| a[0].0 == b[0].0) {
                let (group, mut all) = (runs[0][0].0, XSet::EMPTY);
                sets.clear();
                for &(_, class, positions) in runs.iter().copied().flatten() {
                    sets.add(class, positions);
                    all |= positions;
                }
                all &= !seen.0[index].get(&group).copied().unwrap_or_default();
                if all.is_empty() {
                    continue;
                }
                if group != Group::ARRIVED && !is_guided_in_time {
                    let known = self.worlds.get(group.world);
                    view.take_if(|(world, _): &mut (WorldId, _)| *world != group.world);
                    let (_, view) =
                        view.get_or_insert_with(|| (group.world, self.distance.view(&known.world, known.leg)));
                    let player = &group.player();
                    let in_time = view.within(all, player, self.deadline - frame);
                    was_cut = was_cut || !view.within(all & !in_time, player, limits::FRAMES).is_empty();
                    all = in_time;
                }
                let guide = self.guide.filter(|_| group != Group::ARRIVED).map(|guide| {
                    (guide.detail, guide.layer(frame).and_then(|layer| layer.get(&group)).unwrap_or_default())
                });
                let keep = |&(class, set): &(u16, XSet)| {
                    let guided = guide.map_or(XSet::ALL, |(detail, rows)| {
                        positions(rows, if detail == self.detail { class } else { classes[usize::from(class)].coarser })
                    });
                    Some((class, set & all & guided)).filter(|(_, kept)| !kept.is_empty())
                };
                rows.clear();
                rows.extend(sets.entries().iter().filter_map(keep));
                rows.sort_unstable_by_key(|(class, _)| *class);
                let goal = self.at_goal(&group);
                has_arrival |= rows.iter().any(|(_, set)| !(*set & goal).is_empty());
                states += rows.iter().map(|(_, set)| set.count() as usize).sum::<usize>();
                shard.insert(group, &rows);
            }
            context.meter.count(0, states);
            shard.shrink_to_fit();
            (shard, has_arrival, was_cut)
        };
        let mut stepped = Stepped { layer: Layer::default(), has_arrival: false, was_cut: false };
        let merged = context.workers.unless(emitted.len() <= 2).map(0..SHARDS, merge_shard);
        for (place, (shard, has_arrival, was_cut)) in stepped.layer.0.iter_mut().zip(merged) {
            (*place, stepped.has_arrival, stepped.was_cut) =
                (shard, stepped.has_arrival | has_arrival, stepped.was_cut | was_cut);
        }
        stepped
    }

    /// The layer after `frame`, from the one before. `None` if some state cannot be followed.
    async fn advance(
        &self,
        frame: u32,
        layer: &Layer,
        seen: &Seen,
        follows_scripts: bool,
    ) -> Result<Option<Stepped>, Stop> {
        let context = self.worlds.context;
        let guide = self.guide.map(|guide| guide.layer(frame));
        let is_wanted = |group: &Group| {
            *group == Group::ARRIVED || guide.is_none_or(|layer| layer.is_some_and(|layer| layer.get(group).is_some()))
        };
        let step_chunk = |chunk: &[(Group, &ClassRows)]| {
            let (mut stepper, mut emitted) = (Stepper::new(self.worlds, self.detail), Emitted::default());
            stepper.follows_scripts = follows_scripts;
            for &(group, rows) in chunk {
                stepper.forwards(group, rows, is_wanted, |target, class, positions| {
                    emitted[target.shard()].push((target, class, positions));
                });
            }
            (!stepper.has_escaped).then_some(emitted)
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
        Ok(Some(self.merge(frame, &all, seen)))
    }

    fn remember(&self, layer: &Layer, seen: &mut Seen, is_worth_it: impl Fn(&Group) -> bool + Sync) {
        self.worlds.context.workers.unless(layer.bytes() < 50_000).map(
            layer.0.iter().zip(&mut seen.0),
            |(shard, seen)| {
                for (group, rows) in shard.groups().filter(|(group, _)| *group != Group::ARRIVED && is_worth_it(group))
                {
                    *seen.entry(group).or_default() |= rows[0].1;
                }
            },
        );
    }

    /// Finds the earliest arrival at the coarsest detail. It visits each state once, since coming later is never better.
    pub async fn earliest(&self) -> Result<Arrival<()>, Stop> {
        let context = self.worlds.context;
        let Some(Stepped { mut layer, mut was_cut, .. }) = self.first_layer() else { return Ok(Arrival::Unknown(1)) };
        let (mut seen, memory) = (Seen::default(), context.meter.lease());
        for frame in self.first_frame + 1..=self.deadline {
            self.remember(&layer, &mut seen, |_| true);
            memory.set(seen.bytes() + layer.bytes());
            let Some(next) = self.advance(frame, &layer, &seen, true).await? else {
                return Ok(Arrival::Unknown(frame));
            };
            if next.has_arrival {
                return Ok(Arrival::On(frame, ()));
            }
            (layer, was_cut) = (next.layer, was_cut | next.was_cut);
            if layer.is_empty() {
                return Ok(if was_cut { Arrival::TooLate } else { Arrival::Never });
            }
            context.raise_lower_bound(frame + 1);
        }
        Ok(Arrival::TooLate)
    }

    /// Goes forwards to the deadline, and then backwards, keeping only what leads to an arrival. `soonest` is what
    /// [`Self::earliest`] found, or less.
    pub async fn corridor<'m>(&self, soonest: u32, memory: Lease<'m>) -> Result<Arrival<Corridor<'m>>, Stop> {
        let Some(first) = self.first_layer() else { return Ok(Arrival::Unknown(1)) };
        let (mut layers, mut earliest, deadline) = (vec![first.layer], None, self.deadline);
        let (mut seen, seen_memory, slack) =
            (Seen::default(), self.worlds.context.meter.lease(), deadline.saturating_sub(soonest));
        // Where something moves, the same state seldom comes twice.
        let is_still = |group: &Group| {
            self.worlds.timeline(self.worlds.get(group.world)).is_some_and(|(_, next)| *next == group.world)
        };
        while self.first_frame + layers.len() as u32 <= deadline && !layers[layers.len() - 1].is_empty() {
            let frame = self.first_frame + layers.len() as u32;
            if self.guide.is_none() && layers.len() > slack as usize {
                self.remember(&layers[layers.len() - 1 - slack as usize], &mut seen, is_still);
                seen_memory.set(seen.bytes());
            }
            let Some(next) = self.advance(frame, &layers[layers.len() - 1], &seen, false).await? else {
                return Ok(Arrival::Unknown(earliest.unwrap_or(frame)));
            };
            earliest = earliest.or(next.has_arrival.then_some(frame));
            memory.add(next.layer.bytes());
            layers.push(next.layer);
        }
        let Some(earliest) = earliest else { return Ok(Arrival::TooLate) };
        for index in (0..layers.len()).rev() {
            layers[index] = self.leading_to(&layers[index], layers.get(index + 1)).await?;
        }
        memory.set(layers.iter().map(Layer::bytes).sum());
        Ok(Arrival::On(
            earliest,
            Corridor { detail: self.detail, deadline, first_frame: self.first_frame, layers, _memory: memory },
        ))
    }

    /// The part of `layer` that meets the goal or leads into `next`.
    async fn leading_to(&self, layer: &Layer, next: Option<&Layer>) -> Result<Layer, Stop> {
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
        for batch in layer.groups().collect::<Vec<_>>().chunks(BATCH) {
            context.meter.pause().await?;
            for (group, rows) in context.workers.map(batch.chunks(CHUNK), keep_chunk).into_iter().flatten() {
                marked.0[group.shard()].insert(group, &rows);
            }
        }
        Ok(marked)
    }
}
