//! Raises the lower bound until it meets the best route, by turns of relaxed and exact search.
//!
//! Each search is more exact than the last, and is confined to what the last left open. The bound rises only when a
//! search that loses no route has found none by its deadline.

use std::sync::Arc;

use super::distance::{Distance, DistanceKind};
use super::exact::Exact;
use super::relaxation::backward::BackwardPass;
use super::relaxation::corridor::Corridor;
use super::relaxation::forward::ForwardPass;
use super::relaxation::pass::{Earliest, Pass};
use super::relaxation::sideways::{Detail, LONGEST_ROUTE};
use super::relaxation::worlds::Worlds;
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::frontier::Frontier;
use crate::search::core::problem::Cursor;

/// The widths of searches that only look for a route.
const NARROW_BEAM: usize = 15;
const WIDE_BEAM: usize = 240;
/// The longest route that is worth such a search. The optimiser is better at longer ones.
const LONGEST_BEAM_ROUTE: u32 = 400;
/// The frames by which the coarse search's deadline first grows.
const FIRST_STEP: u32 = 8;
/// The frames for which the distance's rooms are first chosen.
const FIRST_RADIUS: u32 = 120;
/// Any step that costs less work than this is worth trying.
const NEGLIGIBLE_WORK: u64 = 150_000;
const MOST_SEEDS: usize = 64;
/// The frames in which a player comes to the top speed from rest, which the coarsest relaxation does in one.
const RUN_UP: u32 = 4;

pub(crate) struct Prover<'a> {
    pub(super) context: &'a Arc<Context>,
    pub(in crate::search) distance: Distance,
    worlds: Worlds<'a>,
    /// The states after `first_frame`.
    seeds: Vec<Cursor>,
    first_frame: u32,
    /// The coarsest relaxed search so far. It serves every deadline up to its own.
    forward: Option<ForwardPass>,
    backward: Option<BackwardPass>,
    /// The first arrival at the coarsest detail.
    soonest: u32,
    /// Gravity was tried, and added little to the distance from the start.
    is_gravity_weak: bool,
}

/// The states after the first frame, or after the part of a trial's countdown in which the player cannot move and their
/// run-up, and that frame. There are none once a route has arrived, since no bound can then be higher.
fn seeds(context: &Context) -> (u32, Vec<Cursor>) {
    let is_held = |world: &World| {
        world.progress.cutscene.takes_control && world.progress.trial.is_some_and(|trial| trial.countdown > 0)
    };
    let (mut frontier, mut last) = (Frontier::new(&context.budget, &context.start, 0), 1);
    while frontier.frame < last {
        let route = frontier.advance(&(context.loaded(), &context.problem));
        frontier.avoided.iter().for_each(|&event| context.avoid(event));
        if let Some(route) = route {
            context.offer(&route);
            return (frontier.frame, Vec::new());
        }
        let Frontier { nodes, frame, .. } = &frontier;
        if (1..MOST_SEEDS).contains(&nodes.len()) && nodes.iter().all(|node| is_held(&frontier.world_of(node).world)) {
            last = frame + 1 + RUN_UP;
        }
        context.raise_lower_bound(if nodes.is_empty() { u32::MAX } else { frame + 1 });
    }
    (frontier.frame, frontier.nodes.iter().map(|node| frontier.cursor(node)).collect())
}

impl<'a> Prover<'a> {
    pub fn new(context: &'a Arc<Context>) -> Self {
        let (problem, (first_frame, seeds)) = (&context.problem, seeds(context));
        let distance = Distance::new(context, DistanceKind::Flying, FIRST_RADIUS.min(problem.max_frames));
        Self {
            context,
            distance,
            worlds: Worlds::new(context),
            seeds,
            first_frame,
            forward: None,
            backward: None,
            soonest: 0,
            is_gravity_weak: false,
        }
    }

    fn is_settled(&self, deadline: u32) -> bool {
        self.context.lower_bound() > deadline.min(self.context.upper_bound())
    }

    /// Gravity makes a tighter distance, but over many rooms it can cost more than the search that it spares. Says whether
    /// it was added.
    async fn add_gravity_within(&mut self, work: u64) -> Result<bool, Stop> {
        let cost = self.distance.cost_with_gravity() * if self.is_gravity_weak { 8 } else { 1 };
        if cost > work || self.distance.kind == DistanceKind::Falling || self.context.is_proved() {
            return Ok(false);
        }
        let flying = self.raise_bound_by(&self.distance) + self.first_frame;
        (self.distance, self.is_gravity_weak) =
            (Distance::new(self.context, DistanceKind::Falling, self.distance.radius), false);
        self.is_gravity_weak = self.bound_by_distance().await? <= flying + flying / 8;
        Ok(true)
    }

    /// New rooms are chosen for up to `more` frames past the horizon.
    async fn look_ahead(&mut self, horizon: u32, more: u32) -> Result<(), Stop> {
        let horizon = horizon.saturating_sub(self.first_frame - 1);
        if horizon > self.distance.radius {
            let radius = (7 * self.distance.radius / 2)
                .min(self.context.upper_bound())
                .clamp(horizon, horizon.saturating_add(more));
            let kind = if self.is_gravity_weak { DistanceKind::Flying } else { self.distance.kind };
            self.distance = Distance::new(self.context, kind, radius);
        }
        self.distance.extend(horizon).await
    }

    /// Returns the distance of the nearest seed.
    fn raise_bound_by(&self, distance: &Distance) -> u32 {
        let at_least = |seed: &Cursor| distance.view(&seed.state.world, seed.leg).at_least(&seed.state.player);
        let nearest = self.seeds.iter().map(at_least).min().unwrap_or(0);
        self.context.raise_lower_bound(nearest + self.first_frame);
        nearest
    }

    /// Raises the bound as far as the distance alone can, and returns that bound.
    pub async fn bound_by_distance(&mut self) -> Result<u32, Stop> {
        let (mut horizon, mut nearest) = (0, 0);
        while !self.context.is_proved() {
            self.look_ahead(horizon + self.first_frame - 1, u32::MAX).await?;
            nearest = self.raise_bound_by(&self.distance);
            // The way out of the chosen rooms counts as a way to the goal, but it is longer than their radius.
            if nearest <= horizon {
                break;
            }
            // The rooms within a tower's time are most of the map. But gravity may keep the player to the first few.
            if self.distance.radius == FIRST_RADIUS && nearest > FIRST_RADIUS && self.distance.has_a_tower() {
                let mut falling = Distance::new(self.context, DistanceKind::Falling, FIRST_RADIUS);
                falling.extend(self.context.upper_bound()).await?;
                self.raise_bound_by(&falling);
            }
            horizon = if self.distance.horizon() > horizon {
                nearest.min(self.distance.radius + 1).max(horizon + 1)
            } else {
                horizon + 8
            };
        }
        Ok(nearest + self.first_frame)
    }

    /// Raises the bound to the earliest relaxed arrival with no enemies, whose phases would multiply a cutscene's worlds.
    pub async fn bound_without_enemies(mut self) -> Result<(), Stop> {
        self.worlds = Worlds::without_enemies(self.context);
        self.bound_by_distance().await?;
        self.find_soonest().await
    }

    pub async fn run(mut self) -> Result<(), Stop> {
        let context = self.context;
        self.bound_by_distance().await?;
        let to_go = context.lower_bound().saturating_sub(self.first_frame);
        if to_go < LONGEST_BEAM_ROUTE / 2 && context.best().is_none() {
            self.try_exact(self.first_frame + (2 * to_go + 60).min(LONGEST_BEAM_ROUTE), None, NARROW_BEAM).await?;
        }
        self.find_soonest().await?;
        // Tight deadlines make narrow corridors, so they are taken one at a time until the bound has proved weak.
        for round in 0.. {
            if context.is_proved() {
                break;
            }
            let stride = if round < 4 { 0 } else { 1 << (round / 2 - 2).min(20) };
            self.settle(context.lower_bound() + stride.min((context.upper_bound() - context.lower_bound()) / 2))
                .await?;
            // Between rounds no state refers to any world.
            if self.worlds.memory.bytes() > context.budget.spare_bytes() {
                (self.worlds, self.forward, self.backward) = (Worlds::new(context), None, None);
            }
        }
        Ok(())
    }

    /// Raises the bound to the earliest relaxed arrival.
    pub async fn find_soonest(&mut self) -> Result<(), Stop> {
        let (context, mut step, mut spent, mut unfinished) = (self.context, FIRST_STEP, 0, None);
        while !context.is_proved() {
            let (lower, upper) = (context.lower_bound(), context.upper_bound());
            let deadline = if upper <= lower + step + step / 2 { upper } else { lower + step };
            let deadline = unfinished.filter(|&earlier| earlier >= lower).map_or(deadline, |it| deadline.min(it));
            self.look_ahead(deadline, 8 * step).await?;
            let (old, before) = (self.forward.take(), context.budget.work());
            let Some(pass) = self.pass(Detail::Position, deadline).filter(|_| !self.is_settled(deadline)) else {
                break;
            };
            // A sweep that would double the work so far goes on with a nearer deadline.
            let mut forward = ForwardPass::resume(old, &pass).await?;
            let arrival = forward.earliest(&pass, before + spent.max(NEGLIGIBLE_WORK)).await?;
            let last = context.budget.work() - before;
            (self.forward, spent, unfinished) = (Some(forward), spent + last, arrival.is_none().then_some(deadline));
            match arrival {
                None => step = (step / 2).max(FIRST_STEP),
                Some(Earliest::Never) => context.raise_lower_bound(u32::MAX),
                Some(Earliest::TooLate) => {
                    context.raise_lower_bound(deadline + 1);
                    step *= if last < (spent / 4).max(NEGLIGIBLE_WORK / 16) { 2 } else { 1 };
                }
                Some(Earliest::On(frame, ()) | Earliest::Unknown(frame)) => {
                    context.raise_lower_bound(frame);
                    break;
                }
            }
            if self.add_gravity_within(spent).await? {
                step = FIRST_STEP;
            }
        }
        Ok(())
    }

    /// A relaxed search, where one is sound.
    pub(super) fn pass(&self, detail: Detail, deadline: u32) -> Option<Pass<'_>> {
        let is_sound = deadline > self.first_frame
            && self.context.start.state.world.frames_until_par().is_none_or(|par| deadline < par)
            && (detail == Detail::Position || deadline <= LONGEST_ROUTE);
        is_sound.then_some(Pass {
            worlds: &self.worlds,
            distance: &self.distance,
            seeds: &self.seeds,
            first_frame: self.first_frame,
            detail,
            deadline,
            may_be_extended: deadline < self.context.upper_bound(),
        })
    }

    /// Raises the bound by what a pass has found, and hands on its result.
    fn take_in<T>(&self, arrival: Earliest<T>, deadline: u32) -> Option<T> {
        let (bound, result) = match arrival {
            Earliest::On(earliest, result) => (earliest, Some(result)),
            Earliest::TooLate | Earliest::Never => (deadline + 1, None),
            Earliest::Unknown(frame) => (frame.min(deadline + 1), None),
        };
        self.context.raise_lower_bound(bound);
        result
    }

    /// Makes sure of the frames to go for a deadline, where a relaxed search can be used.
    async fn look_back(&mut self, deadline: u32) -> Result<(), Stop> {
        // They serve earlier deadlines too, and cost more the later their own is. So each looks further than the last.
        let slack = match self.backward.take() {
            Some(backward) if backward.deadline >= deadline => {
                self.backward = Some(backward);
                return Ok(());
            }
            Some(_) => 3 * (deadline - self.soonest) + 3,
            None => 1,
        };
        let (context, old) = (self.context, self.forward.take());
        let wanted = (deadline + slack).min(context.upper_bound());
        self.look_ahead(wanted, u32::MAX).await?;
        let Some(pass) = self.pass(Detail::Position, wanted).or(self.pass(Detail::Position, deadline)) else {
            return Ok(());
        };
        let (mut forward, wanted) = (ForwardPass::resume(old, &pass).await?, pass.deadline);
        let arrival = BackwardPass::new(&mut forward, &pass).await?;
        if let Earliest::On(soonest, _) = arrival {
            self.soonest = soonest.min(deadline);
        }
        (self.forward, self.backward) = (Some(forward), self.take_in(arrival, wanted));
        Ok(())
    }

    /// Finds a route by the deadline, or proves that there is none by it or by some earlier one that is still open.
    async fn settle(&mut self, mut deadline: u32) -> Result<(), Stop> {
        self.look_back(deadline).await?;
        let context = self.context;
        // The better a deadline's corridor, the sooner it is worth settling.
        let served = self.backward.iter().flat_map(|backward| [backward.deadline, backward.disturbed - 1]);
        deadline = served.filter(|&served| served >= context.lower_bound()).fold(deadline, u32::min);
        let is_done = |deadline| context.lower_bound() > deadline || context.upper_bound() < deadline;
        let coarse = self.backward.as_ref().zip(self.forward.as_ref());
        let mut corridor =
            coarse.and_then(|(backward, forward)| Corridor::coarse(backward, forward, self.first_frame, deadline));
        for detail in [Detail::Speed, Detail::Taps] {
            let Some(guide) = corridor.as_ref().filter(|it| it.is_whole() && !is_done(deadline)) else { break };
            // The first finer pass costs less than a wide beam, and often settles the deadline.
            for width in [NARROW_BEAM, WIDE_BEAM].into_iter().filter(|_| detail == Detail::Taps) {
                self.try_exact(deadline, Some(guide), width).await?;
            }
            let Some(pass) = self.pass(detail, deadline).filter(|_| !is_done(deadline)) else { break };
            let arrival = pass.narrow(guide, context.lower_bound(), context.budget.lease()).await?;
            let Some(finer) = self.take_in(arrival, deadline) else { break };
            (deadline, corridor) = (finer.deadline, Some(finer));
        }
        for width in [WIDE_BEAM << 2, WIDE_BEAM << 5, WIDE_BEAM << 9, usize::MAX] {
            if !is_done(deadline) {
                self.try_exact(deadline, corridor.as_ref(), width).await?;
            }
        }
        Ok(())
    }

    async fn try_exact(&self, deadline: u32, corridor: Option<&Corridor<'_>>, width: usize) -> Result<(), Stop> {
        let (context, deadline) = (self.context, deadline.min(self.context.upper_bound()));
        if self.is_settled(deadline) {
            return Ok(());
        }
        let corridor = corridor.map(|corridor| (corridor, &self.worlds));
        Exact { context, distance: &self.distance, deadline, corridor, width }.run().await
    }
}
