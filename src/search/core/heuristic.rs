//! The successors of a [`Frontier`] on one version: the keys that can act, with each state rated or dropped by a [`Heuristic`].
//!
//! A world is stepped once for all its players who touch nothing. Two states merge only if no later frame can tell them apart.

use std::sync::Arc;

use super::budget::Budget;
use super::frontier::{Children, Frontier, Node, Successors};
use super::hands::combinations;
use super::path::Path;
use super::problem::{Cursor, Leg, Problem, Status};
use super::shared_worlds::SharedWorld;
use super::timeline::OpenSpace;
use crate::game::keys::Keys;
use crate::game::physics::Switch;
use crate::game::player::Player;
use crate::game::tricks::PlayedFrame;
use crate::game::world::World;
use crate::game::{LoadedLevel, State, Step};

/// With fewer states than this in a world, each is played in full.
const FEWEST_TO_SHARE: usize = 4;

pub(crate) trait Heuristic: Sync {
    /// What is worked out once for all the states in a world.
    type View;

    fn problem(&self) -> (&LoadedLevel, &Problem);

    fn view(&self, world: &World, leg: Leg) -> Self::View;

    /// A guess at the frames that a state after `frame` still needs, given its parent's. `None` drops it.
    fn rate(&self, view: &Self::View, frame: u32, player: &Player, parent: u32) -> Option<u32>;

    /// The keys to try, given all those that can make a difference outside the menus.
    fn keys(&self, _world: &World, _player: &Player, useful: Keys) -> impl Iterator<Item = Keys> {
        combinations(useful)
    }
}

/// Keeps every state.
impl Heuristic for (&LoadedLevel, &Problem) {
    type View = ();

    fn problem(&self) -> (&LoadedLevel, &Problem) {
        *self
    }

    fn view(&self, _: &World, _: Leg) {}

    fn rate(&self, (): &(), _: u32, _: &Player, _: u32) -> Option<u32> {
        Some(0)
    }
}

impl Frontier {
    pub fn new(budget: &Arc<Budget>, start: &Cursor, rating: u32) -> Self {
        let mut frontier = Self::empty(budget);
        frontier.first_frame = start.frame;
        frontier.insert(start, Path::default(), rating);
        frontier
    }

    /// As [`Self::add`].
    pub fn insert(&mut self, Cursor { state, leg, held, changes, .. }: &Cursor, path: Path, rating: u32) {
        let node = self.add((state.world.clone(), *leg), state.player.pack(), *held, path);
        (node.rating, node.changes) = (rating, *changes);
    }

    /// The point of the route that a node is.
    pub fn cursor(&self, node: &Node) -> Cursor {
        let (SharedWorld { world, leg, .. }, frame) = (self.world_of(node), self.first_frame + self.frame);
        let state = State { world: world.clone(), player: node.player() };
        Cursor { state, leg: *leg, held: node.key.tag, changes: node.changes, frame }
    }
}

/// Clears what no later frame can read, so that states which differ only in that are one.
#[inline(always)]
fn normalise(loaded: &LoadedLevel, may_respawn: bool, world: &World, player: &mut Player) {
    let stage = loaded.stage(world.scene.stage);
    // A script may take the player to a room where either is read.
    if world.progress.script.is_running || world.progress.cutscene.cue != 0 {
        return;
    }
    // On 2.2 both outlive a death, and may be read in the room of the respawn.
    if !stage.has_carriers && (!may_respawn || loaded.physics.has(Switch::RespawnResetsAim)) {
        player.aim_y = player.at.y;
    }
    if loaded.physics.has(Switch::FootingIgnoresSpeed) || (stage.one_ways.is_none() && !may_respawn) {
        player.last_heading_right = Some(false);
    }
}

impl<H: Heuristic> Successors for H {
    fn expand(&self, frontier: &Frontier, nodes: &[Node], children: &mut Children) {
        let ((loaded, problem), frame, mut views) = (self.problem(), frontier.frame + 1, Vec::new());
        let (mut world, mut last, mut frames) = (frontier.world_of(&nodes[0]).world.clone(), 0, 0);
        for nodes in nodes.chunk_by(|a, b| a.key.world == b.key.world) {
            // The first player who touches nothing steps the world for the others.
            let (from, mut untouched) = (frontier.world_of(&nodes[0]), None::<usize>);
            let open_space = (nodes.len() >= FEWEST_TO_SHARE).then(|| OpenSpace::of(loaded, &from.world)).flatten();
            let mut places = problem.places().chain(problem.avoid.iter().copied());
            let is_judged = places.any(|place| place.room == from.world.scene.room) || !problem.without.is_empty();
            for node in nodes {
                let before = node.player();
                let in_the_open = open_space.as_ref().and_then(|space| Some((space, space.beside(&before)?)));
                for keys in self.keys(&from.world, &before, problem.keys_to_try(loaded, &from.world, &before)) {
                    let Some(hands) = problem.hands.press(node.key.tag, node.changes, keys) else { continue };
                    let mut player = before;
                    frames += 1;

                    let cell = in_the_open.and_then(|(space, beside)| space.play(&mut player, beside, keys));
                    if !problem.allows_deaths && cell.is_some() && player.is_dead() {
                        continue;
                    }
                    let cell = cell.filter(|_| !player.is_dead());
                    let goes_on = |index: usize, player: &Player, cell: u16| {
                        let (world, step) = (&children.worlds[index].world, &Step { cell, ..Step::default() });
                        let (played, mut leg) =
                            (PlayedFrame { loaded, before: &before, keys, world, player, step }, from.leg);
                        let status = problem.judge(loaded, world, player, step, &mut leg);
                        status == Status::GoesOn && leg == from.leg && !problem.forbids(&played)
                    };
                    if let Some((index, cell)) = untouched.zip(cell)
                        && (!is_judged || goes_on(index, &{ player }, cell))
                    {
                        last = index;
                    } else {
                        // Only copies of the player are lent out, so that it can stay in registers.
                        let (mut in_full, mut leg, press) = (before, from.leg, (frontier.first_frame + frame, keys));
                        world.clone_from(&from.world);
                        let (status, step) = problem.play(loaded, &mut world, &mut in_full, press, &mut leg);
                        player = in_full;
                        if !children.note(status, &node.child(keys, hands)) {
                            continue;
                        }
                        last = children.number_of(&world, leg, last);
                        if last == views.len() {
                            children.worlds[last].is_still = world == from.world;
                            children.worlds[last].entered_on = if step.entered_room { frame } else { from.entered_on };
                            views.push(self.view(&world, leg));
                        }
                        untouched = untouched.or((cell.is_some() && leg == from.leg).then_some(last));
                    }
                    let Some(rating) = self.rate(&views[last], frame, &player, node.rating) else { continue };
                    normalise(loaded, problem.allows_deaths, &children.worlds[last].world, &mut player);
                    let mut child = node.child(keys, hands);
                    child.rating = rating;
                    children.add(child, last, player.pack());
                }
            }
        }
        frontier.budget.count(frames, 0);
    }
}
