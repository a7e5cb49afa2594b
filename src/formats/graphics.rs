//! Finds the game's graphics in a PNG, a folder, a zip, a source checkout or an installed game.

use std::env;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::formats::files::archive::{self, Archive};
use crate::formats::files::{self};
use crate::pixel::sheet::Sheet;

pub(crate) const SPRITES: &str = "sprites.png";
pub(crate) const FLIP_SPRITES: &str = "flipsprites.png";
/// The variable that names an installed game's `data.zip`, or the folder that holds it.
const DATA_VARIABLE: &str = "V6HIT_DATA";

/// A place that holds some of the game's images.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Graphics {
    Png(PathBuf),
    Folder(PathBuf),
    /// A zip, and the folder in it that holds `graphics/`, empty or ending in a slash.
    Zip(PathBuf, String),
}

impl Graphics {
    /// What a user's `--sprites` names.
    pub fn at(path: &Path) -> Result<Self> {
        if files::is_folder(path) {
            let holds_sheet = in_folder(path, SPRITES).is_some();
            return Ok(match files::find(path, &["data.zip"]) {
                Some(zip) if !holds_sheet => Self::Zip(zip, String::new()),
                _ => Self::Folder(path.to_path_buf()),
            });
        }
        if !archive::is_zip(path) {
            return Ok(Self::Png(path.to_path_buf()));
        }
        let zip = Archive::open(path)?;
        let folder = zip.names().filter_map(|name| {
            let lower = name.to_ascii_lowercase();
            let folder = lower.strip_suffix(SPRITES).filter(|folder| folder.is_empty() || folder.ends_with('/'))?;
            Some(name[..folder.len()].to_owned())
        });
        // Translated sheets lie deeper than the real ones.
        Ok(Self::Zip(path.to_path_buf(), folder.min_by_key(String::len).unwrap_or_default()))
    }

    pub fn path(&self) -> &Path {
        let (Self::Png(path) | Self::Folder(path) | Self::Zip(path, _)) = self;
        path
    }

    /// The image with this file name, or `None` if the place does not have it.
    pub fn load(&self, file: &str) -> Result<Option<Sheet>> {
        match self {
            Self::Png(path) if file == SPRITES => Sheet::open(path).map(Some),
            Self::Png(path) => {
                let is_named = |name: &str| path.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name));
                let has_siblings = is_named(SPRITES) || is_named(FLIP_SPRITES);
                let sibling = path.parent().filter(|_| has_siblings).and_then(|folder| files::find(folder, &[file]));
                sibling.map(|path| Sheet::open(&path)).transpose()
            }
            Self::Folder(folder) => in_folder(folder, file).map(|path| Sheet::open(&path)).transpose(),
            Self::Zip(path, folder) => {
                let mut zip = Archive::open(path)?;
                let name =
                    zip.find(&format!("{folder}graphics/{file}")).or_else(|| zip.find(&format!("{folder}{file}")));
                name.map(|name| Sheet::decode(zip.label(&name), &zip.read(&name)?)).transpose()
            }
        }
    }

    /// As [`Self::load`], for a place that the user chose and that must have the file.
    pub fn require(&self, file: &str) -> Result<Sheet> {
        let sheet = match self {
            // A lone PNG is the user's word on what to collide with, in Flip Mode too.
            Self::Png(path) => self.load(file)?.map_or_else(|| Sheet::open(path), Ok).map(Some),
            _ => self.load(file),
        };
        sheet?
            .ok_or_else(|| Error::new(format_args!("there is no {file} here or under graphics/")).in_file(self.path()))
    }

    /// The `data.zip` of an installed game.
    pub fn installed() -> Result<Option<Self>> {
        match env::var_os(DATA_VARIABLE).filter(|path| !path.is_empty()) {
            Some(path) => Self::at(Path::new(&path)).map(Some),
            None => Ok(install_folders()
                .iter()
                .flat_map(|game| {
                    ["", "game", "VVVVVV.app/Contents/Resources", "Contents/Resources"].map(|inner| game.join(inner))
                })
                .map(|folder| folder.join("data.zip"))
                .find(|zip| zip.is_file())
                .map(|zip| Self::Zip(zip, String::new()))),
        }
    }

    pub fn none_found(file: &str) -> Error {
        Error::new(format_args!(
            "the game's own {file} is needed, and no installed copy of VVVVVV was found. Give --sprites (or set \
             {DATA_VARIABLE} to) the game's data.zip, which comes with the free Make and Play edition at \
             https://thelettervsixtim.es/makeandplay/, or a clone of https://github.com/TerryCavanagh/VVVVVV"
        ))
    }
}

fn in_folder(folder: &Path, file: &str) -> Option<PathBuf> {
    // From 2.4 on, the source tree's mobile sheets have the stock sheets' masks under all three rules.
    let mobile = format!("bitmap{file}");
    let places: [&[&str]; 3] = [&[file], &["graphics", file], &["mobile_version", "data", &mobile]];
    places.into_iter().find_map(|names| files::find(folder, names))
}

/// Where Steam, GOG and itch put the game.
fn install_folders() -> Vec<PathBuf> {
    let under = |variable: &str, rest: &str| env::var_os(variable).map(|root| Path::new(&root).join(rest));
    let in_home = |rest: &str| env::home_dir().map(|home| home.join(rest));
    let steams: Vec<PathBuf> = [
        under("ProgramFiles(x86)", "Steam"),
        under("ProgramFiles", "Steam"),
        in_home(".local/share/Steam"),
        in_home(".steam/steam"),
        in_home(".var/app/com.valvesoftware.Steam/.local/share/Steam"),
        in_home("Library/Application Support/Steam"),
    ]
    .into_iter()
    .flatten()
    .collect();
    let libraries = steams.iter().cloned().chain(steams.iter().flat_map(|steam| other_libraries(steam)));
    let in_steam =
        libraries.flat_map(|library| ["vvvvvv", "VVVVVV"].map(|name| library.join("steamapps/common").join(name)));
    let elsewhere = [
        under("ProgramFiles(x86)", "GOG Galaxy/Games/VVVVVV"),
        under("SystemDrive", "/GOG Games/VVVVVV"),
        under("APPDATA", "itch/apps/vvvvvv"),
        in_home("GOG Games/VVVVVV"),
        in_home(".config/itch/apps/vvvvvv"),
        Some("/Applications/VVVVVV.app".into()),
    ];
    in_steam.chain(elsewhere.into_iter().flatten()).collect()
}

/// Steam libraries on other drives, from lines such as `"path"  "D:\\SteamLibrary"`.
fn other_libraries(steam: &Path) -> Vec<PathBuf> {
    let list = std::fs::read_to_string(steam.join("steamapps/libraryfolders.vdf")).unwrap_or_default();
    let paths = list.lines().filter_map(|line| line.trim().strip_prefix("\"path\""));
    paths.map(|path| path.trim().trim_matches('"').replace(r"\\", r"\").into()).collect()
}
