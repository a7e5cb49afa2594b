//! What the keys do: steer, advance text, use a terminal or a teleporter, and open a menu.

use super::frame::FrameUpdate;
use super::keys::Keys;
use super::level::thing::{Effect, MAIN_GAME_SCRIPT, Thing};
use super::menu::state::Page;
use super::physics::Switch;
use super::progress::Progress;
use super::step::{Death, Event};
use super::story::interference::Steering;
use super::story::screen::Fade;

/// The keys that count for nothing while a script runs.
const SCRIPTED: Keys = Keys::LEFT.with(Keys::RIGHT, true).with(Keys::FLIP, true).with(Keys::ENTER, true);

impl FrameUpdate<'_> {
    /// Left, right, flip and the suicide key. `is_free` is false while a cutscene has taken control.
    #[inline]
    pub(super) fn steer(&mut self, keys: Keys, is_free: bool) {
        let has_control = is_free && self.player.has_control();
        if has_control {
            let push = self.player.press(keys);
            self.push = if push == 0.0 { self.push } else { push };
        } else {
            self.player.buffer_flip(keys);
        }
        if keys.has(Keys::KILL) || (keys.has(Keys::RESTART_BUTTON) && self.physics.has(Switch::ControllersRestart)) {
            let may_die =
                if self.physics.has(Switch::SuicideWhileRespawning) { !self.player.is_dead() } else { has_control };
            if may_die && !(self.world.progress.no_death_mode && self.physics.has(Switch::NoDeathModeBarsSuicide)) {
                self.kill(Death::Suicide);
            }
        }
    }

    #[cold]
    pub(super) fn run_script_and_read_keys(&mut self, keys: Keys) {
        // The game looked for a terminal at the end of the last frame, before the script could move anything.
        let has_looked = self.player.last_heading_right.is_some();
        let terminal = if has_looked && keys.has(Keys::ENTER) { self.terminal_in_reach() } else { None };
        let visit = (self.world.scene.room, terminal);
        self.push = self.world.progress.cutscene.push.into();
        if !self.uses_tower_loop {
            self.run_script(keys);
        }
        let Progress { script, cutscene, .. } = &mut self.world.progress;
        let is_released = script.is_running && !script.pressed.has(Keys::LEFT) && !script.pressed.has(Keys::RIGHT);
        let mut pressed = if script.is_running { script.pressed | keys.without(SCRIPTED) } else { keys };
        if self.physics.has(Switch::EnterWorksInCutscenes) {
            pressed = pressed.with(Keys::ENTER, keys.has(Keys::ENTER));
        }
        if cutscene.awaits_press && script.is_paused {
            pressed = pressed.with(Keys::FLIP, keys.has(Keys::FLIP));
        }
        script.pressed = pressed.without(pressed.without(SCRIPTED));
        if cutscene.awaits_press && pressed.has(Keys::FLIP) && !self.player.holds_flip {
            self.advance_text();
        }
        let (escapes, is_anytime) = (keys.has(Keys::ESCAPE), self.physics.has(Switch::EscapePauses));
        self.world.progress.cutscene.holds_enter &= pressed.has(Keys::ENTER) || (escapes && is_anytime);
        self.restart_trial_if_due();
        if self.world.progress.is_adrift {
            return;
        }
        if pressed.has(Keys::ENTER) && !self.world.progress.cutscene.holds_enter {
            self.press_enter(visit.1.filter(|_| visit.0 == self.world.scene.room));
        }
        // A press of Enter that takes control away still leaves this frame's keys to act.
        let is_free = !self.world.progress.cutscene.takes_control || self.step.used_teleporter;
        if escapes && is_anytime && !self.world.progress.cutscene.holds_enter {
            self.world.progress.cutscene.holds_enter = true;
            self.open_map(Page::Pause);
        } else if escapes && !is_anytime && is_free && self.player.has_control() {
            self.open_map(Page::Quit);
        }
        let steering = match (is_free, is_released) {
            (false, _) => Steering::Locked,
            (true, true) => Steering::Released,
            (true, false) => Steering::Free,
        };
        self.hook(|hooks, _, _| hooks.note_steering(steering));
        self.steer(pressed, is_free);
    }

    fn advance_text(&mut self) {
        let Progress { script, cutscene, .. } = &mut self.world.progress;
        self.player.holds_flip = true;
        if script.is_paused {
            (script.is_paused, cutscene.takes_control) = (false, false);
        } else {
            // Text that belongs to no script moves the cutscene on by a beat, whichever beat it is at.
            let counts = !cutscene.was_advanced || self.physics.has(Switch::EveryPressAdvances);
            (cutscene.cue, cutscene.was_advanced) = (cutscene.cue.saturating_add(counts.into()), true);
            cutscene.box_script.take_if(|_| counts);
            cutscene.is_locked &= !counts;
        }
    }

    /// The first terminal whose reach the player is in, by its place among the room's things.
    fn terminal_in_reach(&self) -> Option<u16> {
        let area = self.player_area();
        self.world.blocks.terminals().find(|(reach, _)| reach.overlaps(area)).map(|(_, thing)| thing)
    }

    fn press_enter(&mut self, terminal: Option<u16>) {
        let progress = &mut self.world.progress;
        let has_control = !progress.cutscene.takes_control && self.player.has_control();
        let is_anytime = self.physics.has(Switch::EnterWorksInCutscenes);
        progress.cutscene.holds_enter |= has_control;
        if has_control && !(progress.script.is_running && is_anytime) {
            let is_still = (self.player.vx as i32).abs() <= 1 && self.player.vy as i32 == 0;
            if progress.teleport.is_ready() {
                return if is_still {
                    self.use_teleporter()
                };
            }
            if let Some(terminal) = terminal {
                return if is_still {
                    self.use_terminal(terminal)
                };
            }
        }
        if has_control || is_anytime {
            self.open_menu();
        }
    }

    fn use_terminal(&mut self, terminal: u16) {
        let things = &self.loaded.room(self.world.scene.stage).things;
        let Some(Thing::Trigger { effect: Effect::Terminal(script), .. }) = things.get(usize::from(terminal)) else {
            return;
        };
        if script == MAIN_GAME_SCRIPT {
            self.step.event = Some(Event::Other("an activity zone that starts one of the main game's scripts"));
        } else if self.loaded.plays_story {
            self.load_script(self.loaded.program().own(script));
            self.world.blocks.remove_trigger(terminal);
        }
    }

    fn open_menu(&mut self) {
        let progress = &self.world.progress;
        let (is_clear, is_anytime) =
            (progress.cutscene.fade == Fade::Clear, self.physics.has(Switch::EnterWorksInCutscenes));
        if progress.gravitron.has_quit_prompt(is_anytime) {
            self.open_map(Page::LeaveGravitron);
        } else if progress.trial.is_some() {
            if is_clear {
                self.begin_trial_restart();
            }
        } else if is_clear || is_anytime {
            self.open_map(Page::Tabs);
        }
    }
}
