//! The command, as its users run it.

mod campaign;
#[path = "../common/mod.rs"]
mod common;
mod diff;
mod docs;
mod faults;
mod files_as_saved;
mod graphics;
mod limits;
mod mutation;
mod outputs;
mod pages;
mod people;
mod playtest;
mod power_on;
mod scripted_files;
mod sheets;
mod solve;
mod story;
mod studio;
mod support;
#[cfg(all(feature = "sdl", target_os = "linux"))]
mod viewer;
mod wine;
