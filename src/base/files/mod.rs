//! Files as readers see them: a [`Place`] is a path in some [`Storage`], which a front end hands in.

pub(crate) mod examples;
mod memory;

use std::fmt::{self, Debug, Display};
use std::io::{Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::memory::{Memory, Tree};
use crate::base::error::{Error, FileName, InFile, Result, bail};
use crate::base::limits;

/// A file's bytes. A zip is read in pieces, because most of the game's `data.zip` is music.
pub(crate) trait Stream: Read + Seek + Send {}
impl<T: Read + Seek + Send> Stream for T {}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
}

/// A tree of files: the disk, a zip or memory. Its errors give the cause, and [`Place`] adds the name.
pub(crate) trait Storage: Send + Sync {
    fn entry(&self, path: &Path) -> Option<EntryKind>;

    fn open(&self, file: &Path) -> Result<Box<dyn Stream>>;

    /// The paths of what a folder holds, each starting with `folder`.
    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>>;

    /// The files in a folder and the folders below it, but for hidden ones.
    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>>;

    /// The one spelling of a path that has several, as through a link.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        Some(path.to_path_buf())
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }

    /// The zip that holds these files.
    fn container(&self) -> Option<&Place> {
        None
    }

    /// Where the user's copy of the game keeps its graphics.
    fn installed_game(&self) -> Option<PathBuf> {
        None
    }

    /// The game's folder for saves, whose `graphics` replace those of `data.zip`.
    fn user_folder(&self) -> Option<PathBuf> {
        None
    }
}

/// The files that a level and its sheets are read from. Paths that start with `example:` reach the built-in examples.
#[derive(Clone)]
pub struct Files(Arc<dyn Storage>);

impl Files {
    /// Files held in memory, each with its path, such as `("My Level/graphics/sprites.png", bytes)`.
    pub fn in_memory<P: AsRef<Path>, B: Into<Arc<[u8]>>>(files: impl IntoIterator<Item = (P, B)>) -> Self {
        Self::new(Memory::new(files.into_iter().map(|(path, bytes)| (path, bytes.into()))))
    }

    pub(crate) fn new(storage: impl Storage + 'static) -> Self {
        Self(Arc::new(storage))
    }

    pub(crate) fn at(&self, path: impl AsRef<Path>) -> Place {
        // An example has one name on every system, however its parts were joined.
        let example = path.as_ref().to_str().filter(|_| examples::is_example(path.as_ref()));
        Place { files: self.clone(), path: example.map_or(path.as_ref().into(), |name| name.replace('\\', "/").into()) }
    }

    pub(crate) fn installed_game(&self) -> Option<Place> {
        self.0.installed_game().map(|path| self.at(path))
    }

    pub(crate) fn user_folder(&self) -> Option<Place> {
        self.0.user_folder().map(|path| self.at(path))
    }
}

/// No files but the examples.
impl Default for Files {
    fn default() -> Self {
        Self::new(Memory::default())
    }
}

impl Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Files").finish_non_exhaustive()
    }
}

/// A file or a folder, which need not exist. It displays as messages and reports name it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Place {
    pub files: Files,
    pub path: PathBuf,
}

impl Place {
    fn storage(&self) -> &dyn Storage {
        let is_example = examples::is_example(&self.path) && self.files.0.container().is_none();
        if is_example { &examples::Examples } else { &*self.files.0 }
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.files.at(self.path.join(name))
    }

    /// The folder that holds this.
    pub fn parent(&self) -> Self {
        self.files.at(examples::expand(&self.path).parent().unwrap_or(Path::new("")))
    }

    pub fn is_folder(&self) -> bool {
        self.storage().entry(&self.path) == Some(EntryKind::Folder)
    }

    pub fn exists(&self) -> bool {
        self.storage().entry(&self.path).is_some()
    }

    /// The zip that this lies in.
    pub fn container(&self) -> Option<&Self> {
        self.files.0.container()
    }

    /// The path that a user can give for this, which leads into a zip as if that were a folder.
    pub fn full_path(&self) -> PathBuf {
        self.container()
            .map_or(self.path.clone(), |zip| zip.full_path().components().chain(self.path.components()).collect())
    }

    /// This place with no `..` or link in its path.
    pub fn resolved(&self) -> Option<Self> {
        self.storage().resolve(&self.path).map(|path| self.files.at(path))
    }

    pub fn open(&self) -> Result<Box<dyn Stream>> {
        if self.is_folder() {
            return Err(Error::new("this is a folder, not a file").in_file(self));
        }
        self.storage().open(&self.path).in_file(self)
    }

    /// The whole file, if it is within the limit.
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut stream = self.open()?;
        length_within(&mut stream, limits::FILE_BYTES).and_then(|size| read_bounded(stream, size)).in_file(self)
    }

    /// What a folder holds, sorted.
    pub fn list(&self) -> Result<Vec<Self>> {
        self.sorted(self.storage().list(&self.path))
    }

    /// The files in a folder and the folders below it, sorted. Hidden ones and links to folders are left out.
    pub fn walk(&self) -> Result<Vec<Self>> {
        self.sorted(self.storage().walk(&self.path))
    }

    fn sorted(&self, paths: Result<Vec<PathBuf>>) -> Result<Vec<Self>> {
        let mut paths = paths.in_file(self)?;
        paths.sort();
        Ok(paths.into_iter().map(|path| self.files.at(path)).collect())
    }

    /// Follows `names` down from this folder in any letter case, as Windows would.
    pub fn find(&self, names: &[&str]) -> Option<Self> {
        names.iter().try_fold(self.clone(), |folder, name| {
            let loosely = || folder.list().ok()?.into_iter().find(|entry| entry.is_named(name) && entry.exists());
            Some(folder.join(name)).filter(Self::exists).or_else(loosely)
        })
    }

    /// Whether the last part of the path is `name`, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        self.path.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name))
    }

    /// Resolves a path written inside this file. Either kind of slash works, so files travel between systems.
    pub fn beside(&self, written: &str) -> Self {
        let written = PathBuf::from(written.replace('\\', "/"));
        if examples::is_example(&written) {
            return self.files.at(written);
        }
        let mut resolved = self.parent().path;
        for part in written.components() {
            let can_pop = matches!(resolved.components().next_back(), Some(Component::Normal(_)));
            match part {
                Component::CurDir => {}
                Component::ParentDir if can_pop && !self.files.0.is_link(&resolved) => drop(resolved.pop()),
                _ => resolved.push(part),
            }
        }
        let is_here = resolved.as_os_str().is_empty() && self.container().is_none();
        self.files.at(if is_here { ".".into() } else { resolved })
    }

    /// How this file should spell `target`: the inverse of [`Self::beside`].
    pub fn reference_to(&self, target: &Path) -> String {
        let relative = || {
            let (from, to) = (self.files.0.resolve(&self.parent().path)?, self.files.0.resolve(target)?);
            // Paths on different drives have no way between them.
            let is_elsewhere = from.is_absolute() && from.components().next() != to.components().next();
            if is_elsewhere { Some(to) } else { pathdiff::diff_paths(to, from) }
        };
        let relative = if examples::is_example(target) { None } else { relative() };
        match relative.as_deref().unwrap_or(target).display().to_string() {
            path if path.is_empty() => ".".into(),
            path if path.starts_with(r"\\") => path,
            path => path.replace('\\', "/"),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display().to_string();
        match (self.container(), path.as_str()) {
            (Some(zip), "") => write!(f, "{zip}"),
            (Some(zip), _) => write!(f, "{zip} ({})", path.replace('\\', "/")),
            (None, "-") => f.write_str("standard input"),
            (None, "") => f.write_str("."),
            (None, _) => f.write_str(&path),
        }
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.container() == other.container()
    }
}

impl FileName for &Place {
    fn name(self) -> String {
        self.to_string()
    }
}

/// A short text that changes with the bytes, and is the same in every build.
pub(crate) fn checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format!("{:08x}-{}", crc.sum(), bytes.len())
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn in_memory(bytes: impl AsRef<[u8]> + Send + 'static) -> Box<dyn Stream> {
    Box::new(Cursor::new(bytes))
}

/// The length of a stream, which is left at its start.
pub(crate) fn length_within(stream: &mut dyn Stream, most: u64) -> Result<u64> {
    let length = stream.seek(std::io::SeekFrom::End(0))?;
    if length > most {
        bail!("the file is larger than the limit of {} MB", most >> 20);
    }
    stream.rewind()?;
    Ok(length)
}

/// Reads a stream whose length is unknown or not to be trusted.
pub(crate) fn read_bounded(source: impl Read, size_hint: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size_hint.min(limits::FILE_BYTES) as usize + 1);
    source.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        bail!("the contents are larger than the limit of {} MB", limits::FILE_BYTES >> 20);
    }
    Ok(bytes)
}
