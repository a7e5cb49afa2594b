//! What the page can ask. `web/protocol.ts` is the other side, and gives each answer's shape.

use serde::Deserialize;

use super::draft::Draft;
use super::export::Export;
use super::shelf::Role;
use super::solve::Question;

#[derive(Debug, Deserialize)]
#[serde(tag = "call", rename_all = "lowercase")]
pub(super) enum Request {
    Add { name: String, role: Option<Role> },
    Remove { name: String },
    Examples,
    Use { draft: Draft, name: String },
    Parse { text: String },
    Play { draft: Draft },
    Judge { draft: Draft },
    Atlas { draft: Draft },
    Shots { frame: u32 },
    Count { inputs: String },
    Footing { draft: Draft, room: [i32; 2], near: Option<[i32; 2]> },
    Windows { draft: Draft },
    Solve { draft: Draft, question: Question },
    Audit { draft: Draft },
    Playtest { draft: Draft },
    Explore,
    Findings,
    Sheets { draft: Draft },
    Sheet { draft: Draft, name: String, harmless: Vec<u16> },
    Bake { draft: Draft, name: String, harmless: Vec<u16> },
    Text { draft: Draft },
    Export { draft: Draft, kind: Export },
    Command { draft: Draft, question: Option<Question> },
}
