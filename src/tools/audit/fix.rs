//! The sheets that make every version collide as the latest does now.

use std::sync::Arc;

use crate::base::error::Result;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::game::target::Target;
use crate::pixel::sheet::Sheet;
use crate::tools::scenario::Scenario;
use crate::tools::sheet::bake::{Baked, Recipe};

/// Each file's name, and what it should hold. They start from the sheets that the latest version loads.
pub(crate) fn sheets(scenario: &Scenario) -> Result<Vec<(&'static str, Baked)>> {
    let latest = Target::latest();
    let flipped = scenario.find_image(&latest, FLIP_SPRITES)?;
    let bake = |(file, sheet): (_, Arc<Sheet>)| {
        let cells: Vec<u16> = sheet.cells(sheet.natural_cut()).collect();
        Ok((file, Recipe { as_latest: &cells, ..Recipe::default() }.bake(&sheet)?))
    };
    [(SPRITES, scenario.sheet(&latest, false)?)]
        .into_iter()
        .chain(flipped.map(|sheet| (FLIP_SPRITES, sheet)))
        .map(bake)
        .collect()
}
