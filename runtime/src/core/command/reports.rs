//! Commands that describe a model to a program that displays it, as ACT-R's Environment does.

use super::named::call_lisp;
use crate::core::procedural::Procedural;
use crate::lisp::{Command, Result, Session, Symbol, Value};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("sorted-module-names", "", "As `all-module-names`.", |session, _| {
        call_lisp(session, "ALL-MODULE-NAMES", &[])
    })
    .without_model(),
    Command::new("modules-with-parameters", "", "The modules that have parameters.", |session, _| {
        let modules = session.kernel.registry.parameters.values().map(|parameter| parameter.module).collect();
        Ok(sorted(session, modules))
    })
    .without_model(),
    Command::new("modules-parameters", "module", "A module's parameters.", |session, given| {
        let module = session.module_named(session.symbol_argument(given[0])?);
        let owned = session.kernel.registry.parameters.values().filter(|parameter| parameter.module == module);
        Ok(sorted(session, owned.map(|parameter| parameter.name).collect()))
    })
    .without_model(),
    Command::new("printed-parameter-details", "name", "What `sgp` prints of a parameter.", |session, given| {
        printed(session, &["SGP-FCT"], given[0])
    }),
    Command::new("production-details", "name", "What `spp` and `pp` print of a production.", |session, given| {
        printed(session, &["SPP-FCT", "PP-FCT"], given[0])
    }),
    Command::new("whynot-text", "name", "What `whynot` prints.", |session, given| {
        printed(session, &["WHYNOT-FCT"], given[0])
    }),
    Command::new("dm-chunk-details", "chunk", "What `sdp` and `dm` print of a chunk.", |session, given| {
        printed(session, &["SDP-FCT", "DM-FCT"], given[0])
    }),
    Command::new("dm-whynot-text", "chunk", "What `whynot-dm` prints.", |session, given| {
        printed(session, &["WHYNOT-DM-FCT"], given[0])
    }),
    Command::new(
        "dm-slot-filters",
        "",
        "`_none_`, and each set of slots that a chunk in memory fills.",
        |session, _| {
            let sets: indexmap::IndexSet<_> = memories(session).into_iter().map(|(_, slots)| slots).collect();
            let none = session.symbols.intern("_NONE_").into();
            let sets: Vec<_> = sets.into_iter().map(|slots| session.name_list(slots)).collect();
            Ok(session.lisp.list([none].into_iter().chain(sets)))
        },
    ),
    Command::new("filter-dm-chunks", "slots", "The chunks in memory that fill these slots.", |session, given| {
        let wanted: Vec<_> = session.lisp.items(given[0]).filter_map(Value::symbol).collect();
        let found = memories(session).into_iter().filter(|(_, slots)| wanted.iter().all(|slot| slots.contains(slot)));
        Ok(session.name_list(found.map(|(name, _)| name).collect()))
    }),
    Command::new("used-production-buffers", "", "The buffers that the productions mention.", |session, _| {
        let procedural = session.module::<Procedural>();
        let parts = procedural.ids().map(|id| procedural.rule(id)).flat_map(|rule| rule.tests().chain(rule.effects()));
        let used: Vec<_> = parts.map(|part| part.buffer).collect();
        let listed = session.kernel.registry.listed_buffers().filter(|buffer| used.contains(buffer));
        let names = listed.map(|buffer| session.buffer(buffer).name).collect();
        Ok(session.name_list(names))
    }),
];

fn sorted(session: &mut Session, mut names: Vec<Symbol>) -> Value {
    names.sort_by(|&a, &b| session.symbols.alphabetical(a, b));
    names.dedup();
    session.name_list(names)
}

/// The name and the filled slots of each chunk in memory.
fn memories(session: &Session) -> Vec<(Symbol, Vec<Symbol>)> {
    let chunks = session.memory().into_iter().map(|id| session.chunk(id));
    chunks.map(|it| (it.name, session.ordered_slots(&it.slots).into_iter().map(|(slot, _)| slot).collect())).collect()
}

/// What some commands print of one name, as a string.
fn printed(session: &mut Session, commands: &[&str], name: Value) -> Result<Value> {
    let stream = call_lisp(session, "MAKE-STRING-OUTPUT-STREAM", &[])?;
    let settings = &mut session.mind.settings;
    let outer = (std::mem::replace(&mut settings.command_stream, stream), std::mem::take(&mut settings.hushed));
    [stream, outer.0].into_iter().for_each(|value| session.lisp.protect(value));
    let outcome = commands.iter().try_for_each(|command| {
        let names = session.lisp.list([name]);
        call_lisp(session, command, &[names]).map(drop)
    });
    (session.mind.settings.command_stream, session.mind.settings.hushed) = outer;
    outcome.and_then(|()| call_lisp(session, "GET-OUTPUT-STREAM-STRING", &[stream]))
}
