//! Explores room by room towards a goal.

pub(crate) mod camps;
pub(crate) mod cells;
pub(crate) mod chart;
pub(crate) mod explorer;
pub(crate) mod leads;
pub(crate) mod region;
pub(crate) mod turn;
pub(crate) mod visit;
