//! One step of a world's timeline: what it does on a frame in which the player touches only tiles, blocks and enemies.
//!
//! Each step is computed from the world as it really is, and a player who comes near anything else is simulated in
//! full. So an enemy that bounces off a block which the player has removed is simply on another timeline.

use std::sync::Arc;

use super::context::Context;
use super::problem::{Item, Leg};
use super::tables::{HitTable, Look};
use super::xset::XSet;
use crate::base::geometry::{PLAYER_BOX, Point, Rect, TILE};
use crate::game::LoadedLevel;
use crate::game::body::TOP_SPEED;
use crate::game::edges::{CLEAR_OF_WARP_LINES, CLEAR_OF_WRAPS, IN_ROOM};
use crate::game::frame::Hooks;
use crate::game::influence::{Influence, Pending};
use crate::game::keys::Keys;
use crate::game::level::room::Tile;
use crate::game::level::thing::Thing;
use crate::game::physics::Switch;
use crate::game::player::{DEATH_FRAMES, Player};
use crate::game::story::screen::Fade;
use crate::game::terrain::{Spikes, Walls};
use crate::game::world::{EntityState, Footing, World};
use crate::pixel::collide::Collider;
use crate::pixel::collide::footprint::Body;

#[derive(Debug)]
pub(crate) struct Timeline {
    /// The positions that the frame leaves as they are: no wrap, no warp line and no exit.
    pub clear_of_edges: Rect,
    /// The positions that touch anything but tiles, blocks and enemies, or that a line may notice.
    pub near_things: Vec<Rect>,
    /// The positions from which a platform pushes.
    pub pushed: Vec<Rect>,
    /// In a room with carriers, the positions inside each block and its speed. Only the first beside a player counts.
    pub carriers: Vec<(Rect, Option<i32>)>,
    /// The positions inside a block as footing is judged, and then as the player moves.
    pub blocks: [Vec<Rect>; 2],
    pub has_spikes: bool,
    /// The enemies as they stand when touches are tested.
    enemies: Vec<(Point, Arc<HitTable>)>,
}

#[derive(Default)]
struct IdleFrame {
    at_contact: Option<World>,
    pushed: Vec<Rect>,
    carriers: Vec<(Rect, Option<i32>)>,
}

impl Hooks for IdleFrame {
    fn note_push(&mut self, area: Rect) {
        self.pushed.push(area.offsets_touching(PLAYER_BOX));
    }

    fn note_carry(&mut self, block: Rect, speed: Option<i32>) {
        self.carriers.push((block.offsets_touching(PLAYER_BOX), speed));
    }

    fn before_contact(&mut self, world: &World, _: &Player, _: u16) {
        self.at_contact = Some(world.clone());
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
        let (stage, mut next, mut idle) = (loaded.stage(world.scene.stage), world.clone(), IdleFrame::default());
        loaded.idle(&mut next, Point::default(), &mut idle);
        let IdleFrame { at_contact: Some(at_contact), mut pushed, mut carriers } = idle else { return None };

        let clear_of_edges = match stage.tower {
            Some(tower) => world.scene.camera.clear_of_edges(tower),
            None if stage.has_warp_lines => CLEAR_OF_WARP_LINES,
            None if next.scene.wraps_x || next.scene.wraps_y => CLEAR_OF_WRAPS,
            None => IN_ROOM,
        };
        let inside = |block: Rect| block.offsets_touching(PLAYER_BOX);
        let mut blocks = [world, &at_contact].map(|world| world.blocks.solids().map(inside).collect::<Vec<_>>());
        // A block that comes or goes between the carry and the move leaves the carry to the simulator.
        if !carriers.iter().map(|(block, _)| block).eq(&blocks[1]) {
            pushed.extend(carriers.drain(..).map(|(block, _)| block.grown(0, 1)));
        }
        blocks[1].sort_unstable_by_key(|block| (block.y, block.x));
        let mut near_things = positions_that_act(loaded, [world, &at_contact], &blocks[1], acts);
        if stage.one_ways.is_some() {
            let tiles =
                loaded.room(world.scene.stage).placed_tiles().filter(|(_, tile)| matches!(tile, Tile::OneWay(_)));
            near_things.extend(tiles.map(|(at, _)| inside(Rect::sized(at, TILE, TILE).grown(0, 1))));
        }
        let (has_spikes, enemies) = (!next.blocks.is_wiped, Vec::new());
        let timeline = Self { clear_of_edges, near_things, pushed, carriers, blocks, has_spikes, enemies };
        Some((timeline, at_contact, next))
    }

    pub fn bytes(&self) -> usize {
        let areas = self.near_things.len() + self.pushed.len() + 4 * self.blocks[1].len();
        areas * size_of::<Rect>() + size_of_val(&self.enemies[..])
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

/// Plays real frames for the players of one world who touch only tiles, blocks and enemies. Those all leave the world the same.
pub(crate) struct OpenSpace<'a> {
    timeline: Timeline,
    /// For each enemy that can kill, the positions that touch its box, where it is, and its body.
    enemies: Vec<(Rect, Point, Body)>,
    collider: &'a Collider,
    walls: &'a Walls,
    spikes: &'a Spikes,
    tower_spikes: Option<&'a Walls>,
}

/// What all the frames from one state share.
#[derive(Clone, Copy)]
pub(crate) struct Beside {
    floor: bool,
    ceiling: bool,
    /// A range that holds each enemy within one move.
    enemies: (usize, usize),
}

impl<'a> OpenSpace<'a> {
    /// `None` if the coming frame may read or change a player wherever they are.
    pub fn of(loaded: &'a LoadedLevel, world: &World) -> Option<Self> {
        let (progress, stage) = (&world.progress, loaded.stage(world.scene.stage));
        let is_only_timed = progress.trial.is_none_or(|trial| trial.countdown == 0 && trial.par_in != Some(0));
        let is_plain = is_only_timed && progress.cutscene.push == 0 && world.crew.is_empty() && !world.scene.has_ghosts;
        let only_scrolls = world.is_only_scrolling() && progress.cutscene.fade == Fade::Clear;
        let pending = if only_scrolls { loaded.pending_in_the_room(world) } else { loaded.pending(world) };
        (is_plain && pending <= Pending::Clock).then_some(())?;
        let (timeline, at_contact, _) = Timeline::new(loaded, world, |thing| !matches!(thing, Thing::Enemy(_)))?;
        let lethal = loaded.enemies(&at_contact).filter(|(enemy, ..)| !enemy.harmless);
        let bodies = lethal.map(|(enemy, at, cell)| (enemy.body(cell), at));
        let enemies = bodies.map(|(body, at)| (body.hitbox.moved(at).offsets_touching(PLAYER_BOX), at, body)).collect();
        let (collider, walls) = (loaded.collider_in(world), stage.walls(world.scene.has_prize_tile));
        Some(Self {
            timeline,
            enemies,
            collider,
            walls,
            spikes: &stage.spikes,
            tower_spikes: stage.tower_spikes.as_ref(),
        })
    }

    /// Whether a player there is inside something, as footing is judged or as they move.
    #[inline]
    fn is_blocked(&self, at: Point, is_moving: bool) -> bool {
        self.walls.touch(PLAYER_BOX.moved(at))
            || self.timeline.blocks[usize::from(is_moving)].iter().any(|block| block.contains(at))
    }

    /// What is beside a player. `None` if they are stuck or pushed.
    #[inline]
    pub fn beside(&self, player: &Player) -> Option<Beside> {
        let is_pushed = self.timeline.pushed.iter().any(|area| area.contains(player.at));
        let is_plain = !player.is_dead() && player.reviving == 0 && player.last_heading_right.is_some();
        (is_plain && !is_pushed && !self.is_blocked(player.at, true)).then_some(())?;
        let [floor, ceiling] = [1, -1].map(|dy| self.is_blocked(player.at + Point::new(0, dy), false));
        let reach = Rect::sized(player.at, 1, 1).grown(TOP_SPEED.x, TOP_SPEED.y);
        let is_far = |(area, ..): &(Rect, _, _)| self.timeline.carriers.is_empty() && !area.overlaps(reach);
        let first = self.enemies.iter().take_while(|it| is_far(it)).count();
        let last = self.enemies.len() - self.enemies[first..].iter().rev().take_while(|it| is_far(it)).count();
        Some(Beside { floor, ceiling, enemies: (first, last) })
    }

    /// Plays a frame, given what is [`Self::beside`] the player, and returns their cell. `None` if it takes the whole
    /// simulator. The player is then left half moved, and one who dies may differ from the real one in all but being dead.
    #[inline(always)]
    pub fn play(&self, player: &mut Player, Beside { floor, ceiling, enemies }: Beside, keys: Keys) -> Option<u16> {
        (keys.without(Keys::LEFT | Keys::RIGHT | Keys::FLIP) == Keys::NONE).then_some(())?;
        let push = player.press(keys);
        player.note_contact(floor, ceiling);
        let cell = player.animate();
        // It holds every position that is tried, since a one-way tile may have stopped the move to any.
        let (mut way, is_blocked) = (Rect::sized(player.at, 1, 1), |at, _| self.is_blocked(at, true));
        let beside =
            |dy| self.timeline.carriers.iter().find(|(block, _)| block.contains(player.at + Point::new(0, dy)));
        if let Some(speed) = [1, -1].into_iter().find_map(|dy| beside(dy)?.1) {
            let x = player.at.x + speed;
            way = way.union(Rect::new(x, player.aim_y, 1, 1)).grown(TOP_SPEED.x, TOP_SPEED.y);
            player.slide_x(x, is_blocked);
            player.slide_y(is_blocked);
        }
        player.accelerate(push);
        let aim = player.aim();
        player.aim_y = aim.y;
        player.slide_x(aim.x, is_blocked);
        player.slide_y(is_blocked);
        player.last_heading_right = Some(player.vx > 0.0);
        way = way.union(Rect::sized(aim, 1, 1));
        let is_near = self.timeline.near_things.iter().any(|thing| thing.overlaps(way));
        (self.timeline.clear_of_edges.contains(player.at) && !is_near).then_some(())?;
        let mut dies = self.timeline.has_spikes && self.spikes.touch(player.area());
        dies |= self.tower_spikes.is_some_and(|spikes| spikes.touch_at_sides(player.area()));
        for (_, at, body) in self.enemies[enemies.0..enemies.1].iter().filter(|(area, ..)| area.contains(player.at)) {
            (self.collider.has_cell(body.cell) && self.collider.has_cell(cell)).then_some(())?;
            dies = dies || body.kills(self.collider, cell, player.at - *at);
        }
        player.dying = if dies { DEATH_FRAMES } else { 0 };
        Some(cell)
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

/// Where things may act on a player who is inside none of the sorted `blocks`, given the world before and at contact.
fn positions_that_act(
    loaded: &LoadedLevel,
    worlds @ [_, at_contact]: [&World; 2],
    blocks: &[Rect],
    acts: impl Fn(&Thing) -> bool,
) -> Vec<Rect> {
    let (stage, things) = (loaded.stage(at_contact.scene.stage), &loaded.room(at_contact.scene.stage).things);
    let triggers = worlds.into_iter().flat_map(|world| world.blocks.triggers().chain(world.blocks.terminals()));
    let triggers = triggers.filter(|(_, thing)| acts(&things[usize::from(*thing)]));
    let mut all: Vec<Rect> = triggers.map(|(area, _)| area.offsets_touching(PLAYER_BOX)).collect();
    for entity in &at_contact.entities {
        let area = stage.area(entity).offsets_touching(PLAYER_BOX);
        match entity.state {
            _ if loaded.thing_of(at_contact.scene.stage, entity).is_some_and(|thing| !acts(thing)) => {}
            EntityState::Gone | EntityState::Ornament | EntityState::Enemy(_) => {}
            EntityState::DisappearingPlatform(footing) | EntityState::CrumblingTile(footing)
                if footing != Footing::Solid => {}
            // Only what sticks out above and below a platform's own block can be touched.
            EntityState::Platform(_) | EntityState::DisappearingPlatform(_) | EntityState::CrumblingTile(_) => {
                let corner = Rect::sized(entity.at, 1, 1).offsets_touching(PLAYER_BOX);
                let own = blocks.binary_search_by_key(&(corner.y, corner.x), |block| (block.y, block.x)).ok();
                let own = own.map(|index| blocks[index]).filter(|own| (own.x, own.w) == (area.x, area.w));
                let (top, bottom) = own.map_or((area.y, area.y), |own| (own.y, own.bottom()));
                let rims = [Rect { h: top - area.y, ..area }, Rect { y: bottom, h: area.bottom() - bottom, ..area }];
                all.extend(rims.into_iter().filter(|rim| !rim.is_empty()));
            }
            EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_) | EntityState::WarpLine { .. } => {
                all.push(area.grown(3, 3))
            }
            EntityState::Item { .. } | EntityState::Crewmate(_) | EntityState::Teleporter(_) => all.push(area),
        }
    }
    all
}
