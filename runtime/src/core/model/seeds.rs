//! The seeds of a session's minds.

use mindfield_grammar::Diagnostic;

use crate::lisp::{Error, Result, Session, Value};
use crate::support::random::Seeding;
use crate::support::{Random, Seed};

impl Session {
    /// Starts every random stream anew from `seed`: Lisp's `random`, and that of each mind, present or to come. A seed
    /// that a file sets from now on stands for one that derives from both, so seeds that differ stay different.
    pub fn override_seed(&mut self, seed: u64) {
        self.discard_snapshots();
        (self.options.default_seed, self.lisp.seeding) = (seed, Seeding::Derived(Seed(seed)));
        self.lisp.seed_random(Seed(seed).of("random").0);
        self.kernel.models.seeds_given = 0;
        for id in self.models().map(|(_, id)| id).collect::<Vec<_>>() {
            self.with_mind(id, |session| session.mind.random = session.next_stream());
        }
    }

    /// Seeds a session that has no model yet as `--seed` did in a saved run of format version 1.
    pub fn seed_as_version_1(&mut self, seed: u64) {
        (self.options.default_seed, self.lisp.seeding) = (seed, Seeding::Shifted { seed, first: None });
        self.lisp.seed_random(seed);
    }

    /// Whether anything has been drawn from any stream, or a stream made or looked at. If not, the seed has had no effect yet.
    pub fn has_drawn(&self) -> bool {
        self.lisp.has_drawn || self.models().any(|(_, id)| self.mind_of(id).random.position().1 > 0)
    }

    /// The stream that a new model starts with.
    pub(super) fn next_stream(&mut self) -> Random {
        self.kernel.models.seeds_given += 1;
        Random::new(self.lisp.seeding.for_model(self.options.default_seed, self.kernel.models.seeds_given - 1), 0)
    }

    /// Sets the current mind's stream as `:seed` does.
    pub(in crate::core) fn seed_model(&mut self, seed: u64, draws: u64) {
        let current = self.mind.random.position();
        self.kernel.models.seeded_at.get_or_insert(current);
        self.lisp.has_drawn |= current.1 > 0;
        if !self.lisp.has_drawn && !self.kernel.models.written_seeds.contains(&seed) {
            self.kernel.models.written_seeds.insert(seed);
        }
        let (seed, draws) = self.lisp.seeding.for_parameter((seed, draws), current.0);
        self.mind.random = Random::new(seed, draws);
    }

    /// Passes over a file's `:seed` because that is overridden, unless it would make two of the file's seeds one.
    pub(in crate::core) fn ignore_seed(&mut self, seed: Value) -> Result {
        let seed = self.prin1(seed);
        let first = self.kernel.models.ignored_seed.get_or_insert_with(|| seed.clone());
        if *first == seed {
            return Ok(());
        }
        let message =
            format!("`:seed` is fixed, but the task sets both `{first}` and `{seed}`, which would be the same");
        let help = "use `--seed`, which keeps them apart, or edit the seeds in the file";
        Err(Error::Halt(Diagnostic::error("usage::overwritten", message).with_help(help)))
    }
}
