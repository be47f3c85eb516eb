//! The debugger: its transcripts, going back, files, saved runs and a real terminal.

mod files;
mod rewinding;
#[cfg(unix)]
mod terminal;
mod transcripts;

use std::sync::Arc;

use mindfield::debugger::{Debugger, Link, Options};

const FORAGER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/debugger/forager.lisp");

/// A debugger whose output is kept.
struct Desk {
    debugger: Debugger,
    link: Arc<Link>,
}

impl Desk {
    fn open(name: &str, seed: u64) -> Self {
        let (link, options) = (Arc::new(Link::keeping()), Options { seed: Some(seed), ..Options::default() });
        let mut debugger = Debugger::open(Some(name), options, link.clone()).unwrap();
        debugger.start().unwrap();
        Self { debugger, link }
    }

    /// What some commands print, given that they succeed.
    fn tell(&mut self, commands: &[&str]) -> String {
        self.link.take();
        commands.iter().for_each(|command| self.debugger.execute(command).unwrap());
        self.link.take()
    }

    /// All that the future depends on: every mind's buffers, memory, utilities, events and stream, and the bodies.
    fn state(&self) -> Vec<String> {
        let mind = |session: &mindfield_runtime::Session| {
            let mut copy = session.clone();
            copy.console.set_host(None);
            copy.eval("(buffer-chunk) (buffer-status) (dm) (spp) (mp-show-queue) (sdp)").unwrap();
            format!("{} {:?} {}", session.now(), session.mind.random.position(), copy.console.take_text())
        };
        let text = match self.debugger.world() {
            Ok(world) => {
                let minds: String = world.agents().iter().map(|agent| mind(agent.session())).collect();
                format!("{} {:?} {:?} {minds}", world.time(), world.world().bodies(), world.hits())
            }
            Err(_) => mind(self.debugger.session().unwrap()),
        };
        text.lines().map(str::to_owned).collect()
    }
}
