//! The commands that define a module in Lisp, and the ready-made functions for one that acts as the goal does.

use super::{Definition, HANDLERS, Setting, position};
use crate::command::{Command, Keys, arg};
use crate::event::Event;
use crate::module::BufferSpec;
use crate::parameter::{Check, Parameter};
use crate::registry::{BufferEntry, ModuleEntry, ParameterEntry};
use crate::{Error, Result, Session, Symbol, Value, sym};

const MODULE_KEYS: &[&str] = &[
    ":VERSION",
    ":DOCUMENTATION",
    ":CREATION",
    ":RESET",
    ":QUERY",
    ":REQUEST",
    ":BUFFER-MOD",
    ":PARAMS",
    ":DELETE",
    ":NOTIFY-ON-CLEAR",
    ":UPDATE",
    ":WARNING",
    ":SEARCH",
    ":OFFSET",
    ":RUN-START",
    ":RUN-END",
    ":REQUIRED",
    ":REQUIRES",
];
const PARAMETER_KEYS: &[&str] = &[":OWNER", ":VALID-TEST", ":DEFAULT-VALUE", ":WARNING", ":DOCUMENTATION"];
const BUFFER_KEYS: &[&str] =
    &[":PARAM-NAME", ":PARAM-DEFAULT", ":REQUEST-PARAMS", ":QUERIES", ":STATUS-FN", ":SEARCH", ":MULTI", ":COPY"];

pub(crate) const COMMANDS: &[Command] = &[
    Command::new(
        "define-module",
        "name buffers parameters &key creation reset query request buffer-mod params notify-on-clear run-start run-end",
        "Gives every model that is defined from now on a module whose functions are written in Lisp.",
        define_module,
    )
    .quoting()
    .without_model(),
    Command::new("undefine-module", "name", "Removes a module that `define-module` made.", undefine_module)
        .quoting()
        .without_model(),
    Command::new(
        "define-parameter",
        "name &key owner valid-test default-value warning documentation",
        "Describes a parameter, for `define-module`.",
        |session, given| {
            Keys::parse(session, &given[1..], PARAMETER_KEYS).map(|_| session.lisp.list(given.iter().copied()))
        },
    )
    .without_model(),
    Command::new(
        "define-buffer",
        "name &key param-name param-default request-params queries",
        "Describes a buffer, for `define-module`.",
        define_buffer,
    )
    .quoting()
    .without_model(),
    Command::new(
        "get-module",
        "name &optional no-warning",
        "A Lisp module's instance, or a built-in one's name.",
        get_module,
    )
    .quoting(),
    Command::new("all-module-names", "", "The names of the modules.", |session, _| {
        let mut names: Vec<_> = session.registry.modules.iter().map(|module| module.name).collect();
        names.sort_by_key(|&name| session.symbols.lower(name));
        Ok(session.name_list(names))
    })
    .without_model(),
    Command::new(
        "goal-style-query",
        "instance buffer query value",
        "Answers a query as the goal module does.",
        |_, given| Ok((given[2].is(sym::STATE) && given[3].is(sym::FREE)).into()),
    ),
    Command::new(
        "goal-style-request",
        "instance buffer spec &optional delay priority",
        "Answers a request as the goal module does, with a chunk that has those slots.",
        |session, given| goal_style(session, given, -1000, Event::set_buffer_from),
    ),
    Command::new(
        "goal-style-mod-request",
        "instance buffer spec &optional delay priority",
        "Answers a modification request as the goal module does.",
        |session, given| goal_style(session, given, 20, Event::modify_buffer),
    ),
];

fn define_buffer(session: &mut Session, given: &[Value]) -> Result<Value> {
    let keys = Keys::parse(session, &given[1..], BUFFER_KEYS)?;
    let activation = match keys.value(":PARAM-DEFAULT") {
        Value::Nil => keys.value(":PARAM-NAME"),
        default => session.lisp.list([keys.value(":PARAM-NAME"), default]),
    };
    let kind = keys.value(":SEARCH").filled().or(keys.value(":MULTI").filled()).into();
    Ok(session.lisp.list([
        given[0],
        activation,
        keys.value(":REQUEST-PARAMS"),
        keys.value(":QUERIES"),
        Value::Nil,
        kind,
    ]))
}

/// What `define-module` leaves unevaluated may still need to be: `#'name`, a lambda, or `(define-parameter ...)`.
fn evaluated(session: &mut Session, form: Value, heads: &[&str]) -> Result<Value> {
    let head = session.lisp.uncons(form).map(|(head, _)| head).unwrap_or_default();
    if !heads.iter().any(|name| head.is(Symbol::of(name))) {
        return Ok(form);
    }
    let value = session.evaluate_once(form, None)?;
    session.lisp.protect(value);
    Ok(value)
}

fn function(session: &mut Session, form: Value) -> Result<Value> {
    match evaluated(session, form, &["FUNCTION", "LAMBDA", "QUOTE"])? {
        value if value.is_nil() || session.is_hook(value) => Ok(value),
        other => Err(session.expected("a function that is already defined", other)),
    }
}

fn define_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (name, keys) = (session.symbol_argument(given[0])?, Keys::parse(session, &given[3..], MODULE_KEYS)?);
    if session.registry.modules.iter().any(|module| module.name == name) {
        let message = format!("module `{}` already exists, and stays as it is", session.shown(name));
        return Err(session
            .fault_at(None, "module::redefined", message, "remove it first, with `undefine-module`")
            .into());
    }
    let mut definition = Definition { name: name.into(), ..Definition::default() };
    let [start, end] = &mut definition.run;
    for (key, field) in [
        (":CREATION", &mut definition.creation),
        (":QUERY", &mut definition.query),
        (":REQUEST", &mut definition.request),
        (":BUFFER-MOD", &mut definition.modify),
        (":PARAMS", &mut definition.params),
        (":NOTIFY-ON-CLEAR", &mut definition.cleared),
        (":RUN-START", start),
        (":RUN-END", end),
    ] {
        *field = function(session, keys.value(key))?;
    }
    let stages = match evaluated(session, keys.value(":RESET"), &["FUNCTION", "LAMBDA", "QUOTE"])? {
        list @ Value::Cons(_) => session.lisp.items(list).collect(),
        only => vec![only],
    };
    for (field, stage) in definition.reset.iter_mut().zip(stages) {
        *field = function(session, stage)?;
    }
    for key in [":UPDATE", ":WARNING"].into_iter().filter(|key| keys.value(key).is_true()) {
        let message = format!("a module's `{}` function is not supported, and is never called", key.to_lowercase());
        session.warn(session.fault_at(None, "module::unsupported", message, "use an event hook or a scheduled event"));
    }
    let buffers: Vec<_> = session.lisp.items(given[1]).collect();
    let buffers = buffers.into_iter().map(|buffer| read_buffer(session, name, buffer)).collect::<Result<Vec<_>>>()?;
    let parameters: Vec<_> = session.lisp.items(given[2]).collect();
    let parameters = parameters.into_iter().map(|it| read_parameter(session, name, it)).collect::<Result<Vec<_>>>()?;

    session.add_module(ModuleEntry { name, definitions: "", handlers: &HANDLERS })?;
    if let Err(fault) = buffers.into_iter().try_for_each(|buffer| session.add_buffer(buffer)) {
        return session.remove_module(name).and(Err(fault));
    }
    for (setting, entry) in parameters {
        definition.parameters.push(setting);
        if setting.owned {
            session.registry.parameters.insert(setting.name, entry);
        }
    }
    if definition.cleared.is_true() && !session.registry.watchers.iter().any(|it| std::ptr::eq(*it, &HANDLERS)) {
        session.registry.watchers.push(&HANDLERS);
    }
    session.registry.scripted.push(definition);
    Ok(given[0])
}

/// Reads `NAME`, or `(NAME ACTIVATION REQUEST-PARAMETERS QUERIES STATUS KIND)` with any tail left out.
fn read_buffer(session: &mut Session, module: Symbol, form: Value) -> Result<BufferEntry> {
    let description = evaluated(session, form, &["DEFINE-BUFFER", "DEFINE-BUFFER-FCT"])?;
    let parts: Vec<_> = session.lisp.items(description).collect();
    let name = session.symbol_argument(parts.first().copied().unwrap_or(description))?;
    if arg(&parts, 5).is_true() {
        let message = format!("`{}` is a multi-buffer, which mindfield does not support", session.shown(name));
        return Err(Error::new("module::unsupported", message, "make it an ordinary buffer, which holds one chunk"));
    }
    let spread: Vec<_> = session.lisp.items(arg(&parts, 1)).collect();
    let activation = spread.first().copied().unwrap_or(arg(&parts, 1)).symbol().unwrap_or_else(|| {
        let keyword = format!(":{}-ACTIVATION", session.symbols.name(name));
        session.symbols.intern(&keyword)
    });
    if session.registry.parameters.contains_key(&activation) && session.find_buffer(name).is_none() {
        return Err(session.expected("a new parameter for the buffer's activation", activation.into()));
    }
    let names = |index| session.lisp.items(arg(&parts, index)).filter_map(Value::symbol).collect();
    let mut spec = BufferSpec::new("");
    spec.activation.1 = spread.get(1).copied().filter(|it| it.number().is_some()).unwrap_or(spec.activation.1);
    Ok(BufferEntry {
        name,
        module,
        request_parameters: names(2),
        queries: names(3),
        activation,
        spec,
        handlers: &HANDLERS,
    })
}

fn read_parameter(session: &mut Session, module: Symbol, form: Value) -> Result<(Setting, ParameterEntry)> {
    let description = evaluated(session, form, &["DEFINE-PARAMETER"])?;
    let parts: Vec<_> = session.lisp.items(description).collect();
    let name = arg(&parts, 0).symbol().filter(|name| name.is_keyword());
    let name = name.ok_or_else(|| session.expected("a parameter from `define-parameter`", description))?;
    let keys = Keys::parse(session, &parts[1..], PARAMETER_KEYS)?;
    let owned = keys.get(":OWNER").is_none_or(Value::is_true);
    if owned == session.registry.parameters.contains_key(&name) {
        return Err(session.expected("a new parameter, or with `:owner nil` one that exists", name.into()));
    }
    let declared =
        Parameter::new("", keys.value(":DEFAULT-VALUE"), Check::Custom("what its module takes", |_, _| true), "");
    let help = session.str(keys.value(":DOCUMENTATION")).unwrap_or_default().into_owned().into();
    let setting = Setting { name, owned, test: keys.value(":VALID-TEST"), requirement: keys.value(":WARNING") };
    Ok((setting, ParameterEntry { module, help, declared, buffer: None }))
}

fn undefine_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.symbol_argument(given[0])?;
    let at = position(session, name).ok_or_else(|| session.expected("a module from `define-module`", given[0]))?;
    session.remove_module(name)?;
    session.registry.scripted.remove(at);
    Ok(Value::T)
}

fn get_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.module_named(session.symbol_argument(given[0])?);
    let built_in = || session.registry.modules.iter().any(|module| module.name == name).then_some(given[0]);
    match session.instance(name).or_else(built_in) {
        Some(instance) => Ok(session.lisp.values(&[instance, Value::T])),
        None if arg(given, 1).is_true() => Ok(Value::Nil),
        None => Err(session.expected("the name of a module", given[0])),
    }
}

fn goal_style(
    session: &mut Session,
    given: &[Value],
    priority: i32,
    event: fn(Symbol, crate::chunk::Spec) -> Event,
) -> Result<Value> {
    let (buffer, spec) = (session.buffer(session.known_buffer(given[1], None)?).name, session.spec_argument(given[2])?);
    if !spec.is_plain() {
        return Err(session.expected("each slot once, with no modifier", given[2]));
    }
    let delay = session.time_argument(given.get(3).copied().unwrap_or(0.into()), false)?;
    let priority = arg(given, 4).number().map_or(priority, |priority| priority as i32);
    Ok(session.schedule(delay, priority, event(buffer, spec).by(buffer)).into())
}
