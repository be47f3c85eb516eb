//! The bundled rule files and scenario files: every file in this crate's folder, found when it is built.

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The path of every bundled file, such as `rules/walker.lisp`, in alphabetical order.
pub fn paths() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(path, _)| *path)
}

/// The contents of the bundled file at `path`.
pub fn get(path: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(known, _)| *known == path).map(|(_, contents)| *contents)
}

/// The name and path of every bundled file with this extension. A name is a path without folder or extension.
pub fn named(extension: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    paths().filter_map(move |path| {
        let (name, found) = path.rsplit('/').next()?.rsplit_once('.')?;
        (found == extension).then_some((name, path))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn models_are_bundled_and_the_crates_own_files_are_not() {
        assert!(named("toml").any(|(name, path)| name == "hallway" && get(path).is_some()));
        assert_eq!(get("Cargo.toml"), None);
    }

    #[test]
    fn no_two_scenarios_share_a_name() {
        let mut names: Vec<_> = named("toml").map(|(name, _)| name).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
