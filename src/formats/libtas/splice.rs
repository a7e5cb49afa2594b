//! Puts other inputs in the place of part of a libTAS movie, and leaves the rest of it as it is.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::formats::libtas::{self, Clip, FRAME_MILLISECONDS};
use crate::game::keys::Inputs;

/// Which lines were replaced, and by how many.
#[derive(Default)]
struct Edit {
    old: Range<usize>,
    new_lines: usize,
    /// The length of the whole movie afterwards.
    total: usize,
    /// How many of the first and the last frames that were written again are as they were, in lines.
    same_before: usize,
    same_after: usize,
}

impl Edit {
    /// Where a line stands afterwards. `Err` for one that is gone, with the nearest line of those that took its place.
    fn moved(&self, line: usize) -> Result<usize, usize> {
        let new_end = self.old.start + self.new_lines;
        if line < self.old.start + self.same_before {
            Ok(line)
        } else if line >= self.old.end - self.same_after {
            Ok((line + new_end).saturating_sub(self.old.end))
        } else {
            Err(line.min(new_end - self.same_after))
        }
    }
}

/// The lines of an `inputs` file with those of the clip, which read as `old`, replaced.
fn spliced(lines: &[u8], clip: &Clip, old: &Inputs, new: &Inputs) -> Result<(String, Edit)> {
    let text = text::decode_bytes(lines);
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| line.starts_with('|')).collect();
    let range = clip.range.indices(0, lines.len())?;
    let (old, frames) = (old.frames(), new.frames());
    let lines_per_frame = clip.lines_per_frame.unwrap_or(range.len().div_ceil(old.len().max(1)));
    let whole = |lines: &[&str]| lines.iter().flat_map(|line| [line, "\n"]).collect::<String>();
    let text = [whole(&lines[..range.start]), libtas::write_inputs(new, lines_per_frame), whole(&lines[range.end..])];
    let before = old.iter().zip(frames).take_while(|(old, new)| old == new).count();
    let after =
        old[before..].iter().rev().zip(frames[before..].iter().rev()).take_while(|(old, new)| old == new).count();
    let new_lines = frames.len() * lines_per_frame;
    let edit = Edit {
        total: lines.len() - range.len() + new_lines,
        new_lines,
        same_before: before * lines_per_frame,
        same_after: (after * lines_per_frame).min(range.len()),
        old: range,
    };
    Ok((text.concat(), edit))
}

pub(crate) fn in_inputs(lines: &[u8], clip: &Clip, new: &Inputs) -> Result<Vec<u8>> {
    let (old, _) = libtas::read_inputs(&text::decode_bytes(lines), None, clip)?;
    Ok(spliced(lines, clip, &old, new)?.0.into_bytes())
}

/// A movie's `config.ini` with its length made true. `gained` counts the game's frames.
fn resized(config: &str, edit: &Edit, gained: i64) -> String {
    const NANOSECONDS: u64 = 1_000_000_000;
    let number = |name: &str| {
        let value = config.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')?.trim().parse().ok());
        value.unwrap_or(0u64)
    };
    let length = number("length_sec").saturating_mul(NANOSECONDS).saturating_add(number("length_nsec"));
    // libTAS works out a length that is 0 for itself.
    let length = length.saturating_add_signed(gained * FRAME_MILLISECONDS as i64 * 1_000_000 * i64::from(length > 0));
    let rewrite = |line: &str| match line.split_once('=').map(|(name, _)| name) {
        Some(name @ ("frame_count" | "savestate_frame_count")) => format!("{name}={}\n", edit.total),
        Some("length_sec") => format!("length_sec={}\n", length / NANOSECONDS),
        Some("length_nsec") => format!("length_nsec={}\n", length % NANOSECONDS),
        _ => format!("{line}\n"),
    };
    config.lines().map(rewrite).collect()
}

/// An `editor.ini` whose markers and non-draw frames have moved with their lines.
fn with_marks_moved(editor: &str, edit: &Edit) -> String {
    let (mut lines, mut text) = (editor.lines().peekable(), String::new());
    while let Some(header) = lines.next() {
        text.extend([header, "\n"]);
        if !matches!(header.trim(), "[markers]" | "[nondraw_frames]") {
            continue;
        }
        // Qt writes a list as `1\frame=..` and `1\text=..` for each entry, and `size`.
        let mut entries: BTreeMap<usize, Vec<(&str, &str)>> = BTreeMap::new();
        while let Some(line) = lines.next_if(|line| !line.starts_with('[')) {
            if let Some((key, value)) = line.split_once('=')
                && let Some((Ok(number), field)) = key.split_once('\\').map(|(number, field)| (number.parse(), field))
            {
                entries.entry(number).or_default().push((field, value));
            }
        }
        let (mut count, mut next_free) = (0, 0);
        for fields in entries.values() {
            let line = fields.iter().find(|field| field.0 == "frame").and_then(|field| field.1.trim().parse().ok());
            let line = match line.map(|line: u32| edit.moved(line as usize)) {
                Some(Ok(line)) => line,
                // A marker holds the user's words, so it outlasts its line. libTAS keeps one to a line.
                Some(Err(nearest)) if header.trim() == "[markers]" => nearest,
                _ => continue,
            };
            let line = line.max(next_free);
            (count, next_free) = (count + 1, line + 1);
            for &(field, value) in fields {
                let value = if field == "frame" { &line.to_string() } else { value };
                text.push_str(&format!("{count}\\{field}={value}\n"));
            }
        }
        text.push_str(&format!("size={count}\n\n"));
    }
    text
}

pub(crate) fn in_movie(movie: &[u8], clip: &Clip, new: &Inputs) -> Result<Vec<u8>> {
    // Reading it first also holds it to the limits on size.
    let old = libtas::read_movie(movie, clip)?.0;
    let damaged = |error: std::io::Error| Error::new(format_args!("cannot repack the movie: {error}"));
    let (mut archive, mut files) = (tar::Archive::new(flate2::read::GzDecoder::new(movie)), Vec::new());
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let size = entry.size();
        let contents = crate::base::files::read_bounded(entry.by_ref(), size)?;
        files.push((entry.path().map_err(damaged)?.into_owned(), entry.header().clone(), contents));
    }
    let mut edit = Edit::default();
    for (.., contents) in files.iter_mut().filter(|(path, ..)| path.ends_with("inputs")) {
        let (text, made) = spliced(contents, clip, &old, new)?;
        (*contents, edit) = (text.into_bytes(), made);
    }
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for (path, mut header, mut contents) in files {
        if path.ends_with("config.ini") {
            let gained = i64::from(new.len()) - i64::from(old.len());
            contents = resized(&text::decode_bytes(&contents), &edit, gained).into_bytes();
        } else if path.ends_with("editor.ini") {
            contents = with_marks_moved(&text::decode_bytes(&contents), &edit).into_bytes();
        }
        header.set_size(contents.len() as u64);
        tar.append_data(&mut header, path, &contents[..]).map_err(damaged)?;
    }
    tar.into_inner().and_then(|zipped| zipped.finish()).map_err(damaged)
}
