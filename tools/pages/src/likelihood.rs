//! The report of a likelihood, a fit to trials, or a recovery.

use mindfield_study::Estimate;
use mindfield_study::fit::{Curve, Findings, KeyRecovery, ModelFit, Section};

use crate::chart::{Chart, series};
use crate::html::{Html, grid, table};
use crate::page::Page;

/// The report, which says that `command` made it.
pub fn likelihood_report(findings: &Findings, command: &str) -> String {
    let own = &findings.own;
    let kind = match (findings.recovery.is_empty(), own.bounds.is_empty()) {
        (false, _) => "Recovery",
        (true, false) => "Fit",
        (true, true) => "Likelihood",
    };
    let facts = [("groups", own.groups.len() as u64), ("trials", own.trials as u64), ("seed", findings.seed)];
    let mut page = Page::new(&format!("{kind} of {}", own.model), "")
        .facts(facts.map(|(name, count)| (name, count.to_string())))
        .cautions(findings.fault().map(|fault| fault.message.clone()).into_iter().chain(findings.cautions()));
    for Section { title, note, rows } in findings.sections().into_iter().rev().flatten() {
        page = page.section(&title, &note, table(&rows[0], rows[1..].iter().cloned()));
    }
    for recovery in findings.recovery.iter().filter(|it| !it.keys.is_empty()) {
        let charts = recovery.keys.iter().map(|(key, found)| found_against_true(key, found));
        page = page.section(&format!("{}: each person", recovery.model), "Whiskers are 95% intervals.", grid(charts));
    }
    if !findings.curves.is_empty() {
        let note = "Each model did the person's trials on its own. Its band holds 95% of such runs.";
        page = page.section("People and simulated runs", note, grid(findings.curves.iter().map(curve)));
    }
    for model in
        findings.models().filter(|it| findings.recovery.is_empty() && it.groups.len() > 1 && !it.bounds.is_empty())
    {
        let charts = model.bounds.keys().map(|key| estimates(model, key));
        page =
            page.section(&format!("{}: estimates", model.model), "In rising order, with 95% intervals.", grid(charts));
    }
    page.command(command).finish()
}

fn found_against_true(key: &str, found: &KeyRecovery) -> Html {
    let points = found.people.iter().filter_map(|person| Some((person.truth?, person.as_estimate()))).collect();
    Chart::new(key, "true", "found").scatter(series(String::new(), points)).diagonal().html()
}

fn estimates(model: &ModelFit, key: &str) -> Html {
    let mut all: Vec<_> =
        model.groups.iter().filter_map(|it| Some((&it.name, it.values.as_ref()?.get(key)?))).collect();
    all.sort_by(|a, b| a.1.estimate.unwrap_or(f64::MAX).total_cmp(&b.1.estimate.unwrap_or(f64::MAX)));
    let points = all.iter().enumerate().map(|(at, (_, value))| (at as f64, value.as_estimate())).collect();
    let names = all.iter().map(|(name, _)| (*name).clone()).collect();
    Chart::new(key, "group", key).scatter(series(String::new(), points)).categories(names).html()
}

fn curve(curve: &Curve) -> Html {
    let numbers: Option<Vec<_>> = curve.places.iter().map(|place| place.number()).collect();
    let along = |label: &str, values: Vec<Estimate>| {
        let x = |at: usize| numbers.as_ref().map_or(at as f64, |numbers| numbers[at]);
        series(label.to_owned(), values.into_iter().enumerate().map(|(at, value)| (x(at), value)).collect())
    };
    let mut data = along("data", curve.data.iter().map(|value| Estimate::of(value.as_slice())).collect());
    data.intervals.clear();
    let chart = Chart::new(&curve.name, &curve.across, &curve.measure);
    let chart =
        curve.models.iter().fold(chart, |chart, (name, runs)| chart.line(along(name, runs.clone()))).scatter(data);
    match numbers {
        Some(_) => chart.html(),
        None => chart.categories(curve.places.iter().map(ToString::to_string).collect()).html(),
    }
}
