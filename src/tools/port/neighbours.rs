//! The strats within some edits of a given one, as states of the solver's breadth-first search.
//!
//! It plays every strat within one edit, then every one within two, and so on. Each state holds a player on every target,
//! and a place in the given strat. No state is dropped but for an equal one with no more edits.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use pathfinding::directed::dijkstra::dijkstra;

use super::{Action, Edit, PortOptions};
use crate::base::parallel::lock;
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::{Budget, Stop};
use crate::search::core::frontier::{Children, Frontier, Node, Successors};
use crate::search::core::hands::combinations;
use crate::search::core::path::Path;
use crate::search::core::problem::{Problem, Status};
use crate::search::core::shared_worlds::Shareable;

/// A strat most often fails for what it did just before. So edits are first tried from this many frames before the
/// failure, and then from twice as far back each time.
const FIRST_LOOK_BACK: u32 = 8;

/// For each target, its world and the bits in which its packed player differs from the node's own. Those are mostly none,
/// so many nodes share these. `None` once the target has reached the goal.
type TargetWorlds = Vec<Option<(World, u128)>>;

impl Shareable for TargetWorlds {
    fn bytes(&self) -> usize {
        self.iter().flatten().map(|(world, _)| world.bytes() + size_of_val(world)).sum()
    }
}

/// A node's tag counts the frames of the given strat that it has used up, and its changes count its edits.
pub(super) struct Neighbours<'a> {
    levels: Vec<&'a LoadedLevel>,
    problem: &'a Problem,
    /// The strat, and then its last keys for as long as arriving still counts.
    frames: &'a [Keys],
    /// The keys of each of its frames, and all that an edit may press.
    presses: BTreeSet<Keys>,
    has_goal: bool,
    pub most_edits: u8,
    /// No edit comes before this many frames are used up.
    first_edit: u32,
    /// The unmodelled things that any search has met.
    avoided: Mutex<BTreeSet<String>>,
    /// Those that the proof for fewer edits rests on.
    pub assumes: Vec<String>,
}

impl<'a> Neighbours<'a> {
    pub fn new(levels: Vec<&'a LoadedLevel>, problem: &'a Problem, frames: &'a [Keys], has_goal: bool) -> Self {
        let all_keys = frames.iter().fold(Keys::LEFT | Keys::RIGHT | Keys::FLIP, |all, &keys| all | keys);
        let presses = combinations(all_keys).chain(frames.iter().copied()).collect();
        let (avoided, assumes) = Default::default();
        Self { levels, problem, frames, presses, has_goal, most_edits: 0, first_edit: 0, avoided, assumes }
    }

    /// The frames that can be used up once `keys` are pressed, each with the edits made by then. A removal comes just
    /// before a frame that is kept, since it gains nothing beside another kind of edit.
    fn places_after(&self, (used, edits): (u32, u8), keys: Keys) -> impl Iterator<Item = (u32, u8)> + '_ {
        let spare = if used < self.first_edit { 0 } else { self.most_edits - edits };
        let ahead = (0..=spare).zip(used + 1..).zip(&self.frames[used as usize..]);
        let kept = ahead.filter(move |(_, own)| **own == keys).map(move |((removed, used), _)| (used, edits + removed));
        let (changed, added) = ((self.frames[used as usize] != keys).then_some(used + 1), used);
        kept.chain(changed.into_iter().chain([added]).filter(move |_| spare > 0).map(move |used| (used, edits + 1)))
    }

    /// With no goal, whether the edits that are left can remove the rest of the strat.
    fn has_survived(&self, (used, edits): (u32, u8)) -> bool {
        !self.has_goal && self.frames.len() - used as usize <= usize::from(self.most_edits - edits)
    }

    /// Plays a frame from a node's worlds and player, into `worlds`. Returns the new player, unless some target fails.
    fn play(
        &self,
        (from, player): (&TargetWorlds, u128),
        press: (u32, Keys),
        worlds: &mut TargetWorlds,
    ) -> Option<u128> {
        let mut first = None;
        for ((from, to), loaded) in from.iter().zip(worlds).zip(&self.levels) {
            let Some((from, old_difference)) = from else {
                *to = None;
                continue;
            };
            let (world, difference) = to.get_or_insert_with(|| (from.clone(), 0));
            world.clone_from(from);
            let mut player = Player::unpack(player ^ old_difference);
            match self.problem.play(loaded, world, &mut player, press, &mut 0).0 {
                Status::GoesOn => *difference = player.pack() ^ *first.get_or_insert(player.pack()),
                Status::Arrives => *to = None,
                Status::Ends => return None,
                Status::Avoids(event) => {
                    lock(&self.avoided).insert(loaded.describe(event));
                    return None;
                }
            }
        }
        Some(first.unwrap_or(0))
    }

    /// The keys of a strat that succeeds on every target, or else the frame on which the last failed.
    fn search(
        &self,
        starts: &[State],
        PortOptions { most_bytes, stop, .. }: &PortOptions,
    ) -> Result<Result<Vec<Keys>, u32>, Stop> {
        let (budget, player) = (Arc::new(Budget::new(*most_bytes)), starts[0].player.pack());
        let worlds = starts.iter().map(|start| Some((start.world.clone(), start.player.pack() ^ player))).collect();
        let mut frontier = Frontier::empty(&budget);
        frontier.is_parallel = true;
        frontier.add((worlds, 0), player, 0, Path::default());
        while !frontier.nodes.is_empty() {
            stop().or((budget.spare_bytes() == 0).then_some(Stop::Memory)).map_or(Ok(()), Err)?;
            if let ControlFlow::Break(Some(route)) = frontier.advance_a_batch(self) {
                return Ok(Ok(route));
            }
        }
        Ok(Err(frontier.frame))
    }

    /// The keys of a strat that succeeds with the fewest edits, if any within the limit does. However it ends, it has
    /// proved that at least [`Self::most_edits`] are needed.
    pub fn nearest(&mut self, starts: &[State], options: &PortOptions) -> Result<Option<Vec<Keys>>, Stop> {
        let (mut failure, mut look_back) = (None, FIRST_LOOK_BACK);
        while u32::from(self.most_edits) <= options.max_edits {
            self.first_edit = failure.map_or(0, |frame: u32| frame.saturating_sub(look_back));
            match self.search(starts, options)? {
                Ok(route) => return Ok(Some(route)),
                Err(_) if self.first_edit > 0 => look_back *= 2,
                Err(frame) => {
                    (failure, look_back) = (failure.or(Some(frame)), FIRST_LOOK_BACK);
                    self.assumes = lock(&self.avoided).iter().cloned().collect();
                    self.most_edits += 1;
                }
            }
        }
        Ok(None)
    }

    /// The edits that turn the given strat into the one that the last search found.
    pub fn edits(&self, route: &[Keys]) -> Vec<Edit> {
        let next = |&(played, place): &(usize, (u32, u8))| {
            let keys = route.get(played).filter(|_| (place.0 as usize) < self.frames.len());
            let places = keys.into_iter().flat_map(move |&keys| self.places_after(place, keys));
            places.map(move |next| ((played + 1, next), next.1 - place.1))
        };
        let is_the_end = |&(played, place): &_| played == route.len() && (self.has_goal || self.has_survived(place));
        let (places, _) = dijkstra(&(0, (0, 0)), next, is_the_end).expect("the search took these same steps");
        let edit = |action, used: u32, keys: Keys| Edit { frame: used + 1, action, keys: keys.to_string() };
        let removal = |used: u32| edit(Action::Remove, used, self.frames[used as usize]);
        let mut edits = Vec::new();
        for (&[(_, (before, _)), (_, (after, _))], &keys) in places.array_windows().zip(route) {
            match after - before {
                0 => edits.push(edit(Action::Add, before, keys)),
                1 if self.frames[before as usize] != keys => edits.push(edit(Action::Change, before, keys)),
                _ => edits.extend((before..after - 1).map(removal)),
            }
        }
        let unused = places.last().filter(|_| !self.has_goal).map(|(_, (used, _))| *used..self.frames.len() as u32);
        edits.extend(unused.into_iter().flatten().map(removal));
        edits
    }
}

impl Successors<TargetWorlds, u32> for Neighbours<'_> {
    fn expand(
        &self,
        frontier: &Frontier<TargetWorlds, u32>,
        nodes: &[Node<u32>],
        children: &mut Children<TargetWorlds, u32>,
    ) {
        let (mut worlds, mut last) = (vec![None; self.levels.len()], 0);
        for (node, keys) in nodes.iter().flat_map(|node| self.presses.iter().map(move |&keys| (node, keys))) {
            let mut places = self.places_after((node.key.tag, node.changes), keys).peekable();
            let (from, press) = ((&frontier.world_of(node).world, node.packed_player()), (frontier.frame + 1, keys));
            let Some(player) = places.peek().and_then(|_| self.play(from, press, &mut worlds)) else { continue };
            for place in places {
                if worlds.iter().all(Option::is_none) || self.has_survived(place) {
                    children.note(Status::Arrives, &node.child(keys, place));
                } else if (place.0 as usize) < self.frames.len() {
                    last = children.number_of(&worlds, 0, last);
                    children.add(node.child(keys, place), last, player);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::geometry::{Point, Rect};
    use crate::game::keys::Inputs;
    use crate::game::testing::{Arena, any_arena, any_engine, any_keys, cases};
    use crate::search::core::problem::{Cursor, Goal, Waypoint};
    use crate::tools::plan::Success;

    const ALL_KEYS: Keys = Keys::from_bits(7);

    fn apply(strat: &mut Vec<Keys>, at: usize, action: Action, keys: Keys) {
        strat.splice(at..at + usize::from(action != Action::Add), (action != Action::Remove).then_some(keys));
    }

    fn with_one_more_edit(strats: &BTreeSet<Vec<Keys>>) -> BTreeSet<Vec<Keys>> {
        let mut all = BTreeSet::new();
        for (strat, action) in
            strats.iter().flat_map(|it| [Action::Change, Action::Add, Action::Remove].map(|a| (it, a)))
        {
            for (at, keys) in (0..strat.len()).flat_map(|at| combinations(ALL_KEYS).map(move |keys| (at, keys))) {
                let mut edited = strat.clone();
                apply(&mut edited, at, action, keys);
                all.insert(edited);
            }
        }
        all
    }

    proptest! {
        #![proptest_config(cases(48))]

        /// The second target has another engine and starts a little aside. The goal is where other keys lead.
        #[test]
        fn porting_agrees_with_playing_every_edited_strat(
            (arena, engine, aside) in (any_arena(), any_engine(), -4..=4),
            (frames, other_keys, has_goal) in (any_keys(12, 8), any_keys(12, 8), prop::bool::weighted(0.8)),
        ) {
            let mut second = Arena { engine, ..arena.clone() };
            second.start.at = arena.start.at.map(|at| at + Point::new(aside, 0));
            let (levels, starts): (Vec<_>, Vec<_>) = [arena.play(), second.play()].into_iter().unzip();
            let mut end = starts[0].clone();
            frames[..frames.len() - 3].iter().chain(&other_keys[..3]).for_each(|&keys| _ = levels[0].step(&mut end, keys));
            let area = Rect::sized(end.player.at, 1, 1).grown(2, 2);
            let place = Waypoint { area: Some(area), ..Waypoint::room(end.world.scene.room) };
            let problem = &Problem::new(if has_goal { Goal::At(place) } else { Goal::Finish });
            let works = |keys: &Vec<Keys>| {
                levels.iter().zip(&starts).all(|(loaded, start)| {
                    let status = Cursor::begin(loaded, problem, start.clone()).0.follow(loaded, problem, keys).1;
                    status == if has_goal { Status::Arrives } else { Status::GoesOn }
                })
            };
            let given = BTreeSet::from([frames.clone()]);
            let once = with_one_more_edit(&given);
            let fewest = [&given, &once, &with_one_more_edit(&once)].iter().position(|strats| strats.iter().any(works));

            let mut neighbours = Neighbours::new(levels.iter().collect(), problem, &frames, has_goal);
            let options = PortOptions { success: Success::default(), max_edits: 2, most_bytes: usize::MAX, stop: &|| None };
            let route = neighbours.nearest(&starts, &options).unwrap();
            prop_assert_eq!((route.is_some(), usize::from(neighbours.most_edits)), (fewest.is_some(), fewest.unwrap_or(3)));
            if let Some(route) = route {
                let (edits, mut edited) = (neighbours.edits(&route), frames.clone());
                for Edit { frame, action, keys } in edits.iter().rev() {
                    let keys = format!("1{keys}").parse::<Inputs>().unwrap().frames()[0];
                    apply(&mut edited, *frame as usize - 1, *action, keys);
                }
                prop_assert!(Some(edits.len()) == fewest && works(&route) && edited.starts_with(&route), "{edits:?}");
                prop_assert!(has_goal || edited == route);
            }
        }
    }
}
