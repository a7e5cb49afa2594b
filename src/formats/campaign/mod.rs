//! The main game, read from a checkout of its source by running each area's `loadlevel` function.

mod builder;
mod lexer;
mod machine;
mod script_facts;
mod syntax;

use self::builder::{Builder, EnemyCode};
use self::lexer::Token;
use self::machine::{Machine, Value};
use self::syntax::Statement;
use crate::base::error::{Error, InFile, Result};
use crate::base::files::Place;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::text;
use crate::formats::save::ROOM_ORIGIN;
use crate::game::level::room::{COLUMNS, ROWS, Room, TILES, Tileset};
use crate::game::level::start::Spawn;
use crate::game::level::story::Story;
use crate::game::level::{Level, Modes};

const MAP_SIDE: i32 = 20;
/// The columns and rows in which the Final Level and the intermissions lie.
const FINAL_ROOMS: Rect = Rect::spanning(41, 48, 61, 68);
const NEW_GAME: (RoomPos, Point) = (RoomPos::new(13, 5), Point::new(80, 96));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    Overworld,
    Lab,
    WarpZone,
    SpaceStation,
    FinalLevel,
    /// The rooms on either side of the Tower, which the Final Level's file holds.
    Hallway,
}

const AREA_FILES: [&str; 5] =
    ["Otherlevel.cpp", "Labclass.cpp", "WarpClass.cpp", "Spacestation2.cpp", "Finalclass.cpp"];

/// A function, and the file to name when it fails.
struct Function {
    file: Place,
    body: Statement,
}

struct Source<'a> {
    areas: Vec<Function>,
    enemies: EnemyCode,
    story: &'a Story,
}

fn with_tokens<T>(file: &Place, read: impl FnOnce(&[(Token, usize)]) -> Result<T>) -> Result<T> {
    let bytes = file.read()?;
    let text = text::decode_bytes(&bytes);
    lexer::tokens(&text).and_then(|tokens| read(&tokens)).in_file(file)
}

fn function(file: Place, name: &str) -> Result<Function> {
    Ok(Function { body: with_tokens(&file, |tokens| syntax::function(tokens, name))?, file })
}

/// A copy of the game's source, on disk or in a zip.
pub(crate) struct Checkout {
    /// The folder that holds `desktop_version`.
    pub root: Place,
    sources: Place,
}

impl Checkout {
    /// The checkout that `folder` is, lies in, or holds as its only folder, as GitHub's "Download ZIP" does.
    pub fn find(folder: &Place) -> Option<Self> {
        let inner: [&[&str]; 3] = [&["desktop_version", "src"], &["src"], &[]];
        let at = |folder: &Place| {
            inner.iter().enumerate().find_map(|(depth, names)| {
                let sources = folder.find(names).filter(|sources| sources.find(&["Map.cpp"]).is_some())?;
                Some(Self { root: (0..depth).fold(folder.clone(), |folder, _| folder.join("..")), sources })
            })
        };
        at(folder).or_else(|| {
            let mut folders = folder.list().ok()?.into_iter().filter(|it| it.is_folder() && !it.is_named("__MACOSX"));
            at(&folders.next().filter(|_| folders.next().is_none())?)
        })
    }

    /// A file of `desktop_version/src`.
    fn file(&self, name: &str) -> Place {
        self.sources.find(&[name]).unwrap_or_else(|| self.sources.join(name))
    }
}

pub(crate) fn read(checkout: &Checkout, story: &Story) -> Result<Level> {
    let file = |name: &str| checkout.file(name);
    let map_file = file("Map.cpp");
    let (area_map, names) = with_tokens(&map_file, |tokens| Ok((area_map(tokens)?, special_names(tokens))))?;
    let source = Source {
        areas: AREA_FILES.iter().map(|name| function(file(name), "loadlevel")).collect::<Result<_>>()?,
        enemies: EnemyCode {
            by_room: function(file("Ent.cpp"), "setenemyroom")?,
            emitters: function(file("Ent.cpp"), "setenemy")?,
        },
        story,
    };

    let mut level = Level {
        title: "VVVVVV".into(),
        source: Some(describe_source(&checkout.root, &file("ReleaseVersion.h"))),
        map_size: Some((MAP_SIDE, MAP_SIDE)),
        start: Some(Spawn::new(NEW_GAME.0, NEW_GAME.1)),
        modes: Modes {
            main_game: true,
            time_trial: story.time_trial.is_some(),
            no_death: story.no_death_mode,
            final_stretch: story.final_stretch,
        },
        ..Level::default()
    };
    for (at, number) in Rect::new(0, 0, MAP_SIDE, MAP_SIDE).points().zip(area_map) {
        let position = RoomPos::new(at.x, at.y);
        level.insert(match number {
            0 | 1 => source.room(Area::Overworld, position)?.0,
            2 => source.room(Area::Lab, position)?.0,
            3 => tower(position, "The Tower"),
            4 => source.room(Area::WarpZone, position)?.0,
            5 => source.room(Area::SpaceStation, position)?.0,
            11 => source.room(Area::Hallway, position)?.0,
            _ => {
                return Err(Error::new(format_args!(
                    "`areamap` puts room {position} in area {number}, which v6hit does not know"
                ))
                .in_file(&map_file));
            }
        });
    }
    for position in FINAL_ROOMS.points().map(|at| RoomPos::new(at.x, at.y)) {
        if let Some(name) = script_facts::small_tower(position) {
            level.insert(tower(position, name));
        } else if let (mut room, true) = source.room(Area::FinalLevel, position)? {
            room.aliases.extend(names.iter().filter(|(at, _)| *at == position).map(|(_, name)| name.clone()));
            level.insert(room);
        }
    }
    level.set_void(source.room(Area::FinalLevel, RoomPos::new(FINAL_ROOMS.right(), FINAL_ROOMS.bottom()))?.0);
    Ok(level)
}

/// Reads one file that stands for all of the source, as one room of the overworld. For fuzzing.
pub(crate) fn read_lone_file(text: &str) -> Result<Level> {
    let tokens = lexer::tokens(text)?;
    let function = |name| syntax::function(&tokens, name).map(|body| Function { file: Place::default(), body });
    let enemies = EnemyCode { by_room: function("setenemyroom")?, emitters: function("setenemy")? };
    let source = Source { areas: vec![function("loadlevel")?], enemies, story: &Story::default() };
    let mut level = Level::default();
    for position in [RoomPos::default(), RoomPos::new(13, 11)] {
        level.insert(source.room(Area::Overworld, position)?.0);
    }
    Ok(level)
}

fn tower(position: RoomPos, name: &str) -> Room {
    Room { name: name.into(), unmodelled: Some(format!("a tower ({name})")), ..Room::empty(position) }
}

impl Source<'_> {
    /// The room, and whether the source has one there.
    fn room(&self, area: Area, position: RoomPos) -> Result<(Room, bool)> {
        let function = &self.areas[(area as usize).min(Area::FinalLevel as usize)];
        let origin = if area == Area::FinalLevel { 0 } else { ROOM_ORIGIN };
        let numbered = position.step(origin, origin);
        let mut builder = Builder::new(position, numbered, self.story, &self.enemies);
        let mut machine = Machine::new(&mut builder, &[("rx", numbered.x), ("ry", numbered.y)]);
        machine.run(&function.body).in_file(&function.file)?;

        let rows = if area == Area::Overworld { ROWS } else { ROWS - 1 };
        let numbers = match machine.get("result") {
            Some(Value::Table(numbers)) if numbers.len() == TILES || numbers.len() == rows * COLUMNS => {
                &numbers[..rows * COLUMNS]
            }
            found => {
                let count = if let Some(Value::Table(numbers)) = found { numbers.len() } else { 0 };
                let cause = format!("room {position} has {count} tiles, and needs {TILES}");
                return Err(Error::new(cause).on_line(machine.line).in_file(&function.file));
            }
        };
        let tileset = match area {
            Area::Overworld if machine.number("roomtileset") == 0 => Tileset::Station,
            Area::SpaceStation => Tileset::Station,
            Area::Hallway => Tileset::Tower,
            _ => Tileset::Outside,
        };
        let may_wrap = area == Area::WarpZone || (area == Area::FinalLevel && !self.story.final_stretch);
        let wraps = |name| (may_wrap && machine.number(name) != 0) || position == script_facts::SUPER_GRAVITRON;
        let aliases = Some(machine.text("hiddenname")).into_iter().filter(|name| !name.is_empty()).collect();
        let mut room = Room {
            position,
            name: machine.text("roomname"),
            aliases,
            wraps_x: wraps("warpx"),
            wraps_y: wraps("warpy"),
            ..Room::default()
        };
        room.set_numbers(tileset, numbers);
        let exists = !machine.took_default;
        (room.things, room.near_elephant) = (builder.things, builder.near_elephant);
        Ok((room, exists))
    }
}

/// The area of each room on the main map.
fn area_map(tokens: &[(Token, usize)]) -> Result<Vec<u16>> {
    let declaration =
        tokens.windows(5).find(|window| window[0].0 == Token::Word("areamap") && window[3].0 == Token::Symbol("="));
    match declaration.map(|window| &window[4]) {
        Some((Token::Table(areas), _)) if areas.len() == (MAP_SIDE * MAP_SIDE) as usize => Ok(areas.clone()),
        Some((_, line)) => Err(Error::new("`areamap` must be a table of 400 numbers").on_line(*line)),
        None => Err(Error::new("the file ends without an `areamap` table; use the source of 2.4 or later")
            .on_line(tokens.last().map_or(1, |(_, line)| *line))),
    }
}

/// The names that Final Level rooms turn into: the last string before `roomnamechange(X, Y`, and the first after
/// `roomnameglitch(X, Y`.
fn special_names(tokens: &[(Token, usize)]) -> Vec<(RoomPos, String)> {
    let mut names = Vec::new();
    let mut last_text = None;
    for window in tokens.windows(7) {
        match (&window[0].0, &window[2].0, &window[4].0, &window[6].0) {
            (Token::Text(text), ..) => last_text = Some(text),
            (Token::Word("roomnameglitch"), &Token::Number(x), &Token::Number(y), Token::Text(name)) => {
                names.push((RoomPos::new(x, y), name.clone()))
            }
            (Token::Word("roomnamechange"), &Token::Number(x), &Token::Number(y), _) => {
                names.extend(last_text.map(|name| (RoomPos::new(x, y), name.clone())));
            }
            _ => {}
        }
    }
    names
}

/// The version that the source declares, and the commit if it is a clone.
fn describe_source(root: &Place, header: &Place) -> String {
    let read = |path: &Place| path.read().ok().map(|bytes| text::decode_bytes(&bytes).into_owned());
    let header = read(header).unwrap_or_default();
    let defined = |name: &str| {
        header.lines().find_map(|line| {
            Some(line.trim().strip_prefix("#define")?.trim().strip_prefix(name)?.trim().trim_matches(['"', 'v']))
        })
    };
    let version = match ["MAJOR_VERSION", "MINOR_VERSION", "PATCH_VERSION"].map(defined) {
        [Some(major), Some(minor), Some(patch)] => format!("{major}.{minor}.{patch}"),
        _ => defined("RELEASE_VERSION").unwrap_or("of unknown version").to_owned(),
    };
    let git = root.join(".git");
    let commit = read(&git.join("HEAD")).and_then(|head| match head.trim().strip_prefix("ref: ") {
        None => Some(head),
        Some(branch) => read(&git.join(branch))
            .or_else(|| read(&git.join("packed-refs"))?.lines().find(|line| line.ends_with(branch)).map(str::to_owned)),
    });
    let commit = commit
        .as_ref()
        .and_then(|commit| commit.get(..8))
        .filter(|commit| commit.bytes().all(|digit| digit.is_ascii_hexdigit()));
    format!("VVVVVV source {version}{}", commit.map_or(String::new(), |commit| format!(", commit {commit}")))
}
