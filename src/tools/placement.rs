//! Turns a click, which is never exact, into a place for the player.

use super::starts::checkpoints;
use crate::base::error::{Result, bail};
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::game::level::room::{COLUMNS, Room, Tile};
use crate::tools::scenario::Scenario;

/// A click this near to a floor means on it.
const SNAP: i64 = 16;

/// The line of a strat file that starts the player at a click or, without one, somewhere safe in the room.
pub(crate) fn find(scenario: &Scenario, position: RoomPos, click: Option<Point>) -> Result<String> {
    let Some(room) = scenario.level.room(position) else { bail!("room {position} is outside the level") };
    Ok(match checkpoints(&scenario.level, position).next().filter(|_| click.is_none()) {
        Some(number) => format!("checkpoint {number}"),
        None => format!("at {}", nearest(room, click, scenario.start.flipped)),
    })
}

/// The corner of the player's cell when they stand nearest to `click`, or without one to the middle of the room.
/// Far from any floor, a click puts them in the air.
fn nearest(room: &Room, click: Option<Point>, is_flipped: bool) -> Point {
    let middle = Point::new(PLAYER_BOX.x + PLAYER_BOX.w / 2, PLAYER_BOX.y + PLAYER_BOX.h / 2);
    let wanted = click.unwrap_or(Point::new(ROOM_WIDTH / 2, ROOM_HEIGHT / 2)) - middle;
    let distance = |at: &Point| (*at - wanted).length_squared();
    let height = ROOM_HEIGHT.max(room.rows() as i32 * TILE);
    let places =
        Rect::spanning(-PLAYER_BOX.x, -PLAYER_BOX.y, ROOM_WIDTH - PLAYER_BOX.right(), height - PLAYER_BOX.bottom());
    // A tower is too tall to try all of.
    let places = places.intersection(Rect::sized(wanted, 1, 1).grown(ROOM_WIDTH, ROOM_HEIGHT));
    let free: Vec<Point> =
        places.points().filter(|&at| tiles_under(room, at).all(|tile| tile == Tile::Empty)).collect();
    let down = Point::new(0, if is_flipped { -1 } else { 1 });
    let standing = free.iter().filter(|&&at| tiles_under(room, at + down).any(|tile| tile == Tile::Wall));
    let standing = standing.min_by_key(|at| distance(at)).filter(|at| click.is_none() || distance(at) <= SNAP.pow(2));
    standing.or(free.iter().min_by_key(|at| distance(at))).copied().unwrap_or(wanted)
}

fn tiles_under(room: &Room, at: Point) -> impl Iterator<Item = Tile> + '_ {
    let area = PLAYER_BOX.moved(at);
    let tiles =
        Rect::spanning(area.x / TILE, area.y / TILE, (area.right() - 1) / TILE + 1, (area.bottom() - 1) / TILE + 1);
    tiles.points().filter_map(|tile| room.tiles.get(tile.y as usize * COLUMNS + tile.x as usize).copied())
}
