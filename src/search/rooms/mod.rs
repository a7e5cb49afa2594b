//! What the map alone says about where a player can go.
//!
//! A room's [`layout`] and the [`moves`] and [`edges`] over it allow at least every real frame. Run forwards they give
//! all that can be reached, and how soon: in a room ([`flood`], [`fading`]), a tower ([`tower_flood`]) or a level ([`level_flood`]).
//! Run backwards they give the frames to one of a room's [`doors`] ([`nav_grid`]), and the prover's distance to the goal.

pub(crate) mod doors;
pub(crate) mod edges;
pub(crate) mod fading;
pub(crate) mod flood;
pub(crate) mod layout;
pub(crate) mod level_flood;
pub(crate) mod moves;
pub(crate) mod nav_grid;
mod reach;
mod scripted;
pub(crate) mod tower;
pub(crate) mod tower_flood;
