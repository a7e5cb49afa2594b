//! Whether a region has a door or a thing that a player who could fly would come to, and that nobody has yet.
//!
//! It only decides where the explorer spends most of its effort.

use rustc_hash::FxHashSet;

use super::cells::CELL_BITS;
use super::region::{Region, SearchParams};
use crate::base::geometry::{PLAYER_BOX, Point, Rect};
use crate::game::edges::IN_ROOM;
use crate::game::influence::Influence;
use crate::game::level::thing::Thing;
use crate::search::core::xset::{NO_ROWS, Rows, XSet, meets, row_at, rows_of};

/// Every open position that joins one of `reached`.
fn flooded(mut reached: Rows, open: &Rows) -> Rows {
    loop {
        let before = reached;
        for row in (1..NO_ROWS.len() - 1).chain((1..NO_ROWS.len() - 1).rev()) {
            let near = (reached[row - 1] | reached[row] | reached[row + 1]) & open[row];
            reached[row] |= if near.is_empty() { XSet::EMPTY } else { near.widened(8) & open[row] };
        }
        if reached == before {
            return reached;
        }
    }
}

/// The stretches of the room's edges that are among `reached`.
fn doors(reached: &Rows, wraps: (bool, bool)) -> Vec<Rect> {
    let (rows, columns) = (Rect { w: 1, ..IN_ROOM }, Rect { h: 1, ..IN_ROOM });
    let sides = [rows, Rect { x: IN_ROOM.right() - 1, ..rows }].into_iter().filter(|_| !wraps.0);
    let ends = [columns, Rect { y: IN_ROOM.bottom() - 1, ..columns }].into_iter().filter(|_| !wraps.1);
    let mut doors = Vec::new();
    for edge in sides.chain(ends) {
        let open: Vec<_> = edge.points().filter(|at| reached[row_at(at.y)].contains(at.x)).collect();
        let runs = open.chunk_by(|a, b| (*b - *a).length_squared() == 1);
        doors.extend(runs.map(|run| Rect::sized(run[0], 1, 1).union(Rect::sized(run[run.len() - 1], 1, 1))));
    }
    doors
}

/// What a region may still give. The number is how much less effort it gets for that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Promise {
    /// A door or a thing that nobody has come to.
    Lead = 1,
    /// A door that has only been come in by.
    WayBack = 4,
    None = 30,
}

pub(crate) fn promise(params: SearchParams, region: &Region) -> Promise {
    let Some(world) = region.entries.first().map(|entry| &entry.world) else { return Promise::None };
    let (rules, stage) = (params.context.rules(), world.scene.stage);
    let room = rules.room(stage);
    let is_wanted = |thing: &Thing| match thing {
        Thing::Trinket { number, .. } => world.progress.leaves(thing) && !region.taken.contains(number),
        _ => false,
    };
    let holds_the_goal = params.problem.end_of(region.id.chapter.leg).is_some_and(|end| end.room == region.id.room);
    let seeks_trinkets = params.context.problem.trinkets > params.problem.trinkets;
    if holds_the_goal || (seeks_trinkets && room.things.iter().any(is_wanted)) {
        return Promise::Lead;
    }
    // No flood can say where these lead.
    if room.has_own_rules() || world.progress.escorted.is_some() || world.progress.gravitron.is_on() {
        return if region.has_led_on { Promise::None } else { Promise::Lead };
    }
    let has_teleporter = room.things.iter().any(|thing| matches!(thing, Thing::Teleporter { .. }));
    if has_teleporter && (world.progress.companion != 0 || world.progress.teleport.script.is_some()) {
        return Promise::Lead;
    }
    let (terrain, inside) = (params.context.tables.terrain(stage, false), rows_of([IN_ROOM]));
    let open = std::array::from_fn(|row| inside[row] & !terrain.walls[row] & !terrain.spikes[row]);
    let mut entries = rows_of(region.entries.iter().map(|entry| Rect::sized(entry.player.at, 1, 1)));
    if room.wraps_x || room.wraps_y {
        entries = open;
    }
    let reached = flooded(entries, &open);
    let may_lead_on = |thing: &&Thing| match thing {
        Thing::Trinket { .. } if rules.level.has_story => false,
        _ => matches!(rules.influence(thing), Influence::Warp(_) | Influence::Anything),
    };
    let things = room.things.iter().filter(may_lead_on);
    let things = things.map(|thing| thing.area().offsets_touching(PLAYER_BOX)).filter(|area| meets(&reached, *area));
    let is_among = |squares: &FxHashSet<Point>, area: Rect| {
        let near = area.grown(8, 12);
        let cells = Rect::spanning(
            near.x >> CELL_BITS,
            near.y >> CELL_BITS,
            (near.right() >> CELL_BITS) + 1,
            (near.bottom() >> CELL_BITS) + 1,
        );
        cells.points().any(|cell| squares.contains(&cell))
    };
    params.context.budget.count(2000, 0);
    let doors = doors(&reached, (room.wraps_x, room.wraps_y));
    // A finish lies ahead, and anything else may lie behind.
    let may_turn_back = seeks_trinkets || params.problem.end_of(region.id.chapter.leg).is_some();
    if !doors.iter().copied().chain(things).all(|area| is_among(&region.trodden, area)) {
        Promise::Lead
    } else if may_turn_back && !doors.into_iter().all(|door| is_among(&region.left_from, door)) {
        Promise::WayBack
    } else {
        Promise::None
    }
}
