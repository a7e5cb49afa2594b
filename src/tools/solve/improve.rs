//! Turns a route that somebody has made into a request for a better one.

use std::ops::Range;

use super::request::Request;
use super::tables;
use crate::base::error::{Result, bail};
use crate::base::geometry::Rect;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::search::core::problem::{Cursor, Goal, Problem, Status, Waypoint};
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// Plays a route through its deaths, as far as it goes.
fn played(scenario: &Scenario, target: &Target, route: &Inputs) -> Result<Run> {
    let loaded = scenario.loaded(target)?;
    let mut run = Run { keep_going: true, ..Run::new(scenario, &loaded)? };
    run.finish(&loaded, route.frames());
    Ok(run)
}

/// The goal of a route that was given none: to end where it does.
pub(crate) fn goal_of(scenario: &Scenario, target: &Target, route: &Inputs) -> Result<Goal> {
    let run = played(scenario, target, route)?;
    if run.is_finished {
        return Ok(Goal::Finish);
    } else if run.state.player.is_dead() {
        bail!(
            "on {target} the route to improve ends in a death, so it has no goal of its own; give one, such as --to-room"
        );
    }
    let area = Some(Rect::sized(run.state.player.at, 1, 1));
    Ok(Goal::At(Waypoint { area, ..Waypoint::room(run.state.world.scene.room) }))
}

/// Asks for a better route than `route`, which differs from it only in the frames `free`. Returns the keys that it
/// has left once it has met the goal.
pub(crate) fn ask(
    request: &mut Request,
    scenario: &Scenario,
    target: &Target,
    route: &Inputs,
    free: Range<usize>,
) -> Result<Vec<Keys>> {
    let (loaded, keys) = (&tables(scenario, target)?.loaded, route.frames());
    let lenient = Problem { allows_deaths: true, ..Problem::new(request.problem.goal) };
    let lenient = Problem { via: request.problem.via.clone(), ..lenient };
    let mut end = Cursor::begin(loaded, &lenient, scenario.begin(loaded)?).0;
    let (frames, status) = end.follow(loaded, &lenient, keys);
    // A route that collects trinkets is not beaten by one that leaves them.
    let [before, after] = [&scenario.begin(loaded)?, &end.state].map(|state| state.world.progress.trinkets.count);
    request.problem.trinkets = request.problem.trinkets.max(if after > before { after } else { 0 });
    if status != Status::Arrives {
        let (run, goal) = (played(scenario, target, route)?, request.problem.goal);
        let cause = run.cause(loaded).map(|cause| format!(" ({cause})")).unwrap_or_default();
        bail!(
            "on {target} the route to improve never reaches {goal}: it ends in room {}{cause}",
            run.state.world.scene.room
        );
    }
    if free.start >= frames {
        bail!("the route to improve reaches its goal on frame {frames}, before the frames that may change");
    }
    let death = played(scenario, target, route)?.death;
    request.problem.allows_deaths |= death.is_some_and(|(frame, _)| frame as usize <= frames);
    request.options.opening = keys[..free.start].to_vec();
    request.options.route_to_beat = Some(keys[free.start..frames].to_vec());
    (request.options.fixed_ending, request.reports_gains) = (frames.saturating_sub(free.end), true);
    Ok(keys[frames..].to_vec())
}
