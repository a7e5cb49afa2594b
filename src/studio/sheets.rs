//! A sheet's cells under each rule, and the sheet with some of them made harmless.

use std::sync::Arc;

use serde_json::{Value, json};

use super::shelf::{Role, Shelf};
use super::stage::Scene;
use crate::base::error::Result;
use crate::base::words::{grouped, list};
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::target::Target;
use crate::pixel::collide::Rule;
use crate::pixel::image::Image;
use crate::pixel::sheet::Sheet;
use crate::pixel::{PixelRule, Rounding};
use crate::reports::page::{atlas, footage, report};
use crate::tools::sheet::bake::Recipe;

/// The sheets that some version loads for the level, the latest version's first.
fn of_level(scene: Option<&Scene>) -> Vec<Arc<Sheet>> {
    let loaded = |file| {
        let targets = Target::released().into_iter().rev();
        targets.filter_map(move |target| scene?.scenario.find_image(&target, file).ok()?)
    };
    [SPRITES, FLIP_SPRITES].into_iter().flat_map(loaded).collect()
}

pub(super) fn names(scene: Option<&Scene>, shelf: &Shelf) -> Vec<String> {
    let dropped = shelf.with(Role::Sheet).map(|path| path.display().to_string());
    let names = of_level(scene).into_iter().map(|sheet| sheet.name.clone()).chain(dropped);
    grouped(names.map(|name| (name, ()))).into_iter().map(|(name, _)| name).collect()
}

pub(super) fn open(scene: Option<&Scene>, shelf: &Shelf, name: &str) -> Result<Arc<Sheet>> {
    let loaded = of_level(scene).into_iter().find(|sheet| sheet.name == name);
    loaded.map_or_else(|| Sheet::open(&shelf.files.at(name)).map(Arc::new), Ok)
}

/// `harmless` is sorted.
pub(super) fn bake(sheet: &Sheet, harmless: &[u16]) -> Result<Vec<u8>> {
    Ok(Recipe { harmless, ..Recipe::default() }.bake(sheet)?.png)
}

/// The cells as they are in the file that would be downloaded.
pub(super) fn view(sheet: &Sheet, harmless: &[u16]) -> Result<Value> {
    let baked = (!harmless.is_empty()).then(|| Image::decode(&bake(sheet, harmless)?)).transpose()?;
    let baked = baked.map(|image| Sheet { name: sheet.name.clone(), image });
    let (sheet, cut) = (baked.as_ref().unwrap_or(sheet), sheet.natural_cut());
    let rules = PixelRule::ALL.map(|rule| {
        let targets: Vec<Target> =
            Target::all().into_iter().filter(|target| target.rule == Rule::Pixels(rule)).collect();
        json!({"versions": list(&targets), "meaning": targets.first().map(report::meaning)})
    });
    let cell = |cell| {
        let (masks, drawn) =
            (PixelRule::ALL.map(|rule| sheet.mask(cut, cell, rule, Rounding::default())), sheet.drawn(cut, cell));
        let sprites = masks.each_ref().map(|solid| footage::sprite(solid, &drawn));
        json!({"sprites": sprites, "solid": masks.map(|solid| solid.count())})
    };
    let cells: Vec<Value> = sheet.cells(cut).map(cell).collect();
    Ok(json!({"columns": sheet.grid(cut).0, "look": atlas::look(), "rules": rules, "cells": cells}))
}
