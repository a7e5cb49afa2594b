//! Lower bounds that need only the map.

pub(super) mod distance;
mod layout;
pub(super) mod surroundings;
