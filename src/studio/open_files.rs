//! The files that the user has dropped in or named, and what each is taken for.

use crate::base::files::checksum;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::{InFile, Result};
use crate::base::files::{Files, Place, has_extension};
use crate::base::kind::FileKind;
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
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Level,
    /// The game's source.
    Source,
    /// The game's `data.zip`.
    Stock,
    Sheet,
    FlipSheet,
    /// A PNG whose name does not say what it is. Nothing uses it until the user does.
    Picture,
    Save,
    Strat,
    Inputs,
    /// A file that others name or find beside them, such as tile art.
    Extra,
}

/// What a file was taken for.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Taken {
    role: Role,
    description: String,
    /// The path of each level that it is or holds.
    levels: Vec<PathBuf>,
}

/// A file that `v6hit studio` follows on disk.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GivenFile {
    pub name: String,
    pub checksum: String,
    /// Of the last copy that could be read.
    pub taken: Option<Taken>,
    pub error: Option<String>,
}

/// A file, or the files of a folder, with any that it needs from beside it.
pub(crate) type Contents = Vec<(PathBuf, Arc<[u8]>)>;

#[derive(Debug, Clone)]
struct OpenFile {
    name: String,
    role: Role,
    contents: Contents,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct OpenFiles {
    /// Oldest first.
    entries: Vec<OpenFile>,
    pub(super) files: Files,
}

impl OpenFiles {
    /// A file that cannot be read is left out, and one of the same name stays. With `role`, it was checked before.
    pub fn add(&mut self, name: &str, contents: Contents, role: Option<Role>) -> Result<Taken> {
        let others = self.entries.iter().filter(|other| other.name != name).flat_map(|other| &other.contents);
        let files = Files::in_memory(others.chain(&contents).cloned());
        let own = contents.iter().find(|(path, _)| path == Path::new(name));
        let taken = match role {
            Some(role) => Taken { role, description: String::new(), levels: Vec::new() },
            None => examine(&files.at(name), own.map(|(_, bytes)| FileKind::of(bytes)))?,
        };
        self.entries.retain(|other| other.name != name);
        self.entries.push(OpenFile { name: name.to_owned(), role: taken.role, contents });
        self.files = files;
        Ok(taken)
    }

    pub(super) fn role_of(&self, name: &Path) -> Option<Role> {
        self.entries.iter().find(|entry| Path::new(&entry.name) == name).map(|entry| entry.role)
    }

    /// The files with a role, newest first.
    pub(super) fn with(&self, role: Role) -> impl Iterator<Item = &Path> {
        self.entries.iter().rev().filter(move |entry| entry.role == role).map(|entry| Path::new(&entry.name))
    }

    /// It changes with the file or the folder that holds a path. An example has none.
    pub fn checksum(&self, path: &Path) -> String {
        let holders = self.entries.iter().filter(|entry| path.starts_with(&entry.name));
        checksum(
            holders.flat_map(|entry| &entry.contents).map(|(_, bytes)| checksum(bytes)).collect::<String>().as_bytes(),
        )
    }

    /// Open files have no folders, so a path from another machine means its part from some file's name on.
    pub(super) fn locate(&self, path: &Path) -> Option<PathBuf> {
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

/// A folder has no kind.
fn examine(file: &Place, kind: Option<FileKind>) -> Result<Taken> {
    let Some(kind) = kind else { return examine_folder(file) };
    let plain = |role, description: &str| Ok(Taken { role, description: description.into(), levels: Vec::new() });
    match kind {
        FileKind::Zip => examine_zip(file),
        FileKind::Png => examine_png(file),
        FileKind::Save => save::open(file).and_then(|_| plain(Role::Save, "a save, to start from")),
        FileKind::Strat => Strat::open_or_wrap(file).and_then(|_| plain(Role::Strat, "a strat")),
        FileKind::Boxes => {
            BoxSet::open(file).and_then(|_| plain(Role::Extra, "named boxes, for a strat that uses them"))
        }
        // A damaged level should be told that it is no level, and not that it is no inputs.
        FileKind::Movie | FileKind::MovieInputs | FileKind::Text if !has_extension(&file.path, "vvvvvv") => {
            let what = if kind == FileKind::Text { "inputs" } else { "a libTAS movie" };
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

fn examine_folder(folder: &Place) -> Result<Taken> {
    if Checkout::find(folder).is_some() {
        return level(folder, Role::Source);
    }
    Graphics::at(folder)?.require(SPRITES)?;
    Ok(Taken { role: Role::Stock, description: "a folder of the game's graphics".into(), levels: Vec::new() })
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
    } else if name.contains("sprites") {
        let (role, play) =
            if name.contains("flip") { (Role::FlipSheet, "Flip Mode") } else { (Role::Sheet, "normal play") };
        (role, format!("a sheet for {play}, of {}", count(sheet.cells(sheet.natural_cut()).len(), "cell")))
    } else if width % COLUMNS == 0
        && width * ROWS == height * COLUMNS
        && let Ok(room) = level(file, Role::Level)
    {
        return Ok(room);
    } else {
        (Role::Picture, format!("a picture of {width} by {height} pixels, which is not in use"))
    };
    Ok(Taken { role, description, levels: Vec::new() })
}
