//! The forward flood in a tower, for a player who does not die. It covers a room's height, which follows the camera.

use super::edges::wrapped;
use super::flood::{Aim, Arrival};
use super::layout::{Layout, raised};
use super::moves::{ByPhase, DISTURBED, Phases, Wavefront, rows_by_phase};
use crate::base::geometry::{ROOM_WIDTH, Rect};
use crate::game::body::TOP_SPEED;
use crate::game::edges::IN_ROOM;
use crate::game::level::room::Tower;
use crate::game::story::state::Camera;
use crate::game::story::tower::BETWEEN_THE_SPIKES;
use crate::game::world::StageId;
use crate::search::core::tables::Tables;
use crate::search::core::xset::{NO_ROWS, Rows, XS, XSet, YS, filled, meets, row_at};

const PHASES: Phases = Phases::with_gravity(false);
/// The rows move by this many pixels at a time. They reach far enough past the screen for that and for any move.
const STRIDE: i32 = 32;

pub(crate) struct TowerFlood {
    stage: StageId,
    tower: Tower,
    camera: Camera,
    /// The height in the tower that the rows count from.
    top: i32,
    layout: Layout,
    front: Wavefront,
    /// Every position at which the last move ended.
    visited: Box<Rows>,
}

impl TowerFlood {
    pub fn new(tables: &Tables, stage: StageId, tower: Tower, camera: Camera) -> Self {
        let (top, visited) = (i32::from(camera.y) / STRIDE * STRIDE, Box::new(NO_ROWS));
        Self {
            stage,
            tower,
            camera,
            top,
            layout: Layout::of_tower(tables, stage, top),
            front: Wavefront::new(PHASES),
            visited,
        }
    }

    /// Starts it from positions at a height on the first screen, and from every free one in their columns. Those who
    /// come by the same door later are then no news. Returns all that it starts from, by height.
    pub fn start(&mut self, y: i32, positions: XSet) -> Vec<(i32, XSet)> {
        let columns = positions.widened(TOP_SPEED.x);
        let free = filled(&self.layout.free).map(|(row, free)| (self.top + YS.start + row as i32, free & columns));
        let on_screen = |(y, _): &(i32, XSet)| BETWEEN_THE_SPIKES.contains(&(y - i32::from(self.camera.y)));
        let starts: Vec<_> = free.filter(on_screen).chain([(y, positions)]).collect();
        starts.iter().for_each(|&(y, positions)| _ = self.front.add(DISTURBED, row_at(y - self.top), positions));
        starts
    }

    /// Whether the last move ended in an area of the tower.
    pub fn meets(&self, area: Rect) -> bool {
        meets(&self.visited, raised(area, self.top))
    }

    /// Floods for one frame, and hands `leave` all that goes out by a side. Returns false if nothing was new.
    pub fn step(&mut self, tables: &Tables, mut leave: impl FnMut(Arrival)) -> bool {
        let Some(starts) = self.front.take_fresh() else { return false };
        let (ends, before): (ByPhase, _) = (PHASES.after(&self.layout, &starts), self.camera);
        self.camera.scroll(self.tower);
        if self.camera != before {
            self.front.reached.fill(NO_ROWS);
        }
        let (camera, (first, last)) = (i32::from(self.camera.y), self.tower.wraps_between);
        let top = camera / STRIDE * STRIDE;
        self.visited.fill(XSet::EMPTY);
        for (phase, row, positions) in rows_by_phase(&ends) {
            let (y, mut alive) = (self.top + YS.start + row as i32, positions & !self.layout.spikes[row]);
            YS.contains(&(y - top)).then(|| self.visited[row_at(y - top)] |= positions);
            if (first..=last).contains(&camera) {
                alive = wrapped(alive);
            } else {
                // On 2.2 a player can leave with a move that would have been fatal in the tower.
                for (xs, dx) in [(XS.start..IN_ROOM.x, ROOM_WIDTH), (IN_ROOM.right()..XS.end, -ROOM_WIDTH)] {
                    let (exit, positions) = (self.tower.exit(dx < 0, y), (alive & XSet::span(xs)).moved(dx));
                    let y = if exit.is_at_bottom { y - self.tower.depth } else { y };
                    (!positions.is_empty())
                        .then(|| leave(Arrival { room: exit.room, phase, y, positions, aim: Aim::Anywhere }));
                }
                alive &= XSet::span(IN_ROOM.x..IN_ROOM.right());
            }
            if BETWEEN_THE_SPIKES.contains(&(y - camera)) {
                self.front.add(phase, row_at(y - top), alive);
            }
        }
        if top != self.top {
            (self.top, self.layout) = (top, Layout::of_tower(tables, self.stage, top));
        }
        true
    }
}
