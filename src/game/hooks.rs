//! Lets a caller watch a frame, or relax it.

use super::player::Player;
use super::story::interference::{Interference, Steering};
use super::world::World;
use crate::base::geometry::Rect;

/// The defaults are the game.
pub(crate) trait Hooks {
    /// False where every method is the default, so that a frame need not call them.
    #[inline]
    fn are_used(&self) -> bool {
        true
    }

    /// The sideways speed to move by, given what keys and friction made of it.
    #[inline]
    fn pace(&mut self, vx: f32) -> f32 {
        vx
    }

    /// The story has had its say over the keys. On any other frame they are free.
    #[inline]
    fn note_steering(&mut self, _steering: Steering) {}

    /// A script or a cutscene is about to do something.
    #[inline]
    fn note_interference(&mut self, _interference: Interference) {}

    /// The player's cell for this frame has just been chosen.
    #[inline]
    fn note_look(&mut self, _player: &Player) {}

    /// Whether an enemy kills, given the test for any one of the player's cells.
    #[inline]
    fn is_hit(&mut self, cell: u16, kills: impl Fn(u16) -> bool) -> bool
    where
        Self: Sized,
    {
        kills(cell)
    }

    /// On a frame with no player: a platform would have pushed one who touched this area.
    #[inline]
    fn note_push(&mut self, _area: Rect) {}

    /// On such a frame, for each block in order: how it would have carried one who stood on it or hung from it.
    #[inline]
    fn note_carry(&mut self, _block: Rect, _speed: Option<i32>) {}

    /// Something is in the way of a carry, so the player's own speed decides what happens.
    #[inline]
    fn carry_was_blocked(&mut self) {}

    /// Everything else has moved, and the player's own move comes next.
    #[inline]
    fn before_move(&mut self, _world: &World, _player: &Player) {}

    /// Everything has moved, and touches are about to be tested.
    #[inline]
    fn before_contact(&mut self, _world: &World, _player: &Player, _cell: u16) {}
}

impl Hooks for () {
    #[inline]
    fn are_used(&self) -> bool {
        false
    }
}

/// Hooks of any type. A frame holds them so, and is then compiled once and not once for each type.
pub(super) trait AnyHooks: Hooks {
    fn judge_hit(&mut self, cell: u16, kills: &dyn Fn(u16) -> bool) -> bool;
}

impl<H: Hooks> AnyHooks for H {
    fn judge_hit(&mut self, cell: u16, kills: &dyn Fn(u16) -> bool) -> bool {
        self.is_hit(cell, kills)
    }
}
