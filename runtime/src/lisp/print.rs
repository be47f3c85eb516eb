//! Values as text, the way that SBCL prints them.
//!
//! A value is first printed on one line, noting where its lists begin, part and end. If that line passes the right
//! margin, it is filled: broken between items, under the list's first item, or in a call under its first argument.
//!
//! Invariant: printing ends. Circular data is cut short with `...` or `#`. So is data that is too deep or too large
//! in a message, but where Lisp code prints it, that is an error.

use std::fmt::Write;

use indexmap::IndexMap;
use mindfield_grammar::CHARACTER_NAMES;
use num_rational::BigRational;
use rustc_hash::FxBuildHasher;

use super::builtin::{capitalize, upcase};
use super::call::with_stack;
use super::fault::limit;
use super::format::float_text;
use super::globals::{
    PRINT_BASE, PRINT_CASE, PRINT_LENGTH, PRINT_LEVEL, PRINT_PRETTY, PRINT_RADIX, PRINT_RIGHT_MARGIN, PRINTERS,
};
use super::names::{self, BACKQUOTE, COMMA, FUNCTION, QUOTE, SPLICE};
use super::object::{Function, Instance, Object};
use super::stream::column_after;
use crate::lisp::{Handle, Result, Session, Symbol, Value};

const MAX_LEVELS: usize = 1000;
/// The most text in one value that Lisp code prints, and in one that a message or a prompt shows.
const MAX_BYTES: usize = 128 << 20;
const MAX_SHOWN_BYTES: usize = 16 << 20;
const MAX_MARKS: usize = 16 << 20;
const MARGIN: usize = 80;

/// A point in the one-line text at which filling has a choice to make.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    /// Just after a list's opening.
    Open,
    /// At the space between two items.
    Gap,
    /// The same, where the line is broken whenever the list does not fit on one.
    Break,
    /// From here on the list's lines start in this column, or with a number that far in from its first item.
    Indent(Option<u8>),
    Close,
}

/// The marks before a list's second item, third item and later ones. The flag is whether a mark follows the space.
type Layout = [&'static [(Mark, bool)]; 3];

const GAP: (Mark, bool) = (Mark::Gap, false);
const BREAK: (Mark, bool) = (Mark::Break, false);
const ALIGN: (Mark, bool) = (Mark::Indent(None), true);
const DATA: Layout = [&[GAP]; 3];
const CALL: Layout = [&[GAP, ALIGN], &[GAP], &[GAP]];
const BRANCHES: Layout = [&[ALIGN], &[BREAK], &[BREAK]];
const STEPS: Layout = [&[BREAK]; 3];
const BLOCK: Layout = [&[(Mark::Indent(Some(3)), false), GAP], &[(Mark::Indent(Some(1)), false), BREAK], &[BREAK]];

struct Printer<'a> {
    s: &'a Session,
    escape: bool,
    text: String,
    marks: Vec<(usize, Mark)>,
    /// The lists and objects that are being printed, the outermost first.
    within: Vec<Value>,
    levels: usize,
    length: usize,
    most: usize,
    /// Whether a limit of ours has left something out.
    is_cut: bool,
    base: u32,
    shows_radix: bool,
    /// The instances met, each with the text that a `print-object` method gave for it.
    instances: IndexMap<Handle, Option<String>, FxBuildHasher>,
}

impl Session {
    /// A value as `princ` prints it, on one line.
    pub fn princ(&self, value: Value) -> String {
        self.printer(false).print(value).text
    }

    /// A value as `prin1` prints it, on one line.
    pub fn prin1(&self, value: Value) -> String {
        self.printer(true).print(value).text
    }

    /// The same, with its lists cut short after a few lines' worth.
    pub(crate) fn print_briefly(&self, value: Value) -> String {
        Printer { most: 400, ..self.printer(true) }.print(value).text
    }

    /// A value as Lisp code prints it, starting at a column: filled, and with the user's `print-object` methods.
    pub(crate) fn print_filled(&mut self, value: Value, escape: bool, column: usize) -> Result<String> {
        let Printer { mut text, mut marks, mut instances, .. } = self.lisp_printer(escape).print(value).whole()?;
        if !instances.is_empty() && self.lisp.globals[PRINTERS].value.is_true() {
            instances.keys().for_each(|&instance| self.lisp.protect(Value::Object(instance)));
            for (&instance, custom) in &mut instances {
                let given = self.call_library("%PRINTED-INSTANCE", &[Value::Object(instance), escape.into()])?;
                *custom = self.str(given).map(String::from);
            }
            Printer { text, marks, .. } = Printer { instances, ..self.lisp_printer(escape) }.print(value).whole()?;
        }
        let margin = self
            .need_index(self.lisp.globals[PRINT_RIGHT_MARGIN].value.filled().unwrap_or(MARGIN.into()))
            .unwrap_or(MARGIN);
        let fits = marks.is_empty() || column + text.len() <= margin || self.lisp.globals[PRINT_PRETTY].value.is_nil();
        Ok(if fits { text } else { fill(&text, &marks, column, margin) })
    }

    /// A form as `prin1` prints it under the usual settings, starting at a column.
    pub(crate) fn print_form(&self, form: Value, column: usize) -> String {
        let Printer { text, marks, .. } = self.printer(true).print(form);
        fill(&text, &marks, column, MARGIN)
    }

    fn lisp_printer(&self, escape: bool) -> Printer<'_> {
        let (base, shows_radix) = (self.base(PRINT_BASE), self.lisp.globals[PRINT_RADIX].value.is_true());
        Printer { most: MAX_BYTES, base, shows_radix, ..self.printer(escape) }
    }

    fn printer(&self, escape: bool) -> Printer<'_> {
        let setting = |cell| self.lisp.globals[cell].value.int().map_or(usize::MAX, |count| count as usize);
        let (levels, length) = (setting(PRINT_LEVEL).min(MAX_LEVELS), setting(PRINT_LENGTH));
        Printer {
            s: self,
            escape,
            text: String::new(),
            marks: vec![],
            within: vec![],
            levels,
            length,
            most: MAX_SHOWN_BYTES,
            is_cut: false,
            base: 10,
            shows_radix: false,
            instances: IndexMap::default(),
        }
    }
}

/// Breaks a line at each gap whose next item would pass the margin, or whose last item was itself broken.
fn fill(text: &str, marks: &[(usize, Mark)], mut column: usize, margin: usize) -> String {
    // An item ends with the space of the next gap in its own list or an outer one.
    let (mut ends, mut next_gaps) = (vec![0; marks.len()], vec![text.len()]);
    for (end, &(at, mark)) in ends.iter_mut().zip(marks).rev() {
        if mark == Mark::Open {
            next_gaps.pop();
        }
        *end = next_gaps.last().copied().unwrap_or_default();
        match (mark, next_gaps.last_mut()) {
            (Mark::Close, _) => next_gaps.push(*end),
            (Mark::Gap | Mark::Break, Some(next)) => *next = at + 1,
            _ => {}
        }
    }
    let (mut filled, mut copied, mut line) = (String::new(), 0, 0);
    // For each open list: its first column, its indentation, the line on which its current item began, and whether it fits.
    let mut lists: Vec<(usize, usize, usize, bool)> = vec![];
    for (&(at, mark), end) in marks.iter().zip(ends) {
        filled.push_str(&text[copied..at]);
        (column, copied) = (column_after(column, &text[copied..at]), at);
        let fits = column + text[at..end].chars().take(margin.saturating_add(1)).count() <= margin;
        match (mark, lists.last_mut()) {
            (Mark::Open, _) => lists.push((column, column, line, fits)),
            (Mark::Indent(by), Some((first, indent, ..))) => *indent = by.map_or(column, |by| *first + usize::from(by)),
            (Mark::Gap | Mark::Break, Some((_, indent, began, is_whole))) => {
                let stays = if mark == Mark::Gap { *began == line && fits } else { *is_whole };
                if !stays && filled.len() < MAX_BYTES {
                    filled.push('\n');
                    filled.extend(std::iter::repeat_n(' ', *indent));
                    (column, copied, line) = (*indent, at + 1, line + 1);
                }
                *began = line;
            }
            _ => drop(lists.pop()),
        }
    }
    filled + &text[copied..]
}

impl Printer<'_> {
    fn print(mut self, value: Value) -> Self {
        self.value(value);
        self
    }

    fn whole(self) -> Result<Self> {
        if !self.is_cut {
            return Ok(self);
        }
        let (bytes, items) = (MAX_BYTES >> 20, MAX_MARKS / 1_000_000);
        let message =
            format!("a value to print has more than {MAX_LEVELS} levels, {items} million parts or {bytes} MiB");
        Err(limit("lisp::print", message, "print its items one by one, or bind `*print-length*` and `*print-level*`"))
    }

    /// Prints an integer or a ratio as `*print-base*` and `*print-radix*` say.
    fn in_base(&mut self, number: &BigRational) {
        match self.base {
            _ if !self.shows_radix => {}
            10 if number.is_integer() => return self.add(format_args!("{number}.")),
            2 => self.add("#b"),
            8 => self.add("#o"),
            16 => self.add("#x"),
            base => self.add(format_args!("#{base}r")),
        }
        self.add(number.numer().to_str_radix(self.base).to_uppercase());
        if !number.is_integer() {
            self.add(format_args!("/{}", number.denom().to_str_radix(self.base).to_uppercase()));
        }
    }

    fn add(&mut self, text: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{text}");
    }

    fn value(&mut self, value: Value) {
        if (self.base != 10 || self.shows_radix)
            && !matches!(value, Value::Float(_) | Value::Double(_))
            && self.s.real(value).is_some()
            && let Ok(number) = self.s.exact_value(value)
        {
            return self.in_base(&number);
        }
        match value {
            Value::Nil => self.name("NIL"),
            Value::Symbol(symbol) => self.symbol(symbol),
            Value::Int(number) => self.add(number),
            Value::Float(_) | Value::Double(_) => self.add(float_text(value, self.s.doubles_by_default())),
            Value::Ratio(ratio) => self.add(format_args!("{}/{}", ratio.get().0, ratio.get().1)),
            Value::Char(character) if !self.escape => self.text.push(character.get()),
            Value::Char(character) => {
                let character = character.get();
                match CHARACTER_NAMES.iter().find(|&&(_, named)| named == character && named != ' ') {
                    Some((name, _)) => self.add(format_args!("#\\{name}")),
                    None => self.add(format_args!("#\\{character}")),
                }
            }
            Value::Text(text) => self.string(self.s.symbols.str(text)),
            Value::Cons(_) | Value::Object(_) => match self.s.lisp.object(value) {
                Object::String(string) => self.string(&string.text),
                Object::Rational(number) => self.add(number),
                _ if self.within.len() >= self.levels || self.within.contains(&value) => {
                    self.is_cut |= self.within.len() >= MAX_LEVELS;
                    self.text.push('#');
                }
                _ => {
                    self.within.push(value);
                    with_stack(|| if let Value::Cons(_) = value { self.list(value) } else { self.object(value) });
                    self.within.pop();
                }
            },
        }
    }

    fn string(&mut self, text: &str) {
        if self.escape { self.quoted(text, '"') } else { self.text.push_str(text) }
    }

    fn quoted(&mut self, text: &str, quote: char) {
        self.text.push(quote);
        for character in text.chars() {
            self.text.extend((character == quote || character == '\\').then_some('\\'));
            self.text.push(character);
        }
        self.text.push(quote);
    }

    fn symbol(&mut self, symbol: Symbol) {
        let text = self.s.symbols.name(symbol);
        let (prefix, name) = names::split(&text);
        if self.escape {
            self.text.push_str(prefix);
            let odd = |c: char| upcase(c) != c || c.is_whitespace() || "()\"'`,;|\\:".contains(c);
            if name.contains(odd)
                || name.starts_with('#')
                || name.bytes().all(|byte| byte == b'.')
                || super::read::looks_numeric(name)
            {
                return self.quoted(name, '|');
            }
        }
        self.name(name);
    }

    fn name(&mut self, name: &str) {
        match self.s.lisp.globals[PRINT_CASE].value.symbol() {
            Some(case) if case == const { Symbol::of(":DOWNCASE") } => self.add(name.to_lowercase()),
            Some(case) if case == const { Symbol::of(":CAPITALIZE") } => self.add(capitalize(name)),
            _ => self.text.push_str(name),
        }
    }

    /// Prints items between parentheses.
    fn group<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        self.laid_out(DATA, items, print);
    }

    /// A list that begins with the name of an operator is laid out as code.
    fn layout(&self, head: Value) -> Layout {
        let is_among = |names: &[&str]| names.iter().any(|name| head.is(Symbol::of(name)));
        match head.symbol() {
            Some(name) if self.s.lisp.globals.function_of(name).is_nil() => DATA,
            None => DATA,
            _ if is_among(&["IF"]) => BRANCHES,
            _ if is_among(&["PROGN"]) => STEPS,
            _ if is_among(&["WHEN", "UNLESS", "BLOCK", "PROG1"]) => BLOCK,
            _ => CALL,
        }
    }

    fn laid_out<T>(&mut self, layout: Layout, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        self.text.push('(');
        self.marks.push((self.text.len(), Mark::Open));
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                let marks = layout[(index - 1).min(2)].iter();
                self.marks.extend(marks.map(|&(mark, follows)| (self.text.len() + usize::from(follows), mark)));
                self.text.push(' ');
            }
            let is_full = self.text.len() > self.most || self.marks.len() > MAX_MARKS;
            self.is_cut |= is_full;
            if index >= self.length || is_full {
                self.text.push_str("...");
                break;
            }
            print(self, item);
        }
        self.marks.push((self.text.len(), Mark::Close));
        self.text.push(')');
    }

    fn list(&mut self, list: Value) {
        let lisp = &self.s.lisp;
        let prefix = match lisp.first(list).symbol() {
            Some(QUOTE) => "'",
            Some(FUNCTION) => "#'",
            Some(BACKQUOTE) => "`",
            Some(COMMA) => ",",
            Some(SPLICE) => ",@",
            _ => "",
        };
        if let Some((quoted, Value::Nil)) = lisp.uncons(lisp.rest(list)).filter(|_| !prefix.is_empty()) {
            self.text.push_str(prefix);
            return self.value(quoted);
        }
        let mut cells = lisp.cells(list);
        // Each item, and then any tail that is not `nil`.
        let items = std::iter::from_fn(|| {
            cells.next().map(|(_, item)| Ok(item)).or_else(|| std::mem::take(&mut cells.rest).filled().map(Err))
        });
        self.laid_out(self.layout(lisp.first(list)), items, |printer, item| match item {
            Ok(item) => printer.value(item),
            Err(Value::Cons(_)) => printer.text.push_str("..."),
            Err(tail) => {
                printer.text.push_str(". ");
                printer.value(tail);
            }
        });
    }

    fn rows(&mut self, items: &[Value], shape: &[usize]) {
        let Some((&count, inner)) = shape.split_first() else { return self.value(items[0]) };
        let size = items.len() / count.max(1);
        self.group(0..count, |printer, row| printer.rows(&items[row * size..][..size], inner));
    }

    fn object(&mut self, value: Value) {
        match self.s.lisp.object(value) {
            Object::Complex(parts) => {
                self.text.push_str("#C");
                self.group(**parts, Self::value);
            }
            Object::Array(array) => {
                self.add(array.shape.as_ref().map_or_else(|| "#".to_owned(), |shape| format!("#{}A", shape.len())));
                self.rows(array.active(), array.shape.as_deref().unwrap_or(&[array.active().len()]));
            }
            Object::Table(table) => {
                self.add(format_args!("#<HASH-TABLE :TEST {} :COUNT {}>", table.test.name(), table.count()));
            }
            Object::Function(function) => {
                let name = match function {
                    Function::Operator(operator) => operator.name.into(),
                    Function::Library(entry) => entry.name.into(),
                    Function::Command(command) => command.name.into(),
                    Function::Closure(closure) => self.s.symbols.name(self.s.lisp.codes.get(closure.code).name),
                    Function::Generic(generic) => self.s.symbol_name(generic.name).unwrap_or_default(),
                    _ => "LAMBDA".into(),
                };
                self.add(format_args!("#<FUNCTION {}>", name.to_uppercase()));
            }
            Object::Class(class) => self.add(format_args!("#<CLASS {}>", self.s.symbols.name(class.name))),
            Object::Instance(instance) => self.instance(value, instance),
            Object::Pathname(pathname) => {
                self.text.push_str(if self.escape { "#P" } else { "" });
                self.string(&pathname.to_string());
            }
            Object::Stream(_) => self.text.push_str("#<STREAM>"),
            Object::RandomState(_) => self.text.push_str("#<RANDOM-STATE>"),
            _ => self.text.push_str("#<OBJECT>"),
        }
    }

    fn instance(&mut self, value: Value, instance: &Instance) {
        if self.s.lisp.globals[PRINTERS].value.is_true()
            && let Value::Object(handle) = value
            && let Some(custom) = self.instances.entry(handle).or_default()
        {
            return self.text.push_str(custom);
        }
        let Object::Class(class) = self.s.lisp.object(instance.class) else { return };
        if !class.is_structure {
            return self.add(format_args!("#<{}>", self.s.symbols.name(class.name)));
        }
        self.text.push_str("#S");
        let slots = class.slots.iter().zip(&instance.slots).map(|(&name, &value)| (name, Some(value)));
        self.group([(class.name, None)].into_iter().chain(slots), |printer, (name, value)| {
            printer.text.extend(value.map(|_| ':'));
            printer.symbol(name);
            if let Some(value) = value {
                printer.text.push(' ');
                printer.value(value);
            }
        });
    }
}
