//! What the game keeps in its folder of saves: settings, unlocks, and the two saved games.

use super::story::Story;
use crate::base::geometry::{Point, RoomPos};
use crate::game::physics::{Glitchrunner, Physics, Switch};

/// The game's numbers for what can be unlocked.
pub(crate) mod unlock {
    /// Each of the first six is for finishing the level of the trial with that number.
    pub const GAME_COMPLETE: u8 = 5;
    pub const SECOND_INTERMISSION_COMPLETE: u8 = 7;
    pub const SECRET_LAB: u8 = 8;
    pub const FIRST_TRIAL: u8 = 9;
    pub const INTERMISSIONS: u8 = 16;
    pub const NO_DEATH_MODE: u8 = 17;
    pub const FLIP_MODE: u8 = 18;
}

/// A set of [`unlock`]s.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Unlocks(pub u32);

impl Unlocks {
    pub fn has(self, unlock: u8) -> bool {
        self.0 >> unlock & 1 != 0
    }

    pub fn add(&mut self, unlock: u8) {
        self.0 |= 1 << unlock;
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Settings {
    pub skips_loading: bool,
    pub has_chosen_language: bool,
    pub flip_mode: bool,
    pub glitchrunner: Option<Glitchrunner>,
    /// Each setting that changes play and is not modelled, with the file that holds it.
    pub unmodelled: Vec<(&'static str, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Save {
    pub room: RoomPos,
    pub at: Point,
    pub flipped: bool,
    pub faces_right: bool,
    /// The checkpoint that is lit.
    pub checkpoint: i32,
    pub in_final_level: bool,
    pub story: Story,
}

/// The default is a fresh install.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Install {
    /// As 2.2 reads them, and as later versions do, which have a second file for them.
    pub settings: [Settings; 2],
    pub unlocked: Unlocks,
    /// The unlocks that the player has been told of.
    pub announced: Unlocks,
    pub most_trinkets: u8,
    /// How many trials have been finished with one of the two best ranks.
    pub good_ranks: u8,
    pub quick_save: Option<Save>,
    pub teleporter_save: Option<Save>,
}

impl Install {
    pub fn settings(&self, physics: Physics) -> &Settings {
        &self.settings[usize::from(physics.has(Switch::SettingsHaveAFile))]
    }

    pub fn has_save(&self) -> bool {
        self.quick_save.is_some() || self.teleporter_save.is_some()
    }

    /// Whether the play menu has anything to offer besides a new game.
    pub fn has_modes(&self) -> bool {
        (unlock::SECRET_LAB..unlock::FIRST_TRIAL + 6)
            .chain(unlock::INTERMISSIONS..=unlock::FLIP_MODE)
            .any(|mode| self.unlocked.has(mode))
    }

    /// A run ends with the credits, so it cannot unlock Flip Mode by finishing the game.
    pub fn may_play_flip_mode(&self) -> bool {
        self.unlocked.has(unlock::FLIP_MODE) || self.unlocked.has(unlock::GAME_COMPLETE)
    }

    /// Unlocks the next of the modes that have been earned, and says whether there was any to announce.
    pub fn announce(&mut self) -> bool {
        let is_earned = |trial: &u8| self.unlocked.has(*trial) && self.most_trinkets >= 3 * (trial + 1);
        let trials: Vec<u8> = (0..6).filter(is_earned).map(|trial| unlock::FIRST_TRIAL + trial).collect();
        let if_earned = |is_earned: bool, mode| if is_earned { vec![mode] } else { Vec::new() };
        let notices = [
            trials,
            if_earned(self.good_ranks >= 4, unlock::NO_DEATH_MODE),
            if_earned(self.unlocked.has(unlock::GAME_COMPLETE), unlock::FLIP_MODE),
            if_earned(self.unlocked.has(unlock::SECOND_INTERMISSION_COMPLETE), unlock::INTERMISSIONS),
        ];
        let notice = notices.into_iter().find(|modes| modes.iter().any(|mode| !self.announced.has(*mode)));
        for &mode in notice.iter().flatten() {
            self.unlocked.add(mode);
            self.announced.add(mode);
        }
        notice.is_some()
    }
}
