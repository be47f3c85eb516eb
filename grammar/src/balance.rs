//! Finding which form an unbalanced parenthesis belongs to.
//!
//! Counting says only that the outermost form never closed, or that the last `)` was one too many. The layout
//! says more. A line that starts no further right than the form around it was probably not meant to be inside
//! that form, and a line indented past a form that has just closed probably was. Each such line suggests a
//! repair; the one that leaves the fewest such lines is reported, applied, and the search runs again.

use crate::diagnostic::MAX_FAULTS;
use crate::token::{Kind, Token};
use crate::{Diagnostic, Source, Span};

/// How many tokens may be visited in trying out repairs, which keeps the search linear.
const BUDGET: usize = 20_000_000;
const TAB: u32 = 8;
const PARTS_OF_MODELS: &str =
    "p p* add-dm chunk-type define-chunks goal-focus set-base-levels set-similarities sgp spp";

#[derive(Clone, Copy)]
struct Item {
    token: Token,
    column: u32,
    starts_line: bool,
    /// A model's body is often not indented, so its layout says nothing.
    opens_model: bool,
    /// Whether it opens a form that belongs in a model.
    opens_part: bool,
    /// The `==>` of a production is often set flush with its parenthesis.
    is_arrow: bool,
}

/// A suggested repair, by index.
#[derive(Clone, Copy, PartialEq)]
enum Repair {
    /// Close the list `open` before the item `before`.
    Insert { open: usize, before: usize },
    /// Delete the `)` that closes `open`.
    Delete { open: usize, close: usize },
    /// Open a list before the item `before`.
    Open { before: usize },
}

#[derive(Default)]
struct Survey {
    repairs: Vec<Repair>,
    oddities: usize,
    unclosed: Vec<usize>,
    surplus: Vec<usize>,
}

/// What to do to a text about one parenthesis.
pub(crate) enum Edit {
    Delete(Span),
    CloseAfter(Span),
}

/// A fault for each parenthesis that is missing or left over.
pub(crate) fn faults(source: &Source, tokens: &[Token]) -> Vec<Diagnostic> {
    repairs(source, tokens, |items, repair| describe(source, items, repair))
}

/// The edits that those faults suggest.
pub(crate) fn edits(source: &Source, tokens: &[Token]) -> Vec<Edit> {
    repairs(source, tokens, |items, repair| match repair {
        Repair::Delete { close, .. } => Edit::Delete(items[close].token.span),
        Repair::Insert { before, .. } => Edit::CloseAfter(items[before - 1].token.span),
        Repair::Open { before } => {
            let mut depth = 1;
            let last = items[before..].iter().find(|item| {
                depth += i32::from(item.token.kind == Kind::Open) - i32::from(item.token.kind == Kind::Close);
                depth == 0
            });
            Edit::Delete(Span {
                start: items[before].token.span.start,
                end: last.unwrap_or(&items[before]).token.span.end,
            })
        }
    })
}

fn repairs<T>(source: &Source, tokens: &[Token], note: impl Fn(&[Item], Repair) -> T) -> Vec<T> {
    let mut items = lay_out(source.text(), tokens);
    let mut faults = vec![];
    let mut trials = BUDGET / items.len().max(1);
    while faults.len() < MAX_FAULTS {
        let now = survey(&items, None);
        let plain = match (now.surplus.first(), now.unclosed.last()) {
            (Some(&close), _) => Repair::Delete { open: close, close },
            (None, Some(&open)) => Repair::Insert { open, before: items.len() },
            (None, None) => break,
        };
        let relevant = now.repairs.iter().copied().filter(|repair| match (*repair, plain) {
            (Repair::Delete { close, .. }, Repair::Delete { close: surplus, .. }) => close < surplus,
            (Repair::Open { before }, Repair::Delete { close: surplus, .. }) => before < surplus,
            (Repair::Insert { open, .. }, Repair::Insert { .. }) => open >= now.unclosed[0],
            _ => false,
        });
        let candidates: Vec<_> = relevant.take(trials / 2).chain([plain]).collect();
        trials = trials.saturating_sub(candidates.len());
        let cost = |repair: &Repair| {
            let after = survey(&items, Some(*repair));
            (after.unclosed.len() + after.surplus.len(), after.oddities)
        };
        let best = candidates.into_iter().min_by_key(cost).unwrap_or(plain);
        faults.push(note(&items, best));
        match best {
            Repair::Delete { close, .. } => drop(items.remove(close)),
            Repair::Insert { before, .. } => {
                let token = Token { kind: Kind::Close, ..items[before - 1].token };
                items.insert(
                    before,
                    Item {
                        token,
                        column: 0,
                        starts_line: false,
                        opens_model: false,
                        opens_part: false,
                        is_arrow: false,
                    },
                );
            }
            Repair::Open { before } => {
                let first = items[before];
                items[before].starts_line = false;
                items.insert(before, Item { token: Token { kind: Kind::Open, ..first.token }, ..first });
            }
        }
        if trials == 0 {
            break;
        }
    }
    faults
}

fn lay_out(text: &str, tokens: &[Token]) -> Vec<Item> {
    let (mut at, mut column, mut previous_end) = (0, 0, 0);
    let item = |(index, &token): (usize, &Token)| {
        let start = token.span.start as usize;
        for character in text[at..start].chars() {
            column = match character {
                '\n' => 0,
                '\t' => (column / TAB + 1) * TAB,
                _ => column + 1,
            };
        }
        let starts_line = index == 0 || text[previous_end..start].contains('\n');
        (at, previous_end) = (start, token.span.end as usize);
        let opens = |name: &str| tokens.get(index + 1).is_some_and(|head| head.text(text).eq_ignore_ascii_case(name));
        let (opens_model, opens_part) = (opens("define-model"), PARTS_OF_MODELS.split(' ').any(opens));
        Item { token, column, starts_line, opens_model, opens_part, is_arrow: token.text(text) == "==>" }
    };
    tokens.iter().enumerate().map(item).collect()
}

/// Matches the parentheses as they would be after a repair, and notes each line that is oddly placed.
fn survey(items: &[Item], repair: Option<Repair>) -> Survey {
    let mut found = Survey::default();
    // Each open list, and whether a repair has been suggested for it.
    let mut lists: Vec<(usize, bool)> = vec![];
    let mut just_closed = None;
    for (index, item) in items.iter().enumerate() {
        match repair {
            Some(Repair::Insert { before, .. }) if before == index => drop(lists.pop()),
            Some(Repair::Delete { close, .. }) if close == index => continue,
            Some(Repair::Open { before }) if before == index => {
                lists.push((index, false));
                just_closed = None;
                continue;
            }
            _ => {}
        }
        if item.token.kind == Kind::Close {
            match lists.pop() {
                Some((open, _)) => just_closed = Some((open, index)),
                None => found.surplus.push(index),
            }
            continue;
        }
        if item.starts_line && !item.is_arrow {
            // A word that stands where the forms above it have their parentheses.
            let is_sibling =
                |&(open, _): &(usize, usize)| items[open].starts_line && item.column <= items[open].column + 1;
            let is_last = items.get(index + 1).is_some_and(|next| next.token.kind == Kind::Close);
            if item.token.kind == Kind::Atom && !is_last && just_closed.as_ref().is_some_and(is_sibling) {
                found.repairs.push(Repair::Open { before: index });
                found.oddities += 1;
            }
            if let Some((open, suggested)) = lists.last_mut().filter(|(open, _)| item.column <= items[*open].column) {
                found.oddities += usize::from(!items[*open].opens_model);
                let flush = items[*open].opens_model && is_flush(items, *open);
                if !flush && !std::mem::replace(suggested, true) {
                    found.repairs.push(Repair::Insert { open: *open, before: index });
                }
            }
            let indented = just_closed.filter(|&(open, _): &(usize, usize)| {
                item.column > items[open].column || items[open].opens_model && item.opens_part
            });
            found.repairs.extend(indented.map(|(open, close)| Repair::Delete { open, close }));
            let adrift = lists.is_empty() && (item.column > 0 || item.token.kind == Kind::Atom);
            found.oddities += usize::from(indented.is_some()) + usize::from(adrift);
        }
        just_closed = None;
        if item.token.kind == Kind::Open {
            lists.push((index, false));
        }
    }
    if matches!(repair, Some(Repair::Insert { before, .. }) if before == items.len()) {
        lists.pop();
    }
    found.unclosed = lists.into_iter().map(|(open, _)| open).collect();
    found
}

/// Whether the first line of a list's body is not indented.
fn is_flush(items: &[Item], open: usize) -> bool {
    items[open + 1..].iter().take(8).find(|item| item.starts_line).is_some_and(|item| item.column <= items[open].column)
}

fn describe(source: &Source, items: &[Item], repair: Repair) -> Diagnostic {
    let name = |open: usize| {
        let words =
            items[open + 1..].iter().take(2).take_while(|item| item.token.kind == Kind::Atom && !item.starts_line);
        let end = words.last().unwrap_or(&items[open]).token.span.end as usize;
        let span = items[open].token.span.start as usize..end;
        (source.text()[span.clone()].chars().take(60).collect::<String>(), span)
    };
    match repair {
        Repair::Insert { open, before } => {
            let (name, span) = name(open);
            let last = items[before - 1].token.span;
            let line = source.line_and_column(last.end).0;
            Diagnostic::error("read::unclosed", format!("`{name} ...` lacks a closing parenthesis"))
                .at(source, span, "this form is never closed")
                .at(source, last, "by its indentation, it ends after this")
                .with_help(format!("add a `)`, probably at the end of line {line}"))
        }
        Repair::Open { before } => {
            let word: String = items[before].token.text(source.text()).chars().take(60).collect();
            Diagnostic::error("read::unopened", format!("`{word} ...)` lacks an opening parenthesis"))
                .at(source, items[before].token.span, "")
                .with_help("add a `(` before it")
        }
        Repair::Delete { open, close } if open == close => {
            Diagnostic::error("read::surplus", "this `)` closes nothing")
                .at(source, items[close].token.span, "")
                .with_help("delete it, or add the `(` that it was meant to match")
        }
        Repair::Delete { open, close } => {
            Diagnostic::error("read::surplus", format!("`{} ...` is closed too early", name(open).0))
                .at(source, items[close].token.span, "the indentation goes on after this `)`")
                .with_help("delete one `)` here, or add the `(` that it was meant to match")
        }
    }
}
