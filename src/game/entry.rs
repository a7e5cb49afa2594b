//! Entering a room, which is built from the level's fixed data and the player's progress, and making things in it.

use super::frame::FrameUpdate;
use super::level::crew::Friend;
use super::level::room::OnEntry;
use super::level::thing::{Effect, Thing};
use super::level::{MAP_SIDE, map_index};
use super::loaded::NO_STAGE;
use super::physics::Switch;
use super::step::Event;
use super::world::{Entity, EntityState};
use crate::base::geometry::{Rect, RoomPos};
use crate::base::limits;

/// A horizontal gravity line that reaches this far is taken to go on in the next room.
const LINE_EDGES: (i32, i32) = (0, 312);
/// Falling out of the top of the Final Level never leads higher than this row.
const HIGHEST_FINAL_ROW: i32 = 11;

impl FrameUpdate<'_> {
    /// Goes to a room. A gravity line that runs across the border keeps its cooldown.
    pub(super) fn enter(&mut self, room: RoomPos) {
        if self.world.progress.is_adrift {
            self.step.event.get_or_insert(Event::Other("a change of room after `flipgravity` has undone the player"));
        }
        let is_leftward = room.x < self.world.scene.room.x;
        let reaches = |area: Rect, left: bool| if left { area.x <= LINE_EDGES.0 } else { area.right() >= LINE_EDGES.1 };
        let is_line = |entity: &Entity| matches!(entity.state, EntityState::HorizontalLine { .. });
        let entities = self.world.entities.iter();
        let lines: Vec<Entity> = entities
            .filter(|entity| is_line(entity) && reaches(self.stage.area(entity), is_leftward))
            .copied()
            .collect();

        self.load(match self.world.progress.in_final_level {
            true if room.y < HIGHEST_FINAL_ROW - 1 => RoomPos::new(room.x, HIGHEST_FINAL_ROW),
            true => room,
            // The Final Level's numbers are below those of the map, so a reset there leads to its far corner.
            false if self.loaded.level.has_story && room.x.min(room.y) > MAP_SIDE => {
                RoomPos::new(MAP_SIDE - 1, MAP_SIDE - 1)
            }
            false => self.loaded.level.on_the_map(room),
        });
        for entity in &mut self.world.entities {
            if is_line(entity) && reaches(self.stage.area(entity), !is_leftward) {
                entity.state = lines.iter().rfind(|old| old.at.y == entity.at.y).map_or(entity.state, |old| old.state);
            }
        }
        let stage = self.world.scene.stage;
        if stage != NO_STAGE && self.loaded.room(stage).unmodelled.is_some() {
            self.step.event = Some(Event::Entered(stage));
        }
        self.enter_tower();
        self.cue_radio_chatter();
        self.call_companion();
    }

    fn load(&mut self, position: RoomPos) {
        let (loaded, world, step) = (self.loaded, &mut *self.world, &mut self.step);
        for thing in loaded.touched_items(world) {
            match thing {
                Thing::Trinket { .. } if !step.touched_trinket => step.lost_trinket_in = Some(world.scene.room),
                Thing::Checkpoint { .. } if !step.touched_checkpoint => {
                    step.lost_checkpoint_in = Some(world.scene.room)
                }
                _ => {}
            }
        }
        let (level, progress, scene) = (&*loaded.level, &mut world.progress, &mut world.scene);
        let id = loaded.stage_for(position, progress);
        let (room, stage) = (loaded.room(id), loaded.stage(id));
        (self.stage, self.step.entered_room, self.is_directed) = (stage, true, true);
        world.entities.clone_from(&stage.entities);
        world.blocks.clone_from(&stage.blocks);
        world.crew.clone_from(&stage.crew);
        if stage.has_pickups || progress.no_death_mode {
            world.entities.retain(|entity| self.loaded.thing_of(id, entity).is_none_or(|thing| progress.leaves(thing)));
        }

        (scene.room, scene.stage, scene.has_prize_tile, scene.spent_checkpoint) = (position, id, false, None);
        (scene.wraps_x, scene.wraps_y) = match progress.wrap_on_entry(level, position, self.physics) {
            _ if stage.has_warp_lines => (false, false),
            Some(way) => (way & 1 != 0, way & 2 != 0),
            None => (room.wraps_x, room.wraps_y),
        };
        scene.has_ghosts = false;
        scene.elephant.is_near = room.near_elephant.unwrap_or(scene.elephant.is_near);
        (progress.teleport.reach, progress.teleport.readiness) = (None, 0);
        if !progress.in_final_level && progress.trial.is_none() {
            progress.explore(level, map_index(position), true);
        }
        if !stage.script_boxes.is_empty() && loaded.reaches_old_boxes() {
            let (boxes, count) = (&mut progress.script.boxes, stage.script_boxes.len());
            let scripts = stage.script_boxes.iter().filter_map(|&thing| loaded.script_of_box(id, thing));
            boxes.splice(..count.min(boxes.len()), scripts);
        }
        for change in &room.on_entry {
            match change {
                OnEntry::SetFlag(flag) => progress.flags.set(*flag, true),
                OnEntry::TeleportScript(name) => progress.teleport.script = Some(loaded.program().own(name)),
                OnEntry::EndGravitron => progress.gravitron.stop(),
                OnEntry::EditorEnemy(look) => progress.editor_enemy = *look,
            }
        }
    }

    /// Adds a thing to the room, and returns its place among the entities, if it is one.
    pub(super) fn create(&mut self, thing: Thing) -> Option<usize> {
        let free = self.world.entities.iter().position(Entity::is_free);
        // From 2.3 on, the game builds a thing in a free slot before it asks whether the thing should exist.
        let comes_back = free.is_some() && self.physics.has(Switch::FreeSlotsBringPickupsBack);
        if !self.world.progress.leaves(&thing) && !comes_back {
            return None;
        }
        let is_terminal = matches!(thing, Thing::Trigger { effect: Effect::Terminal(_), .. });
        let count =
            if is_terminal { self.world.blocks.len() } else { self.world.entities.len().max(self.world.crew.len()) };
        let grown = self.loaded.stage_with(self.world.scene.stage, thing).filter(|_| count < 2 * limits::ROOM_ENTITIES);
        let Some((id, index)) = grown else {
            self.step.event.get_or_insert(Event::TooManyEnemies);
            return None;
        };
        (self.stage, self.world.scene.stage) = (self.loaded.stage(id), id);
        let (world, thing) = (&mut *self.world, &self.loaded.room(id).things[usize::from(index)]);
        if matches!(thing, Thing::WarpLine(_)) {
            (world.scene.wraps_x, world.scene.wraps_y) = (false, false);
        }
        let entity = self.stage.place(index, thing, &mut world.blocks, &mut world.crew, self.physics)?;
        match free {
            Some(free) => world.entities[free] = entity,
            None => world.entities.push(entity),
        }
        Some(free.unwrap_or(world.entities.len() - 1))
    }

    /// As [`Self::create`], for things that appear in many places. One set of fixed data serves them all.
    pub(super) fn create_at(&mut self, thing_at_origin: Thing, at: crate::base::geometry::Point) -> Option<usize> {
        let index = self.create(thing_at_origin)?;
        self.world.entities[index].at = at;
        Some(index)
    }

    pub(super) fn create_friend(&mut self, friend: Friend) {
        let index = self.create_at(Thing::Friend(Friend { at: Default::default(), ..friend }), friend.at);
        if let Some(index) = index.filter(|_| self.physics.has(Switch::CrewSetOffAtOnce)) {
            self.let_crewmate_decide(index);
        }
    }
}
