//! `format`: running a control string over its arguments.

mod control;
mod float;
mod words;

use mindfield_grammar::CHARACTER_NAMES;
use num_traits::Signed;
use smallvec::SmallVec;

use self::control::{Directive, Parameter, Piece, fault};
use self::float::Layout;
pub(super) use self::float::float_text;
use super::builtin::capitalize;
use super::number::{float, is_float};
use super::stream::near_column_after;
use crate::lisp::{Result, Session, Value};

/// The largest width or count in a directive.
const MAX_PARAMETER: i64 = 1 << 20;

impl Session {
    /// What `(format nil control arguments...)` gives.
    pub(crate) fn format(&mut self, control: &str, arguments: &[Value]) -> Result<String> {
        self.format_from(0, control, arguments)
    }

    /// Does `(format stream control arguments...)`, in which `~&` and `~T` heed what the stream already holds.
    pub(super) fn format_to(&mut self, stream: Value, control: &str, arguments: &[Value]) -> Result {
        let text = self.format_from(self.column(stream), control, arguments)?;
        self.write_to(stream, &text)
    }

    fn format_from(&mut self, column: usize, control: &str, arguments: &[Value]) -> Result<String> {
        let top = self.lisp.stack.len();
        self.lisp.stack.extend_from_slice(arguments);
        let mut output = Output { s: self, text: String::new(), first_column: column, parsed: 0 };
        let result = control::parse(control).and_then(|pieces| output.run(&pieces, &mut Arguments::new(arguments)));
        let text = output.text;
        self.lisp.stack.truncate(top);
        result.map(|_| text)
    }
}

/// Why a run of directives ended.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Finished,
    /// `~^`
    Escaped,
    /// `~:^`
    EscapedAll,
}

struct Arguments<'a> {
    all: &'a [Value],
    next: usize,
    /// Whether these are the last sublist of a `~:{`.
    are_last: bool,
}

impl<'a> Arguments<'a> {
    fn new(all: &'a [Value]) -> Self {
        Self { all, next: 0, are_last: true }
    }

    fn remaining(&self) -> usize {
        self.all.len() - self.next
    }

    fn take(&mut self) -> Result<Value> {
        let value = self
            .all
            .get(self.next)
            .ok_or_else(|| fault("the control string needs more arguments than it was given"))?;
        self.next += 1;
        Ok(*value)
    }

    fn go_to(&mut self, position: Option<usize>) -> Result {
        self.next = position
            .filter(|&at| at <= self.all.len())
            .ok_or_else(|| fault("the control string moves outside its arguments"))?;
        Ok(())
    }
}

/// A directive's parameters, each `nil`, a character or an integer of a sane size.
struct Parameters(SmallVec<[Value; 4]>);

impl Parameters {
    fn signed(&self, index: usize) -> Option<i64> {
        self.0.get(index)?.int()
    }

    fn count(&self, index: usize) -> Option<usize> {
        self.signed(index).map(|count| count.max(0) as usize)
    }

    fn character(&self, index: usize) -> Option<char> {
        if let Value::Char(character) = self.0.get(index)? { Some(character.get()) } else { None }
    }
}

struct Output<'s> {
    s: &'s mut Session,
    text: String,
    first_column: usize,
    /// The length of the control strings from arguments that are being run, within one another.
    parsed: usize,
}

impl Output<'_> {
    fn column(&self) -> usize {
        near_column_after(self.first_column, &self.text)
    }

    fn repeat(&mut self, character: char, count: usize) {
        self.text.extend(std::iter::repeat_n(character, count));
    }

    fn run(&mut self, pieces: &[Piece], arguments: &mut Arguments) -> Result<End> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.text.push_str(text),
                Piece::Directive(directive) => match self.directive(directive, arguments)? {
                    End::Finished => {}
                    early => return Ok(early),
                },
            }
            self.s.lisp.check_room(self.text.len(), 4)?;
        }
        Ok(End::Finished)
    }

    /// Runs pieces and takes back what they printed.
    fn captured(&mut self, pieces: &[Piece], arguments: &mut Arguments) -> Result<(String, End)> {
        let start = self.text.len();
        let end = self.run(pieces, arguments)?;
        Ok((self.text.split_off(start), end))
    }

    fn parameters(&self, directive: &Directive, arguments: &mut Arguments) -> Result<Parameters> {
        let evaluate = |parameter: &Parameter| {
            let value = match *parameter {
                Parameter::Given(value) => value,
                Parameter::Argument => arguments.take()?,
                Parameter::Remaining => return Ok(arguments.remaining().into()),
            };
            match value {
                Value::Nil | Value::Char(_) => Ok(value),
                Value::Int(count) if (-MAX_PARAMETER..=MAX_PARAMETER).contains(&count) => Ok(value),
                _ => {
                    Err(fault(format!("{} cannot be a width or a count in a directive", self.s.quoted_briefly(value))))
                }
            }
        };
        directive.parameters.iter().map(evaluate).collect::<Result<_>>().map(Parameters)
    }

    fn directive(&mut self, d: &Directive, arguments: &mut Arguments) -> Result<End> {
        let p = self.parameters(d, arguments)?;
        match d.letter {
            'A' | 'S' | 'W' => self.datum(d, &p, arguments.take()?)?,
            'D' => self.integer(d, &p, 0, 10, arguments.take()?)?,
            'B' => self.integer(d, &p, 0, 2, arguments.take()?)?,
            'O' => self.integer(d, &p, 0, 8, arguments.take()?)?,
            'X' => self.integer(d, &p, 0, 16, arguments.take()?)?,
            'R' => self.radix(d, &p, arguments.take()?)?,
            'F' | 'E' | 'G' | '$' => self.float(d, &p, arguments.take()?)?,
            'C' => self.character(d, arguments.take()?)?,
            '%' => self.repeat('\n', p.count(0).unwrap_or(1)),
            '&' => self.repeat('\n', p.count(0).unwrap_or(1).saturating_sub(usize::from(self.column() == 0))),
            '~' => self.repeat('~', p.count(0).unwrap_or(1)),
            '|' => self.repeat('\u{c}', p.count(0).unwrap_or(1)),
            'T' => self.tabulate(d, p.count(0).unwrap_or(1), p.count(1).unwrap_or(1)),
            'P' => {
                arguments.go_to(arguments.next.checked_sub(usize::from(d.colon)))?;
                let endings = if d.at { ["ies", "y"] } else { ["s", ""] };
                self.text.push_str(endings[usize::from(arguments.take()? == Value::Int(1))]);
            }
            '*' if d.at => arguments.go_to(Some(p.count(0).unwrap_or(0)))?,
            '*' if d.colon => arguments.go_to(arguments.next.checked_sub(p.count(0).unwrap_or(1)))?,
            '*' => arguments.go_to(Some(arguments.next + p.count(0).unwrap_or(1)))?,
            '?' => {
                let control = self.s.need_string(arguments.take()?)?.into_owned();
                let own = if d.at { vec![] } else { self.s.need_list(arguments.take()?)? };
                let pieces = control::parse(&control)?;
                self.nested(&control, |output| {
                    if d.at { output.run(&pieces, arguments) } else { output.run(&pieces, &mut Arguments::new(&own)) }
                })?;
            }
            '[' => return self.choose(d, &p, arguments),
            '{' => self.iterate(d, &p, arguments)?,
            '(' => return self.convert_case(d, arguments),
            '<' => self.justify(d, &p, arguments)?,
            '^' => {
                let stop = match p.0[..] {
                    [] if d.colon => arguments.are_last,
                    [] => arguments.remaining() == 0,
                    [only] => only == Value::Int(0),
                    [a, b] => a == b,
                    _ => p.0.is_sorted_by_key(|bound| bound.int()),
                };
                return Ok(if !stop {
                    End::Finished
                } else if d.colon {
                    End::EscapedAll
                } else {
                    End::Escaped
                });
            }
            '_' | 'I' => {}
            other => return Err(fault(format!("`~{other}` is not a directive of `format`"))),
        }
        Ok(End::Finished)
    }

    /// Runs a control string that came from an argument, and so may lead back to itself.
    fn nested(&mut self, control: &str, run: impl FnOnce(&mut Output) -> Result<End>) -> Result<End> {
        let (text, first_column) = (&mut self.text, self.first_column);
        let parsed = self.parsed + control.len();
        self.s.lisp.check_room(parsed, size_of::<Piece>())?;
        self.s.deeper(|s| {
            s.count_step()?;
            let mut inner = Output { s, text: std::mem::take(text), first_column, parsed };
            let end = run(&mut inner);
            *text = inner.text;
            end
        })
    }

    fn datum(&mut self, d: &Directive, p: &Parameters, value: Value) -> Result {
        let may_break = matches!(value, Value::Cons(_) | Value::Object(_)) && self.s.str(value).is_none();
        let column = if may_break && p.0.is_empty() { self.column() } else { 0 };
        let text = if value.is_nil() && d.colon {
            "()".to_owned()
        } else {
            self.s.print_filled(value, d.letter != 'A', column)?
        };
        let (least, step) = (p.count(2).unwrap_or(0), p.count(1).unwrap_or(1).max(1));
        let padding = least
            + p.count(0).map_or(0, |width| width.saturating_sub(text.chars().count() + least).next_multiple_of(step));
        self.pad(&text, p.character(3), padding, d.at);
        Ok(())
    }

    fn pad(&mut self, text: &str, with: Option<char>, count: usize, on_left: bool) {
        self.repeat(with.unwrap_or(' '), if on_left { count } else { 0 });
        self.text.push_str(text);
        self.repeat(with.unwrap_or(' '), if on_left { 0 } else { count });
    }

    /// The parameters for the width and so on begin at `first`.
    fn integer(&mut self, d: &Directive, p: &Parameters, first: usize, radix: u32, value: Value) -> Result {
        if !self.s.is_integer(value) {
            self.text += &self.s.print_filled(value, false, self.column())?;
            return Ok(());
        }
        let text = if radix == 10 && !d.colon && !d.at {
            self.s.princ(value)
        } else {
            let number = self.s.big_integer(value)?;
            let mut digits = number.magnitude().to_str_radix(radix).to_uppercase();
            if d.colon {
                let groups = digits
                    .as_bytes()
                    .rchunks(p.count(first + 3).unwrap_or(3).max(1))
                    .rev()
                    .map(String::from_utf8_lossy);
                digits = groups.collect::<Vec<_>>().join(&p.character(first + 2).unwrap_or(',').to_string());
            }
            format!(
                "{}{digits}",
                if number.is_negative() {
                    "-"
                } else if d.at {
                    "+"
                } else {
                    ""
                }
            )
        };
        self.pad(&text, p.character(first + 1), p.count(first).unwrap_or(0).saturating_sub(text.chars().count()), true);
        Ok(())
    }

    fn radix(&mut self, d: &Directive, p: &Parameters, value: Value) -> Result {
        let text = match (p.count(0), d.at, d.colon) {
            (Some(radix @ 2..=36), ..) => return self.integer(d, p, 1, radix as u32, value),
            (Some(_), ..) => None,
            (None, true, old) => words::roman(self.s.need_integer(value)?, !old),
            (None, _, true) => Some(words::ordinal(self.s.need_integer(value)?)),
            (None, ..) => Some(words::cardinal(self.s.need_integer(value)?)),
        };
        self.text +=
            &text.ok_or_else(|| fault(format!("`~R` cannot write {} in that way", self.s.quoted_briefly(value))))?;
        Ok(())
    }

    fn float(&mut self, d: &Directive, p: &Parameters, value: Value) -> Result {
        let money = d.letter == '$';
        let (width, places) = if money { (p.count(2), p.count(0)) } else { (p.count(0), p.count(1)) };
        let Some(number) = self.s.real(value).filter(|number| number.is_finite()) else {
            let text = self.s.print_filled(value, false, 0)?;
            self.pad(&text, None, width.unwrap_or(0).saturating_sub(text.chars().count()), money);
            return Ok(());
        };
        let value = if is_float(value) { value } else { float(number, false).or_else(|_| float(number, true))? };
        let (overflow, pad) = match d.letter {
            '$' => (None, p.character(3)),
            'F' => (p.character(3), p.character(4)),
            _ => (p.character(4), p.character(5)),
        };
        let layout = Layout { width, places, overflow, pad: pad.unwrap_or(' '), signed: d.at };
        let scale = |index, default| p.signed(index).map_or(default, |scale| scale.clamp(-400, 400) as i32);
        let exponential = |layout: Layout| {
            layout.exponential(
                value,
                p.count(2).unwrap_or(0).min(400),
                scale(3, 1),
                p.character(6),
                self.s.doubles_by_default(),
            )
        };
        let text = match d.letter {
            '$' => layout.money(value, p.count(1).unwrap_or(1), d.colon),
            'F' => layout.fixed(value, scale(2, 0)),
            'E' => exponential(layout),
            _ => layout.general(value, p.count(2).map_or(4, |digits| digits + 2)).unwrap_or_else(exponential),
        };
        self.text += &text;
        Ok(())
    }

    fn character(&mut self, d: &Directive, value: Value) -> Result {
        let character = self.s.need_character(value)?;
        match CHARACTER_NAMES.iter().find(|&&(_, named)| named == character) {
            Some((name, _)) if d.colon => self.text.push_str(name),
            _ if d.at && !d.colon => self.text += &self.s.prin1(value),
            _ => self.text.push(character),
        }
        Ok(())
    }

    fn tabulate(&mut self, d: &Directive, target: usize, step: usize) {
        let column = self.column();
        let spaces = match step {
            _ if d.at => (column + target).next_multiple_of(step.max(1)) - column,
            _ if column < target => target - column,
            0 => 0,
            _ => step - (column - target) % step,
        };
        self.repeat(' ', spaces);
    }

    fn choose(&mut self, d: &Directive, p: &Parameters, arguments: &mut Arguments) -> Result<End> {
        let clause = if d.at {
            let present = arguments.take()?.is_true();
            arguments.next -= usize::from(present);
            d.clauses.first().filter(|_| present)
        } else if d.colon {
            d.clauses.get(usize::from(arguments.take()?.is_true()))
        } else {
            let index = p.signed(0).map_or_else(|| self.s.need_integer(arguments.take()?), Ok)?;
            usize::try_from(index)
                .ok()
                .and_then(|index| d.clauses.get(index))
                .or(d.clauses.last().filter(|_| d.has_default))
        };
        clause.map_or(Ok(End::Finished), |pieces| self.run(pieces, arguments))
    }

    fn iterate(&mut self, d: &Directive, p: &Parameters, arguments: &mut Arguments) -> Result {
        let control =
            if d.clauses[0].is_empty() { self.s.need_string(arguments.take()?)?.into_owned() } else { String::new() };
        let parsed = control::parse(&control)?;
        let body = if d.clauses[0].is_empty() { &parsed } else { &d.clauses[0] };
        let items =
            if d.at { arguments.all[arguments.next..].to_vec() } else { self.s.need_list(arguments.take()?)? };
        let mut items = Arguments::new(&items);
        for turn in 0..p.count(0).unwrap_or(usize::MAX) {
            let before = items.next;
            if items.remaining() == 0 && !(d.closed_with_colon && turn == 0) {
                break;
            }
            let stop = if d.colon {
                let sublist = self.s.need_list(items.take().unwrap_or_default())?;
                self.nested(&control, |output| {
                    output.run(body, &mut Arguments { all: &sublist, next: 0, are_last: items.remaining() == 0 })
                })? == End::EscapedAll
            } else {
                self.nested(&control, |output| output.run(body, &mut items))? != End::Finished
            };
            if stop {
                break;
            }
            if items.next <= before && items.remaining() > 0 && p.count(0).is_none() {
                return Err(fault("this `~{` would never end, since its body uses none of the list"));
            }
        }
        arguments.next += if d.at { items.next } else { 0 };
        Ok(())
    }

    fn convert_case(&mut self, d: &Directive, arguments: &mut Arguments) -> Result<End> {
        let (text, end) = self.captured(&d.clauses[0], arguments)?;
        self.text += &match (d.colon, d.at) {
            (true, true) => text.to_uppercase(),
            (true, false) => capitalize(&text),
            (false, true) => {
                let first =
                    text.char_indices().find(|(_, c)| c.is_alphanumeric()).map_or(0, |(at, c)| at + c.len_utf8());
                text[..first].to_uppercase() + &text[first..].to_lowercase()
            }
            (false, false) => text.to_lowercase(),
        };
        Ok(end)
    }

    fn justify(&mut self, d: &Directive, p: &Parameters, arguments: &mut Arguments) -> Result {
        if d.closed_with_colon {
            // A logical block of the pretty printer: its prefix, body and suffix, on one line.
            let items =
                if d.at { arguments.all[arguments.next..].to_vec() } else { self.s.need_list(arguments.take()?)? };
            arguments.next += if d.at { items.len() } else { 0 };
            return d.clauses.iter().try_for_each(|pieces| self.run(pieces, &mut Arguments::new(&items)).map(drop));
        }
        let mut segments = vec![];
        for pieces in &d.clauses {
            let (text, End::Finished) = self.captured(pieces, arguments)? else { break };
            segments.push(text);
        }
        segments.drain(..usize::from(d.has_default).min(segments.len()));
        if d.colon || segments.len() <= 1 && !d.at {
            segments.insert(0, String::new());
        }
        segments.extend(d.at.then(String::new));
        let (mut gaps, used) =
            (segments.len().saturating_sub(1), segments.iter().map(|text| text.chars().count()).sum::<usize>());
        let (width, needed) = (p.count(0).unwrap_or(0), used + gaps * p.count(2).unwrap_or(0));
        let mut padding = width + needed.saturating_sub(width).next_multiple_of(p.count(1).unwrap_or(1).max(1)) - used;
        self.s.lisp.check_room(padding, 4)?;
        for segment in segments {
            let share = padding.checked_div(gaps).unwrap_or(0);
            self.pad(&segment, p.character(3), share, false);
            (padding, gaps) = (padding - share, gaps.saturating_sub(1));
        }
        Ok(())
    }
}
