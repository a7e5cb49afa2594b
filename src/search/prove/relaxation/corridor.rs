//! For each frame, the relaxed states that can still arrive by a deadline.

use super::backward::BackwardPass;
use super::forward::ForwardPass;
use super::layer::{DEAD_X, Group, Layer, in_any_class, positions};
use super::sideways::{Automaton, Detail};
use crate::game::player::Player;
use crate::search::core::budget::Lease;
use crate::search::core::xset::XSet;

pub(crate) struct Corridor<'a> {
    pub first_frame: u32,
    pub deadline: u32,
    states: States<'a>,
}

enum States<'a> {
    Coarse(&'a BackwardPass),
    /// Some route in time has a disturbed frame, after which a real state may be one that the forward pass never met.
    Partial(&'a BackwardPass, &'a ForwardPass),
    Fine {
        detail: Detail,
        layers: Vec<Layer>,
        _memory: Lease,
    },
}

impl<'a> Corridor<'a> {
    /// `None` if the backward pass, which must come from this forward one, does not serve this deadline.
    pub fn coarse(
        backward: &'a BackwardPass,
        forward: &'a ForwardPass,
        first_frame: u32,
        deadline: u32,
    ) -> Option<Self> {
        let states =
            if deadline < backward.disturbed { States::Coarse(backward) } else { States::Partial(backward, forward) };
        (deadline <= backward.deadline).then_some(Self { first_frame, deadline, states })
    }

    /// Whether it holds every real state that can arrive in time, as the guide of a finer pass must.
    pub fn is_whole(&self) -> bool {
        !matches!(self.states, States::Partial(..))
    }

    pub(super) fn fine(detail: Detail, [first_frame, deadline]: [u32; 2], layers: Vec<Layer>, memory: Lease) -> Self {
        memory.set(layers.iter().map(Layer::bytes).sum());
        Self { first_frame, deadline, states: States::Fine { detail, layers, _memory: memory } }
    }

    /// Its positions in a group after a frame, for one class of its own detail or for any.
    #[inline]
    pub(super) fn positions(&self, frame: u32, group: &Group, class: Option<u16>) -> XSet {
        match &self.states {
            States::Coarse(backward) | States::Partial(backward, _) => {
                self.deadline.checked_sub(frame).map_or(XSet::EMPTY, |it| backward.within(group, it))
            }
            States::Fine { layers, .. } => {
                let rows = layers.get((frame - self.first_frame) as usize).and_then(|layer| layer.get(group));
                rows.map_or(XSet::EMPTY, |rows| class.map_or_else(|| in_any_class(rows), |it| positions(rows, it)))
            }
        }
    }

    pub(super) fn has_classes(&self) -> bool {
        matches!(self.states, States::Fine { .. })
    }

    /// Whether a real state after this frame may still arrive in time. It has no group if no pass met its world.
    #[inline]
    pub fn admits(&self, frame: u32, group: Option<Group>, player: &Player, is_frozen: bool) -> bool {
        let Some(group) = group else { return !self.is_whole() };
        let x = if player.is_dead() { DEAD_X } else { player.at.x };
        let class = match self.states {
            States::Partial(_, forward) if !forward.by(frame, &group).contains(x) => return true,
            States::Coarse(_) | States::Partial(..) => None,
            States::Fine { detail, .. } => Automaton::at(detail).of(player, is_frozen),
        };
        self.positions(frame, &group, class).contains(x)
    }
}
