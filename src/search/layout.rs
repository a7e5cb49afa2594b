//! What a room allows the distance flood: where the player can be, and where things may move them.

use super::Search;
use super::distance::{COVERED, TOP_SPEED};
use super::problem::Prize;
use super::terrain::YS;
use super::xset::XSet;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, Rect, RoomPos, TILE};
use crate::game::death::PRIZE_ROOM;
use crate::game::edges::Wrap;
use crate::game::frame::UNSTICK;
use crate::game::level::room::{Room, Tile};
use crate::game::level::thing::{Axis, Destination, Motion, PLATFORM_HEIGHT, Thing};
use crate::game::stage::is_carrier;

pub(super) type Rows = [XSet; (YS.end - YS.start) as usize];
pub(super) static NO_ROWS: Rows = [XSet::EMPTY; _];

const EVERYWHERE: Rect = Rect::spanning(-100, -100, 500, 400);
/// A faster carrier could take the player off the tables in one frame.
const FASTEST_CARRY: i32 = 9;
/// The furthest that one platform puts the player: from barely touching one face to flush with the other.
const PUSH: i32 = PLAYER_BOX.h + PLATFORM_HEIGHT + PLAYER_BOX.y;

pub(super) fn rows_of(areas: impl IntoIterator<Item = Rect>) -> Rows {
    let mut rows = NO_ROWS;
    for area in areas {
        let span = XSet::span(area.x..area.right());
        (area.y.max(YS.start)..area.bottom().min(YS.end)).for_each(|y| rows[(y - YS.start) as usize] |= span);
    }
    rows
}

/// Warp lines make a room wrap on some frames and not on others.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wrapping {
    pub may: bool,
    pub may_not: bool,
}

pub(super) struct Layout {
    pub free: Rows,
    pub maybe_stuck: Rows,
    pub spikes: Rows,
    /// Where a carrier may move the player before their own move, and how far.
    pub carry: Option<(Box<Rows>, Point)>,
    /// Where platforms may push the player, even into a wall, and how far.
    pub push: Option<(Box<Rows>, i32)>,
    pub tokens: Vec<(Rect, Destination)>,
    /// Positions that count as the goal: where it is touched, and where the tables cannot follow the player.
    pub shortcuts: Vec<Rect>,
    pub wraps: (Wrapping, Wrapping),
}

/// All the places where a thing can ever be.
fn sweep(room: &Room, thing: &Thing, may_wrap: bool) -> Rect {
    let (at, area) = (thing.placement().0, thing.area());
    let is_wrapped = may_wrap && Point::new(Wrap::X.apply(at.x), Wrap::Y.apply(at.y)) != at;
    let Thing::Platform { path, .. } = thing else { return if is_wrapped { EVERYWHERE } else { area } };
    let axis = match path.motion {
        Motion::Bounce(way) | Motion::Released(way) => Some(way.axis()),
        Motion::Push => Some(Axis::Horizontal),
        _ => None,
    };
    let bounds = path.bounds;
    match axis {
        _ if is_wrapped || room.position == PRIZE_ROOM => EVERYWHERE,
        None => area,
        // One that starts outside its bounds is put inside them, across its own axis too.
        Some(Axis::Horizontal) if area.y >= bounds.y && area.bottom() <= bounds.bottom() => {
            Rect { y: area.y, h: area.h, ..EVERYWHERE }
        }
        Some(Axis::Vertical) if area.x >= bounds.x && area.right() <= bounds.right() => {
            Rect { x: area.x, w: area.w, ..EVERYWHERE }
        }
        Some(_) => EVERYWHERE,
    }
}

impl Layout {
    pub fn escapes_the_tables(thing: &Thing) -> bool {
        match thing {
            Thing::Platform { path, .. } => is_carrier(path.motion) && path.speed.abs() > FASTEST_CARRY,
            Thing::WarpToken { to: Destination::Point(_, at), .. } => !COVERED.contains(*at),
            Thing::WarpToken { to: Destination::Column(_, x), .. } => !COVERED.contains(Point::new(*x, 0)),
            Thing::WarpToken { to: Destination::Row(_, y), .. } => !COVERED.contains(Point::new(0, *y)),
            _ => false,
        }
    }

    pub fn new(search: &Search, position: RoomPos, is_token_target: bool) -> Self {
        let index = search.rules.stage_at(position);
        let (room, stage, goal) = (search.rules.room(index), search.rules.stage(index), search.problem.goal);
        let wrapping =
            |wraps: bool| Wrapping { may: wraps || stage.has_warp_lines, may_not: !wraps || stage.has_warp_lines };
        let wraps = (wrapping(room.wraps_x), wrapping(room.wraps_y));
        let swept = |thing: &Thing| sweep(room, thing, wraps.0.may || wraps.1.may);
        let touching = |area: Rect| area.grown(0, 1).offsets_touching(PLAYER_BOX);
        let areas_of = |test: &dyn Fn(&Thing) -> bool| -> Vec<Rect> {
            room.things.iter().filter(|thing| test(thing)).map(swept).collect()
        };

        let mut blocks = areas_of(&|thing| {
            matches!(thing, Thing::Platform { .. } | Thing::DisappearingPlatform { .. } | Thing::Barrier { .. })
        });
        blocks.extend(
            room.placed_tiles().filter(|(_, tile)| *tile == Tile::Crumbling).map(|(at, _)| Rect::sized(at, TILE, TILE)),
        );
        let may_lose_spikes = blocks.iter().any(|block| block.contains(Point::default())) && !stage.entities.is_empty();
        let has_disappearing = room.things.iter().any(|thing| matches!(thing, Thing::DisappearingPlatform { .. }));
        let (plain, prized) = (search.terrain(index, false), search.terrain(index, has_disappearing));
        let near_blocks = rows_of(blocks.into_iter().map(touching));

        // Where any platform moves vertically, every platform that is at rest pushes too.
        let platforms = areas_of(&|thing| matches!(thing, Thing::Platform { .. }));
        let pushes =
            if stage.has_vertical_platforms { (PUSH * platforms.len() as i32).min(2 * ROOM_HEIGHT) } else { 0 };
        let carriers = areas_of(&|thing| matches!(thing, Thing::Platform { path, .. } if is_carrier(path.motion)));
        // A carry repeats the last vertical move. Just after a wrap, an exit or a token, that was a room away.
        let stays_inside =
            |area: &Rect| area.y - pushes > 2 * PLAYER_BOX.h && area.bottom() + pushes < ROOM_HEIGHT - PLAYER_BOX.h;
        let may_be_stale = is_token_target || !carriers.iter().all(stays_inside);
        let carry_reach =
            Point::new(FASTEST_CARRY, if may_be_stale { 2 * ROOM_HEIGHT } else { TOP_SPEED.y + UNSTICK + pushes });

        let is_prize = |thing: &Thing| match goal.touching {
            Some(Prize::Trinket) => position == goal.room && matches!(thing, Thing::Trinket { .. }),
            Some(Prize::Checkpoint) => position == goal.room && matches!(thing, Thing::Checkpoint { .. }),
            None => false,
        };
        let token = |thing: &Thing| {
            if let Thing::WarpToken { to, .. } = thing { Some((touching(swept(thing)), *to)) } else { None }
        };
        let zone = |areas: Vec<Rect>| Box::new(rows_of(areas.into_iter().map(touching)));
        Self {
            free: std::array::from_fn(|row| !(plain.walls[row] & prized.walls[row])),
            maybe_stuck: std::array::from_fn(|row| plain.walls[row] | prized.walls[row] | near_blocks[row]),
            spikes: std::array::from_fn(|row| if may_lose_spikes { XSet::EMPTY } else { plain.spikes[row] }),
            carry: stage.has_carriers.then(|| (zone(carriers), carry_reach)),
            push: (pushes > 0).then(|| (zone(platforms), pushes)),
            tokens: room.things.iter().filter_map(token).collect(),
            shortcuts: areas_of(&|thing| is_prize(thing) || Self::escapes_the_tables(thing))
                .into_iter()
                .map(touching)
                .collect(),
            wraps,
        }
    }
}
