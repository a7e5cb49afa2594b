//! What the page can ask, and what it gets back. `src/web/types.ts` is generated from these.

use serde::{Deserialize, Serialize};

use super::draft::{Draft, Example, Used};
use super::export::Export;
use super::open_files::{Role, Taken};
use super::played::{Judgement, Played};
use super::practice::{Attempt, Course};
use super::setup::Basis;
use super::sheets::{Marks, SheetView};
use super::solve::{Card, Question};
use super::teach::{Crossing, Doors, Lesson};
use super::windows::Measured;
use crate::reports::page::atlas::Atlas;
use crate::reports::page::runs::PackedShot;
use crate::reports::page::views::Report;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "call", rename_all = "lowercase")]
#[rustfmt::skip]
pub(super) enum Request {
    /// With `role`, the file is known from before, and is not checked again.
    Add { name: String, role: Option<Role> },
    Examples,
    /// Puts a file or an example to use in a draft.
    Use { draft: Draft, name: String },
    Parse { text: String },
    Play { draft: Draft },
    Judge { draft: Draft },
    Basis { draft: Draft },
    Atlas { draft: Draft },
    /// Of the draft that was last played.
    Shots { frame: u32 },
    Count { inputs: String },
    /// The line that starts the player nearest to a point, or somewhere safe in the room.
    Place { draft: Draft, room: [i32; 2], near: Option<[i32; 2]> },
    Windows { draft: Draft },
    Solve { draft: Draft, question: Question },
    Doors { draft: Draft, room: [i32; 2] },
    Teach { draft: Draft, crossing: Crossing },
    Practise { draft: Draft, target: String },
    /// Plays on in the practice. From frame 0, it is a new attempt.
    Attempt { from: u32, inputs: String },
    Audit { draft: Draft },
    /// Begins a playtest.
    Playtest { draft: Draft },
    /// Does a round of it, and says how far it has got unless it is done.
    Explore,
    Findings,
    Sheets { draft: Draft },
    Sheet { draft: Draft, name: String, marks: Marks },
    Bake { draft: Draft, name: String, marks: Marks },
    /// As a strat file.
    Text { draft: Draft },
    Export { draft: Draft, kind: Export },
    Command { draft: Draft, question: Option<Question> },
}

/// The answer to the request of the same name. A file is in base64.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "call", content = "ok", rename_all = "lowercase")]
#[allow(clippy::large_enum_variant, reason = "each is serialised as soon as it is made")]
pub(super) enum Answer {
    Add(Taken),
    Examples(Vec<Example>),
    Use(Used),
    Parse(Used),
    Play(Played),
    Judge(Judgement),
    Basis(Basis),
    Atlas(Atlas),
    Shots(Vec<PackedShot>),
    Count(u32),
    Place(String),
    Windows(Measured),
    Solve(Vec<Card>),
    Doors(Doors),
    Teach(Lesson),
    Practise(Course),
    Attempt(Attempt),
    Audit(Report),
    Playtest(()),
    Explore(Option<String>),
    Findings(Report),
    Sheets(Vec<String>),
    Sheet(SheetView),
    Bake(String),
    Text(String),
    Export(String),
    Command(String),
}
