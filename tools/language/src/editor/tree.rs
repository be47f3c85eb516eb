//! A Lisp text as nested forms with their places, whatever its mistakes.

use mindfield_grammar::{Kind, Source, Span, Token, mend, read};

pub(super) enum Shape {
    /// A name or a number, in lower case.
    Word(String),
    /// A string, without its quotes.
    Text(String),
    List(Vec<Form>),
    /// A form after a quote or a backquote, or with `false` after a comma.
    Quoted(bool, Box<Form>),
    Other,
}

pub(super) struct Form {
    pub span: Span,
    pub shape: Shape,
}

impl Form {
    pub fn word(&self) -> Option<&str> {
        if let Shape::Word(word) = &self.shape { Some(word) } else { None }
    }

    pub fn items(&self) -> Option<&[Form]> {
        if let Shape::List(items) = &self.shape { Some(items) } else { None }
    }

    pub fn is_text(&self) -> bool {
        matches!(self.shape, Shape::Text(_))
    }

    /// What it quotes, if it is a quoted form.
    pub fn quoted(&self) -> Option<&Form> {
        if let Shape::Quoted(true, inner) = &self.shape { Some(inner) } else { None }
    }
}

/// The forms at the top of a file.
pub(super) fn forms(source: &Source) -> Vec<Form> {
    let (source, syntax) = read(source).map_or_else(|_| (mend(source), None), |it| (source.clone(), Some(it)));
    let mut tokens = syntax.or_else(|| read(&source).ok()).unwrap_or_default().tokens.into_iter().peekable();
    std::iter::from_fn(|| next(&mut tokens, source.text())).collect()
}

/// The reader has seen to it that lists are closed, and do not nest too deep for this.
fn next(tokens: &mut std::iter::Peekable<impl Iterator<Item = Token>>, text: &str) -> Option<Form> {
    let token = tokens.next_if(|token| token.kind != Kind::Close)?;
    let mut span = token.span;
    let shape = match token.kind {
        Kind::Atom => Shape::Word(token.text(text).to_lowercase()),
        Kind::String => Shape::Text(mindfield_grammar::string_contents(token.text(text))),
        Kind::Open => {
            let items = std::iter::from_fn(|| next(tokens, text)).collect();
            span.end = tokens.next().map_or(span.end, |close| close.span.end);
            Shape::List(items)
        }
        Kind::Quote | Kind::Backquote | Kind::Comma | Kind::Splice | Kind::Dispatch => {
            let inner = next(tokens, text)?;
            span.end = inner.span.end;
            Shape::Quoted(matches!(token.kind, Kind::Quote | Kind::Backquote), Box::new(inner))
        }
        _ => Shape::Other,
    };
    Some(Form { span, shape })
}
