//! Declarative memory and blending: what ACT-R's own output cannot check.

use mindfield_runtime::declarative::{RetrievalOutcome, Verdict};
use mindfield_runtime::{Diagnostic, Session, Symbol};

fn load(text: &str) -> Session {
    let mut session = Session::cognitive();
    session.eval(text).map_err(Diagnostic::from).expect("the model loads");
    session
}

fn answer(session: &mut Session, form: &str) -> String {
    let value = session.eval(form).map_err(Diagnostic::from).expect("the form evaluates");
    session.prin1(value)
}

/// What a form prints.
fn printed(session: &mut Session, form: &str) -> String {
    session.console.take_text();
    answer(session, form);
    session.console.take_text()
}

/// A model that keeps retrieving among 90 cases, changes some, and stores them.
fn judge(settings: &str) -> Session {
    load(&format!(
        "(defun level (number) (nth (mod number 4) '(l0 l1 l2 l3)))
         (define-model judge
           (sgp :v nil :seed (8 0) :esc t :rt -20 :lf 0.1 {settings})
           (chunk-type case size tone note) (chunk-type task size step)
           (define-chunks l0 l1 l2 l3)
           (set-similarities (l0 l1 -0.1) (l1 l2 -0.3) (l2 l3 -0.2))
           (dotimes (number 90)
             (add-dm-fct (list (list 'size (level number) 'tone (level (floor number 4)) 'note number))))
           (set-all-base-levels 3 -50)
           (goal-focus (size l1 step 0))
           (p ask =goal> size =size step =step ?retrieval> state free buffer empty
              !bind! =next (+ =step 1) !bind! =other (level =step)
            ==> =goal> size =other step =next +retrieval> size =size - tone l2)
           (p keep =retrieval> < note 60 ==>)
           (p revise =goal> step =step =retrieval> >= note 60 ==> =retrieval> note =step -retrieval>))"
    ))
}

#[test]
fn bounds_change_neither_the_winner_nor_any_loser() {
    const STATE: &str =
        "(no-output (list (sgp :seed) (sdp :last-retrieval-activation :last-retrieval-time :references)))";
    for settings in [
        ":bll 0.5 :ol nil :mp 2 :ans 0.3",
        ":bll 0.35 :ol 2 :mp 1 :ans 0.1 :pas 0.2",
        ":bll 0.6 :mas 5 :ga 1 :ans 0.5",
        ":mp 1 :er t",
    ] {
        // Saving the trace makes every candidate's arithmetic exact.
        let (mut bounded, mut exact) = (judge(settings), judge(&format!("{settings} :sact low")));
        for form in ["(run 3)", "(sgp :blc 0.5 :ans 0.2)", STATE, "(run 2)", "(set-all-base-levels 2 -9)", "(run 1)"] {
            assert_eq!(answer(&mut bounded, form), answer(&mut exact, form), "{form} with {settings}");
            assert_eq!(bounded.last_retrieval(), exact.last_retrieval(), "{form} with {settings}");
        }
        assert_eq!(answer(&mut bounded, STATE), answer(&mut exact, STATE), "{settings}");
        assert!(bounded.last_retrieval().is_some_and(|last| last.candidates.len() > 10));
    }
}

#[test]
fn a_clone_learns_apart_from_its_original_and_explaining_changes_nothing() {
    const STATE: &str = "(no-output (list (sgp :seed) (sdp :name :references)))";
    let mut original = judge(":bll 0.5 :ol nil :mp 2 :ans 0.3 :mas 5 :ga 1");
    answer(&mut original, "(run 1)");
    let (mut clone, before) = (original.clone(), answer(&mut original, STATE));
    answer(&mut clone, "(whynot-dm) (simulate-retrieval-request size l0) (run 3)");
    assert_eq!(answer(&mut original, STATE), before);
    answer(&mut original, "(run 3)");
    assert_eq!(answer(&mut original, STATE), answer(&mut clone, STATE));
    assert_ne!(answer(&mut original, STATE), before);
}

#[test]
fn the_index_finds_what_a_scan_finds() {
    for size in [40, 64, 65, 400] {
        let mut session = load(&format!(
            "(define-model filer (sgp :v nil :cmdt nil) (chunk-type item a b c)
               (dotimes (n {size})
                 (add-dm-fct (list (list 'a (mod n 7) 'b (if (evenp n) \"Even\" (/ n 2.0)) 'c (and (> (mod n 3) 0) n))))))"
        ));
        for tests in
            ["a 3", "a 2.0 b \"EVEN\"", "b 3/2", "a 1 c nil", "a 5 - b \"even\" > c 10", "- c nil - a 0", "a 9"]
        {
            let list = session.eval(&format!("'({tests})")).expect("the tests are read");
            let spec = session.parse_spec(list, false).expect("the tests are sound");
            let mut scanned = session.memory();
            scanned.retain(|&chunk| session.matches(&session.chunk(chunk).slots, &spec));
            let names = session.eval(&format!("(sdm {tests})")).expect("the search runs");
            let mut found: Vec<_> = session.lisp.items(names).filter_map(|name| session.chunk_named(name)).collect();
            scanned.sort();
            found.sort();
            assert_eq!(found, scanned, "{tests} among {size}");
            assert_eq!(found.is_empty(), tests == "a 9");
        }
    }
}

#[test]
fn a_stored_name_that_merges_later_is_found_under_its_true_name() {
    let mut session = load(
        "(define-model filer (sgp :v nil :cmdt nil :esc t :mas 3) (chunk-type item a link)
           (dotimes (n 100) (add-dm-fct (list (list 'a n))))
           (add-dm (kept a 500)) (define-chunks (twin a 500)) (add-dm (holder a 1 link twin))
           (merge-dm-chunks twin))",
    );
    assert_eq!(answer(&mut session, "(list (sdm link kept) (sdm a 1 link twin))"), "((HOLDER) (HOLDER))");
    assert_eq!(answer(&mut session, "(= (sji kept holder) (- 3 (log 2)))"), "T");
}

const CAPITALS: &str = "
    (define-model quiz
      (sgp :seed (1 0) :esc t :mas 2 :ga 1 :mp 2 :rt -1 :ans 0.1 :trace-detail low :sact t)
      (chunk-type capital country city size)
      (define-chunks peru chile fiji)
      (add-dm (lima country peru size 9) (cusco country peru size 1) (santiago country chile size 6)
              (suva country fiji size 2) (atlantis size 5))
      (set-base-levels (lima 0.5))
      (set-similarities (peru chile -0.2))
      (goal-focus (country peru))
      (p ask =goal> country =country ?retrieval> state free buffer empty ==> +retrieval> country =country > size 1))";

#[test]
fn each_chunk_has_its_verdict_and_the_result_is_an_event() {
    let mut session = load(CAPITALS);
    let mut results = Vec::new();
    let observe = |_: &Session, event: &mindfield_runtime::event::Event| {
        results.extend(event.retrieved());
        true
    };
    session.run_observed(1000, observe).expect("the model runs");
    answer(&mut session, "(add-dm (late country peru size 3))");
    let (last, lima) = (session.last_retrieval().expect("there was a request"), Symbol::of("LIMA"));
    let best = last.candidates[0].activation.expect("activations count");
    assert_eq!((last.outcome, best.base_level, best.mismatch), (RetrievalOutcome::Retrieved(lima), 0.5, 0.0));
    assert_eq!(
        results.iter().map(|it| (it.chunk, it.activation)).collect::<Vec<_>>(),
        [(Some(lima), Some(best.total()))]
    );
    let verdict = |name| session.retrieval_verdict(session.chunk_named(Symbol::of(name))?);
    assert_eq!(verdict("SANTIAGO"), Some(Verdict::Outscored(lima)));
    assert!(matches!(verdict("SUVA"), Some(Verdict::BelowThreshold(_, -1.0))));
    assert!(matches!(verdict("CUSCO"), Some(Verdict::Failed(test, _)) if test.slot == Symbol::of("SIZE")));
    assert_eq!([verdict("LATE"), verdict("PERU")], [Some(Verdict::AddedLater), Some(Verdict::NotInMemory)]);
}

#[test]
fn retrievals_are_explained_in_words() {
    let mut session = load(CAPITALS);
    let forms = [
        "(sgp :act t) (run 1)",
        "(whynot-dm)",
        "(prin1 (saved-activation-history))",
        "(prin1 (multiple-value-list (print-chunk-activation-trace santiago (* 5 10))))",
        "(sgp :sact low) (print-activation-trace 0.05 nil)",
        "(prin1 (simulate-retrieval-request size 7 :mp-value nil))",
        "(prin1 (list (chunk-activation 'lima) (chunk-retrieval-time 'lima) (chunk-in-dm 'peru)))",
    ];
    insta::assert_snapshot!(forms.map(|form| format!("> {form}\n{}", printed(&mut session, form))).join("\n"));
}

#[test]
fn blends_are_explained_in_words() {
    let mut session = load(
        "(require-extra \"blending\")
         (define-model mixer
           (sgp :esc t :tmp 1 :bll 0.5 :ol nil :blt t :sblt t :trace-detail low)
           (chunk-type trip route minutes mood)
           (add-dm (a route 1 minutes 10 mood \"calm\") (b route 1 minutes 20 mood \"tense\"))
           (set-base-levels (a 3 -10) (b 1 -10))
           (p ask ?blending> state free buffer empty ==> +blending> route 1))",
    );
    let trace = printed(&mut session, "(run 5)");
    let saved = printed(&mut session, "(print-blending-trace 0.05)");
    assert!(!saved.is_empty() && trace.contains(&saved));
    insta::assert_snapshot!(trace);
}

#[test]
fn hooks_may_collect_garbage_and_empty_memory() {
    let mut session = load(
        "(defun alike (wanted found) (list wanted found) (if (equal wanted found) 0 -1))
         (defun forget (chunks) (clear-dm) (list (first chunks) 0.1))
         (define-model careless
           (sgp :v nil :esc t :mp 1 :sim-hook alike :retrieval-set-hook forget)
           (chunk-type item path)
           (dotimes (n 12) (add-dm-fct (list (list 'path (list n 'end)))))
           (p ask ?retrieval> state free buffer empty !bind! =path (list 7 'end) ==> +retrieval> path =path))",
    );
    session.lisp.collect_constantly();
    answer(&mut session, "(run 1) (whynot-dm)");
    assert_eq!(answer(&mut session, "(list (dm) (buffer-slot-value 'retrieval 'path))"), "(NIL (7 END))");
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("(require-extra \"emma\")", "extra::unsupported"),
        ("(require-extra \"blendng\")", "extra::unknown"),
        ("(require-extra \"blending\")", "module::late"),
        ("(set-base-levels (peru 1))", "memory::absent"),
        ("(sdp lima :activaton)", "memory::parameter"),
        ("(sdp lima :activation 3)", "memory::parameter"),
        ("(simulate-retrieval-request :recently-retrieved 3)", "memory::request"),
        ("(print-activation-trace 7)", "memory::no_trace"),
        ("(sgp :bll 0.5 :ol nil) (set-base-levels (lima 1e9))", "command::argument"),
        ("(sgp :bll 1.5) (run 1)", "memory::base_level"),
        ("(sgp :mp 3e38 :md -3e38) (run 1)", "memory::activation"),
        ("(defun wipe (chunk) (clear-all) chunk) (sgp :bl-hook wipe) (sdp lima)", "model::busy"),
    ];
    let model = load(CAPITALS);
    for (form, code) in cases {
        let mut session = model.clone();
        let error = session.eval(form).err().map(Diagnostic::from);
        let fault = error.or_else(|| session.console.take_warnings().pop());
        assert_eq!(fault.map(|fault| fault.code), Some(code), "{form}");
    }
}
