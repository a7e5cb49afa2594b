//! The player's own move.

use super::body::{GRAVITY, slide};
use super::frame::FrameUpdate;
use super::obstacles::{Obstacles, is_blocked};
use super::stage::Stage;
use super::terrain::Heading;
use super::world::World;
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::pixel::collide::footprint::Body;

/// How far the game lifts a player who is inside a wall, each frame.
pub(crate) const UNSTICK: i32 = 3;
/// The player's box after `vvvvvvman`.
const GIANT_BOX: Rect = Rect::new(36, 92, 12, 46);

/// The player's box, relative to their position.
#[inline]
pub(super) fn player_box(world: &World) -> Rect {
    let usual = if world.progress.is_giant { GIANT_BOX } else { PLAYER_BOX };
    Rect { w: usual.w + i32::from(world.progress.stretch), ..usual }
}

/// An enemy as a giant meets it: by its box alone, moved so that the usual box overlaps it just where the giant's does.
pub(crate) fn met_by(is_giant: bool, body: Body) -> Body {
    let (Rect { x, y, w, h }, giant, usual) = (body.hitbox, GIANT_BOX, PLAYER_BOX);
    let (dx, dy) = (usual.right() - giant.right(), usual.bottom() - giant.bottom());
    let hitbox = Rect::new(x + dx, y + dy, w + giant.w - usual.w, h + giant.h - usual.h);
    if is_giant { Body { hitbox, box_only: true, ..body } } else { body }
}

/// Whether a player at `at` is in something.
#[inline(always)]
fn stops_player(stage: &Stage, world: &World, at: Point, heading: Option<Heading>) -> bool {
    #[cold]
    fn stops_changed_player(stage: &Stage, world: &World, at: Point, heading: Option<Heading>) -> bool {
        let blocks = Some(&world.blocks).filter(|_| !world.progress.is_adrift);
        Obstacles::new(stage, &world.scene, blocks).stop(player_box(world).moved(at), heading)
    }
    if world.progress.is_giant | world.progress.is_adrift | (world.progress.stretch > 0) {
        return stops_changed_player(stage, world, at, heading);
    }
    is_blocked(stage, world, PLAYER_BOX.moved(at), heading)
}

impl FrameUpdate<'_> {
    #[inline]
    pub(super) fn player_area(&self) -> Rect {
        player_box(self.world).moved(self.player.at)
    }

    #[inline]
    pub(super) fn move_player(&mut self) {
        self.hook(|hooks, world, player| hooks.before_move(world, player));
        self.came_from = self.player.at;
        self.player.accelerate(std::mem::take(&mut self.push));
        if self.world.progress.is_adrift {
            self.player.pull = -GRAVITY;
        }
        self.player.vx = self.hook(|hooks, _, player| hooks.pace(player.vx)).unwrap_or(self.player.vx);
        let aim = self.player.aim();
        self.player.aim_y = aim.y;
        self.slide_player_x(aim.x);
        self.slide_player_y();
    }

    /// Returns whether the first try was free.
    #[inline(always)]
    pub(super) fn slide_player_x(&mut self, x: i32) -> bool {
        let (stage, world) = (self.stage, &*self.world);
        self.player.slide_x(x, |at, right| stops_player(stage, world, at, Some(Heading { right, down: false })))
    }

    #[inline(always)]
    pub(super) fn slide_player_y(&mut self) -> bool {
        let (stage, world) = (self.stage, &*self.world);
        self.player.slide_y(|at, down| stops_player(stage, world, at, Some(Heading { right: false, down })))
    }

    /// Tests the player's place as if it were a move. If any slower move would be free, that counts as not stuck.
    #[inline(always)]
    pub(super) fn unstick(&mut self) {
        let (stage, world, Point { x, y }) = (self.stage, &*self.world, self.player.at);
        let player = &mut *self.player;
        let way_out = slide(x, x, &mut player.body.vx, |x, speed| {
            player.last_heading_right = Some(speed > 0.0);
            stops_player(stage, world, Point::new(x, y), None)
        });
        if way_out.is_none() && !world.progress.is_adrift {
            player.at.y += if player.flipped { UNSTICK } else { -UNSTICK };
        }
    }
}
