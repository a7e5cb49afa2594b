//! A world without its enemies, so that one measured frame serves all their phases.
//!
//! Within a frame that has a [timeline](crate::search::core::timeline), enemies move as they would with no player, and can do nothing
//! to one but kill. So the frame is that of the scenery, less the positions that they make lethal.

use crate::base::geometry::Point;
use crate::game::LoadedLevel;
use crate::game::level::thing::Motion;
use crate::game::world::{Entity, EntityState, World};

pub(super) fn is_enemy(entity: &Entity) -> bool {
    matches!(entity.state, EntityState::Enemy(_))
}

/// Not with no enemies, with warp lines, which let the player decide whether enemies wrap, or with platforms on the move,
/// whose scenery seldom comes again.
pub(super) fn shares_its_scenery(loaded: &LoadedLevel, world: &World) -> bool {
    let stage = loaded.stage(world.scene.stage);
    let is_on_the_move = |entity: &Entity| {
        matches!(entity.state, EntityState::Platform(_))
            && !matches!(stage.role(entity).path.motion, Motion::Conveyor(_) | Motion::Still)
    };
    world.entities.iter().any(is_enemy) && !world.entities.iter().any(is_on_the_move) && !stage.has_warp_lines
}

/// Ornaments keep the enemies' slots taken.
pub(super) fn without_enemies(world: &World) -> World {
    let mut scenery = world.clone();
    for entity in scenery.entities.iter_mut().filter(|entity| is_enemy(entity)) {
        (entity.at, entity.state) = (Point::default(), EntityState::Ornament);
    }
    scenery
}

/// The scenery at the end of a frame, with the enemies that the timeline takes from `before` to `after` on that frame.
pub(super) fn with_enemies(scenery: &World, before: &World, after: &World) -> World {
    let mut whole = scenery.clone();
    for (slot, &entity) in after.entities.iter().enumerate() {
        match whole.entities.get_mut(slot) {
            Some(own) if is_enemy(&entity) || is_enemy(&before.entities[slot]) => *own = entity,
            Some(_) => {}
            None => whole.entities.push(entity),
        }
    }
    whole
}
