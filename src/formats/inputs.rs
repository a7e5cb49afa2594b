//! Picks the reader for whatever a user calls inputs.

use crate::base::error::{InFile, Result};
use crate::base::files::Place;
use crate::base::kind::Kind;
use crate::base::text;
use crate::formats::libtas;
use crate::formats::strat::Strat;
use crate::game::keys::Inputs;

impl Inputs {
    /// Reads a file in our notation, a strat, a libTAS movie or its `inputs` file. Also returns any warnings.
    pub(crate) fn open(file: &Place, clip: &libtas::Clip) -> Result<(Self, Vec<String>)> {
        let bytes = file.read()?;
        let cut = |inputs: Self| Ok((clip.cut(inputs.frames())?.iter().copied().collect(), Vec::new()));
        match Kind::of(&bytes) {
            Kind::Movie => libtas::read_movie(&bytes, clip),
            Kind::MovieInputs => libtas::read_inputs(&text::decode_bytes(&bytes), None, clip),
            Kind::Strat => {
                Strat::parse(&text::decode_bytes(&bytes), file).and_then(|strat| cut(strat.inputs.unwrap_or_default()))
            }
            Kind::Text | Kind::Empty => text::decode_bytes(&bytes).parse().and_then(cut),
            other => Err(other.instead_of("a file of inputs")),
        }
        .in_file(file)
    }
}
