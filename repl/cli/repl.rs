//! `mindfield repl`: the debugger.

mod console;
mod desk;
mod pipe;
mod prompt;

use std::io::IsTerminal;

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;

use self::console::Console;
use self::desk::Desk;
use self::prompt::Prompt;
use super::serve::Socket;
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
    /// Let tasks in other languages connect, as `serve` does, so that their runs can be debugged
    #[arg(long)]
    serve: bool,
    #[command(flatten)]
    socket: Socket,
}

/// Runs the command.
pub fn run(Args { file, seed, set, condition, trial, echo, timeout, serve, socket }: Args) -> Result {
    let (mut console, options) = (Console::new(timeout), Options { seed, set, condition, trial });
    let prompt = std::io::stdin().is_terminal().then(|| Prompt::new(console.link())).transpose()?;
    let server = (serve || socket.port.is_some()).then(|| socket.open(true)).transpose()?;
    if let Some(server) = server.clone() {
        console.link().prepare_sessions(move |session| server.prepare(session));
    }
    let mut debugger = console.in_time(|| Debugger::open(file.as_deref(), options, console.link()))?;
    if server.is_some() && debugger.world().is_ok() {
        let fault = Diagnostic::error("repl::serve", "a scenario's minds cannot be served");
        return Err(fault.with_help("give a model file, or leave out `--serve`"));
    }
    debugger.command = super::shell::command_line();
    console.answer(|| debugger.start())?;
    let (is_piped, desk) = (prompt.is_none(), Desk::new(debugger, console));
    let take_commands = || match prompt {
        Some(prompt) => prompt.read_commands(&desk),
        None => pipe::read_commands(std::io::stdin().lock(), echo, &desk),
    };
    match server {
        Some(server) => desk.while_serving(&server, take_commands)?,
        None => take_commands()?,
    }
    let (debugger, console) = &mut *desk.take();
    debugger.close_files()?;
    match console.failures() {
        failures @ 1.. if is_piped => {
            Err(Diagnostic::error(super::output::REPORTED, format!("{failures} commands failed")))
        }
        _ => Ok(()),
    }
}
