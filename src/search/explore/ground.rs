//! One room as the proof of what cannot be reached sees it: for each square, which of its 16 positions are free.

use super::chart::{COLUMNS, GRACE, SQUARE, corner_of, squares_of, squares_touching};
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, Rect, RoomPos, TILE};
use crate::game::Rules;
use crate::game::edges::IN_ROOM;
use crate::game::level::room::Tile;
use crate::game::level::thing::{Destination, Thing};

/// Every square in which a frame can end.
pub(super) const AREA: Rect = Rect::new(-4, -8, COLUMNS + 8, (ROOM_HEIGHT + 16) / SQUARE + 16);

/// Positions within a square, a bit each, row by row.
pub(super) type Positions = u16;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Square {
    /// Where no wall is certain to be, and where something solid may be.
    pub free: Positions,
    pub solid: Positions,
    /// Whether the player can live here.
    pub is_safe: bool,
    /// Whether gravity can turn from down to up here, and from up to down.
    pub flips: [bool; 2],
}

#[derive(Debug)]
pub(super) struct Ground {
    squares: Vec<Square>,
    /// Each thing that a touch matters to, by its place among the room's things, and the squares that touch it.
    pub things: Vec<(usize, Rect)>,
    /// Across, and up and down.
    pub may_wrap: [bool; 2],
    pub may_leave: [bool; 2],
}

pub(super) fn index(square: Point) -> usize {
    ((square.y - AREA.y) * AREA.w + square.x - AREA.x) as usize
}

fn positions(square: Point, test: impl Fn(Rect) -> bool) -> Positions {
    let all = Rect::sized(corner_of(square), SQUARE, SQUARE).points().enumerate();
    all.fold(0, |set, (bit, at)| set | Positions::from(test(PLAYER_BOX.moved(at))) << bit)
}

impl Ground {
    /// `None` for a room that the proof does not cover. A platform or a conveyor can put the player inside a wall
    /// almost anywhere, so those rooms are among them.
    pub fn new(rules: &Rules, position: RoomPos) -> Option<Self> {
        let room = rules.level.room(position).filter(|room| room.unmodelled.is_none())?;
        let stage = rules.stage(rules.stage_at(position));
        let gives_way = room.placed_tiles().filter(|(_, tile)| *tile == Tile::Crumbling);
        let mut blocks: Vec<Rect> = gives_way.map(|(at, _)| Rect::sized(at, TILE, TILE)).collect();
        let one_ways = room.placed_tiles().filter(|(_, tile)| matches!(tile, Tile::OneWay(_)));
        let mut turns: Vec<Rect> = one_ways.map(|(at, _)| Rect::sized(at, TILE, TILE)).collect();
        let mut things = Vec::new();
        for (index, thing) in room.things.iter().enumerate() {
            let mut area = thing.area();
            match thing {
                Thing::Enemy(_) | Thing::Hazard { .. } | Thing::WarpLine(_) => continue,
                Thing::Friend(_) | Thing::Ornament { .. } => continue,
                Thing::DisappearingPlatform { .. } | Thing::Barrier { .. } => blocks.push(area),
                Thing::GravityLine(_) => turns.push(area.grown(2, 3)),
                Thing::WarpToken { to: Destination::Point(..), .. } => {
                    // A token that acts as the player leaves the room is not modelled.
                    let reach = area.offsets_touching(PLAYER_BOX);
                    (IN_ROOM.intersection(reach.grown(6, 10)) == reach.grown(6, 10)).then_some(())?;
                }
                // One who is not standing falls, and may wrap round to the top.
                Thing::Crewmate { .. } if !stage.walls(false).touch(area.moved(Point::new(0, 1))) => {
                    area = Rect { y: -ROOM_HEIGHT, h: 3 * ROOM_HEIGHT, ..area };
                }
                Thing::Checkpoint { mount: Some(_), .. } | Thing::Trinket { .. } | Thing::Crewmate { .. } => {}
                Thing::Trigger { .. } => area = area.grown(1, 1),
                Thing::Platform { .. }
                | Thing::WarpToken { .. }
                | Thing::Checkpoint { .. }
                | Thing::GravityToken { .. }
                | Thing::CrumblingTile { .. }
                | Thing::Companion(_)
                | Thing::Teleporter { .. } => {
                    return None;
                }
            }
            things.push((index, squares_touching(area)));
        }

        // A death adds a tile in some rooms, and a block that goes from 0,0 takes the spikes with it.
        let walls = [false, !blocks.is_empty()].map(|has_prize_tile| stage.walls(has_prize_tile));
        let has_spikes = !blocks.iter().any(|block| block.grown(1, 1).contains(Point::default()));
        let lines = stage.has_warp_lines;
        let mut ground = Self {
            squares: vec![Square::default(); (AREA.w * AREA.h) as usize],
            things,
            may_wrap: [room.wraps_x || lines, room.wraps_y || lines],
            may_leave: [!room.wraps_x || lines, !room.wraps_y || lines],
        };
        for at in AREA.points() {
            let [before, after] = walls.map(|walls| positions(at, |body| walls.touch(body)));
            let deadly = if has_spikes { positions(at, |body| stage.spikes.touch(body)) } else { 0 };
            let square = &mut ground.squares[index(at)];
            (square.free, square.solid) = (!(before & after), before | after);
            square.is_safe = square.free & !deadly != 0;
            for (flipped, down) in [(0, 1), (1, -1)] {
                let stands = |body: Rect| walls.iter().any(|walls| walls.touch(body.moved(Point::new(0, down))));
                if ground.squares[index(at)].free != 0 && positions(at, stands) & ground.squares[index(at)].free != 0 {
                    ground.change(Rect::sized(at, 1, 1).grown(GRACE + 1, 2 * GRACE), |square| {
                        square.flips[flipped] = true
                    });
                }
            }
        }
        for &block in &blocks {
            ground.change(squares_touching(block).grown(1, 1), |square| square.solid = Positions::MAX);
        }
        for area in turns.into_iter().chain(blocks) {
            let near = squares_of(area.offsets_touching(PLAYER_BOX)).grown(GRACE + 1, 2 * GRACE);
            ground.change(near, |square| square.flips = [true; 2]);
        }
        Some(ground)
    }

    fn change(&mut self, squares: Rect, change: impl Fn(&mut Square)) {
        squares.intersection(AREA).points().for_each(|at| change(&mut self.squares[index(at)]));
    }

    #[inline]
    pub fn at(&self, square: Point) -> Square {
        if AREA.holds(square) { self.squares[index(square)] } else { Square::default() }
    }
}
