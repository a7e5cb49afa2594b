//! The named tricks that a route uses, and when.

use serde::Serialize;

use crate::base::geometry::RoomPos;
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::story::trial::shown_time;
use crate::game::tricks::{PlayedFrame, Trick};
use crate::tools::replay::Run;

/// A point in a run, as a runner would name it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct When {
    pub frame: u32,
    /// What the game's clock shows, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    pub room: RoomPos,
    pub room_name: String,
}

impl When {
    /// The frame that a run plays next.
    pub fn next_in(loaded: &LoadedLevel, run: &Run) -> Self {
        let (room, time) = (run.state.world.scene.room, run.trial_time().map(|frames| shown_time(frames + 1)));
        Self { frame: run.frame + 1, time, room, room_name: room_name(loaded, room) }
    }
}

pub(crate) fn room_name(loaded: &LoadedLevel, room: RoomPos) -> String {
    loaded.level.room(room).map_or(String::new(), |room| room.name.clone())
}

/// One trick, on frames that follow each other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct TrickUse {
    pub trick: Trick,
    #[serde(flatten)]
    pub when: When,
    pub last_frame: u32,
}

/// Plays the keys, and lists their tricks in order.
pub(crate) fn tricks_used(loaded: &LoadedLevel, run: &mut Run, route: &[Keys]) -> Vec<TrickUse> {
    let mut uses: Vec<TrickUse> = Vec::new();
    for &keys in route {
        let (before, room) = (run.state.player, run.state.world.scene.room);
        if !run.advance(loaded, keys, &mut ()) {
            break;
        }
        let (world, player, step) = (&run.state.world, &run.state.player, &run.step);
        let frame = PlayedFrame { loaded, before: &before, keys, world, player, step };
        // A death that ends the run is no warp.
        for trick in Trick::all().filter(|trick| trick.is_used(&frame) && (run.keep_going || run.death.is_none())) {
            let mut recent = uses.iter_mut().rev().take(Trick::all().count());
            match recent.find(|used| used.trick == trick && used.last_frame + 1 == run.frame) {
                Some(used) => used.last_frame = run.frame,
                None => {
                    let (frame, time) = (run.frame, run.trial_time().map(shown_time));
                    let when = When { frame, time, room, room_name: room_name(loaded, room) };
                    uses.push(TrickUse { trick, when, last_frame: frame });
                }
            }
        }
    }
    uses
}
