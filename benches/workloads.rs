//! Times whole processes on sets of workloads, and against ACT-R if given the command that runs a file in it.
//!
//! ```text
//! cargo bench --bench workloads -- [--actr 'COMMAND'] [--repeats N] [SET | NAME | FILE]...
//! ```
//!
//! `COMMAND` gets the file as its last argument. The two programs take turns, and each keeps its least CPU time.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use mindfield::agreement::first_difference;
use wait4::Wait4;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads");
/// The folders in it. The tutorial's experiments need `ACTR_HOME`.
const SETS: [&str; 4] = ["wide", "studies", "tutorial", "tuned"];

#[derive(Parser)]
struct Args {
    /// The command that runs a model file in ACT-R
    #[arg(long)]
    actr: Option<String>,
    /// How many times each program runs each file
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Sets (wide, studies, tutorial, tuned), workloads by name, or any model files; by default every set
    files: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Measure {
    seconds: f64,
    megabytes: f64,
    printed: String,
}

fn measure(command: &[String], file: &Path) -> Result<Measure, String> {
    let failed = |cause: std::io::Error| format!("cannot run `{}`: {cause}", command.join(" "));
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]).arg(file).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, mut printed) = (process.spawn().map_err(failed)?, Vec::new());
    child.stdout.take().map_or(Ok(0), |mut out| out.read_to_end(&mut printed)).map_err(failed)?;
    let ended = child.wait4().map_err(failed)?;
    if !ended.status.success() {
        return Err(format!("`{} {}` ended with {}", command.join(" "), file.display(), ended.status));
    }
    Ok(Measure {
        seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        megabytes: ended.rusage.maxrss as f64 / 1e6,
        printed: String::from_utf8_lossy(&printed).into_owned(),
    })
}

/// A file's line of the table, and how many times faster than ACT-R it ran.
fn row(file: &Path, programs: &[Vec<String>], repeats: u32) -> Result<(String, Option<f64>), String> {
    let mut best: Vec<Option<Measure>> = programs.iter().map(|_| None).collect();
    for _ in 0..repeats {
        for (program, best) in programs.iter().zip(&mut best) {
            let run = measure(program, file)?;
            *best = best.take().filter(|best| best.seconds <= run.seconds).or(Some(run));
        }
    }
    let best: Vec<_> = best.into_iter().flatten().collect();
    let recorded = std::fs::read_to_string(file.with_extension("out")).ok();
    let model = std::fs::read_to_string(file).unwrap_or_default();
    for wanted in best.get(1).map(|peer| &peer.printed).into_iter().chain(&recorded) {
        if let Some(difference) = first_difference(wanted, &best[0].printed, &model) {
            return Err(format!("{}: the outputs differ at {difference}", file.display()));
        }
    }
    let mut row = format!("{:<16}", file.file_stem().unwrap_or_default().to_string_lossy());
    row.extend(best.iter().map(|run| format!("{:>12.3}{:>8.1}", run.seconds, run.megabytes)));
    let [ours, peer] = &best[..] else { return Ok((row, None)) };
    let speed = peer.seconds / ours.seconds;
    Ok((format!("{row}{speed:>10.2}{:>9.2}", ours.megabytes / peer.megabytes), Some(speed)))
}

/// The files that a name stands for.
fn files_of(name: &str) -> Vec<PathBuf> {
    if SETS.contains(&name) {
        let listed = std::fs::read_dir(Path::new(FOLDER).join(name)).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            listed.map(|it| it.path()).filter(|it| it.extension() == Some("lisp".as_ref())).collect();
        files.sort();
        return files;
    }
    let own = SETS.iter().map(|set| Path::new(FOLDER).join(format!("{set}/{name}.lisp"))).find(|file| file.exists());
    vec![own.unwrap_or_else(|| name.into())]
}

fn summarise(label: &str, speeds: &[f64]) {
    if speeds.len() > 1 {
        let mean = speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64;
        let least = speeds.iter().copied().fold(f64::INFINITY, f64::min);
        println!(
            "{label}: the geometric mean of {} speeds is {:.1}, and the least {least:.2}\n",
            speeds.len(),
            mean.exp()
        );
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let ours = vec![env!("CARGO_BIN_EXE_mindfield").to_owned(), "run".to_owned()];
    let peer = args.actr.as_deref().and_then(shlex::split).filter(|words| !words.is_empty());
    if args.actr.is_some() && peer.is_none() {
        eprintln!("--actr needs a command whose quotes are closed");
        return ExitCode::from(2);
    }
    let beside = if peer.is_some() { "     ACT-R s      MB     speed   memory" } else { "" };
    println!("workload         mindfield s      MB{beside}");
    let programs: Vec<_> = [ours].into_iter().chain(peer).collect();
    let names = if args.files.is_empty() { SETS.map(str::to_owned).to_vec() } else { args.files };
    let (mut status, mut untuned) = (ExitCode::SUCCESS, Vec::new());
    for name in &names {
        let mut speeds = Vec::new();
        for file in files_of(name) {
            match row(&file, &programs, args.repeats) {
                Ok((row, speed)) => {
                    println!("{row}");
                    speeds.extend(speed);
                    untuned.extend(speed.filter(|_| !file.starts_with(Path::new(FOLDER).join("tuned"))));
                }
                Err(fault) => {
                    eprintln!("{fault}");
                    status = ExitCode::FAILURE;
                }
            }
        }
        summarise(name, &speeds);
    }
    if names.len() > 1 {
        summarise("all but the tuned", &untuned);
    }
    status
}
