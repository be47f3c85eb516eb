//! A short cut for searches: which paths of each trial end in the person's response.
//!
//! Most values change only the chances along a trial's paths, and not where those lead. One run then tells the chance
//! of every path that parts from it at its own last choice, and the paths to other responses need no run at all.
//!
//! Invariant: a trial is outlined only if passes from all over the ranges found the same endings for it. A search uses
//! an outline only if hidden choices leave no mark, and no reported likelihood rests on one.

use std::collections::BTreeSet;

/// The options along a path.
pub(super) type Options = Vec<usize>;

/// Where one pass found the paths of a trial to lead.
#[derive(Clone, Default)]
pub(super) struct Endings {
    /// Each path that was run, and whether it gave the person's response.
    pub paths: BTreeSet<(Options, bool)>,
    /// Whether those are all that there are.
    pub is_complete: bool,
}

/// For each trial, the paths to the person's response, the longest first, or none if they are not known.
pub(super) struct Outline(Vec<Vec<Options>>);

impl Outline {
    /// What some passes agree on. Each has its trials' endings, or `None` for a trial that was sampled.
    pub fn of(passes: &[Vec<Option<Endings>>]) -> Self {
        let agreed = |trial: usize| {
            let all = passes.iter().map(|pass| pass.get(trial)?.as_ref()).collect::<Option<Vec<_>>>()?;
            let whole = &all.iter().find(|it| it.is_complete)?.paths;
            let agrees = |it: &&Endings| if it.is_complete { it.paths == *whole } else { it.paths.is_subset(whole) };
            let mut wanted: Vec<_> = whole.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
            wanted.sort_by_key(|path| std::cmp::Reverse(path.len()));
            all.iter().all(agrees).then_some(wanted)
        };
        Self((0..passes.first().map_or(0, Vec::len)).map(|trial| agreed(trial).unwrap_or_default()).collect())
    }

    pub fn paths(&self, trial: usize) -> &[Options] {
        self.0.get(trial).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_pass_allows_is_outlined() {
        let endings = |paths: &[(&[usize], bool)], is_complete| {
            Some(Endings { paths: paths.iter().map(|(path, is)| (path.to_vec(), *is)).collect(), is_complete })
        };
        let whole = endings(&[(&[0], true), (&[1, 0], true), (&[1, 1], false)], true);
        let others =
            [endings(&[(&[0], true)], false), endings(&[(&[0], false)], false), endings(&[(&[0], true)], true), None];
        let outline = Outline::of(&[vec![whole; 4], others.to_vec()]);
        assert_eq!(outline.paths(0), [vec![1, 0], vec![0]]);
        assert!((1..5).all(|trial| outline.paths(trial).is_empty()));
    }
}
