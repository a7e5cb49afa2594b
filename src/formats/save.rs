//! The game's `qsave.vvv` and `tsave.vvv`, and a custom level's save.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::error::{InFile, Result, bail, quoted};
use crate::base::files::Place;
use crate::base::geometry::{Point, RoomPos};
use crate::base::kind::FileKind;
use crate::base::limits;
use crate::base::text;
use crate::formats::strat::Strat;
use crate::formats::xml;
use crate::game::level::RAW_ORIGIN;
use crate::game::level::install::Save;
use crate::game::level::start::{Spawn, Start};
use crate::game::level::story::Story;

impl Strat {
    /// Takes the start and the progress from a save.
    pub(crate) fn start_from_save(&mut self, file: &Place) -> Result<()> {
        let save = open(file)?;
        let Spawn { room, at, flipped, facing, .. } = Spawn::of_save(&save);
        self.start = Start {
            room: Some(room.to_string()),
            at: Some(at),
            flipped,
            facing: Some(facing),
            checkpoint: save.checkpoint,
            is_saved_game: true,
            flip_mode: self.start.flip_mode,
            seed: self.start.seed,
            ..Start::default()
        };
        self.story.load(save.story);
        Ok(())
    }
}

pub(crate) fn open(file: &Place) -> Result<Save> {
    let bytes = file.read()?;
    match FileKind::of(&bytes) {
        FileKind::Save => parse(&text::decode_bytes(&bytes)),
        other => Err(other.instead_of("a VVVVVV save file")),
    }
    .in_file(file)
}

pub(crate) fn parse(text: &str) -> Result<Save> {
    const NUMBERS: [&str; 13] = [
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
        "scmprogress",
        "lastsaved",
    ];
    let mut numbers = FxHashMap::default();
    let mut story = Story::default();
    xml::walk(text, |_, element| {
        let (name, value) = (element.name().to_ascii_lowercase(), element.text.trim());
        let set = || -> BTreeSet<i32> {
            (0..400).zip(value.split(',')).filter(|(_, on)| on.trim() == "1").map(|(n, _)| n).collect()
        };
        let slots = || set().range(..100).copied().collect();
        match name.as_str() {
            "flags" => story.flags = slots(),
            // The player is crew number 0, and always there.
            "crewstats" => story.rescued = set().into_iter().filter(|crew| (1..=5).contains(crew)).collect(),
            "collect" => story.collected = slots(),
            "customcollect" => story.crewmates = slots(),
            "worldmap" => story.explored = set(),
            "teleportscript" => story.teleport_script = value.into(),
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
    (story.companion, story.last_saved) = (or_zero("companion"), or_zero("lastsaved"));
    story.escorted = (or_zero("supercrewmate") != 0).then(|| or_zero("scmprogress"));
    story.final_stretch = or_zero("finalstretch") != 0;
    let origin = if or_zero("finalmode") == 0 { RAW_ORIGIN } else { 0 };
    Ok(Save {
        at: Point::new(needed("savex")?, needed("savey")?),
        room: RoomPos::new(needed("saverx")? - origin, needed("savery")? - origin),
        flipped: needed("savegc")? != 0,
        faces_right: needed("savedir")? == 1,
        checkpoint: or_zero("savepoint"),
        in_final_level: origin == 0,
        story,
    })
}
