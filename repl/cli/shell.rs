//! Commands as they can be pasted into a shell.

use std::borrow::Cow;
use std::ffi::OsString;
use std::sync::OnceLock;

/// The command's arguments. Under the wheel's script they are not the process's own, which start with Python's.
pub static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// The command that started this process, as it can be pasted into a shell.
pub fn command_line() -> String {
    let arguments =
        ARGUMENTS.get().into_iter().flatten().map(|argument| quoted(&argument.to_string_lossy()).into_owned());
    std::iter::once("mindfield".to_owned()).chain(arguments).collect::<Vec<_>>().join(" ")
}

/// One argument, in quotes if a shell would otherwise change it.
pub fn quoted(argument: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./:=,+@%".contains(letter);
    if !argument.is_empty() && argument.chars().all(is_plain) {
        return argument.into();
    }
    format!("'{}'", argument.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_quoted_arguments_back() {
        for argument in ["hallway", ":egs=0.1,1", "", "my café.toml", "it's", "a=\"$b\"", "x=[1, 2]", "#*\n"] {
            assert_eq!(shlex::split(&quoted(argument)), Some(vec![argument.to_owned()]));
        }
    }
}
