//! Which screen shows, and what lasts from one game to the next.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::game::level::install::Install;
use crate::game::level::start::Opening;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Menus {
    pub screen: Screen,
    /// Only a run from power-on has one. It seldom changes, so states share it.
    pub session: Option<Arc<Session>>,
    /// A trial was left while it was about to restart, so the next one restarts once the screen is black.
    pub owes_restart: bool,
}

// A search hashes every world that it meets, and the saves seldom tell two apart.
impl Hash for Menus {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.screen.hash(state);
    }
}

impl Menus {
    pub fn session_mut(&mut self) -> Option<&mut Session> {
        self.session.as_mut().map(Arc::make_mut)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    #[default]
    Game,
    /// The frames for which it has shown.
    Loading(u8),
    /// Where the cursor is, from the language that it began on.
    Language {
        row: i8,
        is_across: bool,
    },
    Title,
    /// A game has started, and is drawn once before it reads a key.
    FirstPicture,
    Map(Map),
}

/// The screen that slides in over the game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Map {
    pub page: Page,
    pub cursor: i8,
    /// How far it has yet to slide.
    pub offset: u8,
    pub has_saved: bool,
    /// It was opened over a map of teleporters that a script was showing.
    pub is_over_script: bool,
    /// Frames until the page is left, once that has been chosen.
    pub leaves_in: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Page {
    /// The map, the crew, the statistics and saving.
    Tabs,
    /// Return, options and quit.
    Pause,
    /// Each of these two asks no or yes.
    Quit,
    LeaveGravitron,
}

/// One run of the program.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Session {
    /// The folder of saves, as the game would have left it by now.
    pub install: Install,
    pub flip_mode: bool,
    /// The menu of the title screen, and the place of its cursor.
    pub menu: (Menu, i8),
    /// The menus that led there.
    pub way_back: Vec<(Menu, i8)>,
    /// What starts once the screen is black.
    pub chosen: Option<Mode>,
    pub has_played: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Menu {
    /// The game's name, and a prompt for the action key.
    #[default]
    Logo,
    Main,
    Quit,
    Play,
    /// News of an unlock, in place of the play menu.
    Notice,
    Continue,
    NewGame,
    Modes,
    Trials,
    Intermissions,
    /// Who comes along, in the first intermission or the second.
    Companions {
        is_first: bool,
    },
    NoDeathMode,
}

/// What the title screen can start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Fresh(Opening),
    NoDeathModeWithoutCutscenes,
    QuickSave,
    TeleporterSave,
}
