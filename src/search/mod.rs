//! Shortest routes, with proof. `docs/solver.md` says how it works and why each pruning rule is sound.

pub(crate) mod budget;
mod calm;
mod distance;
mod exact;
pub(crate) mod explore;
mod gait;
mod layout;
mod lively;
mod loose;
pub(crate) mod plain;
pub(crate) mod problem;
mod prover;
mod reach;
mod rows;
mod terrain;
mod tidy;
mod worlds;
mod xset;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use self::budget::{Budget, Meter, Progress, Statistics, Stop};
use self::calm::OffsetTable;
use self::lively::Lively;
use self::problem::{Fate, Grip, Problem};
use self::prover::Prover;
use self::terrain::Terrain;
use self::worlds::{WorldId, Worlds};
use crate::game::keys::Keys;
use crate::game::player::Player;
use crate::game::{Event, Rules, State};
use crate::pixel::collide::footprint::Body;

/// What a search found. Lengths include the opening inputs.
#[derive(Debug)]
pub(crate) struct Answer {
    /// The keys after the opening inputs.
    pub route: Option<Vec<Keys>>,
    /// No route is shorter.
    pub lower_bound: u32,
    /// Why the search ended before its answer was proved.
    pub stop: Option<Stop>,
    /// The unmodelled things that a route could have used.
    pub avoided: BTreeSet<Event>,
    pub statistics: Statistics,
}

/// What the parts of one search share.
struct Search<'a> {
    rules: &'a Rules,
    problem: &'a Problem,
    meter: Meter<'a>,
    /// The start's world is number 0.
    worlds: Worlds,
    start: Player,
    grip: Grip,
    /// The frames of opening inputs before the start.
    opening: u32,
    /// The states after the first frame.
    seeds: Vec<(WorldId, Player)>,
    /// For each stage, without and with the prize tile. The last is for rooms that the level lacks.
    terrains: Vec<[OnceLock<Box<Terrain>>; 2]>,
    offset_tables: Mutex<FxHashMap<Body, Arc<OffsetTable>>>,
    lively: Lively,
    avoided: Mutex<BTreeSet<Event>>,
}

impl<'a> Search<'a> {
    fn new(rules: &'a Rules, start: &State, opening: &[Keys], problem: &'a Problem, meter: Meter<'a>) -> Self {
        let mut search = Self {
            rules,
            problem,
            meter,
            worlds: Worlds::default(),
            start: start.player,
            grip: problem.hands.grip_after(opening),
            opening: opening.len() as u32,
            seeds: Vec::new(),
            terrains: (0..=rules.level.room_data().len()).map(|_| Default::default()).collect(),
            offset_tables: Mutex::default(),
            lively: Lively::default(),
            avoided: Mutex::default(),
        };
        search.worlds.intern(&start.world, &search.meter);
        for keys in exact::choices(&search, &start.player) {
            let mut state = start.clone();
            let step = rules.step(&mut state, keys);
            if problem.fate(rules, &state.world, &state.player, &step) == Fate::GoesOn {
                search.seeds.push((search.worlds.intern(&state.world, &search.meter), state.player));
            }
        }
        search
    }

    #[inline]
    fn terrain(&self, stage: u16, has_prize_tile: bool) -> &Terrain {
        self.terrains[usize::from(stage).min(self.terrains.len() - 1)][usize::from(has_prize_tile)].get_or_init(|| {
            self.meter.hold(Terrain::BYTES);
            Box::new(Terrain::new(self.rules.stage(stage), has_prize_tile))
        })
    }

    fn offset_table(&self, body: Body) -> Arc<OffsetTable> {
        let mut tables = self.offset_tables.lock().unwrap_or_else(PoisonError::into_inner);
        tables.entry(body).or_insert_with(|| Arc::new(OffsetTable::new(body))).clone()
    }

    #[cold]
    fn avoid(&self, event: Event) {
        self.avoided.lock().unwrap_or_else(PoisonError::into_inner).insert(event);
    }
}

/// Searches from `start`, which `opening` led to and which does not meet the goal.
pub(crate) fn shortest(
    rules: &Rules,
    start: &State,
    opening: &[Keys],
    problem: &Problem,
    budget: Budget,
    progress: &Progress,
) -> Answer {
    let search = Search::new(rules, start, opening, problem, Meter::new(budget, progress));
    let max_frames = problem.max_frames.saturating_sub(search.opening);
    let mut prover = Prover::new(&search, max_frames);
    let stop = prover.run().err();
    let route = prover.best.map(|route| tidy::tidied(&search, route));
    let lower_bound = search.opening + prover.lower_bound;
    let mut avoided =
        reach::events(rules, start, problem, route.as_ref().map_or(max_frames, |route| route.len() as u32));
    avoided.append(&mut search.avoided.lock().unwrap_or_else(PoisonError::into_inner));
    Answer { route, lower_bound, stop, avoided, statistics: search.meter.statistics() }
}

#[cfg(test)]
mod tests;
