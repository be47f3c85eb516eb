//! The one renderer, which keeps the debugger's own lines clear of the model's output.

use mindfield_grammar::{Diagnostic, Severity};
use textwrap::WordSeparator::AsciiSpace;
use textwrap::WordSplitter::NoHyphenation;

use super::run::status;
use super::{mind, run, world};
use crate::debugger::reply::{Message, Reply, SavedFile, Topic, Watched};
use crate::text::layout::{columns, count};
use crate::text::{paint, render_briefly};

/// Text to show: first the one part, then the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// What belongs on standard output.
    pub output: String,
    /// What belongs on standard error.
    pub errors: String,
}

/// Turns what a debugger says into text, in the order in which it is said.
#[derive(Clone, Debug, Default)]
pub struct Renderer {
    colour: bool,
    colour_errors: bool,
    is_mid_line: bool,
}

impl Renderer {
    /// A renderer that colours its output, its errors, both or neither.
    pub fn new(colour: bool, colour_errors: bool) -> Self {
        Self { colour, colour_errors, is_mid_line: false }
    }

    /// Ends the line that the model has left unfinished, if it has.
    pub fn end_line(&mut self) -> Text {
        Text { output: if std::mem::take(&mut self.is_mid_line) { "\n" } else { "" }.to_owned(), ..Text::default() }
    }

    /// Some lines, which start on a line of their own.
    pub fn lines(&mut self, text: &str) -> Text {
        Text { output: format!("{}{}\n", self.end_line().output, text.trim_end()), ..Text::default() }
    }

    /// A fault or a warning, with its line of source.
    pub fn fault(&mut self, fault: &Diagnostic) -> Text {
        let errors = match (fault.severity, fault.code) {
            (Severity::Hint, "chunk::implicit" | "lisp::error_output") => fault.one_line() + "\n",
            _ => render_briefly(fault, self.colour_errors),
        };
        Text { errors, ..self.end_line() }
    }

    /// What happened while a command was at work.
    pub fn message(&mut self, message: &Message) -> Text {
        let whose = |agent: &Option<String>| agent.as_ref().map(|name| format!("{name:12}")).unwrap_or_default();
        let text = match message {
            Message::Output(text) => return self.output(text),
            Message::Warning(warning) => return self.fault(warning),
            Message::Values(values) => return self.each(values),
            Message::TooManyWarnings(number) => {
                format!("That makes {number} warnings; any others from this command are not shown.")
            }
            Message::TrialWarning(warning) => format!("warning: {warning}"),
            Message::Event { agent, event } => whose(agent) + &event.line,
            Message::Watch { agent, time, buffer, seen } => {
                let held = match seen {
                    Watched::Buffer { contents } => mind::contents(contents),
                    Watched::Slot { slot, value, before } => format!("{slot} {value} (was {before})"),
                };
                format!("{}{time:>10}   watch {buffer:16} {held}", whose(agent))
            }
            Message::Repeated(typed) => status(&format!("As before: {typed}"), self.colour),
            Message::Replaced(number) => {
                status(&format!("This replaces what was typed after this point ({number} in all)."), self.colour)
            }
            Message::Opened(title) => status(&format!("Opened {title}."), self.colour),
            Message::Reloaded(title) => status(&format!("Reloaded {title}."), self.colour),
        };
        self.lines(&text)
    }

    /// What a command came to.
    pub fn reply(&mut self, reply: &Reply) -> Text {
        let text = match reply {
            Reply::Nothing | Reply::Quit | Reply::EventsRun(_) => return Text::default(),
            Reply::Values { values, has_printed, replaced_selected } => {
                let advice = "The old production has been selected, and will fire once more. \
                    `back 0` goes to before that choice.";
                let values = values.iter().filter(|_| !has_printed).map(String::as_str);
                return self.each(values.chain(replaced_selected.then_some(advice)));
            }
            Reply::Stopped(stop) => run::stop(stop, self.colour),
            Reply::PointSet(point) => {
                format!("{} {} is set.", if point.stops { "Breakpoint" } else { "Watch" }, point.number)
            }
            Reply::Points(points) if points.is_empty() => "There are no breakpoints or watches.".to_owned(),
            Reply::Points(points) => {
                return self.each(points.iter().map(|it| format!("{}  {}", it.number, it.command)));
            }
            Reply::PointsRemoved(points) => format!("Removed {}.", points.len()),
            Reply::Buffers(buffers) => mind::buffers(buffers),
            Reply::Chunks(chunks) => mind::chunks(chunks),
            Reply::Productions(productions) if productions.is_empty() => "There are no productions.".to_owned(),
            Reply::Productions(productions) => return self.each(productions.iter().map(|it| &it.definition)),
            Reply::Queue(queue) => mind::queue(queue),
            Reply::Conflict(conflict) => mind::conflict(conflict),
            Reply::Matches(matches) => return self.each(matches.iter().map(|it| &it.explanation)),
            Reply::Why(why) => mind::why(why),
            Reply::Retrieval(Some(retrieval)) => mind::retrieval(retrieval),
            Reply::Retrieval(None) => "There has been no retrieval request.".to_owned(),
            Reply::Models(models) => {
                let rows =
                    models.iter().map(|it| vec![it.name.clone(), if it.is_current { "current" } else { "" }.into()]);
                mind::list(rows, 0, "There is no model.")
            }
            Reply::ModelChosen(name) => format!("The current model is {name}."),
            Reply::Agents { agents, metrics } => world::agents(agents, metrics.as_deref()),
            Reply::Following(agent) => format!("Following {}.", agent.as_deref().unwrap_or("everyone")),
            Reply::Hypotheses(text) => text.clone(),
            Reply::Map(map) => world::map(map, self.colour),
            Reply::Ordered(agents) => format!("Given to {}.", count(*agents, "agent")),
            Reply::Viewing(address) => format!("The page is at {address}"),
            Reply::Written(path) => format!("Wrote {path}."),
            Reply::Saved { path, files, left_out, commands } => saved(path, files, left_out, *commands),
            Reply::Commands(commands) => {
                let rows: Vec<_> = commands.iter().map(|it| vec![it.usage.clone(), it.summary.clone()]).collect();
                columns(&rows)
                    + "\nAny Lisp works too, and ACT-R's commands may leave out their parentheses. `help NAME` says more."
            }
            Reply::Help(topics) => return self.each(topics.iter().map(topic)),
        };
        self.lines(&text)
    }

    fn each(&mut self, parts: impl IntoIterator<Item = impl AsRef<str>>) -> Text {
        Text { output: parts.into_iter().map(|part| self.lines(part.as_ref()).output).collect(), ..Text::default() }
    }

    fn output(&mut self, text: &str) -> Text {
        let highlighted = |line: &str| {
            let styles = [(" PRODUCTION-FIRED ", "32"), (" RETRIEVAL-FAILURE", "33")];
            match styles.iter().find(|(word, _)| line.contains(word)) {
                Some((_, style)) if line.ends_with('\n') => paint(true, style, line.trim_end()) + "\n",
                _ => line.to_owned(),
            }
        };
        self.is_mid_line = !text.ends_with('\n');
        let output = if self.colour { text.split_inclusive('\n').map(highlighted).collect() } else { text.to_owned() };
        Text { output, ..Text::default() }
    }
}

fn saved(path: &str, files: &[SavedFile], left_out: &[String], commands: usize) -> String {
    let (commands, number) = (count(commands, "typed command"), count(files.len(), "file"));
    let mut text =
        format!("Wrote {path}.\nIt holds the seed, the settings, {commands} and the whole text of {number}.");
    text.extend(files.iter().map(|file| format!("\n  {} ({})", file.names.join(", "), count(file.bytes, "byte"))));
    text.extend(left_out.iter().map(|name| {
        format!("\nwarning: it lacks {name}, since it would have to name that folder; move the file beside the model")
    }));
    text
}

fn topic(topic: &Topic) -> String {
    let (heading, text) = match topic {
        Topic::Command { usage, help } => (usage, help.clone()),
        Topic::Parameter { name, help, takes, default, value } => {
            let now = value.as_ref().map(|value| format!(" It is now {value}.")).unwrap_or_default();
            (name, format!("{help} It takes {takes}; the default is {default}.{now}"))
        }
        Topic::Operator { usage } => (usage, "As in Common Lisp.".to_owned()),
        Topic::Module { module, names } => (module, names.join(" ")),
    };
    // The names of commands have hyphens, and must stay whole.
    let layout = textwrap::Options::new(100).word_separator(AsciiSpace).word_splitter(NoHyphenation);
    format!("{heading}\n{}", textwrap::fill(text.trim_end(), layout.initial_indent("  ").subsequent_indent("  ")))
}
