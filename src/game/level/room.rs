//! A room as its level defines it.

use std::sync::Arc;

use super::thing::Thing;
use crate::base::error::{Result, bail};
use crate::base::geometry::{Point, Rect, RoomPos, TILE};
use crate::game::physics::Switch;
use crate::pixel::image::Image;

pub(crate) const COLUMNS: usize = 40;
pub(crate) const ROWS: usize = 30;
pub(crate) const TILES: usize = COLUMNS * ROWS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tile {
    #[default]
    Empty,
    Wall,
    FloorSpike,
    CeilingSpike,
    SideSpike,
    Crumbling,
    OneWay(Blocks),
}

/// The direction of travel that a one-way tile stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blocks {
    Down,
    Up,
    Right,
    Left,
}

impl Tile {
    /// The lethal part of the tile, relative to its corner.
    pub fn spike(self) -> Option<Rect> {
        match self {
            Self::FloorSpike => Some(Rect::new(0, 4, TILE, 4)),
            Self::CeilingSpike => Some(Rect::new(0, 0, TILE, 4)),
            Self::SideSpike => Some(Rect::new(0, 3, TILE, 2)),
            _ => None,
        }
    }
}

/// Which of the game's three tile sheets a room uses. Each gives its own meaning to a tile's number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tileset {
    #[default]
    Station,
    Outside,
    Tower,
}

impl Tileset {
    pub fn file(self) -> &'static str {
        match self {
            Self::Station => "tiles.png",
            Self::Outside => "tiles2.png",
            Self::Tower => "tiles3.png",
        }
    }

    pub fn meaning(self, number: u16) -> Tile {
        use Tileset::{Outside, Station, Tower};
        match (self, number) {
            (_, 10) => Tile::Crumbling,
            (Tower, 12..=27) | (Station | Outside, 1 | 80..680) | (Station, 59) | (Outside, 740) => Tile::Wall,
            (_, 6 | 8) | (Outside, 63 | 65 | 67 | 69 | 71 | 73) => Tile::FloorSpike,
            (_, 7 | 9) | (Outside, 64 | 66 | 68 | 70 | 72 | 74) => Tile::CeilingSpike,
            (Station, 49 | 50) | (Outside, 49..=62) => Tile::SideSpike,
            (_, 14) => Tile::OneWay(Blocks::Down),
            (_, 15) => Tile::OneWay(Blocks::Up),
            (_, 16) => Tile::OneWay(Blocks::Right),
            (_, 17) => Tile::OneWay(Blocks::Left),
            _ => Tile::Empty,
        }
    }
}

/// What a room looks like, beyond what its tiles mean.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Art {
    #[default]
    None,
    /// The game's tile numbers.
    Numbers(Arc<[u16]>),
    Picture(Arc<Image>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Room {
    pub position: RoomPos,
    pub name: String,
    /// Other names that the game shows for it.
    pub aliases: Vec<String>,
    pub tileset: Tileset,
    /// Row by row. Main-game rooms with a name bar have 29 rows, towers many more, and others 30.
    pub tiles: Vec<Tile>,
    pub art: Art,
    pub wraps_x: bool,
    pub wraps_y: bool,
    /// Whether entering puts the player near the elephant or away from it. Most rooms leave that as it was.
    pub near_elephant: Option<bool>,
    /// In the order of creation, which decides ties in the game.
    pub things: Vec<Thing>,
    /// What makes the whole room unplayable here.
    pub unmodelled: Option<String>,
    pub tower: Option<Tower>,
    /// The answers for which the room is built this way.
    pub built_when: Vec<(Fact, i32)>,
    pub on_entry: Vec<OnEntry>,
}

/// Something about the player's progress, or the engine, that decides how a room is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fact {
    Flag(i32),
    Aboard(u8),
    CrewAboard,
    InTrial,
    SkipsCutscenes,
    Trial,
    NoDeathMode,
    AltState,
    HasCompanion,
    LastSaved,
    InSecretLab,
    InFinalStretch,
    MostTrinkets,
    Has(Switch),
    /// The editor's number for how a room wraps.
    Wrap(RoomPos),
}

impl Fact {
    /// Its answers run from 0 to this.
    fn most(self) -> i32 {
        match self {
            Self::Flag(_) | Self::Aboard(_) | Self::Has(_) | Self::InTrial | Self::NoDeathMode => 1,
            Self::HasCompanion | Self::SkipsCutscenes | Self::InSecretLab | Self::InFinalStretch => 1,
            Self::AltState | Self::Wrap(_) => 3,
            Self::Trial | Self::LastSaved => 5,
            Self::CrewAboard => 6,
            Self::MostTrinkets => 20,
        }
    }
}

/// What entering a room does to the player's progress.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum OnEntry {
    SetFlag(i32),
    TeleportScript(String),
    EndGravitron,
    /// The kind of the room's editor enemies, which a script's enemies then look like.
    EditorEnemy(u8),
}

/// What a room that is taller than the screen, and scrolls by itself, does at its edges.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tower {
    /// How far the camera can go down.
    pub depth: i32,
    pub scrolls_down: bool,
    pub entrance: Entrance,
    /// The number that the room has once it is entered.
    pub counts_as: RoomPos,
    /// While the camera is between these heights, the sides wrap.
    pub wraps_between: (i32, i32),
    /// To the left and to the right, each from the top and from further down.
    pub exits: [[Exit; 2]; 2],
}

impl Tower {
    pub fn is_usual_entrance(self) -> bool {
        self.entrance == if self.scrolls_down { Entrance::Top } else { Entrance::Bottom }
    }
}

/// Where in a tower a room number leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entrance {
    Top,
    Bottom,
    /// No door has this number.
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Exit {
    pub room: RoomPos,
    /// The room lies beside the tower's last screen.
    pub is_at_bottom: bool,
}

impl Room {
    pub fn empty(position: RoomPos) -> Self {
        Self { position, tiles: vec![Tile::Empty; TILES], ..Self::default() }
    }

    /// Every way in which `build` can make a room. It is given a way to ask about progress, and is run once for each
    /// set of answers.
    pub fn builds(mut build: impl FnMut(&mut dyn FnMut(Fact) -> i32) -> Result<Self>) -> Result<Vec<Self>> {
        const MOST: usize = 256;
        let (mut builds, mut answers) = (Vec::new(), Vec::<(Fact, i32)>::new());
        loop {
            let room = build(&mut |fact| {
                let known = answers.iter().find(|(asked, _)| *asked == fact).map(|(_, answer)| *answer);
                answers.extend(known.is_none().then_some((fact, 0)));
                known.unwrap_or(0)
            })?;
            builds.push(Self { built_when: answers.clone(), ..room });
            while answers.pop_if(|(fact, answer)| *answer == fact.most()).is_some() {}
            let Some((_, answer)) = answers.last_mut() else { return Ok(builds) };
            *answer += 1;
            if builds.len() == MOST {
                bail!("room {} can be built in more than the limit of {MOST} ways", builds[0].position);
            }
        }
    }

    /// Takes the tiles from the game's numbers.
    pub fn set_numbers(&mut self, tileset: Tileset, numbers: &[u16]) {
        self.tileset = tileset;
        // Most of a room is long runs of one number.
        self.tiles = Vec::with_capacity(numbers.len());
        for run in numbers.chunk_by(|a, b| a == b) {
            self.tiles.extend(std::iter::repeat_n(tileset.meaning(run[0]), run.len()));
        }
        self.art = Art::Numbers(numbers.into());
    }

    pub fn rows(&self) -> usize {
        self.tiles.len() / COLUMNS
    }

    /// Each tile with its corner in pixels.
    pub fn placed_tiles(&self) -> impl Iterator<Item = (Point, Tile)> + '_ {
        let corner = |index: usize| Point::new((index % COLUMNS) as i32 * TILE, (index / COLUMNS) as i32 * TILE);
        self.tiles.iter().enumerate().map(move |(index, &tile)| (corner(index), tile))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(|name| name.trim()).filter(|name| !name.is_empty())
    }

    pub fn is_named(&self, lower_case: &str) -> bool {
        self.names().any(|name| name.to_lowercase() == lower_case)
    }

    pub fn is_blank(&self) -> bool {
        self.things.is_empty() && self.unmodelled.is_none() && self.tiles.iter().all(|&tile| tile == Tile::Empty)
    }

    pub fn enemies(&self) -> impl Iterator<Item = &super::thing::Enemy> {
        self.things.iter().filter_map(|thing| if let Thing::Enemy(enemy) = thing { Some(enemy) } else { None })
    }
}
