//! Modules' figures, and tables of numbers shaded by size, as cards.

use maud::html;
use mindfield_scenario::figure::Figure;
use mindfield_study::Estimate;
use mindfield_study::format::{interval, number};

use crate::axis::Axis;
use crate::chart::Chart;
use crate::html::{Html, bare_table, card};

/// A value for each pair of two lists, shaded by size. Each axis is a name and its values; `cells` has a row for each
/// value of `y`. One that rests on fewer than `trials` says so.
pub(crate) fn heat(
    title: &str,
    x: (&str, &[String]),
    y: (&str, &[String]),
    cells: &[Vec<Estimate>],
    trials: usize,
) -> Html {
    let axis = Axis::over(cells.iter().flatten().filter_map(|cell| cell.mean), 20);
    let shade = |value: Option<f64>| value.map_or(0.0, |value| (4.0 + 56.0 * axis.share(value)).round());
    let body = html! {
        div.scroll tabindex="0" {
            table.heat {
                thead {
                    tr { td {} th colspan=(x.1.len().max(1)) { (x.0) } }
                    tr { th { (y.0) } @for name in x.1 { th scope="col" { (name) } } }
                }
                tbody {
                    @for (name, row) in y.1.iter().zip(cells) {
                        tr {
                            th scope="row" { (name) }
                            @for cell in row {
                                @let value = cell.mean.filter(|value| value.is_finite());
                                @let text = if value.is_some() { counted_interval(cell, trials) } else { number(None) };
                                @let (mean, ends) = text.split_once(' ').unwrap_or((&text, ""));
                                td style={ "--heat:" (shade(value)) "%" } { (mean) @if !ends.is_empty() { small { (ends) } } }
                            }
                        }
                    }
                }
            }
        }
    };
    card(width_for(x.1.len()), title, &body)
}

/// A mean with its interval and, if some trials gave no value, the number of those that did.
pub(crate) fn counted_interval(estimate: &Estimate, trials: usize) -> String {
    match estimate.n {
        0 if trials > 0 => "no value".to_owned(),
        n if n < trials => format!("{} n={n}", interval(estimate)),
        _ => interval(estimate),
    }
}

/// A table of many columns takes a whole line of a grid.
fn width_for(columns: usize) -> &'static str {
    if columns > 4 { "wide" } else { "" }
}

/// A module's figure, in a report whose conditions have these names. Curves that are named for them keep their colours.
pub(crate) fn figure(figure: &Figure, conditions: &[String]) -> Html {
    match figure {
        Figure::Curves { title, x, y, series } => {
            let by_condition = series.iter().all(|series| conditions.contains(&series.label));
            let chart = Chart::new(title, x, y).reserving(if by_condition { conditions } else { &[] });
            series.iter().cloned().fold(chart, Chart::line).html()
        }
        Figure::Table { title, columns, rows } => {
            let headings: Vec<_> = std::iter::once("").chain(columns.iter().map(String::as_str)).collect();
            let rows = rows.iter().map(|(label, cells)| {
                let cells = cells.iter().map(|cell| number(Some(*cell).filter(|cell| cell.is_finite())));
                std::iter::once(label.clone()).chain(cells).collect()
            });
            card(width_for(columns.len()), title, &bare_table(&headings, rows))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text_and_values_that_are_not_finite_are_left_out() {
        let name = "</table><b>";
        let names = [name.to_owned()];
        let table =
            Figure::Table { title: name.into(), columns: names.to_vec(), rows: vec![(name.into(), vec![f64::NAN])] };
        let shaded = heat(
            name,
            (name, &names),
            (name, &names),
            &[vec![Estimate { mean: Some(f64::NAN), ..Estimate::default() }]],
            0,
        );
        let page = Html::from_iter([figure(&table, &[]), shaded]).to_string();
        assert_eq!(page.matches("&lt;b&gt;").count(), 8);
        assert!(!page.contains("<b>") && !page.contains("NaN"), "{page}");
    }
}
