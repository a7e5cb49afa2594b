//! The folder of what long searches have found. Any of it may be deleted at any time.

use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, fs, io};

pub(crate) fn folder() -> Option<PathBuf> {
    env::var_os("V6HIT_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("v6hit")))
}

/// What tells this build of the program from another.
pub(crate) fn build() -> Option<(u64, SystemTime)> {
    let program = fs::metadata(env::current_exe().ok()?).ok()?;
    Some((program.len(), program.modified().ok()?))
}

/// A file that cannot be read is as good as empty.
pub(crate) fn read(name: &str) -> String {
    folder().and_then(|folder| fs::read_to_string(folder.join(name)).ok()).unwrap_or_default()
}

pub(crate) fn write(name: &str, text: &str) -> io::Result<()> {
    let folder = folder().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(&folder)?;
    super::output::replace(&folder.join(name), text.as_bytes())
}
