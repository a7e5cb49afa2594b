//! The command, as its users run it.

mod campaign;
#[path = "../common/mod.rs"]
mod common;
mod diff;
mod files_as_saved;
mod limits;
mod mutation;
mod pages;
mod sheets;
mod solve;
mod support;
#[cfg(all(feature = "sdl", target_os = "linux"))]
mod viewer;
