//! The checks of a whole level, as the reports that `--html` writes.

use super::stage::Scene;
use crate::base::error::Result;
use crate::game::target::Target;
use crate::reports::page::playtest;
use crate::reports::page::views::{self, Report};
use crate::tools::playtest::Playtester;

/// For save states. A browser gives a page's engine 4 GB at most, and often less.
const PLAYTEST_BYTES: usize = 600 << 20;

pub(super) fn audit(scene: Scene) -> Result<Report> {
    let (mut scenario, targets) = (scene.playable()?.scenario, Target::all());
    // Both sheets are judged, whatever the strat plays in.
    scenario.start.flip_mode = false;
    views::audit(&scenario, &crate::tools::audit::audit(&scenario, &targets)?, &targets)
}

/// A playtest under way. The page asks for each round, so it can stop at any time and keep what was found.
#[derive(Debug)]
pub(super) struct Playtest {
    scene: Scene,
    tester: Playtester,
}

impl Playtest {
    pub fn begin(scene: Scene) -> Result<Self> {
        let scene = scene.playable()?;
        Ok(Self { tester: Playtester::new(&scene.scenario, &scene.targets, None, PLAYTEST_BYTES)?, scene })
    }

    /// Does a round of work, and says how far it has got unless it is done.
    pub fn explore(&mut self) -> Option<String> {
        self.tester.work().then(|| self.tester.progress())
    }

    pub fn findings(&self) -> Result<Report> {
        playtest::report(&self.scene.strat, &self.scene.scenario, &self.tester.result()?)
    }
}
