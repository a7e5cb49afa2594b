//! The second between a death and the respawn.

use super::frame::FrameUpdate;
use super::loaded::LoadedLevel;
use super::physics::Switch;
use super::player::{DEATH_FRAMES, REVIVAL_CONTROL, REVIVAL_FRAMES};
use super::step::{Death, Event};
use super::story::screen::Fade;
use super::story::state::CameraMode;
use super::world::{Entity, EntityState, Footing, Scene, World};
use crate::base::geometry::RoomPos;

/// Prize for the Reckless, whose trinket needs a death, and so has rules of its own.
pub(crate) const PRIZE_ROOM: RoomPos = RoomPos::new(11, 7);
/// A death there moves enemies and platforms at least this far right.
const PRIZE_EDGE: i32 = 152;
/// The frames from a death in No Death Mode until the screen fades.
const GAME_OVER_WAIT: u8 = 70;

impl LoadedLevel {
    /// A simpler world that goes on as this one does for a player who is dead, while the story is calm. If they respawn in
    /// another room, and nothing can carry over to that, this one is as it was built.
    pub fn left_by_dying(&self, world: &World) -> Option<World> {
        let (stage, script) = (self.stage(world.scene.stage), &world.progress.script);
        let is_cooling = |it: &Entity| matches!(it.state, EntityState::HorizontalLine { cooldown: 1.. });
        let may_name_a_thing = (script.is_running || script.is_queued) && !self.physics.has(Switch::NamesFindOnlyCrew);
        let has_grown = stage.own_things < self.room(world.scene.stage).things.len();
        let loses_a_touch = self.touched_items(world).next().is_some();
        let lasts = loses_a_touch
            || may_name_a_thing
            || has_grown
            || !world.crew.is_empty()
            || world.entities.iter().any(is_cooling);
        (world.scene.respawn.room != world.scene.room && !lasts).then(|| World {
            scene: Scene { has_prize_tile: false, ..world.scene },
            entities: stage.entities.clone(),
            blocks: stage.blocks.clone(),
            crew: Vec::new(),
            progress: world.progress.clone(),
        })
    }
}

impl FrameUpdate<'_> {
    pub(super) fn kill(&mut self, death: Death) {
        self.player.dying = DEATH_FRAMES;
        self.step.death.get_or_insert(death);
    }

    /// The flicker after a respawn. In a tower it waits for the camera.
    #[inline]
    pub(super) fn revive(&mut self) {
        let is_scrolled = self.is_directed && (self.uses_tower_loop || self.physics.has(Switch::TowersAreRooms));
        if is_scrolled && self.stage.tower.is_some_and(|tower| !self.move_camera(tower)) {
            return;
        }
        if self.player.reviving > REVIVAL_CONTROL {
            self.player.flipped = self.world.scene.respawn.flipped;
        }
        self.player.reviving = self.player.reviving.saturating_sub(1);
    }

    #[cold]
    pub(super) fn pass_death_frame(&mut self) {
        if self.stage.tower.is_some() {
            self.world.scene.camera.mode = CameraMode::Stopped;
        }
        self.restore_platforms();
        self.penalise_in_gravitron();
        if self.world.progress.no_death_mode {
            return self.end_no_death_mode();
        }
        self.player.dying -= 1;
        if self.player.dying == 0 {
            self.respawn();
        }
    }

    fn end_no_death_mode(&mut self) {
        let cutscene = &mut self.world.progress.cutscene;
        (self.player.dying, self.is_directed) = ((self.player.dying - 1).max(1), true);
        cutscene.game_over = (cutscene.game_over + 1).min(GAME_OVER_WAIT);
        match cutscene.fade {
            Fade::Clear if cutscene.game_over == GAME_OVER_WAIT => cutscene.fade = Fade::StartingOut,
            Fade::Black if self.player.dying == 1 => self.step.event = Some(Event::Menu("the Game Over screen")),
            _ => {}
        }
    }

    fn restore_platforms(&mut self) {
        let (room, modes) = (self.world.scene.room, self.loaded.level.modes);
        let (moves_movers, adds_tile) = match self.physics.has(Switch::PrizeFixConfined) {
            true => (modes.main_game && room == PRIZE_ROOM, modes.main_game && room == PRIZE_ROOM),
            false => (room == PRIZE_ROOM, room.x == PRIZE_ROOM.x || room.y == PRIZE_ROOM.y),
        };
        let resets_all = self.world.progress.in_final_stretch && !self.physics.has(Switch::FinalStretchKeepsTouch);
        for entity in &mut self.world.entities {
            match &mut entity.state {
                EntityState::Enemy(_) | EntityState::Platform(_) if moves_movers && entity.at.x < PRIZE_EDGE => {
                    let from = entity.at;
                    entity.at.x = PRIZE_EDGE;
                    if self.physics.has(Switch::PrizeMovesBlock) {
                        self.world.blocks.remove_at(from);
                        self.world.blocks.relocate(from, self.stage.area(entity));
                    }
                }
                EntityState::DisappearingPlatform(footing) => {
                    match footing {
                        Footing::Vanished => self.world.scene.has_prize_tile |= adds_tile,
                        Footing::Fading(_) => self.world.blocks.remove_at(entity.at),
                        _ if !resets_all => continue,
                        _ => {}
                    }
                    *footing = Footing::Returning;
                }
                _ => {}
            }
        }
    }

    fn respawn(&mut self) {
        let progress = &mut self.world.progress;
        if !self.uses_tower_loop {
            progress.cutscene.takes_control = false;
            progress.teleport.reach.take_if(|_| !self.physics.has(Switch::TeleportersOutlastDeath));
        }
        self.player.flipped = self.world.scene.respawn.flipped;
        self.return_to_checkpoint(true);
        self.may_have_event = true;
    }

    /// Puts the player at the respawn, at rest. `flickers` begins the revival too.
    pub(super) fn return_to_checkpoint(&mut self, flickers: bool) {
        let (respawn, was_in_tower) = (self.world.scene.respawn, self.stage.tower.is_some());
        if respawn.room != self.world.scene.room {
            self.enter(respawn.room);
        }
        let player = &mut *self.player;
        (player.at, player.facing, player.dying) = (respawn.at, respawn.facing, 0);
        (player.vx, player.vy, player.pull, self.push) = (0.0, 0.0, 0, 0.0);
        if flickers {
            player.reviving = REVIVAL_FRAMES;
        }
        if self.physics.has(Switch::RespawnResetsAim) {
            player.aim_y = player.at.y;
        }
        if !was_in_tower && self.stage.tower.is_some() && self.physics.has(Switch::RespawnMovesCamera) {
            self.centre_camera();
            self.world.scene.camera.y = self.world.scene.camera.y.max(0);
        }
        let progress = &mut self.world.progress;
        if self.physics.has(Switch::RespawnEndsGiant) {
            (progress.is_giant, progress.stretch) = (false, 0);
        }
        let is_stranded = progress.cutscene.is_frozen && progress.cutscene.cue == 0 && !progress.script.is_running;
        if is_stranded && self.physics.has(Switch::DeathClearsPickupText) {
            (progress.cutscene.awaits_press, progress.cutscene.bars.are_shown) = (false, false);
        }
        self.recall_escort();
    }
}
