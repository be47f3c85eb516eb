//! The one shape of a message about a user's input: cause, place and a way out.

use std::fmt;

use crate::{Source, Span};

/// How many faults, and how many warnings, are reported for one file.
pub(crate) const MAX_FAULTS: usize = 20;
/// How many bytes of a label's stretch are shown.
const MAX_MARKED: usize = 2000;
/// How many bytes are shown on each side of it, if the lines are that long.
const MAX_AROUND: usize = 500;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The input works, but may not do what its author meant.
    Hint,
    /// Part of the input was dropped, ignored or repaired.
    Warning,
    /// The work cannot go on.
    Error,
}

/// A remark about one stretch of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The stretch.
    pub span: Span,
    /// The remark, which may be empty.
    pub text: String,
}

/// A name that was looked up and not found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undefined {
    /// What it was expected to name, such as `command`.
    pub kind: &'static str,
    /// The name.
    pub name: String,
}

/// A message about a user's input. It is boxed, so a `Result` that holds one stays small; its fields are
/// those of [`Details`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for the kind of fault, such as `rule::unbound_variable`.
    pub code: &'static str,
    /// The cause, in the modeller's words.
    pub message: String,
    /// The way out.
    pub help: Option<String>,
    /// The text that the labels point into.
    pub source: Option<Source>,
    /// Places in the source, the main one first.
    pub labels: Vec<Label>,
    /// Other faults found in the same pass.
    pub related: Vec<Diagnostic>,
    /// The name that was not found, if that is the cause.
    pub undefined: Option<Undefined>,
    /// What could have stood at the main place, if that is known.
    pub choices: Vec<String>,
}

impl Diagnostic {
    fn new(severity: Severity, code: &'static str, message: String) -> Self {
        Self(Box::new(Details {
            severity,
            code,
            message,
            help: None,
            source: None,
            labels: vec![],
            related: vec![],
            undefined: None,
            choices: vec![],
        }))
    }

    /// A fault that stops the work.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message.into())
    }

    /// A fault that the work goes on past.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message.into())
    }

    /// Something that may be a mistake.
    pub fn hint(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Hint, code, message.into())
    }

    /// Adds the way out.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Records that the cause is a name of this kind which was not found.
    #[must_use]
    pub fn with_undefined(mut self, kind: &'static str, name: impl Into<String>) -> Self {
        self.undefined = Some(Undefined { kind, name: name.into() });
        self
    }

    /// The same fault, where the work cannot go on past it.
    #[must_use]
    pub fn into_error(mut self) -> Self {
        self.severity = Severity::Error;
        self
    }

    /// Points at a place. Every place of one diagnostic lies in the same source.
    #[must_use]
    pub fn at(mut self, source: &Source, span: impl Into<Span>, label: impl Into<String>) -> Self {
        self.source = Some(source.clone());
        self.labels.push(Label { span: span.into(), text: label.into() });
        self
    }

    /// The first of several faults, carrying the rest; `None` if there are none.
    pub fn combine(faults: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut faults = faults.into_iter();
        let mut first = faults.next()?;
        first.related.extend(faults);
        Some(first)
    }

    /// The file name, line and column of the main place.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        let source = self.source.as_ref()?;
        let (line, column) = source.line_and_column(self.labels.first()?.span.start);
        Some((source.name(), line, column))
    }

    /// The whole message on one line: place, cause and way out.
    pub fn one_line(&self) -> String {
        let place = self.place().map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
        let help = self.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{place}{}{help}", self.message)
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.code))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Hint => miette::Severity::Advice,
            Severity::Warning => miette::Severity::Warning,
            Severity::Error => miette::Severity::Error,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(self.source.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        let source = self.source.as_ref().map_or("", Source::text);
        Some(Box::new(self.labels.iter().map(|label| {
            let start = label.span.start as usize;
            let end = source.floor_char_boundary((label.span.end as usize).min(start + MAX_MARKED)).max(start);
            let text = (!label.text.is_empty()).then(|| label.text.clone());
            miette::LabeledSpan::new_with_span(text, start..end)
        })))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.related.iter().map(|fault| fault as &dyn miette::Diagnostic)))
    }
}

impl miette::SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &miette::SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn miette::SpanContents<'a> + 'a>, miette::MietteError> {
        let (text, end) = (self.text(), span.offset() + span.len());
        // miette asks for the stretch between two labels, and shows them apart if it is refused.
        if span.len() > 2 * MAX_MARKED || end > text.len() {
            return Err(miette::MietteError::OutOfBounds);
        }
        let from = text.floor_char_boundary(span.offset().saturating_sub(MAX_AROUND));
        let window = &text[from..text.floor_char_boundary(end + MAX_AROUND)];
        let found = window.read_span(&(span.offset() - from, span.len()).into(), before, after)?;
        let start = from + found.span().offset();
        let (line, column) = self.line_and_column(start as u32);
        Ok(Box::new(miette::MietteSpanContents::new_named(
            self.name().to_owned(),
            found.data(),
            (start, found.span().len()).into(),
            line - 1,
            column - 1,
            found.line_count(),
        )))
    }
}
