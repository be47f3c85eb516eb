//! Reading commands from a terminal, with editing, history and completion.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use mindfield_grammar::is_unfinished;
use mindfield_study::Result;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};

use super::console::unreadable;
use super::desk::Desk;
use crate::cli::output;
use crate::debugger::{Completion, Completions, Link, Renderer};

const HISTORY_LINES: usize = 5000;
const GREETING: &str = "`help` lists the commands, Tab completes, Ctrl-C stops a run, and Ctrl-D leaves.";

/// What the line editor knows of the debugger while a line is typed.
struct Assistant {
    completions: Completions,
    colour: bool,
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, context: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        match self.completions.complete(&line[..at]) {
            Completion::File => FilenameCompleter::new().complete(line, at, context),
            Completion::Names { start, names } => {
                Ok((start, names.into_iter().map(|name| Pair { display: name.clone(), replacement: name }).collect()))
            }
        }
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Highlighter for Assistant {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        crate::text::paint(self.colour, "1;34", prompt).into()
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

/// The terminal's line editor.
pub struct Prompt(Editor<Assistant, DefaultHistory>);

impl Prompt {
    /// Takes over the terminal, and has Ctrl-C interrupt `link` from now on.
    pub fn new(link: Arc<Link>) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES);
        let editor = config.and_then(|config| Editor::with_config(config.auto_add_history(true).build()));
        let editor = editor.map_err(|cause| unreadable(&cause))?;
        // This comes second, since the editor installs a handler of its own. While it reads, Ctrl-C is a mere key.
        ctrlc::set_handler(move || link.interrupt()).map_err(|cause| unreadable(&cause))?;
        Ok(Self(editor))
    }

    /// Takes commands until the person leaves, or nothing reads the replies.
    pub fn read_commands(self, desk: &Desk) -> Result {
        // The debugger is as useful without a history, so a file that cannot be used is no fault.
        let (Self(mut editor), history) = (self, history_file());
        history.iter().for_each(|file| _ = editor.load_history(file));
        desk.take().1.show(|renderer| renderer.lines(GREETING));
        while !desk.take().1.has_quit() && !output::is_closed() {
            let taken = desk.take();
            let (debugger, console) = &*taken;
            let colour = output::wants_colour(&std::io::stdout());
            editor.set_helper(Some(Assistant { completions: Completions::of(debugger), colour }));
            let who = debugger.followed().map(|name| name + " ").unwrap_or_default();
            console.show(Renderer::end_line);
            let prompt = format!("{who}{}> ", debugger.position().time);
            drop(taken);
            let line = editor.readline(&prompt);
            editor.set_helper(None);
            history.iter().for_each(|file| _ = editor.append_history(file));
            match line {
                Ok(line) => desk.execute(&line)?,
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => break,
                Err(cause) => return Err(unreadable(&cause)),
            }
        }
        Ok(())
    }
}
