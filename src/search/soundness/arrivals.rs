//! The earliest arrival at each place, by the [`Oracle`].

use rustc_hash::FxHashSet;

use crate::base::geometry::{Point, RoomPos};
use crate::game::keys::{Inputs, Keys};
use crate::game::world::World;
use crate::game::{LoadedLevel, State};
use crate::search::core::oracle::Oracle;
use crate::search::core::problem::{Goal, Problem};

/// Past this many states in a frame, only those at a new place, speed or respawn go on, and ever fewer of them.
const WIDTH: usize = 300;

/// A real route: its keys, and the state after each.
#[derive(Debug)]
pub(super) struct Route {
    pub keys: Vec<Keys>,
    pub states: Vec<State>,
}

impl Route {
    pub fn new(loaded: &LoadedLevel, mut state: State, keys: Vec<Keys>) -> Self {
        Self { states: keys.iter().map(|&keys| (loaded.step(&mut state, keys), state.clone()).1).collect(), keys }
    }

    pub fn inputs(&self) -> Inputs {
        self.keys.iter().copied().collect()
    }
}

/// Routes of up to `frames` to about `count` places, spread evenly over the order of arrival.
pub(super) fn routes(
    loaded: &LoadedLevel,
    start: &State,
    frames: u32,
    allows_deaths: bool,
    count: usize,
) -> Vec<Route> {
    let steering = Keys::STEERING.into_iter().flat_map(|keys| [keys, keys | Keys::FLIP]);
    let all_keys: Vec<Keys> = steering.chain([Keys::ENTER]).chain(allows_deaths.then_some(Keys::KILL)).collect();
    let problem = Problem { max_frames: frames, allows_deaths, ..Problem::new(Goal::Finish) };
    let mut places = FxHashSet::from_iter([(start.world.scene.room, start.player.at)]);
    let (mut firsts, mut kinds, mut stories) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    // The present frame, and how many of its states were wanted.
    let (mut wanted, mut alike) = ((0, 0), FxHashSet::default());
    let keeps = |State { world, player }: &State, (frame, number): (u32, usize), (before, keys): (&World, Keys)| {
        // An Enter that uses no terminal only spoils the next one.
        let terminals = |world: &World| (world.scene.room, world.blocks.terminals().count());
        if keys == Keys::ENTER && terminals(world) == terminals(before) {
            return None;
        }
        let (room, at): (RoomPos, _) = (world.scene.room, player.at);
        let kind = match player.is_dead() {
            true => (Point::new(at.x / 16, at.y / 16), false, 0, player.dying),
            false => (at, player.flipped, player.vx as i8, 32 + player.reviving),
        };
        wanted = (frame, if wanted.0 == frame { wanted.1 } else { 0 });
        let is_first = !player.is_dead() && places.insert((room, at));
        let is_wanted = is_first
            | kinds.insert((room, kind, world.scene.respawn))
            | stories.insert((world.progress.script.clone(), world.progress.cutscene))
            | (wanted.1 < WIDTH);
        // States that differ only in the phase of the room would crowd out the others.
        (is_wanted && alike.insert((frame, player.pack(), world.scene, world.progress.script.line))).then_some(())?;
        firsts.extend(is_first.then_some(number));
        wanted.1 += 1;
        // The dying and the scripted are few and lead somewhere new, so all of them stay.
        Some(wanted.1 % (wanted.1 / WIDTH + 1) == 0 || player.is_dead() || world.progress.script.is_running)
    };
    let parents = Oracle::sampling(loaded, start, &problem, &all_keys, keeps).parents;
    let route = |&last: &usize| {
        let back =
            std::iter::successors(Some(last), |&number| Some(parents[number].0)).take_while(|&number| number > 0);
        Route::new(loaded, start.clone(), Vec::from_iter(back).iter().rev().map(|&it| parents[it].1).collect())
    };
    firsts.iter().rev().step_by(firsts.len() / count + 1).map(route).collect()
}
