//! What is installed in a session: its modules, with their buffers, parameters, commands and hooks.
//!
//! Invariant: modules come and go only while no model is defined, so every mind has the same layout.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::core::buffer::BufferId;
use crate::core::module::{AnyState, BufferDescription, Description, Hook, Hooks, ParameterDescription};
use crate::core::monitor;
use crate::core::parameter::Check;
use crate::lisp::{Command, Error, Result, Session, Symbol, Value};
use crate::support::Shared;

/// One bit for each buffer must fit a word.
const MAX_BUFFERS: usize = 64;

/// What the registry keeps of a module besides its buffers, parameters and commands.
#[derive(Clone)]
pub(super) struct ModuleEntry {
    pub name: Symbol,
    pub definitions: String,
    /// Its state in a mind that has been reset.
    pub state: Option<AnyState>,
    hooks: Vec<Hook>,
    roots: Vec<Value>,
}

/// What is installed in a session.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Registry {
    /// The buffers, indexed by [`BufferId`].
    pub buffers: Vec<BufferDescription>,
    /// The parameters, by their keywords.
    pub parameters: IndexMap<Symbol, ParameterDescription, FxBuildHasher>,
    /// The commands by name, each with the module that it belongs to.
    pub commands: IndexMap<&'static str, (Symbol, &'static Command), FxBuildHasher>,
    /// The modules, in order of installation.
    pub(super) modules: Vec<ModuleEntry>,
    /// The names of the modules that there have been, in order. One that comes back has its old place.
    seniority: Vec<Symbol>,
    pub(super) hooks: Hooks,
    /// The modules and topics whose commands are all [self-contained](Command::self_contained).
    pub(super) self_contained: Vec<Symbol>,
}

impl Registry {
    pub(super) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.parameters.values().for_each(|entry| visit(entry.declared.default));
        for module in &self.modules {
            module.roots.iter().for_each(|&value| visit(value));
            module.state.iter().for_each(|state| state.visit_values(visit));
        }
    }

    pub(super) fn module(&self, name: Symbol) -> Option<&ModuleEntry> {
        self.modules.iter().find(|module| module.name == name)
    }

    /// The buffers in the order that ACT-R lists them: those of the last module first.
    pub fn listed_buffers(&self) -> impl Iterator<Item = BufferId> + '_ {
        self.modules.iter().rev().flat_map(|module| {
            let owned = self.buffers.iter().enumerate().filter(|(_, buffer)| buffer.module == module.name);
            owned.map(|(index, _)| BufferId(index as u8))
        })
    }

    /// Puts a module that was just added in its place, with its buffers and hooks.
    fn seat(&mut self, name: Symbol) {
        if !self.seniority.contains(&name) {
            self.seniority.push(name);
        }
        let place = |module| self.seniority.iter().position(|&it| it == module);
        self.modules.sort_by_key(|module| place(module.name));
        self.buffers.sort_by_key(|buffer| place(buffer.module));
        self.sort_hooks();
    }

    fn sort_hooks(&mut self) {
        self.hooks = Hooks::default();
        for module in &self.modules {
            module.hooks.iter().for_each(|hook| self.hooks.add(module.name, hook.clone()));
        }
    }
}

impl Session {
    /// Gives every model that is defined from now on this module. If it cannot be added, none of it is.
    pub fn add_module(&mut self, module: Description) -> Result {
        let name = module.name;
        for symbol in module.symbols {
            self.symbols.intern(symbol);
        }
        if self.kernel.registry.module(name).is_some() {
            let message = format!("module `{}` already exists, and stays as it is", self.shown(name));
            let help = "remove it first, with `undefine-module`";
            return Err(self.fault_at(None, "module::redefined", message, help).into());
        }
        begin_change(self, name)?;
        check_buffers(self, &module.buffers)?;
        let activations = module.buffers.iter().map(|buffer| activation_parameter(self, buffer));
        let parameters: Vec<_> = activations.chain(module.parameters).collect();
        check_parameters(self, &parameters)?;

        let (registry, handlers) = (&mut *self.kernel.registry, Shared::new(module.handlers));
        for mut buffer in module.buffers {
            (buffer.module, buffer.handlers) = (name, handlers.clone());
            registry.buffers.push(buffer);
        }
        for parameter in parameters {
            registry.parameters.insert(parameter.name, ParameterDescription { module: name, ..parameter });
        }
        registry.self_contained.extend(module.is_self_contained.then_some(name));
        let Description { definitions, mind_state: state, hooks, roots, .. } = module;
        registry.modules.push(ModuleEntry { name, definitions, state, hooks, roots });
        registry.seat(name);
        if let Some(state) = module.session_state {
            self.kernel.states.add(name, state);
        }
        self.add_commands(name, module.commands);
        module.signals.iter().for_each(|signal| monitor::declare_signal(self, signal));
        Ok(())
    }

    /// Gives a module one more hook, even while models are defined. A hook that is rarely needed then costs
    /// nothing until it is.
    ///
    /// # Panics
    /// If there is no such module.
    pub fn add_hook(&mut self, module: Symbol, hook: Hook) {
        self.discard_snapshots();
        let entry = self.kernel.registry.modules.iter_mut().find(|entry| entry.name == module);
        entry.expect("the module is installed").hooks.push(hook);
        self.kernel.registry.sort_hooks();
    }

    /// Removes a module, but not its commands.
    pub(super) fn remove_module(&mut self, name: Symbol) -> Result {
        begin_change(self, name)?;
        let registry = &mut *self.kernel.registry;
        registry.modules.retain(|module| module.name != name);
        registry.buffers.retain(|buffer| buffer.module != name);
        registry.parameters.retain(|_, entry| entry.module != name);
        registry.sort_hooks();
        self.kernel.states.remove(name);
        Ok(())
    }

    /// The module that a name stands for. Some, such as `:vision`, have keywords for names in ACT-R.
    pub(super) fn module_named(&self, name: Symbol) -> Symbol {
        let plain = self.symbols.name(name).strip_prefix(':').and_then(|plain| self.symbols.find(plain));
        plain.filter(|&plain| self.kernel.registry.module(plain).is_some()).unwrap_or(name)
    }

    /// Adds commands to the table, as belonging to a module or a topic.
    pub(crate) fn add_commands(&mut self, module: Symbol, commands: impl IntoIterator<Item = &'static Command>) {
        for command in commands {
            self.kernel.registry.commands.insert(command.name, (module, command));
            self.define_command(command);
        }
    }

    /// What is installed.
    pub fn registry(&self) -> &Registry {
        &self.kernel.registry
    }
}

fn begin_change(session: &mut Session, module: Symbol) -> Result {
    if session.models().next().is_some() {
        let message = format!("module `{}` cannot come or go while a model is defined", session.shown(module));
        let help = "do this between `(clear-all)` and `define-model`";
        return Err(session.fault_at(None, "module::late", message, help).into());
    }
    session.kernel.blank_mind = None;
    Ok(())
}

fn check_buffers(session: &Session, buffers: &[BufferDescription]) -> Result {
    for (at, buffer) in buffers.iter().enumerate() {
        let mut earlier = session.kernel.registry.buffers.iter().chain(&buffers[..at]);
        if earlier.any(|it| it.name == buffer.name) || session.kernel.registry.buffers.len() + at == MAX_BUFFERS {
            let message = format!("buffer `{}` cannot be added", session.symbols.lower(buffer.name));
            let help = format!("a mind has at most {MAX_BUFFERS} buffers, each with a name of its own");
            return Err(Error::new("module::buffer", message, help));
        }
    }
    Ok(())
}

fn check_parameters(session: &Session, parameters: &[ParameterDescription]) -> Result {
    for (at, &ParameterDescription { name, .. }) in parameters.iter().enumerate() {
        if session.kernel.registry.parameters.contains_key(&name) || parameters[..at].iter().any(|it| it.name == name) {
            return Err(session.expected("a new parameter", name.into()));
        }
    }
    Ok(())
}

fn activation_parameter(session: &mut Session, buffer: &BufferDescription) -> ParameterDescription {
    let (name, (keyword, default)) = (session.symbols.name(buffer.name).into_owned(), buffer.activation);
    let keyword = keyword.unwrap_or_else(|| session.symbols.intern(&format!(":{name}-ACTIVATION")));
    let help = format!("The activation that the chunk in the `{}` buffer spreads from its slots.", name.to_lowercase());
    let parameter = ParameterDescription::new(keyword, default, Check::Number, help);
    ParameterDescription { buffer: Some(buffer.name), ..parameter }
}
