//! What a scenario's metrics mean, for the reports of comparisons and of sweeps.

use indexmap::IndexMap;
use maud::html;
use mindfield_scenario::Definition;

use crate::html::{Html, bare_table};

type Definitions = IndexMap<String, Definition>;

pub(crate) const NOTE: &str = "What is measured at the end of each trial.";

/// A metric's name, with its unit if that is one of time or length wherever it is defined.
pub(crate) fn with_unit<'a>(metric: &str, cases: impl Iterator<Item = &'a Definitions>) -> String {
    let mut units = cases.filter_map(|definitions| definitions.get(metric)).map(|it| it.unit);
    match units.next() {
        Some(unit @ ("seconds" | "metres")) if units.all(|other| other == unit) => format!("{metric} ({unit})"),
        _ => metric.to_owned(),
    }
}

/// A row for each meaning of each metric, which says where it applies if the named cases differ in it.
pub(crate) fn table<'a>(metrics: impl Iterator<Item = &'a str>, cases: &[(String, &Definitions)]) -> Html {
    let rows = metrics.flat_map(|name| {
        let mut meanings = IndexMap::<_, Vec<&str>>::new();
        for (case, definitions) in cases {
            let own = definitions.get(name).map(|it| (&it.meaning, it.unit));
            own.inspect(|own| meanings.entry(*own).or_default().push(case));
        }
        let is_shared = meanings.len() == 1;
        meanings.into_iter().map(move |((meaning, unit), users)| {
            let label = if is_shared { name.to_owned() } else { format!("{name} in {}", users.join(", ")) };
            vec![label, unit.to_owned(), meaning.clone()]
        })
    });
    let rows: Vec<_> = rows.collect();
    Html::of(html! { @if !rows.is_empty() { div.card.words { (bare_table(&["metric", "unit", "meaning"], rows)) } } })
}
