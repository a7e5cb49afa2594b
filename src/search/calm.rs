//! One step of a world's timeline: what it does on a frame in which the player touches only tiles and enemies.
//!
//! Each step is computed from the world as it really is, and a player who comes near anything else is simulated in
//! full. So an enemy that bounces off a block which the player has removed is simply on another timeline.

use std::sync::{Arc, OnceLock};

use super::Search;
use super::problem::Prize;
use super::worlds::WorldId;
use super::xset::XSet;
use crate::base::geometry::{PLAYER_BOX, Point, Rect, TILE};
use crate::game::edges::{CLEAR_OF_WARP_LINES, IN_ROOM, Wrap};
use crate::game::frame::Hooks;
use crate::game::level::room::Tile;
use crate::game::level::start::Facing;
use crate::game::level::thing::{Effect, Motion, Thing};
use crate::game::movers::Phase;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::world::{Elephant, Entity, EntityState, Tripwire, World};
use crate::pixel::collide::Collider;
use crate::pixel::collide::footprint::{Body, Footprint};
use crate::pixel::sheet::SAD_OFFSET;

/// What is known of the player's sprite: everything but the frame of the walk.
#[derive(Debug, Clone, Copy)]
pub(super) struct Look {
    first_cell: u16,
    is_airborne: bool,
    facing: Facing,
}

impl Look {
    pub fn of(player: &Player, facing: Facing) -> Self {
        Self { first_cell: player.first_cell(), is_airborne: player.is_airborne(), facing }
    }

    pub fn cells(self) -> std::ops::Range<u16> {
        let standing = self.first_cell + if self.facing == Facing::Left { 3 } else { 0 };
        if self.is_airborne { standing + 1..standing + 2 } else { standing..standing + 3 }
    }

    fn index(self) -> usize {
        let bits = [
            self.first_cell >= SAD_OFFSET,
            !self.first_cell.is_multiple_of(12),
            self.is_airborne,
            self.facing == Facing::Left,
        ];
        bits.into_iter().fold(0, |index, bit| index * 2 + usize::from(bit))
    }
}

/// For each look, the offsets from an enemy at which every cell of that look dies.
#[derive(Debug)]
pub(super) struct OffsetTable {
    body: Body,
    by_look: [OnceLock<Footprint>; 16],
}

impl OffsetTable {
    pub fn new(body: Body) -> Self {
        Self { body, by_look: Default::default() }
    }

    fn spans_at(&self, collider: &Collider, look: Look, dy: i32) -> &[Rect] {
        let spans = &self.by_look[look.index()]
            .get_or_init(|| Footprint::new(collider, &look.cells().collect::<Vec<_>>(), self.body))
            .spans;
        let first = spans.partition_point(|span| span.bottom() <= dy);
        &spans[first..first + spans[first..].iter().take_while(|span| span.y <= dy).count()]
    }
}

#[derive(Debug)]
pub(super) struct Calm {
    pub next: WorldId,
    /// The positions that the frame leaves as they are: no wrap, no warp line and no exit.
    pub clear_of_edges: Rect,
    /// The positions that touch, or nearly touch, anything but tiles and enemies.
    pub lively: Vec<Rect>,
    /// The enemies as they stand when touches are tested.
    enemies: Vec<(Point, Arc<OffsetTable>)>,
}

struct AtContact(Option<World>);

impl Hooks for AtContact {
    fn before_contact(&mut self, world: &World, _: &Player, _: u16) {
        self.0 = Some(world.clone());
    }
}

/// Whether the coming frame reads or changes the player wherever they are.
fn reaches_everywhere(search: &Search, world: &World) -> bool {
    let (scene, stage) = (world.scene, search.rules.stage(world.scene.stage));
    let reaches = |entity: &Entity| match entity.state {
        EntityState::Enemy(mover) => mover.phase == Phase::Starting && stage.role(entity).path.motion == Motion::Ambush,
        EntityState::Item { touched } | EntityState::Crewmate { touched, .. } => touched,
        EntityState::VerticalLine(wire) => wire == Tripwire::Tripped,
        EntityState::WarpLine { active, .. } => active,
        _ => false,
    };
    scene.turns_sad.is_some()
        || scene.script.is_some()
        || scene.elephant != Elephant::default()
        || world.entities.iter().any(reaches)
}

impl Calm {
    pub fn of(search: &Search, world: &World) -> Option<Self> {
        if reaches_everywhere(search, world) {
            return None;
        }
        let (rules, stage) = (search.rules, search.rules.stage(world.scene.stage));
        let (mut next, mut at_contact) = (world.clone(), AtContact(None));
        rules.idle(&mut next, Point::default(), &mut at_contact);
        let at_contact = at_contact.0?;

        let mut clear_of_edges = IN_ROOM;
        if next.scene.wraps_x || next.scene.wraps_y {
            clear_of_edges =
                IN_ROOM.intersection(Rect::spanning(Wrap::X.first, Wrap::Y.first, Wrap::X.last + 1, Wrap::Y.last + 1));
        }
        if stage.has_warp_lines {
            clear_of_edges = CLEAR_OF_WARP_LINES;
        }
        let mut lively: Vec<Rect> =
            [world, &at_contact].into_iter().flat_map(|world| lively_areas(search, world)).collect();
        if stage.one_ways.is_some() {
            let tiles =
                rules.room(world.scene.stage).placed_tiles().filter(|(_, tile)| matches!(tile, Tile::OneWay(_)));
            lively.extend(tiles.map(|(at, _)| Rect::sized(at, TILE, TILE).grown(0, 1)));
        }
        lively.sort_unstable_by_key(|area| (area.y, area.x, area.w, area.h));
        lively.dedup();
        let lively: Vec<Rect> = lively.into_iter().map(|area| area.offsets_touching(PLAYER_BOX)).collect();

        let lethal = rules.enemies(&at_contact).filter(|(enemy, ..)| !enemy.harmless);
        let enemies: Vec<_> = lethal.map(|(enemy, at, cell)| (at, search.offset_table(enemy.body(cell)))).collect();
        search.meter.hold(size_of_val(&lively[..]) + size_of_val(&enemies[..]));
        Some(Self { next: search.worlds.intern(&next, &search.meter), clear_of_edges, lively, enemies })
    }

    /// The positions at height `y` where a player with this look dies.
    #[inline]
    pub fn lethal(&self, collider: &Collider, look: Look, y: i32) -> XSet {
        let mut lethal = XSet::EMPTY;
        for (at, table) in &self.enemies {
            let reach = table.body.reach();
            if (reach.y..reach.bottom()).contains(&(y - at.y)) {
                for span in table.spans_at(collider, look, y - at.y) {
                    lethal |= XSet::span(at.x + span.x..at.x + span.right());
                }
            }
        }
        lethal
    }
}

fn lively_areas<'a>(search: &'a Search, world: &'a World) -> impl Iterator<Item = Rect> + 'a {
    let (rules, prize) = (search.rules, search.problem.goal.touching);
    let (stage, things) = (rules.stage(world.scene.stage), &rules.room(world.scene.stage).things);
    let matters = move |thing: &Thing| match thing {
        Thing::Enemy(_) => false,
        Thing::Checkpoint { .. } => rules.keeps_checkpoints || prize == Some(Prize::Checkpoint),
        Thing::Trinket { .. } if prize == Some(Prize::Trinket) => true,
        Thing::Trigger { effect: Effect::Mood { .. }, .. } => true,
        Thing::Trinket { .. } | Thing::Teleporter { .. } | Thing::Trigger { .. } => rules.is_event(thing),
        Thing::WarpLine(_) => rules.physics.has(Switch::LegacyWarpLines),
        _ => true,
    };
    let entities = world.entities.iter().filter(|entity| entity.state != EntityState::Gone).filter_map(move |entity| {
        let role = stage.role(entity);
        // A line reaches a little past its box, and a platform may be felt partway through its frame.
        let margin = 3 + if matches!(role.path.motion, Motion::Conveyor(_)) { 0 } else { role.path.speed.abs() };
        role.thing
            .is_none_or(|thing| matters(&things[usize::from(thing)]))
            .then(|| stage.area(entity).grown(margin, margin))
    });
    let triggers =
        world.blocks.triggers().filter(move |(_, thing)| matters(&things[usize::from(*thing)])).map(|(area, _)| area);
    entities.chain(triggers).chain(world.blocks.solids().map(|block| block.grown(0, 1)))
}
