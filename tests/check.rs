//! `mindfield check`. What it prints in full is in the transcripts of `tests/check`.

mod mistakes;

use std::fs;

use mindfield::check::check;
use mindfield_grammar::{Severity, Source};
use mindfield_language::session_for;
use mindfield_runtime::Symbol;

use crate::support::{mindfield, stdout_of};

const COMMUTER: &str = include_str!("../docs/examples/commuter.lisp");

/// The walk-through's model without its mistakes.
fn sound_model() -> String {
    let recovery = "(p lost =goal> step recall ?retrieval> buffer failure ==> =goal> step done) (p ask";
    COMMUTER
        .replace("step aks", "step ask")
        .replace("paid =total)", "paid =total =retrieval>)")
        .replace("(p ask", recovery)
}

fn saved(text: &str) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.lisp");
    fs::write(&path, text).unwrap();
    (folder, path.display().to_string())
}

fn codes(text: &str) -> Vec<&'static str> {
    mindfield_language::check(&Source::new("model.lisp", text), &[])
        .findings
        .iter()
        .map(|finding| finding.code)
        .collect()
}

#[test]
fn five_common_mistakes_are_each_named_with_their_line_in_fifteen_lines() {
    assert_eq!(codes(&sound_model()), [""; 0]);
    for (right, wrong, status, line, cause) in [
        ("+retrieval> from =here)", "+retrieval> from =here", 1, 15, "`(p ask ...` lacks a closing parenthesis"),
        ("+retrieval> from", "+retrieval> form", 0, 19, "did you mean `from`?"),
        ("at =there)", "at =their)", 1, 32, "uses `=their`, which nothing binds"),
        ("=goal> step ride\n", "=goal> step rdie\n", 0, 29, "did you mean `ride`?"),
        (" =retrieval>)", ")", 0, 30, "has harvested it"),
    ] {
        let (_folder, path) = saved(&sound_model().replace(right, wrong));
        let output = mindfield().args(["check", &path]).assert().code(status).get_output().clone();
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(
            text.contains(&format!("model.lisp:{line}:")) && text.contains(cause) && text.lines().count() <= 15,
            "{text}"
        );
    }
}

#[test]
fn a_check_runs_nothing_and_writes_nothing() {
    let script = r#"
        (with-open-file (out "data.txt" :direction :output) (print 1 out))
        (delete-file "model.lisp")
        (defparameter *results* (loop (run 10) (error "it ran")))
        (print *results*)
        (loop)
        (p late =gaol> ==>)"#;
    let (folder, path) = saved(&(sound_model() + script));
    assert_eq!(check(&path).findings.iter().map(|it| it.code).collect::<Vec<_>>(), ["buffer::unknown"]);
    assert_eq!(
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(),
        ["model.lisp"]
    );
}

#[test]
fn a_check_of_a_scenario_writes_and_deletes_nothing() {
    let (folder, _) = saved(
        r#"(delete-file "notes.txt")
           (with-open-file (out "made.txt" :direction :output) (print 1 out))
           (rename-file "sent.toml" "moved.toml")
           (define-model m)"#,
    );
    let scenario =
        "version = 1\n[map]\nsize = [10, 10]\n[agents.a]\nrules = 'model.lisp'\nat = [5, 5]\n[end]\ntime = 1";
    fs::write(folder.path().join("sent.toml"), scenario).unwrap();
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    mindfield().current_dir(&folder).args(["check", "sent.toml"]).assert().stdout("sent.toml: nothing found\n");
    let mut left: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["model.lisp", "notes.txt", "sent.toml"]);
}

#[test]
fn supplied_text_stands_in_for_the_disk() {
    let (folder, path) = saved("(define-model m)");
    let unsaved = [Source::new(&path, "(define-model m (p wait =gaol> ==>))")];
    let scenario = "version = 1\n[map]\nsize = [9, 9]\n[agents.a]\nrules = 'model.lisp'\nat = [5, 5]";
    for (name, text) in [("task.lisp", r#"(load "model.lisp")"#), ("room.toml", scenario)] {
        let source = Source::new(&folder.path().join(name).display().to_string(), text);
        let codes = |others| -> Vec<_> {
            mindfield_language::check(&source, others).findings.iter().map(|it| it.code).collect()
        };
        assert_eq!([codes(&[]), codes(&unsaved)], [vec![], vec!["buffer::unknown"]], "{name}");
    }
}

#[test]
fn a_file_is_an_agents_only_if_its_productions_need_a_body() {
    let walker = "(define-model m (p walk ==> +body> isa stop))";
    let module = [Source::new("module.lisp", "(define-module limbs (body) nil :query identity)")];
    for (text, is_embodied) in [
        (walker.to_owned(), true),
        (format!("; (define-module is not used\n(print \"a;b\") {walker}"), true),
        (format!("(defun helpers () (load \"other.lisp\")) {walker}"), true),
        ("(define-model m (p-fct '(walk ?BODY> - state busy ==>)))".to_owned(), true),
        ("(define-model m (p rest \"no +body> here\" ==> !output! (\"or =body> here\")))".to_owned(), false),
        (format!("#| {walker} |# (define-model m) (print '(=body> x))"), false),
        (format!("{} {walker}", module[0].text()), false),
        (format!("(load \"module.lisp\") {walker}"), false),
    ] {
        let session = session_for(&Source::new("model.lisp", &text), &module);
        assert_eq!(session.find_buffer(Symbol::of("BODY")).is_some(), is_embodied, "{text}");
    }
}

#[test]
fn comments_and_strings_are_not_taken_for_code() {
    assert_eq!(codes("; For (define-model ...) to (load).\n  (p\nrest ?goal> state free ==>)"), [""; 0]);
    let hooked = r#"(define-model m (sgp :cycle-hook "say \"hi\""))"#;
    let report = mindfield_language::check(&Source::new("m.lisp", &format!("; add-act-r-command\n{hooked}")), &[]);
    assert_eq!(report.findings[0].message, r#"this needs the command "say "hi"", which the file does not add"#);
    assert_eq!(codes(&format!(r#"(add-act-r-command "say" 'print) {hooked}"#)), ["parameter::value"]);
}

#[test]
fn what_a_task_supplies_is_no_mistake() {
    assert_eq!(codes(&sound_model().replace(":esc t", ":esc t :sim-hook \"fare-sims\"")), ["check::needs_task"]);
    let waiting = sound_model().replace("(p arrive", "(p hurry =goal> step late ==> =goal> step ask) (p arrive");
    assert_eq!(codes(&waiting), ["lint::value_never_set"]);
    assert_eq!(codes(&(waiting.clone() + "(defun delay () (mod-focus step late))")), [""; 0]);
    assert_eq!(codes(&(waiting + "(declare-buffer-usage goal trip step)")), [""; 0]);
}

#[test]
fn run_gives_style_hints_once_unless_they_are_turned_off() {
    let hints = |preamble: &str| {
        let model = format!(
            "(define-model m (chunk-type g a b c) {preamble} (goal-focus (a 1)) (p x =goal> b 1 ==> =goal> c 1))"
        );
        let mut session = mindfield_runtime::Session::new();
        session.eval(&format!("{model} (reset) (reset)")).unwrap();
        session.console.take_warnings().iter().map(|hint| hint.code).collect::<Vec<_>>()
    };
    assert_eq!(hints(""), ["lint::never_set", "lint::never_tested"]);
    assert_eq!(hints("(declare-buffer-usage goal g b)"), ["lint::never_tested"]);
    assert_eq!(hints("(declare-buffer-usage goal g :all)"), [""; 0]);
    assert_eq!(hints("(sgp :style-warnings nil)"), [""; 0]);
}

#[test]
fn a_scenario_is_checked_with_its_rule_files() {
    let (folder, _) = saved("(define-model m (p walk ?body> state free ==> +body> isa move to =nowhere))");
    let scenario = folder.path().join("s.toml");
    let text = "version = 1\n[map]\ngrid = \"\"\"\n####\n#S.#\n####\n\"\"\"\n[agents.a]\nrules = \"model.lisp\"\nat = \"S\"\n\
        [conditions.sound]\n[conditions.faulty]\nagents.a.cuont = 2\n";
    fs::write(&scenario, text).unwrap();
    let report = check(scenario.to_str().unwrap());
    let lines: Vec<_> = report.findings.iter().map(|finding| finding.one_line()).collect();
    assert!(
        report.count(Severity::Error) == 2 && lines[0].contains("=nowhere") && lines[1].contains("`count`"),
        "{lines:#?}"
    );
}

#[test]
fn json_gives_each_finding_with_its_span() {
    let report: serde_json::Value =
        serde_json::from_str(&stdout_of(&["check", "docs/examples/commuter.lisp", "--json"])).unwrap();
    let harvested =
        report["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "lint::harvested").unwrap();
    assert_eq!((&harvested["severity"], &harvested["line"]), (&"hint".into(), &30.into()));
    assert_eq!((&harvested["spans"][0]["column"], &harvested["spans"][0]["end_column"]), (&6.into(), &17.into()));
}

#[test]
fn a_form_that_is_never_closed_hides_no_fault_above_it_or_below() {
    let text = "(define-model m\n  (chunk-type t1 a)\n  (p r =goal> a 1 ==> =goal> a =oops)\n  (p s =goal> a 2 ==>\n\n  \
                (p u =gaol> ==>))\n(defun f (x)";
    assert_eq!(codes(text), ["rule::unbound_variable", "read::unclosed", "buffer::unknown", "read::unclosed"]);
}

#[test]
fn a_request_that_its_module_would_refuse_is_found_whatever_its_variables_hold() {
    let found = |action: &str| {
        let text = format!("(define-model m (chunk-type g k) (goal-focus (k 1)) (p a =goal> k =k ==> {action}))");
        let findings = mindfield_language::check(&Source::new("model.lisp", &text), &[]).findings;
        findings
            .into_iter()
            .filter(|it| it.code == "lint::refused_request")
            .filter_map(|it| it.help.clone())
            .collect::<String>()
    };
    assert_eq!(found("+manual> cmd presskey key =k"), "did you mean `press-key`?");
    assert!(found("+visual> cmd move-atention screen-pos =k").contains("move-attention"));
    assert!(found("+manual> cmd punch hand left").contains("`finger`"));
    for sound in [
        "+manual> cmd press-key key =k",
        "+manual> isa press-key key =k",
        "+manual> cmd =k",
        "+visual> cmd move-attention screen-pos =k",
        "+vocal> cmd speak string =k",
    ] {
        assert_eq!(found(sound), "", "{sound}");
    }
}

#[test]
fn a_name_is_told_from_a_string() {
    let model =
        |rest: &str| format!("(define-model m (chunk-type g w) (add-dm (f w \"go\")) (goal-focus (w 1)) {rest})");
    for rest in ["(p a =visual> value choose ==>)", "(p a =goal> ==> +retrieval> w go)"] {
        assert!(codes(&model(rest)).contains(&"lint::name_or_string"), "{rest}");
    }
    for rest in [
        "(p a =visual> value \"choose\" ==>)",
        "(p a =visual> value dot ==>) (add-visicon-features '(value dot screen-x 1 screen-y 1))",
    ] {
        assert!(!codes(&model(rest)).contains(&"lint::name_or_string"), "{rest}");
    }
}

#[test]
fn a_misspelt_function_is_named_and_one_from_another_file_is_not() {
    let is_named = |code: &str| codes(&format!("(define-model m) {code}")).contains(&"lint::unknown_function");
    assert!(is_named("(p a ==> !eval! (print (mptime)))") && is_named("(defun trial () (runn 1))"));
    assert!(is_named("(defun score (x) x) (defun all () (mapcar #'socre nil))"));
    assert!(!is_named("(p a ==> !eval! (place-bet 1))") && !is_named("(defun a () (later)) (defun later ())"));
}
