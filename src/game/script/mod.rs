//! Scripts. A level's text is translated once for each engine ([`simplified`], [`program`]), each line is read as a
//! [`command`] when its turn comes ([`runner`], [`reading`]), and the command is carried out ([`perform`], [`cast`]).
//! Whoever needs to know what a script can do asks the [`summary`], which runs the same code.

mod cast;
pub(crate) mod command;
pub(crate) mod creation;
pub(crate) mod effects;
mod line;
pub(crate) mod perform;
pub(crate) mod program;
mod reading;
pub(crate) mod runner;
mod simplified;
pub(crate) mod state;
pub(crate) mod summary;
mod talk;
pub(crate) mod warnings;
pub(crate) mod words;

#[cfg(test)]
mod tests;
