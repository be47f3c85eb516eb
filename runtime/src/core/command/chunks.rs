//! Commands for chunks and chunk types.

use crate::core::chunk::{ChunkId, ChunkType};
use crate::core::sym;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("chunk-type", "&rest definition", "Defines a chunk type. With nothing, prints them all.", chunk_type)
        .quoting_rest(),
    Command::new("pprint-chunk-type", "type", "Prints a chunk type.", |session, given| {
        print_type(session, session.known_type(given[0], None)?).map(|()| given[0])
    })
    .quoting(),
    Command::new("chunk-type-p", "name", "Whether there is such a chunk type.", |session, given| {
        Ok(given[0].symbol().is_some_and(|name| session.mind.types.get(name).is_some()).into())
    })
    .quoting(),
    Command::new("all-chunk-type-names", "", "The names of the chunk types.", |session, _| {
        Ok(session.name_list(session.mind.types.names().collect()))
    }),
    Command::new("chunk-type-possible-slot-names", "type", "The slots that a type allows.", |session, given| {
        let mut slots = declared(session, given[0])?.possible_slots.clone();
        slots.reverse();
        slots.extend(session.mind.types.extended_slots().rev().filter(|slot| !slot.is_keyword()));
        Ok(session.name_list(slots.into_iter().collect()))
    })
    .quoting(),
    Command::new("valid-slot-name", "name", "Whether the model has met such a slot.", |session, given| {
        Ok(given[0].symbol().is_some_and(|slot| session.mind.types.allows(None, slot)).into())
    }),
    Command::new(
        "extend-possible-slots",
        "name &optional warn",
        "Lets any chunk have a new slot.",
        |session, given| {
            let slot = given[0].symbol().filter(|&slot| session.is_plain_name(slot));
            let slot = slot.ok_or_else(|| session.expected("a slot's name", given[0]))?;
            Ok(session.mind.types.extend(slot).then_some(slot).into())
        },
    ),
    Command::new(
        "define-chunks",
        "&rest chunks",
        "Defines chunks, outside memory. Gives their names.",
        |session, given| {
            // To declare a bare name again loses nothing, so a file stays quiet when its word becomes a built-in one.
            let is_declared = |item: &Value| {
                item.symbol()
                    .and_then(|name| session.chunk_named(name))
                    .is_some_and(|it| session.chunk(it).slots.is_empty())
            };
            let mut items = given[0];
            if session.lisp.items(items).any(|item| is_declared(&item)) {
                let new: Vec<_> = session.lisp.items(items).filter(|item| !is_declared(item)).collect();
                items = session.lisp.list(new);
            }
            let chunks = session.define_chunks(items);
            Ok(session.chunk_list(chunks))
        },
    )
    .quoting_rest(),
    Command::new("chunks", "", "The names of all chunks.", |session, _| {
        Ok(session.chunk_list(session.mind.chunks.ids().collect::<Vec<_>>()))
    }),
    Command::new("chunk-p", "name", "Whether there is such a chunk.", |session, given| {
        Ok(session.chunk_named(given[0]).is_some().into())
    })
    .quoting(),
    Command::new("pprint-chunks", "&rest chunks", "Prints chunks, or all of them.", print_chunks).quoting_rest(),
    Command::new("printed-chunk", "chunk", "A chunk as a string.", |session, given| {
        let chunk = session.chunk_named(given[0]).zip(given[0].symbol());
        Ok(session.lisp.string(&chunk.map(|(id, name)| session.chunk_text(id, name)).unwrap_or_default()))
    }),
    Command::new("chunk-documentation", "chunk", "A chunk's documentation string.", |session, given| {
        Ok(session.chunk(known(session, given[0])?).documentation.into())
    })
    .quoting(),
    Command::new("chunk-slot-value", "chunk slot", "The value in a chunk's slot.", |session, given| {
        let chunk = session.chunk(known(session, given[0])?);
        Ok(given[1].symbol().map(|slot| chunk.get(slot)).into())
    })
    .quoting(),
    Command::new("set-chunk-slot-value", "chunk slot value", "Sets one slot of a chunk.", |session, given| {
        let changes = session.lisp.list([given[1], given[2]]);
        Ok(modify(session, &[given[0], changes])?.filled().map(|_| given[2]).into())
    })
    .quoting(),
    Command::new("mod-chunk", "chunk &rest slots-and-values", "Sets slots of a chunk.", modify).quoting_rest(),
    Command::new(
        "chunk-filled-slots-list",
        "chunk &optional sorted",
        "A chunk's filled slots, as they print.",
        |session, given| {
            let slots = session.ordered_slots(&session.chunk(known(session, given[0])?).slots);
            Ok(session.lisp.list(slots.into_iter().map(|(slot, _)| slot.into())))
        },
    )
    .quoting(),
    Command::new("copy-chunk", "chunk", "Copies a chunk, and gives the copy's name.", |session, given| {
        let copy = session.copy_chunk(known(session, given[0])?)?;
        Ok(session.chunk(copy).name.into())
    })
    .quoting(),
    Command::new("chunk-copied-from", "chunk", "The chunk that this one is an unchanged copy of.", |session, given| {
        let id = known(session, given[0])?;
        let names = [session.original_of(id), session.chunk(id).copied_from];
        Ok(session.lisp.values(&names.map(|from| from.map(|from| session.chunk(from).name).into())))
    })
    .quoting(),
    Command::new("delete-chunk", "chunk", "Deletes a chunk that is in no buffer and not in memory.", delete).quoting(),
    Command::new("purge-chunk", "chunk", "As `delete-chunk`, but gives `t`.", |session, given| {
        delete(session, given).map(|_| Value::T)
    })
    .quoting(),
    Command::new("merge-chunks", "kept other", "Makes two equal chunks one, with both names.", |session, given| {
        let (kept, other) = (known(session, given[0])?, known(session, given[1])?);
        if !session.same_slots(&session.chunk(kept).slots, &session.chunk(other).slots) {
            return Ok(Value::Nil);
        }
        session.merge_chunks(kept, other).map(|()| given[0])
    })
    .quoting(),
    Command::new("create-chunk-alias", "chunk alias", "Gives a chunk a second name.", |session, given| {
        let id = known(session, given[0])?;
        let alias = given[1].symbol().filter(|&alias| session.chunk_named(alias).is_none());
        session.alias_chunk(id, alias.ok_or_else(|| session.expected("a name that no chunk has", given[1]))?);
        Ok(given[1])
    })
    .quoting(),
    Command::new("true-chunk-name", "chunk", "The first name of a chunk that has several.", |session, given| {
        Ok(session.true_name(given[0]))
    })
    .quoting(),
    Command::new("eq-chunks", "a b", "Whether two names are of one chunk.", |session, given| {
        Ok((known(session, given[0])? == known(session, given[1])?).into())
    })
    .quoting(),
    Command::new("equal-chunks", "a b", "Whether two chunks have the same contents.", |session, given| {
        let (a, b) = (known(session, given[0])?, known(session, given[1])?);
        Ok(session.same_slots(&session.chunk(a).slots, &session.chunk(b).slots).into())
    })
    .quoting(),
    Command::new("chunk-slot-equal", "a b", "Whether two slot values match.", |session, given| {
        Ok(session.same(session.true_name(given[0]), session.true_name(given[1])).into())
    }),
    Command::new("make-chunk-immutable", "chunk", "Fixes a chunk's contents.", |session, given| {
        let id = known(session, given[0])?;
        session.mind.chunks[id].immutable = !id.is_reusable();
        Ok(Value::T)
    }),
    Command::new("chunk-not-storable", "chunk", "Whether a buffer reuses this chunk.", |session, given| {
        Ok(session.chunk_named(given[0]).is_some_and(ChunkId::is_reusable).into())
    }),
    Command::new("normalize-chunk-names", "&optional delete", "Does nothing: slots always hold true names.", |_, _| {
        Ok(Value::Nil)
    }),
    Command::new(
        "new-name",
        "&optional prefix",
        "A name that no chunk has: the prefix and a number.",
        |session, given| {
            let prefix = given.first().copied().unwrap_or(sym::CHUNK.into());
            let prefix = match session.str(prefix).map(|text| text.to_uppercase()) {
                Some(text) => session.symbols.intern(&text),
                None => session.symbol_argument(prefix)?,
            };
            Ok(session.new_name(prefix).into())
        },
    )
    .quoting(),
    Command::new("new-symbol", "&optional prefix", "A new name: the prefix, a dash and a number.", |session, given| {
        let stem = format!("{}-", session.princ(given.first().copied().unwrap_or(sym::CHUNK.into())));
        let stem = session.symbols.read(&stem);
        Ok(session.new_name(stem).into())
    })
    .quoting()
    .without_model(),
    Command::new("release-name", "name", "Does nothing: a generated name takes no room.", |_, _| Ok(Value::T))
        .quoting(),
];

impl Session {
    /// A Lisp list of symbols.
    pub fn name_list(&mut self, names: Vec<Symbol>) -> Value {
        self.lisp.list(names.into_iter().map(Value::Symbol))
    }

    /// A Lisp list of chunks' names.
    pub(in crate::core) fn chunk_list(&mut self, chunks: impl IntoIterator<Item = ChunkId>) -> Value {
        self.lisp.list(chunks.into_iter().map(|id| self.mind.chunks[id].name.into()))
    }
}

fn known(session: &Session, name: Value) -> Result<ChunkId> {
    Ok(session.known_chunk(name, None)?)
}

fn declared(session: &Session, name: Value) -> Result<ChunkType> {
    Ok(session.mind.types.get(session.known_type(name, None)?).cloned().unwrap_or_default())
}

fn chunk_type(session: &mut Session, given: &[Value]) -> Result<Value> {
    if given[0].is_true() {
        return Ok(session.define_chunk_type(given[0]).into());
    }
    let names: Vec<_> = session.mind.types.names().collect();
    names.iter().try_for_each(|&name| print_type(session, name))?;
    Ok(session.name_list(names))
}

fn print_type(session: &mut Session, name: Symbol) -> Result {
    let declared = declared(session, name.into())?;
    session.command_output(|session| {
        let mut text = session.prin1(name.into());
        if !declared.parents.is_empty() {
            let parents: Vec<_> = declared.parents.iter().map(|&parent| session.prin1(parent.into())).collect();
            text += &format!(" <- {}", parents.join(", "));
        }
        text.extend(declared.documentation.filled().map(|it| format!(" {}", session.prin1(it))));
        for &(slot, default) in &declared.slots {
            text += &format!("\n   {}", session.prin1(slot.into()));
            text.extend(default.filled().map(|it| format!(" ({})", session.prin1(it))));
        }
        text + "\n\n"
    })
}

fn print_chunks(session: &mut Session, given: &[Value]) -> Result<Value> {
    let names = given[0].filled().unwrap_or_else(|| session.chunk_list(session.mind.chunks.ids().collect::<Vec<_>>()));
    let mut results: Vec<_> = session.lisp.items(names).collect();
    for result in &mut results {
        match session.chunk_named(*result).zip(result.symbol()) {
            Some((id, name)) => session.command_output(|session| session.chunk_text(id, name))?,
            None => *result = sym::FAILED.into(),
        }
    }
    Ok(session.lisp.list(results))
}

fn modify(session: &mut Session, given: &[Value]) -> Result<Value> {
    let (id, changes) = (known(session, given[0])?, session.parse_changes(given[1], false)?);
    let changed = session.modify_chunk(id, &changes);
    session.recycle(changes);
    Ok(changed.then_some(given[0]).into())
}

fn delete(session: &mut Session, given: &[Value]) -> Result<Value> {
    if session.delete_chunk(known(session, arg(given, 0))?) {
        return Ok(given[0]);
    }
    let message = format!("chunk `{}` is in use, and is not deleted", session.shown(given[0]));
    Err(session.fault_at(None, "chunk::in_use", message, "chunks in memory, in a buffer or built in must stay").into())
}
