//! A relaxed search at a finer detail, inside a coarser corridor: forwards to a deadline, and then backwards.
//!
//! A state is dropped only if that corridor lacks it, or if it leads to no arrival.

use super::corridor::Corridor;
use super::layer::{ClassRows, Group, Layer, LayerShard, SHARDS, in_any_class};
use super::pass::{Earliest, Pass};
use super::sideways::Automaton;
use super::step::{Reached, Stepper};
use crate::base::parallel;
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::xset::{SparseSets, XSet};

type Emitted = [Vec<Reached>; SHARDS];

impl Pass<'_> {
    /// Gathers what was emitted for a frame, less the classes that the guide lacks.
    fn merge(&self, emitted: &[Emitted], frame: u32, guide: &Corridor) -> Layer {
        let (context, classes) = (self.worlds.context, &Automaton::at(self.detail).classes);
        let merge_shard = |index: usize| {
            let mut runs: Vec<&[_]> =
                emitted.iter().flat_map(|emitted| emitted[index].chunk_by(|a, b| a.group == b.group)).collect();
            runs.sort_unstable_by_key(|run| run[0].group);
            let (mut shard, mut sets, mut rows, mut states) =
                (LayerShard::default(), SparseSets::default(), Vec::new(), 0);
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
            context.budget.count(0, states);
            shard.shrink_to_fit();
            shard
        };
        let mut shards = parallel::map_if(context.is_parallel && emitted.len() > 1, 0..SHARDS, merge_shard).into_iter();
        Layer(std::array::from_fn(|_| shards.next().unwrap_or_default()))
    }

    /// The layer of `frame`, as far as the guide holds it. `None` if some state cannot be followed.
    async fn advance(&self, before: &Layer, frame: u32, guide: &Corridor<'_>) -> Result<Option<Layer>, Stop> {
        let wanted =
            |group: &Group| if *group == Group::ARRIVED { XSet::ALL } else { guide.positions(frame, group, None) };
        let step_chunk = |stepper: &mut Stepper, chunk: &[(Group, &ClassRows)]| {
            let mut emitted = Emitted::default();
            for &(group, rows) in chunk {
                // There is a guide only if no route in time has a disturbed frame.
                stepper.forwards(group, rows, wanted, |to| {
                    emitted[to.group.shard()].extend((!to.is_disturbed).then_some(to))
                });
            }
            stepper.escapes.is_empty().then_some(emitted)
        };
        let groups: Vec<_> = before.groups().filter(|(group, _)| *group != Group::ARRIVED).collect();
        let (mut all, memory) = (Vec::new(), self.worlds.context.budget.lease());
        let take = |emitted: Option<Emitted>| {
            memory.add(emitted.iter().flatten().map(|rows| rows.capacity() * size_of::<Reached>()).sum());
            all.push(emitted);
        };
        self.in_chunks(&groups, step_chunk, take).await?;
        Ok(all.into_iter().collect::<Option<Vec<_>>>().map(|all| self.merge(&all, frame, guide)))
    }

    /// Narrows a corridor of the detail before this one. If no route arrives before `first_useful`, the new corridor is
    /// only for the first arrival, which makes it far narrower.
    pub async fn narrow(
        &self,
        guide: &Corridor<'_>,
        first_useful: u32,
        memory: Lease,
    ) -> Result<Earliest<Corridor<'static>>, Stop> {
        let (Some(seeds), mut emitted) = (self.seed_rows(), Emitted::default()) else {
            return Ok(Earliest::Unknown(1));
        };
        seeds.into_iter().for_each(|seed| emitted[seed.group.shard()].push(seed));
        let (mut layers, mut earliest) = (vec![self.merge(&[emitted], self.first_frame, guide)], None);
        let mut deadline = guide.deadline;
        for frame in self.first_frame + 1..=guide.deadline {
            let Some(next) = self.advance(&layers[layers.len() - 1], frame, guide).await? else {
                return Ok(Earliest::Unknown(earliest.unwrap_or(frame)));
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
        let Some(earliest) = earliest else { return Ok(Earliest::TooLate) };
        for index in (0..layers.len()).rev() {
            layers[index] = self.leading_to(&layers[index].groups().collect::<Vec<_>>(), layers.get(index + 1)).await?;
        }
        Ok(Earliest::On(earliest, Corridor::fine(self.detail, [self.first_frame, deadline], layers, memory)))
    }
}
