//! The user's file is the one that runs, and no output replaces it.

use std::fs;
use std::path::Path;

use assert_cmd::assert::Assert;

use crate::support::{Printed, mindfield};

fn run_in(folder: &Path, arguments: &[&str]) -> Assert {
    mindfield().current_dir(folder).args(arguments).assert()
}

/// A folder that holds a copy of `hallway` in `study`.
fn with_study() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path(), &["new", "study"]).success();
    folder
}

fn sim_with(folder: &Path, scenario: &str, rules: &str) -> Assert {
    run_in(folder, &["sim", scenario, "--set", "end.time=1", "--set", &format!("agents.defenders.rules={rules}")])
}

#[test]
fn a_missing_file_is_an_error_unless_the_bundled_one_is_named() {
    let folder = with_study();
    fs::remove_file(folder.path().join("study/rules/reactive.lisp")).unwrap();
    let said = run_in(folder.path(), &["sim", "study/hallway.toml"]).said(1);
    assert!(said.contains("there is no file `study/rules/reactive.lisp`"), "{said}");
    sim_with(folder.path(), "study/hallway.toml", "rules/reactive.lisp").code(1);
    assert_eq!(sim_with(folder.path(), "study/hallway.toml", "bundled:rules/reactive.lisp").said(0), "");
}

#[test]
fn a_path_on_the_command_line_finds_the_users_copy() {
    let folder = with_study();
    fs::write(folder.path().join("study/rules/doctrinal.lisp"), "(error \"my copy\")").unwrap();
    let with = |scenario| sim_with(folder.path(), scenario, "rules/doctrinal.lisp");
    assert!(with("study/hallway.toml").said(1).contains("my copy"));
    assert!(with("hallway").said(0).contains("so `bundled:rules/doctrinal.lisp` is used"));
}

#[test]
fn a_local_scenario_wins_over_the_bundled_name() {
    let folder = with_study();
    let (study, named_alike) = (folder.path().join("study"), folder.path().join("hallway"));
    fs::write(study.join("hallway.toml"), "version = 2\nmap.size = [9, 9]\nmetrics.mine = 7").unwrap();
    assert!(run_in(&study, &["sim", "hallway"]).printed().contains("mine"));
    assert!(run_in(&study, &["sim", "bundled:hallway", "--set", "end.time=1"]).printed().contains("cleared"));
    fs::rename(study, named_alike).unwrap();
    assert!(run_in(folder.path(), &["sim", "hallway"]).printed().contains("mine"));
}

#[test]
fn no_output_replaces_a_file_that_any_condition_or_draw_would_read() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "version = 2\nbase = 'base.toml'\n[conditions.first]
        [conditions.second]\nagents.a.rules = ['other.lisp', '${kind}.lisp', 'unit-${number}.lisp']
        [conditions.third]\nmap = { file = 'yard.tmx' }\nstyle.from = 'lesson.toml'";
    let base = "version = 2\nmap.size = [9, 9]\nend.time = 1\ndraw.kind.choose = ['bold', 'shy']
        agents.a = { at = [2, 2], rules = 'own.lisp' }";
    let files = [
        ("s.toml", scenario),
        ("base.toml", base),
        ("own.lisp", "(p go ?body> state free ==> !eval! (load (format nil \"la~a.lisp\" \"te\")))"),
        ("other.lisp", "(load \"helper\") (load (format nil \"part-~a.lisp\" 2))"),
        ("yard.tmx", "<map><tileset source=\"tiles.tsx\"/></map>"),
        ("lesson.toml", "version = 2\nagents.t.rules = 'teacher.lisp'"),
    ];
    let plain = ["late.lisp", "helper.lisp", "part-2.lisp", "shy.lisp", "unit-1.lisp", "tiles.tsx", "teacher.lisp"];
    let files: Vec<_> = files.into_iter().chain(plain.map(|name| (name, "; mine"))).collect();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for (name, text) in files {
        let said = run_in(folder.path(), &["sim", "s.toml", "--replay", name]).said(1);
        assert!(said.contains("would replace"), "{name}: {said}");
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
    for _ in 0..2 {
        run_in(folder.path(), &["sim", "s.toml", "--replay", "page.html"]).success();
    }
}

#[cfg(unix)]
#[test]
fn a_copy_that_cannot_be_finished_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    // The scenario fits within this limit on a file's size, and the attackers' rules do not.
    let script = "trap '' XFSZ; ulimit -f 8; mindfield new deep/study";
    let run = crate::support::script(folder.path(), script).output().unwrap();
    assert!(run.status.code() == Some(1) && String::from_utf8_lossy(&run.stderr).contains("attacker.lisp"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
