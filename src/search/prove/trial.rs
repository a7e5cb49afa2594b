//! Bounds a whole time trial by searches of the [`WholeWay`]: one from its start, and then one from each of some doors.
//!
//! The distance is weak wherever the player must wait for a platform, and that leaves a proof far too many states in the
//! rooms before. So the way on from the doors of each crowded room is bounded by itself, last door first, and the distance
//! takes those bounds in. That is a Russian doll search.

use std::cmp::Reverse;
use std::sync::Arc;

use super::distance::{Distance, DistanceKind};
use super::entries::EarliestEntries;
use super::prover::Prover;
use super::relaxation::pass::Pass;
use super::relaxation::sideways::{Detail, LONGEST_ROUTE};
use super::relaxation::whole_way::WholeWay;
use super::relaxation::worlds::Worlds;
use crate::game::keys::Keys;
use crate::search::core::budget::Stop;

/// A distance that is this many times too short has ended early, at something that it cannot follow. It then drops no state
/// in most rooms, and a proof would only run out of memory.
const WEAKEST: u32 = 4;

impl Prover<'_> {
    /// Raises the bound by the search from the start, hands on what that found, and prepares the distance for a proof.
    /// Says whether one is worth trying. `share` is as in [`WholeWay::new`].
    pub async fn bound_the_whole_way(&mut self, share: usize, found: impl Fn(EarliestEntries)) -> Result<bool, Stop> {
        let (context, worlds) = (self.context, &Worlds::without_enemies(self.context));
        let par = context.start.state.world.frames_until_par().map_or(u32::MAX, |par| par.saturating_sub(1));
        let longest = LONGEST_ROUTE.min(par);
        let Some(pass) = self.pass(Detail::Position, context.upper_bound().min(longest)) else { return Ok(true) };
        let pass = Pass { worlds, may_be_extended: false, ..pass };
        let mut search = WholeWay::new(&pass, share);
        let first_arrival = search.run(|bound| context.raise_lower_bound(bound)).await?;
        let (entries, mut doors) = search.into_doors();
        found(entries);

        // The finer searches cannot follow a route through a tower.
        let climbs = |route: Arc<[Keys]>| {
            let points = context.start.along(context.loaded(), &context.problem, &route);
            points.iter().any(|point| point.state.world.scene.camera.is_in_tower)
        };
        if context.is_proved() || context.best().is_some_and(climbs) {
            return Ok(false);
        } else if doors.is_empty() || context.upper_bound() > longest {
            return Ok(doors.is_empty());
        }
        self.distance = Distance::new(context, DistanceKind::Falling, context.upper_bound());
        if WEAKEST * self.bound_by_distance().await? < first_arrival {
            return Ok(false);
        }
        doors.sort_by_key(|(_, entrants)| Reverse(entrants.first_frame));
        for (door, entrants) in doors {
            let (first_frame, deadline) = (entrants.first_frame, context.upper_bound());
            self.distance.extend(deadline).await?;
            let Some(pass) = self.pass(Detail::Position, deadline).filter(|_| first_frame <= deadline) else {
                continue;
            };
            let pass = Pass { worlds, seeds: &[], first_frame, may_be_extended: false, ..pass };
            let least = WholeWay::new(&pass, share).starting_from(entrants).run(drop).await? - first_frame;
            // The entrants are known only up to the first arrival. Anyone later is in time only with very few frames left.
            self.distance.rule_out(door, (deadline + 1).saturating_sub(first_arrival).max(1)..least);
        }
        Ok(true)
    }
}
