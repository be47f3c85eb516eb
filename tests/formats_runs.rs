//! Saved runs of every released version open.
//!
//! Beside each sample is what the program that wrote it printed for some more commands, typed straight after `save`.

use std::fs;
use std::path::Path;

use crate::support::{Printed, mindfield};

/// What a saved run prints, from its first command on, in a folder that has none of its files.
fn answers(run: &Path, commands: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = mindfield();
    command.current_dir(&folder).env_remove("ACTR_HOME").args(["repl", "--echo"]).arg(run);
    let printed = command.write_stdin(commands).assert().stderr("").printed();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{} wrote a file", run.display());
    printed[printed.find("> ").unwrap()..].to_owned()
}

fn check(sample: &str) {
    let run = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/runs").join(sample).with_extension("json");
    let expected = fs::read_to_string(run.with_extension("txt")).unwrap();
    let commands: String = expected.split_inclusive('\n').filter_map(|line| line.strip_prefix("> ")).collect();
    assert_eq!(answers(&run, &commands), expected, "{sample}");

    let folder = tempfile::tempdir().unwrap();
    let again = folder.path().join("again.json");
    answers(&run, &format!("save {again:?}"));
    assert_eq!(answers(&again, &commands), expected, "{sample}, saved again");
    assert!(!fs::read_to_string(again).unwrap().contains("author"), "{sample}");
}

#[test]
fn version_1_of_a_model_comes_to_the_state_in_which_it_was_saved() {
    ["v1-model", "v1-unseeded", "v1-seeded"].into_iter().for_each(check);
}

#[test]
fn version_1_finds_the_files_that_it_carries() {
    check("v1-files");
}

#[test]
fn version_1_of_a_scenario_comes_to_the_state_in_which_it_was_saved() {
    ["v1-scenario", "v1-bundled"].into_iter().for_each(check);
}

#[test]
fn version_2_opens() {
    ["v2-files", "v2-scenario"].into_iter().for_each(check);
}

#[test]
fn version_1_finds_a_file_that_it_listed_late_and_names_one_that_it_left_out() {
    check("v1-listed-late");
    let said = mindfield().args(["repl", "tests/formats/runs/v1-left-out.json"]).write_stdin("").assert().said(0);
    assert!(said.contains("cannot be rebuilt as it was saved") && said.contains("stimulus.txt"), "{said}");
}
