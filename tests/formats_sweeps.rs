//! Sweep rows of every released version still open. The samples were written by the release of their version.

use assert_cmd::assert::Assert;
use tempfile::TempDir;

use crate::support::{Printed, mindfield};

const TASK: &str = "sweep task.lisp --eval (trial) --vary *size*=1,2 --csv task.csv";
const ROWS: &str = include_str!("formats/sweeps-v1/task.csv");

fn samples() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/sweeps-v1")).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

fn run(folder: &TempDir, words: &str) -> Assert {
    mindfield().current_dir(folder.path()).args(words.split(' ')).assert()
}

fn read(folder: &TempDir, file: &str) -> String {
    std::fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn finished_rows_of_version_1_are_summed_up_and_their_shards_merged() {
    let folder = samples();
    let lines: Vec<_> = ROWS.split_inclusive('\n').collect();
    let joined = [0, 1, 3, 5, 0, 2, 4, 6].map(|line| lines[line]).concat();
    std::fs::write(folder.path().join("task.csv"), joined).unwrap();
    let printed = run(&folder, &format!("{TASK} --runs 3 --resume --report page.html")).printed();
    assert!(printed.starts_with("task: 6 runs") && printed.contains("0.50"), "{printed}");
    assert_eq!(read(&folder, "task.csv"), ROWS);
    assert!(read(&folder, "page.html").contains("<svg"));

    run(&folder, "sweep walk.toml --runs 3 --csv walk.csv --resume").success();
    assert_eq!(read(&folder, "walk.csv"), include_str!("formats/sweeps-v1/walk.csv"));
    assert!(run(&folder, &format!("{TASK} --runs 3 --resume --seed 2")).said(1).contains("other sources"));
}

#[test]
fn rows_of_version_1_are_data_for_a_fit() {
    let fit = "fit task.lisp --eval (trial) --data task.csv --column latency --vary *slope*=0:2 --runs 2 --json";
    let fit: serde_json::Value = serde_json::from_str(&run(&samples(), fit).printed()).unwrap();
    assert!((fit["parameters"]["*slope*"].as_f64().unwrap() - 0.5).abs() < 0.02, "{fit}");
}

#[test]
fn rows_of_version_1_are_neither_mixed_with_new_ones_nor_destroyed() {
    let folder = samples();
    assert!(run(&folder, &format!("{TASK} --runs 4 --resume")).said(1).contains("rows of version 1"));
    assert_eq!(read(&folder, "task.csv"), ROWS);

    run(&folder, &format!("{TASK} --runs 4 --shard 1/2")).success();
    let newer = read(&folder, "task.csv");
    assert!(newer.contains(",v2-") && !newer.contains(",v1-"));
    assert_eq!(read(&folder, "task.csv.bak"), ROWS);
    for joined in [format!("{ROWS}{newer}"), format!("{newer}{ROWS}")] {
        std::fs::write(folder.path().join("task.csv"), &joined).unwrap();
        assert!(run(&folder, &format!("{TASK} --runs 3 --resume")).said(1).contains("rows of version 1"));
        assert_eq!(read(&folder, "task.csv"), joined);
    }
}
