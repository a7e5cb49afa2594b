//! Where sheets come from. `formats::graphics` finds and reads them.

use crate::base::files::Place;

/// A place that holds some of the game's images.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Graphics {
    Png(Place),
    Folder(Place),
}

/// The graphics that come with a level.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum LevelGraphics {
    #[default]
    None,
    /// A level's own, which 2.3 and later load in place of the stock files.
    PerLevel(Graphics),
    /// What every version uses: the sheets of a source checkout, or those that a room file names.
    Shared(Graphics),
}
