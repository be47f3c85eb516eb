//! Random Lisp programs, as the `programs` example makes them, against the answers that SBCL 2.2.9 gave.

#[path = "../examples/programs/generate.rs"]
mod generate;

use mindfield_runtime::{Evaluation, Session, Source, Stop};

/// Checks the first `count` programs, each shown by `show`.
fn check(count: usize, prepare: impl FnOnce(&mut Session), show: impl Fn(&mut Session, &str)) {
    let (mut session, mut draws) = (Session::new(), rand_mt::Mt::new(1));
    session.eval(generate::PRELUDE).unwrap();
    prepare(&mut session);
    let answers: Vec<_> = include_str!("programs.out").lines().collect();
    for &answer in &answers[..count] {
        let program = generate::program(&mut |limit| draws.next_u32() as usize % limit);
        show(&mut session, &format!("(show '{program})"));
        assert_eq!(session.console.take_text().trim_end(), answer, "{program}");
    }
}

fn evaluate(session: &mut Session, text: &str) {
    session.eval(text).unwrap();
}

#[test]
fn programs_give_what_sbcl_gives() {
    check(300, |_| {}, evaluate);
}

#[test]
fn collecting_at_every_chance_changes_no_program() {
    check(12, |session| session.lisp.collect_constantly(), evaluate);
}

#[test]
fn a_program_goes_on_in_a_clone_from_wherever_it_pauses() {
    let pauses = std::cell::Cell::new(0);
    let prepare = |session: &mut Session| evaluate(session, "(setq *on-note* (lambda () (run-full-time 1)))");
    check(100, prepare, |session, text| {
        let mut evaluation = session.begin_evaluation(&Source::new("<input>", text));
        while let Evaluation::Paused { .. } = evaluation {
            pauses.set(pauses.get() + 1);
            let copy = session.clone();
            // What the original goes on to do must not reach the clone.
            session.resume_evaluation(Ok(Stop::NoEvents));
            *session = copy;
            evaluation = session.resume_evaluation(Ok(Stop::NoEvents));
        }
    });
    assert!(pauses.get() > 200, "{} pauses", pauses.get());
}

#[test]
fn a_run_pauses_inside_whatever_surrounds_it() {
    for around in [
        "(with-model m RUN)",
        "(with-model-fct 'm '(RUN))",
        "(no-output (suppress-warnings (suppress-act-r-output RUN)))",
        "(with-parameters (:esc t) RUN)",
        "(progn (add-act-r-command \"go\" (lambda () RUN)) (call-act-r-command \"go\"))",
        "(progn (add-act-r-command \"after\") (monitor-act-r-command \"run-full-time\" \"after\") RUN)",
        "(find-if (lambda (item) RUN) '(2.0))",
        "(read-from-string (with-output-to-string (*standard-output*) (eval '(print RUN))))",
    ] {
        let mut session = Session::new();
        evaluate(&mut session, "(define-model m (sgp :v nil))");
        let paused = session.begin_evaluation(&Source::new("<input>", &around.replace("RUN", "(run-full-time 2)")));
        assert!(matches!(paused, Evaluation::Paused { limit: 2000, single: false }), "{around}: {paused:?}");
        let stop = session.run_events(2000, |_| Ok(true)).map(|run| run.stop);
        let done = session.resume_evaluation(stop);
        assert!(matches!(done, Evaluation::Done(Ok(value)) if value.number() == Some(2.0)), "{around}: {done:?}");
    }
}
