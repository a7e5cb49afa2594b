//! Lower bounds, and the exact search that meets them.

pub(crate) mod distance;
mod exact;
mod lookup;
pub(crate) mod prover;
pub(crate) mod relaxation;
