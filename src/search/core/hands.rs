//! What a person can press, and which presses are worth trying.
//!
//! Leaving a press out is sound only where another one leads to a state that can do all the same things.

use serde::Serialize;

use crate::game::keys::Keys;
use crate::game::player::Player;

/// Limits on the keys of a route.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Hands {
    /// Every combination of keys lasts at least this many frames. The last may be cut short by the goal.
    pub min_hold: u8,
    pub max_changes: Option<u8>,
    pub no_left_right: bool,
}

/// The keys that are down, as far as the limits care.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct HeldKeys {
    pub keys: Keys,
    /// 0 before the first frame.
    pub frames: u8,
}

impl Hands {
    pub(crate) fn have_memory(&self) -> bool {
        self.min_hold > 1 || self.max_changes.is_some()
    }

    /// What is held, and the count of changes, after pressing `keys`. `None` if the limits forbid it.
    #[inline]
    pub(crate) fn press(&self, held: HeldKeys, changes: u8, keys: Keys) -> Option<(HeldKeys, u8)> {
        if self.no_left_right && keys.has(Keys::LEFT | Keys::RIGHT) {
            None
        } else if !self.have_memory() {
            Some((held, changes))
        } else if held.frames == 0 || keys == held.keys {
            Some((HeldKeys { keys, frames: held.frames.saturating_add(1).min(self.min_hold.max(1)) }, changes))
        } else if held.frames < self.min_hold || self.max_changes == Some(changes) {
            None
        } else {
            Some((HeldKeys { keys, frames: 1 }, changes + u8::from(self.max_changes.is_some())))
        }
    }

    pub(crate) fn held_after(&self, opening: &[Keys]) -> HeldKeys {
        let last_run = opening.chunk_by(|a, b| a == b).next_back().filter(|_| self.have_memory());
        last_run.map_or(HeldKeys::default(), |run| HeldKeys {
            keys: run[0],
            frames: run.len().min(self.min_hold.max(1).into()) as u8,
        })
    }
}

/// The keys that can make a difference to the player's own body on this frame. A fresh press flips on any frame on
/// which a held one would, so flip is pressed only when it acts at once.
#[inline]
pub(crate) fn keys_that_act(player: &Player, allows_deaths: bool) -> Keys {
    let only_if = |holds: bool, keys: Keys| if holds { keys } else { Keys::NONE };
    only_if(player.has_control(), Keys::LEFT | Keys::RIGHT)
        | only_if(player.can_flip() && (!player.holds_flip || player.flip_buffer > 0), Keys::FLIP)
        | only_if(allows_deaths && !player.is_dead(), Keys::KILL)
}

/// Every combination of some of `keys`.
#[inline]
pub(crate) fn combinations(keys: Keys) -> impl Iterator<Item = Keys> {
    (0..=keys.bits()).map(Keys::from_bits).filter(move |&some| keys.has(some))
}

/// The cost to a person of going from one frame's keys to the next's. Left with right is awkward, and seldom needed.
#[inline]
pub(crate) fn effort(before: Keys, keys: Keys) -> u8 {
    u8::from(before != keys) * (1 + u8::from(keys.has(Keys::LEFT | Keys::RIGHT)))
}
