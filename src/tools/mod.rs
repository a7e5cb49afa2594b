//! One question a file. Each gives one result type, of which text, JSON, pictures and pages are views.

pub(crate) mod audit;
pub(crate) mod bake;
pub(crate) mod check;
pub(crate) mod classes;
pub(crate) mod diff;
pub(crate) mod doors;
pub(crate) mod film;
pub(crate) mod hit;
pub(crate) mod lethality;
pub(crate) mod models;
pub(crate) mod replay;
pub(crate) mod rooms;
pub(crate) mod scenario;
pub(crate) mod snapshot;
pub(crate) mod solve;
pub(crate) mod suite;
pub(crate) mod survey;
pub(crate) mod watch;
pub(crate) mod window;
