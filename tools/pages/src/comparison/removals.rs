//! What taking productions out did, with the trials that show it.

use maud::{Markup, html};
use mindfield_study::format::{interval, number};
use mindfield_study::{Comparison, Effect};

use super::rows::{self, Row};
use crate::html::{Html, grid};
use crate::palette::Colour;

/// How to see one trial of a condition or a twin again.
#[derive(Clone, Debug)]
pub struct TrialLink {
    /// The condition's name, or the twin's.
    pub condition: String,
    /// The trial, counted from 1.
    pub trial: usize,
    /// The command that plays it.
    pub command: String,
    /// The address of its replay from the report, if one was written.
    pub replay: Option<String>,
}

/// A difference that the report gives a trial for.
pub struct Example<'a> {
    /// The removal and what it changed.
    pub effect: &'a Effect,
    /// The metric that differs.
    pub metric: &'a str,
    /// The trial, counted from 1.
    pub trial: usize,
}

/// The differences that the report gives a trial for, the most telling first: each removal's in the comparison's own
/// metric, and outside an ablation every other one whose interval leaves out zero.
pub fn examples(comparison: &Comparison) -> impl Iterator<Item = Example<'_>> {
    let ranked = comparison.ablation.iter().flat_map(|ablation| &ablation.effects);
    comparison.without.iter().chain(ranked).flat_map(move |effect| {
        let is_clear = move |metric: &str| !effect.removal.ablated && effect.metrics[metric].excludes_zero();
        let wanted =
            effect.examples.iter().filter(move |(metric, _)| **metric == comparison.metric || is_clear(metric));
        wanted.map(move |(metric, trial)| Example { effect, metric, trial: *trial })
    })
}

/// What each `--without` took out, and the trials that show what that did.
pub(super) fn without(comparison: &Comparison, links: &[TrialLink]) -> Html {
    let cards = comparison.without.iter().map(|effect| {
        let Effect { removal, .. } = effect;
        let shown: Vec<_> = examples(comparison).filter(|it| std::ptr::eq(it.effect, effect)).collect();
        Html::of(html! {
            figure.card {
                figcaption { (removal.twin) }
                @if removal.productions.is_empty() {
                    p { "This condition has none of those productions, so its twin is the same." }
                } @else {
                    p { "Takes out " (removal.productions.join(", ")) "." }
                }
                @if !removal.productions.is_empty() && !effect.metrics.values().any(|it| it.excludes_zero()) {
                    p.note { "No metric changed clearly: every interval under Paired differences holds zero." }
                }
                @if !shown.is_empty() { (trials(&shown, links, "metric", |example| example.metric.to_owned())) }
            }
        })
    });
    cards.collect()
}

/// For each condition, the ranked effects, the productions that never fired, and the trials that show each effect.
pub(super) fn ablation(comparison: &Comparison, links: &[TrialLink], count: usize) -> Html {
    let Some(ablation) = &comparison.ablation else { return Html::default() };
    let parts = ablation.never_fired.iter().flat_map(|(condition, idle)| {
        let is_own = |effect: &Effect| effect.removal.ablated && effect.removal.condition == *condition;
        let colour = Colour(comparison.conditions.iter().position(|it| it.name == *condition).unwrap_or_default());
        let ranked = ablation.effects.iter().filter(|effect| is_own(effect)).map(|effect| {
            let value = effect.metrics.get(&ablation.metric).copied().unwrap_or_default();
            Row { label: effect.removal.label(), colour, is_clear: Some(value.excludes_zero()), value }
        });
        let ranking =
            rows::intervals(&format!("{condition}: change in {}", ablation.metric), &Vec::from_iter(ranked), count);
        let idle = html! {
            figure.card {
                figcaption { (condition) ": never fired" }
                @if idle.is_empty() { p { "Every production fired." } }
                ul.names { @for name in idle { li { (name) } } }
            }
        };
        let shown: Vec<_> = examples(comparison).filter(|example| is_own(example.effect)).collect();
        let label =
            |it: &Example| format!("{}, {} firings a trial", it.effect.removal.label(), number(it.effect.firings));
        let shown = html! { @if !shown.is_empty() { div.card { (trials(&shown, links, "without", label)) } } };
        [grid([ranking, Html::of(idle)]), Html::of(shown)]
    });
    parts.collect()
}

fn trials(examples: &[Example], links: &[TrialLink], heading: &str, label: impl Fn(&Example) -> String) -> Markup {
    let find = |condition: &str, trial| links.iter().find(|link| link.condition == condition && link.trial == trial);
    html! {
        div.scroll tabindex="0" {
            table.trials {
                thead { tr { @for name in [heading, "change", "a trial that shows it"] { th scope="col" { (name) } } } }
                tbody {
                    @for example in examples {
                        @let removal = &example.effect.removal;
                        @let pair = [("with", &removal.condition), ("without", &removal.twin)];
                        @let pair = pair.map(|(word, name)| Some((word, find(name, example.trial)?)));
                        tr {
                            th scope="row" { (label(example)) }
                            td { (interval(&example.effect.metrics[example.metric])) }
                            td {
                                "trial " (example.trial)
                                @for (word, link) in pair.iter().flatten() {
                                    @if let Some(page) = &link.replay { " · " a href=(page) { (word) } }
                                }
                                details {
                                    summary { "commands" }
                                    @for (_, link) in pair.iter().flatten() { pre.command { code { (link.command) } } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
