//! The words of a page: its verdict, and the list of things to look at.

use crate::base::words::without_flags;
use serde::Serialize;

use crate::base::geometry::{Point, RoomPos};
use crate::base::words::{grouped, list};
use crate::game::target::Target;
use crate::pixel::PixelRule;
use crate::pixel::collide::Rule;
use crate::reports::picture::cells::short_name;
use crate::tools::scenario::Provenance;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Row {
    name: String,
    text: String,
    is_code: bool,
}

impl Row {
    pub fn new(name: impl ToString, text: impl ToString) -> Self {
        Self { name: name.to_string(), text: text.to_string(), is_code: false }
    }

    /// Inputs or a command, to be copied.
    pub fn code(name: impl ToString, text: impl ToString) -> Self {
        Self { is_code: true, ..Self::new(name, text) }
    }

    /// One row for each text, named for the targets that it holds on.
    pub fn by_target<'a>(texts: impl Iterator<Item = (String, &'a Target)>) -> Vec<Self> {
        let names = |targets: Vec<&Target>| list(targets.into_iter().map(Target::short_name));
        grouped(texts).into_iter().map(|(text, targets)| Self::new(names(targets), text)).collect()
    }
}

/// How an item and its room stand out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    Alert,
    /// Only in Flip Mode.
    Flip,
    /// Not decided.
    Open,
    /// Hard to play.
    Hard,
    #[default]
    Plain,
}

/// One entry of the list beside the map.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Item {
    pub title: String,
    pub room: Option<RoomPos>,
    /// A place in the room to point at.
    pub spot: Option<Point>,
    pub mark: Mark,
    pub rows: Vec<Row>,
    /// Places in the report's recordings.
    pub recordings: Vec<usize>,
    /// Where the scrubber starts, if not where the recording would.
    pub frame: Option<u32>,
    /// Plays when it is chosen.
    pub plays: bool,
}

/// What stands above and below the items.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Sources {
    title: String,
    warnings: Vec<String>,
    notes: Vec<String>,
    terms: Vec<Row>,
}

impl Sources {
    pub fn without_flags(self) -> Self {
        let plain = |texts: Vec<String>| texts.iter().map(|text| without_flags(text)).collect();
        Self { warnings: plain(self.warnings), notes: plain(self.notes), ..self }
    }

    /// Paths lose their folders, because pages get shared and folders are private.
    pub fn new(provenance: &Provenance, targets: &[Target]) -> Self {
        let sheets = provenance.sheets.iter().map(|used| {
            format!("Sheet on {}: {}", list(used.targets.iter().map(Target::short_name)), short_name(&used.sheet))
        });
        Self {
            title: if provenance.title.is_empty() { short_name(&provenance.level) } else { &provenance.title }.into(),
            warnings: provenance.warnings.clone(),
            notes: provenance.source.iter().cloned().chain(sheets).chain(provenance.notes.iter().cloned()).collect(),
            terms: Row::by_target(targets.iter().map(|target| (meaning(target).to_owned(), target))),
        }
    }
}

/// What kills on a target, for a reader who has not met its name.
pub(crate) fn meaning(target: &Target) -> &'static str {
    match target.rule {
        Rule::Pixels(PixelRule::AnyRgb) => "Any pixel with colour kills, even a transparent one (the rule any-rgb).",
        Rule::Pixels(PixelRule::Red) => "A visible pixel kills only if it has some red (the rule red).",
        Rule::Pixels(PixelRule::Amask) => {
            "No released version: exactly the visible pixels kill, as the game meant them to (the rule amask)."
        }
        _ => "No released version: another way to collide, for comparison.",
    }
}
