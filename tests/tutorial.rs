//! The tutorial, followed as a reader would: its files are written and its commands are run, in order.

use std::io::Write;

use crate::support::mindfield;

#[test]
fn the_tutorial_leads_to_a_defender_that_fights() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let append = |path: &str, text: &str| {
        let file = std::fs::File::options().create(true).append(true).open(folder.path().join(path));
        file.and_then(|mut file| writeln!(file, "\n{text}")).expect("the folder is writable");
    };
    let mut last = Vec::new();
    for block in include_str!("../docs/world/tutorial.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').expect("a block has a language and a body") {
            ("lisp", rules) => append("study/rules/ambusher.lisp", rules),
            ("toml", condition) => append("study/hallway.toml", condition),
            (_, line) => {
                let mut command = mindfield();
                command.current_dir(&folder).args(line.trim_start_matches("$ ").split_whitespace().skip(1));
                if line.contains("compare") {
                    command.args(["--trials", "4", "--json"]);
                }
                let output = command.assert().success().get_output().clone();
                let notes = String::from_utf8_lossy(&output.stderr);
                assert!(!notes.contains("warning") && !notes.contains('⚠'), "{line}{notes}");
                last = output.stdout;
            }
        }
    }
    let result: serde_json::Value = serde_json::from_slice(&last).expect("the last command is a comparison");
    assert!(result["conditions"][0]["metrics"]["attacker_losses"]["mean"].as_f64() > Some(0.0));
    assert!(["replay.html", "report.html"].iter().all(|page| folder.path().join(page).exists()));
}
