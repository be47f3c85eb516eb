//! The prompt on a real terminal: completion, forms of several lines, history, colour and Ctrl-C.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use nix::pty::{Winsize, openpty};

use super::FORAGER;

const PATIENCE: Duration = Duration::from_secs(20);
/// What the line editor sends when it starts to read a line: the request for bracketed paste.
const READY: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    keys: File,
    screen: Receiver<u8>,
}

impl Terminal {
    fn open(state: &std::path::Path, no_colour: &str) -> Self {
        let pty = openpty(&Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_mindfield"));
        command.args(["repl", FORAGER]).env("TERM", "xterm").env("XDG_STATE_HOME", state).env("NO_COLOR", no_colour);
        // SAFETY: `login_tty` only makes system calls, which a forked child may do.
        unsafe {
            command.stdin(pty.slave).pre_exec(|| Ok(nix::errno::Errno::result(nix::libc::login_tty(0)).map(drop)?))
        };
        let (keys, (sender, screen)) = (File::from(pty.master), channel());
        let shown = std::io::BufReader::new(keys.try_clone().unwrap());
        std::thread::spawn(move || shown.bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte)));
        let mut terminal = Self { child: command.spawn().unwrap(), keys, screen };
        terminal.press("", READY);
        terminal
    }

    /// Types some keys, and gives what appears up to `expected`.
    fn press(&mut self, keys: &str, expected: &str) -> String {
        self.keys.write_all(keys.as_bytes()).unwrap();
        let (mut seen, started) = (Vec::new(), Instant::now());
        while !seen.ends_with(expected.as_bytes()) {
            assert!(started.elapsed() < PATIENCE, "{keys:?} gave endless output");
            let byte = self.screen.recv_timeout(PATIENCE);
            seen.push(
                byte.unwrap_or_else(|_| panic!("{keys:?} gave no {expected:?}: {}", String::from_utf8_lossy(&seen))),
            );
        }
        String::from_utf8_lossy(&seen).into_owned()
    }

    fn enter(&mut self, line: &str) -> String {
        self.press(&format!("{line}\r"), READY)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn a_terminal_completes_and_ctrl_c_leaves_the_session_intact() {
    let state = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(state.path(), "");
    assert!(terminal.enter("confl\t").contains("will be selected"));
    assert!(terminal.enter("whynot giv\t").contains("give-up does not match"));
    assert!(terminal.enter("dm south-r\t").contains("patch south"));
    assert!(terminal.enter("buffers imaginal-a\t").contains("imaginal-action  (empty)"));
    assert!(terminal.enter("(get-parameter-v\t :trace-d\t)").contains("LOW"));
    assert!(terminal.enter("(+ 1000\r234)").contains("1234"));
    assert!(terminal.enter("step").contains("\x1b[32m"));

    terminal.press("(run 1e6)\r", "PRODUCTION-FIRED EAT");
    assert!(terminal.press("\x03", READY).contains("Interrupted."));
    assert!(terminal.enter("back 2").contains("after firing"));
    terminal.enter("(progn (reset) (run 0.1))");
    terminal.press("(progn (mod-buffer-chunk 'goal '(eaten -7)) (print (* 11 101)) (loop))\r", "1111");
    assert!(terminal.press("\x03", READY).contains("has been undone"));
    assert!(!terminal.enter("buffers goal").contains("-7"));
    terminal.press("half a line\x03", READY);
    assert!(terminal.enter("step").contains("PRODUCTION-FIRED"));
    terminal.press("\x04", "\n");
    assert!(terminal.child.wait().unwrap().success());

    let recalled = Terminal::open(state.path(), "1").enter("\x1b[A");
    assert!(recalled.contains("PRODUCTION-FIRED") && !recalled.contains("\x1b[32m") && !recalled.contains("\x1b[36m"));
}
