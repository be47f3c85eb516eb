//! The tidy tables of `mindfield run`.

use crate::support::mindfield;

const MODEL: &str = r#"
(define-model m
  (sgp :v nil :esc t :lf 1 :rt 0)
  (chunk-type fact key) (chunk-type task step)
  (add-dm (strong key "=") (weak key "b"))
  (set-base-levels (strong 1) (weak -1))
  (p ask =goal> step 1 ==> =goal> step 2 +retrieval> - key "b")
  (p press =goal> step 2 =retrieval> key =key ==> =goal> step 3 +retrieval> key "b" +manual> cmd press-key key =key)
  (goal-focus (step 1)))
(dotimes (i 2) (reset) (install-device '("motor" "keyboard")) (run 10))"#;

#[test]
fn firings_retrievals_and_responses_have_a_row_each_and_runs_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.lisp"), MODEL).unwrap();
    let arguments = "run model.lisp --firings f.csv --retrievals r.csv --responses k.csv".split(' ');
    mindfield().current_dir(folder.path()).args(arguments).assert().success();
    let tables = ["f.csv", "r.csv", "k.csv"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    insta::assert_snapshot!(tables.join("\n"));
}

#[test]
fn a_blend_is_a_row_of_the_retrievals() {
    let folder = tempfile::tempdir().unwrap();
    let (model, table) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/debugger/blender.lisp"), folder.path().join("r.csv"));
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("mindfield");
    command.args(["run", model, "--eval", "(task)", "--retrievals"]).arg(&table).assert().success();
    let text = std::fs::read_to_string(table).unwrap();
    let [headings, row] = [0, 1].map(|line| text.lines().nth(line).unwrap().split(',').collect::<Vec<_>>());
    let cell = |name| row[headings.iter().position(|it| *it == name).unwrap()];
    assert_eq!(["buffer", "request", "candidates", "noise"].map(cell), ["blending", "shop north", "2", ""]);
    let (e, price) = (std::f64::consts::E, cell("chunk").strip_prefix("shop north price ").unwrap());
    assert!((price.parse::<f64>().unwrap() - (2.0 * e + 6.0) / (e + 1.0)).abs() < 1e-5);
    assert!((cell("activation").parse::<f64>().unwrap() - (e + 1.0).ln()).abs() < 1e-5);
}
