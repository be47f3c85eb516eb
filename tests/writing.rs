//! What every command does when it cannot write: a closed pipe, a full disk, a kill, a path that will not do.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rayon::prelude::*;
use tempfile::TempDir;

use crate::support::script;

const SIM: &str = "mindfield sim hallway --set end.time=1";
const COMPARE: &str = "mindfield compare hallway --set end.time=1 --condition empty --trials 1";
const SWEEP: &str = "mindfield sweep counting --eval 1";
const FIT: &str = "mindfield fit counting --eval 1 --data data.csv --vary :lf=0:1 --runs 1 --generations 1";
const ENDLESS: &str = "mindfield run counting --eval '(let ((line (format nil \"~9999a~%\" 1))) (loop (princ line)))'";
const GOOD: &str = "{ \"a good file\": 1 }";

/// Every command that writes a file, with `FILE` for its name.
fn writers() -> Vec<String> {
    let options: [(&str, &[&str]); 9] = [
        ("mindfield run counting", &["trace-json", "firings", "retrievals", "responses"]),
        (SIM, &["tracks", "record", "replay"]),
        (COMPARE, &["tracks", "csv", "report"]),
        (SWEEP, &["csv", "report"]),
        (FIT, &["report"]),
        ("mindfield map info room.map", &["svg"]),
        ("mindfield map route room.map --from A --to B", &["svg"]),
        ("mindfield map survey room.map", &["svg"]),
        ("mindfield style learn gaits.csv --method published", &["output"]),
    ];
    let lines = options.iter().flat_map(|(line, options)| options.iter().map(move |it| format!("{line} --{it} FILE")));
    lines.chain(["save", "replay"].map(|word| format!("echo {word} FILE | mindfield repl hallway"))).collect()
}

fn folder() -> TempDir {
    let folder = tempfile::Builder::new().prefix("my étude ").tempdir().unwrap();
    for (name, text) in [
        ("data.csv", "value\n1\n"),
        ("gaits.csv", include_str!("tracks/gaits.csv")),
        ("room.map", "mindfield-map 1\ngrid\n#####\n#A.B#\n#...#\n#####\n"),
        ("good", GOOD),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// The exit status and the standard error of a line of shell.
fn shell(folder: &TempDir, line: &str, out: impl Into<Stdio>) -> (Option<i32>, String) {
    let ended = script(folder.path(), line).stdout(out).output();
    ended.map(|ended| (ended.status.code(), String::from_utf8_lossy(&ended.stderr).into_owned())).unwrap()
}

fn closed_pipe() -> std::io::PipeWriter {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    // A command that another thread is starting may hold the reader for a moment.
    while std::io::Write::write(&mut &writer, b"\n").is_ok() {
        std::thread::yield_now();
    }
    writer
}

fn good(folder: &TempDir) -> String {
    std::fs::read_to_string(folder.path().join("good")).unwrap()
}

fn names(folder: &TempDir) -> Vec<std::ffi::OsString> {
    let mut names: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names
}

#[test]
fn every_command_ends_quietly_at_a_closed_pipe_and_reports_a_full_device() {
    let made = folder();
    assert_eq!(shell(&made, "mindfield style learn gaits.csv --method published -o styles", Stdio::null()).0, Some(0));
    let lines = [
        SIM,
        COMPARE,
        SWEEP,
        FIT,
        "mindfield --help",
        "mindfield --version",
        "mindfield completions zsh",
        "mindfield run counting",
        ENDLESS,
        "mindfield check counting --json",
        "echo help | mindfield repl",
        "mindfield new $$",
        "mindfield map info room.map",
        "mindfield map route room.map --from A --to B",
        "mindfield map survey room.map --json",
        "mindfield style learn gaits.csv --method published",
        "mindfield style classify styles gaits.csv",
    ];
    lines.par_iter().for_each(|line| {
        let (status, said) = shell(&made, line, closed_pipe());
        assert!(status == Some(0) && said.lines().all(|it| it.starts_with("next: ")), "{line}: {said}");
        if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
            let (status, said) = shell(&made, line, full);
            assert!(status == Some(1) && said.contains("cannot write `standard output`"), "{line}: {said}");
        }
    });
}

#[test]
fn a_closed_pipe_loses_no_output_file() {
    let talkative =
        [format!("{SIM} --trace attackers --record FILE"), "printf 'step\\nsave FILE' | mindfield repl hallway".into()];
    [writers(), talkative.to_vec()].concat().par_iter().for_each(|line| {
        let line = line.replace("FILE", "out");
        let written = |out: Stdio| {
            let folder = folder();
            assert_eq!(shell(&folder, &line, out).0, Some(0), "{line}");
            std::fs::read_to_string(folder.path().join("out")).expect(&line).lines().count()
        };
        assert_eq!(written(closed_pipe().into()), written(Stdio::null()), "{line}");
    });
}

#[test]
fn a_closed_pipe_loses_none_of_the_files_that_a_task_writes() {
    const TALK: &str = "(dotimes (i 2000) (format t \"~999a~%\" i))";
    const OPEN: &str = "(with-open-file (s \"own\" :direction :output :if-exists :supersede)";
    let tasks = [
        format!("{OPEN} (dotimes (i 2000) (format s \"~d~%\" i) (format t \"~999a~%\" i)))"),
        format!("{TALK} (load \"saver.lisp\")"),
        format!("{TALK} (load (format nil \"~a.lisp\" \"saver\"))"),
        format!("(load \"library.lisp\") {TALK} (save)"),
    ];
    let commands = ["mindfield run task.lisp", "mindfield run task.lisp --firings rows", "mindfield repl task.lisp"];
    for (task, line) in tasks.iter().flat_map(|task| commands.map(|line| (task, line))) {
        let (folder, save) = (folder(), format!("{OPEN} (dotimes (i 2000) (format s \"~d~%\" i)))"));
        for (name, text) in [("task", task), ("saver", &save), ("library", &format!("(defun save () {save})"))] {
            std::fs::write(folder.path().join(name).with_extension("lisp"), text).unwrap();
        }
        assert_eq!(shell(&folder, line, closed_pipe()), (Some(0), String::new()), "{line}: {task}");
        assert_eq!(std::fs::read_to_string(folder.path().join("own")).expect(task).lines().count(), 2000, "{task}");
        assert_eq!(folder.path().join("rows").exists(), line.ends_with("rows"));
    }
}

#[test]
fn a_full_disk_or_a_kill_in_the_middle_of_a_write_leaves_the_good_file() {
    writers().par_iter().for_each(|line| {
        let (folder, line) = (folder(), line.replace("FILE", "good"));
        // `save` replaces nothing but a saved run.
        let earlier = if line.contains("save") { "{ \"format\": \"mindfield-run\" }" } else { GOOD };
        std::fs::write(folder.path().join("good"), earlier).unwrap();
        let before = names(&folder);
        // A write past this limit fails if its signal is ignored, and otherwise kills.
        let (status, said) = shell(&folder, &format!("trap '' XFSZ; ulimit -f 0; {line}"), Stdio::null());
        assert!(status == Some(1) && said.contains("cannot write"), "{line}: {said}");
        assert_eq!(names(&folder), before, "{line}");
        assert_ne!(shell(&folder, &format!("ulimit -c 0; ulimit -f 0; {line}"), Stdio::null()).0, Some(0), "{line}");
        assert_eq!(good(&folder), earlier, "{line}");
    });
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_any_work() {
    let folder = folder();
    // No input can be read either, so the complaint shows which was looked at first.
    for line in writers().iter().filter(|line| line.starts_with("mindfield")) {
        let inputs = ["counting", "hallway", "room.map", "gaits.csv"];
        for path in ["no/file", &"long".repeat(100)] {
            let line = inputs.iter().fold(line.replace("FILE", path), |line, input| line.replace(input, "absent"));
            let (status, said) = shell(&folder, &line, Stdio::null());
            assert!(status == Some(1) && said.contains(&format!("cannot write `{path}`")), "{line}: {said}");
        }
    }
}

#[test]
fn a_run_that_never_starts_or_is_cut_off_leaves_the_folder_as_it_was() {
    let folder = folder();
    let before = names(&folder);
    assert_eq!(shell(&folder, "mindfield run absent.lisp --firings good", Stdio::null()).0, Some(1));
    let (_, said) = shell(&folder, &format!("{ENDLESS} --trace-json good | head -n 1"), Stdio::null());
    assert!(said.contains("nothing reads"), "{said}");
    assert_eq!((names(&folder), &*good(&folder)), (before, GOOD));
}

#[test]
fn an_output_never_replaces_a_file_that_was_read() {
    let folder = folder();
    for line in [
        "echo 1 > part.lisp; mindfield run counting --eval '(load \"part.lisp\")' --firings part.lisp",
        "mkdir inner; mindfield run counting --firings rows --responses inner/../rows",
        "mindfield new study; echo replay study/hallway.toml | mindfield repl study/hallway.toml",
    ] {
        let (status, said) = shell(&folder, line, Stdio::null());
        assert!(status == Some(1) && said.contains("would replace"), "{line}: {said}");
    }
}

#[test]
fn an_output_never_replaces_a_file_that_the_task_uses_after_it_has_run() {
    let opened = ["", ":direction :output :if-exists :append", ":direction :output :if-exists :supersede"];
    let forms = opened.map(|how| format!("(ignore-errors (close (open \"link\" {how})))"));
    for form in forms.iter().map(String::as_str).chain(["(delete-file \"./good\")"]) {
        let folder = folder();
        let line = format!("ln -s good link; mindfield run counting --eval '{form}' --firings good");
        let (status, said) = shell(&folder, &line, Stdio::null());
        assert!(status == Some(1) && said.contains("would replace"), "{line}: {said}");
        assert_eq!(good(&folder), GOOD, "{line}");
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_standard_output_is_added_to() {
    let folder = folder();
    shell(&folder, "mindfield run counting --set :v=nil --responses /dev/stdout >> good", Stdio::null());
    assert!(good(&folder).starts_with(GOOD) && good(&folder).ends_with("run,model,time,kind,response,x,y\n"));
    shell(&folder, "chmod 600 good; mindfield run counting --firings good", Stdio::null());
    assert!(good(&folder).starts_with("run,model,time,production\n"));
    assert_eq!(folder.path().join("good").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
