//! What a trace cannot show: that vision stays small, survives cloning, and explains what it refuses.

use crate::lisp::Session;

const READER: &str = r#"
    (define-model reader
      (sgp :v nil :seed (1 0))
      (p look =visual-location> ?visual> state free ==> +visual> cmd move-attention screen-pos =visual-location)
      (p next =visual> ?visual> state free ==> +visual-location> :attended nil))
    (install-device (open-exp-window "Page" :visible nil))
    (defun screens (count)
      (dotimes (screen count)
        (clear-exp-window)
        (add-text-to-exp-window nil (if (evenp screen) "one two three" "four five"))
        (run-full-time 1)))"#;

fn reader() -> Session {
    let mut session = Session::new();
    session.eval(READER).unwrap();
    session
}

fn visicon(session: &mut Session) -> String {
    let table = session.eval("(printed-visicon)").unwrap();
    session.princ(table)
}

#[test]
fn a_long_experiment_keeps_no_more_chunks_than_a_short_one() {
    let mut session = reader();
    session.eval("(screens 200)").unwrap();
    let kept = session.mind.chunks.ids().count();
    session.eval("(screens 600)").unwrap();
    assert!(session.mind.chunks.ids().count() <= kept + 2, "{kept} became {}", session.mind.chunks.ids().count());
}

#[test]
fn a_clone_has_a_window_of_its_own_and_the_same_future() {
    let mut original = reader();
    original.eval("(screens 3)").unwrap();
    let (mut clone, before) = (original.clone(), visicon(&mut original));
    clone.eval("(screens 2)").unwrap();
    assert_eq!(visicon(&mut original), before);
    original.eval("(screens 2)").unwrap();
    assert!(visicon(&mut clone).contains("five"));
    assert_eq!(visicon(&mut original), visicon(&mut clone));
    assert_eq!(original.mind.random.position(), clone.mind.random.position());
}

#[test]
fn faulty_calls_change_nothing_and_give_nil() {
    let mut session = reader();
    session.eval("(screens 1)").unwrap();
    let before = visicon(&mut session).lines().count();
    for call in [
        "(first (add-visicon-features '(screen-x 1)))",
        "(first (add-visicon-features '(screen-x 1 screen-y (1 2 3))))",
        "(first (add-visicon-features 7))",
        "(first (modify-visicon-features nil))",
        "(first (delete-visicon-features 'visicon-id99))",
        "(add-text-to-exp-window nil 'word)",
        "(add-text-to-exp-window nil \"word\" :x 1e30)",
        "(add-text-to-exp-window nil \"word\" :font-size -1)",
        "(add-button-to-exp-window nil :width -5)",
        "(open-exp-window \"Page\" :height -5)",
        "(first (add-visicon-features '(screen-x 1 screen-y 1 width 1d300)))",
        "(chunk-to-visual-position (first (define-chunks (screen-x 1d300 screen-y 1 distance 1))))",
        "(add-text-to-exp-window \"Pgae\" \"word\")",
        "(add-line-to-exp-window nil '(1) '(2 3))",
        "(modify-text-for-exp-window '(\"Page\" \"TEXT-VDI-0\") :x 5)",
        "(remove-items-from-exp-window nil '(\"Page\" \"TEXT-VDI-1\"))",
        "(install-device '(\"vision\" \"exp-window\" \"Other\"))",
        "(install-device 'screen)",
    ] {
        assert!(session.eval(call).unwrap().is_nil(), "{call}");
    }
    session.eval("(run-full-time 0.1)").unwrap();
    assert_eq!(visicon(&mut session).lines().count(), before);
}
