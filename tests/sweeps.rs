//! `mindfield sweep`: its rows, however they are come by, and what it refuses.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use assert_cmd::assert::Assert;
use tempfile::TempDir;

use crate::support::{Printed, mindfield};

/// Each run adds a line to `log`. The runs with `*n*` at 3 wait for as long as there is a file `hold`.
const MODEL: &str = r#"
(defvar *n* 0)
(define-model m (sgp :esc t :seed (5 0)))
(defun trial ()
  (loop while (and (= *n* 3) (probe-file "hold")))
  (with-open-file (out "log" :direction :output :if-exists :append :if-does-not-exist :create) (print *n* out))
  (list :noise (act-r-noise (get-parameter-value :ans)) :draws (loop repeat *n* collect (random 1000))))"#;
const GRID: &str = "model.lisp --eval (trial) --vary *n*=1:4:1 --vary :ans=0.1,0.5 --runs 2";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.lisp"), MODEL).unwrap();
    folder
}

fn sweep(folder: &TempDir, words: &str, more: &[&str]) -> Assert {
    mindfield().current_dir(folder.path()).arg("sweep").args(words.split(' ')).args(more).assert()
}

fn read(folder: &TempDir, file: &str) -> String {
    std::fs::read_to_string(folder.path().join(file)).unwrap_or_default()
}

/// The file that a sweep writes.
fn rows(folder: &TempDir, words: &str, more: &[&str]) -> String {
    sweep(folder, &format!("{words} --csv rows.csv"), more).success();
    read(folder, "rows.csv")
}

fn without_stamps(rows: &str) -> Vec<&str> {
    rows.lines().map(|line| line.rsplit_once(',').unwrap().0).collect()
}

#[test]
fn one_thread_two_threads_and_three_shards_give_the_same_rows() {
    let folder = folder();
    let expected = rows(&folder, GRID, &["--threads", "1"]);
    assert_eq!(expected.lines().count(), 17);
    assert!(expected.starts_with("*n*,:ans,run,seed,noise,draws_1,draws_2,draws_3,draws_4,error,sweep\n1,0.1,1,"));
    assert_eq!(rows(&folder, GRID, &["--threads", "2"]), expected);

    let shards = ["1/3", "2/3", "3/3"].map(|shard| rows(&folder, GRID, &["--shard", shard]));
    assert_eq!(shards.each_ref().map(|shard| shard.lines().count() - 1), [6, 5, 5]);
    std::fs::write(folder.path().join("rows.csv"), shards.concat()).unwrap();
    let log = read(&folder, "log");
    assert_eq!(rows(&folder, GRID, &["--resume"]), expected);
    assert_eq!(read(&folder, "log"), log);
}

/// Starts the sweep of `GRID` into `rows.csv`, and kills it once `watched` has eight rows.
fn kill_midway(folder: &TempDir, watched: &str) {
    std::fs::write(folder.path().join("hold"), "").unwrap();
    let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"))
        .current_dir(folder.path())
        .args(format!("sweep {GRID} --csv rows.csv --threads 1").split(' '))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while read(folder, watched).lines().count() < 9 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    ["hold", "log"].iter().for_each(|file| std::fs::remove_file(folder.path().join(file)).unwrap());
}

#[test]
fn a_kill_leaves_the_file_that_was_being_replaced_and_resume_goes_on_beside_it() {
    let (folder, other) = (folder(), folder());
    let earlier = rows(&folder, "model.lisp --eval 1", &[]);
    kill_midway(&folder, "rows.csv.part");
    assert_eq!(read(&folder, "rows.csv"), earlier);
    assert_eq!(rows(&folder, GRID, &["--resume"]), rows(&other, GRID, &[]));
    assert_eq!(read(&folder, "log").split_whitespace().count(), 16 - 8);
    assert!(!folder.path().join("rows.csv.part").exists());
}

#[test]
fn resume_knows_values_that_a_spreadsheet_has_spelt_again() {
    let (folder, words) = (folder(), "model.lisp --eval (trial) --vary :ans=0.50,1.0");
    let expected = rows(&folder, words, &[]);
    let saved = expected.replace("\n0.50,", "\r\n0.5,").replace("\n1.0,", "\r\n1,");
    std::fs::write(folder.path().join("rows.csv"), saved).unwrap();
    assert_eq!(rows(&folder, words, &["--resume"]), expected);
    assert_eq!(read(&folder, "log").split_whitespace().count(), 2);
}

#[test]
fn after_a_kill_resume_loses_nothing_and_repeats_nothing() {
    let (folder, other) = (folder(), folder());
    kill_midway(&folder, "rows.csv");
    // As if the kill had come in the middle of writing the eighth row.
    let cut = read(&folder, "rows.csv");
    std::fs::write(folder.path().join("rows.csv"), &cut[..cut.len() - 4]).unwrap();

    assert_eq!(rows(&folder, GRID, &["--resume"]), rows(&other, GRID, &[]));
    assert_eq!(read(&folder, "log").split_whitespace().count(), 16 - 7);
}

#[test]
fn resume_extends_a_sweep_but_refuses_the_rows_of_another() {
    let folder = folder();
    let (small, large) = ("model.lisp --eval (trial) --set :ans=1 --vary *n*=2", "--vary *n*=1,2 --runs 2");
    let large = small.replace("--vary *n*=2", large);
    let expected = rows(&folder, &large, &[]);
    rows(&folder, small, &[]);
    assert_eq!(rows(&folder, &large, &["--resume"]), expected);

    let resumed = |more: &[&str]| sweep(&folder, &format!("{large} --csv rows.csv --resume"), more).said(1);
    assert!(resumed(&["--seed", "2"]).contains("other sources, forms, settings or seed"));
    assert!(resumed(&["--vary", ":lf=1,2"]).contains("is not from a sweep that varies"));
    std::fs::write(folder.path().join("model.lisp"), MODEL.replace("1000", "999")).unwrap();
    assert!(resumed(&[]).contains("other sources"));
    assert_eq!(read(&folder, "rows.csv"), expected);
}

#[test]
fn forgetting_resume_keeps_the_unfinished_file() {
    let folder = folder();
    let part = rows(&folder, "model.lisp --eval 1", &[]);
    rows(&folder, "model.lisp --eval 1 --runs 2", &[]);
    assert_eq!(read(&folder, "rows.csv.bak"), part);
}

#[test]
fn a_rows_seed_reproduces_it() {
    let folder = folder();
    let rows = rows(&folder, "model.lisp --eval (trial) --set *n*=1 --vary :ans=0.3 --runs 2", &[]);
    let [first, second] = [1, 2].map(|row| rows.lines().nth(row).unwrap().split(',').collect::<Vec<_>>());
    assert!(first[3] != second[3] && first[4] != second[4]);
    let mut run = mindfield();
    run.current_dir(folder.path()).args(["run", "model.lisp", "--set", ":ans=0.3", "--seed", second[2]]);
    run.args(["--eval", "(let ((*n* 1)) (princ (trial)))"]);
    run.assert().success().stdout(format!("(NOISE {} DRAWS ({}))", second[3], second[4]));
}

#[test]
fn a_run_that_fails_or_hangs_is_recorded_and_the_rest_go_on() {
    let form = "(case *n* (1 (error \"no luck\")) (2 (loop)) (t 7))";
    let rows = rows(&folder(), "model.lisp --vary *n*=1,2,3 --timeout 1", &["--eval", form]);
    let cells: Vec<_> = without_stamps(&rows).iter().map(|line| line.splitn(4, ',').last().unwrap()).collect();
    assert_eq!(cells, ["value,error", ",no luck (--eval:1)", ",\"stopped after 1 s, as `--timeout` asks\"", "7,"]);
    assert!(sweep(&folder(), "model.lisp --eval (trail)", &[]).said(1).contains("every run failed"));
}

#[test]
fn results_are_named_by_their_shape_and_text_stays_text() {
    let folder = folder();
    for (form, headings, cells) in [
        ("1/4", "value", "0.25"),
        ("'(1 (2 -3))", "value_1,value_2_1,value_2_2", "1,2,-3"),
        ("'(:hit t :rt nil :error 0.1 :by (:a 1))", "hit,rt,result_error,by_a", "t,,0.1,1"),
        ("'(:|=x| \"=1+1\" :said \"a,b\")", "'=x,said", "'=1+1,\"a,b\""),
    ] {
        let written = rows(&folder, "model.lisp", &["--eval", form]);
        let lines = without_stamps(&written);
        assert_eq!(lines[0], format!("run,seed,{headings},error"));
        assert_eq!(lines[1].splitn(3, ',').last().unwrap(), format!("{cells},"));
        assert_eq!(rows(&folder, "model.lisp --resume", &["--eval", form]), written);
    }
    let circular = "(let ((it (list 1))) (setf (cdr it) it))";
    assert!(sweep(&folder, "model.lisp", &["--eval", circular]).said(1).contains("over 10000 parts"));
}

#[test]
fn columns_do_not_depend_on_which_run_comes_first() {
    let (folder, form) = (folder(), "(if (= *n* 1) '(:won t :lead 2 :time 3) '(:won nil :gap 1 :time 4))");
    for values in ["*n*=1,2", "*n*=2,1"] {
        let written = rows(&folder, "model.lisp", &["--eval", form, "--vary", values, "--threads", "1"]);
        assert!(written.starts_with("*n*,run,seed,won,gap,lead,time,error,"), "{written}");
    }
}

#[test]
fn mistakes_are_refused_before_any_run() {
    let folder = folder();
    for (words, expected) in [
        ("model.lisp", "needs a form"),
        ("hallway --eval 1", "takes no form"),
        ("model.lisp --eval (trial) --vary :anss=1", "did you mean `:ans`?"),
        ("model.lisp --eval (trial) --vary :ans=1,0", "`:ans` cannot be `0`"),
        ("model.lisp --eval (trial) --vary :ans=1,NaN", "`:ans` cannot be `nan`"),
        ("model.lisp --eval (trial) --vary :rt=1,-inf", "`:rt` cannot be `-inf`"),
        ("model.lisp --eval (trial) --vary :seed=1,2", "use --runs"),
        ("model.lisp --eval (trial) --vary *m*=1", "there is no variable `*m*`"),
        ("model.lisp --eval (trial) --vary :rt=1 --vary rt=2", "varied twice"),
        ("model.lisp --eval (trial) --vary :rt=0:1:1e-6 --runs 100", "over 10000000 runs"),
        ("model.lisp --eval (trial) --csv nowhere/rows.csv", "cannot write"),
        ("model.lisp --eval (trial) --csv model.lisp", "would replace"),
        ("model.lisp --eval (trial) --csv out --report out", "would replace"),
        ("hallway --vary end.tim=1,2", "did you mean"),
    ] {
        let said = sweep(&folder, words, &[]).said(1);
        assert!(said.contains(expected), "{words}: {said}");
    }
    sweep(&folder, "model.lisp --eval 1 --shard 0/3", &[]).code(2);
    assert!(!Path::exists(&folder.path().join("log")));
}

#[test]
fn a_scenarios_rows_are_the_trials_of_compare() {
    let folder = folder();
    let shared = "hallway --condition empty --seed 3 --set end.time=5 --vary :egs=0.1,1";
    let rows = rows(&folder, shared, &["--runs", "2", "--report", "page.html"]);
    let arguments = format!("compare {shared} --trials 2 --csv trials.csv");
    mindfield().current_dir(folder.path()).args(arguments.split(' ')).assert().success();
    let numbers = |text: &str, skipped| -> Vec<Vec<f64>> {
        let of_line = |line: &str| line.split(',').skip(skipped).filter_map(|cell| cell.parse().ok()).collect();
        text.lines().skip(1).map(of_line).collect()
    };
    assert!(rows.starts_with("condition,:egs,run,seed,") && rows.lines().count() == 5);
    assert_eq!(numbers(&rows, 4), numbers(&read(&folder, "trials.csv"), 3));
    assert!(read(&folder, "page.html").contains("<svg"));
}
