//! Picks the reader for whatever a user calls a level.

use std::path::Path;

use crate::base::error::{InFile, Result, bail};
use crate::base::files::{Files, Place, has_extension};
use crate::base::kind::FileKind;
use crate::base::text;
use crate::base::words::list;
use crate::formats::campaign::{self, Checkout};
use crate::formats::graphics::SPRITES;
use crate::formats::{archive, custom, painted, room_file};
use crate::game::level::Level;
use crate::game::level::story::Story;
use crate::pixel::image::Image;
use crate::pixel::sheet::source::{Graphics, LevelGraphics};

impl Level {
    /// Reads the level at `path` among `files`: a `.vvvvvv` file, a level zip, a room file, a painted room or the
    /// game's source. Its graphics, and any stock sheets given later, are looked for among the same files.
    ///
    /// ```
    /// use v6hit::{Files, Level};
    ///
    /// # fn main() -> v6hit::Result<()> {
    /// let room = format!("v6hit room 1\nstart 40,177\ntiles\n{}end\n", format!("{}\n", ".".repeat(40)).repeat(30));
    /// let files = Files::in_memory([("void.room", room.into_bytes())]);
    /// assert!(Level::load(&files, "void.room")?.warnings().is_empty());
    /// assert_eq!(Level::load(&files, "other.room").unwrap_err().to_string(), "other.room: no such file or folder");
    /// # Ok(())
    /// # }
    /// ```
    pub fn load(files: &Files, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&files.at(path), &Story::default())
    }

    pub(crate) fn read(place: &Place, story: &Story) -> Result<Self> {
        let mut level = read_any(&archive::reach(place)?).in_file(place)?.with_story(story);
        (level.files, level.path) = (place.files.clone(), place.path.clone());
        let is_main_game_only =
            story.time_trial.is_some() || story.no_death_mode || story.alt_state != 0 || story.final_stretch;
        if level.source.is_none() && is_main_game_only {
            level.warn(
                "time trials and the other modes belong to the main game, and no version offers them in this level"
                    .into(),
            );
        }
        Ok(level)
    }
}

pub(crate) fn is_the_games_source(place: &Place) -> bool {
    let folder = archive::reach(place).and_then(|place| archive::as_folder(&place));
    folder.is_ok_and(|folder| folder.is_some_and(|folder| Checkout::find(&folder).is_some()))
}

fn read_any(place: &Place) -> Result<Level> {
    let Some(folder) = archive::as_folder(place)? else { return from_file(place) };
    match Checkout::find(&folder) {
        Some(checkout) => {
            let stock = Some(Graphics::of_checkout(&checkout)).filter(|stock| stock.image(SPRITES).is_some());
            Ok(Level { graphics: LevelGraphics { stock, ..Default::default() }, ..campaign::read(&checkout)? })
        }
        None if folder != *place => from_file(&level_in(place, &folder)?),
        None => bail!(
            "this folder is not a level: it is not a checkout of the game's source, which has desktop_version/src/Map.cpp"
        ),
    }
}

fn from_file(file: &Place) -> Result<Level> {
    let bytes = file.read()?;
    let custom = |level| Ok(Level { graphics: LevelGraphics::of_level(file)?, ..level });
    match FileKind::of(&bytes) {
        FileKind::Level => custom::read(&text::decode_bytes(&bytes)).and_then(custom),
        other if file.container().is_some() && has_extension(&file.path, "vvvvvv") => {
            Err(other.instead_of("a VVVVVV level"))
        }
        FileKind::Room => room_file::read(&text::decode_bytes(&bytes), file),
        FileKind::Png => painted::read_level(&Image::decode(&bytes)?, file),
        other => {
            Err(other
                .instead_of("a level (a .vvvvvv file, a level zip, a room file, a painted room or the game's source)"))
        }
    }
    .in_file(file)
}

/// The level that a zip stands for: its only one, or the one that it is named after.
fn level_in(zip: &Place, top: &Place) -> Result<Place> {
    let mut levels: Vec<Place> = top.walk()?.into_iter().filter(|file| has_extension(&file.path, "vvvvvv")).collect();
    let shares_zip_name = |level: &Place| {
        level.path.file_stem().zip(zip.path.file_stem()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    if levels.iter().any(shares_zip_name) {
        levels.retain(shares_zip_name);
    }
    match &levels[..] {
        [level] => Ok(level.clone()),
        [] if top.find(&["graphics", SPRITES]).is_some() => {
            bail!(
                "this zip holds graphics and no level. If it is the game's data.zip, give it for the sprites (--sprites); the main game's rooms are in its source"
            )
        }
        [] => bail!("this zip holds no .vvvvvv file"),
        [first, ..] => bail!(
            "this zip holds {} levels; name one as if the zip were a folder, as in `{}`. It has {}{}",
            levels.len(),
            first.full_path().display(),
            list(levels.iter().take(30).map(|level| level.path.to_string_lossy().replace('\\', "/"))),
            if levels.len() > 30 { " and more" } else { "" }
        ),
    }
}
