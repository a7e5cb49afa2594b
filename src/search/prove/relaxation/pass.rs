//! What every relaxed search has: its seeds, its goal, its deadline, and a step backwards from a whole layer.

use super::layer::{ClassRows, Group, Layer, positions};
use super::measure::fits_the_tables;
use super::sideways::{Automaton, Detail};
use super::step::{Reached, Stepper};
use super::worlds::Worlds;
use crate::game::State;
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Cursor, Waypoint};
use crate::search::core::xset::XSet;
use crate::search::prove::distance::Distance;

/// Groups for a thread to take at a time.
pub(super) const CHUNK: usize = 64;
/// Groups between two pauses.
const BATCH: usize = 32 * CHUNK;

#[derive(Clone, Copy)]
pub(crate) enum Earliest<T> {
    /// The earliest frame on which a relaxed route arrives.
    On(u32, T),
    TooLate,
    /// Not even a later deadline would help.
    Never,
    /// Some state went where this search cannot follow on this frame, so it proves only that none arrives sooner.
    Unknown(u32),
}

pub(crate) struct Pass<'a> {
    pub worlds: &'a Worlds<'a>,
    pub distance: &'a Distance,
    /// The real states after `first_frame`, which is at least 1. So nothing in them has been given by hand.
    pub seeds: &'a [Cursor],
    pub first_frame: u32,
    pub detail: Detail,
    pub deadline: u32,
    /// Whether a later deadline may follow.
    pub may_be_extended: bool,
}

impl Pass<'_> {
    /// `None` if rows cannot hold some seed.
    pub(super) fn seed_rows(&self) -> Option<Vec<Reached>> {
        let (mut rows, automaton) = (Vec::new(), Automaton::at(self.detail));
        for Cursor { state: State { world, player }, leg, .. } in self.seeds {
            let is_frozen = world.progress.cutscene.is_frozen;
            fits_the_tables(self.worlds, world, player).then_some(())?;
            let world = self.worlds.intern(world, *leg);
            rows.extend(self.worlds.dying(world, player).map(|dead| Reached::dead(dead, automaton)));
            if !player.is_dead() {
                let (group, class) = (self.worlds.group(world, player), automaton.of(player, is_frozen)?);
                rows.push(Reached::given(group, class, XSet::only(player.at.x)));
            }
        }
        Some(rows)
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
            .filter(|_| known.world.progress.trinkets.count >= problem.trinkets && !group.pose.player().is_dead())
        {
            Some(Waypoint { area: None, touching: None, .. }) => XSet::ALL,
            Some(Waypoint { area: Some(area), touching: None, .. })
                if (area.y..area.bottom()).contains(&group.pose.player().at.y) =>
            {
                XSet::span(area.x..area.right())
            }
            _ => XSet::EMPTY,
        }
    }

    /// Steps groups side by side, a chunk at a time, and hands `take` what comes of each chunk in order.
    pub(super) async fn in_chunks<R: Send>(
        &self,
        groups: &[(Group, &ClassRows)],
        step: impl Fn(&mut Stepper, &[(Group, &ClassRows)]) -> R + Sync,
        mut take: impl FnMut(R),
    ) -> Result<(), Stop> {
        // A finer group holds more.
        let (context, most) = (self.worlds.context, if self.detail == Detail::Position { CHUNK } else { CHUNK / 4 });
        for batch in groups.chunks(BATCH) {
            context.budget.pause().await?;
            let chunks = batch.chunks((batch.len() / 8).clamp(most / 4, most));
            let results = context.map(chunks, |chunk| step(&mut Stepper::new(self.worlds, self.detail), chunk));
            results.into_iter().for_each(&mut take);
        }
        Ok(())
    }

    /// The part of `groups` that meets the goal or leads into `next`.
    pub(super) async fn leading_to(&self, groups: &[(Group, &ClassRows)], next: Option<&Layer>) -> Result<Layer, Stop> {
        let keep_chunk = |stepper: &mut Stepper, chunk: &[(Group, &ClassRows)]| {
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
        let mark =
            |kept: Vec<(Group, Vec<_>)>| kept.iter().for_each(|(it, rows)| marked.0[it.shard()].insert(*it, rows));
        self.in_chunks(groups, keep_chunk, mark).await?;
        Ok(marked)
    }
}
