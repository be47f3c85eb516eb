//! Reading commands: from a terminal with editing, history and completion, or from a pipe.

use std::borrow::Cow;
use std::io::BufRead;
use std::path::PathBuf;
use std::sync::Arc;

use mindfield_grammar::{Diagnostic, MAX_NESTING, Source, is_unfinished};
use mindfield_runtime::{Session, time};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};

use super::completion::Names;
use super::{Debugger, Link};
use crate::output::{self, Outcome};

const HISTORY_LINES: usize = 5000;

/// What the line editor knows of the debugger while a line is typed.
#[derive(Default)]
struct Assistant {
    session: Option<Session>,
    agents: Vec<String>,
    colour: bool,
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, context: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let word = line[..at].rsplit([' ', '\t', '\n', '(', ')', '\'', '"', '`', ',']).next().unwrap_or_default();
        let (start, typed) = (at - word.len(), word.to_lowercase());
        let kind = Names::at(&line[..start], word);
        if kind == Names::Files {
            return FilenameCompleter::new().complete(line, at, context);
        }
        let mut names = self.session.as_ref().map(|session| kind.of(session, &self.agents)).unwrap_or_default();
        names.retain(|name| name.starts_with(&typed));
        names.sort();
        names.dedup();
        Ok((start, names.into_iter().map(|name| Pair { display: name.clone(), replacement: name }).collect()))
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Highlighter for Assistant {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        output::paint(self.colour, "1;34", prompt).into()
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::Helper for Assistant {}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("mindfield");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

fn unreadable(cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error("repl::input", format!("cannot read commands: {cause}"))
        .with_help("use a terminal, or pipe in a text file")
}

/// The terminal's line editor.
pub struct Prompt(Editor<Assistant, DefaultHistory>);

impl Prompt {
    /// Takes over the terminal, and has Ctrl-C interrupt `link` from now on.
    pub fn new(link: Arc<Link>) -> Outcome<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES);
        let editor = config.and_then(|config| Editor::with_config(config.auto_add_history(true).build()));
        let editor = editor.map_err(|cause| unreadable(&cause))?;
        // This comes second, since the editor installs a handler of its own. While it reads, Ctrl-C is a mere key.
        ctrlc::set_handler(move || link.interrupt()).map_err(|cause| unreadable(&cause))?;
        Ok(Self(editor))
    }
}

/// Carries out a command, and reports its fault. Gives whether it succeeded, or an error if nothing can be printed.
fn attempt(debugger: &mut Debugger, command: &str) -> Outcome<bool> {
    let link = debugger.link.clone();
    let outcome = link.in_time(|| debugger.execute(command));
    link.verdict()?;
    Ok(outcome.inspect_err(|fault| link.report(fault)).is_ok())
}

/// Takes commands from the terminal until the person leaves.
pub fn converse(debugger: &mut Debugger, Prompt(mut editor): Prompt) -> Outcome {
    // The debugger is as useful without a history, so a file that cannot be used is no fault.
    let history = history_file();
    history.iter().for_each(|file| _ = editor.load_history(file));
    debugger.link.say("`help` lists the commands, Tab completes, Ctrl-C stops a run, and Ctrl-D leaves.");
    while !debugger.is_finished() {
        let agents = debugger.world().map(|world| world.names().map(str::to_owned).collect()).unwrap_or_default();
        let colour = output::wants_colour(&std::io::stdout());
        editor.set_helper(Some(Assistant { session: debugger.session().ok().cloned(), agents, colour }));
        let who = debugger.world().ok().zip(debugger.chosen).and_then(|(world, agent)| world.agents().get(agent));
        let who = who.map(|agent| format!("{} ", agent.name())).unwrap_or_default();
        debugger.link.end_line();
        let line = editor.readline(&format!("{who}{}> ", time::show(debugger.timeline.now.time())));
        editor.set_helper(None);
        history.iter().for_each(|file| _ = editor.append_history(file));
        match line {
            Ok(line) => drop(attempt(debugger, &line)?),
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(unreadable(&cause)),
        }
    }
    Ok(())
}

/// The brackets and the quote that whole lines leave open, which stand in for them so that a long form is not read
/// again at each line. Lists that nest too deeply count as closed, for the reader to refuse.
fn still_open(lines: String) -> String {
    if !is_unfinished(&lines) {
        return String::new();
    }
    let most = lines.matches('(').count();
    let open = [("", ""), ("\"", "\""), ("|", "|"), ("#|", "|#")].into_iter().find_map(|(opener, closer)| {
        let needs_more = |&brackets: &usize| is_unfinished(&format!("{lines}{closer}{}", ")".repeat(brackets)));
        let depth = (!needs_more(&most)).then(|| Vec::from_iter(0..most).partition_point(needs_more))?;
        Some(if depth > MAX_NESTING { String::new() } else { "(".repeat(depth) + opener })
    });
    open.unwrap_or(lines)
}

/// Takes commands from a pipe or a file, repeating each if `echo`. Gives how many failed.
pub fn obey(debugger: &mut Debugger, mut input: impl BufRead, echo: bool) -> Outcome<usize> {
    let mut failures = 0;
    let (mut command, mut open, mut bytes) = (String::new(), String::new(), Vec::new());
    while !debugger.is_finished() {
        bytes.clear();
        let limited = &mut std::io::Read::take(&mut input, mindfield_grammar::MAX_FILE_BYTES);
        let is_last = limited.read_until(b'\n', &mut bytes).map_err(|cause| unreadable(&cause))? == 0;
        if bytes.contains(&0) {
            return Err(unreadable(&"the input is not plain text"));
        }
        let line = Source::decode("", &bytes);
        command += line.text();
        open = still_open(open + line.text());
        if is_last || open.is_empty() {
            if echo && !command.trim().is_empty() {
                debugger.link.say(&format!("> {}", command.trim()));
            }
            failures += usize::from(!attempt(debugger, &std::mem::take(&mut command))?);
        }
        debugger.finished |= is_last;
    }
    debugger.link.end_line();
    Ok(failures)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_left_open_ends_where_the_whole_text_does(lines in prop::collection::vec(r#"[()"|#;'\\a ]{0,6}"#, 1..8)) {
            let (mut whole, mut open) = (String::new(), String::new());
            // The space keeps a backslash from carrying a name over the line's end, which no stand-in records.
            for line in lines.iter().map(|line| format!("{line} \n")) {
                whole += &line;
                open = still_open(open + &line);
                prop_assert_eq!(!open.is_empty(), is_unfinished(&whole), "{:?}", whole);
            }
        }
    }
}
