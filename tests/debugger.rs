//! The debugger: its transcripts, going back, files, saved runs and a real terminal.

mod files;
mod replies;
mod rewinding;
mod saved;
#[cfg(unix)]
mod terminal;
mod transcripts;

use std::sync::{Arc, Mutex};

use mindfield::debugger::{Debugger, Link, Options, Renderer, Text};

const FORAGER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/debugger/forager.lisp");

/// The names and the bytes of a folder's files.
fn contents(folder: &std::path::Path) -> Vec<(std::ffi::OsString, Vec<u8>)> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries.map(|it| (it.file_name(), std::fs::read(it.path()).unwrap_or_default())).collect();
    files.sort();
    files
}

/// The text that a debugger's messages and replies come to.
#[derive(Default)]
struct Screen(Mutex<(Renderer, String)>);

impl Screen {
    fn show(&self, render: impl FnOnce(&mut Renderer) -> Text) {
        let (renderer, shown) = &mut *self.0.lock().unwrap();
        let text = render(renderer);
        shown.extend([text.output, text.errors]);
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap().1)
    }
}

/// A debugger whose output is kept.
struct Desk {
    debugger: Debugger,
    screen: Arc<Screen>,
}

impl Desk {
    fn open(name: &str, seed: u64) -> Self {
        let (screen, options) = (Arc::<Screen>::default(), Options { seed: Some(seed), ..Options::default() });
        let listener = screen.clone();
        let link = Link::new(move |message| listener.show(|renderer| renderer.message(&message)));
        let mut debugger = Debugger::open(Some(name), options, link).unwrap();
        debugger.start().unwrap();
        Self { debugger, screen }
    }

    /// Another debugger, which has opened this one's run as saved at `path`.
    fn saved_and_opened(&mut self, path: &std::path::Path) -> Self {
        self.tell(&[&format!("save \"{}\"", path.display())]);
        let mut other = Self::open(FORAGER, 1);
        let said = other.tell(&[&format!("open \"{}\"", path.display())]);
        assert!(!said.contains("warning"), "{said}");
        other
    }

    /// What some commands print, given that they succeed.
    fn tell(&mut self, commands: &[&str]) -> String {
        self.screen.take();
        for command in commands {
            let reply = self.debugger.execute(command).unwrap();
            self.screen.show(|renderer| renderer.reply(&reply));
        }
        self.screen.take()
    }

    fn firings(&self) -> u64 {
        self.debugger.position().firings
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
