use std::path::PathBuf;

use clap::Subcommand;

use super::cells::{Cells, SheetOptions};
use super::{Status, console};
use crate::base::error::Result;
use crate::base::limits;
use crate::disk::Disk;
use crate::pixel::collide::boxes::{BoxSet, Sprite};
use crate::reports::picture;

#[derive(Debug, Subcommand)]
pub(super) enum Boxes {
    /// Fit boxes to the visible pixels of each cell, and print them as a box file
    #[command(after_help = "Example:
  v6hit boxes fit example:spritesheets --count 3 --output fitted.boxes")]
    Fit {
        #[command(flatten)]
        sheet: SheetOptions,

        /// The most boxes for a cell
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=limits::BOXES_PER_CELL as i64))]
        count: u8,

        /// Only these cells, such as 0-11,36-39
        #[arg(long, default_value = "all")]
        cells: Cells,

        /// Where to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Draw a box file over its sheet
    #[command(after_help = "Example:
  v6hit boxes draw example:fencer.boxes example:spritesheets --picture boxes.png")]
    Draw {
        /// The box file
        file: PathBuf,

        #[command(flatten)]
        sheet: SheetOptions,

        /// Only these cells [default: all that have boxes]
        #[arg(long)]
        cells: Option<Cells>,

        /// Where to write the picture
        #[arg(long, value_name = "PNG")]
        picture: PathBuf,
    },
    /// Say whether box N of one sprite touches box M of another. A missing number is no hit
    ///
    /// A sprite is CELL@X,Y, then any of +mirror-x, +mirror-y, +turn-90, +turn-180 and +turn-270.
    #[command(after_help = "Example:
  v6hit boxes touch example:fencer.boxes 42@0,0 2 0@-14,-4+mirror-x 1")]
    Touch {
        /// The box file
        file: PathBuf,
        /// The first sprite
        first: Sprite,
        /// The number of its box
        n: u8,
        /// The second sprite
        second: Sprite,
        /// The number of its box
        m: u8,
    },
}

impl Boxes {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        match self {
            Self::Fit { sheet, count, cells, output } => {
                let sheet = sheet.open(disk)?;
                let masks = cells.on(&sheet)?.into_iter().map(|cell| (cell, sheet.drawn(sheet.natural_cut(), cell)));
                let text = BoxSet::fitted(masks, count.into()).to_string();
                output.map_or_else(|| console::print(&text), |file| console::write(disk, &file, text.as_bytes()))?;
            }
            Self::Draw { file, sheet, cells, picture } => {
                let (boxes, sheet) = (BoxSet::open(&disk.at(file))?, sheet.open(disk)?);
                let cells: Vec<u16> = cells
                    .unwrap_or(Cells::ALL)
                    .on(&sheet)?
                    .into_iter()
                    .filter(|&cell| !boxes.of(cell).is_empty())
                    .collect();
                console::write_png(disk, &picture, &picture::cells::named_boxes(&sheet, &boxes, &cells))?;
            }
            Self::Touch { file, first, n, second, m } => {
                console::print(if BoxSet::open(&disk.at(file))?.touches((first, n), (second, m)) {
                    "hit\n"
                } else {
                    "no hit\n"
                })?
            }
        }
        Ok(Status::Answered)
    }
}
