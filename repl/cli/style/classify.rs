//! `mindfield style classify`: labels tracks, and scores the labels where the true classes are known.

use std::path::PathBuf;

use mindfield_anticipation::style::{Confusion, Styles, Track, TrackTable, Verdict};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_study::Result;
use mindfield_study::layout::{count, words_then_numbers};
use serde_json::{Value, json};

use super::{absent_class, class_names, confusion_text, figure, left_out, print_json, read, style_names};
use crate::cli::output;

/// Label tracks with learned styles, and score their believability
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield style classify style.json tracks.csv --window 10")]
pub struct Args {
    /// The file that `style learn` wrote
    #[arg(value_name = "STYLE.json")]
    styles: PathBuf,
    /// A table with the columns track, t, x and y, and perhaps class
    #[arg(value_name = "TRACKS.csv")]
    tracks: PathBuf,
    /// Choose only among these styles, and leave out tracks of other classes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    classes: Vec<String>,
    /// Judge each stretch of this length by itself
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    window: Option<f64>,
    /// Print the report as JSON, with every track
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("give a number of seconds above 0")
}

/// A track, its true style if that was learned, and a verdict for each of its windows.
struct Judged<'a> {
    track: &'a Track,
    truth: Option<usize>,
    verdicts: Vec<Verdict>,
}

impl Judged<'_> {
    /// The style of most of its windows; among equals, the nearest.
    fn label(&self) -> usize {
        let mut votes = vec![0_usize; self.verdicts[0].distances.len()];
        self.verdicts.iter().for_each(|verdict| votes[verdict.style] += 1);
        let most = votes.iter().copied().max();
        let leaders = (0..votes.len()).filter(|&style| Some(votes[style]) == most);
        leaders.min_by(|&a, &b| self.distance(a).total_cmp(&self.distance(b))).unwrap_or(0)
    }

    fn distance(&self, style: usize) -> f64 {
        self.verdicts.iter().map(|verdict| verdict.distances[style]).sum::<f64>() / self.verdicts.len() as f64
    }

    fn believability(&self) -> f64 {
        self.distance(self.truth.unwrap_or_else(|| self.label()))
    }
}

pub fn run(args: &Args) -> Result {
    let classes = class_names(&args.classes);
    let styles = Styles::from_json(&Source::read(&args.styles)?)?.among(&classes)?;
    let names = style_names(&styles);
    if let Some(window) = args.window.filter(|window| *window < 0.95 * styles.shortest()) {
        return Err(Diagnostic::error(
            "style::short_window",
            format!("a window of {window} s is too short to measure"),
        )
        .with_help(format!("these styles need at least {:.1} s", styles.shortest())));
    }
    let (TrackTable { tracks, incomplete_rows, .. }, present) = read(&args.tracks, &classes)?;
    if let (true, Some(name)) = (tracks.is_empty(), classes.first()) {
        return Err(absent_class(&args.tracks, name, &present));
    }
    let judge = |track| Judged {
        track,
        truth: names.iter().position(|name| Some(*name) == track.class.as_deref()),
        verdicts: match args.window {
            Some(window) => styles.classify_windows(track, window),
            None => styles.classify(track).into_iter().collect(),
        },
    };
    let judged: Vec<Judged> = tracks.iter().map(judge).filter(|one| !one.verdicts.is_empty()).collect();
    let needed = args.window.unwrap_or(styles.shortest());
    if judged.is_empty() {
        let message = format!("no track in `{}` lasts {needed:.1} s without a long gap", args.tracks.display());
        return Err(Diagnostic::error("style::too_short", message)
            .with_help("check that `t` is in seconds, or use a shorter `--window`"));
    }
    let mut confusion = Confusion::new(names.len());
    for (one, truth) in judged.iter().filter_map(|one| Some((one, one.truth?))) {
        one.verdicts.iter().for_each(|verdict| confusion.add(truth, verdict.style));
    }
    let too_short = tracks.len() - judged.len();
    let unlearned = judged.iter().filter(|one| one.truth.is_none() && one.track.class.is_some()).count();
    if args.json {
        let entry = |one: &Judged| {
            let mut entry = json!({
                "track": one.track.name, "class": one.track.class,
                "label": names[one.label()], "believability": one.believability(),
            });
            if args.window.is_some() {
                entry["windows"] = one.verdicts.iter().map(|verdict| names[verdict.style]).collect();
            }
            entry
        };
        let own = json!({
            "window": args.window, "used": judged.len(), "too_short": too_short, "unlearned": unlearned,
            "incomplete_rows": incomplete_rows,
            "tracks": judged.iter().map(entry).collect::<Value>(),
        });
        return print_json(&styles, &confusion, own);
    }
    let windows = count(judged.iter().map(|one| one.verdicts.len()).sum(), "window");
    let windows = args.window.map(|seconds| format!(" in {windows} of {seconds} s")).unwrap_or_default();
    let mut text = format!("Classified {}{windows}.\n", count(judged.len(), "track"));
    text += &left_out(too_short, &format!("too short (under {needed:.1} s)"));
    if unlearned > 0 {
        text += &format!("Not scored: {} of a class that was not learned.\n", count(unlearned, "track"));
    }
    if confusion.balanced_accuracy().is_some() {
        text += &format!("\n{}\n{}", confusion_text(&names, &confusion), believability(&names, &judged));
    }
    let row =
        |one: &Judged| vec![one.track.name.clone(), names[one.label()].to_owned(), figure(Some(one.believability()))];
    let mut rows = vec![["Track", "Style", "Believability"].map(str::to_owned).to_vec()];
    rows.extend(judged.iter().filter(|one| one.track.class.is_none() || unlearned == judged.len()).map(row));
    if rows.len() > 1 {
        text += &format!("\n{}", words_then_numbers(&rows, 2));
    }
    output::print(&(text + "\nBelievability is distance from the style: 1 is typical, and more is less believable.\n"))
}

/// For each class, the median believability and the least believable track.
fn believability(names: &[&str], judged: &[Judged]) -> String {
    let mut rows = vec![["Class", "Least believable", "Its score", "Median believability"].map(str::to_owned).to_vec()];
    for (style, name) in names.iter().enumerate() {
        let members = judged.iter().filter(|one| one.truth == Some(style));
        let mut scores: Vec<_> = members.map(|one| (one.believability(), &one.track.name)).collect();
        scores.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(&(worst, track)) = scores.last() {
            rows.push(vec![
                (*name).to_owned(),
                track.clone(),
                figure(Some(worst)),
                figure(Some(scores[scores.len() / 2].0)),
            ]);
        }
    }
    words_then_numbers(&rows, 2)
}
