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
//! | To | Use |
//! |---|---|
//! | Load a level from bytes | [`Files::in_memory`] and [`Level::load`] |
//! | Step the game, with save states | [`Game`], or [`Replay`] for a run that ends at a death |
//! | Find the fastest route | [`solve()`], or [`Solver`] for a slice of work at a time |
//! | See which enemies kill on which version | [`audit()`] |
//! | Apply the three pixel rules by themselves | [`pixel`] |
//!
//! Results also implement `serde::Serialize`, as the JSON that the commands print.

// The command line asks more questions than the library's API does.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod base;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod formats;
mod game;
pub mod pixel;
mod reports;
mod search;
mod studio;
mod tools;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod unstable;
#[cfg(feature = "sdl")]
mod viewer;

pub use base::error::{Error, Result};
pub use base::files::Files;
pub use base::geometry::{Point, RoomPos};
pub use game::keys::{Inputs, Keys};
pub use game::level::Level;
pub use game::level::start::{Companion, Facing, Opening, Start, TimeTrial, Velocity};
pub use game::outcome::Outcome;
pub use game::target::Target;
pub use pixel::sheet::Mask;
pub use search::core::budget::Stop;
pub use tools::audit::{Audit, AuditedEnemy, audit};
pub use tools::diff::{Diff, diff};
pub use tools::game::Game;
pub use tools::replay::{Frame, Replay};
pub use tools::scenario::Scenario;
pub use tools::solve::request::Request;
pub use tools::solve::solution::{Solution, Verdict};
pub use tools::solve::{Solver, solve};
