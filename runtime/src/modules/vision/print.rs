//! The visicon as a table, in ACT-R's layout.

use std::fmt::Write;

use super::feature::Feature;
use super::visicon::Mark;
use super::{Vision, chunks, state};
use crate::lisp::{Session, Symbol};

/// The slots that get a column: those that most features fill come first, and then the last to be met.
fn columns(features: &[&Feature]) -> Vec<Symbol> {
    let mut counts: Vec<(Symbol, usize)> = Vec::new();
    for feature in features {
        for (slot, _) in feature.slots(|it| it.seen).filter(|(slot, _)| !feature.axes.contains(slot)) {
            match counts.iter_mut().find(|(known, _)| *known == slot) {
                Some((_, count)) => *count += 1,
                None => counts.push((slot, 1)),
            }
        }
    }
    counts.sort_by_key(|&(_, count)| count);
    counts.into_iter().rev().map(|(slot, _)| slot).collect()
}

fn widest<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(crate::core::trace::MAX_WIDTH)
}

/// The table, with a line for each feature from left to right.
pub(super) fn table(session: &mut Session) -> String {
    let now = session.now();
    state(session).visicon.expire_finsts(now);
    // The reader may go on to use the names in the table.
    for at in 0..session.module::<Vision>().visicon.features.len() {
        chunks::location(session, at);
    }
    let visicon = &session.module::<Vision>().visicon;
    let mut features: Vec<_> = visicon.shown().collect();
    features.sort_by(|a, b| a.compare(b));
    let (slots, cell) =
        (columns(&features), |feature: &Feature, slot| feature.get(slot).filled().map(|it| session.prin1(it)));
    let places: Vec<_> = features.iter().map(|it| it.axes.map(|axis| cell(it, axis).unwrap_or_default())).collect();
    let [x_width, y_width, z_width] = [0, 1, 2].map(|axis| widest(places.iter().map(|place| &place[axis])));

    let heading = ["Name", "Att", "Loc"].map(str::to_owned).into_iter();
    let mut rows = vec![heading.chain(slots.iter().map(|&slot| session.symbols.name(slot).into_owned())).collect()];
    for (feature, [x, y, z]) in features.iter().zip(&places) {
        let mark = match visicon.mark_of(feature, now) {
            Mark::New => "NEW",
            Mark::Unattended => "NIL",
            Mark::Attended => "T",
        };
        let place = format!("({x:>x_width$} {y:>y_width$} {z:>z_width$})");
        let start = [session.princ(feature.location_name.into()), mark.to_owned(), place].into_iter();
        rows.push(start.chain(slots.iter().map(|&slot| cell(feature, slot).unwrap_or_default())).collect::<Vec<_>>());
    }
    let mut widths: Vec<_> = (0..rows[0].len()).map(|column| widest(rows.iter().map(|row| &row[column]))).collect();
    widths[2] = x_width + y_width + z_width + "(  )".len();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

    let mut text = String::new();
    for row in rows {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        let _ = writeln!(text, "{}", cells.join("  ").trim_end());
    }
    text
}
