//! Drawing on an image, and the frame that every picture shares: a title, captioned panels and a legend.

use embedded_graphics::mono_font::iso_8859_1::{FONT_6X10, FONT_8X13, FONT_9X18_BOLD};
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude as graphics;
use embedded_graphics::text::{Baseline, Text};
use embedded_graphics::{Drawable, Pixel};

use super::{BACKGROUND, GREY, RULE, WHITE};
use crate::base::geometry::{Point, Rect};
use crate::base::text::printable;
use crate::pixel::Rgba;
use crate::pixel::image::Image;
use crate::pixel::sheet::Mask;
use crate::tools::diff::watch::swept;

pub(crate) const SMALL: &MonoFont = &FONT_6X10;
pub(crate) const BODY: &MonoFont = &FONT_8X13;
pub(super) const TITLE: &MonoFont = &FONT_9X18_BOLD;
pub(super) const MARGIN: i32 = 12;
const LINE: i32 = 18;
/// Narrower pictures would fold their legends into a column.
const NARROWEST: i32 = 560;

struct Pen<'a>(&'a mut Image, Rgba);

impl graphics::OriginDimensions for Pen<'_> {
    fn size(&self) -> graphics::Size {
        graphics::Size::new(self.0.width as u32, self.0.height as u32)
    }
}

impl graphics::DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Self::Error> {
        pixels.into_iter().for_each(|Pixel(at, _)| self.0.set(Point::new(at.x, at.y), self.1));
        Ok(())
    }
}

pub(crate) fn text_width(font: &MonoFont, text: &str) -> i32 {
    text.chars().count() as i32 * font.character_size.width as i32
}

impl Rect {
    pub(crate) fn scaled(self, scale: i32) -> Self {
        // Things far outside a room are never seen, and would overflow.
        let seen = self.intersection(Self::new(-10_000, -10_000, 20_000, 20_000));
        Self::new(seen.x.min(10_000) * scale, seen.y.min(10_000) * scale, seen.w.max(0) * scale, seen.h.max(0) * scale)
    }
}

impl Image {
    /// Paints over what is there, by the colour's alpha.
    pub fn fill(&mut self, area: Rect, colour: Rgba) {
        let mix = |under: u8, over: u8| {
            ((u32::from(under) * u32::from(255 - colour.a) + u32::from(over) * u32::from(colour.a)) / 255) as u8
        };
        for at in area.intersection(self.area()).points() {
            let under = self.get(at);
            self.set(
                at,
                Rgba::new(
                    mix(under.r, colour.r),
                    mix(under.g, colour.g),
                    mix(under.b, colour.b),
                    under.a.max(colour.a),
                ),
            );
        }
    }

    pub fn outline(&mut self, area: Rect, colour: Rgba) {
        let (row, column) = (Rect { h: 1, ..area }, Rect { w: 1, ..area });
        for side in [row, column, Rect { y: area.bottom() - 1, ..row }, Rect { x: area.right() - 1, ..column }] {
            self.fill(side, colour);
        }
    }

    pub fn line(&mut self, from: Point, to: Point, thickness: i32, colour: Rgba) {
        for at in swept(from, to).chain([from, to]) {
            self.fill(Rect::new(at.x - thickness / 2, at.y - thickness / 2, thickness, thickness), colour);
        }
    }

    /// Draws a mask whose corner is at `at`, both before scaling.
    pub fn stamp(&mut self, mask: &Mask, at: Point, scale: i32, colour: Rgba) {
        mask.points().for_each(|pixel| self.fill(Rect::sized(at + pixel, 1, 1).scaled(scale), colour));
    }

    pub fn text(&mut self, at: Point, font: &MonoFont, colour: Rgba, text: &str) {
        let (at, style) = (graphics::Point::new(at.x, at.y), MonoTextStyle::new(font, BinaryColor::On));
        let Ok(_) = Text::with_baseline(&printable(text), at, style, Baseline::Top).draw(&mut Pen(self, colour));
    }

    /// One row of an area that lies within the image.
    pub fn row(&self, area: Rect, y: i32) -> &[Rgba] {
        &self.pixels[(y * self.width + area.x) as usize..][..area.w as usize]
    }

    pub fn row_mut(&mut self, area: Rect, y: i32) -> &mut [Rgba] {
        &mut self.pixels[(y * self.width + area.x) as usize..][..area.w as usize]
    }

    pub fn paste(&mut self, image: &Self, corner: Point) {
        let area = image.area().moved(corner).intersection(self.area());
        for y in (area.y..area.bottom()).filter(|_| !area.is_empty()) {
            self.row_mut(area, y).copy_from_slice(image.row(Rect { x: area.x - corner.x, ..area }, y - corner.y));
        }
    }

    pub fn from_fn(width: i32, height: i32, colour: impl FnMut(Point) -> Rgba) -> Self {
        Self { width, height, pixels: Rect::new(0, 0, width, height).points().map(colour).collect() }
    }

    pub fn scaled(&self, scale: i32) -> Self {
        let mut pixels = Vec::with_capacity(self.pixels.len() * (scale * scale) as usize);
        for row in self.pixels.chunks(self.width.max(1) as usize) {
            let start = pixels.len();
            pixels.extend(row.iter().flat_map(|&pixel| std::iter::repeat_n(pixel, scale as usize)));
            (1..scale).for_each(|_| pixels.extend_from_within(start..start + row.len() * scale as usize));
        }
        Self { width: self.width * scale, height: self.height * scale, pixels }
    }
}

#[derive(Default)]
pub(crate) struct Figure {
    pub title: String,
    /// Each with its caption. They share one size.
    pub panels: Vec<(String, Image)>,
    pub columns: usize,
    pub legend: Vec<(Rgba, String)>,
    pub notes: Vec<String>,
}

fn folded(text: &str, font: &MonoFont, width: i32) -> Vec<String> {
    let most = (width / text_width(font, " ")).max(1) as usize;
    textwrap::wrap(text, most).into_iter().take(4).map(String::from).collect()
}

impl Figure {
    pub fn draw(&self) -> Image {
        self.draw_with_corners().0
    }

    /// Also gives the corner of each panel.
    pub fn draw_with_corners(&self) -> (Image, Vec<Point>) {
        let mut corners = Vec::new();
        let columns = self.columns.clamp(1, self.panels.len().max(1)) as i32;
        let (w, h) = self.panels.iter().fold((0, 0), |(w, h), (_, panel)| (w.max(panel.width), h.max(panel.height)));
        let inner = (columns * (w + MARGIN) - MARGIN).max(NARROWEST);
        let caption_width = if columns == 1 { inner } else { w };
        let captions: Vec<Vec<String>> =
            self.panels.iter().map(|(caption, _)| folded(caption, BODY, caption_width)).collect();
        let caption_lines =
            captions.iter().filter(|lines| !lines[0].is_empty()).map(Vec::len).max().unwrap_or(0) as i32;
        let (title, pitch) = (folded(&self.title, TITLE, inner), caption_lines * LINE + h + MARGIN);
        let panels_top = MARGIN + title.len() as i32 * LINE + MARGIN / 2;

        let mut next = Point::new(MARGIN, panels_top + self.panels.len().div_ceil(columns as usize) as i32 * pitch);
        let mut place = |label: &str| {
            let width = LINE + text_width(BODY, label);
            if next.x > MARGIN && next.x + width > MARGIN + inner {
                next = Point::new(MARGIN, next.y + LINE);
            }
            let at = next;
            next.x += width + LINE;
            at
        };
        let legend: Vec<Point> = self.legend.iter().map(|(_, label)| place(label)).collect();
        let notes_top = next.y + if legend.is_empty() { 0 } else { LINE + 4 };
        let notes: Vec<String> = self.notes.iter().flat_map(|note| folded(note, BODY, inner)).collect();

        let mut image =
            Image::filled(inner + 2 * MARGIN, notes_top + notes.len() as i32 * LINE + MARGIN / 2, BACKGROUND);
        (0..)
            .zip(&title)
            .for_each(|(row, line)| image.text(Point::new(MARGIN, MARGIN + row * LINE), TITLE, WHITE, line));
        for (index, ((_, panel), caption)) in (0..).zip(self.panels.iter().zip(&captions)) {
            let corner = Point::new(MARGIN + index % columns * (w + MARGIN), panels_top + index / columns * pitch);
            (0..)
                .zip(caption)
                .for_each(|(row, line)| image.text(corner + Point::new(0, row * LINE), BODY, WHITE, line));
            let corner = corner + Point::new(0, caption_lines * LINE);
            image.outline(panel.area().moved(corner).grown(1, 1), RULE);
            image.paste(panel, corner);
            corners.push(corner);
        }
        for (at, (colour, label)) in legend.into_iter().zip(&self.legend) {
            image.fill(Rect::sized(at, 12, 12), *colour);
            image.text(at + Point::new(LINE, 0), BODY, WHITE, label);
        }
        (0..)
            .zip(&notes)
            .for_each(|(row, line)| image.text(Point::new(MARGIN, notes_top + row * LINE), BODY, GREY, line));
        (image, corners)
    }
}
