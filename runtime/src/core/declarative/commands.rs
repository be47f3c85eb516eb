//! The commands of declarative memory.

use super::arguments::{as_given, entry, number, or_failed, use_count};
use super::index::EntryId;
use super::notes::{self, Notes};
use super::score::{self, Latest};
use super::search::{self, Entries};
use super::{Declarative, MD, MS, activation, explain, sdp, traits, written};
use crate::core::chunk::ChunkId;
use crate::core::{Millis, time};
use crate::lisp::{Command, Result, Session, Value, arg};

/// The same, for all the chunks together.
const MAX_LISTED_USES_IN_ALL: f64 = 2e7;

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "add-dm",
        "&rest definitions",
        "Defines chunks and puts them in memory. Gives their names.",
        |it, arguments| {
            let chunks = written::define(it, arguments[0]);
            store_each(it, &chunks, Session::add_to_memory)
        },
    )
    .quoting_rest(),
    Command::new("add-dm-chunks", "&rest chunks", "Puts existing chunks in memory.", |it, arguments| {
        store_each(it, &named_chunks(it, arguments[0]), Session::add_to_memory)
    })
    .quoting_rest(),
    Command::new(
        "merge-dm",
        "&rest definitions",
        "As `add-dm`, but a chunk with the contents of one in memory counts as a use of that one.",
        merge_dm,
    )
    .quoting_rest(),
    Command::new("merge-dm-chunks", "&rest chunks", "Merges existing chunks into memory.", |it, arguments| {
        store_each(it, &named_chunks(it, arguments[0]), super::store::merge)
    })
    .quoting_rest(),
    Command::new("clear-dm", "", "Takes every chunk out of memory. The chunks remain defined.", |session, _| {
        super::store::clear(session);
        Ok(Value::T)
    }),
    Command::new("dm", "&rest chunks", "Prints these chunks in memory, or all of them. Gives their names.", dm)
        .quoting_rest(),
    Command::new("sdm", "&rest tests", "Prints the chunks in memory that pass slot tests. Gives their names.", sdm)
        .quoting_rest(),
    Command::new(
        "sdp",
        "&rest chunks-and-parameters",
        "Prints or sets parameters of chunks in memory: `(sdp a)`, `(sdp (a b) :activation)`, `(sdp a :base-level 2)`. \
         They are `:activation`, `:base-level`, `:creation-time`, `:reference-count`, `:reference-list`, \
         `:references`, `:source-spread`, `:sjis`, `:permanent-noise`, `:similarities`, \
         `:last-retrieval-activation`, `:last-retrieval-time` and `:name`.",
        sdp::sdp,
    )
    .quoting_rest(),
    Command::new(
        "set-base-levels",
        "&rest settings",
        "Takes `(CHUNK LEVEL [CREATION-TIME])` lists. With `:bll` the level is a number of evenly spaced uses. \
         Gives the base levels.",
        |session, arguments| each(session, arguments[0], set_base_level),
    )
    .quoting_rest(),
    Command::new(
        "set-all-base-levels",
        "level &optional creation-time",
        "As `set-base-levels`, for every chunk in memory.",
        set_all_base_levels,
    ),
    Command::new("get-base-level", "&rest chunks", "The base levels of chunks in memory.", |session, arguments| {
        each(session, arguments[0], |session, name| base_level(session, entry(session, name)?))
    })
    .quoting_rest(),
    Command::new(
        "set-similarities",
        "&rest settings",
        "Takes `(CHUNK CHUNK SIMILARITY)` lists, and sets each similarity both ways.",
        |session, arguments| each(session, arguments[0], set_similarity),
    )
    .quoting_rest(),
    Command::new("similarity", "requested found", "The similarity of two values in partial matching.", similarity)
        .quoting(),
    Command::new(
        "add-sji",
        "&rest settings",
        "Takes `(SOURCE CHUNK STRENGTH)` lists, and sets each strength of association.",
        |session, arguments| each(session, arguments[0], add_sji),
    )
    .quoting_rest(),
    Command::new("sji", "source chunk", "The strength of association from a source to a chunk.", sji).quoting(),
    Command::new("reset-declarative-finsts", "", "Marks every chunk as not recently retrieved.", |session, _| {
        session.mind.declarative.finsts.clear();
        Ok(Value::Nil)
    }),
    Command::new(
        "print-dm-finsts",
        "",
        "Prints the chunks that count as recently retrieved, with times.",
        print_finsts,
    ),
    Command::new(
        "whynot-dm",
        "&rest chunks",
        "Explains the last retrieval: each candidate's activation in its parts, and why these chunks (or the nearest \
         misses) were not retrieved. Gives the candidates, the best first.",
        explain::whynot_dm,
    )
    .quoting_rest(),
    Command::new(
        "simulate-retrieval-request",
        "&rest request",
        "Prints what a request would retrieve now, and leaves the random stream as it is. Gives the candidates, the \
         best first.",
        |session, arguments| explain::simulate_request(session, arguments[0]).map(|[candidates, _]| candidates),
    )
    .quoting_rest(),
    Command::new(
        "simulate-retrieval-request-plus-seed",
        "&rest request",
        "As `simulate-retrieval-request`, with the `:seed` that the request would leave as a second value.",
        |session, arguments| explain::simulate_request(session, arguments[0]).map(|both| session.lisp.values(&both)),
    )
    .quoting_rest(),
    Command::new(
        "saved-activation-history",
        "",
        "What `:sact` has saved: for each moment, a list of its time in milliseconds and its chunks.",
        notes::saved_activation_history,
    ),
    Command::new(
        "print-activation-trace",
        "time &optional in-milliseconds",
        "Prints what `:sact` saved at a time, which is in milliseconds unless `nil` follows it.",
        notes::print_activation_trace,
    ),
    Command::new(
        "print-chunk-activation-trace",
        "chunk time &optional in-milliseconds",
        "As `print-activation-trace`, for one chunk. Gives its activation, base level, spreading, mismatch and noise.",
        notes::print_chunk_activation_trace,
    )
    .quoting_first(),
    Command::new(
        "printed-chunk-activation-trace",
        "chunk time &optional in-milliseconds",
        "What `print-chunk-activation-trace` prints, as a string.",
        notes::printed_chunk_activation_trace,
    ),
];

/// The list of the results of some work on each item of a list.
fn each(session: &mut Session, list: Value, work: fn(&mut Session, Value) -> Result<Value>) -> Result<Value> {
    let mut items: smallvec::SmallVec<[_; 8]> = session.lisp.items(list).collect();
    for item in &mut items {
        let result = work(session, *item);
        *item = or_failed(session, result)?;
    }
    Ok(session.lisp.list(items))
}

fn named_chunks(session: &Session, names: Value) -> Vec<ChunkId> {
    session.lisp.items(names).filter_map(|name| session.chunk_named(name)).collect()
}

/// Stores those of some chunks that are not in memory, and gives their names.
fn store_each(session: &mut Session, chunks: &[ChunkId], store: fn(&mut Session, ChunkId) -> Result) -> Result<Value> {
    let mut names = smallvec::SmallVec::<[Value; 8]>::new();
    for &chunk in chunks {
        if !session.is_in_memory(chunk) {
            names.push(session.chunk(chunk).name.into());
            store(session, chunk)?;
        }
    }
    Ok(session.lisp.list(names))
}

/// Chunks in an order where each comes after those in its slots, since their merging may change its contents.
/// `None` if they refer to each other in a circle.
fn merging_order(session: &Session, chunks: &[ChunkId]) -> Option<Vec<ChunkId>> {
    let places: rustc_hash::FxHashMap<_, _> = chunks.iter().copied().zip(0..).collect();
    let held = |at: usize| {
        let slots = session.chunk(chunks[at]).slots.iter();
        slots.filter_map(|&(_, value)| places.get(&session.chunk_named(value)?).copied())
    };
    // For each chunk, the earlier ones that lead to it through slots.
    let mut needed_by = vec![Vec::new(); chunks.len()];
    let mut seen_by = vec![usize::MAX; chunks.len()];
    for holder in 0..chunks.len() {
        let mut open: Vec<usize> = held(holder).collect();
        while let Some(next) = open.pop() {
            if next == holder {
                return None;
            }
            if std::mem::replace(&mut seen_by[next], holder) != holder {
                needed_by[next].extend((holder < next).then_some(holder));
                open.extend(held(next));
            }
        }
    }
    let mut order = Vec::new();
    for (at, holders) in needed_by.iter().enumerate() {
        let waiting = |placed: &usize| holders.binary_search(placed).is_ok();
        let first = if holders.is_empty() { None } else { order.iter().position(waiting) };
        order.insert(first.unwrap_or(order.len()), at);
    }
    Some(order.into_iter().map(|at| chunks[at]).collect())
}

fn merge_dm(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let chunks = written::define(session, arguments[0]);
    let ordered = merging_order(session, &chunks).unwrap_or_else(|| {
        let message = "these chunks refer to each other in a circle, so some that are alike may not merge";
        session.complain("memory::circular", message, "they are merged in the order written; split the call to choose");
        chunks.to_vec()
    });
    store_each(session, &ordered, super::store::merge)
}

/// Prints chunks, each as it was asked for, and gives their names.
fn print_chunks(session: &mut Session, names: Vec<Value>) -> Result<Value> {
    for name in names.iter().filter_map(|name| name.symbol()) {
        if let Some(chunk) = session.chunk_named(name) {
            session.command_output(|session| session.chunk_text(chunk, name))?;
        }
    }
    Ok(session.lisp.list(names))
}

fn dm(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let mut names: Vec<_> = match arguments[0] {
        Value::Nil => session.memory().into_iter().map(|chunk| session.chunk(chunk).name.into()).collect(),
        asked => session.lisp.items(asked).collect(),
    };
    names.iter_mut().for_each(|name| *name = session.name_from_text(*name));
    names.retain(|&name| entry(session, name).is_ok());
    print_chunks(session, names)
}

fn sdm(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    if arguments[0].is_nil() {
        return dm(session, arguments);
    }
    let (mut tests, mut found) = (session.parse_spec(arguments[0], false)?, Entries::new());
    search::normalise(session, &mut tests);
    search::matching(session, &tests, false, &mut found);
    let group = |id: &EntryId| session.mind.declarative.entry(*id).group;
    let oldest_first = found.chunk_by(|a, b| group(a) == group(b)).flat_map(|members| members.iter().rev());
    print_chunks(session, oldest_first.map(|&id| session.remembered(id).name.into()).collect())
}

fn base_level(session: &mut Session, id: EntryId) -> Result<Value> {
    let base_level = activation::base_level(session, id, &mut Notes::default())?;
    session.mind.declarative.entry_mut(id).aside = Some(Latest { base_level, ..score::latest(session, id) });
    Ok(as_given(session, id, base_level))
}

fn creation_time(session: &Session, value: Value) -> Result<Option<Millis>> {
    Ok(value.filled().map(|value| number(session, value)).transpose()?.and_then(time::millis_of))
}

fn give_base_level(session: &mut Session, id: EntryId, level: Value, created: Option<Millis>) -> Result<Value> {
    let (tuning, now) = (&session.mind.declarative.tuning, session.now());
    let (learning, count) = (tuning.learning, tuning.decay.map(|_| use_count(session, level)).transpose()?);
    let level = number(session, level)?;
    let entry = Declarative::entry_to_change(session, id);
    entry.history.created = created.unwrap_or(entry.history.created);
    let Some(count) = count else {
        let chunk = entry.chunk;
        traits::change(session, chunk, |traits| traits.base_level = Some(level));
        return Ok(level);
    };
    entry.history.spread_evenly(count, now, learning);
    entry.float_count = matches!(level, Value::Float(_));
    base_level(session, id)
}

/// The first three items of a list, with `nil` for those that it lacks.
fn three(session: &Session, list: Value, form: &str) -> Result<[Value; 3]> {
    let mut items = session.lisp.items(list);
    let three = std::array::from_fn(|_| items.next().unwrap_or_default());
    if matches!(list, Value::Cons(_)) { Ok(three) } else { Err(session.expected(form, list)) }
}

fn set_base_level(session: &mut Session, setting: Value) -> Result<Value> {
    let [name, level, created] = three(session, setting, "a list of a chunk and a level")?;
    give_base_level(session, entry(session, name)?, level, creation_time(session, created)?)
}

fn set_all_base_levels(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (level, created) = (number(session, arguments[0])?, creation_time(session, arg(arguments, 1))?);
    let (tuning, everything) = (&session.mind.declarative.tuning, session.mind.declarative.all());
    let listed = level.number().unwrap_or_default().min(tuning.learning.kept() as f64) * everything.len() as f64;
    if tuning.decay.is_some() && listed > MAX_LISTED_USES_IN_ALL {
        return Err(session.expected("at most 20 million uses in all (or any number with `:ol t`)", level));
    }
    for id in everything {
        give_base_level(session, id, level, created)?;
    }
    Ok(Value::T)
}

fn two_chunks_and_number(session: &Session, setting: Value) -> Result<(ChunkId, ChunkId, Value)> {
    let [first, second, value] = three(session, setting, "a list of two chunks and a number")?;
    Ok((session.known_chunk(first, None)?, session.known_chunk(second, None)?, number(session, value)?))
}

fn set_similarity(session: &mut Session, setting: Value) -> Result<Value> {
    let (first, second, similarity) = two_chunks_and_number(session, setting)?;
    for (chunk, other) in [(second, first), (first, second)] {
        let other = session.chunk(other).name;
        traits::change(session, chunk, |traits| traits.similarities.set(other, similarity));
    }
    Ok(similarity)
}

fn similarity(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (wanted, found) = (session.test_value(arguments[0]), session.test_value(arguments[1]));
    let given = traits::given_similarity(session, wanted, found)?;
    Ok(given.unwrap_or_else(|| session.parameter(if session.same(wanted, found) { MS } else { MD })))
}

fn add_sji(session: &mut Session, setting: Value) -> Result<Value> {
    let (source, chunk, strength) = two_chunks_and_number(session, setting)?;
    let source = session.chunk(source).name;
    traits::change(session, chunk, |traits| traits.strengths.set(source, strength));
    Ok(strength)
}

fn sji(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    match (session.true_name(arguments[0]).symbol(), session.chunk_named(arguments[1])) {
        (Some(source), Some(chunk)) => traits::strength(session, source, chunk),
        _ => Ok(Value::single(0.0)),
    }
}

fn print_finsts(session: &mut Session, _: &[Value]) -> Result<Value> {
    let finsts = session.mind.declarative.finsts(session.now());
    let finsts: Vec<_> = finsts.map(|finst| (session.chunk(finst.chunk).name, finst.time)).collect();
    let width = finsts.iter().map(|&(name, _)| session.symbols.name(name).chars().count()).fold(11, usize::max);
    let width = width.min(crate::core::trace::MAX_WIDTH);
    session.command_output(|_| format!("\n{:width$}    Time Stamp\n{}", "Chunk name", "-".repeat(width + 14)))?;
    let mut rows = Vec::new();
    for (name, at) in finsts {
        session.command_output(|session| format!("{:width$}    {:>8}", session.symbols.name(name), time::show(at)))?;
        let row = session.lisp.list([name.into(), time::seconds(at).into()]);
        session.lisp.protect(row);
        rows.push(row);
    }
    Ok(session.lisp.list(rows))
}
