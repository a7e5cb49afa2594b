//! The files that the user has dropped in, and what each is taken for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::{InFile, Result};
use crate::base::files::{Files, Place, has_extension};
use crate::base::kind::Kind;
use crate::base::words::count;
use crate::formats::campaign::Checkout;
use crate::formats::graphics::SPRITES;
use crate::formats::libtas::Clip;
use crate::formats::strat::Strat;
use crate::formats::{archive, save};
use crate::game::keys::Inputs;
use crate::game::level::Level;
use crate::game::level::room::{COLUMNS, ROWS};
use crate::pixel::collide::boxes::BoxSet;
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::Graphics;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    Level,
    /// The game's source.
    Source,
    /// The game's `data.zip`.
    Stock,
    Sheet,
    Save,
    Strat,
    Inputs,
    /// A file that others name or find beside them, such as tile art.
    Extra,
}

#[derive(Debug, Serialize)]
pub(super) struct Taken {
    role: Role,
    description: String,
    /// The path of each level that it is or holds.
    levels: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub(super) struct Shelf {
    /// Oldest first.
    entries: Vec<(String, Role, Arc<[u8]>)>,
    pub files: Files,
}

impl Shelf {
    /// A file that cannot be read is left out, and one of the same name stays. With `role`, it was checked before.
    pub fn add(&mut self, name: &str, bytes: &[u8], role: Option<Role>) -> Result<Taken> {
        let bytes: Arc<[u8]> = bytes.into();
        let others = self.entries.iter().filter(|(other, ..)| other != name);
        let files = Files::in_memory(
            others.map(|(name, _, bytes)| (name.as_str(), bytes.clone())).chain([(name, bytes.clone())]),
        );
        let taken = match role {
            Some(role) => Taken { role, description: String::new(), levels: Vec::new() },
            None => examine(&files.at(name), Kind::of(&bytes))?,
        };
        self.entries.retain(|(other, ..)| other != name);
        self.entries.push((name.to_owned(), taken.role, bytes));
        self.files = files;
        Ok(taken)
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        let was_there = self.role_of(Path::new(name)).is_some();
        self.entries.retain(|(other, ..)| other != name);
        self.files = Files::in_memory(self.entries.iter().map(|(name, _, bytes)| (name, bytes.clone())));
        was_there
    }

    pub fn role_of(&self, name: &Path) -> Option<Role> {
        self.entries.iter().find(|(known, ..)| Path::new(known) == name).map(|(_, role, _)| *role)
    }

    /// The files with a role, newest first.
    pub fn with(&self, role: Role) -> impl Iterator<Item = &Path> {
        self.entries.iter().rev().filter(move |entry| entry.1 == role).map(|(name, ..)| Path::new(name))
    }

    /// The shelf has no folders, so a path from another machine means its part from some file's name on.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let parts: Vec<_> = path.iter().collect();
        let first = parts.iter().position(|part| self.role_of(Path::new(part)).is_some())?;
        Some(parts[first..].iter().collect())
    }
}

/// The levels in a zip, each by a path that goes through the zip.
pub(super) fn levels_in(zip: &Place) -> Result<Vec<PathBuf>> {
    let files = archive::as_folder(zip)?.map(|top| top.walk()).transpose()?.unwrap_or_default();
    Ok(files.iter().filter(|file| has_extension(&file.path, "vvvvvv")).map(Place::full_path).collect())
}

fn examine(file: &Place, kind: Kind) -> Result<Taken> {
    let plain = |role, description: &str| Ok(Taken { role, description: description.into(), levels: Vec::new() });
    match kind {
        Kind::Zip => examine_zip(file),
        Kind::Png => examine_png(file),
        Kind::Save => save::open(file).and_then(|_| plain(Role::Save, "a save, to start from")),
        Kind::Strat => Strat::open_or_wrap(file).and_then(|_| plain(Role::Strat, "a strat")),
        Kind::Boxes => BoxSet::open(file).and_then(|_| plain(Role::Extra, "named boxes, for a strat that uses them")),
        // A damaged level should be told that it is no level, and not that it is no inputs.
        Kind::Movie | Kind::MovieInputs | Kind::Text if !has_extension(&file.path, "vvvvvv") => {
            let what = if kind == Kind::Text { "inputs" } else { "a libTAS movie" };
            let (inputs, _) = Inputs::open(file, &Clip::default())?;
            plain(Role::Inputs, &format!("{what} of {}", count(inputs.len(), "frame")))
        }
        _ => level(file, Role::Level),
    }
}

fn level(file: &Place, role: Role) -> Result<Taken> {
    let level = Level::load(&file.files, &file.path)?;
    let rooms = count(level.rooms().filter(|room| !room.is_blank()).count(), "room");
    let description = match (role, level.title.as_str()) {
        (Role::Source, _) => format!("the game's source, with the main game's {rooms}"),
        (_, "") => format!("a level of {rooms}"),
        (_, title) => format!("the level \"{title}\", of {rooms}"),
    };
    Ok(Taken { role, description, levels: vec![file.path.clone()] })
}

fn examine_zip(file: &Place) -> Result<Taken> {
    if Checkout::find(&archive::open(file)?).is_some() {
        return level(file, Role::Source);
    }
    let (graphics, levels) = (Graphics::at(file)?, levels_in(file)?);
    let is_for_a_level = file.path.to_string_lossy().to_lowercase().ends_with(".data.zip");
    let (role, description) = match levels.len() {
        0 if is_for_a_level => (Role::Extra, "graphics for the level of the same name".into()),
        0 if graphics.image(SPRITES).is_some() => (Role::Stock, "the game's own graphics".into()),
        many if many > 0 && file.is_named("data.zip") => {
            (Role::Stock, format!("the game's own graphics, and {}", count(many, "level")))
        }
        0 | 1 => return level(file, Role::Level),
        many => (Role::Level, format!("a zip of {many} levels")),
    };
    if role == Role::Stock {
        graphics.require(SPRITES).in_file(file)?;
    }
    Ok(Taken { role, description, levels })
}

fn examine_png(file: &Place) -> Result<Taken> {
    let (sheet, name) = (Sheet::open(file)?, file.path.to_string_lossy().to_lowercase());
    let (width, height) = (sheet.image.width as usize, sheet.image.height as usize);
    let (role, description) = if name.starts_with("tiles") {
        (Role::Extra, "tile art, which is used beside a sheet named sprites.png".into())
    } else if name.ends_with(".art.png") {
        (Role::Extra, "art for the painted room of the same name".into())
    } else if width % COLUMNS == 0 && width * ROWS == height * COLUMNS && !name.contains("sprites") {
        return level(file, Role::Level);
    } else {
        (Role::Sheet, format!("a spritesheet of {}", count(sheet.cells(sheet.natural_cut()).len(), "cell")))
    };
    Ok(Taken { role, description, levels: Vec::new() })
}
