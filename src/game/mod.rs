//! The room simulator. It does no I/O, and allocates only when a room loads or an emitter needs a new slot.
//!
//! Three things are kept apart: a room's fixed data ([`Stage`]), what changes in it ([`World`]), and the [`Player`].

mod blocks;
pub(crate) mod death;
pub(crate) mod edges;
mod entities;
pub(crate) mod frame;
pub(crate) mod influence;
pub(crate) mod keys;
pub(crate) mod level;
pub(crate) mod movers;
pub(crate) mod outcome;
pub(crate) mod physics;
mod platforms;
pub(crate) mod player;
pub(crate) mod stage;
mod start;
pub(crate) mod target;
pub(crate) mod terrain;
#[cfg(test)]
pub(crate) mod testing;
mod touch;
pub(crate) mod world;

use std::sync::{Arc, OnceLock};

use self::frame::{Frame, Hooks};
use self::physics::{Physics, Switch};
use self::player::Player;
use self::stage::Stage;
use self::world::{EntityState, ThingId, World};
use crate::base::geometry::{Point, RoomPos};
use crate::game::keys::Keys;
use crate::game::level::Level;
use crate::game::level::room::Room;
use crate::game::level::thing::{Enemy, Thing};
use crate::pixel::collide::Collider;

/// The stage of a room that the level does not hold.
pub(crate) const NO_STAGE: u16 = u16::MAX;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct State {
    pub world: World,
    pub player: Player,
}

/// What happened on one frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Step {
    /// The cell that the player collided as.
    pub cell: u16,
    pub death: Option<Death>,
    pub event: Option<Event>,
    pub entered_room: bool,
    pub touched_trinket: bool,
    pub touched_checkpoint: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Death {
    /// `offset` is the player's position relative to the enemy's, `at`.
    Enemy {
        stage: u16,
        role: u16,
        at: Point,
        cell: u16,
        offset: Point,
    },
    Spikes,
    Suicide,
}

/// Something that the simulator does not model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Event {
    Touched(ThingId),
    Entered(u16),
    MissingRoom(RoomPos),
    MissingCell(u16),
    WarpWhileLeaving,
    TooManyEnemies,
}

/// A level played by one set of rules.
#[derive(Debug)]
pub(crate) struct Rules {
    pub level: Arc<Level>,
    pub physics: Physics,
    pub collider: Arc<Collider>,
    /// Treats the things that would end a run as absent.
    pub ignores_events: bool,
    /// Where no death is allowed, a checkpoint changes nothing that matters, and leaving it unlit merges states.
    pub keeps_checkpoints: bool,
    stages: Box<[OnceLock<Box<Stage>>]>,
    nowhere: OnceLock<(Room, Box<Stage>)>,
}

impl Rules {
    pub fn new(level: Arc<Level>, physics: Physics, collider: Arc<Collider>) -> Self {
        let stages = level.room_data().iter().map(|_| OnceLock::new()).collect();
        Self {
            level,
            physics,
            collider,
            ignores_events: false,
            keeps_checkpoints: true,
            stages,
            nowhere: OnceLock::new(),
        }
    }

    /// The same level and sheet under other physics.
    pub fn with_physics(&self, physics: Physics) -> Self {
        Self::new(self.level.clone(), physics, self.collider.clone())
    }

    /// Whether another rules of the same level has the same physics, rule and sheet.
    pub fn plays_as(&self, other: &Self) -> bool {
        self.physics == other.physics && self.collider.is_same_as(&other.collider)
    }

    fn nowhere(&self) -> &(Room, Box<Stage>) {
        self.nowhere.get_or_init(|| {
            let room = Room::empty(RoomPos::default());
            let stage = Box::new(Stage::new(&room, self.physics));
            (room, stage)
        })
    }

    #[inline]
    pub fn room(&self, stage: u16) -> &Room {
        self.level.room_data().get(usize::from(stage)).unwrap_or_else(|| &self.nowhere().0)
    }

    #[inline]
    pub fn stage(&self, stage: u16) -> &Stage {
        match self.stages.get(usize::from(stage)) {
            Some(slot) => slot.get_or_init(|| Box::new(Stage::new(self.room(stage), self.physics))),
            None => &self.nowhere().1,
        }
    }

    pub fn stage_at(&self, room: RoomPos) -> u16 {
        self.level.index_of(room).map_or(NO_STAGE, |index| index as u16)
    }

    /// Whether touching this thing leaves the model.
    pub fn is_event(&self, thing: &Thing) -> bool {
        !self.ignores_events && thing.event_name(self.level.modes.time_trial).is_some()
    }

    fn load(&self, world: &mut World, position: RoomPos) {
        let index = self.stage_at(position);
        let (room, stage) = (self.room(index), self.stage(index));
        world.entities.clone_from(&stage.entities);
        world.blocks.clone_from(&stage.blocks);
        let scene = &mut world.scene;
        (scene.room, scene.stage, scene.has_prize_tile) = (position, index, false);
        (scene.wraps_x, scene.wraps_y) =
            if stage.has_warp_lines { (false, false) } else { (room.wraps_x, room.wraps_y) };
        scene.elephant.is_near = room.near_elephant.unwrap_or(scene.elephant.is_near);
    }

    /// Plays one frame.
    #[inline]
    pub fn step(&self, state: &mut State, keys: Keys) -> Step {
        self.step_with(&mut state.world, &mut state.player, keys, &mut ())
    }

    #[inline]
    pub fn step_with(&self, world: &mut World, player: &mut Player, keys: Keys, hooks: &mut impl Hooks) -> Step {
        Frame::new(self, world, player, hooks).play(keys)
    }

    /// Plays one frame of the world alone. An ambusher still takes its bearings from `player_at`.
    pub fn idle(&self, world: &mut World, player_at: Point, hooks: &mut impl Hooks) {
        Frame::new(self, world, &mut Player::at_rest(player_at), hooks).idle();
    }

    /// Why no frame can be played in this world, if its room is missing or not modelled.
    pub fn dead_end(&self, world: &World) -> Option<Event> {
        self.dead_end_at(world.scene.room)
    }

    pub fn dead_end_at(&self, room: RoomPos) -> Option<Event> {
        match self.stage_at(room) {
            NO_STAGE => Some(Event::MissingRoom(room)),
            stage => self.room(stage).unmodelled.is_some().then_some(Event::Entered(stage)),
        }
    }

    /// The live enemies, harmless ones too: each with its position and cell.
    pub fn enemies<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (&'a Enemy, Point, u16)> {
        let stage = self.stage(world.scene.stage);
        world.entities.iter().filter_map(|entity| match entity.state {
            EntityState::Enemy(mover) => Some((stage.role(entity).enemy.as_ref()?, entity.at, mover.cell)),
            _ => None,
        })
    }

    pub fn describe(&self, event: Event) -> String {
        match event {
            Event::Touched(ThingId { stage, thing }) => {
                let (room, thing) = (self.room(stage), &self.room(stage).things[usize::from(thing)]);
                format!(
                    "{} at {} in room {}",
                    thing.event_name(false).unwrap_or_default(),
                    thing.area().corner(),
                    room.position
                )
            }
            Event::Entered(stage) => {
                let room = self.room(stage);
                format!("{} in room {}", room.unmodelled.as_deref().unwrap_or_default(), room.position)
            }
            Event::MissingRoom(room) => format!("room {room}, which this level does not hold"),
            Event::MissingCell(cell) => {
                format!("an enemy in cell {cell}, which 2.2 and earlier read from outside their sheet")
            }
            Event::WarpWhileLeaving => "a warp token that acts on the frame of leaving the room".into(),
            Event::TooManyEnemies => "an emitter whose enemies pile up without end".into(),
        }
    }

    /// Whether the room has more entities or blocks than this engine has memory for.
    pub fn overflows(&self, stage: u16) -> bool {
        self.stage(stage).overflows_2_2 && !self.physics.has(Switch::BlocksKeepTheirSlots)
    }
}

#[cfg(test)]
mod tests;
