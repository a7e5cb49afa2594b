//! The order of one frame, and the player's own move.

use super::blocks::BlockList;
use super::physics::{Physics, Switch};
use super::player::{DEATH_FRAMES, Player, REVIVAL_CONTROL, slide};
use super::stage::Stage;
use super::terrain::{Heading, OneWays, Walls};
use super::world::{EntityState, Scene, World};
use super::{Death, Rules, Step};
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::keys::Keys;
use crate::game::level::thing::Destination;

/// How far the game lifts a player who is inside a wall, each frame.
pub(crate) const UNSTICK: i32 = 3;
const ELEPHANT_PATIENCE: u16 = 300;

/// Lets a caller watch a frame or loosen it. The defaults are the game, and compile to nothing.
pub(crate) trait Hooks {
    /// The sideways speed to move by, given what keys and friction made of it.
    #[inline]
    fn pace(&mut self, vx: f32) -> f32 {
        vx
    }

    /// The player's cell for this frame has just been chosen.
    #[inline]
    fn note_look(&mut self, _player: &Player) {}

    /// Whether an enemy kills, given the test for any one of the player's cells.
    #[inline]
    fn is_hit(&mut self, cell: u16, kills: impl Fn(u16) -> bool) -> bool {
        kills(cell)
    }

    /// Something is in the way of a carry, so the player's own speed decides what happens.
    #[inline]
    fn carry_was_blocked(&mut self) {}

    /// Everything else has moved, and the player's own move comes next.
    #[inline]
    fn before_move(&mut self, _world: &World, _player: &Player) {}

    /// Everything has moved, and touches are about to be tested.
    #[inline]
    fn before_contact(&mut self, _world: &World, _player: &Player, _cell: u16) {}
}

impl Hooks for () {}

/// One frame in progress.
pub(super) struct Frame<'a, H> {
    pub rules: &'a Rules,
    pub physics: Physics,
    pub stage: &'a Stage,
    pub world: &'a mut World,
    pub player: &'a mut Player,
    pub hooks: &'a mut H,
    pub step: Step,
    /// Where the player stood before their own move.
    pub came_from: Point,
    /// The destination of a warp token that acts on this frame.
    pub warp: Option<Destination>,
    /// Whether some touch may be waiting to be reported.
    pub may_have_event: bool,
    /// False while the world runs by itself.
    pub has_player: bool,
}

impl<'a, H: Hooks> Frame<'a, H> {
    #[inline]
    pub fn new(rules: &'a Rules, world: &'a mut World, player: &'a mut Player, hooks: &'a mut H) -> Self {
        let (stage, came_from) = (rules.stage(world.scene.stage), player.at);
        let (physics, step) = (rules.physics, Step::default());
        Self {
            rules,
            physics,
            stage,
            world,
            player,
            hooks,
            step,
            came_from,
            warp: None,
            may_have_event: false,
            has_player: true,
        }
    }

    #[inline]
    pub fn play(mut self, keys: Keys) -> Step {
        let may_die = if self.physics.has(Switch::SuicideWhileRespawning) {
            !self.player.is_dead()
        } else {
            self.player.has_control()
        };
        let push = self.player.press(keys);
        if may_die && keys.has(Keys::KILL) {
            self.kill(Death::Suicide);
        }
        self.feel_footing();
        self.step.cell = self.player.animate();
        self.hooks.note_look(self.player);
        self.animate_enemies();
        self.watch_elephant();
        if self.player.reviving > REVIVAL_CONTROL {
            self.player.flipped = self.world.scene.respawn.flipped;
        }
        self.player.reviving = self.player.reviving.saturating_sub(1);

        if self.player.is_dead() {
            self.pass_death_frame();
        } else {
            if let Some(is_sad) = self.world.scene.turns_sad.take() {
                self.player.is_sad = is_sad;
            }
            self.move_platforms();
            self.update_entities();
            self.hooks.before_move(self.world, self.player);
            self.move_player(push);
            self.hooks.before_contact(self.world, self.player, self.step.cell);
            self.touch_entities();
            self.unstick();
            self.touch_blocks();
            self.cross_edges();
        }
        if self.may_have_event && !self.player.is_dead() {
            self.report_event();
        }
        self.step
    }

    /// A frame of the world with the player nowhere near anything.
    pub fn idle(mut self) {
        self.has_player = false;
        self.animate_enemies();
        self.move_platforms();
        self.update_entities();
        self.hooks.before_contact(self.world, self.player, 0);
        self.obey_warp_lines();
        self.wrap_entities();
    }

    pub fn kill(&mut self, death: Death) {
        self.player.dying = DEATH_FRAMES;
        self.step.death.get_or_insert(death);
    }

    #[inline]
    pub fn walls(&self) -> &'a Walls {
        self.stage.walls(self.world.scene.has_prize_tile)
    }

    #[inline]
    fn feel_footing(&mut self) {
        let (floor, ceiling) = contact(self.physics, self.stage, self.world, self.player);
        self.player.note_contact(floor, ceiling);
    }

    #[inline]
    fn animate_enemies(&mut self) {
        for entity in &mut self.world.entities {
            if let EntityState::Enemy(mover) = &mut entity.state
                && !mover.keep_cell()
                && let Some(enemy) = &self.stage.roles[usize::from(entity.role)].enemy
            {
                mover.animate(enemy);
            }
        }
    }

    #[inline]
    fn watch_elephant(&mut self) {
        let elephant = &mut self.world.scene.elephant;
        if elephant.is_near {
            elephant.frames = (elephant.frames + 1).min(ELEPHANT_PATIENCE + 1);
            if elephant.frames == ELEPHANT_PATIENCE {
                (elephant.has_saddened, self.player.is_sad) = (true, true);
            }
        } else if elephant.has_saddened {
            elephant.frames = elephant.frames.saturating_sub(1);
            if elephant.frames == 0 {
                (elephant.has_saddened, self.player.is_sad) = (false, false);
            }
        } else {
            elephant.frames = 0;
        }
    }

    #[inline]
    fn move_player(&mut self, push: f32) {
        self.came_from = self.player.at;
        self.player.accelerate(push);
        self.player.vx = self.hooks.pace(self.player.vx);
        let aim = self.player.aim();
        self.player.aim_y = aim.y;
        self.slide_player_x(aim.x);
        self.slide_player_y();
    }

    /// Returns whether the first try was free.
    #[inline]
    pub fn slide_player_x(&mut self, x: i32) -> bool {
        let (stage, world) = (self.stage, &*self.world);
        self.player.slide_x(x, |at, right| {
            is_blocked(stage, world, PLAYER_BOX.moved(at), Some(Heading { right, down: false }))
        })
    }

    #[inline]
    pub fn slide_player_y(&mut self) -> bool {
        let (stage, world) = (self.stage, &*self.world);
        self.player
            .slide_y(|at, down| is_blocked(stage, world, PLAYER_BOX.moved(at), Some(Heading { right: false, down })))
    }

    /// Tests the player's place as if it were a move. If any slower move would be free, that counts as not stuck.
    #[inline]
    fn unstick(&mut self) {
        let (stage, world, Point { x, y }) = (self.stage, &*self.world, self.player.at);
        let player = &mut *self.player;
        let way_out = slide(x, x, &mut player.vx, |x, speed| {
            player.last_heading_right = Some(speed > 0.0);
            is_blocked(stage, world, PLAYER_BOX.moved(Point::new(x, y)), None)
        });
        if way_out.is_none() {
            player.at.y += if player.flipped { UNSTICK } else { -UNSTICK };
        }
    }
}

/// What can be in the way of a move.
#[derive(Clone, Copy)]
pub(super) struct Obstacles<'a> {
    walls: &'a Walls,
    blocks: Option<&'a BlockList>,
    one_ways: Option<&'a OneWays>,
}

impl<'a> Obstacles<'a> {
    /// With no blocks, only walls count.
    #[inline]
    pub fn new(stage: &'a Stage, scene: &Scene, blocks: Option<&'a BlockList>) -> Self {
        let one_ways = stage.one_ways.as_deref().filter(|_| blocks.is_some_and(|blocks| !blocks.is_wiped));
        Self { walls: stage.walls(scene.has_prize_tile), blocks, one_ways }
    }

    /// Whether they stop a box. With no heading, one-way tiles do not.
    #[inline(always)]
    pub fn stop(self, rect: Rect, heading: Option<Heading>) -> bool {
        self.walls.touch(rect)
            || self.blocks.is_some_and(|blocks| blocks.first_solid_touching(rect).is_some())
            || self.one_ways.zip(heading).is_some_and(|(tiles, heading)| tiles.stop(rect, heading))
    }
}

#[inline(always)]
pub(crate) fn is_blocked(stage: &Stage, world: &World, rect: Rect, heading: Option<Heading>) -> bool {
    Obstacles::new(stage, &world.scene, Some(&world.blocks)).stop(rect, heading)
}

/// Whether something lies one pixel below the player, and one pixel above.
#[inline]
pub(super) fn contact(physics: Physics, stage: &Stage, world: &World, player: &Player) -> (bool, bool) {
    // 2.2 reuses the settings of its last wall test, and before the first one those skip all but tiles.
    let right = if physics.has(Switch::FootingIgnoresSpeed) { Some(false) } else { player.last_heading_right };
    let touches = |dy| {
        let area = player.area().moved(Point::new(0, dy));
        match right {
            Some(right) => is_blocked(stage, world, area, Some(Heading { right, down: false })),
            None => stage.walls(world.scene.has_prize_tile).touch(area),
        }
    };
    (touches(1), touches(-1))
}
