//! The groups of flags that several commands share.

use std::path::PathBuf;

use clap::Args;

use super::console;
pub(super) use super::console::{Format, TableFormat};
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::Point;
use crate::base::words::choose;
use crate::disk::Disk;
use crate::formats::libtas::{Clip, FrameRange};
use crate::formats::strat::{ROUNDINGS, Strat};
use crate::game::keys::{Inputs, Keys};
use crate::game::level::start::{Facing, Opening, Velocity};
use crate::game::level::story::{CREW, TIME_TRIALS};
use crate::game::target::Target;
use crate::pixel::Rounding;
use crate::tools::arrival::{SIDES, arrive};
use crate::tools::survey::doors::Side;

#[derive(Debug, Args)]
pub(super) struct FormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Debug, Args)]
pub(super) struct TableFormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: TableFormat,
}

#[derive(Debug, Args)]
pub(super) struct RoundingOption {
    /// The player's build of SDL, which decides seven pairs of red and alpha: sdl2 (the default) or sdl3
    #[arg(long, value_name = "BUILD", value_parser = |text: &str| choose(text, "a build of SDL", &ROUNDINGS))]
    pub sdl_rounding: Option<Rounding>,
}

impl RoundingOption {
    pub fn get(&self) -> Rounding {
        self.sdl_rounding.unwrap_or_default()
    }
}

#[derive(Debug, Args)]
pub(super) struct TargetOptions {
    /// The versions: 2.0 to 2.4, amask, 2.4-gr2.0 for a glitchrunner mode, or ENGINE:RULE, where the rule is
    /// any-rgb, red, amask, box, grid4, boxes=FILE or probe [default: 2.0 to 2.4 and amask]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    pub on: Vec<Target>,
}

impl TargetOptions {
    pub fn or(&self, default: Vec<Target>) -> Vec<Target> {
        let mut targets = Vec::new();
        for target in if self.on.is_empty() { &default } else { &self.on } {
            targets.extend(Some(target.clone()).filter(|target| !targets.contains(target)));
        }
        targets
    }
}

#[derive(Debug, Args)]
pub(super) struct LevelOptions {
    /// A .vvvvvv file, a level zip, a room or strat file, a painted room, the game's source as a folder or
    /// a zip, or example:NAME
    #[arg(value_name = "LEVEL")]
    pub path: PathBuf,

    /// The stock sheets: a data.zip, an installed game or the game's source. Or a PNG or a plain folder, which
    /// replaces a level's own sheets too [default: an installed game's]
    #[arg(long, value_name = "PATH")]
    sprites: Option<PathBuf>,

    /// Run a strat in this level, not the one that it names
    #[arg(long, value_name = "LEVEL")]
    level: Option<PathBuf>,

    #[command(flatten)]
    rounding: RoundingOption,

    /// Play a time trial: station1, lab, tower, station2, warp or final. With no room or position, a run starts at
    /// its countdown [default: station2]
    #[arg(
        long, help_heading = STORY, value_name = "TRIAL", num_args = 0..=1, require_equals = true, default_missing_value = "station2",
        value_parser = |text: &str| choose(text, "a time trial", &TIME_TRIALS),
    )]
    time_trial: Option<i32>,

    /// Play No Death Mode
    #[arg(long, help_heading = STORY)]
    no_death_mode: bool,

    /// Play No Death Mode with its cutscenes disabled
    #[arg(long, help_heading = STORY, requires = "no_death_mode")]
    no_cutscenes: bool,

    /// Flags that are set
    #[arg(long, help_heading = STORY, value_name = "N,..", value_delimiter = ',', value_parser = clap::value_parser!(i32).range(0..100))]
    flag: Vec<i32>,

    /// Crewmates who are rescued
    #[arg(long, help_heading = STORY, value_name = "NAME,..", value_delimiter = ',', value_parser = |text: &str| choose(text, "a crewmate", &CREW))]
    rescued: Vec<i32>,

    /// Trinkets that are collected
    #[arg(long, help_heading = STORY, value_name = "N,..", value_delimiter = ',', value_parser = clap::value_parser!(i32).range(0..100))]
    collected: Vec<i32>,

    /// The late-game state of the ship and the secret lab's entrance
    #[arg(long, help_heading = STORY, value_name = "N", value_parser = clap::value_parser!(i32).range(0..3))]
    alt_state: Option<i32>,

    /// The Final Level after its terminal, where rooms no longer wrap
    #[arg(long, help_heading = STORY)]
    final_stretch: bool,
}

const STORY: &str = "Main game (the default is a fresh game)";

impl LevelOptions {
    pub fn open(&self, disk: &Disk) -> Result<Strat> {
        let mut strat = Strat::open_or_wrap(&disk.at(&self.path))?;
        self.apply(&mut strat);
        Ok(strat)
    }

    pub fn apply(&self, strat: &mut Strat) {
        strat.level = self.level.clone().unwrap_or(std::mem::take(&mut strat.level));
        strat.sprites = self.sprites.clone().or(strat.sprites.take());
        strat.rounding = self.rounding.sdl_rounding.unwrap_or(strat.rounding);
        let story = &mut strat.story;
        story.time_trial = self.time_trial.or(story.time_trial);
        story.no_death_mode |= self.no_death_mode;
        story.skips_cutscenes |= self.no_cutscenes;
        story.flags.extend(&self.flag);
        story.rescued.extend(&self.rescued);
        story.collected.extend(&self.collected);
        story.alt_state = self.alt_state.unwrap_or(story.alt_state);
        story.final_stretch |= self.final_stretch;
    }
}

#[derive(Debug, Args)]
pub(super) struct StartOptions {
    /// The room, by its coordinates from 0 or by its name
    #[arg(long, help_heading = START, value_name = "X,Y|NAME", allow_hyphen_values = true)]
    room: Option<String>,

    /// The top left corner of the player's 32x32 cell [default: the level's start point]
    #[arg(long, help_heading = START, value_name = "X,Y", allow_hyphen_values = true)]
    at: Option<Point>,

    /// Start as a player who comes into the room on this side: left, right, top or bottom
    #[arg(
        long, help_heading = START, value_name = "SIDE", value_parser = |text: &str| choose(text, "a side", &SIDES),
        conflicts_with_all = ["at", "checkpoint", "flipped", "facing", "velocity", "held", "opening", "saves"],
    )]
    from: Option<Side>,

    /// Which of the arrivals from that side, as the report lists them
    #[arg(long, help_heading = START, value_name = "N", requires = "from", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    arrival: u32,

    /// Gravity pulls up
    #[arg(long, help_heading = START)]
    flipped: bool,

    /// Flip Mode, which collides by flipsprites.png
    #[arg(long, help_heading = START)]
    flip_mode: bool,

    /// The way that the player looks
    #[arg(long, help_heading = START, value_name = "left|right")]
    facing: Option<Facing>,

    /// Join a run midway, at this velocity
    #[arg(long, help_heading = START, value_name = "VX,VY", allow_hyphen_values = true)]
    velocity: Option<Velocity>,

    /// The keys of the frames just before the start, such as 5R. They decide whether letting go is a short tap
    #[arg(long, help_heading = START, value_name = "INPUTS")]
    held: Option<Inputs>,

    /// The frames for which the room has already been running
    #[arg(long, help_heading = START, value_name = "FRAMES")]
    room_age: Option<u32>,

    /// The player is sad, and collides by cells 144 and up
    #[arg(long, help_heading = START)]
    sad: bool,

    /// Start at this checkpoint of the room, counted from 1, in place of --at
    #[arg(long, help_heading = START, value_name = "N", conflicts_with = "at", value_parser = clap::value_parser!(u32).range(1..))]
    checkpoint: Option<u32>,

    /// Start the main game from its first cutscene
    #[arg(long, help_heading = START, group = "opening")]
    new_game: bool,

    /// Start an intermission, 1 or 2, with who comes along: vitellary, vermilion, verdigris or victoria
    #[arg(long, help_heading = START, group = "opening", value_name = "1:NAME", value_parser = Opening::of_intermission)]
    intermission: Option<Opening>,

    /// Start in the Secret Lab
    #[arg(long, help_heading = START, group = "opening")]
    secret_lab: bool,

    /// Start with the program itself, on a fresh install. Frame N is then line N-1 of a libTAS movie
    #[arg(long, help_heading = START, group = "opening")]
    power_on: bool,

    /// Start from power-on with the settings, unlocks and saved games in the game's saves folder, which is only read
    #[arg(long, help_heading = START, value_name = "FOLDER", conflicts_with_all = ["new_game", "intermission", "secret_lab", "from_save"])]
    saves: Option<PathBuf>,

    /// Start the Gravitron's generator as the game does for this number [default: 0]
    #[arg(long, help_heading = START, value_name = "N")]
    seed: Option<u32>,

    /// Take the start and the progress from the game's qsave.vvv or tsave.vvv, or from a level's save
    #[arg(long, help_heading = START, value_name = "FILE")]
    from_save: Option<PathBuf>,

    /// Carry on past script boxes, trinkets and the like as if they were not there, and list them
    #[arg(long)]
    ignore_events: bool,
}

const START: &str = "Start";

impl StartOptions {
    pub fn apply(&self, strat: &mut Strat) -> Result<()> {
        if let Some(path) = &self.from_save {
            strat.start_from_save(&strat.files.at(path))?;
        }
        let start = &mut strat.start;
        start.room = self.room.clone().or(start.room.take());
        start.at = self.at.or(start.at.filter(|_| self.checkpoint.is_none()));
        start.at_checkpoint = self.checkpoint.or(start.at_checkpoint.filter(|_| self.at.is_none()));
        let powers_on = self.power_on || self.saves.is_some();
        let openings =
            [(self.new_game, Opening::NewGame), (self.secret_lab, Opening::SecretLab), (powers_on, Opening::PowerOn)];
        let opening = openings.into_iter().find(|it| it.0);
        start.opening = opening.map(|it| it.1).or(self.intermission).or(start.opening);
        start.seed = self.seed.unwrap_or(start.seed);
        start.flipped |= self.flipped;
        start.flip_mode |= self.flip_mode;
        start.facing = self.facing.or(start.facing);
        start.velocity = self.velocity.or(start.velocity);
        start.held = self.held.clone().unwrap_or(std::mem::take(&mut start.held));
        start.room_age = self.room_age.unwrap_or(start.room_age);
        start.sad |= self.sad;
        strat.saves = self.saves.clone().or(strat.saves.take()).filter(|_| start.opening == Some(Opening::PowerOn));
        strat.ignore_events |= self.ignore_events;
        if let Some(side) = self.from {
            strat.start = arrive(&strat.scenario()?, side, self.arrival).in_file(&strat.level)?;
        }
        Ok(())
    }
}

#[derive(Debug, Args)]
pub(super) struct ClipOptions {
    /// Read only these frames of the inputs. A libTAS movie counts from 0, as its editor does, and ours from 1
    #[arg(long, help_heading = MOVIES, value_name = "FIRST..LAST")]
    range: Option<FrameRange>,

    /// Lines of a movie to one game frame [default: by the movie's frame rate, or 1]
    #[arg(long, help_heading = MOVIES, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=34))]
    pub lines_per_frame: Option<u8>,

    /// Which line of each game frame the game reads, where they differ
    #[arg(long, help_heading = MOVIES, value_name = "N")]
    read_line: Option<usize>,
}

const MOVIES: &str = "libTAS movies";

impl ClipOptions {
    pub fn clip(&self) -> Clip {
        Clip {
            range: self.range.unwrap_or_default(),
            lines_per_frame: self.lines_per_frame.map(usize::from),
            read_line: self.read_line,
        }
    }

    /// As [`Self::read`], and lets a movie that is read from its first line say where the run starts.
    pub fn read_for(&self, source: &Place, strat: &mut Strat) -> Result<Inputs> {
        let inputs = self.read(source)?;
        let is_whole = self.range.is_none_or(FrameRange::starts_a_movie) && source.exists();
        if !(is_whole && strat.start_with_movie(source)?) {
            return Ok(inputs);
        }
        // libTAS gives the game no key before its first picture.
        Ok([Keys::NONE]
            .into_iter()
            .chain(inputs.frames().iter().copied().skip(1))
            .take(inputs.frames().len())
            .collect())
    }

    pub fn cut(&self, inputs: &Inputs) -> Result<Inputs> {
        Ok(self.clip().cut(inputs.frames())?.iter().copied().collect())
    }

    /// Reads a file of any kind that holds inputs, or the inputs themselves if no file has that name.
    pub fn read(&self, source: &Place) -> Result<Inputs> {
        let is_inputs = |text: &&str| {
            text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(['.', '/', '\\']) && !source.exists()
        };
        if let Some(text) = source.path.to_str().filter(is_inputs) {
            return self.cut(&text.parse().map_err(|error: Error| error.in_file("the inputs on the command line"))?);
        }
        let (inputs, warnings) = Inputs::open(source, &self.clip())?;
        warnings.iter().for_each(console::warn);
        Ok(inputs)
    }
}

/// A level, a start and inputs: what a strat file holds.
#[derive(Debug, Args)]
pub(super) struct RunOptions {
    #[command(flatten)]
    pub level: LevelOptions,

    /// A file of inputs, a libTAS movie or its inputs file, - for standard input, or the inputs themselves, such as
    /// "12R 1RF 5"
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,

    #[command(flatten)]
    start: StartOptions,

    #[command(flatten)]
    pub clip: ClipOptions,
}

impl RunOptions {
    /// The strat that the level argument and the flags add up to.
    pub fn open(&self, disk: &Disk) -> Result<Strat> {
        let mut strat = Strat::open_or_wrap(&disk.at(&self.level.path))?;
        self.apply(&mut strat).map(|()| strat)
    }

    pub fn side(&self) -> Option<Side> {
        self.start.from
    }

    pub fn has_inputs(&self) -> bool {
        self.inputs.is_some()
    }

    pub fn apply(&self, strat: &mut Strat) -> Result<()> {
        self.level.apply(strat);
        let before = (strat.start.clone(), strat.inputs.clone());
        self.start.apply(strat)?;
        strat.inputs = match &self.inputs {
            Some(source) => Some(self.clip.read_for(&strat.files.at(source), strat)?),
            None => strat.inputs.as_ref().map(|own| self.clip.cut(own)).transpose()?,
        };
        // What a strat expects holds for its own start and inputs.
        if (&before.0, &before.1) != (&strat.start, &strat.inputs) {
            strat.targets = if strat.expectations.is_empty() { strat.targets.clone() } else { strat.default_targets() };
            strat.expectations.clear();
        }
        Ok(())
    }
}

pub(super) fn needed_inputs(strat: &Strat) -> Result<&Inputs> {
    match &strat.inputs {
        Some(inputs) if inputs.len() > 0 => Ok(inputs),
        Some(_) => bail!("the inputs hold no frames"),
        None => {
            bail!("{} is a level, not a strat, so give --inputs FILE or --inputs \"12R 1RF 5\"", strat.level.display())
        }
    }
}
