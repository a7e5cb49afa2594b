//! What the pixel rule does where it is the whole game: in the Gravitron, and to the first intermission's companion.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::geometry::Point;
use crate::game::LoadedLevel;
use crate::game::player::Player;
use crate::game::world::World;
use crate::pixel::collide::Collider;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Subject {
    Gravitron,
    Companion,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct PixelTests {
    pub of: Subject,
    /// The frames on which an enemy's box met the victim's, and those of them on which no solid pixels did.
    pub boxes_met: u32,
    pub spared: u32,
    /// The cells that were in play, and their solid pixels on this target.
    pub enemy_cells: BTreeSet<u16>,
    pub victim_cells: BTreeSet<u16>,
    pub solid_pixels: [u32; 2],
}

/// Counts one frame into `all`, just before its touches are tested.
pub(super) fn note(all: &mut Vec<PixelTests>, loaded: &LoadedLevel, world: &World, player: &Player, cell: u16) {
    let companion = loaded
        .escort(world)
        .map(|(entity, number)| (Subject::Companion, world.entities[entity].at, world.crew[number].pose));
    let flier = world.progress.gravitron.is_on().then_some((Subject::Gravitron, player.at, cell));
    for (of, at, cell) in flier.into_iter().chain(companion) {
        if all.iter().all(|tests| tests.of != of) {
            let (enemy_cells, victim_cells) = Default::default();
            all.push(PixelTests { of, boxes_met: 0, spared: 0, enemy_cells, victim_cells, solid_pixels: [0; 2] });
        }
        all.iter_mut().filter(|tests| tests.of == of).for_each(|tests| tests.add(loaded, world, at, cell));
    }
}

impl PixelTests {
    fn add(&mut self, loaded: &LoadedLevel, world: &World, victim: Point, victim_cell: u16) {
        let (mut boxes_meet, mut is_hit) = (false, false);
        for (enemy, at, cell) in loaded.enemies(world).filter(|(enemy, ..)| !enemy.harmless && !enemy.is_box_only()) {
            boxes_meet |= enemy.body(cell).reach().contains(victim - at);
            is_hit |= enemy.body(cell).kills(&loaded.collider, victim_cell, victim - at);
            self.enemy_cells.insert(cell);
        }
        self.victim_cells.insert(victim_cell);
        self.boxes_met += u32::from(boxes_meet);
        self.spared += u32::from(boxes_meet && !is_hit);
    }

    pub(super) fn counted(self, collider: &Collider) -> Self {
        let enemies = self.enemy_cells.iter().map(|&cell| collider.solid(cell).count()).sum();
        let victims = self.victim_cells.iter().map(|&cell| collider.solid_of_player(cell).count()).sum();
        Self { solid_pixels: [enemies, victims], ..self }
    }
}
