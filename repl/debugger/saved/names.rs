//! Names for a run's files that tell nothing of the machine that it ran on.
//!
//! Lisp reaches a file from the working folder, the main file's folder, `ACT-R:`, `~` or the root, and does not say which.
//! So a file gets a name from each of them, as long as that shows no private folder which the run's own text does not.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexSet;

/// The folder that stands for `ACT-R:`.
pub const ACTR_HOME: &str = "ACTR_HOME";
/// The folder that stands for the main file's, unless that was named from the working folder downwards.
const MAIN_FOLDER: &str = "saved";
const HOME: &str = "~";
const BUNDLED: &str = "bundled:";

/// A path without `.`, and without `..` after a folder's name.
fn tidied(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match (part, parts.last()) {
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            (Component::ParentDir, Some(Component::RootDir)) => {}
            _ => parts.push(part),
        }
    }
    parts.iter().collect()
}

fn text(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The name that `name` stands for here.
pub fn local(name: &str) -> String {
    match name.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).display().to_string(),
        None => name.to_owned(),
    }
}

/// The folders of a run's author.
pub struct Folders {
    working: PathBuf,
    /// Each folder from the root, with the name that stands for it.
    named: Vec<(PathBuf, PathBuf)>,
}

impl Folders {
    pub fn new(working: &Path, main: Option<&str>, actr_home: Option<&Path>, home: Option<&Path>) -> Self {
        let whole = |path: &Path| tidied(&working.join(path));
        let main =
            main.filter(|name| !name.starts_with(BUNDLED)).and_then(|name| Path::new(name).parent()).map(|folder| {
                let is_inside = tidied(folder).components().all(|part| matches!(part, Component::Normal(_)));
                let name = match is_inside {
                    _ if whole(folder) == working => PathBuf::new(),
                    true => tidied(folder),
                    false => MAIN_FOLDER.into(),
                };
                (whole(folder), name)
            });
        let others = [(Some(working), ""), (actr_home, ACTR_HOME), (home, HOME)];
        let others = others.into_iter().filter_map(|(folder, name)| Some((whole(folder?), name.into())));
        Self { working: working.to_owned(), named: main.into_iter().chain(others).collect() }
    }

    /// A command or a setting, with each path that starts from one of the folders written from that folder's name.
    pub fn rewrite(&self, typed: &str) -> String {
        let mut named: Vec<_> = self.named.iter().filter(|(folder, _)| folder.parent().is_some()).collect();
        named.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.components().count()));
        let spellings = named.into_iter().flat_map(|named| ['"', '\'', '='].map(|before| (before, named)));
        spellings.fold(typed.to_owned(), |typed, (before, (folder, name))| {
            typed.replace(&format!("{before}{}/", text(folder)), &format!("{before}{}", text(&name.join(""))))
        })
    }

    /// The names of a folder.
    pub fn folder_names(&self, path: &Path, written: &str) -> Vec<String> {
        self.names(&path.join("*"), written).iter().map(|name| name.trim_end_matches('*').to_owned()).collect()
    }

    /// The names of a file, the best first. `written` is the run's own text, as [`searchable`] gives it.
    pub fn names(&self, path: &Path, written: &str) -> Vec<String> {
        if text(path).starts_with(BUNDLED) {
            return vec![text(path)];
        }
        let path = tidied(&self.working.join(path));
        let is_written = |start: &str, below: &Path| {
            let folder = below.parent().unwrap_or(below).join("");
            written.contains(&format!("{start}{}", text(&folder)).to_lowercase())
        };
        let from = |(folder, name): &(PathBuf, PathBuf)| {
            let (ups, below) =
                folder.ancestors().enumerate().find_map(|(ups, it)| Some((ups, path.strip_prefix(it).ok()?)))?;
            let is_between = |other: &PathBuf| other != folder && other.starts_with(folder) && path.starts_with(other);
            let is_safe = match name.to_str() {
                Some(HOME) => ups == 0 && is_written("~/", below),
                Some(ACTR_HOME) if ups > 0 => false,
                _ if ups > 0 => is_written("../", below),
                _ => !self.named.iter().any(|(other, _)| is_between(other)) || is_written("", below),
            };
            is_safe.then(|| text(&tidied(&name.join("../".repeat(ups)).join(below))))
        };
        let whole = ["\"", "'"].iter().any(|quote| is_written(quote, &path)).then(|| text(&path));
        self.named.iter().filter_map(from).chain(whole).collect::<IndexSet<_>>().into_iter().collect()
    }
}

/// Texts in which any spelling of a folder can be looked for.
pub fn searchable<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.map(|text| text.to_lowercase().replace("\\\\", "/").replace([';', '\\'], "/") + "\n").collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn folders(working: &str, main: &str) -> Folders {
        Folders::new(Path::new(working), Some(main), Some(Path::new("/opt/actr")), Some(Path::new("/home/me")))
    }

    #[test]
    fn a_name_shows_no_folder_that_the_run_does_not_name_itself() {
        for (working, main, path, written, expected) in [
            ("/home/me/study", "task/m.lisp", "/home/me/study/task/data/a.txt", "", &["task/data/a.txt"][..]),
            ("/home/me/study", "/home/me/study/m.lisp", "/home/me/study/a.txt", "", &["a.txt"]),
            ("/", "/home/me/study/m.lisp", "/home/me/study/a.txt", "", &["saved/a.txt"]),
            ("/tmp", "../home/me/study/m.lisp", "/home/me/study/a.txt", "", &["saved/a.txt"]),
            ("/home/me/study", "m.lisp", "/home/me/lib/a.txt", "\"../lib/a.txt\"", &["../lib/a.txt"]),
            ("/home/me/study", "m.lisp", "/home/me/lib/a.txt", "\"~/lib/a.txt\"", &["~/lib/a.txt"]),
            ("/home/me/study", "m.lisp", "/home/me/lib/a.txt", "\"/home/me/lib/\"", &["/home/me/lib/a.txt"]),
            ("/home/me/study", "m.lisp", "/home/me/lib/a.txt", "", &[]),
            ("/home/me/study", "m.lisp", "/opt/actr/unit1/a.lisp", "", &["ACTR_HOME/unit1/a.lisp"]),
            ("/tmp", "/opt/actr/u/m.lisp", "/opt/actr/u/a", "\"ACT-R:U;a\"", &["saved/a", "ACTR_HOME/u/a"]),
        ] {
            let names = folders(working, main).names(Path::new(path), &searchable([written].into_iter()));
            assert_eq!(names, expected, "{path} in {working} for {main}");
        }
    }

    #[test]
    fn typed_paths_start_from_the_nearest_folder_that_has_a_name() {
        let typed = r#"(load "/home/me/study/a" "/home/me/task/b" "/home/me/c" "/opt/actr/d" "/data/home/me/e")"#;
        let rewritten = folders("/home/me/study", "../task/m.lisp").rewrite(typed);
        assert_eq!(rewritten, r#"(load "a" "saved/b" "~/c" "ACTR_HOME/d" "/data/home/me/e")"#);
    }
}
