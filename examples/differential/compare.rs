//! Running model files through both runtimes.

use std::process::{Command, Stdio};

use mindfield::agreement::first_difference;
use mindfield_runtime::Session;

/// What stands around each model's output in a batch, and what says that ACT-R gave up.
const NEXT: &str = "<<next model>>";
const END: &str = "<<end>>";
const FAULT: &str = "<<fault>>";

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
        let folder = tempfile::tempdir()?;
        // An extra stays loaded for good, so the files that load one go last.
        let mut order: Vec<_> = (0..files.len()).collect();
        order.sort_by_key(|&at| files[at].contains("require-extra"));
        let mut driver = String::new();
        for &at in &order {
            let path = folder.path().join(format!("{at}.lisp"));
            std::fs::write(&path, &files[at])?;
            // Loading an extra may print the compiler's notes, which belong to no model.
            for extra in files[at].lines().filter(|line| line.starts_with("(require-extra")) {
                driver += &format!("(clear-all) {extra}\n");
            }
            driver += &format!(
                "(format t \"{NEXT}\") (handler-case (load {path:?}) (error (fault) (format t \"{FAULT} ~a\" fault))) \
                 (format t \"{END}\")\n"
            );
        }
        let path = folder.path().join("batch.lisp");
        std::fs::write(&path, driver)?;
        let mut shell = Command::new("sh");
        let run = shell.args(["-c", &format!("{} \"$0\"", self.0)]).arg(&path).stdin(Stdio::null()).output()?;
        let printed = String::from_utf8_lossy(&run.stdout);
        let mut outputs: Vec<_> = order.into_iter().zip(printed.split(NEXT).skip(1)).collect();
        if outputs.len() < files.len() {
            let (done, errors) = (outputs.len(), String::from_utf8_lossy(&run.stderr));
            return Err(std::io::Error::other(format!("`{}` began {done} of {} files\n{errors}", self.0, files.len())));
        }
        outputs.sort_unstable();
        Ok(outputs.into_iter().map(|(_, output)| output.split(END).next().unwrap_or(output).to_owned()).collect())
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
