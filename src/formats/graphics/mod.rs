//! Finds the game's graphics in a PNG, a folder, a zip, a source checkout or an installed game.

pub(crate) mod choice;
mod level;

use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::base::files::{Place, has_extension};
use crate::formats::archive;
use crate::formats::campaign::Checkout;
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::{Graphics, LevelGraphics};

pub(crate) const SPRITES: &str = "sprites.png";
pub(crate) const FLIP_SPRITES: &str = "flipsprites.png";
const IMAGES: [&str; 5] = [SPRITES, FLIP_SPRITES, "tiles.png", "tiles2.png", "tiles3.png"];
/// The variable that names an installed game's `data.zip`, or the folder that holds it.
pub(crate) const DATA_VARIABLE: &str = "V6HIT_DATA";
/// Where an installed game keeps `data.zip`: beside its program, as GOG has it, or in a macOS `.app`.
const DATA_ZIP: [&[&str]; 4] = [
    &["data.zip"],
    &["game", "data.zip"],
    &["Contents", "Resources", "data.zip"],
    &["VVVVVV.app", "Contents", "Resources", "data.zip"],
];

impl Graphics {
    /// What a user's `--sprites` names.
    pub fn at(place: &Place) -> Result<Self> {
        let place = &archive::reach(place)?;
        let Some(folder) = archive::as_folder(place)? else { return Ok(Self::of_png(place)) };
        let loose = Self::in_folder(&folder);
        let found = if let Some(checkout) = Checkout::find(&folder).filter(|_| loose.images.is_empty()) {
            Self::of_checkout(&checkout)
        } else if let Some(zip) = DATA_ZIP.iter().find_map(|names| folder.find(names)) {
            // Loose files beside a data.zip are there to replace its own.
            let images = [loose.images, Self::in_zip(&archive::open(&zip)?)?.images].concat();
            Self { images, is_stock: true, ..loose }
        } else if folder != *place {
            Self::in_zip(&folder)?
        } else {
            loose
        };
        Ok(Self { place: place.clone(), ..found })
    }

    fn found_by(place: &Place, is_stock: bool, find: impl Fn(&str) -> Option<Place>) -> Self {
        let images = IMAGES.into_iter().filter_map(|name| Some((name, find(name)?))).collect();
        Self { place: place.clone(), images, is_stock }
    }

    /// A lone PNG is the user's word on what to collide with, in Flip Mode too.
    fn of_png(png: &Place) -> Self {
        let has_siblings = png.is_named(SPRITES) || png.is_named(FLIP_SPRITES);
        Self::found_by(png, false, |name| match name {
            SPRITES => Some(png.clone()),
            _ => has_siblings.then(|| png.parent().find(&[name]))?,
        })
    }

    fn in_folder(folder: &Place) -> Self {
        Self::found_by(folder, false, |name| folder.find(&[name]).or_else(|| folder.find(&["graphics", name])))
    }

    /// From 2.4 on, the source tree's mobile sheets have the stock sheets' masks under all three rules.
    pub fn of_checkout(checkout: &Checkout) -> Self {
        let root = &checkout.root;
        Self::found_by(root, true, |name| root.find(&["mobile_version", "data", &format!("bitmap{name}")]))
    }

    /// Any zip but a level's is taken for a `data.zip`, whatever it has been renamed to.
    fn in_zip(top: &Place) -> Result<Self> {
        // Translated sheets lie under `lang`, and are for show only.
        let is_sheet = |file: &&Place| file.is_named(SPRITES) && !file.path.iter().any(|part| part == "lang");
        let depth = |file: &&Place| (!file.parent().is_named("graphics"), file.path.iter().count());
        let folder = top.walk()?.iter().filter(is_sheet).min_by_key(depth).map_or(top.clone(), Place::parent);
        let is_stock = !top.list()?.iter().any(|file| has_extension(&file.path, "vvvvvv"));
        Ok(Self { is_stock, ..Self::in_folder(&folder) })
    }

    /// One of the two sheets that the game collides by, to name in a message.
    fn any_sheet(&self) -> Option<&Place> {
        self.image(SPRITES).or(self.image(FLIP_SPRITES))
    }

    /// The file to load under this name, for a place that the user chose and that must have it.
    pub fn required(&self, name: &str) -> Result<&Place> {
        let lone_png = self.image(SPRITES).filter(|png| **png == self.place);
        let missing = || Error::new(format_args!("there is no {name} here or under graphics/")).in_file(&self.place);
        self.image(name).or(lone_png).ok_or_else(missing)
    }

    pub fn require(&self, name: &str) -> Result<Sheet> {
        Sheet::open(self.required(name)?)
    }

    pub fn none_found(file: &str) -> Error {
        Error::new(format_args!(
            "the game's own {file} is needed, and no installed copy of VVVVVV was found. Give --sprites (or set \
             {DATA_VARIABLE} to) the game's data.zip, which comes with the free Make and Play edition at \
             https://thelettervsixtim.es/makeandplay/, or the game's source from \
             https://github.com/TerryCavanagh/VVVVVV"
        ))
    }
}

impl LevelGraphics {
    /// Takes a room file's `level-sprites` line. One that names a level means whatever each version loads for it.
    pub fn set_own(&mut self, place: &Place) -> Result<()> {
        *self = if has_extension(&place.path, "vvvvvv") {
            Self { stock: self.stock.take(), ..Self::of_level(&archive::reach(place)?)? }
        } else {
            let own = Some(Graphics::at(place)?);
            Self { own: [own.clone(), own], stock: self.stock.take(), ..Self::default() }
        };
        Ok(())
    }

    /// The keywords and paths by which a room file names these graphics, with the user's `--sprites` applied.
    pub fn room_file_lines(&self, chosen: Option<&Graphics>) -> Vec<(&'static str, PathBuf)> {
        let own = match &self.own {
            _ if chosen.is_some_and(|chosen| !chosen.is_stock) => None,
            [older, newer] if older == newer => newer.as_ref().map(|own| &own.place),
            _ => self.level.as_ref(),
        };
        let lines = [("sprites", chosen.or(self.stock.as_ref()).map(|stock| &stock.place)), ("level-sprites", own)];
        lines.into_iter().filter_map(|(keyword, place)| Some((keyword, place?.full_path()))).collect()
    }
}
