//! Pictures. Colours are Okabe and Ito's set for the colour-blind, and every picture has a legend.

pub(crate) mod animation;
pub(crate) mod canvas;
pub(crate) mod cells;
pub(crate) mod map;
pub(crate) mod press;
pub(crate) mod room;
pub(crate) mod run;

use crate::pixel::Rgba;

pub(crate) const BACKGROUND: Rgba = Rgba::hex(0x14161c);
pub(crate) const PANEL: Rgba = Rgba::hex(0x000000);
pub(crate) const RULE: Rgba = Rgba::hex(0x2c303a);
pub(crate) const WALL: Rgba = Rgba::hex(0x3a404e);
pub(crate) const GREY: Rgba = Rgba::hex(0x9098a8);
pub(crate) const WHITE: Rgba = Rgba::hex(0xffffff);
pub(crate) const SKY: Rgba = Rgba::hex(0x56b4e9);
pub(crate) const ORANGE: Rgba = Rgba::hex(0xe69f00);
/// Orange at half strength, for solid pixels that cannot be seen.
pub(crate) const DIM_ORANGE: Rgba = Rgba::hex(0x735000);
pub(crate) const YELLOW: Rgba = Rgba::hex(0xf0e442);
pub(crate) const GREEN: Rgba = Rgba::hex(0x009e73);
pub(crate) const PINK: Rgba = Rgba::hex(0xcc79a7);
pub(crate) const VERMILION: Rgba = Rgba::hex(0xd55e00);
pub(crate) const BLUE: Rgba = Rgba::hex(0x0072b2);

/// For things that are only told apart, such as targets.
pub(crate) fn series(index: usize) -> Rgba {
    [YELLOW, SKY, PINK, WHITE, GREEN, BLUE][index % 6]
}
