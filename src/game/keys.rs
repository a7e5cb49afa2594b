//! What the player presses, frame by frame.

use std::fmt::{self, Display};
use std::ops::BitOr;

use crate::base::error::{Result, bail};
use crate::base::limits;

/// The keys held on one frame. Combine them with `|`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Keys(u16);

impl Keys {
    /// No key.
    pub const NONE: Self = Self(0);
    /// Left. It wins when right is held too.
    pub const LEFT: Self = Self(1);
    /// Right.
    pub const RIGHT: Self = Self(2);
    /// The action key.
    pub const FLIP: Self = Self(4);
    /// The suicide key.
    pub const KILL: Self = Self(8);
    /// Enter, which uses a terminal or a teleporter.
    pub const ENTER: Self = Self(16);
    /// Held with the action key, says that it is Space or an arrow key. Unlike Z and V, those do not skip a text box
    /// that opens while they are down.
    pub(crate) const SPACE: Self = Self(32);
    /// A controller's restart button, which 2.2 does not have.
    pub(crate) const RESTART_BUTTON: Self = Self(64);
    /// Escape, which pauses the game and goes back in a menu.
    pub const ESCAPE: Self = Self(128);
    /// Held with [`Self::FLIP`], says that the key is Up or W, which move a menu's cursor and choose nothing.
    pub(crate) const UP: Self = Self(256);
    /// The same for Down and S.
    pub(crate) const DOWN: Self = Self(512);
    /// Held with one of those two, says that Z, V or Space is down as well.
    pub(crate) const ACTION_TOO: Self = Self(1024);
    /// All that tells one flip key from another.
    pub(crate) const FLIP_DETAILS: Self = Self(Self::SPACE.0 | Self::UP.0 | Self::DOWN.0 | Self::ACTION_TOO.0);

    pub(crate) const LETTERS: [(char, Self); 11] = [
        ('L', Self::LEFT),
        ('R', Self::RIGHT),
        ('F', Self::FLIP),
        ('K', Self::KILL),
        ('E', Self::ENTER),
        ('X', Self::ESCAPE),
        ('S', Self::SPACE),
        ('U', Self::UP),
        ('D', Self::DOWN),
        ('Z', Self::ACTION_TOO),
        ('B', Self::RESTART_BUTTON),
    ];
    /// The four ways to hold left and right.
    pub(crate) const STEERING: [Self; 4] = [Self::NONE, Self::LEFT, Self::RIGHT, Self(3)];

    /// Whether all of `keys` are held.
    pub const fn has(self, keys: Self) -> bool {
        self.0 & keys.0 == keys.0
    }

    pub(crate) const fn has_any(self, keys: Self) -> bool {
        self.0 & keys.0 != 0
    }

    pub(crate) const fn without(self, keys: Self) -> Self {
        Self(self.0 & !keys.0)
    }

    pub(crate) const fn with(self, keys: Self, are_held: bool) -> Self {
        if are_held { Self(self.0 | keys.0) } else { self.without(keys) }
    }

    /// All but the keys that only menus need.
    pub(crate) const fn bits(self) -> u8 {
        self.0 as u8 & 127
    }

    pub(crate) const fn from_bits(bits: u8) -> Self {
        Self(bits as u16 & 127)
    }
}

impl BitOr for Keys {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Self::LETTERS.iter().filter(|(_, key)| self.has(*key)).map(|(letter, _)| letter).collect::<String>())
    }
}

/// The keys of every frame of a run. It parses from, and displays as, `12R 1RF 5`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct Inputs {
    frames: Vec<Keys>,
}

impl Inputs {
    /// The keys of each frame, from frame 1.
    pub fn frames(&self) -> &[Keys] {
        &self.frames
    }

    pub(crate) fn len(&self) -> u32 {
        self.frames.len() as u32
    }

    /// Adds `count` frames of `keys`.
    pub(crate) fn hold(&mut self, keys: Keys, count: u64) -> Result<()> {
        if count > u64::from(limits::FRAMES.saturating_sub(self.len())) {
            bail!("the inputs run past the limit of {} frames", limits::FRAMES);
        }
        self.frames.extend(std::iter::repeat_n(keys, count as usize));
        Ok(())
    }

    /// Each stretch of frames with the same keys, and its length.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (Keys, usize)> + '_ {
        self.frames.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()))
    }
}

impl FromIterator<Keys> for Inputs {
    fn from_iter<I: IntoIterator<Item = Keys>>(frames: I) -> Self {
        Self { frames: frames.into_iter().collect() }
    }
}

impl serde::Serialize for Inputs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
