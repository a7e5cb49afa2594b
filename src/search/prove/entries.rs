//! The first frame on which any route can come into each room at each position, which shows where a route may be slow.

use rustc_hash::FxHashMap;

use crate::base::geometry::RoomPos;
use crate::game::State;
use crate::game::world::StageId;
use crate::search::core::problem::Cursor;
use crate::search::core::xset::XSet;

/// The rooms before and after a door.
pub(crate) type RoomChange = (RoomPos, RoomPos);

#[derive(Default)]
pub(crate) struct EarliestEntries {
    /// By room and height, each frame on which a new position was entered, and all that had been by then.
    by_row: FxHashMap<(StageId, i32), Vec<(u32, XSet)>>,
}

impl EarliestEntries {
    /// Frames must come in order.
    pub fn note(&mut self, frame: u32, stage: StageId, y: i32, positions: XSet) {
        let known = self.by_row.entry((stage, y)).or_default();
        let old = known.last().map_or(XSet::EMPTY, |(_, all)| *all);
        known.extend((positions | old != old).then_some((frame, positions | old)));
    }

    fn of(&self, State { world, player }: &State) -> Option<u32> {
        let known = self.by_row.get(&(world.scene.stage, player.at.y))?;
        known.iter().find(|(_, all)| all.contains(player.at.x)).map(|(frame, _)| *frame)
    }

    /// For each point of a route, how many frames another route may have gained by then and kept to the end.
    pub fn frames_in_doubt(&self, points: &[Cursor], lower_bound: u32) -> Vec<u32> {
        let (last, room) = (points.len() - 1, |frame: usize| points[frame].state.world.scene.room);
        let mut doubts = vec![(last as u32).saturating_sub(lower_bound); points.len()];
        for frame in (0..last).rev() {
            let earliest = (frame > 0 && room(frame - 1) != room(frame)).then(|| self.of(&points[frame].state));
            doubts[frame] = doubts[frame + 1].min((frame as u32).saturating_sub(earliest.flatten().unwrap_or(0)));
        }
        doubts
    }
}
