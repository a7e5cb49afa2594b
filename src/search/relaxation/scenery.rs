//! A world without its enemies, so that one measured frame serves all their phases.
//!
//! Within a frame that has a [timeline](super::timeline), enemies move as they would with no player, and can do nothing
//! to one but kill. So the frame is that of the scenery, less the positions that they make lethal.

use std::sync::{Mutex, PoisonError};

use super::layer::WorldId;
use super::worlds::{Known, Worlds};
use crate::base::geometry::Point;
use crate::game::level::thing::Motion;
use crate::game::world::{Entity, EntityState, World};

pub(super) struct Scenery {
    pub now: WorldId,
    /// After a frame in which the player changes nothing.
    next: WorldId,
    /// Each other scenery that the frame has led to, and that world with its enemies.
    others: Mutex<Vec<(WorldId, WorldId)>>,
}

fn is_enemy(entity: &Entity) -> bool {
    matches!(entity.state, EntityState::Enemy(_))
}

/// Ornaments keep the enemies' slots taken.
fn without_enemies(world: &World) -> World {
    let mut scenery = world.clone();
    for entity in scenery.entities.iter_mut().filter(|entity| is_enemy(entity)) {
        (entity.at, entity.state) = (Point::default(), EntityState::Ornament);
    }
    scenery
}

impl Scenery {
    /// `None` with no enemies, with warp lines, which let the player decide whether enemies wrap, and with platforms on
    /// the move, whose scenery seldom comes again.
    pub fn of(worlds: &Worlds, known: &Known, next: &World) -> Option<Self> {
        let (world, stage) = (&known.world, worlds.context.rules().stage(known.world.scene.stage));
        let is_on_the_move = |entity: &Entity| {
            matches!(entity.state, EntityState::Platform(_))
                && !matches!(stage.role(entity).path.motion, Motion::Conveyor(_) | Motion::Still)
        };
        let is_worth_it = world.entities.iter().any(is_enemy) && !world.entities.iter().any(is_on_the_move);
        (is_worth_it && !stage.has_warp_lines).then(|| {
            let [now, next] = [world, next].map(|world| worlds.intern(&without_enemies(world), known.leg));
            Self { now, next, others: Mutex::default() }
        })
    }

    /// The world after a frame of `known` whose scenery ends as `after`, in the same room. `next` is its timeline's.
    #[inline]
    pub fn with_enemies(&self, worlds: &Worlds, known: &Known, next: WorldId, after: WorldId) -> WorldId {
        if after == self.next {
            return next;
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, whole)) = others.iter().find(|(scenery, _)| *scenery == after) {
            return whole;
        }
        let Known { world, leg, .. } = worlds.get(after);
        let mut whole = world.clone();
        for (slot, &entity) in worlds.get(next).world.entities.iter().enumerate() {
            match whole.entities.get_mut(slot) {
                Some(own) if is_enemy(&entity) || is_enemy(&known.world.entities[slot]) => *own = entity,
                Some(_) => {}
                None => whole.entities.push(entity),
            }
        }
        let whole = worlds.intern(&whole, *leg);
        others.push((after, whole));
        whole
    }
}
