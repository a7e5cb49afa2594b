//! One question a file. Each gives one result type, of which text, JSON, pictures and pages are views.

pub(crate) mod diff;
pub(crate) mod hit;
pub(crate) mod replay;
pub(crate) mod rooms;
pub(crate) mod solve;
pub(crate) mod suite;
pub(crate) mod watch;
