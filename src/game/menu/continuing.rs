//! The quickest keys for saving, quitting and continuing, with which runners cut a cutscene short.

use super::map::{PAUSE_QUIT, SAVE_TAB};
use super::state::{Map, Menu, Page, Screen};
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::story::screen::Fade;
use crate::game::world::World;

impl LoadedLevel {
    /// Whether Enter opens the map even in a cutscene, and a game that is saved there can be continued.
    pub fn can_quit_a_cutscene(&self, World { progress, .. }: &World) -> bool {
        progress.can_be_continued() && self.physics.has(Switch::EnterWorksInCutscenes)
    }
}

/// The next keys on the way from the map, through a quick save and the title screen, into that save.
pub(crate) fn keys_to_continue(World { progress, .. }: &World, player: &Player) -> Keys {
    let (next_and_choose, session) = (Keys::RIGHT | Keys::FLIP, progress.menus.session.as_deref());
    let choose = |is_there: bool| if is_there { Keys::FLIP } else { Keys::LEFT };
    match (progress.menus.screen, session.map(|session| session.menu)) {
        _ if player.holds_flip => Keys::NONE,
        (Screen::Map(Map { page, cursor, has_saved, leaves_in: None, .. }), _) => match page {
            Page::Tabs if has_saved => Keys::ESCAPE,
            Page::Tabs => choose(cursor == SAVE_TAB),
            Page::Pause => choose(cursor == PAUSE_QUIT),
            Page::Quit | Page::LeaveGravitron => next_and_choose,
        },
        _ if progress.cutscene.fade != Fade::Clear => Keys::NONE,
        (Screen::Title, Some((Menu::Continue, _))) => next_and_choose,
        (Screen::Title, Some((_, cursor))) => choose(cursor == 0),
        _ => Keys::NONE,
    }
}
