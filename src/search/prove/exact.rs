//! The search of real states to a deadline. It is a proof unless some frame held more states than its width.
//!
//! A state is dropped only if the distance puts it past the deadline, or if the corridor lacks it.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rustc_hash::FxBuildHasher;

use super::distance::Distance;
use super::lookup::View;
use super::relaxation::corridor::Corridor;
use super::relaxation::worlds::Worlds;
use crate::game::LoadedLevel;
use crate::game::player::{DEATH_FRAMES, Player};
use crate::game::world::World;
use crate::search::core::budget::Stop;
use crate::search::core::context::Context;
use crate::search::core::frontier::{Frontier, Node};
use crate::search::core::heuristic::Heuristic;
use crate::search::core::problem::{Leg, Problem};

pub(crate) struct Exact<'a> {
    pub context: &'a Context,
    pub distance: &'a Distance,
    pub deadline: u32,
    pub corridor: Option<(&'a Corridor<'a>, &'a Worlds<'a>)>,
    pub width: usize,
}

impl<'a> Heuristic for Exact<'a> {
    /// The distances, the relaxed worlds of the living and the dead, and whether a pickup's text holds everything still.
    type View = (View<'a>, [Option<u32>; 2], bool);

    fn problem(&self) -> (&LoadedLevel, &Problem) {
        (self.context.loaded(), &self.context.problem)
    }

    fn view(&self, world: &World, leg: Leg) -> Self::View {
        let relaxed = self.corridor.map(|(_, worlds)| worlds.find(world, leg)).unwrap_or_default();
        (self.distance.view(world, leg), relaxed, world.progress.cutscene.is_frozen)
    }

    #[inline]
    fn rate(&self, (distances, relaxed, is_frozen): &Self::View, frame: u32, player: &Player, _: u32) -> Option<u32> {
        let frames_left = distances.at_least(player).max(1);
        let is_admitted = |(corridor, worlds): (&Corridor, &Worlds)| {
            let group = |player: &Player| Some(worlds.group(relaxed[usize::from(player.is_dead())]?, player));
            let admits = |player: &Player| corridor.admits(frame, group(player), player, *is_frozen);
            // To the relaxed search, one who is about to press the suicide key has died already.
            let (dead, may_die) = (Player { dying: DEATH_FRAMES, ..*player }, self.context.problem.allows_deaths);
            let may_die = may_die && !player.is_dead() && frame + distances.at_least(&dead) <= self.deadline;
            frame < corridor.first_frame || admits(player) || (may_die && admits(&dead))
        };
        (frame + frames_left <= self.deadline && self.corridor.is_none_or(is_admitted)).then_some(frames_left)
    }
}

impl Exact<'_> {
    /// Offers any route that it finds. If it dropped no state for want of room, it raises the lower bound too.
    pub async fn run(&self) -> Result<(), Stop> {
        let context = self.context;
        let mut frontier = Frontier::new(&context.budget, &context.start, 0);
        (frontier.is_parallel, frontier.remembers) = (context.is_parallel, true);
        let mut is_complete = true;
        while frontier.frame < self.deadline.min(context.upper_bound()) && !frontier.nodes.is_empty() {
            context.budget.pause().await?;
            let progress = frontier.advance_a_batch(self);
            frontier.avoided.iter().for_each(|&event| context.avoid(event));
            match progress {
                ControlFlow::Continue(()) => continue,
                ControlFlow::Break(None) => {}
                ControlFlow::Break(Some(route)) => return Ok(_ = context.offer(&route)),
            }
            if is_complete {
                context.raise_lower_bound(frontier.frame + 1);
            }
            if frontier.nodes.len() > self.width {
                frontier.keep_best(scores(&frontier), self.width);
                is_complete = false;
            }
        }
        if is_complete {
            context.raise_lower_bound(self.deadline + 1);
        }
        Ok(())
    }
}

/// Favours the states nearest the goal, but few from each neighbourhood, so that some can wait or go round.
fn scores(frontier: &Frontier) -> Vec<(u32, u32)> {
    let rank = |node: &Node| {
        let (player, shared) = (node.player(), frontier.world_of(node));
        let (at, room) = (player.at, shared.world.scene.room);
        let neighbourhood =
            FxBuildHasher.hash_one((room, shared.leg, at.x >> 3, at.y >> 3, player.flipped, player.dying));
        (neighbourhood as u32, node.rating, (node.changes, node.effort), (node.fingerprint() >> 32) as u32)
    };
    let mut ranked: Vec<_> = frontier.nodes.iter().map(rank).zip(0..).collect();
    ranked.sort_unstable();
    let neighbourhoods = ranked.chunk_by(|a, b| a.0.0 == b.0.0);
    neighbourhoods.flat_map(|nodes| (0..).zip(nodes).map(|(place, (rank, index))| (place + rank.1, *index))).collect()
}
