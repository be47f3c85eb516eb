//! Any bytes, as a table of tracks, are read or refused.
#![no_main]

use mindfield_anticipation::style::read_tracks;
use mindfield_grammar::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(read_tracks(&Source::decode("fuzz.csv", bytes))));
