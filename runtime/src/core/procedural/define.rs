//! Adding productions to a mind, and finding them there.

use mindfield_grammar::Diagnostic;

use super::production::{Production, ProductionId, ProductionParameters};
use super::{ACTION_TIME, ADD_HOOK, INITIAL_UTILITY, Rule, hooks, program};
use crate::core::{MindId, time};
use crate::lisp::{Place, Result, Session, Value};

impl Session {
    /// Files every production of the current mind. Models that are made from one body come to share one copy,
    /// which leaves room in the processor's cache for more of them.
    pub(in crate::core) fn index_productions(&mut self) {
        const MODELS_COMPARED: u32 = 8;
        let (own, id) = (&self.mind.procedural, self.mind.id.0);
        if own.productions.index.covers == own.parameters.len() {
            return;
        }
        let mut earlier = (id.saturating_sub(MODELS_COMPARED)..id).rev().map(|id| &self.mind_of(MindId(id)).procedural);
        match earlier.find(|other| own.is_twin_of(other)).map(|twin| twin.productions.clone()) {
            Some(shared) => self.mind.procedural.productions = shared,
            None => self.mind.procedural.rebuild_index(),
        }
    }

    /// Adds a production, in place of any of the same name. The reason that a rule cannot work is kept apart from a
    /// fault in a hook.
    pub fn add_production(&mut self, mut rule: Rule) -> Result<std::result::Result<ProductionId, Diagnostic>> {
        super::search::put_searches_later(self, &mut rule);
        let (rule, program) = match program::compile(self, rule) {
            Ok(compiled) => compiled,
            Err(fault) => return Ok(Err(fault)),
        };
        let (name, id) = (rule.name, ProductionId(self.mind.procedural.parameters.len() as u32));
        if let Some(old) = self.mind.procedural.find(name) {
            let message = format!("production `{}` is defined again, and this replaces it", self.shown(name));
            let help = "if both are meant to stay, give one another name";
            self.warn(self.fault_at(rule.place, "rule::redefined", message, help));
            self.mind.procedural.remove(old);
            // Rewards go by name, so the new production earns those of the old one's selections.
            self.mind.procedural.unrewarded.iter_mut().filter(|it| it.0 == old).for_each(|it| it.0 = id);
        }
        let time = time::millis_of(self.parameter(ACTION_TIME)).unwrap_or_default();
        let parameters = ProductionParameters::new(self.parameter(INITIAL_UTILITY), time);
        let procedural = &mut self.mind.procedural;
        if program.checks.iter().any(|check| matches!(check, program::Check::Search { .. })) {
            procedural.tuning.has_searches = true;
            procedural.tuning.update_flags();
        }
        procedural.parameters.push(parameters);
        procedural.productions.by_name.insert(name, id);
        procedural.productions.plans.add(name, &program);
        procedural.productions.all.push(Production { rule, program }.into());
        self.wake_conflict_resolution();
        hooks::call_all(self, self.parameter(ADD_HOOK), &[name.into()], |_, _| {})?;
        Ok(Ok(id))
    }

    /// The production that a value names, or a warning that offers the nearest one.
    pub fn known_production(&self, name: Value, place: Option<Place>) -> std::result::Result<ProductionId, Diagnostic> {
        let procedural = &self.mind.procedural;
        name.symbol().and_then(|name| procedural.find(name)).ok_or_else(|| {
            let name = self.shown(name);
            let known = procedural.ids().map(|id| self.symbols.lower(procedural.rule(id).name));
            let help = mindfield_grammar::did_you_mean(&name, known, "`(all-productions)` lists them");
            self.fault_at(place, "rule::unknown", format!("there is no production `{name}`"), help)
        })
    }
}
