//! Plays cutscenes beat by beat, and gives the rest of the story its turn in each frame.

use std::ops::ControlFlow::{self, Break, Continue};

use super::cutscenes::{self, Act, FIRST_SCRIPT_BOX, GAME_ENDS, RADIO_CHATTER, SCRIPT_BOXES, TELEPORT, TRIAL_ENDS};
use super::screen::{Bars, Fade};
use super::state::Cutscene;
use crate::base::geometry::{Point, RoomPos};
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::level::thing::{Effect, Thing};
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::script::command::Test;
use crate::game::script::state::ScriptId;
use crate::game::step::Event;
use crate::pixel::sheet::SAD_OFFSET;

pub(crate) const COMMS_RELAY: RoomPos = RoomPos::new(13, 4);
/// The flag that says that its radio has been answered.
const RADIO_ANSWERED: i32 = 5;

impl Cutscene {
    /// Whether the game's end is playing, during which the keys steer to no purpose.
    #[inline]
    pub fn is_the_ending(&self) -> bool {
        (GAME_ENDS..TELEPORT).contains(&self.cue) && cutscenes::beat(self.cue).is_some()
    }

    /// Whether nothing more happens until the flip key is pressed.
    #[inline]
    pub fn waits_for_flip(&self) -> bool {
        let is_wait = |(_, beat): (_, &[Act])| matches!(beat, [Act::Until(Test::FlipIsPressed), ..]);
        self.awaits_press || (self.cue != 0 && cutscenes::beat(self.cue).is_some_and(is_wait))
    }
}

impl FrameUpdate<'_> {
    /// The story's turn before anything moves.
    #[cold]
    pub(in crate::game) fn advance_story(&mut self) {
        self.advance_cutscene();
        if !self.uses_tower_loop {
            self.start_queued_script();
            self.wait_for_companion();
            self.run_gravitron();
        }
        self.run_trial();
    }

    /// Its turn after everything has moved.
    #[cold]
    pub(in crate::game) fn settle_story(&mut self) {
        if self.world.scene.has_ghosts && !self.player.is_dead() {
            self.lay_ghosts();
        }
        if !self.uses_tower_loop {
            self.bring_companion_if_due();
            self.show_teleporter_prompt();
        }
        self.teleport_if_due();
        self.step.finished |= self.world.progress.trial.is_some() && self.world.progress.cutscene.cue == TRIAL_ENDS;
    }

    /// Runs the clocks, and keeps what the next frame needs of this one. All else is cleared, so that states can meet.
    #[cold]
    pub(in crate::game) fn end_directed_frame(&mut self, keys: Keys) {
        self.tick_trial();
        let Progress { cutscene, script, .. } = &mut self.world.progress;
        cutscene.fade.advance();
        cutscene.push = if self.player.is_dead() { 0 } else { self.push as i8 };
        cutscene.cell = if script.is_running || cutscene.is_dark { self.step.cell } else { 0 };
        script.saw_space = script.is_running && keys.has(Keys::SPACE);
        // A script's next line lets go of every key.
        if !script.is_running || (script.delay == 0 && !script.is_paused && self.stage.tower.is_none()) {
            script.pressed = Keys::NONE;
        }
        self.world.judge_eventfulness();
    }

    /// Sets the next beat, for which any wait that is under way still holds.
    pub(in crate::game) fn cue(&mut self, cue: i32) {
        let cutscene = &mut self.world.progress.cutscene;
        (cutscene.cue, self.is_directed) = (if cutscene.is_locked { cutscene.cue } else { cue }, true);
    }

    pub(in crate::game) fn cue_at_once(&mut self, cue: i32) {
        self.world.progress.cutscene.wait *= u8::from(self.world.progress.cutscene.is_locked);
        self.cue(cue);
    }

    /// Until the Comms Relay is answered, entering any room cancels whatever cutscene is playing.
    pub(in crate::game) fn cue_radio_chatter(&mut self) {
        let progress = &self.world.progress;
        let is_early = progress.trial.is_none() && !progress.in_final_level && !progress.flags.has(RADIO_ANSWERED);
        if self.loaded.level.has_story && self.loaded.plays_story && is_early {
            self.cue(if self.world.scene.room == COMMS_RELAY { RADIO_CHATTER } else { 0 });
        }
    }

    fn advance_cutscene(&mut self) {
        let cutscene = &mut self.world.progress.cutscene;
        cutscene.wait = cutscene.wait.saturating_sub(1);
        if cutscene.wait > 0 {
            return;
        }
        cutscene.was_advanced = false;
        let (cue, box_script) = (cutscene.cue, cutscene.box_script.take());
        match cutscenes::beat(cue) {
            _ if cue == 0 => self.undo_softlocks(),
            _ if (0..SCRIPT_BOXES).contains(&cue.wrapping_sub(FIRST_SCRIPT_BOX)) => {
                self.fire_script_box(cue, box_script)
            }
            Some((cutscene, beat)) => {
                // One that only starts a script leaves the telling to that.
                if cue == cutscene.first && !cutscene.name.is_empty() && !matches!(beat, [Act::Spend, Act::If(..), ..])
                {
                    self.note(NoteKind::Story, || format!("{} begins", cutscene.name));
                }
                self.keep_records(cue);
                self.world.progress.cutscene.cue = self.play_beat(cue, beat).break_value().unwrap_or(cue + 1);
            }
            None if cutscenes::is_left_out(cue) => drop(self.step.event.get_or_insert(Event::Cue(cue))),
            None => {}
        }
    }

    /// From 2.3 on, nothing holds the player while neither a cutscene nor a script is playing.
    fn undo_softlocks(&mut self) {
        let Progress { cutscene, script, .. } = &mut self.world.progress;
        if !self.physics.has(Switch::IdlingReturnsControl) {
        } else if script.is_running {
            script.is_paused &= cutscene.awaits_press;
        } else {
            cutscene.bars.are_shown &= !(cutscene.is_frozen && self.physics.has(Switch::ThawingHidesBars));
            (cutscene.takes_control, cutscene.is_frozen) = (false, false);
        }
    }

    /// The game looks the box up by its number, in whichever room the player is in by now.
    fn fire_script_box(&mut self, cue: i32, touched: Option<ScriptId>) {
        let number = (cue - FIRST_SCRIPT_BOX) as usize;
        let here = self.stage.script_boxes.get(number).copied();
        let older = || self.world.progress.script.boxes.get(number).copied().unwrap_or(ScriptId::ABSENT);
        let script = here.and_then(|thing| self.loaded.script_of_box(self.world.scene.stage, thing));
        let script = script.or(touched).or_else(|| self.loaded.reaches_old_boxes().then(older));
        here.into_iter().for_each(|thing| self.world.blocks.remove_trigger(thing));
        match script {
            Some(script) => self.queue_script(script),
            None => drop(self.step.event.get_or_insert(Event::OLD_SCRIPT_BOX)),
        }
        self.cue(0);
    }

    pub(in crate::game) fn queue_script(&mut self, id: ScriptId) {
        let script = &mut self.world.progress.script;
        (script.queued, script.is_queued, self.is_directed) = (id, true, true);
    }

    fn queue_story_script(&mut self, cue: i32, name: &str) {
        match self.loaded.program().of_story(name) {
            Some(script) => self.queue_script(script),
            None => drop(self.step.event.get_or_insert(Event::Cue(cue))),
        }
    }

    /// Breaks with the next cue, if that is not the next number.
    fn play_beat(&mut self, cue: i32, beat: &[Act]) -> ControlFlow<i32> {
        for &act in beat {
            self.hook(|hooks, _, _| hooks.note_interference(act.interference()));
            let passes = match act {
                Act::Until(test) => self.passes(test),
                Act::If(tests, _) => self.passes_all(tests),
                Act::Sadden => self.first_cell() == 0,
                _ => true,
            };
            let progress = &mut self.world.progress;
            match act {
                Act::Do(command) => self.perform(command),
                Act::Wait(frames) => progress.cutscene.wait = frames,
                Act::Until(_) if !passes => return Break(cue),
                Act::If(_, acts) if passes => self.play_beat(cue, acts)?,
                Act::Until(_) | Act::If(..) => {}
                Act::Go(next) => return Break(next),
                Act::End => return Break(0),
                Act::Stay => return Break(cue),
                Act::Spend => self.spend_triggers(cue),
                Act::Start(name) => self.queue_story_script(cue, name),
                Act::StartForCompanion(before, after) => {
                    match ["yellow", "red", "green", "blue"].get(progress.last_saved.wrapping_sub(2) as usize) {
                        Some(colour) => self.queue_story_script(cue, &format!("{before}{colour}{after}")),
                        // With nobody saved, the game starts whichever script a trigger started last.
                        None => progress.script.is_queued = true,
                    }
                }
                Act::AwaitPress => progress.cutscene.awaits_press = true,
                Act::Freeze(is_frozen) => progress.cutscene.is_frozen = is_frozen,
                Act::Menu(name) => drop(self.step.event.get_or_insert(Event::Menu(name))),
                Act::Win if self.loaded.level.modes.main_game => drop(self.step.event.get_or_insert(Event::Cue(cue))),
                Act::Win => self.step.finished = true,
                Act::WinNoDeathMode => self.step.finished |= self.world.progress.no_death_mode,
                Act::Quit(menu) => {
                    self.quit_to_title(menu);
                    if self.has_quit
                        && self.physics.has(Switch::MenusGoBack)
                        && !self.physics.has(Switch::ResetWaitsForFrame)
                    {
                        self.reset_everything();
                    }
                }
                Act::LeaveGravitron if !self.loaded.level.has_story => {
                    self.step.event.get_or_insert(Event::Cue(cue));
                }
                Act::LeaveGravitron if self.physics.has(Switch::EscapePauses) => self.return_to_lab(),
                Act::LeaveGravitron => {
                    progress.cutscene.fade = Fade::StartingIn;
                    self.queue_story_script(cue, "returntolab");
                }
                Act::Sadden if passes => self.wear(SAD_OFFSET.into()),
                Act::Sadden => {}
                Act::Gravitron { is_super } => self.start_gravitron(is_super),
                Act::FinalStretch => {
                    progress.in_final_stretch = true;
                    (self.world.scene.wraps_x, self.world.scene.wraps_y) = (false, false);
                }
                Act::Launch(facing) => self.launch_from_teleporter(facing),
                Act::Nudge(x, y) => self.player.at = self.player.at + Point::new(x.into(), y.into()),
                Act::DimTeleporter => self.light_teleporter(false),
                Act::SwitchTeleporterOn => self.switch_teleporter_on(),
                Act::Teleport => (progress.teleport.is_due, progress.cutscene.is_locked) = (true, false),
                Act::CompanionLeaves => self.dismiss_companion(),
                Act::Saved(crewmate) => progress.last_saved = crewmate,
                Act::Escort(begins) => progress.escorted = begins.then_some(0),
                Act::LeaveFinalLevel => progress.in_final_level = false,
                Act::HeadHome => {
                    (progress.in_final_stretch, progress.cutscene.bars.reach) = (false, Bars::NEARLY_IN);
                    progress.teleport.script = self.loaded.program().of_story("gamecomplete");
                    progress.teleport.is_due = progress.teleport.script.is_some();
                    if !progress.teleport.is_due {
                        self.step.event.get_or_insert(Event::Cue(cue));
                    }
                }
            }
        }
        Continue(())
    }

    fn spend_triggers(&mut self, spent: i32) {
        for (index, thing) in (0..).zip(&self.loaded.room(self.world.scene.stage).things) {
            if matches!(thing, Thing::Trigger { effect: Effect::Cutscene { cue, .. }, .. } if *cue == spent) {
                self.world.blocks.remove_trigger(index);
            }
        }
    }
}
