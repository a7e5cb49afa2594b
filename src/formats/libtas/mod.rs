//! libTAS movies: a gzipped tar that holds `inputs`, one line for each frame drawn, and `config.ini`.

mod line;
pub(crate) mod splice;

use std::io::Read;
use std::str::FromStr;

use self::line::{KEYSYMS, LineReader};
use crate::base::error::{Error, Result, bail, quoted};
use crate::base::files;
use crate::base::{limits, text};
use crate::game::keys::{Inputs, Keys};

pub(crate) const FRAME_MILLISECONDS: u64 = 34;

/// `FIRST..LAST`, both included and either optional.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FrameRange {
    first: Option<usize>,
    last: Option<usize>,
}

impl FrameRange {
    pub fn starts_a_movie(self) -> bool {
        self.first.unwrap_or(0) == 0
    }

    /// Its place among `count` frames that are numbered from `origin`.
    pub fn indices(self, origin: usize, count: usize) -> Result<std::ops::Range<usize>> {
        if self == Self::default() {
            return Ok(0..count);
        }
        let newest = (origin + count).saturating_sub(1);
        let (first, last) = (self.first.unwrap_or(origin), self.last.unwrap_or(newest));
        if count == 0 || first < origin || first > last || last > newest {
            bail!("the range {first}..{last} is not within the file's frames, {origin}..{newest}");
        }
        Ok(first - origin..last + 1 - origin)
    }
}

impl FromStr for FrameRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let end = |part: &str| if part.is_empty() { Some(None) } else { part.parse().ok().map(Some) };
        let ends = text.split_once("..").or_else(|| text.split_once('-')).and_then(|(a, b)| end(a).zip(end(b)));
        let Some((first, last)) = ends else { bail!("expected FIRST..LAST, such as 120..300, found {}", quoted(text)) };
        Ok(Self { first, last })
    }
}

/// Which part of a file of inputs to read, and how its lines map to the game's frames.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clip {
    pub range: FrameRange,
    pub lines_per_frame: Option<usize>,
    /// The line of each group that the game reads, from 1.
    pub read_line: Option<usize>,
}

impl Clip {
    /// The chosen part of frames that are numbered from 1.
    pub fn cut<'a, T>(&self, frames: &'a [T]) -> Result<&'a [T]> {
        self.cut_from(1, frames)
    }

    fn cut_from<'a, T>(&self, origin: usize, frames: &'a [T]) -> Result<&'a [T]> {
        Ok(&frames[self.range.indices(origin, frames.len())?])
    }
}

/// Frames a second, as a fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rate(u32, u32);

impl Rate {
    fn lines_per_frame(self) -> Result<usize> {
        let (lines, per) = (FRAME_MILLISECONDS * u64::from(self.0), 1000 * u64::from(self.1));
        if lines == 0 || !lines.is_multiple_of(per) {
            bail!(
                "the movie runs at {}/{} frames a second, which does not map onto the game's 34 ms frames; record at \
                 1000/34 or 1000/17, or give --lines-per-frame if you know how they map",
                self.0,
                self.1
            );
        }
        Ok((lines / per) as usize)
    }
}

/// The first line of the annotations of a movie that we wrote from power-on, and the last if it needs the example saves.
const FROM_POWER_ON: &str = "This movie plays from power-on.";
const WITH_EXAMPLE_SAVES: &str = "v6hit plays it with --saves example:rooms/unlocked.";

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format_args!("this is not a whole libTAS movie: {error}"))
}

fn unpack<const N: usize>(bytes: &[u8], names: [&str; N]) -> Result<[Option<Vec<u8>>; N]> {
    // libTAS itself accepts old movies with stray bytes after the gzip stream, and so does this decoder.
    let unpacked = files::read_bounded(flate2::read::GzDecoder::new(bytes), 0).map_err(damaged)?;
    let mut found = [const { None }; N];
    for entry in tar::Archive::new(&unpacked[..]).entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let is_it = |name: &&str| entry.path_bytes().rsplit(|&byte| byte == b'/').next() == Some(name.as_bytes());
        if let Some(index) = names.iter().position(is_it) {
            // A sparse entry can claim any size.
            let size = entry.size();
            found[index] = Some(files::read_bounded(entry.by_ref(), size)?);
        }
    }
    Ok(found)
}

/// Whether a movie says that it plays from power-on, and that it needs the example saves.
pub(crate) fn says_of_itself(bytes: &[u8]) -> Result<[bool; 2]> {
    let [notes] = unpack(bytes, ["annotations.txt"])?;
    let notes = notes.unwrap_or_default();
    Ok([FROM_POWER_ON, WITH_EXAMPLE_SAVES].map(|line| text::decode_bytes(&notes).contains(line)))
}

pub(crate) fn read_movie(bytes: &[u8], clip: &Clip) -> Result<(Inputs, Vec<String>)> {
    let [inputs, config] = unpack(bytes, ["inputs", "config.ini"])?;
    let (Some(inputs), Some(config)) = (inputs, config) else {
        return Err(damaged("it must hold `inputs` and `config.ini`"));
    };
    let config = text::decode_bytes(&config);
    let setting = |name: &str| {
        let mut pairs = config.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let number = |name: &str| setting(name).and_then(|value| value.parse().ok());
    let rate = number("framerate_num").zip(number("framerate_den")).or(number("framerate").zip(Some(1)));
    let Some((frames, seconds)) = rate else { bail!("config.ini gives no frame rate") };
    let (inputs, mut warnings) = read_inputs(&text::decode_bytes(&inputs), Some(Rate(frames, seconds)), clip)?;
    if let Some(game) = setting("game_name").filter(|game| !game.is_empty() && !game.to_lowercase().contains("vvvvvv"))
    {
        warnings.push(format!("the movie was recorded for {}, which does not look like VVVVVV", quoted(game)));
    }
    Ok((inputs, warnings))
}

pub(crate) fn read_inputs(text: &str, rate: Option<Rate>, clip: &Clip) -> Result<(Inputs, Vec<String>)> {
    let lines = text::numbered_lines(text).map(|(number, line)| (number, line.trim()));
    // Only lines that start with a bar are frames, as in libTAS.
    let lines: Vec<_> = lines.filter(|(_, line)| line.starts_with('|')).take(2 * limits::FRAMES as usize + 1).collect();
    if lines.len() > 2 * limits::FRAMES as usize {
        bail!("the movie has more than the limit of {} lines", 2 * limits::FRAMES);
    }
    let mut reader = LineReader::new(rate);
    let group = match (clip.lines_per_frame, rate) {
        (Some(lines), _) => lines.max(1),
        (None, Some(rate)) => rate.lines_per_frame()?,
        (None, None) => {
            reader.warn(
                "a bare inputs file has no frame rate, so each line is one game frame (--lines-per-frame changes that)",
            );
            1
        }
    };
    if clip.read_line.is_some_and(|line| !(1..=group).contains(&line)) {
        bail!("--read-line must be from 1 to {group}, the number of lines to a game frame");
    }
    let mut inputs = Inputs::default();
    let chosen = clip.cut_from(0, &lines)?;
    lines[..clip.range.first.unwrap_or(0)].iter().for_each(|(_, line)| reader.pass(line));
    for lines in chosen.chunks(group) {
        let keys = lines.iter().map(|&(number, line)| reader.keys(line).map_err(|error| error.on_line(number)));
        let keys: Vec<Keys> = keys.collect::<Result<_>>()?;
        let Some(&chosen) = keys.get(clip.read_line.unwrap_or(1) - 1) else { break };
        if clip.read_line.is_none() && keys.iter().any(|&other| other != chosen) {
            let cause = format!(
                "the {group} lines of this game frame hold different keys; start --range on a frame's first line, or \
                 say with --read-line which of them the game reads"
            );
            return Err(Error::new(cause).on_line(lines[0].0));
        }
        inputs.hold(chosen, 1)?;
    }
    Ok((inputs, reader.warnings))
}

/// The lines of an `inputs` file, in the form that libTAS 1.4 writes.
pub(crate) fn write_inputs(inputs: &Inputs, lines_per_frame: usize) -> String {
    let line = |&keys: &Keys| {
        // Of each pair of flip keys, `S` picks Space or the arrow.
        let has_action = keys.has(Keys::ACTION_TOO) || !keys.has_any(Keys::UP | Keys::DOWN);
        let is_chosen = |key: Keys| {
            key.has(Keys::SPACE) == keys.has(Keys::SPACE) && (has_action || key.has_any(Keys::UP | Keys::DOWN))
        };
        let is_held = |key: Keys| keys.has(key) && (!key.has(Keys::FLIP) || is_chosen(key));
        let held = KEYSYMS.iter().filter(|(key, _)| is_held(*key)).map(|(_, bound)| format!("{:x}", bound[0]));
        let held = held.collect::<Vec<_>>().join(":");
        let controller = if keys.has(Keys::RESTART_BUTTON) { "|C10:0:0:0:0:0:..........]...." } else { "" };
        // Up to 1.4.5, libTAS reads a line without `K` as pressing every button of the mouse and the controller.
        format!("|K{held}{controller}|\n").repeat(lines_per_frame)
    };
    inputs.frames().iter().map(line).collect()
}

pub(crate) fn write_movie(inputs: &Inputs, lines_per_frame: usize) -> Result<Vec<u8>> {
    write_annotated(inputs, lines_per_frame, "")
}

/// `needs` says what the game must be, and hold, for the movie to play.
pub(crate) fn write_movie_from_power_on(
    inputs: &Inputs,
    lines_per_frame: usize,
    needs: &str,
    has_example_saves: bool,
) -> Result<Vec<u8>> {
    let saves = if has_example_saves { WITH_EXAMPLE_SAVES } else { "" };
    write_annotated(inputs, lines_per_frame, &format!("{FROM_POWER_ON}\n{needs}\n{saves}\n"))
}

fn write_annotated(inputs: &Inputs, lines_per_frame: usize, annotations: &str) -> Result<Vec<u8>> {
    let milliseconds = u64::from(inputs.len()) * FRAME_MILLISECONDS;
    let lines = inputs.frames().len() * lines_per_frame;
    let (frames, seconds) = match lines_per_frame {
        2 => (1000, FRAME_MILLISECONDS / 2),
        _ => (1000 * lines_per_frame, FRAME_MILLISECONDS),
    };
    let controllers = u8::from(inputs.frames().iter().any(|keys| keys.has(Keys::RESTART_BUTTON)));
    let config = format!(
        "[General]\nframe_count={lines}\nframerate_den={seconds}\nframerate_num={frames}\ngame_name=VVVVVV\n\
         initial_monotonic_time_sec=1\ninitial_time_sec=1\nkeyboard_support=true\nlength_nsec={}\nlength_sec={}\n\
         libtas_major_version=1\nlibtas_minor_version=4\nlibtas_patch_version=7\nmouse_support=false\n\
         nb_controllers={controllers}\nrerecord_count=0\nsavestate_frame_count={lines}\nvariable_framerate=false\n",
        milliseconds % 1000 * 1_000_000,
        milliseconds / 1000,
    );
    let inputs = write_inputs(inputs, lines_per_frame);
    pack(&[("inputs", &inputs), ("config.ini", &config), ("editor.ini", ""), ("annotations.txt", annotations)])
}

fn pack(files: &[(&str, &str)]) -> Result<Vec<u8>> {
    let failed = |error| Error::new(format_args!("cannot pack the movie: {error}"));
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
    for (name, contents) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, name, contents.as_bytes()).map_err(failed)?;
    }
    tar.into_inner().and_then(|zipped| zipped.finish()).map_err(failed)
}

#[cfg(test)]
mod tests;
