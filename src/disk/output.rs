//! Writing files: whole or not at all, and never over an input.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Disk, or_here};
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Storage;
use crate::base::kind::FileKind;
use crate::formats::strat::Strat;

impl Disk {
    /// Claims a path for one of the command's outputs, or fails if it cannot be written. Call it once, before long work.
    pub fn check_writable(&self, path: &Path) -> Result<()> {
        self.check(path).in_file(path)?;
        claim(&mut self.used().claimed, self.resolve(path), path)
    }

    /// Lets the viewer save again where it has saved before.
    #[cfg(feature = "sdl")]
    pub fn forget_written(&self) {
        self.used().written.clear();
    }

    fn check(&self, path: &Path) -> Result<()> {
        if self.resolve(path).is_some_and(|real| self.used().inputs.contains(&real)) {
            bail!("this file is one of the inputs, so it will not be overwritten; choose another name");
        } else if path.is_dir() {
            bail!("this is a folder; give the name of a file");
        } else if path.parent().is_some_and(|folder| !or_here(folder).is_dir()) {
            bail!("the folder for this file does not exist");
        } else if fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            bail!("this file is read-only, so it will not be overwritten");
        }
        // No command writes these, so one that is in the way is somebody's work.
        refuse_kinds(path, |old| matches!(old, FileKind::Level | FileKind::Save | FileKind::Zip))
    }

    pub fn create_folder(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))
    }

    /// Writes a whole file or leaves the old one as it was.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        claim(&mut self.used().written, self.resolve(path), path)?;
        self.check(path).in_file(path)?;
        refuse_kinds(path, |old| matches!(old, FileKind::Png | FileKind::Room) && old != FileKind::of(bytes))
            .in_file(path)?;
        let advice =
            if cfg!(windows) && path.exists() { "; if another program has this file open, close it there" } else { "" };
        replace(path, bytes).map_err(|error| Error::new(format_args!("cannot write: {error}{advice}")).in_file(path))
    }
}

fn claim(taken: &mut BTreeSet<PathBuf>, real: Option<PathBuf>, path: &Path) -> Result<()> {
    if !is_device(path) && real.is_some_and(|real| !taken.insert(real)) {
        return Err(Error::new("two outputs share this path; give each its own").in_file(path));
    }
    Ok(())
}

fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn refuse_kinds(path: &Path, is_kept: impl Fn(FileKind) -> bool) -> Result<()> {
    let mut head = Vec::new();
    let is_read =
        path.is_file() && fs::File::open(path).and_then(|old| old.take(1 << 16).read_to_end(&mut head)).is_ok();
    match FileKind::of(&head) {
        old if is_read && is_kept(old) => bail!("this is {old}, so it will not be overwritten; choose another name"),
        _ => Ok(()),
    }
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a device or a pipe would replace it.
    if is_device(path) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf());
    // `create_new` gives the usual permissions, where tempfile's default is owner-only.
    let mut draft = tempfile::Builder::new()
        .prefix(".v6hit-")
        .make_in(path.parent().unwrap_or(Path::new("")), |draft| fs::File::create_new(draft))?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

impl Strat {
    pub(crate) fn save(&self, disk: &Disk, file: &Path) -> Result<()> {
        disk.write(file, self.to_text(&disk.at(file)).as_bytes())
    }
}
