//! An enemy's looks and size.

use super::ITEM_SIDE;
use super::path::{Motion, Path};
use crate::base::geometry::{Point, Rect};
use crate::pixel::collide::footprint::Body;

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
