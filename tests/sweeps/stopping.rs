//! What happens to a sweep in the middle: a kill, an edit, a second sweep.

use std::io::Write;
use std::process::{Child, Stdio};

use super::*;

/// A sweep of `GRID` into `rows.csv`, which waits in its ninth run for a line from a pipe.
struct Held(Child, std::fs::File);

impl Held {
    fn start(folder: &TempDir) -> Self {
        let pipe = folder.path().join("hold");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let child = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"))
            .current_dir(folder.path())
            .args(format!("sweep {GRID} --csv rows.csv --threads 1").split(' '))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn();
        // Opening a pipe waits for its reader.
        let held = Self(child.unwrap(), std::fs::File::options().write(true).open(&pipe).unwrap());
        std::fs::remove_file(pipe).unwrap();
        held
    }

    fn kill(mut self, folder: &TempDir) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
        std::fs::remove_file(folder.path().join("log")).unwrap();
    }

    fn release(self) -> Assert {
        let Self(child, mut pipe) = self;
        writeln!(pipe).unwrap();
        drop(pipe);
        Assert::new(child.wait_with_output().unwrap())
    }
}

#[test]
fn a_kill_leaves_the_file_that_was_being_replaced_and_resume_goes_on_beside_it() {
    let (folder, other) = (folder(), folder());
    let earlier = rows(&folder, "model.lisp --eval 1", &[]);
    Held::start(&folder).kill(&folder);
    sweep(&folder, "model.lisp --eval (trail) --csv rows.csv", &[]).code(1);
    assert_eq!(read(&folder, "rows.csv"), earlier);
    assert_eq!(rows(&folder, GRID, &["--resume"]), rows(&other, GRID, &[]));
    assert_eq!(read(&folder, "log").split_whitespace().count(), 16 - 8);
    assert_eq!(read(&folder, "rows.csv.bak"), earlier);
    assert!(!folder.path().join("rows.csv.part").exists());
}

#[test]
fn after_a_kill_resume_loses_nothing_and_repeats_nothing() {
    let (folder, other) = (folder(), folder());
    Held::start(&folder).kill(&folder);
    // As if the kill had come in the middle of writing the eighth row.
    let cut = read(&folder, "rows.csv");
    write(&folder, "rows.csv", &cut[..cut.len() - 4]);

    assert_eq!(rows(&folder, GRID, &["--resume"]), rows(&other, GRID, &[]));
    assert_eq!(read(&folder, "log").split_whitespace().count(), 16 - 7);
}

#[test]
fn the_rows_of_a_killed_sweep_survive_the_next() {
    let folder = folder();
    let earlier = rows(&folder, "model.lisp --eval 1", &[]);
    Held::start(&folder).kill(&folder);
    let part = read(&folder, "rows.csv.part");
    assert_eq!(part.lines().count(), 9);
    rows(&folder, "model.lisp --eval 2", &[]);
    assert_eq!(["rows.csv.bak", "rows.csv.2.bak"].map(|file| read(&folder, file)), [part, earlier]);
}

#[test]
fn a_second_sweep_on_the_same_file_is_refused() {
    let folder = folder();
    let held = Held::start(&folder);
    for more in [&["--shard", "2/2"][..], &["--resume"]] {
        assert!(sweep(&folder, &format!("{GRID} --csv ./rows.csv"), more).said(1).contains("another sweep is writing"));
    }
    drop(held.release());
    assert_eq!(read(&folder, "rows.csv").lines().count(), 17);
}

#[test]
fn an_edit_during_a_sweep_reaches_no_run_and_is_reported() {
    let (folder, other) = (folder(), folder());
    let held = Held::start(&folder);
    write(&folder, "limit.txt", "5");
    assert!(held.release().said(1).contains("limit.txt` changed during the sweep"));
    assert_eq!(without_stamps(&read(&folder, "rows.csv")), without_stamps(&rows(&other, GRID, &[])));
    assert!(sweep(&folder, &format!("{GRID} --csv rows.csv --resume"), &[]).said(1).contains("has changed"));
}
