//! Pixels, the formats that surfaces store them in, and the rules that call one solid.

pub(crate) mod collide;
mod format;
pub(crate) mod image;
mod rule;
pub(crate) mod sheet;

pub use format::{ByteOrder, PixelFormat};
pub use rule::{PixelRule, Rounding};

use serde::Serialize;

/// A colour as a PNG holds it: not multiplied by its alpha.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(into = "[u8; 4]")]
pub struct Rgba {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Alpha: 0 is transparent.
    pub a: u8,
}

impl Rgba {
    /// The colour with these channels.
    pub const fn new(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub(crate) const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::new(r, g, b, 255)
    }

    pub(crate) const fn with_alpha(self, a: u8) -> Self {
        Self { a, ..self }
    }
}

impl From<Rgba> for [u8; 4] {
    fn from(colour: Rgba) -> Self {
        [colour.r, colour.g, colour.b, colour.a]
    }
}

impl std::fmt::Display for Rgba {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "RGBA({}, {}, {}, {})", self.r, self.g, self.b, self.a)
    }
}
