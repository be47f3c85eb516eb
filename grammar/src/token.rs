//! Text as tokens with spans.
//!
//! Invariant: time is linear in the text, and pest is never asked for more than a few tokens at once, so its
//! working memory does not grow with the file.

use pest::Parser;

use crate::Span;

mod generated {
    #[derive(pest_derive::Parser)]
    #[grammar = "lisp.pest"]
    pub struct Tokenizer;
}
use generated::{Rule, Tokenizer};

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `(`
    Open,
    /// `)`
    Close,
    /// A symbol or a number.
    Atom,
    /// A string, with its quotes.
    String,
    /// A character, such as `#\a`.
    Character,
    /// The dot of a pair.
    Dot,
    /// `'`
    Quote,
    /// A backquote.
    Backquote,
    /// `,`
    Comma,
    /// `,@`
    Splice,
    /// `#+` or `#-`, which a feature and a form follow.
    Conditional,
    /// A whole datum that begins with `#`, such as `#xFF` or `#:name`.
    Literal,
    /// A prefix that begins with `#`, such as `#'`, `#2A` or the `#` of a vector.
    Dispatch,
    /// A string, a `|name|` or a block comment that runs to the end of the text.
    Unfinished,
    /// A character that belongs to no token.
    Stray,
}

/// The smallest piece of syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: Kind,
    /// Where it is.
    pub span: Span,
}

impl Token {
    /// The token's characters, given the text that it came from.
    pub fn text(self, text: &str) -> &str {
        &text[self.span.start as usize..self.span.end as usize]
    }
}

/// The tokens of a text from a byte on, without its comments.
pub(crate) fn tokens(text: &str, mut at: usize) -> impl Iterator<Item = Token> + '_ {
    let mut batch = Vec::new();
    std::iter::from_fn(move || {
        while batch.is_empty() {
            at = next_batch(text, at, &mut batch)?;
            batch.reverse();
        }
        batch.pop()
    })
}

/// Adds the next few tokens, and gives the byte after them.
fn next_batch(text: &str, start: usize, batch: &mut Vec<Token>) -> Option<usize> {
    let mut end = start;
    for pair in Tokenizer::parse(Rule::batch, &text[start..]).ok()? {
        let from = start + pair.as_span().start();
        end = start + pair.as_span().end();
        let kind = match pair.as_rule() {
            Rule::remark => continue,
            Rule::open => Kind::Open,
            Rule::close => Kind::Close,
            Rule::atom if pair.as_str() == "." => Kind::Dot,
            Rule::atom => Kind::Atom,
            Rule::string | Rule::curly_string => Kind::String,
            Rule::character => Kind::Character,
            Rule::quote => Kind::Quote,
            Rule::backquote => Kind::Backquote,
            Rule::comma => Kind::Comma,
            Rule::splice => Kind::Splice,
            Rule::conditional => Kind::Conditional,
            Rule::literal => Kind::Literal,
            Rule::dispatch => Kind::Dispatch,
            Rule::open_string => Kind::Unfinished,
            Rule::comment => {
                return comment_end(text, end).or_else(|| {
                    batch.push(Token { kind: Kind::Unfinished, span: (from..text.len()).into() });
                    Some(text.len())
                });
            }
            _ => Kind::Stray,
        };
        batch.push(Token { kind, span: (from..end).into() });
    }
    Some(end)
}

/// The byte after the block comment whose inside begins at `at`.
fn comment_end(text: &str, mut at: usize) -> Option<usize> {
    let mut depth = 1_usize;
    while depth > 0 {
        let run = Tokenizer::parse(Rule::comment_mark, &text[at..]).ok()?.as_str();
        depth = if run.ends_with("#|") { depth + 1 } else { depth - 1 };
        at += run.len();
    }
    Some(at)
}

/// The characters that have names, each under its usual name first.
pub const CHARACTER_NAMES: &[(&str, char)] = &[
    ("Space", ' '),
    ("Newline", '\n'),
    ("Tab", '\t'),
    ("Return", '\r'),
    ("Page", '\u{c}'),
    ("Backspace", '\u{8}'),
    ("Rubout", '\u{7f}'),
    ("Nul", '\0'),
    ("Esc", '\u{1b}'),
    ("Bel", '\u{7}'),
    ("Linefeed", '\n'),
    ("Delete", '\u{7f}'),
    ("Null", '\0'),
    ("Escape", '\u{1b}'),
];

/// The character that is written after `#\`: itself, its name, or `U+` and its code.
pub fn character(written: &str) -> Option<char> {
    let mut characters = written.chars();
    let first = characters.next()?;
    if characters.next().is_none() {
        return Some(first);
    }
    let named = CHARACTER_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(written));
    named.map(|&(_, character)| character).or_else(|| {
        let code = written.strip_prefix(['U', 'u'])?.trim_start_matches('+');
        char::from_u32(u32::from_str_radix(code, 16).ok()?)
    })
}

/// The characters that a string token stands for.
pub fn string_contents(written: &str) -> String {
    let mut characters = written.chars();
    characters.next();
    characters.next_back();
    std::iter::from_fn(|| characters.next().and_then(|c| if c == '\\' { characters.next() } else { Some(c) })).collect()
}
