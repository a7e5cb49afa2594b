//! Picks the reader for whatever a user calls inputs.

use crate::base::error::{InFile, Result};
use crate::base::files::Place;
use crate::base::kind::Kind;
use crate::base::text;
use crate::formats::libtas;
use crate::game::keys::Inputs;

impl Inputs {
    /// Reads a file in our notation, a libTAS movie or its `inputs` file. Also returns any warnings.
    pub(crate) fn open(file: &Place, clip: &libtas::Clip) -> Result<(Self, Vec<String>)> {
        let bytes = file.read()?;
        match Kind::of(&bytes) {
            Kind::Movie => libtas::read_movie(&bytes, clip),
            Kind::MovieInputs => libtas::read_inputs(&text::decode_bytes(&bytes), None, clip),
            Kind::Text | Kind::Empty => text::decode_bytes(&bytes)
                .parse()
                .and_then(|inputs: Self| Ok((clip.cut(inputs.frames())?.iter().copied().collect(), Vec::new()))),
            other => Err(other.instead_of("a file of inputs")),
        }
        .in_file(file)
    }
}
