//! Finds a strat's files on the shelf, and keeps its level open between requests.

use std::path::{Path, PathBuf};

use super::draft;
use super::shelf::{Role, Shelf};
use crate::base::error::{Result, bail};
use crate::base::files::examples::is_example;
use crate::base::files::has_extension;
use crate::formats::graphics::SPRITES;
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::tools::scenario::Scenario;

/// A strat with its level read.
#[derive(Debug, Clone)]
pub(super) struct Scene {
    /// Its paths are the shelf's, and it names the stock sheets if it needs them.
    pub strat: Strat,
    /// The sheet that the user chose in place of every other.
    pub sheet: Option<PathBuf>,
    pub scenario: Scenario,
    pub targets: Vec<Target>,
    /// Changes whenever the level is read anew.
    pub edition: u32,
}

impl Scene {
    /// Fails in the studio's words, and not the command line's, if the game's sprites are still to come.
    pub fn playable(self) -> Result<Self> {
        if self.strat.sprites.is_none() && lacks_sprites(&self.scenario) {
            bail!(
                "This level needs the game's own sprites. Drop in data.zip or the game's source: Files says where they are."
            );
        }
        Ok(self)
    }

    pub fn inputs(&self) -> Inputs {
        self.strat.inputs.clone().unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub(super) struct Stage {
    /// The settings that the level was read by, the level, and the sheets that it was given.
    open: Option<(String, Scenario, Option<PathBuf>)>,
    edition: u32,
}

impl Stage {
    pub fn forget(&mut self) {
        self.open = None;
    }

    pub fn set(&mut self, shelf: &Shelf, strat: Strat) -> Result<Scene> {
        let mut strat = settled(shelf, strat)?;
        let sheet = strat.sprites.clone();
        // Any setting but these may change how the level is read.
        let (title, start, inputs, targets, expectations) = Default::default();
        let bare = Strat { title, start, inputs, targets, expectations, keep_going: false, ..strat.clone() };
        let key = draft::text(&bare);
        let open = match self.open.take().filter(|(known, ..)| *known == key) {
            Some(open) => open,
            None => {
                let scenario = bare.scenario()?;
                let stock = stock_for(shelf, &scenario).filter(|_| sheet.is_none());
                self.edition += 1;
                (key, stock.iter().try_fold(scenario, Scenario::with_sprites)?, stock)
            }
        };
        let (_, scenario, stock) = self.open.insert(open);
        let mut scenario = scenario.clone().with_start(Start::clone(&strat.start));
        scenario.keep_going = strat.keep_going;
        strat.sprites = strat.sprites.or(stock.clone());
        Ok(Scene { targets: strat.default_targets(), strat, sheet, scenario, edition: self.edition })
    }
}

fn lacks_sprites(scenario: &Scenario) -> bool {
    Target::released().iter().any(|target| matches!(scenario.image_place(target, SPRITES), Ok(None)))
}

/// What a user of the command line would give as `--sprites`.
fn stock_for(shelf: &Shelf, scenario: &Scenario) -> Option<PathBuf> {
    let level = &scenario.level;
    // A zip of graphics that is named after the level is the level's own.
    let data = shelf.with(Role::Stock).find(|zip| zip.file_stem() != level.path.file_stem());
    let stock = if lacks_sprites(scenario) {
        data.or(shelf.with(Role::Source).next()).or(shelf.with(Role::Sheet).find(|sheet| *sheet == Path::new(SPRITES)))
    } else {
        // The source has the game's sprites, and `data.zip` has its look too.
        data.filter(|_| level.modes.main_game)
    };
    stock.map(Path::to_path_buf)
}

/// A checkout goes by any name, and GitHub's ZIP by the branch's.
fn may_be_the_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_a_file = ["vvvvvv", "zip", "room", "png"].iter().any(|extension| has_extension(path, extension));
    !is_a_file || (name.starts_with("vvvvvv-") && has_extension(path, "zip"))
}

/// The strat with the paths of whoever wrote it changed to the shelf's.
fn settled(shelf: &Shelf, strat: Strat) -> Result<Strat> {
    let find = |path: &Path| {
        let example = PathBuf::from(format!("example:/rooms/{}", path.file_name()?.display()));
        let own = Some(path.to_path_buf()).filter(|path| is_example(path)).or_else(|| shelf.locate(path));
        own.or(Some(example).filter(|example| shelf.files.at(example).exists()))
    };
    let source = shelf.with(Role::Source).next().filter(|_| may_be_the_source(&strat.level));
    let Some(level) = find(&strat.level).or(source.map(Path::to_path_buf)) else {
        let name = strat.level.file_name().unwrap_or_default().display();
        if may_be_the_source(&strat.level) {
            bail!("This strat is for the main game ({name}). Drop in the game's source: Files says where it is.");
        }
        bail!("This strat is for {name}. Drop that file in.");
    };
    let sprites = match strat.sprites.as_deref().map(|path| (path, find(path))) {
        Some((path, None)) if !path.ends_with("data.zip") && !may_be_the_source(path) => {
            bail!("This strat collides by {}. Drop that file in, or choose another sheet.", path.display())
        }
        // Any copy of the stock sheets will do.
        found => found.and_then(|(_, found)| found),
    };
    let on_shelf = |target: &Target| target.clone().with_file(|path| find(path).unwrap_or_else(|| path.into()));
    Ok(Strat { level, sprites, targets: strat.targets.iter().map(on_shelf).collect(), ..strat })
}
