//! How a run ended.

use std::fmt;

use serde::Serialize;

use crate::base::words::name_of;

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// The inputs ran out with no death.
    Survived,
    /// The player died.
    Died,
    /// The run met something that is not modelled.
    Unmodelled,
    /// The level, the time trial or the game was completed.
    Finished,
}

impl Outcome {
    pub(crate) const NAMES: [(&str, Self); 4] = [
        ("survived", Self::Survived),
        ("died", Self::Died),
        ("unmodelled", Self::Unmodelled),
        ("finished", Self::Finished),
    ];
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(name_of(self, &Self::NAMES))
    }
}
