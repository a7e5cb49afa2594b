//! The edges of a level's door graph, room by room: its openings, and the things that warp, save or start a script.

use std::ops::Range;

use serde::Serialize;

use super::layout::{COVERED, landing};
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::edges::IN_ROOM;
use crate::game::influence::Influence;
use crate::game::level::room::Tower;
use crate::game::level::thing::{Axis, Effect, Thing};
use crate::game::world::{StageId, World};

/// A wider door is several landmarks, because where the player leaves decides what they meet next.
const WIDEST_PART: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    pub fn name(self) -> &'static str {
        ["left", "right", "top", "bottom"][self as usize]
    }

    pub fn outwards(self) -> Point {
        [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)][self as usize]
    }

    /// What going out by this side adds to a position.
    fn into_the_next_room(self) -> Point {
        Point::new(-self.outwards().x * ROOM_WIDTH, -self.outwards().y * ROOM_HEIGHT)
    }

    pub fn is_upright(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    /// The first position inside the room for a player who comes in at `along`.
    pub fn threshold(self, along: i32) -> Point {
        match self {
            Self::Left => Point::new(IN_ROOM.right() - ROOM_WIDTH, along),
            Self::Right => Point::new(IN_ROOM.x - 1 + ROOM_WIDTH, along),
            Self::Top => Point::new(along, IN_ROOM.bottom() - ROOM_HEIGHT),
            Self::Bottom => Point::new(along, IN_ROOM.y - 1 + ROOM_HEIGHT),
        }
    }
}

/// A stretch of one edge that the player fits through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Door {
    pub side: Side,
    /// The first and last y, or x, of the player's corner.
    pub span: [i32; 2],
    pub leads_to: RoomPos,
}

fn is_safe(loaded: &LoadedLevel, stage: StageId, at: Point) -> bool {
    let (stage, player) = (loaded.stage(stage), PLAYER_BOX.moved(at));
    !stage.walls(false).touch(player) && !stage.spikes.touch(player)
}

/// The stretches of a room's edges that lead to another room, and at whose thresholds `is_open` holds.
fn doors_where(loaded: &LoadedLevel, position: RoomPos, is_open: impl Fn(Side, Point, RoomPos) -> bool) -> Vec<Door> {
    let mut doors = Vec::new();
    for side in [Side::Left, Side::Right, Side::Top, Side::Bottom] {
        let leads_to = loaded.level.arrival(position, position.step(side.outwards().x, side.outwards().y));
        let is_the_void = loaded.level.room(leads_to).is_some_and(|room| room.position != leads_to);
        let edge = if side.is_upright() { IN_ROOM.y..IN_ROOM.bottom() } else { IN_ROOM.x..IN_ROOM.right() };
        let edge = edge.filter(|_| leads_to != position && !is_the_void);
        let open: Vec<i32> = edge.filter(|&along| is_open(side, side.threshold(along), leads_to)).collect();
        let runs = open.chunk_by(|a, b| a + 1 == *b);
        doors.extend(runs.map(|run| Door { side, span: [run[0], run[run.len() - 1]], leads_to }));
    }
    doors
}

/// The doors of a room that are clear of walls and spikes on both sides.
pub(crate) fn doors(loaded: &LoadedLevel, position: RoomPos) -> Vec<Door> {
    let stage = loaded.stage_at(position);
    doors_where(loaded, position, |side, at, next| {
        let wraps = if side.is_upright() { loaded.room(stage).wraps_x } else { loaded.room(stage).wraps_y };
        let beyond = at + side.into_the_next_room();
        !wraps && is_safe(loaded, stage, at) && is_safe(loaded, loaded.stage_at(next), beyond)
    })
}

/// A room that a tower leads to, and where the player comes into it. `None` is for what no flood can follow.
pub(crate) type Outlet = Option<(RoomPos, Rect)>;

/// The openings in a tower's sides among some heights: the first and last y of each, and where it leads.
pub(super) fn tower_doors(
    loaded: &LoadedLevel,
    stage: StageId,
    tower: Tower,
    ys: Range<i32>,
) -> Vec<([i32; 2], Outlet)> {
    let (walls, mut doors) = (loaded.stage(stage).walls(false), Vec::new());
    for (side, x) in [(Side::Left, IN_ROOM.x - TOP_SPEED.x), (Side::Right, IN_ROOM.right())] {
        let is_open = |&y: &i32| (x..x + TOP_SPEED.x).any(|x| !walls.touch(PLAYER_BOX.moved(Point::new(x, y))));
        let arrival = |y: i32| {
            let exit = tower.exit(side == Side::Right, y);
            let at = Point::new(x, if exit.is_at_bottom { y - tower.depth } else { y }) + side.into_the_next_room();
            COVERED.contains(at).then(|| (loaded.level.arrival(tower.counts_as, exit.room), at))
        };
        let (open, room) = (Vec::from_iter(ys.clone().filter(is_open)), |y: &i32| arrival(*y).map(|(room, _)| room));
        for run in open.chunk_by(|a, b| a + 1 == *b && room(a) == room(b)) {
            let outlet = arrival(run[0]).map(|(room, at)| (room, Rect::sized(at, TOP_SPEED.x, run.len() as i32)));
            doors.push(([run[0], run[run.len() - 1]], outlet));
        }
    }
    doors
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LandmarkKind {
    /// All or part of this door.
    Door(Door),
    WarpToken,
    Teleporter,
    Checkpoint,
    Trinket(i32),
    Crewmate(i32),
    ScriptBox,
    Terminal,
}

/// A way out of a room, or a thing in it that may open one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Landmark {
    pub kind: LandmarkKind,
    /// The positions at which a move must end to take it.
    pub area: Rect,
    /// Where a door or a warp token puts the player.
    pub lands: Option<(RoomPos, Rect)>,
}

/// The landmarks of a world's room, as it is built and wraps there.
pub(crate) fn landmarks(loaded: &LoadedLevel, World { scene, .. }: &World) -> Vec<Landmark> {
    let (stage, things) = (loaded.stage(scene.stage), &loaded.room(scene.stage).things);
    let wraps = |side: Side, at: Point| {
        let is_in_the_way = |thing: &Thing| {
            matches!(thing, Thing::WarpLine(line) if (line.axis == Axis::Vertical) == side.is_upright())
                && thing.area().offsets_touching(PLAYER_BOX).grown(2 * TILE, 2 * TILE).contains(at)
        };
        let whole_side = if side.is_upright() { scene.wraps_x } else { scene.wraps_y };
        if stage.has_warp_lines { things.iter().any(is_in_the_way) } else { whole_side }
    };
    let mut all = Vec::new();
    for door in doors_where(loaded, scene.room, |side, at, _| is_safe(loaded, scene.stage, at) && !wraps(side, at)) {
        let (side, [first, last]) = (door.side, door.span);
        let beyond = Point::new(side.outwards().x * TOP_SPEED.x, side.outwards().y * TOP_SPEED.y);
        for start in (first..=last).step_by(WIDEST_PART) {
            let end = last.min(start + WIDEST_PART as i32 - 1);
            let [near, far] = [side.threshold(start) + side.outwards(), side.threshold(end) + beyond];
            let area = Rect::sized(near, 1, 1).union(Rect::sized(far, 1, 1));
            let lands = Some((door.leads_to, area.moved(side.into_the_next_room())));
            all.push(Landmark { kind: LandmarkKind::Door(door), area, lands });
        }
    }
    for thing in things.iter().filter(|thing| loaded.influence(thing) != Influence::Nothing) {
        let (mut area, mut lands) = (thing.area(), None);
        let kind = match *thing {
            Thing::WarpToken { to, .. } => {
                lands = landing(to).map(|(room, area)| (loaded.level.arrival(scene.room, room), area));
                LandmarkKind::WarpToken
            }
            Thing::Teleporter { .. } => LandmarkKind::Teleporter,
            Thing::Checkpoint { .. } => LandmarkKind::Checkpoint,
            Thing::Trinket { number: number @ 0..100, .. } => LandmarkKind::Trinket(number),
            Thing::Crewmate { number: number @ 0..100, .. } => {
                // A crewmate falls, and is met where they land.
                let fallen = (0..ROOM_HEIGHT / TILE).map(|tiles| area.moved(Point::new(0, tiles * TILE)));
                area = fallen.take_while(|&area| !stage.walls(false).touch(area)).last().unwrap_or(area);
                LandmarkKind::Crewmate(number)
            }
            Thing::Trigger { effect: Effect::Terminal(_), .. } => LandmarkKind::Terminal,
            Thing::Trigger { effect: Effect::Script(_) | Effect::Cutscene { .. }, .. } => LandmarkKind::ScriptBox,
            _ => continue,
        };
        all.push(Landmark { kind, area: area.offsets_touching(PLAYER_BOX), lands });
    }
    all
}
