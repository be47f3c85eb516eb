//! Reporting what models warned of in trials and runs.

use mindfield_scenario::Scenario;
use mindfield_study::Runner;

use super::output;

const MAX_WARNINGS: usize = 20;

/// Reports what loading the scenario's rule files, and then running them, warned of.
pub fn of_scenario<'a>(scenario: &Scenario, while_running: impl IntoIterator<Item = &'a str>) {
    scenario.library().warnings().iter().for_each(output::report);
    let warnings: Vec<_> = while_running.into_iter().collect();
    warnings.iter().take(MAX_WARNINGS).for_each(|warning| output::note(&format!("warning: {warning}")));
    if warnings.len() > MAX_WARNINGS {
        output::note(&format!("and {} more warnings", warnings.len() - MAX_WARNINGS));
    }
}

/// Reports what the runs warned of.
pub fn of_runs(runner: &Runner) {
    runner.warnings().iter().for_each(|warning| output::note(&format!("warning: {warning}")));
}
