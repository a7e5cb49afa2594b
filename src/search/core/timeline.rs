//! One step of a world's timeline: what it does on a frame in which the player touches only tiles and enemies.
//!
//! Each step is computed from the world as it really is, and a player who comes near anything else is simulated in
//! full. So an enemy that bounces off a block which the player has removed is simply on another timeline.

use std::sync::Arc;

use super::context::Context;
use super::problem::{Item, Leg};
use super::tables::{HitTable, Look};
use super::xset::XSet;
use crate::base::geometry::{PLAYER_BOX, Point, Rect, TILE};
use crate::game::body::TOP_SPEED;
use crate::game::edges::{CLEAR_OF_WARP_LINES, IN_ROOM, Wrap};
use crate::game::frame::Hooks;
use crate::game::influence::{Influence, Pending};
use crate::game::keys::Keys;
use crate::game::level::room::Tile;
use crate::game::level::thing::{Motion, Thing};
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::terrain::{Spikes, Walls};
use crate::game::world::{EntityState, World};
use crate::game::{LoadedLevel, Step};
use crate::pixel::collide::Collider;

#[derive(Debug)]
pub(crate) struct Timeline {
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
    /// The step of a relaxed world, and the world after it. `None` if the coming frame acts on a player wherever they are.
    pub fn relaxed(context: &Context, world: &World, leg: Leg) -> Option<(Self, World)> {
        let (loaded, problem) = (context.loaded(), &context.problem);
        (loaded.pending(world) == Pending::Nothing).then_some(())?;
        let end = problem.end_of(leg).filter(|end| end.room == world.scene.room);
        let prize = end.and_then(|end| end.touching);
        let (mut timeline, at_contact, next) =
            Self::new(loaded, world, |thing| acts(loaded, thing, prize, problem.allows_deaths))?;
        // A place on the way changes the leg, and one to avoid ends the route. The goal's own area is read off the rows.
        let places = problem.avoid.iter().copied().chain(end.filter(|_| leg < problem.last_leg()));
        timeline
            .near_things
            .extend(places.filter(|place| place.room == world.scene.room).filter_map(|place| place.area));
        timeline.near_things.sort_unstable_by_key(|area| (area.y, area.x, area.w, area.h));
        timeline.near_things.dedup();
        let lethal = loaded.enemies(&at_contact).filter(|(enemy, ..)| !enemy.harmless);
        timeline.enemies = lethal.map(|(enemy, at, cell)| (at, context.tables.hit_table(enemy.body(cell)))).collect();
        Some((timeline, next))
    }

    /// The step with no enemies, the world as touches are tested, and the world after it.
    fn new(loaded: &LoadedLevel, world: &World, acts: impl Fn(&Thing) -> bool + Copy) -> Option<(Self, World, World)> {
        let (stage, mut next, mut at_contact) = (loaded.stage(world.scene.stage), world.clone(), AtContact(None));
        loaded.idle(&mut next, Point::default(), &mut at_contact);
        let at_contact = at_contact.0?;

        let mut clear_of_edges = IN_ROOM;
        if next.scene.wraps_x || next.scene.wraps_y {
            clear_of_edges =
                IN_ROOM.intersection(Rect::spanning(Wrap::X.first, Wrap::Y.first, Wrap::X.last + 1, Wrap::Y.last + 1));
        }
        if stage.has_warp_lines {
            clear_of_edges = CLEAR_OF_WARP_LINES;
        }
        let mut things: Vec<Rect> =
            [world, &at_contact].into_iter().flat_map(|world| areas_that_act(loaded, world, acts)).collect();
        if stage.one_ways.is_some() {
            let tiles =
                loaded.room(world.scene.stage).placed_tiles().filter(|(_, tile)| matches!(tile, Tile::OneWay(_)));
            things.extend(tiles.map(|(at, _)| Rect::sized(at, TILE, TILE).grown(0, 1)));
        }
        let near_things = things.into_iter().map(|area| area.offsets_touching(PLAYER_BOX)).collect();
        Some((
            Self { clear_of_edges, near_things, has_spikes: !next.blocks.is_wiped, enemies: Vec::new() },
            at_contact,
            next,
        ))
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

/// Plays real frames for the players of one world who touch only tiles. Those all leave the world the same.
pub(crate) struct OpenSpace<'a> {
    timeline: Timeline,
    /// The positions that touch an enemy's box.
    near_enemies: Vec<Rect>,
    walls: &'a Walls,
    spikes: &'a Spikes,
}

impl<'a> OpenSpace<'a> {
    /// `None` if the coming frame may read or change a player wherever they are.
    pub fn of(loaded: &'a LoadedLevel, world: &World) -> Option<Self> {
        let (progress, stage) = (&world.progress, loaded.stage(world.scene.stage));
        let is_only_timed = progress.trial.is_none_or(|trial| trial.countdown == 0 && trial.par_in != Some(0));
        let is_plain = is_only_timed && progress.cutscene.push == 0 && world.crew.is_empty() && !world.scene.has_ghosts;
        (is_plain && loaded.pending(world) <= Pending::Clock).then_some(())?;
        let (timeline, at_contact, _) = Timeline::new(loaded, world, |thing| !matches!(thing, Thing::Enemy(_)))?;
        let enemies = at_contact.entities.iter().filter(|entity| matches!(entity.state, EntityState::Enemy(_)));
        let near_enemies = enemies.map(|enemy| stage.area(enemy).offsets_touching(PLAYER_BOX)).collect();
        Some(Self { timeline, near_enemies, walls: stage.walls(world.scene.has_prize_tile), spikes: &stage.spikes })
    }

    /// Whether there is a floor and a ceiling beside a player. `None` if any move may bring them to a thing.
    #[inline]
    pub fn surfaces(&self, player: &Player) -> Option<(bool, bool)> {
        let (area, reach) = (player.area(), Rect::sized(player.at, 1, 1).grown(TOP_SPEED.x, TOP_SPEED.y));
        let is_near = self.timeline.near_things.iter().any(|thing| thing.overlaps(reach));
        let is_free = !is_near && !player.is_dead() && player.reviving == 0 && !self.walls.touch(area);
        is_free.then(|| [1, -1].map(|dy| self.walls.touch(area.moved(Point::new(0, dy)))).into())
    }

    /// The player after a frame, given their [`Self::surfaces`]. `None` if it takes the whole simulator.
    #[inline]
    pub fn play(&self, mut player: Player, (floor, ceiling): (bool, bool), keys: Keys) -> Option<(Player, Step)> {
        (keys.without(Keys::LEFT | Keys::RIGHT | Keys::FLIP) == Keys::NONE).then_some(())?;
        let push = player.press(keys);
        player.note_contact(floor, ceiling);
        let cell = player.animate();
        player.accelerate(push);
        let (aim, is_blocked) = (player.aim(), |at, _| self.walls.touch(PLAYER_BOX.moved(at)));
        player.aim_y = aim.y;
        player.slide_x(aim.x, is_blocked);
        player.slide_y(is_blocked);
        player.last_heading_right = Some(player.vx > 0.0);
        let is_touching =
            self.spikes.touch(player.area()) || self.near_enemies.iter().any(|area| area.holds(player.at));
        (self.timeline.clear_of_edges.contains(player.at) && !is_touching)
            .then(|| (player, Step { cell, ..Step::default() }))
    }
}

/// Whether a thing can change a relaxed route that is on its way to touch `prize`.
fn acts(loaded: &LoadedLevel, thing: &Thing, prize: Option<Item>, may_die: bool) -> bool {
    match loaded.influence(thing) {
        Influence::Nothing => prize == Some(Item::Trinket) && matches!(thing, Thing::Trinket { .. }),
        Influence::Harm => false,
        Influence::Checkpoint(_) => may_die || prize == Some(Item::Checkpoint),
        Influence::Wrap => loaded.physics.has(Switch::LegacyWarpLines),
        Influence::Wall
        | Influence::Obstacle
        | Influence::Platform(_)
        | Influence::Flip
        | Influence::Warp(_)
        | Influence::SavePoint
        | Influence::Note
        | Influence::Anything => true,
    }
}

fn areas_that_act<'a>(
    loaded: &'a LoadedLevel,
    world: &'a World,
    acts: impl Fn(&Thing) -> bool + Copy + 'a,
) -> impl Iterator<Item = Rect> + 'a {
    let (stage, things) = (loaded.stage(world.scene.stage), &loaded.room(world.scene.stage).things);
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
