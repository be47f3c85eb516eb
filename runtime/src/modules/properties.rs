//! Properties that a task adds to chunks and productions, with `extend-chunks` and `extend-productions`.
//!
//! Each property gets a Lisp accessor, `chunk-NAME` or `production-NAME`, which works with `setf`.

use crate::core::Module;
use crate::core::chunk::ChunkId;
use crate::core::command::Keys;
use crate::core::module::{Description, Hook, State};
use crate::lisp::{Command, Result, Session, Symbol, Value};
use crate::support::{Layered, Paged};

const MODULE: Symbol = Symbol::of(Properties::NAME);

const KEYS: &[&str] = &[
    ":DEFAULT-VALUE",
    ":DEFAULT-FUNCTION",
    ":COPY-FUNCTION",
    ":COPY-FROM-CHUNK-FUNCTION",
    ":MERGE-FUNCTION",
    ":MERGE-VALUE-FUNCTION",
];

/// A property, by its accessor's name. A function that was left out is `nil`.
#[derive(Clone, Copy)]
struct Property {
    accessor: Symbol,
    of_chunks: bool,
    /// What was given for each of [`KEYS`].
    given: [Value; 6],
}

/// The values that have been given to properties in one mind.
#[derive(Clone, Default)]
pub struct Properties {
    /// By accessor and owner, a place in `values`.
    places: Layered<(Symbol, Symbol), usize>,
    values: Paged<Option<Value>>,
}

/// The properties that tasks have added. They outlive models.
#[derive(Clone, Default)]
struct Declared(Vec<Property>);

impl State for Declared {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.0.iter().flat_map(|property| property.given).for_each(visit);
    }
}

fn declared(session: &Session) -> &[Property] {
    &session.session_state::<Declared>(MODULE).0
}

impl Module for Properties {
    const NAME: &'static str = "PROPERTIES";
    const COMMANDS: &'static [Command] = &[
        Command::new(
            "extend-chunks",
            "name &key default-value default-function copy-function copy-from-chunk-function merge-function merge-value-function",
            "Gives chunks a property, which `chunk-NAME` reads and `setf` sets.",
            |session, given| extend(session, given, true),
        )
        .quoting()
        .without_model(),
        Command::new(
            "extend-productions",
            "name &key default-value default-function",
            "Gives productions a property, which `production-NAME` reads and `setf` sets.",
            |session, given| extend(session, given, false),
        )
        .quoting()
        .without_model(),
        Command::new(
            "extended-property",
            "accessor owner &optional value",
            "Reads such a property, or sets it. The accessors call this.",
            access,
        ),
    ];

    fn describe(description: Description) -> Description {
        description.session_state(Declared::default())
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.values.iter().flatten().for_each(|&value| visit(value));
    }
}

fn of_chunks(session: &Session) -> Vec<Property> {
    declared(session).iter().copied().filter(|property| property.of_chunks).collect()
}

/// Gives a chunk's copy its properties.
fn copy(session: &mut Session, from: ChunkId, to: ChunkId) -> Result {
    let (from, to) = (session.chunk(from).name, session.chunk(to).name);
    for property in of_chunks(session) {
        let value = match property.given {
            [_, _, Value::Nil, Value::Nil, ..] => None,
            [_, _, Value::Nil, from_chunk, ..] => Some(session.call_hook(from_chunk, &[from.into()])?),
            [_, _, copy, ..] => Some(read(session, property, from).and_then(|it| session.call_hook(copy, &[it]))?),
        };
        write(session, property, to, value);
    }
    Ok(())
}

/// Gives a chunk's properties their defaults again.
fn forget(session: &mut Session, chunk: ChunkId) {
    let name = session.chunk(chunk).name;
    of_chunks(session).into_iter().for_each(|property| write(session, property, name, None));
}

/// Settles the properties of a chunk into which another has merged.
fn merge(session: &mut Session, kept: ChunkId, other: ChunkId) -> Result {
    let (kept, other) = (session.chunk(kept).name, session.chunk(other).name);
    for property in of_chunks(session) {
        let value = match property.given {
            [.., Value::Nil, Value::Nil] => continue,
            [.., Value::Nil, of_values] => {
                let first = read(session, property, kept)?;
                let second = read(session, property, other)?;
                session.call_hook(of_values, &[first, second])?
            }
            [.., Value::Symbol(rule), _] if rule.is_keyword() => match read(session, property, other)? {
                Value::Nil if rule == Symbol::of(":SECOND-IF") => continue,
                second => second,
            },
            [.., of_chunks, _] => session.call_hook(of_chunks, &[kept.into(), other.into()])?,
        };
        write(session, property, kept, Some(value));
    }
    Ok(())
}

fn read(session: &mut Session, property: Property, owner: Symbol) -> Result<Value> {
    let properties = session.module::<Properties>();
    match (properties.places.get(&(property.accessor, owner)).and_then(|&at| properties.values[at]), property.given) {
        (Some(value), _) | (None, [value, Value::Nil, ..]) => Ok(value),
        (None, [_, default, ..]) => {
            session.call_hook(default, &[owner.into()]).inspect(|&value| write(session, property, owner, Some(value)))
        }
    }
}

fn write(session: &mut Session, property: Property, owner: Symbol, value: Option<Value>) {
    let properties = session.module_mut::<Properties>();
    match properties.places.get(&(property.accessor, owner)) {
        Some(&at) => properties.values[at] = value,
        None if value.is_none() => {}
        None => properties.places.insert((property.accessor, owner), properties.values.push(value)),
    }
}

fn access(session: &mut Session, given: &[Value]) -> Result<Value> {
    let property = declared(session).iter().copied().find(|property| given[0].is(property.accessor));
    let property = property.ok_or_else(|| session.expected("the accessor of an added property", given[0]))?;
    let owner = match property.of_chunks {
        true => session.chunk(session.known_chunk(given[1], None)?).name,
        false => session.mind.procedural.rule(session.known_production(given[1], None)?).name,
    };
    if let Some(&value) = given.get(2) {
        write(session, property, owner, Some(value));
    }
    read(session, property, owner)
}

fn extend(session: &mut Session, given: &[Value], of_chunks: bool) -> Result<Value> {
    let (name, keys) = (session.symbol_argument(given[0])?, Keys::parse(session, &given[1..], KEYS)?);
    let accessor = format!("{}-{}", if of_chunks { "CHUNK" } else { "PRODUCTION" }, session.symbols.name(name));
    let accessor = session.symbols.intern(&accessor);
    let mut values = std::array::from_fn(|at| keys.value(KEYS[at]));
    for (at, value) in values.iter_mut().enumerate().filter(|(_, value)| matches!(value, Value::Cons(_))) {
        let quoted = at == 0
            && !session
                .lisp
                .uncons(*value)
                .is_some_and(|(head, _)| session.lisp.is_callable(head) || head.is(crate::core::sym::QUOTE));
        *value = if quoted { *value } else { session.evaluate_once(*value, None)? };
        session.lisp.protect(*value);
    }
    if of_chunks && !declared(session).iter().any(|earlier| earlier.of_chunks) {
        session.add_hook(MODULE, Hook::chunk_copied(copy));
        session.add_hook(MODULE, Hook::chunks_merged(merge));
        session.add_hook(MODULE, Hook::chunk_refilled(forget));
    }
    let Declared(properties) = session.session_state_mut(MODULE);
    properties.retain(|earlier| earlier.accessor != accessor);
    properties.push(Property { accessor, of_chunks, given: values });
    session.discard_snapshots();
    let name = session.prin1(accessor.into());
    session.eval(&format!(
        "(defun {name} (owner) (extended-property '{name} owner))
         (defun (setf {name}) (value owner) (extended-property '{name} owner value))"
    ))?;
    Ok(given[0])
}
