//! Runs random models through mindfield and through ACT-R, and compares what they print.

mod compare;
mod generate;
mod shrink;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use self::compare::{ActR, Comparison};

/// How many models one ACT-R process loads. Those of one hundred use the same extra.
const BATCH: u64 = 100;

/// Compare mindfield with ACT-R on random models
#[derive(Parser)]
#[command(after_help = "Example:\n  cargo run --example differential -- --actr ./run-actr.sh --models 200 --shrink")]
struct Args {
    /// A shell command that loads the file named after it in ACT-R, and exits
    #[arg(long, value_name = "COMMAND")]
    actr: String,
    /// How many models to run
    #[arg(long, value_name = "N", default_value_t = 100)]
    models: u64,
    /// The first model's number; a model depends on nothing but its number
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Where to save each model that differs, with what both printed
    #[arg(long, value_name = "FOLDER", default_value = "target/differential")]
    save: PathBuf,
    /// Remove from a model that differs all that the difference does not need
    #[arg(long)]
    shrink: bool,
}

#[derive(Default)]
struct Tally {
    agreeing: usize,
    differing: usize,
    unanswered: usize,
    lines: usize,
    firings: usize,
    faculties: BTreeMap<&'static str, usize>,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(tally) => {
            let Tally { agreeing, differing, unanswered, lines, firings, faculties } = tally;
            let uses: Vec<_> = faculties.iter().map(|(name, count)| format!("{name} {count}")).collect();
            println!("{agreeing} models agree, {differing} differ, and ACT-R failed on {unanswered}");
            println!("those that agree print {lines} lines, with {firings} firings, and use: {}", uses.join(", "));
            ExitCode::from(u8::from(differing > 0))
        }
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> std::io::Result<Tally> {
    let (act_r, mut tally) = (ActR(args.actr.clone()), Tally::default());
    let end = args.seed.saturating_add(args.models);
    for batch in args.seed / BATCH..end.div_ceil(BATCH) {
        let seeds = (batch * BATCH).max(args.seed)..(batch + 1).saturating_mul(BATCH).min(end);
        let cases: Vec<_> = seeds.map(|seed| (seed, generate::case(seed))).collect();
        let files: Vec<_> = cases.iter().map(|(_, case)| format!("{}{}", case.models, case.task)).collect();
        for (((seed, case), file), compared) in cases.iter().zip(&files).zip(act_r.compare(&files)?) {
            if compared.difference.is_none() {
                tally.agreeing += 1;
                tally.lines += compared.got.lines().count();
                tally.firings += compared.got.matches("PRODUCTION-FIRED").count();
                case.faculties.iter().for_each(|name| *tally.faculties.entry(name).or_default() += 1);
            } else if compared.act_r_failed() {
                tally.unanswered += 1;
                save(args, &format!("{seed}-failed"), file, &compared)?;
            } else {
                tally.differing += 1;
                save(args, &seed.to_string(), file, &compared)?;
                if args.shrink {
                    let small = shrink::shrink(&act_r, file, &compared)?;
                    save(args, &format!("{seed}-small"), &small, &act_r.compare(std::slice::from_ref(&small))?[0])?;
                }
            }
        }
    }
    Ok(tally)
}

fn save(args: &Args, name: &str, file: &str, compared: &Comparison) -> std::io::Result<()> {
    let path = args.save.join(format!("{name}.lisp"));
    println!("{}: {}", path.display(), compared.difference.as_deref().unwrap_or("agrees when run by itself"));
    std::fs::create_dir_all(&args.save)?;
    std::fs::write(path.with_extension("out"), &compared.wanted)?;
    std::fs::write(path.with_extension("mindfield"), &compared.got)?;
    std::fs::write(path, file)
}
