//! Puts together the plan of a group's frame, from the cheapest source that each position allows.
//!
//! Among tiles, blocks and enemies the frame is worked out here, in the simulator's order and with its own code for everything
//! but the wall tests. Anywhere else it is measured. The soundness tests hold both to every kind of real frame.

use std::sync::Arc;

use super::layer::{Group, Pose};
use super::measure::Measurer;
use super::plan::{Branch, Dying, Ending, FramePlan, Landing, Successor};
use super::scenery::LeftOut;
use super::sideways::TOP;
use super::worlds::{KnownWorld, Onward, Scenery, Worlds};
use crate::base::geometry::{Point, Rect};
use crate::game::body::{Body, GRAVITY, TOP_SPEED, slide};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::story::interference::Steering;
use crate::search::core::tables::{FACINGS, Look};
use crate::search::core::timeline::Timeline;
use crate::search::core::xset::{XSet, row_at, row_of};

pub(super) struct FramePlanner<'a> {
    worlds: &'a Worlds<'a>,
    /// Most chunks of groups need none.
    measurer: Option<Measurer<'a>>,
    own: FramePlan,
    measured: Option<Arc<FramePlan>>,
}

impl<'a> FramePlanner<'a> {
    pub fn new(worlds: &'a Worlds<'a>) -> Self {
        Self { worlds, measurer: None, own: FramePlan::default(), measured: None }
    }

    pub fn frames_played(&self) -> usize {
        self.measurer.as_ref().map_or(0, |measurer| measurer.frames)
    }

    fn measurer(&mut self) -> &mut Measurer<'a> {
        self.measurer.get_or_insert_with(|| Measurer::new(self.worlds))
    }

    /// The branches of the last plan, each with its landings.
    #[inline]
    pub fn branches(&self) -> impl Iterator<Item = (&Branch, &[Landing])> {
        let plans = [&self.own].into_iter().chain(self.measured.as_deref());
        plans.flat_map(|plan| plan.branches.iter().map(|branch| (branch, &plan.landings[branch.landings.clone()])))
    }

    /// The deaths of the last plan.
    #[inline]
    pub fn deaths(&self) -> impl Iterator<Item = Dying> {
        [&self.own].into_iter().chain(self.measured.as_deref()).flat_map(|plan| plan.deaths.iter().copied())
    }

    pub fn plan(&mut self, group: Group, positions: XSet) {
        let (known, player, mut covered) = (self.worlds.get(group.world), group.pose.player(), XSet::EMPTY);
        self.own.branches.clear();
        self.own.landings.clear();
        self.own.deaths.clear();
        if let Some(onward) = self.worlds.onward(known).filter(|_| player.reviving == 0 && !player.is_dead()) {
            let open = self.plan_in_the_open(known, onward, player, positions);
            covered = open;
            if let Some(scenery) = onward.scenery.as_ref().filter(|_| !(positions & !open).is_empty()) {
                covered |= self.plan_by_the_scenery(known, (onward, scenery), group.pose, positions, !open);
            }
        }
        let left = positions & !covered;
        self.measured = (!left.is_empty()).then(|| self.measurer().plan(group, left, !covered));
    }

    /// Plans for those of `positions` that come near no edge and no thing. Returns all such positions of their row.
    fn plan_in_the_open(&mut self, known: &KnownWorld, onward: &Onward, before: Player, positions: XSet) -> XSet {
        let (timeline, y) = (&onward.timeline, before.at.y);
        let (open_to, sweep) =
            (|sweep| inland(timeline, sweep) & clear_of(&timeline.near_things, sweep), sweep(&before));
        let mut open = open_to(sweep);
        if open.is_empty() {
            return open;
        }
        let walls = |y: i32| known.tables.terrain.walls[row_at(y)] | row_of(&timeline.blocks[1], y);
        open &= !(walls(y) | row_of(&timeline.pushed, y));
        let (carries, mut not_carried) = (carries(timeline, y, walls), XSet::ALL);
        if let Some(fastest) = carries.iter().map(|carry| carry.shift.abs()).max() {
            // A carry repeats the last vertical move.
            let more = Point::new(fastest.max(TOP), (before.aim_y - y).abs().max(TOP_SPEED.y) + i32::from(GRAVITY));
            not_carried = carries.iter().fold(not_carried, |left, carry| left & !carry.from);
            open &= not_carried | open_to(sweep.grown(more.x, more.y));
        }
        if (positions & open).is_empty() {
            return open;
        }
        let death = |group| Dying { group, from: positions & open, is_disturbed: false };
        self.own.deaths.extend(self.worlds.dying(onward.next, &before).map(death));
        let [below, above] =
            [y + 1, y - 1].map(|y| known.tables.terrain.walls[row_at(y)] | row_of(&timeline.blocks[0], y));
        let where_ = |holds: bool, set: XSet| if holds { set } else { !set };
        for (floor, ceiling) in [(false, false), (true, false), (false, true), (true, true)] {
            let from = positions & open & where_(floor, below) & where_(ceiling, above);
            if from.is_empty() {
                continue;
            }
            let players = [Keys::NONE, Keys::FLIP].map(|keys| {
                let mut player = before;
                player.press(keys);
                player.note_contact(floor, ceiling);
                player
            });
            let players = &players[..1 + usize::from(before.can_flip())];
            self.add_own_move(
                known,
                onward,
                players,
                Carry { from: from & not_carried, shift: 0, was_blocked: false },
                walls,
            );
            for (&carry, &player) in carries.iter().flat_map(|carry| players.iter().map(move |player| (carry, player)))
            {
                slide_y(player, (from & carry.from).moved(carry.shift), walls, |player, at| {
                    self.add_own_move(known, onward, &[player], Carry { from: at.moved(-carry.shift), ..carry }, walls)
                });
            }
        }
        open
    }

    /// Adds the branch of players at one height, once they have been carried.
    #[inline]
    fn add_own_move(
        &mut self,
        known: &KnownWorld,
        Onward { timeline, next, .. }: &Onward,
        players: &[Player],
        Carry { from, shift, was_blocked: forgets_class }: Carry,
        walls: impl Fn(i32) -> XSet + Copy,
    ) {
        if from.is_empty() {
            return;
        }
        let (collider, terrain, y) = (&self.worlds.context.loaded().collider, &*known.tables.terrain, players[0].at.y);
        let (FramePlan { branches, landings, .. }, row) = (&mut self.own, walls(y));
        let (first, ends) = (landings.len(), from.moved(shift).widened(TOP) & !row);
        for mut player in players.iter().copied() {
            let looks = FACINGS.map(|facing| Look::of(&player, facing));
            player.accelerate(0.0);
            player.aim_y = player.aim().y;
            slide_y(player, ends, walls, |player, at| {
                let y = player.at.y;
                let at = if timeline.has_spikes { at & !terrain.spikes[row_at(y)] } else { at };
                if !at.is_empty() {
                    let target = Successor::Group(Group { world: *next, pose: Pose::of(&player, known.keeps) });
                    let alive = timeline.survivors(collider, looks, y, [at; 2]);
                    landings.push(Landing { ending: Ending::new(target, y), alive });
                }
            });
        }
        let slides = match row == terrain.walls[row_at(y)] {
            true => self.worlds.slides_along(&known.tables, y),
            false => self.worlds.slides_between([row; 2]),
        };
        let (steering, landings) = (Steering::Free, first..landings.len());
        branches.push(Branch { from, shift, steering, forgets_class, looks: None, slides, landings });
    }

    /// Adds the enemies to the scenery's plan, and returns the positions that it covers. Many groups share that plan, so
    /// it is measured for all positions at once: otherwise the work would depend on which thread came first.
    fn plan_by_the_scenery(
        &mut self,
        known: &KnownWorld,
        (onward, scenery): (&Onward, &Scenery),
        pose: Pose,
        positions: XSet,
        allowed: XSet,
    ) -> XSet {
        let (worlds, bare) = (self.worlds, self.worlds.get(scenery.now));
        let (timeline @ Timeline { near_things, pushed, blocks, .. }, player) = (&onward.timeline, &pose.player());
        let (allowed, usable) = match scenery.left_out {
            LeftOut::Enemies => (allowed, XSet::ALL),
            LeftOut::EnemiesAndPlatforms => {
                let (sweep, carriers) = (sweep(player), timeline.carriers.iter().map(|(block, _)| block));
                let areas = [near_things, pushed, &blocks[0], &blocks[1]].into_iter().flatten().chain(carriers);
                (!inland(timeline, sweep), clear_of(areas, sweep.grown(0, 1)))
            }
        };
        let positions = positions & allowed & usable;
        if positions.is_empty() {
            return positions;
        }
        let shared = bare.shared_plans.get(pose, Default::default);
        let plan = shared.get_or_init(|| {
            let all = allowed & self.measurer().roomy(bare, pose);
            let plan = self.measurer().measure(bare, pose, all, FramePlan::default());
            worlds.memory.add(plan.bytes());
            plan
        });
        let (collider, FramePlan { branches, landings, .. }) = (&worlds.context.loaded().collider, &mut self.own);
        for branch in plan.branches.iter().filter(|branch| !(branch.from & positions).is_empty()) {
            let (first, ends) = (landings.len(), (branch.from & positions).moved(branch.shift).widened(TOP));
            for &Landing { mut ending, alive } in &plan.landings[branch.landings.clone()] {
                let mut alive = alive.map(|alive| alive & ends);
                if (alive[0] | alive[1]).is_empty() {
                    continue;
                }
                if let Some(looks) = branch.looks.filter(|_| !matches!(ending.target, Successor::OffTheTables(_))) {
                    alive = onward.timeline.survivors(collider, looks, ending.y, alive);
                }
                if let Successor::Group(target) = &mut ending.target
                    && !ending.has_left_the_room
                    && *target != Group::ARRIVED
                {
                    target.world = scenery.with_enemies(worlds, known, onward.next, target.world);
                }
                landings.push(Landing { ending, alive });
            }
            branches.push(Branch { from: branch.from & usable, landings: first..landings.len(), ..branch.clone() });
        }
        plan.positions & usable
    }
}

/// [`Body::slide_y`] for a row of positions. It calls `land` with each player that comes of it, and where.
#[inline]
fn slide_y(player: Player, positions: XSet, walls: impl Fn(i32) -> XSet, mut land: impl FnMut(Player, XSet)) {
    let mut land = |at: XSet, y: i32, aim_y: i32, vy: f32| {
        let body = Body { at: Point::new(0, y), aim_y, vy, ..player.body };
        (!at.is_empty()).then(|| land(Player { body, ..player }, at));
    };
    let (mut blocked, mut aim_y, mut vy) = (positions, player.aim_y, player.vy);
    if !positions.is_empty() {
        slide(player.at.y, aim_y, &mut vy, |target, speed| {
            let walls = walls(target);
            land(blocked & !walls, target, target, speed);
            (blocked, aim_y) = (blocked & walls, target);
            !blocked.is_empty()
        });
        land(blocked, player.at.y, aim_y, 0.0);
    }
}

/// Positions that may be carried by `shift` before their own move.
#[derive(Clone, Copy)]
struct Carry {
    from: XSet,
    shift: i32,
    was_blocked: bool,
}

fn carries(timeline: &Timeline, y: i32, walls: impl Fn(i32) -> XSet) -> Vec<Carry> {
    let (mut all, mut carried, mut blocked) = (Vec::new(), XSet::EMPTY, XSet::EMPTY);
    for row in [y + 1, y - 1] {
        let mut left = !carried;
        for (block, speed) in timeline.carriers.iter().filter(|(block, _)| (block.y..block.bottom()).contains(&row)) {
            let beside = left & XSet::span(block.x..block.right());
            left &= !beside;
            if let Some(shift) = *speed {
                let from = beside & !walls(y).moved(-shift);
                (carried, blocked) = (carried | beside, blocked | beside & !from & !walls(y));
                all.push(Carry { from, shift, was_blocked: false });
            }
        }
    }
    // A blocked carry is tried again at the player's own speed, less one pixel.
    let shifts = (1 - TOP..TOP).filter(|_| !blocked.is_empty());
    all.extend(shifts.map(|shift| Carry { from: blocked & !walls(y).moved(-shift), shift, was_blocked: true }));
    all
}

/// All that the player's own move on this frame can come to, from an x of 0.
#[inline]
fn sweep(player: &Player) -> Rect {
    let heights = [Keys::NONE, Keys::FLIP].map(|keys| {
        let mut player = *player;
        player.press(keys);
        player.accelerate(0.0);
        player.aim().y
    });
    let [top, bottom] = [i32::min, i32::max].map(|outermost| heights.into_iter().fold(player.at.y, outermost));
    Rect::spanning(-TOP, top, TOP + 1, bottom + 1)
}

/// The positions from which a sweep comes near no edge.
#[inline]
fn inland(Timeline { clear_of_edges: clear, .. }: &Timeline, sweep: Rect) -> XSet {
    let is_inland = clear.y <= sweep.y && sweep.bottom() <= clear.bottom();
    if is_inland { XSet::span(clear.x - sweep.x..clear.right() + sweep.x) } else { XSet::EMPTY }
}

/// The positions from which a sweep meets none of some areas.
#[inline]
fn clear_of<'a>(areas: impl IntoIterator<Item = &'a Rect>, sweep: Rect) -> XSet {
    let near = areas.into_iter().filter(|area| area.y < sweep.bottom() && sweep.y < area.bottom());
    near.fold(XSet::ALL, |clear, area| clear & !XSet::span(area.x + sweep.x..area.right() - sweep.x))
}
