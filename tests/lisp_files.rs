//! What a task does to files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mindfield_runtime::{Diagnostic, FileAccess, Inputs, Session, Source};
use tempfile::TempDir;

use crate::support::{Printed, mindfield, run_text};

const HELPERS: &str = "
    (defun put (file text &optional (mode :supersede))
      (with-open-file (out file :direction :output :if-exists mode :if-does-not-exist :create) (princ text out)))
    (defun get-text (file) (with-open-file (in file) (read-line in nil \"\")))";

/// Uses every operation on files, and gives what it saw.
const EVERYTHING: &str = r#"
    (list (get-text "a.txt") (put "a.txt" "new") (get-text "a.txt")
          (put "log.txt" "+1" :append) (get-text "log.txt") (put "log.txt" "+2" :append) (get-text "log.txt")
          (put "long.txt" "XY" :overwrite) (get-text "long.txt")
          (and (probe-file "made.txt") t) (put "made.txt" "m" :error) (and (probe-file "made.txt") t)
          (delete-file "gone.txt") (probe-file "gone.txt") (ignore-errors (get-text "gone.txt"))
          (put "b.txt" "b2" :rename) (get-text "b.txt.bak")
          (put (ensure-directories-exist "x/y/z.txt") "z") (get-text "x/y/z.txt")
          (ignore-errors (with-open-file (out "a.txt" :direction :output :if-exists :supersede) (error "stop")))
          (mapcar #'file-namestring (directory "*.*")))"#;

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

fn sample() -> TempDir {
    let mine = ("a.txt.part", "mine");
    folder_with(&[("a.txt", "old"), mine, ("b.txt", "b1"), ("log.txt", "0"), ("long.txt", "abcd"), ("gone.txt", "g")])
}

/// Every file under a folder, with its text.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match fs::read_to_string(entry.path()) {
            Ok(text) => drop(all.insert(name, text)),
            Err(_) => {
                all.extend(contents(&entry.path()).into_iter().map(|(inner, text)| (format!("{name}/{inner}"), text)))
            }
        }
    }
    all
}

fn session(access: FileAccess) -> Session {
    let mut session = Session::new();
    session.options.file_access = access;
    session
}

/// Evaluates text as if it stood in a file of a folder.
fn evaluate(session: &mut Session, folder: &TempDir, text: &str) -> String {
    let source = Source::new(folder.path().join("task.lisp").to_str().unwrap(), &format!("{HELPERS} {text}"));
    session
        .load_source(&source)
        .map_or_else(|fault| Diagnostic::from(fault).message.clone(), |value| session.princ(value))
}

#[test]
fn a_task_sees_the_same_whether_or_not_its_changes_reach_the_disk() {
    let (direct, private) = (sample(), sample());
    let seen = evaluate(&mut session(FileAccess::Direct), &direct, EVERYTHING);
    assert!(seen.starts_with("(old new new +1 0+1 +2 0+1+2 XY XYcd NIL m T T NIL NIL b2 b1 z z NIL ("), "{seen}");
    assert_eq!(contents(direct.path())["a.txt.part"], "mine");

    let mut looking = session(FileAccess::Private);
    assert_eq!(evaluate(&mut looking, &private, EVERYTHING), seen);
    assert_eq!(contents(private.path()), contents(sample().path()));
    looking.commit_files().unwrap();
    assert_eq!(contents(private.path()), contents(direct.path()));
}

#[test]
fn recorded_work_is_done_again_without_the_disk() {
    let (folder, mut first, mut again) = (sample(), session(FileAccess::Recorded), session(FileAccess::Sealed));
    let seen = evaluate(&mut first, &folder, EVERYTHING);
    let after = contents(folder.path());
    first.lisp.files_read().for_each(|source| again.lisp.supply_file(source.clone()));
    first.lisp.files_found().for_each(|(path, kind)| again.lisp.supply_kind(path, kind));
    assert_eq!(evaluate(&mut again, &folder, EVERYTHING), seen);
    again.commit_files().unwrap();
    assert_eq!(contents(folder.path()), after);
}

#[test]
fn a_sealed_session_knows_nothing_of_the_disk() {
    let (folder, mut sealed) = (sample(), session(FileAccess::Sealed));
    assert_eq!(evaluate(&mut sealed, &folder, r#"(list (probe-file "a.txt") (directory "*.*"))"#), "(NIL NIL)");
    for form in [r#"(get-text "a.txt")"#, r#"(load "a.txt")"#] {
        assert!(evaluate(&mut sealed, &folder, form).contains("not among the files that this run carries"));
    }
    assert!(evaluate(&mut sealed, &folder, r#"(delete-file "a.txt")"#).contains("cannot delete"));
    evaluate(&mut sealed, &folder, r#"(define-model m (sgp :v "trace.txt")) (run 1)"#);
    assert_eq!(contents(folder.path()), contents(sample().path()));
}

#[test]
fn runs_that_share_their_inputs_do_not_see_each_other_or_an_edit() {
    let (folder, inputs) = (sample(), Inputs::default());
    let task = r#"(prog1 (list (get-text "a.txt") (get-text "b.txt") (probe-file "c.txt") (length (directory "*.*")))
                    (put "b.txt" "b2") (put "c.txt" "c") (put "log.txt" "+" :append))"#;
    for _ in 0..2 {
        let mut run = session(FileAccess::Private);
        run.lisp.share_inputs(inputs.clone());
        assert_eq!(evaluate(&mut run, &folder, task), "(old b1 NIL 6)");
        run.commit_files().unwrap();
        fs::write(folder.path().join("a.txt"), "edited").unwrap();
    }
    assert_eq!(contents(folder.path())["log.txt"], "0++");
    assert_eq!(inputs.sources().iter().map(Source::text).collect::<Vec<_>>(), ["old", "b1"]);
    assert_eq!(inputs.changed(), [folder.path().join("a.txt")]);
    assert!(inputs.reserve(&folder.path().join("x/../a.txt")).is_err());
}

#[test]
fn a_reserved_output_can_be_neither_read_nor_changed() {
    let (folder, inputs) = (sample(), Inputs::default());
    inputs.reserve(&folder.path().join("a.txt")).unwrap();
    for form in
        [r#"(get-text "a.txt")"#, r#"(put "a.txt" 1)"#, r#"(delete-file "a.txt")"#, r#"(rename-file "b.txt" "a")"#]
    {
        let mut run = session(FileAccess::Direct);
        run.lisp.share_inputs(inputs.clone());
        assert!(evaluate(&mut run, &folder, &format!("(ignore-errors {form})")).contains("is an output"), "{form}");
    }
    assert_eq!(contents(folder.path()), contents(sample().path()));
}

#[test]
fn a_relative_name_starts_from_its_file_whatever_the_working_folder_holds() {
    let task =
        format!(r#"{HELPERS} (princ (probe-file "out.txt")) (put "out.txt" "new") (princ (get-text "out.txt"))"#);
    let folder = folder_with(&[("out.txt", "precious"), ("study/task.lisp", &task)]);
    let run = || mindfield().current_dir(folder.path()).args(["run", "study/task.lisp"]).assert();
    let output = run().success().get_output().clone();
    assert_eq!(output.stdout, b"NILnew");
    assert!(String::from_utf8_lossy(&output.stderr).contains("working folder"));
    assert_eq!(contents(folder.path())["out.txt"], "precious");

    let task = format!(r#"(setf *default-pathname-defaults* (uiop:getcwd)) {HELPERS} (princ (get-text "out.txt"))"#);
    fs::write(folder.path().join("study/task.lisp"), task).unwrap();
    assert_eq!(run().printed(), "precious");
}

#[test]
fn a_project_may_name_its_sources_from_the_working_folder() {
    let folder = folder_with(&[
        ("main.lisp", r#"(load "lib/a")"#),
        ("lib/a.lisp", r#"(load "lib/b")"#),
        ("lib/b.lisp", "(princ 1)"),
    ]);
    assert_eq!(mindfield().current_dir(folder.path()).args(["run", "main.lisp"]).assert().printed(), "1");
}

#[test]
fn a_file_that_the_task_never_closes_is_finished_with_the_run() {
    let task = r#"(princ "new" (open "a.txt" :direction :output :if-exists :supersede))"#;
    let folder = folder_with(&[("a.txt", "old"), ("task.lisp", task)]);
    mindfield().current_dir(folder.path()).args(["run", "task.lisp"]).assert().success();
    assert_eq!(
        contents(folder.path()),
        BTreeMap::from([("a.txt".into(), "new".into()), ("task.lisp".into(), task.into())])
    );
}

#[test]
fn a_value_is_printed_whole_or_not_at_all() {
    let task = r#"(let ((row (make-string 100000 :initial-element #\x)))
                    (with-open-file (out "rows.txt" :direction :output) (prin1 (make-list 200 :initial-element row) out))
                    (with-open-file (in "rows.txt") (princ (file-length in))))"#;
    assert!(run_text(task, &[]).printed().parse::<usize>().unwrap() > 200 * 100_002);
    let deep = "(let (x) (dotimes (i 1001) (setf x (list x))) (ignore-errors (prin1 x)))";
    assert!(run_text(deep, &[]).said(1).contains("1000 levels"));
}

#[test]
fn the_reader_and_the_printer_follow_their_variables() {
    for (form, printed) in [
        (
            r##"(let ((*read-eval* nil)) (handler-case (read-from-string "#.(princ 1)") (reader-error () 'refused)))"##,
            "REFUSED",
        ),
        (r#"(let ((*read-base* 2)) (read-from-string "(101 -1/10 19 11. 1.5)"))"#, "(5 -1/2 |19| 11 1.5)"),
        (
            r#"(let ((*read-base* 16)) (list (read-from-string "(ff 1e2 fg)") (make-list 2)))"#,
            "((255 482 FG) (NIL NIL))",
        ),
        (r#"(let ((*print-base* 2)) (format nil "~a ~d ~s" 5 5 '(1/2 1.5)))"#, r#""101 5 (1/10 1.5)""#),
        ("(write-to-string '(255 -1/3) :base 16 :radix t)", r##""(#xFF #x-1/3)""##),
        ("(write-to-string '(7 1/3) :radix t)", r#""(7. #10r1/3)""#),
    ] {
        assert_eq!(run_text(&format!("(prin1 {form})"), &[]).printed(), printed);
    }
}
