//! Tokens as well-formed syntax, or else every fault that one pass can find.
//!
//! Invariant: in a [`Syntax`] the parentheses balance, each prefix has a datum after it, and nothing nests
//! deeper than [`MAX_NESTING`], so whoever walks it needs no checks of that kind.

use crate::diagnostic::MAX_FAULTS;
use crate::token::{Kind, Token, character, tokens};
use crate::{Diagnostic, Source, Span, balance, lookalike};

/// How deeply lists and quotes may nest.
pub const MAX_NESTING: usize = 1000;
/// How many tokens one file may hold.
const MAX_TOKENS: usize = 10_000_000;

/// Well-formed forms, as their tokens in order.
#[derive(Clone, Debug, Default)]
pub struct Syntax {
    /// The tokens.
    pub tokens: Vec<Token>,
    /// Characters that were read as the plain ones that they resemble, or that may be mistakes.
    pub warnings: Vec<Diagnostic>,
}

/// Reads a whole source. The first fault carries the others.
pub fn read(source: &Source) -> Result<Syntax, Diagnostic> {
    let mut reader = Reader::new(source);
    for token in tokens(source.text(), 0) {
        reader.take(token)?;
    }
    reader.finish()
}

/// Reads the one datum that begins at or after byte `start`. There are no tokens if the text ends first.
pub fn read_one(source: &Source, start: usize) -> Result<Syntax, Diagnostic> {
    let mut reader = Reader::new(source);
    for token in tokens(source.text(), start) {
        reader.take(token)?;
        if reader.pending.is_empty() {
            break;
        }
    }
    reader.finish()
}

/// Whether more text could complete this one: it ends inside a list, a string or a comment.
pub fn is_unfinished(text: &str) -> bool {
    let mut depth = 0_usize;
    for token in tokens(text, 0) {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            Kind::Unfinished => return true,
            _ => {}
        }
    }
    depth > 0
}

/// A list or a prefix that is waiting for data.
struct Pending {
    token: Token,
    data: usize,
    /// The dot in a list, and how many data came before it.
    dot: Option<(Span, usize)>,
    /// Backquotes around this point, less commas.
    backquotes: usize,
    /// Whether this lies under `#+` or `#-`, where another Lisp's syntax may stand.
    guarded: bool,
}

struct Reader<'a> {
    source: &'a Source,
    syntax: Syntax,
    pending: Vec<Pending>,
    faults: Vec<Diagnostic>,
    surplus: bool,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, syntax: Syntax::default(), pending: vec![], faults: vec![], surplus: false }
    }

    fn fault(&mut self, code: &'static str, span: Span, message: &str, help: &str) {
        if self.faults.len() < MAX_FAULTS && !self.pending.last().is_some_and(|within| within.guarded) {
            self.faults.push(Diagnostic::error(code, message).at(self.source, span, "").with_help(help));
        }
    }

    fn take(&mut self, token: Token) -> Result<(), Diagnostic> {
        let text = token.text(self.source.text());
        self.check_limits(token)?;
        self.syntax.tokens.push(token);
        if !text.is_ascii() && self.syntax.warnings.len() < MAX_FAULTS {
            self.syntax.warnings.extend(lookalike::warning(self.source, token));
        }
        match token.kind {
            Kind::Close => self.close(),
            Kind::Dot => match self.pending.last_mut() {
                Some(list) if list.token.kind == Kind::Open && list.data > 0 && list.dot.is_none() => {
                    list.dot = Some((token.span, list.data));
                }
                _ => self.misplaced_dot(token.span),
            },
            Kind::Atom | Kind::String | Kind::Literal => self.datum(),
            Kind::Character => {
                if character(&text[2..]).is_none() {
                    let help = "write one character after `#\\`, or a name such as `#\\Space`";
                    self.fault("read::character", token.span, "no character has this name", help);
                }
                self.datum();
            }
            Kind::Stray => {
                let message =
                    format!("the character U+{:04X} cannot stand here", text.chars().next().map_or(0, u32::from));
                self.fault(
                    "read::stray",
                    token.span,
                    &message,
                    "delete it, and check that this is a text file, or save it as UTF-8",
                );
                self.syntax.tokens.pop();
            }
            Kind::Unfinished => self.faults.push(unfinished(self.source, &self.syntax.tokens)),
            _ => self.open(token, text),
        }
        Ok(())
    }

    fn check_limits(&mut self, token: Token) -> Result<(), Diagnostic> {
        let (message, help) = if self.pending.len() > MAX_NESTING {
            (format!("forms nest more than {MAX_NESTING} deep"), "check for missing `)`, or build the data in a loop")
        } else if self.syntax.tokens.len() >= MAX_TOKENS {
            (format!("the file holds more than {MAX_TOKENS} tokens"), "split it into several files")
        } else if self.faults.len() >= MAX_FAULTS {
            ("there are too many faults to read further".to_owned(), "mend the earlier ones first")
        } else {
            return Ok(());
        };
        let limit = Diagnostic::error("read::limit", message).at(self.source, token.span, "").with_help(help);
        Err(Diagnostic::combine(self.faults.drain(..).chain([limit.clone()])).unwrap_or(limit))
    }

    fn open(&mut self, token: Token, text: &str) {
        let (mut backquotes, guarded) = self.pending.last().map_or((0, false), |at| (at.backquotes, at.guarded));
        match token.kind {
            Kind::Backquote => backquotes += 1,
            Kind::Comma | Kind::Splice if backquotes > 0 => backquotes -= 1,
            Kind::Comma | Kind::Splice => {
                let help = "separate items with spaces; a comma belongs only inside a backquoted form";
                self.fault("read::comma", token.span, "this comma is not inside a backquote", help);
                return;
            }
            Kind::Dispatch if !text.ends_with(|c: char| "#'.=aAcCpPsS".contains(c) || c.is_ascii_digit()) => {
                let help = "to use `#` at the start of a name, write the name between bars, as in `|#1|`";
                self.fault("read::dispatch", token.span, &format!("`{text}` has no meaning to the reader"), help);
            }
            _ => {}
        }
        let guarded = guarded || token.kind == Kind::Conditional;
        self.pending.push(Pending { token, data: 0, dot: None, backquotes, guarded });
    }

    /// Hands a finished datum to whatever waits for it.
    fn datum(&mut self) {
        while let Some(within) = self.pending.last_mut() {
            within.data += 1;
            if within.token.kind == Kind::Open || within.token.kind == Kind::Conditional && within.data < 2 {
                return;
            }
            let conditional = within.token.kind == Kind::Conditional;
            self.pending.pop();
            // How many data follow a dot now depends on the features.
            if let Some(list) = self.pending.last_mut().filter(|_| conditional) {
                list.dot = None;
            }
        }
    }

    fn drop_prefixes(&mut self) {
        while let Some(prefix) = self.pending.pop_if(|last| last.token.kind != Kind::Open) {
            let message = format!("a form is missing after `{}`", prefix.token.text(self.source.text()));
            self.fault("read::missing_form", prefix.token.span, &message, "add the form, or delete the mark");
        }
    }

    fn close(&mut self) {
        self.drop_prefixes();
        match self.pending.pop() {
            None => self.surplus = true,
            Some(Pending { dot: Some((dot, before)), data, .. }) if data != before + 1 => self.misplaced_dot(dot),
            Some(_) => {}
        }
        self.datum();
    }

    fn misplaced_dot(&mut self, dot: Span) {
        let help = "a dot stands before the last item of a list, as in `(a . b)`; write text as a string";
        self.fault("read::dot", dot, "this dot is out of place", help);
    }

    fn finish(mut self) -> Result<Syntax, Diagnostic> {
        // Whatever never ends has swallowed parentheses, so counting them would only mislead.
        if self.syntax.tokens.last().is_none_or(|last| last.kind != Kind::Unfinished) {
            self.drop_prefixes();
            if self.surplus || !self.pending.is_empty() {
                self.faults.extend(balance::faults(self.source, &self.syntax.tokens));
            }
        }
        self.faults.sort_by_key(|fault| fault.labels.first().map(|label| label.span.start));
        if let Some(last) = self.syntax.tokens.last().filter(|last| last.kind == Kind::Unfinished) {
            // After a lost quote, strings are read as code and code as strings, so only the cause is told.
            let cause = unfinished(self.source, &self.syntax.tokens);
            let start = cause.labels.first().map_or(last.span.start, |label| label.span.start);
            self.faults.retain(|fault| fault.labels.first().is_some_and(|label| label.span.start <= start));
        }
        Diagnostic::combine(self.faults).map_or(Ok(self.syntax), Err)
    }
}

/// The fault of a text whose last token never ends.
fn unfinished(source: &Source, tokens: &[Token]) -> Diagnostic {
    let text = source.text();
    let mut culprit = tokens[tokens.len() - 1];
    let (what, end) = match culprit.text(text).chars().next() {
        Some('#') => ("comment", "|#"),
        Some('|') => ("name", "|"),
        _ => ("string", "\""),
    };
    if what == "string" {
        // One lost quote turns the rest of the file inside out: blame the first string that looks like code.
        let is_code = |written: &str| {
            written.contains('”') && !written.contains('“')
                || written.lines().skip(1).any(|line| line.trim_start().starts_with('('))
                || written.lines().next().is_some_and(|line| line.len() < written.len() && line.ends_with(')'))
        };
        culprit =
            *tokens.iter().find(|token| token.kind == Kind::String && is_code(token.text(text))).unwrap_or(&culprit);
    }
    let line = culprit.text(text).lines().next().unwrap_or_default();
    let help = if what == "string" && line.contains('”') {
        "it seems to end in `”` (U+201D), a curly quote: retype that as `\"`".to_owned()
    } else {
        format!("add the `{end}` that ends it")
    };
    let start = culprit.span.start as usize;
    Diagnostic::error("read::unfinished", format!("this {what} never ends"))
        .at(source, start..start + line.len(), "it begins here")
        .with_help(help)
}

#[cfg(test)]
mod tests;
