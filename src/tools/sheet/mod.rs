//! Questions about a spritesheet by itself: which pixels the rules disagree on, and whether any has changed.

pub(crate) mod bake;
pub(crate) mod check;
pub(crate) mod classes;
pub(crate) mod consequences;
pub(crate) mod snapshot;
