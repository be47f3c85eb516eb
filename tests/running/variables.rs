//! A variable that `--set` gives holds as if the file had been edited, or the run is refused.

use crate::support::{Printed, run_text};

#[test]
fn the_value_holds_from_the_definition_on() {
    for task in [
        "(defparameter *x* 1) (defparameter *twice* (* 2 *x*)) (princ *twice*)",
        "(defvar *x* (error \"not evaluated\")) (princ (* 2 *x*))",
        "(defconstant *x* 1) (princ (* 2 *x*))",
        "(defvar *x*) (setf *x* 1) (princ (* 2 *x*))",
        "(setq *x* 1) (princ (* 2 (symbol-value '*x*)))",
        "(princ (* 2 *x*))",
        "(define-model m (defparameter *x* 1)) (incf *x*) (reset) (princ (* 2 *x*))",
        "(defvar *x* 1) (defun f () (setf *x* (+ *x* 2)) (incf *x*)) (princ (f))",
        "(defvar *x* 1) (let ((*x* 0)) (setf *x* (1+ *x*))) (princ (* 2 *x*))",
    ] {
        assert_eq!(run_text(task, &["--set", "*x*=3"]).printed(), "6", "{task}");
    }
    let items = "(defvar *items* nil) (defun f () (pop *items*) (push 9 *items*)) (princ (f))";
    assert_eq!(run_text(items, &["--set", "*ITEMS*=(1 2)"]).printed(), "(9 2)");
}

#[test]
fn a_value_without_effect_is_refused() {
    for (task, said) in [
        ("(defvar *x*) (define-model m (setf *x* 1))", "the task gives it `1`"),
        ("(defvar *x* 1) (defun f () (ignore-errors (set '*x* 2))) (f)", "the task gives it `2`"),
        ("(defvar *x* 1) (princ *x*) (setf *x* 2)", "the task gives it `2`"),
        ("(defvar *x* 1) (dolist (x '(4 5)) (setf *x* x))", "the task gives it `4`"),
        ("(defvar *x* 1) (defun f (&optional (*x* 1)) *x*) (f)", "had no effect"),
        ("(defvar *xs* 1)", "there is no variable `*x*`"),
    ] {
        let message = run_text(task, &["--set", "*x*=3"]).said(1);
        assert!(message.contains(said), "{task}: {message}");
    }
    let typed = run_text("(defvar *x* 1)", &["--set", "*x*=3", "--eval", "(setf *x* 5)"]).said(1);
    assert!(typed.contains("the task gives it `5`"));
}
