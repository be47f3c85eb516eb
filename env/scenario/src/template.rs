//! A mind that has been loaded from rule files and has not run. Agents start as clones of one.

use mindfield_grammar::{Diagnostic, Severity, Source};
use mindfield_runtime::{Session, Symbol, Value, sym};

use crate::embodied::{self, Uses};
use crate::{Atom, Facts, Node, symbol_of};

/// A loaded mind. Load it once, share it behind an `Arc`, and give it to any number of [`Recruit`](crate::Recruit)s.
pub struct Template {
    pub(crate) session: Session,
    pub(crate) uses: Uses,
    /// The buffers that its rule files name, in lower case.
    pub(crate) buffers: Vec<String>,
    sources: Vec<Source>,
    productions: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl Template {
    /// Loads rule files into one mind. The first defines the model; the others add their forms to it, with or
    /// without a `define-model` of their own. `parameters`, named without their colons, win over any `sgp`.
    pub fn load(sources: &[Source], parameters: &Facts) -> Result<Self, Diagnostic> {
        let mut session = embodied::session();
        session.override_parameter(sym::V, Value::Nil)?;
        for (name, value) in &parameters.0 {
            let (name, value) = (session.symbols.read(&format!(":{name}")), value.value(&mut session.symbols));
            session.override_parameter(name, value)?;
        }
        let defines_model = |source: &Source| source.text().to_lowercase().contains("(define-model");
        let first = sources.first().filter(|source| defines_model(source));
        if let Some(source) = first {
            session.load_source(source)?;
        }
        if session.models().len() == 0 {
            session.eval("(define-model agent)")?;
        }
        if let Some(source) = first.filter(|_| session.models().len() > 1 || session.now() > 0) {
            let message = format!("`{}` is not one agent's rule file", source.name());
            return Err(Diagnostic::error("scenario::rules", message)
                .with_help("it must define one model and leave the running to the scenario"));
        }
        let mut warnings = session.console.take_warnings();
        for source in &sources[usize::from(first.is_some())..] {
            let began = session.now();
            add_forms(&mut session, source)?;
            if session.now() > began {
                let message = format!("`{}` runs the model, so its agents sleep until that time", source.name());
                warnings.push(Diagnostic::warning("scenario::rules", message).with_help("take out the call of `run`"));
            }
            // Files that are made to be combined declare the types and names that they share.
            let is_repeat = |warning: &Diagnostic| ["type::redefined", "chunk::redefined"].contains(&warning.code);
            warnings.extend(session.console.take_warnings().into_iter().filter(|warning| !is_repeat(warning)));
        }
        warnings.retain(|warning| warning.severity > Severity::Hint);
        let productions = session.eval("(all-productions)")?;
        let productions =
            session.lisp.items(productions).filter_map(Value::symbol).map(|name| session.symbols.lower(name)).collect();
        session.console.take_text();
        let uses = Uses::of(sources.iter().map(Source::text));
        Ok(Self { session, uses, buffers: buffers_named(sources), sources: sources.to_vec(), productions, warnings })
    }

    /// The rule files.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The names of its productions, in lower case.
    pub fn productions(&self) -> &[String] {
        &self.productions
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
            None => Facts::read(node),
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

fn buffers_named(sources: &[Source]) -> Vec<String> {
    let code = sources.iter().flat_map(|source| source.text().lines()).filter_map(|line| line.split(';').next());
    let named =
        code.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix(['+', '=', '?'])?.strip_suffix('>'));
    let distinct: std::collections::BTreeSet<_> = named.map(str::to_lowercase).collect();
    distinct.into_iter().collect()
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
