//! Our own room file: a tile grid and named things, as a person types them. `docs/files.md` has the format.

mod scripts;
mod things;
mod write;

#[cfg(any(feature = "cli", test))]
pub(crate) use write::write;

use self::things::Numbering;
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::RoomPos;
use crate::base::limits;
use crate::base::words::unknown;
use crate::formats::lines::{Document, Line};
use crate::formats::painted::{self, PAINTS, Palette};
use crate::game::level::Level;
use crate::game::level::room::{Blocks, COLUMNS, Fact, OnEntry, ROWS, Room, Tile, Tileset};
use crate::game::level::script::Script;
use crate::game::level::start::Spawn;
use crate::game::level::thing::Thing;
use crate::pixel::collide::probe::ColourClass;
use crate::pixel::image::Image;
use crate::pixel::sheet::source::Graphics;

const VERSION: u32 = 2;

/// Where two characters mean one tile, the first is the one that we write.
const TILE_CHARACTERS: [(char, Tile); 12] = [
    ('.', Tile::Empty),
    ('#', Tile::Wall),
    ('^', Tile::FloorSpike),
    ('v', Tile::CeilingSpike),
    ('V', Tile::CeilingSpike),
    ('<', Tile::SideSpike),
    ('>', Tile::SideSpike),
    ('%', Tile::Crumbling),
    ('_', Tile::OneWay(Blocks::Down)),
    ('~', Tile::OneWay(Blocks::Up)),
    ('[', Tile::OneWay(Blocks::Right)),
    (']', Tile::OneWay(Blocks::Left)),
];
const TILESETS: [(&str, Tileset); 3] =
    [("station", Tileset::Station), ("outside", Tileset::Outside), ("tower", Tileset::Tower)];
const WRAPS: [(&str, (bool, bool)); 4] =
    [("none", (false, false)), ("horizontal", (true, false)), ("vertical", (false, true)), ("both", (true, true))];
const ELEPHANT: [(&str, bool); 2] = [("near", true), ("away", false)];
const MODES: [&str; 5] = ["main-game", "time-trial", "no-death-mode", "final-stretch", "custom-level"];
#[rustfmt::skip]
const KEYWORDS: [&str; 21] = [
    "title", "source", "sprites", "level-sprites", "map", "mode", "crewmates", "script", "internal-script", "room", "start",
    "tiles", "paint", "colour", "art", "tileset", "wrap", "elephant", "unmodelled", "enemy-type", "when",
];
/// The most `when` lines in a room. An exported room needs 16.
const MOST_VARIANTS: usize = 16;

/// The things that a room has when the engine and the progress are as its `when` line says.
struct Variant {
    when: Vec<(Fact, i32)>,
    things: Vec<Thing>,
}

struct Reader<'a> {
    document: Document<'a>,
    file: &'a Place,
    level: Level,
    /// The room that lines now describe. A file of one room need not open it.
    room: Option<Room>,
    variants: Vec<Variant>,
    palette: Palette,
    things: usize,
    numbering: Numbering,
    /// What a `crewmates` line says, in a file that holds only part of its level.
    crewmates: Option<u32>,
    scripts: Vec<Script>,
    script_lines: usize,
}

pub(crate) fn read(text: &str, file: &Place) -> Result<Level> {
    let mut reader = Reader {
        document: Document::open(text, "room", VERSION)?,
        file,
        level: Level::default(),
        room: None,
        variants: Vec::new(),
        palette: Palette::default(),
        things: 0,
        numbering: Numbering::default(),
        crewmates: None,
        scripts: Vec::new(),
        script_lines: 0,
    };
    while let Some(mut line) = reader.document.next_line() {
        line.parse(|line| reader.read_line(line))?;
    }
    if reader.room.is_none() {
        bail!("the file has no room: add `tiles` and a grid");
    }
    reader.close_room();
    reader.level.crewmates = reader.crewmates.unwrap_or(reader.numbering.crewmates as u32);
    reader.level.set_scripts(reader.scripts);
    Ok(reader.level)
}

impl Reader<'_> {
    fn room(&mut self) -> &mut Room {
        self.room.get_or_insert_with(|| Room::empty(RoomPos::default()))
    }

    fn file(&self, line: &mut Line) -> Result<Place> {
        Ok(self.file.beside(&line.text("a path")?))
    }

    fn read_line(&mut self, line: &mut Line) -> Result<()> {
        match line.keyword()?.as_str() {
            "title" => self.level.title = line.text("a title")?,
            "source" => self.level.source = Some(line.text("where the rooms came from")?),
            "sprites" => self.level.graphics.stock = Some(Graphics::at(&self.file(line)?)?),
            "level-sprites" => self.level.graphics.set_own(&self.file(line)?)?,
            "map" => match line.numbers("WxH")? {
                [columns @ 1..=20, rows @ 1..=20] => self.level.map_size = Some((columns, rows)),
                _ => bail!("a map has 1 to 20 rooms a side"),
            },
            "mode" => {
                let modes = &mut self.level.modes;
                let switches = [
                    &mut modes.main_game,
                    &mut modes.time_trial,
                    &mut modes.no_death,
                    &mut modes.final_stretch,
                    &mut self.level.is_custom,
                ];
                let word = line.keyword()?;
                *MODES
                    .iter()
                    .zip(switches)
                    .find(|(name, _)| **name == word)
                    .ok_or_else(|| unknown("a mode", &word, &MODES))?
                    .1 = true;
            }
            "room" => self.open_room(line)?,
            "start" => self.read_start(line)?,
            "tiles" => self.room().tiles = self.read_grid()?,
            "colour" | "color" => {
                let paint = line.choice("a kind of paint", &PAINTS)?;
                self.palette.add(paint, ColourClass::new("", line.word("a colour, without #")?)?);
            }
            "paint" => {
                let path = self.file(line)?;
                let (tiles, start) = self.palette.read(&Image::open(&path)?).in_file(&path)?;
                self.room().tiles = tiles;
                let room = self.room().position;
                self.level.start = self.level.start.or(start.map(|at| Spawn::new(room, at)));
            }
            "art" => self.room().art = painted::open_art(&self.file(line)?)?,
            "tileset" => self.room().tileset = line.choice("a tileset", &TILESETS)?,
            "wrap" => {
                let room = self.room();
                (room.wraps_x, room.wraps_y) = line.choice("a way to wrap", &WRAPS)?;
            }
            "elephant" => self.room().near_elephant = Some(line.choice("`near` or `away`", &ELEPHANT)?),
            "unmodelled" => self.room().unmodelled = Some(line.text("what is not modelled")?),
            "enemy-type" => self.room().on_entry = vec![OnEntry::EditorEnemy(line.number("a type", 0..=u8::MAX)?)],
            "when" if self.variants.len() == MOST_VARIANTS => {
                bail!("the limit is {MOST_VARIANTS} `when` lines in a room")
            }
            "when" => {
                let (when, things) =
                    (scripts::read_conditions(line, self.room().position)?, self.room().things.clone());
                self.count_things(things.len())?;
                self.variants.push(Variant { when, things });
            }
            "crewmates" => {
                let mut count = || line.number("a number of crewmates", 0..=limits::LEVEL_ENTITIES as u32);
                (self.crewmates, self.level.crewmates_off_map) = (Some(count()?), count()?);
            }
            keyword @ ("script" | "internal-script") => {
                let script = scripts::read(keyword, line, &mut self.document)?;
                self.script_lines += 1 + script.lines.len();
                if self.script_lines > limits::SCRIPT_LINES {
                    bail!("the scripts have more than the limit of {} lines", limits::SCRIPT_LINES);
                }
                self.scripts.push(script);
            }
            keyword if things::KEYWORDS.contains(&keyword) => {
                self.count_things(1)?;
                let room = self.room.get_or_insert_with(|| Room::empty(RoomPos::default()));
                let things = self.variants.last_mut().map_or(&mut room.things, |variant| &mut variant.things);
                self.numbering.checkpoint -= 1;
                things::read(keyword, line, things, &mut self.numbering)?;
                if things.len() > limits::ROOM_ENTITIES {
                    bail!("the limit is {} entities in a room", limits::ROOM_ENTITIES);
                }
            }
            other => {
                return Err(unknown("a keyword of a room file", other, &[&KEYWORDS[..], &things::KEYWORDS].concat()));
            }
        }
        Ok(())
    }

    fn count_things(&mut self, more: usize) -> Result<()> {
        self.things += more;
        if self.things > limits::LEVEL_ENTITIES {
            bail!("the limit is {} entities in a level", limits::LEVEL_ENTITIES);
        }
        Ok(())
    }

    /// Where no `when` line holds, the room has just the things above the first.
    fn close_room(&mut self) {
        let Some(room) = self.room.take() else { return };
        let build = |Variant { when, things }| Room { built_when: when, things, ..room.clone() };
        let mut builds: Vec<Room> = self.variants.drain(..).map(build).collect();
        builds.push(room);
        self.level.insert_builds(builds);
    }

    fn open_room(&mut self, line: &mut Line) -> Result<()> {
        let position = line.value("the room's X,Y")?;
        let name = if line.is_done() { String::new() } else { line.text("a name")? };
        self.close_room();
        self.room = Some(Room { name, ..Room::empty(position) });
        if self.level.room(position).is_some() {
            bail!("room {position} is already described above");
        }
        if self.level.index.len() >= limits::ROOMS {
            bail!("the file has more than the limit of {} rooms", limits::ROOMS);
        }
        Ok(())
    }

    fn read_start(&mut self, line: &mut Line) -> Result<()> {
        let mut start = Spawn::new(self.room().position, line.value("the player's X,Y")?);
        while !line.is_done() {
            match line.keyword()?.as_str() {
                "flipped" => start.flipped = true,
                "facing" => start.facing = line.value("left or right")?,
                "marker" => start.is_marker = true,
                other => return Err(unknown("a part of a start", other, &["flipped", "facing", "marker"])),
            }
        }
        self.level.start = Some(start);
        Ok(())
    }

    fn read_grid(&mut self) -> Result<Vec<Tile>> {
        let mut tiles = Vec::new();
        loop {
            let Some((number, row)) = self.document.next_raw() else { bail!("the grid has no `end` line") };
            let rows = tiles.len() / COLUMNS;
            let fail = |cause: String| Err(Error::new(cause).on_line(number));
            if row.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("end")) {
                return if rows >= ROWS - 1 {
                    Ok(tiles)
                } else {
                    fail(format!("the grid has {rows} rows, and needs 30 (or 29)"))
                };
            }
            if rows == ROWS {
                return fail("expected `end`: a grid has at most 30 rows".into());
            }
            if row.chars().count() != COLUMNS {
                return fail(format!(
                    "this row has {} tiles, and needs 40; write `.` for an empty one",
                    row.chars().count()
                ));
            }
            for (column, character) in (1..).zip(row.chars()) {
                match TILE_CHARACTERS.iter().find(|(known, _)| *known == character) {
                    Some((_, tile)) => tiles.push(*tile),
                    None => {
                        return fail(format!(
                            "`{character}` in column {column} is not a tile; use one of . # ^ v < > % _ ~ [ ]"
                        ));
                    }
                }
            }
        }
    }
}
