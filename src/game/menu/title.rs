//! The title screen, and its menus that start or continue a game.

use super::Presses;
use super::state::{Menu, Mode, Screen, Session};
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::level::install::unlock;
use crate::game::level::start::Opening;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::step::Event;
use crate::game::story::screen::Fade;

/// What one line of a menu does.
#[derive(Clone, Copy)]
enum Choice {
    Open(Menu),
    /// Opens a menu in the place of this one.
    Proceed(Menu),
    Back,
    Start(Mode),
    /// Deletes both saves first.
    StartAgain,
    FlipMode,
    Locked,
    Unmodelled(&'static str),
}

const NEW_GAME: Mode = Mode::Fresh(Opening::NewGame);

impl Session {
    /// `is_new` is for the menus of 2.3 and later.
    fn choices(&self, is_new: bool) -> Vec<Choice> {
        use Choice::{Back, Locked, Open, Proceed, Start, Unmodelled};
        let install = &self.install;
        let needing = |mode, choice| if install.unlocked.has(mode) { choice } else { Locked };
        let (options, exit) = (Unmodelled("the options"), Unmodelled("the end of the program"));
        match self.menu.0 {
            Menu::Logo => vec![Proceed(Menu::Main)],
            Menu::Main => {
                let has_choice = install.has_save() || (is_new && install.has_modes());
                let play = if has_choice { Open(Menu::Play) } else { Start(NEW_GAME) };
                let (levels, credits) = (Unmodelled("the menu of player levels"), Unmodelled("the credits"));
                match is_new {
                    true => vec![play, levels, options, credits, Open(Menu::Quit)],
                    false => vec![play, levels, options, options, credits, exit],
                }
            }
            Menu::Quit => vec![exit, Back],
            Menu::Play => {
                let first = match (&install.teleporter_save, &install.quick_save) {
                    (Some(_), Some(_)) => Open(Menu::Continue),
                    (Some(_), None) => Start(Mode::TeleporterSave),
                    (None, Some(_)) => Start(Mode::QuickSave),
                    (None, None) => Start(NEW_GAME),
                };
                let lab = install.unlocked.has(unlock::SECRET_LAB).then_some(Start(Mode::Fresh(Opening::SecretLab)));
                let again = install.has_save().then_some(Open(Menu::NewGame));
                [Some(first), lab, Some(Open(Menu::Modes)), again, Some(Back)].into_iter().flatten().collect()
            }
            Menu::Notice => vec![Proceed(Menu::Play)],
            Menu::Continue => vec![Start(Mode::TeleporterSave), Start(Mode::QuickSave), Back],
            Menu::NewGame => vec![Choice::StartAgain, Back],
            Menu::Modes => vec![
                Open(Menu::Trials),
                needing(unlock::INTERMISSIONS, Open(Menu::Intermissions)),
                needing(unlock::NO_DEATH_MODE, Open(Menu::NoDeathMode)),
                needing(unlock::FLIP_MODE, Choice::FlipMode),
                Back,
            ],
            Menu::Trials => {
                let trial = |number: u8| {
                    let start = Start(Mode::Fresh(Opening::of_trial(number.into())?));
                    Some(needing(unlock::FIRST_TRIAL + number, start))
                };
                (0..).map_while(trial).chain([Back]).collect()
            }
            Menu::Intermissions => {
                vec![Open(Menu::Companions { is_first: true }), Open(Menu::Companions { is_first: false }), Back]
            }
            Menu::Companions { is_first } => {
                let opening = if is_first { Opening::Intermission1 } else { Opening::Intermission2 };
                Opening::COMPANIONS.iter().map(|&(_, who)| Start(Mode::Fresh(opening(who)))).chain([Back]).collect()
            }
            Menu::NoDeathMode => {
                vec![Start(Mode::NoDeathModeWithoutCutscenes), Start(Mode::Fresh(Opening::NoDeathMode)), Back]
            }
        }
    }

    fn show(&mut self, menu: Menu, cursor: i8) {
        self.menu = (if menu == Menu::Play && self.install.announce() { Menu::Notice } else { menu }, cursor);
    }

    fn open(&mut self, menu: Menu) {
        self.way_back.push(self.menu);
        self.show(menu, 0);
    }

    fn go_back(&mut self, is_new: bool) {
        let from = self.menu.0;
        let Some((menu, cursor)) = self.way_back.pop() else { return };
        match from {
            _ if is_new => self.show(menu, cursor),
            Menu::Quit => self.show(menu, 0),
            Menu::Play => self.begin_at(Menu::Main),
            _ => self.begin_at(Menu::Play),
        }
    }

    /// Shows the main menu or the play menu, as if it had just been opened.
    fn begin_at(&mut self, menu: Menu) {
        self.way_back = if menu == Menu::Main { Vec::new() } else { vec![(Menu::Main, 0)] };
        self.show(menu, 0);
    }

    /// Goes back as far as this menu, or to the main one if the way here did not pass it.
    fn return_to(&mut self, menu: Menu) {
        let mut reached = self.menu;
        while reached.0 != menu
            && let Some(earlier) = self.way_back.pop()
        {
            reached = earlier;
            self.show(earlier.0, earlier.1);
        }
        if self.menu.0 == Menu::Play {
            self.show(Menu::Play, reached.1);
        }
    }
}

impl FrameUpdate<'_> {
    pub(super) fn play_title(&mut self, keys: Keys) {
        let (presses, is_new) = (Presses::of(keys), self.physics.has(Switch::MenusGoBack));
        let progress = &mut self.world.progress;
        let Some(session) = progress.menus.session_mut() else { return };
        let is_any_down = presses.any() || (is_new && keys.has(Keys::ESCAPE));
        self.player.holds_flip &= is_any_down;
        progress.cutscene.holds_enter &= keys.has(Keys::ENTER);
        if progress.cutscene.fade == Fade::Black
            && let Some(mode) = session.chosen.take()
        {
            return self.start_game(mode);
        }
        if self.player.holds_flip || progress.cutscene.fade != Fade::Clear {
            return;
        }
        self.player.holds_flip = is_any_down || keys.has(Keys::ENTER);
        match session.menu.0 {
            _ if !keys.has(Keys::ESCAPE) => {}
            Menu::Logo => {}
            Menu::Main => session.open(Menu::Quit),
            _ if is_new => session.go_back(is_new),
            Menu::Quit => {}
            _ => session.open(Menu::Quit),
        }
        let choices = session.choices(is_new);
        session.menu.1 = match session.menu.1 + presses.step {
            ..0 => choices.len() as i8 - 1,
            cursor => cursor * i8::from((cursor as usize) < choices.len()),
        };
        if !presses.action {
            return;
        }
        match choices[session.menu.1 as usize] {
            Choice::Open(menu) => session.open(menu),
            Choice::Proceed(menu) => session.show(menu, 0),
            Choice::Back => session.go_back(is_new),
            Choice::Start(mode) => session.chosen = Some(mode),
            Choice::StartAgain => {
                (session.install.quick_save, session.install.teleporter_save) = (None, None);
                session.chosen = Some(NEW_GAME);
            }
            Choice::FlipMode => session.flip_mode = !session.flip_mode,
            Choice::Locked => {}
            Choice::Unmodelled(what) => self.step.event = Some(Event::Menu(what)),
        }
        if session.chosen.is_some() {
            progress.cutscene.fade = Fade::StartingOut;
        }
    }

    /// Leaves the game. 2.2 shows `old_menu`, and later versions the menu that suits the mode that was played.
    pub(in crate::game) fn quit_to_title(&mut self, old_menu: Menu) {
        let progress = &mut self.world.progress;
        let Some(session) = progress.menus.session_mut() else {
            self.step.event = Some(Event::Menu("the title screen, which only a run from power-on can reach"));
            return;
        };
        session.install.most_trinkets = progress.most_trinkets;
        if !self.physics.has(Switch::MenusGoBack) {
            session.begin_at(old_menu);
        } else if progress.trial.is_some() {
            session.return_to(Menu::Trials);
        } else if progress.replays_intermission {
            session.return_to(Menu::Intermissions);
        } else if progress.no_death_mode {
            session.return_to(Menu::Modes);
        } else if !session.install.has_save() && !session.install.has_modes() {
            session.begin_at(Menu::Main);
        } else {
            session.return_to(Menu::Play);
            session.menu.1 *= i8::from(progress.in_secret_lab);
        }
        (progress.menus.screen, progress.teleport.map, progress.cutscene.fade) =
            (Screen::Title, None, Fade::StartingIn);
        self.has_quit = true;
        self.note(NoteKind::Story, || "the game is left for the title screen".into());
    }
}
