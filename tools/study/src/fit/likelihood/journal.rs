//! The file of `--resume`: a line that names the format, and then a line of JSON for each fit as it is finished.
//!
//! Invariant: lines are only added. Each has a fingerprint of all that its fit depends on, so one that no longer
//! applies is passed over, as is one that a kill cut short.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use mindfield_grammar::Diagnostic;

use super::person::Outcome;
use crate::Result;
use crate::output::cannot_write;

const FORMAT: &str = "mindfield fits, version ";
const VERSION: &str = "1";

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    /// What it had when it was opened, by fingerprint.
    pub earlier: BTreeMap<String, Outcome>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |complaint: &str| {
            let fault = Diagnostic::error("likelihood::resume", format!("`{}` {complaint}", path.display()));
            Err(fault.with_help("give --resume a new file, or one that it wrote"))
        };
        if path.exists() && !path.is_file() {
            return refuse("is not a file");
        }
        let (failed, mut bytes) = (|cause| cannot_write(path, &cause), Vec::new());
        let mut file = File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        file.read_to_end(&mut bytes).map_err(failed)?;
        let text = String::from_utf8_lossy(&bytes);
        match text.lines().next().map(|first| first.strip_prefix(FORMAT)) {
            None => writeln!(file, "{FORMAT}{VERSION}").map_err(failed)?,
            Some(None) => return refuse("does not hold fits"),
            Some(Some(version)) if version != VERSION => return refuse("is from a later release"),
            Some(_) if !text.ends_with('\n') => writeln!(file).map_err(failed)?,
            Some(_) => {}
        }
        let earlier = text.lines().filter_map(|line| serde_json::from_str::<(String, Outcome)>(line).ok()).collect();
        Ok(Self { path: path.to_owned(), file, earlier })
    }

    pub fn add(&self, fingerprint: &str, outcome: &Outcome) -> Result {
        let line = format!("{}\n", serde_json::json!((fingerprint, outcome)));
        (&self.file).write_all(line.as_bytes()).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_version_opens() {
        let copy = tempfile::NamedTempFile::new().unwrap();
        std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/fits-1.txt"), &copy).unwrap();
        let journal = Journal::open(copy.path()).unwrap();
        let outcomes: Vec<_> = journal.earlier.values().collect();
        assert!(outcomes.len() == 1 && outcomes[0].logs.len() == 4 && outcomes[0].point[0].0 == ":egs");
    }
}
