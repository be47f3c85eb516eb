//! Reloading, saved runs, replay pages, and the files that a model writes.

use std::fs;

use super::{Desk, FORAGER};
use crate::support::mindfield;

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
    assert_eq!((desk.debugger.firings(), eaten(&mut desk), meals > 0), (6, 10 * meals, true));
}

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
        desk.tell(&[&format!("save \"{}\"", saved.display())]);
        let mut other = Desk::open(FORAGER, 1);
        assert!(!other.tell(&[&format!("open \"{}\"", saved.display())]).contains("warning"));
        assert_eq!(other.state(), desk.state());
        assert_eq!(other.tell(&["back 4", "run 2"]), desk.tell(&["back 4", "run 2"]));
        assert_eq!(other.state(), desk.state());
    }
    fs::write(&saved, fs::read_to_string(&saved).unwrap().replace("\"version\": 1,", "\"version\": 2,")).unwrap();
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

#[test]
fn a_saved_run_with_an_impossible_time_still_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json").display().to_string();
    Desk::open(FORAGER, 1).tell(&["step 2", "(mod-focus eaten 9)", "step", &format!("save \"{path}\"")]);
    let mut saved: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    saved["commands"][1]["elapsed"] = i64::MAX.into();
    fs::write(&path, saved.to_string()).unwrap();
    assert!(Desk::open(&path, 1).tell(&["reload"]).contains("after firing 3"));
}
