//! Files whose paths are all known at the start, as in memory or in a zip.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{EntryKind, Storage, Stream, in_memory};
use crate::base::error::Result;

/// Something for each file, by its path. A folder is any start of a file's path.
pub(crate) struct Tree<T>(BTreeMap<PathBuf, T>);

pub(crate) type Memory = Tree<Arc<[u8]>>;

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

impl<T> Tree<T> {
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<Path>, T)>) -> Self {
        Self(files.into_iter().map(|(path, file)| (plain(path.as_ref()), file)).collect())
    }

    pub fn get(&self, file: &Path) -> Result<&T> {
        Ok(self.0.get(&plain(file)).ok_or(io::Error::from(io::ErrorKind::NotFound))?)
    }

    /// The rest of the path of each file below a folder.
    fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = plain(folder);
        let after = self.0.range((Bound::Excluded(folder.clone()), Bound::Unbounded));
        after.map_while(move |(path, _)| path.strip_prefix(&folder).ok())
    }

    pub fn entry(&self, path: &Path) -> Option<EntryKind> {
        self.get(path).ok().map(|_| EntryKind::File).or_else(|| self.below(path).next().map(|_| EntryKind::Folder))
    }

    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut names: Vec<_> = self.below(folder).filter_map(|rest| rest.iter().next()).collect();
        names.dedup();
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    pub fn walk(&self, folder: &Path) -> Vec<PathBuf> {
        let is_hidden = |rest: &Path| rest.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        self.below(folder).filter(|rest| !is_hidden(rest)).map(|rest| folder.join(rest)).collect()
    }
}

impl Storage for Memory {
    fn entry(&self, path: &Path) -> Option<EntryKind> {
        self.entry(path)
    }

    fn open(&self, file: &Path) -> Result<Box<dyn Stream>> {
        self.get(file).cloned().map(in_memory)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.list(folder))
    }

    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.walk(folder))
    }
}
