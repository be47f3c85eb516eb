//! Times whole processes on the six workloads, and against ACT-R if given the command that runs a file in it.
//!
//! ```text
//! cargo bench --bench workloads -- [--actr 'COMMAND'] [--repeats N] [NAME | FILE]...
//! ```
//!
//! `COMMAND` gets the file as its last argument. The two programs take turns, and each keeps its least CPU time.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use mindfield::agreement::first_difference;
use wait4::Wait4;

const WORKLOADS: [&str; 6] = ["cycle", "rules", "recall", "partial", "subjects", "crowd"];

#[derive(Parser)]
struct Args {
    /// The command that runs a model file in ACT-R
    #[arg(long)]
    actr: Option<String>,
    /// How many times each program runs each file
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Files in benches/workloads by name, or any model files; by default the six workloads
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
    let mut row = format!("{:<12}", file.file_stem().unwrap_or_default().to_string_lossy());
    row.extend(best.iter().map(|run| format!("{:>12.3}{:>8.1}", run.seconds, run.megabytes)));
    let [ours, peer] = &best[..] else { return Ok((row, None)) };
    let speed = peer.seconds / ours.seconds;
    Ok((format!("{row}{speed:>10.2}{:>9.2}", ours.megabytes / peer.megabytes), Some(speed)))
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
    println!("workload     mindfield s      MB{beside}");
    let programs: Vec<_> = [ours].into_iter().chain(peer).collect();
    let names = if args.files.is_empty() { WORKLOADS.map(str::to_owned).to_vec() } else { args.files };
    let (mut status, mut speeds) = (ExitCode::SUCCESS, Vec::new());
    for name in names {
        let own = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/workloads/{name}.lisp"));
        match row(&if own.exists() { own } else { PathBuf::from(name) }, &programs, args.repeats) {
            Ok((row, speed)) => {
                println!("{row}");
                speeds.extend(speed);
            }
            Err(fault) => {
                eprintln!("{fault}");
                status = ExitCode::FAILURE;
            }
        }
    }
    if speeds.len() > 1 {
        let mean = speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64;
        println!("geometric mean of the speeds: {:.1}", mean.exp());
    }
    status
}
