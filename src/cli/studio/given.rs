//! The files that `v6hit studio` was given. They are copied into memory, so no request of the page's can name another.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::error::{Error, InFile, Result};
use crate::base::files::examples::is_example;
use crate::base::files::length_within;
use crate::base::limits;
use crate::base::words::without_flags;
use crate::disk::Disk;
use crate::formats::strat::Strat;
use crate::game::level::Level;
use crate::pixel::sheet::source::Graphics;
use crate::studio::open_files::{Contents, GivenFile, OpenFiles};

/// When a file was last saved, and its length.
type Stamp = Option<(SystemTime, u64)>;

struct Followed {
    path: PathBuf,
    /// Each file that reading it came to.
    parts: Vec<(PathBuf, Stamp)>,
    file: GivenFile,
}

#[derive(Default)]
pub(super) struct Given {
    followed: Vec<Followed>,
    pub files: OpenFiles,
}

fn stamp(file: &Path) -> Stamp {
    fs::metadata(file).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

/// The file, or the one that holds it if its path leads into a zip.
fn on_disk(path: &Path) -> Result<PathBuf> {
    let zip = path.ancestors().skip(1).find(|zip| zip.is_file());
    fs::canonicalize(zip.unwrap_or(path)).map_err(Error::from).in_file(path)
}

impl Given {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut given, disk) = (Self::default(), Disk::default());
        for path in paths {
            // A strat brings the files that it names. The page asks for any that are missing.
            let strat = Strat::open_or_wrap(&disk.at(path))?;
            let named = [&strat.level].into_iter().chain(&strat.sprites).chain(strat.sheets.iter().flatten());
            for named in named.filter(|named| !is_example(named)).filter_map(|named| on_disk(named).ok()) {
                given.follow(named)?;
            }
            if !is_example(path) {
                given.follow(on_disk(path)?)?;
            }
        }
        let installed = disk.files().installed_game().and_then(|game| on_disk(&game.path).ok());
        let is_wanted = |game: &PathBuf| given.followed.iter().all(|it| it.path.file_name() != game.file_name());
        if let Some(game) = installed.filter(is_wanted) {
            given.follow(game)?;
        }
        Ok(given)
    }

    fn follow(&mut self, path: PathBuf) -> Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match self.followed.iter().find(|known| known.file.name == name) {
            Some(known) if known.path == path => return Ok(()),
            Some(_) => {
                return Err(
                    Error::new("another of the files has this name; give one now, and drop the other in").in_file(path)
                );
            }
            None => {}
        }
        let file = GivenFile { name, checksum: String::new(), taken: None, error: None };
        let mut followed = Followed { path, parts: Vec::new(), file };
        followed.load(&mut self.files)?;
        self.followed.push(followed);
        Ok(())
    }

    /// Reads again whatever has been saved since. A copy that cannot be read leaves the last good one in use.
    pub fn list(&mut self) -> Vec<GivenFile> {
        for followed in self.followed.iter_mut().filter(|it| it.parts.iter().any(|(part, known)| stamp(part) != *known))
        {
            let failure = followed.load(&mut self.files).err();
            followed.file.error =
                failure.map(|error| format!("{}. The last good copy is in use.", without_flags(&error.to_string())));
        }
        self.followed.iter().map(|followed| followed.file.clone()).collect()
    }
}

impl Followed {
    fn load(&mut self, files: &mut OpenFiles) -> Result<()> {
        // The readers know which other files belong to a level, and the disk notes each one that they find.
        let (disk, before) = (Disk::default(), stamp(&self.path));
        if Level::load(&disk.files(), &self.path).is_err() && self.path.is_dir() {
            Graphics::at(&disk.at(&self.path))?;
        }
        let parts = disk.inputs().into_iter().filter(|part| *part != self.path).map(|part| (stamp(&part), part));
        self.parts = parts.map(|(stamp, part)| (part, stamp)).chain([(self.path.clone(), before)]).collect();
        let folder = self.path.parent().unwrap_or(&self.path);
        let read = |(part, _): &(PathBuf, Stamp)| {
            let name = pathdiff::diff_paths(part, folder).unwrap_or_default();
            let open = || {
                let mut file = fs::File::open(part)?;
                let mut bytes = Vec::with_capacity(length_within(&mut file, limits::ZIP_BYTES)? as usize);
                std::io::Read::read_to_end(&mut file, &mut bytes)?;
                Ok(bytes.into())
            };
            Ok((name.clone(), open().in_file(name)?))
        };
        let contents = self.parts.iter().filter(|(part, _)| !part.is_dir()).map(read).collect::<Result<Contents>>()?;
        self.file.taken = Some(files.add(&self.file.name, contents, None)?);
        self.file.checksum = files.checksum(Path::new(&self.file.name));
        Ok(())
    }
}
