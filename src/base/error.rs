//! The one error type: which file, where in it, and why.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or a failed read or write. It displays as `file: place: cause`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    file: Option<String>,
    place: Option<String>,
    cause: String,
}

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self { file: None, place: None, cause: cause.to_string() }
    }

    /// Names the place, unless a more exact one is known already.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        if self.file.is_none() {
            self.place.get_or_insert_with(|| place.to_string());
        }
        self
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Names the file, unless the error came from another file that this one led to.
    pub(crate) fn in_file(mut self, file: impl FileName) -> Self {
        self.file.get_or_insert_with(|| file.name());
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::new("no such file or folder") } else { Self::new(error) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.file, &self.place].into_iter().flatten() {
            write!(f, "{part}: ")?;
        }
        f.write_str(&self.cause)
    }
}

/// Returns early with an [`Error`] whose cause is a format string.
macro_rules! bail {
    ($($cause:tt)*) => {
        return Err($crate::base::error::Error::new(format_args!($($cause)*)))
    };
}
pub(crate) use bail;

/// What a message can call a file.
pub(crate) trait FileName {
    fn name(self) -> String;
}

impl<P: AsRef<Path>> FileName for P {
    fn name(self) -> String {
        self.as_ref().display().to_string()
    }
}

pub(crate) trait InFile<T> {
    fn in_file(self, file: impl FileName) -> Result<T>;
}

impl<T> InFile<T> for Result<T> {
    fn in_file(self, file: impl FileName) -> Result<T> {
        self.map_err(|error| error.in_file(file))
    }
}

/// A user's word in backticks, cut short so that a binary file cannot flood a message.
pub(crate) fn quoted(word: &str) -> String {
    const MOST: usize = 40;
    let shown: String = word.chars().take(MOST).collect();
    format!("`{shown}{}`", if shown.len() < word.len() { "..." } else { "" })
}

/// "; did you mean ...?" for the candidate nearest to a mistyped word, or nothing.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(100).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= 200)
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.55)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, candidate)| format!("; did you mean `{candidate}`?"))
}
