//! What holds for the command line as a whole.

use crate::support::{Printed, mindfield, stdout_of};

/// What a command says on standard error, given that it exits with `code`.
#[track_caller]
fn complaint(code: i32, command: &mut assert_cmd::Command) -> String {
    command.assert().said(code)
}

/// Every command that reads a file, with `FILE` for its name.
const READERS: [&str; 11] = [
    "run FILE",
    "check FILE",
    "repl FILE",
    "sim FILE",
    "compare FILE",
    "sweep FILE --eval 1",
    "fit FILE --eval 1 --vary :lf=0:1 --data data.csv",
    "fit counting --eval 1 --vary :lf=0:1 --data FILE",
    "map info FILE",
    "style learn FILE",
    "style classify FILE FILE",
];

fn reader(line: &str, file: &str, folder: &tempfile::TempDir) -> assert_cmd::Command {
    std::fs::write(folder.path().join("data.csv"), "value\n1\n").unwrap();
    let mut command = mindfield();
    command.current_dir(folder).args(line.replace("FILE", file).split(' '));
    command
}

#[test]
fn a_file_that_is_missing_a_folder_or_not_text_is_refused_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("a-folder")).unwrap();
    std::fs::write(folder.path().join("not-text"), b"\x7fELF\x02\x01\x01\0\0\xff").unwrap();
    for line in READERS {
        for file in ["absent", "a-folder", "not-text"] {
            let said = complaint(1, &mut reader(line, file, &folder));
            assert!(said.contains(file), "{line}: {said}");
        }
    }
    assert!(complaint(1, &mut reader("check FILE", "a-folder", &folder)).contains("cannot read `a-folder`"));
}

#[test]
fn wrong_usage_exits_with_two_and_names_the_value() {
    for (line, expected) in [
        ("no-such-command", "unrecognized subcommand"),
        ("run counting --timeout -1", "seconds above 0"),
        ("check counting --timeout nan", "seconds above 0"),
        ("compare hallway --trials -5", "invalid value '-5' for '--trials <N>'"),
        ("sweep counting --threads 0", "invalid value '0' for '--threads <N>'"),
        ("map info floor --cell 0", "a number above 0"),
        ("map info floor --rotate inf", "a finite number"),
    ] {
        let said = complaint(2, mindfield().args(line.split(' ')));
        assert!(said.contains(expected), "{line}: {said}");
    }
}

#[test]
fn version_is_the_packages() {
    assert_eq!(stdout_of(&["--version"]), format!("mindfield {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn completions_cover_the_subcommands_in_every_shell() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = stdout_of(&["completions", shell]);
        assert!(["classify", "trace-json"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn run_says_what_a_name_that_is_no_model_might_be() {
    for (name, expected) in [
        ("hallway", "use `mindfield sim`"),
        ("models/hallway.toml", "use `mindfield sim`"),
        ("countng", "did you mean `counting`?"),
    ] {
        let said = complaint(1, mindfield().args(["run", name]));
        assert!(said.contains(expected), "{name}: {said}");
    }
}

#[cfg(unix)]
#[test]
fn timeout_ends_a_command_that_waits_for_a_file_which_never_comes() {
    let folder = tempfile::tempdir().unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    // Making a command writes the data that another reads, so all are made first. They only wait, so each has a thread.
    let lines = READERS.iter().chain(&["sweep counting --eval (load\"FILE\")"]);
    let commands: Vec<_> = lines.map(|line| (line, reader(line, "pipe", &folder))).collect();
    std::thread::scope(|scope| {
        for (line, mut command) in commands {
            scope.spawn(move || {
                let said = complaint(1, command.args(["--timeout", "0.1"]));
                assert!(said.contains("stopped after 0.1 s"), "{line}: {said}");
            });
        }
    });
}

#[test]
fn timeout_stops_one_command_of_the_debugger_and_the_next_goes_on() {
    let ended = mindfield().args(["repl", "--timeout", "1"]).write_stdin("(loop)\n(+ 40 2)\n").assert().code(1);
    assert!(String::from_utf8_lossy(&ended.get_output().stderr).contains("stopped after 1 s"));
    ended.stdout("42\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_unicode_is_read_and_written() {
    use std::os::unix::ffi::OsStrExt;

    let folder = tempfile::tempdir().unwrap();
    let [model, rows] =
        [b"caf\xe9.lisp", b"caf\xe9.rows"].map(|name| folder.path().join(std::ffi::OsStr::from_bytes(name)));
    std::fs::write(&model, "(princ 42)").unwrap();
    mindfield().arg("run").arg(&model).arg("--firings").arg(&rows).assert().success().stdout("42");
    assert_eq!(std::fs::read_to_string(rows).unwrap(), "run,model,time,production\n");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_subcommand_and_an_option() {
    let folder = tempfile::tempdir().unwrap();
    for (words, expected) in [("mindfield sw", "sweep"), ("mindfield map route --fr", "--from")] {
        let ask = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mindfield mindfield ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}";
        let line = format!("bash -c '. <(mindfield completions bash); COMP_WORDS=({words}); {ask}; echo $COMPREPLY'");
        let offered = crate::support::script(folder.path(), &line).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&offered).trim(), expected);
    }
}

#[test]
fn the_debugger_reads_a_form_of_many_lines_from_a_pipe_in_one_pass() {
    let form = format!("(length '(\n{}))\n(+ 40 2)\n", "(a \"b)\")\n".repeat(10_000));
    let mut command = mindfield();
    command.arg("repl").write_stdin(form).timeout(std::time::Duration::from_secs(120)).assert().stdout("10000\n42\n");
}
