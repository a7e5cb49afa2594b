//! The relaxed search: the real game, except that the sideways state is known only by its class, a flip needs no fresh
//! press, and the player lives if any frame of the walk would.
//!
//! Every real route is also a relaxed one. So what the relaxed search cannot reach by a deadline nothing
//! can, and a state that it finds too late is too late. It is fast because one operation moves a whole row of players.

pub(crate) mod backward;
pub(crate) mod corridor;
pub(crate) mod forward;
mod history;
pub(crate) mod layer;
mod measure;
mod narrow;
pub(crate) mod pass;
mod plan;
mod planning;
mod scenery;
mod seams;
pub(crate) mod sideways;
pub(crate) mod step;
pub(crate) mod whole_way;
pub(crate) mod worlds;
