//! The offset table: every place, relative to one enemy, at which the player dies.

use serde::Serialize;

use super::{Collider, Rule};
use crate::base::geometry::{CELL, PLAYER_BOX, Point, Rect};

/// What the collision test knows of an enemy on one frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Body {
    pub cell: u16,
    /// The box, relative to the cell's corner.
    pub hitbox: Rect,
    /// Larger enemies have no pixel test.
    pub box_only: bool,
}

impl Body {
    /// The offsets of the player at which the boxes overlap.
    pub fn reach(self) -> Rect {
        self.hitbox.offsets_touching(PLAYER_BOX)
    }

    /// The game's whole test, for a player in `cell` at `offset` from this enemy.
    #[inline]
    pub fn kills(self, collider: &Collider, cell: u16, offset: Point) -> bool {
        self.hitbox.overlaps(PLAYER_BOX.moved(offset)) && (self.box_only || collider.hits(cell, self.cell, offset))
    }
}

/// The lethal offsets, as rectangles that do not overlap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub spans: Vec<Rect>,
}

/// How to get out of a hit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Contact {
    /// The shortest move of the player that clears it.
    pub clearing_move: Point,
    /// The unit vector out of the surface that was hit.
    pub normal: [f32; 2],
}

impl Footprint {
    /// The offsets at which the player dies whichever of `cells` they are in.
    pub fn new(collider: &Collider, cells: &[u16], body: Body) -> Self {
        if body.box_only || collider.rule == Rule::Box {
            return Self { spans: vec![body.reach()] };
        }
        // No model reaches further than one cell outside its own.
        let reach = body.reach().intersection(Rect::new(-3 * CELL, -3 * CELL, 6 * CELL, 6 * CELL));
        let mut spans: Vec<Rect> = Vec::new();
        for offset in reach.points().filter(|&offset| cells.iter().all(|&cell| body.kills(collider, cell, offset))) {
            match spans.last_mut() {
                Some(span) if span.y == offset.y && span.right() == offset.x => span.w += 1,
                _ => spans.push(Rect::sized(offset, 1, 1)),
            }
        }
        Self { spans }
    }

    pub fn contains(&self, offset: Point) -> bool {
        self.spans.iter().any(|span| span.contains(offset))
    }

    /// The shortest move from `offset` that is a hit.
    pub fn nearest_hit(&self, offset: Point) -> Option<Point> {
        self.spans.iter().map(|&span| shortest_move_into(span, offset)).min_by_key(|step| step.length_squared())
    }

    /// The way out for a player who is hit at `offset`.
    pub fn contact(&self, offset: Point) -> Contact {
        let clearing_move = self.clearing_move(offset, |_| true).unwrap_or_default();
        // The normal points from the lethal offsets around the way out towards the safe ones.
        let edge = offset + clearing_move;
        let around = Rect::new(-3, -3, 7, 7).points().filter(|&step| step.length_squared() <= 9);
        let away = around.filter(|&step| self.contains(edge + step)).fold(Point::default(), |sum, step| sum - step);
        let away = if away == Point::default() { clearing_move } else { away };
        let length = (away.length_squared() as f32).sqrt().max(1.0);
        Contact { clearing_move, normal: [away.x as f32 / length, away.y as f32 / length] }
    }

    /// The shortest move from `offset` that is no hit, among those that `is_possible`.
    pub fn clearing_move(&self, offset: Point, is_possible: impl Fn(Point) -> bool) -> Option<Point> {
        // The nearest safe offset is the player's own or borders a span, so only the borders are searched.
        let sides = self.spans.iter().flat_map(|&span| {
            let (row, column) = (Rect { h: 1, ..span }, Rect { w: 1, ..span });
            [
                Rect { x: span.x - 1, ..column },
                Rect { x: span.right(), ..column },
                Rect { y: span.y - 1, ..row },
                Rect { y: span.bottom(), ..row },
            ]
        });
        let mut moves: Vec<Point> = sides.flat_map(Rect::points).chain([offset]).map(|place| place - offset).collect();
        // Between equals, prefer the sideways move: it is the one that a player can make.
        moves.sort_unstable_by_key(|step| (step.length_squared(), step.y.abs(), *step));
        moves.into_iter().find(|&step| !self.contains(offset + step) && is_possible(step))
    }
}

/// The shortest move from `from` to a point of `area`.
pub(crate) fn shortest_move_into(area: Rect, from: Point) -> Point {
    Point::new(from.x.min(area.right() - 1).max(area.x), from.y.min(area.bottom() - 1).max(area.y)) - from
}
