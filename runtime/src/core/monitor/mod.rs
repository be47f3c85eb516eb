//! Commands that are named by strings, and the monitors that follow them.
//!
//! A task names a function with `add-act-r-command`, and can then use the name as a hook, in an event or in a
//! production. A signal is such a name with no function: a module announces something by calling it. The commands of
//! the table have names too, and a task may remove one of those names and give it to a function of its own.

mod remote;

use std::sync::Arc;

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Severity, did_you_mean};
use rustc_hash::FxBuildHasher;

pub use self::remote::{Convention, Plain};
use crate::lisp::{Error, Result, Session, Symbol, Value};

/// How deep monitors may set each other off.
const MAX_DEPTH: u32 = 200;

/// The code of the fault with which a named command fails, in a task's Lisp or in another program. As in ACT-R, a hook or
/// a monitor that fails so is only worth a warning: whoever started the run may be a different program.
pub const REMOTE_FAILURE: &str = "remote::failed";

/// The faults of a task's own Lisp that any Lisp would raise. A missing function or variable is not among them, since
/// ACT-R may have it, and going on without it would change the results.
const TASK_FAULTS: &[&str] = &[
    "lisp::error",
    "lisp::arguments",
    "lisp::type",
    "lisp::arithmetic",
    "lisp::division_by_zero",
    "lisp::missing_slot",
    "lisp::unbound_slot",
];

/// When a monitor is called, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MonitorStyle {
    /// After the command, with the same arguments.
    Simple,
    /// Ahead of it, with its name, a list of its arguments, and `nil` twice.
    Before,
    /// After it, with its name, a list of its arguments, `t`, and a list of its values.
    After,
}

/// A command that can be called by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedCommand {
    /// What it does.
    pub documentation: Option<Arc<str>>,
    /// The number of the connection that added it, if one did.
    pub owner: Option<u32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Meaning {
    /// The name stands for whatever the table has under it.
    #[default]
    Table,
    /// A function, or with `nil` a signal.
    Function(Value),
    Removed,
}

#[derive(Clone, Default)]
struct Named {
    meaning: Meaning,
    about: NamedCommand,
    monitors: Vec<(Symbol, MonitorStyle)>,
}

#[derive(Clone, Default)]
pub(super) struct Monitors {
    named: IndexMap<Symbol, Named, FxBuildHasher>,
    /// Whether any monitor was ever added, so that an unwatched signal costs one test.
    pub any: bool,
}

impl Monitors {
    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        for named in self.named.values() {
            if let Meaning::Function(function) = named.meaning {
                visit(function);
            }
        }
    }
}

fn meaning(session: &Session, name: &str) -> Meaning {
    let named = session.symbols.find(name).and_then(|name| session.kernel.monitors.named.get(&name));
    named.map(|named| named.meaning).unwrap_or_default()
}

impl Session {
    /// Whether anything monitors this signal or command.
    #[inline]
    pub fn is_monitored(&self, name: Symbol) -> bool {
        self.kernel.monitors.any && self.kernel.monitors.named.get(&name).is_some_and(|it| !it.monitors.is_empty())
    }

    /// Announces something to whatever monitors it. The name is a symbol in lower case, such as `output-key`.
    #[inline]
    pub fn signal(&mut self, name: Symbol, arguments: &[Value]) -> Result {
        if self.is_monitored(name) { monitored(self, name, arguments, |_| Ok(Value::Nil)).map(drop) } else { Ok(()) }
    }

    pub(super) fn unknown_command(&self, name: &str) -> Diagnostic {
        let known = self.command_names();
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
        match meaning(self, name) {
            Meaning::Table => remote::built_in(self, name).is_some(),
            meaning => meaning != Meaning::Removed,
        }
    }

    /// Whether a task or a module has given this name to a function.
    pub(super) fn is_added_command(&self, name: &str) -> bool {
        matches!(meaning(self, name), Meaning::Function(function) if function.is_true())
    }

    /// The command that holds a name. One that ACT-R has only in Lisp can be called by name, but leaves it free.
    pub fn named_command(&self, name: &str) -> Option<NamedCommand> {
        match meaning(self, name) {
            Meaning::Table => remote::built_in(self, name).filter(|_| !remote::is_lisp_only(name)).map(|command| {
                let documentation = format!("{} Params: {}", command.help, command.arguments);
                NamedCommand { documentation: Some(documentation.into()), owner: None }
            }),
            Meaning::Function(_) => Some(self.kernel.monitors.named.get(&self.symbols.find(name)?)?.about.clone()),
            Meaning::Removed => None,
        }
    }

    /// The names that commands and signals hold, in alphabetical order.
    pub fn command_names(&self) -> Vec<String> {
        let added = self.kernel.monitors.named.keys().map(|&name| self.symbols.name(name).into_owned());
        let mut names: Vec<_> = remote::built_in_names(self).chain(added).collect();
        names.sort();
        names.dedup();
        names.retain(|name| self.named_command(name).is_some());
        names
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
        let Some(name) = self.str(hook) else { return self.call_pausably(hook, arguments) };
        let name = self.symbols.find(&name).ok_or_else(|| name.into_owned());
        let name = name.unwrap_or_else(|new| self.symbols.intern(&new));
        let outcome = match self.kernel.monitors.named.get(&name).map(|named| named.meaning) {
            Some(Meaning::Function(_)) => {
                self.containing_faults(|it| call_named(it, name, arguments, Convention::Remote))
            }
            _ => call_named(self, name, arguments, Convention::Remote),
        };
        self.afterwards(outcome, lenient)
    }

    /// Calls a task's function as ACT-R calls a monitor: an error in it is a warning, and the run goes on.
    pub fn call_as_monitor(&mut self, hook: Value, arguments: &[Value]) -> Result {
        let outcome = self.containing_faults(|session| session.call_hook(hook, arguments));
        lenient(self, outcome).map(drop)
    }

    /// Runs a command that a task added. Its errors reach no handler outside it, and become a [`REMOTE_FAILURE`].
    pub(super) fn containing_faults(&mut self, work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let outcome = self.without_handlers(work);
        self.afterwards(outcome, |_, outcome| match outcome {
            Err(Error::Fault(mut fault)) if TASK_FAULTS.contains(&fault.code) => {
                fault.message = format!("a command of the task failed, and is left unfinished: {}", fault.message);
                (fault.code, fault.severity) = (REMOTE_FAILURE, Severity::Warning);
                Err(fault.into())
            }
            outcome => outcome,
        })
    }

    /// Calls a command by its name.
    pub fn call_named(&mut self, name: &str, arguments: &[Value], convention: Convention) -> Result<Value> {
        self.without_pausing(|session| session.call_named_pausably(name, arguments, convention))
    }

    /// The same for a caller that leaves the rest of its work to [`Session::afterwards`].
    pub fn call_named_pausably(&mut self, name: &str, arguments: &[Value], convention: Convention) -> Result<Value> {
        self.kernel.models.effects += 1;
        let name = self.symbols.intern(name);
        self.holding(arguments, |session| {
            // A program that only ever calls commands enters no Lisp function, where garbage is usually collected.
            session.collect_if_due();
            call_named(session, name, arguments, convention)
        })
    }

    /// Names a function, or with `nil` a signal. A name that is taken is refused.
    pub fn add_named_command(&mut self, name: &str, function: Value, about: NamedCommand) -> Result {
        if self.named_command(name).is_some() {
            let message = format!("there is already a command \"{name}\", which stays as it is");
            let help = "remove it first, with `remove-act-r-command`";
            return Err(self.fault_at(None, "command::taken", message, help).into());
        }
        let named = Named { meaning: Meaning::Function(function), about, monitors: Vec::new() };
        self.kernel.monitors.named.insert(self.symbols.intern(name), named);
        Ok(())
    }

    /// Frees a command's name, and removes its monitors and every monitor that calls it.
    pub fn remove_named_command(&mut self, name: &str) -> Result {
        if self.named_command(name).is_none() {
            return Err(self.unknown_command(name).into());
        }
        let symbol = self.symbols.intern(name);
        if remote::built_in(self, name).is_some() && !remote::is_lisp_only(name) {
            self.kernel.monitors.named.insert(symbol, Named { meaning: Meaning::Removed, ..Named::default() });
        } else {
            self.kernel.monitors.named.shift_remove(&symbol);
        }
        for named in self.kernel.monitors.named.values_mut() {
            named.monitors.retain(|&(monitor, _)| monitor != symbol);
        }
        Ok(())
    }

    /// Has `monitor` called whenever `command` is.
    pub fn add_monitor(&mut self, command: &str, monitor: &str, style: MonitorStyle) -> Result {
        if let Some(unknown) = [command, monitor].into_iter().find(|name| !self.is_command(name)) {
            return Err(self.unknown_command(unknown).into());
        }
        if self.kernel.registry.commands.contains_key(command)
            || Symbol::of(command) == crate::core::model::RESET_STEP_2
        {
            self.discard_snapshots();
        }
        let (command, monitor) = (self.symbols.intern(command), self.symbols.intern(monitor));
        self.kernel.monitors.any = true;
        let monitors = &mut self.kernel.monitors.named.entry(command).or_default().monitors;
        if !monitors.contains(&(monitor, style)) {
            monitors.push((monitor, style));
        }
        Ok(())
    }

    /// Stops `monitor` from following `command`. True if it did follow it.
    pub fn remove_monitor(&mut self, command: &str, monitor: &str) -> bool {
        let (command, monitor) = (self.symbols.intern(command), self.symbols.intern(monitor));
        let named = self.kernel.monitors.named.get_mut(&command);
        named.is_some_and(|named| named.monitors.extract_if(.., |it| it.0 == monitor).count() > 0)
    }
}

pub(super) fn declare_signal(session: &mut Session, name: &str) {
    let signal = Named { meaning: Meaning::Function(Value::Nil), ..Named::default() };
    session.kernel.monitors.named.insert(session.symbols.intern(name), signal);
}

/// Does a command's work between its monitors.
pub(super) fn monitored(
    session: &mut Session,
    name: Symbol,
    arguments: &[Value],
    work: impl FnOnce(&mut Session) -> Result<Value>,
) -> Result<Value> {
    if !session.is_monitored(name) {
        return work(session);
    }
    if session.kernel.running.monitor_depth == MAX_DEPTH {
        let message = format!("the monitors of \"{}\" set each other off without end", session.symbols.name(name));
        return Err(Error::new("command::monitor_loop", message, "remove one with `remove-act-r-command-monitor`"));
    }
    arguments.iter().for_each(|&argument| session.lisp.protect(argument));
    session.kernel.models.effects += 1;
    session.kernel.running.monitor_depth += 1;
    let result = tell(session, name, MonitorStyle::Before, arguments, &[]).and_then(|()| work(session));
    let arguments = smallvec::SmallVec::<[Value; 4]>::from_slice(arguments);
    session.afterwards(result, move |session, result| {
        let result = result.and_then(|first| {
            let values = session.lisp.all_values(first);
            values.iter().for_each(|&value| session.lisp.protect(value));
            tell(session, name, MonitorStyle::After, &arguments, &values)?;
            tell(session, name, MonitorStyle::Simple, &arguments, &values)?;
            Ok(session.lisp.values(&values))
        });
        session.kernel.running.monitor_depth -= 1;
        result
    })
}

/// Calls a command's monitors of one style, the newest first.
fn tell(session: &mut Session, name: Symbol, style: MonitorStyle, arguments: &[Value], values: &[Value]) -> Result {
    let all = session.kernel.monitors.named.get(&name).into_iter().flat_map(|named| &named.monitors);
    let monitors: smallvec::SmallVec<[_; 4]> = all.rev().filter(|it| it.1 == style).copied().collect();
    for monitor in monitors {
        // An earlier one may have removed it.
        if !session.kernel.monitors.named.get(&name).is_some_and(|named| named.monitors.contains(&monitor)) {
            continue;
        }
        let outcome = if style == MonitorStyle::Simple {
            call_monitor(session, monitor.0, arguments)
        } else {
            let report = [
                session.lisp.string(&session.symbols.name(name)),
                session.lisp.list(arguments.iter().copied()),
                (style == MonitorStyle::After).into(),
                session.lisp.list(values.iter().copied()),
            ];
            session.keeping_alive(&report, |session| call_monitor(session, monitor.0, &report))
        };
        match outcome {
            // Telling the monitors of warnings would only make another.
            Err(Error::Fault(fault)) if name == crate::core::output::WARNING_TRACE => session.console.warn(fault),
            outcome => drop(lenient(session, outcome)?),
        }
    }
    Ok(())
}

/// A command that is called as a monitor sets off none of its own.
fn call_monitor(session: &mut Session, name: Symbol, arguments: &[Value]) -> Result<Value> {
    match session.kernel.monitors.named.get(&name).map(|named| named.meaning) {
        Some(Meaning::Function(Value::Nil)) => Ok(Value::Nil),
        Some(Meaning::Function(function)) => session.containing_faults(|it| it.call(function, arguments)),
        _ => session.without_pausing(|session| call_named(session, name, arguments, Convention::Remote)),
    }
}

fn lenient(session: &mut Session, outcome: Result<Value>) -> Result<Value> {
    match outcome {
        Err(Error::Fault(fault)) if fault.code == REMOTE_FAILURE => session.or_warn(Err(fault.into())),
        outcome => outcome,
    }
}

fn call_named(session: &mut Session, name: Symbol, arguments: &[Value], convention: Convention) -> Result<Value> {
    let meaning = session.kernel.monitors.named.get(&name).map(|named| named.meaning).unwrap_or_default();
    if let Meaning::Function(function) = meaning {
        let call = |it: &mut Session| {
            function.filled().map_or(Ok(Value::Nil), |function| it.call_pausably(function, arguments))
        };
        return monitored(session, name, arguments, call);
    }
    let text = session.symbols.name(name).into_owned();
    match remote::built_in(session, &text).filter(|_| meaning == Meaning::Table) {
        Some(command) if command.name == text => remote::call(session, command, false, arguments, convention),
        Some(command) => remote::call(session, command, true, arguments, convention),
        None => Err(session.unknown_command(&text).into_error().into()),
    }
}
