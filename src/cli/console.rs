//! Standard output and standard error. Results go to the first, and all else to the second.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::disk::Disk;
use crate::pixel::image::Image;
use crate::reports::terminal::{BAD, Terminal, UNSURE};
use crate::tools::scenario::Provenance;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

/// For results that are one table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum TableFormat {
    #[default]
    Text,
    Csv,
    Json,
}

/// Writes to standard output, which drops colour for a pipe or under `NO_COLOR`. A reader who has stopped
/// reading is no error.
pub(super) fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if !is_closed_pipe(&error) => Err(Error::new(error).in_file("standard output")),
        _ => Ok(()),
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED))
}

pub(super) fn print(text: &str) -> Result<()> {
    stream(|out| out.write_all(text.as_bytes()))
}

pub(super) fn json(result: &impl Serialize) -> Result<()> {
    stream(|out| serde_json::to_writer(&mut *out, result).map_err(io::Error::from).and_then(|()| writeln!(out)))
}

pub(super) fn show<T: Serialize>(format: Format, result: &T, text: impl FnOnce(&T) -> Terminal) -> Result<()> {
    match format {
        Format::Text => print(&text(result).into_string()),
        Format::Json => json(result),
    }
}

pub(super) fn show_table<T: Serialize>(
    format: TableFormat,
    result: &T,
    text: impl FnOnce(&T) -> Terminal,
    csv: impl FnOnce(&T) -> String,
) -> Result<()> {
    match format {
        TableFormat::Text => show(Format::Text, result, text),
        TableFormat::Json => json(result),
        TableFormat::Csv => print(&csv(result)),
    }
}

pub(super) fn aside(text: Terminal) {
    // There is nowhere left to report a failure to write here.
    let _ = anstream::stderr().write_all(text.into_string().as_bytes());
}

fn labelled(label: impl Display, message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{label}{}", printable(&message.to_string()));
}

pub(super) fn tell(message: impl Display) {
    labelled("", message);
}

pub(super) fn warn(message: impl Display) {
    labelled(format_args!("{UNSURE}warning{UNSURE:#}: "), message);
}

pub(super) fn fail(error: &Error) {
    labelled(format_args!("{BAD}error{BAD:#}: "), error);
}

pub(super) fn warn_of(provenance: &Provenance) {
    provenance.warnings.iter().for_each(warn);
}

/// For a format with no room for where its facts came from.
pub(super) fn provenance_aside(provenance: &Provenance) {
    let mut text = Terminal::default();
    text.provenance(provenance);
    text.notes(provenance);
    aside(text);
}

pub(super) fn write(disk: &Disk, path: &Path, bytes: &[u8]) -> Result<()> {
    disk.write(path, bytes).map(|()| wrote(path))
}

pub(super) fn write_png(disk: &Disk, path: &Path, image: &Image) -> Result<()> {
    write(disk, path, &image.encode()?)
}

pub(super) fn wrote(path: &Path) {
    tell(format_args!("Wrote {}", path.display()));
}
