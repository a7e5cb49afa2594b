//! What a player has gained so far, and what else of the story decides where they can go.

use crate::game::Rules;
use crate::game::progress::Numbers;
use crate::game::world::{EntityState, World};

/// The game has a hundred flags. The bits past them stand for rooms whose wrapping a script has changed.
const FLAGS: usize = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Haul {
    pub crew: u128,
    pub trinkets: u128,
    pub flags: u128,
}

/// The parts of progress that a level's scripts ask about or change, and so the parts that make another haul.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stakes {
    pub trinkets: bool,
    pub flags: Numbers,
    /// Rooms, by their places on the map.
    pub rewrapped: Vec<i32>,
}

pub(super) fn bits(Numbers([low, high]): Numbers) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

impl Stakes {
    pub(super) fn haul(&self, rules: &Rules, world: &World) -> Haul {
        let (progress, level) = (&world.progress, &rules.level);
        let rooms = (FLAGS..u128::BITS as usize).zip(&self.rewrapped);
        let changed = rooms.filter(|(_, room)| progress.wrap_of(level, **room) != level.wrap_at(**room));
        Haul {
            crew: bits(progress.crewmates.taken),
            trinkets: if self.trinkets { bits(progress.trinkets.taken) } else { 0 },
            flags: changed.fold(bits(progress.flags) & bits(self.flags), |flags, (bit, _)| flags | 1 << bit),
        }
    }
}

impl Haul {
    pub fn holds(self, other: Self) -> bool {
        (other.crew & !self.crew) | (other.trinkets & !self.trinkets) | (other.flags & !self.flags) == 0
    }

    /// Crewmates end the level, so they count double.
    pub fn size(self) -> u32 {
        2 * self.crew.count_ones() + self.trinkets.count_ones() + self.flags.count_ones()
    }
}

/// Tells apart the forms that scripts can give one stage: what they have destroyed, and how it wraps.
pub(super) fn variant(rules: &Rules, world: &World) -> u32 {
    let has_own_wraps = !rules.stage(world.scene.stage).has_warp_lines;
    let wraps = u32::from(has_own_wraps && world.scene.wraps_x) + 2 * u32::from(has_own_wraps && world.scene.wraps_y);
    let weight = |state| match state {
        EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_) => 1 << 2,
        EntityState::Item { .. } => 1 << 9,
        EntityState::Platform(_) => 1 << 16,
        EntityState::DisappearingPlatform(_) => 1 << 23,
        _ => 0,
    };
    world.entities.iter().fold(wraps, |sum, entity| sum.wrapping_add(weight(entity.state)))
}

/// Whether a script or a cutscene has control, or is about to.
#[inline]
pub(crate) fn is_held(world: &World) -> bool {
    let (script, cutscene) = (&world.progress.script, &world.progress.cutscene);
    world.progress.is_eventful
        && (script.is_running
            || script.is_queued
            || cutscene.takes_control
            || cutscene.awaits_press
            || cutscene.is_frozen)
}
