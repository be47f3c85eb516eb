//! Giving a session that is under way another future.

use crate::lisp::Session;
use crate::support::Seed;
use crate::support::random::Seeding;

impl Session {
    /// Starts every random stream anew, so that nothing counts as drawn. Unlike [`Session::override_seed`], it is quick
    /// enough to do before every trial: resets keep their copy of a mind, unless that holds a seed of the file's.
    pub fn restart_streams(&mut self, seed: Seed) {
        if self.kernel.models.seeded_at.is_some() || self.models().len() != 1 || self.current_model().is_none() {
            self.override_seed(seed.0 >> 2);
        } else {
            (self.options.default_seed, self.lisp.seeding) = (seed.0 >> 2, Seeding::Derived(seed));
            self.lisp.seed_random(seed.nth(0).0);
            self.mind.random = self.next_stream();
        }
        self.lisp.has_drawn = false;
    }
}
