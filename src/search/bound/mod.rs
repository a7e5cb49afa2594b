//! Lower bounds that need only the map.

mod climb;
pub(super) mod distance;
mod exits;
mod layout;
mod phase;
pub(super) mod surroundings;
pub(super) mod view;
