//! The edges of a room: screen wrap, warp lines and room changes.

use super::frame::FrameUpdate;
use super::physics::Switch;
use super::world::EntityState;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect};
use crate::game::level::thing::Motion;

/// The positions at which the player stays in the room.
pub(crate) const IN_ROOM: Rect = Rect::spanning(-14, -2, 308, 238);
/// Those of them that no wrap moves.
pub(crate) const CLEAR_OF_WRAPS: Rect = Rect::spanning(Wrap::X.first, IN_ROOM.y, IN_ROOM.right(), Wrap::Y.last + 1);
/// The positions at which no warp line is looked for.
pub(crate) const CLEAR_OF_WARP_LINES: Rect = Rect::spanning(2, 14, 292, 210);
/// How near a warp line must be.
const WARP_LINE_REACH: i32 = 10;

/// The positions from `first` to `last` stay. Others move by `span` towards them.
#[derive(Clone, Copy)]
pub(crate) struct Wrap {
    pub first: i32,
    pub last: i32,
    pub span: i32,
}

impl Wrap {
    pub const X: Self = Self { first: -9, last: 310, span: 320 };
    pub const Y: Self = Self { first: -11, last: 226, span: 232 };
    const NONE: Self = Self { first: i32::MIN, last: i32::MAX, span: 0 };
    const SNAKE_X: Self = Self { first: -79, last: 320, span: 400 };
    /// For all but the player, in a room that wraps only vertically.
    const OFF_SCREEN_X: Self = Self { first: -29, last: 320, span: 350 };

    #[inline]
    pub fn apply(self, position: i32) -> i32 {
        if position < self.first {
            position + self.span
        } else if position > self.last {
            position - self.span
        } else {
            position
        }
    }
}

/// Where a warp line makes its room wrap.
#[derive(Clone, Copy)]
pub(crate) struct WarpZone {
    /// The player's positions beside the line, from just before it to any distance past it.
    pub area: Rect,
    /// The sign that their speed down must have. It is 0 for an upright line, which asks for none.
    pub heading: i8,
}

impl WarpZone {
    pub fn of(line: Rect) -> Self {
        const FAR: i32 = 1 << 28;
        let beside = line.grown(1, 1).offsets_touching(PLAYER_BOX);
        let columns = |left, right| (Rect::spanning(left, beside.y, right, beside.bottom()), 0);
        let rows = |top, bottom| Rect::spanning(beside.x, top, beside.right(), bottom);
        let (area, heading) = match (line.w == 1, line.x < ROOM_WIDTH / 2, line.y < ROOM_HEIGHT / 2) {
            (true, true, _) => columns(-FAR, line.x + WARP_LINE_REACH - PLAYER_BOX.x - 1),
            (true, false, _) => columns(line.x - WARP_LINE_REACH - PLAYER_BOX.right(), FAR),
            (false, _, true) => (rows(-FAR, line.y + WARP_LINE_REACH), -1),
            (false, _, false) => (rows(line.y - WARP_LINE_REACH - PLAYER_BOX.h + 1, FAR), 1),
        };
        Self { area, heading }
    }
}

impl FrameUpdate<'_> {
    #[inline]
    pub(super) fn cross_edges(&mut self) {
        if self.is_directed
            && let Some(tower) = self.stage.tower
        {
            return self.cross_tower_edges(tower);
        }
        self.obey_warp_lines();
        self.wrap_entities();
        let scene = &self.world.scene;
        let at = &mut self.player.body.at;
        if scene.wraps_x {
            at.x = Wrap::X.apply(at.x);
        }
        if scene.wraps_y {
            at.y = Wrap::Y.apply(at.y);
            if self.world.progress.is_adrift && !scene.wraps_x {
                at.x = Wrap::OFF_SCREEN_X.apply(at.x);
            }
        }
        if !IN_ROOM.contains(*at)
            || self.warp.is_some()
            || (self.is_directed && self.world.progress.stray_warp.is_some())
        {
            self.leave_room();
        }
    }

    /// In a room with warp lines, they alone decide whether it wraps, frame by frame.
    #[inline]
    pub(super) fn obey_warp_lines(&mut self) {
        if !self.stage.has_warp_lines || self.physics.has(Switch::LegacyWarpLines) {
            return;
        }
        let (mut wraps_x, mut wraps_y) = (false, false);
        if self.has_player && !CLEAR_OF_WARP_LINES.contains(self.player.at) {
            let lines =
                self.world.entities.iter().filter(|entity| matches!(entity.state, EntityState::WarpLine { .. }));
            let (at, vy) = (self.player.at, self.player.vy);
            for WarpZone { area, heading } in lines.map(|line| WarpZone::of(self.stage.area(line))) {
                let is_in = |before: Point| area.contains(at) || area.contains(before);
                wraps_x |= heading == 0 && is_in(Point { x: self.came_from.x, ..at });
                wraps_y |= f32::from(heading) * vy > 0.0 && is_in(Point { y: self.came_from.y, ..at });
            }
        }
        (self.world.scene.wraps_x, self.world.scene.wraps_y) = (wraps_x, wraps_y);
    }

    #[inline]
    pub(super) fn wrap_entities(&mut self) {
        if self.world.scene.wraps_x || self.world.scene.wraps_y {
            self.wrap_each_entity();
        }
    }

    fn wrap_each_entity(&mut self) {
        let scene = &self.world.scene;
        for entity in &mut self.world.entities {
            let (from, role) = (entity.at, self.stage.role(entity));
            let across = match entity.state {
                EntityState::Gone | EntityState::WarpLine { .. } => continue,
                EntityState::Crewmate(_) if role.is_rescuable && !self.physics.has(Switch::CrewmatesWrap) => continue,
                _ if !scene.wraps_x => Wrap::OFF_SCREEN_X,
                _ if matches!(role.path.motion, Motion::Square(_)) => Wrap::NONE,
                _ if role.enemy.as_ref().is_some_and(|enemy| enemy.wraps_wide) => Wrap::SNAKE_X,
                _ => Wrap::X,
            };
            entity.at = Point::new(across.apply(from.x), if scene.wraps_y { Wrap::Y.apply(from.y) } else { from.y });
            if entity.at != from
                && matches!(entity.state, EntityState::Platform(_))
                && self.physics.has(Switch::WrapMovesBlocks)
            {
                self.world.blocks.relocate(from, role.hitbox.moved(entity.at));
            }
        }
    }

    #[cold]
    fn leave_room(&mut self) {
        let (old, mut rooms_left) = (self.world.scene, 0);
        if !old.wraps_y {
            rooms_left += self.exit_if(self.player.at.y >= IN_ROOM.bottom(), 0, 1);
            rooms_left += self.exit_if(self.player.at.y < IN_ROOM.y, 0, -1);
        }
        if !(if self.physics.has(Switch::ExitsReadNewRoom) { self.world.scene.wraps_x } else { old.wraps_x }) {
            rooms_left += self.exit_if(self.player.at.x < IN_ROOM.x, -1, 0);
            rooms_left += self.exit_if(self.player.at.x >= IN_ROOM.right(), 1, 0);
        }
        self.obey_warp_token(rooms_left);
        if rooms_left > 0
            && self.physics.has(Switch::ScriptsStartOnEntry)
            && !self.loaded.level.modes.main_game
            && !self.player.is_dead()
        {
            self.start_script_on_entry();
        }
    }

    fn exit_if(&mut self, is_out: bool, dx: i32, dy: i32) -> u8 {
        if is_out {
            self.player.at = self.player.at - Point::new(dx * ROOM_WIDTH, dy * ROOM_HEIGHT);
            self.enter(self.world.scene.room.step(dx, dy));
        }
        is_out.into()
    }
}
