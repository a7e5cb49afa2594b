//! Starting a game while the program is running, and what is left of the one before.

use super::state::{Mode, Screen};
use crate::game::frame::FrameUpdate;
use crate::game::level::start::{Facing, Opening, Spawn};
use crate::game::level::story::Story;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::progress::Progress;
use crate::game::step::Event;
use crate::game::story::screen::Fade;

impl FrameUpdate<'_> {
    /// The game's hard reset. The room, the player's place and their checkpoint are as they were.
    pub(in crate::game) fn reset_everything(&mut self) {
        let count = self.world.progress.trinkets.count;
        self.begin_story(&Story::default());
        // 2.2's own count of trinkets is cleared only as a game starts.
        self.world.progress.trinkets.count = if self.physics.has(Switch::PickupsCountOnce) { 0 } else { count };
    }

    /// Puts this story in the place of the one that was being played. Each line here keeps what the game fails to reset.
    fn begin_story(&mut self, story: &Story) {
        let old = std::mem::replace(&mut self.world.progress, Progress::new(&self.loaded.level, story));
        let (new, scene) = (&mut self.world.progress, &mut self.world.scene);
        (new.trial, new.no_death_mode, new.in_final_stretch) = (None, false, story.final_stretch);
        new.teleport.script = self.loaded.teleport_script(story);
        (new.menus, new.most_trinkets, new.is_giant, new.stretch) =
            (old.menus, old.most_trinkets, old.is_giant, old.stretch);
        new.menus.owes_restart |= old.trial.is_some_and(|trial| trial.restarts);
        (new.teleport.reach, new.teleport.readiness) = (old.teleport.reach, old.teleport.readiness);
        (new.teleport.map, new.teleport.is_map_closing) = (old.teleport.map, old.teleport.is_map_closing);
        (new.cutscene.fade, new.cutscene.push) = (old.cutscene.fade, old.cutscene.push);
        (new.cutscene.holds_enter, new.cutscene.was_advanced) = (old.cutscene.holds_enter, old.cutscene.was_advanced);
        (new.script.speaks_in_background, new.gravitron.generator) =
            (old.script.speaks_in_background, old.gravitron.generator);
        new.cutscene.awaits_press = old.cutscene.awaits_press && self.physics.has(Switch::TextSurvivesQuitting);
        if !self.physics.has(Switch::QuittingEndsPauses) {
            (new.script.is_paused, new.cutscene.is_frozen) = (old.script.is_paused, old.cutscene.is_frozen);
            new.cutscene.bars.reach = old.cutscene.bars.reach;
        }
        (scene.wraps_x, scene.wraps_y, scene.elephant) = Default::default();
        (scene.camera.seek_frames, scene.camera.pause) = (0, 0);
        let player = &mut *self.player;
        (player.flipped, player.is_sad, player.held_left, player.held_right) = (false, false, 0, 0);
    }

    pub(in crate::game) fn start_game(&mut self, mode: Mode) {
        let (save, has_played) = match self.world.progress.menus.session_mut() {
            None => (None, true),
            Some(session) => {
                let save = match mode {
                    Mode::QuickSave => session.install.quick_save.clone(),
                    Mode::TeleporterSave => session.install.teleporter_save.clone(),
                    Mode::Fresh(_) | Mode::NoDeathModeWithoutCutscenes => None,
                };
                (save, std::mem::replace(&mut session.has_played, true))
            }
        };
        self.begin_story(save.as_ref().map_or(&Story::default(), |save| &save.story));
        let progress = &mut self.world.progress;
        let (spawn, script) = match (mode, &save) {
            (_, Some(save)) => (Spawn::of_save(save), None),
            (Mode::Fresh(opening), None) => self.loaded.open(opening, progress),
            (_, None) => self.loaded.open(Opening::NoDeathMode, progress),
        };
        progress.skips_cutscenes = mode == Mode::NoDeathModeWithoutCutscenes;
        progress.in_final_level =
            save.as_ref().map_or(self.loaded.level.is_off_the_map(spawn.room), |save| save.in_final_level);
        if let Some(trial) = &mut progress.trial {
            trial.restarts = std::mem::take(&mut progress.menus.owes_restart);
        }
        if script.is_none() {
            progress.cutscene.fade = Fade::StartingIn;
        }
        if progress.menus.screen == Screen::Title {
            progress.menus.screen =
                if self.physics.has(Switch::KeysReadLate) { Screen::FirstPicture } else { Screen::Game };
            self.step.starts_a_game = true;
            self.note(NoteKind::GameStarts, || format!("a game starts from the title screen, in room {}", spawn.room));
        }

        if self.loaded.is_flip_mode(self.world) != self.loaded.has_flip_sheet && self.loaded.other_collider.is_none() {
            self.step.event = Some(Event::Other("a change of Flip Mode, whose sheet is not among those given"));
        }

        let is_placed = self.physics.has(Switch::StartsPlacePlayer);
        if self.physics.has(Switch::StartsMakeNewPlayer) {
            *self.player = Player { flip_buffer: self.player.flip_buffer, ..Player::default() };
        }
        self.player.last_heading_right.take_if(|_| is_placed);
        (self.player.holds_flip, self.player.reviving, self.push) = (true, 0, 0.0);
        // The game respawns the player and then loads the room, so one who was elsewhere enters it twice.
        let forgets_room = self.physics.has(Switch::QuittingIsDirect) || !has_played;
        if (is_placed || has_played) && (forgets_room || self.world.scene.room != spawn.room) {
            self.enter(spawn.room);
        }
        let is_in_tower = self.loaded.level.room(spawn.room).is_some_and(|room| room.tower.is_some());
        let flickers = !is_placed && (has_played || (mode == Mode::QuickSave && is_in_tower));
        self.place_at_start(spawn, save.map_or(0, |save| save.checkpoint), flickers);
        if !is_placed && !has_played {
            self.player.aim_y = spawn.at.y;
            self.player.facing = if flickers { spawn.facing } else { Facing::Right };
        }
        script.into_iter().for_each(|script| self.load_script(self.loaded.program().own(script)));
    }
}
