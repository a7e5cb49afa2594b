//! Holds the pixel model against real SDL2 surfaces and blits.
#![cfg(feature = "sdl")]

use sdl2::pixels::PixelFormatEnum;
use sdl2::render::BlendMode;
use sdl2::surface::Surface;
use v6hit::pixel::{ByteOrder, PixelFormat, PixelRule, Rgba, Rounding};

const NATIVE: ByteOrder = if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little };

fn pairs() -> Vec<Rgba> {
    (0..=255).flat_map(|alpha| (0..=255).map(move |red| Rgba::new(red, 40, 90, alpha))).collect()
}

/// As the game loads a PNG: RGBA bytes, converted to the surface's format.
fn converted(format: PixelFormatEnum) -> Surface<'static> {
    let mut bytes: Vec<u8> = pairs().into_iter().flat_map(<[u8; 4]>::from).collect();
    Surface::from_data(&mut bytes, 256, 256, 256 * 4, PixelFormatEnum::RGBA32).unwrap().convert_format(format).unwrap()
}

fn words(surface: &Surface, format: PixelFormat) -> Vec<u32> {
    surface.with_lock(|bytes| bytes.chunks_exact(format.bytes_per_pixel()).map(|pixel| format.read(pixel)).collect())
}

#[test]
fn our_formats_lay_pixels_out_as_sdl_does() {
    let formats = [
        (PixelFormatEnum::ABGR8888, PixelFormat::ABGR8888.with_order(NATIVE)),
        (PixelFormatEnum::ARGB8888, PixelFormat::ARGB8888.with_order(NATIVE)),
        (PixelFormatEnum::RGBA8888, PixelFormat::RGBA8888.with_order(NATIVE)),
        (PixelFormatEnum::BGRA8888, PixelFormat::BGRA8888.with_order(NATIVE)),
        // SDL names its three-byte formats by their order in memory.
        (PixelFormatEnum::RGB24, PixelFormat::RGB888.with_order(ByteOrder::Big)),
        (PixelFormatEnum::BGR24, PixelFormat::RGB888),
        (PixelFormatEnum::RGB24, PixelFormat::BGR888),
    ];
    for (theirs, ours) in formats {
        assert!(converted(theirs).with_lock(|bytes| bytes == ours.encode(&pairs())), "{theirs:?}");
    }
}

#[test]
fn the_load_step_matches_a_real_blit_for_every_red_and_alpha() {
    // sdl2-compat counts its releases from 2.30.50 and 2.32.50.
    let rounding = if sdl2::version::version().patch >= 50 { Rounding::Sdl3 } else { Rounding::Sdl2 };
    for (theirs, ours) in
        [(PixelFormatEnum::ABGR8888, PixelFormat::ABGR8888), (PixelFormatEnum::ARGB8888, PixelFormat::ARGB8888)]
    {
        let (mut sheet, mut cell, ours) =
            (converted(theirs), Surface::new(256, 256, theirs).unwrap(), ours.with_order(NATIVE));
        sheet.set_blend_mode(BlendMode::Blend).unwrap();
        sheet.blit(None, &mut cell, None).unwrap();
        let words = words(&cell, ours);
        assert_eq!(words.len(), 65_536);
        for (word, colour) in words.into_iter().zip(pairs()) {
            assert_eq!(
                PixelRule::Red.accepts(word, ours),
                PixelRule::Red.is_solid(colour, rounding),
                "{colour} in {theirs:?}"
            );
            assert!(ours.unpack(word).r.abs_diff(rounding.load(colour).r) <= 1, "{colour} in {theirs:?}");
            if theirs == PixelFormatEnum::ABGR8888 {
                assert_eq!(
                    word & 0xff != 0,
                    PixelRule::Red.is_solid(colour, rounding),
                    "2.2's literal mask, for {colour}"
                );
            }
        }
    }
}
