//! The `mindfield` command.

fn main() -> std::process::ExitCode {
    mindfield::cli::main()
}
