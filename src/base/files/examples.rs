//! `rooms/` and `spritesheets/`, embedded and reached through paths that start with `example:`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};

use super::{EntryKind, Storage, Stream, Tree, in_memory};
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

static TREE: LazyLock<Tree<&[u8]>> =
    LazyLock::new(|| Tree::new(all().into_iter().map(|(path, bytes)| (Path::new(PREFIX).join(path), bytes))));

pub(super) struct Examples;

impl Storage for Examples {
    fn entry(&self, path: &Path) -> Option<EntryKind> {
        TREE.entry(&expand(path))
    }

    fn open(&self, file: &Path) -> Result<Box<dyn Stream>> {
        TREE.get(&expand(file)).copied().map(in_memory).or_else(|_| {
            let name = file.to_string_lossy();
            let strats = ROOMS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".strat"));
            bail!("no such example (`v6hit examples` lists them){}", suggestion(&name[PREFIX.len()..], strats))
        })
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(TREE.list(&expand(folder)))
    }

    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(TREE.walk(&expand(folder)))
    }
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
