//! The command line: one file for each subcommand, each with its `Args` and its `run`.
//!
//! Results go to standard output, progress and diagnostics to standard error. The exit status is 0 on
//! success, 1 for a fault in the user's input and 2 for wrong usage.

mod check;
mod closed_pipe;
mod compare;
mod desk;
mod fit;
mod map;
mod memory;
mod new;
mod options;
mod output;
mod progress;
mod repl;
mod run;
mod shell;
mod sim;
mod style;
mod sweep;
mod terminal;
mod warnings;
mod watchdog;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use mindfield_study::Result;

pub use self::compare::comparison_page;
pub use self::memory::ExitWhenExhausted;
use self::output::REPORTED;
pub use self::progress::Progress;

/// Runs ACT-R 7 models, alone or embodied in a 2D training world.
#[derive(Parser)]
#[command(name = "mindfield", version, after_help = "Example:\n  mindfield compare hallway")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Check(check::Args),
    Repl(repl::Args),
    Map(map::Args),
    Sim(sim::Args),
    Compare(compare::Args),
    Sweep(sweep::Args),
    Fit(fit::Args),
    New(new::Args),
    Style(style::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  mindfield completions bash > ~/.local/share/bash-completion/completions/mindfield"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self) -> Result {
        match self {
            Self::Run(args) => run::run(args),
            Self::Check(args) => check::run(args),
            Self::Repl(args) => repl::run(args),
            Self::Map(args) => map::run(args),
            Self::Sim(args) => sim::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Sweep(args) => sweep::run(args),
            Self::Fit(args) => fit::run(args),
            Self::New(args) => new::run(args),
            Self::Style(args) => style::run(args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "mindfield", &mut script);
                output::print(&String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Has `-1` reach an option that takes a value, to be refused in that option's words and not as an unknown flag.
fn taking_negative_numbers(command: clap::Command) -> clap::Command {
    command.mut_subcommands(taking_negative_numbers).mut_args(|option| {
        let takes_value = option.get_action().takes_values();
        option.allow_negative_numbers(takes_value)
    })
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let parsed = taking_negative_numbers(Cli::command()).try_get_matches().and_then(|it| Cli::from_arg_matches(&it));
    let outcome = match parsed {
        Ok(cli) => cli.command.run(),
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => output::settle(help.print().and_then(|()| std::io::stdout().flush())),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) if fault.code == closed_pipe::NOTHING_TO_WRITE => ExitCode::SUCCESS,
        Err(fault) if fault.code == REPORTED => ExitCode::FAILURE,
        Err(fault) => {
            output::report(&fault);
            ExitCode::FAILURE
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn check_examples(command: &clap::Command, name: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<_> = help.split(['\n', '|', '>']).map(str::trim).filter(|it| it.starts_with(name)).collect();
        assert!(!examples.is_empty(), "`{name} --help` has no example");
        for example in examples {
            let parsed = taking_negative_numbers(Cli::command()).try_get_matches_from(shlex::split(example).unwrap());
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
        command.get_subcommands().for_each(|part| check_examples(part, &format!("{name} {}", part.get_name())));
    }

    #[test]
    fn every_help_has_an_example_that_is_right_usage() {
        check_examples(&Cli::command(), "mindfield");
    }
}
