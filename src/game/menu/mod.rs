//! The screens around the game, a file to each: [`loading`], [`language`], the [`title`] screen with its menus, and the
//! [`map`] with the pause screens. [`saving`] and [`starting`] lead from one game to the next.
//!
//! From 2.3 on, the game reads its keys before it draws a menu and after it draws a room. A frame is one picture, so
//! there is a frame on the way into a game that reads no keys, and one on the way out that reads them twice.

pub(crate) mod continuing;
mod language;
mod loading;
mod map;
pub(super) mod saving;
mod starting;
pub(crate) mod state;
mod title;

use self::state::Screen;
use super::frame::FrameUpdate;
use super::keys::Keys;
use super::physics::Switch;

/// What the keys mean in a menu.
#[derive(Clone, Copy)]
struct Presses {
    /// How far the cursor moves.
    step: i8,
    action: bool,
}

impl Presses {
    fn of(keys: Keys) -> Self {
        let is_down = |a, b| keys.has_any(a | b);
        Self {
            step: if is_down(Keys::LEFT, Keys::UP) { -1 } else { is_down(Keys::RIGHT, Keys::DOWN).into() },
            action: keys.has(Keys::FLIP) && (keys.has(Keys::ACTION_TOO) || !is_down(Keys::UP, Keys::DOWN)),
        }
    }

    fn any(self) -> bool {
        self.step != 0 || self.action
    }
}

impl FrameUpdate<'_> {
    /// A frame on which a menu covers the game, and nothing in the room moves.
    #[cold]
    pub(super) fn play_menu(&mut self, keys: Keys) {
        let cutscene = &self.world.progress.cutscene;
        (self.step.cell, self.step.holds_cell, self.push) = (cutscene.cell, true, cutscene.push.into());
        match self.world.progress.menus.screen {
            Screen::Game => self.play_teleporter_map(keys),
            Screen::Loading(frames) => self.play_loading(frames, keys),
            Screen::Language { row, is_across } => self.play_language(row, is_across, keys),
            Screen::Title => self.play_title(keys),
            Screen::FirstPicture => return self.world.progress.menus.screen = Screen::Game,
            Screen::Map(map) => self.play_map(map, keys),
        }
        self.end_directed_frame(keys);
        self.reach_title_if_due(keys);
    }

    /// Ends a frame on which the game was quit.
    pub(super) fn reach_title_if_due(&mut self, keys: Keys) {
        if std::mem::take(&mut self.has_quit) && self.physics.has(Switch::KeysReadLate) {
            self.play_title(keys);
            self.end_directed_frame(keys);
        }
    }
}
