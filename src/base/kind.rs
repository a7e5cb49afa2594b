//! Tells files apart by their contents, so that a wrong kind of file is named as such.

use std::fmt::{self, Display};

use super::text::{decode_bytes, numbered_lines};
use crate::base::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Empty,
    Png,
    OtherImage(&'static str),
    Zip,
    Movie,
    MovieInputs,
    Level,
    Save,
    OtherXml,
    Room,
    Strat,
    Boxes,
    Snapshot,
    Text,
    Binary,
}

pub(crate) fn has_zip_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

impl FileKind {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::OtherImage("JPEG"),
            [b'G', b'I', b'F', b'8', ..] => Self::OtherImage("GIF"),
            [b'B', b'M', _, _, _, _, 0, 0, ..] => Self::OtherImage("BMP"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::OtherImage("WebP"),
            [0x1f, 0x8b, ..] => Self::Movie,
            _ if has_zip_magic(bytes) => Self::Zip,
            _ => Self::of_text(&decode_bytes(&bytes[..bytes.len().min(1 << 16)]).to_ascii_lowercase()),
        }
    }

    fn of_text(head: &str) -> Self {
        if head.contains('\0') {
            return Self::Binary;
        }
        let mut lines = numbered_lines(head).map(|(_, line)| line.trim()).filter(|line| !line.is_empty());
        let Some(first) = lines.clone().find(|line| !line.starts_with('#')) else {
            return if lines.next().is_some() { Self::Text } else { Self::Empty };
        };
        let mut words = first.split_whitespace();
        match (words.next().unwrap_or_default(), words.next()) {
            ("v6hit", Some("room")) => Self::Room,
            ("v6hit", Some("strat")) => Self::Strat,
            ("v6hit", Some("boxes")) => Self::Boxes,
            ("v6hit", Some("snapshot")) => Self::Snapshot,
            _ if first.starts_with('|') => Self::MovieInputs,
            _ if !first.starts_with('<') => Self::Text,
            _ if head.contains("<mapdata") => Self::Level,
            _ if head.contains("<save") => Self::Save,
            _ => Self::OtherXml,
        }
    }

    /// The error for meeting this kind where `wanted` belongs.
    pub fn instead_of(self, wanted: &str) -> Error {
        Error::new(format_args!("this is {self}, not {wanted}"))
    }
}

impl Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "an empty file",
            Self::Png => "a PNG image",
            Self::OtherImage(format) => return write!(f, "a {format} image"),
            Self::Zip => "a zip file",
            Self::Movie => "a libTAS movie or another gzip file",
            Self::MovieInputs => "a libTAS inputs file",
            Self::Level => "a VVVVVV level",
            Self::Save => "a VVVVVV save file",
            Self::OtherXml => "an XML or HTML file",
            Self::Room => "a v6hit room file",
            Self::Strat => "a v6hit strat file",
            Self::Boxes => "a v6hit box file",
            Self::Snapshot => "a v6hit sheet snapshot",
            Self::Text => "a text file with no `v6hit` heading",
            Self::Binary => "a binary file of an unknown kind",
        })
    }
}
