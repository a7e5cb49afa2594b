//! What each entity does on its own turn. Touches from the frame before take effect here.

use super::blocks::Purpose;
use super::frame::{Frame, Hooks};
use super::physics::Switch;
use super::player::Player;
use super::stage::block_under;
use super::world::{Entity, EntityState, Footing, Respawn, Tripwire, World};
use crate::base::geometry::{PLAYER_BOX, Point};
use crate::game::level::thing::{Mount, Thing};

const PLATFORM_FADE: u8 = 12;
const TILE_FADE: u8 = 4;
const TRIPWIRE_COOLDOWN: u8 = 4;
const VERTICAL_LINE_SPEED: f32 = 3.0;
const LEGACY_WARP_DELAY: u8 = 2;
/// A legacy vertical warp line stays on while the player is past this.
const LEGACY_WARP_EDGE: i32 = 307;

/// Whether there is nothing to do on this turn. Platforms have moved already.
fn is_idle(state: &EntityState) -> bool {
    matches!(
        state,
        EntityState::Gone
            | EntityState::Platform(_)
            | EntityState::Item { touched: false }
            | EntityState::CrumblingTile(Footing::Solid)
            | EntityState::HorizontalLine { cooldown: 0 }
    )
}

impl<'a, H: Hooks> Frame<'a, H> {
    /// The game goes from the last entity to the first, and the player is the very first.
    #[inline]
    pub(super) fn update_entities(&mut self) {
        let (roles, mut left) = (&self.stage.roles[..], self.world.entities.len());
        loop {
            // Most turns are trivial, and a loop with no call in it keeps all that they need in registers.
            let World { entities, blocks, .. } = &mut *self.world;
            let needs_more = |entity: &mut Entity| match &entity.state {
                EntityState::Enemy(mover) => !mover.cruise(&mut entity.at, &roles[usize::from(entity.role)], blocks),
                other => !is_idle(other),
            };
            let Some(index) = entities[..left].iter_mut().rposition(needs_more) else { return };
            match entities[index].state {
                EntityState::Enemy(_) => self.update_mover(index),
                _ => self.world.entities[index] = self.updated(self.world.entities[index]),
            }
            left = index;
        }
    }

    pub(super) fn thing(&self, entity: &Entity) -> Option<&'a Thing> {
        self.rules.room(self.world.scene.stage).things.get(usize::from(self.stage.role(entity).thing?))
    }

    fn updated(&mut self, mut entity: Entity) -> Entity {
        let (at, is_upright) = (entity.at, self.stage.role(&entity).hitbox.w == 1);
        let thing = self.thing(&entity);
        match &mut entity.state {
            EntityState::DisappearingPlatform(footing) => *footing = self.give_way(*footing, at, PLATFORM_FADE),
            EntityState::CrumblingTile(footing) => match self.give_way(*footing, at, TILE_FADE) {
                Footing::Vanished => entity.state = EntityState::Gone,
                next => *footing = next,
            },
            EntityState::Item { touched } => {
                *touched = false;
                match thing {
                    Some(&Thing::Checkpoint { mount, id, .. }) => self.light_checkpoint(at, mount, id),
                    Some(&Thing::WarpToken { to, .. }) => self.warp = Some(to),
                    _ => {}
                }
            }
            EntityState::Crewmate { speed, is_pulled, .. } => {
                let mut body = Player { vy: f32::from(*speed) / 4.0, ..Player::at_rest(at) };
                body.pull = if *is_pulled { body.gravity() } else { 0 };
                body.accelerate(0.0);
                body.aim_y = body.aim().y;
                body.slide_y(|at, _| self.walls().touch(PLAYER_BOX.moved(at)));
                // One who has fallen out of the room stops far below it, so that the world comes to rest.
                (entity.at.y, *speed, *is_pulled) = (body.at.y.min(1000), (body.vy * 4.0) as i8, true);
            }
            EntityState::HorizontalLine { cooldown } => *cooldown -= 1,
            EntityState::VerticalLine(wire) => {
                if *wire == Tripwire::Tripped {
                    self.player.bounce(VERTICAL_LINE_SPEED);
                }
                *wire = match *wire {
                    Tripwire::Tripped | Tripwire::StillTouched => Tripwire::Cooling(TRIPWIRE_COOLDOWN),
                    Tripwire::Cooling(left @ 2..) => Tripwire::Cooling(left - 1),
                    Tripwire::Cooling(_) | Tripwire::Armed => Tripwire::Armed,
                };
            }
            EntityState::WarpLine { crossed, active, delay } => {
                let scene = &mut self.world.scene;
                let wraps = if is_upright { &mut scene.wraps_x } else { &mut scene.wraps_y };
                if *delay > 0 {
                    *delay -= 1;
                } else if *crossed {
                    (*crossed, *active, *delay, *wraps) = (false, true, LEGACY_WARP_DELAY, true);
                } else if *active && (!is_upright || self.player.at.x <= LEGACY_WARP_EDGE) {
                    (*active, *wraps) = (false, false);
                }
            }
            EntityState::Gone | EntityState::Enemy(_) | EntityState::Platform(_) => {}
        }
        entity
    }

    fn give_way(&mut self, footing: Footing, at: Point, fade: u8) -> Footing {
        match footing {
            Footing::Solid | Footing::Vanished => footing,
            Footing::Touched => Footing::Fading(fade),
            Footing::Fading(left @ 2..) => Footing::Fading(left - 1),
            Footing::Fading(_) => {
                self.world.blocks.remove_at(at);
                Footing::Vanished
            }
            Footing::Returning => {
                self.world.blocks.create(block_under(at), Purpose::Solid, self.physics);
                Footing::Solid
            }
        }
    }

    fn light_checkpoint(&mut self, at: Point, mount: Option<Mount>, id: i32) {
        let is_flush = self.physics.has(Switch::FlushSpawns);
        let old = self.world.scene.respawn;
        let (y, flipped) = match mount {
            Some(Mount::Ceiling) => (at.y - if is_flush { 2 } else { 1 }, true),
            Some(Mount::Floor) => (at.y - if is_flush { 7 } else { 8 }, false),
            None => (old.at.y, old.flipped),
        };
        let (room, facing) = (self.world.scene.room, self.player.facing);
        self.world.scene.respawn = Respawn { room, at: Point::new(at.x - 4, y), flipped, facing, checkpoint: id };
    }
}
