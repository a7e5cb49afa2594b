//! The machine's own files: all of the crate's contact with the file system, and the functions that take a path.

#[cfg(feature = "cli")]
pub(crate) mod cache;
pub(crate) mod folder;
mod installed;
mod output;
pub(crate) mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fs, io};

use walkdir::WalkDir;

use crate::base::error::{Error, Result, bail};
use crate::base::files::{self, EntryKind, Files, Place, Storage, Stream};
use crate::base::limits;
use crate::base::parallel::lock;
use crate::game::level::Level;

/// One command's use of the disk. It knows that command's inputs, so that no output can replace one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Disk(Arc<Mutex<Used>>);

#[derive(Debug, Default)]
struct Used {
    /// The real path of each file that a reader has looked for and found, whether or not it then read it.
    inputs: BTreeSet<PathBuf>,
    claimed: BTreeSet<PathBuf>,
    written: BTreeSet<PathBuf>,
    /// What each pipe held, because it can be read only once.
    pipes: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Disk {
    pub fn files(&self) -> Files {
        Files::new(self.clone())
    }

    pub fn at(&self, path: impl AsRef<Path>) -> Place {
        self.files().at(path)
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.used().inputs.iter().cloned().collect()
    }

    fn used(&self) -> MutexGuard<'_, Used> {
        lock(&self.0)
    }
}

/// An empty path is the current folder.
fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

impl Storage for Disk {
    fn entry(&self, path: &Path) -> Option<EntryKind> {
        let metadata = fs::metadata(or_here(path)).ok()?;
        if metadata.is_file() {
            self.used().inputs.extend(self.resolve(path));
        }
        Some(if metadata.is_dir() { EntryKind::Folder } else { EntryKind::File })
    }

    /// `-` is standard input.
    fn open(&self, file: &Path) -> Result<Box<dyn Stream>> {
        let (mut used, is_stdin) = (self.used(), file == Path::new("-"));
        if !is_stdin && fs::metadata(file)?.is_file() {
            return Ok(Box::new(fs::File::open(file)?));
        }
        if !used.pipes.contains_key(file) {
            let pipe: Box<dyn io::Read> =
                if is_stdin { Box::new(io::stdin()) } else { Box::new(fs::File::open(file)?) };
            used.pipes.insert(file.to_path_buf(), files::read_bounded(pipe, 0)?.into());
        }
        Ok(files::in_memory(used.pipes[file].clone()))
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        fs::read_dir(or_here(folder))?.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    }

    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_hidden = |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut found = Vec::new();
        for entry in WalkDir::new(or_here(folder)).min_depth(1).into_iter().filter_entry(|entry| !is_hidden(entry)) {
            match entry.map_err(Error::new)? {
                entry if !entry.path().is_dir() => found.push(entry.into_path()),
                entry if entry.depth() > limits::NESTING => {
                    bail!("folders nest deeper than the limit of {}", limits::NESTING)
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        // An output is not there yet, and a path may lead into a zip.
        fs::canonicalize(or_here(path)).ok().or_else(|| Some(self.resolve(path.parent()?)?.join(path.file_name()?)))
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn installed_game(&self) -> Option<PathBuf> {
        installed::data_zip()
    }

    fn user_folder(&self) -> Option<PathBuf> {
        installed::user_folder()
    }
}

impl Files {
    /// The files of this machine, with the installed game's graphics if it has any.
    pub fn on_disk() -> Self {
        Disk::default().files()
    }
}

impl Level {
    /// Reads a `.vvvvvv` file, a level zip, a room file, a painted room or a checkout of the game's source.
    /// The main game is built as a fresh game.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(&Files::on_disk(), path)
    }
}
