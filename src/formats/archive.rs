//! A zip as a folder, read one entry at a time.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use zip::ZipArchive;

use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::{self, EntryKind, Files, Place, Storage, Stream, Tree};
use crate::base::parallel::lock;
use crate::base::{kind, limits, text};

struct Archive {
    file: Place,
    zip: Mutex<ZipArchive<BufReader<Box<dyn Stream>>>>,
    /// Each file's number in the zip.
    entries: Tree<usize>,
}

/// Looks at the first bytes only, because a zip may be larger than any file that is read whole.
pub(crate) fn is_zip(file: &Place) -> bool {
    let mut magic = [0; 4];
    file.open().is_ok_and(|mut stream| stream.read_exact(&mut magic).is_ok()) && kind::has_zip_magic(&magic)
}

/// The top folder of a zip.
pub(crate) fn open(file: &Place) -> Result<Place> {
    Ok(Files::new(Archive::new(file).in_file(file)?).at(""))
}

/// A folder itself, or a zip's top folder.
pub(crate) fn as_folder(place: &Place) -> Result<Option<Place>> {
    if is_zip(place) { open(place).map(Some) } else { Ok(place.is_folder().then(|| place.clone())) }
}

/// Follows a path that leads into a zip as if that were a folder, such as `data.zip/levels/seasons.vvvvvv`.
pub(crate) fn reach(place: &Place) -> Result<Place> {
    if place.is_named("VVVVVV") && !place.exists() {
        let how = "the game's source is not here; get it with `git clone https://github.com/TerryCavanagh/VVVVVV`";
        return Err(Error::new(how).in_file(place));
    }
    let nearest = place.path.ancestors().map(|path| place.files.at(path)).find(Place::exists);
    match nearest.filter(|nearest| nearest != place && is_zip(nearest)) {
        Some(zip) => Ok(open(&zip)?.join(place.path.iter().skip(zip.path.iter().count()).collect::<PathBuf>())),
        None => Ok(place.clone()),
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the zip is damaged or of a kind that the game cannot read: {error}"))
}

impl Archive {
    fn new(file: &Place) -> Result<Self> {
        let mut stream = file.open()?;
        files::length_within(&mut stream, limits::ZIP_BYTES)?;
        let mut zip = ZipArchive::new(BufReader::new(stream)).map_err(damaged)?;
        if zip.len() > limits::ZIP_ENTRIES {
            bail!("the zip has {} entries; the limit is {}", zip.len(), limits::ZIP_ENTRIES);
        }
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let name = text::decode_bytes(zip.by_index_raw(index).map_err(damaged)?.name_raw()).replace('\\', "/");
            // macOS adds a shadow copy of each file.
            let is_shadow = name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"));
            if !is_shadow && !name.ends_with('/') {
                entries.push((name.trim_start_matches('/').to_owned(), index));
            }
        }
        Ok(Self { file: file.clone(), zip: Mutex::new(zip), entries: Tree::new(entries) })
    }
}

impl Storage for Archive {
    fn entry(&self, path: &Path) -> Option<EntryKind> {
        self.entries.entry(path)
    }

    fn open(&self, file: &Path) -> Result<Box<dyn Stream>> {
        let mut zip = lock(&self.zip);
        let entry = zip.by_index(*self.entries.get(file)?).map_err(damaged)?;
        let size = entry.size();
        if size > limits::FILE_BYTES {
            bail!("the entry unpacks to more than the limit of {} MB", limits::FILE_BYTES >> 20);
        }
        files::read_bounded(entry, size).map(files::in_memory)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.entries.list(folder))
    }

    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.entries.walk(folder))
    }

    fn container(&self) -> Option<&Place> {
        Some(&self.file)
    }
}
