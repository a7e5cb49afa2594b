//! The checks of a whole level, as the reports that `--html` writes.

use super::Host;
use super::setup::Setup;
use crate::base::error::Result;
use crate::game::target::Target;
use crate::reports::page::playtest;
use crate::reports::page::report::Row;
use crate::reports::page::views::{self, Report};
use crate::tools::playtest::Playtester;
use std::time::Duration;

/// For save states. A browser gives a page's engine 4 GB at most, and often less.
const PLAYTEST_BYTES: usize = 600 << 20;

pub(super) fn audit(setup: Setup) -> Result<Report> {
    let (scenario, targets) = (setup.playable()?.scenario, Target::all());
    let audit = crate::tools::audit::audit(&scenario, &targets)?;
    let fix = "Under Sheet, make every cell kill as it does on 2.4, and download the fixed sheet.";
    let rows = audit.needs_fix().then(|| Row::new("To fix them all", fix)).into_iter().collect();
    views::audit(&scenario, &audit, &targets).map(|report| Report {
        rows,
        sources: report.sources.without_flags(),
        ..report
    })
}

/// A playtest under way. The page asks for each round, so it can stop at any time and keep what was found.
pub(super) struct Playtest {
    setup: Setup,
    tester: Playtester,
    began: Duration,
}

impl Playtest {
    pub fn begin(setup: Setup, host: &dyn Host) -> Result<Self> {
        let setup = setup.playable()?;
        Ok(Self {
            tester: Playtester::new(&setup.scenario, &setup.targets, None, PLAYTEST_BYTES)?,
            setup,
            began: host.now(),
        })
    }

    /// Does a round of work, and says how far it has got unless it is done.
    pub fn explore(&mut self, host: &dyn Host) -> Option<String> {
        self.tester.work_and_rate(&|| host.now() - self.began, &|| host.is_wanted()).then(|| self.tester.progress())
    }

    pub fn findings(&self) -> Result<Report> {
        let report = playtest::report(&self.setup.strat, &self.setup.scenario, &self.tester.result()?)?;
        Ok(Report { sources: report.sources.without_flags(), ..report })
    }
}
