//! What each entity does on its own turn. Touches from the frame before take effect here.

use super::blocks::Purpose;
use super::frame::{FrameUpdate, Warp};
use super::note::NoteKind;
use super::physics::Switch;
use super::stage::{Role, block_under};
use super::story::cutscenes::{CREWMATE, TRINKET};
use super::world::{Entity, EntityState, Footing, Respawn, Teleporter, TeleporterCall, Tripwire, World};
use crate::base::geometry::{Point, Rect};
use crate::game::level::thing::{Mount, Thing};

pub(crate) const PLATFORM_FADE: u8 = 12;
const TILE_FADE: u8 = 4;
const TRIPWIRE_COOLDOWN: u8 = 4;
const VERTICAL_LINE_SPEED: f32 = 3.0;
const LEGACY_WARP_DELAY: u8 = 2;
/// A legacy vertical warp line stays on while the player is past this.
const LEGACY_WARP_EDGE: i32 = 307;

/// Whether there is nothing to do on this turn. Platforms have moved already.
fn is_idle(state: &EntityState) -> bool {
    matches!(
        state,
        EntityState::Gone
            | EntityState::Platform(_)
            | EntityState::Ornament
            | EntityState::Teleporter(Teleporter { call: TeleporterCall::None, .. })
            | EntityState::Item { touched: false }
            | EntityState::CrumblingTile(Footing::Solid)
            | EntityState::HorizontalLine { cooldown: 0 }
    )
}

/// Plays the trivial turns from the last entity back, and finds the first turn that needs more. Most are trivial, and
/// a loop with no call in it keeps all that they need in registers.
#[inline(always)]
fn last_busy(entities: &mut [Entity], roles: &[Role], is_free: impl Fn(Rect) -> bool) -> Option<usize> {
    entities.iter_mut().rposition(|entity| match &entity.state {
        EntityState::Enemy(mover) => {
            let Role { lane, hitbox, .. } = &roles[usize::from(entity.role)];
            !mover.cruise(&mut entity.at, *lane, |from, to| is_free(hitbox.moved(from).union(hitbox.moved(to))))
        }
        other => !is_idle(other),
    })
}

impl<'a> FrameUpdate<'a> {
    /// The game goes from the last entity to the first, and the player is the very first.
    #[inline]
    pub(super) fn update_entities(&mut self) {
        let (roles, mut left) = (&self.stage.roles[..], self.world.entities.len());
        loop {
            let World { entities, blocks, .. } = &mut *self.world;
            let busy = match blocks.solids().next() {
                None => last_busy(&mut entities[..left], roles, |_| true),
                Some(_) => {
                    last_busy(&mut entities[..left], roles, |swept| blocks.first_solid_touching(swept).is_none())
                }
            };
            let Some(index) = busy else { return };
            match entities[index].state {
                EntityState::Enemy(_) => self.update_mover(index),
                EntityState::Crewmate(number) => self.update_crewmate(index, number.into()),
                _ => self.world.entities[index] = self.updated(index),
            }
            left = index;
        }
    }

    pub(super) fn thing(&self, entity: &Entity) -> Option<&'a Thing> {
        self.loaded.thing_of(self.world.scene.stage, entity)
    }

    fn updated(&mut self, slot: usize) -> Entity {
        let mut entity = self.world.entities[slot];
        let (at, is_upright) = (entity.at, self.stage.role(&entity).hitbox.w == 1);
        match &mut entity.state {
            EntityState::DisappearingPlatform(footing) => *footing = self.give_way(*footing, at, PLATFORM_FADE),
            EntityState::CrumblingTile(footing) => match self.give_way(*footing, at, TILE_FADE) {
                Footing::Vanished => entity.state = EntityState::Gone,
                next => *footing = next,
            },
            EntityState::Item { touched } => {
                *touched = false;
                match self.thing(&self.world.entities[slot]) {
                    Some(&Thing::Checkpoint { mount, id, .. }) => self.light_checkpoint(at, mount, id),
                    Some(&Thing::WarpToken { to, .. }) => self.warp = Some(Warp { to, slot: slot as u16 }),
                    Some(Thing::GravityToken { .. }) => {
                        (self.player.flipped, entity.state) = (!self.player.flipped, EntityState::Gone)
                    }
                    Some(&Thing::Coin { number, .. }) => {
                        // 2.2 keeps a count of its own, which a coin does not add to.
                        let trinkets = &mut self.world.progress.trinkets;
                        match self.physics.has(Switch::PickupsCountOnce) {
                            true => trinkets.take(number, self.physics),
                            false => trinkets.taken.set(number, true),
                        }
                        entity.state = EntityState::Gone;
                    }
                    Some(&Thing::Trinket { number, .. }) => {
                        self.collect_trinket(number);
                        entity.state = EntityState::Gone;
                    }
                    _ => {}
                }
            }
            EntityState::Teleporter(teleporter) => *teleporter = self.answer_teleporter(at, *teleporter),
            EntityState::HorizontalLine { cooldown } => *cooldown -= 1,
            EntityState::VerticalLine(wire) => {
                if *wire == Tripwire::Tripped {
                    self.player.bounce(VERTICAL_LINE_SPEED);
                }
                *wire = match *wire {
                    Tripwire::Tripped | Tripwire::StillTouched => Tripwire::Cooling(TRIPWIRE_COOLDOWN),
                    Tripwire::Cooling(left @ 2..) => Tripwire::Cooling(left - 1),
                    Tripwire::Cooling(_) | Tripwire::Armed => Tripwire::Armed,
                };
            }
            EntityState::WarpLine { crossed, active, delay } => {
                let scene = &mut self.world.scene;
                let wraps = if is_upright { &mut scene.wraps_x } else { &mut scene.wraps_y };
                if *delay > 0 {
                    *delay -= 1;
                } else if *crossed {
                    (*crossed, *active, *delay, *wraps) = (false, true, LEGACY_WARP_DELAY, true);
                } else if *active && (!is_upright || self.player.at.x <= LEGACY_WARP_EDGE) {
                    (*active, *wraps) = (false, false);
                }
            }
            EntityState::Gone | EntityState::Ornament => {}
            EntityState::Enemy(_) | EntityState::Platform(_) | EntityState::Crewmate(_) => {}
        }
        entity
    }

    fn give_way(&mut self, footing: Footing, at: Point, fade: u8) -> Footing {
        match footing {
            Footing::Solid | Footing::Vanished => footing,
            Footing::Touched => Footing::Fading(fade),
            Footing::Fading(left @ 2..) => Footing::Fading(left - 1),
            Footing::Fading(_) => {
                self.world.blocks.remove_at(at);
                Footing::Vanished
            }
            Footing::Returning => {
                self.world.blocks.create(block_under(at), Purpose::Solid, self.physics);
                Footing::Solid
            }
        }
    }

    fn light_checkpoint(&mut self, at: Point, mount: Option<Mount>, id: i32) {
        let old = self.world.scene.respawn;
        let (at, flipped) = match mount {
            Some(mount) => mount.respawn(at, self.physics.has(Switch::FlushSpawns)),
            None => (Point::new(at.x - 4, old.at.y), old.flipped),
        };
        let (room, facing) = (self.world.scene.room, self.player.facing);
        self.world.scene.respawn = Respawn { room, at, flipped, facing, checkpoint: id };
        self.world.scene.spent_checkpoint = None;
    }

    /// Moves the respawn without touching the room's checkpoints, so that the one that is lit stays spent.
    pub(super) fn set_respawn(&mut self, respawn: Respawn) {
        let scene = &mut self.world.scene;
        let spent = scene.spent_checkpoint.unwrap_or(scene.respawn.checkpoint);
        (scene.respawn, scene.spent_checkpoint) = (respawn, Some(spent).filter(|spent| *spent != respawn.checkpoint));
    }

    #[cold]
    fn collect_trinket(&mut self, number: i32) {
        let progress = &mut self.world.progress;
        progress.trinkets.take(number, self.physics);
        let count = progress.trinkets.count;
        if progress.trial.is_none() {
            if !(self.loaded.level.is_custom && self.physics.has(Switch::PickupsCountOnce)) {
                progress.most_trinkets = progress.most_trinkets.max(count);
            }
            self.cue(TRINKET);
        }
        self.note(NoteKind::Pickup, || format!("a trinket is collected, which makes {count}"));
    }

    fn update_crewmate(&mut self, index: usize, number: usize) {
        if !self.world.crew[number].touched {
            self.let_crewmate_decide(index);
            return self.move_crewmate(index);
        }
        let Some(&Thing::Crewmate { number: found, .. }) = self.thing(&self.world.entities[index]) else { return };
        (self.world.entities[index].state, self.world.crew[number].touched) = (EntityState::Gone, false);
        let progress = &mut self.world.progress;
        progress.crewmates.take(found, self.physics);
        let (count, total) = (u32::from(progress.crewmates.count), self.loaded.crewmates_to_find());
        self.step.finished |= count == total;
        if progress.trial.is_none() {
            self.cue(CREWMATE);
        }
        self.note(NoteKind::Pickup, || format!("a crewmate is rescued, {count} of {total}"));
    }
}
