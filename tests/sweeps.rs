//! `mindfield sweep`: its rows, however they are come by, and what it refuses.

mod designs;
mod intervals;
mod keeping;
#[cfg(unix)]
mod stopping;

use std::path::Path;

use assert_cmd::assert::Assert;
use tempfile::TempDir;

use crate::support::{Printed, mindfield};

/// Each run adds a line to `log`. The runs with `*n*` at 3 read `hold`, if there is one.
const MODEL: &str = r#"
(defvar *n* 0)
(define-model m (sgp :esc t :seed (5 0)))
(defun trial ()
  (when (= *n* 3) (with-open-file (in "hold" :if-does-not-exist nil)))
  (with-open-file (out "log" :direction :output :if-exists :append :if-does-not-exist :create) (print *n* out))
  (list :noise (act-r-noise (get-parameter-value :ans)) :draws (loop repeat *n* collect (random (with-open-file (in "limit.txt") (read in))))))"#;
const GRID: &str = "model.lisp --eval (trial) --vary *n*=1:4:1 --vary :ans=0.1,0.5 --runs 2";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sweeps/inputs")).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    write(&folder, "model.lisp", MODEL);
    write(&folder, "limit.txt", "1000");
    folder
}

fn write(folder: &TempDir, file: &str, text: &str) {
    std::fs::write(folder.path().join(file), text).unwrap();
}

fn command(folder: &TempDir, words: &str) -> assert_cmd::Command {
    let mut command = mindfield();
    command.current_dir(folder.path()).args(words.split(' '));
    command
}

/// The cells under a heading, in rows that have no comma within a cell before it.
fn column<'a>(rows: &'a str, heading: &str) -> Vec<&'a str> {
    let place = rows.lines().next().unwrap().split(',').position(|it| it == heading).unwrap();
    rows.lines().skip(1).map(|line| line.split(',').nth(place).unwrap()).collect()
}

fn sweep(folder: &TempDir, words: &str, more: &[&str]) -> Assert {
    command(folder, &format!("sweep {words}")).args(more).assert()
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

    let shards = ["1/3", "2/3", "3/3"].map(|shard| rows(&self::folder(), GRID, &["--shard", shard]));
    assert_eq!(shards.each_ref().map(|shard| shard.lines().count() - 1), [6, 5, 5]);
    std::fs::write(folder.path().join("rows.csv"), shards.concat()).unwrap();
    let log = read(&folder, "log");
    assert_eq!(rows(&folder, GRID, &["--resume"]), expected);
    assert_eq!(read(&folder, "log"), log);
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
    std::fs::write(folder.path().join("model.lisp"), MODEL.replace(":esc t", ":esc nil")).unwrap();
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
    run.current_dir(folder.path()).args([
        "run",
        "model.lisp",
        "--set",
        ":ans=0.3",
        "--set",
        "*n*=1",
        "--seed",
        second[2],
    ]);
    run.args(["--eval", "(princ (trial))"]);
    run.assert().success().stdout(format!("(NOISE {} DRAWS ({}))", second[3], second[4]));
}

#[test]
fn a_run_that_fails_or_hangs_is_recorded_and_the_rest_go_on() {
    let form = "(case *n* (1 (error \"no luck\")) (2 (loop)) (t 7))";
    let here = folder();
    sweep(&here, "model.lisp --vary *n*=1,2,3 --timeout 1 --csv rows.csv", &["--eval", form]).code(1);
    let rows = read(&here, "rows.csv");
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
        (r#"'(:id "007" :key "t")"#, "id,key", r#""007","t""#),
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
        ("model.lisp --eval (trial) --set :seed=1", "use --runs"),
        ("model.lisp --eval (trial) --range noise=1", "a lower and a higher end"),
        ("inside.lisp --eval (result) --vary *gain*=2,3", "the task gives it"),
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

#[test]
fn a_variable_has_its_value_from_its_definition_on() {
    let rows = rows(&folder(), "early.lisp --eval (result) --vary *noise*=0.2,0.8", &[]);
    assert_eq!([column(&rows, "ans"), column(&rows, "twice")], [["0.2", "0.8"], ["0.4", "1.6"]]);
}

#[test]
fn failure_is_as_plain_as_the_mean() {
    let folder = folder();
    let ended = sweep(&folder, "fail.lisp --eval (f) --runs 100 --csv rows.csv", &[]).code(1);
    let printed = String::from_utf8_lossy(&ended.get_output().stdout).into_owned();
    let failed = read(&folder, "rows.csv").matches("too slow").count();
    assert!((80..100).contains(&failed) && printed.starts_with(&format!("fail: 100 runs, of which {failed} failed")));
    let mean = printed.lines().find(|line| line.starts_with(&format!("{failed} of 100"))).unwrap();
    assert!(mean.ends_with(&format!("n={}", 100 - failed)), "{printed}");
}

#[test]
fn resume_runs_again_what_lacked_time_or_a_file_and_no_other_failure() {
    let folder = folder();
    let form = r#"(case *n* (1 (trial)) (2 (load "late.lisp")) (4 (error "no luck")) (t (trial)))"#;
    let resume = || sweep(&folder, "model.lisp --set :ans=1 --vary *n*=1:4:1 --csv r.csv --resume", &["--eval", form]);
    assert!(resume().said(1).contains("2 of 4 runs failed"));
    let late = read(&folder, "r.csv").replace("no luck", "no luck at first");
    let third = late.lines().nth(3).unwrap();
    let stamp = third.rsplit_once(",,").unwrap();
    write(
        &folder,
        "r.csv",
        &late.replace(third, &format!("{},\"stopped after 1 s, as `--timeout` asks\",{}", stamp.0, stamp.1)),
    );
    write(&folder, "late.lisp", "");
    assert!(resume().said(1).contains("1 of 4 runs failed, the first with: no luck at first"));
    assert_eq!(read(&folder, "log").split_whitespace().collect::<Vec<_>>().iter().filter(|n| **n == "3").count(), 2);
}

#[test]
fn two_seeds_share_no_run() {
    let folder = folder();
    let form = "(list :lisp (random 1000000000) :mind (act-r-random 1000000000))";
    let seeds = ["0", "1", "2", "18446744073709551615"];
    let all = seeds.map(|seed| rows(&folder, "model.lisp --runs 50", &["--seed", seed, "--eval", form]));
    for heading in ["seed", "lisp", "mind"] {
        let different: std::collections::BTreeSet<_> = all.iter().flat_map(|rows| column(rows, heading)).collect();
        assert_eq!(different.len(), 200, "{heading}");
    }
}

#[test]
fn an_item_that_a_run_did_not_give_is_no_miss() {
    let folder = folder();
    let words = ["--eval", "(list :hit (make-list *n* :initial-element t))", "--csv", "rows.csv", "--resume"];
    for _ in ["at first", "from the file"] {
        let printed = sweep(&folder, "model.lisp --vary *n*=1,2", &words).printed();
        assert!(printed.ends_with("1    1.00   -\n2    1.00   1.00\n"), "{printed}");
    }
}
