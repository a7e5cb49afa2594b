//! The XML of a level, read into plain records.

use crate::base::error::{Result, bail, quoted};
use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::base::limits;
use crate::formats::xml::{self, Element};
use crate::game::level::room::{COLUMNS, ROWS, TILES};
use crate::game::level::thing::WHOLE_ROOM;
use crate::game::level::{Level, MAP_SIDE};

/// The speed of enemies and conveyors, and of platforms unless a room says otherwise.
pub(super) const EDITOR_SPEED: i32 = 4;
const MAP_ROOMS: usize = (MAP_SIDE * MAP_SIDE) as usize;
/// Settings of later versions and forks that change play, and the values at which they do not.
const FOREIGN_SETTINGS: [(&str, i32); 8] = [
    ("enemyv", 0),
    ("tower", 0),
    ("subx", 0),
    ("suby", 0),
    ("intower", 0),
    ("state", 0),
    ("onetime", 0),
    ("customspritesheet", 0),
];
const FOREIGN_SECTIONS: [&str; 3] = ["altstates", "towers", "dimensions"];

#[derive(Debug, Default)]
pub(super) struct EditorEntity {
    pub kind: i32,
    /// In tiles from the corner of the map.
    tile: Point,
    pub p: [i32; 3],
    pub text: String,
}

impl EditorEntity {
    pub fn room(&self) -> RoomPos {
        RoomPos::new(self.tile.x / COLUMNS as i32, self.tile.y / ROWS as i32)
    }

    pub fn at(&self) -> Point {
        Point::new(self.tile.x % COLUMNS as i32 * TILE, self.tile.y % ROWS as i32 * TILE)
    }
}

#[derive(Debug, Clone)]
pub(super) struct RoomSettings {
    pub name: String,
    pub tileset: i32,
    pub wrap: i32,
    pub enemy_type: i32,
    pub enemy_bounds: Rect,
    pub platform_bounds: Rect,
    platform_speed: i32,
}

static DEFAULT_SETTINGS: RoomSettings = RoomSettings {
    name: String::new(),
    tileset: 0,
    wrap: 0,
    enemy_type: 0,
    enemy_bounds: WHOLE_ROOM,
    platform_bounds: WHOLE_ROOM,
    platform_speed: EDITOR_SPEED,
};

#[derive(Debug, Default)]
pub(super) struct Document {
    pub title: String,
    pub size: (i32, i32),
    /// Row by row across the whole map.
    pub tiles: Vec<u16>,
    pub entities: Vec<EditorEntity>,
    rooms: Vec<RoomSettings>,
    pub script: String,
    from_fork: bool,
}

impl Document {
    /// Reads the XML. What the game would read differently from its plain meaning goes to `level`'s warnings.
    pub fn parse(text: &str, level: &mut Level) -> Result<Self> {
        let mut document = Self { size: (5, 5), ..Self::default() };
        let mut has_data = false;
        xml::walk(text, |around, element| {
            match around {
                [root, data, rest @ ..] if is(data, "Data", level) => {
                    has_data = true;
                    if document.rooms.is_empty() && document.entities.is_empty() {
                        root.attributes(|name, _| {
                            document.from_fork |= name == "vceversion";
                            Ok(())
                        })?;
                    }
                    document.read_element(rest, &element, level)?;
                }
                _ => {}
            }
            Ok(())
        })?;
        if !has_data {
            bail!("the level has no <Data> element");
        }
        let needed = (document.size.0 * document.size.1) as usize * TILES;
        if document.tiles.len() < needed {
            level.warn(format!(
                "<contents> holds {} tiles of {needed}; the rest are empty, as in the game",
                document.tiles.len()
            ));
        }
        Ok(document)
    }

    /// `around` lists the element's parents below `<Data>`.
    fn read_element(&mut self, around: &[Element], element: &Element, level: &mut Level) -> Result<()> {
        match around {
            [] if is(element, "mapwidth", level) => self.size.0 = self.map_side(element, level)?,
            [] if is(element, "mapheight", level) => self.size.1 = self.map_side(element, level)?,
            [] if is(element, "contents", level) => self.tiles = tiles(&element.text, level)?,
            [] if is(element, "script", level) => self.script = element.text.to_string(),
            [section] if is(section, "edEntities", level) => self.read_entity(element, level)?,
            [section] if is(section, "levelMetaData", level) && self.rooms.len() < MAP_ROOMS => {
                self.read_room(element, level)?
            }
            [section] if is(section, "MetaData", level) && element.name() == "Title" => {
                self.title = element.text.trim().to_owned()
            }
            [section] if FOREIGN_SECTIONS.contains(&section.name()) => {
                level.warn(format!(
                    "<{}> is a fork's feature that changes play; 2.0 to 2.4 ignore it, and so does this run",
                    section.name()
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn map_side(&self, element: &Element, level: &mut Level) -> Result<i32> {
        let (name, value) = (element.name(), element.text.trim());
        if value != element.text {
            level.warn(format!(
                "<{name}> has spaces around its number; 2.2 reads it as this run does, but 2.3 and later read 0"
            ));
        }
        if !self.tiles.is_empty() && name.eq_ignore_ascii_case("mapwidth") {
            level.warn(
                "<mapwidth> comes after <contents>; this run uses it, but the game lays the tiles out five rooms wide"
                    .into(),
            );
        }
        match value.parse() {
            Ok(side @ 1..=MAP_SIDE) => Ok(side),
            _ => bail!("<{name}> is {}, and the game allows 1 to {MAP_SIDE}", quoted(value)),
        }
    }

    fn read_entity(&mut self, element: &Element, level: &mut Level) -> Result<()> {
        if self.entities.len() == limits::LEVEL_ENTITIES {
            bail!("the level has more than the limit of {} entities", limits::LEVEL_ENTITIES);
        }
        let [x, y, kind, p1, p2, p3] =
            self.numbers(element, [("x", 0), ("y", 0), ("t", 0), ("p1", 0), ("p2", 0), ("p3", 0)], level)?;
        // 2.2 ends the text with a new line and this much indentation, which is all that later versions take off.
        let text = element.text.replace("\r\n", "\n");
        let text = text.strip_suffix("\n            ").unwrap_or(&text);
        let text = if text.trim().is_empty() { "" } else { text };
        self.entities.push(EditorEntity { kind, tile: Point::new(x, y), p: [p1, p2, p3], text: text.into() });
        Ok(())
    }

    fn read_room(&mut self, element: &Element, level: &mut Level) -> Result<()> {
        let (right, bottom) = (WHOLE_ROOM.w, WHOLE_ROOM.h);
        #[rustfmt::skip]
        let fields = [
            ("tileset", 0), ("warpdir", 0), ("enemytype", 0), ("platv", DEFAULT_SETTINGS.platform_speed),
            ("enemyx1", 0), ("enemyy1", 0), ("enemyx2", right), ("enemyy2", bottom),
            ("platx1", 0), ("platy1", 0), ("platx2", right), ("platy2", bottom),
        ];
        let [tileset, wrap, enemy_type, platform_speed, edges @ ..] = self.numbers(element, fields, level)?;
        let bounds = |edges: &[i32]| Rect::spanning(edges[0], edges[1], edges[2], edges[3]);
        let (enemy_bounds, platform_bounds) = (bounds(&edges[..4]), bounds(&edges[4..]));
        let name = element.text.trim().to_owned();
        self.rooms.push(RoomSettings {
            name,
            tileset,
            wrap,
            enemy_type,
            enemy_bounds,
            platform_bounds,
            platform_speed,
        });
        Ok(())
    }

    /// The attributes that `fields` names, each with its default.
    fn numbers<const N: usize>(
        &self,
        element: &Element,
        fields: [(&str, i32); N],
        level: &mut Level,
    ) -> Result<[i32; N]> {
        let mut values = fields.map(|(_, default)| default);
        element.attributes(|name, value| {
            if let Some(index) = fields.iter().position(|(field, _)| same_name(name, field, level)) {
                let (number, rest) = leading_number(value);
                if number.is_none() || !rest.trim().is_empty() {
                    let reading = number.unwrap_or(values[index].into());
                    level.warn(format!("{name}={} is not a whole number; the game reads it as {reading}, and so does this run", quoted(value)));
                }
                // Anything this far out is off every screen, whatever its exact value.
                let most = i64::from(limits::COORDINATE);
                values[index] = number.map_or(values[index], |number| number.clamp(-most, most) as i32);
            } else if let Some(&(_, harmless)) = FOREIGN_SETTINGS.iter().find(|(setting, _)| *setting == name) {
                // The fork stores an enemy's whole speed, where later versions store what is added to it.
                let harmless = if self.from_fork && name == "enemyv" { super::EDITOR_SPEED } else { harmless };
                if leading_number(value).0.is_some_and(|number| number != i64::from(harmless)) {
                    level.warn(format!(
                        "{name}={} is a setting of a later version or a fork that changes play; 2.0 to 2.4 ignore it, and so does this run",
                        quoted(value)
                    ));
                }
            }
            Ok(())
        })?;
        Ok(values)
    }

    pub fn settings(&self, room: RoomPos) -> &RoomSettings {
        self.rooms.get((room.x + room.y * MAP_SIDE) as usize).unwrap_or(&DEFAULT_SETTINGS)
    }

    /// The game looks this one setting up by the level's width, not by 20 (upstream 208382a8).
    pub fn platform_speed(&self, room: RoomPos) -> i32 {
        self.rooms.get((room.x + room.y * self.size.0) as usize).unwrap_or(&DEFAULT_SETTINGS).platform_speed
    }
}

fn is(element: &Element, name: &str, level: &mut Level) -> bool {
    same_name(element.name(), name, level)
}

fn same_name(found: &str, name: &str, level: &mut Level) -> bool {
    let matches = found.eq_ignore_ascii_case(name);
    if matches && found != name {
        level.warn(format!("`{found}` is read as `{name}` here, but the game minds the letter case and would skip it"));
    }
    matches
}

/// The number that C's `atoi` would find, and what follows it.
pub(super) fn leading_number(text: &str) -> (Option<i64>, &str) {
    let text = text.trim_start();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (number, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
    let value = (!number.is_empty()).then(|| number.parse().unwrap_or(i64::MAX));
    (value.map(|value| if text.starts_with('-') { -value } else { value }), rest)
}

fn tiles(contents: &str, level: &mut Level) -> Result<Vec<u16>> {
    let contents = contents.trim_end();
    let mut tiles = Vec::with_capacity((contents.len() / 2).min(MAP_ROOMS * TILES));
    let mut start = 0;
    let mut warned = false;
    for word in contents.as_bytes().split(|&byte| byte == b',').take(MAP_ROOMS * TILES) {
        let is_plain = (1..=4).contains(&word.len()) && word.iter().all(u8::is_ascii_digit);
        let range = start..start + word.len();
        start = range.end + 1;
        if is_plain {
            tiles.push(word.iter().fold(0, |number, digit| number * 10 + u16::from(digit - b'0')));
        } else if range.start < contents.len() {
            let word = &contents[range];
            let (number, rest) = leading_number(word);
            if !rest.trim().is_empty() && number.is_some() && leading_number(rest.trim_start_matches(';')).0.is_some() {
                bail!("tile {} of <contents> is {}; tiles must be separated by commas", tiles.len(), quoted(word));
            }
            // Numbers out of range are tiles without collision.
            let tile = number.and_then(|number| u16::try_from(number).ok()).unwrap_or(0);
            if tile != 0 && word.parse::<u16>().is_err() && !std::mem::replace(&mut warned, true) {
                level.warn(format!(
                    "tile {} of <contents> has spaces or other text around its number; 2.2 reads it as this run does, but 2.3 and later read 0",
                    tiles.len()
                ));
            }
            tiles.push(tile);
        }
    }
    Ok(tiles)
}
