//! `mindfield play`: a person takes an agent's place, or a saved game is repeated.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mindfield_grammar::Diagnostic;
use mindfield_scenario::{Outcome, Simulation};
use mindfield_study::Result;
use mindfield_study::output::{OutputFile, claim, keep_apart};

use super::{desk, output};
use crate::debugger::{GameFile, Link, Message, Options};
use crate::live::Game;
use crate::pages::Replay;
use crate::text;

/// Play a scenario in the browser as any of its agents, or repeat saved games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield play hallway --as attackers-1 --condition doctrinal\n  \
                        mindfield play hallway-game-1.json hallway-game-2.json --tracks mine.csv")]
pub struct Args {
    /// A TOML file or the name of a bundled scenario; or saved games, to repeat
    #[arg(required = true, value_name = "SCENARIO | GAME.json")]
    files: Vec<String>,
    /// The agent to play. Give it again for each further player, who gets a page of their own
    #[arg(long = "as", value_name = "AGENT", value_delimiter = ',')]
    players: Vec<String>,
    /// The condition to play [default: the scenario's own]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// The seed that every random stream derives from [default: a new one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: Option<u64>,
    /// Which trial of `compare` with the same seed to play [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    trial: Option<u32>,
    /// Change a key of the scenario, or with `:PARAM=VALUE` a parameter of every mind
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where to save the game [default: SCENARIO-game-N.json, with a number that is free]
    #[arg(long, value_name = "GAME.json", requires = "players")]
    save: Option<PathBuf>,
    /// Where to write the replay [default for a new game: beside the saved game]
    #[arg(long, value_name = "PAGE.html")]
    replay: Option<PathBuf>,
    /// Write everyone's movement as CSV: track,class,t,x,y. A player's class is `player`
    #[arg(long, value_name = "FILE")]
    tracks: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn misuse(message: &str, help: &str) -> Diagnostic {
    Diagnostic::error("live::usage", message).with_help(help)
}

fn open(name: &str, options: Options) -> Result<GameFile> {
    let link = Link::new(|message| {
        if let Message::Warning(warning) = message {
            output::report(&warning);
        }
    });
    GameFile::open(name, options, link)
}

/// The first `NAME-game-N.json` that neither exists nor has a page beside it.
fn free_name(scenario: &str) -> PathBuf {
    let stem = Path::new(scenario).file_stem().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number: u64| PathBuf::from(format!("{stem}-game-{number}.json")));
    names.find(|name| !name.exists() && !name.with_extension("html").exists()).unwrap_or_default()
}

fn replay_of(simulation: &Simulation, title: &str, command: &str) -> Option<Replay> {
    simulation.recording(title).map(|recording| Replay::of_scenario(&recording, command))
}

fn print_result(args: &Args, title: &str, simulation: &Simulation, outcome: &Outcome) -> Result {
    outcome.warnings.iter().for_each(|warning| output::note(warning));
    if args.json {
        let result = serde_json::json!({
            "version": 1, "title": title, "finished": simulation.is_over(), "metrics": outcome.metrics,
            "engagements": outcome.engagements, "losses": outcome.losses, "agents": text::final_states(simulation),
        });
        return output::print(&format!("{result:#}\n"));
    }
    let early = if simulation.is_over() { String::new() } else { format!(", ended early at {} s", simulation.time()) };
    output::print(&format!("{title}{early}\n\n{}", text::trial_text(simulation, outcome)))
}

/// Runs the subcommand.
pub fn run(args: Args) -> Result {
    let options =
        Options { seed: args.seed, set: args.set.clone(), condition: args.condition.clone(), trial: args.trial };
    match (&args.files[..], args.players.is_empty()) {
        (_, true) => repeat(&args, &options),
        ([name], false) if !name.ends_with(".json") => {
            // With one seed for every game, a player would soon know where everyone waits.
            let seed = args.seed.unwrap_or_else(|| mindfield_study::model::fresh_seed() % 1_000_000);
            play(&args, name, Options { seed: Some(seed), ..options })
        }
        _ => Err(misuse("`--as` goes with one scenario", "leave it out to repeat saved games")),
    }
}

fn play(args: &Args, name: &str, options: Options) -> Result {
    let file = open(name, options)?;
    let saved = OutputFile::claim(&args.save.clone().unwrap_or_else(|| free_name(name)))?;
    let beside = Some(saved.path().with_extension("html")).filter(|page| !page.exists() && !saved.is_stream());
    let (page, tracks) = (claim(args.replay.clone().or(beside))?, claim(args.tracks.as_ref())?);
    keep_apart(&[&Some(saved.clone()), &page, &tracks], file.inputs())?;
    if saved.path().metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
        let message = format!("`{}` exists, and a game cannot be played again", saved.path().display());
        return Err(misuse(&message, "give `--save` another name, or delete that file"));
    }
    let title = file.title();
    let mut game = Game::new(file.start()?, &title, &args.players)?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    // Ctrl-C, `kill` and closing the terminal all save the game. Without a handler they end the process as usual.
    for signal in [
        signal_hook::consts::SIGINT,
        signal_hook::consts::SIGTERM,
        #[cfg(unix)]
        signal_hook::consts::SIGHUP,
    ] {
        _ = signal_hook::flag::register(signal, is_stopped.clone());
    }
    game.addresses().for_each(|(agent, address)| desk::invite(&format!("Play {agent} at"), &address));
    let played = game.play(|| is_stopped.load(Ordering::Relaxed));
    let simulation = game.simulation().clone();
    if simulation.turn() == (0, 0) {
        return played.map(|()| output::note("The game had not begun, so nothing is saved."));
    }
    file.save(game.moves().clone(), &simulation, &saved)?;
    let path = saved.path().to_string_lossy();
    output::note(&format!("The game is saved as {path}"));
    let (outcome, command) = (simulation.outcome(), format!("mindfield play {}", super::shell::quoted(&path)));
    if let Some(replay) = replay_of(&simulation, &title, &command) {
        game.finish(&replay);
        page.iter().try_for_each(|file| file.write(replay.page()))?;
        page.inspect(|file| output::note(&format!("Its replay is {}", file.path().display())));
    }
    let write =
        |file: OutputFile| file.write_with(|out| mindfield_study::write_tracks(out, [(String::new(), &outcome)]));
    tracks.map_or(Ok(()), write)?;
    played.and_then(|()| print_result(args, &title, &simulation, &outcome))
}

fn repeat(args: &Args, options: &Options) -> Result {
    if args.files.len() > 1 && args.replay.is_some() {
        return Err(misuse("a replay shows one game", "repeat them one at a time"));
    }
    let (page, tracks) = (claim(args.replay.as_ref())?, claim(args.tracks.as_ref())?);
    keep_apart(&[&page, &tracks], &args.files)?;
    let mut outcomes = Vec::new();
    for (name, number) in args.files.iter().zip(1..) {
        let game = open(name, options.clone())?;
        let simulation = game.repeat().map_err(|mut fault| {
            fault.message = format!("`{name}`: {}", fault.message);
            fault
        })?;
        let (title, outcome) = (game.title(), simulation.outcome());
        if let Some((file, replay)) = page.as_ref().zip(replay_of(&simulation, &title, &super::shell::command_line())) {
            file.write(replay.page())?;
        }
        print_result(args, &title, &simulation, &outcome)?;
        outcomes.push((if args.files.len() > 1 { format!("{number}/") } else { String::new() }, outcome));
    }
    let listed = outcomes.iter().map(|(prefix, outcome)| (prefix.clone(), outcome));
    tracks.map_or(Ok(()), |file| file.write_with(|out| mindfield_study::write_tracks(out, listed)))
}
