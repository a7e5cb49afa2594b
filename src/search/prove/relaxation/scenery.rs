//! A world without what moves in it, so that one measured frame serves all its phases.
//!
//! Within a frame that has a [timeline](crate::search::core::timeline), enemies move as they would with no player, and can do nothing
//! to one but kill. So the frame is that of the scenery, less the positions that they make lethal. Platforms can be left
//! out too, for a player at the room's edge who comes near none of them.

use crate::base::geometry::Point;
use crate::game::LoadedLevel;
use crate::game::level::thing::Motion;
use crate::game::world::{Entity, EntityState, World};

/// Whether it is solid, and moves or gives way.
pub(super) fn is_a_platform(entity: &Entity) -> bool {
    matches!(
        entity.state,
        EntityState::Platform(_) | EntityState::DisappearingPlatform(_) | EntityState::CrumblingTile(_)
    )
}

pub(super) fn is_enemy(entity: &Entity) -> bool {
    matches!(entity.state, EntityState::Enemy(_))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeftOut {
    Enemies,
    EnemiesAndPlatforms,
}

/// The scenery of a world, if it pays to have one. Warp lines let the player decide whether enemies wrap, so they allow none.
pub(super) fn left_out(loaded: &LoadedLevel, world: &World) -> Option<LeftOut> {
    let stage = loaded.stage(world.scene.stage);
    let is_on_the_move = |entity: &Entity| {
        matches!(entity.state, EntityState::Platform(_))
            && !matches!(stage.role(entity).path.motion, Motion::Conveyor(_) | Motion::Still)
    };
    let gives_way = |entity: &Entity| is_a_platform(entity) && !matches!(entity.state, EntityState::Platform(_));
    match world.entities.iter().any(is_on_the_move) {
        _ if stage.has_warp_lines => None,
        false if world.entities.iter().any(is_enemy) => Some(LeftOut::Enemies),
        false if !world.entities.iter().any(gives_way) => None,
        _ => Some(LeftOut::EnemiesAndPlatforms),
    }
}

/// Ornaments keep the slots taken.
pub(super) fn without(left_out: LeftOut, world: &World) -> World {
    let (mut scenery, has_platforms) = (world.clone(), left_out == LeftOut::Enemies);
    for entity in scenery.entities.iter_mut().filter(|it| is_enemy(it) || (!has_platforms && is_a_platform(it))) {
        (entity.at, entity.state) = (Point::default(), EntityState::Ornament);
    }
    if !has_platforms {
        scenery.blocks = Default::default();
        scenery.blocks.is_wiped = world.blocks.is_wiped;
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
