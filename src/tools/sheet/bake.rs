//! Rewrites a sheet's colours so that it collides as painted. The game shows only alpha, so the look stays.

use serde::Serialize;

use crate::base::error::{Error, Result, bail};
use crate::base::geometry::Point;
use crate::pixel::image::Image;
use crate::pixel::sheet::Sheet;
use crate::pixel::{PixelRule, Rgba, Rounding};
use crate::tools::sheet::classes::depends_on_sdl;

/// The least alpha at which full red survives loading on every build of SDL.
const LEAST_LETHAL_ALPHA: u8 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Paint {
    Harmless,
    Lethal,
    /// Lethal on 2.0 and 2.1 alone.
    LethalBefore2_2,
}

impl Paint {
    /// Red, green or blue, by the strongest channel, so that any editor's swatch will do.
    fn of(colour: Rgba) -> Result<Option<Self>> {
        let Rgba { r, g, b, a } = colour;
        let leads = |channel: u8, others: [u8; 2]| {
            channel >= 96 && others.iter().all(|&other| u32::from(other) * 3 <= u32::from(channel) * 2)
        };
        match a {
            0 => Ok(None),
            128.. if leads(r, [g, b]) => Ok(Some(Self::Lethal)),
            128.. if leads(g, [r, b]) => Ok(Some(Self::Harmless)),
            128.. if leads(b, [r, g]) => Ok(Some(Self::LethalBefore2_2)),
            _ => bail!(
                "{colour} is no paint: use opaque red (lethal), green (harmless) or blue (lethal only on 2.0 and 2.1), or leave it transparent"
            ),
        }
    }

    /// Whether a colour collides as this paint says, on every released version and build of SDL.
    fn holds_for(self, colour: Rgba) -> bool {
        let solid = [PixelRule::AnyRgb, PixelRule::Red].map(|rule| rule.is_solid(colour, Rounding::Sdl2));
        !depends_on_sdl(colour) && solid == [self != Self::Harmless, self == Self::Lethal]
    }

    /// The nearest colour that holds. Only lethal paint on an unseen pixel needs another alpha.
    fn applied_to(self, colour: Rgba) -> Rgba {
        match self {
            _ if self.holds_for(colour) => colour,
            Self::Harmless => Rgba::default().with_alpha(colour.a),
            Self::LethalBefore2_2 => Rgba { r: 0, b: colour.b.max(colour.r).max(u8::from(colour.g == 0)), ..colour },
            Self::Lethal => {
                let a = colour.a.max(LEAST_LETHAL_ALPHA);
                Rgba { r: colour.r.max(256u16.div_ceil(a.into()) as u8), a, ..colour }
            }
        }
    }
}

/// What to bake. Each entry overrides those before it.
#[derive(Debug, Default)]
pub(crate) struct Recipe<'a> {
    /// Cells in which the pixels that kill from 2.2 on do so on every version, and no others.
    pub as_latest: &'a [u16],
    /// Cells in which exactly the visible pixels are solid, under all rules.
    pub uniform: &'a [u16],
    /// Cells in which nothing is solid.
    pub harmless: &'a [u16],
    pub layer: Option<&'a Sheet>,
    /// Raises an alpha of 0 or 1 to 2 where a pixel must be lethal.
    pub allows_faint: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Baked {
    pub sheet: String,
    /// Pixels that have a paint, and those of them whose colour had to change.
    pub painted: usize,
    pub recoloured: usize,
    /// Pixels whose alpha was raised to 2 of 255.
    pub made_faint: usize,
    #[serde(skip)]
    pub png: Vec<u8>,
}

impl Recipe<'_> {
    fn paints(&self, art: &Sheet) -> Result<Vec<Option<Paint>>> {
        let (cut, size) = (art.natural_cut(), |sheet: &Sheet| format!("{}x{}", sheet.image.width, sheet.image.height));
        if let Some(layer) = self.layer.filter(|layer| size(layer) != size(art)) {
            return Err(Error::new(format_args!("the layer is {}, and the art is {}", size(layer), size(art)))
                .in_file(&layer.name));
        }
        let paint = |at: Point| {
            let painted = self.layer.map(|layer| {
                Paint::of(layer.image.get(at))
                    .map_err(|error| error.at(format_args!("pixel {at}")).in_file(&layer.name))
            });
            let is_in = |cells: &[u16]| art.cell_at(cut, at).is_some_and(|cell| cells.binary_search(&cell).is_ok());
            let visible = if art.image.get(at).a > 0 { Paint::Lethal } else { Paint::Harmless };
            let kills_now = PixelRule::Red.is_solid(art.image.get(at), Rounding::Sdl2);
            Ok(painted
                .transpose()?
                .flatten()
                .or(is_in(self.harmless).then_some(Paint::Harmless))
                .or(is_in(self.uniform).then_some(visible))
                .or(is_in(self.as_latest).then_some(if kills_now { Paint::Lethal } else { Paint::Harmless })))
        };
        art.image.area().points().map(paint).collect()
    }

    pub fn bake(&self, art: &Sheet) -> Result<Baked> {
        let (paints, old) = (self.paints(art)?, &art.image.pixels);
        let pixels: Vec<Rgba> = old
            .iter()
            .zip(&paints)
            .map(|(&colour, paint)| paint.map_or(colour, |paint| paint.applied_to(colour)))
            .collect();
        let faint: Vec<Point> = art
            .image
            .area()
            .points()
            .zip(old.iter().zip(&pixels))
            .filter(|(_, (old, new))| old.a != new.a)
            .map(|(at, _)| at)
            .collect();
        if let (Some(&first), false) = (faint.first(), self.allows_faint) {
            let cause = format!(
                "this pixel cannot be lethal everywhere and look the same, and {} cannot in all: from 2.2 on, loading multiplies red by alpha, and alpha {} \
                 leaves none that every SDL counts. --allow-faint raises their alpha to 2 of 255, which cannot be seen in play",
                faint.len(),
                art.image.get(first).a
            );
            return Err(Error::new(cause).at(format_args!("pixel {first}")).in_file(&art.name));
        }

        // The check reads the file's own bytes back, so that it covers the encoder too.
        let png = Image { pixels, ..art.image }.encode()?;
        let written = Image::decode(&png)?.pixels;
        let is_right = |((old, new), paint): ((&Rgba, &Rgba), &Option<Paint>)| match paint {
            None => old == new,
            Some(paint) => {
                paint.holds_for(*new)
                    && (old.a == new.a || (*paint == Paint::Lethal && old.a < new.a && new.a == LEAST_LETHAL_ALPHA))
            }
        };
        if written.len() != old.len() || !old.iter().zip(&written).zip(&paints).all(is_right) {
            bail!("the baked sheet does not collide as painted, which is a bug in v6hit; nothing was written");
        }
        let recoloured = old.iter().zip(&written).filter(|(old, new)| old != new).count();
        Ok(Baked {
            sheet: art.name.clone(),
            painted: paints.iter().flatten().count(),
            recoloured,
            made_faint: faint.len(),
            png,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;

    use super::*;
    use crate::game::target::Target;
    use crate::game::testing::{any_colour, cases};
    use crate::pixel::collide::Collider;

    const SWATCHES: [Rgba; 4] = [Rgba::new(9, 9, 9, 0), Rgba::hex(0x22b14c), Rgba::hex(0xed1c24), Rgba::hex(0x3f48cc)];

    fn cell_of(pixels: impl Iterator<Item = Rgba>) -> Sheet {
        Sheet { name: "cell".into(), image: Image { width: 32, height: 32, pixels: pixels.collect() } }
    }

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn any_baked_sheet_collides_as_painted_on_every_released_version(pixels in prop::collection::vec((any_colour(), 0..4usize), 1024)) {
            let (art, layer) = (cell_of(pixels.iter().map(|pixel| pixel.0)), cell_of(pixels.iter().map(|pixel| SWATCHES[pixel.1])));
            let baked = Recipe { layer: Some(&layer), allows_faint: true, ..Recipe::default() }.bake(&art).unwrap();
            let baked = Arc::new(Sheet { name: "baked".into(), image: Image::decode(&baked.png).unwrap() });
            for (target, rounding) in Target::released().iter().flat_map(|target| [Rounding::Sdl2, Rounding::Sdl3].map(|rounding| (target, rounding))) {
                let collider = Collider::new(target.rule.clone(), baked.clone(), target.cut(), rounding).unwrap();
                for (at, &(old, paint)) in art.image.area().points().zip(&pixels) {
                    let new = baked.image.get(at);
                    prop_assert_eq!(new.a, if paint == 2 { old.a.max(2) } else { old.a });
                    match paint {
                        0 => prop_assert_eq!(new, old),
                        _ => prop_assert_eq!(collider.solid(0).contains(at), paint == 2 || (paint == 3 && target.has_assumed_physics())),
                    }
                }
            }
        }

        #[test]
        fn a_uniform_cell_has_one_mask_under_all_rules(pixels in prop::collection::vec(any_colour(), 1024)) {
            let art = cell_of(pixels.into_iter());
            let baked = Recipe { uniform: &[0], allows_faint: true, ..Recipe::default() }.bake(&art).unwrap();
            let (baked, cut) = (Sheet { name: "baked".into(), image: Image::decode(&baked.png).unwrap() }, art.natural_cut());
            for rule in PixelRule::ALL {
                prop_assert_eq!(baked.mask(cut, 0, rule, Rounding::Sdl2), art.drawn(cut, 0));
            }
        }
    }

    #[test]
    fn an_invisible_lethal_pixel_is_explained() {
        let (art, layer) = (
            cell_of([Rgba::default(); 1024].into_iter()),
            cell_of((0..1024).map(|index| SWATCHES[if index == 33 { 2 } else { 0 }])),
        );
        let error = Recipe { layer: Some(&layer), ..Recipe::default() }.bake(&art).unwrap_err().to_string();
        assert!(
            error.starts_with("cell: pixel 1,1: this pixel cannot be lethal") && error.contains("--allow-faint"),
            "{error}"
        );
    }
}
