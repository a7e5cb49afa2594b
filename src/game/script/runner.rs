//! Runs a script's lines until one of them waits.

use super::command::{Command, Test};
use super::line::{COMMANDS_A_FRAME, Host, run_line};
use super::program::Program;
use super::state::{RunningScript, ScriptId};
use crate::game::Event;
use crate::game::frame::FrameUpdate;
use crate::game::keys::Keys;
use crate::game::loaded::Premise;
use crate::game::note::NoteKind;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::story::interference::Interference;
use crate::game::story::screen::Fade;
use crate::game::world::World;

/// 2.2 stops none. We give up here on one that is not yet proved to go round for ever.
const OUR_PATIENCE: u32 = 1 << 18;
/// By this many commands, a script that goes round has made any change that it makes only once.
const SETTLING_COMMANDS: u32 = 256;
/// The lines that 2.2 has room for.
pub(crate) const LINES_OF_2_2: usize = 500;

impl<'a> Host<'a> for FrameUpdate<'a> {
    fn program(&self) -> &'a Program {
        self.loaded.program()
    }

    fn script(&mut self) -> &mut RunningScript {
        &mut self.world.progress.script
    }

    fn read(&mut self, line: u32, given: usize) -> Command<'a> {
        self.script_line = line;
        self.loaded.program().parse(&|index| self.world.progress.script.words[index], given)
    }

    fn passes(&mut self, test: Test) -> bool {
        FrameUpdate::passes(self, test)
    }

    fn call(&mut self, script: Option<ScriptId>) {
        match script {
            Some(script) => self.load_script(script),
            None => self.give_up("calls one of the main game's scripts, which this level does not hold"),
        }
    }

    fn act(&mut self, command: Command<'a>) {
        match command {
            Command::UntilBars => self.wait_if(self.world.progress.cutscene.bars.are_moving()),
            Command::UntilFade => self.wait_if(self.world.progress.cutscene.fade.is_moving()),
            other => self.perform(other),
        }
    }
}

impl FrameUpdate<'_> {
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
        let (mut seen, mut count): (Option<(u32, World, Player)>, u32) = (None, 0);
        loop {
            let script = &self.world.progress.script;
            if !script.is_running || script.delay > 0 || script.is_paused || self.step.event.is_some() {
                break;
            }
            run_line(self);
            count += 1;
            let repeats = seen.as_ref().filter(|(_, world, _)| world.progress == self.world.progress);
            if self.physics.has(Switch::RunawayScriptsStop) {
                match repeats {
                    // Whole rounds that change nothing need not be played.
                    Some((since, world, player)) if world == self.world && player == self.player => {
                        count = COMMANDS_A_FRAME - (COMMANDS_A_FRAME - count) % (count - since)
                    }
                    Some((SETTLING_COMMANDS.., ..)) if self.loaded.stops_at_runaways => {
                        self.give_up("never yields and keeps changing the room, which is too slow to search through")
                    }
                    _ => {}
                }
                if count == COMMANDS_A_FRAME {
                    self.note_script(NoteKind::Runaway, || "never yields, so the game stops it".into());
                    self.world.progress.script.is_running = false;
                }
            } else if repeats.is_some() && self.world.progress.script.is_running {
                self.step.event = Some(Event::Hang(self.world.progress.script.id));
            } else if count == OUR_PATIENCE {
                self.give_up("runs more commands on one frame than v6hit follows");
            }
            if count >= 64 && count.is_power_of_two() {
                seen = Some((count, self.world.clone(), *self.player));
            }
        }
        let script = &mut self.world.progress.script;
        script.delay = script.delay.saturating_sub(1);
    }

    /// Runs the same line again on the next frame.
    fn wait_if(&mut self, must_wait: bool) {
        let script = &mut self.world.progress.script;
        if must_wait {
            (script.line, script.delay) = (script.line.wrapping_sub(1), 1);
        }
    }

    /// Replaces the running script. A delay or a text box that held the old one up holds up the new one.
    pub(in crate::game) fn load_script(&mut self, id: ScriptId) {
        let routine = self.loaded.program().routine(id);
        self.world.progress.script.start(id, self.loaded.program());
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
        if matches!(test, Test::TrinketsAtLeast(_) | Test::TrinketsBelow(_)) && self.world.progress.trial.is_some() {
            self.hook(|hooks, _, _| hooks.note_interference(Interference::ReadsATrialsTrinkets));
        }
        let (progress, level, room) = (&self.world.progress, &self.loaded.level, self.world.scene.room);
        match test {
            Test::Always => true,
            Test::Not(test) => !self.passes(*test),
            Test::Flag(flag) => progress.flags.has(flag),
            Test::TrinketsAtLeast(count) => i32::from(progress.trinkets.count) >= count,
            Test::TrinketsBelow(count) => i32::from(progress.trinkets.count) < count,
            Test::RecordBelow(count) => {
                let is_below = i32::from(progress.most_trinkets) < count;
                is_below.then(|| self.loaded.note_premise(Premise::TrinketRecord)).is_some()
            }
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
            Test::SkipsCutscenes => progress.trial.is_some() || progress.skips_cutscenes,
            Test::NoDeathMode => progress.no_death_mode,
            Test::Has(switch) => self.physics.has(switch),
            Test::ScreenIsBlack => progress.cutscene.fade == Fade::Black,
            Test::FlipIsPressed => self.player.flip_buffer > 0,
            Test::TextAwaitsPress => progress.cutscene.awaits_press,
            Test::EveryCrewmateFound => u32::from(progress.crewmates.count) == self.loaded.crewmates_to_find(),
        }
    }
}
