//! The solver's answers.

use serde::{Deserialize, Serialize};

use crate::base::geometry::RoomPos;
use crate::game::keys::Inputs;
use crate::game::target::Target;
use crate::game::tricks::Trick;
use crate::search::core::budget::{Statistics, Stop};
use crate::search::core::hands::Hands;
use crate::tools::odds::Chance;
use crate::tools::odds::hand::Hand;
use crate::tools::scenario::Provenance;
use crate::tools::tricks::TrickUse;
use crate::tools::window::Change;

/// How much is proved. Each holds within the frame bound, the rooms given, and what the solution assumes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The route works, and none is shorter.
    Optimal,
    /// No route exists.
    Impossible,
    /// The route works, and is not proved best.
    Found,
    /// No route was found, and none is ruled out.
    Undecided,
}

/// One stay in a room.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Split {
    pub room: RoomPos,
    pub name: String,
    /// The frames that the route spends there.
    pub frames: u32,
    /// The same for the route that was given to beat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames_before: Option<u32>,
    /// The part of those frames that the lower bound accounts for: by how much it falls from the stay's start to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub least: Option<u32>,
}

/// What is wanted of a route for a person.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Wish {
    #[serde(flatten)]
    pub hand: Hand,
    /// The fastest route with at least these odds. Without them, the safest.
    pub odds: Option<f64>,
    /// The most frames by which it may be slower than the fastest.
    pub slack: Option<u32>,
}

/// One way through, with all that a person needs to learn it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Way {
    /// `safe`, `fast` or `fastest`. The last is the solver's own route, for any hand.
    pub name: &'static str,
    pub inputs: Inputs,
    pub time: Option<String>,
    #[serde(flatten)]
    pub chance: Chance,
    pub changes: Vec<Change>,
    pub set_ups: Vec<String>,
    pub tricks: Vec<TrickUse>,
}

/// What the solver found on one target.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The version that it holds for.
    pub target: Target,
    /// How much is proved.
    pub verdict: Verdict,
    /// The length of the route.
    pub frames: Option<u32>,
    /// The route, from the start of the run.
    pub inputs: Option<Inputs>,
    /// No route is shorter.
    pub lower_bound: u32,
    /// All that the verdict rests on: first the things that a route must avoid, since the model or the proof does not
    /// cover them, and then what is taken for granted, such as the Gravitron's seed.
    pub assumes: Vec<String>,
    /// How many of those are of the second kind.
    #[serde(skip)]
    pub(crate) premises: usize,
    /// Whether some of the things to avoid are scripts, pickups or teleporters that the model does cover.
    #[serde(skip)]
    pub(crate) avoids_the_story: bool,
    /// Why a verdict was withdrawn, which is always a bug.
    #[serde(skip)]
    pub(crate) contradiction: Option<String>,
    /// Why the search ended before its answer was proved.
    pub stopped_by: Option<Stop>,
    /// The longest route that counted.
    pub max_frames: u32,
    /// The verdict holds for the routes that start with this many frames of given inputs.
    pub opening_frames: u32,
    /// The length of the route that was given to beat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) frames_before: Option<u32>,
    /// What the game's clock shows at the route's end, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<String>,
    pub(crate) tricks: Vec<TrickUse>,
    /// The verdict holds for the routes that use none of these.
    pub(crate) without: Vec<Trick>,
    /// What was wanted of a route for a person, and the ways that were found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wish: Option<Wish>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ways: Vec<Way>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) splits: Vec<Split>,
    /// Whether the route has a death in it.
    #[serde(skip)]
    pub(crate) dies: bool,
    /// Left out of JSON, so that it is the same on every run.
    #[serde(skip)]
    pub(crate) statistics: Statistics,
    #[serde(skip)]
    pub(crate) doubts: Vec<String>,
}

impl Solution {
    /// The things to avoid, and the premises.
    pub(crate) fn assumptions(&self) -> (&[String], &[String]) {
        self.assumes.split_at(self.assumes.len() - self.premises)
    }

    /// Nothing found and nothing proved.
    pub(crate) fn undecided(target: &Target, max_frames: u32) -> Self {
        Self {
            target: target.clone(),
            verdict: Verdict::Undecided,
            frames: None,
            inputs: None,
            lower_bound: 0,
            assumes: Vec::new(),
            premises: 0,
            avoids_the_story: false,
            contradiction: None,
            stopped_by: None,
            max_frames,
            opening_frames: 0,
            frames_before: None,
            time: None,
            tricks: Vec::new(),
            without: Vec::new(),
            wish: None,
            ways: Vec::new(),
            splits: Vec::new(),
            dies: false,
            statistics: Statistics::default(),
            doubts: Vec::new(),
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Solutions {
    pub results: Vec<Solution>,
    pub start: String,
    pub goal: String,
    pub via: Vec<String>,
    pub max_frames: u32,
    pub within: Vec<RoomPos>,
    pub avoid: Vec<String>,
    pub allows_deaths: bool,
    /// The frames of opening inputs that were given, and of a given route's ending that had to stay.
    pub fixed_frames: [u32; 2],
    #[serde(flatten)]
    pub hands: Hands,
    #[serde(flatten)]
    pub provenance: Provenance,
}
