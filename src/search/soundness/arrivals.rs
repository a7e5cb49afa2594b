//! The earliest arrival at each place, by plain search of the simulator. It shares no code with the solver.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::geometry::{Point, RoomPos};
use crate::game::keys::{Inputs, Keys};
use crate::game::player::Player;
use crate::game::world::World;
use crate::game::{LoadedLevel, State};

/// Past this many states in a frame, only those at a new place, speed or respawn go on, and later only a sample of them.
const WIDTH: usize = 300;

/// A real route: its keys, and the state after each.
#[derive(Debug)]
pub(super) struct Route {
    pub keys: Vec<Keys>,
    pub states: Vec<State>,
}

impl Route {
    pub fn inputs(&self) -> Inputs {
        self.keys.iter().copied().collect()
    }
}

struct Node {
    world: Arc<World>,
    player: Player,
    /// The node before, and the keys that led here.
    from: Option<(usize, Keys)>,
}

pub(super) struct Arrivals {
    nodes: Vec<Node>,
    /// The first node at each place, in the order of arrival.
    firsts: Vec<usize>,
}

impl Arrivals {
    pub fn new(loaded: &LoadedLevel, start: &State, frames: u32, allows_deaths: bool) -> Self {
        let mut nodes = vec![Node { world: Arc::new(start.world.clone()), player: start.player, from: None }];
        let mut places: FxHashMap<(RoomPos, Point), usize> = FxHashMap::default();
        let (mut layer, mut kinds, mut state) = (vec![0], FxHashSet::default(), start.clone());
        let mut kinds_of_story = FxHashSet::default();
        let steering = Keys::STEERING.into_iter().flat_map(|keys| [keys, keys | Keys::FLIP]);
        let all_keys: Vec<Keys> = steering.chain([Keys::ENTER]).chain(allows_deaths.then_some(Keys::KILL)).collect();
        for _ in 0..frames {
            let (mut next, mut equals) = (Vec::new(), FxHashSet::default());
            for (&parent, &keys) in layer.iter().flat_map(|parent| all_keys.iter().map(move |keys| (parent, keys))) {
                let parent: usize = parent;
                state.world.clone_from(&nodes[parent].world);
                state.player = nodes[parent].player;
                let step = loaded.step(&mut state, keys);
                let State { world, player } = &state;
                if step.event.is_some() || step.finished || (player.is_dead() && !allows_deaths) {
                    continue;
                }
                // An Enter that uses no terminal only spoils the next one.
                let terminals = |world: &World| (world.scene.room, world.blocks.terminals().count());
                if keys == Keys::ENTER && terminals(world) == terminals(&nodes[parent].world) {
                    continue;
                }
                let place = (world.scene.room, player.at);
                let is_first = !player.is_dead() && !places.contains_key(&place);
                let is_new_kind = match player.is_dead() {
                    true => kinds.insert((
                        place.0,
                        Point::new(place.1.x / 16, place.1.y / 16),
                        false,
                        0,
                        player.dying,
                        world.scene.respawn,
                    )),
                    false => kinds.insert((
                        place.0,
                        place.1,
                        player.flipped,
                        player.vx as i8,
                        32 + player.reviving,
                        world.scene.respawn,
                    )),
                };
                let is_wanted = is_first
                    || is_new_kind
                    || kinds_of_story.insert((world.progress.script.clone(), world.progress.cutscene))
                    || next.len() < WIDTH;
                if is_wanted && equals.insert((player.pack(), world.scene, world.progress.script.line)) {
                    places.extend(is_first.then_some((place, nodes.len())));
                    next.push(nodes.len());
                    nodes.push(Node { world: Arc::new(world.clone()), player: *player, from: Some((parent, keys)) });
                }
            }
            // The dying and the scripted are few and lead somewhere new, so all of them stay.
            let stride = next.len() / (2 * WIDTH) + 1;
            layer = next
                .into_iter()
                .filter(|&node| {
                    node % stride == 0 || nodes[node].player.is_dead() || nodes[node].world.progress.script.is_running
                })
                .collect();
        }
        places.remove(&(start.world.scene.room, start.player.at));
        let mut firsts: Vec<usize> = places.into_values().collect();
        firsts.sort_unstable();
        Self { nodes, firsts }
    }

    /// Routes to about `count` places, spread evenly over the order of arrival.
    pub fn routes(&self, count: usize) -> impl Iterator<Item = Route> + '_ {
        self.firsts.iter().rev().step_by(self.firsts.len() / count + 1).map(|&last| {
            let trail = std::iter::successors(Some(&self.nodes[last]), |node| Some(&self.nodes[node.from?.0]));
            let state = |node: &Node| State { world: World::clone(&node.world), player: node.player };
            let mut steps: Vec<_> = trail.filter_map(|node| Some((node.from?.1, state(node)))).collect();
            steps.reverse();
            let (keys, states) = steps.into_iter().unzip();
            Route { keys, states }
        })
    }
}
