//! Colour sampling: which colours a small window holds, whatever their shape.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::geometry::{CELL, PLAYER_BOX, Point, Rect, numbers};
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::pixel::sheet::Mask;

/// A window, how densely it is sampled, and how many samples make a find.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    pub width: i32,
    pub height: i32,
    /// 1 for every pixel, 2 for every other.
    pub step: i32,
    pub threshold: u32,
}

impl Default for Probe {
    fn default() -> Self {
        Self { width: 12, height: 12, step: 1, threshold: 1 }
    }
}

impl Probe {
    /// The sampled points of the window whose corner is `corner`.
    pub fn points(self, corner: Point) -> impl Iterator<Item = Point> {
        let window = Rect::new(0, 0, self.width, self.height);
        window.points().filter(move |at| at.x % self.step == 0 && at.y % self.step == 0).map(move |at| corner + at)
    }

    /// How many samples of a window lie in `image`, and the classes that reach the threshold there, most found first.
    /// With no classes given, every colour is its own.
    pub fn sample(self, image: &Image, corner: Point, classes: &[ColourClass]) -> (u32, Vec<(ColourClass, u32)>) {
        let mut colours = BTreeMap::<Rgba, u32>::new();
        self.points(corner)
            .filter(|&at| image.area().contains(at))
            .for_each(|at| *colours.entry(image.get(at)).or_default() += 1);
        let count = |class: &ColourClass| {
            colours.iter().filter(|(colour, _)| class.contains(**colour)).map(|(_, count)| count).sum()
        };
        let mut found: Vec<(ColourClass, u32)> = match classes {
            [] => colours.iter().map(|(&colour, &count)| (ColourClass::exactly(colour), count)).collect(),
            _ => classes.iter().map(|class| (class.clone(), count(class))).collect(),
        };
        found.retain(|(_, count)| *count >= self.threshold);
        found.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        (colours.values().sum(), found)
    }

    /// As a rule, the window sits at the centre of the player's box.
    fn corner_in_player(self) -> Point {
        Point::new(PLAYER_BOX.x + (PLAYER_BOX.w - self.width) / 2, PLAYER_BOX.y + (PLAYER_BOX.h - self.height) / 2)
    }

    /// The sampled points within the player's cell.
    pub fn samples(self) -> Mask {
        let points: Vec<Point> = self.points(self.corner_in_player()).collect();
        Mask::from_fn(|at| points.contains(&at))
    }

    /// Whether the window of a player at `offset` from the enemy holds enough of the enemy's `colour` pixels.
    pub fn finds(self, colour: &Mask, offset: Point) -> bool {
        let corner = offset + self.corner_in_player();
        if !Mask::AREA.overlaps(Rect::sized(corner, self.width, self.height)) {
            return false;
        }
        let pattern = if self.step == 1 { u64::MAX } else { 0x5555_5555_5555_5555 };
        let columns = (u128::from(pattern & ((1 << self.width) - 1)) << (CELL + corner.x) >> CELL) as u32;
        let rows = (corner.y..corner.y + self.height).step_by(self.step as usize);
        rows.map(|y| (colour.row(y) & columns).count_ones()).sum::<u32>() >= self.threshold
    }
}

/// `WxH`, `WxH/STEP` or `WxH/STEP/THRESHOLD`.
impl FromStr for Probe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split('/');
        let [width, height] = numbers(parts.next().unwrap_or_default(), "WxH")?;
        let mut next = || parts.next().map_or(Some(1), |part| part.parse::<u32>().ok());
        match (width, height, next(), next(), parts.next()) {
            (1..=24, 1..=24, Some(step @ 1..=2), Some(threshold @ 1..), None) => {
                Ok(Self { width, height, step: step as i32, threshold })
            }
            _ => bail!(
                "{} is not a probe: write WxH/STEP/THRESHOLD, with sides of 1 to 24, a step of 1 or 2, and a \
                 threshold of 1 or more",
                quoted(text)
            ),
        }
    }
}

impl Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}/{}/{}", self.width, self.height, self.step, self.threshold)
    }
}

/// A named colour, or every colour between two on all four channels.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct ColourClass {
    pub name: String,
    pub low: Rgba,
    pub high: Rgba,
}

impl ColourClass {
    pub fn exactly(colour: Rgba) -> Self {
        let Rgba { r, g, b, a } = colour;
        Self { name: format!("{r:02x}{g:02x}{b:02x}{a:02x}"), low: colour, high: colour }
    }

    /// Reads `RRGGBB` or `RRGGBB-RRGGBB`. Without two more digits for alpha, any visible pixel counts.
    pub fn new(name: &str, range: &str) -> Result<Self> {
        let colour = |text: &str, alpha: u8| {
            let digits = text.trim().trim_start_matches('#');
            match (digits.len(), u32::from_str_radix(digits, 16)) {
                (6, Ok(rgb)) => Ok(Rgba::hex(rgb).with_alpha(alpha)),
                (8, Ok(rgba)) => Ok(Rgba::hex(rgba >> 8).with_alpha(rgba as u8)),
                _ => {
                    bail!("expected a colour such as ff0000, or a range such as c00000-ff4040, found {}", quoted(range))
                }
            }
        };
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        let class = Self { name: name.to_owned(), low: colour(low, 1)?, high: colour(high, 255)? };
        if !class.contains(class.low) {
            bail!("the range {} is empty: no channel may be higher in the first colour", quoted(range));
        }
        Ok(class)
    }

    pub fn contains(&self, colour: Rgba) -> bool {
        let [low, high, colour] = [self.low, self.high, colour].map(<[u8; 4]>::from);
        (0..4).all(|channel| (low[channel]..=high[channel]).contains(&colour[channel]))
    }
}

/// `NAME=RANGE`, or a range that names itself.
impl FromStr for ColourClass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, range) = text.split_once('=').unwrap_or((text, text));
        Self::new(name, range)
    }
}
