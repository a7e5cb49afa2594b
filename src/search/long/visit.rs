//! A state that the explorer has come to, with the keys that led there.

use std::sync::Arc;

use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::hands::HeldKeys;
use crate::search::problem::Cursor;

/// The keys that led to a state, last first. What no state leads on from is freed.
struct History {
    before: Option<Arc<History>>,
    keys: Keys,
    frames: u32,
}

impl History {
    fn extend(history: &mut Option<Arc<Self>>, keys: &[Keys]) {
        for run in keys.chunk_by(|a, b| a == b) {
            *history = Some(Arc::new(Self { before: history.take(), keys: run[0], frames: run.len() as u32 }));
        }
    }
}

// A long chain would overflow the stack if each link dropped the next.
impl Drop for History {
    fn drop(&mut self) {
        let mut next = self.before.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.before.take();
        }
    }
}

#[derive(Clone)]
pub(super) struct Visit {
    pub time: u32,
    /// The frames for which something in the room has been moving.
    pub age: u32,
    pub world: Arc<World>,
    pub player: Player,
    pub hands: (HeldKeys, u8),
    history: Option<Arc<History>>,
}

impl Visit {
    pub fn start(cursor: &Cursor) -> Self {
        let (world, hands) = (Arc::new(cursor.state.world.clone()), (cursor.held, cursor.changes));
        Self { time: 0, age: 0, world, player: cursor.state.player, hands, history: None }
    }

    /// The visit that `keys` lead to from this one, which is at `cursor`.
    pub fn then(&self, keys: &[Keys], cursor: &Cursor, world: Arc<World>) -> Self {
        let (mut history, time) = (self.history.clone(), self.time + keys.len() as u32);
        History::extend(&mut history, keys);
        Self { time, age: 0, world, player: cursor.state.player, hands: (cursor.held, cursor.changes), history }
    }

    pub fn route(&self) -> Vec<Keys> {
        let links = std::iter::successors(self.history.as_deref(), |link| link.before.as_deref());
        let mut keys: Vec<Keys> = links.flat_map(|link| std::iter::repeat_n(link.keys, link.frames as usize)).collect();
        keys.reverse();
        keys
    }
}
