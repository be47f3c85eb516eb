//! `mindfield lsp`: the language server, on standard input and output.

use mindfield_study::Result;

/// Serve an editor: findings as you type, completion, hover, definitions, references and rename
#[derive(clap::Args)]
#[command(after_help = "An editor starts this itself, and talks to it on standard input.\n\nExample:\n  mindfield lsp")]
pub struct Args {
    /// Talk on standard input and output, as it always does. Some editors insist on saying so
    #[arg(long)]
    stdio: bool,
}

/// Runs the subcommand.
pub fn run(_: Args) -> Result {
    let (connection, _threads) = lsp_server::Connection::stdio();
    crate::lsp::serve(&connection)
}
