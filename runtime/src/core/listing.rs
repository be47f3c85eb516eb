//! The arguments that `spp` and `sdp` have in common: whose parameters, and which to read or to set.

use crate::lisp::{Place, Session, Symbol, Value};

/// An argument, with where it was written.
pub(super) type Item = (Value, Option<Place>);

/// Some productions or chunks, and what to do with each.
pub(super) struct Listing {
    /// Their names; `None` for all that there are.
    pub names: Option<Vec<Item>>,
    /// Parameters to read, or parameters and values in turn.
    pub parameters: Vec<Item>,
}

impl Listing {
    /// Whether the parameters come with values.
    pub fn sets(&self) -> bool {
        self.parameters.len() > 1 && !is_keyword(self.parameters.get(1))
    }
}

fn is_keyword(item: Option<&Item>) -> bool {
    item.and_then(|(value, _)| value.symbol()).is_some_and(Symbol::is_keyword)
}

/// Reads `[NAME | (NAME ...)] PARAMETER ...`, or several lists of that form.
pub(super) fn listings(session: &Session, arguments: Value) -> Vec<Listing> {
    let listed = |item: Item| match item.0 {
        Value::Cons(_) => session.lisp.placed_items(item.0).collect(),
        _ => vec![item],
    };
    let listing = |mut parameters: Vec<Item>| {
        let has_names = !parameters.is_empty() && !is_keyword(parameters.first());
        Listing { names: has_names.then(|| listed(parameters.remove(0))), parameters }
    };
    let items: Vec<Item> = session.lisp.placed_items(arguments).collect();
    let only_names = matches!(items[..], [only @ (Value::Cons(_), _)] if !is_keyword(listed(only).get(1)));
    match items.is_empty() || is_keyword(items.first()) || is_keyword(items.get(1)) || only_names {
        true => vec![listing(items)],
        false => items.into_iter().map(listed).map(listing).collect(),
    }
}
