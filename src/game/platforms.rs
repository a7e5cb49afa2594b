//! Moving platforms and conveyors, and what they do to the player.

use super::blocks::Purpose;
use super::body::{Body, FULL_GRACE};
use super::frame::FrameUpdate;
use super::motion::player_box;
use super::obstacles::is_blocked;
use super::physics::Switch;
use super::stage::{Stage, is_carrier};
use super::terrain::Heading;
use super::world::{EntityState, World};
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::level::thing::Motion;

/// With `CarryWaitsAfterRespawn`, nothing carries until fewer frames of the revival than this are left.
const CARRY_RESUMES: u8 = 8;

impl FrameUpdate<'_> {
    /// The game sorts platforms by their speed at the moment, so one at rest takes part in both passes.
    #[inline]
    pub(super) fn move_platforms(&mut self) {
        if self.stage.has_vertical_platforms {
            for index in (0..self.world.entities.len()).rev() {
                if matches!(self.world.entities[index].state, EntityState::Platform(mover) if mover.vx == 0) {
                    self.move_platform(index);
                    self.push_player(index);
                    if self.world.progress.escorted.is_some() {
                        self.push_companion(index);
                    }
                }
            }
        }
        if self.stage.has_carriers {
            for index in (0..self.world.entities.len()).rev() {
                if matches!(self.world.entities[index].state, EntityState::Platform(mover) if mover.vy == 0) {
                    self.move_platform(index);
                }
            }
            self.carry_player();
        }
    }

    /// 2.2 forgets the free slots at the end of its list, and any ghost of a platform with them.
    pub(super) fn lay_ghosts(&mut self) {
        let entities = &mut self.world.entities;
        entities
            .iter_mut()
            .rev()
            .take_while(|entity| entity.is_free())
            .for_each(|entity| entity.state = EntityState::Gone);
        self.world.scene.has_ghosts = entities.iter().any(|entity| entity.is_ghost());
    }

    fn move_platform(&mut self, index: usize) {
        let from = self.world.entities[index].at;
        self.world.blocks.remove_at(from);
        // A conveyor has nothing to decide and nowhere to go.
        if !matches!(self.stage.role(&self.world.entities[index]).path.motion, Motion::Conveyor(_)) {
            self.update_mover(index);
        }
        let area = self.stage.area(&self.world.entities[index]);
        if self.physics.has(Switch::BlocksKeepTheirSlots) {
            self.world.blocks.relocate(from, area);
        } else {
            self.world.blocks.create(area, Purpose::Solid, self.physics);
        }
    }

    /// Puts a body that the platform has run into on its leading face, or turns the platform back if there is no room.
    /// `shove` tries to move the body. Returns whether it was put there, and if so whether it hangs from the platform.
    #[inline(always)]
    fn push(
        &mut self,
        index: usize,
        body: &mut Body,
        hitbox: Rect,
        shove: impl FnOnce(&mut Self, &mut Body) -> bool,
    ) -> Option<bool> {
        let entity = self.world.entities[index];
        let (area, EntityState::Platform(mut mover)) = (self.stage.area(&entity), entity.state) else { return None };
        if !area.overlaps(hitbox.moved(body.at)) {
            return None;
        }
        // One whose own speed takes them out is moved by it, on top of the move that they are about to make.
        let escape = body.at + Point::new(0, body.vy as i32);
        if !area.overlaps(hitbox.moved(escape)) {
            body.at = escape;
            return None;
        }
        (body.vy, body.aim_y) = (mover.vy.into(), body.at.y + i32::from(mover.vy));
        if !shove(self, body) {
            mover.obstruct(self.stage.role(&entity).path.motion);
            self.world.entities[index].state = EntityState::Platform(mover);
            return None;
        }
        (body.vy, body.at.y) = (0.0, if mover.vy > 0 { area.bottom() } else { area.y - hitbox.bottom() });
        Some(mover.vy > 0)
    }

    fn push_player(&mut self, index: usize) {
        let area = self.stage.area(&self.world.entities[index]);
        if !self.has_player {
            self.hook(|hooks, _, _| hooks.note_push(area));
            return;
        } else if !area.overlaps(self.player_area()) {
            return;
        }
        let mut body = self.player.body;
        let hangs = self.push(index, &mut body, player_box(self.world), |frame, body| {
            frame.player.body = *body;
            let is_free = frame.slide_player_y();
            *body = frame.player.body;
            is_free
        });
        let grace = if self.physics.has(Switch::PlatformFlipGrace) { FULL_GRACE } else { 1 };
        match hangs {
            Some(true) => (self.player.footing.ceiling, body.stance.ceiling) = (grace, 1),
            Some(false) => (self.player.footing.floor, body.stance.floor) = (grace, 1),
            None => {}
        }
        self.player.body = body;
    }

    /// With no companion in the room, the game pushes the player a second time.
    #[cold]
    fn push_companion(&mut self, platform: usize) {
        let Some((index, number)) = self.escort() else { return self.push_player(platform) };
        let mut body = Body { at: self.world.entities[index].at, ..self.world.crew[number].body };
        let hangs = self.push(platform, &mut body, PLAYER_BOX, |frame, body| {
            body.slide_y(|at, _| is_blocked(frame.stage, frame.world, PLAYER_BOX.moved(at), Some(Heading::default())))
        });
        match hangs.filter(|_| self.physics.has(Switch::CompanionLooksLikePlayer)) {
            Some(true) => body.stance.ceiling = 1,
            Some(false) => body.stance.floor = 1,
            None => {}
        }
        self.world.entities[index].at = body.at;
        self.world.crew[number].body = Body { at: Point::default(), aim_y: 0, ..body };
    }

    /// The carry is a whole move, so it also repeats the player's last vertical one.
    fn carry_player(&mut self) {
        let stage = self.stage;
        if !self.has_player {
            self.hook(|hooks, world, _| {
                world.blocks.solids().for_each(|block| hooks.note_carry(block, carry_speed(stage, world, block)));
            });
            return;
        } else if self.physics.has(Switch::CarryWaitsAfterRespawn) && self.player.reviving >= CARRY_RESUMES {
            return;
        }
        let beside = |dy| self.world.blocks.first_solid_touching(self.player_area().moved(Point::new(0, dy)));
        if let Some(speed) = [1, -1].into_iter().find_map(|dy| carry_speed(stage, self.world, beside(dy)?)) {
            if !self.slide_player_x(self.player.at.x + speed) {
                self.hook(|hooks, _, _| hooks.carry_was_blocked());
            }
            self.slide_player_y();
        }
    }
}

/// The speed of the carrier whose corner is that of a block.
fn carry_speed(stage: &Stage, world: &World, block: Rect) -> Option<i32> {
    world.entities.iter().filter(|entity| entity.at == block.corner() && !entity.is_ghost()).find_map(|entity| {
        let path = stage.role(entity).path;
        match (entity.state, path.motion) {
            (EntityState::Platform(_), Motion::Conveyor(way)) => Some(way.sign() * path.speed),
            (EntityState::Platform(mover), motion) if is_carrier(motion) => Some(mover.vx.into()),
            _ => None,
        }
    })
}
