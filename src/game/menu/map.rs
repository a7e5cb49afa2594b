//! The screen that slides in over the game: the map with its tabs, the pause screen, and the questions about leaving.

use super::Presses;
use super::saving::Slot;
use super::state::{Map, Menu, Page, Screen};
use crate::base::geometry::{Point, RoomPos};
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::step::Event;
use crate::game::story::cutscenes::{LEAVE_GRAVITRON, QUIT, TELEPORT};
use crate::game::story::screen::Fade;
use crate::game::story::state::TeleporterMap;
use crate::game::story::teleporter::{MAP_SPEED, SHIP};
use crate::game::world::Respawn;

const CREW_TAB: i8 = 1;
pub(super) const SAVE_TAB: i8 = 3;
const YES: i8 = 1;
pub(super) const PAUSE_QUIT: i8 = 2;
/// The frames between a yes and leaving, which is one more than the fade takes.
const LEAVING_FRAMES: u8 = 19;
/// The flag that says that the game is beaten, after which the crew's tab leads to the ship.
const GAME_BEATEN: i32 = 67;
const GRAVITRON_DOOR: (RoomPos, Point) = (RoomPos::new(19, 7), Point::new(132, 137));

impl Map {
    fn turn_to(&mut self, page: Page, cursor: i8) {
        (self.page, self.cursor) = (page, cursor);
    }
}

impl FrameUpdate<'_> {
    /// A run plays on behind the event that this raises, and a search does not. From power-on, a search is given
    /// inputs that pass through menus, so there is no event.
    pub(in crate::game) fn open_map(&mut self, page: Page) {
        let (is_new, height) = (self.physics.has(Switch::EscapePauses), self.map_height());
        let Progress { teleport, cutscene, script, menus, .. } = &mut self.world.progress;
        // A teleporters' map that is still closing keeps the other menus shut.
        if is_new && teleport.is_map_closing {
            return;
        }
        let below = teleport.map.take().filter(|_| is_new);
        menus.screen = Screen::Map(Map {
            page,
            cursor: if is_new && page == Page::Tabs && script.is_running { SAVE_TAB } else { 0 },
            offset: if below.is_some() { 0 } else { height },
            has_saved: false,
            is_over_script: below.is_some_and(|below| below.choice.is_none()),
            leaves_in: None,
        });
        (teleport.is_map_closing, cutscene.holds_enter) = (false, true);
        self.step.event = self.step.event.or(menus.session.is_none().then_some(Event::MAP_SCREEN));
    }

    pub(super) fn play_map(&mut self, mut map: Map, keys: Keys) {
        let height = self.map_height();
        let Progress { teleport, cutscene, script, .. } = &mut self.world.progress;
        script.pressed = Keys::NONE;
        let returns_to_script = teleport.is_map_closing && map.is_over_script && script.is_running;
        map.offset = match teleport.is_map_closing {
            _ if returns_to_script => map.offset,
            true => map.offset.saturating_add(MAP_SPEED),
            false => map.offset.saturating_sub(MAP_SPEED),
        };
        let has_closed = returns_to_script || (teleport.is_map_closing && map.offset >= height);
        teleport.is_map_closing &= !has_closed;
        cutscene.holds_enter |= has_closed;

        let is_due = map.leaves_in == Some(0);
        map.leaves_in = map.leaves_in.and_then(|frames| frames.checked_sub(1));
        if !self.physics.has(Switch::QuittingIsDirect) {
            self.leave_if_black(&mut map);
        }
        let is_ready = match self.physics.has(Switch::QuittingIsDirect) {
            true => map.leaves_in.is_none(),
            false => !self.physics.has(Switch::EscapePauses) || self.world.progress.cutscene.fade == Fade::Clear,
        };
        let page = map.page;
        if map.offset == 0 && is_ready {
            self.use_map(&mut map, keys);
        } else {
            (self.world.progress.cutscene.holds_enter, self.player.holds_flip) = (true, true);
        }

        let Progress { teleport, menus, .. } = &mut self.world.progress;
        menus.screen = if has_closed || is_due { Screen::Game } else { Screen::Map(map) };
        teleport.map = returns_to_script.then_some(TeleporterMap { offset: map.offset, choice: None });
        teleport.is_map_closing &= returns_to_script || !has_closed;
        match page {
            _ if !is_due => {}
            Page::LeaveGravitron => self.return_to_lab(),
            _ => self.quit_to_title(Menu::Main),
        }
    }

    /// The old way of leaving takes any black screen for a yes. It goes back into the game and gives a cue there, which
    /// a death delays and a change of room can cancel.
    fn leave_if_black(&mut self, map: &mut Map) {
        let is_new = self.physics.has(Switch::EscapePauses);
        let Progress { teleport, cutscene, script, .. } = &mut self.world.progress;
        if cutscene.fade != Fade::Black || (is_new && map.offset > 0) {
            return;
        }
        teleport.is_map_closing = true;
        if is_new {
            map.offset = u8::MAX;
            script.is_running &= map.page == Page::LeaveGravitron;
        }
        self.world.blocks.remove_all();
        self.cue_at_once(if map.page == Page::LeaveGravitron { LEAVE_GRAVITRON } else { QUIT });
    }

    fn use_map(&mut self, map: &mut Map, keys: Keys) {
        let is_new = self.physics.has(Switch::EscapePauses);
        let (mut presses, escapes) = (Presses::of(keys), keys.has(Keys::ESCAPE));
        if !is_new && self.loaded.is_flip_mode(self.world) && !keys.has(Keys::LEFT) && !keys.has(Keys::RIGHT) {
            presses.step = if keys.has(Keys::DOWN) { -1 } else { keys.has(Keys::UP).into() };
        }
        let Progress { teleport, cutscene, script, .. } = &mut self.world.progress;
        let enters = keys.has(Keys::ENTER) || (escapes && !is_new && map.page != Page::Tabs);
        if escapes && if is_new { !cutscene.holds_enter } else { map.page == Page::Tabs } {
            cutscene.holds_enter = true;
            match map.page {
                _ if !is_new => map.turn_to(Page::Quit, 0),
                Page::Tabs | Page::LeaveGravitron => map.turn_to(Page::Pause, 0),
                Page::Quit => map.turn_to(Page::Pause, PAUSE_QUIT),
                Page::Pause => teleport.is_map_closing = true,
            }
        }
        self.player.holds_flip &= presses.any();
        cutscene.holds_enter &= enters || escapes;
        teleport.is_map_closing |= enters && !cutscene.holds_enter && map.page == Page::Tabs;
        if self.player.holds_flip {
            return;
        }
        self.player.holds_flip = presses.any() || enters;
        // A cutscene allows only saving.
        if !(is_new && script.is_running && (map.page, map.cursor) == (Page::Tabs, SAVE_TAB)) {
            map.cursor += presses.step;
        }
        // The cursor comes round only afterwards, so a press that takes it past the end chooses nothing.
        if presses.action {
            self.choose_on_map(map);
        }
        map.cursor = map.cursor.rem_euclid(match map.page {
            Page::Tabs => 4,
            Page::Pause => 3,
            Page::Quit | Page::LeaveGravitron => 2,
        });
    }

    fn choose_on_map(&mut self, map: &mut Map) {
        let is_new = self.physics.has(Switch::EscapePauses);
        let progress = &mut self.world.progress;
        match (map.page, map.cursor) {
            (Page::Tabs, CREW_TAB) => self.warp_to_ship(),
            (Page::Tabs, SAVE_TAB) if !map.has_saved => map.has_saved = self.save_game(Slot::Quick),
            (Page::Quit, 0) if is_new => map.turn_to(Page::Pause, PAUSE_QUIT),
            (Page::Pause | Page::Quit | Page::LeaveGravitron, 0) => progress.teleport.is_map_closing = true,
            (Page::Pause, 1) => self.step.event = Some(Event::Menu("the options")),
            (Page::Pause, PAUSE_QUIT) => map.turn_to(Page::Quit, 0),
            (Page::Quit | Page::LeaveGravitron, YES) if is_new || progress.cutscene.fade == Fade::Clear => {
                if map.page == Page::LeaveGravitron {
                    progress.gravitron.stop();
                } else if !is_new {
                    self.reset_everything();
                }
                self.world.progress.cutscene.fade = Fade::StartingOut;
                map.leaves_in = self.physics.has(Switch::QuittingIsDirect).then_some(LEAVING_FRAMES);
            }
            _ => {}
        }
    }

    fn warp_to_ship(&mut self) {
        let progress = &mut self.world.progress;
        let is_barred =
            if self.physics.has(Switch::EscapePauses) { progress.is_side_mode() } else { progress.in_secret_lab };
        if progress.flags.has(GAME_BEATEN) && !is_barred && self.loaded.level.has_story {
            let Progress { teleport, cutscene, .. } = progress;
            (teleport.is_map_closing, teleport.to, teleport.reach, cutscene.takes_control) = (true, SHIP, None, true);
            self.cue_at_once(TELEPORT);
            self.world.progress.cutscene.is_locked =
                self.physics.has(Switch::ShipWarpIsSure) && self.physics.has(Switch::QuittingIsDirect);
        }
    }

    pub(in crate::game) fn return_to_lab(&mut self) {
        let (room, at) = GRAVITRON_DOOR;
        self.world.progress.cutscene.fade = Fade::StartingIn;
        self.enter(room);
        (self.player.at, self.player.flipped) = (at, false);
        self.set_respawn(Respawn { room, at, flipped: false, facing: self.player.facing, checkpoint: 0 });
        self.note(NoteKind::Story, || "the player leaves the Super Gravitron".into());
    }
}
