//! Finds why runs end differently, which is often not why they first part.
//!
//! A run that ends badly is played again with parts of the rules of one that ends well: its sheet, its switches, or
//! both. The fewest parts that give the good ending are the cause.

use std::sync::Arc;

use super::divergence::{Divergence, Sides, difference, needed_switches};
use crate::base::error::Result;
use crate::base::geometry::RoomPos;
use crate::game::keys::Keys;
use crate::game::outcome::Outcome;
use crate::game::physics::Physics;
use crate::game::{LoadedLevel, State};
use crate::pixel::collide::Collider;
use crate::search::explore::death_loop;
use crate::tools::replay::Run;

/// The deaths of a run.
#[derive(Debug, Clone, Default)]
pub(super) struct Deaths {
    pub frames: Vec<u32>,
    was_dead: bool,
    /// The state just after the latest respawn, and `short_since` as it was then.
    latest_respawn: Option<(State, u32)>,
    /// The first of the deaths since which every life was short.
    short_since: u32,
    life: u32,
}

impl Deaths {
    pub fn note(&mut self, run: &Run) {
        let is_dead = run.state.player.is_dead();
        if is_dead && !self.was_dead {
            if self.frames.is_empty() || self.life >= death_loop::CHANCE {
                self.short_since = run.frame;
            }
            self.frames.push(run.frame);
        } else if self.was_dead && !is_dead {
            (self.latest_respawn, self.life) = (Some((run.state.clone(), self.short_since)), 0);
        }
        self.life += u32::from(!is_dead);
        self.was_dead = is_dead;
    }

    /// The frame on which the deaths began, if the run ends in a loop that no input can get out of.
    pub fn loop_start(&self, loaded: &LoadedLevel) -> Option<u32> {
        let (state, since) = self.latest_respawn.as_ref()?;
        death_loop::killer(loaded, state, &mut 0).map(|_| *since)
    }
}

/// What a player would say of how a run went. A pixel or a frame either way does not change it.
#[derive(Debug, PartialEq)]
pub(super) struct Fate {
    outcome: Outcome,
    cause: Option<String>,
    room: RoomPos,
    /// `None` for a loop.
    deaths: Option<usize>,
}

impl Fate {
    pub fn of(run: &Run, loaded: &LoadedLevel, deaths: &Deaths) -> Self {
        // A run that finishes has ended well, however often it died.
        let count = if run.is_finished { 0 } else { deaths.frames.len() };
        let deaths = deaths.loop_start(loaded).is_none().then_some(count);
        Self { outcome: run.outcome(), cause: run.cause(loaded), room: run.state.world.scene.room, deaths }
    }
}

/// One side's sheet with any physics.
fn hybrid(sides: &Sides, physics: Physics, collider: &Arc<Collider>) -> LoadedLevel {
    let mut loaded = sides.loaded_levels[0].with_physics(physics);
    loaded.collider = collider.clone();
    loaded
}

fn fate_under(sides: &Sides, loaded: &LoadedLevel) -> Result<Fate> {
    let (mut run, mut deaths) = (Run::new(sides.scenario, loaded)?, Deaths::default());
    for &keys in sides.keys {
        if !run.advance(loaded, keys, &mut ()) {
            break;
        }
        deaths.note(&run);
    }
    Ok(Fate::of(&run, loaded, &deaths))
}

/// The run under the first rules, just after the first frame on which the second rules give another, and how.
type Split = (Run, (&'static str, [String; 2]));

fn first_split(sides: &Sides, loaded_levels: [&LoadedLevel; 2]) -> Result<Option<Split>> {
    let [ours, theirs] = loaded_levels;
    let (mut run, mut other) = (Run::new(sides.scenario, ours)?, Run::new(sides.scenario, theirs)?);
    let step = |&keys: &Keys| {
        run.advance(ours, keys, &mut ());
        other.advance(theirs, keys, &mut ());
        difference((&run, ours), (&other, theirs))
    };
    Ok(sides.keys.iter().find_map(step).map(|difference| (run, difference)))
}

/// What must change for side `a` to end as side `b` does.
fn causes(sides: &Sides, [a, b]: [usize; 2], groups: [&[usize]; 2], wanted: &Fate) -> Result<Vec<Divergence>> {
    let (ours, theirs) = (&sides.loaded_levels[a], &sides.loaded_levels[b]);
    let ends_well = |physics, collider| Ok(fate_under(sides, &hybrid(sides, physics, collider))? == *wanted);
    let sheet_is_enough: bool = ends_well(ours.physics, &theirs.collider)?;
    let needs_sheet = sheet_is_enough || !ends_well(theirs.physics, &ours.collider)?;
    let divergence = |frame, groups: [&[usize]; 2], cause| Divergence {
        frame,
        groups: groups.map(|group| sides.named(group, |_| true)),
        cause,
    };

    let mut found = Vec::new();
    if needs_sheet {
        // The hit to show is one that really happens, on whichever side the player dies.
        for (pair @ [one, other], groups) in [([a, b], groups), ([b, a], [groups[1], groups[0]])] {
            let twin = hybrid(sides, sides.loaded_levels[one].physics, &sides.loaded_levels[other].collider);
            if let Some((run, difference)) = first_split(sides, [&sides.loaded_levels[one], &twin])? {
                let cause = sides.blame_sheet(&run, pair, groups, sides.describe(Some(difference), pair));
                let is_hit = run.step.death.is_some();
                if is_hit || found.is_empty() {
                    found = vec![divergence(run.frame, groups, cause)];
                }
                if is_hit {
                    break;
                }
            }
        }
    }
    if !sheet_is_enough {
        let collider = if needs_sheet { &theirs.collider } else { &ours.collider };
        let switches = needed_switches(ours.physics, theirs.physics, |physics| ends_well(physics, collider))?;
        let mended = switches.iter().fold(ours.physics, |physics, &switch| physics.toggled(switch));
        let [before, after] = [ours.physics, mended].map(|physics| hybrid(sides, physics, collider));
        if let Some((run, difference)) = first_split(sides, [&before, &after])? {
            let cause = sides.blame_switches(&switches, a, groups, sides.describe(Some(difference), [a, b]));
            found.push(divergence(run.frame, groups, cause));
        }
    }
    Ok(found)
}

/// The causes of every ending that is not the best one. `fates` has one entry for each side.
pub(super) fn explain(sides: &Sides, fates: &[Fate]) -> Result<Vec<Divergence>> {
    let merit = |&side: &usize| {
        let Fate { outcome, deaths, .. } = &fates[side];
        let has_ended_well = !matches!(outcome, Outcome::Died | Outcome::Unmodelled);
        (
            *outcome == Outcome::Finished,
            has_ended_well,
            std::cmp::Reverse(deaths.unwrap_or(usize::MAX)),
            sides.runs[side].frame,
        )
    };
    let Some(best) = (0..fates.len()).max_by_key(merit) else { return Ok(Vec::new()) };
    let (good, bad): (Vec<usize>, Vec<usize>) = (0..fates.len()).partition(|&side| fates[side] == fates[best]);
    let nearest = |side: usize| good.iter().copied().min_by_key(|&other| sides.unlikeness(side, other)).unwrap_or(best);

    // Sides with one cause are told together.
    let mut groups: Vec<(Divergence, Vec<usize>)> = Vec::new();
    for side in bad {
        for divergence in causes(sides, [side, nearest(side)], [&[side], &good], &fates[best])? {
            match groups.iter_mut().find(|(known, _)| known.has_cause_of(&divergence)) {
                Some((_, members)) => members.push(side),
                None => groups.push((divergence, vec![side])),
            }
        }
    }
    let mut divergences = Vec::new();
    for (sample, members) in groups {
        let first = members.iter().copied().min_by_key(|&side| sides.unlikeness(side, nearest(side))).unwrap_or(best);
        let told = causes(sides, [first, nearest(first)], [&members, &good], &fates[best])?;
        divergences.extend(told.into_iter().find(|divergence| divergence.has_cause_of(&sample)));
    }
    Ok(divergences)
}
