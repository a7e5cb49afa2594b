//! The loosened search: the real game, except that the sideways state is only a gait, flips need no fresh press, and
//! the player lives if any frame of the walk would. Every real route is a loosened one, so what it cannot reach by
//! a deadline nothing can, and a state that it finds too late is too late.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Search;
use super::budget::{Lease, Stop};
use super::distance::Distance;
use super::gait::{Detail, Gaits};
use super::rows::{GaitRows, Group, Stepper};
use super::terrain::YS;
use super::worlds::WorldId;
use super::xset::{SparseSets, XS, XSet};
use crate::game::player::Player;

const SHARDS: usize = 8;
/// Groups for a thread to take at a time.
const BATCH: usize = 64;

type Shard = FxHashMap<Group, Box<GaitRows>>;

/// The loosened states after one frame.
#[derive(Default)]
struct Layer([Shard; SHARDS]);

impl Layer {
    #[inline]
    fn get(&self, group: &Group) -> Option<&GaitRows> {
        self.0[group.shard(SHARDS)].get(group).map(|rows| &**rows)
    }

    fn groups(&self) -> Vec<(Group, &GaitRows)> {
        self.0.iter().flatten().map(|(group, rows)| (*group, &**rows)).collect()
    }

    fn bytes(&self) -> usize {
        let table = |shard: &Shard| shard.capacity() * size_of::<(Group, Box<GaitRows>)>();
        self.0
            .iter()
            .map(|shard| table(shard) + shard.values().map(|rows| size_of_val(&**rows) + 16).sum::<usize>())
            .sum()
    }
}

#[inline]
fn positions(rows: &GaitRows, gait: u16) -> XSet {
    rows.binary_search_by_key(&gait, |(gait, _)| *gait).map_or(XSet::EMPTY, |index| rows[index].1)
}

/// For each frame from the first, the loosened states that can still arrive by a deadline.
pub(super) struct Corridor<'a> {
    pub detail: Detail,
    pub deadline: u32,
    layers: Vec<Layer>,
    _memory: Lease<'a>,
}

impl Corridor<'_> {
    fn layer(&self, frame: u32) -> Option<&Layer> {
        self.layers.get(frame as usize - 1)
    }

    /// Whether a real state after this frame may still arrive in time.
    #[inline]
    pub fn admits(&self, search: &Search, frame: u32, world: WorldId, player: &Player) -> bool {
        let rows = self.layer(frame).and_then(|layer| layer.get(&Group::of(search, world, player)));
        rows.is_some_and(|rows| {
            Gaits::at(self.detail).of(player).is_none_or(|gait| positions(rows, gait).contains(player.at.x))
        })
    }
}

pub(super) enum Verdict<T> {
    /// The earliest frame on which a loosened route arrives.
    Arrives(u32, T),
    TooLate,
    /// Some state went where this search cannot follow, so it proves nothing.
    Void,
}

pub(super) struct Pass<'a> {
    pub search: &'a Search<'a>,
    pub distance: &'a Distance,
    pub detail: Detail,
    pub deadline: u32,
    /// A corridor of this detail or the one before, for this deadline or a later one.
    pub guide: Option<&'a Corridor<'a>>,
}

type Emitted = [Vec<(Group, u16, XSet)>; SHARDS];

impl<'a> Pass<'a> {
    /// The real states after the first frame. Nothing in them has been given by hand.
    fn first_layer(&self) -> Option<Layer> {
        let mut emitted = Emitted::default();
        for &(world, player) in self.search.seeds.iter().filter(|(_, player)| !player.is_dead()) {
            let group = Group::of(self.search, world, &player);
            let gait = Gaits::at(self.detail)
                .of(&player)
                .filter(|_| XS.contains(&player.at.x) && YS.contains(&player.at.y))?;
            emitted[group.shard(SHARDS)].push((group, gait, XSet::only(player.at.x)));
        }
        Some(self.merge(1, &[emitted], None))
    }

    /// The positions of a group that meet a goal which is only a place.
    fn at_goal(&self, group: &Group) -> XSet {
        let goal = self.search.problem.goal;
        if *group == Group::ARRIVED {
            return XSet::ALL;
        }
        match goal.area {
            _ if goal.touching.is_some() || self.search.worlds.get(group.world).world.scene.room != goal.room => {
                XSet::EMPTY
            }
            None => XSet::ALL,
            Some(area) if (area.y..area.bottom()).contains(&Player::unpack(group.player).at.y) => {
                XSet::span(area.x..area.right())
            }
            Some(_) => XSet::EMPTY,
        }
    }

    fn has_arrival(&self, layer: &Layer) -> bool {
        layer.0.iter().flatten().any(|(group, rows)| {
            let goal = self.at_goal(group);
            !goal.is_empty() && rows.iter().any(|(_, positions)| !(*positions & goal).is_empty())
        })
    }

    /// Gathers what was emitted, less what is too late and what `seen` already holds.
    fn merge(&self, frame: u32, emitted: &[Emitted], seen: Option<&mut Layer>) -> Layer {
        let (search, gaits) = (self.search, Gaits::at(self.detail));
        let merge_shard = |(index, mut seen): (usize, Option<&mut Shard>)| {
            let mut by_group: FxHashMap<Group, Vec<&[_]>> = FxHashMap::default();
            for run in emitted.iter().flat_map(|emitted| emitted[index].chunk_by(|a, b| a.0 == b.0)) {
                by_group.entry(run[0].0).or_default().push(run);
            }
            let (mut sets, mut states) = (SparseSets::default(), 0);
            let mut shard = Shard::default();
            for (group, runs) in by_group {
                sets.clear();
                runs.into_iter().flatten().for_each(|&(_, gait, positions)| sets.add(gait, positions));
                let guide = self.guide.map(|guide| {
                    (guide.detail, guide.layer(frame).and_then(|layer| layer.get(&group)).unwrap_or_default())
                });
                let in_time = match group {
                    Group::ARRIVED => XSet::ALL,
                    _ if self.guide.is_some_and(|guide| guide.deadline == self.deadline) => XSet::ALL,
                    _ => self.distance.within(
                        &search.worlds.get(group.world).world,
                        Player::unpack(group.player).at.y,
                        self.deadline - frame,
                    ),
                };
                let old = seen.as_ref().and_then(|seen| seen.get(&group)).map_or(&[][..], |rows| rows);
                let keep = |&(gait, set): &(u16, XSet)| {
                    let guided = match guide {
                        Some((detail, rows)) if group != Group::ARRIVED => positions(
                            rows,
                            if detail == self.detail { gait } else { gaits.gaits[usize::from(gait)].coarser },
                        ),
                        _ => XSet::ALL,
                    };
                    Some((gait, set & in_time & guided & !positions(old, gait))).filter(|(_, kept)| !kept.is_empty())
                };
                let mut rows: Vec<(u16, XSet)> = sets.entries().iter().filter_map(keep).collect();
                if rows.is_empty() {
                    continue;
                }
                rows.sort_unstable_by_key(|(gait, _)| *gait);
                states += rows.iter().map(|(_, set)| u64::from(set.count())).sum::<u64>();
                if let Some(seen) = &mut seen {
                    sets.clear();
                    seen.remove(&group).iter().flatten().chain(&rows).for_each(|&(gait, set)| sets.add(gait, set));
                    let mut all = sets.entries().to_vec();
                    all.sort_unstable_by_key(|(gait, _)| *gait);
                    seen.insert(group, all.into());
                }
                shard.insert(group, rows.into());
            }
            search.meter.count(0, states);
            shard
        };
        let seen: Vec<Option<&mut Shard>> =
            seen.map_or_else(|| (0..SHARDS).map(|_| None).collect(), |seen| seen.0.iter_mut().map(Some).collect());
        let is_small = emitted.len() <= 1;
        let shards: Vec<Shard> =
            seen.into_par_iter().enumerate().with_min_len(if is_small { SHARDS } else { 1 }).map(merge_shard).collect();
        Layer(shards.try_into().expect("one map for each shard"))
    }

    /// The layer after `frame`, from the one before. `None` if the pass is void.
    fn advance(&self, frame: u32, layer: &Layer, seen: Option<&mut Layer>) -> Result<Option<Layer>, Stop> {
        let search = self.search;
        search.meter.check_between_frames()?;
        let guide = self.guide.map(|guide| guide.layer(frame));
        let is_wanted = |group: &Group| {
            *group == Group::ARRIVED || guide.is_none_or(|layer| layer.is_some_and(|layer| layer.get(group).is_some()))
        };
        let step_batch = |stepper: &mut Stepper, batch: &[(Group, &GaitRows)]| {
            let mut emitted = Emitted::default();
            let mut last = (Group::ARRIVED, Group::ARRIVED.shard(SHARDS));
            for &(group, rows) in batch.iter().filter(|(group, _)| *group != Group::ARRIVED) {
                search.meter.check()?;
                stepper.forwards(group, rows, is_wanted, |target, gait, positions| {
                    if last.0 != target {
                        last = (target, target.shard(SHARDS));
                    }
                    emitted[last.1].push((target, gait, positions));
                });
            }
            search.meter.count(std::mem::take(&mut stepper.work), 0);
            let mut memory = search.meter.lease();
            memory.add(emitted.iter().map(|rows| rows.capacity() * size_of::<(Group, u16, XSet)>()).sum());
            Ok((emitted, (memory, stepper.has_escaped)))
        };
        let batches = layer
            .groups()
            .par_chunks(BATCH)
            .map_init(|| Stepper::new(search, Gaits::at(self.detail)), step_batch)
            .collect::<Result<Vec<_>, Stop>>()?;
        let (emitted, extras): (Vec<Emitted>, Vec<_>) = batches.into_iter().unzip();
        Ok(extras.iter().all(|(_, has_escaped)| !has_escaped).then(|| self.merge(frame, &emitted, seen)))
    }

    /// Finds the earliest arrival and nothing more. It visits each state once, since coming later is never better.
    pub fn scout(&self) -> Result<Verdict<()>, Stop> {
        let Some(mut layer) = self.first_layer() else { return Ok(Verdict::Void) };
        let (mut seen, mut memory) = (Layer::default(), self.search.meter.lease());
        for frame in 2..=self.deadline {
            let Some(next) = self.advance(frame, &layer, Some(&mut seen))? else { return Ok(Verdict::Void) };
            if self.has_arrival(&next) {
                return Ok(Verdict::Arrives(frame, ()));
            }
            if next.0.iter().all(Shard::is_empty) {
                break;
            }
            // Counting all that is seen takes a while, and between counts it grows by no more than the new layers.
            if frame.is_multiple_of(32) {
                memory.set(seen.bytes() + next.bytes())
            } else {
                memory.add(next.bytes())
            }
            layer = next;
        }
        Ok(Verdict::TooLate)
    }

    /// Goes forwards to the deadline, and then backwards, keeping only what leads to an arrival.
    pub fn corridor<'m>(&self, mut memory: Lease<'m>) -> Result<Verdict<Corridor<'m>>, Stop> {
        let Some(first) = self.first_layer() else { return Ok(Verdict::Void) };
        let (mut layers, mut earliest, deadline) = (vec![first], None, self.deadline);
        while (layers.len() as u32) < deadline && !layers[layers.len() - 1].0.iter().all(Shard::is_empty) {
            let frame = layers.len() as u32 + 1;
            let Some(next) = self.advance(frame, &layers[layers.len() - 1], None)? else { return Ok(Verdict::Void) };
            if earliest.is_none() && self.has_arrival(&next) {
                earliest = Some(frame);
            }
            memory.add(next.bytes());
            layers.push(next);
        }
        let Some(earliest) = earliest else { return Ok(Verdict::TooLate) };
        for index in (0..layers.len()).rev() {
            layers[index] = self.leading_to(&layers[index], layers.get(index + 1))?;
        }
        memory.set(layers.iter().map(Layer::bytes).sum());
        Ok(Verdict::Arrives(earliest, Corridor { detail: self.detail, deadline, layers, _memory: memory }))
    }

    /// The part of `layer` that meets the goal or leads into `next`.
    fn leading_to(&self, layer: &Layer, next: Option<&Layer>) -> Result<Layer, Stop> {
        let search = self.search;
        search.meter.check_between_frames()?;
        let keep = |stepper: &mut Stepper, (group, rows): &(Group, &GaitRows)| {
            let goal = self.at_goal(group);
            let mut kept = match next {
                Some(next) if goal != XSet::ALL => stepper.backwards(*group, rows, |target| next.get(target)),
                _ => Vec::new(),
            };
            if !goal.is_empty() {
                let with_goal = rows.iter().map(|&(gait, set)| (gait, set & goal | positions(&kept, gait)));
                kept = with_goal.filter(|(_, set)| !set.is_empty()).collect();
            }
            search.meter.count(std::mem::take(&mut stepper.work), 0);
            (!kept.is_empty()).then(|| (*group, kept.into_boxed_slice()))
        };
        let kept: Vec<_> = layer
            .groups()
            .par_iter()
            .with_min_len(BATCH)
            .map_init(|| Stepper::new(search, Gaits::at(self.detail)), keep)
            .collect();
        let mut marked = Layer::default();
        for (group, rows) in kept.into_iter().flatten() {
            marked.0[group.shard(SHARDS)].insert(group, rows);
        }
        Ok(marked)
    }
}
