//! What imports do not show: that a layer reaches no further up through the session's fields and methods.

use std::path::{Path, PathBuf};

/// The code of each file in a layer, without its comments and its tests.
fn code_in(layer: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in std::fs::read_dir(layer).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(code_in(&path));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found.push((path, code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

fn layer(name: &str) -> Vec<(PathBuf, String)> {
    code_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

/// The names of the methods that a layer gives the session.
fn session_methods(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (_, code) in layer(name) {
        for block in code.split("impl Session {").skip(1).map(|rest| rest.split("\n}").next().unwrap()) {
            names.extend(block.split(" fn ").skip(1).map(|rest| rest.split(['(', '<']).next().unwrap().to_owned()));
        }
    }
    names
}

fn assert_unused(name: &str, forbidden: &[String]) {
    for (path, code) in layer(name) {
        let used: Vec<_> = forbidden.iter().filter(|text| code.contains(*text)).collect();
        assert!(used.is_empty(), "{} uses {used:?}", path.display());
    }
}

#[test]
fn lisp_reaches_the_core_only_through_its_trait() {
    let methods = session_methods("core");
    assert!(methods.iter().any(|name| name == "schedule"));
    let calls = methods.iter().flat_map(|name| [format!("session.{name}("), format!(" s.{name}(")]);
    let fields = [".mind", ".kernel", ".console", ".options"].map(String::from);
    assert_unused("lisp", &calls.chain(fields).collect::<Vec<_>>());
}

#[test]
fn the_modules_add_nothing_to_the_session_and_see_no_kernel() {
    assert_unused("modules", &["impl Session", ".kernel"].map(String::from));
}
