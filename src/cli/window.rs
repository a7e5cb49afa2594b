use std::path::PathBuf;

use clap::Args;

use super::odds::{Practice, PracticeOptions};
use super::options::FormatOption;
use super::{Status, console};
use crate::base::error::Result;
use crate::disk::Disk;
use crate::reports;
use crate::tools::window::WindowOptions;

/// Show how early or late each key change of a strat can be, when to make it, and which are frame-perfect
///
/// A player who is early or late may time the later changes to suit. Without a goal, success is to reach the room in
/// which the strat ends, or to survive if it never leaves its own.
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  v6hit window example:hidden-halo
  v6hit window example:hidden-halo --on 2.2 --change 19 --picture flip.png
  v6hit window route.strat --to-rect 280,0,320,240 --reach 20 --html lesson.html")]
pub(super) struct Window {
    /// Give only the change on this frame, with whole inputs for both edges of its window
    #[arg(long, value_name = "FRAME", conflicts_with = "html")]
    change: Option<u32>,

    /// Draw the first and the last frame on which that change works
    #[arg(long, value_name = "PNG", requires = "change")]
    picture: Option<PathBuf>,

    /// The most frames or pixels to try each way
    #[arg(long, value_name = "N", default_value_t = WindowOptions::default().reach, value_parser = clap::value_parser!(u32).range(1..=300))]
    reach: u32,

    #[command(flatten)]
    format: FormatOption,

    #[command(flatten)]
    practice: PracticeOptions,
}

impl Window {
    pub fn execute(self, disk: &Disk) -> Result<Status> {
        let practice = Practice::open(disk, &self.practice)?;
        self.picture.iter().try_for_each(|file| disk.check_writable(file))?;
        let (reach, change, keeps_shots) = (self.reach, self.change, self.picture.is_some());
        let windows = practice.windows(WindowOptions { reach, change, keeps_shots, ..WindowOptions::default() })?;
        console::warn_of(&windows.provenance);
        console::show(self.format.format, &windows, reports::window::text)?;
        if let Some(file) = &self.picture {
            match reports::picture::press::figure(&practice.scenario, &windows)? {
                Some(image) => console::write_png(disk, file, &image)?,
                None => {
                    console::warn(format_args!("there is no window to draw, so {} was not written", file.display()))
                }
            }
        }
        practice.write_lesson(disk, Some(&windows), None)?;
        Ok(Status::unanswered_if(windows.cut_short || windows.results.iter().any(|result| result.is_unmodelled)))
    }
}
