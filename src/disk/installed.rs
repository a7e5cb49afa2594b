//! Finds the user's copy of the game.

use std::env;
use std::path::{Path, PathBuf};

use steamlocate::SteamDir;
use walkdir::WalkDir;

use crate::formats::graphics::DATA_VARIABLE;

pub(super) fn data_zip() -> Option<PathBuf> {
    env::var_os(DATA_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from).or_else(|| {
        // The deepest is an itch download's `FOLDER/VVVVVV.app/Contents/Resources/data.zip`.
        let files = game_folders().flat_map(|game| WalkDir::new(game).max_depth(5).sort_by_file_name()).flatten();
        files.map(|file| file.into_path()).find(|file| file.ends_with("data.zip"))
    })
}

/// Where the game keeps saves and player levels.
pub(super) fn user_folder() -> Option<PathBuf> {
    Some(if cfg!(windows) { dirs::document_dir() } else { dirs::data_dir() }?.join("VVVVVV"))
}

/// Where Steam, GOG and itch put the game.
fn game_folders() -> impl Iterator<Item = PathBuf> {
    let libraries = |steam: SteamDir| [vec![steam.path().into()], steam.library_paths().unwrap_or_default()].concat();
    let steam = steamlocate::locate_all().into_iter().flatten().flat_map(libraries);
    let under = |variable: &str, rest: &str| env::var_os(variable).map(|root| Path::new(&root).join(rest));
    let in_home = |rest: &str| env::home_dir().map(|home| home.join(rest));
    let shops = [
        under("ProgramFiles(x86)", "GOG Galaxy/Games"),
        under("SystemDrive", "/GOG Games"),
        in_home("GOG Games"),
        dirs::config_dir().map(|settings| settings.join("itch/apps")),
        in_home(".var/app/io.itch.itch/config/itch/apps"),
        in_home("Applications"),
        Some("/Applications".into()),
    ];
    let shops = steam.map(|library| library.join("steamapps/common")).chain(shops.into_iter().flatten());
    shops.flat_map(|shop| ["vvvvvv", "VVVVVV", "VVVVVV.app"].map(|name| shop.join(name)))
}
