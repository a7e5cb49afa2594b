//! What the player touches once everything has moved.

use super::frame::FrameUpdate;
use super::motion::player_box;
use super::physics::Switch;
use super::step::{Death, Event};
use super::story::cutscenes::{FIRST_SCRIPT_BOX, HAPPY, SAD, SCRIPT_BOXES};
use super::world::{Entity, EntityState, Footing, Teleporter, TeleporterCall, ThingId, Tripwire};
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::level::thing::{Effect, Motion, Thing};
use crate::pixel::sheet::Cut;

const LINE_COOLDOWN: u8 = 6;
const HORIZONTAL_LINE_SPEED: f32 = 1.0;

/// Whether the two ends of a span, now and a frame ago, lie on both sides of `line`.
fn straddles(line: i32, now: i32, before: i32, length: i32) -> bool {
    now.min(before) < line && now.max(before) + length >= line
}

impl FrameUpdate<'_> {
    #[inline]
    pub(super) fn touch_everything(&mut self) {
        let cell = self.step.cell;
        self.hook(|hooks, world, player| hooks.before_contact(world, player, cell));
        if self.is_directed {
            return self.touch_everything_directed();
        }
        self.touch_entities(PLAYER_BOX);
        self.unstick();
        self.touch_spikes(self.player.area());
        self.touch_triggers();
    }

    #[cold]
    fn touch_everything_directed(&mut self) {
        if self.world.progress.is_adrift {
            return self.unstick();
        }
        self.touch_entities(player_box(self.world));
        self.touch_as_companion();
        self.unstick();
        if self.world.progress.escorted.is_some() {
            self.unstick_companion();
        }
        // The table of spikes is for a box of the usual height, so a giant is tested in parts.
        let area = self.player_area();
        let tops = [area.y, area.y + (area.h - PLAYER_BOX.h) / 2, area.bottom() - PLAYER_BOX.h];
        for &top in &tops[..if area.h == PLAYER_BOX.h { 1 } else { 3 }] {
            self.touch_spikes(Rect { y: top, h: PLAYER_BOX.h, ..area });
        }
        self.touch_triggers();
        if self.stage.tower.is_some() {
            self.touch_tower_spikes();
        }
    }

    #[inline(always)]
    fn touch_entities(&mut self, hitbox: Rect) {
        let player = hitbox.moved(self.player.at);
        // Lines reach a little further than their boxes, as far back as the last move, and ignore the box's offset.
        let surroundings = player.union(hitbox.moved(self.came_from)).grown(2, hitbox.y + 1);
        let near = surroundings.offsets_touching(self.stage.widest_hitbox);
        let mut next = 0;
        while let Some(skipped) = self.world.entities[next..].iter().position(|entity| near.holds(entity.at)) {
            let index = next + skipped;
            next = index + 1;
            let entity = &self.world.entities[index];
            let area = self.stage.area(entity);
            if area.overlaps(surroundings) {
                self.world.entities[index].state = self.touched(*entity, area, area.overlaps(player));
            }
        }
    }

    /// The entity's state after the player has come near it.
    fn touched(&mut self, entity: Entity, area: Rect, overlaps: bool) -> EntityState {
        let is_alive = !self.player.is_dead();
        match entity.state {
            EntityState::Enemy(mover) if overlaps => {
                let death = self.hit_by(&entity, mover.cell, self.player.at, self.step.cell);
                death.into_iter().for_each(|death| self.kill(death));
            }
            EntityState::HorizontalLine { cooldown: 0 } if is_alive && self.crosses_horizontal(area) => {
                self.player.bounce(HORIZONTAL_LINE_SPEED);
                return EntityState::HorizontalLine { cooldown: LINE_COOLDOWN };
            }
            EntityState::VerticalLine(wire) if is_alive && self.crosses_vertical(area) => {
                let is_fresh = matches!(wire, Tripwire::Armed | Tripwire::Tripped);
                return EntityState::VerticalLine(if is_fresh { Tripwire::Tripped } else { Tripwire::StillTouched });
            }
            EntityState::WarpLine { active, delay, .. } if is_alive && self.physics.has(Switch::LegacyWarpLines) => {
                let is_crossed = if area.w == 1 { self.crosses_vertical(area) } else { self.crosses_horizontal(area) };
                if is_crossed {
                    return EntityState::WarpLine { crossed: true, active, delay };
                }
            }
            _ if overlaps => return self.overlapped(entity),
            _ => {}
        }
        entity.state
    }

    /// The state of an entity that is neither an enemy nor a line, once someone is in it.
    fn overlapped(&mut self, entity: Entity) -> EntityState {
        match entity.state {
            // Without its block, a platform cannot push out someone who is inside it.
            EntityState::Platform(_) if !entity.is_ghost() => {
                let is_conveyor = matches!(self.stage.role(&entity).path.motion, Motion::Conveyor(_));
                if !(is_conveyor && self.physics.has(Switch::ConveyorsStaySolid)) {
                    self.world.blocks.remove_at(entity.at);
                }
            }
            EntityState::DisappearingPlatform(Footing::Solid) => {
                return EntityState::DisappearingPlatform(Footing::Touched);
            }
            EntityState::CrumblingTile(Footing::Solid) => return EntityState::CrumblingTile(Footing::Touched),
            EntityState::Item { .. } => return EntityState::Item { touched: self.touch_item(&entity) },
            EntityState::Teleporter(teleporter @ Teleporter { is_spent: false, .. }) if self.touch_item(&entity) => {
                return EntityState::Teleporter(Teleporter { call: TeleporterCall::Touched, ..teleporter });
            }
            EntityState::Crewmate(number) if self.stage.role(&entity).is_rescuable => {
                self.world.crew[usize::from(number)].touched = self.touch_item(&entity);
            }
            _ => {}
        }
        entity.state
    }

    /// The first intermission's companion dies to enemies too. On 2.2, platforms and checkpoints are all else that they touch.
    fn touch_as_companion(&mut self) {
        let Some((own, number)) = self.escort() else { return };
        let (at, pose) = (self.world.entities[own].at, self.world.crew[number].pose);
        for index in 0..self.world.entities.len() {
            let entity = self.world.entities[index];
            let is_noticed = matches!(self.thing(&entity), Some(Thing::Platform { .. } | Thing::Checkpoint { .. }));
            match entity.state {
                _ if !self.stage.area(&entity).overlaps(PLAYER_BOX.moved(at)) => {}
                EntityState::Enemy(mover) => {
                    self.hit_by(&entity, mover.cell, at, pose).into_iter().for_each(|death| self.kill_companion(death))
                }
                _ if is_noticed || self.physics.has(Switch::CompanionTouchesAll) => {
                    self.world.entities[index].state = self.overlapped(entity)
                }
                _ => {}
            }
        }
    }

    /// The death of someone at `victim`, if the enemy whose box they are in kills them.
    fn hit_by(&mut self, entity: &Entity, cell: u16, victim: Point, victim_cell: u16) -> Option<Death> {
        let enemy = self.stage.role(entity).enemy.as_ref().filter(|enemy| !enemy.harmless)?;
        let (body, collider, offset) = (enemy.body(cell), &**self.loaded.collider_in(self.world), victim - entity.at);
        let missing = [cell, victim_cell].into_iter().find(|&cell| !collider.has_cell(cell));
        if let Some(cell) = missing.filter(|_| !body.box_only && collider.cut == Cut::Fixed) {
            self.step.event = Some(Event::MissingCell(cell));
        }
        let kills = |cell| body.kills(collider, cell, offset);
        let is_hit = self.world.progress.is_giant
            || self.hook(|hooks, _, _| hooks.judge_hit(victim_cell, &kills)).unwrap_or_else(|| kills(victim_cell));
        is_hit.then_some(Death::Enemy {
            stage: self.world.scene.stage,
            role: entity.role,
            at: entity.at,
            cell,
            offset,
            victim_cell,
            is_giant: self.world.progress.is_giant,
            is_on_other_sheet: self.loaded.is_flip_mode(self.world) != self.loaded.has_flip_sheet,
        })
    }

    /// Returns whether the item has something to do about it.
    fn touch_item(&mut self, entity: &Entity) -> bool {
        let Some(thing) = self.thing(entity) else { return false };
        self.step.touched_trinket |= matches!(thing, Thing::Trinket { .. });
        if let Thing::Checkpoint { id, .. } = thing {
            let scene = &self.world.scene;
            self.step.touched_checkpoint = true;
            return *id != scene.spent_checkpoint.unwrap_or(scene.respawn.checkpoint);
        }
        let is_passed = self.loaded.event_name(thing).is_some();
        self.may_have_event |= is_passed && !self.loaded.ignores_events;
        !(is_passed && self.loaded.ignores_events)
    }

    /// The game leaves the box's vertical offset out of this test.
    fn crosses_horizontal(&self, line: Rect) -> bool {
        let player = self.player_area();
        player.right() >= line.x
            && player.x <= line.right()
            && straddles(line.y, self.player.at.y, self.came_from.y, player.h)
    }

    fn crosses_vertical(&self, line: Rect) -> bool {
        let player = self.player_area();
        player.bottom() >= line.y
            && player.y <= line.bottom()
            && straddles(line.x, player.x + 1, self.came_from.x + player_box(self.world).x + 1, player.w)
    }

    #[inline]
    fn touch_spikes(&mut self, area: Rect) {
        if !self.world.blocks.is_wiped && self.stage.spikes.touch(area) {
            self.kill(Death::Spikes);
        }
    }

    /// The first trigger that the player is in, by its place among the room's things. The game heeds no other.
    #[inline]
    fn touched_trigger(&mut self) -> Option<u16> {
        let (player, stage) = (self.player_area(), self.world.scene.stage);
        let can_touch = |area: Rect| !(area.is_empty() && self.physics.has(Switch::EmptyBoxesNeverTouch));
        for (_, thing) in self.world.blocks.triggers().filter(|(area, _)| area.overlaps(player) && can_touch(*area)) {
            let trigger = &self.loaded.room(stage).things[usize::from(thing)];
            if self.loaded.is_event(trigger) {
                self.world.scene.script.get_or_insert(ThingId { stage, thing });
                self.may_have_event = true;
            } else if self.loaded.acts_on(trigger) {
                return Some(thing);
            }
        }
        None
    }

    #[inline]
    fn touch_triggers(&mut self) {
        if !self.world.blocks.is_empty()
            && let Some(thing) = self.touched_trigger()
        {
            self.fire_trigger(thing);
        }
    }

    #[cold]
    fn fire_trigger(&mut self, thing: u16) {
        let Thing::Trigger { effect, .. } = &self.loaded.room(self.world.scene.stage).things[usize::from(thing)] else {
            return;
        };
        match effect {
            Effect::Mood { sad } => self.cue_at_once(if *sad { SAD } else { HAPPY }),
            Effect::Cutscene { cue, .. } => self.cue_at_once(*cue),
            Effect::Script(name) => {
                let number = self.stage.script_boxes.partition_point(|&other| other < thing) as i32;
                let script = self.loaded.program().own(name);
                if number >= SCRIPT_BOXES && self.physics.has(Switch::AnyNumberOfScriptBoxes) {
                    self.world.blocks.remove_trigger(thing);
                    self.queue_script(script);
                    self.cue_at_once(0);
                } else {
                    self.world.progress.cutscene.box_script = Some(script);
                    self.cue_at_once(FIRST_SCRIPT_BOX + number);
                }
            }
            Effect::Inert | Effect::Terminal(_) | Effect::Event(_) => {}
        }
    }

    /// Starts the script of a box that the player has just entered the room in, without the usual two frames' wait.
    pub(super) fn start_script_on_entry(&mut self) {
        let Some(thing) = self.touched_trigger() else { return };
        if let Some(script) = self.loaded.script_of_box(self.world.scene.stage, thing) {
            self.world.blocks.remove_trigger(thing);
            self.cue_at_once(0);
            self.load_script(script);
        }
    }

    /// Reports one touched thing that leaves the model, and takes it out of the room.
    #[cold]
    pub(super) fn report_event(&mut self) {
        let stage = self.world.scene.stage;
        if let Some(script) = self.world.scene.script.take() {
            if script.stage == stage {
                self.world.blocks.remove_trigger(script.thing);
            }
            self.step.event = Some(Event::Touched(script));
            return;
        }
        for index in 0..self.world.entities.len() {
            let entity = self.world.entities[index];
            let is_touched = match entity.state {
                EntityState::Item { touched } => touched,
                EntityState::Crewmate(number) => self.world.crew[usize::from(number)].touched,
                EntityState::Teleporter(teleporter) => teleporter.call == TeleporterCall::Touched,
                _ => false,
            };
            if is_touched && self.thing(&entity).is_some_and(|thing| self.loaded.is_event(thing)) {
                self.world.entities[index].state = EntityState::Gone;
                self.step.event = self.stage.role(&entity).thing.map(|thing| Event::Touched(ThingId { stage, thing }));
                return;
            }
        }
    }
}
