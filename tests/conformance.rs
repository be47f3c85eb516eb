//! Each model under `conformance/` must print what ACT-R 7.27.7 printed for it, which is in the `.out` beside it.

use std::path::{Path, PathBuf};

use mindfield::agreement::first_difference;
use rayon::prelude::*;

use crate::support::mindfield;

fn judge(model: &Path) -> Option<String> {
    let run = mindfield().arg("run").arg(model).args(["--timeout", "60"]).output().expect("the command starts");
    let read = |path: &Path| std::fs::read_to_string(path).expect("each case has its model and its output");
    let fault = match run.status.success() {
        true => {
            first_difference(&read(&model.with_extension("out")), &String::from_utf8_lossy(&run.stdout), &read(model))
        }
        false => Some(String::from_utf8_lossy(&run.stderr).into_owned()),
    };
    fault.map(|fault| format!("{}: {fault}", model.display()))
}

#[test]
fn every_case_prints_what_act_r_printed() {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance"));
    let files = folders.flat_map(|folder| entries(&folder).collect::<Vec<_>>());
    // A file without an output is loaded by a case.
    let is_case =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "lisp") && path.with_extension("out").exists();
    let models: Vec<_> = files.filter(is_case).collect();
    assert!(models.len() >= 170, "cases are missing");
    let faults: Vec<_> = models.par_iter().filter_map(|model| judge(model)).collect();
    assert!(faults.is_empty(), "{} of {} cases differ:\n{}", faults.len(), models.len(), faults.join("\n"));
}
