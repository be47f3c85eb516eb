//! What to say of the name under a cursor, in Markdown.

use mindfield_grammar::Span;
use mindfield_runtime::Session;
use mindfield_scenario::symbol_of;

use super::index::Role;
use super::workspace::Workspace;
use crate::Report;
use crate::buffers::BufferGuide;
use crate::flow::Flow;

const MAX_LISTED: usize = 30;

/// The name at a byte of an open file, and what the file's latest `report` knows of it.
pub fn hover(workspace: &mut Workspace, file: &str, offset: u32, report: &Report) -> Option<(Span, String)> {
    let files = workspace.group(file);
    let name = files.first()?.index().at(offset)?;
    let session = report.session_at(&files[0].source, offset);
    let (word, symbol, types) = (&name.text, symbol_of(&name.text), &session.mind.types);
    let about = match name.role {
        Role::Parameter => {
            let entry = session.registry().parameters.get(&symbol)?;
            let (default, value) = (session.shown(entry.declared.default), session.shown(session.parameter(symbol)));
            let here = if value == default { String::new() } else { format!(", and here {}", code(&value)) };
            format!(
                "{}\n\nIt takes {}. The default is {}{here}.",
                entry.help,
                entry.declared.check.describe(),
                code(&default)
            )
        }
        Role::Buffer => buffer(&session, word)?,
        Role::Production => report.each_session().find_map(|session| neighbours(&session, word))?,
        Role::Type => {
            format!("Slots: {}", listed(types.get(symbol)?.slots.iter().map(|(slot, _)| session.shown(*slot))))
        }
        Role::Slot => {
            let has = |name: &_| types.get(*name).is_some_and(|it| it.slots.iter().any(|(slot, _)| *slot == symbol));
            let values = files
                .iter()
                .flat_map(|file| &file.index().names)
                .filter(|it| it.role == Role::Value && it.slot.as_ref() == Some(word));
            let owners = listed(types.names().filter(has).map(|it| session.shown(it)));
            format!("In: {owners}\n\nValues: {}", listed(values.map(|it| it.text.clone())))
        }
        Role::Value | Role::Quoted => {
            let slots = session.chunk(session.chunk_named(symbol)?).slots.iter();
            format!(
                "Slots: {}",
                listed(slots.map(|(slot, value)| format!("{} {}", session.shown(*slot), session.shown(*value))))
            )
        }
        Role::Function => {
            let (_, command) = session.registry().commands.get(word.as_str())?;
            format!(
                "{}\n\n{}",
                code(format!("({word} {}", command.arguments).trim_end().to_owned() + ")"),
                command.help
            )
        }
        _ => return None,
    };
    Some((name.span, format!("{} {}\n\n{about}", name.role.noun(), code(word))))
}

fn buffer(session: &Session, name: &str) -> Option<String> {
    let entry = session.registry().buffers.iter().find(|it| it.name == symbol_of(name))?;
    let mut parts = match BufferGuide::of(session, name) {
        Some(guide) => vec![format!("{} {}", guide.purpose, guide.timing(session))],
        None => vec![format!("Of the module {}.", code(session.shown(entry.module)))],
    };
    let requests = BufferGuide::of(session, name)
        .map_or("", |guide| guide.requests)
        .split_whitespace()
        .filter(|it| *it != "chunk");
    let shown = |names: &[_]| Vec::from_iter(names.iter().map(|it: &mindfield_runtime::Symbol| session.shown(*it)));
    let lists = [
        ("Requests", requests.map(str::to_owned).collect()),
        ("Request parameters", shown(&entry.request_parameters)),
        ("Further queries", shown(&entry.queries)),
    ];
    parts.extend(
        lists
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(what, names)| format!("{what}: {}", listed(names))),
    );
    Some(parts.join("\n\n"))
}

/// The productions that can fire just before and just after one, as far as the goal and the imaginal chunk tell.
fn neighbours(session: &Session, production: &str) -> Option<String> {
    let flow = Flow::of(session)?;
    let names: Vec<_> = flow.names().collect();
    let own = names.iter().position(|name| *name == symbol_of(production))?;
    let (before, after) = (flow.edges().filter(|(_, to)| *to == own), flow.edges().filter(|(from, _)| *from == own));
    let (before, after) =
        (before.map(|(from, _)| session.shown(names[from])), after.map(|(_, to)| session.shown(names[to])));
    Some(format!("Can fire before it: {}\n\nCan fire after it: {}", listed(before), listed(after)))
}

/// A user's text as Markdown that shows just that text.
fn code(text: impl AsRef<str>) -> String {
    format!("`{}`", text.as_ref().replace('`', "ˋ").replace('\n', " "))
}

fn listed(names: impl IntoIterator<Item = String>) -> String {
    let names: indexmap::IndexSet<_> = names.into_iter().collect();
    let shown = names.iter().take(MAX_LISTED).map(code).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "none".to_owned(),
        1..=MAX_LISTED => shown,
        all => format!("{shown} and {} more", all - MAX_LISTED),
    }
}
