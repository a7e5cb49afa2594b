//! The state before frame 1.

use super::blocks::BlockList;
use super::frame::contact;
use super::physics::Switch;
use super::player::Player;
use super::world::{Elephant, Respawn, Scene, World};
use super::{NO_STAGE, Rules, State};
use crate::base::error::{Result, bail};
use crate::base::geometry::{CELL, Point};
use crate::base::limits;
use crate::game::level::start::{Spawn, Start};
use crate::game::level::thing::WHOLE_ROOM;

impl Rules {
    fn spawn(&self, start: &Start) -> Result<Spawn> {
        let own = self.level.start;
        let room = start.room.as_deref().map(|room| self.level.locate(room)).transpose()?;
        let mut spawn = match (start.at, room, own) {
            (Some(at), Some(room), _) | (Some(at), None, Some(Spawn { room, .. })) => Spawn::new(room, at),
            (Some(at), None, None) => {
                Spawn::new(self.level.rooms().next().map(|room| room.position).unwrap_or_default(), at)
            }
            (None, Some(room), Some(own)) if room != own.room => {
                bail!("the level starts in room {}, so a start in room {room} needs --at X,Y", own.room)
            }
            (None, _, Some(own)) => own,
            (None, _, None) => bail!("the level has no start point; give --at X,Y"),
        };
        if spawn.is_marker {
            spawn.at.y += if self.physics.has(Switch::FlushSpawns) { 1 } else { -1 };
        } else if !WHOLE_ROOM.grown(CELL, CELL).contains(spawn.at) {
            bail!("the start {} is more than 32 pixels outside the room, which is 320x240", spawn.at);
        }
        spawn.flipped |= start.flipped;
        spawn.facing = start.facing.unwrap_or(spawn.facing);
        Ok(spawn)
    }

    pub fn begin(&self, start: &Start) -> Result<State> {
        let Spawn { room, at, flipped, facing, .. } = self.spawn(start)?;
        let scene = Scene {
            room,
            stage: NO_STAGE,
            wraps_x: false,
            wraps_y: false,
            has_prize_tile: false,
            respawn: Respawn { room, at, flipped, facing, checkpoint: start.checkpoint },
            script: None,
            turns_sad: None,
            elephant: Elephant::default(),
        };
        let mut world = World { scene, entities: Vec::new(), blocks: BlockList::default() };
        self.load(&mut world, room);
        if start.room_age > limits::FRAMES {
            bail!("the room's age is past the limit of {} frames", limits::FRAMES);
        }
        (0..start.room_age).for_each(|_| self.idle(&mut world, at, &mut ()));

        let mut player = Player::at_rest(Point::default());
        for &keys in start.held.frames() {
            player.press(keys);
        }
        let facing = if start.held.frames().is_empty() || start.facing.is_some() { facing } else { player.facing };
        // A flip held from before the start is taken to have acted already.
        player = Player { at, flipped, facing, is_sad: start.sad, flip_buffer: 0, aim_y: at.y, ..player };
        if let Some(velocity) = start.velocity {
            let velocity = velocity.checked()?;
            (player.vx, player.vy, player.pull) = (velocity.x + 0.0, velocity.y + 0.0, player.gravity());
            player.last_heading_right = Some(velocity.x > 0.0);
            let (floor, ceiling) = contact(self.physics, self.stage(world.scene.stage), &world, &player);
            // Something underfoot was there a frame ago too, unless the player is still landing on it.
            if velocity.y == 0.0 {
                player.note_contact(floor, ceiling);
            }
        }
        Ok(State { world, player })
    }
}
