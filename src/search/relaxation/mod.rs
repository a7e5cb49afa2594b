//! The relaxed search: the real game, except that the sideways state is known only by its class, a flip needs no fresh
//! press, and the player lives if any frame of the walk would.
//!
//! Every real route with no death is also a relaxed one. So what the relaxed search cannot reach by a deadline nothing
//! can, and a state that it finds too late is too late. It is fast because one operation moves a whole row of players.

pub(super) mod corridor;
mod history;
mod layer;
mod measure;
mod narrow;
pub(super) mod pass;
mod plan;
mod planning;
pub(super) mod reach;
mod scenery;
mod seams;
pub(super) mod sideways;
pub(super) mod step;
mod timeline;
pub(super) mod to_go;
pub(super) mod worlds;
