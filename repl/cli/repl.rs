//! `mindfield repl`: the debugger.

mod console;
mod pipe;
mod prompt;

use std::io::IsTerminal;

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;

use self::console::Console;
use self::prompt::Prompt;
use crate::debugger::{Debugger, Options};

/// Debug a model or a scenario: step, go back, and ask why
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mindfield repl hallway\n  printf 'step 3\\nback\\nagents\\n' | mindfield repl hallway"
)]
pub struct Args {
    /// A model file, a scenario, the name of a bundled one, or a saved run
    #[arg(value_name = "FILE | SCENARIO")]
    file: Option<String>,
    /// Derive every random stream from this [default for a scenario: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: Option<u64>,
    /// Fix a :parameter or a Lisp *variable*, such as :ans=0.3, or change a key of a scenario
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A scenario's condition [default: the first]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// Which trial of `compare` with the same seed [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    trial: Option<u32>,
    /// Repeat each command that comes through a pipe, to make a transcript
    #[arg(long)]
    echo: bool,
    /// Stop a command, as Ctrl-C would, once it has taken this many seconds of real time
    #[arg(long, value_name = "SECONDS", value_parser = mindfield_study::parse_timeout)]
    timeout: Option<std::time::Duration>,
}

/// Runs the command.
pub fn run(Args { file, seed, set, condition, trial, echo, timeout }: Args) -> Result {
    let (mut console, options) = (Console::new(timeout), Options { seed, set, condition, trial });
    let prompt = std::io::stdin().is_terminal().then(|| Prompt::new(console.link())).transpose()?;
    let mut debugger = console.in_time(|| Debugger::open(file.as_deref(), options, console.link()))?;
    debugger.command = super::shell::command_line();
    console.answer(|| debugger.start())?;
    let is_piped = prompt.is_none();
    match prompt {
        Some(prompt) => prompt.read_commands(&mut debugger, &mut console)?,
        None => pipe::read_commands(std::io::stdin().lock(), echo, &mut debugger, &mut console)?,
    }
    debugger.close_files()?;
    match console.failures() {
        failures @ 1.. if is_piped => {
            Err(Diagnostic::error(super::output::REPORTED, format!("{failures} commands failed")))
        }
        _ => Ok(()),
    }
}
