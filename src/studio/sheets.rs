//! A sheet's cells under each rule, and the sheet with some of them made harmless.

use crate::reports::page::atlas::Look;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::open_files::{OpenFiles, Role};
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::words::{grouped, list};
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::target::Target;
use crate::pixel::collide::Rule;
use crate::pixel::image::Image;
use crate::pixel::sheet::Sheet;
use crate::pixel::{PixelRule, Rounding};
use crate::reports::page::{atlas, report, runs};
use crate::tools::sheet::bake::Recipe;

/// The sheets that some version loads for the level, the latest version's first.
fn of_level(setup: Option<&Setup>) -> Vec<Arc<Sheet>> {
    let loaded = |file| {
        let targets = Target::released().into_iter().rev();
        targets.filter_map(move |target| setup?.scenario.find_image(&target, file).ok()?)
    };
    [SPRITES, FLIP_SPRITES].into_iter().flat_map(loaded).collect()
}

pub(super) fn names(setup: Option<&Setup>, open: &OpenFiles) -> Vec<String> {
    let dropped = open.with(Role::Sheet).chain(open.with(Role::FlipSheet)).map(|path| path.display().to_string());
    let names = of_level(setup).into_iter().map(|sheet| sheet.name.clone()).chain(dropped);
    grouped(names.map(|name| (name, ()))).into_iter().map(|(name, _)| name).collect()
}

pub(super) fn open(setup: Option<&Setup>, open: &OpenFiles, name: &str) -> Result<Arc<Sheet>> {
    let loaded = of_level(setup).into_iter().find(|sheet| sheet.name == name);
    loaded.map_or_else(|| Sheet::open(&open.files.at(name)).map(Arc::new), Ok)
}

/// What the user wants changed in a sheet.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Marks {
    /// Sorted.
    harmless: Vec<u16>,
    /// Every other cell kills on all versions as it does on the latest.
    as_latest: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct SheetView {
    columns: u32,
    look: Look,
    pixel_rules: Vec<RuleView>,
    cells: Vec<CellView>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RuleView {
    versions: String,
    meaning: &'static str,
}

/// A cell's sprite, and its count of solid pixels, under each rule.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CellView {
    sprites: [String; 3],
    solid: [u32; 3],
}

impl Marks {
    pub fn bake(&self, sheet: &Sheet) -> Result<Vec<u8>> {
        let cells = || sheet.cells(sheet.natural_cut());
        let (harmless, others): (Vec<u16>, Vec<u16>) =
            cells().partition(|cell| self.harmless.binary_search(cell).is_ok());
        Ok(Recipe { harmless: &harmless, as_latest: if self.as_latest { &others } else { &[] }, ..Recipe::default() }
            .bake(sheet)?
            .png)
    }

    /// The cells as they are in the file that would be downloaded.
    pub fn view(&self, sheet: &Sheet) -> Result<SheetView> {
        let baked =
            (self.as_latest || !self.harmless.is_empty()).then(|| Image::decode(&self.bake(sheet)?)).transpose()?;
        let baked = baked.map(|image| Sheet { name: sheet.name.clone(), image });
        let (sheet, cut) = (baked.as_ref().unwrap_or(sheet), sheet.natural_cut());
        let pixel_rules = PixelRule::ALL.map(|rule| {
            let targets: Vec<Target> =
                Target::all().into_iter().filter(|target| target.rule == Rule::Pixels(rule)).collect();
            RuleView { versions: list(&targets), meaning: targets.first().map_or("", report::meaning) }
        });
        let cell = |cell| {
            let (masks, drawn) =
                (PixelRule::ALL.map(|rule| sheet.mask(cut, cell, rule, Rounding::default())), sheet.drawn(cut, cell));
            CellView {
                sprites: masks.each_ref().map(|solid| runs::sprite(solid, &drawn)),
                solid: masks.map(|solid| solid.count()),
            }
        };
        let (columns, cells) = (sheet.grid(cut).0 as u32, sheet.cells(cut).map(cell).collect());
        Ok(SheetView { columns, look: atlas::look(), pixel_rules: pixel_rules.into(), cells })
    }
}
