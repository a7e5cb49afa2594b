//! A run as a list of things to draw on each frame. Pictures, pages and the viewer all draw from this.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::Start;
use crate::game::level::thing::Thing;
use crate::game::target::Target;
use crate::game::world::{EntityState, World};
use crate::game::{Rules, State};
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub part: Part,
    pub area: Rect,
    /// The corner and the cell of a sprite that is tested pixel by pixel.
    pub sprite: Option<(Point, u16)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Shot {
    pub room: RoomPos,
    /// The player is last, if there is one.
    pub shapes: Vec<Shape>,
}

impl Shot {
    pub fn of_world(rules: &Rules, world: &World) -> Self {
        let (stage, things) = (rules.stage(world.scene.stage), &rules.room(world.scene.stage).things);
        let plain = |part, area| Shape { part, area, sprite: None };
        let is_event = |thing: u16| {
            let thing = &things[usize::from(thing)];
            thing.unmodelled_name().is_some() || thing.story_name().is_some()
        };
        let triggers =
            world.blocks.triggers().filter(|(_, thing)| is_event(*thing)).map(|(area, _)| plain(Part::Event, area));
        let entities = world.entities.iter().filter(|entity| entity.state != EntityState::Gone).filter_map(|entity| {
            let (role, area) = (stage.role(entity), stage.area(entity));
            match entity.state {
                EntityState::Enemy(mover) => {
                    let enemy = role.enemy.as_ref()?;
                    let sprite = (!enemy.is_box_only()).then_some((entity.at, mover.cell));
                    Some(Shape { part: if enemy.harmless { Part::Scenery } else { Part::Enemy }, area, sprite })
                }
                EntityState::HorizontalLine { .. } | EntityState::VerticalLine(_) => Some(plain(Part::Line, area)),
                EntityState::WarpLine { .. } => Some(plain(Part::Item, area)),
                EntityState::Item { .. }
                | EntityState::Crewmate(_)
                | EntityState::Teleporter(_)
                | EntityState::Ornament => {
                    Some(plain(if role.thing.is_some_and(is_event) { Part::Event } else { Part::Item }, area))
                }
                // A platform is drawn even while the player is inside it and it has no block.
                EntityState::Platform(_) => Some(plain(Part::Block, area)),
                EntityState::DisappearingPlatform(_) | EntityState::CrumblingTile(_) | EntityState::Gone => None,
            }
        });
        let hazards = things
            .iter()
            .filter(|thing| matches!(thing, Thing::Hazard { .. }))
            .map(|thing| plain(Part::Enemy, thing.area()));
        let mut shapes: Vec<Shape> = triggers.chain(hazards).chain(entities).collect();
        let blocks: Vec<Shape> = world
            .blocks
            .solids()
            .map(|area| plain(Part::Block, area))
            .filter(|block| !shapes.contains(block))
            .collect();
        shapes.splice(0..0, blocks);
        Self { room: world.scene.room, shapes }
    }

    pub fn of(rules: &Rules, run: &Run) -> Self {
        let State { world, player } = &run.state;
        let cell = if run.frame == 0 { player.clone().animate() } else { run.step.cell };
        let mut shot = Self::of_world(rules, world);
        shot.shapes.push(Shape {
            part: if player.is_dead() { Part::Dead } else { Part::Player },
            area: player.area(),
            sprite: Some((player.at, cell)),
        });
        shot
    }

    /// A room that has just loaded, with no player.
    pub fn of_room(rules: &Rules, room: RoomPos) -> Result<Self> {
        let start = Start { room: Some(room.to_string()), at: Some(Point::default()), ..Start::default() };
        Ok(Self::of_world(rules, &rules.begin(&start)?.world))
    }

    /// The run as it stands, and after each of these keys for as long as it lasts.
    fn of_each(rules: &Rules, run: &mut Run, keys: &[Keys]) -> Vec<Self> {
        let first = Self::of(rules, run);
        let rest = keys.iter().map_while(|&keys| run.advance(rules, keys, &mut ()).then(|| Self::of(rules, run)));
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
        let rules = scenario.rules(target)?;
        let mut run = Run { keep_going: true, ..Run::new(scenario, &rules)? };
        let (unseen, seen) = inputs.frames().split_at(inputs.frames().len().saturating_sub(frames));
        run.finish(&rules, unseen);
        let shots = Shot::of_each(&rules, &mut run, seen);
        Ok(Self { targets: vec![target.clone()], collider: rules.collider, shots, ending: String::new() })
    }

    /// One film for each way that the targets of a diff play.
    pub fn of_diff(scenario: &Scenario, diff: &Diff) -> Result<Vec<Self>> {
        if diff.results.iter().any(|result| result.frame as usize > LONGEST) {
            bail!("pictures and pages show at most {LONGEST} frames; choose fewer with --range");
        }
        let mut films = Vec::new();
        for result in &diff.results {
            let rules = scenario.rules(&result.target)?;
            let shots = Shot::of_each(&rules, &mut Run::new(scenario, &rules)?, diff.inputs.frames());
            let ending = format!("{}, frame {}", result.outcome, result.frame);
            Self { targets: vec![result.target.clone()], collider: rules.collider, shots, ending }.add_to(&mut films);
        }
        Ok(films)
    }
}
