//! Floats as text: the shortest digits that read back, and the directives `~F`, `~E`, `~G` and `~$`.

use crate::lisp::Value;

/// The shortest digits of a float's magnitude, and how many of them stand before the point.
fn shortest(value: Value) -> (String, i32) {
    let text = match value {
        Value::Float(number) => format!("{:e}", number.get().abs()),
        _ => format!("{:e}", value.number().unwrap_or_default().abs()),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.replace('.', ""), exponent.parse().unwrap_or(0) + 1)
}

/// Digits with the point after `point` of them, as the text before it (none for zero) and after it.
fn around_point(digits: &str, point: i32) -> (String, String) {
    let zeros = |count: i32| "0".repeat(count.max(0) as usize);
    let (whole, fraction) = digits.split_at(point.clamp(0, digits.len() as i32) as usize);
    let whole = whole.to_owned() + &zeros(point - digits.len() as i32);
    (whole.trim_start_matches('0').to_owned(), zeros(-point) + fraction)
}

fn sign(value: Value, always: bool) -> &'static str {
    match (value.number().is_some_and(f64::is_sign_negative), always) {
        (true, _) => "-",
        (_, true) => "+",
        _ => "",
    }
}

fn marker(value: Value, doubles_by_default: bool) -> char {
    match (matches!(value, Value::Double(_)), doubles_by_default) {
        (true, false) => 'd',
        (false, true) => 'f',
        _ => 'e',
    }
}

/// A float as `prin1` prints it.
pub(in crate::lisp) fn float_text(value: Value, doubles_by_default: bool) -> String {
    // Lisp makes none of these, but a module or Python may hand it one.
    match value.number().unwrap_or_default() {
        number if number.is_nan() => return "#<NOT-A-NUMBER>".to_owned(),
        number if number.is_infinite() => return format!("#<{}INFINITY>", sign(value, false)),
        _ => {}
    }
    let ((digits, point), marker) = (shortest(value), marker(value, doubles_by_default));
    let plain = (-2..=7).contains(&point);
    let (whole, fraction) = around_point(&digits, if plain { point } else { 1 });
    let exponent =
        if plain && marker == 'e' { String::new() } else { format!("{marker}{}", if plain { 0 } else { point - 1 }) };
    format!("{}{whole:0>1}.{fraction:0<1}{exponent}", sign(value, false))
}

/// The digits before and after the point of a float's magnitude times `10^scale`, with exactly `places` after it.
fn rounded(value: Value, scale: i32, places: usize) -> (String, String) {
    let (digits, point) = shortest(value);
    let kept = point + scale + places as i32;
    let (mut digits, mut point) = (digits, point);
    if kept < digits.len() as i32 {
        // The true value decides, not the shortest digits. A true half goes up, unless down ends in a zero.
        let exact = format!("{:.45e}", value.number().unwrap_or_default().abs());
        let (mantissa, exponent) = exact.split_once('e').unwrap_or((&exact, "0"));
        point = exponent.parse().unwrap_or(0) + 2;
        let exact = format!("0{}", mantissa.replace('.', ""));
        let kept = (point + scale + places as i32).max(0) as usize;
        let (head, tail) = exact.split_at(kept.min(exact.len()));
        let half = tail.trim_end_matches('0') == "5";
        digits = head.to_owned();
        if tail >= "5" && !(half && head.ends_with('0') && head.len() > 1) {
            let stem = head.trim_end_matches('9');
            let (before, last) = stem.split_at(stem.len().saturating_sub(1));
            digits = format!("{before}{}", last.parse().unwrap_or(0) + 1);
        }
    }
    let (whole, mut fraction) = around_point(&digits, point + scale);
    fraction.truncate(places);
    fraction.extend(std::iter::repeat_n('0', places - fraction.len()));
    (whole, fraction)
}

/// How a number is to be laid out.
pub(super) struct Layout {
    pub width: Option<usize>,
    pub places: Option<usize>,
    pub overflow: Option<char>,
    pub pad: char,
    pub signed: bool,
}

impl Layout {
    fn fit(&self, text: String) -> String {
        match (self.width, self.overflow) {
            (Some(width), Some(mark)) if text.len() > width => mark.to_string().repeat(width),
            _ => self.pad.to_string().repeat(self.width.unwrap_or(0).saturating_sub(text.len())) + &text,
        }
    }

    /// The number with its point, in `room` characters if it can be.
    fn decimal(&self, value: Value, scale: i32, places: Option<usize>, room: Option<usize>) -> String {
        let (digits, point) = shortest(value);
        let (mut whole, mut fraction) = around_point(&digits, point + scale);
        let most = room
            .filter(|&room| room > 1)
            .map(|room| room.saturating_sub(whole.len() + 1))
            .filter(|&most| most < fraction.len());
        if let Some(count) = places.or(most) {
            (whole, fraction) = rounded(value, scale, count);
        }
        if places.is_none() {
            fraction.truncate(fraction.trim_end_matches('0').len());
            if fraction.is_empty() && (whole.is_empty() || room.is_none_or(|room| room > whole.len() + 1)) {
                fraction.push('0');
            }
        }
        let zero = whole.is_empty() && (room.is_none_or(|room| room > fraction.len() + 1) || fraction.is_empty());
        format!("{}{}{whole}.{fraction}", sign(value, self.signed), if zero { "0" } else { "" })
    }

    fn room(&self, value: Value, taken: usize) -> Option<usize> {
        self.width.map(|width| width.saturating_sub(sign(value, self.signed).len() + taken))
    }

    /// `~F`
    pub fn fixed(&self, value: Value, scale: i32) -> String {
        self.fit(self.decimal(value, scale, self.places, self.room(value, 0)))
    }

    /// `~E`
    pub fn exponential(
        &self,
        value: Value,
        exponent_digits: usize,
        scale: i32,
        letter: Option<char>,
        doubles: bool,
    ) -> String {
        let shift = if value.number() == Some(0.0) { 0 } else { shortest(value).1 - scale };
        let letter = letter.unwrap_or_else(|| marker(value, doubles));
        let exponent = format!("{letter}{}{:0>exponent_digits$}", if shift < 0 { '-' } else { '+' }, shift.abs());
        let places = self.places.map(|places| (places as i32 - (scale - 1).max(0)).max(0) as usize);
        self.fit(self.decimal(value, -shift, places, self.room(value, exponent.len())) + &exponent)
    }

    /// `~G`: fixed, with `gap` spaces where an exponent would stand, or else the layout to use for `~E`.
    pub fn general(&self, value: Value, gap: usize) -> Result<String, Self> {
        let (digits, point) = shortest(value);
        let (whole, fraction) = around_point(&digits, point);
        let significant = self.places.unwrap_or((whole.len() + fraction.len()).max(1));
        let places = usize::try_from(point).ok().and_then(|point| significant.checked_sub(point));
        let places = Some(places.ok_or(Self { places: Some(significant), ..*self })?);
        Ok(Self { width: self.width.map(|width| width.saturating_sub(gap)), places, ..*self }.fixed(value, 0)
            + &" ".repeat(gap))
    }

    /// `~$`
    pub fn money(&self, value: Value, whole_digits: usize, sign_first: bool) -> String {
        let ((whole, fraction), sign) = (rounded(value, 0, self.places.unwrap_or(2)), sign(value, self.signed));
        let number = format!("{}{whole}.{fraction}", "0".repeat(whole_digits.saturating_sub(whole.len())));
        let padding = self.pad.to_string().repeat(self.width.unwrap_or(0).saturating_sub(sign.len() + number.len()));
        if sign_first { format!("{sign}{padding}{number}") } else { format!("{padding}{sign}{number}") }
    }
}
