//! How ACT-R's commands read their arguments and give their values when they are called by name.
//!
//! Such a call may come from a language without symbols, so a string is a name, or a number if it spells one, unless
//! it stands in single quotes. Only an argument that can be nothing but a string is taken bare. Keywords come as one
//! last list of pairs. Lisp's `call-act-r-command`, Python and the socket all pass through here.

use std::sync::LazyLock;

use mindfield_grammar::Diagnostic;
use rustc_hash::FxHashSet;

use crate::lisp::{Command, Error, Result, Session, Symbol, Syntax, Value, arg};

const MAX_DEPTH: usize = 100;
const MAX_ITEMS: usize = 10_000_000;
const CHUNK_SPEC: Symbol = Symbol::of(":CHUNK-SPEC");

/// Commands whose strings are bare, by a part of their names, unless they are `features`.
const BARE_PARTS: [&str; 8] =
    ["-output", "-warning", "act-r-command", "command-name", "device", "window", "history", "interface"];
static BARE_COMMANDS: Words = Words::new(|| {
    words(
        "add-word-characters correlation dispatch-apply load-act-r-code load-act-r-model \
    mean-deviation permute-list require-extra run-until-condition",
    )
});
/// For other commands, the arguments and keywords that are bare.
static BARE_ARGUMENTS: Words = Words::new(|| {
    words(
        "action cursor details device documentation file function key notes params path \
    precondition prefix reward slack-function string time-function valid-test version warning",
    )
});
/// The commands whose values have their strings in quotes.
static QUOTING: Words = Words::new(|| {
    words(
        "buffer-slot-value chunk-slot-value chunk-spec-slot-spec chunk-spec-to-chunk-def evt-params \
    get-parameter-default-value get-parameter-value get-system-parameter-value goal-focus mod-focus \
    set-chunk-slot-value set-parameter-value set-system-parameter-value slot-spec-value spec-slot-value spp ssp \
    verify-single-explicit-value",
    )
});
/// The `-fct` commands that ACT-R names.
static TWINS: Words = Words::new(|| words(TWIN_NAMES));
const TWIN_NAMES: &str = "add-dm add-dm-chunks add-sji chunk-type-possible-slot-names copy-chunk-to-chunk define-chunk-spec \
    merge-dm merge-dm-chunks set-base-levels set-cursor-position set-hand-location set-similarities \
    simulate-retrieval-request simulate-retrieval-request-plus-seed";
/// The commands that ACT-R has only in Lisp. Tasks therefore add them under these very names.
static LISP_ONLY: Words = Words::new(|| {
    words(
        "act-r-version-string buffer-exists buffer-read-report buffer-requires-copies \
    check-module-version chunk-spec-to-id chunk-type-possible-slot-names clear-all copy-chunk-to-chunk \
    declare-buffer-usage define-buffer define-model define-p define-parameter delete-model delete-production \
    echo-act-r-output extend-manual-requests extend-productions get-parameter-default-value meta-p-output \
    module-demand-functions module-demand-proportion module-demand-times mp-modules-events mp-real-time-management \
    no-output p pm-angle-to-pixels pm-pixels-to-angle pmatches prepare-motor print-blending-trace \
    printed-chunk-activation-trace process-events production-firing-only query-buffer remove-manual-request \
    require-extra schedule-buffer-read schedule-clear-buffer schedule-query-buffer sgp \
    simulate-retrieval-request-plus-seed ssp turn-off-act-r-output use-modules valid-slot-name with-model \
    with-parameters",
    )
});

/// How a command that is called by name reads its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// As Lisp gives them: a string is a string.
    Lisp,
    /// As ACT-R's remote commands do.
    Remote,
}

/// A value as it leaves for a language without symbols.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    /// `nil`.
    Nil,
    /// `t`.
    True,
    /// A small whole number.
    Int(i64),
    /// Any other real number.
    Float(f64),
    /// A name, a string or a character.
    Text(String),
    /// A list or a vector.
    List(Vec<Plain>),
    /// Something that only Lisp has, such as a hash table.
    Other(Value),
}

type Words = LazyLock<FxHashSet<&'static str>>;

fn words(text: &'static str) -> FxHashSet<&'static str> {
    text.split(' ').collect()
}

/// The command of the table that a name stands for, which may be that of its `-fct` twin.
pub(super) fn built_in(session: &Session, name: &str) -> Option<&'static Command> {
    let find = |name| session.kernel.registry.commands.get(name).map(|&(_, command)| command);
    let has_twin = |command: &&Command| !matches!(command.syntax, Syntax::Function | Syntax::Body { .. });
    find(name).or_else(|| find(name.strip_suffix("-fct")?).filter(has_twin))
}

pub(super) fn built_in_names(session: &Session) -> impl Iterator<Item = String> {
    let twins = TWIN_NAMES.split(' ').map(|name| format!("{name}-fct"));
    session.kernel.registry.commands.keys().map(|&name| name.to_owned()).chain(twins)
}

pub(super) fn is_lisp_only(name: &str) -> bool {
    name.strip_suffix("-fct").map_or_else(|| LISP_ONLY.contains(name), |stem| !TWINS.contains(stem))
}

/// Calls a command of the table, or if `is_twin` its `-fct` function.
pub(super) fn call(
    session: &mut Session,
    command: &'static Command,
    is_twin: bool,
    given: &[Value],
    convention: Convention,
) -> Result<Value> {
    let call = |session: &mut Session, arguments: &[Value], takes_list: bool| match takes_list {
        true => session.holding(arguments, |session| session.call_command(command, arguments)),
        false => session.call_by_name(command, arguments),
    };
    if convention == Convention::Lisp {
        return call(session, given, is_twin);
    }
    let (arguments, takes_list) = match (command.name, given) {
        ("define-chunk-spec", &[tests, extends, ..]) if is_twin => {
            let tests = decode(session, tests)?;
            if let Some(slot) = unknown_slot(session, tests)?.filter(|_| extends.is_nil()) {
                return session.or_warn(Err(session.expected("the name of a slot", slot)));
            }
            (vec![tests], true)
        }
        ("chunk-type", &[definition @ (Value::Cons(_) | Value::Nil)]) => (vec![decode(session, definition)?], true),
        ("define-module", _) => (module_arguments(session, given)?, false),
        _ => (arguments(session, command, is_twin, given)?, is_twin),
    };
    let first = call(session, &arguments, takes_list);
    if !QUOTING.contains(command.name) {
        return first;
    }
    session.afterwards(first, |session, first| quoted_values(session, first?))
}

fn quoted_values(session: &mut Session, first: Value) -> Result<Value> {
    let quote = |session: &mut Session, text: Value| session.lisp.string(&format!("'{}'", session.princ(text)));
    let values = session.lisp.all_values(first).into_iter().map(|value| map_strings(session, value, 0, &quote));
    let values = values.collect::<Result<Vec<_>>>()?;
    Ok(session.lisp.values(&values))
}

fn arguments(session: &mut Session, command: &Command, is_twin: bool, given: &[Value]) -> Result<Vec<Value>> {
    if given.is_empty() {
        return Ok(Vec::new());
    }
    let declared = match command.name {
        "set-hand-location" if is_twin => "hand place device",
        "set-cursor-position" if is_twin => "place cursor",
        "find-matching-chunks" if given.len() >= 2 && !is_keyword(given[1]) => {
            return Ok(vec![
                decode(session, given[0])?,
                session.symbols.read(":chunks").into(),
                decode(session, given[1])?,
            ]);
        }
        _ => command.arguments,
    };
    let (positional, keys) = declared.split_once("&key").map_or((declared, false), |(before, _)| (before, true));
    let names = || positional.split_whitespace().filter(|name| !name.starts_with('&'));
    let is_bare = || BARE_COMMANDS.contains(command.name) || BARE_PARTS.iter().any(|part| command.name.contains(part));
    let read = |session: &mut Session, name: &str, value: Value| {
        if !matches!(value, Value::Cons(_) | Value::Text(_) | Value::Object(_)) {
            return Ok(value);
        }
        let is_hook = || command.name == "set-parameter-value" && name == "value" && names_function(session, value);
        let is_string = BARE_ARGUMENTS.contains(name) || (name != "features" && is_bare()) || is_hook();
        if is_string { Ok(value) } else { decode(session, value) }
    };
    let (given, rest) = given.split_at(if keys { names().count().min(given.len()) } else { given.len() });
    let mut arguments = Vec::with_capacity(given.len() + 1);
    for (name, &value) in names().chain(std::iter::repeat("")).zip(given) {
        // The text is finished, and no format.
        if name == "control" && arguments.len() + 1 == given.len() {
            arguments.push(session.lisp.string("~a"));
        }
        arguments.push(read(session, name, value)?);
    }
    for (key, value) in options(session, rest)? {
        arguments.extend([session.symbols.read(&format!(":{key}")).into(), read(session, &key, value)?]);
    }
    Ok(arguments)
}

fn is_keyword(value: Value) -> bool {
    value.symbol().is_some_and(Symbol::is_keyword)
}

fn names_function(session: &Session, value: Value) -> bool {
    session.str(value).is_some_and(|name| session.is_added_command(&name))
}

fn items(session: &Session, list: Value) -> Result<Vec<Value>> {
    let items: Vec<_> = session.lisp.items(list).take(MAX_ITEMS + 1).collect();
    if items.len() > MAX_ITEMS { Err(too_large()) } else { Ok(items) }
}

/// Keywords and their values, from one list of pairs or else given in turn.
fn options(session: &Session, given: &[Value]) -> Result<Vec<(String, Value)>> {
    let pairs = match *given {
        [list @ (Value::Cons(_) | Value::Nil)] => {
            items(session, list)?.into_iter().map(|pair| items(session, pair)).collect::<Result<Vec<_>>>()?
        }
        _ => given.chunks(2).map(<[Value]>::to_vec).collect(),
    };
    let option = |pair: Vec<Value>| match pair[..] {
        [key, value] if key.symbol().is_some() || session.str(key).is_some() => {
            Ok((session.princ(key).trim_start_matches(':').to_lowercase().replace('_', "-"), value))
        }
        _ => {
            let help = r#"give them last, as pairs such as `[["x", 10], ["y", 20]]` or as an object"#;
            Err(Error::new("command::keyword", "the options of this command are not pairs of a name and a value", help))
        }
    };
    pairs.into_iter().map(option).collect()
}

/// Options as Lisp's keywords. Their strings name commands, unless they are one of the `decoded`.
fn keywords(session: &mut Session, given: &[Value], decoded: &[&str]) -> Result<Vec<Value>> {
    let mut keywords = Vec::new();
    for (key, value) in options(session, given)? {
        let is_decoded = decoded.contains(&&*key) && !names_function(session, value);
        let value = if is_decoded { decode(session, value)? } else { value };
        keywords.extend([session.symbols.read(&format!(":{key}")).into(), value]);
    }
    Ok(keywords)
}

/// `define-module` takes a name, buffers, parameters as `(NAME OPTIONS)`, and options.
fn module_arguments(session: &mut Session, given: &[Value]) -> Result<Vec<Value>> {
    const STATUS_FUNCTION: usize = 4;
    let (mut buffers, mut parameters) = (Vec::new(), Vec::new());
    for buffer in items(session, arg(given, 1))? {
        let parts = if matches!(buffer, Value::Cons(_)) { items(session, buffer)? } else { vec![buffer] };
        let read = |(at, part)| if at == STATUS_FUNCTION { Ok(part) } else { decode(session, part) };
        let parts = parts.into_iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        buffers.push(session.lisp.list(parts));
    }
    for parameter in items(session, arg(given, 2))? {
        let parts = if matches!(parameter, Value::Cons(_)) { items(session, parameter)? } else { vec![parameter] };
        let (name, options) = (decode(session, parts[0])?, keywords(session, &parts[1..], &["default-value"])?);
        parameters.push(session.lisp.list([name].into_iter().chain(options)));
    }
    let described = [decode(session, arg(given, 0))?, session.lisp.list(buffers), session.lisp.list(parameters)];
    Ok([&described[..], &keywords(session, given.get(3..).unwrap_or_default(), &["required", "requires"])?].concat())
}

/// The first slot among some tests that no chunk can have yet.
fn unknown_slot(session: &mut Session, tests: Value) -> Result<Option<Value>> {
    let tests = items(session, tests)?.into_iter();
    let tests: Vec<_> = tests.filter(|&part| crate::core::chunk::Op::of(part).is_none()).collect();
    for &slot in tests.iter().step_by(2) {
        let is_special = slot.is(Symbol::of("ISA")) || is_keyword(slot) || session.is_variable(slot);
        if !is_special && session.call(Symbol::of("VALID-SLOT-NAME").into(), &[slot])?.is_nil() {
            return Ok(Some(slot));
        }
    }
    Ok(None)
}

fn too_large() -> Error {
    let message = format!("a list is circular, over {MAX_DEPTH} deep or over {MAX_ITEMS} long");
    Error::new("command::too_large", message, "pass a smaller one")
}

fn decode(session: &mut Session, value: Value) -> Result<Value> {
    map_strings(session, value, 0, &Session::read_remote_text)
}

/// A value with each of its strings replaced. A chunk spec that Lisp made stays as it is. Nothing is collected meanwhile.
fn map_strings(
    session: &mut Session,
    value: Value,
    depth: usize,
    replace: &dyn Fn(&mut Session, Value) -> Value,
) -> Result<Value> {
    match session.lisp.uncons(value) {
        None if session.str(value).is_some() => Ok(replace(session, value)),
        None | Some((Value::Symbol(CHUNK_SPEC), _)) => Ok(value),
        Some(_) if depth == MAX_DEPTH => Err(too_large()),
        Some(_) => {
            let parts = items(session, value)?;
            let end = parts.iter().fold(value, |rest, _| session.lisp.rest(rest));
            parts.into_iter().try_rfold(map_strings(session, end, depth + 1, replace)?, |rest, part| {
                let part = map_strings(session, part, depth + 1, replace)?;
                Ok(session.lisp.cons(part, rest))
            })
        }
    }
}

fn plain(session: &Session, value: Value, depth: usize, quotes: bool) -> Result<Plain> {
    let list = |parts: &[Value]| {
        // A chunk spec will be handed back, and its strings must then be strings still.
        let quotes = quotes || arg(parts, 0).is(CHUNK_SPEC);
        let parts = parts.iter().map(|&part| plain(session, part, depth + 1, quotes));
        if depth == MAX_DEPTH { Err(too_large()) } else { parts.collect::<Result<_>>().map(Plain::List) }
    };
    Ok(match value {
        Value::Nil => Plain::Nil,
        _ if value == Value::T => Plain::True,
        Value::Symbol(name) => Plain::Text(session.symbols.name(name).into_owned()),
        Value::Int(number) => Plain::Int(number),
        // By way of its digits, so that 0.05 does not become 0.05000000074505806.
        Value::Float(number) => Plain::Float(number.get().to_string().parse().unwrap_or(number.get().into())),
        Value::Char(letter) => Plain::Text(letter.get().into()),
        Value::Cons(_) => {
            let mut parts = items(session, value)?;
            parts.extend(parts.iter().fold(value, |rest, _| session.lisp.rest(rest)).filled());
            list(&parts)?
        }
        _ => match (session.str(value), session.real(value), session.lisp.vector_items(value)) {
            (Some(text), ..) => Plain::Text(if quotes { format!("'{text}'") } else { text.into_owned() }),
            (_, Some(number), _) => Plain::Float(number),
            (.., Some(parts)) => list(parts)?,
            _ => Plain::Other(value),
        },
    })
}

impl Session {
    /// As [`Session::decode_text`], with a warning where only the start of the text is a number.
    pub fn read_remote_text(&mut self, string: Value) -> Value {
        let value = self.decode_text(string);
        if self.real(value).is_some()
            && let Some(text) = self.str(string).map(std::borrow::Cow::into_owned)
            && self.read_number(text.trim()).is_none()
        {
            let message = format!("{text:?} is read as the number {}, as in ACT-R", self.shown(value));
            let help = format!("for a string, write \"'{text}'\"; for another number, give it as one");
            self.warn(Diagnostic::warning("command::partial_number", message).with_help(help));
        }
        value
    }

    /// A value as ACT-R sends it to another program.
    pub fn plain(&self, value: Value) -> Result<Plain> {
        plain(self, value, 0, false)
    }
}
