//! Feeds every parser of ours. A reader may refuse its input, and may not panic, hang or swell.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(v6hit::unstable::read_anything(bytes)));
