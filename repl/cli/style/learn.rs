//! `mindfield style learn`: writes a style file, and reports how well its styles can be told apart.

use std::path::PathBuf;

use mindfield_anticipation::style::{Assessment, Method, Styles, TrackTable, assess};
use mindfield_study::Result;
use mindfield_study::layout::{count, words_then_numbers};
use serde_json::{Value, json};

use super::{absent_class, class_names, confusion_text, figure, left_out, print_json, read, style_names};
use crate::cli::output;

/// Learn a style for each class of track, and cross-validate
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfield style learn tracks.csv -o style.json --classes pedestrian,biker")]
pub struct Args {
    /// A table with the columns track, class, t, x and y, in seconds and metres
    #[arg(value_name = "TRACKS.csv")]
    tracks: PathBuf,
    /// Where to write the styles; without it, only report
    #[arg(short, long, value_name = "STYLE.json")]
    output: Option<PathBuf>,
    /// Learn only these classes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    classes: Vec<String>,
    /// `published` is Fryer's features and nearest class mean
    #[arg(long, default_value = "best", value_parser = ["best", "published"])]
    method: String,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result {
    let file = mindfield_study::output::claim(args.output.as_ref())?;
    mindfield_study::output::keep_apart(&[&file], [&args.tracks])?;
    let classes = class_names(&args.classes);
    let (TrackTable { mut tracks, incomplete_rows, .. }, present) = read(&args.tracks, &classes)?;
    if let Some(name) = classes.iter().find(|name| !present.contains(*name)) {
        return Err(absent_class(&args.tracks, name, &present));
    }
    let unlabelled = tracks.extract_if(.., |track| track.class.is_none()).count();
    let method = if args.method == Method::Published.name() { Method::Published } else { Method::Best };
    let styles = Styles::learn(&tracks, method)?;
    file.map(|file| file.write(styles.to_json())).transpose()?;

    let found = assess(&tracks, method)?;
    let published = (method == Method::Best).then(|| assess(&tracks, Method::Published).ok()).flatten();
    let published = published.and_then(|found| found.confusion.balanced_accuracy());
    let used: usize = styles.styles().iter().map(|style| style.tracks).sum();
    let too_short = tracks.len() - used;
    if args.json {
        let windows = found
            .windows
            .iter()
            .map(|at| json!({"seconds": at.seconds, "windows": at.windows, "balanced_accuracy": at.balanced_accuracy}));
        let features = found.features.iter().map(|one| json!({"name": one.feature, "bhattacharyya": one.overlap}));
        let own = json!({
            "published_balanced_accuracy": published, "interval": styles.interval(),
            "used": used, "too_short": too_short, "unlabelled": unlabelled, "incomplete_rows": incomplete_rows,
            "windows": windows.collect::<Value>(), "features": features.collect::<Value>(),
        });
        return print_json(&styles, &found.confusion, own);
    }
    let names = style_names(&styles);
    let mut text = format!(
        "Learned {} from {}, in steps of {:.2} s.\n{}{}",
        count(names.len(), "style"),
        count(used, "track"),
        styles.interval(),
        left_out(too_short, &format!("too short (under {:.1} s)", styles.shortest())),
        left_out(unlabelled, "no class"),
    );
    if names.len() > 1 {
        text += &format!("\nCross-validated by track:\n{}", confusion_text(&names, &found.confusion));
        text.extend(published.map(|accuracy| format!("The published method on the same tracks: {accuracy:.3}\n")));
        text += &details(&found);
    }
    output::print(&text)
}

fn details(found: &Assessment) -> String {
    let mut windows = vec![["Window", "Count", "Accuracy"].map(str::to_owned).to_vec()];
    windows.extend(
        found
            .windows
            .iter()
            .map(|at| vec![format!("{} s", at.seconds), at.windows.to_string(), figure(Some(at.balanced_accuracy))]),
    );
    let mut features = vec![["Feature", "Bhattacharyya coefficient"].map(str::to_owned).to_vec()];
    features.extend(found.features.iter().map(|one| vec![one.feature.clone(), figure(Some(one.overlap))]));
    [windows, features]
        .iter()
        .filter(|rows| rows.len() > 1)
        .map(|rows| format!("\n{}", words_then_numbers(rows, 1)))
        .collect()
}
