//! Everything in a room that is not a tile.

use super::crew::Friend;
use crate::base::geometry::{PLAYER_BOX, Point, ROOM_HEIGHT, ROOM_WIDTH, Rect, RoomPos, TILE};
use crate::pixel::collide::footprint::Body;

pub(crate) const WHOLE_ROOM: Rect = Rect::new(0, 0, ROOM_WIDTH, ROOM_HEIGHT);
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
pub(crate) enum Axis {
    Horizontal,
    Vertical,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Down,
    Up,
    Left,
    Right,
}

impl Direction {
    pub fn axis(self) -> Axis {
        if matches!(self, Self::Down | Self::Up) { Axis::Vertical } else { Axis::Horizontal }
    }

    /// 1 along the axis, -1 against it.
    pub fn sign(self) -> i32 {
        if matches!(self, Self::Down | Self::Right) { 1 } else { -1 }
    }
}

/// How an enemy or a platform moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Still,
    /// Turns at walls and at its bounds.
    Bounce(Direction),
    /// As `Bounce`, but only once the disappearing platform beside it on that side has gone.
    Released(Direction),
    /// Pushes right for ever, and never turns.
    Push,
    /// Runs into a wall, steps back, rests, and goes again.
    Ram(Axis),
    /// Stays put with solid tiles under it, and carries the player.
    Conveyor(Direction),
    /// Flies straight, and is gone once x reaches `until` or y falls to it.
    Projectile {
        axis: Axis,
        until: i32,
    },
    /// Flies across as a square of the Gravitron does: never wraps, and is gone once out of sight.
    Square(Direction),
    /// Jumps by its speed every seventh frame.
    Hop(Direction),
    /// Enters on the side away from the player, in the player's half of the room, and then bounces.
    Ambush,
}

impl Motion {
    /// The game's behaviour numbers. Emitters, 10 and 12, stand still.
    pub fn from_behaviour(number: i32, room: RoomPos) -> Self {
        use Direction::{Down, Left, Right, Up};
        match number {
            0 => Self::Bounce(Down),
            1 => Self::Bounce(Up),
            2 => Self::Bounce(Left),
            3 => Self::Bounce(Right),
            4 | 7 => Self::Push,
            5 => Self::Ram(Axis::Horizontal),
            6 => Self::Ram(Axis::Vertical),
            8 => Self::Conveyor(Right),
            9 => Self::Conveyor(Left),
            // The last room of each production line has a collector.
            11 => Self::Projectile { axis: Axis::Horizontal, until: if room.x == 17 { 232 } else { 335 } },
            13 => Self::Projectile { axis: Axis::Vertical, until: if room == RoomPos::new(13, 8) { 60 } else { -60 } },
            14 => Self::Released(Left),
            15 => Self::Released(Right),
            16 => Self::Ambush,
            17 => Self::Hop(Left),
            18 => Self::Hop(Right),
            _ => Self::Still,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Path {
    pub motion: Motion,
    /// Pixels a frame. A negative speed reverses the motion.
    pub speed: i32,
    pub bounds: Rect,
}

impl Path {
    pub const STILL: Self = Self { motion: Motion::Still, speed: 0, bounds: WHOLE_ROOM };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Animation {
    pub frames: u8,
    /// Game frames for each.
    pub hold: u8,
    /// Cells from one frame to the next.
    pub stride: u8,
    /// Goes back and forth, not round.
    pub swings: bool,
    /// What is added to the cell while the enemy moves right.
    pub rightward: u8,
}

impl Animation {
    pub const NONE: Self = Self::looping(1, 1);

    pub const fn looping(frames: u8, hold: u8) -> Self {
        Self { frames, hold, stride: 1, swings: false, rightward: 0 }
    }

    /// The game's animation numbers.
    pub fn from_style(number: i32) -> Self {
        match number {
            0 => Self { swings: true, ..Self::looping(4, 8) },
            1 => Self::looping(4, 8),
            2 => Self::looping(2, 2),
            3 => Self { stride: 2, ..Self::looping(2, 2) },
            4 => Self { stride: 2, ..Self::looping(2, 6) },
            5 => Self::looping(2, 6),
            6 => Self { stride: 2, ..Self::looping(4, 4) },
            7 => Self { rightward: 2, ..Self::looping(2, 6) },
            _ => Self::NONE,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Enemy {
    pub name: String,
    pub at: Point,
    /// The first cell of its animation.
    pub cell: u16,
    pub animation: Animation,
    pub hitbox: Rect,
    /// How many cells across and down are drawn. Anything but one by one collides by its box alone.
    pub size: (u8, u8),
    pub harmless: bool,
    pub path: Path,
    /// Wraps well off screen, so that a row of them reads as one long snake.
    pub wraps_wide: bool,
    pub emits: Option<Box<Emission>>,
}

/// What an emitter makes, and how often.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Emission {
    pub period: u8,
    /// Its position is relative to the emitter's.
    pub enemy: Enemy,
}

impl Enemy {
    /// The cells that an ambusher adds when it takes the lower half of the room.
    pub const AMBUSH_LOW_CELLS: u16 = 24;

    /// A still, ordinary enemy.
    pub fn new(at: Point, cell: u16, animation: Animation) -> Self {
        let hitbox = Rect::new(0, 0, ITEM_SIDE, ITEM_SIDE);
        Self {
            name: String::new(),
            at,
            cell,
            animation,
            hitbox,
            size: (1, 1),
            harmless: false,
            path: Path::STILL,
            wraps_wide: false,
            emits: None,
        }
    }

    pub fn is_box_only(&self) -> bool {
        self.size != (1, 1)
    }

    #[inline]
    pub fn body(&self, cell: u16) -> Body {
        Body { cell, hitbox: self.hitbox, box_only: self.is_box_only() }
    }

    /// Every cell that it can collide as, in the order of its animation.
    pub fn cells(&self) -> Vec<u16> {
        let Animation { frames, stride, rightward, .. } = self.animation;
        let low = if self.path.motion == Motion::Ambush { Self::AMBUSH_LOW_CELLS } else { 0 };
        let mut cells = Vec::new();
        for base in [0, low, rightward.into(), low + u16::from(rightward)] {
            for cell in (0..frames).map(|frame| self.cell + base + u16::from(frame) * u16::from(stride)) {
                cells.extend(Some(cell).filter(|cell| !cells.contains(cell)));
            }
        }
        cells
    }

    /// This enemy, and what it emits at the place where that appears.
    pub fn with_emitted(&self) -> impl Iterator<Item = (Enemy, bool)> {
        let emitted =
            self.emits.as_ref().map(|emits| (Enemy { at: self.at + emits.enemy.at, ..emits.enemy.clone() }, true));
        [(self.clone(), false)].into_iter().chain(emitted)
    }

    /// Its name, or what it looks like.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("enemy from {}", self.at) } else { format!("enemy \"{}\"", self.name) }
    }
}
