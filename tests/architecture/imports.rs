//! Which file of a crate uses which, with each name followed through re-exports to where it is defined.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// A module, by its path from the crate's root.
pub type Module = Vec<String>;

/// One file's use of a name that another defines.
pub struct Import {
    pub from: Module,
    pub to: Module,
    pub name: String,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} uses {}::{}", self.from.join("::"), self.to.join("::"), self.name)
    }
}

/// What a file names, outside its tests.
#[derive(Default)]
struct File {
    children: Vec<String>,
    /// What each name that `use` brings in stands for.
    brought_in: BTreeMap<String, Vec<String>>,
    paths: Vec<Vec<String>>,
    macros: Vec<String>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().filter_map(|it| it.meta.require_list().ok()).any(|list| list.tokens.to_string() == "test")
}

impl File {
    fn take_in(&mut self, tree: &UseTree, before: &[String]) {
        let after = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        let (path, name) = match tree {
            UseTree::Path(step) => return self.take_in(&step.tree, &after(&step.ident)),
            UseTree::Group(group) => return group.items.iter().for_each(|item| self.take_in(item, before)),
            UseTree::Glob(_) => return self.paths.push(before.to_vec()),
            UseTree::Name(leaf) if leaf.ident == "self" => (before.to_vec(), before[before.len() - 1].clone()),
            UseTree::Name(leaf) => (after(&leaf.ident), leaf.ident.to_string()),
            UseTree::Rename(leaf) => (after(&leaf.ident), leaf.rename.to_string()),
        };
        self.paths.push(path.clone());
        self.brought_in.insert(name, path);
    }
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if is_for_tests(&module.attrs) => {}
            Item::Mod(module) if module.content.is_none() => self.children.push(module.ident.to_string()),
            Item::Use(import) if !is_for_tests(&import.attrs) => self.take_in(&import.tree, &[]),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macros.extend(call.path.get_ident().map(ToString::to_string));
        visit::visit_macro(self, call);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

/// A crate's modules, and the imports among them.
#[derive(Default)]
pub struct Crate {
    files: BTreeMap<Module, File>,
    pub imports: Vec<Import>,
}

impl Crate {
    pub fn read(root: &Path) -> Self {
        let mut code = Self::default();
        code.add(vec![], root, root.parent().unwrap());
        let paths = code.files.iter().flat_map(|(from, file)| file.paths.iter().map(move |path| (from, path)));
        let imports = paths.filter_map(|(from, path)| {
            code.resolve(from, path, 0).map(|(to, name)| Import { from: from.clone(), to, name })
        });
        code.imports = imports.filter(|import| import.from != import.to).collect();
        code
    }

    pub fn is_folder(&self, module: &[String]) -> bool {
        !self.files[module].children.is_empty()
    }

    /// The modules that use a macro of this name, or a path that leads to it from another crate.
    pub fn modules_naming(&self, name: &str) -> Vec<String> {
        let is_outside =
            |path: &Vec<String>| ["std", "io", "process"].contains(&&*path[0]) || path[0].starts_with("mindfield");
        let names = |file: &File| {
            file.macros.iter().any(|used| used == name)
                || file.paths.iter().any(|path| is_outside(path) && path.iter().any(|part| part == name))
        };
        self.files.iter().filter(|(_, file)| names(file)).map(|(module, _)| module.join("::")).collect()
    }

    fn add(&mut self, module: Module, path: &Path, folder: &Path) {
        let mut file = File::default();
        file.visit_file(&syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap());
        for child in &file.children {
            let (flat, inner) = (folder.join(format!("{child}.rs")), folder.join(child));
            let path = if flat.exists() { flat } else { inner.join("mod.rs") };
            self.add([&module[..], std::slice::from_ref(child)].concat(), &path, &inner);
        }
        self.files.insert(module, file);
    }

    /// The module that defines what a path names, and that name. The path is seen from the module `at`.
    fn resolve(&self, at: &[String], path: &[String], depth: usize) -> Option<(Module, String)> {
        let Some((first, rest)) = path.split_first() else { return Some((at.to_vec(), String::new())) };
        let file = self.files.get(at).filter(|_| depth < 50)?;
        match first.as_str() {
            "crate" => self.resolve(&[], rest, depth + 1),
            "self" => self.resolve(at, rest, depth + 1),
            "super" => self.resolve(at.split_last()?.1, rest, depth + 1),
            _ if file.children.contains(first) => self.resolve(&[at, &path[..1]].concat(), rest, depth + 1),
            _ => match file.brought_in.get(first) {
                Some(whole) => self.resolve(at, &[whole, rest].concat(), depth + 1),
                None => Some((at.to_vec(), first.clone())),
            },
        }
    }
}
