//! Random models, as the `differential` example makes them, run through mindfield alone.

#[path = "../examples/differential/generate/mod.rs"]
mod generate;

use std::collections::BTreeSet;

use mindfield_runtime::{Session, Symbol, Value};
use rayon::prelude::*;

const MODELS: u64 = 320;

/// The warnings that a model may get. The generator makes these slips in a few models, where two templates meet.
const SLIPS: [&str; 3] = ["a slot `isa`", "`task` is not a defined chunk", "`:reference-count` cannot be set"];

fn loaded(blank: &Session, case: &generate::Case, traced: bool) -> Session {
    let mut session = blank.clone();
    session.override_parameter(Symbol::of(":V"), traced.into()).expect("`:v` is a parameter");
    session.override_parameter(Symbol::of(":MODEL-WARNINGS"), Value::T).expect("so is `:model-warnings`");
    session.eval(&case.models).expect("the models load");
    for warning in session.console.take_warnings() {
        assert!(SLIPS.iter().any(|slip| warning.message.contains(slip)), "{}", warning.message);
    }
    session
}

/// What a case prints while it runs, and its final state.
fn run(blank: &Session, case: &generate::Case, traced: bool) -> (String, String) {
    let mut session = loaded(blank, case, traced);
    // The events that only a trace shows count too, so a count of events would end the two runs in different places.
    let task: Vec<_> = case.task.lines().filter(|line| !line.contains("run-n-events")).collect();
    session.eval(&task.join("\n")).expect("the task runs");
    let printed = session.console.take_text();
    let (trace, state) = printed.split_once(generate::FINAL_STATE).expect("the task reaches its end");
    (trace.to_owned(), state.to_owned())
}

#[test]
fn random_models_load_and_end_alike_with_the_trace_on_and_off() {
    let blank = Session::new();
    let firings = (0..MODELS).into_par_iter().map(|seed| {
        let case = generate::case(seed);
        let ((trace, traced), (_, untraced)) = (run(&blank, &case, true), run(&blank, &case, false));
        assert_eq!(traced, untraced, "model {seed}");
        trace.matches("PRODUCTION-FIRED").count()
    });
    let firings: Vec<_> = firings.collect();
    let busy = firings.iter().filter(|&&count| count >= 10).count();
    assert!(busy * 4 >= firings.len() * 3, "most models should fire many productions: {firings:?}");
}

#[test]
fn a_run_counts_the_same_events_whether_or_not_each_passes_through_the_queue() {
    let blank = Session::new();
    (0..MODELS / 4).into_par_iter().for_each(|seed| {
        let case = generate::case(seed);
        let counted = |line: &str| match line.starts_with("(run") {
            true => format!("(print (multiple-value-list {line}))\n"),
            false => format!("{line}\n"),
        };
        let (task, session) = (case.task.lines().map(counted).collect::<String>(), loaded(&blank, &case, false));
        let [queued, free] = [true, false].map(|is_queued| {
            let mut session = session.clone();
            session.want_every_event(is_queued);
            session.eval(&task).expect("the task runs");
            session.console.take_text()
        });
        assert_eq!(queued, free, "model {seed}");
    });
}

#[test]
fn random_models_cover_every_module_and_depend_only_on_their_number() {
    let used: BTreeSet<_> = (0..32).flat_map(|seed| generate::case(seed).faculties).collect();
    for module in ["declarative", "compilation", "blending", "window", "motor", "audio", "speech", "temporal"] {
        assert!(used.contains(module), "no model uses {module}");
    }
    assert_eq!(generate::case(7).task, generate::case(7).task);
    assert_ne!(generate::case(7).models, generate::case(8).models);
}
