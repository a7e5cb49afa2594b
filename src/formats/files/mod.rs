//! All contact with the file system: bounded reads, atomic writes, archives and text encodings.

pub(crate) mod archive;
pub(crate) mod examples;
pub(crate) mod kind;
pub(crate) mod lines;
pub(crate) mod text;
pub(crate) mod xml;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::base::error::{Error, InFile, Result, bail};
use crate::base::limits;

/// Every file that this process has read, so that no output can replace one.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn inputs() -> std::sync::MutexGuard<'static, BTreeSet<PathBuf>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The files read so far.
#[cfg(feature = "sdl")]
pub(crate) fn read_so_far() -> Vec<PathBuf> {
    inputs().iter().cloned().collect()
}

fn describe(error: &io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::new("no such file or folder"),
        _ => Error::new(error),
    }
}

fn open(path: &Path, most: u64) -> Result<fs::File> {
    if path.is_dir() {
        bail!("this is a folder, not a file");
    }
    let file = fs::File::open(path).map_err(|error| describe(&error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > most) {
        bail!("the file is larger than the limit of {} MB", most >> 20);
    }
    inputs().extend(fs::canonicalize(path));
    Ok(file)
}

/// Reads a stream whose length is unknown or not to be trusted.
pub(crate) fn read_bounded(source: impl Read, size_hint: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size_hint.min(limits::FILE_BYTES) as usize + 1);
    source.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| describe(&error))?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        bail!("the contents are larger than the limit of {} MB", limits::FILE_BYTES >> 20);
    }
    Ok(bytes)
}

/// Reads a file, an embedded example, or standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    if examples::is_example(path) {
        return examples::read(path).map(<[u8]>::to_vec).in_file(path);
    }
    if path == Path::new("-") {
        return read_bounded(io::stdin(), 0).in_file("standard input");
    }
    let file = open(path, limits::FILE_BYTES).in_file(path)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    read_bounded(file, size).in_file(path)
}

pub(crate) fn is_folder(path: &Path) -> bool {
    if examples::is_example(path) { examples::list(path).is_some() } else { path.is_dir() }
}

/// The entries of a folder, sorted.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = match examples::list(folder) {
        Some(entries) => entries,
        None => fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(|error| describe(&error).in_file(folder))?,
    };
    entries.sort();
    Ok(entries)
}

/// The files in a folder and the folders below it, sorted. Hidden ones and links to folders are left out.
pub(crate) fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut pending, mut found) = (vec![(folder.to_path_buf(), 0)], Vec::new());
    while let Some((folder, depth)) = pending.pop() {
        if depth > limits::NESTING {
            return Err(
                Error::new(format_args!("folders nest deeper than the limit of {}", limits::NESTING)).in_file(folder)
            );
        }
        for entry in list(&folder)?
            .into_iter()
            .filter(|entry| !entry.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')))
        {
            if !is_folder(&entry) {
                found.push(entry);
            } else if !entry.is_symlink() {
                pending.push((entry, depth + 1));
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Follows `names` down from `folder` in any letter case, as Windows would.
pub(crate) fn find(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    names.iter().try_fold(folder.to_path_buf(), |folder, name| {
        let exact = folder.join(name);
        if exact.exists() {
            return Some(exact);
        }
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
        list(folder).ok()?.into_iter().find(|entry| entry.file_name().is_some_and(|n| n.eq_ignore_ascii_case(name)))
    })
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Resolves a path written inside `file`. Either kind of slash works, so files travel between systems.
pub(crate) fn beside(file: &Path, written: &str) -> PathBuf {
    let written = PathBuf::from(written.replace('\\', "/"));
    if examples::is_example(&written) {
        return written;
    }
    let mut resolved = examples::expand(file).parent().map(Path::to_path_buf).unwrap_or_default();
    for part in written.components() {
        let can_pop = matches!(resolved.components().next_back(), Some(Component::Normal(_))) && !resolved.is_symlink();
        match part {
            Component::CurDir => {}
            Component::ParentDir if can_pop => drop(resolved.pop()),
            _ => resolved.push(part),
        }
    }
    if resolved.as_os_str().is_empty() { PathBuf::from(".") } else { resolved }
}

/// How `file` should spell `target`: the inverse of [`beside`].
pub(crate) fn reference_from(file: &Path, target: &Path) -> String {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let relative = || {
        let (from, to) = (fs::canonicalize(folder).ok()?, fs::canonicalize(target).ok()?);
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        let up = from.components().skip(shared).map(|_| Component::ParentDir);
        // Paths on different drives share nothing.
        Some(if shared == 0 { to.clone() } else { up.chain(to.components().skip(shared)).collect() })
    };
    let path = relative().unwrap_or_else(|| target.to_path_buf()).display().to_string();
    if path.is_empty() {
        ".".into()
    } else if path.starts_with(r"\\") {
        path
    } else {
        path.replace('\\', "/")
    }
}

/// Fails if writing to `path` would replace a file that was read, or cannot work. Call it before long work.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let problem = if fs::canonicalize(path).is_ok_and(|real| inputs().contains(&real)) {
        "this file is one of the inputs, so it will not be overwritten; choose another name"
    } else if path.is_dir() {
        "this is a folder; give the name of a file"
    } else if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        "the folder for this file does not exist"
    } else {
        return Ok(());
    };
    Err(Error::new(problem).in_file(path))
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| describe(&error).in_file(folder))
}

/// Writes a whole file or leaves the old one as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    check_writable(path)?;
    let attempt = || -> io::Result<()> {
        // Renaming over a device or a pipe would replace it.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, bytes);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf());
        // `create_new` gives the usual permissions, where tempfile's default is owner-only.
        let mut draft = tempfile::Builder::new()
            .prefix(".v6hit-")
            .make_in(path.parent().unwrap_or(Path::new("")), |draft| fs::File::create_new(draft))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Error::new(format_args!("cannot write: {error}")).in_file(path))
}
