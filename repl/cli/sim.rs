//! `mindfield sim`: one trial of a scenario.

use std::path::PathBuf;

use mindfield_scenario::Simulation;
use mindfield_study::Result;
use mindfield_study::output::claim;

use super::options::ScenarioArgs;
use crate::cli::output;
use crate::{pages, text};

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

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let (tracks, record) = (claim(args.scenario.tracks.as_ref())?, claim(args.record.as_ref())?);
    let replay = claim(args.replay.as_ref())?;
    let watchdog = args.scenario.limit.watch()?;
    let scenario = args.scenario.open()?;
    let condition = scenario.condition(args.condition.as_deref())?;
    let (seed, trial) = (args.scenario.seed, args.trial as usize);
    let spare_inputs = || match [&tracks, &record, &replay] {
        [None, None, None] => Ok(()),
        outputs => mindfield_study::output::keep_apart(&outputs, scenario.inputs()),
    };
    let simulation = args.scenario.threads.run(|| {
        let mut simulation = scenario.start(condition, seed, trial - 1)?;
        spare_inputs()?;
        if tracks.is_some() {
            simulation.keep_tracks();
        }
        if record.is_some() || replay.is_some() {
            let minds = args.mind.iter().map(|who| simulation.select_named(who)).collect::<Result<Vec<_>>>()?;
            simulation.record_minds(&minds.concat());
        }
        play(&mut simulation, &args.trace)?;
        Ok(simulation)
    })?;
    let outcome = simulation.outcome();
    drop(watchdog);
    // A mind may have read more files as it ran.
    spare_inputs()?;
    super::warnings::of_scenario(&scenario, outcome.warnings.iter().map(String::as_str));
    let title = text::trial_title(&scenario, &condition.name, seed, trial);
    let last = match outcome.engagements.len() {
        0 | 1 => String::new(),
        count => format!(", last of {count} engagements"),
    };
    if let Some(file) = tracks {
        file.write_with(|out| mindfield_study::write_tracks(out, [(String::new(), &outcome)]))?;
    }
    if let Some(recording) = simulation.recording(&format!("{title}{last}")) {
        record.map_or(Ok(()), |file| file.write_with(|out| Ok(serde_json::to_writer(out, &recording)?)))?;
        replay.map_or(Ok(()), |file| {
            file.write(pages::Replay::of_scenario(&recording, &super::shell::command_line()).page())
        })?;
    }
    if args.scenario.json {
        let result = serde_json::json!({
            "version": 1, "scenario": scenario.name(), "condition": condition.name, "seed": seed, "trial": trial,
            "metrics": outcome.metrics, "engagements": outcome.engagements, "losses": outcome.losses,
            "agents": text::final_states(&simulation),
        });
        return output::print(&format!("{result:#}\n"));
    }
    output::print(&format!("{title}\n\n{}", text::trial_text(&simulation, &outcome)))
}

/// Runs to the end, printing what the minds print as it comes.
fn play(simulation: &mut Simulation, traced: &[String]) -> Result {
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
