//! The progress that a run begins with, as flags or a saved game give it.

use std::collections::BTreeSet;

/// The trials by the game's numbers.
pub(crate) const TIME_TRIALS: [(&str, i32); 6] =
    [("station1", 0), ("lab", 1), ("tower", 2), ("station2", 3), ("warp", 4), ("final", 5)];
/// The crew by the game's numbers.
pub(crate) const CREW: [(&str, i32); 5] =
    [("violet", 1), ("vitellary", 2), ("vermilion", 3), ("verdigris", 4), ("victoria", 5)];

/// The default is a fresh game.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Story {
    pub time_trial: Option<i32>,
    pub no_death_mode: bool,
    pub skips_cutscenes: bool,
    pub flags: BTreeSet<i32>,
    pub rescued: BTreeSet<i32>,
    /// Trinkets that are already collected, by number.
    pub collected: BTreeSet<i32>,
    /// The look of the ship and the secret lab's entrance late in the game.
    pub alt_state: i32,
    pub final_stretch: bool,
    /// A custom level's crewmates who are already rescued, by number.
    pub crewmates: BTreeSet<i32>,
    /// The rooms that have been seen, each as its column and 20 for each row.
    pub explored: BTreeSet<i32>,
    pub last_saved: i32,
    /// The game's number for who comes along, or 0.
    pub companion: i32,
    /// In the first intermission, how many rooms the companion has passed.
    pub escorted: Option<i32>,
    /// The script that the next teleport leads to.
    pub teleport_script: String,
}

impl Story {
    /// Whether it is a fresh game, in some mode that the title screen offers.
    pub fn is_only_a_mode(&self) -> bool {
        let Self { time_trial, no_death_mode, skips_cutscenes, .. } = *self;
        *self == Self { time_trial, no_death_mode, skips_cutscenes, ..Self::default() }
    }

    /// Adds what a saved game holds.
    pub fn load(&mut self, save: Self) {
        let both = |own: &BTreeSet<i32>, saved: &BTreeSet<i32>| own | saved;
        *self = Self {
            time_trial: self.time_trial,
            no_death_mode: self.no_death_mode,
            skips_cutscenes: self.skips_cutscenes,
            alt_state: self.alt_state,
            flags: both(&self.flags, &save.flags),
            rescued: both(&self.rescued, &save.rescued),
            collected: both(&self.collected, &save.collected),
            final_stretch: self.final_stretch || save.final_stretch,
            ..save
        };
    }
}
