//! Runs one line of a script, and chooses the next.

use super::command::{Command, Test};
use super::program::Program;
use super::state::{RunningScript, ScriptId};
use super::talk;
use crate::game::keys::Keys;

/// From 2.3 on, the game stops a script after this many commands on one frame.
pub(super) const COMMANDS_A_FRAME: u32 = 32_768;

/// What a script runs in: a frame of the game, or the summary's stand-in for every frame at once.
pub(super) trait Host<'a> {
    fn program(&self) -> &'a Program;
    fn script(&mut self) -> &mut RunningScript;
    /// The command that the script's words now spell. Line number `line` gave the first `given` of them.
    fn read(&mut self, line: u32, given: usize) -> Command<'a>;
    fn passes(&mut self, test: Test) -> bool;
    /// Goes on with another script. `None` is one of the main game's that the level does not hold.
    fn call(&mut self, script: Option<ScriptId>);
    /// Carries out a command that does not choose the next line.
    fn act(&mut self, command: Command<'a>);
}

pub(super) fn run_line<'a>(host: &mut impl Host<'a>) {
    let (program, script) = (host.program(), host.script());
    let Some(line) = program.routine(script.id).lines.get(script.line as usize) else {
        script.is_running = false;
        return;
    };
    script.words[..line.words.len()].copy_from_slice(&line.words);
    (script.pressed, script.line) = (Keys::NONE, script.line + 1);
    let command = host.read(line.number, line.words.len());
    run_command(host, command);
}

fn run_command<'a>(host: &mut impl Host<'a>, command: Command<'a>) {
    let (program, script) = (host.program(), host.script());
    script.line = script.line.saturating_add(command.lines_taken() as u32);
    match command {
        Command::Delay(frames) => script.delay = frames.max(0) as u32,
        Command::Text { lines } => script.text_lines = lines.clamp(0, u8::MAX.into()) as u8,
        Command::CentreText => script.words[2] = 0,
        Command::Do(rounds) => script.repeat = (script.line, rounds),
        Command::Loop => {
            script.repeat.1 = (script.repeat.1.saturating_sub(1)).max(0);
            if script.repeat.1 > 0 {
                script.line = script.repeat.0;
            }
        }
        Command::Jump(test, callee) => {
            let jump = script.words[0];
            if host.passes(test) {
                host.call(program.find(callee));
                let (id, last) = (host.script().id, host.script().words[0]);
                if program.falls_through(jump, last) {
                    let command = host.read(program.routine(id).last_line, 0);
                    run_command(host, command);
                }
            }
        }
        Command::Talk(speaker) => {
            let mut topics = talk::topics(speaker).iter();
            if let Some(topic) = topics.find(|topic| topic.when.iter().all(|&test| host.passes(test))) {
                topic.flags.iter().for_each(|&(flag, is_on)| host.act(Command::Flag(flag, is_on)));
                host.call(program.of_story(topic.script));
            }
        }
        other => host.act(other),
    }
}

impl RunningScript {
    pub(super) fn start(&mut self, id: ScriptId, program: &Program) {
        let leftover = &program.routine(id).leftover;
        (self.is_running, self.id, self.line) = (true, id, 0);
        self.words[..leftover.len()].copy_from_slice(leftover);
    }
}
