//! What a player has gained so far, and what else of the story decides where they can go.

use crate::game::world::World;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Haul {
    pub crew: u128,
    pub trinkets: u128,
    pub flags: u128,
}

impl Haul {
    /// The part that `mask` holds.
    pub fn within(self, mask: Self) -> Self {
        Self { crew: self.crew & mask.crew, trinkets: self.trinkets & mask.trinkets, flags: self.flags & mask.flags }
    }

    pub fn holds(self, other: Self) -> bool {
        other.within(self) == other
    }

    /// Crewmates end the level, so they count double.
    pub fn size(self) -> u32 {
        2 * self.crew.count_ones() + self.trinkets.count_ones() + self.flags.count_ones()
    }
}

/// Tells apart the forms that scripts can give one stage.
pub(super) fn variant(_world: &World) -> u32 {
    0
}
