//! `mindfield repl`: the debugger.

use std::io::IsTerminal;
use std::sync::Arc;

use mindfield_grammar::Diagnostic;

use crate::debugger::{Debugger, Link, Options, prompt};
use crate::output::Outcome;

/// Debug a model or a scenario: step, go back, and ask why
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mindfield repl hallway\n  printf 'step 3\\nback\\nagents\\n' | mindfield repl hallway"
)]
pub struct Args {
    /// A model file, a scenario, the name of a bundled one, or a saved run
    #[arg(value_name = "FILE | SCENARIO")]
    file: Option<String>,
    #[command(flatten)]
    options: Options,
    /// Repeat each command that comes through a pipe, to make a transcript
    #[arg(long)]
    echo: bool,
    /// Stop a command, as Ctrl-C would, once it has taken this many seconds of real time
    #[arg(long, value_name = "SECONDS", value_parser = crate::terminal::parse_timeout)]
    timeout: Option<std::time::Duration>,
}

/// Runs the command.
pub fn run(args: Args) -> Outcome {
    let link = Arc::new(Link::terminal().timeout(args.timeout));
    let terminal = std::io::stdin().is_terminal().then(|| prompt::Prompt::new(link.clone())).transpose()?;
    let mut debugger = link.in_time(|| Debugger::open(args.file.as_deref(), args.options, link.clone()))?;
    let unloaded = link.in_time(|| debugger.start()).inspect_err(|fault| link.report(fault)).is_err();
    if let Some(terminal) = terminal {
        return prompt::converse(&mut debugger, terminal);
    }
    match usize::from(unloaded) + prompt::obey(&mut debugger, std::io::stdin().lock(), args.echo)? {
        0 => Ok(()),
        failures => Err(Diagnostic::error(super::REPORTED, format!("{failures} commands failed"))),
    }
}
