//! Finding the files that a scenario names, on disk or in the bundle.
//!
//! Invariant: a file is read once, so every trial of a run sees the same text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use mindfield_grammar::{Diagnostic, Source, did_you_mean, nearest};

use super::Node;

/// How the name of a bundled file begins.
pub(crate) const BUNDLED: &str = "bundled:";

/// The files of one scenario, by the names that messages use.
#[derive(Debug, Default)]
pub struct Files {
    read: Mutex<BTreeMap<String, Source>>,
}

impl Files {
    /// Files that are served from `sources` before the disk is tried: what [`Self::sources`] gave elsewhere.
    pub fn holding(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { read: Mutex::new(sources.into_iter().map(|source| (source.name().to_owned(), source)).collect()) }
    }

    /// Every file that has been read so far.
    pub fn sources(&self) -> Vec<Source> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// Counts files that were read elsewhere on the scenario's behalf among its own.
    pub(crate) fn adopt(&self, sources: Vec<Source>) {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        read.extend(sources.into_iter().map(|source| (source.name().to_owned(), source)));
    }

    /// The file at `name`, or else the bundled file of that name and `extension`.
    pub fn open(&self, name: &str, extension: &str) -> Result<Source, Diagnostic> {
        let bundled = || mindfield_models::named(extension);
        let short = bundled().find(|(short, _)| *short == name).map(|(_, path)| format!("{BUNDLED}{path}"));
        [Some(name), short.as_deref()].into_iter().flatten().find_map(|name| self.fetch(name)).unwrap_or_else(|| {
            let names: Vec<_> = bundled().map(|(name, _)| name).collect();
            let choices = format!("give a path to a .{extension} file, or one of: {}", names.join(", "));
            let longer = format!("{name}.{extension}");
            let help = match Path::new(&longer).is_file() {
                true => format!("did you mean `{longer}`?"),
                false => did_you_mean(name.trim_end_matches(&format!(".{extension}")), names, &choices),
            };
            Err(Diagnostic::error("file::missing", format!("`{name}` is neither a file nor a bundled name"))
                .with_help(help))
        })
    }

    /// The file that a value names: beside the file that the value is written in, or else in the bundle.
    pub fn named_by(&self, node: &Node) -> Result<Source, Diagnostic> {
        // A scenario that was written on Windows runs anywhere.
        let path = &node.text()?.replace('\\', "/");
        let places = [beside(node.source().name(), path), beside(BUNDLED, path)];
        places.iter().find_map(|name| self.fetch(name)).unwrap_or_else(|| {
            let folder = Path::new(&places[0]).parent().filter(|folder| !folder.as_os_str().is_empty());
            let neighbours = std::fs::read_dir(folder.unwrap_or(Path::new("."))).into_iter().flatten().flatten();
            let neighbours =
                neighbours.map(|entry| Path::new(path).with_file_name(entry.file_name()).display().to_string());
            let known: Vec<_> = neighbours.chain(mindfield_models::paths().map(str::to_owned)).collect();
            let stem = Path::new(path).file_stem();
            let meant = nearest(path, &known).or_else(|| known.iter().find(|it| Path::new(it).file_stem() == stem));
            let help = meant.map_or("a relative path starts from the file that names it".to_owned(), |meant| {
                format!("did you mean `{meant}`?")
            });
            Err(node.fault(format!("there is no file `{}`", places[0]), help))
        })
    }

    fn fetch(&self, name: &str) -> Option<Result<Source, Diagnostic>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(source) = read.get(name) {
            return Some(Ok(source.clone()));
        }
        let path = Path::new(name);
        let found = match name.strip_prefix(BUNDLED) {
            Some(path) => Ok(Source::decode(name, mindfield_models::get(path)?)),
            None if path.exists() && !path.is_dir() => Source::read(path),
            None => return None,
        };
        Some(found.inspect(|source| drop(read.insert(name.to_owned(), source.clone()))))
    }
}

/// The name of the file that `path` means when the file called `from` names it.
pub(crate) fn beside(from: &str, path: &str) -> String {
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

/// A bundled scenario or model and every bundled file that it needs, as (path, contents), the named one first.
pub fn bundled_with_dependencies(name: &str) -> Result<Vec<(&'static str, &'static [u8])>, Diagnostic> {
    let named = || mindfield_models::named("toml").chain(mindfield_models::named("lisp"));
    let (_, first) = named().find(|(short, path)| *short == name || *path == name).ok_or_else(|| {
        let names: Vec<_> = named().map(|(name, _)| name).collect();
        Diagnostic::error("file::missing", format!("nothing bundled is called `{name}`")).with_help(did_you_mean(
            name,
            &names,
            &format!("choose from: {}", names.join(", ")),
        ))
    })?;
    let mut paths = vec![first];
    let mut found = Vec::new();
    while let Some(&path) = paths.get(found.len()) {
        let contents = mindfield_models::get(path).unwrap_or_default();
        found.push((path, contents));
        // Any text between quotes may name a file, whichever condition or draw would choose it.
        for quoted in String::from_utf8_lossy(contents).split(['"', '\n']).filter(|text| text.contains('.')) {
            let patterns = [beside(&format!("{BUNDLED}{path}"), quoted), beside(BUNDLED, quoted)];
            let patterns = patterns.iter().filter_map(|pattern| pattern.strip_prefix(BUNDLED));
            for known in mindfield_models::paths() {
                if !paths.contains(&known) && patterns.clone().any(|pattern| could_name(pattern, known)) {
                    paths.push(known);
                }
            }
        }
    }
    Ok(found)
}

/// Whether some values of the `${variables}` in `pattern` would spell `path`.
fn could_name(pattern: &str, path: &str) -> bool {
    match pattern.split_once("${").zip(pattern.rsplit_once('}')) {
        Some(((start, _), (_, end))) => path.starts_with(start) && path.ends_with(end),
        None => pattern == path,
    }
}
