//! `mindfield style`: learning movement styles from tracks, and classifying other tracks by them.

mod classify;
mod learn;

use std::collections::BTreeSet;
use std::path::Path;

use clap::Subcommand;
use mindfield_anticipation::style::{Confusion, Styles, TrackTable, read_track_table};
use mindfield_grammar::{Diagnostic, Source, did_you_mean};
use mindfield_study::Result;
use mindfield_study::layout::{count, words_then_numbers};
use serde_json::{Value, json};

use super::options::TimeLimit;
use crate::cli::output;

/// Learn movement styles from tracks, and classify other tracks by them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield style learn tracks.csv -o style.json")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(Subcommand)]
enum Action {
    Learn(learn::Args),
    Classify(classify::Args),
}

/// Runs the command.
pub fn run(args: Args) -> Result {
    let _watchdog = args.limit.watch()?;
    match args.action {
        Action::Learn(args) => learn::run(&args),
        Action::Classify(args) => classify::run(&args),
    }
}

/// The names given to `--classes`, spelled as the track reader spells them.
fn class_names(given: &[String]) -> Vec<String> {
    given.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect()
}

/// Reads a file's tracks, less those of a class that is not among `classes`, if any are given.
/// It also gives the classes that the file has.
fn read(path: &Path, classes: &[String]) -> Result<(TrackTable, BTreeSet<String>)> {
    let mut table = read_track_table(&Source::read(path)?)?;
    table.warning.iter().for_each(|warning| output::note(&format!("warning: {}", warning.one_line())));
    let present = table.tracks.iter().filter_map(|track| track.class.clone()).collect();
    table.tracks.retain(|track| classes.is_empty() || track.class.as_ref().is_none_or(|class| classes.contains(class)));
    Ok((table, present))
}

fn absent_class(path: &Path, name: &str, present: &BTreeSet<String>) -> Diagnostic {
    let listed = match present.iter().take(20).cloned().collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "add a `class` column that names the style of each track".to_owned(),
        names => format!("its classes are {names}"),
    };
    Diagnostic::error("style::absent_class", format!("`{}` has no track of class `{name}`", path.display()))
        .with_help(did_you_mean(name, present, &listed))
}

fn style_names(styles: &Styles) -> Vec<&str> {
    styles.styles().iter().map(|style| style.name.as_str()).collect()
}

/// A line about tracks that were passed over, if there were any.
fn left_out(number: usize, reason: &str) -> String {
    if number == 0 { String::new() } else { format!("Left out {}: {reason}.\n", count(number, "track")) }
}

fn figure(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.3}"))
}

fn confusion_text(names: &[&str], confusion: &Confusion) -> String {
    let mut rows = vec![[&["true \\ judged"], names, &["right"]].concat().into_iter().map(str::to_owned).collect()];
    for (style, counts) in confusion.rows().iter().enumerate() {
        let counts = counts.iter().map(usize::to_string);
        rows.push(
            [names[style].to_owned()].into_iter().chain(counts).chain([figure(confusion.recall(style))]).collect(),
        );
    }
    format!("{}\nEqual-weighted accuracy: {}\n", words_then_numbers(&rows, 1), figure(confusion.balanced_accuracy()))
}

/// Prints the keys that both commands share, followed by the command's own.
fn print_json(styles: &Styles, confusion: &Confusion, own: Value) -> Result {
    let mut report = json!({
        "method": styles.method().name(),
        "classes": style_names(styles),
        "balanced_accuracy": confusion.balanced_accuracy(),
        "confusion": confusion.rows(),
    });
    if let (Value::Object(report), Value::Object(own)) = (&mut report, own) {
        report.extend(own);
    }
    output::print(&format!("{report:#}\n"))
}
