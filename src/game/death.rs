//! The second between a death and the respawn.

use super::frame::{Frame, Hooks};
use super::physics::Switch;
use super::player::REVIVAL_FRAMES;
use super::world::{EntityState, Footing};
use crate::base::geometry::RoomPos;

/// Prize for the Reckless, whose trinket needs a death, and so has rules of its own.
pub(crate) const PRIZE_ROOM: RoomPos = RoomPos::new(11, 7);
/// A death there moves enemies and platforms at least this far right.
const PRIZE_EDGE: i32 = 152;

impl<H: Hooks> Frame<'_, H> {
    #[cold]
    pub(super) fn pass_death_frame(&mut self) {
        self.restore_platforms();
        self.player.dying -= 1;
        if self.player.dying == 0 {
            if self.rules.level.modes.no_death {
                self.player.dying = 1;
            } else {
                self.respawn();
            }
        }
    }

    fn restore_platforms(&mut self) {
        let (room, modes) = (self.world.scene.room, self.rules.level.modes);
        let (moves_movers, adds_tile) = match self.physics.has(Switch::PrizeFixConfined) {
            true => (modes.main_game && room == PRIZE_ROOM, modes.main_game && room == PRIZE_ROOM),
            false => (room == PRIZE_ROOM, room.x == PRIZE_ROOM.x || room.y == PRIZE_ROOM.y),
        };
        let resets_all = modes.final_stretch && !self.physics.has(Switch::FinalStretchKeepsTouch);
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
        let respawn = self.world.scene.respawn;
        if respawn.room != self.world.scene.room {
            self.enter(respawn.room);
        }
        let player = &mut *self.player;
        (player.at, player.flipped, player.facing) = (respawn.at, respawn.flipped, respawn.facing);
        (player.vx, player.vy, player.pull, player.reviving) = (0.0, 0.0, 0, REVIVAL_FRAMES);
        if self.physics.has(Switch::RespawnResetsAim) {
            player.aim_y = player.at.y;
        }
        self.may_have_event = true;
    }
}
