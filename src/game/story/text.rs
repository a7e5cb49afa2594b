//! When text is sure to be only text, so that the solver's distance holds through it.
//!
//! A press that advances a trinket's text moves the cue on by one, whatever the cue is by then. So text that stays open
//! turns a trigger into the one with the next number, which runners call text storage.

use super::cutscenes::{self, Act, TRINKET};
use super::state::Cutscene;
use crate::game::LoadedLevel;
use crate::game::influence::Pending;
use crate::game::level::thing::{Effect, Thing};
use crate::game::physics::Switch;
use crate::game::script::command::Command;
use crate::game::script::state::RunningScript;
use crate::game::world::World;

/// The beat that ends a trinket's text.
const LAST_BEAT: i32 = TRINKET + 3;

impl LoadedLevel {
    /// The flags that some acts set, if they do nothing else but start dialogue.
    fn flags_of(&self, acts: &[Act]) -> Option<Vec<i32>> {
        let flags = |act: &Act| match *act {
            Act::Do(Command::Flag(flag, _)) => Some(vec![flag]),
            Act::If(_, acts) => self.flags_of(acts),
            Act::Start(name) => self.is_dialogue(self.program().of_story(name)?).then(Vec::new),
            Act::Spend | Act::End => Some(Vec::new()),
            _ => None,
        };
        Some(acts.iter().map(flags).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The flags that a trigger may set, if it only talks even while text is open.
    pub fn only_talks(&self, trigger: &Effect) -> Option<Vec<i32>> {
        let of_cue =
            |cue| self.flags_of(cutscenes::beat(cue).map(|it| it.1).filter(|it| matches!(it, [.., Act::End]))?);
        match trigger {
            Effect::Cutscene { cue, .. } => Some([of_cue(*cue)?, of_cue(cue.checked_add(1)?)?].concat()),
            // A script's effects hold those of the other boxes that a touch can fire.
            Effect::Script(name) | Effect::Terminal(name) => self.is_dialogue(self.program().own(name)).then(Vec::new),
            Effect::Inert | Effect::Mood { .. } | Effect::Event(_) => Some(Vec::new()),
        }
    }

    /// Whether dialogue is all that goes on, and trinkets if the caller follows those. That stays so while the player
    /// touches only trinkets and triggers that [only talk](Self::only_talks), and keeps out of the Comms Relay. On 2.0 a
    /// trinket's text must meet no trigger and no death.
    pub fn is_only_showing_text(&self, world: &World, follows_trinkets: bool) -> bool {
        let (text, script) = (world.progress.cutscene, &world.progress.script);
        let Cutscene { cue, wait, awaits_press, was_advanced, is_frozen, takes_control, push, cell, bars, .. } = text;
        let own = Cutscene { cue, wait, awaits_press, was_advanced, is_frozen, takes_control, ..Cutscene::default() };
        let mut scripts = [(script.is_running, script.id), (script.is_queued, script.queued)].into_iter();
        let presses_are_safe = match self.physics.has(Switch::EveryPressAdvances) && follows_trinkets {
            true => !scripts.any(|it| it.0) && (!awaits_press || (cue, wait, is_frozen) == (LAST_BEAT - 1, 0, true)),
            // A beat that ends the text is played before the next press counts.
            false => {
                scripts.all(|(is_on, id)| !is_on || self.is_dialogue(id))
                    && (!awaits_press || was_advanced || !matches!(cue, 1 | LAST_BEAT))
            }
        };
        let is_all = || {
            let mut rest = world.clone();
            (rest.progress.cutscene, rest.progress.script) = (Cutscene::default(), RunningScript::default());
            rest.judge_eventfulness();
            self.untouch(&mut rest, |thing| follows_trinkets && matches!(thing, Thing::Trinket { .. }));
            self.pending(&rest) <= Pending::Glance
        };
        let is_followed = match follows_trinkets {
            true => matches!(cue, 0 | 1 | TRINKET..=LAST_BEAT),
            false => cue == 0 && !is_frozen && script.is_running,
        };
        is_followed && presses_are_safe && text == Cutscene { push, cell, bars, ..own } && is_all()
    }
}
