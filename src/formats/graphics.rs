//! Finds the game's graphics in a PNG, a folder, a zip, a source checkout or an installed game.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::files::{Files, Place};
use crate::formats::archive;
use crate::formats::campaign::Checkout;
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::{Graphics, LevelGraphics};

pub(crate) const SPRITES: &str = "sprites.png";
pub(crate) const FLIP_SPRITES: &str = "flipsprites.png";
/// The variable that names an installed game's `data.zip`, or the folder that holds it.
pub(crate) const DATA_VARIABLE: &str = "V6HIT_DATA";

/// What a room file's `sprites` line means.
pub(crate) fn for_every_version(place: &Place) -> Result<LevelGraphics> {
    Graphics::at(place).map(LevelGraphics::Shared)
}

/// What a room file's `level-sprites` line means.
pub(crate) fn of_the_level(place: &Place) -> Result<LevelGraphics> {
    Graphics::at(place).map(LevelGraphics::PerLevel)
}

/// The keyword and the path by which a room file names these graphics.
pub(crate) fn room_file_line(graphics: &LevelGraphics) -> Option<(&'static str, &Path)> {
    match graphics {
        LevelGraphics::None => None,
        LevelGraphics::Shared(graphics) => Some(("sprites", graphics.place().outer_path())),
        LevelGraphics::PerLevel(graphics) => Some(("level-sprites", graphics.place().outer_path())),
    }
}

impl Graphics {
    /// What a user's `--sprites` names.
    pub fn at(place: &Place) -> Result<Self> {
        let is_zip = archive::is_zip(place);
        if !is_zip && !place.is_folder() {
            return Ok(Self::Png(place.clone()));
        }
        let folder = if is_zip { archive::open(place)? } else { place.clone() };
        if in_folder(&folder, SPRITES).is_some() {
            return Ok(Self::Folder(folder));
        }
        if let Some(checkout) = Checkout::find(&folder) {
            return Ok(Self::Folder(checkout.root));
        }
        if !is_zip {
            return folder.find(&["data.zip"]).map_or(Ok(Self::Folder(folder)), |zip| Self::at(&zip));
        }
        // Translated sheets lie deeper than the real ones.
        let sheets = folder.walk()?.into_iter().filter(|file| file.is_named(SPRITES));
        Ok(Self::Folder(sheets.min_by_key(|file| file.path.iter().count()).map_or(folder, |file| file.parent())))
    }

    pub fn place(&self) -> &Place {
        let (Self::Png(place) | Self::Folder(place)) = self;
        place
    }

    /// The image with this file name, or `None` if the place does not have it.
    pub fn load(&self, file: &str) -> Result<Option<Sheet>> {
        let found = match self {
            Self::Png(png) if file == SPRITES => Some(png.clone()),
            Self::Png(png) if png.is_named(SPRITES) || png.is_named(FLIP_SPRITES) => png.parent().find(&[file]),
            Self::Png(_) => None,
            Self::Folder(folder) => in_folder(folder, file),
        };
        found.as_ref().map(Sheet::open).transpose()
    }

    /// As [`Self::load`], for a place that the user chose and that must have the file.
    pub fn require(&self, file: &str) -> Result<Sheet> {
        match (self.load(file)?, self) {
            (Some(sheet), _) => Ok(sheet),
            // A lone PNG is the user's word on what to collide with, in Flip Mode too.
            (None, Self::Png(png)) => Sheet::open(png),
            (None, _) => {
                Err(Error::new(format_args!("there is no {file} here or under graphics/")).in_file(self.place()))
            }
        }
    }

    /// The `data.zip` of an installed game.
    pub fn installed(files: &Files) -> Result<Option<Self>> {
        files.installed_game().as_ref().map(Self::at).transpose()
    }

    pub fn none_found(file: &str) -> Error {
        Error::new(format_args!(
            "the game's own {file} is needed, and no installed copy of VVVVVV was found. Give --sprites (or set \
             {DATA_VARIABLE} to) the game's data.zip, which comes with the free Make and Play edition at \
             https://thelettervsixtim.es/makeandplay/, or a clone of https://github.com/TerryCavanagh/VVVVVV"
        ))
    }
}

pub(super) fn in_folder(folder: &Place, file: &str) -> Option<Place> {
    // From 2.4 on, the source tree's mobile sheets have the stock sheets' masks under all three rules.
    let mobile = format!("bitmap{file}");
    let places: [&[&str]; 3] = [&[file], &["graphics", file], &["mobile_version", "data", &mobile]];
    places.into_iter().find_map(|names| folder.find(names))
}
