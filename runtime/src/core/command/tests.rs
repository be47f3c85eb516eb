//! Every command and parameter meets awkward values in a running model, and may refuse them but must not panic.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mindfield_grammar::Diagnostic;

use crate::core::Host;
use crate::lisp::{Command, Session, Value};

/// A model that keeps every module busy.
const MODEL: &str = r#"
(require-extra "blending")
(defun huge (&rest ignored) 3e38)
(define-model m
  (sgp :seed (1 0) :esc t :bll 0.5 :mas 2 :mp 1 :ul t :epl t :sact t :ans 0.3 :rt -5 :lf 0.05)
  (chunk-type pair a b)
  (add-dm (c a 1 b d) (d a 2))
  (p r =goal> a =x ==> =goal> a nil b 1 +retrieval> a =x +manual> cmd press-key key "a" +visual-location> :attended nil
     +temporal> ticks 0 +aural-location>)
  (p look =goal> b 1 =visual-location> ==> =goal> b 2 +visual> cmd move-attention screen-pos =visual-location
     +blending> b d +imaginal> a 1 +vocal> cmd speak string "hi")
  (p point =goal> b 2 =visual> ?manual> state free ==> =goal> a 1 b nil +manual> cmd move-cursor object =visual)
  (spp look :reward 1)
  (goal-focus c))
(install-device (open-exp-window "w"))
(start-hand-at-mouse)
(defvar *item* (add-text-to-exp-window "w" "t"))
(record-history "buffer-trace" "goal")
(new-tone-sound 100 0.1)
(run 0.01)"#;

const NUMBERS: &str =
    "`(0 -1 2147483648 9223372036854775807 -9223372036854775808 ,(expt 2 70) 1/3 1e-38 3e38 -3e38 1d300)";
const OTHERS: &str = r#"(flet ((ring (&rest items) (nconc items items)))
  `(nil t a c goal :max huge "" "é" #\a #c(1 2) #(1 2) (1 2) (a . b) ((c 3e38)) (c d 3e38) (3e38 -3e38) ,#'list
    (screen-x 3e38 screen-y 1d300) ,(ring 1) ,(ring 'a 1) ,(let ((knot (list 1 2))) (setf (car knot) knot))))"#;
/// A fitting value for each name of an argument, so that an awkward one beside it gets past the first checks.
const FITTING: &str = r#"`(chunk c chunks c kept c other d source c slot a buffer goal spec (a 1) changes (a 2) type pair
  window "w" item ,*item* text "x" string "x" title "w" control "~a" key "a" action huge function huge name n
  module :goal productions r hand right start 0 device ("motor" "keyboard"))"#;

/// A host that stops the work once it has been asked a number of times.
pub(crate) struct Impatient(AtomicUsize);

impl Impatient {
    pub(crate) fn after(polls: usize) -> Option<Arc<dyn Host>> {
        Some(Arc::new(Self(polls.into())))
    }
}

impl Host for Impatient {
    fn print(&self, _: &str) {}

    fn warn(&self, _: &Diagnostic) {}

    fn interruption(&self) -> Option<Diagnostic> {
        let counted = self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
        counted.is_err().then(|| Diagnostic::error("test", "enough"))
    }
}

fn started() -> Session {
    let mut session = Session::new();
    session.options.file_access = crate::lisp::FileAccess::Private;
    session.eval(MODEL).unwrap();
    session
}

fn kept_items(session: &mut Session, text: &str) -> Vec<Value> {
    let list = session.eval(&format!("(set (gensym) {text})")).unwrap();
    session.lisp.items(list).collect()
}

/// Whether a copy of the session survives a change and a run.
fn survives(session: &Session, change: impl FnOnce(&mut Session)) -> bool {
    let mut copy = session.clone();
    copy.console.set_host(Impatient::after(0));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        change(&mut copy);
        drop(copy.run_until(copy.now() + 1500));
    }))
    .is_ok()
}

/// A command's arguments, each fitting or awkward as the draws fall.
fn arguments(
    session: &mut Session,
    command: &Command,
    fitting: &[Value],
    awkward: &[Value],
    draw: &mut impl FnMut(usize) -> usize,
) -> Vec<Value> {
    let (mut given, mut kind) = (vec![], "");
    for word in command.arguments.split_whitespace() {
        if word.starts_with('&') {
            kind = word;
            continue;
        }
        let name = session.symbols.read(word);
        let fit = fitting.chunks(2).find(|pair| pair[0].is(name)).map_or(Value::Int(1), |pair| pair[1]);
        let count = match kind {
            "" => 1,
            "&rest" => draw(4),
            _ => draw(2),
        };
        for _ in 0..count {
            given.extend((kind == "&key").then(|| Value::from(session.symbols.read(&format!(":{word}")))));
            given.push(if draw(2) == 0 { fit } else { awkward[draw(awkward.len())] });
        }
    }
    given
}

#[test]
fn no_command_panics_on_awkward_arguments() {
    const TURNS: usize = 3;
    let (mut session, mut draws, mut fatal) = (started(), rand_mt::Mt::new(1), vec![]);
    let awkward = [NUMBERS, NUMBERS, OTHERS].map(|text| kept_items(&mut session, text)).concat();
    let fitting = kept_items(&mut session, FITTING);
    let commands: Vec<_> = session.registry().commands.values().map(|&(_, command)| command).collect();
    for command in commands.into_iter().filter(|command| !command.arguments.is_empty()) {
        for _ in 0..TURNS {
            let given = arguments(&mut session, command, &fitting, &awkward, &mut |n| draws.next_u32() as usize % n);
            if !survives(&session, |copy| drop(copy.call_by_name(command, &given))) {
                fatal.push((command.name, given.iter().map(|&value| session.prin1(value)).collect::<Vec<_>>()));
            }
        }
    }
    assert!(fatal.is_empty(), "{fatal:?}");
}

#[test]
fn no_parameter_panics_at_an_extreme() {
    let (mut session, mut fatal) = (started(), vec![]);
    let extremes = kept_items(&mut session, "'(0 9223372036854775807 1e-38 3e38 -3e38 huge)");
    let names: Vec<_> = session.registry().parameters.keys().copied().collect();
    for (name, &value) in names.into_iter().flat_map(|name| extremes.iter().map(move |value| (name, value))) {
        if !survives(&session, |copy| drop(copy.set_parameter(name, value))) {
            fatal.push((session.shown(name), session.shown(value)));
        }
    }
    assert!(fatal.is_empty(), "{fatal:?}");
}

/// The messages of the warnings that some forms give.
fn warnings(session: &mut Session, text: &str) -> Vec<String> {
    session.console.take_warnings();
    session.eval(text).unwrap();
    session.console.take_warnings().iter().map(|warning| warning.message.clone()).collect()
}

#[test]
fn a_hook_cannot_take_the_model_from_under_a_command() {
    let session = started();
    for act in ["(reset)", "(clear-all)", "(define-model other)", "(delete-model m)"] {
        for (watched, command) in
            [("command-trace", "(sdp)"), ("command-trace", "(pp)"), ("deleting-model", "(delete-model m)")]
        {
            let text = format!(
                r#"(add-act-r-command "act" (lambda (text) {act})) (monitor-act-r-command "{watched}" "act") {command}"#
            );
            let mut copy = session.clone();
            assert_eq!(Diagnostic::from(copy.eval(&text).unwrap_err()).code, "model::busy", "{text}");
            copy.eval("(run 0.1) (no-output (with-parameters (:rt 1) (reset)))").unwrap();
        }
    }
}

#[test]
fn a_command_whose_monitor_deletes_the_model_finds_none() {
    let text = r#"(add-act-r-command "wipe" (lambda (&rest told) (clear-all)))
        (monitor-act-r-command "print-visicon" "wipe" :before) (print-visicon)"#;
    assert_eq!(warnings(&mut started(), text), ["`print-visicon` needs a current model, and there is none"]);
}

#[test]
fn a_faulty_module_leaves_nothing_behind() {
    let mut session = Session::new();
    assert!(session.eval("(define-module own (spare goal) nil)").is_err());
    assert!(warnings(&mut session, "(define-module own ((spare :ga)) nil)")[0].contains("a new parameter"));
    assert_eq!(
        warnings(&mut session, "(define-module own (spare) nil) (undefine-module own) (define-model m (sgp :ga 1))"),
        [""; 0]
    );
}

#[test]
fn a_one_time_warning_comes_once_for_each_tag_until_a_reset() {
    let text = r#"(dolist (tag '(a "b" a "b" (1) (1))) (one-time-model-warning tag "~a" tag))"#;
    let mut session = started();
    for _ in 0..2 {
        assert_eq!(warnings(&mut session, text), ["A", "b", "(1)"]);
        session.eval("(reset)").unwrap();
    }
}

#[test]
fn a_full_buffer_cannot_fail_and_says_so_unless_told_not_to() {
    let mut session = started();
    assert_eq!(warnings(&mut session, "(set-buffer-failure 'goal :ignore-if-full t)"), [""; 0]);
    assert_eq!(
        warnings(&mut session, "(set-buffer-failure 'goal)"),
        ["`goal` holds a chunk, so it is not marked as failed"]
    );
}

#[test]
fn noise_too_large_for_a_float_is_refused() {
    assert_eq!(started().eval("(or (act-r-noise 1d300) (act-r-noise 3e38))").unwrap(), Value::Nil);
}
