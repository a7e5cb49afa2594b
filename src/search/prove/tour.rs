//! A lower bound for a route that must touch several things in any order, such as all of a level's crew.
//!
//! The [flood](LevelFlood) gives the least frames from each stop to each other. A stop is one of those things, or the
//! checkpoints of one room. The Held-Karp recurrence then gives the shortest tour. Its states also hold the checkpoint that
//! is lit, to which a death is an edge. A stop's ways count as 0 until the shortest tour uses one, and only then is it flooded.

use std::collections::BTreeMap;

use super::lookup::NEVER;
use crate::base::geometry::RoomPos;
use crate::game::level::thing::Thing;
use crate::game::physics::Switch;
use crate::game::player::DEATH_FRAMES;
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::problem::Goal;
use crate::search::rooms::level_flood::{LevelFlood, LevelMap, ThingAt};

/// Each thing doubles the states. A tour of some of the things is no longer than one of all.
const MOST_THINGS: usize = 8;

/// Some frames, and a stop on the way that has not been flooded yet.
type Cost = (u32, Option<usize>);

/// The things that every route must touch. There are none where the flood cannot tell what else may end the level.
pub(crate) fn needed_things(context: &Context) -> Vec<ThingAt> {
    let (loaded, problem, progress) = (context.loaded(), &context.problem, &context.start.state.world.progress);
    let left = |is_of_the_kind: fn(&Thing) -> bool, count: u8, wanted: u32| {
        let all = loaded.level.things_where(|thing| is_of_the_kind(thing) && progress.leaves(thing));
        if u32::from(count) + all.len() as u32 <= wanted { all } else { Vec::new() }
    };
    let crew = if problem.goal == Goal::Finish { loaded.crewmates_to_find() } else { 0 };
    // On 2.0 enough presses can take any text on to the end of the game.
    if loaded.level.has_story || context.start.frame > 0 || loaded.physics.has(Switch::EveryPressAdvances) {
        return Vec::new();
    }
    let crew = left(|thing| matches!(thing, Thing::Crewmate { .. }), progress.crewmates.count, crew);
    [crew, left(|thing| matches!(thing, Thing::Trinket { .. }), progress.trinkets.count, problem.trinkets.into())]
        .concat()
}

/// The shortest tour of the first `things` stops from the start, whose row of `frames` is the last. `lit` is the stop of
/// the first respawn.
fn shortest_tour(frames: &[Option<Vec<u32>>], things: usize, lit: usize, death: u32) -> Cost {
    let (start, unreached) = (frames.len() - 1, (NEVER, None));
    // No way leads to a stop sooner than the flood from the start does.
    let earliest = |to: usize| frames[start].as_ref().map_or(0, |row| row[to]);
    let on = |(before, unflooded): Cost, from: usize, to: usize| match &frames[from] {
        Some(row) => ((before + row[to]).clamp(earliest(to), NEVER), unflooded),
        None => (before.max(earliest(to)), unflooded.or(Some(from))),
    };
    // For each set of things, the costs by the one that was touched last and the checkpoint that is lit.
    let mut tours = vec![BTreeMap::<(usize, usize), Cost>::new(); 1 << things];
    tours[0].insert((start, lit), (0, None));
    for set in 0..tours.len() - 1 {
        let (tour, mut sources) = (std::mem::take(&mut tours[set]), vec![unreached; frames.len()]);
        for (&(last, lit), &cost) in &tour {
            sources[last] = sources[last].min(cost);
            sources[lit] = sources[lit].min((cost.0 + death, cost.1));
        }
        let soonest = |to| (0..).zip(&sources).map(|(from, &cost)| on(cost, from, to)).fold(unreached, Ord::min);
        let soonest: Vec<Cost> = (0..start).map(soonest).collect();
        for next in (0..things).filter(|next| set >> next & 1 == 0) {
            let keeping = tour
                .iter()
                .map(|(&(last, lit), &cost)| (lit, on(cost, last, next).min(on((cost.0 + death, cost.1), lit, next))));
            let lighting = (things..start).map(|lit| {
                let (by_it, by_any) = (on(soonest[lit], lit, next), soonest[next]);
                (lit, (by_it.0.max(by_any.0), by_any.1.or(by_it.1)))
            });
            for (lit, cost) in keeping.chain(lighting) {
                tours[set | 1 << next].entry((next, lit)).and_modify(|it| *it = cost.min(*it)).or_insert(cost);
            }
        }
    }
    tours[tours.len() - 1].values().copied().fold(unreached, Ord::min)
}

/// Raises the lower bound to the shortest tour of these things.
pub(crate) async fn bound_by_a_tour(context: &Context, mut things: Vec<ThingAt>) -> Result<(), Stop> {
    let (loaded, problem, start) = (context.loaded(), &context.problem, &context.start.state);
    let map = LevelMap::new(context.tables.clone());
    let mut first = LevelFlood::with_scripts(&map, problem, start);
    first.fill(&context.budget, |flood, _| flood.is_lost).await?;
    if first.is_lost || first.may_finish() {
        return Ok(());
    }
    things.sort_by_key(|thing| std::cmp::Reverse(first.touched.get(thing).map_or(NEVER, |frame| *frame)));
    let things: Vec<_> = things.iter().step_by(things.len().div_ceil(MOST_THINGS)).collect();
    let mut checkpoints = BTreeMap::<RoomPos, Vec<usize>>::from([(start.world.scene.respawn.room, Vec::new())]);
    for &(room, index) in first.touched.keys().filter(|_| problem.allows_deaths) {
        if let Thing::Checkpoint { .. } = loaded.room(loaded.stage_at(room)).things[index] {
            checkpoints.entry(room).or_default().push(index);
        }
    }
    let lit = things.len() + checkpoints.range(..start.world.scene.respawn.room).count();
    let stops: Vec<_> = things.iter().map(|&&(room, index)| (room, vec![index])).chain(checkpoints).collect();
    // Two stops may be touched on one frame, which a flood from either counts as its first.
    let row = |flood: &LevelFlood, unreached: u32| {
        let to = |(room, things): &(RoomPos, Vec<usize>)| {
            let frames = things.iter().filter_map(|&index| flood.touched.get(&(*room, index))).min();
            frames.map_or(unreached, |frames| frames.saturating_sub(1))
        };
        Some(stops.iter().map(to).collect::<Vec<u32>>())
    };
    let mut frames: Vec<_> = stops.iter().map(|_| None).chain([row(&first, NEVER)]).collect();
    loop {
        let death = if problem.allows_deaths { DEATH_FRAMES.into() } else { NEVER };
        let (bound, unflooded) = shortest_tour(&frames, things.len(), lit, death);
        context.budget.count((stops.len().pow(2) << things.len()) / 8, 0);
        context.raise_lower_bound(bound + 1);
        let Some(stop) = unflooded.filter(|_| !context.is_proved()) else { return Ok(()) };
        let mut flood = first.again_from(stops[stop].0, &stops[stop].1, stop >= things.len());
        let has_all = |flood: &LevelFlood| things.iter().all(|thing| flood.touched.contains_key(thing));
        flood.fill(&context.budget, |flood, _| has_all(flood)).await?;
        frames[stop] = row(&flood, if has_all(&flood) { flood.frame } else { NEVER });
    }
}
