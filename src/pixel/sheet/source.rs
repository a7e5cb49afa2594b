//! Where sheets come from. `formats::graphics` finds them.

use crate::base::files::Place;

/// Some of the game's images, found in one place.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Graphics {
    /// The PNG, folder or zip that was searched.
    pub place: Place,
    /// Each file, by the name under which the game loads it.
    pub images: Vec<(&'static str, Place)>,
    /// These are the game's own, so a level's replace them.
    pub is_stock: bool,
}

impl Graphics {
    pub fn image(&self, name: &str) -> Option<&Place> {
        self.images.iter().find(|(known, _)| *known == name).map(|(_, file)| file)
    }
}

/// The graphics that come with a level.
#[derive(Debug, Clone, Default)]
pub(crate) struct LevelGraphics {
    /// The level's file, which may lie in a zip.
    pub level: Option<Place>,
    /// What 2.3 and what 2.4 load in place of the stock files.
    pub own: [Option<Graphics>; 2],
    /// The sheets of a source checkout, of a `data.zip` around the level, or that a room file names.
    pub stock: Option<Graphics>,
    /// What the user's folder holds, when the level lies in that folder's `levels`.
    pub modded: Option<Graphics>,
    /// Why a version ignores a sheet that is there, or the level itself.
    pub warnings: Vec<String>,
}
