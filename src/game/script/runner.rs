//! Runs a script's lines until one of them waits.

use super::command::{Command, Test};
use super::state::ScriptId;
use super::talk;
use crate::game::Event;
use crate::game::frame::Frame;
use crate::game::keys::Keys;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::story::screen::Fade;

/// From 2.3 on, the game stops a script after this many commands on one frame.
const COMMANDS_A_FRAME: u32 = 32_768;
/// 2.2 stops none. We give up here on one that is not yet proved to go round for ever.
const OUR_PATIENCE: u32 = 1 << 18;
/// The lines that 2.2 has room for.
const LINES_OF_2_2: usize = 500;

impl Frame<'_> {
    #[cold]
    pub(in crate::game) fn run_script(&mut self, keys: Keys) {
        let script = &mut self.world.progress.script;
        if !script.is_running {
            return;
        }
        // From 2.3 on, the keyboard is read after the script has run.
        script.saw_space =
            if self.physics.has(Switch::KeysReadLate) { script.saw_space } else { keys.has(Keys::SPACE) };
        // Nothing but progress steers a script, so one whose progress repeats within a frame repeats for ever.
        let mut seen: Option<Progress> = None;
        for count in 1.. {
            let script = &self.world.progress.script;
            if !script.is_running || script.delay > 0 || script.is_paused || self.step.event.is_some() {
                break;
            }
            self.run_line();
            if self.physics.has(Switch::RunawayScriptsStop) {
                if count == COMMANDS_A_FRAME {
                    self.note_script(NoteKind::Runaway, || "never yields, so the game stops it".into());
                    self.world.progress.script.is_running = false;
                }
            } else if seen.as_ref() == Some(&self.world.progress) && self.world.progress.script.is_running {
                self.step.event = Some(Event::Hang(self.world.progress.script.id));
            } else if count == OUR_PATIENCE {
                self.give_up("runs more commands on one frame than v6hit follows");
            } else if count >= 256 && count.is_power_of_two() {
                seen = Some(self.world.progress.clone());
            }
        }
        let script = &mut self.world.progress.script;
        script.delay = script.delay.saturating_sub(1);
    }

    fn run_line(&mut self) {
        let (program, script) = (self.rules.program(), &mut self.world.progress.script);
        let Some(line) = program.routine(script.id).lines.get(script.line as usize) else {
            script.is_running = false;
            return;
        };
        let command = program.read(line, &mut script.words);
        (self.script_line, script.pressed, script.line) = (line.number, Keys::NONE, script.line + 1);
        self.run_command(command);
    }

    fn run_command(&mut self, command: Command) {
        let (program, script) = (self.rules.program(), &mut self.world.progress.script);
        script.line = script.line.saturating_add(command.lines_taken() as u32);
        match command {
            Command::Delay(frames) => script.delay = frames.max(0) as u32,
            Command::Do(rounds) => script.repeat = (script.line, rounds),
            Command::Loop => {
                script.repeat.1 = (script.repeat.1.saturating_sub(1)).max(0);
                if script.repeat.1 > 0 {
                    script.line = script.repeat.0;
                }
            }
            Command::UntilBars => self.wait_if(self.world.progress.cutscene.bars.are_moving()),
            Command::UntilFade => self.wait_if(self.world.progress.cutscene.fade.is_moving()),
            Command::Jump(test, callee) => {
                let jump = script.words[0];
                if self.passes(test) {
                    self.call(program.find(callee));
                    program
                        .falls_through(jump, self.world.progress.script.words)
                        .into_iter()
                        .for_each(|next| self.run_command(next));
                }
            }
            Command::Talk(speaker) => {
                let Some(topic) = talk::topics(speaker).iter().find(|topic| self.passes_all(topic.when)) else {
                    return;
                };
                topic.flags.iter().for_each(|&(flag, is_on)| self.world.progress.flags.set(flag, is_on));
                self.call(program.of_story(topic.script));
            }
            other => self.perform(other),
        }
    }

    /// Runs the same line again on the next frame.
    fn wait_if(&mut self, must_wait: bool) {
        let script = &mut self.world.progress.script;
        if must_wait {
            (script.line, script.delay) = (script.line.wrapping_sub(1), 1);
        }
    }

    fn call(&mut self, script: Option<ScriptId>) {
        match script {
            Some(script) => self.load_script(script),
            None => self.give_up("calls one of the main game's scripts, which this level does not hold"),
        }
    }

    /// Replaces the running script. A delay or a text box that held the old one up holds up the new one.
    pub(in crate::game) fn load_script(&mut self, id: ScriptId) {
        let routine = self.rules.program().routine(id);
        let script = &mut self.world.progress.script;
        (script.is_running, script.id, script.line) = (true, id, 0);
        script.words[..routine.leftover.len()].copy_from_slice(&routine.leftover);
        self.is_directed = true;
        if id != ScriptId::ABSENT {
            self.note_script(NoteKind::ScriptStarts, || "starts".into());
        }
        if routine.lines.len() > LINES_OF_2_2 && !self.physics.has(Switch::ScriptsOfAnyLength) {
            self.script_line = routine.lines[LINES_OF_2_2].number;
            self.give_up("is longer than 2.2 has memory for");
        }
    }

    pub(in crate::game) fn start_queued_script(&mut self) {
        if std::mem::take(&mut self.world.progress.script.is_queued) {
            self.load_script(self.world.progress.script.queued);
        }
    }

    /// Ends the run at the line that is running.
    pub(in crate::game) fn give_up(&mut self, because: &'static str) {
        let script = self.world.progress.script.id;
        self.step.event.get_or_insert(Event::Script { script, line: self.script_line, because });
    }

    pub(in crate::game) fn passes_all(&mut self, tests: &[Test]) -> bool {
        tests.iter().all(|&test| self.passes(test))
    }

    pub(in crate::game) fn passes(&mut self, test: Test) -> bool {
        let (progress, level, room) = (&self.world.progress, &self.rules.level, self.world.scene.room);
        match test {
            Test::Always => true,
            Test::Not(test) => !self.passes(*test),
            Test::Flag(flag) => progress.flags.has(flag),
            Test::TrinketsAtLeast(count) => i32::from(progress.trinkets.count) >= count,
            Test::TrinketsBelow(count) => i32::from(progress.trinkets.count) < count,
            Test::RecordBelow(count) => i32::from(progress.most_trinkets) < count,
            Test::Wraps(room, way) => progress.wrap_of(level, room) == way,
            Test::Explored(room) => progress.has_explored(level, room).unwrap_or_else(|| {
                self.give_up("asks whether a room was explored, and v6hit does not keep track of that room");
                false
            }),
            Test::LastSaved(crewmate) => progress.last_saved == crewmate,
            Test::Missing(crewmate) => (0..6).contains(&crewmate) && !progress.is_aboard(crewmate as usize),
            Test::CrewAboard(least, most) => (least..=most).contains(&progress.aboard.count_ones()),
            Test::Companion(companion) => progress.companion == companion,
            Test::InRoom(wanted) => room == wanted,
            Test::InColumn(column) => room.x == column,
            Test::InSecretLab => progress.in_secret_lab,
            Test::InIntermission => progress.replays_intermission,
            Test::SkipsCutscenes => progress.trial.is_some(),
            Test::NoDeathMode => progress.no_death_mode,
            Test::Has(switch) => self.physics.has(switch),
            Test::ScreenIsBlack => progress.cutscene.fade == Fade::Black,
            Test::FlipIsPressed => self.player.flip_buffer > 0,
            Test::TextAwaitsPress => progress.cutscene.awaits_press,
            Test::EveryCrewmateFound => u32::from(progress.crewmates.count) == self.rules.crewmates_to_find(),
        }
    }
}
