//! The way from power-on into a game, found by playing the menus.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::error::{Result, bail};
use crate::game::keys::Keys;
use crate::game::level::start::Opening;
use crate::game::menu::state::{Mode, Screen};
use crate::game::physics::Engine;
use crate::game::target::Target;
use crate::tools::replay::{Replay, Run};
use crate::tools::scenario::Scenario;

/// Inputs from power-on that end in a game, and what a search that goes on from there must know of it.
#[derive(Debug, PartialEq)]
pub(crate) struct Launch {
    pub keys: Vec<Keys>,
    pub seed: u32,
    pub trial: Option<i32>,
    pub deletes_saves: bool,
}

impl Launch {
    /// The part of a run from power-on that ends as its last game starts. `None` if it starts none. A game that is
    /// quit and then continued from a save counts as one.
    pub fn of_inputs(scenario: &Scenario, target: &Target, keys: &[Keys]) -> Result<Option<Self>> {
        let Replay { loaded, mut run } = Replay::new(scenario, target)?.keep_going();
        let (mut last, mut length, mut goes_on, mut can_be_continued) = (None, 0, false, false);
        while keys.get(run.frame as usize).is_some_and(|&keys| run.advance(&loaded, keys, &mut ())) {
            let progress = &run.state.world.progress;
            if let Some(mode) = progress.menus.session.as_ref().and_then(|session| session.chosen) {
                goes_on = can_be_continued && matches!(mode, Mode::QuickSave | Mode::TeleporterSave);
            } else if run.step.starts_a_game && !goes_on {
                can_be_continued = progress.can_be_continued();
                last = Some((loaded.seed_on(run.frame), progress.trial.map(|trial| trial.number)));
                length = run.frame as usize + usize::from(progress.menus.screen == Screen::FirstPicture);
            }
        }
        let keys = keys.iter().copied().chain([Keys::NONE]).take(length).collect();
        Ok(last.map(|(seed, trial)| Self { keys, seed, trial, deletes_saves: false }))
    }

    /// The quickest way to start `mode`, after the inputs `before`, which start no game.
    pub fn find(scenario: &Scenario, target: &Target, before: &[Keys], mode: Mode) -> Result<Self> {
        let Replay { loaded, mut run } = Replay::new(scenario, target)?;
        // libTAS gives the game no key before its first picture.
        let before = if before.is_empty() { &[Keys::NONE] } else { before };
        run.finish(&loaded, before);
        let session = |run: &Run| run.state.world.progress.menus.session.clone().unwrap_or_default();
        let first = session(&run);
        // Left comes first, since counting from a menu's end suits more folders of saves.
        let moves = [Keys::NONE, Keys::LEFT, Keys::RIGHT].map(|keys| [keys, keys | Keys::FLIP]);
        let (mut queue, mut seen) = (VecDeque::from([(run, before.to_vec())]), FxHashSet::default());
        while let Some((run, keys)) = queue.pop_front() {
            let now = session(&run);
            if run.state.world.progress.menus.screen != Screen::Title && now.has_played {
                let launch = Self::of_inputs(scenario, target, &keys)?.expect("these keys have started a game");
                return Ok(Self { deletes_saves: first.install.has_save() && !now.install.has_save(), ..launch });
            }
            let count = if now.chosen.is_some() { 1 } else { 2 * moves.len() };
            for &next in &moves.as_flattened()[..count] {
                let mut run = run.clone();
                let is_played = run.advance(&loaded, next, &mut ()) && run.stop.is_none();
                let now = session(&run);
                let is_on_course = now.chosen.is_none_or(|chosen| chosen == mode) && now.flip_mode == first.flip_mode;
                if is_played && is_on_course && seen.insert(run.state.clone()) {
                    queue.push_back((run, [&keys[..], &[next]].concat()));
                }
            }
        }
        let need = if target.engine() == Engine::V2_2 { "and with a saved game, which 2.2 needs too" } else { "" };
        bail!(
            "{}",
            format!(
                "on {target} the menus do not offer this mode; give --saves a folder in which it is unlocked {need}"
            )
            .trim_end()
        )
    }
}

impl Scenario {
    /// The choice on the title screen that this scenario's start or progress stands for, if there is one.
    pub(crate) fn mode(&self) -> Option<Mode> {
        let (start, story) = (&self.start, &self.level.story);
        let trial = story.time_trial.and_then(Opening::of_trial);
        let is_placed = start.room.is_some() || start.at.is_some() || start.at_checkpoint.is_some();
        if !self.level.has_story || is_placed || !story.is_only_a_mode() {
            return None;
        }
        Some(match start.opening.or(trial)? {
            Opening::PowerOn if let Some(trial) = trial => Mode::Fresh(trial),
            Opening::NewGame | Opening::PowerOn if story.skips_cutscenes => Mode::NoDeathModeWithoutCutscenes,
            Opening::NewGame | Opening::PowerOn if story.no_death_mode => Mode::Fresh(Opening::NoDeathMode),
            Opening::PowerOn => Mode::Fresh(Opening::NewGame),
            opening => Mode::Fresh(opening),
        })
    }
}
