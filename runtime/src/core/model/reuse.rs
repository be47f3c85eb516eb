//! Loading a file once for many runs, each of which starts from a clone.
//!
//! Invariant: a clone that is given a seed runs on exactly as a session that had loaded the file with that seed.

use super::rebuild::{copy_mut, make_copy};
use crate::lisp::{Result, Session};
use crate::support::random::Seeding;
use crate::support::{Random, Seed};

impl Session {
    /// Does now what the first model of each clone would otherwise do again. The session must have no model.
    pub fn prepare_for_models(&mut self) -> Result {
        let mut trial = self.clone();
        trial.eval("(define-model nil-model) (delete-model nil-model)")?;
        trial.kernel.models = self.kernel.models.clone();
        trial.kernel.queue = self.kernel.queue.clone();
        *self = trial;
        Ok(())
    }

    /// Does now what the first reset of each clone would otherwise do again, unless anything could tell.
    pub fn prepare_for_resets(&mut self) {
        let mut trial = self.clone();
        trial.console.set_host(None);
        let copied = trial.for_each_model(|session| {
            let (mind, queue) = (session.mind.clone(), session.kernel.queue.clone());
            session.kernel.queue.reset();
            session.kernel.models.defining = true;
            let copied = make_copy(session);
            (session.mind, session.kernel.queue, session.kernel.models.defining) = (mind, queue, false);
            copied.map(drop)
        });
        if copied.is_ok() && trial.kernel.models.effects == self.kernel.models.effects && !trial.has_drawn() {
            trial.console = self.console.clone();
            *self = trial;
        }
    }

    /// Puts `seed` in the place of the one that [`Self::override_seed`] gave before loading. The earlier seed must have
    /// had no effect yet, as [`Self::has_drawn`] tells.
    pub fn reseed_loaded(&mut self, seed: u64) {
        let (earlier, later) = (self.lisp.seeding, Seeding::Derived(Seed(seed)));
        (self.options.default_seed, self.lisp.seeding) = (seed, later);
        self.lisp.seed_random(Seed(seed).of("random").0);
        let (given, written) = (self.kernel.models.seeds_given, self.kernel.models.written_seeds.clone());
        let renew = |stream: &mut Random| {
            let of_model = (0..given).map(|index| [earlier, later].map(|it| it.for_model(0, index)));
            let of_file =
                written.iter().map(|seed| [earlier, later].map(|mut it| it.for_parameter((*seed, 0), u64::MAX).0));
            if let Some([_, seed]) = of_file.chain(of_model).find(|[seed, _]| *seed == stream.position().0) {
                *stream = Random::new(seed, 0);
            }
        };
        for id in self.models().map(|(_, id)| id).collect::<Vec<_>>() {
            self.with_mind(id, |session| {
                renew(&mut session.mind.random);
                copy_mut(session).into_iter().for_each(|mind| renew(&mut mind.random));
            });
        }
    }
}
