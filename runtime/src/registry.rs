//! What is installed in a session: its modules, with their buffers, parameters and commands.
//!
//! Invariant: the registry changes only while no model is defined, so every mind has the same layout.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::buffer::BufferId;
use crate::command::Command;
use crate::module::{BufferSpec, Handlers};
use crate::parameter::{Check, Parameter};
use crate::{Error, Module, Result, Session, Symbol, Value};

/// An installed module.
#[derive(Clone)]
#[non_exhaustive]
pub struct ModuleEntry {
    /// Its name.
    pub name: Symbol,
    pub(crate) definitions: &'static str,
    pub(crate) handlers: &'static Handlers,
}

/// An installed buffer.
#[derive(Clone)]
#[non_exhaustive]
pub struct BufferEntry {
    /// Its name.
    pub name: Symbol,
    /// Its module's name.
    pub module: Symbol,
    /// The keywords that a request may carry.
    pub request_parameters: Vec<Symbol>,
    /// What may be queried besides `buffer`, `state` and `error`.
    pub queries: Vec<Symbol>,
    /// The parameter for the activation that it spreads.
    pub activation: Symbol,
    /// How it was declared.
    pub spec: BufferSpec,
    pub(crate) handlers: &'static Handlers,
}

/// An installed parameter.
#[derive(Clone)]
#[non_exhaustive]
pub struct ParameterEntry {
    /// Its module's name.
    pub module: Symbol,
    /// What it means.
    pub help: Cow<'static, str>,
    /// How it was declared.
    pub declared: Parameter,
    /// The buffer whose activation it sets, if it is such a parameter.
    pub(crate) buffer: Option<BufferId>,
}

/// What is installed in a session.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Registry {
    /// The modules, in order of installation.
    pub modules: Vec<ModuleEntry>,
    /// The buffers, indexed by [`BufferId`].
    pub buffers: Vec<BufferEntry>,
    /// The parameters, by their keywords.
    pub parameters: IndexMap<Symbol, ParameterEntry, FxBuildHasher>,
    /// The commands by name, each with the module that it belongs to.
    pub commands: IndexMap<&'static str, (Symbol, &'static Command), FxBuildHasher>,
    pub(crate) watchers: Vec<&'static Handlers>,
    pub(crate) scripted: Vec<crate::modules::scripted::Definition>,
    pub(crate) properties: Vec<crate::modules::properties::Property>,
}

impl Registry {
    pub(crate) fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.parameters.values().for_each(|entry| visit(entry.declared.default));
        self.scripted.iter().for_each(|definition| definition.visit_values(visit));
        self.properties.iter().flat_map(|property| property.given).for_each(visit);
    }

    /// The buffers in the order that ACT-R lists them: those of the last module first.
    pub fn listed_buffers(&self) -> impl Iterator<Item = BufferId> + '_ {
        self.modules.iter().rev().flat_map(|module| {
            let owned = self.buffers.iter().enumerate().filter(|(_, buffer)| buffer.module == module.name);
            owned.map(|(index, _)| BufferId(index as u8))
        })
    }
}

/// One bit for each buffer must fit a word.
const MAX_BUFFERS: usize = 64;

impl Session {
    /// Gives every model that is defined from now on this module. Installing it again does nothing.
    pub fn install<M: Module>(&mut self) -> Result {
        let name = self.symbols.intern(M::NAME);
        if self.registry.modules.iter().any(|module| module.name == name) {
            return Ok(());
        }
        let handlers = const { &Handlers::of::<M>() };
        self.add_module(ModuleEntry { name, definitions: M::DEFINITIONS, handlers })?;
        for symbol in M::SYMBOLS {
            self.symbols.intern(symbol);
        }
        for spec in M::BUFFERS {
            let mut intern = |names: &[&str]| names.iter().map(|name| self.symbols.intern(name)).collect();
            let (request_parameters, queries) = (intern(spec.request_parameters), intern(spec.queries));
            let activation = spec.activation.0.map_or_else(|| format!(":{}-ACTIVATION", spec.name), str::to_owned);
            let (buffer, activation) = (self.symbols.intern(spec.name), self.symbols.intern(&activation));
            let spec = *spec;
            self.add_buffer(BufferEntry {
                name: buffer,
                module: name,
                request_parameters,
                queries,
                activation,
                spec,
                handlers,
            })?;
        }
        for declared in M::PARAMETERS {
            let entry = ParameterEntry { module: name, help: declared.help.into(), declared: *declared, buffer: None };
            self.registry.parameters.insert(self.symbols.read(declared.name), entry);
        }
        self.add_commands(name, M::COMMANDS);
        for signal in M::SIGNALS {
            self.declare_signal(signal);
        }
        if M::WATCHES_CHUNKS {
            self.registry.watchers.push(handlers);
        }
        Ok(())
    }

    fn begin_change(&mut self, module: Symbol) -> Result {
        if self.models().next().is_some() {
            let message = format!("module `{}` cannot come or go while a model is defined", self.shown(module));
            return Err(self
                .fault_at(None, "module::late", message, "do this between `(clear-all)` and `define-model`")
                .into());
        }
        self.blank_mind = None;
        Ok(())
    }

    pub(crate) fn add_module(&mut self, module: ModuleEntry) -> Result {
        self.begin_change(module.name)?;
        self.registry.modules.push(module);
        Ok(())
    }

    pub(crate) fn remove_module(&mut self, name: Symbol) -> Result {
        self.begin_change(name)?;
        let registry = &mut *self.registry;
        registry.modules.retain(|module| module.name != name);
        registry.buffers.retain(|buffer| buffer.module != name);
        registry.parameters.retain(|_, entry| entry.module != name);
        for (index, buffer) in registry.buffers.iter().enumerate() {
            registry.parameters[&buffer.activation].buffer = Some(BufferId(index as u8));
        }
        Ok(())
    }

    /// The module that a name stands for. Some, such as `:vision`, have keywords for names in ACT-R.
    pub(crate) fn module_named(&self, name: Symbol) -> Symbol {
        let plain = self.symbols.name(name).strip_prefix(':').and_then(|plain| self.symbols.find(plain));
        plain.filter(|&plain| self.registry.modules.iter().any(|module| module.name == plain)).unwrap_or(name)
    }

    pub(crate) fn add_buffer(&mut self, buffer: BufferEntry) -> Result {
        let name = self.symbols.lower(buffer.name);
        if self.find_buffer(buffer.name).is_some() || self.registry.buffers.len() == MAX_BUFFERS {
            let help = format!("a mind has at most {MAX_BUFFERS} buffers, each with a name of its own");
            return Err(Error::new("module::buffer", format!("buffer `{name}` cannot be added"), help));
        }
        let default: Value = buffer.spec.activation.1;
        let entry = ParameterEntry {
            module: buffer.module,
            help: format!("The activation that the chunk in the `{name}` buffer spreads from its slots.").into(),
            declared: Parameter::new("", default, Check::Number, ""),
            buffer: Some(BufferId(self.registry.buffers.len() as u8)),
        };
        self.registry.parameters.insert(buffer.activation, entry);
        self.registry.buffers.push(buffer);
        Ok(())
    }

    /// Adds commands to the table, as belonging to `module`.
    pub fn add_commands(&mut self, module: Symbol, commands: &'static [Command]) {
        for command in commands {
            self.registry.commands.insert(command.name, (module, command));
            self.define_command(command);
        }
    }

    /// What is installed.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }
}
