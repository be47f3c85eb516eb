//! Building forms from text, for the macros that are written in Rust.
//!
//! In a template, `$0` stands for the first of the values, `@0` for the items of that list, and `'` quotes.

use super::names::QUOTE;
use crate::lisp::{Session, Value};

impl Session {
    /// The form that a template describes.
    pub(super) fn form(&mut self, template: &'static str, values: &[Value]) -> Value {
        self.template_items(&mut { template }, values, 1).pop().unwrap_or_default()
    }

    /// Consumes up to `most` items, or to the end of the list that is open.
    fn template_items(&mut self, text: &mut &str, values: &[Value], most: usize) -> Vec<Value> {
        let mut items = vec![];
        while items.len() < most {
            *text = text.trim_start();
            let word;
            (word, *text) = text.split_at(text.find([' ', '\n', '(', ')', '\'']).map_or(text.len(), |end| end.max(1)));
            match word.as_bytes() {
                [] | [b')'] => break,
                [b'('] => {
                    let inner = self.template_items(text, values, usize::MAX);
                    items.push(self.lisp.list(inner));
                }
                [b'\''] => {
                    let quoted = self.template_items(text, values, 1);
                    items.push(self.lisp.list([QUOTE.into()].into_iter().chain(quoted)));
                }
                [b'$', digit] => items.push(values[usize::from(digit - b'0')]),
                [b'@', digit] => items.extend(self.lisp.items(values[usize::from(digit - b'0')])),
                _ => {
                    items.push(word.parse().map_or_else(|_| self.symbol_named(&word.to_ascii_uppercase()), Value::Int))
                }
            }
        }
        items
    }

    /// A new list of these values.
    pub(super) fn list_of(&mut self, items: &[Value]) -> Value {
        self.lisp.list_onto(items, Value::Nil)
    }
}
