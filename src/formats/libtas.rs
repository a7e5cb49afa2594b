//! libTAS movies: a gzipped tar that holds `inputs`, one line for each frame drawn, and `config.ini`.

use std::io::Read;
use std::str::FromStr;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::files;
use crate::base::text;
use crate::game::keys::{Inputs, Keys};

pub(crate) const FRAME_MILLISECONDS: u64 = 34;

/// The X11 keysyms that the game binds. The first for each key is the one that we write.
const KEYSYMS: [(Keys, &[u32]); 4] = [
    (Keys::LEFT, &[0xff51, b'a' as u32]),
    (Keys::RIGHT, &[0xff53, b'd' as u32]),
    (Keys::FLIP, &[b'v' as u32, b'z' as u32, b' ' as u32, 0xff52, 0xff54, b'w' as u32, b's' as u32]),
    (Keys::KILL, &[b'r' as u32]),
];
/// Return, the keypad's Enter, and Escape.
const MENU_KEYSYMS: [u32; 3] = [0xff0d, 0xff8d, 0xff1b];
const INTERACT_KEYSYM: u32 = b'e' as u32;
/// The game's default controller bindings, by libTAS's letters.
const BUTTONS: [(char, Keys); 4] = [('l', Keys::LEFT), ('r', Keys::RIGHT), ('A', Keys::FLIP), (']', Keys::KILL)];
/// A stick inside the first is at rest at every sensitivity setting, and one past the second is pushed.
const STICK_THRESHOLDS: (u32, u32) = (2_000, 28_000);

/// `FIRST..LAST`, both included and either optional.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FrameRange {
    first: Option<usize>,
    last: Option<usize>,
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
        if self.range == FrameRange::default() {
            return Ok(frames);
        }
        let newest = (origin + frames.len()).saturating_sub(1);
        let (first, last) = (self.range.first.unwrap_or(origin), self.range.last.unwrap_or(newest));
        if frames.is_empty() || first < origin || first > last || last > newest {
            bail!("the range {first}..{last} is not within the file's frames, {origin}..{newest}");
        }
        Ok(&frames[first - origin..=last - origin])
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

pub(crate) fn read_movie(bytes: &[u8], clip: &Clip) -> Result<(Inputs, Vec<String>)> {
    let damaged = |error| Error::new(format_args!("this is not a whole libTAS movie: {error}"));
    // libTAS itself accepts old movies with stray bytes after the gzip stream, and so does this decoder.
    let unpacked =
        files::read_bounded(flate2::read::GzDecoder::new(bytes), 0).map_err(|error| damaged(error.to_string()))?;
    let (mut inputs, mut config) = (None, None);
    for entry in tar::Archive::new(&unpacked[..]).entries().map_err(|error| damaged(error.to_string()))? {
        let mut entry = entry.map_err(|error| damaged(error.to_string()))?;
        let slot = match entry.path_bytes().rsplit(|&byte| byte == b'/').next() {
            Some(b"inputs") => &mut inputs,
            Some(b"config.ini") => &mut config,
            _ => continue,
        };
        // A sparse entry can claim any size.
        let size = entry.size();
        *slot = Some(files::read_bounded(entry.by_ref(), size)?);
    }
    let (Some(inputs), Some(config)) = (inputs, config) else {
        return Err(damaged("it must hold `inputs` and `config.ini`".into()));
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
    let lines: Vec<_> =
        lines.filter(|(_, line)| line.starts_with('|')).take(2 * crate::base::limits::FRAMES as usize + 1).collect();
    if lines.len() > 2 * crate::base::limits::FRAMES as usize {
        bail!("the movie has more than the limit of {} lines", 2 * crate::base::limits::FRAMES);
    }
    let mut reader = LineReader { rate, warnings: Vec::new() };
    let group = match (clip.lines_per_frame, rate) {
        (Some(lines), _) => lines.max(1),
        (None, Some(rate)) => rate.lines_per_frame()?,
        (None, None) => {
            reader.warn(
                "a bare inputs file has no frame rate, so each line is one game frame; --lines-per-frame changes that",
            );
            1
        }
    };
    if clip.read_line.is_some_and(|line| !(1..=group).contains(&line)) {
        bail!("--read-line must be from 1 to {group}, the number of lines to a game frame");
    }
    let mut inputs = Inputs::default();
    for lines in clip.cut_from(0, &lines)?.chunks(group) {
        let mut keys = lines.iter().map(|&(number, line)| reader.keys(line).map_err(|error| error.on_line(number)));
        let Some(chosen) = keys.nth(clip.read_line.unwrap_or(1) - 1).transpose()? else { break };
        if clip.read_line.is_none()
            && keys.try_fold(false, |differs, other| other.map(|other| differs || other != chosen))?
        {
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

struct LineReader {
    rate: Option<Rate>,
    warnings: Vec<String>,
}

impl LineReader {
    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    fn keys(&mut self, line: &str) -> Result<Keys> {
        let mut keys = Keys::NONE;
        let mut pressed_by_events = Vec::new();
        for (index, section) in line[1..].split('|').enumerate().filter(|(_, section)| !section.is_empty()) {
            let colons = section.matches(':').count();
            let (tag, body) = section.split_at_checked(1).unwrap_or(("", section));
            // Up to 1.3.5 sections have no tag: keyboard first, and the others known by their shape.
            keys = keys
                | match tag {
                    "K" => self.keyboard(body)?,
                    "E" => event(body, &mut pressed_by_events).map(|()| Keys::NONE)?,
                    "M" | "D" => Keys::NONE,
                    "C" => self.controller(body.get(1..).unwrap_or_default())?,
                    "F" => flags(body)?,
                    "T" => self.rate_change(body)?,
                    _ if colons == 6 && section.len() - section.rfind(':').unwrap_or(0) == 16 => {
                        self.controller(section)?
                    }
                    _ if colons >= 2 && (section.contains('.') || index > 0) => Keys::NONE,
                    _ if index == 0 => self.keyboard(section)?,
                    _ if colons == 1 => self.rate_change(section)?,
                    _ => flags(section)?,
                };
        }
        pressed_by_events.into_iter().try_fold(keys, |keys, keysym| Ok(keys | self.key(keysym)?))
    }

    fn keyboard(&mut self, keysyms: &str) -> Result<Keys> {
        keysyms.split(':').filter(|keysym| !keysym.is_empty()).try_fold(Keys::NONE, |keys, keysym| {
            let Ok(keysym) = u32::from_str_radix(keysym, 16) else { bail!("{} is not a key code", quoted(keysym)) };
            Ok(keys | self.key(keysym)?)
        })
    }

    fn key(&mut self, keysym: u32) -> Result<Keys> {
        let keysym = u8::try_from(keysym).map_or(keysym, |letter| letter.to_ascii_lowercase().into());
        if MENU_KEYSYMS.contains(&keysym) {
            bail!("Enter or Escape is pressed, and menus and terminals are not modelled; choose a --range without it");
        }
        if keysym == INTERACT_KEYSYM {
            self.warn("the movie presses E, which can use a terminal from 2.3 on; that is not modelled");
        }
        Ok(KEYSYMS.iter().find(|(_, bound)| bound.contains(&keysym)).map_or(Keys::NONE, |(key, _)| *key))
    }

    fn controller(&mut self, section: &str) -> Result<Keys> {
        let stick = section.split(':').next().and_then(|axis| axis.parse::<i32>().ok());
        let Some((stick, (_, buttons))) = stick.zip(section.rsplit_once(':')) else {
            bail!("{} is not a controller's state", quoted(section));
        };
        if buttons.contains(['Y', 'B']) {
            bail!("the map or pause button is pressed, and menus are not modelled; choose a --range without it");
        }
        let mut keys =
            BUTTONS.iter().filter(|(letter, _)| buttons.contains(*letter)).fold(Keys::NONE, |all, (_, key)| all | *key);
        if stick.unsigned_abs() > STICK_THRESHOLDS.1 {
            keys = keys | if stick < 0 { Keys::LEFT } else { Keys::RIGHT };
        } else if stick.unsigned_abs() > STICK_THRESHOLDS.0 {
            bail!("the stick is at {stick}, so whether it steers depends on the game's sensitivity setting");
        }
        if keys != Keys::NONE {
            self.warn("the movie uses a controller; the game's default button bindings are assumed");
        }
        Ok(keys)
    }

    fn rate_change(&self, section: &str) -> Result<Keys> {
        let rate = section.split_once(':').and_then(|(a, b)| Some(Rate(a.parse().ok()?, b.parse().ok()?)));
        if rate.is_none() || rate != self.rate {
            bail!("the frame rate changes to {} here, and only a steady rate maps onto game frames", quoted(section));
        }
        Ok(Keys::NONE)
    }
}

/// `TYPE:WHICH:VALUE`. libTAS applies a line's events in order to a blank state; type 0 is the keyboard.
fn event(section: &str, pressed: &mut Vec<u32>) -> Result<()> {
    let numbers: Vec<Option<i64>> = section.split(':').take(4).map(|number| number.parse().ok()).collect();
    match numbers[..] {
        [Some(0), Some(keysym), Some(value)] if pressed.len() < 64 => {
            pressed.retain(|&held| held != keysym as u32);
            pressed.extend((value != 0).then_some(keysym as u32));
        }
        [Some(1..=5), Some(_), Some(_)] => {}
        _ => bail!("{} is not a keyboard or mouse event", quoted(section)),
    }
    Ok(())
}

fn flags(section: &str) -> Result<Keys> {
    match section.chars().find(|flag| !"1234ILUO".contains(*flag)) {
        None => Ok(Keys::NONE),
        Some('R' | 'F') => {
            bail!("the game restarts or loses focus here, which is not modelled; choose a --range without it")
        }
        Some(_) => bail!("{} is not part of a libTAS line", quoted(section)),
    }
}

/// The lines of an `inputs` file, in the form that libTAS 1.4 writes.
pub(crate) fn write_inputs(inputs: &Inputs, lines_per_frame: usize) -> String {
    let line = |&keys: &Keys| {
        let held = KEYSYMS.iter().filter(|(key, _)| keys.has(*key)).map(|(_, bound)| format!("{:x}", bound[0]));
        let held = held.collect::<Vec<_>>().join(":");
        if held.is_empty() { "|\n".to_owned() } else { format!("|K{held}|\n") }.repeat(lines_per_frame)
    };
    inputs.frames().iter().map(line).collect()
}

pub(crate) fn write_movie(inputs: &Inputs, lines_per_frame: usize) -> Result<Vec<u8>> {
    let milliseconds = u64::from(inputs.len()) * FRAME_MILLISECONDS;
    let lines = inputs.frames().len() * lines_per_frame;
    let (frames, seconds) = match lines_per_frame {
        2 => (1000, FRAME_MILLISECONDS / 2),
        _ => (1000 * lines_per_frame, FRAME_MILLISECONDS),
    };
    let config = format!(
        "[General]\nframe_count={lines}\nframerate_den={seconds}\nframerate_num={frames}\ngame_name=VVVVVV\n\
         initial_monotonic_time_sec=1\ninitial_time_sec=1\nlength_nsec={}\nlength_sec={}\nlibtas_major_version=1\n\
         libtas_minor_version=4\nlibtas_patch_version=7\nmouse_support=false\nnb_controllers=0\nrerecord_count=0\n\
         savestate_frame_count={lines}\nvariable_framerate=false\n",
        milliseconds % 1000 * 1_000_000,
        milliseconds / 1000,
    );
    let pack = || {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
        let entries = [
            ("inputs", &*write_inputs(inputs, lines_per_frame)),
            ("config.ini", &config),
            ("editor.ini", ""),
            ("annotations.txt", ""),
        ];
        for (name, contents) in entries {
            let mut header = tar::Header::new_gnu();
            header.set_size(contents.len() as u64);
            header.set_mode(0o644);
            tar.append_data(&mut header, name, contents.as_bytes())?;
        }
        tar.into_inner()?.finish()
    };
    pack().map_err(|error| Error::new(format_args!("cannot pack the movie: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, rate: Rate, clip: Clip) -> Result<String> {
        read_inputs(text, Some(rate), &clip).map(|(inputs, _)| inputs.to_string())
    }

    fn read_plain(text: &str) -> Result<String> {
        read(text, Rate(1000, 34), Clip::default())
    }

    #[test]
    fn both_line_forms_and_every_bound_key_are_read() {
        let lines = [
            ("|Kff51|", "1L"),
            ("|K61:64|M10:20:A:.....:0|", "1LR"),
            ("|ff53:20|0:0:.....|", "1RF"),
            ("|61:64:76|0:0:12345|", "1LRF"),
            ("||5:5:.....|", "1"),
            ("|", "1"),
            ("|K|", "1"),
            ("|K72|", "1K"),
            ("|Kffe1:41|", "1L"),
            ("|E0:65361:1|E0:118:1|E0:118:0|", "1L"),
            ("|C132767:0:0:0:0:0:A..............|", "1RF"),
            ("||0:0:0:0:0:0:.............l.|", "1L"),
        ];
        for (line, expected) in lines {
            assert_eq!(read_plain(line).unwrap(), expected, "{line}");
        }
        for flip in ["7a", "20", "76", "ff52", "ff54", "77", "73"] {
            assert_eq!(read_plain(&format!("|K{flip}|")).unwrap(), "1F");
        }
    }

    #[test]
    fn what_is_not_modelled_is_named_with_its_line() {
        for (line, cause) in
            [("|Kff0d|", "Enter"), ("|FR|", "restarts"), ("|T60:1|", "rate changes"), ("|Kxyz|", "key code")]
        {
            let error = read_plain(&format!("|\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn two_lines_a_frame_must_agree_or_be_chosen() {
        let (text, double) = ("|\n|Kff51|\n|Kff51|\n|Kff53|\n|Kff53|\n", Rate(1000, 17));
        assert!(read(text, double, Clip::default()).unwrap_err().to_string().contains("different keys"));
        assert_eq!(read(text, double, Clip { range: "1..".parse().unwrap(), ..Clip::default() }).unwrap(), "1L 1R");
        assert_eq!(read(text, double, Clip { read_line: Some(2), ..Clip::default() }).unwrap(), "1L 1R");
    }

    #[test]
    fn a_rate_that_does_not_map_is_refused() {
        for rate in [Rate(30, 1), Rate(60, 1), Rate(0, 1), Rate(1, 0)] {
            assert!(read("|", rate, Clip::default()).unwrap_err().to_string().contains("does not map"));
        }
    }

    #[test]
    fn written_movies_read_back() {
        let inputs: Inputs = "3R 1LRF 2 1K".parse().unwrap();
        for lines in [1, 2] {
            let (read, warnings) = read_movie(&write_movie(&inputs, lines).unwrap(), &Clip::default()).unwrap();
            assert_eq!((read, warnings), (inputs.clone(), Vec::new()));
        }
    }
}
