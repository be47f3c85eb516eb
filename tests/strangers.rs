//! `sim`, `compare` and `map` in the hands of someone who makes mistakes, and saves files oddly.

use std::process::Stdio;

use crate::support::mindfield;

const SCENARIO: &str = "version = 1\ndescription = 'Café'\nmap.file = 'maps\\plan é.map'\nend.time = 3\n\
    agents.a = { rules = 'walk.lisp', at = 'A' }\nmetrics.'=went' = { travelled = 'a' }\n";
/// `C` is in the same room as `A`, and `B` is walled off.
const MAP: &str = "mindfield-map 1\n; café\ngrid\n###########\n#A...#..B.#\n#..C.#....#\n###########\n";

fn rules(action: &str) -> String {
    format!(
        "(define-model m (chunk-type task step) (goal-focus (isa task step 1)) (p go =goal> step 1 ==> =goal> step 2 {action}))"
    )
}

/// A folder with a sound scenario in it.
struct Study(tempfile::TempDir);

impl Study {
    fn new() -> Self {
        let study = Self(tempfile::Builder::new().prefix("my étude ").tempdir().expect("there is a temporary folder"));
        std::fs::create_dir(study.0.path().join("maps")).expect("the folder is writable");
        study.save("s.toml", SCENARIO).save("maps/plan é.map", MAP).save("walk.lisp", rules("+body> isa move to c"));
        study
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), contents).expect("the folder is writable");
        self
    }

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.0.path().join(name)).ok()
    }

    /// Standard output and then standard error of a command that exits with `code`.
    fn run(&self, code: i32, line: &str) -> String {
        let arguments = shlex::split(line).expect("the quotes match");
        let finished = mindfield().current_dir(&self.0).args(arguments).assert().code(code);
        String::from_utf8_lossy(&[&finished.get_output().stdout[..], &finished.get_output().stderr].concat())
            .into_owned()
    }

    #[track_caller]
    fn says(&self, code: i32, line: &str, expected: &str) {
        let said = self.run(code, line);
        assert!(said.contains(expected), "`{line}` says {said}");
    }
}

#[test]
fn files_give_the_same_run_however_they_were_saved() {
    let study = Study::new();
    let expected = study.run(0, "sim s.toml");
    assert!(expected.contains("3.5, 1.5"), "{expected}");
    let savings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for saved in savings {
        study.save("s.toml", saved(SCENARIO)).save("maps/plan é.map", saved(MAP));
        assert_eq!(study.run(0, "sim s.toml"), expected);
    }
}

#[test]
fn timeout_stops_a_loop_in_loading_a_loop_in_a_rule_and_a_long_run() {
    let study = Study::new();
    study.save("loading.lisp", "(loop)").save("firing.lisp", rules("!eval! (loop)")).save("page.html", "earlier");
    for change in ["agents.a.rules=loading.lisp", "agents.a.rules=firing.lisp", "end.time=10000000"] {
        for command in ["sim --replay", "compare --report"] {
            study.says(
                1,
                &format!("{command} page.html s.toml --threads 1 --timeout 0.1 --set {change}"),
                "stopped after 0.1 s",
            );
        }
    }
    assert_eq!(study.read("page.html").as_deref(), Some("earlier"));
    study.says(0, "sim s.toml --timeout 600", "=went");
    study.says(2, "sim s.toml --timeout nan", "seconds above 0");
}

#[test]
fn outputs_are_checked_before_the_run_and_never_replace_an_input() {
    let study = Study::new();
    study.save("walk.lisp", rules("!eval! (loop)"));
    for (line, expected) in [
        ("sim --replay no/page.html", "cannot write"),
        ("sim --replay new/", "is a directory"),
        ("compare --report maps", "is a directory"),
        ("sim --replay s.toml", "would replace"),
        ("compare --csv ./walk.lisp", "would replace"),
        ("compare --csv out --report ./out", "would replace"),
    ] {
        study.says(1, &format!("{line} s.toml --timeout 20"), expected);
    }
    study.says(1, "map info 'maps/plan é.map' --svg 'maps/plan é.map'", "would replace");
    assert_eq!(study.read("s.toml").as_deref(), Some(SCENARIO));
}

#[test]
fn impossible_values_and_the_wrong_kind_of_file_are_explained() {
    let study = Study::new();
    for (line, expected) in [
        ("sim s.toml --set end.time=nan", "a number from 0 to"),
        ("sim s.toml --set tick=-1", "a number from 0.001 to"),
        ("sim s.toml --set agents.a.at=[1e39,1]", "not a usable number"),
        ("sim s.toml --set agents.a.at=[0.5,0.5]", "in a wall"),
        ("sim s.toml --set agents.a.count=19000", "no room here for 19000 of `a`"),
        ("sim s.toml --replay p.html --mind b", "no agent, group or side `b`"),
        ("sim hallway.toml", "did you mean `hallway`?"),
        ("sim walk.lisp", "use `mindfield run`"),
        ("compare 'maps/plan é.map'", "use `mindfield map info`"),
    ] {
        study.says(1, line, expected);
    }
}

#[test]
fn an_agent_with_no_route_is_named() {
    Study::new().save("walk.lisp", rules("+body> isa move to b")).says(
        0,
        "sim s.toml",
        "`a-1` has no route to 8.5, 2.5",
    );
}

#[test]
fn a_repeated_condition_runs_once_and_a_metric_is_no_formula() {
    let study = Study::new();
    study.run(0, "compare s.toml --trials 1 --condition default,default --vary end.time=0,0 --csv rows.csv");
    assert_eq!(study.read("rows.csv").as_deref(), Some("condition,seed,trial,'=went\nend.time=0,1,1,0.0\n"));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let study = Study::new();
    for line in [
        "sim s.toml --trace a",
        "sim s.toml --replay /dev/stdout",
        "compare s.toml --csv /dev/stdout --tracks /dev/stdout",
        "map info floor",
    ] {
        let (reader, writer) = std::io::pipe().expect("there is a pipe");
        drop(reader);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"));
        let ended = command
            .current_dir(&study.0)
            .args(line.split(' '))
            .stdout(Stdio::from(writer))
            .output()
            .expect("it starts");
        assert_eq!((ended.status.code(), &*String::from_utf8_lossy(&ended.stderr)), (Some(0), ""), "{line}");
    }
}
