//! Moving platforms and conveyors, and what they do to the player.

use super::blocks::Purpose;
use super::frame::{Frame, Hooks};
use super::physics::Switch;
use super::player::FULL_GRACE;
use super::stage::is_carrier;
use super::world::EntityState;
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::game::level::thing::Motion;

/// With `CarryWaitsAfterRespawn`, nothing carries until fewer frames of the revival than this are left.
const CARRY_RESUMES: u8 = 8;

impl<H: Hooks> Frame<'_, H> {
    /// The game sorts platforms by their speed at the moment, so one at rest takes part in both passes.
    #[inline]
    pub(super) fn move_platforms(&mut self) {
        if self.stage.has_vertical_platforms {
            for index in (0..self.world.entities.len()).rev() {
                if matches!(self.world.entities[index].state, EntityState::Platform(mover) if mover.vx == 0) {
                    self.move_platform(index);
                    self.push_player(index);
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

    fn move_platform(&mut self, index: usize) {
        let from = self.world.entities[index].at;
        self.world.blocks.remove_at(from);
        self.update_mover(index);
        let area = self.stage.area(&self.world.entities[index]);
        if self.physics.has(Switch::BlocksKeepTheirSlots) {
            self.world.blocks.relocate(from, area);
        } else {
            self.world.blocks.create(area, Purpose::Solid, self.physics);
        }
    }

    /// Puts a player whom the platform has run into on its leading face, or turns it back if there is no room.
    fn push_player(&mut self, index: usize) {
        let entity = self.world.entities[index];
        let (area, EntityState::Platform(mut mover)) = (self.stage.area(&entity), entity.state) else { return };
        if !self.has_player || !area.overlaps(self.player.area()) {
            return;
        }
        // A player whose own speed takes them out is moved by it, on top of the move that they are about to make.
        let escape = Point::new(0, self.player.vy as i32);
        if !area.overlaps(self.player.area().moved(escape)) {
            self.player.at = self.player.at + escape;
            return;
        }
        let from = self.player.at;
        (self.player.vy, self.player.aim_y) = (mover.vy.into(), from.y + i32::from(mover.vy));
        if !self.slide_player_y() {
            mover.obstruct(self.stage.role(&entity).path.motion);
            self.world.entities[index].state = EntityState::Platform(mover);
            return;
        }
        let grace = if self.physics.has(Switch::PlatformFlipGrace) { FULL_GRACE } else { 1 };
        let player = &mut *self.player;
        player.vy = 0.0;
        if mover.vy > 0 {
            (player.at.y, player.footing.ceiling, player.stance.ceiling) = (area.bottom(), grace, 1);
        } else {
            (player.at.y, player.footing.floor, player.stance.floor) = (area.y - PLAYER_BOX.bottom(), grace, 1);
        }
    }

    /// The carry is a whole move, so it also repeats the player's last vertical one.
    fn carry_player(&mut self) {
        if !self.has_player
            || (self.physics.has(Switch::CarryWaitsAfterRespawn) && self.player.reviving >= CARRY_RESUMES)
        {
            return;
        }
        if let Some(speed) = self.carry_speed(1).or_else(|| self.carry_speed(-1)) {
            if !self.slide_player_x(self.player.at.x + speed) {
                self.hooks.carry_was_blocked();
            }
            self.slide_player_y();
        }
    }

    /// The speed of the carrier whose corner is that of the first block `dy` pixels from the player.
    fn carry_speed(&self, dy: i32) -> Option<i32> {
        let corner = self.world.blocks.first_solid_touching(self.player.area().moved(Point::new(0, dy)))?.corner();
        self.world.entities.iter().filter(|entity| entity.at == corner).find_map(|entity| {
            let path = self.stage.role(entity).path;
            match (entity.state, path.motion) {
                (EntityState::Platform(_), Motion::Conveyor(way)) => Some(way.sign() * path.speed),
                (EntityState::Platform(mover), motion) if is_carrier(motion) => Some(mover.vx.into()),
                _ => None,
            }
        })
    }
}
