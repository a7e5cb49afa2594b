//! The positions of one group that had been found by each step of a search at the coarsest detail.

use smallvec::SmallVec;

use super::sideways::COARSEST_CLASSES;
use crate::search::core::xset::XSet;

#[derive(Default)]
pub(super) struct History {
    /// A step, a class, and all of that class's positions so far. Most groups are found on one step only.
    entries: SmallVec<[(u32, u16, XSet); 1]>,
    /// A bit for each class that has any. Outside a cutscene that is only the first.
    classes: u8,
}

impl History {
    #[inline]
    pub fn by(&self, step: u32, class: u16) -> XSet {
        let entry = self.entries.iter().rfind(|entry| entry.0 <= step && entry.1 == class);
        entry.map_or(XSet::EMPTY, |(.., positions)| *positions)
    }

    /// The same for each class that has any, in order.
    #[inline]
    pub fn rows_by(&self, step: u32) -> impl Iterator<Item = (u16, XSet)> + '_ {
        let classes = (0..COARSEST_CLASSES as u16).filter(|class| self.classes >> class & 1 != 0);
        classes.map(move |class| (class, self.by(step, class))).filter(|(_, positions)| !positions.is_empty())
    }

    /// Returns about the bytes that it took.
    #[inline]
    pub fn add(&mut self, step: u32, class: u16, new: XSet) -> usize {
        let (mut place, mut has_entry) = (self.entries.len(), false);
        for entry in self.entries.iter_mut().rev().take_while(|entry| entry.0 >= step) {
            place -= 1;
            if entry.1 == class {
                (entry.2, has_entry) = (entry.2 | new, entry.0 == step);
            }
        }
        if has_entry {
            return 0;
        }
        self.entries.insert(place, (step, class, self.by(step, class) | new));
        self.classes |= 1 << class;
        2 * size_of::<(u32, u16, XSet)>() * usize::from(self.entries.spilled())
    }
}
