//! Bulky data in a page: deflated, and in base64. `web/common/packed.ts` undoes it.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;

/// Packs numbers as they come, so that they are never all held at once.
pub(super) struct Packer(DeflateEncoder<Vec<u8>>);

impl Packer {
    pub fn new() -> Self {
        Self(DeflateEncoder::new(Vec::new(), Compression::new(2)))
    }

    pub fn add(&mut self, numbers: impl Iterator<Item = i16>) {
        let bytes: Vec<u8> = numbers.flat_map(i16::to_le_bytes).collect();
        self.0.write_all(&bytes).expect("writing to memory cannot fail");
    }

    /// What was added since the last call.
    pub fn take(&mut self) -> String {
        BASE64_STANDARD.encode(self.0.reset(Vec::new()).expect("writing to memory cannot fail"))
    }
}
