//! The options that several subcommands share.

use std::path::PathBuf;
use std::time::Duration;

use mindfield_scenario::Scenario;
use mindfield_study::Result;

use super::watchdog::Watchdog;

#[derive(clap::Args)]
pub struct TimeLimit {
    /// Stop with an error after this many seconds of real time
    #[arg(long, global = true, value_name = "SECONDS", value_parser = mindfield_study::parse_timeout)]
    pub timeout: Option<Duration>,
}

impl TimeLimit {
    /// Starts the clock.
    pub fn watch(&self) -> Result<Watchdog> {
        Watchdog::start(self.timeout)
    }
}

#[derive(clap::Args)]
pub struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Does `work` on as many threads as were asked for.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        mindfield_study::on_threads(self.threads, work)
    }
}

/// What `sim` and `compare` share.
#[derive(clap::Args)]
pub struct ScenarioArgs {
    /// A TOML file, or the name of a bundled scenario
    pub scenario: String,
    /// The seed that every random stream derives from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Change a key of the scenario, or with `:PARAM=VALUE` a parameter of every mind
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    #[command(flatten)]
    pub threads: Threads,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Write everyone's movement as CSV: track,class,t,x,y
    #[arg(long, value_name = "FILE")]
    pub tracks: Option<PathBuf>,
    #[command(flatten)]
    pub limit: TimeLimit,
}

impl ScenarioArgs {
    /// Reads the scenario and makes the changes.
    pub fn open(&self) -> Result<Scenario> {
        let mut scenario = Scenario::open(&self.scenario)?;
        self.set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        Ok(scenario)
    }
}

/// What `sweep` and `fit` share.
#[derive(clap::Args)]
pub struct StudyArgs {
    #[command(flatten)]
    pub threads: Threads,
    /// Write a report with plots
    #[arg(long, value_name = "PAGE.html")]
    pub report: Option<PathBuf>,
}
