//! `mindfield check`: find the faults of model files and scenarios without running them.

use mindfield_grammar::{Diagnostic, Severity};
use mindfield_study::Result;
use serde_json::json;

use super::options::TimeLimit;
use crate::check::{as_json, check, summary};
use crate::cli::output;

/// Find the mistakes in model files and scenarios, without running them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mindfield check hallway\n  mindfield check searcher --graph | dot -Tsvg > searcher.svg\n\n\
    The exit status is 1 if ACT-R would reject, drop or ignore some part, and 0 for warnings and hints."
)]
pub struct Args {
    /// Model files, rule files, scenarios, or the names of bundled ones
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Print the findings as JSON, for an editor
    #[arg(long)]
    json: bool,
    /// Print which production can follow which, in Graphviz's DOT
    #[arg(long, conflicts_with = "json")]
    graph: bool,
    /// Exit with 1 for warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limit: TimeLimit,
}

/// Runs the command.
pub fn run(args: Args) -> Result {
    let _watchdog = args.limit.watch()?;
    let (colour, mut listed, mut failed) = (output::wants_colour(&std::io::stderr()), Vec::new(), false);
    for file in &args.files {
        let report = check(file);
        failed |= report.count(Severity::Error) > 0 || args.strict && report.count(Severity::Warning) > 0;
        if args.json {
            listed.extend(report.findings.iter().map(|finding| as_json(file, finding)));
            continue;
        }
        report
            .findings
            .iter()
            .for_each(|finding| output::note(crate::text::render_briefly(finding, colour).trim_end()));
        output::print(&if args.graph { report.graphs()? } else { format!("{file}: {}\n", summary(&report)) })?;
    }
    if args.json {
        output::print(&format!("{:#}\n", json!({ "version": 1, "diagnostics": listed })))?;
    }
    if failed { Err(Diagnostic::error(super::REPORTED, "the check found faults")) } else { Ok(()) }
}
