//! Scripts. A level's text is translated once for each engine ([`simplified`], [`program`]), each line is read as a
//! [`command`] when its turn comes ([`runner`], [`reading`]), and the command is carried out ([`perform`], [`cast`]).

mod cast;
pub(crate) mod command;
pub(crate) mod creation;
pub(crate) mod outline;
mod perform;
pub(crate) mod program;
mod reading;
pub(crate) mod runner;
pub(crate) mod scope;
mod simplified;
pub(crate) mod state;
mod talk;
pub(crate) mod warnings;
pub(crate) mod words;

#[cfg(test)]
mod tests;
