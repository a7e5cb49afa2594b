//! Lets a caller watch a frame, or relax it.

use super::player::Player;
use super::world::World;

/// The defaults are the game, and compile to nothing.
pub(crate) trait Hooks {
    /// The sideways speed to move by, given what keys and friction made of it.
    #[inline]
    fn pace(&mut self, vx: f32) -> f32 {
        vx
    }

    /// The player's cell for this frame has just been chosen.
    #[inline]
    fn note_look(&mut self, _player: &Player) {}

    /// Whether an enemy kills, given the test for any one of the player's cells.
    #[inline]
    fn is_hit(&mut self, cell: u16, kills: impl Fn(u16) -> bool) -> bool {
        kills(cell)
    }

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

impl Hooks for () {}
