//! What a row depends on besides its own values, and the stamp in its last cell that says so.
//!
//! A stamp such as `v2-1c9f03aa [inner.lisp=77b0e1d4]` holds the format's version, a hash of the seed, the forms, the
//! settings and the files that loading reads, and then each file that the run read later or looked for, with a hash.
//! The grid is left out, so that it can be extended.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use mindfield_grammar::{Diagnostic, Source};
use mindfield_runtime::{Inputs, Seed};

use crate::model::BUNDLED;
use crate::runner::looks::{self, LOOKED_FOR, MADE};
use crate::{CONDITION, Result, Runner};

/// The version of the CSV format. Runs had other seeds in version 1.
pub(super) const FORMAT_VERSION: u32 = 2;
/// How the name of a file in ACT-R's own folder begins.
const ACT_R: &str = "ACT-R:";

/// Files by name, each with the hash of its text.
pub(super) type FileHashes = BTreeMap<String, u32>;

/// A row's last cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stamp {
    pub version: u32,
    pub hash: u32,
    pub files: FileHashes,
}

impl Stamp {
    /// Reads a stamp, if it is whole.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 8);
        let (head, files) = match text.split_once(" [") {
            Some((head, files)) => (head, files.strip_suffix(']')?),
            None => (text, ""),
        };
        let (version, hash) = head.strip_prefix('v')?.split_once('-')?;
        let file = |file: &str| {
            let (name, hash) = file.rsplit_once('=')?;
            Some((name.replace("%20", " ").replace("%25", "%"), hex(hash)?))
        };
        let files = files.split_terminator(' ').map(file).collect::<Option<_>>()?;
        Some(Self { version: version.parse().ok()?, hash: hex(hash)?, files })
    }
}

impl std::fmt::Display for Stamp {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "v{}-{:08x}", self.version, self.hash)?;
        let escaped = |name: &str| name.replace('%', "%25").replace(' ', "%20");
        let files: Vec<_> = self.files.iter().map(|(name, hash)| format!("{}={hash:08x}", escaped(name))).collect();
        if files.is_empty() { Ok(()) } else { write!(out, " [{}]", files.join(" ")) }
    }
}

/// Each source's name, with the hash of its text.
pub(super) fn hashes<'a>(sources: impl IntoIterator<Item = &'a Source>) -> FileHashes {
    sources.into_iter().map(|source| (source.name().to_owned(), hash(source))).collect()
}

fn hash(source: &Source) -> u32 {
    Seed(0).of(source.text()).0 as u32
}

/// What one sweep's rows depend on.
pub(super) struct Fingerprint {
    hash: u32,
    /// The hash that version 1 gave this sweep, unless it has bundled files, which differ between releases.
    version_1: Option<u32>,
    /// The names of the sources that the hash covers.
    covered: HashSet<String>,
    /// Where the names in stamps start from, so that they hold wherever the model's folder is.
    folder: PathBuf,
    /// The files that rows have read later.
    later: FileHashes,
    inputs: Inputs,
}

impl Fingerprint {
    /// Loads the model, or sets up each of the scenario's conditions, to learn which files that reads.
    pub fn of(runner: &Runner) -> Result<Self> {
        let conditions = runner.scenario().map(|scenario| scenario.conditions().iter());
        let point = |name: &String| vec![(CONDITION.to_owned(), name.clone())];
        for point in conditions.map_or(vec![Vec::new()], |all| all.map(|condition| point(&condition.name)).collect()) {
            // Any other fault shows when the runs are checked, unless the values that they are given mend it.
            if let Err(fault) = runner.check(&point)
                && ["run::timeout", "run::interrupted"].contains(&fault.code)
            {
                return Err(fault);
            }
        }
        let (spec, sources) = (runner.spec(), runner.sources());
        let fold = |texts: &[&str]| {
            let options = spec.eval.iter().chain(&spec.set).map(String::as_str);
            texts.iter().copied().chain(options).fold(Seed(spec.seed), Seed::of).0 as u32
        };
        let all = sources.iter().chain(runner.bundled_model());
        let mut named: Vec<_> = all.map(|it| (it.name().rsplit(['/', '\\', ':']).next(), it.text())).collect();
        named.sort_unstable();
        named.dedup();
        let mut texts: Vec<_> = named.into_iter().map(|(_, text)| text).collect();
        let hash = fold(&texts);
        texts.clear();
        texts.extend(sources.iter().map(Source::text));
        texts.sort_unstable();
        texts.dedup();
        let main = runner.scenario().map_or(spec.file.as_str(), |scenario| scenario.source().name());
        Ok(Self {
            hash,
            version_1: sources.iter().all(|source| !source.name().starts_with(BUNDLED)).then(|| fold(&texts)),
            covered: sources.iter().map(|source| source.name().to_owned()).collect(),
            folder: whole(Path::new(main).parent().filter(|_| Path::new(main).is_file()).unwrap_or(Path::new("."))),
            later: FileHashes::new(),
            inputs: runner.inputs().cloned().unwrap_or_default(),
        })
    }

    /// Whether a source is one that the hash covers.
    pub fn covers(&self, name: &str) -> bool {
        self.covered.contains(name)
    }

    /// Whether a stamp's hash is this sweep's.
    pub fn matches(&self, stamp: &Stamp) -> bool {
        if stamp.version == 1 { self.version_1.is_none_or(|hash| hash == stamp.hash) } else { stamp.hash == self.hash }
    }

    /// The stamp of a run that read these sources. It is refused if an earlier row read another text in one of them.
    pub fn stamp(&mut self, read: FileHashes) -> Result<Stamp> {
        let later = read.into_iter().filter(|(name, _)| !self.covers(name));
        let files: FileHashes = later.map(|(name, hash)| (self.name_of(&name), hash)).collect();
        for (name, hash) in &files {
            if self.later.entry(name.clone()).or_insert(*hash) != hash {
                return Err(Diagnostic::error("sweep::changed", format!("`{name}` is not as earlier runs read it"))
                    .with_help("put it back as it was and add --resume, or start afresh"));
            }
        }
        Ok(Stamp { version: FORMAT_VERSION, hash: self.hash, files })
    }

    /// Takes in the files of an earlier row, or else gives the name of one that has changed since.
    pub fn adopt<'a>(&mut self, stamp: &'a Stamp) -> std::result::Result<(), &'a str> {
        for (name, then) in &stamp.files {
            if self.later.get(name).copied().or_else(|| self.hash_now(name)) != Some(*then) {
                return Err(name.trim_end_matches(LOOKED_FOR));
            }
            self.later.insert(name.clone(), *then);
        }
        Ok(())
    }

    /// The hash that a run would now give a name. A file that an earlier row made is hidden, as it was from that row.
    fn hash_now(&self, name: &str) -> Option<u32> {
        Some(hash(&if let Some(path) = name.strip_prefix(BUNDLED) {
            Source::decode(name, mindfield_models::get(path)?)
        } else if let Some(path) = name.strip_suffix(MADE) {
            self.inputs.hide(&self.path_of(path));
            Source::new(name, "")
        } else if let Some(path) = name.strip_suffix(LOOKED_FOR) {
            Source::new(name, &looks::answer(&self.inputs, &self.path_of(path)))
        } else {
            Source::read(&self.path_of(name)).ok()?
        }))
    }

    /// The files that any row has read later.
    pub fn later(&self) -> &FileHashes {
        &self.later
    }

    /// Where a file that a stamp names is.
    pub fn path_of(&self, name: &str) -> PathBuf {
        name.strip_prefix(ACT_R).zip(actr_home()).map_or_else(|| self.folder.join(name), |(path, home)| home.join(path))
    }

    /// What a stamp calls a source.
    fn name_of(&self, source: &str) -> String {
        if source.starts_with(BUNDLED) {
            return source.to_owned();
        }
        let path = whole(Path::new(source));
        let spelt = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if let Some(inside) = actr_home().and_then(|home| Some(spelt(path.strip_prefix(home).ok()?))) {
            return format!("{ACT_R}{inside}");
        }
        let mut shared = self.folder.ancestors().enumerate();
        let relative = shared.find_map(|(up, folder)| Some("../".repeat(up) + &spelt(path.strip_prefix(folder).ok()?)));
        relative.unwrap_or_else(|| spelt(&path))
    }
}

fn actr_home() -> Option<PathBuf> {
    std::env::var_os("ACTR_HOME").filter(|home| !home.is_empty()).map(|home| whole(Path::new(&home)))
}

/// A path from the root, with the links in its folders followed. A file that is a link keeps its name, since the
/// link may be pointed elsewhere.
fn whole(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let real = match path.components().next_back() {
        Some(Component::Normal(name)) if !path.is_dir() => {
            path.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(name)))
        }
        _ => path.canonicalize().ok(),
    };
    real.unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_reads_back_and_a_cut_one_does_not() {
        let files = [("a b=[c].lisp".to_owned(), 1), ("100%20.txt".to_owned(), u32::MAX)].into();
        let stamp = Stamp { version: 2, hash: 0xab, files };
        let text = stamp.to_string();
        assert_eq!(Stamp::parse(&text), Some(stamp));
        assert_eq!([&text[..9], &text[..text.len() - 1]].map(Stamp::parse), [None, None]);
    }
}
