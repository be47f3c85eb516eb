//! File names with `*` in them, as `directory` takes them.

use std::path::Path;

use super::disk::FileKind;

pub(super) fn is_wild(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains('*'))
}

/// Whether a path's name and type each fit a pattern's. A folder has neither.
pub(super) fn fits(pattern: &Path, path: &Path, kind: FileKind) -> bool {
    let path = if kind == FileKind::Folder { Path::new("") } else { path };
    [Path::file_stem, Path::extension].into_iter().all(|part| {
        let [pattern, text] = [pattern, path].map(|path| part(path).unwrap_or_default().to_string_lossy());
        text_fits(&pattern, &text)
    })
}

fn text_fits(pattern: &str, text: &str) -> bool {
    let Some((before, last)) = pattern.rsplit_once('*') else { return pattern == text };
    let mut parts = before.split('*');
    let rest = parts.next().and_then(|first| text.strip_prefix(first));
    let rest = rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(last))
}
