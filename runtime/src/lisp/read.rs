//! Tokens as Lisp data. Each list cell remembers where its item was written.

use mindfield_grammar::{Diagnostic, Kind, Source, Span, Token, character, string_contents};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Num, Zero};
use rustc_hash::FxHashMap;

use super::globals::{Cell, FEATURES, FLOAT_FORMAT, READ_BASE, READ_EVAL};
use super::names::{BACKQUOTE, COMMA, FUNCTION, QUOTE, SPLICE};
use super::object::{Array, Object};
use super::path::Pathname;
use super::stream::Stream;
use super::{Place, call::with_stack};
use crate::lisp::{Error, Result, Session, Symbol, Value, arg};
use crate::support::Shared;

/// The variable whose value is `(:readtable CHANGES)`.
pub(super) const READTABLE: &str = "*READTABLE*";
const MAX_DIGITS: usize = 100_000;
/// How much of a feature expression is looked at; `#.` can make one that is circular.
const MAX_FEATURE_PARTS: usize = 10_000;

/// A position in the tokens of well-formed syntax.
pub(super) struct Reader<'a> {
    source: &'a Source,
    /// The source's number, unless its places are not to be kept.
    number: Option<u32>,
    tokens: &'a [Token],
    end: u32,
    /// The data that `#1=` has labelled.
    labels: FxHashMap<String, Value>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, number: Option<u32>, tokens: &'a [Token]) -> Self {
        Self { source, number, tokens, end: 0, labels: FxHashMap::default() }
    }

    pub fn tokens_left(&self) -> usize {
        self.tokens.len()
    }

    fn take(&mut self) -> Option<Token> {
        let token = *self.tokens.split_off_first()?;
        self.end = token.span.end;
        Some(token)
    }

    fn peek(&self) -> Option<Kind> {
        self.tokens.first().map(|token| token.kind)
    }

    fn fault(&self, token: Token, message: &str, help: &str) -> Error {
        let fault = Diagnostic::error(
            "read::datum",
            format!("`{}` {message}", token.text(self.source.text()).chars().take(40).collect::<String>()),
        );
        if self.number.is_some() { fault.at(self.source, token.span, "") } else { fault }.with_help(help).into()
    }

    /// The next top-level form and its place. `#.` may run code, but nothing is collected.
    pub fn next(&mut self, s: &mut Session) -> Result<Option<(Value, Option<Place>)>> {
        self.labels.clear();
        s.lisp.compiling += 1;
        let table = s.lisp.variable(const { Symbol::of(READTABLE) }).unwrap_or_default();
        let is_changed = self.number.is_some() && s.lisp.first(s.lisp.rest(table)).is_true();
        let datum = if is_changed { self.datum_by_table(s) } else { self.datum(s) };
        s.lisp.compiling -= 1;
        datum
    }

    /// The next datum as the library reads it under a changed readtable. Only the whole of it has a place.
    fn datum_by_table(&mut self, s: &mut Session) -> Result<Option<(Value, Option<Place>)>> {
        let start = self.tokens.first().map_or(self.end, |token| token.span.start);
        let stream = s.new_stream(Stream::Input { source: self.source.clone(), at: self.end as usize, is_file: false });
        let place = |end| self.number.map(|source| Place { source, span: Span { start: start.min(end), end } });
        let read = s.call_library("%READ-WITH-TABLE", &[stream]).map_err(|error| s.with_place(error, place(start)))?;
        let is_found = arg(&s.lisp.all_values(read), 1).is_true();
        s.lisp.many = false;
        let end = if let Some(Stream::Input { at, .. }) = s.stream(stream) { *at as u32 } else { self.end };
        let datum = is_found.then(|| (read, place(end)));
        (self.end, self.tokens) = (end, &self.tokens[self.tokens.partition_point(|token| token.span.start < end)..]);
        Ok(datum)
    }

    /// The next datum, unless a `)`, a dot or the end comes first.
    fn datum(&mut self, s: &mut Session) -> Result<Option<(Value, Option<Place>)>> {
        while !matches!(self.peek(), None | Some(Kind::Close | Kind::Dot))
            && let Some(token) = self.take()
        {
            if token.kind == Kind::Conditional {
                if !self.condition_holds(s, token)? {
                    self.skip(s)?;
                }
                continue;
            }
            let value = self.value(s, token)?;
            let span = Span { start: token.span.start, end: self.end };
            return Ok(Some((value, self.number.map(|source| Place { source, span }))));
        }
        Ok(None)
    }

    fn operand(&mut self, s: &mut Session, prefix: Token) -> Result<(Value, Option<Place>)> {
        with_stack(|| self.datum(s))?.ok_or_else(|| self.fault(prefix, "has no form after it", "add one, or delete it"))
    }

    fn condition_holds(&mut self, s: &mut Session, token: Token) -> Result<bool> {
        let (feature, _) = self.operand(s, token)?;
        Ok(s.has_lisp_feature(feature, &mut (0..MAX_FEATURE_PARTS)) == token.text(self.source.text()).ends_with('+'))
    }

    /// Passes over one datum without making sense of it.
    fn skip(&mut self, s: &mut Session) -> Result {
        let (mut wanted, mut depth) = (1, 0);
        while wanted > 0
            && (depth > 0 || self.peek() != Some(Kind::Close))
            && let Some(token) = self.take()
        {
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                Kind::Conditional if depth == 0 => wanted += usize::from(!self.condition_holds(s, token)?),
                _ => {}
            }
            let ends_datum =
                matches!(token.kind, Kind::Close | Kind::Atom | Kind::String | Kind::Character | Kind::Literal);
            wanted -= usize::from(depth == 0 && ends_datum);
        }
        Ok(())
    }

    fn value(&mut self, s: &mut Session, token: Token) -> Result<Value> {
        let text = token.text(self.source.text());
        let mark = match token.kind {
            Kind::Open => return with_stack(|| self.list(s, token)),
            Kind::String => return Ok(s.lisp.owned_string(string_contents(text))),
            Kind::Character => {
                return character(&text[2..])
                    .map(Value::character)
                    .ok_or_else(|| self.fault(token, "is not a character", "check its name"));
            }
            Kind::Literal => return self.literal(s, token, text),
            Kind::Quote => QUOTE,
            Kind::Backquote => BACKQUOTE,
            Kind::Comma => COMMA,
            Kind::Splice => SPLICE,
            Kind::Dispatch if text == "#'" => FUNCTION,
            Kind::Dispatch => return self.dispatch(s, token, text),
            _ if let base = s.base(READ_BASE)
                && base != 10
                && let Some(value) = s.parse_in_base(text, base) =>
            {
                return Ok(value);
            }
            _ if looks_numeric(text) => {
                return s.parse_number(text).ok_or_else(|| {
                    self.fault(
                        token,
                        "is too large a number, or divides by zero",
                        "floats reach 3.4e38; write larger ones with `d`, as in `1d100`",
                    )
                });
            }
            _ => return Ok(s.symbol_named(&symbol_text(text))),
        };
        let (value, place) = self.operand(s, token)?;
        let rest = s.lisp.placed_cons(value, place, Value::Nil);
        Ok(s.lisp.cons(mark.into(), rest))
    }

    fn list(&mut self, s: &mut Session, open: Token) -> Result<Value> {
        let (mut head, mut last) = (Value::Nil, Value::Nil);
        let mut link = |s: &mut Session, tail: Value| match std::mem::replace(&mut last, tail) {
            Value::Cons(cell) => s.lisp.heap.cells.get_mut(cell).1 = tail,
            _ => head = tail,
        };
        while let Some((item, place)) = self.datum(s)? {
            s.lisp.check_room(s.lisp.heap.fresh, 1)?;
            let cell = s.lisp.placed_cons(item, place, Value::Nil);
            link(s, cell);
        }
        if let Some(dot) = self.take().filter(|token| token.kind == Kind::Dot) {
            let (tail, _) = self.operand(s, dot)?;
            link(s, tail);
            if self.datum(s)?.is_some() || self.take().is_none_or(|token| token.kind != Kind::Close) {
                return Err(self.fault(
                    open,
                    "begins a list with more than one item after its dot",
                    "write it as `(a . b)`",
                ));
            }
        }
        Ok(head)
    }

    fn literal(&mut self, s: &mut Session, token: Token, text: &str) -> Result<Value> {
        let (count, rest) = text[1..].split_at(text[1..].find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let (letter, rest) = rest.split_at(1);
        let value = match letter {
            ":" => Some(s.symbol_named(&format!("#:{}", symbol_text(rest)))),
            "#" => self.labels.get(count).copied(),
            "*" => rest
                .chars()
                .map(|bit| bit.to_digit(2).map(Value::from))
                .collect::<Option<_>>()
                .map(|bits| s.vector(bits)),
            "x" | "X" => s.parse_rational(rest, 16),
            "o" | "O" => s.parse_rational(rest, 8),
            "b" | "B" => s.parse_rational(rest, 2),
            _ => count
                .parse()
                .ok()
                .filter(|radix| (2..=36).contains(radix))
                .and_then(|radix| s.parse_rational(rest, radix)),
        };
        value.ok_or_else(|| {
            self.fault(token, "cannot be read", "check its digits; a `#1#` must come after the whole of its `#1=` form")
        })
    }

    fn dispatch(&mut self, s: &mut Session, token: Token, text: &str) -> Result<Value> {
        let letter = text[1..].trim_start_matches(|c: char| c.is_ascii_digit());
        let count = &text[1..text.len() - letter.len()];
        let (operand, place) = self.operand(s, token)?;
        let result = match letter {
            "" => s.need_list(operand).map(|items| s.vector(items)),
            "." if s.lisp.globals[READ_EVAL].value.is_nil() => {
                Err(self.fault(token, "may not run code while `*read-eval*` is `nil`", "write the value itself"))
            }
            "." => s.evaluate_top_level(operand, place).inspect(|_| s.lisp.many = false),
            "=" => {
                self.labels.entry(count.to_owned()).or_insert(operand);
                Ok(operand)
            }
            "p" | "P" => s.pathname(operand).map(|path: Pathname| s.new_pathname(path)),
            "a" | "A" => s.call_library("%READ-ARRAY", &[Value::Int(count.parse().unwrap_or(1)), operand]),
            "s" | "S" => s.call_library("%READ-STRUCTURE", &[operand]),
            "c" | "C" => s.need_list(operand).and_then(|parts| s.call_library("COMPLEX", &parts)),
            _ => Err(self.fault(
                token,
                "has no meaning to the reader",
                "it may be another Lisp's syntax: guard it with `#+` and that Lisp's name",
            )),
        };
        result.map_err(|error| s.with_place(error, place))
    }
}

/// A symbol's text: in upper case unless escaped, and without any package.
fn symbol_text(written: &str) -> String {
    let (mut text, mut barred, mut characters) = (String::with_capacity(written.len()), false, written.chars());
    while let Some(character) = characters.next() {
        match character {
            '|' => barred = !barred,
            '\\' => text.extend(characters.next()),
            _ if barred => text.push(character),
            ':' => {
                text = if matches!(&text[..], "" | ":" | "KEYWORD") && !written.contains("::") || text == "KEYWORD" {
                    ":".into()
                } else {
                    String::new()
                }
            }
            _ => text.push(super::builtin::upcase(character)),
        }
    }
    text
}

/// Whether the reader takes this for a number.
pub(super) fn looks_numeric(text: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let signed = |text: &'_ str| text.len() - text.strip_prefix(['+', '-']).unwrap_or(text).len();
    let text = &text[signed(text)..];
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return false;
    }
    if let Some((above, below)) = text.split_once('/') {
        return !below.is_empty() && digits(above) && digits(below);
    }
    let (mantissa, exponent) = text.split_once(|c: char| "esfdlESFDL".contains(c)).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = &exponent[signed(exponent)..];
    whole.len() + fraction.len() > 0 && !exponent.is_empty() && [whole, fraction, exponent].into_iter().all(digits)
}

impl Session {
    pub(super) fn vector(&mut self, items: Vec<Value>) -> Value {
        self.lisp.add(Object::Array(Shared::new(Array::vector(items))))
    }

    pub(super) fn parse_rational(&mut self, text: &str, radix: u32) -> Option<Value> {
        if let Ok(small) = i64::from_str_radix(text, radix) {
            return Some(Value::Int(small));
        }
        let parse = |text: &str| {
            BigInt::from_str_radix(Some(text).filter(|_| text.len() <= MAX_DIGITS && !text.contains('_'))?, radix).ok()
        };
        let number = match text.split_once('/') {
            Some((above, below)) => BigRational::new(parse(above)?, parse(below).filter(|below| !below.is_zero())?),
            None => parse(text)?.into(),
        };
        self.rational(number).ok()
    }

    /// The radix that `*read-base*` or `*print-base*` gives.
    pub(super) fn base(&self, variable: Cell) -> u32 {
        self.lisp.globals[variable].value.int().filter(|base| (2..=36).contains(base)).unwrap_or(10) as u32
    }

    /// What a word is in a radix other than ten, if that makes a difference. Digits that the radix lacks make a name.
    fn parse_in_base(&mut self, text: &str, base: u32) -> Option<Value> {
        let is_decimal = looks_numeric(text) && !text.contains(|c: char| c == '.' || c.is_ascii_alphabetic());
        self.parse_rational(text, base).or_else(|| is_decimal.then(|| self.symbol_named(text)))
    }

    /// The number that the whole of a text spells in base ten, if it does.
    pub fn read_number(&mut self, text: &str) -> Option<Value> {
        looks_numeric(text).then(|| self.parse_number(text)).flatten()
    }

    fn parse_number(&mut self, text: &str) -> Option<Value> {
        let whole = text.strip_suffix('.').unwrap_or(text);
        if !whole.contains(|c: char| c == '.' || c.is_ascii_alphabetic()) {
            return self.parse_rational(whole, 10);
        }
        let double =
            text.contains(['d', 'D', 'l', 'L']) || !text.contains(['s', 'S', 'f', 'F']) && self.doubles_by_default();
        let text = text.replace(|c: char| c.is_ascii_alphabetic(), "e");
        let value = if double { Value::double(text.parse().ok()?) } else { Value::single(text.parse().ok()?) };
        value.number()?.is_finite().then_some(value)
    }

    pub(super) fn doubles_by_default(&self) -> bool {
        self.lisp.globals[FLOAT_FORMAT].value.is(const { Symbol::of("DOUBLE-FLOAT") })
    }

    fn has_lisp_feature(&self, feature: Value, budget: &mut std::ops::Range<usize>) -> bool {
        let mut operands = self
            .lisp
            .items(feature)
            .skip(1)
            .map_while(|operand| budget.next().map(|_| with_stack(|| self.has_lisp_feature(operand, budget))));
        match (self.symbol_name(feature), self.symbol_name(self.lisp.first(feature)).as_deref()) {
            (Some(name), _) => self
                .lisp
                .items(self.lisp.globals[FEATURES].value)
                .any(|known| self.symbol_name(known).as_ref() == Some(&name)),
            (_, Some("AND")) => operands.all(|holds| holds),
            (_, Some("OR")) => operands.any(|holds| holds),
            _ => operands.next() == Some(false),
        }
    }

    /// Reads one datum from a byte on, without places. Gives it and the byte after it, unless the text ends first.
    pub(super) fn read_text(&mut self, source: &Source, mut start: usize) -> Result<Option<(Value, usize)>> {
        loop {
            let syntax = mindfield_grammar::read_one(source, start).map_err(|mut fault| {
                // The place that helps is the call of `read`, not a position in its string.
                (fault.source, fault.labels, fault.related) = (None, vec![], vec![]);
                fault
            })?;
            let Some(last) = syntax.tokens.last() else { return Ok(None) };
            start = last.span.end as usize;
            if let Some((value, _)) = Reader::new(source, None, &syntax.tokens).next(self)? {
                return Ok(Some((value, start)));
            }
        }
    }
}
