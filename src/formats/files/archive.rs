//! Zip files, read one entry at a time.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::base::error::{Error, InFile, Result, bail};
use crate::base::limits;

pub(crate) struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// Entry names with forward slashes, in the order of the zip.
    names: Vec<String>,
}

/// Looks at the first bytes only, because a zip may be larger than any file that is read whole.
pub(crate) fn is_zip(path: &Path) -> bool {
    let mut magic = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && super::kind::has_zip_magic(&magic)
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the zip is damaged or of a kind that the game cannot read: {error}"))
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut zip = ZipArchive::new(BufReader::new(super::open(path, limits::ZIP_BYTES)?)).map_err(damaged)?;
            if zip.len() > limits::ZIP_ENTRIES {
                bail!("the zip has {} entries; the limit is {}", zip.len(), limits::ZIP_ENTRIES);
            }
            let names = (0..zip.len())
                .map(|index| {
                    let entry = zip.by_index_raw(index).map_err(damaged)?;
                    Ok(super::text::decode_bytes(entry.name_raw()).replace('\\', "/"))
                })
                .collect::<Result<_>>()?;
            Ok(Self { path: path.to_path_buf(), zip, names })
        };
        open().in_file(path)
    }

    /// The entries, less the shadow copies that macOS adds.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let is_shadow = |name: &str| name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"));
        self.names.iter().map(String::as_str).filter(move |name| !is_shadow(name))
    }

    /// The entry with this name in any letter case.
    pub fn find(&self, name: &str) -> Option<String> {
        self.names().find(|found| found.eq_ignore_ascii_case(name)).map(str::to_owned)
    }

    /// How messages and reports name an entry.
    pub fn label(&self, name: &str) -> String {
        format!("{} ({name})", self.path.display())
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let label = self.label(name);
        let mut read = || {
            let Some(index) = self.names.iter().position(|found| found == name) else { bail!("no such entry") };
            let entry = self.zip.by_index(index).map_err(damaged)?;
            let size = entry.size();
            if size > limits::FILE_BYTES {
                bail!("the entry unpacks to more than the limit of {} MB", limits::FILE_BYTES >> 20);
            }
            super::read_bounded(entry, size)
        };
        read().in_file(label)
    }
}
