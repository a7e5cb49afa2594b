//! The state of the main game's story, which decides how some rooms are built.

use std::collections::BTreeSet;

/// The trials by the game's numbers.
pub(crate) const TIME_TRIALS: [(&str, i32); 6] =
    [("station1", 0), ("lab", 1), ("tower", 2), ("station2", 3), ("warp", 4), ("final", 5)];
/// The crew by the game's numbers.
pub(crate) const CREW: [(&str, i32); 5] =
    [("violet", 1), ("vitellary", 2), ("vermilion", 3), ("verdigris", 4), ("victoria", 5)];

/// The default is a fresh game.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Story {
    pub time_trial: Option<i32>,
    pub no_death_mode: bool,
    pub flags: BTreeSet<i32>,
    pub rescued: BTreeSet<i32>,
    /// Trinkets that are already collected, by number.
    pub collected: BTreeSet<i32>,
    /// The look of the ship and the secret lab's entrance late in the game.
    pub alt_state: i32,
    pub final_stretch: bool,
}
