//! Finding the files that a scenario names, on disk or in the bundle.
//!
//! Invariant: a file is read once, so every trial of a run sees the same text. A bundled file never takes the place
//! of a missing one without a word.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use mindfield_grammar::{Diagnostic, Source, did_you_mean, nearest};
use mindfield_runtime::{FileAccess, Inputs, Session};

use super::node::{FORMAT_VERSION, Node};

/// How the name of a bundled file begins.
pub(crate) const BUNDLED: &str = "bundled:";

/// The files of one scenario, by the names that messages use.
#[derive(Default)]
pub struct Files {
    read: Mutex<BTreeMap<String, Source>>,
    /// For each bundled file that has stood in for a missing one, the warning that says so.
    substitutions: Mutex<BTreeMap<String, Diagnostic>>,
    /// The files that stand in for the disk, to minds too.
    held: Vec<Source>,
    /// What the minds' Lisp has read.
    read_by_minds: Inputs,
    is_sealed: bool,
    has_version_1_streams: bool,
    /// Whether setting a trial up must not play others, as learning a style does.
    pub(crate) forbids_trials: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Files {
    /// Files that are served from `sources` before the disk is tried: what [`Self::sources`] gave elsewhere.
    pub fn holding(sources: impl IntoIterator<Item = Source>) -> Self {
        let files = Self { held: Vec::from_iter(sources), ..Self::default() };
        files.adopt(files.held.clone());
        files
    }

    /// Files that are `sources` and the bundle alone. Neither the scenario nor its minds touch the disk.
    pub fn sealed(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { is_sealed: true, ..Self::holding(sources) }
    }

    /// The same files, for a saved run of format version 1. Its minds were loaded without a seed, and all had the same
    /// stream for Lisp's `random`.
    #[must_use]
    pub fn with_version_1_streams(self) -> Self {
        Self { has_version_1_streams: true, ..self }
    }

    /// The same files, for a check in which no mind may run.
    #[must_use]
    pub fn without_trials(self) -> Self {
        Self { forbids_trials: true, ..self }
    }

    pub(crate) fn has_version_1_streams(&self) -> bool {
        self.has_version_1_streams
    }

    /// Has a mind's Lisp read through these files, and keeps whatever it writes or deletes inside the mind.
    pub(crate) fn serve(&self, session: &mut Session) {
        session.options.file_access = if self.is_sealed { FileAccess::Sealed } else { FileAccess::Private };
        session.lisp.share_inputs(self.read_by_minds.clone());
        let on_disk = self.held.iter().filter(|source| !source.name().starts_with(BUNDLED));
        on_disk.for_each(|source| session.lisp.supply_file(source.clone()));
    }

    /// Files for another scenario that runs on this one's behalf, under the same restrictions.
    pub(crate) fn nested(&self) -> Self {
        let Self { is_sealed, has_version_1_streams, .. } = *self;
        Self { is_sealed, has_version_1_streams, ..Self::holding(self.sources()) }
    }

    /// Every file that has been read so far, by the scenario or by its minds.
    pub fn sources(&self) -> Vec<Source> {
        let mut all = lock(&self.read).clone();
        all.extend(self.read_by_minds.sources().into_iter().map(|source| (source.name().to_owned(), source)));
        all.into_values().collect()
    }

    /// Counts files that were read elsewhere on the scenario's behalf among its own.
    pub(crate) fn adopt(&self, sources: impl IntoIterator<Item = Source>) {
        lock(&self.read).extend(sources.into_iter().map(|source| (source.name().to_owned(), source)));
    }

    /// A warning for each bundled file that has stood in for a missing one.
    pub(crate) fn substitutions(&self) -> Vec<Diagnostic> {
        lock(&self.substitutions).values().cloned().collect()
    }

    /// The file that a person means by `name`: their own, with or without its `extension`, or else the bundled one.
    pub fn open(&self, name: &str, extension: &str) -> Result<Source, Diagnostic> {
        let bundled = || mindfield_models::named(extension);
        let longer = format!("{name}.{extension}");
        let short = bundled().find(|(short, _)| *short == name);
        // `mindfield new hallway` makes `hallway/hallway.toml`.
        let others = short.map(|(_, path)| [format!("{name}/{path}"), format!("{BUNDLED}{path}")]);
        let mut places = [name.to_owned(), longer].into_iter().chain(others.into_iter().flatten());
        places.find_map(|name| self.fetch(&name)).unwrap_or_else(|| {
            let names: Vec<_> = bundled().map(|(name, _)| name).collect();
            let choices = format!("give a path to a .{extension} file, or one of: {}", names.join(", "));
            Err(Diagnostic::error("file::missing", format!("`{name}` is neither a file nor a bundled name"))
                .with_help(did_you_mean(name.trim_end_matches(&format!(".{extension}")), names, &choices)))
        })
    }

    /// The file that a value names.
    pub fn named_by(&self, node: &Node) -> Result<Source, Diagnostic> {
        let written = node.text()?;
        if written.contains(char::is_control) {
            return Err(node.fault(
                format!("the backslash in the path `{}` starts an escape", written.escape_debug()),
                "write paths with `/`, which works on every system",
            ));
        }
        let places = places_of(node, written);
        let Some(found) = places.iter().find_map(|name| self.fetch(name)) else {
            return Err(self.missing(node, &written.replace('\\', "/"), &places));
        };
        let source = found?;
        if source.name().starts_with(BUNDLED) && !places[0].starts_with(BUNDLED) {
            lock(&self.substitutions).entry(source.name().to_owned()).or_insert_with(|| {
                let message = format!("there is no file `{}`, so `{}` is used", places[0], source.name());
                let upgrade = match node.changed_file() {
                    Some(_) => String::new(),
                    None => format!(", and `version = {FORMAT_VERSION}`, in which a missing file is an error"),
                };
                node.doubt(message, format!("if that is meant, write \"{}\"{upgrade}", source.name()))
            });
        }
        Ok(source)
    }

    /// The file that another links to by a path, if it is there and can be read.
    pub(crate) fn linked_from(&self, source: &Source, path: &str) -> Option<Source> {
        let name = beside(source.name(), path);
        (self.is_sealed || self.has(&name)).then(|| self.fetch(&name)?.ok())?
    }

    fn missing(&self, node: &Node, path: &str, places: &[String]) -> Diagnostic {
        let folder = places[0].rsplit_once('/').map_or("", |(folder, _)| &places[0][..=folder.len()]);
        let neighbours = self.list(folder).into_iter().map(|name| Path::new(path).with_file_name(name));
        let neighbours = neighbours.map(|path| path.display().to_string());
        let known: Vec<_> =
            neighbours.chain(mindfield_models::paths().map(|path| format!("{BUNDLED}{path}"))).collect();
        let stem = Path::new(path).file_stem();
        let help = match nearest(path, &known).or_else(|| known.iter().find(|it| Path::new(it).file_stem() == stem)) {
            _ if mindfield_models::get(path).is_some() => {
                format!("put the file there, or write \"{BUNDLED}{path}\" for the one that comes with mindfield")
            }
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "a relative path starts from the file that names it".to_owned(),
        };
        node.fault(format!("there is no file `{}`", places[0]), help)
    }

    /// The names in a folder, which is given with its final slash, or as nothing for the working folder.
    pub(super) fn list(&self, folder: &str) -> Vec<String> {
        if let Some(folder) = folder.strip_prefix(BUNDLED) {
            let inside = mindfield_models::paths().filter_map(|path| path.strip_prefix(folder)?.split('/').next());
            return inside.map(str::to_owned).collect();
        }
        let entries = (!self.is_sealed).then(|| std::fs::read_dir(Path::new(".").join(folder)).ok()).flatten();
        let mut names: Vec<_> =
            entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    /// Whether a regular file has this name.
    pub(super) fn has(&self, name: &str) -> bool {
        match name.strip_prefix(BUNDLED) {
            _ if lock(&self.read).contains_key(name) => true,
            Some(path) => mindfield_models::get(path).is_some(),
            None => !self.is_sealed && Path::new(name).is_file(),
        }
    }

    /// The file of this name, if there is one. It counts as read from now on.
    fn fetch(&self, name: &str) -> Option<Result<Source, Diagnostic>> {
        let found = self.peek(name)?;
        Some(found.map(|source| lock(&self.read).entry(name.to_owned()).or_insert(source).clone()))
    }

    /// The same, without its counting as read.
    pub(crate) fn peek(&self, name: &str) -> Option<Result<Source, Diagnostic>> {
        if let Some(source) = lock(&self.read).get(name) {
            return Some(Ok(source.clone()));
        }
        let path = Path::new(name);
        match name.strip_prefix(BUNDLED) {
            Some(path) => Some(Ok(Source::decode(name, mindfield_models::get(path)?))),
            None if self.is_sealed => {
                self.held.iter().find(|held| tidied(held.name()) == tidied(name)).cloned().map(Ok)
            }
            None => (path.exists() && !path.is_dir()).then(|| Source::read(path)),
        }
    }
}

/// A path without `.`, and without `..` after a folder's name.
fn tidied(name: &str) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in Path::new(name).components().filter(|part| *part != Component::CurDir) {
        match (part, parts.last()) {
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts
}

/// Where the `path` that is written at `node` may lead, in the order in which those places are tried.
///
/// It starts from the file that names it. On the command line it starts from the working folder, or else from the
/// scenario that it changes. Version 1 of the format is migrated here, since a path may be drawn at random: there,
/// a path at which nothing lies names a bundled file.
pub(super) fn places_of(node: &Node, path: &str) -> Vec<String> {
    // A scenario that was written on Windows runs anywhere.
    let path = path.replace('\\', "/");
    let starts = [Some(node.source().name()), node.changed_file(), (node.version() == 1).then_some(BUNDLED)];
    starts.into_iter().flatten().map(|from| beside(from, &path)).collect()
}

/// The name of the file that `path` means when the file called `from` names it.
pub(super) fn beside(from: &str, path: &str) -> String {
    match from.strip_prefix(BUNDLED) {
        _ if path.starts_with(BUNDLED) || Path::new(path).is_absolute() => path.to_owned(),
        Some(from) => {
            let mut parts: Vec<_> = from.split('/').collect();
            parts.pop();
            for part in path.split('/').filter(|part| *part != ".") {
                if part != ".." || parts.pop().is_none() {
                    parts.push(part);
                }
            }
            format!("{BUNDLED}{}", parts.join("/"))
        }
        None => Path::new(from)
            .parent()
            .map_or_else(|| PathBuf::from(path), |folder| folder.join(path))
            .display()
            .to_string(),
    }
}
