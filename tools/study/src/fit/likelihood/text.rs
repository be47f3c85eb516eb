//! Findings as tables of text, for the terminal and the report alike.

use indexmap::IndexMap;

use super::effort::{deviation, mean};
use super::recovery::Recovery;
use super::results::{Findings, GroupFit, Interval, ModelFit};
use crate::Estimate;
use crate::format::{interval, number};
use crate::layout::{count, words_then_numbers};

/// The most groups that a caution names.
const MAX_NAMED: usize = 8;

/// A table with its title.
pub struct Section {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The headings, and then the rows.
    pub rows: Vec<Vec<String>>,
}

fn section(
    title: impl Into<String>,
    note: &str,
    headings: Vec<&str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Section {
    let rows = [headings.into_iter().map(str::to_owned).collect()].into_iter().chain(rows).collect();
    Section { title: title.into(), note: note.to_owned(), rows }
}

fn fixed(value: f64) -> String {
    format!("{value:.2}")
}

impl Interval {
    /// As the other studies' estimates are.
    pub fn as_estimate(&self) -> Estimate {
        Estimate { mean: self.estimate, low: Some(self.low), high: Some(self.high), n: 1 }
    }
}

impl ModelFit {
    fn by_group(&self) -> Section {
        let (is_fit, has_missing) = (!self.bounds.is_empty(), self.groups.iter().any(|group| group.missing > 0));
        let shown = [true, true, has_missing, true, true, is_fit, is_fit, self.held_out.is_some()];
        let pick = |cells: [String; 8]| cells.into_iter().zip(shown).filter(|it| it.1).map(|it| it.0);
        let row = |group: &GroupFit| {
            let figures = [group.log_likelihood, group.standard_error, group.aic, group.bic];
            let [likelihood, error, aic, bic] = figures.map(fixed);
            let held_out = group.held_out.map_or(String::new(), |it| fixed(it.log_likelihood));
            let own = [
                group.name.clone(),
                group.trials.to_string(),
                group.missing.to_string(),
                likelihood,
                error,
                aic,
                bic,
                held_out,
            ];
            let value = |(key, value): (&String, &Interval)| {
                interval(&value.as_estimate()) + if group.unidentified.contains(key) { "?" } else { "" }
            };
            pick(own).chain(group.values.iter().flatten().map(value)).collect()
        };
        let headings = ["group", "trials", "missing", "log likelihood", "error", "AIC", "BIC", "held out"];
        let headings: Vec<_> = pick(headings.map(str::to_owned)).chain(self.bounds.keys().cloned()).collect();
        let note =
            if is_fit { "Estimates have 95% intervals. A ? marks one that the data do not pin down." } else { "" };
        section(&self.model, note, headings.iter().map(String::as_str).collect(), self.groups.iter().map(row))
    }

    fn by_key(&self) -> Section {
        let row = |key: &String| {
            let values = || self.groups.iter().filter_map(|group| group.values.as_ref()?.get(key));
            let mut all: Vec<_> = values().filter_map(|value| value.estimate).collect();
            all.sort_by(f64::total_cmp);
            let median = all.get(all.len() / 2).map(|upper| (upper + all[(all.len() - 1) / 2]) / 2.0);
            let figures =
                [Some(mean(&all)), Some(deviation(&all)), median].map(|it| number(it.filter(|it| it.is_finite())));
            let unidentified = self.groups.iter().filter(|group| group.unidentified.contains(key)).count();
            let counts = [values().filter(|value| value.reaches_bound).count(), unidentified].map(|it| it.to_string());
            [key.clone()].into_iter().chain(figures).chain(counts).collect()
        };
        let headings = vec!["key", "mean", "SD", "median", "interval reaches a bound", "not pinned down"];
        section(
            format!("{} over {}", self.model, count(self.groups.len(), "group")),
            "",
            headings,
            self.bounds.keys().map(row),
        )
    }
}

impl Recovery {
    fn by_key(&self) -> Section {
        let row = |(key, found): (&String, &super::KeyRecovery)| {
            [key.clone()]
                .into_iter()
                .chain([found.correlation, found.bias, found.rmse, Some(found.coverage)].map(number))
                .collect()
        };
        let title = format!("{}: found against true for {} simulated people", self.model, self.people);
        let note = "Coverage is the share of 95% intervals that hold the true value.";
        section(title, note, vec!["key", "r", "bias", "RMSE", "coverage"], self.keys.iter().map(row))
    }
}

impl Findings {
    fn totals(&self) -> Section {
        let mut headings = vec!["model", "keys", "trials", "log likelihood", "error", "a trial", "AIC", "BIC"];
        headings.extend(self.own.held_out.map(|_| "held out, a trial"));
        headings.extend(self.own.wins.iter().flat_map(|_| ["best by AIC", "best by BIC"]));
        let row = |it: &ModelFit| {
            let mut row = vec![it.model.clone(), it.bounds.len().to_string(), it.trials.to_string()];
            row.extend([
                fixed(it.log_likelihood),
                fixed(it.standard_error),
                format!("{:.4}", it.per_trial),
                fixed(it.aic),
                fixed(it.bic),
            ]);
            row.extend(it.held_out.map(|it| format!("{:.4}", it.log_likelihood / it.trials as f64)));
            row.extend(
                it.wins
                    .iter()
                    .flat_map(|wins| [wins.aic, wins.bic].map(|it| ((it * 100.0).round() / 100.0).to_string())),
            );
            row
        };
        section("In all", "", headings, self.models().map(row))
    }

    fn confusion(&self, criterion: &str, shares: fn(&Recovery) -> &IndexMap<String, f64>) -> Section {
        let headings = ["simulated by"].into_iter().chain(self.models().map(|it| it.model.as_str())).collect();
        let row =
            |it: &Recovery| [it.model.clone()].into_iter().chain(shares(it).values().copied().map(fixed)).collect();
        section(
            format!("The share of people for whom each model is best by {criterion}"),
            "",
            headings,
            self.recovery.iter().map(row),
        )
    }

    /// The tables by kind, from the most detailed kind to the summary.
    pub fn sections(&self) -> Vec<Vec<Section>> {
        if self.recovery.is_empty() {
            let keys = self.models().filter(|it| it.groups.len() > 1 && !it.bounds.is_empty()).map(ModelFit::by_key);
            return vec![self.models().map(ModelFit::by_group).collect(), keys.collect(), vec![self.totals()]];
        }
        let mut sections: Vec<Vec<_>> =
            vec![self.recovery.iter().filter(|it| !it.keys.is_empty()).map(Recovery::by_key).collect()];
        if !self.rivals.is_empty() {
            sections
                .push(vec![self.confusion("AIC", |it| &it.best_by_aic), self.confusion("BIC", |it| &it.best_by_bic)]);
        }
        sections
    }

    /// Each different caution, with the groups that it is about.
    pub fn cautions(&self) -> Vec<String> {
        let mut all = IndexMap::<(&str, &str), Vec<&str>>::new();
        for (model, group) in self.models().flat_map(|model| model.groups.iter().map(move |group| (model, group))) {
            group.cautions.iter().for_each(|text| all.entry((&model.model, text)).or_default().push(&group.name));
        }
        let line = |((model, text), names): ((&str, &str), Vec<&str>)| {
            let more =
                if names.len() > MAX_NAMED { format!(" and {} more", names.len() - MAX_NAMED) } else { String::new() };
            let whom = format!(", for {}{more}", names[..names.len().min(MAX_NAMED)].join(", "));
            format!("In {model}{}: {text}.", if self.own.groups.len() > 1 { &whom } else { "" })
        };
        all.into_iter().map(line).collect()
    }

    /// All of it as text.
    pub fn text(&self) -> String {
        let table = |Section { title, note, rows }| {
            format!("{title}\n{}{note}", words_then_numbers(&rows, 1)).trim_end().to_owned() + "\n"
        };
        let cautions = Some(self.cautions().join("\n") + "\n").filter(|text| text.len() > 1);
        self.sections().into_iter().flatten().map(table).chain(cautions).collect::<Vec<_>>().join("\n")
    }
}
