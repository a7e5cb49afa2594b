//! The x positions at which a frame may start to go differently, so that it is played once for each stretch between them.
//!
//! Walls, spikes, blocks and most things are rectangles, which a player of a given height touches over a whole stretch
//! or not at all. Wherever more than that can matter, every position is a seam.

use std::ops::Range;

use super::worlds::{KnownWorld, Worlds};
use crate::base::geometry::{PLAYER_BOX, ROOM_WIDTH, Rect};
use crate::game::edges::{CLEAR_OF_WARP_LINES, IN_ROOM, Wrap};
use crate::game::level::thing::Motion;
use crate::game::player::Player;
use crate::game::stage::is_carrier;
use crate::game::story::teleporter;
use crate::game::world::{Entity, EntityState, World};
use crate::search::core::xset::{XS, XSet, YS, row_at};

/// More than a frame's own move up or down, and than the reach of a line past its box.
const REACH: i32 = 16;
/// How far beside an upright line it can matter where the player came from.
const BESIDE_A_LINE: i32 = 20;

/// The part of a frame before the player's own move, or the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    First,
    Second,
}

fn at(xs: impl IntoIterator<Item = i32>) -> XSet {
    let mut seams = XSet::EMPTY;
    xs.into_iter().filter(|x| XS.contains(x)).for_each(|x| seams.insert(x));
    seams
}

fn all_over(area: Rect) -> XSet {
    XSet::span(area.x..area.right() + 1)
}

fn of_tiles(known: &KnownWorld, heights: Range<i32>) -> XSet {
    let terrain = &known.tables.terrain;
    let rows = (heights.start.max(YS.start)..heights.end.min(YS.end)).map(row_at);
    let room_edges = [IN_ROOM, CLEAR_OF_WARP_LINES].into_iter().flat_map(|area| [area.x, area.right()]);
    // Whoever wraps as they fall into a room that does not can leave that one by its side.
    let wrapped_edges = [IN_ROOM.right() - Wrap::X.span, IN_ROOM.x + Wrap::X.span];
    let edges = at(room_edges.chain(wrapped_edges).chain([Wrap::X.first, Wrap::X.last + 1]));
    rows.fold(edges, |seams, row| seams | terrain.walls[row].edges() | terrain.spikes[row].edges())
}

/// Whether a platform may leave its track or go further than `travel`, as one does that starts outside its bounds.
fn platform_may_jump(worlds: &Worlds, known: &KnownWorld, travel: i32) -> bool {
    let stage = worlds.context.loaded().stage(known.world.scene.stage);
    known.world.entities.iter().enumerate().any(|(slot, entity)| {
        let motion = stage.role(entity).path.motion;
        let stays_near = |after: &Entity| {
            let step = after.at - entity.at;
            step.y.abs() <= travel && step.x.abs() <= if is_carrier(motion) { travel } else { 0 }
        };
        let after = || worlds.get(worlds.onward(known)?.next).world.entities.get(slot);
        matches!(entity.state, EntityState::Platform(_))
            && !matches!(motion, Motion::Conveyor(_))
            && !after().is_some_and(stays_near)
    })
}

/// The seams for a player at this one's height in `world`, which is `known`'s or comes of it halfway through a frame.
pub(super) fn seams(worlds: &Worlds, known: &KnownWorld, world: &World, player: &Player, half: Half) -> XSet {
    let (loaded, problem) = (worlds.context.loaded(), &worlds.context.problem);
    let (stage, y) = (loaded.stage(world.scene.stage), player.at.y);
    // A carry repeats the last vertical move, which may have been in another room.
    let may_leap = half == Half::First && stage.has_carriers && (player.aim_y - y).abs() > REACH;
    if !known.has_seams || stage.one_ways.is_some() || may_leap || !YS.contains(&y) {
        return XSet::ALL;
    }
    let is_platform = |entity: &&Entity| half == Half::First && matches!(entity.state, EntityState::Platform(_));
    let platforms = world.entities.iter().filter(is_platform);
    let speeds = platforms.clone().map(|entity| stage.role(entity).path.speed.abs());
    let travel = 3 + speeds.clone().max().unwrap_or(0);
    if half == Half::First && platform_may_jump(worlds, known, travel) {
        return XSet::ALL;
    }
    let is_beside = |area: Rect, reach: i32| (area.y - reach..area.bottom() + reach).contains(&y);
    let touching = |entity: &Entity| stage.area(entity).offsets_touching(PLAYER_BOX);

    // A push can take the player to any height.
    let is_within_reach = |area: Rect| is_beside(area, travel);
    let may_be_pushed = stage.has_vertical_platforms && platforms.map(touching).any(is_within_reach);
    let is_near = |area: &Rect| may_be_pushed || is_beside(*area, REACH + travel);
    let may_carry = |area: Rect| half == Half::First && stage.has_carriers && (may_be_pushed || is_within_reach(area));
    let is_conveyor = |entity: &Entity| matches!(stage.role(entity).path.motion, Motion::Conveyor(_));
    // Nothing in the room moves or is touched while the teleporters' map covers it.
    let is_covered = known.world.progress.teleport.map.is_some();
    let mut seams = match may_be_pushed {
        _ if is_covered => XSet::EMPTY,
        true => *known.tables.seams[YS.len()].get_or_init(|| of_tiles(known, YS)),
        false => *known.tables.seams[row_at(y)].get_or_init(|| of_tiles(known, y - REACH..y + REACH + 1)),
    };
    for entity in world.entities.iter().filter(|_| !is_covered) {
        let area = touching(entity);
        seams |= match entity.state {
            EntityState::WarpLine { .. } if stage.role(entity).hitbox.w == 1 => all_over(area.grown(BESIDE_A_LINE, 0)),
            EntityState::WarpLine { .. } => at([area.x, area.right()]).widened(2),
            EntityState::VerticalLine(_) if is_near(&area.grown(0, REACH)) => all_over(area.grown(BESIDE_A_LINE, 0)),
            _ if !is_near(&area) => continue,
            EntityState::Gone | EntityState::Ornament | EntityState::VerticalLine(_) => continue,
            EntityState::Enemy(_) if half == Half::First => continue,
            EntityState::Enemy(_) => all_over(area),
            EntityState::HorizontalLine { .. } => at([area.x, area.right()]).widened(2),
            EntityState::Platform(_) if may_carry(area) && !is_conveyor(entity) => {
                all_over(area.grown(travel, 0)) & !all_over(area.grown(-travel - 1, 0))
            }
            EntityState::Platform(_)
            | EntityState::DisappearingPlatform(_)
            | EntityState::CrumblingTile(_)
            | EntityState::Item { .. }
            | EntityState::Crewmate(_)
            | EntityState::Teleporter(_) => at([area.x, area.right()]),
        };
    }
    let solids = world.blocks.solids().map(|block| block.offsets_touching(PLAYER_BOX));
    let may_be_carried = solids.clone().chain(world.entities.iter().filter(is_platform).map(touching)).any(may_carry);
    let triggers = world.blocks.triggers().chain(world.blocks.terminals());
    let triggers = triggers.map(|(area, _)| area.offsets_touching(PLAYER_BOX)).filter(is_near);
    // A place, and a teleporter's reach, are judged after any wrap or exit.
    let places = problem.places().chain(problem.avoid.iter().copied()).filter_map(|place| place.area);
    let prompt =
        world.progress.teleport.reach.map(|corner| teleporter::REACH.moved(corner).offsets_touching(PLAYER_BOX));
    let places =
        places.chain(prompt).flat_map(|area| [-ROOM_WIDTH, 0, ROOM_WIDTH].map(|dx| Rect { x: area.x + dx, ..area }));
    seams |= at(solids.filter(is_near).chain(triggers).chain(places).flat_map(|area| [area.x, area.right()]));
    // It matters where a carry starts and where it ends.
    speeds.filter(|_| may_be_carried).fold(seams, |all, speed| all | seams.moved(speed) | seams.moved(-speed))
}
