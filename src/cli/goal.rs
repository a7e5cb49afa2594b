//! The flags that say where a route goes, what it may do, and what its search may use.

use std::path::Path;

use clap::Args;

use crate::base::error::{Error, InFile, Result, bail};
use crate::base::geometry::{Rect, numbers};
use crate::base::parallel;
use crate::game::level::Level;
use crate::game::target::Target;
use crate::search::core::hands::Hands;
use crate::search::core::problem::{Goal, Item, Waypoint};
use crate::tools::scenario::Scenario;

pub(super) const GOAL: &str = "Goal";
pub(super) const BOUNDS: &str = "Bounds";
pub(super) const BUDGET: &str = "Budget";

#[derive(Debug, Args)]
pub(super) struct GoalOptions {
    /// Be alive in this room [default: the start's]
    #[arg(long, help_heading = GOAL, value_name = "X,Y|NAME", allow_hyphen_values = true)]
    to_room: Option<String>,

    /// With the player's x and y in this rectangle, edges included
    #[arg(long, help_heading = GOAL, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = inclusive_rect)]
    to_rect: Option<Rect>,

    /// Touching a trinket there
    #[arg(long, help_heading = GOAL, conflicts_with = "to_checkpoint")]
    to_trinket: bool,

    /// Touching a checkpoint there
    #[arg(long, help_heading = GOAL)]
    to_checkpoint: bool,

    /// Finish the time trial, the level or the game
    #[arg(long, help_heading = GOAL, conflicts_with_all = ["to_room", "to_rect", "to_trinket", "to_checkpoint"])]
    to_finish: bool,
}

fn inclusive_rect(text: &str) -> Result<Rect> {
    match numbers(text, "X0,Y0,X1,Y1")? {
        [left, top, right, bottom] if left <= right && top <= bottom => {
            Ok(Rect::spanning(left, top, right + 1, bottom + 1))
        }
        _ => bail!("give the top left corner first, and then the bottom right"),
    }
}

/// Reads `ROOM`, `ROOM:X0,Y0,X1,Y1`, `ROOM:trinket` or `ROOM:checkpoint`.
pub(super) fn place(level: &Level, flag: &str, text: &str) -> Result<Waypoint> {
    let read = || {
        // A room's name may have a colon of its own.
        let Some((room, part)) = text.rsplit_once(':').filter(|_| level.locate(text).is_err()) else {
            return level.locate_goal(text).map(Waypoint::room);
        };
        let room = Waypoint::room(level.locate_goal(room)?);
        Ok(match part.trim().to_lowercase().as_str() {
            "trinket" => Waypoint { touching: Some(Item::Trinket), ..room },
            "checkpoint" => Waypoint { touching: Some(Item::Checkpoint), ..room },
            area if area.contains(',') => Waypoint { area: Some(inclusive_rect(area)?), ..room },
            _ => bail!("after the room and its colon, give X0,Y0,X1,Y1, `trinket` or `checkpoint`"),
        })
    };
    read().in_file(Path::new(&format!("--{flag} {text}")))
}

impl GoalOptions {
    /// `None` if no goal is given.
    pub fn goal(&self, scenario: &Scenario, target: &Target) -> Result<Option<Goal>> {
        let touching = self.to_trinket.then_some(Item::Trinket).or(self.to_checkpoint.then_some(Item::Checkpoint));
        let room = match &self.to_room {
            Some(room) => scenario.level.locate_goal(room).in_file(&scenario.level.path)?,
            None if touching.is_none() && self.to_rect.is_none() => return Ok(self.to_finish.then_some(Goal::Finish)),
            None => scenario.begin(&scenario.loaded(target)?)?.world.scene.room,
        };
        Ok(Some(Goal::At(Waypoint { room, area: self.to_rect, touching })))
    }
}

#[derive(Debug, Args)]
pub(super) struct HandOptions {
    /// Hold every combination of keys for at least this long
    #[arg(long, value_name = "FRAMES", help_heading = BOUNDS, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    min_hold: u8,

    /// Change keys at most this often
    #[arg(long, value_name = "N", help_heading = BOUNDS)]
    max_changes: Option<u8>,

    /// Never hold left and right together
    #[arg(long, help_heading = BOUNDS)]
    no_left_right: bool,
}

impl HandOptions {
    pub fn get(&self) -> Hands {
        Hands { min_hold: self.min_hold, max_changes: self.max_changes, no_left_right: self.no_left_right }
    }
}

#[derive(Debug, Args)]
pub(super) struct MachineOptions {
    /// The memory for the search
    #[arg(long, value_name = "MB", help_heading = BUDGET, default_value_t = 3000, value_parser = clap::value_parser!(u32).range(16..))]
    memory_limit: u32,

    /// Threads to search with [default: one for each core]
    #[arg(long, value_name = "N", help_heading = BUDGET, value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
}

impl MachineOptions {
    /// Runs `work` among the threads, with the bytes that it may count. The rest is for what no search counts.
    pub fn run<T: Send>(&self, work: impl FnOnce(usize) -> Result<T> + Send) -> Result<T> {
        let work = || work((self.memory_limit as usize).saturating_mul(800_000));
        let Some(threads) = self.threads else { return parallel::on_a_worker(work) };
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build().map_err(Error::new)?.install(work)
    }
}
