//! The flags that name a sheet and some of its cells.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;

use crate::base::error::{Error, Result, bail, quoted};
use crate::base::files::Place;
use crate::base::geometry::{Rect, numbers};
use crate::disk::Disk;
use crate::formats::graphics::{FLIP_SPRITES, SPRITES};
use crate::pixel::sheet::Sheet;
use crate::pixel::sheet::source::Graphics;

/// `36-39,78`, or `all`.
#[derive(Debug, Clone)]
pub(super) struct Cells(Option<Vec<RangeInclusive<u16>>>);

impl FromStr for Cells {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
                .filter(|range: &RangeInclusive<u16>| !range.is_empty())
        };
        match text.split(',').map(range).collect() {
            _ if text.eq_ignore_ascii_case("all") => Ok(Self(None)),
            None => bail!("expected cells such as 36-39,78 or `all`, found {}", quoted(text)),
            ranges => Ok(Self(ranges)),
        }
    }
}

impl Cells {
    pub const ALL: Self = Self(None);

    /// The chosen cells, sorted. All must be on the sheet.
    pub fn on(&self, sheet: &Sheet) -> Result<Vec<u16>> {
        let all = sheet.cells(sheet.natural_cut());
        if let Some(range) = self.0.iter().flatten().find(|range| !all.contains(range.end())) {
            return Err(Error::new(format_args!(
                "there is no cell {}: the sheet has {}, counted from 0",
                range.end(),
                all.end
            ))
            .in_file(&sheet.name));
        }
        Ok(all
            .filter(|cell| self.0.as_ref().is_none_or(|ranges| ranges.iter().any(|range| range.contains(cell))))
            .collect())
    }
}

#[derive(Debug, Args)]
pub(super) struct SheetOptions {
    /// A PNG, or a data.zip or folder that holds sprites.png
    #[arg(value_name = "PNG")]
    sheet: PathBuf,

    /// Take flipsprites.png from the zip or folder
    #[arg(long)]
    pub flip_mode: bool,
}

impl SheetOptions {
    pub fn open(&self, disk: &Disk) -> Result<Sheet> {
        open_sheet(&disk.at(&self.sheet), self.flip_mode)
    }
}

pub(super) fn open_sheet(place: &Place, flip_mode: bool) -> Result<Sheet> {
    Graphics::at(place)?.require(if flip_mode { FLIP_SPRITES } else { SPRITES })
}

/// `WxH`, as a rectangle at the origin.
pub(super) fn size(text: &str) -> Result<Rect> {
    match numbers(text, "WxH")? {
        [w @ 1..=1000, h @ 1..=1000] => Ok(Rect::new(0, 0, w, h)),
        _ => bail!("each side must be from 1 to 1000"),
    }
}
