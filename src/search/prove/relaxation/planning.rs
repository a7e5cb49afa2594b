//! Puts together the plan of a group's frame, from the cheapest source that each position allows.
//!
//! Among tiles and enemies the frame is worked out here, in the simulator's order and with its own code for everything
//! but the wall tests. Anywhere else it is measured. The soundness tests hold both to every kind of real frame.

use std::sync::Arc;

use super::layer::{Group, Pose};
use super::measure::Measurer;
use super::plan::{Branch, Ending, Landing, Plan, Successor};
use super::sideways::TOP;
use super::worlds::{KnownWorld, Onward, Scenery, Worlds};
use crate::base::geometry::Point;
use crate::game::body::{Body, slide};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::story::interference::Steering;
use crate::search::core::tables::{FACINGS, Look};
use crate::search::core::timeline::Timeline;
use crate::search::core::xset::{XSet, row_at};

pub(super) struct FramePlanner<'a> {
    worlds: &'a Worlds<'a>,
    /// Most chunks of groups need none.
    measurer: Option<Measurer<'a>>,
    own: Plan,
    measured: Option<Arc<Plan>>,
}

impl<'a> FramePlanner<'a> {
    pub fn new(worlds: &'a Worlds<'a>) -> Self {
        Self { worlds, measurer: None, own: Plan::default(), measured: None }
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
    pub fn deaths(&self) -> impl Iterator<Item = (Group, XSet)> {
        [&self.own].into_iter().chain(self.measured.as_deref()).flat_map(|plan| plan.deaths.iter().copied())
    }

    pub fn plan(&mut self, group: Group, positions: XSet) {
        let (known, player, mut covered) = (self.worlds.get(group.world), group.pose.player(), XSet::EMPTY);
        self.own.branches.clear();
        self.own.landings.clear();
        self.own.deaths.clear();
        if let Some(onward) = self.worlds.onward(known).filter(|_| player.reviving == 0 && !player.is_dead()) {
            let open = open_positions(&onward.timeline, known, &player);
            covered = open;
            if !(positions & open).is_empty() {
                self.plan_in_the_open(known, onward, player, positions & open);
            }
            if let Some(scenery) = onward.scenery.as_ref().filter(|_| !(positions & !open).is_empty()) {
                covered |= self.plan_by_the_scenery(known, (onward, scenery), group.pose, positions, !open);
            }
        }
        let left = positions & !covered;
        self.measured = (!left.is_empty()).then(|| self.measurer().plan(group, left, !covered));
    }

    fn plan_in_the_open(
        &mut self,
        known: &KnownWorld,
        Onward { timeline, next, .. }: &Onward,
        before: Player,
        positions: XSet,
    ) {
        let (collider, terrain, y) = (&self.worlds.context.loaded().collider, &*known.ground.terrain, before.at.y);
        let Plan { branches, landings, deaths, .. } = &mut self.own;
        deaths.extend(self.worlds.dying(*next, &before).map(|dead| (dead, positions)));
        let walls = |y: i32| terrain.walls[row_at(y)];
        let where_ = |holds: bool, set: XSet| if holds { set } else { !set };
        for (floor, ceiling) in [(false, false), (true, false), (false, true), (true, true)] {
            let from = positions & where_(floor, walls(y + 1)) & where_(ceiling, walls(y - 1));
            if from.is_empty() {
                continue;
            }
            let (first, ends) = (landings.len(), from.widened(TOP) & !walls(y));
            for keys in [Keys::NONE, Keys::FLIP].into_iter().take(1 + usize::from(before.can_flip())) {
                let mut player = before;
                player.press(keys);
                player.note_contact(floor, ceiling);
                let looks = FACINGS.map(|facing| Look::of(&player, facing));
                player.accelerate(0.0);

                let mut land = |at: XSet, y: i32, aim_y: i32, vy: f32| {
                    let at = if timeline.has_spikes { at & !terrain.spikes[row_at(y)] } else { at };
                    if !at.is_empty() {
                        let player = Player { body: Body { at: Point::new(0, y), aim_y, vy, ..player.body }, ..player };
                        let target = Successor::Group(Group { world: *next, pose: Pose::of(&player, known.keeps) });
                        let alive = timeline.survivors(collider, looks, y, [at; 2]);
                        landings.push(Landing { ending: Ending::new(target, y), alive });
                    }
                };
                let (mut blocked, mut aim_y, mut vy) = (ends, y, player.vy);
                slide(y, player.aim().y, &mut vy, |target, speed| {
                    land(blocked & !walls(target), target, target, speed);
                    (blocked, aim_y) = (blocked & walls(target), target);
                    !blocked.is_empty()
                });
                land(blocked, y, aim_y, 0.0);
            }
            branches.push(Branch {
                from,
                shift: 0,
                steering: Steering::Free,
                forgets_class: false,
                looks: None,
                slides: self.worlds.slides_along(&known.ground, y),
                landings: first..landings.len(),
            });
        }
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
        let shared = bare.shared_plans.get(pose, Default::default);
        let plan = shared.get_or_init(|| {
            let all = allowed & self.measurer().roomy(bare, pose);
            let plan = self.measurer().measure(bare, pose, all);
            worlds.memory.add(plan.bytes());
            plan
        });
        let (collider, Plan { branches, landings, .. }) = (&worlds.context.loaded().collider, &mut self.own);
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
            branches.push(Branch { landings: first..landings.len(), ..branch.clone() });
        }
        plan.positions
    }
}

/// The positions from which no move of this frame comes near an edge or a thing, and that are not in a wall.
fn open_positions(timeline: &Timeline, known: &KnownWorld, player: &Player) -> XSet {
    let y = player.at.y;
    let (mut top, mut bottom) = (y, y);
    for keys in [Keys::NONE, Keys::FLIP] {
        let mut player = *player;
        player.press(keys);
        player.accelerate(0.0);
        (top, bottom) = (top.min(player.aim().y), bottom.max(player.aim().y));
    }
    let clear = timeline.clear_of_edges;
    if top < clear.y || bottom >= clear.bottom() {
        return XSet::EMPTY;
    }
    let near = timeline.near_things.iter().filter(|area| area.y <= bottom && top < area.bottom());
    let near = near.fold(XSet::EMPTY, |near, area| near | XSet::span(area.x - TOP..area.right() + TOP));
    XSet::span(clear.x + TOP..clear.right() - TOP) & !near & !known.ground.terrain.walls[row_at(y)]
}
