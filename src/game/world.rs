//! Everything that changes in play.

use super::blocks::BlockList;
use super::crew::Crewmate;
use super::movers::{Mover, Phase};
use super::player::Player;
use super::progress::Progress;
use super::story::state::Camera;
use crate::base::geometry::{Point, RoomPos};
use crate::game::level::start::Facing;

/// A room as it was built, with whatever has been made in it since. [`super::LoadedLevel`] holds its fixed data.
pub(crate) type StageId = u16;

/// All that changes in play. It is cloned for a save state, and hashed for search.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    pub world: World,
    pub player: Player,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entity {
    pub at: Point,
    /// The index of its fixed data in the stage.
    pub role: u16,
    pub state: EntityState,
}

impl Entity {
    pub fn is_ghost(&self) -> bool {
        matches!(self.state, EntityState::Platform(mover) if mover.phase == Phase::Ghost)
    }

    /// Whether the next thing that is made may take its slot.
    pub fn is_free(&self) -> bool {
        self.state == EntityState::Gone || self.is_ghost()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
// A plain tag is quicker to test than one hidden in a field, and three loops of each frame test it.
#[repr(u8)]
pub(crate) enum EntityState {
    /// A free slot, which the next emitted enemy takes.
    Gone,
    Enemy(Mover),
    Platform(Mover),
    DisappearingPlatform(Footing),
    CrumblingTile(Footing),
    /// A checkpoint, a token or a trinket. A touch acts on the next frame.
    Item {
        touched: bool,
    },
    /// A place in the world's crew.
    Crewmate(u16),
    Teleporter(Teleporter),
    /// It only takes up a slot, and scripts count slots.
    Ornament,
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Teleporter {
    pub is_lit: bool,
    /// It takes no more notice of a touch.
    pub is_spent: bool,
    pub call: TeleporterCall,
}

/// What a teleporter answers on its next turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum TeleporterCall {
    #[default]
    None,
    Touched,
    Arrival,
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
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
    pub stage: StageId,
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scene {
    pub room: RoomPos,
    pub stage: StageId,
    pub wraps_x: bool,
    pub wraps_y: bool,
    /// A death has changed one tile, as it does in Prize for the Reckless.
    pub has_prize_tile: bool,
    pub respawn: Respawn,
    /// The checkpoint that no touch lights again, where that is not the respawn's own.
    pub spent_checkpoint: Option<i32>,
    /// A trigger that leaves the model and was touched on the frame of a death. It counts after the respawn.
    pub script: Option<ThingId>,
    pub camera: Camera,
    pub has_ghosts: bool,
    pub elephant: Elephant,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct World {
    pub scene: Scene,
    pub entities: Vec<Entity>,
    pub blocks: BlockList,
    pub crew: Vec<Crewmate>,
    pub progress: Progress,
}

// Written out so that `clone_from` reuses the vectors.
impl Clone for World {
    fn clone(&self) -> Self {
        let Self { scene, entities, blocks, crew, progress } = self;
        Self {
            scene: *scene,
            entities: entities.clone(),
            blocks: blocks.clone(),
            crew: crew.clone(),
            progress: progress.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.scene = source.scene;
        self.entities.clone_from(&source.entities);
        self.blocks.clone_from(&source.blocks);
        self.crew.clone_from(&source.crew);
        self.progress.clone_from(&source.progress);
    }
}

impl World {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.entities[..]) + size_of_val(&self.crew[..]) + self.blocks.heap_bytes()
    }

    /// In a time trial, the frames until the par time is lost and the player turns sad, if that is yet to come.
    pub fn frames_until_par(&self) -> Option<u32> {
        let trial = self.progress.trial?;
        Some(u32::from(trial.countdown) + u32::from(trial.par_in?))
    }

    /// Stops a trial's clock, so that worlds can repeat. Play is the same for [`Self::frames_until_par`] frames.
    pub fn stop_clock(&mut self) {
        self.progress.trial.iter_mut().for_each(|trial| trial.par_in = None);
        self.judge_eventfulness();
    }

    pub(super) fn judge_eventfulness(&mut self) {
        let has_follower = self.crew.iter().any(Crewmate::follows_player);
        self.progress.is_eventful =
            self.progress.has_business() || self.scene.camera.is_in_tower || self.scene.has_ghosts || has_follower;
    }
}
