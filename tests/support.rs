//! What every end-to-end test needs.

use assert_cmd::Command;
use assert_cmd::assert::Assert;

/// The built command, run from the project's root without colour.
pub fn mindfield() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mindfield"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env("NO_COLOR", "1");
    command
}

/// A script for `sh` to run in a folder, with the built command on its path.
#[cfg(unix)]
pub fn script(folder: &std::path::Path, text: &str) -> std::process::Command {
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_mindfield")).parent().unwrap().display();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", text]).current_dir(folder).env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
    shell
}

/// What a command that has ended printed.
pub trait Printed {
    /// Its standard output, given that it succeeded.
    fn printed(self) -> String;

    /// Its standard error, given that it exited with `code`.
    fn said(self, code: i32) -> String;
}

impl Printed for Assert {
    #[track_caller]
    fn printed(self) -> String {
        String::from_utf8_lossy(&self.success().get_output().stdout).into_owned()
    }

    #[track_caller]
    fn said(self, code: i32) -> String {
        String::from_utf8_lossy(&self.code(code).get_output().stderr).into_owned()
    }
}

/// What the command prints on standard output, given that it succeeds.
#[track_caller]
pub fn stdout_of(arguments: &[&str]) -> String {
    mindfield().args(arguments).assert().printed()
}

/// Runs a model file of this text in a folder of its own.
pub fn run_text(model: &str, options: &[&str]) -> Assert {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.lisp"), model).unwrap();
    mindfield().current_dir(folder.path()).args(["run", "model.lisp"]).args(options).assert()
}
