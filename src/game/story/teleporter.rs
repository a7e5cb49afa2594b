//! Teleporters: switching one on, choosing where to go on their map, and arriving.

use super::cutscenes::{GAME_SAVED, TELEPORT, TELEPORT_WITH_COMPANION};
use super::state::TeleporterMap;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::level::room::ROWS;
use crate::game::level::start::Facing;
use crate::game::level::{RAW_ORIGIN, map_index};
use crate::game::menu::saving::Slot;
use crate::game::menu::state::Page;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::script::state::ScriptId;
use crate::game::step::Event;
use crate::game::world::{Entity, EntityState, Respawn, Teleporter, TeleporterCall};

/// Where the player appears, and the reach of the prompt, from a teleporter's corner.
const MOUTH: Point = Point::new(44, 44);
pub(crate) const REACH: Rect = Rect::new(-32, -32, 160, 160);
/// How fast the prompt fades in and out.
const PROMPT_SPEEDS: (u8, u8) = (25, 50);
pub(in crate::game) const MAP_SPEED: u8 = 25;
const LAUNCH_SPEED: f32 = 6.0;
pub(in crate::game) const SHIP: RoomPos = RoomPos::new(2, 11);

/// The cutscene of the arrival in a room. Each throws the player clear of that room's walls and spikes.
fn arrival(room: RoomPos) -> i32 {
    match (room.x, room.y) {
        (0, 0) | (17, 12 | 17) => 4020,
        (0, 16) | (14, 19) => 4030,
        (7, 9) => 4040,
        (8, 11) => 4050,
        (18, 7) => 4060,
        _ => 4010,
    }
}

impl FrameUpdate<'_> {
    /// The room's first teleporter, and its corner.
    fn teleporter(&mut self) -> Option<(Point, &mut Teleporter)> {
        self.world.entities.iter_mut().find_map(|Entity { at, state, .. }| match state {
            EntityState::Teleporter(teleporter) => Some((*at, teleporter)),
            _ => None,
        })
    }

    /// A teleporter's own turn, on the frame after it was touched or arrived at.
    pub(in crate::game) fn answer_teleporter(&mut self, at: Point, teleporter: Teleporter) -> Teleporter {
        let Progress { trial, no_death_mode, teleport, .. } = &mut self.world.progress;
        let (is_fresh, saves) =
            (teleporter.call == TeleporterCall::Touched && !teleporter.is_lit, trial.is_none() && !*no_death_mode);
        // No trial lets one be used.
        if trial.is_none() && (is_fresh || teleporter.call == TeleporterCall::Arrival) {
            (teleport.reach, self.is_directed) = (Some(at), true);
        }
        if is_fresh {
            self.save_at_teleporter(at);
            self.world.scene.spent_checkpoint = None;
            if saves {
                self.cue_at_once(GAME_SAVED);
            }
        }
        Teleporter { is_lit: true, is_spent: true, call: TeleporterCall::None }
    }

    fn save_at_teleporter(&mut self, corner: Point) {
        let (room, facing) = (self.world.scene.room, self.player.facing);
        self.set_respawn(Respawn { room, at: corner + MOUTH, flipped: false, facing, checkpoint: 0 });
    }

    pub(in crate::game) fn light_teleporter(&mut self, is_lit: bool) {
        self.teleporter().into_iter().for_each(|(_, teleporter)| teleporter.is_lit = is_lit);
    }

    pub(super) fn switch_teleporter_on(&mut self) {
        self.world.progress.teleport.reach = self.teleporter().map(|(at, _)| at);
    }

    pub(super) fn show_teleporter_prompt(&mut self) {
        let area = self.player_area();
        let Progress { teleport, cutscene, script, is_adrift, .. } = &mut self.world.progress;
        let is_busy = self.physics.has(Switch::PromptsNeedControl) && (cutscene.takes_control || script.is_running);
        teleport.readiness = match teleport.reach {
            Some(corner) if !is_busy && !*is_adrift && REACH.moved(corner).overlaps(area) => {
                teleport.readiness.saturating_add(PROMPT_SPEEDS.0)
            }
            _ => teleport.readiness.saturating_sub(PROMPT_SPEEDS.1),
        };
    }

    pub(in crate::game) fn use_teleporter(&mut self) {
        let progress = &self.world.progress;
        if progress.teleport.script.is_some() {
            self.set_off(TELEPORT);
        } else if progress.companion != 0 {
            self.set_off(TELEPORT_WITH_COMPANION);
        } else if !self.loaded.level.has_story {
            self.step.event.get_or_insert(Event::Menu("the map of the main game's teleporters"));
        } else {
            self.open_teleporter_map(true);
        }
    }

    fn set_off(&mut self, cue: i32) {
        let progress = &mut self.world.progress;
        (progress.teleport.reach, progress.cutscene.takes_control, self.step.used_teleporter) = (None, true, true);
        self.light_teleporter(true);
        self.cue_at_once(cue);
    }

    /// How far the map slides. 2.2 leaves out the height of the name bar in a room that has none.
    pub(in crate::game) fn map_height(&self) -> u8 {
        let is_full_height = self.loaded.room(self.world.scene.stage).rows() == ROWS;
        if is_full_height && !self.physics.has(Switch::MapSlidesAlike) { 230 } else { 240 }
    }

    pub(in crate::game) fn open_teleporter_map(&mut self, to_choose: bool) {
        let here = self.loaded.level.teleporters.iter().position(|&room| room == self.world.scene.room).unwrap_or(0);
        let map = TeleporterMap { offset: self.map_height(), choice: to_choose.then_some(here as u8) };
        let Progress { teleport, cutscene, .. } = &mut self.world.progress;
        let is_guarded = self.physics.has(Switch::EnterWorksInCutscenes);
        if !(to_choose && is_guarded && teleport.is_map_closing) {
            (teleport.map, teleport.is_map_closing) = (Some(map), false);
            cutscene.holds_enter |= is_guarded;
        }
    }

    /// A frame on which the map covers the game, and nothing in the room moves.
    #[cold]
    pub(in crate::game) fn play_teleporter_map(&mut self, keys: Keys) {
        let height = self.map_height();
        let Progress { teleport, cutscene, .. } = &mut self.world.progress;
        let Some(mut map) = teleport.map else { return };
        cutscene.bars.slide();
        map.offset = if teleport.is_map_closing {
            map.offset.saturating_add(MAP_SPEED)
        } else {
            map.offset.saturating_sub(MAP_SPEED)
        };
        let has_closed = teleport.is_map_closing && map.offset >= height;
        teleport.map = Some(map).filter(|_| !has_closed);
        teleport.is_map_closing &= !has_closed;
        cutscene.holds_enter |= has_closed;
        match map.choice {
            None => self.run_script_and_read_keys(keys),
            Some(_) if map.offset > 0 => (cutscene.holds_enter, self.player.holds_flip) = (true, true),
            Some(choice) => {
                self.choose_teleporter(choice, keys);
                if keys.has(Keys::ESCAPE) && self.physics.has(Switch::EscapePauses) {
                    let is_closing = std::mem::take(&mut self.world.progress.teleport.is_map_closing);
                    self.open_map(Page::Pause);
                    self.world.progress.teleport.is_map_closing = is_closing;
                }
            }
        }
    }

    /// One key at a time counts here: left, right and flip must all be let go between presses.
    fn choose_teleporter(&mut self, choice: u8, keys: Keys) {
        let (level, progress) = (&*self.loaded.level, &mut self.world.progress);
        let is_any_down = [Keys::LEFT, Keys::RIGHT, Keys::FLIP].into_iter().any(|key| keys.has(key));
        progress.cutscene.holds_enter &= keys.has(Keys::ENTER);
        if is_any_down && self.player.holds_flip {
            return;
        }
        self.player.holds_flip = is_any_down || keys.has(Keys::ENTER);
        let count = level.teleporters.len();
        let step = if keys.has(Keys::LEFT) { count - 1 } else { usize::from(keys.has(Keys::RIGHT)) };
        let is_known = |index: &usize| progress.has_explored(level, map_index(level.teleporters[*index])) == Some(true);
        if step != 0 && !self.physics.has(Switch::EmptyMapStaysPut) && !(0..count).any(|index| is_known(&index)) {
            self.step.event.get_or_insert(Event::Menu("the teleporters' map with nowhere to go, which hangs the game"));
        }
        let choice = (1..=count)
            .map(|steps| (usize::from(choice) + steps * step) % count)
            .find(is_known)
            .unwrap_or(choice.into());
        progress.teleport.map = Some(TeleporterMap { offset: 0, choice: Some(choice as u8) });
        if keys.has(Keys::ENTER) {
            progress.teleport.is_map_closing = true;
            if level.teleporters[choice] != self.world.scene.room {
                progress.teleport.to = level.teleporters[choice];
                self.set_off(TELEPORT);
            }
        }
    }

    pub(super) fn teleport_if_due(&mut self) {
        let progress = &mut self.world.progress;
        if !std::mem::take(&mut progress.teleport.is_due) {
            return;
        }
        let (script, program) = (progress.teleport.script.take(), self.loaded.program());
        if script == Some(ScriptId::NOT_HELD) {
            self.step.event = Some(Event::Other("a teleport that leads to one of the main game's scripts"));
            return;
        }
        self.player.at = Point::new(if progress.teleport.to == RoomPos::new(17, 17) { 88 } else { 150 }, 110);
        if script.is_some() && ["levelonecomplete", "gamecomplete"].iter().any(|name| program.of_story(name) == script)
        {
            progress.teleport.to = SHIP;
        }
        let room = progress.teleport.to;
        (progress.companion, progress.script.subject, self.player.flipped) = (0, Some(0), false);
        // In the Final Level's numbering, the game's own numbers for the main map lead to empty space.
        let origin = if progress.in_final_level { RAW_ORIGIN } else { 0 };
        self.enter(room.step(origin, origin));
        let reached = self.world.scene.room;
        self.note(NoteKind::Story, || format!("the player teleports to room {reached}"));
        let is_guarded = self.physics.has(Switch::ArrivalsNeedNoTeleporter);
        match self.teleporter() {
            Some((at, teleporter)) => {
                teleporter.call = TeleporterCall::Arrival;
                self.save_at_teleporter(at);
            }
            None if is_guarded => {
                let (old, facing) = (self.world.scene.respawn, self.player.facing);
                self.set_respawn(Respawn { room: reached, flipped: false, facing, ..old });
            }
            None => drop(self.step.event.get_or_insert(Event::Other("a teleport to a room that has no teleporter"))),
        }
        if script.is_none() {
            self.save_game(Slot::Teleporter);
        }
        self.cue(if script.is_some() { 0 } else { arrival(room) });
        script.into_iter().for_each(|script| self.load_script(script));
    }

    pub(super) fn launch_from_teleporter(&mut self, facing: Facing) {
        self.light_teleporter(true);
        self.player.at = self.teleporter().map(|(at, _)| at + MOUTH).unwrap_or(self.player.at);
        self.push = if facing == Facing::Left { -LAUNCH_SPEED } else { LAUNCH_SPEED };
        let player = &mut self.player.body;
        (player.facing, player.vx, player.vy, player.pull) = (facing, self.push, -LAUNCH_SPEED, -LAUNCH_SPEED as i8);
    }
}
