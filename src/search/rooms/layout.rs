//! What a room allows a flood: where the player can be, and where things may move them.
//!
//! Each area here holds every position at which its thing can act, at any time. Where a thing can do more than the
//! flood can follow, its area counts as the goal.

use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, Rect, RoomPos, TILE};
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::death::PRIZE_ROOM;
use crate::game::edges::{CLEAR_OF_WRAPS, IN_ROOM, WarpZone, Wrap};
use crate::game::influence::Influence;
use crate::game::level::room::{Room, Tile};
use crate::game::level::thing::{Axis, Destination, Motion, PLATFORM_HEIGHT, Path, Thing};
use crate::game::motion::UNSTICK;
use crate::game::physics::Switch;
use crate::game::progress::Progress;
use crate::game::stage::{block_under, is_carrier};
use crate::game::world::{EntityState, StageId, World};
use crate::search::core::problem::Item;
use crate::search::core::tables::Tables;
use crate::search::core::xset::{NO_ROWS, Rows, XSet, add, filled, row_at, row_of, rows_of};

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

/// What a layout allows for scripts to have done to its room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scripts {
    /// The layout holds only for worlds that [fit](Layout::fits) it.
    Nothing,
    ChangedBlocks,
    ChangedBlocksAndWrap,
}

/// Warp lines make a room wrap on some frames and not on others.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wrapping {
    pub may: bool,
    pub may_not: bool,
}

/// Areas are of the player's corner.
#[derive(Clone)]
pub(crate) struct Layout {
    pub free: Rows,
    pub maybe_stuck: Rows,
    /// The part of that which is also free, if there is any.
    pub may_give_way: Option<Box<Rows>>,
    /// Whether a platform or a tower's wrap can put the player inside a block that gives way.
    pub may_be_in_a_block: bool,
    pub spikes: Rows,
    /// Where something may be underfoot, with gravity down and with gravity up.
    pub contact: [Rows; 2],
    /// Where a frame may flip the player or move them otherwise than by their own speed.
    pub disturbed: Rows,
    /// Where a carrier may move the player before their own move, and how far.
    pub carries: Vec<(Box<Rows>, Point)>,
    /// Where each platform may push the player, even into a wall, and how far. They push in this order.
    pub pushes: Vec<(Rect, i32)>,
    /// The barriers that count as walls.
    barriers: Vec<Rect>,
    /// The blocks of the disappearing platforms that are sure to be solid until they fade.
    pub fading_blocks: Vec<Rect>,
    /// How many platforms there are, if each is sure to keep its block.
    firm_platforms: Option<usize>,
    /// For each of the room's things, where it may be touched.
    pub things: Vec<Rect>,
    pub tokens: Vec<(Rect, Destination)>,
    pub prizes: Vec<(Rect, Item)>,
    /// Where the flood cannot follow the player.
    pub unbounded: Vec<Rect>,
    /// For each checkpoint, where it may be touched and where it may put the player.
    pub respawns: Vec<(Rect, Rect)>,
    pub wraps: (Wrapping, Wrapping),
    /// Those of the warp lines, if they alone decide whether the room wraps.
    warp_zones: Vec<WarpZone>,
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

fn is_conveyor(thing: &Thing) -> bool {
    matches!(thing, Thing::Platform { path: Path { motion: Motion::Conveyor(_), .. }, .. })
}

fn is_disappearing(thing: &Thing) -> bool {
    matches!(thing, Thing::DisappearingPlatform { .. })
}

/// The conveyors, barriers and untouched disappearing platforms that are solid whenever the player moves. Blocks are
/// found by their corner, so one is unless another block's corner can come to its own.
fn firm_blocks<'a>(room: &'a Room, sweeps: &'a [Rect]) -> impl Iterator<Item = &'a Thing> + 'a {
    let placed = move || room.things.iter().zip(sweeps).enumerate();
    let is_firm = move |&(index, (thing, &area)): &(usize, (&Thing, &Rect))| {
        let corner = if is_disappearing(thing) { thing.placement().0 } else { area.corner() };
        let may_meet = |(other, (thing, sweep)): (usize, (&Thing, &Rect))| match thing {
            _ if other == index => false,
            Thing::Platform { .. } if !is_conveyor(thing) => sweep.contains(corner),
            _ => *sweep == EVERYWHERE || (sweep.corner() - corner).length_squared() <= 1,
        };
        let is_crumbling = |(at, tile): (Point, Tile)| tile == Tile::Crumbling && (at - corner).length_squared() <= 1;
        let may_be_firm = ((is_conveyor(thing) || is_disappearing(thing)) && corner != Point::default())
            || (matches!(thing, Thing::Barrier { .. }) && !area.is_empty());
        may_be_firm && area == thing.area() && !placed().any(may_meet) && !room.placed_tiles().any(is_crumbling)
    };
    placed().filter(is_firm).map(|(_, (thing, _))| thing)
}

/// An area as it is seen from the height `top`. A very tall one stands for any height.
pub(crate) fn raised(area: Rect, top: i32) -> Rect {
    if area.h >= EVERYWHERE.h && top != 0 {
        Rect { x: area.x, w: area.w, ..EVERYWHERE }
    } else {
        area.moved(Point::new(0, -top))
    }
}

pub(super) fn touching(area: Rect) -> Rect {
    area.grown(0, 1).offsets_touching(PLAYER_BOX)
}

/// A token acts a frame after the touch, and is not modelled if the player leaves the room on that frame. This says
/// that none who touches one in this area can.
pub(crate) fn holds_a_warp(area: Rect) -> bool {
    let later = area.grown(TOP_SPEED.x, TOP_SPEED.y);
    IN_ROOM.intersection(later) == later
}

/// The room that a token leads to, before the map wraps, and where in it the player may land.
pub(crate) fn landing(to: Destination) -> Option<(RoomPos, Rect)> {
    match to {
        Destination::Point(room, at) => Some((room, Rect::sized(at, 1, 1))),
        Destination::Column(room, x) => Some((room, Rect { x, w: 1, ..EVERYWHERE })),
        Destination::Row(room, y) => Some((room, Rect { y, h: 1, ..EVERYWHERE })),
        Destination::Unknown => None,
    }
}

impl Layout {
    pub fn new(tables: &Tables, position: RoomPos, progress: &Progress, scripts: Scripts) -> Self {
        let (loaded, index) = (&*tables.loaded, tables.loaded.stage_for(position, progress));
        let (room, stage) = (loaded.room(index), loaded.stage(index));
        let varies = scripts == Scripts::ChangedBlocksAndWrap || stage.has_warp_lines;
        let wrapping = |wraps: bool| Wrapping { may: wraps || varies, may_not: !wraps || varies };
        let way = progress.wrap_on_entry(&loaded.level, position, loaded.physics);
        let (wraps_x, wraps_y) = way.map_or((room.wraps_x, room.wraps_y), |way| (way & 1 != 0, way & 2 != 0));
        Self::of(tables, index, (wrapping(wraps_x), wrapping(wraps_y)), scripts, 0)
    }

    /// The part of a tower from the height `top` down, which its rows and areas count from.
    pub fn of_tower(tables: &Tables, stage: StageId, top: i32) -> Self {
        let never = Wrapping { may: false, may_not: true };
        Self { may_be_in_a_block: true, ..Self::of(tables, stage, (never, never), Scripts::ChangedBlocks, top) }
    }

    fn of(tables: &Tables, index: StageId, wraps: (Wrapping, Wrapping), scripts: Scripts, top: i32) -> Self {
        let loaded = &*tables.loaded;
        let (room, stage) = (loaded.room(index), loaded.stage(index));
        let (mut lines, is_flush) = (Vec::new(), loaded.physics.has(Switch::FlushSpawns));
        let (mut blocks, mut platforms, mut carriers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut tokens, mut prizes, mut unbounded, mut respawns) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let sweep = |thing| raised(sweep(room, thing, loaded.influence(thing), wraps.0.may || wraps.1.may), top);
        let sweeps: Vec<Rect> = room.things.iter().map(sweep).collect();
        for (thing, &area) in room.things.iter().zip(&sweeps) {
            let influence = loaded.influence(thing);
            match influence {
                // The flood's player survives all but spikes.
                Influence::Nothing | Influence::Harm | Influence::Wrap | Influence::Note => {}
                // A line acts on a move that only passes over it.
                Influence::Flip => lines.push(touching(area).grown(TOP_SPEED.x + 2, TOP_SPEED.y + 4)),
                Influence::SavePoint => respawns.push((touching(area), EVERYWHERE)),
                Influence::Wall | Influence::Obstacle => blocks.push(area),
                Influence::Platform(path) => {
                    platforms.push((area, path.speed.abs()));
                    carriers.extend(is_carrier(path.motion).then_some((area, path.speed.abs())));
                    unbounded.extend(
                        (is_carrier(path.motion) && path.speed.abs() > FASTEST_CARRY).then_some(touching(area)),
                    );
                }
                Influence::Warp(to) if landing(to).is_some_and(|(_, area)| !area.overlaps(COVERED)) => {
                    unbounded.push(touching(area))
                }
                Influence::Warp(to) => tokens.push((touching(area), to)),
                Influence::Checkpoint(mount) => {
                    prizes.push((touching(area), Item::Checkpoint));
                    let at =
                        mount.filter(|_| area == thing.area()).map(|it| it.respawn(thing.placement().0, is_flush).0);
                    respawns.push((touching(area), at.map_or(EVERYWHERE, |at| Rect::sized(at, 1, 1))));
                }
                Influence::Anything => unbounded.push(touching(area)),
            }
            prizes.extend(matches!(thing, Thing::Trinket { .. }).then_some((touching(area), Item::Trinket)));
        }
        let obstacles = room.placed_tiles().filter(|(_, tile)| tile.influence() == Influence::Obstacle);
        blocks.extend(obstacles.map(|(at, _)| raised(Rect::sized(at, TILE, TILE), top)));
        let has_disappearing = room.things.iter().any(is_disappearing);
        let tracks = || platforms.iter().map(|(area, _)| *area);
        // A platform loses its block by wrapping or by passing 0,0, or to one that comes back after a death.
        let may_lose_blocks = has_disappearing || wraps.0.may || wraps.1.may || scripts != Scripts::Nothing;
        let has_firm_platforms = !may_lose_blocks && !tracks().any(|area| area.contains(Point::default()));
        let firm = firm_blocks(room, &sweeps).filter(|thing| is_conveyor(thing) || scripts == Scripts::Nothing);
        let (fading, firm): (Vec<&Thing>, Vec<&Thing>) = firm.partition(|thing| is_disappearing(thing));
        let barriers = firm.iter().filter(|thing| matches!(thing, Thing::Barrier { .. })).map(|thing| thing.area());
        let barriers: Vec<Rect> = barriers.collect();
        let may_go = blocks.iter().copied().filter(|block| !barriers.contains(block));
        let may_lose_spikes = may_go.chain(tracks()).any(|block| block.contains(Point::default()));
        let (plain, prized) = (tables.terrain(index, false, top), tables.terrain(index, has_disappearing, top));

        // Where any platform moves vertically, every platform that is at rest pushes too.
        let reach = |speed: i32| TOP_SPEED.y.max(if has_firm_platforms { speed + PLAYER_BOX.y } else { PUSH });
        let pushing = platforms.iter().rev().filter(|_| stage.has_vertical_platforms);
        let pushes: Vec<_> = pushing.map(|&(area, speed)| (touching(area), reach(speed))).collect();
        let pushed_at =
            |x: i32| pushes.iter().filter(|(zone, _)| (zone.x..zone.right()).contains(&x)).map(|it| it.1).sum();
        let pushed: i32 = pushes.iter().map(|(zone, _)| pushed_at(zone.x)).max().unwrap_or(0);
        let fastest = carriers.iter().map(|(_, speed)| *speed).max().unwrap_or(0).min(FASTEST_CARRY);
        let carry =
            (Box::new(rows_of(carriers.iter().map(|(area, _)| touching(*area)))), TOP_SPEED.y + UNSTICK + pushed);
        let carry = Some(carry).filter(|(zone, _)| filled(zone).next().is_some());

        let inside = |area: Rect| area.offsets_touching(PLAYER_BOX);
        let firm = rows_of(firm.iter().map(|thing| inside(thing.area())));
        let (in_blocks, in_tracks) = (rows_of(blocks.iter().copied().map(inside)), rows_of(tracks().map(inside)));
        let in_still: Rows =
            std::array::from_fn(|row| plain.walls[row] | prized.walls[row] | firm[row] | in_blocks[row]);
        let in_any: Rows = std::array::from_fn(|row| in_still[row] | in_tracks[row]);
        // A moving platform that keeps its block gives it up to whoever is inside it, who is then not stuck.
        let conveyors = room.things.iter().zip(&sweeps).filter(|(thing, _)| is_conveyor(thing));
        let in_conveyors = rows_of(conveyors.map(|(_, area)| inside(*area)));
        let maybe_stuck =
            if has_firm_platforms { std::array::from_fn(|row| in_still[row] | in_conveyors[row]) } else { in_any };
        let beside =
            |dy: isize| std::array::from_fn(|row| in_any.get(row.wrapping_add_signed(dy)).copied().unwrap_or_default());
        let near_things = rows_of(lines.into_iter().chain(tracks().map(touching)));
        let (free, mut may_give_way): (Rows, _) =
            (std::array::from_fn(|row| !(plain.walls[row] & prized.walls[row] | firm[row])), None);
        add(&mut may_give_way, &maybe_stuck, |row| free[row]);
        let has_zones = !loaded.physics.has(Switch::LegacyWarpLines);
        let warp_lines = room.things.iter().filter(|thing| has_zones && matches!(thing, Thing::WarpLine(_)));
        Self {
            free,
            may_give_way,
            maybe_stuck,
            contact: [beside(1), beside(-1)],
            disturbed: std::array::from_fn(|row| in_any[row] | near_things[row]),
            spikes: if may_lose_spikes { NO_ROWS } else { plain.spikes },
            carries: carry.into_iter().map(|(zone, fall)| (zone, Point::new(fastest, fall))).collect(),
            may_be_in_a_block: !platforms.is_empty(),
            pushes,
            barriers,
            fading_blocks: fading.iter().map(|thing| block_under(thing.placement().0)).collect(),
            firm_platforms: has_firm_platforms.then_some(platforms.len()),
            things: sweeps.iter().copied().map(touching).collect(),
            tokens,
            prizes,
            unbounded,
            respawns,
            wraps,
            warp_zones: warp_lines.map(|line| WarpZone::of(raised(line.area(), top))).collect(),
            stage: index,
        }
    }

    /// The positions at a height for which the room may not wrap and those for which it may, across and then down.
    /// `heading` is the sign of the player's speed down, or 0 if that is not known.
    pub fn wrapping_at(&self, y: i32, heading: i8) -> [[XSet; 2]; 2] {
        if self.warp_zones.is_empty() {
            let all_or_none = |is_all| if is_all { XSet::ALL } else { XSet::EMPTY };
            return [self.wraps.0, self.wraps.1].map(|it| [it.may_not, it.may].map(all_or_none));
        }
        let mut wrapping = [[XSet::ALL, XSet::EMPTY]; 2];
        for &WarpZone { area, heading: wanted } in &self.warp_zones {
            let [may_not, may] = &mut wrapping[usize::from(wanted != 0)];
            if wanted == 0 || wanted == heading {
                *may_not &= !row_of(&[area], y);
            }
            // The position before the move counts too, and that may be any distance away.
            let (rows, columns) = (Rect { x: EVERYWHERE.x, w: EVERYWHERE.w, ..area }, Rect { y, h: 1, ..area });
            *may |= row_of(&[if wanted == 0 { rows } else { columns }], y);
        }
        wrapping
    }

    /// The positions at a height from which the coming frame may carry the player, perhaps after a push.
    pub fn may_carry(&self, y: i32) -> XSet {
        let Some((zone, _)) = self.carries.first() else { return XSet::EMPTY };
        let pushes = self.pushes.iter().filter(|(zone, _)| (zone.y..zone.bottom()).contains(&y));
        pushes.fold(zone[row_at(y)], |all, (zone, _)| all | XSet::span(zone.x..zone.right()))
    }

    /// Where a frame can end on which the player touches something from `area`. It may still lift them or wrap them.
    pub fn after_a_touch(&self, area: Rect) -> Rect {
        let lifted = area.grown(0, UNSTICK);
        let may_wrap = (self.wraps.0.may || self.wraps.1.may) && CLEAR_OF_WRAPS.intersection(lifted) != lifted;
        if may_wrap { EVERYWHERE } else { lifted }
    }

    /// How far a player can come into the room above or below.
    pub fn exit_depth(&self) -> EntryDepth {
        if self.pushes.is_empty() && self.carries.is_empty() { EntryDepth::ByAFall } else { EntryDepth::ByAPlatform }
    }

    /// A carry repeats the last vertical move. Just after a wrap, an exit or a token, that was a room away. A backward
    /// flood cannot tell who has just arrived, so it allows for that wherever anyone can have.
    pub fn allow_for_arrivals(&mut self, entry: EntryDepth) {
        let Some((zone, reach)) = self.carries.first() else { return };
        let entry = if self.wraps.1.may { entry.max(EntryDepth::ByAPlatform) } else { entry };
        let pushed = reach.y - TOP_SPEED.y - UNSTICK;
        let inland = rows_of([IN_ROOM.grown(ROOM_HEIGHT, -(entry as i32) - pushed)]);
        let zone: Box<Rows> = Box::new(std::array::from_fn(|row| zone[row] & !inland[row]));
        if filled(&zone).next().is_some() {
            self.carries.push((zone, Point::new(reach.x, 2 * ROOM_HEIGHT)));
        }
    }

    /// Follows the player past text, which only holds them still: a trinket's, and that of a trigger which
    /// [only talks](LoadedLevel::only_talks). Any other trigger then counts as the goal.
    pub fn follow_past_text(&mut self, loaded: &LoadedLevel) {
        for (thing, &area) in loaded.room(self.stage).things.iter().zip(&self.things) {
            // The edges act on one who is held still too. That is a move any way, if it starts from here.
            let held = self.after_a_touch(area);
            let is_followed = match thing {
                Thing::Trinket { .. } if held != EVERYWHERE && self.tokens.is_empty() => {
                    filled(&rows_of([held])).for_each(|(row, zone)| self.disturbed[row] |= zone);
                    true
                }
                Thing::Trigger { effect, .. } => loaded.only_talks(effect).is_some(),
                _ => continue,
            };
            if !is_followed {
                self.unbounded.push(area);
            } else if loaded.influence(thing) == Influence::Anything {
                self.unbounded.iter().position(|&it| it == area).map(|own| self.unbounded.remove(own));
            }
        }
    }

    /// Whether a world in this room wraps as the layout allows, and has the blocks that it counts on. A script may have
    /// changed either.
    pub fn fits(&self, World { scene, entities, blocks, .. }: &World) -> bool {
        let allows = |wrapping: Wrapping, wraps: bool| if wraps { wrapping.may } else { wrapping.may_not };
        let corners = entities.iter().filter(|it| matches!(it.state, EntityState::Platform(_))).map(|it| it.at);
        allows(self.wraps.0, scene.wraps_x)
            && allows(self.wraps.1, scene.wraps_y)
            && self.barriers.iter().all(|barrier| blocks.solids().any(|solid| solid == *barrier))
            && self
                .firm_platforms
                .is_none_or(|count| corners.clone().count() == count && blocks.has_one_at_each(corners))
    }
}
