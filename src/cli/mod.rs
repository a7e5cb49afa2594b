//! The command line: one file for each command, which reads its flags, calls an analysis and prints a view of it.

mod audit;
mod boxes;
mod cells;
mod console;
mod models;
mod movie;
mod odds;
mod sheet;
mod studio;
mod survey;
mod view;
mod window;

mod convert;
mod diff;
mod examples;
mod goal;
mod options;
mod playtest;
mod port;
mod progress;
mod rooms;
mod run;
mod solve;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::base::error::Result;
use crate::disk::Disk;

/// How a command ended, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Answered,
    /// Something was not modelled, or a budget ran out.
    NoAnswer,
    /// A check failed.
    Failed,
    BadInput,
}

impl Status {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Answered }
    }

    fn unanswered_if(is_unanswered: bool) -> Self {
        if is_unanswered { Self::NoAnswer } else { Self::Answered }
    }
}

/// Plays VVVVVV frame for frame on every version: check a strat, find a faster route, or playtest a level
#[derive(Debug, Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Start with `v6hit studio`, or with `v6hit diff example:hidden-halo`. Each command's --help has examples.

Exit status: 0 answered; 1 a check failed, or --exit-code found a difference; 2 bad usage or input; 3 no answer, \
because something is not modelled or a budget ran out.

v6hit is not an official VVVVVV tool."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Studio(studio::Studio),
    Diff(Box<diff::Diff>),
    Run(Box<run::Run>),
    Solve(Box<solve::Solve>),
    Window(Box<window::Window>),
    Odds(Box<odds::Odds>),
    Port(Box<port::Port>),
    Survey(Box<survey::Survey>),
    View(Box<view::View>),
    Playtest(Box<playtest::Playtest>),
    Audit(Box<audit::Audit>),
    /// Inspect, compare, bake and guard spritesheets
    #[command(
        subcommand,
        after_help = "Example:
  v6hit sheet inspect example:spritesheets"
    )]
    Sheet(sheet::Sheet),
    Models(models::Models),
    /// Fit, draw and query named boxes
    #[command(
        subcommand,
        after_help = "Example:
  v6hit boxes fit example:spritesheets --cells 42"
    )]
    Boxes(boxes::Boxes),
    Rooms(Box<rooms::Rooms>),
    Convert(convert::Convert),
    Examples(examples::Examples),
    /// Print a script that completes v6hit's commands in a shell
    #[command(after_help = "Examples:
  v6hit completions bash > ~/.local/share/bash-completion/completions/v6hit
  v6hit completions powershell >> $PROFILE")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn execute(self, disk: &Disk) -> Result<Status> {
        match self {
            Self::Studio(command) => command.execute(),
            Self::Diff(command) => command.execute(disk),
            Self::Run(command) => command.execute(disk),
            Self::Solve(command) => command.execute(disk),
            Self::Window(command) => command.execute(disk),
            Self::Odds(command) => command.execute(disk),
            Self::Port(command) => command.execute(disk),
            Self::Survey(command) => command.execute(disk),
            Self::View(command) => command.execute(disk),
            Self::Playtest(command) => command.execute(disk),
            Self::Audit(command) => command.execute(disk),
            Self::Sheet(command) => command.execute(disk),
            Self::Models(command) => command.execute(disk),
            Self::Boxes(command) => command.execute(disk),
            Self::Rooms(command) => command.execute(disk),
            Self::Convert(command) => command.execute(disk),
            Self::Examples(command) => command.execute(disk),
            Self::Completions { shell } => {
                // The generator panics on a failed write, so it gets memory to write to.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "v6hit", &mut script);
                console::stream(|out| out.write_all(&script)).map(|()| Status::Answered)
            }
        }
    }
}

/// Runs the `v6hit` command with this process's arguments.
pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // On Windows a double click gives no arguments, and files that are dropped on the program give only their paths.
    if cfg!(windows) && words.iter().skip(1).all(|word| Path::new(word).is_absolute()) {
        words.insert(words.len().min(1), "studio".into());
    }
    let status =
        Cli::parse_from(words).command.execute(&Disk::default()).inspect_err(console::fail).unwrap_or(Status::BadInput);
    ExitCode::from(match status {
        Status::Answered => 0,
        Status::Failed => 1,
        Status::BadInput => 2,
        Status::NoAnswer => 3,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_well_formed_and_shows_an_example() {
        fn check(command: &clap::Command) {
            let has_example = command.get_after_help().is_some_and(|help| help.to_string().contains("v6hit "));
            assert!(has_example, "{}", command.get_name());
            command.get_subcommands().for_each(check);
        }
        Cli::command().debug_assert();
        check(&Cli::command());
    }
}
