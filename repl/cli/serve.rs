//! `mindfield serve`: ACT-R's remote protocol, for tasks in other languages.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Host, Session};
use mindfield_study::Result;
use mindfield_study::model::{ModelOptions, read_model};

use super::output;
use super::terminal::Terminal;
use crate::serve::{Listener, Server};

/// Let tasks in other languages connect, as they would to ACT-R
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield serve model.lisp --quiet")]
pub struct Args {
    /// A model file to load first
    file: Option<PathBuf>,
    #[command(flatten)]
    socket: Socket,
    #[command(flatten)]
    model: ModelOptions,
    /// Print no trace here. Clients that monitor it still get it
    #[arg(long)]
    quiet: bool,
}

/// What `serve` and `repl --serve` share.
#[derive(clap::Args)]
pub struct Socket {
    /// The port to listen on, or 0 for any [default: the first free one from 2650]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Drop a client that keeps another waiting this long without a word
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = mindfield_study::parse_timeout)]
    patience: Duration,
}

impl Socket {
    /// Starts a server, and says where it is: here, and in the files that clients read.
    pub fn open(&self, is_debugged: bool) -> Result<Arc<Server>> {
        let listener = Listener::open(self.port)?;
        let home = std::env::home_dir().ok_or_else(|| std::io::Error::other("there is no home folder"));
        if let Err(cause) = home.and_then(|home| listener.announce(&home)) {
            let message = format!("cannot write `act-r-address.txt` and `act-r-port-num.txt`: {cause}");
            output::report(&Diagnostic::warning("remote::announce", message).with_help("give your clients the port"));
        }
        output::note(&format!("Listening on {}", listener.address));
        Server::start(listener, self.patience, is_debugged, |mishap| output::note(&format!("warning: {mishap}")))
    }
}

/// The terminal, or only its warnings. A server goes on when nobody reads it.
struct Output {
    terminal: Terminal,
    is_quiet: bool,
}

impl Host for Output {
    fn print(&self, text: &str) {
        if !self.is_quiet {
            self.terminal.print(text);
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        self.terminal.warn(warning);
    }
}

/// Runs the command.
pub fn run(Args { file, socket, model, quiet }: Args) -> Result {
    let mut session = Session::new();
    session.options.real_time = true;
    model.apply(&mut session)?;
    let server = socket.open(false)?;
    server.prepare(&mut session);
    let output = Output { terminal: Terminal::new(false, None, |_| Ok(())), is_quiet: quiet };
    session.console.set_host(Some(server.host(Arc::new(output))));
    let stopped = server.clone();
    // Lisp that waits for a pipe hears nothing, so a second Ctrl-C does not ask.
    let stop = move || if stopped.is_stopping() { std::process::exit(130) } else { stopped.stop() };
    ctrlc::set_handler(stop).map_err(|cause| Diagnostic::error("remote::signal", cause.to_string()))?;

    let served = file.map_or(Ok(()), |file| read_model(&mut session, &file)).and_then(|()| server.serve(&mut session));
    session.console.flush();
    served.or_else(|fault| if server.is_stopping() { Ok(()) } else { Err(fault) })?;
    Ok(session.commit_files()?)
}
