//! The server as a session's host, which answers requests while a run is in progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use mindfield_grammar::Diagnostic;
use mindfield_runtime::{Host, Millis, Result, Session, Stop};

use super::Server;

/// How many events a run takes between two looks for a request.
const EVENTS_BETWEEN_REQUESTS: u32 = 1024;

struct Serving {
    server: Arc<Server>,
    output: Arc<dyn Host>,
    events: AtomicU32,
}

impl Server {
    /// The host for the session that it serves. What that prints goes to `output`.
    pub fn host(self: &Arc<Self>, output: Arc<dyn Host>) -> Arc<dyn Host> {
        Arc::new(Serving { server: self.clone(), output, events: 0.into() })
    }
}

impl Host for Serving {
    fn print(&self, text: &str) {
        self.output.print(text);
    }

    fn warn(&self, warning: &Diagnostic) {
        self.output.warn(warning);
    }

    fn interruption(&self) -> Option<Diagnostic> {
        self.server.interruption()
    }

    fn wait(&self, time: Duration) {
        std::thread::sleep(time);
    }

    fn idle(&self, session: &mut Session, time: Duration) -> Result {
        self.server.attend(session, time)
    }

    fn conducts(&self) -> bool {
        true
    }

    fn conduct(&self, session: &mut Session, limit: Millis, single: bool) -> Result<Stop> {
        let mut first = true;
        if !single {
            self.events.store(0, Relaxed);
        }
        let allow = |session: &mut Session| {
            let is_first = std::mem::take(&mut first);
            if !is_first && self.events.fetch_add(1, Relaxed) >= EVENTS_BETWEEN_REQUESTS {
                self.events.store(0, Relaxed);
                self.server.attend(session, Duration::ZERO)?;
            }
            Ok(is_first || !single)
        };
        session.run_events(limit, allow).map(|run| run.stop)
    }
}
