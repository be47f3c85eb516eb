//! What every end-to-end test needs.

use assert_cmd::Command;

/// The built command, run from the project's root without colour.
pub fn mindfield() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mindfield"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env("NO_COLOR", "1");
    command
}

/// What the command prints on standard output, given that it succeeds.
pub fn stdout_of(arguments: &[&str]) -> String {
    String::from_utf8_lossy(&mindfield().args(arguments).assert().success().get_output().stdout).into_owned()
}
