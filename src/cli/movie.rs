//! What `solve` does about the menus before a run, so that it can read and write movies that play from power-on.

use std::path::Path;

use super::console;
use crate::base::error::{Result, bail};
use crate::base::files::has_extension;
use crate::formats::install::UNLOCKED;
use crate::formats::libtas;
use crate::formats::strat::Strat;
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::{Opening, Start};
use crate::game::menu::state::Mode;
use crate::game::target::Target;
use crate::tools::launch::Launch;
use crate::tools::replay::Replay;
use crate::tools::scenario::Scenario;

/// The inputs from power-on to the start of a game.
pub(super) struct Menus {
    launch: Launch,
    target: Target,
    from_power_on: Scenario,
    saves: Option<String>,
    /// The run itself starts at power-on, so these inputs are part of it.
    are_in_the_run: bool,
}

impl Menus {
    /// Whether a run starts at power-on, or is to be saved as a movie that does.
    pub fn are_needed(scenario: &Scenario, save: Option<&Path>) -> bool {
        scenario.start.opening == Some(Opening::PowerOn)
            || (scenario.mode().is_some() && save.is_some_and(|file| has_extension(file, "ltm")))
    }

    /// Finds them among the inputs that are `given`, or by playing the menus. The strat learns the seed that they
    /// lead to, and which trial they start.
    pub fn find(strat: &mut Strat, scenario: &Scenario, targets: &[Target], given: &[Keys]) -> Result<Self> {
        let mode = scenario.mode().unwrap_or(Mode::Fresh(Opening::NewGame));
        let are_in_the_run = scenario.start.opening == Some(Opening::PowerOn);
        let mut saves = strat.saves.as_ref().map(|folder| folder.file_name().unwrap_or_default().display().to_string());
        let mut from_power_on = scenario.clone();
        if !are_in_the_run {
            from_power_on.start =
                Start { opening: Some(Opening::PowerOn), flip_mode: scenario.start.flip_mode, ..Start::default() };
            if mode != Mode::Fresh(Opening::NewGame) {
                (from_power_on, saves) = (from_power_on.with_saves(UNLOCKED)?, Some(UNLOCKED.into()));
            }
        } else if strat.saves.as_deref() == Some(Path::new(UNLOCKED)) {
            saves = Some(UNLOCKED.into());
        }
        let given = if are_in_the_run { given } else { &[] };
        let launch = |target| match Launch::of_inputs(&from_power_on, target, given)? {
            Some(launch) => Ok(launch),
            None => Launch::find(&from_power_on, target, given, mode),
        };
        let target = targets.iter().max_by_key(|target| target.engine()).expect("there is a target");
        let own = launch(target)?;
        if let Some(other) = targets.iter().find(|other| are_in_the_run && launch(other).ok().as_ref() != Some(&own)) {
            bail!("the menus of {other} and {target} differ, so solve from power-on for one of them at a time");
        }
        if are_in_the_run {
            strat.story.time_trial = own.trial;
        }
        if are_in_the_run || strat.start.seed == 0 {
            strat.start.seed = own.seed;
        }
        Ok(Self { launch: own, target: target.clone(), from_power_on, saves, are_in_the_run })
    }

    /// The inputs that a route must begin with.
    pub fn opening(&self) -> &[Keys] {
        if self.are_in_the_run { &self.launch.keys } else { &[] }
    }

    /// The version whose menus these are.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// A movie of a route in `scenario`, once it has been seen to play the same from power-on.
    pub fn movie(&self, scenario: &Scenario, route: &Inputs, lines_per_frame: usize) -> Result<Vec<u8>> {
        let before = if self.are_in_the_run { &[][..] } else { &self.launch.keys };
        let whole: Inputs = before.iter().chain(route.frames()).copied().collect();
        let ending = |scenario: &Scenario, inputs: &Inputs| {
            Replay::new(scenario, &self.target).map(|replay| {
                let mut replay = replay.keep_going();
                (replay.play(inputs), replay.frame().room, replay.frame().at)
            })
        };
        if ending(&self.from_power_on, &whole)? != ending(scenario, route)? {
            bail!(
                "the route does not play the same after the menus, which give the Gravitron seed {}; solve with \
                 --power-on, or without --seed",
                self.launch.seed
            );
        }
        let settings = self.from_power_on.start.install.settings(self.target.physics());
        let mut needs = vec![match self.saves.as_deref() {
            None => "a fresh install, with an empty saves folder".to_owned(),
            Some(UNLOCKED) => {
                "no saved game, every play mode unlocked, English chosen and the fake load screen off, as \
                               `v6hit examples --copy-to FOLDER` writes them in rooms/unlocked"
                    .into()
            }
            Some(folder) => format!("a copy of the files in `{folder}` as its saves folder"),
        }];
        let mode = self.target.glitchrunner_name().map(|mode| format!("glitchrunner mode {mode}"));
        needs.extend(
            mode.into_iter().chain((scenario.start.flip_mode && !settings.flip_mode).then(|| "Flip Mode on".into())),
        );
        let mut notes = format!("It needs VVVVVV {}, and {}.", self.target.release(), needs.join(", and "));
        if self.launch.deletes_saves {
            notes += " It starts a new game, which deletes the saved ones.";
        }
        console::tell(format_args!("The movie plays from power-on. {notes}"));
        libtas::write_movie_from_power_on(&whole, lines_per_frame, &notes, self.saves.as_deref() == Some(UNLOCKED))
    }
}
