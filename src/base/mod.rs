//! What every layer shares: the error type, geometry, limits and small pieces of English.

pub(crate) mod error;
pub(crate) mod geometry;
pub(crate) mod limits;
pub(crate) mod words;
