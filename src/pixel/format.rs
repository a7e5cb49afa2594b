use byteorder::{BigEndian, ByteOrder as _, LittleEndian};

use super::Rgba;

/// The order in which a pixel's word lies in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    /// Lowest byte first, as on x86 and ARM.
    Little,
    /// Highest byte first, as on PowerPC.
    Big,
}

/// How a surface stores a pixel: a size, a mask for each channel, and a byte order.
///
/// The names are SDL's, and list the channels from the top of the word down.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PixelFormat {
    bytes: usize,
    /// Red, green, blue and alpha. Each is one whole byte, or 0 for a missing alpha.
    masks: [u32; 4],
    order: ByteOrder,
}

impl PixelFormat {
    /// The format of 2.2's surfaces.
    pub const ABGR8888: Self = Self::little(4, [0xff, 0xff00, 0xff_0000, 0xff00_0000]);
    /// The format of 2.4's surfaces.
    pub const ARGB8888: Self = Self::little(4, [0xff_0000, 0xff00, 0xff, 0xff00_0000]);
    /// The format that 2.2's pixel test was written for.
    pub const RGBA8888: Self = Self::little(4, [0xff00_0000, 0xff_0000, 0xff00, 0xff]);
    /// Blue at the top and alpha at the bottom.
    pub const BGRA8888: Self = Self::little(4, [0xff00, 0xff_0000, 0xff00_0000, 0xff]);
    /// Three bytes with red at the top, and no alpha.
    pub const RGB888: Self = Self::little(3, [0xff_0000, 0xff00, 0xff, 0]);
    /// Three bytes with blue at the top, and no alpha.
    pub const BGR888: Self = Self::little(3, [0xff, 0xff00, 0xff_0000, 0]);

    const fn little(bytes: usize, masks: [u32; 4]) -> Self {
        Self { bytes, masks, order: ByteOrder::Little }
    }

    /// Every format, in both byte orders.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::ABGR8888, Self::ARGB8888, Self::RGBA8888, Self::BGRA8888, Self::RGB888, Self::BGR888]
            .into_iter()
            .flat_map(|format| [format, format.with_order(ByteOrder::Big)])
    }

    /// The same masks with another byte order. The constants are little-endian.
    pub const fn with_order(self, order: ByteOrder) -> Self {
        Self { order, ..self }
    }

    /// The size of one pixel.
    pub const fn bytes_per_pixel(self) -> usize {
        self.bytes
    }

    /// The masks of red, green, blue and alpha. Alpha's is 0 in a format without it.
    pub const fn masks(self) -> [u32; 4] {
        self.masks
    }

    /// Reads the pixel at the start of `bytes`.
    ///
    /// # Panics
    /// If `bytes` is shorter than a pixel.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u32 {
        match (self.order, self.bytes) {
            (ByteOrder::Little, 4) => LittleEndian::read_u32(bytes),
            (ByteOrder::Big, 4) => BigEndian::read_u32(bytes),
            (ByteOrder::Little, _) => LittleEndian::read_u24(bytes),
            (ByteOrder::Big, _) => BigEndian::read_u24(bytes),
        }
    }

    /// The bytes of a surface that holds `pixels`.
    pub fn encode(self, pixels: &[Rgba]) -> Vec<u8> {
        let mut surface = vec![0; pixels.len() * self.bytes];
        for (bytes, &pixel) in surface.chunks_exact_mut(self.bytes).zip(pixels) {
            match self.order {
                ByteOrder::Little => LittleEndian::write_uint(bytes, self.pack(pixel).into(), self.bytes),
                ByteOrder::Big => BigEndian::write_uint(bytes, self.pack(pixel).into(), self.bytes),
            }
        }
        surface
    }

    /// The word for a colour.
    #[inline]
    pub fn pack(self, colour: Rgba) -> u32 {
        let channels: [u8; 4] = colour.into();
        channels
            .into_iter()
            .zip(self.masks)
            .fold(0, |word, (value, mask)| word | (u32::from(value) * 0x0101_0101) & mask)
    }

    /// The colour in a word. Without an alpha mask it is opaque, as SDL has it.
    pub fn unpack(self, word: u32) -> Rgba {
        let [r, g, b, a] = self.masks.map(|mask| (word & mask).checked_shr(mask.trailing_zeros()).unwrap_or(255) as u8);
        Rgba { r, g, b, a }
    }
}
