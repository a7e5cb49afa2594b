//! Writing files: whole or not at all, and never over an input.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::Disk;
use crate::base::error::{Error, Result};
use crate::formats::strat::Strat;

impl Disk {
    /// Fails if writing to `path` would replace an input, or cannot work. Call it before long work.
    pub fn check_writable(&self, path: &Path) -> Result<()> {
        let problem = if fs::canonicalize(path).is_ok_and(|real| self.used().inputs.contains(&real)) {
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

    pub fn create_folder(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))
    }

    /// Writes a whole file or leaves the old one as it was.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_writable(path)?;
        replace(path, bytes).map_err(|error| Error::new(format_args!("cannot write: {error}")).in_file(path))
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
}

impl Strat {
    pub(crate) fn save(&self, disk: &Disk, file: &Path) -> Result<()> {
        disk.write(file, self.to_text(&disk.at(file)).as_bytes())
    }
}
