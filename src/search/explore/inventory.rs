//! What a player has gained that may open a way: crewmates, trinkets and flags.

use crate::game::level::Level;
use crate::game::progress::{Numbers, Progress};

/// The game has a hundred flags. The bits past them stand for rooms whose wrapping a script has changed.
const FLAGS: usize = 100;

/// Sets of numbers, as bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inventory {
    pub crew: u128,
    pub trinkets: u128,
    pub flags: u128,
}

/// The parts of progress that a level's scripts ask about or change. Only those go into an [`Inventory`].
#[derive(Debug, Clone, Default)]
pub(crate) struct RelevantFlags {
    pub trinkets: bool,
    pub flags: Numbers,
    /// The flags that a script turns off. Either state of one may be what opens a way.
    pub turned_off: Numbers,
    /// Rooms, by their places on the map.
    pub rewrapped: Vec<i32>,
}

pub(super) fn bits(Numbers([low, high]): Numbers) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// The numbers in a set, lowest first.
pub(super) fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}

impl RelevantFlags {
    /// For a search that has not read the scripts. The main game's trinkets and flags open no way that matters.
    pub(super) fn assumed(level: &Level) -> Self {
        let flags = (0..FLAGS as i32).filter(|_| !level.has_story).collect();
        Self { trinkets: !level.has_story, flags, ..Self::default() }
    }

    #[inline]
    pub fn inventory(&self, level: &Level, progress: &Progress) -> Inventory {
        let rooms = (FLAGS..u128::BITS as usize).zip(&self.rewrapped);
        let changed = rooms.filter(|(_, room)| progress.wrap_of(level, **room) != level.wrap_at(**room));
        Inventory {
            crew: bits(progress.crewmates.taken),
            trinkets: if self.trinkets { bits(progress.trinkets.taken) } else { 0 },
            flags: changed.fold(bits(progress.flags) & bits(self.flags), |flags, (bit, _)| flags | 1 << bit),
        }
    }

    /// Whether one inventory opens every way that another does.
    pub(super) fn holds(&self, one: Inventory, other: Inventory) -> bool {
        let flags = other.flags & !one.flags | one.flags & !other.flags & bits(self.turned_off);
        (other.crew & !one.crew) | (other.trinkets & !one.trinkets) | flags == 0
    }

    /// Crewmates end the level, so they count double.
    pub(super) fn size(&self, Inventory { crew, trinkets, flags }: Inventory) -> u32 {
        2 * crew.count_ones() + trinkets.count_ones() + (flags & !bits(self.turned_off)).count_ones()
    }
}

#[test]
fn a_flag_that_scripts_turn_off_makes_no_inventory_the_larger() {
    let relevant = RelevantFlags { turned_off: Numbers([0b10, 0]), ..RelevantFlags::default() };
    let [none, kept, turned_off] = [0b00, 0b01, 0b10].map(|flags| Inventory { flags, ..Inventory::default() });
    assert!(relevant.holds(kept, none) && relevant.size(kept) > relevant.size(none));
    assert!(!relevant.holds(turned_off, none) && relevant.size(turned_off) == relevant.size(none));
}
