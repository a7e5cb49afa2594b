//! Picks the reader for whatever a user calls inputs.

use crate::base::error::{InFile, Result};
use crate::base::files::Place;
use crate::base::kind::FileKind;
use crate::base::text;
use crate::formats::install::UNLOCKED;
use crate::formats::libtas;
use crate::formats::open::is_the_games_source;
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;
use crate::game::level::start::{Opening, Start};
use crate::game::level::story::Story;

impl Strat {
    /// Starts from power-on, if `file` is a movie of the main game and nothing else says where it starts.
    /// Returns whether it is a movie that plays from power-on.
    pub(crate) fn start_with_movie(&mut self, file: &Place) -> Result<bool> {
        let Some(movie) = file.read().ok().filter(|bytes| FileKind::of(bytes) == FileKind::Movie) else {
            return Ok(false);
        };
        let [is_from_power_on, has_example_saves] = libtas::says_of_itself(&movie).in_file(file)?;
        let Start { room, at, at_checkpoint, opening, .. } = &self.start;
        let is_placed = room.is_some() || at.is_some() || at_checkpoint.is_some();
        let has_own_start = opening.is_some() || self.story != Story::default();
        if !is_placed && (is_from_power_on || !has_own_start) && is_the_games_source(&self.files.at(&self.level)) {
            self.start.opening = Some(Opening::PowerOn);
            self.saves = self.saves.take().or(has_example_saves.then(|| UNLOCKED.into()));
        }
        Ok(self.start.opening == Some(Opening::PowerOn))
    }
}

impl Inputs {
    /// Reads a file in our notation, a strat, a libTAS movie or its `inputs` file. Also returns any warnings.
    pub(crate) fn open(file: &Place, clip: &libtas::Clip) -> Result<(Self, Vec<String>)> {
        let bytes = file.read()?;
        let cut = |inputs: Self| Ok((clip.cut(inputs.frames())?.iter().copied().collect(), Vec::new()));
        match FileKind::of(&bytes) {
            FileKind::Movie => libtas::read_movie(&bytes, clip),
            FileKind::MovieInputs => libtas::read_inputs(&text::decode_bytes(&bytes), None, clip),
            FileKind::Strat => {
                Strat::parse(&text::decode_bytes(&bytes), file).and_then(|strat| cut(strat.inputs.unwrap_or_default()))
            }
            FileKind::Text | FileKind::Empty => text::decode_bytes(&bytes).parse().and_then(cut),
            other => Err(other.instead_of("a file of inputs")),
        }
        .in_file(file)
    }
}
