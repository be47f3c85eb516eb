//! The files that an editor has open, those on the disk around them, and which of them belong together.
//!
//! Two files belong together if one loads or names the other, or if a third belongs with both.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use indexmap::IndexMap;
use mindfield_grammar::Source;

use super::index::{Heading, Index};

pub(super) const BUNDLED: &str = "bundled:";
/// How many entries of the folders are looked at, nearest first, and the largest file among them that is read.
const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: u64 = 4 << 20;
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "target", "__pycache__"];

pub(super) struct File {
    pub source: Source,
    index: OnceLock<Index>,
}

impl File {
    fn new(source: Source) -> Arc<Self> {
        Arc::new(Self { source, index: OnceLock::new() })
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.source))
    }

    fn path(&self) -> &Path {
        Path::new(self.source.name())
    }
}

/// An editor's files. Each goes by its whole path.
#[derive(Default)]
pub struct Workspace {
    roots: Vec<PathBuf>,
    open: BTreeMap<String, Arc<File>>,
    /// The files on the disk, as they last were.
    saved: BTreeMap<PathBuf, (Option<SystemTime>, Arc<File>)>,
}

impl Workspace {
    /// The files in these folders, and those beside any file that is opened.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { roots, ..Self::default() }
    }

    /// Has this text stand in for the file of its name.
    pub fn open(&mut self, source: Source) {
        self.open.insert(source.name().to_owned(), File::new(source));
    }

    /// Goes by the disk again for a file.
    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
    }

    /// The text of every open file.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.open.values().map(|file| &file.source)
    }

    /// The text of one.
    pub fn source(&self, name: &str) -> Option<&Source> {
        self.open.get(name).map(|file| &file.source)
    }

    /// An open file's definitions, and after them the states that its productions give the goal.
    pub fn outline(&self, name: &str) -> Vec<Heading> {
        self.open.get(name).map(|file| super::navigate::outline(file.index())).unwrap_or_default()
    }

    /// An open file, and then all that belong with it.
    pub(super) fn group(&mut self, name: &str) -> Vec<Arc<File>> {
        let Some(first) = self.open.get(name).cloned() else { return Vec::new() };
        let mut others = self.nearby(first.path());
        others.extend(self.open.values().map(|file| (file.path().to_owned(), file.clone())));
        let mut group = IndexMap::from([(name.to_owned(), first)]);
        let mut next = 0;
        while let Some((_, file)) = group.get_index(next).map(|(name, file)| (name, file.clone())) {
            next += 1;
            let mut found: Vec<_> = file.index().links.iter().flat_map(|link| resolve(&file, link, &others)).collect();
            // A bundled file joins nobody to its other users.
            let stem =
                file.path().file_stem().and_then(|it| it.to_str()).filter(|_| !file.source.name().starts_with(BUNDLED));
            let may_link = |other: &&Arc<File>| {
                !group.contains_key(other.source.name())
                    && stem.is_some_and(|stem| [stem, "${"].iter().any(|it| other.source.text().contains(it)))
            };
            let links = |other: &&Arc<File>| {
                other
                    .index()
                    .links
                    .iter()
                    .flat_map(|link| resolve(other, link, &others))
                    .any(|it| it.path() == file.path())
            };
            found.extend(others.values().filter(may_link).filter(links).cloned());
            found.into_iter().for_each(|file| _ = group.entry(file.source.name().to_owned()).or_insert(file));
        }
        group.into_values().collect()
    }

    /// The model files and scenarios on the disk in a file's folder and in the roots.
    fn nearby(&mut self, path: &Path) -> BTreeMap<PathBuf, Arc<File>> {
        let own = path.parent().filter(|it| it.is_absolute()).map(Path::to_owned);
        let mut folders: indexmap::IndexSet<_> = own.into_iter().chain(self.roots.iter().cloned()).collect();
        let (mut files, mut next, mut room) = (BTreeMap::new(), 0, MAX_ENTRIES);
        while let Some(folder) = folders.get_index(next).filter(|_| room > 0).cloned() {
            next += 1;
            for entry in folder.read_dir().into_iter().flatten().flatten().take(room) {
                room -= 1;
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
                if entry.file_type().is_ok_and(|it| it.is_dir()) {
                    folders.extend(Some(path).filter(|_| !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&&*name)));
                } else if name.ends_with(".lisp") || name.ends_with(".toml") {
                    files.extend(self.read(&path).map(|file| (path, file)));
                }
            }
        }
        files
    }

    fn read(&mut self, path: &Path) -> Option<Arc<File>> {
        let changed = path.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?.modified().ok();
        if self.saved.get(path).is_none_or(|(known, _)| *known != changed) {
            self.saved.insert(path.to_owned(), (changed, File::new(Source::read(path).ok()?)));
        }
        self.saved.get(path).map(|(_, file)| file.clone())
    }
}

/// The files that a path in `from` may stand for.
fn resolve(from: &File, link: &str, known: &BTreeMap<PathBuf, Arc<File>>) -> Vec<Arc<File>> {
    let bundled =
        |path: &str| Some(File::new(Source::decode(&format!("{BUNDLED}{path}"), mindfield_models::get(path)?)));
    if let Some(path) = link.strip_prefix(BUNDLED).or(from.source.name().starts_with(BUNDLED).then_some(link)) {
        return Vec::from_iter(bundled(path));
    }
    // A logical path, such as `ACT-R:models;task.lisp`, is known by its end.
    let written = link.rsplit(':').next().unwrap_or(link).replace([';', '\\'], "/");
    let written = if Path::new(&written).extension().is_some() { written } else { written + ".lisp" };
    let mut path = PathBuf::new();
    for part in from.path().with_file_name("").join(&written).components() {
        if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
    }
    let whole = path.to_string_lossy();
    if let Some((start, end)) = whole.split_once("${").zip(whole.rsplit_once('}')).map(|(a, b)| (a.0, b.1)) {
        let fits = |it: &&Arc<File>| it.source.name().strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
        return known.values().filter(fits).cloned().collect();
    }
    let on_disk = || Source::read(&path).ok().map(File::new);
    let exact = known.get(&path).cloned().or_else(|| path.is_file().then(on_disk)?);
    if let Some(file) = exact.or_else(|| crate::check::is_scenario(&from.source).then(|| bundled(&written))?) {
        return vec![file];
    }
    let shared = |it: &Arc<File>| it.path().iter().rev().zip(path.iter().rev()).take_while(|(a, b)| a == b).count();
    let best = known.values().map(shared).max().filter(|most| *most > 0);
    known.values().filter(|it| Some(shared(it)) == best).cloned().collect()
}
