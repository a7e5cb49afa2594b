//! One frame of the relaxed search, forwards or backwards, for all the x positions of a group at once.

use super::layer::{ClassRows, DEAD_X, Group, in_any_class};
use super::plan::{Branch, Successor};
use super::planning::FramePlanner;
use super::sideways::{Automaton, Band, Detail, Move, TOP};
use super::worlds::Worlds;
use crate::game::story::interference::Steering;
use crate::search::core::xset::{SparseSets, XSet};

type BySteering = [SparseSets; Steering::ALL.len()];

/// One thread's working memory.
pub(crate) struct Stepper<'a> {
    worlds: &'a Worlds<'a>,
    automaton: &'static Automaton,
    planner: FramePlanner<'a>,
    /// The positions from which each move can be made.
    moves: BySteering,
    /// Those from which it leads on.
    good: BySteering,
    moved: SparseSets,
    /// For each landing of a branch, the ends that are of use.
    useful: Vec<XSet>,
    /// Where states went that rows cannot follow, as in [`Successor::OffTheTables`].
    pub escapes: Vec<(Option<Group>, XSet)>,
    work: usize,
}

/// Positions that a frame leads to.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reached {
    pub group: Group,
    pub class: u16,
    pub positions: XSet,
    /// As in [`Ending`](super::plan::Ending).
    pub is_disturbed: bool,
    pub has_entered: bool,
}

impl Reached {
    /// States that a search is given, and that no frame of its own led to.
    pub fn given(group: Group, class: u16, positions: XSet) -> Self {
        Self { group, class, positions, is_disturbed: false, has_entered: false }
    }

    pub fn dead(group: Group, automaton: &Automaton) -> Self {
        Self::given(group, automaton.at_rest(), XSet::only(DEAD_X))
    }
}

impl Drop for Stepper<'_> {
    fn drop(&mut self) {
        self.worlds.context.budget.count(self.work + self.planner.frames_played(), 0);
    }
}

impl<'a> Stepper<'a> {
    pub fn new(worlds: &'a Worlds<'a>, detail: Detail) -> Self {
        let (moves, good, moved, useful) = Default::default();
        let (automaton, planner) = (Automaton::at(detail), FramePlanner::new(worlds));
        Self { worlds, automaton, planner, moves, good, moved, useful, escapes: Vec::new(), work: 0 }
    }

    /// Works out the plan of a group, and the moves that its branches call for.
    fn plan(&mut self, group: Group, rows: &ClassRows) {
        self.planner.plan(group, in_any_class(rows));
        self.moves.iter_mut().for_each(SparseSets::clear);
        for (branch, _) in self.planner.branches() {
            let moves = &mut self.moves[branch.steering as usize];
            if moves.entries().is_empty() {
                for &(class, positions) in rows {
                    let onward = &self.automaton.classes[usize::from(class)].moves[branch.steering as usize];
                    onward.iter().for_each(|&next| moves.add(next, positions));
                }
                self.work += moves.entries().len() / 4;
            }
        }
        self.work += 2;
    }

    /// Calls `visit` with each move that a branch allows from `starts`, and where it begins once they are carried.
    #[inline]
    fn moves_in(&self, branch: &Branch, starts: XSet, mut visit: impl FnMut(Move, XSet)) {
        let sources = self.moves[branch.steering as usize].entries().iter();
        let sources = sources.map(|&(index, positions)| (index, positions & starts));
        let sources = sources.filter(|(_, positions)| !positions.is_empty());
        if !branch.forgets_class {
            sources.for_each(|(index, positions)| {
                visit(self.automaton.moves[usize::from(index)], positions.moved(branch.shift))
            });
        } else if let Some(positions) = sources.map(|(_, positions)| positions).reduce(|a, b| a | b) {
            self.automaton.any_move().iter().for_each(|&next| visit(next, positions.moved(branch.shift)));
        }
    }

    /// Calls `emit` with all that `rows` can reach among the positions that `wanted` gives for each group.
    pub fn forwards(
        &mut self,
        group: Group,
        rows: &ClassRows,
        wanted: impl Fn(&Group) -> XSet,
        mut emit: impl FnMut(Reached),
    ) {
        self.plan(group, rows);
        let (classes, all) = (&self.automaton.classes, in_any_class(rows));
        let mut moved = std::mem::take(&mut self.moved);
        for (branch, landings) in self.planner.branches().filter(|(branch, _)| !(branch.from & all).is_empty()) {
            self.useful.clear();
            self.useful.extend(landings.iter().map(|landing| match landing.ending.target {
                Successor::Group(target) => landing.alive(None) & wanted(&target).moved(-landing.ending.shift),
                Successor::Avoids(_) | Successor::OffTheTables(_) => landing.alive(None),
            }));
            let ends = self.useful.iter().fold(XSet::EMPTY, |all, ends| all | *ends);
            if ends.is_empty() {
                continue;
            }
            moved.clear();
            let (slides, starts) = (self.worlds.slides(branch.slides), ends.widened(TOP).moved(-branch.shift));
            self.moves_in(branch, branch.from & starts, |Move { band, class }, positions| {
                if let Band::UpTo(reach) = band {
                    return moved.add(class, slides.ends(positions, reach.into()));
                }
                for slide in slides.of(band) {
                    let sliding = positions & slide.from;
                    if !sliding.is_empty()
                        && let arrived = sliding.moved(slide.dx) & ends
                        && !arrived.is_empty()
                    {
                        classes[usize::from(class)].after(slide.loss).iter().for_each(|&it| moved.add(it, arrived));
                    }
                }
            });
            for (landing, useful) in landings.iter().zip(&self.useful).filter(|(_, useful)| !useful.is_empty()) {
                let ending = landing.ending;
                for &(class, positions) in moved.entries() {
                    let alive = positions & *useful & landing.alive(classes[usize::from(class)].facing);
                    match ending.target {
                        _ if alive.is_empty() => {}
                        Successor::Group(group) => {
                            let (positions, is_disturbed) = (alive.moved(ending.shift), ending.is_disturbed);
                            emit(Reached {
                                group,
                                class,
                                positions,
                                is_disturbed,
                                has_entered: ending.has_left_the_room,
                            });
                        }
                        Successor::Avoids(event) => self.worlds.context.avoid(event),
                        Successor::OffTheTables(to) => self.escapes.push((to, alive.moved(ending.shift))),
                    }
                }
            }
        }
        self.moved = moved;
        for death in self.planner.deaths().filter(|it| !(it.from & all).is_empty() && !wanted(&it.group).is_empty()) {
            emit(Reached { is_disturbed: death.is_disturbed, ..Reached::dead(death.group, self.automaton) });
        }
    }

    /// The part of `rows` from which one frame can reach what `marked` gives for a group.
    pub fn backwards<'m>(
        &mut self,
        group: Group,
        rows: &ClassRows,
        marked: impl Fn(&Group) -> Option<&'m ClassRows>,
    ) -> Vec<(u16, XSet)> {
        self.plan(group, rows);
        let (wanted, good, automaton) = (&mut self.moved, &mut self.good, self.automaton);
        let (classes, all) = (&automaton.classes, in_any_class(rows));
        good.iter_mut().for_each(SparseSets::clear);
        for (branch, landings) in self.planner.branches().filter(|(branch, _)| !(branch.from & all).is_empty()) {
            wanted.clear();
            for landing in landings {
                let Successor::Group(target) = landing.ending.target else { continue };
                for &(class, positions) in marked(&target).unwrap_or_default() {
                    let alive = landing.alive(classes[usize::from(class)].facing);
                    wanted.add(class, positions.moved(-landing.ending.shift) & alive);
                }
            }
            if wanted.entries().is_empty() {
                continue;
            }
            let slides = self.worlds.slides(branch.slides);
            let leading_on = |&Move { band, class }: &Move| {
                let ends = |loss| classes[usize::from(class)].after(loss).iter().filter_map(|&class| wanted.get(class));
                let starts = match band {
                    Band::UpTo(reach) => wanted.get(class).map(|&ends| slides.starts(ends, reach.into())),
                    _ => (slides.of(band).iter())
                        .filter_map(|slide| {
                            Some(ends(slide.loss).copied().reduce(|a, b| a | b)?.moved(-slide.dx) & slide.from)
                        })
                        .reduce(|a, b| a | b),
                };
                starts.map_or(XSet::EMPTY, |starts| starts.moved(-branch.shift) & branch.from)
            };
            let by_any = || automaton.any_move().iter().map(leading_on).fold(XSet::EMPTY, |a, b| a | b);
            let (by_any, steering) = (branch.forgets_class.then(by_any), branch.steering as usize);
            for &(index, from) in self.moves[steering].entries() {
                if !(from & branch.from).is_empty() {
                    let starts = by_any.unwrap_or_else(|| leading_on(&automaton.moves[usize::from(index)]));
                    good[steering].add(index, starts);
                }
            }
        }
        let deaths = self.planner.deaths().filter(|death| marked(&death.group).is_some());
        let (mut kept, by_dying) = (Vec::new(), deaths.fold(XSet::EMPTY, |all, death| all | death.from));
        for &(class, positions) in rows {
            let used = classes[usize::from(class)].moves.iter().zip(&*good).filter(|(_, it)| !it.entries().is_empty());
            let onward = used.flat_map(|(moves, good)| moves.iter().filter_map(|&next| good.get(next)));
            let positions = positions & onward.fold(by_dying, |all, set| all | *set);
            kept.extend((!positions.is_empty()).then_some((class, positions)));
        }
        kept
    }
}
