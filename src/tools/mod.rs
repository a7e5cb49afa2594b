//! One place for each question that a user asks. Each gives one result type, of which text, JSON, pictures and pages are views.

pub(crate) mod arrival;
pub(crate) mod audit;
pub(crate) mod diff;
pub(crate) mod difficulty;
pub(crate) mod film;
pub(crate) mod game;
pub(crate) mod launch;
pub(crate) mod mend;
pub(crate) mod models;
pub(crate) mod odds;
pub(crate) mod placement;
pub(crate) mod plan;
pub(crate) mod playtest;
pub(crate) mod port;
pub(crate) mod practice;
pub(crate) mod replay;
pub(crate) mod rooms;
pub(crate) mod scenario;
pub(crate) mod seek;
pub(crate) mod sheet;
pub(crate) mod solve;
#[cfg(test)]
mod soundness;
pub(crate) mod starts;
pub(crate) mod survey;
pub(crate) mod tricks;
pub(crate) mod window;
