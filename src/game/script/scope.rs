//! The most that each script can do, with every test taken both ways, for the solver's bounds.

use super::command::{Callee, Command};

/// From least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// It shows, sounds and waits.
    Show,
    /// It also sets a custom level's flags or someone's look, and so moves nobody and changes no room.
    Flags,
    Anything,
}

/// What a command does by itself, and the script that it may go on to.
pub(super) fn of(command: Command<'_>, is_story: bool) -> (Scope, Option<Callee<'_>>) {
    let scope = match command {
        Command::Jump(_, callee) => return (Scope::Show, Some(callee)),
        Command::Unknown
        | Command::ForShow
        | Command::Caption
        | Command::Delay(_)
        | Command::Bars(_)
        | Command::UntilBars
        | Command::Text { .. }
        | Command::Name(_)
        | Command::CentreText
        | Command::InBackground
        | Command::Speak
        | Command::EndText
        | Command::Control(_)
        | Command::Do(_)
        | Command::Loop => Scope::Show,
        Command::Flag(..) if !is_story => Scope::Flags,
        Command::Cell(..) | Command::Face(..) => Scope::Flags,
        // This is the safe side, so a new command may fall here.
        _ => Scope::Anything,
    };
    (scope, None)
}
