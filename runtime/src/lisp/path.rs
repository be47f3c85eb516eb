//! Pathnames, and which file a name stands for.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mindfield_grammar::Diagnostic;

use super::files::{FileKind, absolute};
use super::globals::DEFAULT_PATHNAME;
use super::object::Object;
use super::stream::Stream;
use crate::lisp::{Embedding, Error, Result, Session, Value};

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

    /// What a name such as `home;task;model.lisp` means to Clozure CL, in which ACT-R's standalone program long ran: a
    /// path from the root, or after a first `;` from the working folder.
    fn hostless(&self) -> Option<PathBuf> {
        let text = self.to_string();
        let path = text.strip_prefix(';').map_or_else(|| format!("/{text}"), str::to_owned);
        (self.directory.is_empty() && text.contains(';')).then(|| path.replace(';', "/").into())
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

impl Session {
    pub(super) fn new_pathname(&mut self, pathname: Pathname) -> Value {
        self.lisp.add(Object::Pathname(Arc::new(pathname)))
    }

    /// The absolute pathname of a file or a folder.
    pub(super) fn path_value(&mut self, path: &Path) -> Value {
        if self.file_kind(path) != Some(FileKind::Folder) || path.parent().is_none() {
            return self.file_value(path);
        }
        self.new_pathname(Pathname::parse(&format!("{}/", absolute(path).display())))
    }

    /// The same, for a path that is known to be no folder's.
    pub(super) fn file_value(&mut self, path: &Path) -> Value {
        self.new_pathname(Pathname::parse(&absolute(path).display().to_string()))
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

    /// The file that a string, a pathname or a stream stands for. `ACT-R:` is the folder `ACTR_HOME`. A relative name
    /// starts from the file that holds the running call, whatever is to be done with it and whether or not it exists.
    pub(super) fn resolve_path(&mut self, value: Value) -> Result<PathBuf> {
        if let Some(path) = self.stream(value).and_then(Stream::path) {
            return Ok(path.to_owned());
        }
        let text = self.full_name(value)?;
        if let Some(rest) = text.strip_prefix(HOST) {
            let home = self.lisp.actr_home().ok_or_else(|| {
                let help = "set the environment variable ACTR_HOME to the folder that holds ACT-R's `tutorial`, or give a plain path";
                Error::new("file::no_actr_home", format!("`{}` is inside an ACT-R installation, and none is known", text.replacen('/', "", 1)), help)
            })?;
            // Logical names ignore case.
            let rest = rest.trim_start_matches('/');
            let (lower, written) = (home.join(rest.to_lowercase()), home.join(rest));
            let is_as_written = self.file_kind(&lower).is_none() && self.file_kind(&written).is_some();
            return Ok(if is_as_written { written } else { lower });
        }
        if let Some((rest, home)) = text.strip_prefix("~/").zip(std::env::home_dir()) {
            return Ok(home.join(rest));
        }
        let folder = self.lisp.call_site().and_then(|site| Path::new(self.lisp.source(site).name()).parent());
        Ok(folder.unwrap_or(Path::new("")).join(text))
    }

    /// A name with the default folder before it. A file written on Windows may part its folders with backslashes.
    fn full_name(&self, value: Value) -> Result<String> {
        let mut pathname = self.pathname(value)?;
        if let Ok(defaults) = self.pathname(self.lisp.globals[DEFAULT_PATHNAME].value) {
            pathname = pathname.merged(Pathname { directory: defaults.directory, ..Pathname::default() });
        }
        Ok(pathname.to_string().replace('\\', "/"))
    }

    /// The file to load for a name. Projects written for ACT-R name their sources from the working folder, whichever
    /// file loads them, so those are found too.
    pub(super) fn resolve_source(&mut self, value: Value) -> Result<PathBuf> {
        let (beside, written) = (self.resolve_path(value)?, self.full_name(value)?);
        let found = self.source_file(&beside).or_else(|| self.source_file(Path::new(&written)));
        let hostless = self.pathname(value)?.hostless();
        Ok(found.or_else(|| self.source_file(&hostless?)).unwrap_or(beside))
    }

    /// The file that a name stands for, if it exists. Where it does not, and SBCL would have found one in the working
    /// folder, the user is told.
    pub(super) fn existing_file(&mut self, value: Value) -> Result<Option<PathBuf>> {
        let (path, written) = (self.resolve_path(value)?, self.full_name(value)?);
        if self.look_for(&path) {
            return Ok(Some(path));
        }
        if self.file_kind(Path::new(&written)).is_some() {
            let message = format!("`{written}` means `{}`, not the file in the working folder", path.display());
            let help = "a relative name starts from the file that holds it; to start from the working folder, put \
                        `(setf *default-pathname-defaults* (getcwd))` first";
            self.report_warning(
                self.lisp
                    .locate(Diagnostic::warning("file::elsewhere", message).with_help(help), self.lisp.call_site()),
            );
        }
        Ok(None)
    }
}
