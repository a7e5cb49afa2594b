//! The frames that a tower takes at the least, for a player who does not die.
//!
//! The camera moves one way at a fixed speed, and whoever leaves the screen dies. So nothing can be reached before the
//! camera shows it, and no side can be left by before the camera shows an opening there.

use std::ops::Range;

use super::layout::COVERED;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_WIDTH, Rect, RoomPos};
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::edges::IN_ROOM;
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

/// A room that a tower leads to, and where the player comes into it. `None` is for what counts as the goal.
pub(crate) type Outlet = Option<(RoomPos, Rect)>;

pub(crate) struct TowerBound {
    tower: Tower,
    /// Each with the heights of the camera at which it can be reached.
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

        let (walls, (first, last)) = (loaded.stage(stage).walls(false), tower.wraps_between);
        for (side, xs) in
            [IN_ROOM.x - TOP_SPEED.x..IN_ROOM.x, IN_ROOM.right()..IN_ROOM.right() + TOP_SPEED.x].iter().enumerate()
        {
            let is_open = |&y: &i32| xs.clone().any(|x| !walls.touch(PLAYER_BOX.moved(Point::new(x, y))));
            let arrival = |y: i32| {
                let exit = tower.exit(side == 1, y);
                let y = if exit.is_at_bottom { y - tower.depth } else { y };
                let at = Point::new(if side == 1 { xs.start - ROOM_WIDTH } else { xs.start + ROOM_WIDTH }, y);
                COVERED.contains(at).then(|| (loaded.level.arrival(tower.counts_as, exit.room), at))
            };
            let room = |y: &i32| arrival(*y).map(|(room, _)| room);
            let open: Vec<i32> = (everywhere.y..everywhere.bottom()).filter(is_open).collect();
            for run in open.chunk_by(|a, b| a + 1 == *b && room(a) == room(b)) {
                let cameras = showing(Rect::new(0, run[0], 1, run.len() as i32).grown(0, UNSTICK));
                // Whoever is just outside the room when the sides stop wrapping can go past the end of its walls.
                let may_have_wrapped = first <= last && cameras.start <= last + DRIFT && first - DRIFT < cameras.end;
                let margin = if may_have_wrapped { DRIFT } else { 0 };
                let doorway = |at| Rect::sized(at, TOP_SPEED.x, run.len() as i32).grown(margin, margin);
                let outlet = arrival(run[0]).map(|(room, at)| (room, doorway(at)));
                let unwrapped = [cameras.start..cameras.end.min(first), cameras.start.max(last + 1)..cameras.end];
                outlets.extend(unwrapped.map(|cameras| (outlet, cameras)));
            }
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
