//! Saved runs: what goes into them, and what opening one may touch.

use std::fs;

use super::{Desk, FORAGER, contents};
use crate::support::{Printed, mindfield};

#[test]
fn a_saved_run_opens_without_its_files_and_has_the_same_past_and_future() {
    let folder = tempfile::tempdir().unwrap();
    let [model, main, saved] = ["model.lisp", "main.lisp", "my run.json"].map(|name| folder.path().join(name));
    fs::copy(FORAGER, &model).unwrap();
    fs::write(&main, "(load \"model.lisp\")").unwrap();
    let mut desks = [Desk::open(main.to_str().unwrap(), 5), Desk::open("hallway", 5)];
    desks[0].tell(&["step 3", "(spp go-south :u 3)", "break eat", "(experiment 3)", "unbreak"]);
    desks[1].tell(&["run 1", "order attackers body isa stance to prone", "step 4"]);
    [model, main].iter().for_each(|file| fs::remove_file(file).unwrap());
    for mut desk in desks {
        let mut other = desk.saved_and_opened(&saved);
        assert_eq!(other.state(), desk.state());
        assert_eq!(other.tell(&["back 4", "run 2"]), desk.tell(&["back 4", "run 2"]));
        assert_eq!(other.state(), desk.state());
    }
    fs::write(&saved, fs::read_to_string(&saved).unwrap().replace("\"version\": 2,", "\"version\": 4,")).unwrap();
    let refused = mindfield().arg("repl").arg(&saved).assert().code(1);
    assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains("later mindfield"));
}

#[test]
fn a_saved_run_opens_in_another_folder_and_without_an_installation() {
    let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::copy(FORAGER, here.path().join("model.lisp")).unwrap();
    fs::write(here.path().join("task.lisp"), "(defvar *task* 41)").unwrap();
    let main = "(load \"ACT-R:model.lisp\") (load (merge-pathnames \"task.lisp\" *load-truename*))";
    fs::write(here.path().join("main.lisp"), main).unwrap();
    let (mut saver, mut opener, saved) = (mindfield(), mindfield(), there.path().join("run.json"));
    saver.current_dir(&here).env("ACTR_HOME", here.path()).args(["repl", "main.lisp"]);
    saver.write_stdin(format!("step 3\nsave \"{}\"", saved.display())).assert().success();
    drop(here);
    opener.current_dir(&there).env_remove("ACTR_HOME").args(["repl", "run.json"]).write_stdin("*task*");
    opener.assert().success().stderr("").stdout("At 0.158, after firing 3 (go-north).\n41\n");
}

#[test]
fn a_saved_run_with_an_impossible_time_still_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json").display().to_string();
    Desk::open(FORAGER, 1).tell(&["step 2", "(mod-focus eaten 9)", "step", &format!("save \"{path}\"")]);
    let mut saved: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    saved["commands"][1]["elapsed"] = i64::MAX.into();
    fs::write(&path, saved.to_string()).unwrap();
    assert!(
        Desk::open(FORAGER, 1)
            .tell(&[&format!("open \"{path}\""), "back", "step", "reload"])
            .lines()
            .last()
            .unwrap()
            .contains("after firing 3")
    );
}

/// Deletes one file, overwrites another, and reads a third once there is one.
const MEDDLER: &str = r#"
(defun meddle ()
  (when (probe-file "notes.txt") (delete-file "notes.txt"))
  (with-open-file (out "draft.txt" :direction :output :if-exists :supersede) (print 1 out))
  (when (probe-file "secret.txt") (with-open-file (in "secret.txt") (setf *found* (read-line in)))))
(defvar *found* nil)
(meddle)
(define-model m (sgp :v nil) (p meddle ==> !eval! (meddle)))"#;
const SCENARIO: &str = "version = 1\nmap.size = [10, 10]\nend.time = 5\n[agents.a]\nrules = 'meddler.lisp'\nat = [5, 5]\n\
    [orders.o]\nto = 'a'\nat = 1\neval = '(meddle)'";

#[test]
fn opening_and_stepping_a_saved_run_touches_no_file_of_the_opener() {
    for name in ["meddler.lisp", "sent.toml"] {
        let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(here.path().join("meddler.lisp"), MEDDLER).unwrap();
        fs::write(here.path().join("sent.toml"), SCENARIO).unwrap();
        let save = format!("step 2\nsave {:?}", there.path().join("run.json"));
        mindfield().current_dir(&here).args(["repl", name]).write_stdin(save).assert().success();
        for name in ["notes.txt", "draft.txt", "secret.txt", "meddler.lisp", "sent.toml"] {
            fs::write(there.path().join(name), "(mine").unwrap();
        }
        let (before, commands) =
            (contents(there.path()), "run 2\nback 3\n(meddle)\nstep\nreload\nstep\n(list *found*)");
        let opened = mindfield().current_dir(&there).args(["repl", "run.json"]).write_stdin(commands).assert();
        assert!(opened.stderr("").printed().ends_with("(NIL)\n"), "{name}");
        assert_eq!(contents(there.path()), before, "{name}");
        let refused =
            mindfield().current_dir(&there).args(["repl", "run.json"]).write_stdin("(open \"secret.txt\")").assert();
        assert!(refused.said(1).contains("secret.txt"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn save_lists_what_goes_in_and_stores_no_path_of_the_author() {
    let (root, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let home = root.path().canonicalize().unwrap().join("private-name");
    let main = "(load \"ACT-R:unit;model.lisp\") (load \"../lib/a.lisp\") (load \"~/b.lisp\") (probe-file \".\")";
    for (name, text) in [
        ("private-actr/unit/model.lisp", &*fs::read_to_string(FORAGER).unwrap()),
        ("private-study/main.lisp", main),
        ("private-study/walk.toml", "version = 2\nmap.size = [9, 9]\n[agents.a]\nrules = 'none'\nat = [5, 5]"),
        ("private-work/walk.lisp", "(load \"c.lisp\") (load \"../lib/a.lisp\") (load \"~/b.lisp\")"),
        ("private-work/c.lisp", "(defvar *c* 3)"),
        ("lib/a.lisp", "(defvar *a* 1)"),
        ("b.lisp", "(defvar *b* 2)"),
    ] {
        fs::create_dir_all(home.join(name).parent().unwrap()).and_then(|()| fs::write(home.join(name), text)).unwrap();
    }
    let (work, saved) = (home.join("private-work"), there.path().join("run.json"));
    let rules = format!("--set=agents.a.rules='{}'", work.join("walk.lisp").display());
    for (name, setting) in [("main.lisp", "--seed=1"), ("walk.toml", &rules)] {
        let mut saver = mindfield();
        saver.current_dir(&work).env("HOME", &home).env("ACTR_HOME", home.join("private-actr"));
        saver.args(["repl", setting]).arg(home.join("private-study").join(name));
        let listed = saver.write_stdin(format!("(load {:?})\nsave {saved:?}", work.join("c.lisp"))).assert().printed();
        assert!([name, "a.lisp (14 bytes)", "b.lisp", "c.lisp"].iter().all(|it| listed.contains(it)), "{listed}");
        let text = fs::read_to_string(&saved).unwrap();
        assert!(!text.contains("private") && !text.contains(root.path().to_str().unwrap()), "{text}");
        let mut opener = mindfield();
        opener.current_dir(&there).env("HOME", "/nowhere").env_remove("ACTR_HOME").args(["repl", "run.json"]);
        opener.write_stdin("(list *a* *b* *c*)").assert().success().stderr("").stdout("(1 2 3)\n");
    }
}

#[test]
fn only_a_fault_that_the_saved_run_did_not_have_is_reported_on_opening() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut desk) = (folder.path().join("run.json"), Desk::open(FORAGER, 1));
    desk.tell(&["step", "(car nil)", "(p broken =goal> ==> !eval! (car 2))", "(spp broken :u 99)"]);
    assert!(["(car 1)", "step 2"].iter().all(|command| desk.debugger.execute(command).is_err()));
    let mut opened = desk.saved_and_opened(&path);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("(car nil)", "(car 3)")).unwrap();
    let said = opened.tell(&[&format!("open {path:?}")]);
    assert!(said.contains("cannot be rebuilt as it was saved: `car` expected a list, but got `3`"), "{said}");
}
