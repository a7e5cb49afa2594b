use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::cells::{Cells, SheetOptions, size};
use super::options::{RoundingOption, TableFormatOption};
use super::{Status, console};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::disk::Disk;
use crate::pixel::PixelRule;
use crate::pixel::collide::Rule;
use crate::pixel::sheet::{PLAYER_CELLS, SAD_OFFSET};
use crate::reports::{self, picture};
use crate::tools::models::{Comparison, Model};

/// Compare every collision model with the exact alpha rule on a sheet: false hits, misses and bytes
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit models example:spritesheets
  v6hit models sprites.png --cells 36-39 --rules grid2,grid4,boxes=mine.boxes --picture models.png")]
pub(super) struct Models {
    #[command(flatten)]
    sheet: SheetOptions,

    /// The rules to compare [default: the game's three, box, three fitted boxes, grid4, grid8 and two probes]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    rules: Vec<Rule>,

    /// The cells to test against the player's [default: all but the player's own]
    #[arg(long)]
    cells: Option<Cells>,

    /// The enemies' box, for the rule `box`
    #[arg(long = "box", value_name = "WxH", default_value = "16x16", value_parser = size)]
    enemy_box: Rect,

    /// Draw how each model sees one pair of cells
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,

    #[command(flatten)]
    rounding: RoundingOption,

    #[command(flatten)]
    format: TableFormatOption,
}

impl Models {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let (sheet, rounding) = (Arc::new(self.sheet.open(disk)?), self.rounding.get());
        let model = |rule: &Rule| Model::new(rule.clone(), &disk.files(), &sheet, rounding, self.enemy_box);
        let models = if self.rules.is_empty() {
            Model::standard(&sheet, rounding, self.enemy_box)?
        } else {
            self.rules.iter().map(model).collect::<Result<_>>()?
        };
        let mut cells = self.cells.as_ref().unwrap_or(&Cells::ALL).on(&sheet)?;
        // The four cells after the living player's are the dead one's.
        cells.retain(|&cell| {
            self.cells.is_some()
                || !(cell < PLAYER_CELLS.end + 4 || PLAYER_CELLS.contains(&cell.wrapping_sub(SAD_OFFSET)))
        });
        let comparison = Comparison::new(&sheet, &models, &cells)?;
        console::show_table(self.format.format, &comparison, reports::sheet::models, reports::sheet::models_csv)?;
        if let Some(file) = &self.picture {
            console::write_png(
                disk,
                file,
                &picture::cells::models(&model(&Rule::Pixels(PixelRule::Amask))?, &models, &comparison),
            )?;
        }
        Ok(Status::Answered)
    }
}
