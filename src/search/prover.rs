//! Closes the gap between the best route and the lower bound, by turns of loosened and exact search.

use std::sync::atomic::Ordering::Relaxed;

use super::Search;
use super::budget::Stop;
use super::distance::Distance;
use super::exact::Exact;
use super::gait::{Detail, LONGEST_ROUTE};
use super::loose::{Corridor, Pass, Verdict};
use crate::game::keys::Keys;

/// The width of a search that only looks for a route.
const GLANCE: usize = 400;
/// How many deadlines past the earliest arrival one coarse corridor serves.
const GRACE: u32 = 3;

pub(super) struct Prover<'a> {
    search: &'a Search<'a>,
    distance: Distance,
    /// The frames left after the opening inputs.
    max_frames: u32,
    /// No route is shorter.
    pub lower_bound: u32,
    pub best: Option<Vec<Keys>>,
}

impl<'a> Prover<'a> {
    pub fn new(search: &'a Search, max_frames: u32) -> Self {
        Self { search, distance: Distance::new(search), max_frames, lower_bound: 1, best: None }
    }

    /// The longest route that would still be news.
    fn ceiling(&self) -> u32 {
        self.best.as_ref().map_or(self.max_frames, |route| route.len() as u32 - 1)
    }

    fn is_settled(&self, deadline: u32) -> bool {
        self.lower_bound > deadline.min(self.ceiling())
    }

    fn raise(&mut self, lower_bound: u32) {
        self.lower_bound = self.lower_bound.max(lower_bound.min(self.ceiling() + 1));
        self.search.meter.progress.lower_bound.store(self.search.opening + self.lower_bound, Relaxed);
    }

    fn look_ahead(&mut self, horizon: u32) -> Result<(), Stop> {
        let search = self.search;
        self.distance.extend(search, horizon, search.worlds.get(0).world.scene.respawn)
    }

    pub fn run(&mut self) -> Result<(), Stop> {
        let search = self.search;
        // A route of one frame never becomes a seed.
        self.look_ahead(0)?;
        self.try_exact(1.min(self.max_frames), None, usize::MAX)?;
        while !self.is_settled(self.max_frames) {
            let seeds = search
                .seeds
                .iter()
                .map(|(world, player)| self.distance.at_least(&search.worlds.get(*world).world, player));
            let nearest = seeds.min().unwrap_or(self.max_frames);
            self.raise(nearest + 1);
            if nearest <= self.distance.horizon() {
                break;
            }
            self.look_ahead(self.distance.horizon() + 8)?;
        }
        self.try_exact(self.max_frames.min(2 * self.lower_bound + 60), None, GLANCE)?;
        if self.best.is_none() && self.max_frames > 2 * self.lower_bound + 60 {
            self.try_exact(self.max_frames, None, GLANCE)?;
        }

        let mut slack = 8;
        while !self.is_settled(self.max_frames) {
            let deadline =
                if self.best.is_some() { self.ceiling() } else { self.ceiling().min(self.lower_bound + slack) };
            self.look_ahead(deadline)?;
            match self.pass(Detail::Position, deadline, None).map(|pass| pass.scout()).transpose()? {
                Some(Verdict::TooLate) => self.raise(deadline + 1),
                Some(Verdict::Arrives(earliest, ())) => {
                    self.raise(earliest);
                    break;
                }
                Some(Verdict::Void) | None => break,
            }
            slack *= 2;
        }

        let mut grace = GRACE;
        while !self.is_settled(self.max_frames) {
            self.settle_up_to(self.ceiling().min(self.lower_bound + grace), grace > GRACE)?;
            grace *= 2;
        }
        Ok(())
    }

    /// A loosened search, where one is sound: it knows nothing of deaths.
    fn pass<'p>(&'p self, detail: Detail, deadline: u32, guide: Option<&'p Corridor>) -> Option<Pass<'p>> {
        let is_sound = self.search.start.has_control()
            && self.search.start.reviving == 0
            && deadline < self.distance.with_a_death()
            && deadline <= LONGEST_ROUTE;
        is_sound.then_some(Pass { search: self.search, distance: &self.distance, detail, deadline, guide })
    }

    /// The corridor for a deadline. `None` if the pass has settled the deadline, or cannot be used.
    fn corridor(
        &mut self,
        detail: Detail,
        deadline: u32,
        guide: Option<&Corridor>,
    ) -> Result<Option<Corridor<'a>>, Stop> {
        let lease = self.search.meter.lease();
        match self.pass(detail, deadline, guide).map(|pass| pass.corridor(lease)).transpose()? {
            Some(Verdict::Arrives(earliest, corridor)) => {
                self.raise(earliest);
                return Ok(Some(corridor));
            }
            Some(Verdict::TooLate) => self.raise(deadline + 1),
            Some(Verdict::Void) | None => {}
        }
        Ok(None)
    }

    /// Decides every length up to `last`. Tight deadlines make narrow corridors, so they are taken one at a time,
    /// unless the bound has already proved loose.
    fn settle_up_to(&mut self, last: u32, takes_strides: bool) -> Result<(), Stop> {
        self.look_ahead(last)?;
        let wide = self.corridor(Detail::Position, last, None)?;
        if wide.is_some() {
            self.try_exact(last, wide.as_ref(), GLANCE)?;
        }
        while !self.is_settled(last) {
            let stride = if takes_strides { (last.min(self.ceiling()) - self.lower_bound).div_ceil(2) } else { 0 };
            self.settle(self.lower_bound + stride, wide.as_ref())?;
        }
        Ok(())
    }

    /// Finds a route by the deadline, or proves that there is none.
    fn settle(&mut self, deadline: u32, wide: Option<&Corridor>) -> Result<(), Stop> {
        let is_done = |prover: &Self| prover.lower_bound > deadline || prover.ceiling() < deadline;
        let mut narrow: Option<Corridor> = None;
        for detail in [Detail::Position, Detail::Speed, Detail::Taps] {
            let Some(guide) = narrow.as_ref().or(wide) else { break };
            if guide.detail == detail && guide.deadline == deadline {
                continue;
            }
            let Some(finer) = self.corridor(detail, deadline, Some(guide))? else { break };
            self.try_exact(deadline, Some(&finer), GLANCE * if detail == Detail::Position { 1 } else { 4 })?;
            narrow = Some(finer);
            if is_done(self) {
                break;
            }
        }
        for width in [GLANCE << 5, GLANCE << 9, usize::MAX] {
            if !is_done(self) {
                self.try_exact(deadline, narrow.as_ref().or(wide), width)?;
            }
        }
        Ok(())
    }

    fn try_exact(&mut self, deadline: u32, guide: Option<&Corridor>, width: usize) -> Result<(), Stop> {
        let deadline = deadline.min(self.ceiling());
        if self.lower_bound > deadline {
            return Ok(());
        }
        let outcome = Exact { search: self.search, distance: &self.distance, deadline, guide, width }.run()?;
        if let Some(route) = outcome.route {
            self.search.meter.progress.best.store(self.search.opening + route.len() as u32, Relaxed);
            self.best = Some(route);
        }
        if outcome.is_complete {
            self.raise(deadline + 1);
        }
        Ok(())
    }
}
