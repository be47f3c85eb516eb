//! Extreme numbers in the parameters, commands and requests of the perceptual and motor modules: each is refused or
//! used, and none ends in a panic, a hang or a printed NaN. Nor does an extremely long name.

use mindfield_runtime::Session;

const NUMBERS: [&str; 6] = ["0", "-1", "1e-45", "3e38", "-1d308", "9223372036854775807"];
const MODULES: [&str; 8] = ["HISTORY", "DEVICE", "VISION", "MOTOR", "AUDIO", "SPEECH", "TEMPORAL", "BLENDING"];

const TASK: &str = r#"
    (require-extra "blending")
    (define-model busy
      (sgp :esc t :seed (1 0) :needs-mouse t :randomize-time t :cursor-noise t :incremental-mouse-moves t)
      (chunk-type task step)
      (add-dm (step 1) (step 5))
      (goal-focus (step find))
      (p find =goal> step find
         ==> =goal> step point +visual-location> kind text +temporal> ticks 0 +blending> - step nil
         +vocal> cmd speak string "hello")
      (p point =goal> step point =visual-location>
         ==> =goal> step type +visual> cmd move-attention screen-pos =visual-location
         +manual> cmd move-cursor loc =visual-location)
      (p type =goal> step type =aural-location> ?manual> state free
         ==> =goal> step done +manual> cmd press-key key "q" +aural> event =aural-location))
    (record-history "goal" "visual")
    (install-device (open-exp-window "Task" :visible nil))
    (add-text-to-exp-window nil "word" :x 50 :y 60)
    (defun ask (buffer &rest slots) (schedule-module-request buffer (define-chunk-spec-fct slots) 0))
    (defun place (n) (first (define-chunks-fct `((screen-x ,n screen-y ,n distance ,n width ,n height ,n)))))"#;

/// Forms in which `n` is the number.
const USES: &[&str] = &[
    r#"(add-button-to-exp-window nil :text "b" :x n :y n :width n :height n)"#,
    r#"(add-text-to-exp-window nil "a b" :font-size n)"#,
    "(add-line-to-exp-window nil (list n n) '(0 0))",
    "(add-visicon-features `(kind text screen-x 1 screen-y 1 distance ,n width ,n height 2))",
    "(attend-visual-coordinates n n n)",
    "(set-hand-location-fct 'left (list n n))",
    "(set-cursor-position-fct n n)",
    "(new-other-sound 1 n n n n)",
    r#"(register-articulation-time "hello" n)"#,
    "(ask 'manual 'cmd 'peck 'hand 'left 'finger 'index 'r n 'theta n)",
    "(ask 'manual 'cmd 'move-cursor 'loc (place n))",
    "(ask 'visual 'cmd 'move-attention 'screen-pos (place n))",
    "(ask 'visual-location :nearest (place n))",
    "(ask 'temporal 'ticks n)",
    "(add-dm-fct `((step ,n)))",
    "(run 0.1) (module-demand-proportion :start n :step n)",
];

/// What is printed by a short run after a form.
fn printed_after(task: &Session, form: &str) -> String {
    let mut session = task.clone();
    // An error is one way to refuse a value.
    let _ = session.eval(&format!("{form} (new-digit-sound 3) (run 1.5) (print-visicon) (predict-bold-response)"));
    session.console.take_text()
}

#[test]
fn extreme_numbers_are_refused_or_used() {
    let mut task = Session::new();
    task.eval(TASK).unwrap();
    assert!(printed_after(&task, "").contains("PRODUCTION-FIRED TYPE"));
    let parameters = task.registry().parameters.iter().filter(|(_, entry)| {
        MODULES.contains(&&*task.symbols.name(entry.module)) && entry.declared.check.describe().contains("number")
    });
    let settings: Vec<_> = parameters.map(|(&name, _)| format!("(sgp-fct (list {} n))", task.shown(name))).collect();
    assert!(settings.len() > 40, "{settings:?}");
    for form in settings.iter().map(String::as_str).chain(USES.iter().copied()) {
        for number in NUMBERS {
            let printed = printed_after(&task, &format!("(let ((n {number})) {form})")).to_lowercase();
            let is_sound = !printed.split(|it: char| !it.is_alphabetic()).any(|word| ["nan", "inf"].contains(&word));
            assert!(is_sound, "{form} with {number}:\n{printed}");
        }
    }
}

#[test]
fn tables_print_a_name_of_any_length() {
    let (mut session, long) = (Session::new(), "X".repeat(70_000));
    let models = format!(
        "(define-model {long})
         (define-model m (sgp :esc t :act t) (chunk-type fact n) (add-dm ({long} n 1))
           (p recall ?retrieval> buffer empty state free ==> +retrieval> n 1))"
    );
    session.eval(&models).unwrap();
    let feature = format!("(add-visicon-features '(screen-x 1 screen-y 1 value {long})) (run 0.01) (print-visicon)");
    for form in ["(run 2)", "(print-dm-finsts)", &feature] {
        session.console.take_text();
        session.eval(&format!("(with-model m {form})")).unwrap();
        assert!(session.console.take_text().contains(&long));
    }
}
