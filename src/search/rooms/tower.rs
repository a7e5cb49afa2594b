//! The frames that a tower takes at the least, for a player who does not die.
//!
//! The camera moves one way at a fixed speed, and whoever leaves the screen dies. So nothing can be reached before the
//! camera shows it, and no side can be left by before the camera shows an opening there.

use std::ops::Range;

use super::doors::{Outlet, tower_doors};
use crate::base::geometry::{PLAYER_BOX, Rect, RoomPos};
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::influence::Influence;
use crate::game::level::room::{Entrance, Tower};
use crate::game::level::thing::Thing;
use crate::game::motion::UNSTICK;
use crate::game::story::tower::{BETWEEN_THE_SPIKES, SCROLL_SPEED};
use crate::game::world::StageId;
use crate::search::core::problem::{Item, Problem};

/// How far one frame takes the player up or down the screen.
const DRIFT: i32 = TOP_SPEED.y + UNSTICK + SCROLL_SPEED as i32;
/// The heights below the camera at which a player can do anything and live. On 2.2 they can leave with a move that
/// would have been fatal in the tower.
const ON_SCREEN: Range<i32> = BETWEEN_THE_SPIKES.start - DRIFT..BETWEEN_THE_SPIKES.end + DRIFT;

pub(crate) struct TowerBound {
    tower: Tower,
    /// Each with the heights of the camera at which it can be reached. `None` counts as the goal.
    outlets: Vec<(Outlet, Range<i32>)>,
}

impl TowerBound {
    pub fn new(loaded: &LoadedLevel, problem: &Problem, stage: StageId, tower: Tower) -> Self {
        let mut outlets: Vec<(Outlet, Range<i32>)> = Vec::new();
        let showing = |area: Rect| area.y - ON_SCREEN.end..area.bottom() - ON_SCREEN.start;
        let everywhere = Rect::spanning(0, ON_SCREEN.start, 1, tower.depth + ON_SCREEN.end);
        let places = || problem.places().filter(|place| place.room == tower.counts_as);
        let is_wanted = |prize| places().any(|place| place.touching == Some(prize));
        for thing in &loaded.room(stage).things {
            let is_trinket = matches!(thing, Thing::Trinket { .. });
            let area = match loaded.influence(thing) {
                influence if is_trinket && (influence == Influence::Anything || is_wanted(Item::Trinket)) => {
                    thing.area()
                }
                Influence::Checkpoint(_) if is_wanted(Item::Checkpoint) => thing.area(),
                Influence::Nothing | Influence::Harm | Influence::Note | Influence::Checkpoint(_) => continue,
                Influence::Wall | Influence::Obstacle | Influence::Flip | Influence::SavePoint => continue,
                Influence::Platform(_) | Influence::Wrap | Influence::Warp(_) | Influence::Anything => everywhere,
            };
            outlets.push((None, showing(area.offsets_touching(PLAYER_BOX))));
        }
        let areas = places().filter(|place| place.touching.is_none()).map(|place| place.area.unwrap_or(everywhere));
        outlets.extend(areas.map(|area| (None, showing(area))));

        let (first, last) = tower.wraps_between;
        for ([top, bottom], outlet) in tower_doors(loaded, stage, tower, everywhere.y..everywhere.bottom()) {
            let cameras = showing(Rect::spanning(0, top, 1, bottom + 1).grown(0, UNSTICK));
            // Whoever is just outside the room when the sides stop wrapping can go past the end of its walls.
            let may_have_wrapped = first <= last && cameras.start <= last + DRIFT && first - DRIFT < cameras.end;
            let margin = if may_have_wrapped { DRIFT } else { 0 };
            let outlet = outlet.map(|(room, doorway)| (room, doorway.grown(margin, margin)));
            let unwrapped = [cameras.start..cameras.end.min(first), cameras.start.max(last + 1)..cameras.end];
            outlets.extend(unwrapped.map(|cameras| (outlet, cameras)));
        }
        outlets.retain(|(_, cameras)| cameras.start.max(0) < cameras.end.min(tower.depth + 1));
        Self { tower, outlets }
    }

    pub fn doorways(&self) -> impl Iterator<Item = (RoomPos, Rect)> + '_ {
        self.outlets.iter().filter_map(|(outlet, _)| *outlet)
    }

    /// Where the camera is when the tower is entered.
    pub fn first_camera(&self) -> i32 {
        if self.tower.entrance == Entrance::Bottom { self.tower.depth } else { 0 }
    }

    /// Each outlet that the camera has not passed, and the fewest frames to it.
    pub fn ways_on(&self, camera: i32) -> impl Iterator<Item = (Outlet, u32)> + '_ {
        self.outlets.iter().filter_map(move |(outlet, cameras)| {
            let (to_go, is_past) = match self.tower.scrolls_down {
                true => (cameras.start - camera, camera >= cameras.end),
                false => (camera - (cameras.end - 1), camera < cameras.start),
            };
            (!is_past).then_some((*outlet, (to_go / i32::from(SCROLL_SPEED)).max(0) as u32))
        })
    }
}
