//! Plays a draft once on each version, and then shows any frame of it from the nearest save state.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::setup::Setup;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::words::grouped_by;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::game::{LoadedLevel, State};
use crate::reports::page::runs::{PackedShot, RunSummary, Runs};
use crate::tools::replay::Run;
use crate::tools::seek::SeekableRun;

#[derive(Debug, Default)]
pub(super) struct Playback {
    inputs: Inputs,
    screens: Vec<Screen>,
}

#[derive(Debug)]
struct Screen {
    summary: RunSummary,
    loaded: LoadedLevel,
    run: SeekableRun,
    /// A digest of all that is seen on the way.
    seen: u64,
}

impl Playback {
    /// Versions share a screen when their runs look the same, and they collide by the same pixels.
    pub fn load(&mut self, Setup { scenario, targets, .. }: &Setup, inputs: Inputs) -> Result<Runs> {
        let loaded: Result<Vec<_>> = targets.iter().map(|target| Ok((scenario.loaded(target)?, target))).collect();
        let distinct = grouped_by(loaded?, LoadedLevel::plays_as);
        let play = |(loaded, alike): (LoadedLevel, Vec<_>)| -> Result<_> {
            Ok((Screen::play(Run::new(scenario, &loaded)?, alike[0], loaded, &inputs), alike))
        };
        let mut screens: Vec<Screen> = Vec::new();
        for played in parallel::map(distinct, play) {
            let (screen, alike) = played?;
            let twin = screens.iter().position(|known| known.looks_like(&screen));
            let index = twin.unwrap_or(screens.len());
            screens.extend(twin.is_none().then_some(screen));
            alike[usize::from(twin.is_none())..].iter().for_each(|target| screens[index].summary.add(target));
        }
        let runs = Runs::new(screens.iter().map(|screen| screen.summary.clone()).collect(), inputs.frames(), 0);
        *self = Self { inputs, screens };
        Ok(runs)
    }

    pub fn shots(&mut self, frame: u32) -> Vec<PackedShot> {
        let shot = |Screen { summary, loaded, run, .. }: &mut Screen| {
            run.seek(loaded, &self.inputs.frames()[..frame.min(summary.frames()) as usize]);
            PackedShot::of(loaded, &run.run)
        };
        self.screens.iter_mut().map(shot).collect()
    }
}

impl Screen {
    fn play(start: Run, target: &Target, loaded: LoadedLevel, inputs: &Inputs) -> Self {
        let (mut run, mut seen) = (SeekableRun::new(start), FxHasher::default());
        for frame in 1..=inputs.len() {
            run.seek(&loaded, &inputs.frames()[..frame as usize]);
            let Run { state: State { world, player }, step, frame: played, .. } = &run.run;
            if *played < frame {
                break;
            }
            // Versions keep things in different slots, and a sum is the same in any order.
            let place = |at: crate::Point| (i64::from(at.x) + 4099 * i64::from(at.y)).wrapping_pow(2);
            let things =
                world.entities.iter().filter(|it| !it.is_free()).fold(0, |sum, it| place(it.at).wrapping_add(sum));
            (world.scene.room, player.at, player.is_dead(), step.cell, things).hash(&mut seen);
        }
        Self { summary: RunSummary::of_run(target, &loaded, &run.run, 0), loaded, run, seen: seen.finish() }
    }

    fn looks_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|screen| {
            let collider = &screen.loaded.collider;
            (screen.seen, &collider.rule, &collider.sheet.name, collider.sheet.grid(collider.cut))
        });
        ours == theirs && self.summary.ends_like(&other.summary)
    }
}
