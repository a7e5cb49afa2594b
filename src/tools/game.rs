//! The game as a value: stepped by keys, cloned for a save state, and hashed for search.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::replay::{Frame, Run};
use super::scenario::Scenario;
use crate::base::error::Result;
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::game::target::Target;

/// One version of the game, playing one level. It plays on through deaths, as the game does.
///
/// A clone is a save state, and shares the level's fixed data. Two games that come of one [`Game::new`] are equal when
/// they are in the same state, however they came to be there.
///
/// ```
/// use std::collections::HashSet;
/// use v6hit::{Game, Keys, Level, Scenario};
///
/// # fn main() -> v6hit::Result<()> {
/// let scenario = Scenario::new(Level::open("example:empty-hall.room")?);
/// let mut game = Game::new(&scenario, &"2.4".parse()?)?;
/// (0..30).for_each(|_| _ = game.step(Keys::NONE));
///
/// let saved = game.clone();
/// game.step(Keys::RIGHT);
/// assert_eq!(game.frame().at.x, saved.frame().at.x + 1);
///
/// // Standing still comes back to the same state every four frames.
/// let mut idle = saved.clone();
/// (0..4).for_each(|_| _ = idle.step(Keys::NONE));
/// assert_eq!(HashSet::from([saved, idle, game]).len(), 2);
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct Game {
    loaded: Arc<LoadedLevel>,
    run: Run,
}

impl Game {
    /// The state before frame 1. Fails if the start or a sheet is bad.
    pub fn new(scenario: &Scenario, target: &Target) -> Result<Self> {
        let loaded = scenario.loaded(target)?;
        Ok(Self { run: Run { keep_going: true, ..Run::new(scenario, &loaded)? }, loaded: Arc::new(loaded) })
    }

    /// Plays one frame, and says how things stand after it. A game that has finished, or has met something that is
    /// not modelled, plays no more.
    pub fn step(&mut self, keys: Keys) -> Outcome {
        self.run.advance(&self.loaded, keys, &mut ());
        // A save state carries no history.
        self.run.notes.clear();
        self.run.splits.clear();
        match self.run.outcome() {
            Outcome::Died if !self.run.state.player.is_dead() => Outcome::Survived,
            outcome => outcome,
        }
    }

    /// The state after the last frame played.
    pub fn frame(&self) -> Frame {
        self.run.snapshot(&self.loaded)
    }

    /// What scripts and the story did on the last frame, such as "script `gate` removes the gravity lines".
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.run.fresh_notes.iter().map(|note| note.text.as_str())
    }

    /// What the game has met that is not modelled, if it has.
    pub fn unmodelled(&self) -> Option<String> {
        self.run.stop.map(|event| self.loaded.describe(event))
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (&self.run, &other.run);
        Arc::ptr_eq(&self.loaded, &other.loaded)
            && (&own.state, own.stop, own.is_finished) == (&others.state, others.stop, others.is_finished)
    }
}

impl Eq for Game {}

impl Hash for Game {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.run.state.hash(state);
    }
}
