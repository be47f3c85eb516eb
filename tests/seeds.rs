//! Every random stream derives from the seed and its own purpose.

use std::collections::BTreeSet;

use mindfield_runtime::Session;

use crate::support::{Printed, run_text};

/// The words that a file prints.
fn words(text: &str, options: &[&str]) -> Vec<String> {
    run_text(text, options).printed().split_whitespace().map(str::to_owned).collect()
}

fn different<'a>(all: impl IntoIterator<Item = &'a String>) -> usize {
    BTreeSet::from_iter(all).len()
}

const DRAW: &str = "(defun draw () (print (act-r-random 1000000000)))";

#[test]
fn a_coin_that_the_task_tosses_says_nothing_about_recall() {
    let model = "
        (define-model m (sgp :v nil :esc t :ans 0.4 :rt -0.44) (chunk-type fact key) (add-dm (f key 1))
          (goal-focus (key 0)) (p ask =goal> key 0 ==> -goal> +retrieval> key 1))
        (let ((trials (list 0 0)) (hits (list 0 0)))
          (dotimes (i 4000)
            (reset)
            (let ((side (if (< (random 1.0) 0.5) 0 1)))
              (run 10)
              (incf (nth side trials))
              (when (buffer-read 'retrieval) (incf (nth side hits)))))
          (format t \"~{~f ~}\" (mapcar #'/ hits trials)))";
    let shares = words(model, &["--seed", "7"]);
    assert_eq!(shares.len(), 2);
    assert!(shares.iter().all(|share| (share.parse::<f64>().unwrap() - 0.75).abs() < 0.03), "{shares:?}");
}

#[test]
fn no_two_streams_start_alike_within_a_seed_or_between_seeds() {
    let task = format!(
        "{DRAW} (defun toss (&optional (state *random-state*)) (print (floor (random (expt 2 32) state) 4.294967296d0)))
         (toss) (toss (make-random-state t)) (toss (make-random-state t))
         (dotimes (i 4) (toss (sb-ext:seed-random-state i)))
         (define-model a (draw)) (define-model b (draw))
         (with-model a (dotimes (subject 6) (sgp-fct `(:seed (,subject 0))) (draw))
                       (dolist (offset '(1000 2000)) (sgp-fct `(:seed (5 ,offset))) (draw)))"
    );
    let runs = ["0", "1", "2", "3"].map(|seed| words(&task, &["--seed", seed]));
    assert_eq!(different(runs.iter().flatten()), 4 * 17);
    assert_eq!(words(&task, &["--seed", "2"]), runs[2]);
}

#[test]
fn a_subject_has_the_same_stream_whichever_subjects_ran_first() {
    let task =
        |subjects| format!("{DRAW} (define-model m) (dolist (s '({subjects})) (sgp-fct `(:seed (,s 0))) (draw))");
    assert_eq!(words(&task("3"), &["--seed", "9"]), words(&task("1 2 3"), &["--seed", "9"])[2..]);
}

#[test]
fn a_position_that_was_read_can_be_put_back() {
    let task = format!(
        "{DRAW} (define-model m (sgp :seed (1 0)))
         (dotimes (i 2)
           (let ((saved (no-output (car (sgp :seed))))) (draw) (sgp :seed (2 0)) (sgp-fct (list :seed saved)) (draw)))"
    );
    let drawn = words(&task, &["--seed", "4"]);
    assert!(drawn[0] == drawn[1] && drawn[2] == drawn[3] && drawn[0] != drawn[2], "{drawn:?}");
}

#[test]
fn fixing_the_parameter_gives_the_run_of_an_edited_file() {
    let model = |seed| {
        format!("{DRAW} (define-model m (sgp :seed ({seed} 0))) (dotimes (i 3) (reset) (draw) (print (random 1000)))")
    };
    assert_eq!(words(&model(1), &["--set", ":seed=(77 0)"]), words(&model(77), &[]));
    let subjects = "(define-model m) (dotimes (s 2) (sgp-fct `(:seed (,s 0))))";
    assert!(run_text(subjects, &["--set", ":seed=(77 0)"]).said(1).contains("use `--seed`"));
}

#[test]
fn a_fresh_random_state_has_the_same_future_in_a_clone() {
    let mut session = Session::new();
    let draw = |session: &mut Session| session.eval("(random 1000000000 (make-random-state t))").unwrap();
    assert_eq!(draw(&mut session.clone()), draw(&mut session));
}

#[test]
fn seeding_a_fork_restarts_the_streams_that_it_has() {
    let mut session = Session::new();
    session.eval("(define-model a (sgp :seed (1 0))) (define-model b (sgp :seed (1 0)))").unwrap();
    assert!(!session.has_drawn());
    let draws = |seed| {
        let mut fork = session.clone();
        fork.override_seed(seed);
        let forms = ["(random 1d0)", "(with-model a (act-r-random 1.0))", "(with-model b (act-r-random 1.0))"];
        let drawn = forms.map(|form| fork.eval(form).map(|value| fork.prin1(value)).unwrap());
        assert!(fork.has_drawn());
        drawn
    };
    assert_eq!(different([draws(1), draws(2)].iter().flatten()), 6);
}
