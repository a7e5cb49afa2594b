//! The game's `qsave.vvv` and `tsave.vvv`, and a custom level's save.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::error::{InFile, Result, bail, quoted};
use crate::base::files::Place;
use crate::base::geometry::{Point, RoomPos};
use crate::base::kind::Kind;
use crate::base::limits;
use crate::base::text;
use crate::formats::archive;
use crate::formats::campaign::Checkout;
use crate::formats::strat::Strat;
use crate::formats::xml;
use crate::game::level::start::{Facing, Start};
use crate::game::level::story::Story;

/// The game adds this to room numbers everywhere but in the Final Level.
pub(super) const ROOM_ORIGIN: i32 = 100;

impl Strat {
    /// Takes the start, and for the main game the story, from a save.
    pub(crate) fn start_from_save(&mut self, file: &Place) -> Result<()> {
        let (start, story) = open(file)?;
        self.start = Start { flip_mode: self.start.flip_mode, ..start };
        // A custom level's save has flags too, but they belong to its scripts.
        let folder = archive::as_folder(&self.files.at(&self.level))?;
        if folder.is_some_and(|folder| Checkout::find(&folder).is_some()) {
            self.story.flags.extend(story.flags);
            self.story.rescued.extend(story.rescued);
            self.story.collected.extend(story.collected);
            self.story.final_stretch |= story.final_stretch;
        }
        Ok(())
    }
}

pub(crate) fn open(file: &Place) -> Result<(Start, Story)> {
    let bytes = file.read()?;
    match Kind::of(&bytes) {
        Kind::Save => parse(&text::decode_bytes(&bytes)),
        other => Err(other.instead_of("a VVVVVV save file")),
    }
    .in_file(file)
}

pub(crate) fn parse(text: &str) -> Result<(Start, Story)> {
    const NUMBERS: [&str; 11] = [
        "savex",
        "savey",
        "saverx",
        "savery",
        "savegc",
        "savedir",
        "savepoint",
        "finalmode",
        "finalstretch",
        "companion",
        "supercrewmate",
    ];
    let mut numbers = FxHashMap::default();
    let mut story = Story::default();
    xml::walk(text, |_, element| {
        let (name, value) = (element.name().to_ascii_lowercase(), element.text.trim());
        let set = || -> BTreeSet<i32> {
            (0..100).zip(value.split(',')).filter(|(_, on)| on.trim() == "1").map(|(n, _)| n).collect()
        };
        match name.as_str() {
            "flags" => story.flags = set(),
            // The player is crew number 0, and always there.
            "crewstats" => story.rescued = set().into_iter().filter(|crew| (1..=5).contains(crew)).collect(),
            "collect" => story.collected = set(),
            _ if NUMBERS.contains(&name.as_str()) => {
                let Ok(number) = value.parse::<i32>() else {
                    bail!("<{name}> holds {}, not a whole number", quoted(value))
                };
                if name != "savepoint" && number.unsigned_abs() > limits::COORDINATE as u32 {
                    bail!("<{name}> is past the limit of {}", limits::COORDINATE);
                }
                numbers.insert(name, number);
            }
            _ => {}
        }
        Ok(())
    })?;
    let or_zero = |name: &str| numbers.get(name).copied().unwrap_or(0);
    let needed = |name: &str| match numbers.get(name) {
        Some(number) => Ok(*number),
        None => bail!(
            "the save has no <{name}>; a start needs qsave.vvv, tsave.vvv or a level's save, not unlock.vvv or settings.vvv"
        ),
    };
    if or_zero("companion") != 0 || or_zero("supercrewmate") != 0 {
        bail!(
            "a companion follows the player in this save, and companions are not modelled; give --room and --at to start without one"
        );
    }
    story.final_stretch = or_zero("finalstretch") != 0;
    let origin = if or_zero("finalmode") == 0 { ROOM_ORIGIN } else { 0 };
    let start = Start {
        at: Some(Point::new(needed("savex")?, needed("savey")?)),
        room: Some(RoomPos::new(needed("saverx")? - origin, needed("savery")? - origin).to_string()),
        flipped: needed("savegc")? != 0,
        facing: Some(if needed("savedir")? == 1 { Facing::Right } else { Facing::Left }),
        checkpoint: or_zero("savepoint"),
        ..Start::default()
    };
    Ok((start, story))
}
