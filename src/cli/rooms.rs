use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::options::{LevelOptions, TableFormat, TableFormatOption};
use super::progress;
use super::{Status, console, playtest};
use crate::base::error::{Result, bail};
use crate::disk::Disk;
use crate::formats::room_file;
use crate::game::target::Target;
use crate::reports;
use crate::tools::playtest::result::Playtest;
use crate::tools::rooms::{RoomFilter, RoomList};

/// List and filter a level's rooms, or export some to a room file
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit rooms VVVVVV --differing
  v6hit rooms VVVVVV vertigo --export vertigo.room
  v6hit rooms mylevel.zip --picture map.png")]
pub(super) struct Rooms {
    #[command(flatten)]
    level: LevelOptions,

    /// Only the room at X,Y, or those whose names hold this text in any letter case
    #[arg(value_name = "X,Y|NAME")]
    filter: Option<String>,

    /// The same, spelled as other commands spell it
    #[arg(long, value_name = "X,Y|NAME", conflicts_with = "filter")]
    room: Option<String>,

    /// Only rooms with enemies
    #[arg(long)]
    enemies: bool,

    /// Only rooms with an enemy whose pixels differ by version
    #[arg(long)]
    differing: bool,

    /// Blank rooms too
    #[arg(long)]
    all: bool,

    /// Compare the pixels of flipsprites.png
    #[arg(long)]
    flip_mode: bool,

    /// Write the listed rooms to a room file, for what-if edits
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,

    /// Draw the listed rooms in their places on the map, with what a player can reach on 2.4
    #[arg(long, value_name = "PNG")]
    picture: Option<PathBuf>,

    /// How long to explore for the picture. With 0 it shows the rooms alone
    #[arg(long, value_name = "SECONDS", default_value = "20", requires = "picture", value_parser = progress::seconds)]
    time_limit: Duration,

    #[command(flatten)]
    format: TableFormatOption,
}

impl Rooms {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let mut strat = self.level.open(disk)?;
        strat.start.flip_mode |= self.flip_mode;
        let scenario = strat.scenario()?;
        // An export or a picture needs its blank rooms, because the player can fall through them.
        let with_blank = self.all || self.export.is_some() || self.picture.is_some();
        let filter = RoomFilter {
            text: self.filter.or(self.room),
            with_enemies: self.enemies,
            differing: self.differing,
            with_blank,
        };
        let list = RoomList::new(&scenario, &filter)?;
        console::warn_of(&list.provenance);
        if let Some(file) = &self.export {
            let rooms: Vec<_> = list.rooms.iter().filter_map(|entry| scenario.level.room(entry.room)).collect();
            if rooms.is_empty() {
                bail!("no room passes the filters, so there is nothing to export");
            }
            console::write(
                disk,
                file,
                room_file::write(&scenario.level, &rooms, scenario.sheets.chosen(), &disk.at(file)).as_bytes(),
            )?;
        }
        if let Some(file) = &self.picture {
            disk.check_writable(file)?;
            let rooms: Vec<_> = list.rooms.iter().map(|entry| entry.room).collect();
            if rooms.is_empty() {
                bail!("no room passes the filters, so there is nothing to draw");
            }
            let latest = Target::latest();
            let explores = !self.time_limit.is_zero() && scenario.begin(&scenario.loaded(&latest)?).is_ok();
            let explore = || {
                playtest::Limits::of(self.time_limit)
                    .explore(&scenario, std::slice::from_ref(&latest), None, false)?
                    .result()
            };
            let playtest =
                explores.then(explore).transpose()?.map(|playtest| Playtest { findings: Vec::new(), ..playtest });
            console::write_png(
                disk,
                file,
                &reports::picture::map::map(&scenario, &rooms, playtest.as_ref(), &latest)?,
            )?;
        }
        console::show_table(self.format.format, &list, reports::rooms::text, reports::rooms::csv)?;
        if self.format.format == TableFormat::Csv {
            console::provenance_aside(&list.provenance);
        }
        Ok(Status::Answered)
    }
}
