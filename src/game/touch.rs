//! What the player touches once everything has moved.

use super::frame::{Frame, Hooks};
use super::physics::Switch;
use super::world::{Entity, EntityState, Footing, ThingId, Tripwire};
use super::{Death, Event};
use crate::base::geometry::{PLAYER_BOX, Rect};
use crate::game::level::thing::{Effect, Motion, Thing};
use crate::pixel::sheet::Cut;

const LINE_COOLDOWN: u8 = 6;
const HORIZONTAL_LINE_SPEED: f32 = 1.0;

/// Whether the two ends of a span, now and a frame ago, lie on both sides of `line`.
fn straddles(line: i32, now: i32, before: i32, length: i32) -> bool {
    now.min(before) < line && now.max(before) + length >= line
}

impl<H: Hooks> Frame<'_, H> {
    #[inline]
    pub(super) fn touch_entities(&mut self) {
        let player = self.player.area();
        // Lines reach a little further than their boxes, and as far back as the last move.
        let surroundings = player.union(PLAYER_BOX.moved(self.came_from)).grown(2, 3);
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
            EntityState::Enemy(mover) if overlaps => self.touch_enemy(&entity, mover.cell),
            // Without its block, a platform cannot push out a player who is inside it.
            EntityState::Platform(_) if overlaps => {
                let is_conveyor = matches!(self.stage.role(&entity).path.motion, Motion::Conveyor(_));
                if !(is_conveyor && self.physics.has(Switch::ConveyorsStaySolid)) {
                    self.world.blocks.remove_at(entity.at);
                }
            }
            EntityState::DisappearingPlatform(Footing::Solid) if overlaps => {
                return EntityState::DisappearingPlatform(Footing::Touched);
            }
            EntityState::CrumblingTile(Footing::Solid) if overlaps => {
                return EntityState::CrumblingTile(Footing::Touched);
            }
            EntityState::Item { .. } if overlaps => return EntityState::Item { touched: self.touch_item(&entity) },
            EntityState::Crewmate { speed, is_pulled, .. } if overlaps => {
                self.may_have_event = true;
                return EntityState::Crewmate { touched: true, speed, is_pulled };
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
            _ => {}
        }
        entity.state
    }

    fn touch_enemy(&mut self, entity: &Entity, cell: u16) {
        let Some(enemy) = self.stage.role(entity).enemy.as_ref().filter(|enemy| !enemy.harmless) else { return };
        let (body, collider, offset) = (enemy.body(cell), &*self.rules.collider, self.player.at - entity.at);
        if !body.box_only && collider.cut == Cut::Fixed && !collider.has_cell(cell) {
            self.step.event = Some(Event::MissingCell(cell));
        }
        if self.hooks.is_hit(self.step.cell, |player| body.kills(collider, player, offset)) {
            self.kill(Death::Enemy { stage: self.world.scene.stage, role: entity.role, at: entity.at, cell, offset });
        }
    }

    /// Returns whether the item has something to do about it.
    fn touch_item(&mut self, entity: &Entity) -> bool {
        let Some(thing) = self.thing(entity) else { return false };
        self.step.touched_trinket |= matches!(thing, Thing::Trinket { .. });
        if let Thing::Checkpoint { id, .. } = thing {
            self.step.touched_checkpoint = true;
            return self.rules.keeps_checkpoints && *id != self.world.scene.respawn.checkpoint;
        }
        let is_event = self.rules.is_event(thing);
        self.may_have_event |= is_event;
        is_event || matches!(thing, Thing::WarpToken { .. })
    }

    /// The game leaves the box's vertical offset out of this test.
    fn crosses_horizontal(&self, line: Rect) -> bool {
        let player = self.player.area();
        player.right() >= line.x
            && player.x <= line.right()
            && straddles(line.y, self.player.at.y, self.came_from.y, player.h)
    }

    fn crosses_vertical(&self, line: Rect) -> bool {
        let player = self.player.area();
        player.bottom() >= line.y
            && player.y <= line.bottom()
            && straddles(line.x, player.x + 1, self.came_from.x + PLAYER_BOX.x + 1, player.w)
    }

    #[inline]
    pub(super) fn touch_blocks(&mut self) {
        if !self.world.blocks.is_wiped && self.stage.spikes.touch(self.player.area()) {
            self.kill(Death::Spikes);
        }
        self.touch_triggers();
    }

    #[inline]
    pub(super) fn touch_triggers(&mut self) {
        let stage = self.world.scene.stage;
        let can_touch = |area: Rect| !(area.is_empty() && self.physics.has(Switch::EmptyBoxesNeverTouch));
        for (_, thing) in
            self.world.blocks.triggers().filter(|(area, _)| area.overlaps(self.player.area()) && can_touch(*area))
        {
            match &self.rules.room(stage).things[usize::from(thing)] {
                Thing::Trigger { effect: Effect::Mood { sad }, .. } => self.world.scene.turns_sad = Some(*sad),
                trigger if self.rules.is_event(trigger) => {
                    self.world.scene.script.get_or_insert(ThingId { stage, thing });
                    self.may_have_event = true;
                }
                _ => {}
            }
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
            let is_touched = matches!(
                entity.state,
                EntityState::Item { touched: true } | EntityState::Crewmate { touched: true, .. }
            );
            if is_touched && self.thing(&entity).is_some_and(|thing| self.rules.is_event(thing)) {
                self.world.entities[index].state = EntityState::Gone;
                self.step.event = self.stage.role(&entity).thing.map(|thing| Event::Touched(ThingId { stage, thing }));
                return;
            }
        }
    }
}
