//! The reference pages are generated from the command table and the parameters' declarations.
//!
//! After changing either, run the tests with `UPDATE_DOCS=1` to write the pages again.

use std::fmt::Write;

use indexmap::IndexMap;
use mindfield_runtime::command::Syntax;
use mindfield_runtime::{Session, Symbol};

fn session() -> Session {
    let mut session = Session::new();
    // The goal module of `threads` would take the place of the usual one.
    for extra in mindfield_runtime::modules::extras::EXTRAS.iter().filter(|extra| extra.name != "threads") {
        (extra.install)(&mut session).expect("the extras go together");
    }
    session
}

/// A table for each module or topic, in the order met.
fn tables(session: &Session, header: &str, rows: impl Iterator<Item = (Symbol, String)>) -> String {
    let mut groups = IndexMap::<Symbol, String>::new();
    rows.for_each(|(module, row)| writeln!(groups.entry(module).or_default(), "{row}").unwrap());
    let rule = "|---".repeat(header.matches('|').count() - 1) + "|";
    let table = |(module, rows)| {
        let title = session.symbols.lower(module).replace('-', " ");
        format!("\n## {}{}\n\n{header}\n{rule}\n{rows}", title[..1].to_uppercase(), &title[1..])
    };
    groups.into_iter().map(table).collect()
}

fn assert_current(page: &str, text: &str) {
    let path = format!("{}/docs/reference/{page}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(&path).is_ok_and(|old| old == text), "{page} is stale: test with UPDATE_DOCS=1");
}

#[test]
fn the_page_of_commands_is_current() {
    let session = session();
    let rows = session.registry().commands.values().filter(|(_, command)| !command.name.starts_with('%')).map(
        |(module, command)| {
            let call = format!("{} {}", command.name, command.arguments);
            let mark = if matches!(command.syntax, Syntax::QuoteEach | Syntax::QuoteRest(_)) { " †" } else { "" };
            (*module, format!("| `({})`{mark} | {} |", call.trim_end(), command.help.replace('|', "\\|")))
        },
    );
    let introduction = "# Commands\n\n\
        ACT-R's commands, as model files, the debugger and Python call them. A command marked † does not evaluate\n\
        its arguments; its twin `NAME-fct` does, and takes any `&rest` arguments as one list. A command that cannot\n\
        use its arguments warns and returns `nil`. This page is generated from the command table.\n";
    assert_current("commands.md", &(introduction.to_owned() + &tables(&session, "| Command | What it does |", rows)));
}

#[test]
fn the_page_of_parameters_is_current() {
    let session = session();
    let rows = session.registry().parameters.iter().map(|(&name, entry)| {
        let (name, default) = (session.shown(name), session.shown(entry.declared.default));
        (entry.module, format!("| `{name}` | `{default}` | {} | {} |", entry.declared.check.describe(), entry.help))
    });
    let introduction = "# Parameters\n\n\
        A model sets these with `(sgp :name value ...)`, and `--set :name=value` overrides it. This page is generated\n\
        from the parameters' declarations.\n";
    let header = "| Parameter | Default | Takes | Meaning |";
    assert_current("parameters.md", &(introduction.to_owned() + &tables(&session, header, rows)));
}
