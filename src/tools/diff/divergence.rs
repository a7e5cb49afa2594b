//! Finds the frame on which two runs stop being alike, and what made them part.

use std::sync::Arc;

use serde::Serialize;

use super::hit::{Blame, Hit};
use crate::base::error::Result;
use crate::base::words::list;
use crate::game::LoadedLevel;
use crate::game::keys::Keys;
use crate::game::physics::{Physics, Switch};
use crate::game::progress::Numbers;
use crate::game::target::Target;
use crate::pixel::collide::Collider;
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;

/// The first frame on which two groups of targets, alike until then, are not.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Divergence {
    pub frame: u32,
    /// If a hit parts them, the first group is the one that died.
    pub groups: [Vec<Target>; 2],
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "cause", rename_all = "lowercase")]
pub(crate) enum Cause {
    Pixels {
        hit: Box<Hit>,
        pixel: Option<Box<Blame>>,
        #[serde(skip)]
        survivor: Arc<Collider>,
        /// The members of each group that have the rule and the sheet of which the pixel's reasons speak.
        #[serde(skip)]
        judged_by: [Vec<Target>; 2],
    },
    Physics {
        difference: String,
        switches: Vec<SwitchUse>,
    },
    /// The sheets are cut differently, and one lacks a cell.
    Sheet {
        difference: String,
    },
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SwitchUse {
    pub name: &'static str,
    pub effect: &'static str,
    pub commit: &'static str,
    /// The index of the group that has it.
    pub on_in_group: usize,
    pub on_for: Vec<Target>,
}

impl Divergence {
    /// Whether both blame the same switches, or pixels on the same frame.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        match (&self.cause, &other.cause) {
            (Cause::Physics { switches: ours, .. }, Cause::Physics { switches: theirs, .. }) => {
                ours.iter().map(|switch| switch.name).eq(theirs.iter().map(|switch| switch.name))
            }
            (Cause::Pixels { .. }, Cause::Pixels { .. }) | (Cause::Sheet { .. }, Cause::Sheet { .. }) => {
                self.frame == other.frame
            }
            _ => false,
        }
    }
}

/// The first thing that a player could see differ between two runs, as a name and its two values.
pub(super) fn difference(
    (a, a_loaded): (&Run, &LoadedLevel),
    (b, b_loaded): (&Run, &LoadedLevel),
) -> Option<(&'static str, [String; 2])> {
    fn compare<T: PartialEq>(
        name: &'static str,
        values: [T; 2],
        show: impl Fn(T) -> String,
    ) -> Option<(&'static str, [String; 2])> {
        (values[0] != values[1]).then(|| (name, values.map(show)))
    }
    let runs = [a, b];
    let players = runs.map(|run| &run.state.player);
    let worlds = runs.map(|run| &run.state.world);
    let progress = worlds.map(|world| &world.progress);
    let companions = [(worlds[0], a_loaded), (worlds[1], b_loaded)]
        .map(|(world, loaded)| Some(world.entities[loaded.escort(world)?.0].at));
    let flags = |flags: Numbers| format!("[{}]", list((0..100).filter(|&flag| flags.has(flag))));
    let either = |yes: &'static str, no: &'static str| move |is: bool| if is { yes } else { no }.to_owned();
    let places = |run: &'_ Run, loaded: &'_ LoadedLevel| {
        loaded.enemies(&run.state.world).map(|(_, at, _)| at.to_string()).collect::<Vec<_>>().join(" ")
    };
    let same_enemies = || {
        a_loaded.enemies(&a.state.world).map(|enemy| enemy.1).eq(b_loaded.enemies(&b.state.world).map(|enemy| enemy.1))
    };
    compare("the room is", runs.map(|run| run.state.world.scene.room), |room| room.to_string())
        .or_else(|| compare("the player is at", players.map(|player| player.at), |at| at.to_string()))
        .or_else(|| compare("the player is", players.map(|player| player.is_dead()), either("dead", "alive")))
        .or_else(|| compare("gravity pulls", players.map(|player| player.flipped), either("up", "down")))
        .or_else(|| {
            compare("the player's velocity is", players.map(|player| (player.vx, player.vy)), |(x, y)| {
                format!("{x},{y}")
            })
        })
        .or_else(|| compare("the player collides as cell", runs.map(|run| run.step.cell), |cell| cell.to_string()))
        .or_else(|| compare("the companion is at", companions, |at| at.map_or("no place".into(), |at| at.to_string())))
        .or_else(|| compare("the camera is at", worlds.map(|world| world.scene.camera.y), |y| y.to_string()))
        .or_else(|| {
            compare("the count of trinkets is", progress.map(|progress| progress.trinkets.count), |count| {
                count.to_string()
            })
        })
        .or_else(|| {
            compare("the count of crewmates is", progress.map(|progress| progress.crewmates.count), |count| {
                count.to_string()
            })
        })
        .or_else(|| compare("the flags that are set are", progress.map(|progress| progress.flags), flags))
        .or_else(|| {
            compare(
                "a text box",
                progress.map(|progress| progress.cutscene.awaits_press),
                either("waits", "does not wait"),
            )
        })
        .or_else(|| compare("the run", runs.map(|run| run.is_finished), either("is finished", "goes on")))
        .or_else(|| compare("the run", runs.map(|run| run.stop.is_some()), either("leaves the model", "goes on")))
        .or_else(|| (!same_enemies()).then(|| ("the enemies are at", [places(a, a_loaded), places(b, b_loaded)])))
}

/// All the runs, just after a frame. A side is an index into each list.
pub(super) struct Sides<'a> {
    pub scenario: &'a Scenario,
    pub targets: &'a [Target],
    pub loaded_levels: &'a [LoadedLevel],
    pub runs: &'a [Run],
    /// The keys so far.
    pub keys: &'a [Keys],
}

/// The switches in which `from` must become `to` for a test to pass: all that differ, less each that it passes without.
pub(super) fn needed_switches(
    from: Physics,
    mut to: Physics,
    passes: impl Fn(Physics) -> Result<bool>,
) -> Result<Vec<Switch>> {
    for switch in from.differences(to) {
        if passes(to.toggled(switch))? {
            to = to.toggled(switch);
        }
    }
    Ok(from.differences(to))
}

impl Sides<'_> {
    fn side(&self, index: usize) -> (&Run, &LoadedLevel) {
        (&self.runs[index], &self.loaded_levels[index])
    }

    /// Splits every group whose members no longer agree.
    pub fn split(&self, groups: &mut Vec<Vec<usize>>) -> Result<Vec<Divergence>> {
        let mut divergences = Vec::new();
        let mut next = 0;
        while let Some(group) = groups.get_mut(next) {
            next += 1;
            let Some(&first) = group.first() else { continue };
            let agrees_with = |a: usize, b: usize| difference(self.side(a), self.side(b)).is_none();
            let leavers: Vec<usize> = group.extract_if(1.., |&mut other| !agrees_with(first, other)).collect();
            if let Some(&leader) = leavers.first() {
                // Leavers who differ among themselves are split on their own turn.
                let alike: Vec<usize> = leavers.iter().copied().filter(|&other| agrees_with(leader, other)).collect();
                divergences.push(self.explain([group, &alike])?);
                groups.push(leavers);
            }
        }
        Ok(divergences)
    }

    fn explain(&self, mut groups: [&[usize]; 2]) -> Result<Divergence> {
        if self.runs[groups[1][0]].step.death.is_some() && self.runs[groups[0][0]].step.death.is_none() {
            groups.swap(0, 1);
        }
        // The clearest explanation comes from the two members that are most alike.
        let pairs = groups[0].iter().flat_map(|&a| groups[1].iter().map(move |&b| (a, b)));
        let (a, b) = pairs.min_by_key(|&(a, b)| self.unlikeness(a, b)).expect("groups are never empty");
        let (run, loaded) = self.side(a);
        let difference = self.describe(difference(self.side(a), self.side(b)), [a, b]);
        let plays_as_b = |physics| {
            let loaded = self.loaded_levels[b].with_physics(physics);
            let mut run = Run::new(self.scenario, &loaded)?;
            run.finish(&loaded, self.keys);
            Ok(run.frame == self.runs[b].frame && self::difference((&run, &loaded), self.side(b)).is_none())
        };
        let cause = if plays_as_b(loaded.physics)? {
            self.blame_sheet(run, [a, b], groups, difference)
        } else {
            let switches = needed_switches(loaded.physics, self.loaded_levels[b].physics, plays_as_b)?;
            self.blame_switches(&switches, a, groups, difference)
        };
        Ok(Divergence { frame: self.keys.len() as u32, groups: groups.map(|group| self.named(group, |_| true)), cause })
    }

    pub fn unlikeness(&self, a: usize, b: usize) -> (usize, bool) {
        let [a, b] = [a, b].map(|side| &self.loaded_levels[side]);
        (a.physics.differences(b.physics).len(), a.collider.rule != b.collider.rule)
    }

    pub fn named(&self, group: &[usize], test: impl Fn(&LoadedLevel) -> bool) -> Vec<Target> {
        group.iter().filter(|&&side| test(&self.loaded_levels[side])).map(|&side| self.targets[side].clone()).collect()
    }

    pub fn describe(&self, difference: Option<(&str, [String; 2])>, [a, b]: [usize; 2]) -> String {
        let (what, [ours, theirs]) = difference.unwrap_or_default();
        format!("{what} {ours} on {}, and {theirs} on {}", self.targets[a], self.targets[b])
    }

    /// `run` is side `a`'s, just after a frame that it would have played otherwise with side `b`'s sheet and rule.
    pub fn blame_sheet(&self, run: &Run, [a, b]: [usize; 2], groups: [&[usize]; 2], difference: String) -> Cause {
        let Some(hit) =
            run.step.death.and_then(|death| Hit::new(&self.loaded_levels[a], death, run.step.companion_died))
        else {
            return Cause::Sheet { difference };
        };
        let judged_by = [(groups[0], a), (groups[1], b)].map(|(group, side)| {
            let Collider { rule, sheet, .. } = &*self.loaded_levels[side].collider;
            self.named(group, |other| other.collider.rule == *rule && Arc::ptr_eq(&other.collider.sheet, sheet))
        });
        let survivor = self.loaded_levels[b].collider.clone();
        Cause::Pixels { pixel: hit.blame(&survivor).map(Box::new), hit: Box::new(hit), survivor, judged_by }
    }

    /// `first` is a side in the first group.
    pub fn blame_switches(
        &self,
        switches: &[Switch],
        first: usize,
        groups: [&[usize]; 2],
        difference: String,
    ) -> Cause {
        let switch_use = |&switch: &Switch| {
            let on_in_group = usize::from(!self.loaded_levels[first].physics.has(switch));
            let on_for = self.named(groups[on_in_group], |loaded| loaded.physics.has(switch));
            SwitchUse { name: switch.name(), effect: switch.effect(), commit: switch.commit(), on_in_group, on_for }
        };
        Cause::Physics { difference, switches: switches.iter().map(switch_use).collect() }
    }
}
