//! A folder that a command fills with files whose names the user did not choose.
//!
//! A list in the folder holds the checksum of each file that v6hit wrote there. Only a file that still has its checksum
//! is ever replaced or removed.

use crate::base::files::checksum;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Disk;
use crate::base::error::{Error, InFile, Result};
use crate::base::files::{Storage, read_bounded};
use crate::formats::strat::Strat;

const LIST: &str = ".v6hit-files";
const HEADING: &str = "v6hit files 1\n";

pub(crate) struct OutputFolder<'a> {
    disk: &'a Disk,
    pub path: PathBuf,
    /// By file name.
    checksums: BTreeMap<String, String>,
}

fn checksum_on_disk(file: &Path) -> Option<String> {
    let opened = file.is_file().then(|| fs::File::open(file))?.ok()?;
    read_bounded(opened, 0).ok().map(|bytes| checksum(&bytes))
}

impl Disk {
    /// Creates the folder if it is not there. Call it before long work.
    pub fn output_folder(&self, path: &Path) -> Result<OutputFolder<'_>> {
        self.create_folder(path)?;
        let list = fs::read_to_string(path.join(LIST)).unwrap_or_default();
        let lines = list.strip_prefix(HEADING).unwrap_or_default().lines().filter_map(|line| line.split_once(' '));
        // The list may have come with somebody else's folder, so a name in it never leads out of the folder.
        let is_plain = |name: &str| Path::new(name).file_name().is_some_and(|last| last == name);
        let checksums = lines.filter(|(_, name)| is_plain(name)).map(|(sum, name)| (name.into(), sum.into())).collect();
        Ok(OutputFolder { disk: self, path: path.into(), checksums })
    }
}

impl OutputFolder<'_> {
    /// Whether v6hit wrote this file, nobody has changed it since, and this command does not read it.
    fn is_ours(&self, name: &str) -> bool {
        let file = self.path.join(name);
        let is_input = self.disk.resolve(&file).is_some_and(|real| self.disk.used().inputs.contains(&real));
        !is_input
            && !file.is_symlink()
            && checksum_on_disk(&file).is_some_and(|sum| self.checksums.get(name) == Some(&sum))
    }

    /// Whether writing these bytes under this name loses nothing.
    pub fn has_room_for(&self, name: &str, bytes: &[u8]) -> bool {
        let file = self.path.join(name);
        fs::symlink_metadata(&file).is_err() || self.is_ours(name) || checksum_on_disk(&file) == Some(checksum(bytes))
    }

    /// Writes a file, and returns its path. If the name is taken, a number is added to it.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
        let name = names.find(|name| self.has_room_for(name, bytes)).expect("some number is free");
        let (file, sum) = (self.path.join(&name), checksum(bytes));
        let is_there = checksum_on_disk(&file).as_ref() == Some(&sum);
        if !is_there {
            self.disk.write(&file, bytes)?;
        }
        if !is_there || self.checksums.contains_key(&name) {
            self.checksums.insert(name, sum);
        }
        self.save_list().map(|()| file)
    }

    pub fn write_strat(&mut self, name: &str, strat: &Strat) -> Result<PathBuf> {
        self.write(name, strat.to_text(&self.disk.at(self.path.join(name))).as_bytes())
    }

    /// Removes the files that v6hit wrote, that nobody has changed, and that are out of date.
    pub fn remove_outdated(&mut self, is_outdated: impl Fn(&Path) -> bool) -> Result<()> {
        for name in self.checksums.keys().cloned().collect::<Vec<_>>() {
            let file = self.path.join(&name);
            if self.is_ours(&name) && is_outdated(&file) {
                fs::remove_file(&file).map_err(Error::from).in_file(&file)?;
                self.checksums.remove(&name);
            }
        }
        self.save_list()
    }

    fn save_list(&self) -> Result<()> {
        let lines = self.checksums.iter().map(|(name, sum)| format!("{sum} {name}\n"));
        let (list, text) = (self.path.join(LIST), [HEADING.to_owned()].into_iter().chain(lines).collect::<String>());
        // Removing a link first keeps the write inside the folder.
        let unlinked = if list.is_symlink() { fs::remove_file(&list) } else { Ok(()) };
        unlinked.and_then(|()| super::output::replace(&list, text.as_bytes())).map_err(Error::from).in_file(&list)
    }
}
