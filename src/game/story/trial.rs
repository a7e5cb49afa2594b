//! Time trials: the countdown, the par time, and starting again.

use super::screen::Fade;
use super::state::Trial;
use crate::base::geometry::{Point, RoomPos};
use crate::game::frame::FrameUpdate;
use crate::game::level::start::{Facing, Opening, Spawn};
use crate::game::menu::state::Mode;
use crate::game::note::NoteKind;
use crate::game::obstacles::contact;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::step::Event;
use crate::pixel::sheet::SAD_OFFSET;

pub(crate) const FRAMES_A_SECOND: u32 = 30;
const COUNTDOWN: u8 = 150;
/// The player may move while the countdown shows "Go!", before the clock starts.
const HEAD_START: u8 = 30;
const STATION_2: i32 = 3;
/// Each trial's first room and position, and its par time in seconds.
const TRIALS: [(RoomPos, Point, u16); 6] = [
    (RoomPos::new(13, 5), Point::new(200, 161), 75),
    (RoomPos::new(2, 16), Point::new(191, 33), 165),
    (RoomPos::new(8, 9), Point::new(84, 193), 105),
    (RoomPos::new(12, 14), Point::new(148, 38), 200),
    (RoomPos::new(14, 1), Point::new(52, 73), 120),
    (RoomPos::new(46, 54), Point::new(101, 113), 135),
];

/// A time as the game shows it, such as `1:04.36`.
pub(crate) fn shown_time(frames: u32) -> String {
    let (seconds, hundredths) = (frames / FRAMES_A_SECOND, frames % FRAMES_A_SECOND * 100 / FRAMES_A_SECOND);
    match seconds / 3600 {
        0 => format!("{}:{:02}.{hundredths:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}.{hundredths:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// A trial on the first frame of its countdown, and where it starts.
pub(in crate::game) fn opening(number: i32) -> (Trial, Spawn) {
    let (room, at, par) = TRIALS[number.clamp(0, 5) as usize];
    let mut spawn = Spawn::new(room, at);
    if number == STATION_2 {
        (spawn.flipped, spawn.facing) = (true, Facing::Left);
    }
    // The par is lost only once the clock shows a whole second more.
    (Trial { number, countdown: COUNTDOWN, par_in: Some((par + 1) * FRAMES_A_SECOND as u16), restarts: false }, spawn)
}

impl FrameUpdate<'_> {
    pub(super) fn run_trial(&mut self) {
        let Progress { trial: Some(trial), cutscene, .. } = &mut self.world.progress else { return };
        if trial.countdown > 0 {
            trial.countdown -= 1;
            cutscene.takes_control = trial.countdown > HEAD_START;
            if trial.countdown == 0 {
                self.note(NoteKind::ClockStarts, || "the clock starts".into());
            }
        } else if trial.par_in.take_if(|frames| *frames == 0).is_some() {
            self.wear(SAD_OFFSET.into());
            self.note(NoteKind::Story, || "the par time is lost, and the player turns sad".into());
        }
    }

    pub(super) fn tick_trial(&mut self) {
        if let Some(Trial { countdown: 0, par_in: Some(frames), .. }) = &mut self.world.progress.trial {
            *frames = frames.saturating_sub(1);
        }
    }

    pub(in crate::game) fn begin_trial_restart(&mut self) {
        if !self.loaded.level.has_story {
            self.step.event.get_or_insert(Event::Menu("the restart of a time trial, which Enter asks for"));
        }
        if !self.physics.has(Switch::RestartWaitsForBlack) {
            let trial = self.world.progress.trial.map(|trial| Trial::joined_midway(trial.number));
            self.reset_everything();
            self.world.progress.trial = trial;
        }
        // From 2.3 on, the stance and the enemies' cells have moved on before the keys are read and freeze the frame.
        if self.physics.has(Switch::KeysReadLate) && !self.is_frozen() {
            let (floor, ceiling) = contact(self.physics, self.stage, self.world, self.player, self.player.area());
            self.player.stance.renew(floor, ceiling);
            self.animate_enemies();
        }
        let Progress { trial: Some(trial), cutscene, .. } = &mut self.world.progress else { return };
        (trial.restarts, cutscene.is_frozen, cutscene.fade) = (true, true, Fade::StartingOut);
    }

    pub(in crate::game) fn restart_trial_if_due(&mut self) {
        let Progress { trial: Some(Trial { restarts: true, number, .. }), cutscene, .. } = self.world.progress else {
            return;
        };
        if cutscene.fade != Fade::Black {
            return;
        }
        self.world.progress.trial = Some(Trial::joined_midway(number));
        // From 2.3 on, the stance that picks the sprite is taken before the keys are read, and so in the old room.
        let mut stance = self.player.stance;
        let (floor, ceiling) = contact(self.physics, self.stage, self.world, self.player, self.player.area());
        if !cutscene.is_frozen {
            stance.renew(floor, ceiling);
        }
        Opening::of_trial(number).into_iter().for_each(|trial| self.start_game(Mode::Fresh(trial)));
        if self.physics.has(Switch::StartsMakeNewPlayer) {
            stance = self.player.stance;
        }
        self.early_stance = self.physics.has(Switch::KeysReadLate).then_some(stance);
        let cutscene = &mut self.world.progress.cutscene;
        (cutscene.is_frozen, cutscene.takes_control) = (false, self.physics.has(Switch::RestartWaitsForBlack));
        self.note(NoteKind::TrialRestarts, || "the trial starts again".into());
    }
}
