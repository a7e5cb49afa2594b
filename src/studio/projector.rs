//! Plays a draft once on each version, and then shows any frame of it from the nearest save state.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use serde::Serialize;

use super::stage::Scene;
use crate::base::error::Result;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::game::{Rules, State};
use crate::reports::page::footage::{Film, Footage, Sprites, numbers};
use crate::tools::film::Shot;
use crate::tools::replay::Run;
use crate::tools::scenario::Scenario;
use crate::tools::seek::SeekableRun;

#[derive(Debug, Default)]
pub(super) struct Projector {
    inputs: Inputs,
    screens: Vec<Screen>,
}

#[derive(Debug)]
struct Screen {
    film: Film,
    rules: Rules,
    playback: SeekableRun,
    /// A digest of all that is seen on the way.
    seen: u64,
}

#[derive(Debug, Serialize)]
pub(super) struct PackedShot {
    numbers: Vec<i16>,
    sprites: Sprites,
}

impl Projector {
    /// Versions share a screen when their runs look the same, and they collide by the same pixels.
    pub fn load(&mut self, Scene { scenario, targets, .. }: &Scene, inputs: Inputs) -> Result<Footage> {
        let mut screens: Vec<Screen> = Vec::new();
        for target in targets {
            let rules = scenario.rules(target)?;
            if let Some(twin) = screens.iter_mut().find(|screen| screen.rules.plays_as(&rules)) {
                twin.film.add(target);
                continue;
            }
            let screen = Screen::play(scenario, target, rules, &inputs)?;
            match screens.iter_mut().find(|known| known.looks_like(&screen)) {
                Some(twin) => twin.film.add(target),
                None => screens.push(screen),
            }
        }
        let footage = Footage::new(screens.iter().map(|screen| screen.film.clone()).collect(), inputs.frames(), 0);
        *self = Self { inputs, screens };
        Ok(footage)
    }

    pub fn shots(&mut self, frame: u32) -> Vec<PackedShot> {
        let shot = |screen: &mut Screen| {
            screen.playback.seek(&screen.rules, &self.inputs.frames()[..frame.min(screen.film.frames()) as usize]);
            let mut sprites = Sprites::new();
            let numbers = numbers(&Shot::of(&screen.rules, &screen.playback.run), &screen.rules.collider, &mut sprites);
            PackedShot { numbers, sprites }
        };
        self.screens.iter_mut().map(shot).collect()
    }
}

impl Screen {
    fn play(scenario: &Scenario, target: &Target, rules: Rules, inputs: &Inputs) -> Result<Self> {
        let (mut playback, mut seen) = (SeekableRun::new(Run::new(scenario, &rules)?), FxHasher::default());
        for frame in 1..=inputs.len() {
            playback.seek(&rules, &inputs.frames()[..frame as usize]);
            let Run { state: State { world, player }, step, frame: played, .. } = &playback.run;
            if *played < frame {
                break;
            }
            (world.scene.room, player.at, player.is_dead(), step.cell).hash(&mut seen);
            rules.enemies(world).for_each(|(_, at, _)| at.hash(&mut seen));
        }
        Ok(Self { film: Film::of_run(target, &rules, &playback.run, 0), rules, playback, seen: seen.finish() })
    }

    fn looks_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|screen| {
            let collider = &screen.rules.collider;
            (screen.seen, &collider.rule, &collider.sheet.name, collider.sheet.grid(collider.cut))
        });
        ours == theirs && self.film.ends_like(&other.film)
    }
}
