//! The commands that describe a module in Lisp, and the ready-made functions for one that acts as the goal does.
//!
//! Such a module's state is an [`Instance`], made once for each model, which its functions are given first.

use super::Keys;
use crate::core::buffer::Multi;
use crate::core::chunk::Spec;
use crate::core::event::Event;
use crate::core::module::{BufferDescription, Description, Hook, Instance, Moment, ParameterDescription};
use crate::core::parameter::Check;
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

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
const FUNCTION_FORMS: &[&str] = &["FUNCTION", "LAMBDA", "QUOTE"];
const PARAMETER_KEYS: &[&str] = &[":OWNER", ":VALID-TEST", ":DEFAULT-VALUE", ":WARNING", ":DOCUMENTATION"];
const BUFFER_KEYS: &[&str] =
    &[":PARAM-NAME", ":PARAM-DEFAULT", ":REQUEST-PARAMS", ":QUERIES", ":STATUS-FN", ":SEARCH", ":MULTI", ":COPY"];

const KINDS: [(&str, Multi); 4] = [
    (":MULTI", Multi { is_searched: false, copies: false }),
    (":MULTI-COPY", Multi { is_searched: false, copies: true }),
    (":SEARCH", Multi { is_searched: true, copies: false }),
    (":SEARCH-COPY", Multi { is_searched: true, copies: true }),
];

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "define-module",
        "name buffers parameters &key creation reset query request buffer-mod warning params notify-on-clear run-start run-end search offset",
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
        "name &key param-name param-default request-params queries status-fn multi search copy",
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
        let mut names: Vec<_> = session.kernel.registry.modules.iter().map(|module| module.name).collect();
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
    let [is_searched, is_multi, copies] = [":SEARCH", ":MULTI", ":COPY"].map(|key| keys.value(key).is_true());
    let kind =
        KINDS.iter().find(|(_, kind)| *kind == Multi { is_searched, copies }).filter(|_| is_searched || is_multi);
    let kind = kind.map(|(name, _)| session.symbols.intern(name)).into();
    Ok(session.lisp.list([
        given[0],
        activation,
        keys.value(":REQUEST-PARAMS"),
        keys.value(":QUERIES"),
        keys.value(":STATUS-FN"),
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

/// One of a module's Lisp functions, which is `nil` if it was left out.
#[derive(Clone, Copy)]
struct Method {
    module: Symbol,
    function: Value,
}

impl Method {
    fn read(session: &mut Session, module: Symbol, form: Value) -> Result<Self> {
        match evaluated(session, form, FUNCTION_FORMS)? {
            function if function.is_nil() || session.is_hook(function) => Ok(Self { module, function }),
            other => Err(session.expected("a function that is already defined", other)),
        }
    }

    /// Calls it with the module's instance first, unless there is no such function or no instance yet.
    fn call(self, session: &mut Session, rest: &[Value]) -> Result<Option<Value>> {
        let Some((function, instance)) = self.function.filled().zip(session.instance(self.module)) else {
            return Ok(None);
        };
        session.call_hook(function, &[&[instance], rest].concat()).map(Some)
    }

    fn pass_on(self, session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        let request = session.spec_value(request);
        if self.call(session, &[buffer.into(), request])?.is_none() {
            let message = format!("the module of `{}` has no function for this request", session.shown(buffer));
            session.complain("buffer::request", message, "give `define-module` a `:request` or `:buffer-mod` function");
        }
        Ok(())
    }
}

fn define_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (name, keys) = (session.symbol_argument(given[0])?, Keys::parse(session, &given[3..], MODULE_KEYS)?);
    let mut method = |key| Method::read(session, name, keys.value(key));
    let (creation, params, cleared) = (method(":CREATION")?, method(":PARAMS")?, method(":NOTIFY-ON-CLEAR")?);
    let (query, request, modify) = (method(":QUERY")?, method(":REQUEST")?, method(":BUFFER-MOD")?);
    let (warning, search, offset) = (method(":WARNING")?, method(":SEARCH")?, method(":OFFSET")?);
    let mut timed = vec![(Moment::RunStart, method(":RUN-START")?), (Moment::RunEnd, method(":RUN-END")?)];
    let resets = match evaluated(session, keys.value(":RESET"), FUNCTION_FORMS)? {
        list @ Value::Cons(_) => session.lisp.items(list).collect(),
        only => vec![only],
    };
    for (moment, form) in [Moment::Fresh, Moment::Reset, Moment::Defined].into_iter().zip(resets) {
        timed.push((moment, Method::read(session, name, form)?));
    }
    if keys.value(":UPDATE").is_true() {
        let message = "a module's `:update` function is not supported, and is never called";
        session.warn(session.fault_at(None, "module::unsupported", message, "use an event hook or a scheduled event"));
    }

    let mut module = Description::new(name)
        .roots(
            [creation, params, cleared, query, request, modify, warning, search, offset].map(|method| method.function),
        )
        .mind_state(Instance::default())
        .hook(Hook::at(Moment::Create, move |session| create_instance(session, creation)))
        .on_request(move |session, buffer, spec| request.pass_on(session, buffer, &spec))
        .on_modify(move |session, buffer, spec| modify.pass_on(session, buffer, spec))
        .on_warning(move |session, buffer, spec| {
            let spec = session.spec_value(spec);
            warning.call(session, &[buffer.into(), spec]).map(drop)
        })
        .on_search(move |session, buffer| {
            let order = search.call(session, &[buffer.into()])?.and_then(Value::filled);
            let Some(order) = order.map(|order| session.lisp.items(order).collect::<Vec<_>>()) else { return Ok(None) };
            let names: Vec<_> = order.into_iter().map(|name| session.name_from_text(name)).collect();
            Ok(Some(names.into_iter().filter_map(|name| session.chunk_named(name)).collect()))
        })
        .on_offset(move |session, buffer, chunk| {
            let chunks = session.name_list(vec![session.chunk(chunk).name]);
            let offsets = offset.call(session, &[buffer.into(), chunks])?;
            Ok(offsets.and_then(|offsets| session.lisp.items(offsets).next()?.float()))
        })
        .on_query_mut(move |session, buffer, slot, value| {
            Ok(query.call(session, &[buffer.into(), slot.into(), value])?.is_some_and(Value::is_true))
        });
    for (moment, method) in timed.into_iter().filter(|(_, method)| method.function.is_true()) {
        let hook = Hook::at(moment, move |session| method.call(session, &[]).map(drop));
        module = module.roots([method.function]).hook(hook);
    }
    if cleared.function.is_true() {
        module = module.hook(Hook::buffer_cleared(move |session, buffer, chunk| {
            cleared.call(session, &[buffer.into(), session.chunk(chunk).name.into()]).map(drop)
        }));
    }
    let mut statuses = Vec::new();
    for form in session.lisp.items(given[1]).collect::<Vec<_>>() {
        let (mut buffer, status) = read_buffer(session, form)?;
        buffer.forewarned = warning.function.is_true();
        statuses.push((buffer.name, Method::read(session, name, status)?.function));
        module = module.buffer(buffer);
    }
    module = module.roots(statuses.iter().map(|it| it.1)).on_status_mut(move |session, buffer| {
        let Some(&(_, status)) = statuses.iter().find(|it| it.0 == buffer && it.1.is_true()) else { return Ok(vec![]) };
        let text = session.call_hook(status, &[])?;
        Ok(session.str(text).unwrap_or_default().lines().map(String::from).collect())
    });
    for form in session.lisp.items(given[2]).collect::<Vec<_>>() {
        module = with_parameter(session, module, params, form)?;
    }
    session.add_module(module).map(|()| given[0])
}

fn create_instance(session: &mut Session, creation: Method) -> Result {
    let model = session.current_model().into();
    let instance = creation.function.filled().map_or(Ok(Value::Nil), |create| session.call_hook(create, &[model]))?;
    *session.mind_state_mut(creation.module) = Instance(Some(instance));
    Ok(())
}

/// Reads `NAME`, or `(NAME ACTIVATION REQUEST-PARAMETERS QUERIES STATUS KIND)` with any tail left out. Gives the
/// status function beside the buffer.
fn read_buffer(session: &mut Session, form: Value) -> Result<(BufferDescription, Value)> {
    let description = evaluated(session, form, &["DEFINE-BUFFER", "DEFINE-BUFFER-FCT"])?;
    let parts: Vec<_> = session.lisp.items(description).collect();
    let name = session.symbol_argument(parts.first().copied().unwrap_or(description))?;
    let multi = KINDS.iter().find(|(kind, _)| arg(&parts, 5).is(Symbol::of(kind))).map(|&(_, multi)| multi);
    if arg(&parts, 5).is_true() && multi.is_none() {
        return Err(session.expected("`:multi`, `:multi-copy`, `:search` or `:search-copy`", parts[5]));
    }
    let spread: Vec<_> = session.lisp.items(arg(&parts, 1)).collect();
    let names = |index| session.lisp.items(arg(&parts, index)).filter_map(Value::symbol).collect();
    let mut buffer = BufferDescription::new(name);
    (buffer.request_parameters, buffer.queries, buffer.multi) = (names(2), names(3), multi);
    buffer.activation.0 = spread.first().copied().unwrap_or(arg(&parts, 1)).symbol();
    buffer.activation.1 = spread.get(1).copied().filter(|it| it.number().is_some()).unwrap_or(buffer.activation.1);
    Ok((buffer, arg(&parts, 4)))
}

/// Adds a parameter that the module owns, or only hears about. Either way `params` is told each value.
fn with_parameter(session: &mut Session, module: Description, params: Method, form: Value) -> Result<Description> {
    let description = evaluated(session, form, &["DEFINE-PARAMETER"])?;
    let parts: Vec<_> = session.lisp.items(description).collect();
    let name = arg(&parts, 0).symbol().filter(|name| name.is_keyword());
    let name = name.ok_or_else(|| session.expected("a parameter from `define-parameter`", description))?;
    let keys = Keys::parse(session, &parts[1..], PARAMETER_KEYS)?;
    let owned = keys.get(":OWNER").is_none_or(Value::is_true);
    if owned == session.kernel.registry.parameters.contains_key(&name)
        && session.kernel.registry.module(params.module).is_none()
    {
        return Err(session.expected("a new parameter, or with `:owner nil` one that exists", name.into()));
    }
    let module = module.hook(Hook::parameter(name, move |session, value| {
        let setting = session.lisp.cons(name.into(), value);
        params.call(session, &[setting]).map(drop)
    }));
    if !owned {
        return Ok(module);
    }
    let help = session.str(keys.value(":DOCUMENTATION")).unwrap_or_default().into_owned();
    let (test, wanted) = (keys.value(":VALID-TEST"), keys.value(":WARNING"));
    let any = Check::Custom("what its module takes", |_, _| true);
    let parameter = ParameterDescription::new(name, keys.value(":DEFAULT-VALUE"), any, help)
        .read_by(move |session| Ok(params.call(session, &[name.into()])?.unwrap_or_else(|| session.parameter(name))))
        .tested(move |session, value| {
            let is_refused = test.is_true() && session.call_hook(test, &[value])?.is_nil();
            Ok(is_refused.then(|| session.princ(wanted)))
        });
    Ok(module.roots([test, wanted]).parameter(parameter))
}

fn undefine_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.symbol_argument(given[0])?;
    if session.kernel.registry.module(name).and_then(|module| module.state.as_ref()?.get::<Instance>()).is_none() {
        return Err(session.expected("a module from `define-module`", given[0]));
    }
    session.remove_module(name).map(|()| Value::T)
}

fn get_module(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.module_named(session.symbol_argument(given[0])?);
    let built_in = || session.kernel.registry.module(name).map(|_| given[0]);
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
    event: fn(Symbol, Spec) -> Event,
) -> Result<Value> {
    let (buffer, spec) = (session.buffer(session.known_buffer(given[1], None)?).name, session.spec_argument(given[2])?);
    if !spec.is_plain() {
        return Err(session.expected("each slot once, with no modifier", given[2]));
    }
    let delay = session.time_argument(given.get(3).copied().unwrap_or(0.into()), false)?;
    let priority = arg(given, 4).number().map_or(priority, |priority| priority as i32);
    Ok(session.schedule(delay, priority, event(buffer, spec).by(buffer)).into())
}
