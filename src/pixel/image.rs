//! RGBA images and their PNG files.

use std::io::{self, Read};

use byteorder::{BigEndian, ByteOrder};

use super::Rgba;
use crate::base::error::{Error, InFile, Result, bail};
use crate::base::files::Place;
use crate::base::geometry::{Point, Rect};
use crate::base::kind::FileKind;
use crate::base::limits;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Image {
    pub width: i32,
    pub height: i32,
    pub pixels: Vec<Rgba>,
}

impl Image {
    pub fn filled(width: i32, height: i32, colour: Rgba) -> Self {
        Self { width, height, pixels: vec![colour; (width * height) as usize] }
    }

    pub fn open(file: &Place) -> Result<Self> {
        Self::decode(&file.read()?).in_file(file)
    }

    /// Decodes to 8-bit RGBA as the game does, which keeps the colour of transparent pixels.
    pub fn decode(png: &[u8]) -> Result<Self> {
        match FileKind::of(png) {
            FileKind::Png => check_size(png)?,
            other => return Err(other.instead_of("a PNG image")),
        }
        let mut decoder = lodepng::Decoder::new();
        decoder.read_text_chunks(false);
        match decoder.decode(png) {
            Ok(lodepng::Image::RGBA(bitmap)) => Ok(Self {
                width: bitmap.width as i32,
                height: bitmap.height as i32,
                pixels: bitmap.buffer.into_iter().map(|p| Rgba::new(p.r, p.g, p.b, p.a)).collect(),
            }),
            Ok(_) => bail!("the PNG did not decode to RGBA"),
            Err(error) => bail!("the PNG is damaged: {error}"),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&pixel| <[u8; 4]>::from(pixel)).collect()
    }

    /// Encodes without loss, the colour of transparent pixels included.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut encoder = lodepng::Encoder::new();
        // Left to choose a colour type, lodepng may key out transparent pixels and lose their colour.
        encoder.set_auto_convert(self.pixels.iter().all(|pixel| pixel.a == 255));
        let png = encoder.encode(&self.bytes(), self.width as usize, self.height as usize);
        png.map_err(|error| Error::new(format_args!("cannot encode the PNG: {error}")))
    }

    pub fn area(&self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    /// The pixel at a point. Outside the image all is transparent black, as on the game's blank surfaces.
    #[inline]
    pub fn get(&self, at: Point) -> Rgba {
        if self.area().contains(at) { self.pixels[(at.y * self.width + at.x) as usize] } else { Rgba::default() }
    }

    /// Sets a pixel, if it lies inside the image.
    #[inline]
    pub fn set(&mut self, at: Point, colour: Rgba) {
        if self.area().contains(at) {
            self.pixels[(at.y * self.width + at.x) as usize] = colour;
        }
    }
}

/// Refuses a PNG that claims to be huge or that unpacks to more than it claims, before memory is spent on it.
fn check_size(png: &[u8]) -> Result<()> {
    let Some(header) = png.get(12..24).filter(|header| header.starts_with(b"IHDR")) else {
        bail!("the PNG is damaged: it has no header");
    };
    let (width, height) = (BigEndian::read_u32(&header[4..]), BigEndian::read_u32(&header[8..]));
    if width.max(height) > limits::IMAGE_SIDE || u64::from(width) * u64::from(height) > limits::IMAGE_PIXELS {
        let (side, all) = (limits::IMAGE_SIDE, limits::IMAGE_PIXELS);
        bail!("the image is {width}x{height}; the limit is {side} pixels a side and {all} in all");
    }
    let mut packed = Vec::new();
    let mut rest = &png[8..];
    while let Some((head, body)) = rest.split_at_checked(8) {
        let length = (BigEndian::read_u32(head) as usize).min(body.len());
        if &head[4..] == b"IDAT" {
            packed.extend_from_slice(&body[..length]);
        }
        rest = body.get(length + 4..).unwrap_or_default();
    }
    // Eight bytes a pixel at the deepest, and a filter byte for each row of each interlacing pass.
    let most = (u64::from(width) * 8 + 8) * u64::from(height);
    let unpacked = io::copy(&mut flate2::read::ZlibDecoder::new(&packed[..]).take(most + 1), &mut io::sink());
    if unpacked.is_ok_and(|bytes| bytes > most) {
        bail!("the PNG is damaged: it holds more data than a {width}x{height} image can");
    }
    Ok(())
}
