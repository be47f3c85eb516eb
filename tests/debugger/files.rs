//! Reloading, replay pages, and the files that a model writes.

use std::fs;

use super::{Desk, FORAGER, contents};

#[test]
fn reload_takes_an_edited_model_to_the_same_point() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("model.lisp"), fs::read_to_string(FORAGER).unwrap());
    fs::write(&path, &text).unwrap();
    let mut desk = Desk::open(path.to_str().unwrap(), 1);
    desk.tell(&["step", "(mod-focus eaten 100)", "step 5"]);
    let before = desk.state();

    fs::write(&path, text.replace("(1+ =n)", "(1+ =n")).unwrap();
    assert_eq!(desk.debugger.execute("reload").unwrap_err().code, "read::unclosed");
    assert_eq!(desk.state(), before);

    let eaten = |desk: &mut Desk| desk.tell(&["(buffer-slot-value 'goal 'eaten)"]).trim().parse::<i32>().unwrap() - 100;
    let meals = eaten(&mut desk);
    fs::write(&path, text.replace("(1+ =n)", "(+ 10 =n)")).unwrap();
    desk.tell(&["reload"]);
    assert_eq!((desk.firings(), eaten(&mut desk), meals > 0), (6, 10 * meals, true));
}

#[test]
fn reload_keeps_the_time_that_passed_after_the_last_firing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.lisp");
    fs::write(&path, "(define-model m (sgp :v nil) (p once =goal> ==> -goal>))").unwrap();
    let mut desk = Desk::open(path.to_str().unwrap(), 1);
    desk.tell(&["(goal-focus (name a))", "(run-full-time 10)", "(goal-focus (name b))", "(run-full-time 5)"]);
    assert!(!desk.tell(&["reload"]).contains("goes on"));
    assert_eq!((desk.firings(), desk.tell(&["(mp-time)"]).trim()), (2, "15.0"));
}

#[test]
fn save_does_not_overwrite_a_model() {
    assert_eq!(
        Desk::open(FORAGER, 1).debugger.execute(&format!("save \"{FORAGER}x/run.json\"")).unwrap_err().code,
        "file::unwritable"
    );
    let model = tempfile::NamedTempFile::new().unwrap();
    fs::write(&model, "(clear-all)").unwrap();
    assert!(Desk::open(FORAGER, 1).debugger.execute(&format!("save \"{}\"", model.path().display())).is_err());
    assert_eq!(fs::read_to_string(&model).unwrap(), "(clear-all)");
}

#[test]
fn going_over_the_same_ground_writes_no_file_twice() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.txt");
    let hook = format!(
        "(sgp-fct (list :cycle-hook (lambda (rule) (with-open-file (out {log:?} :direction :output :if-exists :append \
         :if-does-not-exist :create) (format out \"~a~%\" rule)))))"
    );
    Desk::open(FORAGER, 1).tell(&[&hook, "step 5", "back 3", "step 2", "goto 0", "step 7"]);
    assert_eq!(fs::read_to_string(log).unwrap().lines().count(), 7);
}

#[test]
fn replay_writes_the_run_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let [data, page] = ["run.json", "run.html"].map(|name| folder.path().join(name));
    let [data_command, page_command] = [&data, &page].map(|path| format!("replay \"{}\"", path.display()));
    Desk::open("hallway", 1).tell(&["run 3", "goto 2", &data_command, &page_command]);
    let recording: mindfield_scenario::recording::Recording = serde_json::from_slice(&fs::read(data).unwrap()).unwrap();
    assert_eq!(recording.frames.last().map(|frame| frame.time), Some(2.0));
    assert!(fs::read_to_string(page).unwrap().contains(&recording.title));
}

/// A model whose every firing notes what it finds on the disk, and changes that.
const BOOKKEEPER: &str = r#"
(defvar *seen* nil)
(defun lines (name)
  (with-open-file (in name :if-does-not-exist nil)
    (and in (loop for line = (read-line in nil) while line collect line))))
(defun note ()
  (push (list (lines "log.txt") (lines "stimulus.txt") (and (probe-file "flag") t) (length (directory "*.txt"))) *seen*)
  (with-open-file (out "log.txt" :direction :output :if-exists :append) (format out "~a~%" (mp-time)))
  (with-open-file (out (format nil "trial-~d.txt" (length *seen*)) :direction :output) (print 1 out))
  (if (probe-file "flag") (delete-file "flag") (close (open "flag" :direction :output))))
(define-model m (sgp :v nil) (p note ==> !eval! (note)))"#;

#[test]
fn a_replay_sees_the_files_as_they_first_were_and_changes_none() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("model.lisp", BOOKKEEPER);
    write("log.txt", "earlier\n");
    write("stimulus.txt", "a");
    let mut desk = Desk::open(folder.path().join("model.lisp").to_str().unwrap(), 1);
    desk.tell(&["step 3"]);
    write("stimulus.txt", "b");
    let first = desk.tell(&["(run 0.11)", "step 2", "*seen*"]);
    assert!(first.contains("(\"a\")") && first.contains("(\"b\")"), "{first}");
    let seen = desk.tell(&["*seen*"]);
    write("stimulus.txt", "c");
    let before = contents(folder.path());
    for count in 1..=7 {
        desk.tell(&[&format!("back {count}"), &format!("step {count}")]);
        assert_eq!((desk.tell(&["*seen*"]), &contents(folder.path())), (seen.clone(), &before), "back {count}");
    }
    let elsewhere = tempfile::tempdir().unwrap();
    let mut opened = desk.saved_and_opened(&elsewhere.path().join("run.json"));
    assert_eq!(opened.tell(&["*seen*"]), seen);
    opened.tell(&["step 3", "back 9", "(note)", "step 2", "reload"]);
    assert_eq!(contents(folder.path()), before);

    assert!(desk.tell(&["back 2", "step 3", "*seen*"]).contains("(\"c\")"));
    assert_eq!(fs::read_to_string(folder.path().join("log.txt")).unwrap().lines().count(), 9);
}

#[test]
fn an_experiment_that_is_gone_back_into_writes_its_file_once_and_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.txt");
    fs::write(&path, "old").unwrap();
    let form = format!(
        "(with-open-file (out {path:?} :direction :output :if-exists :supersede) \
         (dotimes (i 6) (reset) (run 0.2) (format out \"~d \" i)))"
    );
    let mut desk = Desk::open(FORAGER, 1);
    desk.tell(&["break eat", &form, "run", "run", "back 5", "run", "run", "run", "unbreak", "back 4", "run"]);
    desk.tell(&["back 8", "run"]);
    assert_eq!(contents(folder.path()), [("rows.txt".into(), b"0 1 2 3 4 5 ".to_vec())]);
}

#[test]
fn a_change_in_the_past_leaves_an_open_file_with_the_whole_of_the_new_run() {
    for (earlier, stop) in [(None, "unbreak"), (Some("old"), "unbreak"), (Some("old"), "break eat")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.txt");
        earlier.inspect(|text| fs::write(&path, text).unwrap());
        let form = format!(
            "(with-open-file (out {path:?} :direction :output :if-exists :supersede) \
             (dotimes (i 4) (reset) (run 0.2) (format out \"~a~d \" *mark* i)))"
        );
        let mut desk = Desk::open(FORAGER, 1);
        desk.tell(&["(defvar *mark* 'a)", stop, &form]);
        (0..3).filter(|_| stop != "unbreak").for_each(|_| drop(desk.tell(&["run"])));
        let back = format!("back {}", desk.firings() - 7);
        desk.tell(&["unbreak", &back, "(setf *mark* 'b)", "run"]);
        assert_eq!(contents(folder.path()), [("rows.txt".into(), b"A0 A1 B2 B3 ".to_vec())], "{earlier:?}, {stop}");
    }
}

#[test]
fn save_and_replay_replace_nothing_that_the_run_uses() {
    let folder = tempfile::tempdir().unwrap();
    let [data, run] = ["data.json", "run.json"].map(|name| folder.path().join(name));
    fs::write(&data, "{\"results\": 1}").unwrap();
    let mut desk = Desk::open(FORAGER, 1);
    let mut refusal = |command: String| desk.debugger.execute(&command).err().map(|fault| fault.code);
    assert_eq!(refusal(format!("save {data:?}")), Some("repl::usage"));
    assert_eq!([refusal(format!("save {run:?}")), refusal(format!("save {run:?}"))], [None, None]);
    let before = contents(folder.path());
    assert_eq!(refusal(format!("(open {run:?} :direction :output :if-exists :append)")), Some("file::clash"));
    let mut reader = Desk::open(FORAGER, 1);
    reader.tell(&[&format!("(close (open {run:?}))")]);
    assert_eq!(reader.debugger.execute(&format!("save {run:?}")).unwrap_err().code, "file::clash");
    assert_eq!(Desk::open("hallway", 1).debugger.execute(&format!("replay {run:?}")).unwrap_err().code, "file::in_use");
    assert_eq!(contents(folder.path()), before);
}
