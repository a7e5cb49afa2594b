//! Which unmodelled things a route could have used in the time that it had.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::problem::{Prize, Problem};
use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::game::level::room::{COLUMNS, ROWS};
use crate::game::level::thing::{Destination, Thing, WHOLE_ROOM};
use crate::game::world::ThingId;
use crate::game::{Event, Rules, State};

const GRID: Rect = Rect::new(0, 0, COLUMNS as i32, ROWS as i32);

fn tiles_under(area: Rect) -> Rect {
    let tile = |pixel: i32| pixel.div_euclid(TILE);
    let area = area.intersection(WHOLE_ROOM);
    Rect::spanning(tile(area.x), tile(area.y), tile(area.right() - 1) + 1, tile(area.bottom() - 1) + 1)
}

/// Floods open tiles at ten pixels a frame, with no gravity and no harm. So it errs on the side of listing.
pub(super) fn events(rules: &Rules, start: &State, problem: &Problem, frames: u32) -> BTreeSet<Event> {
    let most_steps = (frames.saturating_mul(10) / TILE as u32).saturating_add(1);
    let under_player = tiles_under(start.player.area().grown(TILE, TILE)).points();
    let mut pending: VecDeque<(RoomPos, Point, u32)> =
        under_player.map(|tile| (start.world.scene.room, tile, 0)).collect();
    let (mut seen, mut events) = (FxHashSet::default(), BTreeSet::new());
    while let Some((position, tile, steps)) = pending.pop_front() {
        let index = rules.stage_at(position);
        let (room, stage) = (rules.room(index), rules.stage(index));
        // The Final Level's void has no end.
        let is_astray =
            rules.level.room(position).is_some_and(|room| room.position != position) && seen.len() > 1 << 20;
        if steps > most_steps
            || is_astray
            || !problem.allows_room(position)
            || stage.walls(false).has(tile)
            || !seen.insert((position, tile))
        {
            continue;
        }
        // A route that has entered the goal's room is over.
        if position == problem.goal.room && problem.goal.area.is_none() && problem.goal.touching.is_none() {
            continue;
        }
        if let Some(event) = rules.dead_end_at(position) {
            events.insert(event);
            continue;
        }
        for (thing_index, thing) in (0..).zip(&room.things).filter(|(_, thing)| !matches!(thing, Thing::Enemy(_))) {
            // A crewmate falls.
            let area = if matches!(thing, Thing::Crewmate { .. }) {
                Rect { h: WHOLE_ROOM.h, ..thing.area() }
            } else {
                thing.area()
            };
            if !tiles_under(area.grown(1, 1)).contains(tile) {
                continue;
            }
            let is_goal = position == problem.goal.room
                && problem.goal.touching == Some(Prize::Trinket)
                && matches!(thing, Thing::Trinket { .. });
            match thing {
                _ if rules.is_event(thing) && !is_goal => {
                    events.insert(Event::Touched(ThingId { stage: index, thing: thing_index }));
                }
                Thing::WarpToken { to, .. } => {
                    let arrival = match *to {
                        Destination::Point(_, at) => crate::base::geometry::PLAYER_BOX.moved(at),
                        Destination::Column(_, x) => Rect { x, w: 2 * TILE, ..WHOLE_ROOM },
                        Destination::Row(_, y) => Rect { y, h: 2 * TILE, ..WHOLE_ROOM },
                        Destination::Unknown => continue,
                    };
                    let to = rules.level.arrival(position, to.room().unwrap_or(position));
                    pending.extend(tiles_under(arrival).points().map(|tile| (to, tile, steps + 1)));
                }
                _ => {}
            }
        }
        for next in Rect::new(-1, -1, 3, 3).points().map(|step| tile + step) {
            let (dx, dy) = (next.x.div_euclid(GRID.w), next.y.div_euclid(GRID.h));
            let inside = next - Point::new(dx * GRID.w, dy * GRID.h);
            let wraps = (dx != 0 && room.wraps_x) || (dy != 0 && room.wraps_y);
            if (dx, dy) == (0, 0) || wraps || stage.has_warp_lines {
                pending.push_back((position, inside, steps + 1));
            }
            if (dx, dy) != (0, 0) && (!wraps || stage.has_warp_lines) && !stage.walls(false).has(next) {
                pending.push_back((rules.level.arrival(position, position.step(dx, dy)), inside, steps + 1));
            }
        }
    }
    events
}
