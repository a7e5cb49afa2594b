//! A reader for each kind of file: levels, the game's source, saves, movies and our own files.

pub(crate) mod archive;
mod boxes;
pub(crate) mod campaign;
pub(crate) mod custom;
pub(crate) mod graphics;
mod inputs;
pub(crate) mod install;
pub(crate) mod libtas;
pub(crate) mod lines;
pub(crate) mod notation;
pub(crate) mod open;
pub(crate) mod painted;
pub(crate) mod record;
pub(crate) mod room_file;
pub(crate) mod save;
pub(crate) mod strat;
mod xml;
