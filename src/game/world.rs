//! Everything that changes in play, apart from the player.

use super::blocks::BlockList;
use super::movers::Mover;
use crate::base::geometry::{Point, RoomPos};
use crate::game::level::start::Facing;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entity {
    pub at: Point,
    /// The index of its fixed data in the stage.
    pub role: u16,
    pub state: EntityState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EntityState {
    /// A free slot, which the next emitted enemy takes.
    Gone,
    Enemy(Mover),
    Platform(Mover),
    DisappearingPlatform(Footing),
    CrumblingTile(Footing),
    /// A checkpoint, a warp token, or something whose touch leaves the model. A touch acts on the next frame.
    Item {
        touched: bool,
    },
    /// As an item that falls. Speeds count quarter pixels.
    Crewmate {
        touched: bool,
        speed: i8,
        is_pulled: bool,
    },
    HorizontalLine {
        cooldown: u8,
    },
    VerticalLine(Tripwire),
    /// Only legacy warp lines use the fields.
    WarpLine {
        crossed: bool,
        active: bool,
        delay: u8,
    },
}

/// The life of something that gives way underfoot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Footing {
    Solid,
    Touched,
    Fading(u8),
    Vanished,
    /// Comes back on the first frame after the respawn.
    Returning,
}

/// A vertical gravity line flips once, and rearms four frames after the player has left it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Tripwire {
    Armed,
    Tripped,
    StillTouched,
    Cooling(u8),
}

/// Where the player comes back after a death.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Respawn {
    pub room: RoomPos,
    pub at: Point,
    pub flipped: bool,
    pub facing: Facing,
    pub checkpoint: i32,
}

/// One of a level's things.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ThingId {
    pub stage: u16,
    pub thing: u16,
}

/// The elephant saddens a player who stays near it for ten seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Elephant {
    pub is_near: bool,
    pub has_saddened: bool,
    pub frames: u16,
}

/// The part of the world that has a fixed size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Scene {
    pub room: RoomPos,
    pub stage: u16,
    pub wraps_x: bool,
    pub wraps_y: bool,
    /// A death has changed one tile, as it does in Prize for the Reckless.
    pub has_prize_tile: bool,
    pub respawn: Respawn,
    /// A script that was touched on the frame of a death, and starts after the respawn.
    pub script: Option<ThingId>,
    /// The mood that a trigger sets on the next frame.
    pub turns_sad: Option<bool>,
    pub elephant: Elephant,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct World {
    pub scene: Scene,
    pub entities: Vec<Entity>,
    pub blocks: BlockList,
}

// Written out so that `clone_from` reuses the vectors.
impl Clone for World {
    fn clone(&self) -> Self {
        Self { scene: self.scene, entities: self.entities.clone(), blocks: self.blocks.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.scene = source.scene;
        self.entities.clone_from(&source.entities);
        self.blocks.clone_from(&source.blocks);
    }
}

impl World {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.entities[..]) + self.blocks.heap_bytes()
    }
}
