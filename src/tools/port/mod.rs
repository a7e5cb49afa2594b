//! The smallest change that makes a strat work on every target at once. An edit changes, adds or removes one frame's keys.

mod neighbours;

use serde::Serialize;

use self::neighbours::Neighbours;
use crate::base::error::{Result, bail};
use crate::base::parallel;
use crate::base::words::grouped_by;
use crate::game::keys::{Inputs, Keys};
use crate::game::target::Target;
use crate::game::{LoadedLevel, State};
use crate::search::core::budget::Stop;
use crate::search::core::problem::{Cursor, Goal, Problem, Status};
use crate::tools::plan::Success;
use crate::tools::scenario::{Provenance, Scenario};
use crate::tools::solve::solution::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Change,
    /// Before that frame.
    Add,
    Remove,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Edit {
    /// The frame of the strat as it was given, from 1.
    pub frame: u32,
    pub action: Action,
    pub keys: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Port {
    pub targets: Vec<Target>,
    pub success: String,
    /// The targets on which the strat fails as it is.
    pub fails_on: Vec<Target>,
    /// `optimal` when no fewer edits work, and `impossible` when none up to `max_edits` do.
    pub verdict: Verdict,
    pub edits: Vec<Edit>,
    pub inputs: Option<Inputs>,
    /// No fewer edits work.
    pub lower_bound: u32,
    pub max_edits: u32,
    pub assumes: Vec<String>,
    pub stopped_by: Option<Stop>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

pub(crate) struct PortOptions<'a> {
    pub success: Success,
    pub max_edits: u32,
    pub most_bytes: usize,
    /// Why to stop, if it is time to.
    pub stop: &'a (dyn Fn() -> Option<Stop> + Sync),
}

impl Port {
    pub fn new(scenario: &Scenario, inputs: &Inputs, targets: &[Target], options: PortOptions) -> Result<Self> {
        let mut loaded_levels = scenario.loaded_on_each(targets)?;
        let success = options.success.implied(scenario, inputs, &loaded_levels)?;
        loaded_levels.iter_mut().for_each(|loaded| loaded.ignores_events = scenario.ignore_events);
        let mut frames = inputs.frames().to_vec();
        frames.resize(frames.len() + success.goal.map_or(0, |_| success.grace as usize), frames[frames.len() - 1]);
        let problem =
            Problem { allows_deaths: scenario.keep_going, ..Problem::new(success.goal.unwrap_or(Goal::Finish)) };
        let failures = |keys: &[Keys]| -> Result<Vec<Target>> {
            let mut failures = Vec::new();
            for (target, loaded) in targets.iter().zip(&loaded_levels) {
                let status =
                    Cursor::begin(loaded, &problem, scenario.begin(loaded)?).0.follow(loaded, &problem, keys).1;
                let works = status == Status::Arrives || (status == Status::GoesOn && success.goal.is_none());
                failures.extend((!works).then(|| target.clone()));
            }
            Ok(failures)
        };
        let fails_on = failures(&frames)?;
        if fails_on.len() == targets.len() {
            bail!(
                "the strat works on none of these versions, so there is nothing to port; success is {}",
                success.describe()
            );
        }

        let alike = grouped_by(loaded_levels.iter().map(|loaded| (loaded, ())), |a, b| a.plays_as(b));
        let levels: Vec<&LoadedLevel> = alike.into_iter().map(|(loaded, _)| loaded).collect();
        let starts: Vec<State> = levels.iter().map(|loaded| scenario.begin(loaded)).collect::<Result<_>>()?;
        let mut neighbours = Neighbours::new(levels, &problem, &frames, success.goal.is_some());
        let outcome = parallel::on_a_worker(|| neighbours.nearest(&starts, &options));
        let (route, stopped_by) = (outcome.clone().unwrap_or(None), outcome.err());
        if let Some(route) = &route
            && !failures(route)?.is_empty()
        {
            bail!("the ported strat does not replay, which is a bug in v6hit");
        }
        Ok(Self {
            targets: targets.to_vec(),
            success: success.describe(),
            fails_on,
            verdict: match (&route, stopped_by) {
                (Some(_), _) => Verdict::Optimal,
                (None, None) => Verdict::Impossible,
                (None, Some(_)) => Verdict::Undecided,
            },
            edits: route.as_ref().map_or_else(Vec::new, |route| neighbours.edits(route)),
            inputs: route.map(Inputs::from_iter),
            lower_bound: neighbours.most_edits.into(),
            max_edits: options.max_edits,
            assumes: neighbours.assumes,
            stopped_by,
            provenance: scenario.provenance(targets)?,
        })
    }
}
