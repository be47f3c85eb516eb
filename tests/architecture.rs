//! The imports run one way: between crates, and between the folders of each.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use self::imports::{Crate, Import};

/// Each crate's folder and root file. A crate may use only those before it.
const CRATES: [(&str, &str); 11] = [
    ("grammar", "grammar/src/lib.rs"),
    ("models", "models/lib.rs"),
    ("runtime", "runtime/src/lib.rs"),
    ("env/world", "env/world/src/lib.rs"),
    ("env/anticipation", "env/anticipation/src/lib.rs"),
    ("env/embodied", "env/embodied/src/lib.rs"),
    ("env/scenario", "env/scenario/src/lib.rs"),
    ("tools/study", "tools/study/src/lib.rs"),
    ("tools/pages", "tools/pages/src/lib.rs"),
    ("tools/language", "tools/language/src/lib.rs"),
    (".", "repl/lib.rs"),
];

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The circles among the parts of each folder, with an import for each arrow.
fn circles(code: &Crate) -> Vec<String> {
    let mut arrows = BTreeMap::<&[String], BTreeMap<(&str, &str), &Import>>::new();
    for import in &code.imports {
        let shared = import.from.iter().zip(&import.to).take_while(|(from, to)| from == to).count();
        let Some((from, to)) = import.from.get(shared).zip(import.to.get(shared)) else { continue };
        // Values hold code and code holds values, so the evaluator's own files count as the inside of its folder.
        if import.from[..shared] != ["lisp"] || code.is_folder(&import.from[..=shared]) {
            arrows.entry(&import.from[..shared]).or_default().insert((from, to), import);
        }
    }
    let mut found = vec![];
    for (folder, arrows) in arrows {
        let parts = Vec::from_iter(BTreeSet::from_iter(arrows.keys().flat_map(|&(from, to)| [from, to])));
        let number = |part| parts.binary_search(&part).unwrap() as u32;
        let graph = DiGraph::<(), ()>::from_edges(arrows.keys().map(|&(from, to)| (number(from), number(to))));
        for circle in tarjan_scc(&graph).into_iter().filter(|circle| circle.len() > 1) {
            let members: Vec<_> = circle.iter().map(|node| parts[node.index()]).collect();
            if members.iter().any(|part| code.is_folder(&[folder, &[part.to_string()]].concat())) {
                let inside = arrows.iter().filter(|((from, to), _)| members.contains(from) && members.contains(to));
                found.push(inside.map(|(_, import)| format!("  {import}\n")).collect());
            }
        }
    }
    found
}

#[test]
fn no_folder_is_part_of_a_circle_of_imports() {
    let in_crate = |(_, root): (&str, &str)| {
        circles(&Crate::read(&project().join(root)))
            .into_iter()
            .map(move |circle| format!("{root}:\n{circle}"))
            .collect::<Vec<_>>()
    };
    let all: String = CRATES.into_iter().flat_map(in_crate).collect();
    assert!(all.is_empty(), "{all}");
}

#[test]
fn the_runtime_is_in_layers() {
    let layers = ["support", "lisp", "core", "modules", "standard"];
    let layer = |module: &[String]| module.first().map(|top| layers.iter().position(|name| name == top).unwrap());
    let code = Crate::read(&project().join("runtime/src/lib.rs"));
    assert!(code.imports.iter().any(|import| layer(&import.from) > layer(&import.to)));
    for import in code.imports.iter().filter(|import| !import.from.is_empty()) {
        assert!(layer(&import.from) >= layer(&import.to), "{import}");
    }
}

#[test]
fn a_crate_uses_only_those_before_it() {
    let name = |folder: &str| format!("mindfield-{}", folder.rsplit('/').next().unwrap());
    let uses = |folder: &str, other: &str| {
        let manifest = std::fs::read_to_string(project().join(folder).join("Cargo.toml")).unwrap();
        manifest.split("\n[dependencies]").nth(1).is_some_and(|listed| listed.contains(&name(other)))
    };
    assert!(uses("env/scenario", "runtime"));
    for (at, (folder, _)) in CRATES.iter().enumerate() {
        for (later, _) in CRATES[at + 1..].iter().filter(|(later, _)| *later != ".") {
            assert!(!uses(folder, later), "{folder} uses {later}");
        }
    }
    for (folder, other) in [("env/world", "runtime"), ("env/anticipation", "runtime"), ("env/anticipation", "world")] {
        assert!(!uses(folder, other), "{folder} uses {other}");
    }
}

#[test]
fn embodied_minds_never_name_the_world() {
    let code = Crate::read(&project().join("env/embodied/src/lib.rs"));
    assert!(!code.modules_naming("Map").is_empty());
    assert_eq!(code.modules_naming("World"), [""; 0]);
}

#[test]
fn only_the_command_line_prints_or_exits() {
    for (folder, root) in CRATES {
        let code = Crate::read(&project().join(root));
        let names = ["print", "println", "eprint", "eprintln", "stdout", "stderr", "exit"];
        let mut modules = names.into_iter().flat_map(|name| code.modules_naming(name));
        // An output file may be `/dev/stdout`, if the user says so.
        let may_print =
            |module: &str| (folder, module) == ("tools/study", "output") || folder == "." && module.starts_with("cli");
        let outside = modules.find(|module| !may_print(module));
        assert_eq!(outside, None, "in {root}");
    }
}
