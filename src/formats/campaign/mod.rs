//! The main game, read from a checkout of its source by running each area's `loadlevel` function.

mod builder;
mod facts;
mod lexer;
mod machine;
mod story;
mod syntax;

use self::builder::{Builder, EnemyCode};
use self::facts::{TOWERS, TowerFacts};
use self::lexer::Token;
use self::machine::{Machine, Value};
use self::syntax::Function;
use crate::base::error::{Error, InFile, Result};
use crate::base::files::Place;
use crate::base::geometry::{Point, Rect, RoomPos};
use crate::base::{parallel, text};
use crate::game::level::room::{Art, COLUMNS, Fact, ROWS, Room, TILES, Tileset};
use crate::game::level::start::Spawn;
use crate::game::level::{Level, MAP_SIDE, Modes, RAW_ORIGIN};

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

const SCRIPT_FILES: [&str; 2] = ["Scripts.cpp", "TerminalScripts.cpp"];

struct Source {
    areas: Vec<Function>,
    enemies: EnemyCode,
    crew_placement: Option<Function>,
    has_scripts: bool,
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

pub(crate) fn read(checkout: &Checkout) -> Result<Level> {
    let file = |name: &str| checkout.file(name);
    let map_file = file("Map.cpp");
    let map_text = map_file.read().map(|bytes| text::decode_bytes(&bytes).into_owned())?;
    let has_story = checkout.sources.find(&[SCRIPT_FILES[0]]).is_some();
    let read_scripts = |name: &&str| has_story.then(|| with_tokens(&file(name), story::scripts));
    let ((map, scripts), areas) = parallel::join_if(
        true,
        || (lexer::tokens(&map_text), parallel::map(&SCRIPT_FILES, read_scripts)),
        || parallel::map(&AREA_FILES, |name| function(file(name), "loadlevel")),
    );
    let map = map.in_file(&map_file)?;
    let (area_map, names) = (area_map(&map).in_file(&map_file)?, special_names(&map));
    let mut level = Level {
        title: "VVVVVV".into(),
        source: Some(describe_source(&checkout.root, &file("ReleaseVersion.h"))),
        map_size: Some((MAP_SIDE, MAP_SIDE)),
        start: Some(Spawn::new(NEW_GAME.0, NEW_GAME.1)),
        modes: Modes { main_game: true, ..Modes::default() },
        has_story,
        teleporters: story::teleporters(&map),
        ..Level::default()
    };
    let crew_placement = story::crew_placement(&map).in_file(&map_file)?;
    if level.has_story {
        if crew_placement.is_none() || level.teleporters.is_empty() {
            let last_line = map.last().map_or(1, |(_, line)| *line);
            return Err(Error::new("the file ends without placing the crew and the teleporters")
                .on_line(last_line)
                .in_file(&map_file));
        }
        level.set_scripts(scripts.into_iter().flatten().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
    }
    let source = Source {
        areas: areas.into_iter().collect::<Result<_>>()?,
        enemies: EnemyCode {
            by_room: function(file("Ent.cpp"), "setenemyroom")?,
            emitters: function(file("Ent.cpp"), "setenemy")?,
        },
        crew_placement: crew_placement.map(|body| Function { file: map_file.clone(), body }),
        has_scripts: level.has_story,
    };
    let towers = match checkout.sources.find(&["Tower.cpp"]) {
        Some(tower_file) => {
            let tiles = |tokens: &[(Token, usize)]| {
                TOWERS.iter().map(|tower| story::tower_tiles(tokens, tower.function, tower.rows)).collect()
            };
            let tiles: Vec<Vec<u16>> = with_tokens(&tower_file, tiles)?;
            let towers = TOWERS.iter().zip(tiles).map(|(facts, tiles)| source.tower(facts, &tiles, &map));
            Some(towers.collect::<Result<Vec<Room>>>().in_file(&map_file)?)
        }
        None => {
            level.warn("the source has no Tower.cpp, so a run ends on entering a tower".into());
            None
        }
    };
    if !level.has_story {
        level.warn("the source has no Scripts.cpp, so a run ends at any cutscene".into());
    }
    let tower = |which: usize, position| match &towers {
        Some(towers) => Room { position, tower: Some(TOWERS[which].entered_at(position)), ..towers[which].clone() },
        None => {
            let name = TOWERS[which].name;
            Room { name: name.into(), unmodelled: Some(format!("a tower ({name})")), ..Room::empty(position) }
        }
    };

    let in_the_map = |&(at, number): &(Point, _)| {
        let position = RoomPos::new(at.x, at.y);
        let area = match number {
            0 | 1 => Area::Overworld,
            2 => Area::Lab,
            3 => return Ok(vec![tower(0, position)]),
            4 => Area::WarpZone,
            5 => Area::SpaceStation,
            11 => Area::Hallway,
            _ => {
                let cause = format!("`areamap` puts room {position} in area {number}, which v6hit does not know");
                return Err(Error::new(cause).in_file(&map_file));
            }
        };
        Ok(source.builds(area, position)?.0)
    };
    let in_the_final_level = |at: &Point| {
        let position = RoomPos::new(at.x, at.y);
        if let Some(which) = facts::small_tower(position) {
            return Ok(vec![tower(which, position)]);
        }
        let (mut builds, exists) = source.builds(Area::FinalLevel, position)?;
        let aliases = names.iter().filter(|(at, _)| *at == position).map(|(_, name)| name.clone());
        builds.iter_mut().for_each(|room| room.aliases.extend(aliases.clone()));
        Ok(if exists { builds } else { Vec::new() })
    };
    let map_rooms: Vec<_> = Rect::new(0, 0, MAP_SIDE, MAP_SIDE).points().zip(area_map).collect();
    let final_rooms: Vec<_> = FINAL_ROOMS.points().collect();
    for builds in
        parallel::map(&map_rooms, in_the_map).into_iter().chain(parallel::map(&final_rooms, in_the_final_level))
    {
        level.insert_builds(builds?);
    }
    let void = RoomPos::new(FINAL_ROOMS.right(), FINAL_ROOMS.bottom());
    level.set_void(source.room(Area::FinalLevel, void, &mut |_| 0)?.0);
    Ok(level)
}

/// Reads one file that stands for all of the source, as one room of the overworld. For fuzzing.
pub(crate) fn read_lone_file(text: &str) -> Result<Level> {
    let tokens = lexer::tokens(text)?;
    let function = |name| syntax::function(&tokens, name).map(|body| Function { file: Place::default(), body });
    let enemies = EnemyCode { by_room: function("setenemyroom")?, emitters: function("setenemy")? };
    let scripts = story::scripts(&tokens).unwrap_or_default();
    let source =
        Source { areas: vec![function("loadlevel")?], enemies, crew_placement: None, has_scripts: !scripts.is_empty() };
    let mut level = Level { has_story: source.has_scripts, ..Level::default() };
    level.set_scripts(scripts);
    for position in [RoomPos::default(), RoomPos::new(13, 11)] {
        level.insert_builds(source.builds(Area::Overworld, position)?.0);
    }
    Ok(level)
}

impl Source {
    /// A tower's tiles and entities. Its entities are in the tokens of the map's file.
    fn tower(&self, facts: &TowerFacts, numbers: &[u16], map: &[(Token, usize)]) -> Result<Room> {
        let ask = &mut |_| 0;
        let mut builder = Builder::new(RoomPos::default(), RoomPos::default(), ask, &self.enemies, self.has_scripts);
        for statement in story::tower_entities(map, facts.name)? {
            Machine::new(&mut builder, &[]).run(&statement)?;
        }
        Ok(Room {
            name: facts.name.into(),
            tileset: Tileset::Tower,
            tiles: numbers.iter().map(|&number| facts::tower_tile(number)).collect(),
            art: Art::Numbers(numbers.into()),
            things: builder.things,
            ..Room::default()
        })
    }

    /// Each way in which a room is built, and whether the source has one there.
    fn builds(&self, area: Area, position: RoomPos) -> Result<(Vec<Room>, bool)> {
        let mut exists = false;
        let builds = Room::builds(|ask| {
            let room;
            (room, exists) = self.room(area, position, ask)?;
            Ok(room)
        })?;
        Ok((builds, exists))
    }

    fn room(&self, area: Area, position: RoomPos, ask: &mut dyn FnMut(Fact) -> i32) -> Result<(Room, bool)> {
        let function = &self.areas[(area as usize).min(Area::FinalLevel as usize)];
        let origin = if area == Area::FinalLevel { 0 } else { RAW_ORIGIN };
        let numbered = position.step(origin, origin);
        let mut builder = Builder::new(position, numbered, ask, &self.enemies, self.has_scripts);
        let variables = [
            ("rx", numbered.x),
            ("ry", numbered.y),
            ("finalmode", (area == Area::FinalLevel).into()),
            ("custommode", 0),
        ];
        let mut machine = Machine::new(&mut builder, &variables);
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
        let may_wrap = area == Area::WarpZone || area == Area::FinalLevel;
        let wraps = |name| (may_wrap && machine.number(name) != 0) || position == facts::SUPER_GRAVITRON;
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
        if let Some(placement) = &self.crew_placement {
            Machine::new(&mut builder, &variables).run(&placement.body).in_file(&placement.file)?;
        }
        (room.things, room.near_elephant, room.on_entry) = (builder.things, builder.near_elephant, builder.on_entry);
        if area == Area::FinalLevel && (room.wraps_x || room.wraps_y) && ask(Fact::InFinalStretch) != 0 {
            (room.wraps_x, room.wraps_y) = (false, false);
        }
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
