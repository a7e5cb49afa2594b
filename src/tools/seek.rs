//! A run that can be moved to any frame of its inputs, by playing on from the nearest save state.

use super::replay::Run;
use crate::game::LoadedLevel;
use crate::game::keys::Keys;

/// The frames between two save states, and so the most that are played to go back by one.
const SAVE_INTERVAL: usize = 256;

#[derive(Debug)]
pub(crate) struct SeekableRun {
    pub run: Run,
    /// The keys that it has been given. The run's own count stops where the run ends.
    frame: usize,
    saves: Vec<Run>,
}

impl SeekableRun {
    pub fn new(run: Run) -> Self {
        Self { saves: vec![run.clone()], run, frame: 0 }
    }

    /// Goes to the state after all of `keys`, which must agree with those that it has been given before.
    pub fn seek(&mut self, loaded: &LoadedLevel, keys: &[Keys]) {
        let nearest = (keys.len() / SAVE_INTERVAL).min(self.saves.len() - 1);
        if !(nearest * SAVE_INTERVAL..=keys.len()).contains(&self.frame) {
            (self.frame, self.run) = (nearest * SAVE_INTERVAL, self.saves[nearest].clone());
        }
        for &keys in &keys[self.frame..] {
            self.run.advance(loaded, keys, &mut ());
            self.frame += 1;
            if self.frame == self.saves.len() * SAVE_INTERVAL {
                // Only the latest note is ever shown.
                self.saves
                    .push(Run { notes: self.run.notes.last().cloned().into_iter().collect(), ..self.run.clone() });
            }
        }
    }

    /// Forgets what came after the present frame, so that other keys can follow it.
    #[cfg(feature = "sdl")]
    pub fn forget_the_rest(&mut self) {
        self.saves.truncate(self.frame / SAVE_INTERVAL + 1);
    }
}
