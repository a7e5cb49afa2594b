//! Towers: the camera that scrolls by itself, the spikes at the screen's edges, and the ways in and out.

use super::screen::Fade;
use super::state::{Camera, CameraMode};
use crate::base::geometry::{Point, ROOM_WIDTH, Rect};
use crate::game::edges::{CLEAR_OF_WRAPS, IN_ROOM, Wrap};
use crate::game::frame::FrameUpdate;
use crate::game::level::room::{Entrance, Exit, Tower};
use crate::game::physics::Switch;
use crate::game::step::Death;

pub(crate) const SCROLL_SPEED: i16 = 2;
/// The camera settles this far above the player.
const EYE_LEVEL: i32 = 120;
const SEEK_FRAMES: u8 = 10;
const PAUSE_AFTER_SEEK: u8 = 4;
/// The player lives while this far below the top of the screen.
pub(crate) const BETWEEN_THE_SPIKES: std::ops::Range<i32> = 1..208;
/// A way out below this height is the lower one.
const LOWER_EXITS: i32 = 300;

impl Tower {
    /// Where a player goes who leaves by a side at height `y`.
    pub fn exit(self, to_the_right: bool, y: i32) -> Exit {
        self.exits[usize::from(to_the_right)][usize::from(y > LOWER_EXITS)]
    }
}

impl Camera {
    /// Passes a frame at the tower's own pace. It stands still on the first.
    pub fn scroll(&mut self, tower: Tower) {
        if std::mem::replace(&mut self.mode, CameraMode::Scrolling) == CameraMode::Scrolling {
            self.y += if tower.scrolls_down { SCROLL_SPEED } else { -SCROLL_SPEED };
        }
        self.y = self.y.clamp(0, tower.depth as i16);
    }

    /// The positions that are clear of the screen's spikes and of the tower's sides after one more frame at that pace.
    pub fn clear_of_edges(mut self, tower: Tower) -> Rect {
        self.scroll(tower);
        let screen = Rect { y: BETWEEN_THE_SPIKES.start, h: BETWEEN_THE_SPIKES.len() as i32, ..CLEAR_OF_WRAPS };
        screen.moved(Point::new(0, self.y.into()))
    }
}

impl FrameUpdate<'_> {
    pub(in crate::game) fn enter_tower(&mut self) {
        let scene = &mut self.world.scene;
        (scene.camera.y, scene.camera.is_in_tower) = (0, self.stage.tower.is_some());
        let Some(tower) = self.stage.tower else { return };
        if tower.entrance == Entrance::Bottom {
            self.player.at.y += tower.depth;
            scene.camera.y = tower.depth as i16;
        }
        if tower.entrance != Entrance::None {
            scene.camera.mode = CameraMode::Starting;
        }
        scene.room = tower.counts_as;
    }

    /// Puts the camera where a player who has just appeared is in the middle.
    pub(in crate::game) fn centre_camera(&mut self) {
        self.world.scene.camera.y = (self.player.at.y - EYE_LEVEL) as i16;
    }

    /// Moves the camera, and says whether a player who has respawned may go on reviving.
    #[cold]
    pub(in crate::game) fn move_camera(&mut self, tower: Tower) -> bool {
        let (is_frozen, goal) = (self.is_frozen(), (self.player.at.y - EYE_LEVEL) as i16);
        let camera: &mut Camera = &mut self.world.scene.camera;
        match camera.mode {
            _ if is_frozen => {}
            CameraMode::Starting | CameraMode::Scrolling => camera.scroll(tower),
            CameraMode::Stopped => {}
            CameraMode::Aiming => {
                camera.speed = camera.y.saturating_sub(goal) / i16::from(SEEK_FRAMES);
                (camera.mode, camera.seek_frames) = (CameraMode::Seeking, SEEK_FRAMES);
            }
            CameraMode::Seeking if camera.seek_frames > 0 => {
                let y = camera.y - camera.speed;
                camera.y = if camera.speed > 0 { y.max(goal) } else { y.min(goal) };
                camera.seek_frames -= 1;
            }
            CameraMode::Seeking => (camera.y, camera.speed, camera.mode) = (goal, 0, CameraMode::Starting),
        }
        camera.y = camera.y.clamp(0, tower.depth as i16);

        if self.player.reviving == 0 {
            return false;
        }
        if camera.mode == CameraMode::Stopped {
            (camera.mode, camera.seek_frames, camera.pause) = (CameraMode::Aiming, 2 * SEEK_FRAMES, PAUSE_AFTER_SEEK);
        }
        let may_revive = camera.seek_frames == 0 && camera.pause == 0;
        if camera.seek_frames == 0 {
            camera.pause = camera.pause.saturating_sub(1);
        }
        if may_revive && self.player.reviving == 1 {
            camera.mode = CameraMode::Scrolling;
        }
        may_revive
    }

    #[cold]
    pub(in crate::game) fn touch_tower_spikes(&mut self) {
        let area = self.player_area();
        // 2.2's probes in the middle look for walls by mistake, so being inside one kills.
        let is_hit = self.stage.tower_spikes.as_ref().is_some_and(|spikes| spikes.touch_at_sides(area))
            || (!self.physics.has(Switch::TowerWallsAreHarmless) && self.stage.walls(false).touch_in_middle(area));
        if is_hit && self.world.progress.cutscene.fade == Fade::Clear {
            self.kill(Death::Spikes);
        }
        if !self.uses_tower_loop {
            self.touch_screen_edges();
        }
    }

    fn touch_screen_edges(&mut self) {
        let height = self.player.at.y - i32::from(self.world.scene.camera.y);
        if self.player.reviving == 0 && !BETWEEN_THE_SPIKES.contains(&height) {
            self.kill(Death::Spikes);
        }
    }

    #[cold]
    pub(in crate::game) fn cross_tower_edges(&mut self, tower: Tower) {
        if self.uses_tower_loop && self.is_frozen() {
            return;
        }
        let Point { x, y } = self.player.at;
        let (first, last) = tower.wraps_between;
        if (first..=last).contains(&self.world.scene.camera.y.into()) {
            self.player.at.x = Wrap::X.apply(x);
        } else if !(IN_ROOM.x..IN_ROOM.right()).contains(&x) {
            let exit = tower.exit(x > 0, y);
            self.player.at =
                Point::new(x - x.signum() * ROOM_WIDTH, if exit.is_at_bottom { y - tower.depth } else { y });
            self.enter(exit.room);
        }
        // 2.2 looks at the screen's edges last, even if the player has just left the tower.
        if self.uses_tower_loop {
            self.touch_screen_edges();
        }
    }
}
