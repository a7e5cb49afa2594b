//! One frame of the loosened search, forwards or backwards, for all the x positions of a group at once.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Search;
use super::calm::{Calm, Look};
use super::distance::TOP_SPEED;
use super::gait::{Gaits, Pace, Stride};
use super::lively::{Change, Explored, FACINGS};
use super::terrain::Terrain;
use super::worlds::WorldId;
use super::xset::{SparseSets, XSet};
use crate::base::geometry::Point;
use crate::game::keys::Keys;
use crate::game::level::start::Facing;
use crate::game::player::{Player, slide};
use crate::game::world::World;

/// Loosened states that differ only in x and in gait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub world: WorldId,
    /// The player, with all that is sideways or only a matter of looks at rest.
    pub player: u128,
}

/// The positions that a group holds, for each gait, sorted by gait.
pub(super) type GaitRows = [(u16, XSet)];

impl Group {
    /// Stands for every state that meets the goal.
    pub const ARRIVED: Self = Self { world: WorldId::MAX, player: 0 };

    pub fn of(search: &Search, world: WorldId, player: &Player) -> Self {
        let has_carriers = search.rules.stage(search.worlds.get(world).world.scene.stage).has_carriers;
        let mut player = Player {
            at: Point::new(0, player.at.y),
            aim_y: if has_carriers { player.aim_y } else { player.at.y },
            vx: 0.0,
            last_heading_right: Some(false),
            held_left: 0,
            held_right: 0,
            holds_flip: false,
            flip_buffer: 0,
            ..*player
        };
        player.forget_look();
        Self { world, player: player.pack() }
    }

    pub fn shard(&self, shards: usize) -> usize {
        (FxBuildHasher.hash_one(self) >> 20) as usize % shards
    }
}

/// One way that a calm frame can go: flipping or not, from positions with the same footing.
struct Branch {
    from: XSet,
    falls: std::ops::Range<usize>,
}

/// Where the vertical move ends, for those whom the sideways move has brought to certain positions.
struct Fall {
    target: Group,
    /// The positions for a player who faces left, who faces right, and who may face either way.
    alive: [XSet; 3],
}

impl Fall {
    #[inline]
    fn alive(&self, facing: Option<Facing>) -> XSet {
        self.alive[facing.map_or(2, |facing| facing as usize)]
    }
}

/// One thread's working memory.
pub(super) struct Stepper<'a> {
    search: &'a Search<'a>,
    gaits: &'static Gaits,
    world: World,
    branches: Vec<Branch>,
    falls: Vec<Fall>,
    strides: SparseSets,
    moved: SparseSets,
    good: SparseSets,
    /// Whether some state went where sets cannot follow, which voids the pass.
    pub has_escaped: bool,
    pub work: usize,
}

impl<'a> Stepper<'a> {
    pub fn new(search: &'a Search, gaits: &'static Gaits) -> Self {
        let (branches, falls, strides, moved, good) = Default::default();
        Self {
            search,
            gaits,
            world: search.worlds.get(0).world.clone(),
            branches,
            falls,
            strides,
            moved,
            good,
            has_escaped: false,
            work: 0,
        }
    }

    /// Works out the strides and the calm branches of a group. Returns its terrain and height, and the edges from
    /// any positions that are not calm.
    fn plan(&mut self, group: Group, rows: &GaitRows) -> (&'a Terrain, i32, Option<Arc<Explored>>) {
        let (search, player) = (self.search, Player::unpack(group.player));
        let known = search.worlds.get(group.world);
        let terrain = search.terrain(known.world.scene.stage, known.world.scene.has_prize_tile);
        let mut all = XSet::EMPTY;
        self.strides.clear();
        for &(gait, positions) in rows {
            all |= positions;
            self.gaits.gaits[usize::from(gait)].strides.iter().for_each(|&stride| self.strides.add(stride, positions));
        }
        self.work += 2 + self.strides.entries().len() / 4;

        self.branches.clear();
        self.falls.clear();
        let mut calm_positions = XSet::EMPTY;
        if let Some(calm) =
            known.calm.get_or_init(|| Calm::of(search, &known.world)).as_ref().filter(|_| player.reviving == 0)
        {
            calm_positions = all & calm_positions_of(calm, terrain, &player);
            if !calm_positions.is_empty() {
                self.plan_calm(calm, terrain, player, calm_positions);
            }
        }
        let lively = all & !calm_positions;
        let explored = (!lively.is_empty()).then(|| search.lively.explore(search, group, lively, &mut self.world));
        self.has_escaped |= explored.as_ref().is_some_and(|explored| explored.escapes);
        (terrain, player.at.y, explored)
    }

    /// The frame in the simulator's order, with its own code for everything but the wall tests.
    fn plan_calm(&mut self, calm: &Calm, terrain: &Terrain, before: Player, positions: XSet) {
        let (search, y) = (self.search, before.at.y);
        let walls = |y: i32| terrain.walls[Terrain::row(y)];
        let where_ = |holds: bool, set: XSet| if holds { set } else { !set };
        let has_spikes = !search.worlds.get(calm.next).world.blocks.is_wiped;
        for (floor, ceiling) in [(false, false), (true, false), (false, true), (true, true)] {
            let from = positions & where_(floor, walls(y + 1)) & where_(ceiling, walls(y - 1));
            if from.is_empty() {
                continue;
            }
            let first_fall = self.falls.len();
            for keys in [Keys::NONE, Keys::FLIP].into_iter().take(1 + usize::from(before.can_flip())) {
                let mut player = before;
                player.press(keys);
                player.note_contact(floor, ceiling);
                let looks = FACINGS.map(|facing| Look::of(&player, facing));
                player.accelerate(0.0);

                let mut land = |at: XSet, y: i32, aim_y: i32, vy: f32| {
                    let at = if has_spikes { at & !terrain.spikes[Terrain::row(y)] } else { at };
                    if !at.is_empty() {
                        let [left, right] = looks.map(|look| at & !calm.lethal(&search.rules.collider, look, y));
                        let target =
                            Group::of(search, calm.next, &Player { at: Point::new(0, y), aim_y, vy, ..player });
                        self.falls.push(Fall { target, alive: [left, right, left | right] });
                    }
                };
                let (mut blocked, mut aim_y, mut vy) = (from.widened(TOP_SPEED.x) & !walls(y), y, player.vy);
                slide(y, player.aim().y, &mut vy, |target, speed| {
                    land(blocked & !walls(target), target, target, speed);
                    (blocked, aim_y) = (blocked & walls(target), target);
                    !blocked.is_empty()
                });
                land(blocked, y, aim_y, 0.0);
            }
            self.branches.push(Branch { from, falls: first_fall..self.falls.len() });
        }
    }

    fn stride(&self, index: u16) -> Stride {
        self.gaits.strides[usize::from(index)]
    }

    /// Calls `visit` with each stride that `change` applies to, and the positions that can take it.
    fn strides_under(&self, change: &Change, from: XSet, mut visit: impl FnMut(u16, Stride, XSet)) {
        let applies = |stride: &Stride| {
            (stride.pace == change.pace || stride.pace == Pace::Any)
                && self.gaits.gaits[usize::from(stride.gait)].facing.is_none_or(|facing| change.lives[facing as usize])
        };
        for &(index, positions) in self.strides.entries() {
            let (own, positions) = (self.stride(index), positions & from);
            if positions.is_empty() {
            } else if change.from_any_gait {
                self.gaits
                    .strides
                    .iter()
                    .filter(|stride| applies(stride))
                    .for_each(|&stride| visit(index, stride, positions));
            } else if applies(&own) {
                visit(index, own, positions);
            }
        }
    }

    /// Calls `emit` with every group that `rows` can reach and for which `is_wanted` holds.
    pub fn forwards(
        &mut self,
        group: Group,
        rows: &GaitRows,
        is_wanted: impl Fn(&Group) -> bool,
        mut emit: impl FnMut(Group, u16, XSet),
    ) {
        let (terrain, y, explored) = self.plan(group, rows);
        let gaits = &self.gaits.gaits;
        let mut moved = std::mem::take(&mut self.moved);
        for branch in &self.branches {
            let mut falls = self.falls[branch.falls.clone()].iter().filter(|fall| is_wanted(&fall.target)).peekable();
            if falls.peek().is_none() {
                continue;
            }
            moved.clear();
            for &(index, positions) in self.strides.entries() {
                let (Stride { pace, gait }, positions) = (self.stride(index), positions & branch.from);
                for slide in terrain.slides(y, pace) {
                    let sliding = positions & slide.from;
                    if !sliding.is_empty() {
                        let arrived = sliding.moved(slide.dx);
                        gaits[usize::from(gait)].after(slide.loss).iter().for_each(|&gait| moved.add(gait, arrived));
                    }
                }
            }
            for fall in falls {
                for &(gait, positions) in moved.entries() {
                    let alive = positions & fall.alive(gaits[usize::from(gait)].facing);
                    if !alive.is_empty() {
                        emit(fall.target, gait, alive);
                    }
                }
            }
        }
        for (target, changes) in
            explored.iter().flat_map(|explored| &explored.edges).filter(|(target, _)| is_wanted(target))
        {
            moved.clear();
            for (change, from) in changes {
                self.strides_under(change, *from, |_, stride, positions| {
                    gaits[usize::from(stride.gait)]
                        .after(change.loss)
                        .iter()
                        .for_each(|&gait| moved.add(gait, positions.moved(change.dx)));
                });
            }
            moved.entries().iter().for_each(|&(gait, positions)| emit(*target, gait, positions));
        }
        self.moved = moved;
    }

    /// The part of `rows` from which one frame can reach what `marked` gives for a group.
    pub fn backwards<'m>(
        &mut self,
        group: Group,
        rows: &GaitRows,
        marked: impl Fn(&Group) -> Option<&'m GaitRows>,
    ) -> Vec<(u16, XSet)> {
        let (terrain, y, explored) = self.plan(group, rows);
        let gaits = &self.gaits.gaits;
        let (mut wanted, mut good) = (std::mem::take(&mut self.moved), std::mem::take(&mut self.good));
        let wanted_after = |wanted: &SparseSets, gait: u16, loss| {
            gaits[usize::from(gait)]
                .after(loss)
                .iter()
                .filter_map(|&gait| wanted.get(gait))
                .copied()
                .reduce(|a, b| a | b)
        };
        good.clear();
        for branch in &self.branches {
            wanted.clear();
            for fall in &self.falls[branch.falls.clone()] {
                for &(gait, positions) in marked(&fall.target).unwrap_or_default() {
                    wanted.add(gait, positions & fall.alive(gaits[usize::from(gait)].facing));
                }
            }
            for &(index, _) in self.strides.entries().iter().filter(|_| !wanted.entries().is_empty()) {
                let Stride { pace, gait } = self.stride(index);
                for slide in terrain.slides(y, pace) {
                    if let Some(ends) = wanted_after(&wanted, gait, slide.loss) {
                        good.add(index, ends.moved(-slide.dx) & slide.from & branch.from);
                    }
                }
            }
        }
        for (target, changes) in explored.iter().flat_map(|explored| &explored.edges) {
            let Some(rows) = marked(target) else { continue };
            wanted.clear();
            rows.iter().for_each(|&(gait, positions)| wanted.add(gait, positions));
            for (change, from) in changes {
                self.strides_under(change, *from, |index, stride, positions| {
                    wanted_after(&wanted, stride.gait, change.loss)
                        .into_iter()
                        .for_each(|ends| good.add(index, ends.moved(-change.dx) & positions));
                });
            }
        }
        let keep = |&(gait, positions): &(u16, XSet)| {
            let onward = gaits[usize::from(gait)]
                .strides
                .iter()
                .filter_map(|&stride| good.get(stride))
                .fold(XSet::EMPTY, |all, set| all | *set);
            Some((gait, positions & onward)).filter(|(_, kept)| !kept.is_empty())
        };
        let kept = if good.entries().is_empty() { Vec::new() } else { rows.iter().filter_map(keep).collect() };
        (self.moved, self.good) = (wanted, good);
        kept
    }
}

/// The positions from which no move of this frame comes near an edge or anything lively, and that are not in a wall.
fn calm_positions_of(calm: &Calm, terrain: &Terrain, player: &Player) -> XSet {
    let y = player.at.y;
    let (mut top, mut bottom) = (y, y);
    for keys in [Keys::NONE, Keys::FLIP] {
        let mut player = *player;
        player.press(keys);
        player.accelerate(0.0);
        (top, bottom) = (top.min(player.aim().y), bottom.max(player.aim().y));
    }
    let clear = calm.clear_of_edges;
    if top < clear.y || bottom >= clear.bottom() {
        return XSet::EMPTY;
    }
    let near = calm.lively.iter().filter(|area| area.y <= bottom && top < area.bottom());
    let near = near.fold(XSet::EMPTY, |near, area| near | XSet::span(area.x - TOP_SPEED.x..area.right() + TOP_SPEED.x));
    XSet::span(clear.x + TOP_SPEED.x..clear.right() - TOP_SPEED.x) & !near & !terrain.walls[Terrain::row(y)]
}
