//! Finds the user's copy of the game.

use std::env;
use std::path::{Path, PathBuf};

use crate::formats::graphics::DATA_VARIABLE;

pub(super) fn graphics() -> Option<PathBuf> {
    env::var_os(DATA_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from).or_else(|| {
        let inner = ["", "game", "VVVVVV.app/Contents/Resources", "Contents/Resources"];
        let folders = install_folders().into_iter().flat_map(|game| inner.map(|inner| game.join(inner)));
        folders.map(|folder| folder.join("data.zip")).find(|zip| zip.is_file())
    })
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
