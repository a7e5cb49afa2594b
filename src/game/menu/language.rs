//! The list of languages, which 2.4 shows in place of the loading screen until one has been chosen.

use super::Presses;
use super::state::Screen;
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::step::Event;

impl FrameUpdate<'_> {
    /// Left and right both go to the other of its two columns.
    pub(super) fn play_language(&mut self, row: i8, is_across: bool, keys: Keys) {
        let (sideways, upright) = (keys.without(Keys::UP | Keys::DOWN), keys.without(Keys::LEFT | Keys::RIGHT));
        let (crosses, Presses { step, action }) = (Presses::of(sideways).step != 0, Presses::of(upright));
        let is_any_down = crosses || step != 0 || action || keys.has(Keys::ESCAPE);
        self.player.holds_flip &= is_any_down;
        if self.player.holds_flip {
            return;
        }
        self.player.holds_flip = is_any_down || keys.has(Keys::ENTER);
        if keys.has(Keys::ESCAPE) {
            return;
        }
        let (row, is_across) = if crosses { (row, !is_across) } else { (row.saturating_add(step), is_across) };
        self.world.progress.menus.screen = if action { Screen::Title } else { Screen::Language { row, is_across } };
        if action && (row != 0 || is_across) {
            self.step.event = Some(Event::Menu("a change of language"));
        }
    }
}
