//! Where each part of the story stands.

use super::screen::{Bars, Fade};
use crate::base::geometry::{Point, RoomPos};
use crate::game::script::state::ScriptId;

/// A teleporter can be used once its prompt has faded in past this.
const READY: u8 = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cutscene {
    /// The next beat, by the number of the game's state. Scripts and glitches can reach any number. 0 is none.
    pub cue: i32,
    /// Frames until that beat.
    pub wait: u8,
    /// The script of the script box that gave the cue.
    pub box_script: Option<ScriptId>,
    pub takes_control: bool,
    /// A text box waits for the flip key.
    pub awaits_press: bool,
    /// A press has moved the cutscene on since its last beat.
    pub was_advanced: bool,
    /// No other cue can take the place of the warp to the ship.
    pub is_locked: bool,
    pub is_frozen: bool,
    /// A script has blacked the screen out.
    pub is_dark: bool,
    pub holds_enter: bool,
    /// The push of the last keys, until the player next moves.
    pub push: i8,
    /// The player's cell when animation stopped.
    pub cell: u16,
    /// Frames since the death that ends No Death Mode.
    pub game_over: u8,
    /// On 2.2 and 2.3, the companion follows into a room at the end of the frame.
    pub companion_is_due: bool,
    pub bars: Bars,
    pub fade: Fade,
}

impl Cutscene {
    pub fn is_playing(&self) -> bool {
        let at_rest = Self { bars: self.bars, fade: self.fade, ..Self::default() };
        *self != at_rest || self.bars.are_moving() || self.fade.is_moving()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Teleport {
    /// The corner of the room's teleporter, once it is switched on.
    pub reach: Option<Point>,
    /// How far its prompt has faded in.
    pub readiness: u8,
    pub map: Option<TeleporterMap>,
    pub is_map_closing: bool,
    pub to: RoomPos,
    /// The player leaves at the end of this frame.
    pub is_due: bool,
    /// What the story has the next teleport lead to.
    pub script: Option<ScriptId>,
}

impl Teleport {
    pub fn is_busy(&self) -> bool {
        self.reach.is_some() || self.readiness > 0 || self.map.is_some() || self.is_due
    }

    pub fn is_ready(&self) -> bool {
        self.reach.is_some() && self.readiness > READY
    }
}

/// The map of teleporters, which slides in from below.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TeleporterMap {
    /// How far it has yet to slide.
    pub offset: u8,
    /// The teleporter under the cursor. `None` while a script only shows the map.
    pub choice: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Trial {
    pub number: i32,
    pub countdown: u8,
    /// Frames until the par time is lost and the player turns sad. `None` after that, or if the clock is unknown.
    pub par_in: Option<u16>,
    /// Enter has been pressed, and the trial starts again once the screen is black.
    pub restarts: bool,
}

impl Trial {
    pub fn joined_midway(number: i32) -> Self {
        Self { number, countdown: 0, par_in: None, restarts: false }
    }

    pub fn is_ticking(self) -> bool {
        self.countdown > 0 || self.par_in.is_some() || self.restarts
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum GravitronPhase {
    #[default]
    Off,
    Entered,
    /// The upper line grows across the room.
    Closing,
    Countdown,
    Playing,
    /// The lower line slides away.
    Opening,
    /// The last squares leave.
    Clearing,
    SuperEntered,
    SuperCountdown,
    SuperPlaying,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Gravitron {
    pub phase: GravitronPhase,
    /// Frames left to survive. The Super Gravitron has no end.
    pub timer: u16,
    /// Frames until the next volley, or until the first.
    pub delay: u8,
    pub waves: Waves,
    /// Deaths so far, up to the most that makes a difference.
    pub deaths: u8,
    pub generator: [u32; 4],
}

/// Which squares come next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Waves {
    /// A place in the table of waves, or of ways to pick one.
    pub wave: u8,
    /// The volleys of that wave so far.
    pub volley: u8,
    /// The lane of a sweep, and whether it is on its way back up.
    pub lane: u8,
    pub sweeps_up: bool,
}

impl Gravitron {
    pub fn is_on(&self) -> bool {
        self.phase != GravitronPhase::Off
    }

    pub fn stop(&mut self) {
        self.phase = GravitronPhase::Off;
    }

    /// Whether Enter asks about leaving. 2.2 asks only once the squares have begun.
    pub fn has_quit_prompt(&self, from_the_start: bool) -> bool {
        use GravitronPhase::{SuperCountdown, SuperEntered, SuperPlaying};
        self.phase == SuperPlaying || (from_the_start && matches!(self.phase, SuperEntered | SuperCountdown))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum CameraMode {
    #[default]
    Starting,
    Scrolling,
    /// It stands from a death until the respawn.
    Stopped,
    Aiming,
    /// It rushes to the player who has just respawned.
    Seeking,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Camera {
    pub is_in_tower: bool,
    /// The height of the top of the screen there.
    pub y: i16,
    pub mode: CameraMode,
    /// Pixels a frame while it seeks, upwards.
    pub speed: i16,
    pub seek_frames: u8,
    /// Frames between the end of the seek and the start of the revival.
    pub pause: u8,
}
