//! Faults and warnings as text, in colour or without.

use miette::{GraphicalReportHandler, GraphicalTheme};
use mindfield_grammar::Diagnostic;

/// A diagnostic as a person reads it, with the source beside it.
pub fn render(fault: &Diagnostic, colour: bool) -> String {
    let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut text = String::new();
    match GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).render_report(&mut text, fault) {
        Ok(()) => text,
        Err(_) => fault.one_line() + "\n",
    }
}

/// Text in an ANSI style, such as `1;31`, if `colour` is wanted.
pub(crate) fn paint(colour: bool, style: &str, text: &str) -> String {
    if colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}

/// A diagnostic and those related to it in a few lines each, which begin `file:line:column:` as editors expect.
pub fn render_briefly(fault: &Diagnostic, colour: bool) -> String {
    /// How much of a long line is shown on each side of the place.
    const CONTEXT: usize = 100;
    let (word, style) = [("hint", "1;36"), ("warning", "1;33"), ("error", "1;31")][fault.severity as usize];
    let place = fault.place().map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
    let mut text = format!("{place}{}: {}\n", paint(colour, style, word), fault.message);
    for (source, label) in fault.source.iter().flat_map(|source| fault.labels.iter().map(move |label| (source, label)))
    {
        let (line, column) = source.line_and_column(label.span.start);
        let (span, skipped) = (source.line_span(line), column.saturating_sub(CONTEXT));
        let written = source.text()[span.start as usize..span.end as usize].chars().skip(skipped).take(2 * CONTEXT);
        let written: String = written.map(|it| if it.is_control() { ' ' } else { it }).collect();
        let marked = source.text().get(label.span.start as usize..label.span.end.min(span.end) as usize);
        let marks = "^".repeat(marked.map_or(1, |marked| marked.chars().count().clamp(1, CONTEXT)));
        let marks = paint(colour, style, format!("{marks} {}", label.text).trim_end());
        text += &format!("{line:>5} | {}\n      | {}{marks}\n", written.trim_end(), " ".repeat(column - 1 - skipped));
    }
    text.extend(fault.help.iter().map(|help| format!("      = {help}\n")));
    text.extend(fault.related.iter().map(|related| render_briefly(related, colour)));
    text
}
