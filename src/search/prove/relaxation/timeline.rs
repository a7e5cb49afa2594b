//! One step of a world's timeline: what it does on a frame in which the player touches only tiles and enemies.
//!
//! Each step is computed from the world as it really is, and a player who comes near anything else is simulated in
//! full. So an enemy that bounces off a block which the player has removed is simply on another timeline.

use std::sync::Arc;

use crate::base::geometry::{PLAYER_BOX, Point, Rect, TILE};
use crate::game::edges::{CLEAR_OF_WARP_LINES, IN_ROOM, Wrap};
use crate::game::frame::Hooks;
use crate::game::influence::{Influence, Pending};
use crate::game::level::room::Tile;
use crate::game::level::thing::{Motion, Thing};
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::world::{EntityState, World};
use crate::pixel::collide::Collider;
use crate::search::core::context::Context;
use crate::search::core::problem::{Item, Leg};
use crate::search::core::tables::{HitTable, Look};
use crate::search::core::xset::XSet;

#[derive(Debug)]
pub(super) struct Timeline {
    /// The positions that the frame leaves as they are: no wrap, no warp line and no exit.
    pub clear_of_edges: Rect,
    /// The positions that touch, or nearly touch, anything but tiles and enemies.
    pub near_things: Vec<Rect>,
    pub has_spikes: bool,
    /// The enemies as they stand when touches are tested.
    enemies: Vec<(Point, Arc<HitTable>)>,
}

struct AtContact(Option<World>);

impl Hooks for AtContact {
    fn before_contact(&mut self, world: &World, _: &Player, _: u16) {
        self.0 = Some(world.clone());
    }
}

impl Timeline {
    /// The step, and the world after it. `None` if the coming frame acts on a player wherever they are.
    pub fn of(context: &Context, world: &World, leg: Leg) -> Option<(Self, World)> {
        let (rules, problem) = (context.rules(), &context.problem);
        if rules.pending(world) != Pending::Nothing {
            return None;
        }
        let (stage, mut next, mut at_contact) = (rules.stage(world.scene.stage), world.clone(), AtContact(None));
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
        let end = problem.end_of(leg).filter(|end| end.room == world.scene.room);
        let prize = end.and_then(|end| end.touching);
        let mut things: Vec<Rect> =
            [world, &at_contact].into_iter().flat_map(|world| areas_that_act(context, world, prize)).collect();
        if stage.one_ways.is_some() {
            let tiles =
                rules.room(world.scene.stage).placed_tiles().filter(|(_, tile)| matches!(tile, Tile::OneWay(_)));
            things.extend(tiles.map(|(at, _)| Rect::sized(at, TILE, TILE).grown(0, 1)));
        }
        things.sort_unstable_by_key(|area| (area.y, area.x, area.w, area.h));
        things.dedup();
        // A place on the way changes the leg, and one to avoid ends the route. The goal's own area is read off the rows.
        let places = problem.avoid.iter().copied().chain(end.filter(|_| leg < problem.last_leg()));
        let places = places.filter(|place| place.room == world.scene.room).filter_map(|place| place.area);
        let near_things = things.into_iter().map(|area| area.offsets_touching(PLAYER_BOX)).chain(places).collect();

        let lethal = rules.enemies(&at_contact).filter(|(enemy, ..)| !enemy.harmless);
        let enemies = lethal.map(|(enemy, at, cell)| (at, context.tables.hit_table(enemy.body(cell)))).collect();
        Some((Self { clear_of_edges, near_things, has_spikes: !next.blocks.is_wiped, enemies }, next))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.near_things[..]) + size_of_val(&self.enemies[..])
    }

    /// The part of `positions` at height `y` where a player lives, for each of two looks.
    #[inline]
    pub fn survivors(&self, collider: &Collider, looks: [Look; 2], y: i32, mut positions: [XSet; 2]) -> [XSet; 2] {
        for (at, table) in &self.enemies {
            let reach = table.body.reach().moved(*at);
            if (reach.y..reach.bottom()).contains(&y) && (positions[0] | positions[1]).meets(reach.x..reach.right()) {
                for (look, positions) in looks.into_iter().zip(&mut positions) {
                    for span in table.spans_at(collider, look, y - at.y) {
                        positions.remove(at.x + span.x..at.x + span.right());
                    }
                }
            }
        }
        positions
    }
}

fn areas_that_act<'a>(context: &'a Context, world: &'a World, prize: Option<Item>) -> impl Iterator<Item = Rect> + 'a {
    let rules = context.rules();
    let (stage, things) = (rules.stage(world.scene.stage), &rules.room(world.scene.stage).things);
    let acts = move |thing: &Thing| match rules.influence(thing) {
        Influence::Nothing => prize == Some(Item::Trinket) && matches!(thing, Thing::Trinket { .. }),
        Influence::Harm => false,
        // No relaxed route dies, so none needs a checkpoint.
        Influence::Checkpoint(_) => prize == Some(Item::Checkpoint),
        Influence::Wrap => rules.physics.has(Switch::LegacyWarpLines),
        Influence::Wall
        | Influence::Obstacle
        | Influence::Platform(_)
        | Influence::Flip
        | Influence::Warp(_)
        | Influence::SavePoint
        | Influence::Note
        | Influence::Anything => true,
    };
    let entities = world.entities.iter().filter(|entity| entity.state != EntityState::Gone).filter_map(move |entity| {
        let role = stage.role(entity);
        // A line reaches a little past its box, and a platform may be felt partway through its frame.
        let margin = 3 + if matches!(role.path.motion, Motion::Conveyor(_)) { 0 } else { role.path.speed.abs() };
        role.thing
            .is_none_or(|thing| acts(&things[usize::from(thing)]))
            .then(|| stage.area(entity).grown(margin, margin))
    });
    let triggers = world
        .blocks
        .triggers()
        .chain(world.blocks.terminals())
        .filter(move |(_, thing)| acts(&things[usize::from(*thing)]))
        .map(|(area, _)| area);
    entities.chain(triggers).chain(world.blocks.solids().map(|block| block.grown(0, 1)))
}
