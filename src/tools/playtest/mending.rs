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
use crate::tools::mend::{CarriedOver, carry_over};

/// A player this many pixels from the route's is near enough to go on as it does.
const NEAR: i32 = 8;

pub(super) struct Mending {
    win: Vec<Keys>,
    /// The version that it wins on.
    winner: Arc<LoadedLevel>,
    /// Its start, and its states on entering a room, with their frames. Those that the mending has passed are gone.
    doors: Vec<(usize, State)>,
    /// The way to the door that it is being mended from, and that mending.
    task: Option<(Path, Task<CarriedOver>)>,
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
        if let Poll::Ready(CarriedOver { keys, frames_left }) = self.budget.run(task, frames) {
            explorer.follow(&path.then(&keys).keys());
            self.doors.retain(|(frame, _)| frame + frames_left > self.win.len());
            self.task = None;
        }
        true
    }
}

#[test]
fn a_win_is_mended_from_the_latest_door_that_the_explorer_has_come_to() {
    use crate::base::geometry::{Point, Rect};
    use crate::game::level::start::Start;
    use crate::game::testing::{SHEET, level, load_on, room_text};
    use crate::search::explore::discoveries::Objective;

    // Three rooms of open corridor. A spike in one of them stops a player who only walks.
    let with_a_spike_in = |spiked| {
        let room = |x| {
            let spike = (Rect::new(20, 24, 1, 1), if x == spiked { '^' } else { '.' });
            let tiles = [(Rect::new(0, 14, 40, 12), '#'), (Rect::new(0, 15, 40, 10), '.'), spike];
            let things = if x == 2 { "crewmate at 200,177" } else { "" };
            room_text(&tiles, things).replace("v6hit room 1", &format!("room {x},0"))
        };
        Arc::new(load_on(&SHEET, level(&format!("v6hit room 2\n{}\n{}\n{}", room(0), room(1), room(2))), "2.4"))
    };
    let start = |loaded: &LoadedLevel, room: &str, x| {
        loaded.begin(&Start { room: Some(room.into()), at: Some(Point::new(x, 177)), ..Start::default() }).unwrap()
    };
    let (winner, loaded) = (with_a_spike_in(3), with_a_spike_in(1));
    let (mut state, mut win) = (start(&winner, "0,0", 20), Vec::new());
    while win.is_empty() || !winner.step(&mut state, win[win.len() - 1]).finished {
        win.push(Keys::RIGHT.with(Keys::FLIP, state.world.progress.cutscene.waits_for_flip() && win.len() % 2 == 0));
        assert!(win.len() < 1000);
    }
    for (room, x) in [("0,0", 20), ("1,0", -10)] {
        let mut explorer = Explorer::covering(loaded.clone(), start(&loaded, room, x), Default::default(), 1 << 28);
        let mut mending = Mending::new(&win, winner.clone(), start(&winner, "0,0", 20), 1 << 28);
        while mending.work(&mut explorer, 100_000) {}
        assert!(explorer.found.goals.contains_key(&Objective::Finish), "from {room}");
        assert!(explorer.regions.iter().all(|region| region.work == 0));
    }
}
