//! Loading files, and evaluating their top-level forms.

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::{Source, Syntax};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fault::limit;
use super::globals::{LOAD_PATHNAME, LOAD_TRUENAME};
use super::names::{EVAL_WHEN, IF, PROGN};
use super::read::Reader;
use super::{FileKind, Lisp, Place};
use crate::lisp::{Embedding, Result, Session, Symbol, Value};

const SETQ: Symbol = Symbol::of("SETQ");

/// How deeply files may load one another.
pub const MAX_LOAD_DEPTH: usize = 64;

/// The code of the halt with which `quit` ends the outermost load, as if the file had ended.
pub(super) const QUIT: &str = "lisp::quit";

#[derive(Clone, Default)]
pub(super) struct Loads {
    /// The latest source of each name.
    numbers: IndexMap<String, u32, FxBuildHasher>,
    /// The tokens of sources that were loaded again, as a model is by a task that reloads it for each trial.
    reloaded: FxHashMap<u32, Arc<Syntax>>,
    /// The sources being loaded, the outermost first.
    loading: Vec<u32>,
}

impl Lisp {
    /// The innermost source that is being loaded now.
    pub fn loading(&self) -> Option<&Source> {
        self.loads.loading.last().map(|&number| &self.sources[number as usize])
    }

    /// A source's tokens, and its number.
    fn syntax_of(&mut self, source: &Source) -> Result<(Arc<Syntax>, u32)> {
        let latest = self.loads.numbers.get(source.name()).copied();
        let known = latest.filter(|&number| self.sources[number as usize] == *source);
        if let Some((number, syntax)) = known.and_then(|number| self.loads.reloaded.get_key_value(&number)) {
            return Ok((syntax.clone(), *number));
        }
        let syntax = Arc::new(mindfield_grammar::read(source)?);
        if let Some(number) = known {
            self.loads.reloaded.insert(number, syntax.clone());
            return Ok((syntax, number));
        }
        let number = self.sources.push(source.clone()) as u32;
        if let Some(outdated) = self.loads.numbers.insert(source.name().to_owned(), number) {
            self.loads.reloaded.remove(&outdated);
        }
        Ok((syntax, number))
    }
}

impl Session {
    /// Loads a file, as `load` does.
    pub fn load_file(&mut self, path: &Path) -> Result<Value> {
        self.without_pausing(|s| s.evaluate_file(path))
    }

    /// The same, in which Lisp may pause.
    pub(crate) fn evaluate_file(&mut self, path: &Path) -> Result<Value> {
        let found = self.source_file(path);
        let source = self.read_file(found.as_deref().unwrap_or(path))?;
        self.evaluate_source(&source)
    }

    /// The file that there is to load under a name, with or without its `.lisp`.
    pub(super) fn source_file(&mut self, path: &Path) -> Option<PathBuf> {
        let completed = path.extension().is_none().then(|| path.with_extension("lisp"));
        let mut names = [path.to_owned()].into_iter().chain(completed);
        names.find(|name| self.file_kind(name).is_some_and(|kind| kind != FileKind::Folder))
    }

    fn checked_syntax(&mut self, source: &Source) -> Result<(Arc<Syntax>, u32)> {
        let (syntax, number) = self.lisp.syntax_of(source)?;
        syntax.warnings.iter().for_each(|warning| self.report_warning(warning.clone()));
        Ok((syntax, number))
    }

    /// Evaluates every form of a source, and gives the last value.
    pub fn load_source(&mut self, source: &Source) -> Result<Value> {
        self.without_pausing(|s| s.evaluate_source(source))
    }

    /// The same, in which Lisp may pause.
    pub(super) fn evaluate_source(&mut self, source: &Source) -> Result<Value> {
        if self.lisp.loads.loading.len() >= MAX_LOAD_DEPTH {
            let message = format!("files load each other more than {MAX_LOAD_DEPTH} deep, at `{}`", source.name());
            return Err(limit(
                "lisp::load_depth",
                message,
                "check for a file that loads itself, or two that load each other",
            ));
        }
        let (syntax, number) = self.checked_syntax(source)?;
        let (top, bindings) = (self.lisp.stack.len(), self.lisp.bindings.len());
        // A name such as `<input>` is not a file's.
        let path = (!source.name().starts_with('<')).then(|| self.file_value(Path::new(source.name()))).into();
        self.lisp.loads.loading.push(number);
        self.lisp.bind(LOAD_TRUENAME, path);
        self.lisp.bind(LOAD_PATHNAME, path);
        let last = self.evaluate_forms(source, number, syntax);
        self.afterwards(last, move |s, mut last| {
            s.lisp.had_many = std::mem::take(&mut s.lisp.many);
            s.lisp.unbind(bindings);
            s.lisp.stack.truncate(top);
            s.lisp.loads.loading.pop();
            if s.lisp.loads.loading.is_empty()
                && matches!(&last, Err(crate::lisp::Error::Halt(why)) if why.code == QUIT)
            {
                last = Ok(Value::Nil);
            }
            let flushed = s.flush_files();
            last.and_then(|value| flushed.map(|()| value))
        })
    }

    fn evaluate_forms(&mut self, source: &Source, number: u32, syntax: Arc<Syntax>) -> Result<Value> {
        self.in_turns((source.clone(), syntax, 0), Ok(Value::Nil), move |s, (source, syntax, taken), last| {
            let mut reader = Reader::new(source, Some(number), &syntax.tokens[*taken..]);
            match last.or_else(|error| s.recover(error)).and_then(|last| Ok((last, reader.next(s)?))) {
                Ok((_, Some((form, place)))) => {
                    *taken = syntax.tokens.len() - reader.tokens_left();
                    Continue(s.evaluate_top_level(form, place))
                }
                ended => Break(ended.map(|(last, _)| last)),
            }
        })
    }

    /// Reads every form of a source, as a list whose items have places.
    pub fn read_source(&mut self, source: &Source) -> Result<Value> {
        let (syntax, number) = self.checked_syntax(source)?;
        let (mut reader, mut forms) = (Reader::new(source, Some(number), &syntax.tokens), vec![]);
        while let Some(form) = reader.next(self)? {
            forms.push(form);
        }
        Ok(forms.into_iter().rfold(Value::Nil, |rest, (form, place)| self.lisp.placed_cons(form, place, rest)))
    }

    /// Evaluates a form as `eval` does, once. It may collect garbage.
    pub fn evaluate_once(&mut self, form: Value, place: Option<Place>) -> Result<Value> {
        let result = self.without_pausing(|s| s.evaluate_top_level(form, place));
        self.lisp.had_many = std::mem::take(&mut self.lisp.many);
        result
    }

    /// The forms of a `progn` run one by one, so that each is compiled knowing the macros that the others define.
    pub(crate) fn evaluate_top_level(&mut self, form: Value, place: Option<Place>) -> Result<Value> {
        let (top, place) = (self.lisp.stack.len(), self.lisp.place_of_first(form).or(place));
        self.lisp.many = false;
        self.lisp.stack.push(form);
        let site = self.lisp.site;
        self.lisp.site = (place.or_else(|| self.lisp.call_site()), self.lisp.frames.len());
        let result = self.deeper(|s| s.evaluate_in_turn(form, place));
        self.afterwards(result, move |s, result| {
            s.lisp.site = site;
            s.lisp.stack.truncate(top);
            result.map_err(|error| s.with_place(s.blame_operator(form, error), place))
        })
    }

    fn evaluate_in_turn(&mut self, form: Value, place: Option<Place>) -> Result<Value> {
        let form = self.with_compiler(place, |c| c.expand_fully(form))?.unwrap_or(form);
        self.lisp.stack.push(form);
        let parts: Vec<_> = self.lisp.placed_items(form).map(|(part, own)| (part, own.or(place))).collect();
        self.lisp.stack.extend(parts.iter().map(|&(part, _)| part));
        let forms = match (self.lisp.first(form).symbol(), &parts[..]) {
            (Some(PROGN), [_, forms @ ..]) => forms,
            (Some(EVAL_WHEN), [_, (situations, _), forms @ ..]) if self.runs_now(*situations) => forms,
            (Some(SETQ), &[_, (Value::Symbol(name), _), (value, _)]) if self.lisp.set_as_fixed(name, value) => {
                return Ok(self.lisp.variable(name).into());
            }
            (Some(IF), &[_, (test, place), ref branches @ ..]) if matches!(branches.len(), 1 | 2) => {
                let branches = branches.to_vec();
                let truth = self.evaluate_top_level(test, place);
                return self.afterwards(truth, move |s, truth| {
                    s.lisp.many = false;
                    let chosen = branches.get(usize::from(truth?.is_nil()));
                    chosen.map_or(Ok(Value::Nil), |&(form, place)| s.evaluate_top_level(form, place))
                });
            }
            _ => {
                let function = self.thunk(form, place)?;
                return self.tail_call_pausably(function, &[]);
            }
        };
        self.in_turns((Arc::<[_]>::from(forms), 0), Ok(Value::Nil), |s, (forms, next), last| {
            let Some(&(form, place)) = forms.get(*next).filter(|_| last.is_ok()) else { return Break(last) };
            *next += 1;
            Continue(s.evaluate_top_level(form, place))
        })
    }
}
