//! What every layer shares: the error type, geometry, limits, files as readers see them, and small pieces of English.

pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod geometry;
pub(crate) mod kind;
pub(crate) mod limits;
pub(crate) mod parallel;
pub(crate) mod text;
pub(crate) mod words;
