//! A room's flood in which each disappearing platform is a wall until some player may have made it vanish.
//!
//! Nobody touches a platform sooner than the flood does, so it is solid for all until that touch has had its time.

use std::sync::Arc;

use super::flood::{Arrival, RoomFlood};
use super::layout::{Layout, touching};
use super::moves::Phases;
use crate::base::geometry::{PLAYER_BOX, Rect, RoomPos};
use crate::game::entities::PLATFORM_FADE;
use crate::game::level::Level;
use crate::game::world::{EntityState, Footing, World};
use crate::search::core::xset::{filled, meets, row_at, row_of, rows_of};

/// The moves after a touch that a platform still stops.
const SOLID_FOR: u8 = PLATFORM_FADE;

pub(crate) struct FadingFlood {
    pub inner: RoomFlood,
    /// The room once all may have vanished.
    pub layout: Arc<Layout>,
    /// Each block that is still solid, and for how many more moves if it has been touched.
    solid: Vec<(Rect, Option<u8>)>,
}

impl FadingFlood {
    pub fn new(layout: Layout, phases: Phases) -> Self {
        let (solid, layout) = (layout.fading_blocks.iter().map(|&block| (block, None)).collect(), Arc::new(layout));
        let mut flood = Self { inner: RoomFlood::new(layout.clone(), phases, false), layout, solid };
        flood.build_walls();
        flood
    }

    fn build_walls(&mut self) {
        let mut layout = Layout::clone(&self.layout);
        let inside = rows_of(self.solid.iter().map(|(block, _)| block.offsets_touching(PLAYER_BOX)));
        filled(&inside).for_each(|(row, inside)| layout.free[row] &= !inside);
        self.inner.change_layout(Arc::new(layout));
    }

    /// Goes on from players who are in the room already, and may have touched some of the platforms in their world.
    pub fn take_over(&mut self, world: &World, arrival @ Arrival { y, positions, .. }: Arrival) {
        let blocks: Vec<_> = world.blocks.solids().map(|block| block.offsets_touching(PLAYER_BOX)).collect();
        self.inner.arrive_unstuck(arrival);
        self.inner
            .arrive(Arrival { positions: positions & (row_of(&blocks, y) | !self.layout.free[row_at(y)]), ..arrival });
        for (block, moves) in &mut self.solid {
            let mut states = world.entities.iter().filter(|it| it.at == block.corner()).map(|it| it.state);
            let own = match states.find(|it| matches!(it, EntityState::DisappearingPlatform(_))) {
                Some(EntityState::DisappearingPlatform(Footing::Solid)) => continue,
                Some(EntityState::DisappearingPlatform(Footing::Touched)) => SOLID_FOR,
                Some(EntityState::DisappearingPlatform(Footing::Fading(left))) => left - 1,
                _ => 0,
            };
            *moves = Some(moves.map_or(own, |moves| moves.min(own)));
        }
    }

    /// As [`RoomFlood::step`]. It goes on while a platform is fading.
    pub fn step(&mut self, level: &Level, room: RoomPos, leave: impl FnMut(Arrival)) -> bool {
        if self.solid.extract_if(.., |(_, moves)| *moves == Some(0)).count() > 0 {
            self.build_walls();
        }
        let has_grown = self.inner.step(level, room, leave);
        for (block, moves) in &mut self.solid {
            // A platform's own box sticks out of its block by a pixel.
            let is_touched = || meets(&self.inner.visited, touching(*block));
            *moves = moves.map(|moves| moves - 1).or_else(|| is_touched().then_some(SOLID_FOR));
        }
        has_grown || self.solid.iter().any(|(_, moves)| moves.is_some())
    }
}
