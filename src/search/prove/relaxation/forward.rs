//! The relaxed search at its coarsest: each state once, on the earliest frame that it can be reached.
//!
//! Coming later is never better, so that gives the earliest arrival. It also notes which groups lead to which, so that
//! the [frames to go](super::backward) cost only as much as lies near a good route. A state that the distance
//! puts past the deadline is set aside, as in fringe search. A later deadline sweeps the frames again from those alone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::history::History;
use super::layer::{ClassRows, Group, SHARDS, WorldId};
use super::pass::{CHUNK, Earliest, Pass};
use super::sideways::{Automaton, COARSEST_CLASSES, Detail};
use super::step::{Reached, Stepper};
use super::worlds::KnownWorld;
use crate::base::limits;
use crate::base::parallel;
use crate::game::influence::Pending;
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::xset::XSet;
use crate::search::prove::lookup::View;

/// How many of a group's latest sources a new one is compared with. Any other may be listed twice.
const RECENT_SOURCES: usize = 24;

/// What is known of one group.
#[derive(Default)]
pub(super) struct GroupRecord {
    pub reached: History,
    pub sources: SmallVec<[Group; 2]>,
    /// The first frame on which a disturbed frame led here.
    pub disturbed_on: Option<u32>,
    /// Its place among those that the present frame leads to.
    place: Option<u32>,
}

/// The positions of one class in a group.
type GroupRow = (Group, u16, XSet);

/// With the group that they came from.
type Moved = [Vec<(Reached, Option<Group>)>; SHARDS];

fn by_shard(given: Vec<Reached>) -> Moved {
    let mut moved = Moved::default();
    given.into_iter().for_each(|it| moved[it.group.shard()].push((it, None)));
    moved
}

/// Those who left their rooms on a frame.
#[derive(Default)]
pub(super) struct Departures {
    /// Each with the group that it came from. Only a search with no enemies asks for these.
    pub entries: Vec<(Reached, Option<Group>)>,
    /// As in [`Stepper::escapes`].
    pub escapes: Vec<(Option<Group>, XSet)>,
}

#[derive(Default)]
struct ForwardShard {
    numbers: FxHashMap<Group, u32>,
    nodes: Vec<GroupRecord>,
    /// What the last frame added.
    fresh: Vec<(Group, std::ops::Range<usize>)>,
    fresh_rows: Vec<(u16, XSet)>,
    /// The groups that meet the goal somewhere.
    goals: Vec<Group>,
    /// The slow part of looking a distance up.
    pending: FxHashMap<WorldId, Pending>,
    /// By frame, what came too late for the deadline and may be in time for a later one.
    set_aside: BTreeMap<u32, Vec<GroupRow>>,
    bytes: usize,
}

impl ForwardShard {
    /// The part of a row that may still arrive in time. What may arrive later is added to `late`.
    fn in_time(
        pass: &Pass,
        view: &View,
        frame: u32,
        (group, class, positions): GroupRow,
        late: &mut Vec<GroupRow>,
    ) -> XSet {
        let player = &group.pose.player();
        let in_time = match pass.deadline - frame {
            0 => positions & pass.at_goal(&group),
            frames => view.within(positions, player, frames),
        };
        if in_time != positions && pass.may_be_extended {
            let later = view.within(positions & !in_time, player, limits::FRAMES);
            late.extend((!later.is_empty()).then_some((group, class, later)));
        }
        in_time
    }

    fn add<'m>(&mut self, pass: &Pass, frame: u32, moves: impl Iterator<Item = &'m (Reached, Option<Group>)>) {
        let (mut arrivals, mut rows): (Vec<(Group, usize)>, Vec<XSet>) = Default::default();
        let mut coasting: FxHashMap<u32, [XSet; COARSEST_CLASSES]> = FxHashMap::default();
        let earlier = self.set_aside.remove(&frame).unwrap_or_default();
        let again = earlier.iter().map(|&(group, class, positions)| (Reached::given(group, class, positions), None));
        for (Reached { group, class, positions, is_disturbed, .. }, source) in again.chain(moves.copied()) {
            let number = *self.numbers.entry(group).or_insert_with(|| {
                self.nodes.push(GroupRecord::default());
                self.nodes.len() as u32 - 1
            }) as usize;
            let node = &mut self.nodes[number];
            let place = *node.place.get_or_insert_with(|| {
                arrivals.push((group, number));
                rows.push(XSet::EMPTY);
                rows.len() as u32 - 1
            });
            match class {
                0 => rows[place as usize] |= positions,
                _ => coasting.entry(place).or_default()[usize::from(class)] |= positions,
            }
            node.disturbed_on = node.disturbed_on.into_iter().chain(is_disturbed.then_some(frame)).min();
            let recent = &node.sources[node.sources.len().saturating_sub(RECENT_SOURCES)..];
            if let Some(source) = source.filter(|source| pass.worlds.has_enemies && !recent.contains(source)) {
                node.sources.push(source);
                self.bytes += 2 * size_of::<Group>();
            }
        }
        let (mut late, mut views) = (Vec::new(), FxHashMap::default());
        self.fresh.clear();
        self.fresh_rows.clear();
        for (place, ((group, number), free)) in (0..).zip(arrivals.into_iter().zip(rows)) {
            let (first, goal) = (self.fresh_rows.len(), pass.at_goal(&group));
            let slower = coasting.get(&place).map_or(&[][..], |rows| &rows[1..]);
            let mut had_met_the_goal = false;
            for (class, &positions) in (0..).zip([&free].into_iter().chain(slower)) {
                let old = self.nodes[number].reached.by(frame, class);
                had_met_the_goal |= !(old & goal).is_empty();
                let mut new = positions & !old;
                if group != Group::ARRIVED && !new.is_empty() {
                    let view = views.entry(group.world).or_insert_with(|| {
                        let KnownWorld { world, leg, .. } = pass.worlds.get(group.world);
                        let pending = self.pending.entry(group.world).or_insert_with(|| pass.distance.pending(world));
                        pass.distance.view_given(world, *leg, *pending)
                    });
                    new = Self::in_time(pass, view, frame, (group, class, new), &mut late);
                }
                if !new.is_empty() {
                    // Only a later sweep asks on which frame, and a backward pass, which always has the enemies.
                    let step = if pass.worlds.has_enemies || pass.may_be_extended { frame } else { 0 };
                    self.bytes += self.nodes[number].reached.add(step, class, new);
                    self.fresh_rows.push((class, new));
                }
            }
            self.nodes[number].place = None;
            let new = &self.fresh_rows[first..];
            self.goals.extend((!had_met_the_goal && new.iter().any(|row| !(row.1 & goal).is_empty())).then_some(group));
            self.fresh.extend((!new.is_empty()).then_some((group, first..self.fresh_rows.len())));
        }
        late.shrink_to_fit();
        self.bytes = self.bytes + size_of_val(&late[..]) - size_of_val(&earlier[..]);
        self.set_aside.extend((!late.is_empty()).then_some((frame, late)));
        pass.worlds
            .context
            .budget
            .count(earlier.len() / 2, self.fresh_rows.iter().map(|(_, new)| new.count() as usize).sum());
    }
}

pub(crate) struct ForwardPass {
    deadline: u32,
    /// The last frame that it has searched.
    frame: u32,
    shards: [ForwardShard; SHARDS],
    pub(super) soonest: Option<u32>,
    /// The first frame on which a route could arrive that has gone where rows cannot follow.
    pub(super) escape: Option<u32>,
    memory: Lease,
}

impl ForwardPass {
    /// It starts from the seeds, and from `given`.
    pub(super) fn new(pass: &Pass, given: Vec<Reached>) -> Self {
        let memory = pass.worlds.context.budget.lease();
        let (deadline, frame, shards) = (pass.deadline, pass.first_frame, Default::default());
        let seeds = pass.seed_rows();
        let mut search = Self { deadline, frame, shards, soonest: None, escape: seeds.is_none().then_some(1), memory };
        search.add(pass, &[seeds.unwrap_or_default(), given].map(by_shard));
        search
    }

    /// Goes on from an earlier search, if there is one. A later deadline starts another sweep.
    pub async fn resume(earlier: Option<Self>, pass: &Pass<'_>) -> Result<Self, Stop> {
        let Some(mut search) = earlier else { return Ok(Self::new(pass, Vec::new())) };
        // The distance may be another by now.
        search.shards.iter_mut().for_each(|shard| shard.pending.clear());
        if pass.deadline > search.deadline {
            // One more frame sets aside all that is left of the last sweep.
            search.deadline = search.deadline.min(search.frame + 1);
            search.finish(&Pass { deadline: search.deadline, may_be_extended: true, ..*pass }).await?;
            search.frame = pass.first_frame;
            search.add(pass, &[]);
        }
        Ok(Self { deadline: pass.deadline, ..search })
    }

    #[inline]
    pub(super) fn node(&self, group: &Group) -> &GroupRecord {
        let shard = &self.shards[group.shard()];
        &shard.nodes[shard.numbers[group] as usize]
    }

    /// The positions of a group that were reached by a frame, at any speed.
    #[inline]
    pub(super) fn by(&self, frame: u32, group: &Group) -> XSet {
        let shard = &self.shards[group.shard()];
        let class = Automaton::at(Detail::Position).of(&group.pose.player(), false).unwrap_or(0);
        shard.numbers.get(group).map_or(XSet::EMPTY, |&number| shard.nodes[number as usize].reached.by(frame, class))
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = Group> + '_ {
        self.shards.iter().flat_map(|shard| shard.goals.iter().copied())
    }

    fn add(&mut self, pass: &Pass, moved: &[Moved]) {
        let again = self.shards[0].set_aside.get(&self.frame).map_or(0, Vec::len);
        let (frame, is_large) = (self.frame, pass.worlds.context.is_parallel && moved.len() + again / CHUNK > 3);
        parallel::map_if(is_large, self.shards.iter_mut().enumerate(), |(index, shard)| {
            shard.add(pass, frame, moved.iter().flat_map(|moved| &moved[index]));
        });
        let bytes =
            |shard: &ForwardShard| shard.bytes + shard.nodes.capacity() * size_of::<([(Group, u64); 2], GroupRecord)>();
        self.memory.set(self.shards.iter().map(bytes).sum());
        self.soonest = self.soonest.or(self.shards.iter().any(|shard| !shard.goals.is_empty()).then_some(frame));
    }

    pub(super) fn has_fresh(&self) -> bool {
        self.shards.iter().any(|shard| !shard.fresh.is_empty())
    }

    /// Steps only those of the last frame's new groups for which `keeps` holds.
    pub(super) fn keep_fresh(&mut self, mut keeps: impl FnMut(Group, &ClassRows) -> bool) {
        for ForwardShard { fresh, fresh_rows, .. } in &mut self.shards {
            fresh.retain(|(group, rows)| keeps(*group, &fresh_rows[rows.clone()]));
        }
    }

    fn can_advance(&self) -> bool {
        let has_more =
            self.has_fresh() || self.shards.iter().any(|it| it.set_aside.range(self.frame + 1..).next().is_some());
        self.frame < self.deadline && self.escape.is_none_or(|frame| self.frame + 1 < frame) && has_more
    }

    /// Searches one more frame, after which a tower's camera bounds the rest of the way.
    async fn step(&mut self, pass: &Pass<'_>) -> Result<(), Stop> {
        let escapes = self.advance(pass, Vec::new()).await?.escapes.into_iter();
        let climb = |tower: Group| {
            let known = pass.worlds.get(tower.world);
            pass.distance.view(&known.world, known.leg).anywhere
        };
        self.escape = escapes.map(|(tower, _)| self.frame + tower.map_or(0, climb)).chain(self.escape).min();
        Ok(())
    }

    /// Searches one more frame, on which `given` is reached too.
    pub(super) async fn advance(&mut self, pass: &Pass<'_>, given: Vec<Reached>) -> Result<Departures, Stop> {
        let step_chunk = |stepper: &mut Stepper, chunk: &[(Group, &ClassRows)]| {
            let mut moved = Moved::default();
            for &(group, rows) in chunk {
                stepper.forwards(group, rows, |_| XSet::ALL, |to| moved[to.group.shard()].push((to, Some(group))));
            }
            (moved, std::mem::take(&mut stepper.escapes))
        };
        let fresh = self
            .shards
            .iter()
            .flat_map(|shard| shard.fresh.iter().map(|(group, rows)| (*group, &shard.fresh_rows[rows.clone()])));
        let groups: Vec<_> = fresh.filter(|(group, _)| *group != Group::ARRIVED).collect();
        let (mut all, mut left, frame) = (vec![by_shard(given)], Departures::default(), self.frame + 1);
        let take = |(moved, escapes): (Moved, Vec<_>)| {
            left.escapes.extend(escapes);
            if !pass.worlds.has_enemies {
                left.entries.extend(moved.iter().flatten().filter(|(to, _)| to.has_entered));
            }
            self.memory.add(moved.iter().map(|moved| size_of_val(&moved[..])).sum());
            all.push(moved);
        };
        pass.in_chunks(&groups, step_chunk, take).await?;
        self.frame = frame;
        self.add(pass, &all);
        Ok(left)
    }

    pub(super) async fn finish(&mut self, pass: &Pass<'_>) -> Result<(), Stop> {
        while self.can_advance() {
            self.step(pass).await?;
        }
        Ok(())
    }

    /// Goes on to the first arrival, unless the budget comes to this much work first.
    pub async fn earliest(&mut self, pass: &Pass<'_>, work: u64) -> Result<Option<Earliest<()>>, Stop> {
        while self.soonest.is_none() && self.can_advance() {
            pass.worlds.context.raise_lower_bound((self.frame + 1).min(self.escape.unwrap_or(u32::MAX)));
            if pass.worlds.context.budget.work() > work {
                return Ok(None);
            }
            self.step(pass).await?;
        }
        let may_arrive_later = !pass.may_be_extended || self.shards.iter().any(|shard| !shard.set_aside.is_empty());
        Ok(Some(match (self.soonest, self.escape) {
            (Some(frame), _) => Earliest::On(frame, ()),
            (None, Some(frame)) if frame <= self.deadline => Earliest::Unknown(frame),
            (None, Some(_)) => Earliest::TooLate,
            (None, None) if may_arrive_later => Earliest::TooLate,
            (None, None) => Earliest::Never,
        }))
    }
}
