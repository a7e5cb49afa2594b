//! Finds a strat's files among the open ones, and keeps its level open between requests.

use crate::base::files::checksum;
use crate::base::words::list;
use serde::Serialize;
use std::path::{Path, PathBuf};

use super::draft;
use super::open_files::{OpenFiles, Role};
use crate::base::error::{Result, bail};
use crate::base::files::examples::is_example;
use crate::base::files::has_extension;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::game::level::start::Start;
use crate::game::target::Target;
use crate::tools::scenario::Scenario;

/// A strat with its level read.
#[derive(Debug, Clone)]
pub(super) struct Setup {
    /// Its paths are those of the open files, and it names the stock sheets if it needs them.
    pub strat: Strat,
    /// The sheet that the user chose in place of every other.
    pub sheet: Option<PathBuf>,
    pub scenario: Scenario,
    pub targets: Vec<Target>,
    /// The settings that the level was read by.
    pub edition: String,
    pub basis: Basis,
}

/// What a result comes from. Each part is a text that changes when that part does, and is the same in every build.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Basis {
    level: String,
    sheets: String,
    start: String,
    versions: String,
    inputs: String,
}

impl Basis {
    /// `None` stands for inputs that cannot be read.
    pub fn with_inputs(&self, inputs: Option<&Inputs>) -> Self {
        let bytes =
            |inputs: &Inputs| inputs.frames().iter().flat_map(|keys| keys.bits().to_le_bytes()).collect::<Vec<u8>>();
        Self { inputs: inputs.map(|inputs| checksum(&bytes(inputs))).unwrap_or_default(), ..self.clone() }
    }
}

impl Setup {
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

#[derive(Debug)]
struct OpenLevel {
    /// The settings that it was read by.
    key: String,
    scenario: Scenario,
    /// The stock sheets that it was given.
    stock: Option<PathBuf>,
    /// Of its file, and of its sheets.
    checksums: [String; 2],
}

#[derive(Debug, Default)]
pub(super) struct LevelCache(Option<OpenLevel>);

impl OpenLevel {
    fn read(open: &OpenFiles, bare: &Strat, key: String) -> Result<Self> {
        let scenario = bare.scenario()?;
        let stock = stock_for(open, &scenario).filter(|_| bare.sprites.is_none());
        let scenario = stock.iter().try_fold(scenario, Scenario::with_sprites)?;
        let sheet = |target: &Target, file| {
            checksum(
                &scenario.image_place(target, file).ok().flatten().and_then(|it| it.read().ok()).unwrap_or_default(),
            )
        };
        let sheets: String =
            Target::released().iter().flat_map(|it| [sheet(it, SPRITES), sheet(it, FLIP_SPRITES)]).collect();
        let checksums =
            [format!("{} {}", bare.level.display(), open.checksum(&bare.level)), checksum(sheets.as_bytes())];
        Ok(Self { key, scenario, stock, checksums })
    }
}

impl LevelCache {
    pub fn set(&mut self, open: &OpenFiles, strat: Strat) -> Result<Setup> {
        let mut strat = settled(open, strat)?;
        // Any setting but these may change how the level is read.
        let (title, start, inputs, targets, expectations) = Default::default();
        let bare = Strat { title, start, inputs, targets, expectations, keep_going: false, ..strat.clone() };
        let key = draft::text(&bare);
        let known = self.0.take().filter(|known| known.key == key);
        let OpenLevel { scenario, stock, checksums, .. } =
            self.0.insert(known.map_or_else(|| OpenLevel::read(open, &bare, key.clone()), Ok)?);
        let mut scenario = scenario.clone().with_start(Start::clone(&strat.start));
        scenario.keep_going = strat.keep_going;
        let (targets, [level, sheets], sheet) = (strat.default_targets(), checksums.clone(), strat.sprites.clone());
        let start =
            Strat { start: strat.start.clone(), level: "level".into(), sprites: None, sheets: [None, None], ..bare };
        // The heading is left out, since it changes with the format's version.
        let start = draft::text(&start).lines().skip(1).collect::<Vec<_>>().join("\n");
        let basis = Basis { level, sheets, start, versions: list(&targets), inputs: String::new() };
        strat.sprites = strat.sprites.or(stock.clone());
        Ok(Setup { targets, basis: basis.with_inputs(strat.inputs.as_ref()), strat, sheet, scenario, edition: key })
    }
}

fn lacks_sprites(scenario: &Scenario) -> bool {
    Target::released().iter().any(|target| matches!(scenario.image_place(target, SPRITES), Ok(None)))
}

/// What a user of the command line would give as `--sprites`.
fn stock_for(open: &OpenFiles, scenario: &Scenario) -> Option<PathBuf> {
    let level = &scenario.level;
    // A zip of graphics that is named after the level is the level's own.
    let data = open.with(Role::Stock).find(|zip| zip.file_stem() != level.path.file_stem());
    let lacks_flip_sheet = matches!(scenario.image_place(&Target::latest(), FLIP_SPRITES), Ok(None));
    let stock = if lacks_sprites(scenario) || lacks_flip_sheet {
        data.or(open.with(Role::Source).next()).or(open.with(Role::Sheet).find(|sheet| *sheet == Path::new(SPRITES)))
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

/// The strat with the paths of whoever wrote it changed to those of the open files.
fn settled(open: &OpenFiles, strat: Strat) -> Result<Strat> {
    let find = |path: &Path| {
        let example = PathBuf::from(format!("example:/rooms/{}", path.file_name()?.display()));
        let own = Some(path.to_path_buf()).filter(|path| is_example(path)).or_else(|| open.locate(path));
        own.or(Some(example).filter(|example| open.files.at(example).exists()))
    };
    let source = open.with(Role::Source).next().filter(|_| may_be_the_source(&strat.level));
    let Some(level) = find(&strat.level).or(source.map(Path::to_path_buf)) else {
        let name = strat.level.file_name().unwrap_or_default().display();
        if may_be_the_source(&strat.level) {
            bail!("This strat is for the main game ({name}). Drop in the game's source: Files says where it is.");
        }
        bail!("This strat is for {name}. Drop that file in.");
    };
    // Any copy of the stock sheets will do.
    let own_sprites = strat.sprites.iter().filter(|path| !path.ends_with("data.zip") && !may_be_the_source(path));
    if let Some(sheet) = own_sprites.chain(strat.sheets.iter().flatten()).find(|sheet| find(sheet).is_none()) {
        bail!("This strat collides by {}. Drop that file in, or choose another sheet.", sheet.display());
    }
    let sprites = strat.sprites.as_deref().and_then(find);
    Ok(Strat { level, sprites, ..strat.with_paths(|path| find(path).unwrap_or_else(|| path.into())) })
}
