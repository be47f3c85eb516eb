//! Any bytes, as a model file, are read or refused with a message that has a place.
#![no_main]

use mindfield_grammar::{Source, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(fault) = read(&Source::decode("fuzz.lisp", bytes)) {
        assert!(fault.place().is_some());
    }
});
