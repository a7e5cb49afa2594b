//! The viewer: a session that knows what was played, a screen that draws it, and an SDL window around both.

mod screen;
mod session;
mod window;

pub(crate) use session::Session;
pub(crate) use window::show;
