//! `rooms/` and `spritesheets/`, embedded and reached through paths that start with `example:`.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::base::error::{Result, bail, suggestion};

const PREFIX: &str = "example:";
static ROOMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/rooms");
static SHEETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/spritesheets");
static FOLDERS: [(&str, &Dir); 2] = [("rooms", &ROOMS), ("spritesheets", &SHEETS)];

pub(crate) fn is_example(path: &Path) -> bool {
    path.to_str().is_some_and(|path| path.starts_with(PREFIX))
}

/// Spells out a short name: `example:hidden-halo` is `example:/rooms/hidden-halo.strat`.
pub(crate) fn expand(path: &Path) -> PathBuf {
    let Some(name) = path.to_str().and_then(|path| path.strip_prefix(PREFIX)) else {
        return path.to_path_buf();
    };
    let name = name.replace('\\', "/");
    let name = name.trim_matches('/');
    PathBuf::from(match name.split('/').next() {
        Some("rooms" | "spritesheets") => format!("{PREFIX}/{name}"),
        _ if name.contains('.') => format!("{PREFIX}/rooms/{name}"),
        _ => format!("{PREFIX}/rooms/{name}.strat"),
    })
}

/// The embedded folder that holds `path`, and the rest of the path.
fn split(path: &Path) -> Option<(&'static Dir<'static>, String)> {
    let full = expand(path);
    let full = full.to_str()?.strip_prefix(PREFIX)?.trim_start_matches('/');
    let (top, rest) = full.split_once('/').unwrap_or((full, ""));
    FOLDERS.iter().find(|(name, _)| *name == top).map(|(_, folder)| (*folder, rest.to_owned()))
}

pub(crate) fn read(path: &Path) -> Result<&'static [u8]> {
    match split(path).and_then(|(folder, rest)| folder.get_file(rest)) {
        Some(file) => Ok(file.contents()),
        None => {
            let name = path.to_string_lossy();
            let strats = ROOMS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".strat"));
            bail!("no such example (`v6hit examples` lists them){}", suggestion(&name[PREFIX.len()..], strats))
        }
    }
}

/// The entries of an embedded folder, or `None` if `path` is not one.
pub(crate) fn list(path: &Path) -> Option<Vec<PathBuf>> {
    let (top, rest) = split(path)?;
    let folder = if rest.is_empty() { top } else { top.get_dir(rest)? };
    let names = folder.entries().iter().filter_map(|entry| entry.path().file_name()?.to_str());
    Some(names.map(|name| format!("{}/{name}", expand(path).display()).into()).collect())
}

/// Every embedded file, with its path from the top of the repository.
pub(crate) fn all() -> Vec<(PathBuf, &'static [u8])> {
    fn walk(top: &str, folder: &Dir<'static>, found: &mut Vec<(PathBuf, &'static [u8])>) {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => walk(top, inner, found),
                DirEntry::File(file) => found.push((Path::new(top).join(file.path()), file.contents())),
            }
        }
    }
    let mut found = Vec::new();
    FOLDERS.iter().for_each(|(top, folder)| walk(top, folder, &mut found));
    found
}
