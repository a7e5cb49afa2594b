//! What goes on above a room's physics: cutscenes, time trials, towers, the Gravitron, companions and teleporters.

mod companion;
pub(crate) mod cutscenes;
mod director;
mod gravitron;
pub(crate) mod interference;
pub(crate) mod screen;
pub(crate) mod state;
pub(crate) mod teleporter;
pub(crate) mod tower;
pub(crate) mod trial;
mod waves;

#[cfg(test)]
mod tests;
