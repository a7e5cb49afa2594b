//! Picks the reader for whatever a user calls a level.

use std::path::Path;

use crate::base::error::{InFile, Result, bail};
use crate::formats::files::archive::{self, Archive};
use crate::formats::files::kind::Kind;
use crate::formats::files::{self, text};
use crate::formats::graphics::Graphics;
use crate::formats::{campaign, custom, painted, room_file};
use crate::game::level::story::Story;
use crate::game::level::{Level, LevelGraphics};
use crate::pixel::image::Image;

impl Level {
    /// Reads a `.vvvvvv` file, a level zip, a room file, a painted room or a checkout of the game's source.
    /// The main game is built as a fresh game.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), &Story::default())
    }

    pub(crate) fn open_with(path: &Path, story: &Story) -> Result<Self> {
        let mut level = if files::is_folder(path) {
            campaign::read(path, story)
        } else if archive::is_zip(path) {
            from_zip(path)
        } else {
            from_file(path)
        }
        .in_file(path)?;
        level.path = path.to_path_buf();
        if level.source.is_none() && *story != Story::default() {
            level.warn("story settings build the main game's rooms, so they change nothing in this level".into());
        }
        Ok(level)
    }
}

fn from_file(path: &Path) -> Result<Level> {
    let bytes = files::read(path)?;
    match Kind::of(&bytes) {
        Kind::Level => {
            let mut level = custom::read(&text::decode_bytes(&bytes))?;
            let name = path.file_stem().and_then(|stem| stem.to_str());
            let assets = path.parent().zip(name).and_then(|(folder, name)| files::find(folder, &[name, "graphics"]));
            level.graphics =
                assets.map_or(LevelGraphics::None, |folder| LevelGraphics::PerLevel(Graphics::Folder(folder)));
            Ok(level)
        }
        Kind::Room => room_file::read(&text::decode_bytes(&bytes), path),
        Kind::Png => painted::read_level(&Image::decode(&bytes)?, path),
        other => {
            Err(other
                .instead_of("a level (a .vvvvvv file, a level zip, a room file, a painted room or the game's source)"))
        }
    }
}

fn from_zip(path: &Path) -> Result<Level> {
    let mut zip = Archive::open(path)?;
    let mut names: Vec<String> =
        zip.names().filter(|name| files::has_extension(Path::new(name), "vvvvvv")).map(str::to_owned).collect();
    let shares_zip_name = |name: &String| {
        Path::new(name).file_stem().zip(path.file_stem()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    if names.iter().any(shares_zip_name) {
        names.retain(shares_zip_name);
    }
    let name = match &names[..] {
        [name] => name,
        [] if zip.find("graphics/sprites.png").is_some() => {
            bail!(
                "this zip holds graphics and no level. If it is the game's data.zip, give it as --sprites; the main game's rooms are in its source"
            )
        }
        [] => bail!("this zip holds no .vvvvvv file"),
        _ => bail!(
            "this zip holds {} levels, such as {} and {}; unpack it and name one",
            names.len(),
            names[0],
            names[1]
        ),
    };
    let label = zip.label(name);
    let bytes = zip.read(name)?;
    let mut level = match Kind::of(&bytes) {
        Kind::Level => custom::read(&text::decode_bytes(&bytes)),
        other => Err(other.instead_of("a VVVVVV level")),
    }
    .in_file(label)?;
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    let holds_graphics = |folder: &String| {
        let graphics = format!("{folder}graphics/").to_lowercase();
        zip.names().any(|name| name.to_lowercase().starts_with(&graphics))
    };
    // The second form is a level and its folder of assets, zipped together.
    let assets =
        [folder.to_owned(), format!("{}/", &name[..name.len() - ".vvvvvv".len()])].into_iter().find(holds_graphics);
    if assets.as_ref().is_some_and(|assets| !assets.is_empty()) {
        level.warn("the level's graphics lie in a folder inside the zip; the game finds them only once it is unpacked or repacked".into());
    }
    level.graphics =
        assets.map_or(LevelGraphics::None, |assets| LevelGraphics::PerLevel(Graphics::Zip(path.to_path_buf(), assets)));
    Ok(level)
}
