//! Puts other inputs in the place of part of a libTAS movie, and leaves the rest of it as it is.

use std::io::Read;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::formats::libtas::{self, Clip, FRAME_MILLISECONDS};
use crate::game::keys::Inputs;

/// The lines of an `inputs` file with those of the clip's `old_frames` replaced, and the number that it has lost.
fn spliced(lines: &[u8], clip: &Clip, old_frames: usize, new: &Inputs) -> Result<(String, usize)> {
    let text = text::decode_bytes(lines);
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| line.starts_with('|')).collect();
    let range = clip.range.indices(0, lines.len())?;
    let lines_per_frame = clip.lines_per_frame.unwrap_or(range.len().div_ceil(old_frames.max(1)));
    let whole = |lines: &[&str]| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>();
    let text = [whole(&lines[..range.start]), libtas::write_inputs(new, lines_per_frame), whole(&lines[range.end..])];
    Ok((text.concat(), range.len().saturating_sub(new.frames().len() * lines_per_frame)))
}

pub(crate) fn in_inputs(lines: &[u8], clip: &Clip, new: &Inputs) -> Result<Vec<u8>> {
    let (old, _) = libtas::read_inputs(&text::decode_bytes(lines), None, clip)?;
    Ok(spliced(lines, clip, old.frames().len(), new)?.0.into_bytes())
}

/// A movie's `config.ini` with its length cut.
fn shortened(config: &str, lines: usize, frames: usize) -> String {
    let number = |name: &str| {
        config.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')?.trim().parse::<u64>().ok())
    };
    let length = number("length_sec")
        .unwrap_or(0)
        .saturating_mul(1_000_000_000)
        .saturating_add(number("length_nsec").unwrap_or(0));
    let length = length.saturating_sub(frames as u64 * FRAME_MILLISECONDS * 1_000_000);
    let rewrite = |line: &str| match line.split_once('=').map(|(name, _)| name) {
        Some(name @ ("frame_count" | "savestate_frame_count")) => {
            format!("{name}={}\n", number(name).unwrap_or(0).saturating_sub(lines as u64))
        }
        Some("length_sec") => format!("length_sec={}\n", length / 1_000_000_000),
        Some("length_nsec") => format!("length_nsec={}\n", length % 1_000_000_000),
        _ => format!("{line}\n"),
    };
    config.lines().map(rewrite).collect()
}

pub(crate) fn in_movie(movie: &[u8], clip: &Clip, new: &Inputs) -> Result<Vec<u8>> {
    // Reading it first also holds it to the limits on size.
    let old_frames = libtas::read_movie(movie, clip)?.0.frames().len();
    let damaged = |error: std::io::Error| Error::new(format_args!("cannot repack the movie: {error}"));
    let (mut archive, mut files) = (tar::Archive::new(flate2::read::GzDecoder::new(movie)), Vec::new());
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let size = entry.size();
        let contents = crate::base::files::read_bounded(entry.by_ref(), size)?;
        files.push((entry.path().map_err(damaged)?.into_owned(), entry.header().clone(), contents));
    }
    let mut lost = 0;
    for (.., contents) in files.iter_mut().filter(|(path, ..)| path.ends_with("inputs")) {
        let (text, lines) = spliced(contents, clip, old_frames, new)?;
        (*contents, lost) = (text.into_bytes(), lines);
    }
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for (path, mut header, mut contents) in files {
        if path.ends_with("config.ini") {
            contents = shortened(&text::decode_bytes(&contents), lost, old_frames.saturating_sub(new.frames().len()))
                .into_bytes();
        }
        header.set_size(contents.len() as u64);
        tar.append_data(&mut header, path, &contents[..]).map_err(damaged)?;
    }
    tar.into_inner().and_then(|zipped| zipped.finish()).map_err(damaged)
}
