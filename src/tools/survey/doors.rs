//! The openings in a room's edges, and the ways of coming in through each.

use serde::Serialize;

use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos};
use crate::game::Rules;
use crate::game::edges::IN_ROOM;
use crate::game::level::start::{Facing, Start, Velocity};
use crate::search::core::problem::Waypoint;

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

    fn outwards(self) -> Point {
        [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)][self as usize]
    }

    fn is_upright(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    /// The first position inside the room for a player who comes in at `along`.
    fn threshold(self, along: i32) -> Point {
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

pub(crate) fn doors(rules: &Rules, position: RoomPos) -> Vec<Door> {
    let room = rules.room(rules.stage_at(position));
    let is_safe = |room: RoomPos, at: Point| {
        let (stage, player) = (rules.stage(rules.stage_at(room)), PLAYER_BOX.moved(at));
        !stage.walls(false).touch(player) && !stage.spikes.touch(player)
    };
    let mut doors = Vec::new();
    for side in [Side::Left, Side::Right, Side::Top, Side::Bottom] {
        let out = side.outwards();
        let leads_to = rules.level.arrival(position, position.step(out.x, out.y));
        let (wraps, range) = if side.is_upright() {
            (room.wraps_x, IN_ROOM.y..IN_ROOM.bottom())
        } else {
            (room.wraps_y, IN_ROOM.x..IN_ROOM.right())
        };
        let is_open = |&along: &i32| {
            let at = side.threshold(along);
            is_safe(position, at) && is_safe(leads_to, at - Point::new(out.x * ROOM_WIDTH, out.y * ROOM_HEIGHT))
        };
        let leads_to_the_void = rules.level.room(leads_to).is_some_and(|room| room.position != leads_to);
        let open: Vec<i32> =
            range.filter(|_| !wraps && leads_to != position && !leads_to_the_void).filter(is_open).collect();
        doors.extend(open.chunk_by(|a, b| a + 1 == *b).map(|run| Door {
            side,
            span: [run[0], run[run.len() - 1]],
            leads_to,
        }));
    }
    doors
}

impl Door {
    /// Starts at top speed: through a side along the floor, along the ceiling, and falling either way at every
    /// `step` pixels between; through the top or the bottom at both ends and every `step` pixels.
    pub fn ways_in(&self, room: RoomPos, step: usize) -> Vec<Start> {
        let (side, [first, last]) = (self.side, self.span);
        let between = (first..last).step_by(step).skip(1);
        let start = |along: i32, flipped: bool, is_falling: bool| {
            let (inwards, fall) = (-side.outwards().x, if flipped { -10.0 } else { 10.0 });
            Start {
                room: Some(room.to_string()),
                at: Some(side.threshold(along)),
                flipped,
                facing: Some(if inwards < 0 { Facing::Left } else { Facing::Right }),
                velocity: Some(Velocity { x: 6.0 * inwards as f32, y: if is_falling { fall } else { 0.0 } }),
                ..Start::default()
            }
        };
        if side.is_upright() {
            let falling = between.flat_map(|y| [start(y, false, true), start(y, true, true)]);
            [start(last, false, false), start(first, true, false)].into_iter().chain(falling).collect()
        } else {
            [first]
                .into_iter()
                .chain(between)
                .chain((last > first).then_some(last))
                .map(|x| start(x, side == Side::Bottom, true))
                .collect()
        }
    }

    /// Whether a player who has just come into the room at `at` came through it.
    pub fn admits(&self, at: Point) -> bool {
        let ends = self.span.map(|along| Rect::sized(self.side.threshold(along), 1, 1));
        ends[0].union(ends[1]).grown(10, 10).contains(at)
    }

    /// To have just gone out through it.
    pub fn goal(&self) -> Waypoint {
        // A frame's last move is vertical, so a sideways exit can end a fall's length past the opening.
        const SLACK: i32 = 10;
        let ([first, last], far) = (self.span, IN_ROOM.grown(SLACK, SLACK));
        let area = match self.side {
            Side::Left => Rect::spanning(far.right() - 3 * SLACK, first, far.right(), last + 1).grown(0, SLACK),
            Side::Right => Rect::spanning(far.x, first, far.x + 3 * SLACK, last + 1).grown(0, SLACK),
            Side::Top => Rect::spanning(first, far.bottom() - 3 * SLACK, last + 1, far.bottom()),
            Side::Bottom => Rect::spanning(first, far.y, last + 1, far.y + 3 * SLACK),
        };
        Waypoint { room: self.leads_to, area: Some(area), touching: None }
    }
}
