//! `mindfield mind`: minds for another engine, as JSON Lines on standard input and output.

use std::fs::File;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;

use mindfield_grammar::{Diagnostic, MAX_FILE_BYTES};
use mindfield_scenario::engine::{self, Minds, Start, VERSION};
use mindfield_study::Result;
use mindfield_study::output::{OutputFile, cannot_write, claim, keep_apart};
use serde_json::json;

use super::output;

/// Run minds for another engine: percepts on standard input and orders on standard output, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "docs/world/engines.md describes the lines.\n\n\
    Examples:\n  mindfield mind --log run.jsonl\n  mindfield mind --world hallway --seed 2 --log hallway.jsonl")]
pub struct Args {
    /// Write the start and the percepts, as a file that `sim` and `repl` play back
    #[arg(long, value_name = "FILE.jsonl")]
    log: Option<PathBuf>,
    /// Print the ACT-R trace of an agent, a group or a side on standard error
    #[arg(long, value_name = "WHO")]
    trace: Vec<String>,
    /// Read no input: have our own world play the engine in a scenario, and check that the run is that of `sim`
    #[arg(long, value_name = "SCENARIO")]
    world: Option<String>,
    /// The world's condition [default: the first]
    #[arg(long, value_name = "NAME", requires = "world")]
    condition: Option<String>,
    /// The world's seed [default: 1]
    #[arg(long, value_name = "N", requires = "world")]
    seed: Option<u64>,
    /// Change a key of the world's scenario
    #[arg(long, value_name = "KEY=VALUE", requires = "world")]
    set: Vec<String>,
}

/// The minds, with their log and their trace.
struct Host {
    minds: Minds,
    /// It is written line by line and not replaced at the end, because an engine may end us at any time.
    log: Option<(File, PathBuf)>,
}

impl Host {
    fn new(start: Start, log: Option<OutputFile>, traced: &[String]) -> Result<Self> {
        let mut minds = Minds::new(start)?;
        traced.iter().try_for_each(|who| minds.simulation_mut().trace(who))?;
        super::warnings::of_scenario(minds.scenario(), []);
        if log.is_some() {
            keep_apart(&[&log], minds.scenario().inputs())?;
        }
        let create = |file: OutputFile| match File::create(file.path()) {
            Ok(created) => Ok((created, file.path().to_owned())),
            Err(cause) => Err(cannot_write(file.path(), &cause)),
        };
        let mut host = Self { minds, log: log.map(create).transpose()? };
        host.write_log().map(|()| host)
    }

    fn write_log(&mut self) -> Result {
        let Some((file, path)) = &mut self.log else { return Ok(()) };
        file.write_all((self.minds.log_line() + "\n").as_bytes()).map_err(|cause| cannot_write(path, &cause))
    }

    fn answer(&mut self, line: &str) -> Result<String> {
        let reply = self.minds.answer(line);
        self.minds.simulation_mut().take_text().lines().for_each(output::note);
        reply.and_then(|reply| self.write_log().map(|()| reply))
    }
}

/// Standard input, line by line.
#[derive(Default)]
struct Input {
    number: usize,
}

impl Input {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Option<String>> {
        loop {
            let mut line = String::new();
            self.number += 1;
            match std::io::stdin().lock().take(MAX_FILE_BYTES).read_line(&mut line) {
                Ok(0) => return Ok(None),
                Ok(_) if line.trim().is_empty() => {}
                Ok(_) => return Ok(Some(line)),
                Err(cause) => {
                    return Err(Diagnostic::error("engine::bad_line", cause.to_string()).with_help("send UTF-8"));
                }
            }
        }
    }

    fn require(&mut self, wanted: &str) -> Result<String> {
        self.next()?.ok_or_else(|| {
            Diagnostic::error("engine::bad_line", format!("the input ends where {wanted} is needed"))
                .with_help("docs/world/engines.md describes the lines")
        })
    }
}

fn say(line: impl std::fmt::Display) -> Result {
    output::print(&format!("{line}\n"))
}

fn serve(input: &mut Input, log: Option<OutputFile>, traced: &[String]) -> Result {
    let mut start = Start::read(&input.require("the start")?)?;
    let surveyed = start.survey(|from, to| {
        say(format_args!(r#"{{"reachable":{{"from":{from:?},"to":{to:?}}}}}"#))?;
        engine::read_json(&input.require("`true` or `false`")?)
    })?;
    let mut host = Host::new(start, log, traced)?;
    let agents: Vec<_> = host.minds.agents().collect();
    let mut ready = json!({ "version": VERSION, "tick": host.minds.tick(), "agents": agents });
    if let Some(map) = surveyed {
        ready["map"] = map.to_json();
    }
    say(ready)?;
    while let Some(line) = input.next()?.filter(|_| !output::is_closed()) {
        say(host.answer(&line)?)?;
    }
    Ok(())
}

fn rehearse(scenario: &str, args: &Args, log: Option<OutputFile>) -> Result {
    let (condition, seed) = (&args.condition, args.seed.unwrap_or(1));
    let start =
        json!({ "version": VERSION, "scenario": scenario, "condition": condition, "seed": seed, "set": args.set });
    let start = Start::read(&start.to_string())?;
    let mut host = Host::new(start.clone(), log, &args.trace)?;
    let engine::Rehearsal { ticks, departed_at } = engine::rehearse(&start, |line| host.answer(line))?;
    match departed_at {
        None => say(format_args!("The same run as `sim`: every body, shot and door agrees in all {ticks} ticks.")),
        Some(time) => {
            Err(Diagnostic::error("engine::departed", format!("from {time} s on, this is not the run of `sim`"))
                .with_help(
                    "its orders or its sides' `observe` go by the true state of the world, which no percept holds",
                ))
        }
    }
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    if let Some(path) = args.log.as_ref().filter(|path| !engine::is_log(&path.to_string_lossy())) {
        return Err(Diagnostic::error("engine::log_name", format!("`{}` would not open as a log", path.display()))
            .with_help("give it a name that ends in `.jsonl`"));
    }
    let log = claim(args.log.as_ref())?;
    if let Some(scenario) = &args.world {
        return rehearse(scenario, &args, log);
    }
    let mut input = Input::default();
    serve(&mut input, log, &args.trace).map_err(|mut fault| {
        // The engine is waiting for a line, and may not be reading standard error.
        _ = say(json!({ "error": fault.message, "help": fault.help, "line": input.number }));
        fault.message = format!("line {} of the input: {}", input.number, fault.message);
        fault
    })
}
