//! `mindfield sim`: one trial of a scenario.

use std::path::PathBuf;

use mindfield_scenario::{Scenario, Simulation};

use crate::output::{self, Outcome, OutputFile};
use crate::watchdog::Watchdog;
use crate::{pages, results};

/// Run one trial of a scenario
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield sim hallway --seed 2 --set end.time=60 --replay hallway.html")]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The condition to run [default: the first]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// Which trial of `compare` with the same seed to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    trial: u32,
    /// Print the ACT-R trace of an agent, a group or a side
    #[arg(long, value_name = "WHO", conflicts_with = "json")]
    trace: Vec<String>,
    /// Write the whole run as JSON: the map, bodies, shots, signals, buffers and firings
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write a page that plays the run back in a browser
    #[arg(long, value_name = "PAGE.html")]
    replay: Option<PathBuf>,
    /// Record only the minds of this agent, group or side [default: all, or a sample of a crowd]
    #[arg(long, value_name = "WHO")]
    mind: Vec<String>,
}

/// What `sim` and `compare` share.
#[derive(clap::Args)]
pub(super) struct ScenarioArgs {
    /// A TOML file, or the name of a bundled scenario
    pub scenario: String,
    /// The seed that every random stream derives from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Change a key of the scenario, or with `:PARAM=VALUE` a parameter of every mind
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Write everyone's movement as CSV: track,class,t,x,y
    #[arg(long, value_name = "FILE")]
    pub tracks: Option<PathBuf>,
    /// Stop with an error after this many seconds of real time
    #[arg(long, value_name = "SECONDS", value_parser = crate::terminal::parse_timeout)]
    pub timeout: Option<std::time::Duration>,
}

impl ScenarioArgs {
    /// Reads the scenario and makes the changes.
    pub fn open(&self) -> Outcome<Scenario> {
        let mut scenario = Scenario::open(&self.scenario)?;
        self.set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        Ok(scenario)
    }

    /// Does `work` on as many threads as were asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
        crate::workers::on_threads(self.threads, work)
    }
}

/// Claims a file that may not have been asked for.
pub(super) fn claim(path: Option<&PathBuf>) -> Outcome<Option<OutputFile>> {
    path.map(|path| OutputFile::claim(path)).transpose()
}

/// Checks that no output would replace another, or a file that the scenario has read so far.
pub(super) fn spare_inputs(scenario: &Scenario, outputs: &[&Option<OutputFile>]) -> Outcome {
    output::keep_apart(outputs, scenario.library().files().sources().iter().map(|source| source.name()))
}

/// Runs the subcommand.
pub fn run(args: Args) -> Outcome {
    let (tracks, record) = (claim(args.scenario.tracks.as_ref())?, claim(args.record.as_ref())?);
    let replay = claim(args.replay.as_ref())?;
    let watchdog = Watchdog::start(args.scenario.timeout)?;
    let scenario = args.scenario.open()?;
    let condition = scenario.condition(args.condition.as_deref())?;
    let (seed, trial) = (args.scenario.seed, args.trial as usize);
    let simulation = args.scenario.on_threads(|| {
        let mut simulation = scenario.start(condition, seed, trial - 1)?;
        spare_inputs(&scenario, &[&tracks, &record, &replay])?;
        if tracks.is_some() {
            simulation.keep_tracks();
        }
        if record.is_some() || replay.is_some() {
            let minds = args.mind.iter().map(|who| simulation.select_named(who)).collect::<Outcome<Vec<_>>>()?;
            simulation.record_minds(&minds.concat());
        }
        play(&mut simulation, &args.trace)?;
        Ok(simulation)
    })?;
    let outcome = simulation.outcome();
    drop(watchdog);
    results::warn(&scenario, outcome.warnings.iter().map(String::as_str));
    let title = format!("{}, condition {}, seed {seed}, trial {trial}", scenario.name(), condition.name);
    let last = match outcome.engagements.len() {
        0 | 1 => String::new(),
        count => format!(", last of {count} engagements"),
    };
    if let Some(file) = tracks {
        file.write_with(|out| results::write_tracks(out, [(String::new(), &outcome)]))?;
    }
    if let Some(recording) = simulation.recording(&format!("{title}{last}")) {
        record.map_or(Ok(()), |file| file.write_with(|out| Ok(serde_json::to_writer(out, &recording)?)))?;
        replay.map_or(Ok(()), |file| file.write(pages::replay(&recording)))?;
    }
    if args.scenario.json {
        let result = serde_json::json!({
            "version": 1, "scenario": scenario.name(), "condition": condition.name, "seed": seed, "trial": trial,
            "metrics": outcome.metrics, "engagements": outcome.engagements, "losses": outcome.losses,
            "agents": results::final_states(&simulation),
        });
        return output::print(&format!("{result:#}\n"));
    }
    output::print(&format!("{title}\n\n{}", results::trial_text(&simulation, &outcome)))
}

/// Runs to the end, printing what the minds print as it comes.
fn play(simulation: &mut Simulation, traced: &[String]) -> Outcome {
    traced.iter().try_for_each(|who| simulation.trace(who))?;
    if traced.is_empty() {
        return simulation.run();
    }
    while !simulation.is_over() {
        let stepped = simulation.step();
        output::print(&simulation.take_text())?;
        stepped?;
    }
    Ok(())
}
