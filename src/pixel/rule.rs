use serde::Serialize;

use super::{PixelFormat, Rgba};

/// How the player's SDL rounds when the game blends a cell onto a blank surface.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// SDL 2.0.22 to 2.28.4: divides by 256, and copies opaque pixels.
    #[default]
    Sdl2,
    /// sdl2-compat on SDL 3: divides by 255.
    Sdl3,
}

impl Rounding {
    /// The load step: each colour channel multiplied by alpha.
    ///
    /// Whether a channel ends as 0 is measured, and is all that collision reads. Other values may be one off.
    #[inline]
    pub fn load(self, colour: Rgba) -> Rgba {
        let divisor = if self == Self::Sdl2 && colour.a != 255 { 256 } else { 255 };
        let [r, g, b] =
            [colour.r, colour.g, colour.b].map(|value| (u16::from(value) * u16::from(colour.a) / divisor) as u8);
        Rgba { r, g, b, a: colour.a }
    }
}

/// A test that calls a pixel solid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PixelRule {
    /// 2.0 and 2.1: red, green or blue is above 0, whatever the alpha.
    AnyRgb,
    /// 2.2 and later: red is above 0 after the load step.
    Red,
    /// What the game meant to do: the bits under the alpha mask are not 0.
    Amask,
}

impl PixelRule {
    pub(crate) const ALL: [Self; 3] = [Self::AnyRgb, Self::Red, Self::Amask];

    /// The name that users type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::AnyRgb => "any-rgb",
            Self::Red => "red",
            Self::Amask => "amask",
        }
    }

    /// The colour that this rule's versions hold in memory for a colour in the PNG.
    #[inline]
    pub fn loaded(self, colour: Rgba, rounding: Rounding) -> Rgba {
        if self == Self::Red { rounding.load(colour) } else { colour }
    }

    /// Tests one word of a loaded surface. A format without alpha is opaque throughout.
    #[inline]
    pub fn accepts(self, word: u32, format: PixelFormat) -> bool {
        let [red, green, blue, alpha] = format.masks();
        match self {
            Self::AnyRgb => word & (red | green | blue) != 0,
            Self::Red => word & red != 0,
            Self::Amask => alpha == 0 || word & alpha != 0,
        }
    }

    /// Whether a colour in the PNG is solid: the load step, then the test.
    #[inline]
    pub fn is_solid(self, colour: Rgba, rounding: Rounding) -> bool {
        let format = PixelFormat::ABGR8888;
        self.accepts(format.pack(self.loaded(colour, rounding)), format)
    }

    /// Why a colour is solid or not under this rule.
    pub(crate) fn reason(self, colour: Rgba, rounding: Rounding) -> String {
        let Rgba { r, a, .. } = colour;
        match (self, self.is_solid(colour, rounding)) {
            (Self::AnyRgb, true) if a == 0 => "it has colour, and its alpha of 0 is ignored".into(),
            (Self::AnyRgb, true) => "it has colour".into(),
            (Self::AnyRgb, false) => "it is pure black".into(),
            (Self::Red, true) => format!("red {r} at alpha {a} is still above 0 after loading"),
            (Self::Red, false) if r == 0 => "its red is 0".into(),
            (Self::Red, false) => format!("loading multiplies red {r} by alpha {a}, which leaves 0"),
            (Self::Amask, _) => format!("its alpha is {a}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixel::ByteOrder;

    fn pairs() -> impl Iterator<Item = Rgba> {
        (0..=255).flat_map(|r| (0..=255).map(move |a| Rgba::new(r, 0, 0, a)))
    }

    #[test]
    fn both_roundings_match_their_measured_thresholds() {
        for colour in pairs() {
            let product = u32::from(colour.r) * u32::from(colour.a);
            let sdl2 = product >= 256 || (colour.a == 255 && colour.r > 0);
            assert_eq!(PixelRule::Red.is_solid(colour, Rounding::Sdl2), sdl2, "{colour}");
            assert_eq!(PixelRule::Red.is_solid(colour, Rounding::Sdl3), product >= 255, "{colour}");
        }
    }

    #[test]
    fn seven_pairs_depend_on_the_sdl_build() {
        let solid = |colour, rounding| PixelRule::Red.is_solid(colour, rounding);
        let split: Vec<_> = pairs().filter(|&c| solid(c, Rounding::Sdl2) != solid(c, Rounding::Sdl3)).collect();
        assert_eq!(split.len(), 7);
        assert!(split.contains(&Rgba::new(255, 0, 0, 1)));
    }

    #[test]
    fn the_literal_mask_reads_red_in_abgr_and_alpha_in_rgba() {
        let colour = Rgba::new(11, 22, 33, 44);
        assert_eq!(PixelFormat::ABGR8888.pack(colour) & 0xff, 11);
        assert_eq!(PixelFormat::RGBA8888.pack(colour) & 0xff, 44);
    }

    #[test]
    fn amask_gives_one_answer_in_every_format() {
        for format in PixelFormat::all() {
            for colour in [Rgba::new(0, 0, 0, 1), Rgba::new(255, 255, 255, 0), Rgba::new(1, 2, 3, 255)] {
                let word = format.read(&format.encode(&[colour]));
                let stored = if format.bytes_per_pixel() == 3 { colour.with_alpha(255) } else { colour };
                assert_eq!(format.unpack(word), stored);
                assert_eq!(PixelRule::Amask.accepts(word, format), stored.a > 0);
            }
        }
    }

    #[test]
    fn byte_order_decides_the_layout_in_memory() {
        let colour = [Rgba::new(1, 2, 3, 4)];
        assert_eq!(PixelFormat::ABGR8888.encode(&colour), [1, 2, 3, 4]);
        assert_eq!(PixelFormat::ABGR8888.with_order(ByteOrder::Big).encode(&colour), [4, 3, 2, 1]);
        assert_eq!(PixelFormat::RGB888.encode(&colour), [3, 2, 1]);
    }
}
