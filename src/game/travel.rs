//! An enemy's or a platform's turn: it decides, moves, and perhaps emits another.

use super::frame::FrameUpdate;
use super::movers::{Mover, Phase};
use super::obstacles::Obstacles;
use super::physics::Switch;
use super::stage::Role;
use super::step::Event;
use super::terrain::Heading;
use super::world::{Entity, EntityState, Footing, World};
use crate::base::geometry::Point;
use crate::game::level::thing::{Direction, Motion, PLATFORM_WIDTH};

impl FrameUpdate<'_> {
    /// One frame of the enemy or platform in slot `index`.
    pub(super) fn update_mover(&mut self, index: usize) {
        let role = self.stage.role(&self.world.entities[index]);
        let is_held = matches!(role.path.motion, Motion::Released(way) if !self.is_released(index, way));
        let World { entities, blocks, scene, .. } = &mut *self.world;
        let entity = &mut entities[index];
        let (EntityState::Enemy(mover) | EntityState::Platform(mover)) = &mut entity.state else { return };
        if mover.rest > 0 {
            mover.rest -= 1;
        } else if role.emits.is_some() {
            return self.update_emitter(index, role);
        } else if !(is_held && mover.phase == Phase::Starting
            || mover.decide(&mut entity.at, role.hitbox, role.path, self.player.at))
        {
            *entity = Entity { at: Point::default(), state: EntityState::Gone, ..*entity };
            return;
        }
        if role.emits.is_none() {
            // Platforms pass through everything but walls.
            let blocks = role.enemy.is_some().then_some(&*blocks);
            let obstacles = Obstacles::new(self.stage, scene, blocks);
            mover.travel(&mut entity.at, role.path.motion, |at| {
                obstacles.stop(role.hitbox.moved(at), Some(Heading::default()))
            });
        }
    }

    /// Whether a platform has vanished in the column beside this mover.
    fn is_released(&self, index: usize, way: Direction) -> bool {
        let x = self.world.entities[index].at.x + way.sign() * PLATFORM_WIDTH;
        let vanished = EntityState::DisappearingPlatform(Footing::Vanished);
        self.world.entities.iter().any(|other| other.state == vanished && other.at.x == x)
    }

    /// An emitter animates on the frame that it emits and on the one before.
    fn update_emitter(&mut self, index: usize, role: &Role) {
        let Entity { at, state: EntityState::Enemy(mover), .. } = &mut self.world.entities[index] else { return };
        let Some((emitted, emission)) = role.emits.zip(role.enemy.as_ref().and_then(|enemy| enemy.emits.as_ref()))
        else {
            return;
        };
        if mover.phase == Phase::Starting {
            (mover.phase, mover.rest) = (Phase::Going, emission.period - 2);
            let at = *at + emission.enemy.at;
            self.emit(emitted, at, emission.enemy.cell);
        } else {
            mover.phase = Phase::Starting;
        }
    }

    #[cold]
    fn emit(&mut self, role: u16, at: Point, cell: u16) {
        let cell = if self.physics.has(Switch::ProjectilesSpawnDrawn) { cell } else { 0 };
        let entity = Entity { at, role, state: EntityState::Enemy(Mover::new(cell)) };
        let is_full = self.world.entities.len() >= 2 * crate::base::limits::ROOM_ENTITIES;
        match self.world.entities.iter_mut().find(|slot| slot.is_free()) {
            Some(free) => *free = entity,
            None if is_full => self.step.event = Some(Event::TooManyEnemies),
            None => self.world.entities.push(entity),
        }
    }
}
