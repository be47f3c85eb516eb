//! Running model files through both runtimes.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mindfield::agreement::first_difference;
use mindfield_runtime::Session;

/// What stands around each model's output in a batch, and what says that ACT-R gave up.
const NEXT: &str = "<<next model>>";
const END: &str = "<<end>>";
const FAULT: &str = "<<fault>>";

/// ACT-R counts as hung once it has printed nothing for this long, or has gone on for this long past that size.
const PATIENCE: Duration = Duration::from_secs(45);
const MAX_BYTES: u64 = 50_000_000;

/// What the two runtimes made of a file.
pub struct Comparison {
    pub wanted: String,
    pub got: String,
    /// The codes of mindfield's warnings.
    pub warnings: Vec<String>,
    /// The first line that differs.
    pub difference: Option<String>,
}

impl Comparison {
    /// Whether ACT-R ran into a Lisp error or one of its own faults, so that there is nothing to agree with.
    pub fn act_r_failed(&self) -> bool {
        const SIGNS: [&str; 4] = [
            FAULT,
            "#|Warning: Error",
            // Half of a word's odd number of milliseconds is no time that it can schedule.
            "Invalid value passed to randomize-time-ms",
            // Overstuffing a location with itself deletes that location's chunk.
            "schedule-set-buffer-chunk called with an invalid chunk name",
        ];
        SIGNS.iter().any(|sign| self.wanted.contains(sign))
    }
}

/// A shell command that loads the file named after it in ACT-R.
pub struct ActR(pub String);

impl ActR {
    /// Compares each file, with one ACT-R process for them all.
    pub fn compare(&self, files: &[String]) -> std::io::Result<Vec<Comparison>> {
        let compared = files.iter().zip(self.outputs(files)?).map(|(file, wanted)| {
            let (got, warnings) = ours(file);
            Comparison { difference: first_difference(&wanted, &got, file), wanted, got, warnings }
        });
        Ok(compared.collect())
    }

    fn outputs(&self, files: &[String]) -> std::io::Result<Vec<String>> {
        // An extra stays loaded for good, so the files that load more go later.
        let mut order: Vec<_> = (0..files.len()).collect();
        order.sort_by_key(|&at| files[at].matches("require-extra").count());
        let mut outputs = Vec::new();
        // If ACT-R dies or hangs on one file, another process takes the rest.
        while outputs.len() < files.len() {
            let printed = self.load(order[outputs.len()..].iter().map(|&at| &files[at]))?;
            let cut = |output: &str| output.split_once(END).map_or(format!("{output}{FAULT}"), |it| it.0.to_owned());
            outputs.extend(printed.split(NEXT).skip(1).map(cut));
        }
        let mut outputs: Vec<_> = order.into_iter().zip(outputs).collect();
        outputs.sort_unstable();
        Ok(outputs.into_iter().map(|(_, output)| output).collect())
    }

    /// What one process prints for some files, of which it begins at least one.
    fn load<'a>(&self, files: impl Iterator<Item = &'a String>) -> std::io::Result<String> {
        // A file that fails leaves its monitors behind, so those after it are left to another process.
        let (folder, mut driver) = (tempfile::tempdir()?, "(defvar *failed* nil)\n".to_owned());
        for (at, file) in files.enumerate() {
            let path = folder.path().join(format!("{at}.lisp"));
            std::fs::write(&path, file)?;
            // Loading an extra may print the compiler's notes, which belong to no model.
            for extra in file.lines().filter(|line| line.starts_with("(require-extra")) {
                driver += &format!("(clear-all) {extra}\n");
            }
            driver += &format!(
                "(unless *failed* (format t \"{NEXT}\") (finish-output)
                   (handler-case (load {path:?}) (error (fault) (setq *failed* t) (format t \"{FAULT} ~a\" fault)))
                   (format t \"{END}\"))\n"
            );
        }
        let [script, out, errors] = ["batch.lisp", "out", "errors"].map(|name| folder.path().join(name));
        std::fs::write(&script, driver)?;
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec {} \"$0\"", self.0)]).arg(script).stdin(Stdio::null());
        let mut process = shell.stdout(File::create(&out)?).stderr(File::create(&errors)?).spawn()?;
        let (mut size, mut since) = (0, Instant::now());
        while process.try_wait()?.is_none() {
            std::thread::sleep(Duration::from_millis(20));
            match out.metadata()?.len() {
                grown if grown > size && grown < MAX_BYTES => (size, since) = (grown, Instant::now()),
                _ if since.elapsed() > PATIENCE => process.kill()?,
                _ => {}
            }
        }
        let text = |path| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match text(out)? {
            printed if printed.contains(NEXT) => Ok(printed),
            _ => Err(std::io::Error::other(format!("`{}` loaded no file\n{}", self.0, text(errors)?))),
        }
    }
}

fn ours(file: &str) -> (String, Vec<String>) {
    let run = || {
        let mut session = Session::new();
        let fault = session.eval(file).err().map(|fault| format!("{FAULT} {fault:?}")).unwrap_or_default();
        let warnings = session.console.take_warnings().iter().map(|warning| warning.code.to_string()).collect();
        (session.console.take_text() + &fault, warnings)
    };
    std::panic::catch_unwind(run).unwrap_or_else(|_| (format!("{FAULT} mindfield panicked"), Vec::new()))
}
