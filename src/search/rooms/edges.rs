//! The end of a frame, forwards and backwards: the wraps and the exits. Where a room may or may not wrap, both count.

use super::layout::Layout;
use crate::base::geometry::{ROOM_HEIGHT, ROOM_WIDTH, RoomPos};
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::level::Level;
use crate::search::core::xset::{NO_ROWS, Rows, XS, XSet, YS, row_at};

/// The positions, clear of spikes, at which a move in `room` can end so as to lead to one of those that `rows_in` gives.
pub(crate) fn before_exits<'a>(
    level: &Level,
    room: RoomPos,
    layout: &Layout,
    rows_in: impl Fn(RoomPos) -> Option<&'a Rows>,
) -> Option<Box<Rows>> {
    let span = XSet::span;
    let (wraps_x, wraps_y, unwrapped) = (layout.wraps.0, layout.wraps.1, span(Wrap::X.first..Wrap::X.last + 1));
    let mut ends: Option<Box<Rows>> = None;
    for (dx, dy) in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy))) {
        let next = if dy == 0 { room } else { level.arrival(room, room.step(0, dy)) };
        let Some(rows) = rows_in(if dx == 0 { next } else { level.arrival(next, next.step(dx, 0)) }) else { continue };
        // Leaving by a corner, the player may stay out of range in a room that wraps, or leave one that does not.
        let is_corner = dy != 0;
        let side = [span(XS.start..IN_ROOM.x), span(IN_ROOM.x..IN_ROOM.right()), span(IN_ROOM.right()..XS.end)]
            [(dx + 1) as usize];
        // Most positions are far from the edge that they would have come in by.
        let near_the_side = if dx == 0 { XSet::ALL } else { side.moved(-dx * ROOM_WIDTH) };
        let heights =
            [IN_ROOM.bottom() - ROOM_HEIGHT..YS.end - ROOM_HEIGHT, YS, YS.start + ROOM_HEIGHT..IN_ROOM.y + ROOM_HEIGHT];
        for y in heights[(1 - dy) as usize].clone() {
            let positions = rows[row_at(y)];
            if (positions & near_the_side).is_empty() {
                continue;
            }
            if (dx, dy, wraps_x.may, wraps_y.may) == (0, 0, false, false) {
                if (IN_ROOM.y..IN_ROOM.bottom()).contains(&y) {
                    ends.get_or_insert_with(|| Box::new(NO_ROWS))[row_at(y)] |=
                        positions & side & !layout.spikes[row_at(y)];
                }
                continue;
            }
            let is_beyond = |y: i32| i32::from(y >= IN_ROOM.bottom()) - i32::from(y < IN_ROOM.y) == dy;
            let wrapped = [y, y - Wrap::Y.span, y + Wrap::Y.span]
                .into_iter()
                .filter(|&from| wraps_y.may && dy == 0 && Wrap::Y.apply(from) == y);
            let unwrapped_y = Some(y + dy * ROOM_HEIGHT).filter(|&from| wraps_y.may_not && is_beyond(from));
            let mut heights = wrapped.chain(unwrapped_y).filter(|y| YS.contains(y)).peekable();
            if heights.peek().is_none() {
                continue;
            }
            let leaving = positions.moved(dx * ROOM_WIDTH) & side;
            let staying = if dx == 0 {
                positions
            } else if is_corner {
                leaving
            } else {
                XSet::EMPTY
            };
            let mut good = if !wraps_x.may_not {
                XSet::EMPTY
            } else if is_corner {
                staying
            } else {
                leaving
            };
            if wraps_x.may {
                good |= staying & unwrapped | (staying.moved(-Wrap::X.span) | staying.moved(Wrap::X.span)) & !unwrapped;
            }
            for row in heights.map(row_at).filter(|_| !good.is_empty()) {
                ends.get_or_insert_with(|| Box::new(NO_ROWS))[row] |= good & !layout.spikes[row];
            }
        }
    }
    ends
}

/// Where the wrap across takes positions.
pub(super) fn wrapped(positions: XSet) -> XSet {
    let Wrap { first, last, span } = Wrap::X;
    (positions & XSet::span(XS.start..first)).moved(span)
        | positions & XSet::span(first..last + 1)
        | (positions & XSet::span(last + 1..XS.end)).moved(-span)
}

/// Calls `arrive` with each room, height and positions to which the edges of `room` can take `positions` at height `y`.
/// `across` and `down` are as [`Layout::wrapping_at`] gives them.
pub(super) fn after_exits(
    level: &Level,
    (room, [across, down]): (RoomPos, [[XSet; 2]; 2]),
    (y, positions): (i32, XSet),
    mut arrive: impl FnMut(RoomPos, i32, XSet),
) {
    let part = |positions: XSet, xs: std::ops::Range<i32>| positions & XSet::span(xs);
    let beyond = i32::from(y >= IN_ROOM.bottom()) - i32::from(y < IN_ROOM.y);
    for (has_wrapped, wraps_down) in [(true, true), (false, true), (true, false), (false, false)] {
        let positions = positions & across[usize::from(has_wrapped)] & down[usize::from(wraps_down)];
        if positions.is_empty() {
            continue;
        }
        let positions = if has_wrapped { wrapped(positions) } else { positions };
        let (dy, y) = if wraps_down { (0, Wrap::Y.apply(y)) } else { (beyond, y - beyond * ROOM_HEIGHT) };
        let next = if dy == 0 { room } else { level.arrival(room, room.step(0, dy)) };
        // At a corner, the room above or below may decide whether the player also leaves by a side.
        arrive(next, y, if has_wrapped || dy != 0 { positions } else { part(positions, IN_ROOM.x..IN_ROOM.right()) });
        for (dx, xs) in [(-1, XS.start..IN_ROOM.x), (1, IN_ROOM.right()..XS.end)] {
            if (!has_wrapped || dy != 0) && positions.meets(xs.clone()) {
                arrive(level.arrival(next, next.step(dx, 0)), y, part(positions, xs).moved(-dx * ROOM_WIDTH));
            }
        }
    }
}
