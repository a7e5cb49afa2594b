//! How early or late each part of a strat can be, and still succeed.

pub(crate) mod judge;
mod shift;

use serde::Serialize;

use self::judge::{Change, Edge, Judge, Window, WindowOptions};
use crate::base::error::Result;
use crate::base::geometry::Point;
use crate::game::Rules;
use crate::game::keys::Inputs;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::search::core::problem::{Goal, Waypoint};
use crate::tools::replay::Run;
use crate::tools::scenario::{Provenance, Scenario};

#[derive(Debug, Serialize)]
pub(crate) struct TargetWindows {
    pub target: Target,
    /// Why the strat fails as given. There are no windows then.
    pub failure: Option<String>,
    #[serde(skip)]
    pub is_unmodelled: bool,
    pub changes: Vec<Change>,
    pub start_x: Option<Window>,
    pub start_y: Option<Window>,
    pub phase: Option<Window>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Windows {
    /// What counts as success.
    pub success: String,
    pub reach: u32,
    pub results: Vec<TargetWindows>,
    /// The budget ended first, so some windows may be wider than they say.
    pub cut_short: bool,
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// The goal of a strat that was given none: the room in which it ends alive on some target, if that is not its first.
pub(crate) fn implied_goal(scenario: &Scenario, inputs: &Inputs, rulesets: &[Rules]) -> Result<Option<Goal>> {
    for rules in rulesets {
        let mut run = Run::new(scenario, rules)?;
        let start = run.state.world.scene.room;
        run.finish(rules, inputs.frames());
        let room = run.state.world.scene.room;
        if run.is_finished {
            return Ok(Some(Goal::Finish));
        } else if (run.death.is_none() || (run.keep_going && !run.state.player.is_dead())) && room != start {
            return Ok(Some(Goal::At(Waypoint::room(room))));
        }
    }
    Ok(None)
}

pub(crate) fn describe_success(options: WindowOptions) -> String {
    match options.goal {
        Some(goal) => format!("reaching {goal} alive, at most {} frames after the inputs end", options.grace),
        None => "surviving all the inputs, wherever they end; a goal such as --to-rect asks for more".into(),
    }
}

fn on_target(judge: &Judge, scenario: &Scenario, rules: &Rules, target: &Target) -> Result<TargetWindows> {
    let first = Run::new(scenario, rules)?;
    let mut end = first.clone();
    let result = judge.finish(&mut end);
    let mut windows = TargetWindows {
        target: target.clone(),
        failure: None,
        is_unmodelled: result == Err(Edge::Unmodelled),
        changes: Vec::new(),
        start_x: None,
        start_y: None,
        phase: None,
    };
    if result.is_err() {
        let cause = end.cause(rules).map(|cause| format!("{} on frame {}: {cause}", end.outcome(), end.frame));
        return Ok(TargetWindows { failure: cause.or(Some("it does not reach the goal".into())), ..windows });
    }
    let (player, room) = (first.state.player, first.state.world.scene.room);
    let start = Start {
        room: Some(room.to_string()),
        at: Some(player.at),
        flipped: player.flipped,
        facing: Some(player.facing),
        ..scenario.start.clone()
    };
    let from = |start: Start| {
        let state = rules.begin(&start).map_err(|_| Edge::NoRoom)?;
        judge.attempt(Run { state, ..first.clone() }, None)
    };
    let moved = |by: Point| {
        let walls = rules.stage(first.state.world.scene.stage).walls(false);
        let enters_wall = walls.touch(player.area().moved(by)) && !walls.touch(player.area());
        if enters_wall { Err(Edge::NoRoom) } else { from(Start { at: Some(player.at + by), ..start.clone() }) }
    };
    windows.start_x = Some(judge.window(|by| moved(Point::new(by, 0))));
    windows.start_y = Some(judge.window(|by| moved(Point::new(0, by))));
    windows.phase = Some(judge.window(|by| {
        from(Start { room_age: start.room_age.checked_add_signed(by).ok_or(Edge::NoRoom)?, ..start.clone() })
    }));
    Ok(TargetWindows { changes: judge.changes(first, end.frame as usize), ..windows })
}

impl Windows {
    /// Measures for as long as `goes_on` holds.
    pub fn new(
        scenario: &Scenario,
        inputs: &Inputs,
        targets: &[Target],
        mut options: WindowOptions,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let rulesets: Vec<Rules> = targets.iter().map(|target| scenario.rules(target)).collect::<Result<_>>()?;
        options.goal = options.goal.or(implied_goal(scenario, inputs, &rulesets)?);
        let windows =
            |(rules, target)| on_target(&Judge::new(rules, inputs.frames(), options, goes_on), scenario, rules, target);
        let results = rulesets.iter().zip(targets).map(windows).collect::<Result<_>>()?;
        let provenance = scenario.provenance(targets)?;
        Ok(Self {
            success: describe_success(options),
            reach: options.reach,
            results,
            cut_short: !goes_on(),
            provenance,
        })
    }
}
