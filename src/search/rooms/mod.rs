//! What the map alone says about where a player can go.

pub(crate) mod edges;
pub(crate) mod layout;
pub(crate) mod moves;
pub(crate) mod surroundings;
pub(crate) mod tower;
