//! A level, its sheets and a start: everything but the keys and the target.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::base::error::{InFile, Result};
use crate::base::files::Place;
use crate::base::geometry::{Point, Rect};
use crate::base::words::grouped;
use crate::formats::graphics::choice::Sheets;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::formats::install;
use crate::formats::strat::Strat;
use crate::game::level::Level;
use crate::game::level::start::{Opening, Start};
use crate::game::script::program::Program;
use crate::game::script::summary::Summary;
use crate::game::script::warnings::warnings;
use crate::game::target::Target;
use crate::game::{LoadedLevel, State};
use crate::pixel::Rounding;
use crate::pixel::collide::Collider;
use crate::pixel::collide::boxes::BoxSet;
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::Graphics;

const MOST_SCRIPT_WARNINGS: usize = 20;
const FIRST_INTERMISSION: Rect = Rect::spanning(41, 56, 55, 57);

/// A level, the sheets to judge it by, and a start.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(crate) level: Arc<Level>,
    pub(crate) start: Start,
    pub(crate) rounding: Rounding,
    /// Carries on past events, as if they were not there.
    pub(crate) ignore_events: bool,
    /// Plays on through deaths and respawns.
    pub(crate) keep_going: bool,
    pub(crate) sheets: Arc<Sheets>,
    /// As [`Strat::sheets`].
    pub(crate) replaced_sheets: [Option<Place>; 2],
}

/// What every report says about where its facts came from.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Provenance {
    pub level: String,
    pub title: String,
    /// The version of the game's source that the rooms came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub sheets: Vec<SheetUse>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct SheetUse {
    pub sheet: String,
    pub targets: Vec<Target>,
}

impl SheetUse {
    pub fn of<'a>(uses: impl Iterator<Item = (&'a Target, &'a str)>) -> Vec<Self> {
        let groups = grouped(uses.map(|(target, sheet)| (sheet, target.clone())));
        groups.into_iter().map(|(sheet, targets)| Self { sheet: sheet.to_owned(), targets }).collect()
    }
}

impl Provenance {
    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl Strat {
    pub(crate) fn scenario(&self) -> Result<Scenario> {
        let level = Level::read(&self.files.at(&self.level), &self.story)?;
        let mut scenario = Scenario::new(level).with_start(self.start.clone()).with_rounding(self.rounding);
        (scenario.ignore_events, scenario.keep_going) = (self.ignore_events, self.keep_going);
        scenario.replaced_sheets = self.sheets.each_ref().map(|sheet| Some(self.files.at(sheet.as_ref()?)));
        let scenario = self.saves.iter().try_fold(scenario, Scenario::with_saves)?;
        self.sprites.iter().try_fold(scenario, Scenario::with_sprites)
    }
}

impl Scenario {
    /// A run from the level's own start point. The sheets are the level's own where a version loads those, and
    /// otherwise an installed game's.
    pub fn new(level: Level) -> Self {
        let (start, rounding) = Default::default();
        Self {
            level: Arc::new(level),
            start,
            rounding,
            ignore_events: false,
            keep_going: false,
            sheets: Arc::default(),
            replaced_sheets: [None, None],
        }
    }

    /// Takes the stock sheets from a `data.zip`, an installed game or the game's source. A PNG or a plain folder
    /// replaces the level's own sheets too. The path is among the files that the level was read from.
    pub fn with_sprites(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { sheets: Arc::new(Sheets::with(Graphics::at(&self.level.files.at(path))?)), ..self })
    }

    /// Starts somewhere else.
    pub fn with_start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Starts from power-on, with the settings, unlocks and saved games in the game's `saves` folder, which is only
    /// read. The path is among the files that the level was read from.
    pub fn with_saves(self, folder: impl AsRef<Path>) -> Result<Self> {
        let install = Arc::new(install::open(&self.level.files.at(folder))?);
        Ok(Self { start: Start { opening: Some(Opening::PowerOn), install, ..self.start }, ..self })
    }

    /// Loads sheets as another build of SDL does.
    pub fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    pub(crate) fn has_chosen_graphics(&self) -> bool {
        self.sheets.chosen().is_some() || self.level.graphics.stock.is_some()
    }

    /// The image that a target loads under this file name, if there is one to be had.
    pub(crate) fn find_image(&self, target: &Target, file: &'static str) -> Result<Option<Arc<Sheet>>> {
        self.image_place(target, file)?.map(|place| self.sheets.open(&place)).transpose()
    }

    /// The file that a target loads under this name, if there is one to be had.
    pub(crate) fn image_place(&self, target: &Target, file: &str) -> Result<Option<Place>> {
        self.replacement(file)
            .map_or_else(|| self.sheets.find(&self.level, target, file), |sheet| Ok(Some(sheet.clone())))
    }

    fn replacement(&self, file: &str) -> Option<&Place> {
        self.replaced_sheets[[SPRITES, FLIP_SPRITES].iter().position(|&name| name == file)?].as_ref()
    }

    pub(crate) fn sheet(&self, target: &Target, flip_mode: bool) -> Result<Arc<Sheet>> {
        let file = if flip_mode { FLIP_SPRITES } else { SPRITES };
        self.replacement(file)
            .map_or_else(|| self.sheets.require(&self.level, target, file), |sheet| self.sheets.open(sheet))
    }

    pub(crate) fn collider(&self, target: &Target, flip_mode: bool) -> Result<Collider> {
        let boxes = BoxSet::of_rule(&target.rule, &self.level.files)?;
        Collider::with_boxes(target.rule.clone(), self.sheet(target, flip_mode)?, target.cut(), self.rounding, boxes)
    }

    pub(crate) fn loaded_on_each(&self, targets: &[Target]) -> Result<Vec<LoadedLevel>> {
        targets.iter().map(|target| self.loaded(target)).collect()
    }

    pub(crate) fn loaded(&self, target: &Target) -> Result<LoadedLevel> {
        let settings = self.start.install.settings(target.physics());
        let (physics, flip_mode) =
            (target.or_in_mode(settings.glitchrunner).physics(), self.start.flip_mode || settings.flip_mode);
        let mut loaded = LoadedLevel::new(self.level.clone(), physics, Arc::new(self.collider(target, flip_mode)?));
        loaded.has_flip_sheet = flip_mode;
        let other_sheet = if flip_mode { SPRITES } else { FLIP_SPRITES };
        if self.start.install.may_play_flip_mode() && matches!(self.image_place(target, other_sheet), Ok(Some(_))) {
            loaded.other_collider = Some(Arc::new(self.collider(target, !flip_mode)?));
        }
        (loaded.plays_story, loaded.keeps_old_boxes) = (!self.ignore_events, true);
        Ok(loaded)
    }

    /// Rules under which more states meet. A route that needs what they forget ends as not modelled.
    pub(crate) fn load_for_a_search(&self, target: &Target) -> Result<LoadedLevel> {
        let mut loaded = self.loaded(target)?;
        loaded.keeps_old_boxes = false;
        Ok(loaded)
    }

    pub(crate) fn begin(&self, loaded: &LoadedLevel) -> Result<State> {
        loaded.begin(&self.start).in_file(&self.level.path)
    }

    /// The facts to print with any result for these targets.
    pub(crate) fn provenance(&self, targets: &[Target]) -> Result<Provenance> {
        let level = &self.level;
        let mut provenance = Provenance {
            level: level.path.display().to_string(),
            title: level.title.clone(),
            source: level.source.clone(),
            warnings: level.warnings.clone(),
            ..Provenance::default()
        };
        let sheets: Vec<Arc<Sheet>> =
            targets.iter().map(|target| self.sheet(target, self.start.flip_mode)).collect::<Result<_>>()?;
        sheets.iter().filter_map(|sheet| sheet.cut_warning()).for_each(|warning| provenance.warn(warning));
        if let Some(newest) = targets
            .iter()
            .max_by_key(|target| target.engine())
            .filter(|_| !level.has_story && !level.scripts.is_empty())
        {
            let program = Program::new(level, newest.physics());
            let found = warnings(level, &program, &Summary::new(level, &program), MOST_SCRIPT_WARNINGS);
            found.into_iter().for_each(|warning| provenance.warn(warning.text));
        }
        self.sheets.warnings(level, targets).into_iter().for_each(|warning| provenance.warn(warning));
        provenance.sheets = SheetUse::of(targets.iter().zip(sheets.iter().map(|sheet| sheet.name.as_str())));
        provenance.notes.extend(self.start.arrival.clone());
        if targets.iter().any(Target::has_assumed_physics) {
            provenance
                .notes
                .push("The physics of 2.0 and 2.1 is assumed to be 2.2's, but for what the glitchrunner mode restores of 2.0.".into());
            if self.start.flip_mode {
                provenance.notes.push("Nobody has confirmed what that rule predicts for Flip Mode.".into());
            }
        }
        let room = self.start.room.as_ref().and_then(|room| level.locate(room).ok());
        let is_escort = room.is_some_and(|room| FIRST_INTERMISSION.contains(Point::new(room.x, room.y)));
        if level.modes.main_game && is_escort && level.story.escorted.is_none() {
            provenance.warn(
                "this start has no companion, whom the first intermission needs alive; its own start (--intermission=1:NAME) or a save \
                 brings one"
                    .into(),
            );
        }
        if level.modes.time_trial && !self.start.sad && self.start.opening.is_none() {
            provenance.notes.push(
                "Past the par time the player turns sad and collides by other cells. A run can start that way (--sad)."
                    .into(),
            );
        }
        Ok(provenance)
    }
}
