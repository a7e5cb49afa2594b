//! Raises the lower bound until it meets the best route, by turns of relaxed and exact search.
//!
//! Each search is more exact than the last, and is confined to what the last left open. The bound rises only when a
//! search that loses no route has found none by its deadline.

use super::bound::distance::{Distance, Kind};
use super::context::Context;
use super::exact::Exact;
use super::hands::combinations;
use super::meter::Stop;
use super::problem::{Cursor, Fate};
use super::relaxation::pass::{Arrival, Corridor, Pass};
use super::relaxation::sideways::{Detail, LONGEST_ROUTE};
use super::relaxation::worlds::Worlds;

/// The width of a search that only looks for a route.
const GLANCE: usize = 400;
/// The longest route that is worth a glance. The planner is better at longer ones.
const LONGEST_GLANCE: u32 = 400;
/// How many deadlines past the earliest arrival one coarse corridor serves.
const GRACE: u32 = 3;
/// The frames for which the distance's rooms are first chosen.
const FIRST_RADIUS: u32 = 120;
const MOST_SEEDS: usize = 64;

pub(super) struct Prover<'a> {
    context: &'a Context,
    distance: Distance<'a>,
    worlds: Worlds<'a>,
    /// The states after `first_frame`.
    seeds: Vec<Cursor>,
    first_frame: u32,
    /// No relaxed route arrives sooner.
    soonest: u32,
}

/// The states after the first frame, or after the part of a trial's countdown in which the player cannot move, and
/// that frame. Any route that has arrived by then is offered, so none that is left is as short.
fn seeds(context: &Context) -> (u32, Vec<Cursor>) {
    let (rules, problem) = (context.rules(), &context.problem);
    let is_held = |(seed, _): &(Cursor, _)| {
        let progress = &seed.state.world.progress;
        progress.cutscene.takes_control && progress.trial.is_some_and(|trial| trial.countdown > 0)
    };
    let (mut seeds, mut frame) = (vec![(context.start.clone(), Vec::new())], 0);
    while frame == 0 || ((1..MOST_SEEDS).contains(&seeds.len()) && seeds.iter().all(is_held)) {
        for (parent, route) in std::mem::take(&mut seeds) {
            for keys in combinations(problem.keys_to_try(rules, &parent.state.world, &parent.state.player)) {
                let (mut seed, route) = (parent.clone(), [&route[..], &[keys]].concat());
                match seed.play(rules, problem, keys) {
                    Fate::Arrives => _ = context.offer(&route),
                    Fate::GoesOn if seeds.iter().all(|(known, _)| *known != seed) => seeds.push((seed, route)),
                    Fate::Avoids(event) => context.avoid(event),
                    Fate::GoesOn | Fate::Ends => {}
                }
            }
        }
        frame += 1;
        context.raise_lower_bound(frame + 1);
    }
    (frame, seeds.into_iter().map(|(seed, _)| seed).collect())
}

impl<'a> Prover<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (problem, (first_frame, seeds)) = (&context.problem, seeds(context));
        let distance = Distance::new(context, Kind::Flying, FIRST_RADIUS.min(problem.max_frames));
        Self { context, distance, worlds: Worlds::new(context), seeds, first_frame, soonest: 0 }
    }

    fn is_settled(&self, deadline: u32) -> bool {
        self.context.lower_bound() > deadline.min(self.context.ceiling())
    }

    async fn look_ahead(&mut self, horizon: u32) -> Result<(), Stop> {
        let horizon = horizon.saturating_sub(self.first_frame - 1);
        if horizon > self.distance.radius {
            let radius = (7 * self.distance.radius / 2).min(self.context.ceiling()).max(horizon);
            self.distance = Distance::new(self.context, Kind::Falling, radius);
        }
        self.distance.extend(horizon).await
    }

    /// Raises the bound as far as the distance alone can.
    pub async fn bound_by_distance(&mut self) -> Result<(), Stop> {
        let mut horizon = 0;
        while !self.context.is_proved() {
            self.look_ahead(horizon + self.first_frame - 1).await?;
            let at_least = |seed: &Cursor| self.distance.view(&seed.state.world, seed.leg).at_least(&seed.state.player);
            let nearest = self.seeds.iter().map(at_least).min().unwrap_or(self.context.ceiling());
            self.context.raise_lower_bound(nearest + self.first_frame);
            // The way out of the chosen rooms counts as a way to the goal, but it is longer than their radius.
            if nearest <= horizon {
                break;
            }
            horizon = if self.distance.horizon() > horizon {
                nearest.min(self.distance.radius + 1).max(horizon + 1)
            } else {
                horizon + 8
            };
        }
        Ok(())
    }

    pub async fn run(mut self) -> Result<(), Stop> {
        let context = self.context;
        self.bound_by_distance().await?;
        let to_go = context.lower_bound().saturating_sub(self.first_frame);
        if to_go < LONGEST_GLANCE / 2 {
            self.try_exact(self.first_frame + (2 * to_go + 60).min(LONGEST_GLANCE), None, GLANCE).await?;
        }
        self.find_soonest().await?;
        let mut grace = GRACE;
        while !context.is_proved() {
            self.settle_up_to(context.ceiling().min(context.lower_bound() + grace), grace > GRACE).await?;
            grace = grace.saturating_mul(2).min(context.ceiling());
            // Between rounds no state refers to any world.
            if self.worlds.memory.bytes() > context.meter.spare_bytes() {
                self.worlds = Worlds::new(context);
            }
        }
        Ok(())
    }

    /// The fewest frames, up to `most`, in which a route can come to any part of the story.
    pub async fn frames_to_the_story(context: &Context, most: u32) -> Result<u32, Stop> {
        let mut distance = Distance::new(context, Kind::ToTheStory, most);
        distance.extend(most).await?;
        let at_least = |seed: &Cursor| 1 + distance.view(&seed.state.world, seed.leg).at_least(&seed.state.player);
        Ok(seeds(context).1.iter().map(at_least).min().unwrap_or(most))
    }

    /// Raises the bound to the earliest relaxed arrival.
    async fn find_soonest(&mut self) -> Result<(), Stop> {
        let (context, mut slack) = (self.context, 8);
        while !context.is_proved() {
            // A pass costs more the later its deadline, so a route that may be far from the best is no guide.
            let near = context.lower_bound() + slack;
            let wanted = if context.ceiling() <= near + 2 * slack { context.ceiling() } else { near };
            self.look_ahead(wanted).await?;
            let deadline = wanted.min(self.distance.with_a_death() - 1);
            let Some(pass) = self.pass(Detail::Position, deadline, None).filter(|_| !self.is_settled(deadline)) else {
                break;
            };
            match pass.earliest().await? {
                Arrival::Never if !context.problem.allows_deaths => context.raise_lower_bound(u32::MAX),
                Arrival::TooLate | Arrival::Never => context.raise_lower_bound(deadline + 1),
                Arrival::On(frame, ()) | Arrival::Unknown(frame) => {
                    context.raise_lower_bound(frame);
                    self.soonest = frame;
                    break;
                }
            }
            slack *= 3;
            // The distance has proved weak, so one that knows gravity is worth its cost.
            if slack > 24 && self.distance.kind == Kind::Flying && !context.is_proved() {
                self.distance = Distance::new(context, Kind::Falling, self.distance.radius);
                self.bound_by_distance().await?;
                slack = 8;
            }
        }
        Ok(())
    }

    /// A relaxed search, where one is sound: it knows nothing of deaths, and its finer levels nothing of lost control.
    fn pass<'p>(&'p self, detail: Detail, deadline: u32, guide: Option<&'p Corridor>) -> Option<Pass<'p>> {
        let player = &self.context.start.state.player;
        let is_sound = !player.is_dead()
            && deadline > self.first_frame
            && self.context.start.state.world.frames_until_par().is_none_or(|par| deadline < par)
            && deadline < self.distance.with_a_death()
            && (detail == Detail::Position || (deadline <= LONGEST_ROUTE && player.has_control()));
        is_sound.then_some(Pass {
            worlds: &self.worlds,
            distance: &self.distance,
            seeds: &self.seeds,
            first_frame: self.first_frame,
            detail,
            deadline,
            guide,
        })
    }

    /// The corridor for a deadline. `None` if the pass has settled the deadline, or cannot be used.
    async fn corridor(
        &self,
        detail: Detail,
        deadline: u32,
        guide: Option<&Corridor<'a>>,
    ) -> Result<Option<Corridor<'a>>, Stop> {
        let Some(pass) = self.pass(detail, deadline, guide) else { return Ok(None) };
        let (bound, corridor) = match pass.corridor(self.soonest, self.context.meter.lease()).await? {
            Arrival::On(earliest, corridor) => (earliest, Some(corridor)),
            Arrival::TooLate | Arrival::Never => (deadline + 1, None),
            Arrival::Unknown(frame) => (frame, None),
        };
        self.context.raise_lower_bound(bound);
        Ok(corridor)
    }

    /// Decides every length up to `last`. Tight deadlines make narrow corridors, so they are taken one at a time,
    /// unless the bound has already proved weak.
    async fn settle_up_to(&mut self, last: u32, takes_strides: bool) -> Result<(), Stop> {
        let context = self.context;
        self.look_ahead(last).await?;
        let wide = self.corridor(Detail::Position, last, None).await?;
        if wide.is_some() {
            self.try_exact(last, wide.as_ref(), GLANCE).await?;
        }
        while !self.is_settled(last) {
            let gap = last.min(context.ceiling()) - context.lower_bound();
            self.settle(context.lower_bound() + if takes_strides { gap.div_ceil(2) } else { 0 }, wide.as_ref()).await?;
        }
        Ok(())
    }

    /// Finds a route by the deadline, or proves that there is none.
    async fn settle(&self, deadline: u32, wide: Option<&Corridor<'a>>) -> Result<(), Stop> {
        let is_done = || self.context.lower_bound() > deadline || self.context.ceiling() < deadline;
        let mut narrow: Option<Corridor> = None;
        for detail in [Detail::Position, Detail::Speed, Detail::Taps] {
            let Some(guide) = narrow.as_ref().or(wide).filter(|_| !is_done()) else { break };
            if guide.detail == detail && guide.deadline == deadline {
                continue;
            }
            let Some(finer) = self.corridor(detail, deadline, Some(guide)).await? else { break };
            self.try_exact(deadline, Some(&finer), GLANCE * if detail == Detail::Position { 1 } else { 4 }).await?;
            narrow = Some(finer);
        }
        for width in [GLANCE << 5, GLANCE << 9, usize::MAX] {
            if !is_done() {
                self.try_exact(deadline, narrow.as_ref().or(wide), width).await?;
            }
        }
        Ok(())
    }

    async fn try_exact(&self, deadline: u32, corridor: Option<&Corridor<'a>>, width: usize) -> Result<(), Stop> {
        let (context, deadline) = (self.context, deadline.min(self.context.ceiling()));
        if self.is_settled(deadline) {
            return Ok(());
        }
        let corridor = corridor.map(|corridor| (corridor, &self.worlds));
        Exact { context, distance: &self.distance, deadline, corridor, width }.run().await
    }
}
