//! Picks the reader for whatever a user calls a level.

use std::path::Path;

use crate::base::error::{InFile, Result, bail};
use crate::base::files::{Files, Place, has_extension};
use crate::base::kind::Kind;
use crate::base::text;
use crate::formats::campaign::{self, Checkout};
use crate::formats::graphics::{self, SPRITES};
use crate::formats::{archive, custom, painted, room_file};
use crate::game::level::Level;
use crate::game::level::story::Story;
use crate::pixel::image::Image;
use crate::pixel::sheet::source::{Graphics, LevelGraphics};

impl Level {
    /// Reads whatever [`Level::open`] reads, from any files.
    pub fn load(files: &Files, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&files.at(path), &Story::default())
    }

    pub(crate) fn read(place: &Place, story: &Story) -> Result<Self> {
        let mut level = read_any(place, story).in_file(place)?;
        (level.files, level.path) = (place.files.clone(), place.path.clone());
        if level.source.is_none() && *story != Story::default() {
            level.warn("story settings build the main game's rooms, so they change nothing in this level".into());
        }
        Ok(level)
    }
}

fn read_any(place: &Place, story: &Story) -> Result<Level> {
    let is_zip = archive::is_zip(place);
    if !is_zip && !place.is_folder() {
        return from_file(place);
    }
    let folder = if is_zip { archive::open(place)? } else { place.clone() };
    match Checkout::find(&folder) {
        Some(checkout) => {
            let sheets = graphics::in_folder(&checkout.root, SPRITES).map(|_| Graphics::Folder(checkout.root.clone()));
            let graphics = sheets.map_or(LevelGraphics::None, LevelGraphics::Shared);
            Ok(Level { graphics, ..campaign::read(&checkout, story)? })
        }
        None if is_zip => from_zip(place, &folder),
        None => bail!(
            "this folder is not a level: it is not a checkout of the game's source, which has desktop_version/src/Map.cpp"
        ),
    }
}

fn own_graphics(assets: Option<Place>) -> LevelGraphics {
    assets.map_or(LevelGraphics::None, |folder| LevelGraphics::PerLevel(Graphics::Folder(folder)))
}

fn assets_beside(level: &Place) -> Option<Place> {
    level.parent().find(&[level.path.file_stem()?.to_str()?, "graphics"])
}

fn from_file(file: &Place) -> Result<Level> {
    let bytes = file.read()?;
    match Kind::of(&bytes) {
        Kind::Level => {
            Ok(Level { graphics: own_graphics(assets_beside(file)), ..custom::read(&text::decode_bytes(&bytes))? })
        }
        Kind::Room => room_file::read(&text::decode_bytes(&bytes), file),
        Kind::Png => painted::read_level(&Image::decode(&bytes)?, file),
        other => {
            Err(other
                .instead_of("a level (a .vvvvvv file, a level zip, a room file, a painted room or the game's source)"))
        }
    }
}

fn from_zip(zip: &Place, top: &Place) -> Result<Level> {
    let mut levels: Vec<Place> = top.walk()?.into_iter().filter(|file| has_extension(&file.path, "vvvvvv")).collect();
    let shares_zip_name = |level: &Place| {
        level.path.file_stem().zip(zip.path.file_stem()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    if levels.iter().any(shares_zip_name) {
        levels.retain(shares_zip_name);
    }
    let file = match &levels[..] {
        [file] => file,
        [] if top.find(&["graphics", SPRITES]).is_some() => {
            bail!(
                "this zip holds graphics and no level. If it is the game's data.zip, give it as --sprites; the main game's rooms are in its source"
            )
        }
        [] => bail!("this zip holds no .vvvvvv file"),
        [first, second, ..] => bail!(
            "this zip holds {} levels, such as {} and {}; unpack it and name one",
            levels.len(),
            first.path.display(),
            second.path.display()
        ),
    };
    let bytes = file.read()?;
    let mut level = match Kind::of(&bytes) {
        Kind::Level => custom::read(&text::decode_bytes(&bytes)),
        other => Err(other.instead_of("a VVVVVV level")),
    }
    .in_file(file)?;
    // The second form is a level and its folder of assets, zipped together.
    let assets = file.parent().find(&["graphics"]).or_else(|| assets_beside(file));
    if assets.as_ref().is_some_and(|assets| assets.parent() != *top) {
        level.warn("the level's graphics lie in a folder inside the zip; the game finds them only once it is unpacked or repacked".into());
    }
    level.graphics = own_graphics(assets);
    Ok(level)
}
