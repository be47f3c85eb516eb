//! Pathnames, and which file a name stands for.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::globals::DEFAULT_PATHNAME;
use super::object::Object;
use super::stream::Stream;
use crate::{Error, Result, Session, Value};

/// The logical host that stands for an ACT-R installation.
const HOST: &str = "ACT-R:";
/// ACT-R's other logical hosts, and their folders.
const OTHER_HOSTS: [(&str, &str); 2] = [("ACT-R-SUPPORT:", "support;"), ("ACT-R-EXTRAS:", "extras;")];
/// No system has a folder of a longer name, and merging can double one without end.
const MAX_FOLDER_BYTES: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Pathname {
    /// Empty, or ending in `/`. A logical one begins with [`HOST`].
    pub directory: String,
    pub name: Option<String>,
    pub kind: Option<String>,
}

impl Pathname {
    pub fn parse(text: &str) -> Self {
        let on_host = |(host, folder): (&str, &str)| {
            let rest =
                text.get(..host.len()).filter(|start| start.eq_ignore_ascii_case(host)).map(|_| &text[host.len()..])?;
            Some(format!("{HOST}/{folder}{rest}").replace(';', "/").replace("//", "/"))
        };
        let text = OTHER_HOSTS.into_iter().chain([(HOST, "")]).find_map(on_host).unwrap_or_else(|| text.to_owned());
        let (directory, file) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
        let (name, kind) = match file.rsplit_once('.') {
            Some((name, kind)) if !name.is_empty() && file != ".." => (name, Some(kind.to_owned())),
            _ => (file, None),
        };
        Self { directory: directory.to_owned(), name: (!name.is_empty()).then(|| name.to_owned()), kind }
    }

    pub fn is_logical(&self) -> bool {
        self.directory.starts_with(HOST)
    }

    fn is_absolute(&self) -> bool {
        self.directory.starts_with(['/', '~']) || self.is_logical() || Path::new(&self.directory).is_absolute()
    }

    /// This pathname, with what it lacks taken from another.
    pub fn merged(self, defaults: Self) -> Self {
        let directory = if self.is_absolute() { self.directory } else { defaults.directory + &self.directory };
        Self { directory, name: self.name.or(defaults.name), kind: self.kind.or(defaults.kind) }
    }
}

impl fmt::Display for Pathname {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.directory, self.name.as_deref().unwrap_or_default())?;
        self.kind.iter().try_for_each(|kind| write!(f, ".{kind}"))
    }
}

/// A path from the root without `.` or `..`, worked out without looking at the disk.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

impl Session {
    pub(super) fn new_pathname(&mut self, pathname: Pathname) -> Value {
        self.lisp.add(Object::Pathname(Arc::new(pathname)))
    }

    pub(super) fn path_value(&mut self, path: &Path) -> Value {
        let slash = if path.is_dir() && path.parent().is_some() { "/" } else { "" };
        self.new_pathname(Pathname::parse(&format!("{}{slash}", absolute(path).display())))
    }

    /// The pathname that a string, a pathname or a file stream stands for.
    pub(super) fn pathname(&self, value: Value) -> Result<Pathname> {
        let path = match self.lisp.object(value) {
            Object::Pathname(pathname) if pathname.directory.len() > MAX_FOLDER_BYTES => None,
            Object::Pathname(pathname) => return Ok(Pathname::clone(pathname)),
            Object::Stream(stream) => Stream::path(stream).map(Path::to_string_lossy),
            _ => self.str(value),
        };
        path.map(|text| Pathname::parse(&text)).ok_or_else(|| self.wrong_type("a file name", value))
    }

    /// The file that a string or a pathname stands for. `ACT-R:` is the folder `ACTR_HOME`. A relative name starts
    /// from the file that holds the running call; failing that, an existing file in the working folder will do.
    pub fn resolve_path(&self, value: Value) -> Result<PathBuf> {
        let mut pathname = self.pathname(value)?;
        if let Ok(defaults) = self.pathname(self.lisp.globals[DEFAULT_PATHNAME].value) {
            pathname = pathname.merged(Pathname { directory: defaults.directory, ..Pathname::default() });
        }
        let text = pathname.to_string();
        let candidates = if let Some(rest) = text.strip_prefix(HOST) {
            let set = || std::env::var_os("ACTR_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
            let home = self.lisp.files.supplied_home.clone().or_else(set).ok_or_else(|| {
                let help = "set the environment variable ACTR_HOME to the folder that holds ACT-R's `tutorial`, or give a plain path";
                Error::new("file::no_actr_home", format!("`{}` is inside an ACT-R installation, and none is known", text.replacen('/', "", 1)), help)
            })?;
            // Logical names ignore case.
            let rest = rest.trim_start_matches('/');
            [home.join(rest.to_lowercase()), home.join(rest)]
        } else if let Some((rest, home)) = text.strip_prefix("~/").zip(std::env::home_dir()) {
            [home.join(rest), PathBuf::from(&text)]
        } else {
            let folder = self.lisp.site.and_then(|site| Path::new(self.lisp.source(site).name()).parent());
            [folder.unwrap_or(Path::new("")).join(&text), PathBuf::from(&text)]
        };
        // A file that was written on Windows may part its folders with backslashes.
        let turned = candidates.iter().map(|path| path.to_string_lossy().replace('\\', "/").into());
        let found = candidates.iter().cloned().chain(turned).find(|path| self.file_exists(path));
        Ok(found.unwrap_or_else(|| candidates[0].clone()))
    }
}
