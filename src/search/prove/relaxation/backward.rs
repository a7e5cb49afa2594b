//! The frames from each coarse state to the goal, for those that lie on some relaxed route that meets a deadline.
//!
//! It goes backwards from the goal through what the [`ForwardPass`] found, and takes each state once. So one search serves
//! every deadline up to its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::forward::ForwardPass;
use super::history::History;
use super::layer::{Group, Layer};
use super::pass::{Earliest, Pass};
use crate::search::core::budget::{Lease, Stop};
use crate::search::core::xset::XSet;

pub(crate) struct BackwardPass {
    pub deadline: u32,
    /// The length of the shortest relaxed route with a disturbed frame in it. By an earlier deadline no real route has
    /// such a frame either, so all its states are among these.
    pub disturbed: u32,
    groups: FxHashMap<Group, History>,
    memory: Lease,
}

impl BackwardPass {
    pub async fn new(forward: &mut ForwardPass, pass: &Pass<'_>) -> Result<Earliest<Self>, Stop> {
        let (deadline, memory) = (pass.deadline, pass.worlds.context.budget.lease());
        forward.finish(pass).await?;
        let soonest = forward.soonest.filter(|&frame| frame <= deadline);
        // Routes that end before the first escape are all known.
        let escape = forward.escape.filter(|&frame| frame <= deadline);
        let deadline = escape.map_or(deadline, |frame| deadline.min(frame - 1));
        let Some(soonest) = soonest.filter(|&frame| frame <= deadline) else {
            return Ok(escape.map_or(Earliest::TooLate, Earliest::Unknown));
        };
        let mut backward = Self { deadline, disturbed: u32::MAX, groups: FxHashMap::default(), memory };
        let mut fresh: Option<Layer> = None;
        for frames in 0..=deadline - pass.first_frame {
            let (mut seen, mut rows, mut places) = (FxHashSet::default(), Vec::new(), Vec::new());
            let sources = fresh.iter().flat_map(Layer::groups).flat_map(|(group, _)| &forward.node(&group).sources);
            for group in sources.copied().chain(forward.goals().filter(|_| frames == 0)).filter(|it| seen.insert(*it)) {
                let (first, marked) = (rows.len(), backward.groups.get(&group));
                let unmarked = |(class, all): (u16, XSet)| {
                    Some((class, all & !marked.map_or(XSet::EMPTY, |marked| marked.by(frames, class))))
                        .filter(|(_, positions)| !positions.is_empty())
                };
                rows.extend(forward.node(&group).reached.rows_by(deadline - frames).filter_map(unmarked));
                places.extend((rows.len() > first).then_some((group, first..rows.len())));
            }
            let groups: Vec<_> = places.into_iter().map(|(group, place)| (group, &rows[place])).collect();
            let layer = pass.leading_to(&groups, fresh.as_ref()).await?;
            for (group, rows) in layer.groups() {
                let history = backward.groups.entry(group).or_default();
                let bytes: usize = rows.iter().map(|&(class, positions)| history.add(frames, class, positions)).sum();
                backward.memory.add(bytes + size_of::<(Group, History)>());
                let disturbed = forward.node(&group).disturbed_on.map_or(u32::MAX, |frame| frame + frames);
                backward.disturbed = backward.disturbed.min(disturbed);
            }
            fresh = Some(layer);
        }
        Ok(Earliest::On(soonest, backward))
    }

    /// The positions of a group from which a player at any speed may be within `frames` of the goal.
    #[inline]
    pub(super) fn within(&self, group: &Group, frames: u32) -> XSet {
        let rows = self.groups.get(group).into_iter().flat_map(|history| history.rows_by(frames));
        rows.fold(XSet::EMPTY, |all, (_, positions)| all | positions)
    }
}
