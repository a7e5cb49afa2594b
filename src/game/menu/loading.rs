//! The loading screen, which loads nothing.

use super::state::Screen;
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::physics::Switch;

const FRAMES: u8 = 139;

impl FrameUpdate<'_> {
    pub(super) fn play_loading(&mut self, shown: u8, keys: Keys) {
        let is_skipped = super::Presses::of(keys).action && self.physics.has(Switch::LoadingCanBeSkipped);
        self.player.holds_flip |= is_skipped;
        self.world.progress.menus.screen =
            if is_skipped || shown + 1 == FRAMES { Screen::Title } else { Screen::Loading(shown + 1) };
    }
}
