//! Footing and animation, which pick the cells that collide.

use super::frame::FrameUpdate;
use super::obstacles::contact;
use super::world::EntityState;
use crate::pixel::sheet::SAD_OFFSET;

const ELEPHANT_PATIENCE: u16 = 300;

impl FrameUpdate<'_> {
    #[inline]
    pub(super) fn animate(&mut self) {
        if self.is_directed {
            self.animate_directed();
        } else {
            let (floor, ceiling) = contact(self.physics, self.stage, self.world, self.player, self.player.area());
            self.player.note_contact(floor, ceiling);
            self.step.cell = self.player.animate();
            self.hook(|hooks, _, player| hooks.note_look(player));
            self.animate_enemies();
        }
        if !self.uses_tower_loop {
            self.watch_elephant();
        }
    }

    /// The game animates as it draws, so a blackout stops that too.
    #[cold]
    fn animate_directed(&mut self) {
        let cutscene = &mut self.world.progress.cutscene;
        cutscene.bars.slide();
        if cutscene.is_frozen || (cutscene.is_dark && !self.uses_tower_loop) {
            (self.step.cell, self.step.holds_cell) = (cutscene.cell, true);
            return;
        }
        let (floor, ceiling) = contact(self.physics, self.stage, self.world, self.player, self.player_area());
        self.player.note_contact(floor, ceiling);
        self.player.stance = self.early_stance.unwrap_or(self.player.stance);
        self.step.cell = self.player.animate();
        if !self.player.is_dead() {
            self.step.cell = (i32::from(self.step.cell) + self.world.progress.costume).clamp(0, u16::MAX.into()) as u16;
        }
        self.hook(|hooks, _, player| hooks.note_look(player));
        self.animate_enemies();
        self.animate_companion();
    }

    #[inline]
    pub(super) fn animate_enemies(&mut self) {
        for entity in &mut self.world.entities {
            if let EntityState::Enemy(mover) = &mut entity.state
                && !mover.keep_cell()
                && let Some(enemy) = &self.stage.roles[usize::from(entity.role)].enemy
            {
                mover.animate(enemy);
            }
        }
    }

    /// The first of the player's cells: 0 when happy, 144 when sad, or whatever a script has chosen.
    pub(super) fn first_cell(&self) -> i32 {
        self.world.progress.costume + i32::from(SAD_OFFSET) * i32::from(self.player.is_sad)
    }

    pub(super) fn wear(&mut self, first_cell: i32) {
        self.player.is_sad = first_cell == i32::from(SAD_OFFSET);
        self.world.progress.costume = if self.player.is_sad { 0 } else { first_cell.clamp(-1 << 20, 1 << 20) };
    }

    #[inline]
    fn watch_elephant(&mut self) {
        let elephant = &mut self.world.scene.elephant;
        if elephant.is_near {
            elephant.frames = (elephant.frames + 1).min(ELEPHANT_PATIENCE + 1);
            if elephant.frames == ELEPHANT_PATIENCE {
                elephant.has_saddened = true;
                self.wear(SAD_OFFSET.into());
            }
        } else if elephant.has_saddened {
            elephant.frames = elephant.frames.saturating_sub(1);
            if elephant.frames == 0 {
                elephant.has_saddened = false;
                self.wear(0);
            }
        } else {
            elephant.frames = 0;
        }
    }
}
