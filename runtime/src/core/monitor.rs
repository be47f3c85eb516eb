//! Commands that are named by strings, and the monitors that follow them.
//!
//! A task names a function with `add-act-r-command`, and can then use the name as a hook, in an event or in a
//! production. A signal is such a name with no function: a module announces something by calling it.

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, did_you_mean};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::lisp::{Error, Result, Session, Symbol, Value};

/// How deep monitors may set each other off.
const MAX_DEPTH: u32 = 200;

#[derive(Clone, Default)]
struct Named {
    function: Value,
    before: SmallVec<[Symbol; 2]>,
    after: SmallVec<[Symbol; 2]>,
    built_in: bool,
}

#[derive(Clone, Default)]
pub(super) struct Monitors {
    named: IndexMap<Symbol, Named, FxBuildHasher>,
    /// Whether any monitor was ever added, so that an unwatched signal costs one test.
    pub any: bool,
}

impl Monitors {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.named.values().for_each(|named| visit(named.function));
    }
}

impl Session {
    /// Whether anything monitors this signal or command.
    #[inline]
    pub fn is_monitored(&self, name: Symbol) -> bool {
        self.kernel.monitors.any
            && self.kernel.monitors.named.get(&name).is_some_and(|it| it.before.len() + it.after.len() > 0)
    }

    /// Announces something to whatever monitors it. The name is a symbol in lower case, such as `output-key`.
    #[inline]
    pub fn signal(&mut self, name: Symbol, arguments: &[Value]) -> Result {
        if self.is_monitored(name) { monitored(self, name, arguments, |_| Ok(Value::Nil)).map(drop) } else { Ok(()) }
    }

    pub(super) fn unknown_command(&self, name: &str) -> Diagnostic {
        let known = self.kernel.monitors.named.keys().map(|&known| self.symbols.name(known).into_owned());
        let help = did_you_mean(name, known, "name a function first, with `add-act-r-command`");
        self.fault_at(None, "command::unknown", format!("there is no command \"{name}\""), help)
            .with_undefined("command", name)
    }

    /// The same refusal of a hook, saying which command is missing if the hook is a string.
    pub(super) fn blame_command(&self, refusal: Diagnostic, hook: Value) -> Diagnostic {
        match self.str(hook) {
            Some(name) => refusal.with_undefined("command", name),
            None => refusal,
        }
    }

    /// As [`Session::expected`], where a hook is needed.
    pub fn expected_hook(&self, wanted: &str, found: Value) -> Error {
        self.blame_command(self.expected(wanted, found).into(), found).into()
    }

    /// Whether a string is the name of a command or a signal.
    pub fn is_command(&self, name: &str) -> bool {
        self.kernel.registry.commands.contains_key(name)
            || self.symbols.find(name).is_some_and(|name| self.kernel.monitors.named.contains_key(&name))
    }

    /// Whether a value can serve as a hook: a function, a function's name, or a command's name as a string.
    pub fn is_hook(&self, value: Value) -> bool {
        self.str(value).map_or_else(|| self.lisp.is_callable(value), |name| self.is_command(&name))
    }

    /// Calls a function, a function's name, or a command's name as a string.
    #[inline]
    pub fn call_hook(&mut self, hook: Value, arguments: &[Value]) -> Result<Value> {
        self.without_pausing(|session| session.call_hook_pausably(hook, arguments))
    }

    #[inline]
    pub(super) fn call_hook_pausably(&mut self, hook: Value, arguments: &[Value]) -> Result<Value> {
        self.kernel.models.effects += 1;
        match self.str(hook) {
            Some(name) => {
                let name = self.symbols.find(&name).ok_or_else(|| name.into_owned());
                let name = name.unwrap_or_else(|new| self.symbols.intern(&new));
                call_named(self, name, arguments)
            }
            None => self.call_pausably(hook, arguments),
        }
    }
}

pub(super) fn declare_signal(session: &mut Session, name: &str) {
    session.kernel.monitors.named.insert(session.symbols.intern(name), Named { built_in: true, ..Named::default() });
}

/// Does a command's work between its monitors.
pub(super) fn monitored(
    session: &mut Session,
    name: Symbol,
    arguments: &[Value],
    work: impl FnOnce(&mut Session) -> Result<Value>,
) -> Result<Value> {
    let Some(named) = session.kernel.monitors.named.get(&name).filter(|_| session.is_monitored(name)).cloned() else {
        return work(session);
    };
    if session.kernel.running.monitor_depth == MAX_DEPTH {
        let message = format!("the monitors of \"{}\" set each other off without end", session.symbols.name(name));
        return Err(Error::new("command::monitor_loop", message, "remove one with `remove-act-r-command-monitor`"));
    }
    arguments.iter().for_each(|&argument| session.lisp.protect(argument));
    session.kernel.models.effects += 1;
    session.kernel.running.monitor_depth += 1;
    let result = tell(session, &named.before, arguments).and_then(|()| work(session));
    let arguments = SmallVec::<[Value; 4]>::from_slice(arguments);
    session.afterwards(result, move |session, result| {
        let result = result.and_then(|value| {
            let values = session.lisp.all_values(value);
            values.iter().for_each(|&value| session.lisp.protect(value));
            tell(session, &named.after, &arguments).map(|()| session.lisp.values(&values))
        });
        session.kernel.running.monitor_depth -= 1;
        result
    })
}

fn tell(session: &mut Session, monitors: &[Symbol], arguments: &[Value]) -> Result {
    session.without_pausing(|session| {
        monitors.iter().rev().try_for_each(|&monitor| call_named(session, monitor, arguments).map(drop))
    })
}

fn call_named(session: &mut Session, name: Symbol, arguments: &[Value]) -> Result<Value> {
    match session.kernel.monitors.named.get(&name).map(|named| named.function) {
        Some(function) if function.is_true() => {
            monitored(session, name, arguments, |it| it.call_pausably(function, arguments))
        }
        named => match session.kernel.registry.commands.get(&*session.symbols.name(name)) {
            Some(&(_, command)) => session.call_by_name(command, arguments),
            None if named.is_some() => monitored(session, name, arguments, |_| Ok(Value::Nil)),
            None => Err(session.unknown_command(&session.symbols.name(name)).into_error().into()),
        },
    }
}

/// Names a function, or with `nil` a signal. A name that is taken is refused.
pub(super) fn add_named_command(
    session: &mut Session,
    name: &str,
    function: Value,
) -> std::result::Result<(), Diagnostic> {
    if session.is_command(name) {
        let message = format!("there is already a command \"{name}\", which stays as it is");
        return Err(session.fault_at(None, "command::taken", message, "remove it first, with `remove-act-r-command`"));
    }
    session.kernel.monitors.named.insert(session.symbols.intern(name), Named { function, ..Named::default() });
    Ok(())
}

/// Removes a command that was added, and every monitor that calls it.
pub(super) fn remove_named_command(session: &mut Session, name: &str) -> std::result::Result<(), Diagnostic> {
    let symbol = session.symbols.intern(name);
    if session.kernel.monitors.named.get(&symbol).is_none_or(|named| named.built_in) {
        return Err(session.unknown_command(name));
    }
    session.kernel.monitors.named.shift_remove(&symbol);
    for named in session.kernel.monitors.named.values_mut() {
        named.before.retain(|monitor| *monitor != symbol);
        named.after.retain(|monitor| *monitor != symbol);
    }
    Ok(())
}

/// Has `monitor` called with the same arguments whenever `command` is: after it, or else before.
pub(super) fn add_monitor(
    session: &mut Session,
    command: &str,
    monitor: &str,
    before: bool,
) -> std::result::Result<(), Diagnostic> {
    if let Some(unknown) = [command, monitor].into_iter().find(|name| !session.is_command(name)) {
        return Err(session.unknown_command(unknown));
    }
    if session.kernel.registry.commands.contains_key(command) || Symbol::of(command) == crate::core::model::RESET_STEP_2
    {
        session.discard_snapshots();
    }
    let (command, monitor) = (session.symbols.intern(command), session.symbols.intern(monitor));
    session.kernel.monitors.any = true;
    let named =
        session.kernel.monitors.named.entry(command).or_insert_with(|| Named { built_in: true, ..Named::default() });
    let monitors = if before { &mut named.before } else { &mut named.after };
    if !monitors.contains(&monitor) {
        monitors.push(monitor);
    }
    Ok(())
}

/// Stops `monitor` from following `command`. True if it did follow it.
pub(super) fn remove_monitor(session: &mut Session, command: &str, monitor: &str) -> bool {
    let (command, monitor) = (session.symbols.intern(command), session.symbols.intern(monitor));
    session.kernel.monitors.named.get_mut(&command).is_some_and(|named| {
        let followed = named.before.contains(&monitor) || named.after.contains(&monitor);
        [&mut named.before, &mut named.after].into_iter().for_each(|list| list.retain(|it| *it != monitor));
        followed
    })
}
