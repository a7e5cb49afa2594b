//! A state that the explorer has come to, with the keys that led there.

use std::sync::Arc;

use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::search::core::hands::HeldKeys;
use crate::search::core::path::Path;
use crate::search::core::problem::Cursor;

#[derive(Clone)]
pub(crate) struct Visit {
    pub time: u32,
    /// The frames for which something in the room has been moving.
    pub age: u32,
    pub world: Arc<World>,
    pub player: Player,
    pub hands: (HeldKeys, u8),
    pub path: Path,
}

impl Visit {
    pub fn start(cursor: &Cursor) -> Self {
        let (world, hands) = (Arc::new(cursor.state.world.clone()), (cursor.held, cursor.changes));
        Self { time: 0, age: 0, world, player: cursor.state.player, hands, path: Path::default() }
    }

    /// The visit that `keys` lead to from this one, which is at `cursor`.
    pub fn then(&self, keys: &[Keys], cursor: &Cursor, world: Arc<World>) -> Self {
        let (path, time) = (self.path.then(keys), self.time + keys.len() as u32);
        Self { time, age: 0, world, player: cursor.state.player, hands: (cursor.held, cursor.changes), path }
    }
}
