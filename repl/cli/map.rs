//! `mindfield map`: look at a map without running anything on it.

mod info;
mod input;
mod json;
mod route;
mod survey;

use clap::Subcommand;
use mindfield_study::Result;

use super::options::TimeLimit;

/// Describe a map, find routes across it, or survey it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield map info floor --seed 7 --svg floor.svg")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Args),
    Route(route::Args),
    Survey(survey::Args),
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let _watchdog = args.limit.watch()?;
    match args.command {
        Command::Info(args) => info::run(args),
        Command::Route(args) => route::run(args),
        Command::Survey(args) => survey::run(args),
    }
}
