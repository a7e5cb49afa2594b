//! Watches a run for what nearly happened: the closest call, and enemies that were jumped over between frames.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::pixel_tests::{self, PixelTests};
use crate::base::geometry::{Point, RoomPos};
use crate::game::frame::Hooks;
use crate::game::motion::met_by;
use crate::game::player::Player;
use crate::game::world::{EntityState, World};
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::footprint::{Body, Footprint, shortest_move_into};

/// The most tunnellings that one run lists.
const MOST_TUNNELS: usize = 1000;

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ClosestCall {
    pub frame: u32,
    pub room: RoomPos,
    pub enemy: String,
    /// The shortest move of the player that would have been a hit.
    pub fatal_move: Point,
    /// That move's length.
    pub pixels: f32,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Tunnel {
    pub frame: u32,
    pub room: RoomPos,
    pub enemy: String,
    /// A place between the two frames at which the player would have died.
    pub player_at: Point,
}

pub(crate) struct Watcher<'a> {
    loaded: &'a LoadedLevel,
    frame: u32,
    footprints: FxHashMap<(u16, Body), Footprint>,
    /// The player's offset from each entity as the frame began. `None` if tunnelling is not asked for.
    offsets: Option<Vec<Option<Point>>>,
    pub closest: Option<ClosestCall>,
    pub tunnels: Vec<Tunnel>,
    pub pixel_tests: Vec<PixelTests>,
}

impl<'a> Watcher<'a> {
    pub fn new(loaded: &'a LoadedLevel, finds_tunnels: bool) -> Self {
        Self {
            loaded,
            frame: 0,
            footprints: FxHashMap::default(),
            offsets: finds_tunnels.then(Vec::new),
            closest: None,
            tunnels: Vec::new(),
            pixel_tests: Vec::new(),
        }
    }

    pub fn begin_frame(&mut self, frame: u32, State { world, player }: &State) {
        self.frame = frame;
        if let Some(offsets) = &mut self.offsets {
            offsets.clear();
            offsets.extend(
                world.entities.iter().map(|entity| (entity.state != EntityState::Gone).then(|| player.at - entity.at)),
            );
        }
    }
}

/// The points strictly between two offsets, one for each pixel along the longer axis.
pub(crate) fn swept(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let change = to - from;
    let steps = change.x.abs().max(change.y.abs());
    let part = move |whole: i32, step: i32| (f64::from(whole) * f64::from(step) / f64::from(steps)).round() as i32;
    (1..steps).map(move |step| from + Point::new(part(change.x, step), part(change.y, step)))
}

impl Hooks for Watcher<'_> {
    fn before_contact(&mut self, world: &World, player: &Player, cell: u16) {
        pixel_tests::note(&mut self.pixel_tests, self.loaded, world, player, cell);
        let (stage, collider, frame, room) =
            (self.loaded.stage(world.scene.stage), &*self.loaded.collider, self.frame, world.scene.room);
        for (slot, entity) in world.entities.iter().enumerate() {
            let (EntityState::Enemy(mover), Some(enemy)) = (entity.state, &stage.role(entity).enemy) else { continue };
            if enemy.harmless {
                continue;
            }
            let (body, offset) = (met_by(world.progress.is_giant, enemy.body(mover.cell)), player.at - entity.at);
            let best = self.closest.as_ref().map_or(i64::MAX, |call| call.fatal_move.length_squared());
            if shortest_move_into(body.reach(), offset).length_squared() < best {
                let footprint =
                    self.footprints.entry((cell, body)).or_insert_with(|| Footprint::new(collider, &[cell], body));
                if let Some(fatal_move) = footprint.nearest_hit(offset).filter(|step| step.length_squared() < best) {
                    let pixels = ((fatal_move.length_squared() as f32).sqrt() * 10.0).round() / 10.0;
                    self.closest = Some(ClosestCall { frame, room, enemy: enemy.label(), fatal_move, pixels });
                }
            }

            let Some(before) = self.offsets.as_ref().and_then(|offsets| *offsets.get(slot)?) else { continue };
            // An enemy that hops, or is put inside its bounds, does not pass through the places between.
            let travels = (offset - before).length_squared() <= (2 * (i64::from(enemy.path.speed.abs()) + 16)).pow(2)
                && !matches!(enemy.path.motion, crate::game::level::thing::Motion::Hop(_));
            let kills = |&offset: &Point| body.kills(collider, cell, offset);
            if travels && !kills(&before) && !kills(&offset) && self.tunnels.len() < MOST_TUNNELS {
                let crossing = swept(before, offset).find(kills);
                self.tunnels.extend(crossing.map(|between| Tunnel {
                    frame,
                    room,
                    enemy: enemy.label(),
                    player_at: entity.at + between,
                }));
            }
        }
    }
}
