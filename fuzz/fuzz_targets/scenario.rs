//! Any text, as a scenario among the bundled files, is refused or else takes some ticks and gives its results.
#![no_main]

use mindfield_grammar::{Diagnostic, Source};
use mindfield_scenario::{Files, Scenario};

const TICKS: usize = 30;

fn run(bytes: &[u8]) -> Result<(), Diagnostic> {
    // An order's Lisp could write files. The `evaluator` target covers Lisp.
    let source = Source::decode("fuzz.toml", bytes);
    if source.text().contains("eval") {
        return Ok(());
    }
    let scenario = Scenario::read(source, Files::default())?;
    let condition = &scenario.conditions()[bytes.len() % scenario.conditions().len()];
    let mut simulation = scenario.start(condition, 1, 0)?;
    simulation.record();
    simulation.keep_tracks();
    (0..TICKS).try_for_each(|_| simulation.step())?;
    drop((simulation.outcome(), simulation.recording("fuzz")));
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(run(bytes)));
