//! Strat files: a level, a start, inputs, and what should happen on each version. `docs/files.md` has the format.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::{InFile, Result, bail};
use crate::base::files::{Files, Place, has_extension};
use crate::base::geometry::RoomPos;
use crate::base::kind::FileKind;
use crate::base::limits;
use crate::base::text;
use crate::base::words::{name_of, unknown};
use crate::formats::archive;
use crate::formats::lines::{Document, Line, in_quotes};
use crate::game::keys::Inputs;
use crate::game::level::start::{Facing, Opening, Start};
use crate::game::level::story::{CREW, Story, TIME_TRIALS};
use crate::game::level::{MAP_SIDE, map_index};
use crate::game::outcome::Outcome;
use crate::game::target::Target;
use crate::pixel::Rounding;

const VERSION: u32 = 3;
pub(crate) const ROUNDINGS: [(&str, Rounding); 2] = [("sdl2", Rounding::Sdl2), ("sdl3", Rounding::Sdl3)];
#[rustfmt::skip]
const KEYWORDS: [&str; 42] = [
    "title", "level", "sprites", "sdl-rounding", "ignore-events", "room", "at", "flipped", "flip-mode", "facing", "velocity",
    "held", "room-age", "sad", "lit-checkpoint", "time-trial", "no-death-mode", "flag", "rescued", "collected", "alt-state",
    "final-stretch", "inputs", "expect", "on", "keep-going", "checkpoint", "new-game", "intermission", "secret-lab", "seed",
    "saved-game", "found-crewmate", "explored", "companion", "escorted", "teleport-script", "power-on", "saves", "no-cutscenes",
    "normal-sheet", "flip-sheet",
];

/// What a strat says should happen on one target.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Expectation {
    pub target: Target,
    pub outcome: Outcome,
    pub frame: Option<u32>,
    pub room: Option<RoomPos>,
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.outcome)?;
        self.frame.iter().try_for_each(|frame| write!(f, " frame {frame}"))?;
        self.room.iter().try_for_each(|room| write!(f, " room {room}"))
    }
}

/// Everything that one run needs. A command line fills in the same record.
#[derive(Debug, Clone, Default)]
pub(crate) struct Strat {
    /// What its paths lead into.
    pub files: Files,
    pub title: String,
    pub level: PathBuf,
    pub sprites: Option<PathBuf>,
    /// PNGs that replace the sheet for normal play, and the one for Flip Mode, on every target.
    pub sheets: [Option<PathBuf>; 2],
    /// The folder that a start from power-on finds.
    pub saves: Option<PathBuf>,
    pub rounding: Rounding,
    pub ignore_events: bool,
    pub keep_going: bool,
    pub start: Start,
    pub story: Story,
    pub inputs: Option<Inputs>,
    /// The targets to compare when none are asked for. Empty means all.
    pub targets: Vec<Target>,
    pub expectations: Vec<Expectation>,
}

impl Strat {
    /// Reads `path` if it is a strat file. Anything else is taken for a level, with nothing else set.
    pub fn open_or_wrap(file: &Place) -> Result<Self> {
        let is_other = archive::reach(file)? != *file || archive::is_zip(file) || file.is_folder();
        let bytes = if is_other { Vec::new() } else { file.read()? };
        match FileKind::of(&bytes) {
            FileKind::Strat => Self::parse(&text::decode_bytes(&bytes), file).in_file(file),
            other @ (FileKind::Text | FileKind::Empty) if !is_other && has_extension(&file.path, "strat") => {
                Err(other.instead_of("a strat file, which starts with `v6hit strat 1`").in_file(file))
            }
            _ => Ok(Self { files: file.files.clone(), level: file.path.clone(), ..Self::default() }),
        }
    }

    pub fn parse(text: &str, file: &Place) -> Result<Self> {
        let mut document = Document::open(text, "strat", VERSION)?;
        let mut strat = Self { files: file.files.clone(), inputs: Some(Inputs::default()), ..Self::default() };
        while let Some(mut line) = document.next_line() {
            line.parse(|line| strat.read_line(line, file))?;
        }
        if strat.level.as_os_str().is_empty() {
            bail!("the strat has no `level` line");
        }
        // Looking for a file marks it as an input, which no output may replace even if a flag overrides it.
        for path in [&strat.level].into_iter().chain(&strat.sprites).chain(strat.sheets.iter().flatten()) {
            strat.files.at(path).exists();
        }
        Ok(strat)
    }

    fn read_line(&mut self, line: &mut Line, file: &Place) -> Result<()> {
        let (start, story) = (&mut self.start, &mut self.story);
        match line.keyword()?.as_str() {
            "title" => self.title = line.text("a title")?,
            "level" => self.level = file.beside(&line.text("a path")?).path,
            "sprites" => self.sprites = Some(file.beside(&line.text("a path")?).path),
            "normal-sheet" => self.sheets[0] = Some(file.beside(&line.text("a path")?).path),
            "flip-sheet" => self.sheets[1] = Some(file.beside(&line.text("a path")?).path),
            "sdl-rounding" => self.rounding = line.choice("a build of SDL", &ROUNDINGS)?,
            "ignore-events" => self.ignore_events = true,
            "keep-going" => self.keep_going = true,
            "room" => start.room = Some(line.text("X,Y or a name")?),
            "at" => start.at = Some(line.value("X,Y")?),
            "flipped" => start.flipped = true,
            "flip-mode" => start.flip_mode = true,
            "facing" => start.facing = Some(line.value("left or right")?),
            "velocity" => start.velocity = Some(line.value("VX,VY")?),
            "held" => start.held.append_line(&line.text("inputs")?)?,
            "room-age" => start.room_age = line.number("a number of frames", 0..=limits::FRAMES)?,
            "sad" => start.sad = true,
            "lit-checkpoint" => start.checkpoint = line.number("a checkpoint's id", i32::MIN..=i32::MAX)?,
            "time-trial" => story.time_trial = Some(line.choice("a time trial", &TIME_TRIALS)?),
            "no-death-mode" => story.no_death_mode = true,
            "flag" => story.flags.extend([line.number("a flag", 0..=99)?]),
            "rescued" => story.rescued.extend([line.choice("a crewmate", &CREW)?]),
            "collected" => story.collected.extend([line.number("a trinket", 0..=99)?]),
            "alt-state" => story.alt_state = line.number("a state", 0..=2)?,
            "final-stretch" => story.final_stretch = true,
            "checkpoint" => start.at_checkpoint = Some(line.number("a checkpoint's number", 1..=u32::MAX)?),
            "new-game" => start.opening = Some(Opening::NewGame),
            "intermission" => start.opening = Some(Opening::of_intermission(line.word("1:NAME")?)?),
            "secret-lab" => start.opening = Some(Opening::SecretLab),
            "power-on" => start.opening = Some(Opening::PowerOn),
            "saves" => {
                (self.saves, start.opening) = (Some(file.beside(&line.text("a path")?).path), Some(Opening::PowerOn))
            }
            "no-cutscenes" => story.skips_cutscenes = true,
            "seed" => start.seed = line.number("a seed", 0..=u32::MAX)?,
            "saved-game" => start.is_saved_game = true,
            "found-crewmate" => story.crewmates.extend([line.number("a crewmate's number", 0..=99)?]),
            "explored" => story.explored.extend([map_index(line.value("the room's X,Y")?)]),
            "companion" => {
                story.companion = line.number("the game's number for a companion", i32::MIN..=i32::MAX)?;
                story.last_saved = line.number("the number of who was saved last", i32::MIN..=i32::MAX)?;
            }
            "escorted" => {
                story.escorted = Some(line.number("a number of rooms", -limits::COORDINATE..=limits::COORDINATE)?)
            }
            "teleport-script" => story.teleport_script = line.text("a script's name")?,
            "inputs" => self.inputs.get_or_insert_default().append_line(&line.text("inputs")?)?,
            "on" => self.targets = targets(line, file)?,
            "expect" => self.read_expectation(line, file)?,
            other => return Err(unknown("a keyword of a strat file", other, &KEYWORDS)),
        }
        Ok(())
    }

    fn read_expectation(&mut self, line: &mut Line, file: &Place) -> Result<()> {
        let (targets, outcome) = (targets(line, file)?, line.choice("an outcome", &Outcome::NAMES)?);
        let (mut frame, mut room) = (None, None);
        while !line.is_done() {
            match line.choice("a part of an expectation", &[("frame", true), ("room", false)])? {
                true => frame = Some(line.number("a frame", 0..=limits::FRAMES)?),
                false => room = Some(line.value("the room's X,Y")?),
            }
        }
        for target in targets {
            if self.expectations.len() == MOST_TARGETS || self.expectations.iter().any(|known| known.target == target) {
                bail!("{target} already has an expectation, or the strat has more than the limit of {MOST_TARGETS}");
            }
            self.expectations.push(Expectation { target, outcome, frame, room });
        }
        Ok(())
    }

    /// The strat's own choice of targets, and any others that it has expectations for.
    pub fn default_targets(&self) -> Vec<Target> {
        let mut targets = if self.targets.is_empty() { Target::all() } else { self.targets.clone() };
        for expectation in &self.expectations {
            targets.extend(Some(expectation.target.clone()).filter(|target| !targets.contains(target)));
        }
        targets
    }

    /// The same strat with every path in it rewritten.
    pub fn with_paths(&self, rewrite: impl Fn(&Path) -> PathBuf) -> Self {
        let optional = |path: &Option<PathBuf>| path.as_deref().map(&rewrite);
        Self {
            level: rewrite(&self.level),
            sprites: optional(&self.sprites),
            sheets: self.sheets.each_ref().map(optional),
            saves: optional(&self.saves),
            targets: self.targets.iter().map(|target| target.clone().with_file(&rewrite)).collect(),
            ..self.clone()
        }
    }

    /// The text of this strat when it is stored as `file`.
    pub fn to_text(&self, file: &Place) -> String {
        let Self { start, story, .. } = self;
        let path = |path: &Path| in_quotes(&file.reference_to(path));
        let flag = |is_on: bool| is_on.then(String::new);
        let settings = [
            ("title", Some(in_quotes(&self.title)).filter(|_| !self.title.is_empty())),
            ("level", Some(path(&self.level))),
            ("sprites", self.sprites.as_deref().map(path)),
            ("normal-sheet", self.sheets[0].as_deref().map(path)),
            ("flip-sheet", self.sheets[1].as_deref().map(path)),
            (
                "sdl-rounding",
                (self.rounding != Rounding::default()).then(|| name_of(&self.rounding, &ROUNDINGS).into()),
            ),
            ("ignore-events", flag(self.ignore_events)),
            ("keep-going", flag(self.keep_going)),
            (
                "room",
                start
                    .room
                    .as_ref()
                    .map(|room| if room.parse::<RoomPos>().is_ok() { room.clone() } else { in_quotes(room) }),
            ),
            ("at", start.at.map(|at| at.to_string())),
            ("flipped", flag(start.flipped)),
            ("flip-mode", flag(start.flip_mode)),
            ("facing", start.facing.map(|facing| name_of(&facing, &Facing::NAMES).into())),
            ("velocity", start.velocity.map(|velocity| format!("{},{}", velocity.x, velocity.y))),
            ("held", (start.held.len() > 0).then(|| start.held.to_string())),
            ("room-age", (start.room_age > 0).then(|| start.room_age.to_string())),
            ("sad", flag(start.sad)),
            ("lit-checkpoint", (start.checkpoint != 0).then(|| start.checkpoint.to_string())),
            ("time-trial", story.time_trial.map(|trial| name_of(&trial, &TIME_TRIALS).into())),
            ("no-death-mode", flag(story.no_death_mode)),
            ("alt-state", (story.alt_state != 0).then(|| story.alt_state.to_string())),
            ("final-stretch", flag(story.final_stretch)),
            ("checkpoint", start.at_checkpoint.map(|number| number.to_string())),
            ("new-game", flag(start.opening == Some(Opening::NewGame))),
            ("intermission", start.opening.and_then(Opening::as_intermission)),
            ("secret-lab", flag(start.opening == Some(Opening::SecretLab))),
            ("power-on", flag(start.opening == Some(Opening::PowerOn))),
            ("saves", self.saves.as_deref().map(path)),
            ("no-cutscenes", flag(story.skips_cutscenes)),
            ("seed", (start.seed != 0).then(|| start.seed.to_string())),
            ("saved-game", flag(start.is_saved_game)),
            (
                "companion",
                ((story.companion, story.last_saved) != (0, 0))
                    .then(|| format!("{} {}", story.companion, story.last_saved)),
            ),
            ("escorted", story.escorted.map(|rooms| rooms.to_string())),
            ("teleport-script", Some(in_quotes(&story.teleport_script)).filter(|_| !story.teleport_script.is_empty())),
            ("on", (!self.targets.is_empty()).then(|| spell_targets(&self.targets, file))),
        ];
        let runs: Vec<String> =
            self.inputs.iter().flat_map(Inputs::runs).map(|(keys, count)| format!("{count}{keys}")).collect();
        let lines: Vec<(&str, String)> = (settings.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))))
            .chain(story.flags.iter().map(|flag| ("flag", flag.to_string())))
            .chain(story.rescued.iter().map(|crew| ("rescued", name_of(crew, &CREW).into())))
            .chain(story.collected.iter().map(|trinket| ("collected", trinket.to_string())))
            .chain(story.crewmates.iter().map(|crewmate| ("found-crewmate", crewmate.to_string())))
            .chain(story.explored.iter().map(|room| ("explored", format!("{},{}", room % MAP_SIDE, room / MAP_SIDE))))
            .chain(runs.chunks(16).map(|runs| ("inputs", runs.join(" "))))
            .chain(self.expectations.iter().map(|expected| {
                ("expect", format!("{} {expected}", spell_targets(std::slice::from_ref(&expected.target), file)))
            }))
            .collect();
        lines.into_iter().fold(format!("v6hit strat {VERSION}\n"), |mut text, (keyword, value)| {
            writeln!(text, "{}", format!("{keyword} {value}").trim_end()).expect("writing to a string cannot fail");
            text
        })
    }
}

const MOST_TARGETS: usize = 64;

/// A list of targets. The path of a box file in one is relative to the strat, like its other paths.
fn targets(line: &mut Line, file: &Place) -> Result<Vec<Target>> {
    let list =
        if line.is_at_quote() { line.text("targets")? } else { line.word("targets, such as 2.0,2.1")?.to_owned() };
    if list.matches(',').count() >= MOST_TARGETS {
        bail!("the list has more than the limit of {MOST_TARGETS} targets");
    }
    let read = |name: &str| Ok(name.parse::<Target>()?.with_file(|path| file.beside(&path.to_string_lossy()).path));
    list.split(',').map(read).collect()
}

fn spell_targets(targets: &[Target], file: &Place) -> String {
    let names: Vec<String> = targets
        .iter()
        .map(|target| target.clone().with_file(|path| file.reference_to(path).into()).to_string())
        .collect();
    let list = names.join(",");
    if list.contains(char::is_whitespace) { in_quotes(&list) } else { list }
}

/// The strat files in a folder and the folders below it, sorted.
pub(crate) fn find_all(folder: &Place) -> Result<Vec<Place>> {
    Ok(folder.walk()?.into_iter().filter(|file| has_extension(&file.path, "strat")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::testing::repository;

    #[test]
    fn every_start_of_the_main_game_is_written_as_it_was_read() {
        let fixtures = find_all(&Files::on_disk().at(repository("tests/fixtures/version-2/main-game"))).unwrap();
        assert_eq!(fixtures.len(), 5);
        for file in fixtures {
            let sorted = |text: &str| {
                text.lines()
                    .filter(|line| !line.starts_with("v6hit strat"))
                    .map(str::to_owned)
                    .collect::<std::collections::BTreeSet<_>>()
            };
            let written = Strat::open_or_wrap(&file).unwrap().to_text(&file);
            assert_eq!(sorted(&written), sorted(&text::decode_bytes(&file.read().unwrap())), "{file}");
        }
    }
}
