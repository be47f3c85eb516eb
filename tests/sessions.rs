//! A session is a plain value, and its short cuts change nothing that can be seen.

use mindfield_runtime::Session;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A noisy model that learns, remembers, and keeps state in Lisp.
const MODEL: &str = "
(defvar *seen* (make-hash-table))
(defvar *log* nil)
(defun note (place) (push (list place (mp-time-ms)) *log*) (incf (gethash place *seen* 0)))
(define-model walker
  (sgp :esc t :er t :bll 0.5 :ans 0.4 :egs 0.5 :ul t :mp 1 :lf 0.1 :rt -3 :model-warnings nil :style-warnings nil)
  (chunk-type leg from to)
  (chunk-type walk at step visits)
  (add-dm (from 0 to 1) (from 0 to 2) (from 1 to 2) (from 1 to 0) (from 2 to 0))
  (p recall =goal> step plan at =here ==> =goal> step move +retrieval> from =here)
  (p guess =goal> step plan !bind! =there (act-r-random 3) ==> =goal> at =there)
  (p walk =goal> step move at =here =retrieval> to =there ?imaginal> state free
     ==> !bind! =visits (note =there) =goal> step plan at =there visits =visits +imaginal> from =here to =there)
  (p give-up =goal> step move ?retrieval> buffer failure ==> =goal> step plan)
  (spp walk :reward 2)
  (goal-focus (step plan at 0)))";

const MEDDLING: [&str; 7] = [
    "(add-dm (from 2 to 1))",
    "(p rest =goal> step plan ==> =goal> step done)",
    "(progn (clrhash *seen*) (setf (car *log*) 'changed))",
    "(sgp :ans 1 :seed (9 0))",
    "(spp guess :u 50)",
    "(mod-focus at 1 step plan)",
    "(reset)",
];

const STATE: &str =
    "(progn (dm) (spp) (buffer-chunk goal imaginal) (sgp :seed) (print *log*) (print (gethash 0 *seen*)))";

fn started(seed: u64) -> Session {
    let mut session = Session::new();
    session.options.default_seed = seed;
    session.eval(MODEL).unwrap();
    session
}

fn printed(session: &mut Session, forms: &str) -> String {
    session.console.take_text();
    session.eval(forms).unwrap();
    session.console.take_text()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn a_clone_has_the_same_future_and_changing_one_never_changes_the_other(
        seed in 0..1000_u64, before in 1..4000_u32, after in 1..4000_u32, meddling in 0..MEDDLING.len(),
    ) {
        let (start, go_on) = (format!("(run {before}/1000) (note 0)"), format!("(run {after}/1000) {STATE}"));
        let (mut alone, mut original) = (started(seed), started(seed));
        alone.eval(&start).unwrap();
        original.eval(&start).unwrap();
        let (mut faithful, mut changed) = (original.clone(), original.clone());
        let future = printed(&mut alone, &go_on);

        prop_assert_ne!(&printed(&mut changed, &format!("{} {go_on}", MEDDLING[meddling])), &future);
        prop_assert_eq!(&printed(&mut original, &go_on), &future);
        original.eval(MEDDLING[meddling]).unwrap();
        let elsewhere = std::thread::spawn(move || printed(&mut faithful, &go_on));
        prop_assert_eq!(elsewhere.join().unwrap(), future);
    }

    #[test]
    fn a_run_ends_in_the_same_state_whether_or_not_it_is_traced(seed in 0..1000_u64) {
        let state = |verbose: &str| {
            let mut session = started(seed);
            session.eval(&format!("(sgp :v {verbose}) (run 5)")).unwrap();
            printed(&mut session, STATE)
        };
        prop_assert_eq!(state("t"), state("nil"));
    }

    #[test]
    fn turns_that_skip_the_queue_are_counted_and_numbered_like_those_that_do_not(
        seed in 0..1000_u64, limits in prop::collection::vec(0..900_i64, 1..12),
    ) {
        let (mut free, mut watched) = (started(seed), started(seed));
        [&mut free, &mut watched].into_iter().for_each(|session| drop(session.eval("(sgp :v nil)")));
        for limit in limits {
            let limit = free.now() + limit;
            prop_assert_eq!(free.run_until(limit).unwrap(), watched.run_observed(limit, |_, _| true).unwrap());
            let state = format!("{STATE} (mp-show-queue) (print (schedule-event-relative 0.3 'mp-time))");
            prop_assert_eq!(printed(&mut free, &state), printed(&mut watched, &state));
        }
    }

    #[test]
    fn every_reset_gives_the_model_that_was_defined(seed in 0..1000_u64) {
        let mut session = started(seed);
        let trial = format!("(clrhash *seen*) (setf *log* nil) (sgp :seed ({seed} 0)) (run 2) {STATE}");
        let first = printed(&mut session, &trial);
        for _ in 0..3 {
            prop_assert_eq!(&printed(&mut session, &format!("(reset) {trial}")), &first);
        }
    }
}

#[test]
fn a_reset_repeats_whatever_the_body_prints_draws_or_calls() {
    for (body, lines) in [
        ("(define-chunks a) (pprint-chunks a)", "A\n\n"),
        ("(sgp :chunk-add-hook print) (chunk-type t1 s) (add-dm (a s 1))", "\nA "),
    ] {
        let mut session = Session::new();
        session.eval(&format!("(define-model m {body})")).unwrap();
        assert_eq!(printed(&mut session, "(reset) (reset) (reset)"), lines.repeat(3));
    }
    let mut session = Session::new();
    session.eval("(define-model m (sgp :esc t :pas 0.5) (add-dm (a name 1)) (copy-chunk a))").unwrap();
    let draws = session.eval("(reset) (reset) (reset) (second (get-parameter-value :seed))").unwrap();
    assert_eq!(draws.int(), Some(4));
}

#[test]
fn models_from_one_body_keep_the_meaning_that_their_macros_had() {
    let mut session = Session::new();
    let forms = "
        (defvar *body* '((sgp :v nil) (chunk-type tally count) (goal-focus (count 0))
                         (p up =goal> count =n !bind! =more (step-from =n) ==> =goal> count =more)))
        (defmacro step-from (n) `(+ ,n 1)) (define-model-fct 'a *body*) (define-model-fct 'b *body*)
        (defmacro step-from (n) `(+ ,n 2)) (define-model-fct 'c *body*)
        (defmacro step-from (n) `(- ,n 2)) (define-model-fct 'd *body*)
        (defmacro step-from (n) `(max ,n 7)) (define-model-fct 'e *body*)
        (defmacro step-from (n) `(max ,n 8)) (define-model-fct 'f *body*)
        (run 0.5)
        (dolist (model '(a b c d e f)) (format t \"~d \" (with-model-eval model (buffer-slot-value 'goal 'count))))";
    assert_eq!(printed(&mut session, forms), "10 10 20 -20 7 8 ");
}
