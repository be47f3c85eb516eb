//! Any text, as a scenario among the bundled files, starts and takes a few ticks, or is refused.
#![no_main]

use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Files, Scenario};

fn start(bytes: &[u8]) -> Result<(), Diagnostic> {
    let bundled = mindfield_models::paths().filter_map(|path| Some(Source::decode(path, mindfield_models::get(path)?)));
    let scenario = Scenario::read(Source::decode("fuzz.toml", bytes), Files::holding(bundled))?;
    scenario.start(scenario.condition(None)?, 1, 0)?.run_for(0.3).map(drop)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(start(bytes)));
