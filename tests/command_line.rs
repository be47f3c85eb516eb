//! What holds for the command line as a whole.

use crate::support::{mindfield, stdout_of};

#[test]
fn wrong_usage_exits_with_two() {
    mindfield().arg("no-such-command").assert().code(2);
}

#[test]
fn completions_cover_the_subcommands() {
    assert!(stdout_of(&["completions", "bash"]).contains("mindfield,completions"));
}
