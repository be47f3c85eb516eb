//! A mind that has been loaded from rule files and has not run. Agents start as clones of one.

use std::sync::Arc;

use mindfield_embodied::{Atom, Facts, Needs, symbol_of};
use mindfield_grammar::{Diagnostic, Kind, Severity, Source};
use mindfield_runtime::{Seed, Session, Symbol, Value, sym};

use super::behaviour::{Behaviour, Stack};
use crate::file::{Files, Node};

/// A loaded mind. Load it once, share it behind an `Arc`, and give it to any number of [`Recruit`](crate::Recruit)s.
pub struct Template {
    pub(crate) session: Session,
    pub(crate) needs: Needs,
    sources: Vec<Source>,
    productions: Vec<String>,
    behaviours: Vec<Behaviour>,
    warnings: Vec<Diagnostic>,
    /// The session that it was loaded into, kept if loading drew random numbers. Each agent then loads its own.
    before_loading: Option<Session>,
    /// Whether each agent's seed reaches its Lisp, as it does in all but a saved run of format version 1.
    pub(crate) is_seeded: bool,
}

impl Template {
    /// As [`Self::load`], into a session without a model. Whatever its Lisp reads comes from `files`.
    pub(crate) fn load_through(
        mut blank: Session,
        files: &Files,
        sources: &[Source],
        parameters: &Facts,
    ) -> Result<Self, Diagnostic> {
        files.serve(&mut blank);
        blank.override_parameter(sym::V, Value::Nil)?;
        for (name, value) in &parameters.0 {
            let (name, value) = (blank.symbols.read(&format!(":{name}")), value.value(&mut blank.symbols));
            blank.override_parameter(name, value)?;
        }
        let seed = (!files.has_version_1_streams()).then(Seed::default);
        let loaded = Self::load_into(blank.clone(), sources, seed)?;
        Ok(Self { before_loading: (loaded.is_seeded && loaded.session.has_drawn()).then_some(blank), ..loaded })
    }

    /// The mind that one agent starts as: this one, unless loading draws random numbers.
    pub(crate) fn for_agent(self: Arc<Self>, seed: Seed) -> Result<Arc<Self>, Diagnostic> {
        match &self.before_loading {
            Some(blank) => Self::load_into(blank.clone(), &self.sources, Some(seed)).map(Arc::new),
            None => Ok(self),
        }
    }

    fn load_into(mut session: Session, sources: &[Source], seed: Option<Seed>) -> Result<Self, Diagnostic> {
        seed.inspect(|seed| session.override_seed(seed.0));
        // In a saved run of format version 1, which has no seed here, a later goal replaced an earlier one.
        let mut stack = Stack::prepare(&mut session, if seed.is_some() { sources } else { &[] })?;
        let first = sources.first().filter(|source| has_form(source, &["define-model", "define-model-fct"]));
        if let Some(source) = first {
            session.load_source(source)?;
        }
        if session.models().len() == 0 {
            session.eval("(define-model agent)")?;
        }
        first.map(|source| check_loaded(&session, source)).transpose()?;
        first.inspect(|source| stack.note(&mut session, 0, source));
        let mut warnings = session.console.take_warnings();
        for (index, source) in sources.iter().enumerate().skip(usize::from(first.is_some())) {
            add_forms(&mut session, source)?;
            check_loaded(&session, source)?;
            stack.note(&mut session, index, source);
            // Files that are made to be combined declare the types and names that they share.
            let is_repeat = |warning: &Diagnostic| ["type::redefined", "chunk::redefined"].contains(&warning.code);
            warnings.extend(session.console.take_warnings().into_iter().filter(|warning| !is_repeat(warning)));
        }
        warnings.retain(|warning| warning.severity > Severity::Hint);
        let defines_functions = |source| has_form(source, &["defun", "defmethod", "lambda", "flet", "labels"]);
        let needs = Needs::of(&session, sources.iter().chain(session.lisp.files_read()).any(defines_functions));
        let productions = session.eval("(all-productions)")?;
        let productions =
            session.lisp.items(productions).filter_map(Value::symbol).map(|name| session.symbols.lower(name)).collect();
        session.console.take_text();
        Ok(Self {
            session,
            needs,
            sources: sources.to_vec(),
            productions,
            behaviours: stack.behaviours,
            warnings,
            before_loading: None,
            is_seeded: seed.is_some(),
        })
    }

    /// The rule files.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The names of its productions, in lower case.
    pub fn productions(&self) -> &[String] {
        &self.productions
    }

    /// Its behaviours, if it has the goal module of threaded cognition.
    pub fn behaviours(&self) -> &[Behaviour] {
        &self.behaviours
    }

    /// What loading warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Reads a table as a chunk for this mind, which must know its type and slots.
    pub fn check_chunk(&self, node: &Node) -> Result<Facts, Diagnostic> {
        let (types, symbols) = (&self.session.mind.types, &self.session.symbols);
        let declared = node.optional("isa", |isa| {
            let name = isa.text()?;
            types.get(symbol_of(name)).map(|_| symbol_of(name)).ok_or_else(|| {
                isa.unknown("chunk type in the rule files called", name, types.names().map(|name| symbols.lower(name)))
            })
        })?;
        let allowed = |slot: &Symbol| types.allows(declared, *slot);
        match node.table()?.iter().find(|(slot, _)| *slot != "isa" && !allowed(&symbol_of(slot))) {
            Some((slot, value)) => Err(value.key().unknown(
                "slot in the rule files called",
                slot,
                types.slots().filter(allowed).map(|slot| symbols.lower(slot)),
            )),
            None => node.facts(),
        }
    }

    /// Checks that a parameter exists and takes the value, which is written at `node`.
    pub(crate) fn check_parameter(&self, name: &str, value: &Atom, node: &Node) -> Result<(), Diagnostic> {
        let session = &self.session;
        let Some(entry) = session.registry().parameters.get(&symbol_of(&format!(":{name}"))) else {
            let known = session.registry().parameters.keys().map(|known| session.symbols.lower(*known)[1..].to_owned());
            return Err(node.key().unknown("parameter", name, known));
        };
        let plain = value.value(&mut session.symbols.clone());
        session.check_parameter(symbol_of(&format!(":{name}")).into(), plain, [None; 2]).map(drop).map_err(|_| {
            node.fault(format!("`:{name}` cannot be `{value}`"), format!("give it {}", entry.declared.check.describe()))
        })
    }
}

/// Whether a file has a form that starts with one of these words. Comments and strings do not count.
pub(super) fn has_form(source: &Source, heads: &[&str]) -> bool {
    let tokens = mindfield_grammar::read(source).unwrap_or_default().tokens;
    let is_wanted = |word: &str| heads.iter().any(|head| head.eq_ignore_ascii_case(word));
    tokens.windows(2).any(|pair| pair[0].kind == Kind::Open && is_wanted(pair[1].text(source.text())))
}

/// Refuses a file that has left the session with a second model, or has run it.
fn check_loaded(session: &Session, source: &Source) -> Result<(), Diagnostic> {
    let help = match (session.models().len(), session.now()) {
        (1, 0) => return Ok(()),
        (1, _) => "take out its call of `run`: the scenario runs the model",
        _ => "an agent has one model: keep one `define-model`, in the first of its rule files",
    };
    Err(Diagnostic::error("scenario::rules", format!("`{}` is not one agent's rule file", source.name()))
        .with_help(help))
}

/// Evaluates a file in the model that is there: `clear-all` is left out, and `define-model` gives only its body.
fn add_forms(session: &mut Session, source: &Source) -> mindfield_runtime::Result {
    let forms = session.read_source(source)?;
    session.lisp.protect(forms);
    let mut flat = Vec::new();
    for (form, place) in session.lisp.placed_items(forms) {
        match session.lisp.uncons(form).and_then(|(head, _)| head.symbol()) {
            Some(head) if head == Symbol::of("CLEAR-ALL") => {}
            Some(head) if head == Symbol::of("DEFINE-MODEL") => flat.extend(session.lisp.placed_items(form).skip(2)),
            _ => flat.push((form, place)),
        }
    }
    for (form, place) in flat {
        let code = session.compile(form, place, &[])?;
        session.evaluate(&code, &[])?;
    }
    Ok(())
}
