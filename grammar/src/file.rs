//! Reading a user's file from the disk, within a limit on its size.

use std::io::Read;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads a file that need not be text.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let name = path.display();
    let too_large = || {
        Diagnostic::error("file::too_large", format!("`{name}` is larger than {} MiB", MAX_FILE_BYTES >> 20))
            .with_help("check that this is the file you meant, or split it")
    };
    let unreadable = |cause: std::io::Error| {
        Diagnostic::error("file::unreadable", format!("cannot read `{name}`: {cause}"))
            .with_help("check the path's spelling, and that it names a file you may read")
    };
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_or(0, |about| about.len());
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

impl Source {
    /// Reads and decodes a file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Ok(Self::decode(&path.display().to_string(), &read_bytes(path)?))
    }
}
