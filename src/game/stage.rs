//! A room's fixed data, prepared for play.

use super::blocks::{BlockList, Purpose};
use super::movers::{Mover, confine};
use super::physics::Physics;
use super::terrain::{Heading, OneWays, Spikes, Walls};
use super::world::{Entity, EntityState, Footing, Tripwire};
use crate::base::geometry::{Point, ROOM_WIDTH, Rect, TILE};
use crate::game::level::room::{COLUMNS, Room, Tile, Tileset};
use crate::game::level::thing::{Axis, Direction, Enemy, Motion, PLATFORM_HEIGHT, PLATFORM_WIDTH, Path, Thing};

/// The tile that a death turns solid in Prize for the Reckless.
const PRIZE_TILE: (usize, usize) = (18, 9);
const CRUMBLING_BOX: Rect = Rect::new(0, -1, TILE, TILE + 2);
/// The sizes of 2.2's fixed lists, less the player. Past them it writes outside its memory.
const MOST_ENTITIES: usize = 199;
const MOST_BLOCKS: usize = 499;

/// What never changes about one entity.
#[derive(Debug, Clone)]
pub(crate) struct Role {
    /// Its index among the room's things. A crumbling tile has none.
    pub thing: Option<u16>,
    pub hitbox: Rect,
    pub path: Path,
    pub enemy: Option<Enemy>,
    /// The role of what it emits.
    pub emits: Option<u16>,
    /// The positions at which a bouncing enemy meets no tile and no bound. Empty for anything else.
    pub lane: Rect,
}

impl Role {
    fn still(thing: Option<u16>, hitbox: Rect) -> Self {
        Self { thing, hitbox, path: Path::STILL, enemy: None, emits: None, lane: Rect::default() }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Stage {
    /// Without and with the prize tile.
    walls: [Walls; 2],
    pub one_ways: Option<Box<OneWays>>,
    pub spikes: Spikes,
    pub roles: Vec<Role>,
    /// Holds every role's hitbox.
    pub widest_hitbox: Rect,
    /// The entities and blocks of a room that has just loaded.
    pub entities: Vec<Entity>,
    pub blocks: BlockList,
    pub has_vertical_platforms: bool,
    /// Horizontal platforms or conveyors.
    pub has_carriers: bool,
    pub has_warp_lines: bool,
    pub overflows_2_2: bool,
}

pub(super) fn block_under(at: Point) -> Rect {
    Rect::sized(at, PLATFORM_WIDTH, PLATFORM_HEIGHT)
}

/// Whether a platform with this motion carries the player sideways.
pub(crate) fn is_carrier(motion: Motion) -> bool {
    !matches!(motion, Motion::Still | Motion::Bounce(Direction::Up | Direction::Down))
}

impl Stage {
    pub fn new(room: &Room, physics: Physics) -> Self {
        let hazards: Vec<Rect> =
            room.things.iter().filter(|thing| matches!(thing, Thing::Hazard { .. })).map(Thing::area).collect();
        let tile_blocks = room.tiles.iter().filter(|tile| !matches!(tile, Tile::Empty | Tile::Wall)).count();
        let carries = || {
            room.things.iter().filter_map(|thing| {
                if let Thing::Platform { path, .. } = thing { Some(is_carrier(path.motion)) } else { None }
            })
        };
        let mut stage = Self {
            walls: [false, true].map(|has_prize_tile| walls(room, has_prize_tile)),
            one_ways: OneWays::of(room),
            spikes: Spikes::new(room, hazards),
            roles: Vec::new(),
            widest_hitbox: Rect::new(0, 0, 1, 1),
            entities: Vec::new(),
            blocks: BlockList::default(),
            has_vertical_platforms: carries().any(|carries| !carries),
            has_carriers: carries().any(|carries| carries),
            has_warp_lines: room.things.iter().any(|thing| matches!(thing, Thing::WarpLine(_))),
            overflows_2_2: false,
        };
        for (index, thing) in (0..).zip(&room.things) {
            stage.add(index, thing, physics);
        }
        stage.overflows_2_2 =
            tile_blocks + stage.blocks.solids().count() + stage.blocks.triggers().count() > MOST_BLOCKS;
        for (at, _) in room.placed_tiles().filter(|(_, tile)| *tile == Tile::Crumbling) {
            stage.blocks.create(Rect::sized(at, TILE, TILE), Purpose::Solid, physics);
            let role = stage.add_role(Role::still(None, CRUMBLING_BOX));
            stage.entities.push(Entity { at, role, state: EntityState::CrumblingTile(Footing::Solid) });
        }
        stage.overflows_2_2 |= stage.entities.len() > MOST_ENTITIES;
        stage
    }

    fn add_role(&mut self, role: Role) -> u16 {
        self.widest_hitbox = self.widest_hitbox.union(role.hitbox);
        self.roles.push(role);
        (self.roles.len() - 1) as u16
    }

    fn enemy_role(&mut self, index: u16, enemy: &Enemy) -> Role {
        let emits = enemy.emits.as_ref().map(|emits| {
            let role = self.enemy_role(index, &emits.enemy);
            self.add_role(role)
        });
        let lane = self.lane(enemy);
        Role { thing: Some(index), hitbox: enemy.hitbox, path: enemy.path, enemy: Some(enemy.clone()), emits, lane }
    }

    /// The unbroken stretch of free positions around where the enemy starts.
    fn lane(&self, enemy: &Enemy) -> Rect {
        let (Motion::Bounce(way), None) = (enemy.path.motion, &enemy.emits) else { return Rect::default() };
        let is_free = |at: &Point| {
            let area = enemy.hitbox.moved(*at);
            !confine(&mut { *at }, enemy.hitbox, enemy.path.bounds)
                && !self.walls.iter().any(|walls| walls.touch(area))
                && !self.one_ways.as_ref().is_some_and(|tiles| tiles.stop(area, Heading::default()))
        };
        let end = |sign: i32| {
            let along = |by| if way.axis() == Axis::Horizontal { Point::new(by, 0) } else { Point::new(0, by) };
            (0..ROOM_WIDTH).map(|by| enemy.at + along(sign * by)).take_while(is_free).last()
        };
        end(-1).zip(end(1)).map_or(Rect::default(), |(from, to)| Rect::spanning(from.x, from.y, to.x + 1, to.y + 1))
    }

    fn add(&mut self, index: u16, thing: &Thing, physics: Physics) {
        let (at, hitbox) = thing.placement();
        let mut role = Role::still(Some(index), hitbox);
        let state = match thing {
            Thing::Enemy(enemy) => {
                role = self.enemy_role(index, enemy);
                EntityState::Enemy(Mover::new(enemy.cell))
            }
            Thing::Platform { path, .. } => {
                role.path = *path;
                // A long conveyor's block reaches its full length only on its first update.
                self.blocks.create(block_under(at), Purpose::Solid, physics);
                EntityState::Platform(Mover::new(0))
            }
            Thing::DisappearingPlatform { .. } => {
                self.blocks.create(block_under(at), Purpose::Solid, physics);
                EntityState::DisappearingPlatform(Footing::Solid)
            }
            Thing::Checkpoint { .. } | Thing::WarpToken { .. } | Thing::Trinket { .. } | Thing::Teleporter { .. } => {
                EntityState::Item { touched: false }
            }
            Thing::Crewmate { .. } => EntityState::Crewmate { touched: false, speed: 0, is_pulled: false },
            Thing::GravityLine(line) if line.axis == Axis::Horizontal => EntityState::HorizontalLine { cooldown: 0 },
            Thing::GravityLine(_) => EntityState::VerticalLine(Tripwire::Armed),
            Thing::WarpLine(_) => EntityState::WarpLine { crossed: false, active: false, delay: 0 },
            Thing::Trigger { area, .. } => return self.blocks.create(*area, Purpose::Trigger(index), physics),
            Thing::Barrier { area } if !area.is_empty() => return self.blocks.create(*area, Purpose::Solid, physics),
            Thing::Barrier { .. } | Thing::Hazard { .. } => return,
        };
        let role = self.add_role(role);
        self.entities.push(Entity { at, role, state });
    }

    #[inline]
    pub fn walls(&self, has_prize_tile: bool) -> &Walls {
        &self.walls[usize::from(has_prize_tile)]
    }

    #[inline]
    pub fn role(&self, entity: &Entity) -> &Role {
        &self.roles[usize::from(entity.role)]
    }

    /// An entity's box in the room.
    #[inline]
    pub fn area(&self, entity: &Entity) -> Rect {
        self.role(entity).hitbox.moved(entity.at)
    }
}

fn walls(room: &Room, has_prize_tile: bool) -> Walls {
    let mut solid: Vec<bool> = room.tiles.iter().map(|&tile| tile == Tile::Wall).collect();
    for thing in &room.things {
        let (at, tiles) = match thing {
            Thing::Platform { at, width, path: Path { motion: Motion::Conveyor(_), .. } } => (at, width / TILE),
            Thing::Enemy(Enemy { at, path: Path { motion: Motion::Conveyor(_), .. }, .. }) => {
                (at, PLATFORM_WIDTH / TILE)
            }
            _ => continue,
        };
        let under = Rect::new(at.x / TILE, at.y / TILE, tiles, 1).intersection(Rect::new(
            0,
            0,
            COLUMNS as i32,
            room.rows() as i32,
        ));
        // The game writes tile 1 there, which is no wall in the tower's tileset.
        under
            .points()
            .for_each(|tile| solid[tile.y as usize * COLUMNS + tile.x as usize] = room.tileset != Tileset::Tower);
    }
    if has_prize_tile {
        // It writes tile 59, which is a wall in the station's tileset alone.
        solid[PRIZE_TILE.1 * COLUMNS + PRIZE_TILE.0] = room.tileset == Tileset::Station;
    }
    Walls::new(room.rows(), |column, row| solid[row * COLUMNS + column])
}
