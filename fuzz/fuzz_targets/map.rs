//! Any text, as a map in any of the formats, is built or refused.
#![no_main]

use mindfield_grammar::Source;
use mindfield_world::{Map, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Map::parse(Source::decode("fuzz.map", bytes).text(), &ReadOptions::default()));
});
