//! What goes on above a room's physics: cutscenes, time trials, towers, the Gravitron, companions and teleporters.

mod companion;
pub(crate) mod cutscenes;
pub(crate) mod director;
mod gravitron;
pub(crate) mod interference;
pub(crate) mod screen;
pub(crate) mod state;
pub(crate) mod teleporter;
mod text;
pub(crate) mod tower;
pub(crate) mod trial;
mod waves;

#[cfg(test)]
mod tests;
