//! A run as a list of things to draw on each frame. Pictures, pages and the viewer all draw from this.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, ROOM_WIDTH, Rect, RoomPos};
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::{Facing, Start};
use crate::game::level::thing::{Effect, Mount, Thing};
use crate::game::target::Target;
use crate::game::world::{Entity, EntityState, World};
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::Collider;
use crate::tools::diff::Diff;
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Player,
    Dead,
    Enemy,
    /// An enemy that the game never tests.
    Scenery,
    /// A platform, a conveyor, or anything else that is solid and not a tile.
    Block,
    Line,
    /// A checkpoint or a warp token.
    Item,
    /// Something whose touch leaves the model.
    Event,
    /// A trinket, or a crewmate who waits to be rescued.
    Prize,
    /// A script box, a terminal or a trigger of the story.
    Script,
    /// One of the crew whom nothing touches.
    Friend,
    /// The first intermission's, who collides by pixels.
    Companion,
    Teleporter,
    /// The spikes at the top and the bottom of a tower's screen, or something else that kills by its box and stays put.
    Hazard,
}

/// The cells in which the game's sheet has its items.
mod cell {
    pub const WARP_TOKEN: u16 = 18;
    pub const CEILING_CHECKPOINT: u16 = 20;
    pub const FLOOR_CHECKPOINT: u16 = 21;
    pub const TRINKET: u16 = 22;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub part: Part,
    pub area: Rect,
    /// The corner and the cell of a sprite that is tested pixel by pixel.
    pub sprite: Option<(Point, u16)>,
    /// The same for one that is only for show.
    pub art: Option<(Point, u16)>,
}

impl Shape {
    fn plain(part: Part, area: Rect) -> Self {
        Self { part, area, sprite: None, art: None }
    }

    fn of_entity(loaded: &LoadedLevel, world: &World, entity: &Entity) -> Option<Self> {
        let (stage, things) = (loaded.stage(world.scene.stage), &loaded.room(world.scene.stage).things);
        let (role, area) = (stage.role(entity), stage.area(entity));
        let thing = role.thing.map(|thing| &things[usize::from(thing)]);
        let shown = |part, cell| Self { art: Some((entity.at, cell)), ..Self::plain(part, area) };
        Some(match (entity.state, thing) {
            (EntityState::Gone | EntityState::DisappearingPlatform(_) | EntityState::CrumblingTile(_), _) => {
                return None;
            }
            (_, Some(thing)) if loaded.event_name(thing).is_some() => Self::plain(Part::Event, area),
            (EntityState::Enemy(mover), _) => {
                let enemy = role.enemy.as_ref()?;
                let sprite = (!enemy.is_box_only()).then_some((entity.at, mover.cell));
                Self { sprite, ..Self::plain(if enemy.harmless { Part::Scenery } else { Part::Enemy }, area) }
            }
            // A platform is drawn even while the player is inside it and it has no block.
            (EntityState::Platform(_), _) => Self::plain(Part::Block, area),
            (EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_), _) => Self::plain(Part::Line, area),
            (EntityState::Teleporter(_), _) => Self::plain(Part::Teleporter, area),
            (EntityState::Crewmate(number), thing) => {
                let crewmate = &world.crew[usize::from(number)];
                let cell = u16::try_from(crewmate.cell)
                    .unwrap_or(0)
                    .saturating_add(3 * u16::from(crewmate.facing == Facing::Left));
                match thing {
                    Some(Thing::Companion(_)) => {
                        Self { sprite: Some((entity.at, crewmate.pose)), ..Self::plain(Part::Companion, area) }
                    }
                    Some(Thing::Crewmate { .. }) => shown(Part::Prize, cell),
                    _ => shown(Part::Friend, cell),
                }
            }
            (_, Some(Thing::Ornament { cell, .. })) => shown(Part::Script, *cell),
            (_, Some(Thing::Trinket { .. } | Thing::Coin { .. })) => shown(Part::Prize, cell::TRINKET),
            (_, Some(Thing::WarpToken { .. })) => shown(Part::Item, cell::WARP_TOKEN),
            (_, Some(Thing::Checkpoint { mount: Some(Mount::Ceiling), .. })) => {
                shown(Part::Item, cell::CEILING_CHECKPOINT)
            }
            (_, Some(Thing::Checkpoint { .. })) => shown(Part::Item, cell::FLOOR_CHECKPOINT),
            (EntityState::Item { .. } | EntityState::WarpLine { .. } | EntityState::Ornament, _) => {
                Self::plain(Part::Item, area)
            }
        })
    }

    /// The shape as it is on a screen whose top is at this height.
    pub fn seen_from(&self, camera: i32) -> Self {
        let by = Point::new(0, -camera);
        let moved = |sprite: Option<(Point, u16)>| sprite.map(|(at, cell)| (at + by, cell));
        Self { part: self.part, area: self.area.moved(by), sprite: moved(self.sprite), art: moved(self.art) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Shot {
    pub room: RoomPos,
    /// The height of the top of the screen, which is 0 outside towers. Shapes are placed in the room, not on the screen.
    pub camera: i32,
    /// A text box waits for the flip key.
    pub awaits_press: bool,
    /// The player is last, if there is one.
    pub shapes: Vec<Shape>,
}

impl Shot {
    pub fn of_world(loaded: &LoadedLevel, world: &World) -> Self {
        let things = &loaded.room(world.scene.stage).things;
        let trigger = |(area, thing): (Rect, u16)| match &things[usize::from(thing)] {
            thing if loaded.event_name(thing).is_some() => Some(Shape::plain(Part::Event, area)),
            Thing::Trigger { effect: Effect::Terminal(_), .. } => Some(Shape::plain(Part::Script, area)),
            thing => thing.story_name().map(|_| Shape::plain(Part::Script, area)),
        };
        let triggers = world.blocks.triggers().chain(world.blocks.terminals()).filter_map(trigger);
        let camera = world.scene.camera.is_in_tower.then_some(i32::from(world.scene.camera.y));
        // The player dies once their box comes within these strips.
        let edges = camera
            .into_iter()
            .flat_map(|top| [Rect::new(0, top, ROOM_WIDTH, 3), Rect::new(0, top + 230, ROOM_WIDTH, 10)]);
        let hazards = things.iter().filter(|thing| matches!(thing, Thing::Hazard { .. })).map(Thing::area);
        let hazards = hazards.chain(edges).map(|area| Shape::plain(Part::Hazard, area));
        let entities = world.entities.iter().filter_map(|entity| Shape::of_entity(loaded, world, entity));
        let mut shapes: Vec<Shape> = triggers.chain(hazards).chain(entities).collect();
        let blocks = world.blocks.solids().map(|area| Shape::plain(Part::Block, area));
        let blocks: Vec<Shape> = blocks.filter(|block| !shapes.contains(block)).collect();
        shapes.splice(0..0, blocks);
        Self {
            room: world.scene.room,
            camera: camera.unwrap_or(0),
            awaits_press: world.progress.cutscene.waits_for_flip(),
            shapes,
        }
    }

    pub fn of(loaded: &LoadedLevel, run: &Run) -> Self {
        let State { world, player } = &run.state;
        let cell = if run.frame == 0 { player.clone().animate() } else { run.step.cell };
        let mut shot = Self::of_world(loaded, world);
        let part = if player.is_dead() { Part::Dead } else { Part::Player };
        shot.shapes.push(Shape { sprite: Some((player.at, cell)), ..Shape::plain(part, player.area()) });
        shot
    }

    /// The shapes as they are on the screen.
    pub fn on_screen(&self) -> Vec<Shape> {
        self.shapes.iter().map(|shape| shape.seen_from(self.camera)).collect()
    }

    /// A room that has just loaded, with no player.
    pub fn of_room(loaded: &LoadedLevel, room: RoomPos) -> Result<Self> {
        let start = Start { room: Some(room.to_string()), at: Some(Point::default()), ..Start::default() };
        Ok(Self::of_world(loaded, &loaded.begin(&start)?.world))
    }

    /// The run as it stands, and after each of these keys for as long as it lasts.
    fn of_each(loaded: &LoadedLevel, run: &mut Run, keys: &[Keys]) -> Vec<Self> {
        let first = Self::of(loaded, run);
        let rest = keys.iter().map_while(|&keys| run.advance(loaded, keys, &mut ()).then(|| Self::of(loaded, run)));
        [first].into_iter().chain(rest).collect()
    }

    pub fn player(&self) -> Option<&Shape> {
        self.shapes.last().filter(|shape| matches!(shape.part, Part::Player | Part::Dead))
    }
}

/// The run of some targets that play and collide alike.
#[derive(Debug)]
pub(crate) struct Film {
    pub targets: Vec<Target>,
    pub collider: Arc<Collider>,
    /// From frame 0, the start.
    pub shots: Vec<Shot>,
    /// How it ends, in a few words.
    pub ending: String,
}

/// The most frames that are drawn: over five minutes of play.
pub(crate) const LONGEST: usize = 10_000;

impl Film {
    /// The last shot stays up once the film is over.
    pub fn shot(&self, frame: usize) -> &Shot {
        &self.shots[frame.min(self.shots.len() - 1)]
    }

    fn add_to(self, films: &mut Vec<Self>) {
        let cells =
            || self.shots.iter().flat_map(|shot| &shot.shapes).filter_map(|shape| shape.sprite).map(|(_, cell)| cell);
        let looks_alike = |other: &&mut Self| {
            other.shots == self.shots && cells().all(|cell| other.collider.solid(cell) == self.collider.solid(cell))
        };
        match films.iter_mut().find(looks_alike) {
            Some(twin) => twin.targets.extend(self.targets),
            None => films.push(self),
        }
    }

    /// The last frames of a run that plays through deaths.
    pub fn of_ending(scenario: &Scenario, target: &Target, inputs: &Inputs, frames: usize) -> Result<Self> {
        let loaded = scenario.loaded(target)?;
        let mut run = Run { keep_going: true, ..Run::new(scenario, &loaded)? };
        let (unseen, seen) = inputs.frames().split_at(inputs.frames().len().saturating_sub(frames));
        run.finish(&loaded, unseen);
        let shots = Shot::of_each(&loaded, &mut run, seen);
        Ok(Self { targets: vec![target.clone()], collider: loaded.collider, shots, ending: String::new() })
    }

    /// One film for each way that the targets of a diff play.
    pub fn of_diff(scenario: &Scenario, diff: &Diff) -> Result<Vec<Self>> {
        if diff.results.iter().any(|result| result.frame as usize > LONGEST) {
            bail!("an animation or a page shows at most {LONGEST} frames, so choose fewer (--range)");
        }
        let mut films = Vec::new();
        for result in &diff.results {
            let loaded = scenario.loaded(&result.target)?;
            let shots = Shot::of_each(&loaded, &mut Run::new(scenario, &loaded)?, diff.inputs.frames());
            let ending = format!("{}, frame {}", result.outcome, result.frame);
            Self { targets: vec![result.target.clone()], collider: loaded.collider, shots, ending }.add_to(&mut films);
        }
        Ok(films)
    }
}
