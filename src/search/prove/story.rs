//! Splits a proof at the story: a route either keeps clear of it, or first comes to it. The lesser bound holds for all.

use std::sync::Arc;

use super::prover::Prover;
use crate::game::LoadedLevel;
use crate::game::influence::{Influence, Pending};
use crate::game::level::room::Room;
use crate::game::level::thing::{Effect, Thing};
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::problem::{Goal, Item};
use crate::search::rooms::level_flood::LevelFlood;

/// Whether a thing does something only when the story is played.
pub(crate) fn starts_the_story(loaded: &LoadedLevel, thing: &Thing) -> bool {
    let is_harmless = loaded.influence(thing) == Influence::Nothing;
    loaded.plays_story
        && !is_harmless
        && (thing.story_name().is_some() || matches!(thing, Thing::Trigger { effect: Effect::Terminal(_), .. }))
}

/// The search without the story, if the level has one, and the start and the goal are clear of it.
pub(crate) fn storyless_search(context: &Arc<Context>) -> Option<Arc<Context>> {
    let (loaded, problem, world) = (context.loaded(), &context.problem, &context.start.state.world);
    let needs_none = problem.goal != Goal::Finish
        && problem.trinkets == 0
        && problem.via.iter().all(|place| place.touching != Some(Item::Trinket));
    let is_clear = loaded.pending(world) < Pending::Item
        && !world.progress.is_eventful
        && usize::from(world.scene.stage) < loaded.level.room_data().len();
    let is_open = |room: &&Room| problem.allows_room(room.position) && !problem.ends_on_entering(room.position);
    // The whole search is no harder for trinkets alone.
    let is_hard = |thing: &Thing| {
        starts_the_story(loaded, thing) && (problem.allows_deaths || !matches!(thing, Thing::Trinket { .. }))
    };
    let is_storied = |room: &Room| room.is_tower() || room.things.iter().any(is_hard);
    let has_story = || loaded.level.room_data().iter().filter(is_open).any(is_storied);
    (needs_none && is_clear && has_story()).then(|| Arc::new(context.without_the_story()))
}

/// Raises the lower bound by a proof without the story, and by the frames that it takes to come to the story.
pub(crate) async fn bound_by_the_story(context: &Arc<Context>, storyless: &Arc<Context>) -> Result<(), Stop> {
    Prover::new(storyless).run().await?;
    let (bound, mut flood) = (storyless.lower_bound(), LevelFlood::without_scripts(context, false));
    let is_done = |flood: &LevelFlood, touched: &[&Thing]| {
        flood.is_lost || flood.frame >= bound || touched.iter().any(|it| starts_the_story(context.loaded(), it))
    };
    let has_stopped = flood.fill(&context.budget, is_done).await?;
    context.raise_lower_bound(if has_stopped { flood.frame.saturating_sub(flood.is_lost.into()) } else { bound });
    // Any route needs the story, and may well take too long.
    if bound > context.problem.max_frames && !context.problem.allows_deaths && !context.is_proved() {
        Prover::new(context).bound_without_enemies().await?;
    }
    Ok(())
}
