//! Users' text stays text in the pages, tables and graphs that are made of a model.

use crate::support::mindfield;

const MARKUP: &str = "</script><i x=\"'\">";

/// What a command prints and then what it writes to `out`, given `model.lisp` and `data.csv`. It must exit with `code`.
fn made(model: &str, data: &str, arguments: &[&str], code: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.lisp"), model).unwrap();
    std::fs::write(folder.path().join("data.csv"), data).unwrap();
    let printed = mindfield().current_dir(&folder).args(arguments).assert().code(code).get_output().stdout.clone();
    String::from_utf8(std::fs::read(folder.path().join("out")).unwrap_or(printed)).unwrap()
}

#[test]
fn reports_show_markup_in_names_values_labels_and_faults_as_text() {
    let model =
        format!("(defvar *x* 0) (defun f () (when (eql *x* 2) (error \"~a\" '|{MARKUP}|)) '(:|{MARKUP}| (1 2)))");
    let cell = format!("\"of {}\"", MARKUP.replace('"', "\"\""));
    let data = format!("{cell},seconds\n{cell},1\nother,2\n");
    let values = format!("*x*=1,2,|{MARKUP}|");
    let sweep = ["sweep", "--vary", &values];
    let fit = "fit --vary *x*=0:1 --data data.csv --column seconds --in-order --runs 1 --generations 1";
    let fit = Vec::from_iter(fit.split(' '));
    for (command, code) in [(&sweep[..], 1), (&fit[..], 0)] {
        let page = made(&model, &data, &[command, &["model.lisp", "--eval", "(f)", "--report", "out"]].concat(), code);
        assert!(page.contains("&lt;/script&gt;&lt;i x=&quot;'&quot;&gt;"), "{page}");
        assert!(!page.contains("</script") && !page.contains("<i x"), "{page}");
    }
}

#[test]
fn a_name_is_no_formula_in_a_tidy_table() {
    let model = "(define-model |@m| (p |-2+3| ==> !stop!)) (run 1)";
    let rows = made(model, "", &["run", "model.lisp", "--firings", "out"], 0);
    assert_eq!(rows, "run,model,time,production\n1,'@m,0.05,'-2+3\n");
}

#[test]
fn quotes_and_backslashes_in_names_stay_inside_a_graphs_strings() {
    let graph = made(r#"(define-model |M"];\\| (p |R"];\\| ==>))"#, "", &["check", "model.lisp", "--graph"], 0);
    let unescaped = graph.replace("\\\\", "").replace("\\\"", "");
    let (outside, inside): (Vec<_>, Vec<_>) = unescaped.split('"').enumerate().partition(|(at, _)| at % 2 == 0);
    assert_eq!(inside.iter().filter(|(_, text)| text.contains("];")).count(), 2, "{graph}");
    assert!(outside.iter().all(|(_, text)| !text.contains("];")), "{graph}");
}
