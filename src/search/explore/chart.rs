//! A rough chart of one room: where the player fits, where they can flip, and so how far each place is from another.
//!
//! It is a relaxation. On it the player falls only the way that gravity pulls, but steers freely and meets no enemy.

use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect};
use crate::game::Rules;
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::level::thing::{Axis, Motion, Path};
use crate::game::player::Player;
use crate::game::stage::Stage;
use crate::game::world::{EntityState, World};

/// The side of a square of the chart, in pixels. Walls and spikes end on multiples of it.
pub(super) const SQUARE: i32 = 4;
/// The position at the corner of square 0,0. It puts the player's box on a multiple of [`SQUARE`].
const ORIGIN: Point = Point::new(-12 - PLAYER_BOX.x, -12 - PLAYER_BOX.y);
pub(super) const COLUMNS: i32 = (ROOM_WIDTH + 16) / SQUARE;
/// How many squares the player can move between leaving a surface and the last chance to flip.
pub(super) const GRACE: i32 = 3;
pub(super) const FAR: u16 = u16::MAX;

const OPEN: u8 = 1;
/// Gravity can turn from down to up here, and from up to down.
const FLIPS: [u8; 2] = [2, 4];
/// A platform can move the player against gravity.
const LIFTS: u8 = 8;
const WRAPS_X: u8 = 16;
const WRAPS_Y: u8 = 32;

/// A square and a way up, as one number.
pub(super) type Node = u32;

pub(super) fn square_of(at: Point) -> Point {
    Point::new((at.x - ORIGIN.x).div_euclid(SQUARE), (at.y - ORIGIN.y).div_euclid(SQUARE))
}

/// The tile that the middle of the player is in, to within two pixels. Each is two squares wide and high.
pub(crate) fn tile_of(player: &Player) -> Point {
    let square = square_of(player.at);
    Point::new(square.x.div_euclid(2) - 1, square.y.div_euclid(2))
}

/// The first position in a square.
pub(super) fn corner_of(square: Point) -> Point {
    Point::new(square.x * SQUARE, square.y * SQUARE) + ORIGIN
}

/// The squares that hold any of these positions.
pub(super) fn squares_of(positions: Rect) -> Rect {
    let first = square_of(positions.corner());
    let last = square_of(Point::new(positions.right() - 1, positions.bottom() - 1));
    Rect::spanning(first.x, first.y, last.x + 1, last.y + 1)
}

/// The squares from which the player can touch an area.
pub(super) fn squares_touching(area: Rect) -> Rect {
    squares_of(area.offsets_touching(PLAYER_BOX))
}

#[derive(Debug)]
pub(super) struct Chart {
    /// All squares, with a margin round the room.
    pub area: Rect,
    /// The squares in which the player stays in the room.
    pub inside: Rect,
    marks: Vec<u8>,
}

/// The area that a platform can cover.
fn sweep(area: Rect, path: Path) -> Rect {
    let bounds = path.bounds.union(area);
    match path.motion {
        Motion::Still | Motion::Conveyor(_) => area,
        Motion::Bounce(way) | Motion::Released(way) if way.axis() == Axis::Vertical => {
            Rect { y: bounds.y, h: bounds.h, ..area }
        }
        Motion::Bounce(_) | Motion::Released(_) => Rect { x: bounds.x, w: bounds.w, ..area },
        _ => bounds,
    }
}

impl Chart {
    pub fn new(rules: &Rules, world: &World) -> Self {
        let (scene, stage) = (&world.scene, rules.stage(world.scene.stage));
        // A tower goes on below the first screen.
        let depth = stage.tower.map_or(0, |tower| tower.depth);
        let area = Rect::new(0, 0, COLUMNS, (ROOM_HEIGHT + depth + 16) / SQUARE);
        let mut chart = Self {
            area,
            inside: squares_of(Rect { h: IN_ROOM.h + depth, ..IN_ROOM }),
            marks: vec![0; (area.w * area.h) as usize],
        };
        chart.mark_wraps(stage, world, !stage.has_warp_lines && scene.wraps_x, !stage.has_warp_lines && scene.wraps_y);
        chart.mark_tiles(stage, world);
        for entity in &world.entities {
            let (area, path) = (stage.area(entity), stage.role(entity).path);
            let (area, marks) = match entity.state {
                EntityState::Platform(_) => (sweep(area, path).grown(0, 1), LIFTS),
                EntityState::DisappearingPlatform(_) | EntityState::CrumblingTile(_) => (area, 0),
                EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_) => (area, 0),
                _ => continue,
            };
            chart.mark(squares_touching(area).grown(GRACE, GRACE), marks | FLIPS[0] | FLIPS[1]);
        }
        chart
    }

    fn mark(&mut self, squares: Rect, marks: u8) {
        for square in squares.intersection(self.area).points() {
            self.marks[(square.y * COLUMNS + square.x) as usize] |= marks;
        }
    }

    fn mark_wraps(&mut self, stage: &Stage, world: &World, wraps_x: bool, wraps_y: bool) {
        self.mark(self.area, (WRAPS_X * u8::from(wraps_x)) | (WRAPS_Y * u8::from(wraps_y)));
        for line in world.entities.iter().filter(|entity| matches!(entity.state, EntityState::WarpLine { .. })) {
            let line = stage.area(line);
            let near = squares_touching(line);
            match line.w {
                1 => self.mark(near.grown(2 * GRACE, 0), WRAPS_X),
                _ => self.mark(near.grown(0, 2 * GRACE), WRAPS_Y),
            }
        }
    }

    fn mark_tiles(&mut self, stage: &Stage, world: &World) {
        let walls = stage.walls(world.scene.has_prize_tile);
        for square in self.area.points() {
            let fits = |dy: &i32| {
                let body = PLAYER_BOX.moved(corner_of(square) + Point::new(0, *dy));
                !walls.touch(body) && !stage.spikes.touch(body)
            };
            for dy in (0..SQUARE).filter(fits) {
                self.mark(Rect::sized(square, 1, 1), OPEN);
                for (flips, down) in [(FLIPS[0], 1), (FLIPS[1], -1)] {
                    let underfoot = PLAYER_BOX.moved(corner_of(square) + Point::new(0, dy + down));
                    let heading = crate::game::terrain::Heading { right: false, down: false };
                    if walls.touch(underfoot)
                        || stage.one_ways.as_ref().is_some_and(|ways| ways.stop(underfoot, heading))
                    {
                        let top = square.y + (down * GRACE).min(0);
                        self.mark(Rect::new(square.x - GRACE, top, 2 * GRACE + 2, GRACE + 1), flips);
                    }
                }
            }
        }
    }

    fn has(&self, square: Point, mark: u8) -> bool {
        self.area.holds(square) && self.marks[(square.y * COLUMNS + square.x) as usize] & mark != 0
    }

    pub fn is_open(&self, square: Point) -> bool {
        self.has(square, OPEN)
    }

    /// Whether leaving this square by this side of the room brings the player back in at the other.
    pub fn wraps(&self, square: Point, way: Point) -> bool {
        self.has(square, if way.x != 0 { WRAPS_X } else { WRAPS_Y })
    }

    pub fn nodes(&self) -> usize {
        2 * self.marks.len()
    }

    pub fn node(&self, square: Point, flipped: bool) -> Node {
        (2 * (square.y.clamp(0, self.area.h - 1) * COLUMNS + square.x.clamp(0, COLUMNS - 1))) as Node
            + Node::from(flipped)
    }

    pub fn node_of(&self, player: &Player) -> Node {
        self.node(square_of(player.at), player.flipped)
    }

    pub fn place(node: Node) -> (Point, bool) {
        (Point::new(node as i32 / 2 % COLUMNS, node as i32 / 2 / COLUMNS), node % 2 == 1)
    }

    /// Both nodes of every open square in an area.
    pub fn nodes_in(&self, squares: Rect) -> impl Iterator<Item = Node> + '_ {
        let open = squares.intersection(self.area).points().filter(|&square| self.is_open(square));
        open.flat_map(|square| [false, true].map(|flipped| self.node(square, flipped)))
    }

    /// Calls `visit` with each node one move after this one, or one move before it.
    #[inline]
    fn moves(&self, node: Node, is_backwards: bool, mut visit: impl FnMut(Node)) {
        let (square, flipped) = Self::place(node);
        let fall = Point::new(0, if flipped != is_backwards { -1 } else { 1 });
        let mut reach = |next: Point| {
            if self.is_open(next) {
                visit(self.node(next, flipped));
            }
        };
        [Point::new(-1, 0), Point::new(1, 0), fall].into_iter().for_each(|step| reach(square + step));
        if self.has(square, LIFTS) {
            reach(square - fall);
        }
        // Near an edge that wraps, a square and its twin across the room are one place.
        for (mark, span) in
            [(WRAPS_X, Point::new(Wrap::X.span / SQUARE, 0)), (WRAPS_Y, Point::new(0, Wrap::Y.span / SQUARE))]
        {
            for twin in [square + span, square - span] {
                if self.has(if is_backwards { twin } else { square }, mark) {
                    reach(twin);
                }
            }
        }
        if self.has(square, FLIPS[usize::from(flipped != is_backwards)]) {
            visit(node ^ 1);
        }
    }

    /// The number of moves from each node to the nearest of these squares.
    pub fn distances_to(&self, squares: Rect) -> Vec<u16> {
        let mut distances = vec![FAR; self.nodes()];
        let mut queue: Vec<Node> = self.nodes_in(squares).collect();
        queue.iter().for_each(|&node| distances[node as usize] = 0);
        let mut next = 0;
        while let Some(&node) = queue.get(next) {
            next += 1;
            let distance = distances[node as usize] + 1;
            self.moves(node, true, |before| {
                if distances[before as usize] == FAR {
                    distances[before as usize] = distance;
                    queue.push(before);
                }
            });
        }
        distances
    }

    /// Adds to `reached` all that can be reached from a node.
    pub fn flood(&self, from: Node, reached: &mut fixedbitset::FixedBitSet) {
        reached.insert(from as usize);
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            self.moves(node, false, |next| pending.extend((!reached.put(next as usize)).then_some(next)));
        }
    }
}
