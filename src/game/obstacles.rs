//! What can be in the way of a move.

use super::blocks::BlockList;
use super::physics::{Physics, Switch};
use super::player::Player;
use super::stage::Stage;
use super::terrain::{Heading, OneWays, Walls};
use super::world::{Scene, World};
use crate::base::geometry::{Point, Rect};

#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    walls: &'a Walls,
    blocks: Option<&'a BlockList>,
    one_ways: Option<&'a OneWays>,
}

impl<'a> Obstacles<'a> {
    /// With no blocks, only walls count.
    #[inline]
    pub fn new(stage: &'a Stage, scene: &Scene, blocks: Option<&'a BlockList>) -> Self {
        let one_ways = stage.one_ways.as_deref().filter(|_| blocks.is_some_and(|blocks| !blocks.is_wiped));
        Self { walls: stage.walls(scene.has_prize_tile), blocks: blocks.filter(|blocks| !blocks.is_empty()), one_ways }
    }

    /// Whether they stop a box. With no heading, one-way tiles do not.
    #[inline(always)]
    pub fn stop(self, rect: Rect, heading: Option<Heading>) -> bool {
        self.walls.touch(rect)
            || ((self.blocks.is_some() || self.one_ways.is_some()) && self.stop_otherwise(rect, heading))
    }

    /// Most rooms have nothing but walls, so this stays out of their way.
    #[inline(never)]
    fn stop_otherwise(self, rect: Rect, heading: Option<Heading>) -> bool {
        self.blocks.is_some_and(|blocks| blocks.first_solid_touching(rect).is_some())
            || self.one_ways.zip(heading).is_some_and(|(tiles, heading)| tiles.stop(rect, heading))
    }
}

#[inline(always)]
pub(crate) fn is_blocked(stage: &Stage, world: &World, rect: Rect, heading: Option<Heading>) -> bool {
    Obstacles::new(stage, &world.scene, Some(&world.blocks)).stop(rect, heading)
}

/// Whether something lies one pixel below the player's box, `area`, and one pixel above.
#[inline(always)]
pub(super) fn contact(physics: Physics, stage: &Stage, world: &World, player: &Player, area: Rect) -> (bool, bool) {
    // 2.2 reuses the settings of its last wall test, and before the first one those skip all but tiles.
    let right = if physics.has(Switch::FootingIgnoresSpeed) { Some(false) } else { player.last_heading_right };
    let [below, above] = [area.moved(Point::new(0, 1)), area.moved(Point::new(0, -1))];
    let Some(right) = right else {
        let walls = stage.walls(world.scene.has_prize_tile);
        return (walls.touch(below), walls.touch(above));
    };
    let heading = Some(Heading { right, down: false });
    (is_blocked(stage, world, below, heading), is_blocked(stage, world, above, heading))
}
