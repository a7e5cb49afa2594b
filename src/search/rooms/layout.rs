//! What a room allows a flood: where the player can be, and where things may move them.
//!
//! Each area here holds every position at which its thing can act, at any time. Where a thing can do more than the
//! flood can follow, its area counts as the goal.

use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, Rect, RoomPos, TILE};
use crate::game::body::TOP_SPEED;
use crate::game::death::PRIZE_ROOM;
use crate::game::edges::{IN_ROOM, Wrap};
use crate::game::influence::Influence;
use crate::game::level::room::{Room, Tile};
use crate::game::level::thing::{Axis, Destination, Motion, PLATFORM_HEIGHT, Path, Thing};
use crate::game::motion::UNSTICK;
use crate::game::progress::Progress;
use crate::game::stage::is_carrier;
use crate::game::world::{StageId, World};
use crate::search::core::problem::Item;
use crate::search::core::tables::Tables;
use crate::search::core::xset::{NO_ROWS, Rows, filled, rows_of};

/// The positions whose every move stays on the tables.
pub(crate) const COVERED: Rect = IN_ROOM.grown(3, 3);
pub(crate) const EVERYWHERE: Rect = Rect::spanning(-100, -100, 500, 400);
/// A faster carrier could take the player off the tables in one frame.
const FASTEST_CARRY: i32 = 9;
/// The furthest that one platform puts the player: from barely touching one face to flush with the other.
const PUSH: i32 = PLAYER_BOX.h + PLATFORM_HEIGHT + PLAYER_BOX.y;

/// How far from the top or the bottom a player can be whose last move was a room away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EntryDepth {
    ByAFall = (TOP_SPEED.y + UNSTICK) as isize,
    /// Or by a wrap. It covers every move that stays on the tables.
    ByAPlatform = 48,
    Anywhere = ROOM_HEIGHT as isize,
}

/// Warp lines make a room wrap on some frames and not on others.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wrapping {
    pub may: bool,
    pub may_not: bool,
}

/// Areas are of the player's corner.
pub(crate) struct Layout {
    pub free: Rows,
    pub maybe_stuck: Rows,
    pub spikes: Rows,
    /// Where something may be underfoot, with gravity down and with gravity up.
    pub contact: [Rows; 2],
    /// Where a frame may flip the player or move them otherwise than by their own speed.
    pub disturbed: Rows,
    /// Where a carrier may move the player before their own move, and how far.
    pub carries: Vec<(Box<Rows>, Point)>,
    /// Where platforms may push the player, even into a wall, and how far.
    pub push: Option<(Box<Rows>, i32)>,
    /// For each of the room's things, where it may be touched.
    pub things: Vec<Rect>,
    pub tokens: Vec<(Rect, Destination)>,
    pub prizes: Vec<(Rect, Item)>,
    /// Where the flood cannot follow the player.
    pub unbounded: Vec<Rect>,
    /// Where a script that moves nobody may start.
    pub scripted: Vec<Rect>,
    /// Where the room's checkpoints may put the player.
    pub respawns: Vec<Rect>,
    pub wraps: (Wrapping, Wrapping),
    pub stage: StageId,
}

/// All the places where a thing can ever be.
fn sweep(room: &Room, thing: &Thing, influence: Influence, may_wrap: bool) -> Rect {
    let (at, area) = (thing.placement().0, thing.area());
    let is_wrapped = may_wrap && Point::new(Wrap::X.apply(at.x), Wrap::Y.apply(at.y)) != at;
    let Influence::Platform(path) = influence else {
        let falls = matches!(thing, Thing::Crewmate { .. });
        return match (is_wrapped, falls) {
            (true, _) => EVERYWHERE,
            (false, true) => Rect { x: area.x, w: area.w, ..EVERYWHERE },
            (false, false) => area,
        };
    };
    let axis = match path.motion {
        Motion::Bounce(way) | Motion::Released(way) => Some(way.axis()),
        Motion::Push => Some(Axis::Horizontal),
        Motion::Still | Motion::Conveyor(_) => None,
        Motion::Ram(_) | Motion::Projectile { .. } | Motion::Square(_) | Motion::Hop(_) | Motion::Ambush => {
            return EVERYWHERE;
        }
    };
    let bounds = path.bounds;
    // One that bounces overshoots its bounds by a few frames' travel at most.
    let is_confined = !may_wrap && path.motion != Motion::Push;
    let range = if is_confined {
        bounds.union(area).grown(3 * path.speed.abs() + area.w, 3 * path.speed.abs() + area.h)
    } else {
        EVERYWHERE
    };
    match axis {
        _ if is_wrapped || room.position == PRIZE_ROOM => EVERYWHERE,
        None => area,
        // One that starts outside its bounds is put inside them, across its own axis too.
        Some(Axis::Horizontal) if area.y >= bounds.y && area.bottom() <= bounds.bottom() => {
            Rect { y: area.y, h: area.h, ..range }
        }
        Some(Axis::Vertical) if area.x >= bounds.x && area.right() <= bounds.right() => {
            Rect { x: area.x, w: area.w, ..range }
        }
        Some(_) => EVERYWHERE,
    }
}

/// The conveyors that are solid whenever the player moves. Blocks are found by their corner, so one is unless another
/// block's corner can come to its own.
fn firm_conveyors<'a>(room: &'a Room, sweeps: &'a [Rect]) -> impl Iterator<Item = Rect> + 'a {
    let placed = move || room.things.iter().zip(sweeps).enumerate();
    let is_firm = move |&(index, (thing, &area)): &(usize, (&Thing, &Rect))| {
        let corner = area.corner();
        let may_meet = |(other, (thing, sweep)): (usize, (&Thing, &Rect))| match thing {
            _ if other == index => false,
            Thing::Platform { path, .. } if !matches!(path.motion, Motion::Conveyor(_)) => sweep.contains(corner),
            _ => *sweep == EVERYWHERE || (sweep.corner() - corner).length_squared() <= 1,
        };
        let is_crumbling = |(at, tile): (Point, Tile)| tile == Tile::Crumbling && (at - corner).length_squared() <= 1;
        matches!(thing, Thing::Platform { path: Path { motion: Motion::Conveyor(_), .. }, .. })
            && area == thing.area()
            && corner != Point::default()
            && !placed().any(may_meet)
            && !room.placed_tiles().any(is_crumbling)
    };
    placed().filter(is_firm).map(|(_, (_, area))| *area)
}

pub(super) fn touching(area: Rect) -> Rect {
    area.grown(0, 1).offsets_touching(PLAYER_BOX)
}

/// A token acts a frame after the touch, and is not modelled if the player leaves the room on that frame. This says
/// that none who touches one in this area can.
pub(super) fn holds_a_warp(area: Rect) -> bool {
    let later = area.grown(TOP_SPEED.x, TOP_SPEED.y);
    IN_ROOM.intersection(later) == later
}

fn leaves_the_tables(to: Destination) -> bool {
    match to {
        Destination::Point(_, at) => !COVERED.contains(at),
        Destination::Column(_, x) => !COVERED.contains(Point::new(x, 0)),
        Destination::Row(_, y) => !COVERED.contains(Point::new(0, y)),
        Destination::Unknown => false,
    }
}

impl Layout {
    /// With `may_rewrap`, it holds however a script has set the room to wrap.
    pub fn new(tables: &Tables, position: RoomPos, progress: &Progress, entry: EntryDepth, may_rewrap: bool) -> Self {
        let (loaded, index) = (&*tables.loaded, tables.loaded.stage_for(position, progress));
        let (room, stage) = (loaded.room(index), loaded.stage(index));
        let varies = may_rewrap || stage.has_warp_lines;
        let wrapping = |wraps: bool| Wrapping { may: wraps || varies, may_not: !wraps || varies };
        let way = progress.wrap_on_entry(&loaded.level, position, loaded.physics);
        let (wraps_x, wraps_y) = way.map_or((room.wraps_x, room.wraps_y), |way| (way & 1 != 0, way & 2 != 0));
        let wraps = (wrapping(wraps_x), wrapping(wraps_y));
        let (mut lines, mut scripted) = (Vec::new(), Vec::new());
        let (mut blocks, mut platforms, mut carriers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut tokens, mut prizes, mut unbounded, mut respawns) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let sweep = |thing| sweep(room, thing, loaded.influence(thing), wraps.0.may || wraps.1.may);
        let sweeps: Vec<Rect> = room.things.iter().map(sweep).collect();
        for (thing, &area) in room.things.iter().zip(&sweeps) {
            let influence = loaded.influence(thing);
            match influence {
                // The flood's player survives all but spikes.
                Influence::Nothing | Influence::Harm | Influence::Wrap | Influence::Note => {}
                // A line acts on a move that only passes over it.
                Influence::Flip => lines.push(touching(area).grown(TOP_SPEED.x + 2, TOP_SPEED.y + 4)),
                Influence::SavePoint => respawns.push(EVERYWHERE),
                Influence::Wall | Influence::Obstacle => blocks.push(area),
                Influence::Platform(path) => {
                    blocks.push(area);
                    platforms.push(area);
                    carriers.extend(is_carrier(path.motion).then_some(area));
                    unbounded.extend(
                        (is_carrier(path.motion) && path.speed.abs() > FASTEST_CARRY).then_some(touching(area)),
                    );
                }
                Influence::Warp(to) if leaves_the_tables(to) => unbounded.push(touching(area)),
                Influence::Warp(to) => tokens.push((touching(area), to)),
                Influence::Checkpoint(mount) => {
                    prizes.push((touching(area), Item::Checkpoint));
                    let stays = mount.is_some() && area == thing.area();
                    respawns.push(if stays { Rect::new(area.x - 4, area.y - 8, 1, 8) } else { EVERYWHERE });
                }
                Influence::Anything => unbounded.push(touching(area)),
            }
            scripted.extend(thing.story_name().map(|_| touching(area)));
            prizes.extend(matches!(thing, Thing::Trinket { .. }).then_some((touching(area), Item::Trinket)));
        }
        let obstacles = room.placed_tiles().filter(|(_, tile)| tile.influence() == Influence::Obstacle);
        blocks.extend(obstacles.map(|(at, _)| Rect::sized(at, TILE, TILE)));
        let may_lose_spikes = blocks.iter().any(|block| block.contains(Point::default()));
        let has_disappearing = room.things.iter().any(|thing| matches!(thing, Thing::DisappearingPlatform { .. }));
        let (plain, prized) = (tables.terrain(index, false), tables.terrain(index, has_disappearing));

        // Where any platform moves vertically, every platform that is at rest pushes too.
        let pushes =
            if stage.has_vertical_platforms { (PUSH * platforms.len() as i32).min(2 * ROOM_HEIGHT) } else { 0 };
        // A carry repeats the last vertical move. Just after a wrap, an exit or a token, that was a room away.
        let entry = if wraps.1.may { entry.max(EntryDepth::ByAPlatform) } else { entry };
        let inland = IN_ROOM.grown(ROOM_HEIGHT, -(entry as i32) - pushes);
        let (zone, inland) =
            (|areas: &[Rect]| Box::new(rows_of(areas.iter().copied().map(touching))), rows_of([inland]));
        let mut stale = zone(&carriers);
        stale.iter_mut().zip(inland).for_each(|(row, inland)| *row &= !inland);
        let carries = [(zone(&carriers), TOP_SPEED.y + UNSTICK + pushes), (stale, 2 * ROOM_HEIGHT)].into_iter();
        let carries = carries.filter(|(zone, _)| filled(zone).next().is_some());

        let firm = rows_of(firm_conveyors(room, &sweeps).map(|area| area.offsets_touching(PLAYER_BOX)));
        let walls: Rows = std::array::from_fn(|row| plain.walls[row] | prized.walls[row]);
        let in_blocks = rows_of(blocks.iter().map(|block| block.offsets_touching(PLAYER_BOX)));
        let maybe_stuck: Rows = std::array::from_fn(|row| walls[row] | in_blocks[row]);
        let beside = |dy: isize| {
            std::array::from_fn(|row| maybe_stuck.get(row.wrapping_add_signed(dy)).copied().unwrap_or_default())
        };
        let near_things = rows_of(lines.into_iter().chain(platforms.iter().copied().map(touching)));
        Self {
            free: std::array::from_fn(|row| !(plain.walls[row] & prized.walls[row] | firm[row])),
            maybe_stuck,
            contact: [beside(1), beside(-1)],
            disturbed: std::array::from_fn(|row| maybe_stuck[row] | near_things[row]),
            spikes: if may_lose_spikes { NO_ROWS } else { plain.spikes },
            carries: carries.map(|(zone, fall)| (zone, Point::new(FASTEST_CARRY, fall))).collect(),
            push: (pushes > 0).then(|| (zone(&platforms), pushes)),
            things: sweeps.iter().copied().map(touching).collect(),
            tokens,
            prizes,
            unbounded,
            scripted,
            respawns,
            wraps,
            stage: index,
        }
    }

    /// Whether a world in this room wraps as the layout allows. A script may have changed that.
    pub fn wraps_as(&self, world: &World) -> bool {
        let allows = |wrapping: Wrapping, wraps: bool| if wraps { wrapping.may } else { wrapping.may_not };
        allows(self.wraps.0, world.scene.wraps_x) && allows(self.wraps.1, world.scene.wraps_y)
    }
}
