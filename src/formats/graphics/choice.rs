//! Chooses the sheet for each target, among the user's, the level's and the game's.

use std::sync::{Arc, Mutex, OnceLock};

use crate::base::error::{Error, Result};
use crate::base::files::Place;
use crate::base::parallel::lock;
use crate::game::level::Level;
use crate::game::physics::Engine;
use crate::game::target::Target;
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::Graphics;

#[derive(Debug, Default)]
pub(crate) struct Sheets {
    /// What the user gave as `--sprites`.
    chosen: Option<Graphics>,
    /// The user's folder, and then the installed game's `data.zip`. Nothing is searched until a target needs it.
    installed: OnceLock<Result<[Option<Graphics>; 2]>>,
    decoded: Mutex<Vec<(Place, Arc<Sheet>)>>,
}

impl Sheets {
    pub fn with(chosen: Graphics) -> Self {
        Self { chosen: Some(chosen), ..Self::default() }
    }

    pub fn chosen(&self) -> Option<&Graphics> {
        self.chosen.as_ref()
    }

    fn given<'a>(&'a self, level: &'a Level) -> Option<&'a Graphics> {
        self.chosen().or(level.graphics.stock.as_ref())
    }

    /// The user's PNG or plain folder, which replaces everything.
    fn overriding(&self) -> Option<&Graphics> {
        self.chosen().filter(|chosen| !chosen.is_stock)
    }

    /// The file that a target loads under this name, if there is one to be had.
    pub fn find(&self, level: &Level, target: &Target, name: &str) -> Result<Option<Place>> {
        let image = |graphics: Option<&Graphics>| graphics?.image(name).cloned();
        if self.overriding().is_some() {
            return Ok(image(self.overriding()));
        }
        let own = match target.engine() {
            Engine::V2_2 => &None,
            Engine::V2_3 => &level.graphics.own[0],
            Engine::V2_4 => &level.graphics.own[1],
        };
        let found = image(own.as_ref()).or(image(level.graphics.modded.as_ref()));
        if found.is_some() || self.given(level).is_some() {
            return Ok(found.or(image(self.given(level))));
        }
        let installed = self.installed.get_or_init(|| {
            let game = level.files.installed_game().as_ref().map(Graphics::at).transpose()?;
            Ok([users_graphics(level), game])
        });
        Ok(installed.as_ref().map_err(Error::clone)?.iter().find_map(|graphics| image(graphics.as_ref())))
    }

    pub fn require(&self, level: &Level, target: &Target, name: &str) -> Result<Arc<Sheet>> {
        match (self.find(level, target, name)?, self.given(level)) {
            (Some(file), _) => self.open(&file),
            (None, Some(given)) => self.open(given.required(name)?),
            (None, None) => {
                let reasons = level.graphics.warnings.iter().map(|warning| format!(". Note that {warning}"));
                let missing = Graphics::none_found(&format!("{name}, for {target},"));
                Err(Error::new(reasons.fold(missing.to_string(), |message, reason| message + &reason)))
            }
        }
    }

    /// Each file is decoded once, so targets that share a file share one sheet.
    pub fn open(&self, file: &Place) -> Result<Arc<Sheet>> {
        let mut decoded = lock(&self.decoded);
        if let Some((_, sheet)) = decoded.iter().find(|(known, _)| known == file) {
            return Ok(sheet.clone());
        }
        let sheet = Arc::new(Sheet::open(file)?);
        decoded.push((file.clone(), sheet.clone()));
        Ok(sheet)
    }

    /// Each sheet that is there and that some target does not use, and why.
    pub fn warnings(&self, level: &Level, targets: &[Target]) -> Vec<String> {
        let own = level.graphics.own.iter().flatten().find_map(Graphics::any_sheet);
        if let Some(chosen) = self.overriding() {
            let is_replaced = |own: &&Place| !chosen.images.iter().any(|(_, file)| file.resolved() == own.resolved());
            let warning = |own| format!("{} is used on every version, in place of the level's own {own}", chosen.place);
            return own.filter(is_replaced).map(warning).into_iter().collect();
        }
        let mut warnings = level.graphics.warnings.clone();
        if own.is_some() && targets.iter().any(|target| target.engine() == Engine::V2_2) {
            warnings.push("the level has graphics of its own, which versions before 2.3 do not load".into());
        }
        let is_used = level.graphics.modded.is_some() || self.given(level).is_none();
        let is_relevant = is_used || self.given(level).is_some_and(|given| given.is_stock);
        let modded = level.graphics.modded.clone().or_else(|| users_graphics(level)).filter(|_| is_relevant);
        if let Some(sheet) = modded.as_ref().and_then(Graphics::any_sheet) {
            warnings.push(match is_used {
                true => format!("{sheet} replaces the stock sheet in this copy of the game, and not for other players"),
                false => format!("this machine's game loads {sheet} in place of the stock sheet, which is used here"),
            });
        }
        warnings
    }
}

fn users_graphics(level: &Level) -> Option<Graphics> {
    Graphics::mounted(&level.files.user_folder()?)
}
