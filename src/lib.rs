//! Frame-exact collision research for VVVVVV: does a run behave the same on every version of the game, and if not,
//! which pixel on which frame is to blame?
//!
//! ```
//! use v6hit::{Inputs, Level, Outcome, Scenario, Target};
//!
//! # fn main() -> v6hit::Result<()> {
//! // A path works too: a .vvvvvv file, a level zip, or a checkout of the game's source.
//! let scenario = Scenario::new(Level::open("example:hidden-halo.room")?);
//! let inputs: Inputs = "6R 1RF 11R 1RF 33R".parse()?;
//! let targets: [Target; 2] = ["2.0".parse()?, "2.2".parse()?];
//!
//! let diff = v6hit::diff(&scenario, &inputs, &targets)?;
//! let outcomes: Vec<Outcome> = diff.outcomes().map(|(_, outcome, _)| outcome).collect();
//! assert_eq!(outcomes, [Outcome::Died, Outcome::Survived]);
//! # Ok(())
//! # }
//! ```
//!
//! [`Replay`] plays one frame at a time, and [`pixel`] holds the three pixel rules by themselves.
//! Results also implement `serde::Serialize`, as the JSON that the commands print.

mod analysis;
pub mod cli;
mod collide;
mod error;
mod files;
mod geometry;
mod input;
mod level;
mod limits;
pub mod pixel;
mod report;
mod scenario;
mod search;
mod sheet;
mod sim;
mod strat;
mod target;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod unstable;
#[cfg(feature = "sdl")]
mod viewer;
mod words;

pub use analysis::diff::{Diff, diff};
pub use analysis::replay::{Frame, Replay};
pub use error::{Error, Result};
pub use geometry::{Point, RoomPos};
pub use input::{Inputs, Keys};
pub use level::Level;
pub use level::start::{Facing, Start, Velocity};
pub use scenario::Scenario;
pub use sheet::Mask;
pub use strat::Outcome;
pub use target::Target;
