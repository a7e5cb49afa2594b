//! Carries a win over from one version to another.
//!
//! The route is [mended](crate::tools::mend) wherever it falls out of sync. Where that fails, the explorer has to find a
//! way, and the mending goes on from a later door of the route once the explorer has come there with all that it needs.

use std::sync::Arc;
use std::task::Poll;

use crate::game::keys::Keys;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::{Budget, Task};
use crate::search::core::path::Path;
use crate::search::explore::Explorer;
use crate::tools::mend::carry_over;

/// A player this many pixels from the route's is near enough to go on as it does.
const NEAR: i32 = 8;

pub(super) struct Mending {
    win: Vec<Keys>,
    /// The version that it wins on.
    winner: Arc<LoadedLevel>,
    /// Its start, and its states on entering a room, with their frames. Those that the mending has passed are gone.
    doors: Vec<(usize, State)>,
    /// The way to the door that it is being mended from, and that mending.
    task: Option<(Path, Task<(Vec<Keys>, usize)>)>,
    budget: Arc<Budget>,
}

impl Mending {
    pub fn new(win: &[Keys], winner: Arc<LoadedLevel>, mut state: State, most_bytes: usize) -> Self {
        let mut doors = vec![(0, state.clone())];
        for (frame, &keys) in (1..).zip(win) {
            doors.extend(winner.step(&mut state, keys).entered_room.then(|| (frame, state.clone())));
        }
        Self { win: win.to_vec(), winner, doors, task: None, budget: Arc::new(Budget::new(most_bytes)) }
    }

    pub fn is_under_way(&self) -> bool {
        self.task.is_some()
    }

    /// Begins at the latest door that the explorer has come to.
    fn begin(&mut self, explorer: &Explorer) -> Option<()> {
        let (index, entry) =
            self.doors.iter().enumerate().rev().find_map(|(index, (_, State { world, player }))| {
                let entries = explorer.entries_like(world).filter(|entry| entry.player.flipped == player.flipped);
                let entries = entries.map(|entry| ((entry.player.at - player.at).length_squared(), entry));
                let (distance, entry) = entries.min_by_key(|(distance, _)| *distance)?;
                (distance <= (NEAR * NEAR).into()).then_some((index, entry))
            })?;
        let (frame, door) = self.doors.drain(..=index).next_back()?;
        let own = (explorer.loaded().clone(), State { world: World::clone(&entry.world), player: entry.player });
        let task = carry_over(&self.win[frame..], (&self.winner, door), own, self.budget.clone());
        self.task = Some((entry.path.clone(), task));
        Some(())
    }

    /// Works for about this many frames, and hands the explorer what works. Returns false if there was nothing to do.
    pub fn work(&mut self, explorer: &mut Explorer, frames: u64) -> bool {
        self.task.is_none().then(|| self.begin(explorer));
        let Some((path, task)) = &mut self.task else { return false };
        if let Poll::Ready((keys, frames_left)) = self.budget.run(task, frames) {
            explorer.follow(&path.then(&keys).keys());
            self.doors.retain(|(frame, _)| frame + frames_left > self.win.len());
            self.task = None;
        }
        true
    }
}
