//! What a Lisp file's forms show without being evaluated. Comments and strings are never taken for code.

use mindfield_grammar::{Kind, Source, Syntax, Token, mend};
use mindfield_runtime::Symbol;
use mindfield_scenario::symbol_of;

const PRODUCTIONS: [&str; 4] = ["P", "DEFINE-P", "P*", "DEFINE-P*"];
/// The functions whose argument is a production.
const PRODUCTION_FUNCTIONS: [&str; 4] = ["P-FCT", "DEFINE-P-FCT", "P*-FCT", "DEFINE-P*-FCT"];
/// The other forms whose words the lints see for themselves, unless they stand inside a task's code.
const DEFINITIONS: [&str; 6] = ["CHUNK-TYPE", "DEFINE-CHUNKS", "ADD-DM", "GOAL-FOCUS", "SGP", "DECLARE-BUFFER-USAGE"];
const MODELS: [&str; 2] = ["DEFINE-MODEL", "DEFINE-MODEL-FCT"];
const MODULES: [&str; 2] = ["DEFINE-MODULE", "DEFINE-MODULE-FCT"];
pub(crate) const LOADERS: [&str; 5] = ["LOAD", "LOAD-ACT-R-MODEL", "LOAD-ACT-R-CODE", "ACTR-LOAD", "COMPILE-AND-LOAD"];
pub(crate) const MODIFIERS: [&str; 6] = ["=", "-", "<", ">", "<=", ">="];

/// A buffer that a production names, and the queries that it makes of it there.
pub(crate) struct BufferUse {
    pub buffer: Symbol,
    pub queries: Vec<Symbol>,
}

/// The facts about one file, whatever its mistakes.
#[derive(Default)]
pub(crate) struct Outline {
    /// Whether a production stands at the top level.
    has_bare_production: bool,
    pub defines_model: bool,
    pub defines_module: bool,
    pub loads_files: bool,
    pub adds_commands: bool,
    pub buffer_uses: Vec<BufferUse>,
    /// The names and strings in its task code, which is all but the plain definitions of a model.
    pub task_words: Vec<Symbol>,
    /// The names alone.
    pub task_names: Vec<Symbol>,
}

/// What is known of a list that is open.
#[derive(Clone, Copy, Default)]
struct Context {
    in_definition: bool,
    in_code: bool,
    in_production: bool,
    /// In a query, the index of its [`BufferUse`], and whether the next item is a value.
    query: Option<(usize, bool)>,
}

/// The sign and the buffer of a word such as `=goal>`.
pub(crate) fn buffer_mark(word: &str) -> Option<(&str, &str)> {
    let buffer = word.strip_prefix(['=', '?', '+', '*', '@', '-'])?.strip_suffix('>')?;
    (!["", "="].contains(&buffer)).then(|| (&word[..1], buffer))
}

fn is_among(name: Option<Symbol>, names: &[&str]) -> bool {
    names.iter().any(|&known| name == Some(Symbol::of(known)))
}

impl Outline {
    pub fn of(source: &Source) -> Self {
        let Ok(Syntax { tokens, .. }) = mindfield_grammar::read(source) else { return Self::of(&mend(source)) };
        let name_of = |token: &Token| (token.kind == Kind::Atom).then(|| symbol_of(token.text(source.text())));
        let (mut outline, mut current, mut outer) = (Self::default(), Context::default(), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let text = token.text(source.text());
            if current.in_production && matches!(token.kind, Kind::Open | Kind::Atom | Kind::String) {
                outline.note_statement_word(&mut current, text, name_of(token));
            }
            match token.kind {
                Kind::Open => {
                    let head = tokens.get(at + 1).and_then(name_of);
                    outline.note_form(head, outer.is_empty());
                    outer.push(current);
                    current = current.inside(head);
                }
                Kind::Close => current = outer.pop().unwrap_or_default(),
                Kind::Atom | Kind::String if !current.in_definition => {
                    outline.task_words.push(symbol_of(text.trim_matches('"')));
                    outline.task_names.extend(name_of(token));
                }
                _ => {}
            }
        }
        outline
    }

    /// Whether it holds productions for a model that something else must define.
    pub fn needs_model(&self) -> bool {
        self.has_bare_production && !self.defines_model && !self.loads_files
    }

    fn note_form(&mut self, head: Option<Symbol>, is_top_level: bool) {
        self.has_bare_production |= is_top_level && is_among(head, &PRODUCTIONS);
        self.defines_model |= is_among(head, &MODELS);
        self.defines_module |= is_among(head, &MODULES);
        self.loads_files |= is_among(head, &LOADERS);
        self.adds_commands |= is_among(head, &["ADD-ACT-R-COMMAND"]);
    }

    /// Notes one item of a production. `name` is that of an atom.
    fn note_statement_word(&mut self, context: &mut Context, text: &str, name: Option<Symbol>) {
        let opened = buffer_mark(text).map(|(_, buffer)| buffer);
        match (opened.filter(|_| name.is_some()), &mut context.query) {
            _ if text == "==>" || text.starts_with('!') => context.query = None,
            (Some(buffer), _) => {
                context.query = text.starts_with('?').then_some((self.buffer_uses.len(), false));
                self.buffer_uses.push(BufferUse { buffer: symbol_of(buffer), queries: Vec::new() });
            }
            (None, Some((_, is_value @ true))) => *is_value = false,
            (None, Some((index, is_value))) if !MODIFIERS.contains(&text) => {
                self.buffer_uses[*index].queries.extend(name);
                *is_value = true;
            }
            (None, _) => {}
        }
    }
}

impl Context {
    /// The context of a list that opens here.
    fn inside(self, head: Option<Symbol>) -> Self {
        let is_production = is_among(head, &PRODUCTIONS);
        Self {
            in_definition: self.in_definition || is_production || !self.in_code && is_among(head, &DEFINITIONS),
            in_code: self.in_code || !is_among(head, &MODELS[..1]),
            in_production: self.in_production || is_production || is_among(head, &PRODUCTION_FUNCTIONS),
            query: None,
        }
    }
}
