//! Everything in a room that is not a tile.

mod enemy;
mod path;

pub(crate) use self::enemy::{Animation, Emission, Enemy};
pub(crate) use self::path::{Axis, Direction, Motion, Path, WHOLE_ROOM};
use super::crew::Friend;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};

pub(crate) const PLATFORM_WIDTH: i32 = 32;
pub(crate) const PLATFORM_HEIGHT: i32 = 8;
/// The side of a checkpoint, a warp token, a trinket and an ordinary enemy.
pub(crate) const ITEM_SIDE: i32 = 16;
const TELEPORTER_SIDE: i32 = 96;

/// Where the player can use an editor's terminal whose cabinet is at `at`.
pub(crate) fn terminal_reach(at: Point) -> Rect {
    Rect::sized(at - Point::new(8, 0), 20, 16)
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Thing {
    Enemy(Enemy),
    /// A moving platform or a conveyor.
    Platform {
        at: Point,
        width: i32,
        path: Path,
    },
    DisappearingPlatform {
        at: Point,
    },
    /// Checkpoints that share an `id` count as one. `mount` is `None` for one with a sprite that sets no gravity.
    Checkpoint {
        at: Point,
        mount: Option<Mount>,
        id: i32,
    },
    GravityLine(Line),
    WarpLine(Line),
    WarpToken {
        at: Point,
        to: Destination,
    },
    /// Flips gravity once.
    GravityToken {
        at: Point,
    },
    /// One that a script makes. Those of a room's own are among its tiles.
    CrumblingTile {
        at: Point,
    },
    /// The game remembers it by its number, and makes none with a number above 99.
    Trinket {
        at: Point,
        number: i32,
    },
    /// Counts as the trinket with its number, and starts no cutscene. Only a script makes one.
    Coin {
        at: Point,
        number: i32,
    },
    /// One who waits to be rescued, and is remembered as a trinket is.
    Crewmate {
        at: Point,
        number: i32,
        colour: i32,
    },
    Friend(Friend),
    /// The first intermission's, who can die.
    Companion(Friend),
    /// A terminal's cabinet or an exhibit, with its cell. What a terminal does is a trigger of its own.
    Ornament {
        at: Point,
        cell: u16,
    },
    Teleporter {
        at: Point,
    },
    Trigger {
        area: Rect,
        effect: Effect,
    },
    /// An invisible wall.
    Barrier {
        area: Rect,
    },
    /// An invisible lethal area.
    Hazard {
        area: Rect,
    },
}

impl Thing {
    /// Where it is created, and its box relative to that point.
    pub fn placement(&self) -> (Point, Rect) {
        let square = |side| Rect::new(0, 0, side, side);
        match self {
            Self::Enemy(enemy) => (enemy.at, enemy.hitbox),
            Self::Platform { at, width, .. } => (*at, Rect::new(0, 0, *width, PLATFORM_HEIGHT)),
            // One pixel proud of its block on each face, so that standing on it is a touch.
            Self::DisappearingPlatform { at } => (*at, Rect::new(0, -1, PLATFORM_WIDTH, PLATFORM_HEIGHT + 2)),
            Self::CrumblingTile { at } => (*at, Rect::new(0, -1, TILE, TILE + 2)),
            Self::Checkpoint { at, .. }
            | Self::WarpToken { at, .. }
            | Self::GravityToken { at }
            | Self::Trinket { at, .. }
            | Self::Ornament { at, .. } => (*at, square(ITEM_SIDE)),
            Self::GravityLine(line) | Self::WarpLine(line) => match line.axis {
                Axis::Horizontal => (line.at, Rect::new(0, 0, line.length, 1)),
                Axis::Vertical => (line.at, Rect::new(0, 0, 1, line.length)),
            },
            Self::Crewmate { at, .. } | Self::Friend(Friend { at, .. }) | Self::Companion(Friend { at, .. }) => {
                (*at, PLAYER_BOX)
            }
            Self::Coin { at, .. } => (*at, square(TILE)),
            Self::Teleporter { at } => (*at, square(TELEPORTER_SIDE)),
            Self::Trigger { area, .. } | Self::Barrier { area } | Self::Hazard { area } => {
                (area.corner(), Rect { x: 0, y: 0, ..*area })
            }
        }
    }

    /// Its box in the room, when the room loads.
    pub fn area(&self) -> Rect {
        let (at, hitbox) = self.placement();
        hitbox.moved(at)
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Enemy(_) => "an enemy",
            Self::Platform { path: Path { motion: Motion::Conveyor(_), .. }, .. } => "a conveyor",
            Self::Platform { .. } => "a moving platform",
            Self::DisappearingPlatform { .. } => "a disappearing platform",
            Self::CrumblingTile { .. } => "a crumbling tile",
            Self::Checkpoint { .. } => "a checkpoint",
            Self::GravityLine(_) => "a gravity line",
            Self::WarpLine(_) => "a warp line",
            Self::WarpToken { .. } => "a warp token",
            Self::GravityToken { .. } => "a gravity token",
            Self::Trinket { .. } => "a trinket",
            Self::Coin { .. } => "a coin",
            Self::Crewmate { .. } => "a rescuable crewmate",
            Self::Friend(_) => "one of the crew",
            Self::Companion(_) => "a companion",
            Self::Ornament { .. } => "an ornament",
            Self::Teleporter { .. } => "a teleporter",
            Self::Trigger { effect: Effect::Terminal(_), .. } => "a terminal",
            Self::Trigger { .. } => "a trigger",
            Self::Barrier { .. } => "an invisible wall",
            Self::Hazard { .. } => "an invisible hazard",
        }
    }

    /// The script that it starts, if it is a script box or a terminal.
    pub fn script_name(&self) -> Option<&str> {
        match self {
            Self::Trigger { effect: Effect::Script(name) | Effect::Terminal(name), .. } => Some(name),
            _ => None,
        }
    }

    /// What to call it, if touching it always leaves the model.
    pub fn unmodelled_name(&self) -> Option<&str> {
        match self {
            Self::Trigger { effect: Effect::Event(name), .. } => Some(name),
            Self::WarpToken { to: Destination::Unknown, .. } => Some("a warp token with no known destination"),
            _ => None,
        }
    }

    /// What to call it, if touching it starts a script or a cutscene.
    pub fn story_name(&self) -> Option<String> {
        match self {
            Self::Trinket { .. } | Self::Crewmate { .. } | Self::Teleporter { .. } => Some(self.noun().into()),
            Self::Trigger { effect: Effect::Script(name), .. } => Some(format!("the script box \"{name}\"")),
            Self::Trigger { effect: Effect::Cutscene { name, .. }, .. } => name.clone(),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Line {
    pub axis: Axis,
    pub at: Point,
    pub length: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mount {
    Floor,
    Ceiling,
}

impl Mount {
    /// A checkpoint's sprite number says which way up it stands.
    pub fn from_sprite(sprite: i32) -> Option<Self> {
        [Self::Ceiling, Self::Floor].get(sprite as usize).copied()
    }

    /// Where a checkpoint at `at` brings the player back, and whether flipped.
    pub fn respawn(self, at: Point, is_flush: bool) -> (Point, bool) {
        let lift = match self {
            Self::Ceiling => 1 + i32::from(is_flush),
            Self::Floor => 8 - i32::from(is_flush),
        };
        (at - Point::new(4, lift), self == Self::Ceiling)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// A place, with gravity reset to down.
    Point(RoomPos, Point),
    /// Sets x alone, and keeps y and gravity.
    Column(RoomPos, i32),
    /// Sets y alone, and keeps x and gravity.
    Row(RoomPos, i32),
    Unknown,
}

impl Destination {
    /// The game aims a token at a tile, and stands the player's box on top of it.
    pub fn tile(room: RoomPos, column: i32, row: i32) -> Self {
        Self::Point(room, Point::new(column * 8, row * 8 - PLAYER_BOX.h))
    }

    /// The editor aims one at a tile of the whole map.
    pub fn map_tile(column: i32, row: i32) -> Self {
        let (columns, rows) = (ROOM_WIDTH / TILE, ROOM_HEIGHT / TILE);
        Self::tile(RoomPos::new(column / columns, row / rows), column % columns, row % rows + 2)
    }

    pub fn room(self) -> Option<RoomPos> {
        match self {
            Self::Point(room, _) | Self::Column(room, _) | Self::Row(room, _) => Some(room),
            Self::Unknown => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Nothing that changes play.
    Inert,
    Mood {
        sad: bool,
    },
    /// Starts the level's script of this name.
    Script(String),
    /// The same, once Enter is pressed.
    Terminal(String),
    /// Gives one of the main game's cues. A hint, which takes no control away, has no name.
    Cutscene {
        cue: i32,
        name: Option<String>,
    },
    /// Something that is not modelled, with what to call it.
    Event(String),
}

/// What a terminal in a custom level names when it starts one of the main game's scripts. No script of the level can
/// have this name, since the bar is what parts their lines.
pub(crate) const MAIN_GAME_SCRIPT: &str = "|";
