//! A room's fixed data, prepared for play.

use super::blocks::{BlockList, Purpose};
use super::crew::Crewmate;
use super::movers::{Mover, confine};
use super::physics::Physics;
use super::terrain::{Heading, OneWays, Spikes, Walls};
use super::world::{Entity, EntityState, Footing, Teleporter, Tripwire};
use crate::base::geometry::{Point, ROOM_WIDTH, Rect, TILE};
use crate::game::level::crew::Friend;
use crate::game::level::room::{COLUMNS, Room, Tile, Tileset, Tower};
use crate::game::level::thing::{Axis, Direction, Effect, Enemy, Motion, PLATFORM_HEIGHT, PLATFORM_WIDTH, Path, Thing};

/// The tile that a death turns solid in Prize for the Reckless.
const PRIZE_TILE: (usize, usize) = (18, 9);
const CRUMBLING_BOX: Rect = Rect::new(0, -1, TILE, TILE + 2);
/// The sizes of 2.2's fixed lists, less the player. Past them it writes outside its memory.
pub(super) const MOST_ENTITIES: usize = 199;
const MOST_BLOCKS: usize = 499;

/// What never changes about one entity.
#[derive(Debug, Clone)]
pub(crate) struct Role {
    /// Its index among the room's things. A crumbling tile has none.
    pub thing: Option<u16>,
    pub hitbox: Rect,
    pub path: Path,
    pub enemy: Option<Enemy>,
    pub is_rescuable: bool,
    /// The role of what it emits.
    pub emits: Option<u16>,
    /// The positions at which a bouncing enemy meets no tile and no bound. Empty for anything else.
    pub lane: Rect,
}

impl Role {
    fn still(thing: Option<u16>, hitbox: Rect) -> Self {
        Self { thing, hitbox, path: Path::STILL, enemy: None, is_rescuable: false, emits: None, lane: Rect::default() }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Stage {
    /// Without and with the prize tile.
    walls: [Walls; 2],
    pub one_ways: Option<Box<OneWays>>,
    pub spikes: Spikes,
    pub tower: Option<Tower>,
    /// A tower's spikes fill their tiles.
    pub tower_spikes: Option<Walls>,
    /// How many things the room has of its own. Any after those were made in play.
    pub own_things: usize,
    /// For each thing, the entity that it starts as, if it is one.
    fresh: Vec<Option<Entity>>,
    /// The room's script boxes, by their places among its things.
    pub script_boxes: Vec<u16>,
    pub roles: Vec<Role>,
    /// Holds every role's hitbox.
    pub widest_hitbox: Rect,
    /// The entities and blocks of a room that has just loaded.
    pub entities: Vec<Entity>,
    pub blocks: BlockList,
    pub crew: Vec<Crewmate>,
    pub has_pickups: bool,
    pub has_vertical_platforms: bool,
    /// Horizontal platforms or conveyors.
    pub has_carriers: bool,
    pub has_warp_lines: bool,
    pub overflows_2_2: bool,
}

pub(crate) fn block_under(at: Point) -> Rect {
    Rect::sized(at, PLATFORM_WIDTH, PLATFORM_HEIGHT)
}

/// Whether a platform with this motion carries the player sideways.
pub(crate) fn is_carrier(motion: Motion) -> bool {
    !matches!(motion, Motion::Still | Motion::Bounce(Direction::Up | Direction::Down) | Motion::Ram(Axis::Vertical))
}

impl Stage {
    pub fn new(room: &Room, physics: Physics) -> Self {
        let hazards: Vec<Rect> =
            room.things.iter().filter(|thing| matches!(thing, Thing::Hazard { .. })).map(Thing::area).collect();
        let tile_blocks = room.tiles.iter().filter(|tile| !matches!(tile, Tile::Empty | Tile::Wall)).count();
        let is_spike = |column: usize, row: usize| room.tiles[row * COLUMNS + column].spike().is_some();
        let plain_walls = walls(room, false);
        let mut stage: Self = Self {
            walls: [plain_walls.clone(), if room.tower.is_some() { plain_walls } else { walls(room, true) }],
            one_ways: OneWays::of(room),
            spikes: Spikes::new(room, hazards),
            tower: room.tower,
            tower_spikes: room.tower.map(|_| Walls::new(room.rows(), is_spike)),
            own_things: room.things.len(),
            fresh: Vec::new(),
            script_boxes: Vec::new(),
            roles: Vec::new(),
            widest_hitbox: Rect::new(0, 0, 1, 1),
            entities: Vec::new(),
            blocks: BlockList::default(),
            crew: Vec::new(),
            has_pickups: false,
            has_vertical_platforms: false,
            has_carriers: false,
            has_warp_lines: false,
            overflows_2_2: false,
        };
        let (mut blocks, mut crew) = (BlockList::default(), Vec::new());
        for (index, thing) in (0..).zip(&room.things) {
            stage.learn(thing);
            stage.entities.extend(stage.place(index, thing, &mut blocks, &mut crew, physics));
        }
        (stage.blocks, stage.crew) = (blocks, crew);
        stage.overflows_2_2 = room.tower.is_none() && tile_blocks + stage.blocks.len() > MOST_BLOCKS;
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
        Role { path: enemy.path, enemy: Some(enemy.clone()), emits, lane, ..Role::still(Some(index), enemy.hitbox) }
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

    /// Prepares the fixed data of the room's next thing.
    pub(super) fn learn(&mut self, thing: &Thing) {
        let ((at, hitbox), index) = (thing.placement(), self.fresh.len() as u16);
        let mut role = Role::still(Some(index), hitbox);
        let state = match thing {
            Thing::Enemy(enemy) => {
                role = self.enemy_role(index, enemy);
                Some(EntityState::Enemy(Mover::new(enemy.cell)))
            }
            Thing::Platform { path, .. } => {
                role.path = *path;
                *if is_carrier(path.motion) { &mut self.has_carriers } else { &mut self.has_vertical_platforms } = true;
                Some(EntityState::Platform(Mover::new(0)))
            }
            Thing::DisappearingPlatform { .. } => Some(EntityState::DisappearingPlatform(Footing::Solid)),
            Thing::CrumblingTile { .. } => Some(EntityState::CrumblingTile(Footing::Solid)),
            Thing::Checkpoint { .. } | Thing::WarpToken { .. } | Thing::GravityToken { .. } | Thing::Trinket { .. } => {
                Some(EntityState::Item { touched: false })
            }
            Thing::Coin { .. } => Some(EntityState::Item { touched: false }),
            Thing::Teleporter { .. } => Some(EntityState::Teleporter(Teleporter::default())),
            Thing::Crewmate { .. } | Thing::Friend(_) | Thing::Companion(_) => Some(EntityState::Crewmate(0)),
            Thing::Ornament { .. } => Some(EntityState::Ornament),
            Thing::GravityLine(line) if line.axis == Axis::Horizontal => {
                Some(EntityState::HorizontalLine { cooldown: 0 })
            }
            Thing::GravityLine(_) => Some(EntityState::VerticalLine(Tripwire::Armed)),
            Thing::WarpLine(_) => Some(EntityState::WarpLine { crossed: false, active: false, delay: 0 }),
            Thing::Trigger { .. } | Thing::Barrier { .. } | Thing::Hazard { .. } => None,
        };
        role.is_rescuable = matches!(thing, Thing::Crewmate { .. });
        self.has_pickups |= matches!(thing, Thing::Trinket { .. } | Thing::Crewmate { .. });
        self.has_warp_lines |= matches!(thing, Thing::WarpLine(_));
        self.script_boxes.extend(matches!(thing, Thing::Trigger { effect: Effect::Script(_), .. }).then_some(index));
        let entity = state.map(|state| Entity { at, role: self.add_role(role), state });
        self.fresh.push(entity);
    }

    /// Gives the thing at `index` its solid part and its body, and returns its entity, if it has any of those.
    pub(super) fn place(
        &self,
        index: u16,
        thing: &Thing,
        blocks: &mut BlockList,
        crew: &mut Vec<Crewmate>,
        physics: Physics,
    ) -> Option<Entity> {
        let block = match thing {
            // A long conveyor's block reaches its full length only on its first update.
            Thing::Platform { at, .. } | Thing::DisappearingPlatform { at } => Some((block_under(*at), Purpose::Solid)),
            Thing::CrumblingTile { at } => Some((Rect::sized(*at, TILE, TILE), Purpose::Solid)),
            Thing::Trigger { area, effect: Effect::Terminal(_) } => Some((*area, Purpose::Terminal(index))),
            Thing::Trigger { area, .. } => Some((*area, Purpose::Trigger(index))),
            Thing::Barrier { area } if !area.is_empty() => Some((*area, Purpose::Solid)),
            _ => None,
        };
        block.into_iter().for_each(|(area, purpose)| blocks.create(area, purpose, physics));
        let friend = match thing {
            Thing::Friend(friend) | Thing::Companion(friend) => *friend,
            Thing::Crewmate { at, colour, .. } => Friend { is_sad: true, ..Friend::new(*at, *colour) },
            _ => return self.fresh[usize::from(index)],
        };
        crew.push(Crewmate::new(&friend));
        Some(Entity { state: EntityState::Crewmate((crew.len() - 1) as u16), ..self.fresh[usize::from(index)]? })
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
