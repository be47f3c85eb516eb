//! Past each limit of `docs/reference/limits.md` on a model file or a sweep, a refusal names it, within a gigabyte.
#![cfg(target_os = "linux")]

use std::path::Path;

use crate::support::{Printed, script};

const GIGABYTE: u32 = 1_000_000;

/// What `mindfield run` says on standard error as it fails, with this many kilobytes of address space.
fn refusal_of_file(file: &Path, room: u32) -> String {
    refusal_of_command(&format!("run '{}'", file.display()), room)
}

fn refusal_of_command(words: &str, room: u32) -> String {
    let shell = script(Path::new("."), &format!("ulimit -v {room}; exec mindfield {words}"));
    assert_cmd::Command::from_std(shell).assert().said(1)
}

fn refusal(text: &str, room: u32) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.lisp"), text).unwrap();
    refusal_of_file(&folder.path().join("model.lisp"), room)
}

#[test]
fn each_limit_is_named_when_it_is_passed() {
    for (text, expected) in [
        (&*"(".repeat(100_000), "nest more than 1000 deep"),
        (&*"'".repeat(100_000), "nest more than 1000 deep"),
        ("(load \"model\")", "files load each other more than 64 deep"),
        ("(defun f () (1+ (f))) (f)", "the limit is 50000"),
        ("(defmacro m () '(list (m))) (m)", "too large or too deep"),
        ("(let (all) (loop (push (make-array 1000000) all)))", "more than 384 MiB"),
        ("(let ((s \"a\")) (loop (setq s (concatenate 'string s s))))", "more than 384 MiB"),
        ("(let ((n 3)) (loop (setq n (* n n))))", "number is too large"),
        ("(format nil \"~2000000a\" 1)", "cannot be a width"),
    ] {
        let said = refusal(text, GIGABYTE);
        assert!(said.contains(expected) && said.contains("model.lisp:1:"), "{text:.60}: {said}");
    }
}

#[test]
fn running_out_of_memory_is_a_message_and_no_abort() {
    let said = refusal("(make-array 20000000)", GIGABYTE / 4);
    assert!(said.contains("out of memory"), "{said}");
}

#[test]
fn timeout_ends_a_step_that_never_looks_at_the_clock() {
    // Standard input stays open, so reading it never ends.
    let (input, _writer) = std::io::pipe().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"));
    let ended = command.args(["run", "/dev/stdin", "--timeout", "0.1"]).stdin(input).output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("stopped after 0.1 s"));
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(2 << 30).unwrap();
    assert!(refusal_of_file(file.path(), GIGABYTE).contains("256 MiB"));
}

#[test]
fn a_fault_in_a_very_long_line_shows_its_place_and_what_is_near() {
    let long = "é ".repeat(40_000);
    for (text, place) in [
        (format!(";{long}\n'({long}) (lost) '({long})"), "model.lisp:2:80006"),
        (format!("\n(print (list \"{long}\" lost"), "model.lisp:2:"),
        (format!("(define-model m (add-dm (\"{long}\" 1 1))) lost"), "model.lisp:1:80036"),
    ] {
        let said = refusal(&text, GIGABYTE);
        assert!(said.contains(place) && said.contains("lost") && said.len() < 30_000, "{said:.2000}");
    }
}

#[test]
fn a_grid_that_is_too_large_is_refused_before_its_values_are_listed() {
    let said = refusal_of_command("sweep counting --eval 1 --vary :rt=0:9e6:1 --vary :lf=1:9e6:1", GIGABYTE / 4);
    assert!(said.contains("over 10000000 runs"), "{said}");
}
