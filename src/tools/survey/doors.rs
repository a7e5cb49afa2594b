//! The ways of coming in through a door, and of having gone out through it.

use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::body::TOP_SPEED;
use crate::game::edges::IN_ROOM;
use crate::game::level::start::{Facing, Start, Velocity};
use crate::search::core::problem::Waypoint;
pub(crate) use crate::search::rooms::doors::{Door, Side, doors};

impl Door {
    /// Starts at top speed: through a side along the floor, along the ceiling, and falling either way at every
    /// `step` pixels between; through the top or the bottom at both ends and every `step` pixels.
    pub fn ways_in(&self, room: RoomPos, step: usize) -> Vec<Start> {
        let (side, [first, last]) = (self.side, self.span);
        let between = (first..last).step_by(step).skip(1);
        let start = |along: i32, flipped: bool, is_falling: bool| {
            let (inwards, fall) = (-side.outwards().x, if flipped { -TOP_SPEED.y } else { TOP_SPEED.y } as f32);
            Start {
                room: Some(room.to_string()),
                at: Some(side.threshold(along)),
                flipped,
                facing: Some(if inwards < 0 { Facing::Left } else { Facing::Right }),
                velocity: Some(Velocity { x: (TOP_SPEED.x * inwards) as f32, y: if is_falling { fall } else { 0.0 } }),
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
        const SLACK: i32 = TOP_SPEED.y;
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
