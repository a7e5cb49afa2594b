//! The game, frame for frame. It does no I/O, and allocates only when a room loads or something is made in it.
//!
//! Four things are kept apart: a level's fixed data ([`LoadedLevel`], with a [`stage::Stage`] for each room), the player's
//! [`progress::Progress`], what changes in the room ([`world::World`]), and the [`player::Player`]. [`frame`] tells
//! the order of a frame.

mod blocks;
pub(crate) mod body;
mod controls;
pub(crate) mod crew;
pub(crate) mod death;
pub(crate) mod edges;
pub(crate) mod entities;
mod entry;
pub(crate) mod frame;
mod hooks;
pub(crate) mod influence;
pub(crate) mod keys;
pub(crate) mod level;
mod loaded;
mod looks;
pub(crate) mod menu;
pub(crate) mod motion;
pub(crate) mod movers;
pub(crate) mod note;
pub(crate) mod obstacles;
pub(crate) mod outcome;
pub(crate) mod physics;
mod platforms;
pub(crate) mod player;
pub(crate) mod progress;
pub(crate) mod script;
pub(crate) mod stage;
mod start;
mod step;
pub(crate) mod story;
pub(crate) mod target;
pub(crate) mod terrain;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod tokens;
mod touch;
mod travel;
pub(crate) mod tricks;
pub(crate) mod world;

pub(crate) use self::loaded::LoadedLevel;
pub(crate) use self::step::{Death, Event, Step};
pub(crate) use self::world::State;
