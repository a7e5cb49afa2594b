//! One frame of the relaxed search, forwards or backwards, for all the x positions of a group at once.
//!
//! Among tiles and enemies the frame is planned here, in the simulator's order and with its own code for everything
//! but the wall tests. Anywhere else it is measured. The soundness tests hold both to every kind of real frame.

use std::sync::Arc;

use super::layer::{ClassRows, Group, WorldId};
use super::measure::Measurer;
use super::plan::{Branch, Landing, Plan, Target};
use super::sideways::{Automaton, Detail, Move, TOP};
use super::timeline::Timeline;
use super::worlds::{Known, Worlds};
use crate::base::geometry::Point;
use crate::game::body::{Body, slide};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::search::tables::{FACINGS, Look};
use crate::search::xset::{SparseSets, XSet, row_at};

/// One thread's working memory.
pub(in crate::search) struct Stepper<'a> {
    worlds: &'a Worlds<'a>,
    automaton: &'static Automaton,
    measurer: Measurer<'a>,
    /// For the positions that are near nothing.
    open_plan: Plan,
    /// The positions from which each move can be made.
    moves: SparseSets,
    moved: SparseSets,
    good: SparseSets,
    /// A script may set any speed, and keeps notes of keys and looks in the world. So a row can follow one only at the
    /// coarsest detail, and real states cannot be looked up in what comes of it.
    pub has_met_a_script: bool,
    /// Whether some state went where rows cannot follow, which voids the pass.
    pub has_escaped: bool,
    work: usize,
}

impl Drop for Stepper<'_> {
    fn drop(&mut self) {
        self.worlds.context.meter.count(self.work + self.measurer.frames, 0);
    }
}

impl<'a> Stepper<'a> {
    pub fn new(worlds: &'a Worlds<'a>, detail: Detail) -> Self {
        let (open_plan, moves, moved, good) = Default::default();
        let (automaton, measurer) = (Automaton::at(detail), Measurer::new(worlds));
        Self {
            worlds,
            automaton,
            measurer,
            open_plan,
            moves,
            moved,
            good,
            has_met_a_script: false,
            has_escaped: false,
            work: 0,
        }
    }

    /// Works out the moves and the open plan of a group. Returns the plan for any positions that are near something.
    fn plan(&mut self, group: Group, rows: &ClassRows) -> Option<Arc<Plan>> {
        let (known, player, mut all) = (self.worlds.get(group.world), group.player(), XSet::EMPTY);
        self.moves.clear();
        for &(class, positions) in rows {
            all |= positions;
            self.automaton.classes[usize::from(class)].moves.iter().for_each(|&next| self.moves.add(next, positions));
        }
        self.work += 3 + self.moves.entries().len() / 2;

        self.open_plan.branches.clear();
        self.open_plan.landings.clear();
        let mut open = XSet::EMPTY;
        if let Some((timeline, next)) = self.worlds.timeline(known).filter(|_| player.reviving == 0) {
            open = open_positions(timeline, known, &player);
            if !(all & open).is_empty() {
                self.plan_in_the_open(known, timeline, *next, player, all & open);
            }
        }
        (!(all & !open).is_empty()).then(|| self.measurer.plan(group, all & !open, !open))
    }

    fn plan_in_the_open(&mut self, known: &Known, timeline: &Timeline, next: WorldId, before: Player, positions: XSet) {
        let (collider, terrain, y) = (&self.worlds.context.rules().collider, &*known.ground.terrain, before.at.y);
        let Plan { branches, landings, .. } = &mut self.open_plan;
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
                        let [left, right] = looks.map(|look| at & !timeline.lethal(collider, look, y));
                        let player = Player { body: Body { at: Point::new(0, y), aim_y, vy, ..player.body }, ..player };
                        let target = Target::Group(Group::new(next, &player, known.has_carriers));
                        landings.push(Landing {
                            target,
                            alive: [left, right, left | right],
                            shift: 0,
                            is_scripted: false,
                        });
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
            let slides = self.worlds.slides_along(&known.ground, y).clone();
            branches.push(Branch { from, shift: 0, forgets_class: false, slides, landings: first..landings.len() });
        }
    }

    /// Calls `visit` with each move that a branch allows, and the positions from which it is made.
    #[inline]
    fn moves_in(&self, branch: &Branch, mut visit: impl FnMut(Move, XSet)) {
        let sources = self.moves.entries().iter().map(|&(index, positions)| (index, positions & branch.from));
        let sources = sources.filter(|(_, positions)| !positions.is_empty());
        if !branch.forgets_class {
            sources.for_each(|(index, positions)| {
                visit(self.automaton.moves[usize::from(index)], positions.moved(branch.shift))
            });
        } else if let Some(positions) = sources.map(|(_, positions)| positions).reduce(|a, b| a | b) {
            self.automaton.moves.iter().for_each(|&next| visit(next, positions.moved(branch.shift)));
        }
    }

    /// Calls `emit` with every group that `rows` can reach and for which `is_wanted` holds.
    pub fn forwards(
        &mut self,
        group: Group,
        rows: &ClassRows,
        is_wanted: impl Fn(&Group) -> bool,
        mut emit: impl FnMut(Group, u16, XSet),
    ) {
        let measured = self.plan(group, rows);
        let (classes, mut moved) = (&self.automaton.classes, std::mem::take(&mut self.moved));
        for plan in [&self.open_plan].into_iter().chain(measured.as_deref()) {
            for branch in &plan.branches {
                let is_wanted = |landing: &&Landing| match landing.target {
                    Target::Group(target) => is_wanted(&target),
                    Target::Avoids(_) | Target::OffTheTables => true,
                };
                let mut landings = plan.landings[branch.landings.clone()].iter().filter(is_wanted).peekable();
                if landings.peek().is_none() {
                    continue;
                }
                moved.clear();
                self.moves_in(branch, |Move { band, class }, positions| {
                    for slide in branch.slides.of(band) {
                        let sliding = positions & slide.from;
                        if !sliding.is_empty() {
                            let arrived = sliding.moved(slide.dx);
                            classes[usize::from(class)]
                                .after(slide.loss)
                                .iter()
                                .for_each(|&class| moved.add(class, arrived));
                        }
                    }
                });
                for landing in landings {
                    for &(class, positions) in moved.entries() {
                        let alive = positions & landing.alive(classes[usize::from(class)].facing);
                        match landing.target {
                            _ if alive.is_empty() => {}
                            Target::Group(target) => {
                                self.has_met_a_script |= landing.is_scripted;
                                emit(target, class, alive.moved(landing.shift));
                            }
                            Target::Avoids(event) => self.worlds.context.avoid(event),
                            Target::OffTheTables => self.has_escaped = true,
                        }
                    }
                }
            }
        }
        self.moved = moved;
    }

    /// The part of `rows` from which one frame can reach what `marked` gives for a group.
    pub fn backwards<'m>(
        &mut self,
        group: Group,
        rows: &ClassRows,
        marked: impl Fn(&Group) -> Option<&'m ClassRows>,
    ) -> Vec<(u16, XSet)> {
        let measured = self.plan(group, rows);
        let Automaton { classes, moves, .. } = self.automaton;
        let Self { moved: wanted, good, .. } = self;
        good.clear();
        for plan in [&self.open_plan].into_iter().chain(measured.as_deref()) {
            for branch in &plan.branches {
                wanted.clear();
                for landing in &plan.landings[branch.landings.clone()] {
                    let Target::Group(target) = landing.target else { continue };
                    for &(class, positions) in marked(&target).unwrap_or_default() {
                        wanted.add(
                            class,
                            positions.moved(-landing.shift) & landing.alive(classes[usize::from(class)].facing),
                        );
                    }
                }
                if wanted.entries().is_empty() {
                    continue;
                }
                let leading_on = |&Move { band, class }: &Move| {
                    let mut starts = XSet::EMPTY;
                    for slide in branch.slides.of(band) {
                        let ends =
                            classes[usize::from(class)].after(slide.loss).iter().filter_map(|&class| wanted.get(class));
                        if let Some(ends) = ends.copied().reduce(|a, b| a | b) {
                            starts |= ends.moved(-slide.dx) & slide.from;
                        }
                    }
                    starts.moved(-branch.shift) & branch.from
                };
                let by_any = branch.forgets_class.then(|| moves.iter().map(leading_on).fold(XSet::EMPTY, |a, b| a | b));
                for &(index, _) in self.moves.entries().iter().filter(|(_, from)| !(*from & branch.from).is_empty()) {
                    good.add(index, by_any.unwrap_or_else(|| leading_on(&moves[usize::from(index)])));
                }
            }
        }
        let keep = |&(class, positions): &(u16, XSet)| {
            let onward = classes[usize::from(class)].moves.iter().filter_map(|&next| good.get(next));
            Some((class, positions & onward.fold(XSet::EMPTY, |all, set| all | *set)))
                .filter(|(_, kept)| !kept.is_empty())
        };
        if good.entries().is_empty() { Vec::new() } else { rows.iter().filter_map(keep).collect() }
    }
}

/// The positions from which no move of this frame comes near an edge or a thing, and that are not in a wall.
fn open_positions(timeline: &Timeline, known: &Known, player: &Player) -> XSet {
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
