//! Strings and characters.

use std::cmp::Ordering;

use mindfield_grammar::{CHARACTER_NAMES, Source, character};

use super::super::operator::{Keys, Operator, function};
use super::keys::{END, END1, END2, JUNK_ALLOWED, RADIX, START, START1, START2};
use super::{capitalize, downcase, upcase};
use crate::lisp::{Error, Result, Session, Value, arg};

/// The table, with each comparison for strings and characters, heeding case and not.
macro_rules! table {
    ([$($sign:literal $word:literal $holds:path,)*] $($others:expr,)*) => {
        &[
            $(function(concat!("string", $sign), COMPARED, |s, a| compare_strings(s, a, |c| c, $holds)),
            function(concat!("string-", $word), COMPARED, |s, a| compare_strings(s, a, upcase, $holds)),
            function(concat!("char", $sign), "character &rest more", |s, a| compare_characters(s, a, |c| c, $holds)),
            function(concat!("char-", $word), "character &rest more", |s, a| compare_characters(s, a, upcase, $holds)),)*
            $($others,)*
        ]
    };
}

const COMPARED: &str = "a b &key start1 end1 start2 end2";
const CONVERTED: &str = "string &key start end";

pub(super) const TABLE: &[Operator] = table! {
    [
        "=" "equal" Ordering::is_eq, "/=" "not-equal" Ordering::is_ne, "<" "lessp" Ordering::is_lt,
        ">" "greaterp" Ordering::is_gt, "<=" "not-greaterp" Ordering::is_le, ">=" "not-lessp" Ordering::is_ge,
    ]
    function("stringp", "value", |s, a| Ok(s.str(a[0]).is_some().into())),
    function("string", "designator", |s, a| if s.str(a[0]).is_some() { Ok(a[0]) } else { convert(s, a, str::to_owned) }),
    function("string-upcase", CONVERTED, |s, a| convert(s, a, |text| text.chars().map(upcase).collect())),
    function("string-downcase", CONVERTED, |s, a| convert(s, a, |text| text.chars().map(downcase).collect())),
    function("string-capitalize", CONVERTED, |s, a| convert(s, a, capitalize)),
    function("string-trim", "characters string", |s, a| trim(s, a, |text, bag| text.trim_matches(bag))),
    function("string-left-trim", "characters string", |s, a| trim(s, a, |text, bag| text.trim_start_matches(bag))),
    function("string-right-trim", "characters string", |s, a| trim(s, a, |text, bag| text.trim_end_matches(bag))),
    function("parse-integer", "string &key start end radix junk-allowed", parse_integer),
    function("%read-from-string", "string start end", |s, a| {
        let (text, start) = s.text_between(a[0], a[1], a[2])?;
        let source = Source::new("<string>", &text);
        let Some((value, end)) = s.read_text(&source, 0)? else { return Ok(s.lisp.values(&[Value::Nil; 2])) };
        let (taken, rest) = source.text().split_at(end);
        Ok(s.lisp.values(&[value, (start + taken.chars().count() + usize::from(rest.starts_with(char::is_whitespace))).into()]))
    }),
    function("characterp", "value", |_, a| Ok(matches!(a[0], Value::Char(_)).into())),
    function("char-code", "character", |s, a| Ok(u32::from(s.need_character(a[0])?).into())),
    function("code-char", "code", |s, a| Ok(s.need_index(a[0])?.try_into().ok().and_then(char::from_u32).map(Value::character).into())),
    function("char-upcase", "character", |s, a| Ok(Value::character(upcase(s.need_character(a[0])?)))),
    function("char-downcase", "character", |s, a| Ok(Value::character(downcase(s.need_character(a[0])?)))),
    function("alpha-char-p", "character", |s, a| Ok(s.need_character(a[0])?.is_alphabetic().into())),
    function("alphanumericp", "character", |s, a| Ok(s.need_character(a[0])?.is_alphanumeric().into())),
    function("upper-case-p", "character", |s, a| Ok(s.need_character(a[0])?.is_uppercase().into())),
    function("lower-case-p", "character", |s, a| Ok(s.need_character(a[0])?.is_lowercase().into())),
    function("graphic-char-p", "character", |s, a| Ok((!s.need_character(a[0])?.is_control()).into())),
    function("digit-char-p", "character &optional radix", |s, a| Ok(s.need_character(a[0])?.to_digit(radix(s, arg(a, 1))?).into())),
    function("digit-char", "weight &optional radix", |s, a| {
        let digit = char::from_digit(s.need_index(a[0])?.min(36) as u32, radix(s, arg(a, 1))?);
        Ok(digit.map(|digit| Value::character(upcase(digit))).into())
    }),
    function("char-name", "character", |s, a| {
        let character = s.need_character(a[0])?;
        Ok(CHARACTER_NAMES.iter().find(|&&(_, named)| named == character).map(|(name, _)| s.lisp.string(name)).into())
    }),
    function("name-char", "name", |s, a| Ok(character(&s.designated_text(a[0])?).map(Value::character).into())),
};

impl Session {
    /// Part of a string designator's text, and the position at which it starts.
    pub(super) fn text_between(&self, designator: Value, start: Value, end: Value) -> Result<(String, usize)> {
        let text = self.designated_text(designator)?;
        if start.is_nil() && end.is_nil() {
            return Ok((text.into_owned(), 0));
        }
        if let Some(text) = self.ascii(designator) {
            return self.bounds(text.len(), start, end).map(|range| (text[range.clone()].to_owned(), range.start));
        }
        let range = self.bounds(text.chars().count(), start, end)?;
        Ok((text.chars().take(range.end).skip(range.start).collect(), range.start))
    }
}

fn compare_strings(s: &Session, a: &[Value], fold: fn(char) -> char, holds: fn(Ordering) -> bool) -> Result<Value> {
    let (keys, x, y) = (Keys::after(2, a), s.designated_text(a[0])?, s.designated_text(a[1])?);
    let (first, second) = (
        s.keyed_bounds(x.chars().count(), keys, START1, END1)?,
        s.keyed_bounds(y.chars().count(), keys, START2, END2)?,
    );
    let (x, y) = (
        x.chars().take(first.end).skip(first.start).map(fold),
        y.chars().take(second.end).skip(second.start).map(fold),
    );
    Ok(match holds(x.clone().cmp(y.clone())) {
        false => Value::Nil,
        true if !holds(Ordering::Less) && !holds(Ordering::Greater) => Value::T,
        true => (first.start + x.zip(y).take_while(|(x, y)| x == y).count()).into(),
    })
}

fn compare_characters(s: &Session, a: &[Value], fold: fn(char) -> char, holds: fn(Ordering) -> bool) -> Result<Value> {
    let mut characters =
        a.iter().map(|&value| s.need_character(value).map(fold)).collect::<Result<smallvec::SmallVec<[char; 4]>>>()?;
    // All differ only if neighbours do once they are in order.
    if holds(Ordering::Less) && holds(Ordering::Greater) {
        characters.sort_unstable();
    }
    Ok(characters.windows(2).all(|pair| holds(pair[0].cmp(&pair[1]))).into())
}

fn convert(s: &mut Session, a: &[Value], change: fn(&str) -> String) -> Result<Value> {
    let (keys, whole) = (Keys::after(1, a), s.designated_text(a[0])?);
    let (part, start) = s.text_between(a[0], keys.get(START).into(), keys.get(END).into())?;
    let from = whole.chars().take(start).map(char::len_utf8).sum();
    let text = [&whole[..from], &change(&part), &whole[from + part.len()..]].concat();
    Ok(s.lisp.owned_string(text))
}

fn trim(s: &mut Session, a: &[Value], trimmed: for<'a> fn(&'a str, &[char]) -> &'a str) -> Result<Value> {
    let mut bag: Vec<_> = s.sequence(a[0])?.1.into_iter().filter_map(|item| s.need_character(item).ok()).collect();
    bag.sort_unstable();
    bag.dedup();
    let text = trimmed(&s.designated_text(a[1])?, &bag).to_owned();
    Ok(s.lisp.owned_string(text))
}

fn radix(s: &Session, given: Value) -> Result<u32> {
    match given {
        Value::Nil => Ok(10),
        Value::Int(radix @ 2..=36) => Ok(radix as u32),
        _ => Err(s.wrong_type("a radix from 2 to 36", given)),
    }
}

fn parse_integer(s: &mut Session, a: &[Value]) -> Result<Value> {
    s.need_string(a[0])?;
    let keys = Keys::after(1, a);
    let ((text, start), radix) =
        (s.text_between(a[0], keys.get(START).into(), keys.get(END).into())?, radix(s, keys.get(RADIX).into())?);
    let signed = text.trim_start();
    let mut rest = signed.strip_prefix(['+', '-']).unwrap_or(signed).trim_start_matches(|c: char| c.is_digit(radix));
    let number = s.parse_rational(&signed[..signed.len() - rest.len()], radix);
    if keys.get(JUNK_ALLOWED).is_none() {
        rest = rest.trim_start();
        if number.is_none() || !rest.is_empty() {
            let help = "give `:junk-allowed t` to get `nil` instead, or use `read-from-string` for other numbers";
            return Err(Error::new(
                "lisp::parse",
                format!("the string {} is not an integer", s.quoted_briefly(a[0])),
                help,
            ));
        }
    }
    Ok(s.lisp.values(&[number.into(), (start + text[..text.len() - rest.len()].chars().count()).into()]))
}
