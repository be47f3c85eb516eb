//! The evaluator as a whole: agreement with SBCL, messages, limits, collection and cloning.

use super::*;
use crate::core::command::tests::Impatient;
use crate::lisp::Error;

fn value(session: &mut Session, text: &str) -> String {
    match session.eval(text) {
        Ok(value) => session.prin1(value),
        Err(error) => Diagnostic::from(error).one_line(),
    }
}

fn run(text: &str) -> String {
    value(&mut Session::new(), text)
}

fn halt(text: &str) -> &'static str {
    match Session::new().eval(&format!("(ignore-errors {text})")) {
        Err(Error::Halt(why)) => why.code,
        other => panic!("{text} was not halted: {other:?}"),
    }
}

fn check_cases(stressed: bool) {
    for (cases, answers) in [
        (include_str!("cases/control.lisp"), include_str!("cases/control.out")),
        (include_str!("cases/data.lisp"), include_str!("cases/data.out")),
        (include_str!("cases/text.lisp"), include_str!("cases/text.out")),
    ] {
        let mut session = Session::new();
        if stressed {
            session.lisp.collect_constantly();
        }
        session.eval(include_str!("cases/show.lisp")).unwrap();
        assert_eq!(cases.lines().count(), answers.lines().count());
        for (case, answer) in cases.lines().zip(answers.lines()) {
            let text = session.lisp.string(case);
            session.call_library("SHOW-CASE", &[text]).unwrap();
            assert_eq!(session.console.take_text().trim_end_matches('\n'), answer, "{case}");
            assert!(
                session.lisp.stack.is_empty()
                    && session.lisp.bindings.is_empty()
                    && session.lisp.frames.is_empty()
                    && session.lisp.guards.is_empty()
            );
        }
    }
}

#[test]
fn forms_give_what_sbcl_gives() {
    check_cases(false);
}

#[test]
fn collecting_at_every_chance_changes_nothing() {
    check_cases(true);
}

#[test]
fn the_whole_library_compiles_and_calls_only_what_exists() {
    let mut session = Session::new();
    session.eval("(%motor-classes)").unwrap();
    let known = session.lisp.globals.iter().count();
    session.load_library().unwrap();
    let warnings: Vec<_> = session.console.take_warnings().iter().map(Diagnostic::one_line).collect();
    let mentioned: Vec<_> =
        session.lisp.globals.iter().skip(known).map(|global| session.symbols.lower(global.name)).collect();
    assert_eq!((warnings, mentioned), (vec![], vec![]));
}

#[test]
fn no_operator_is_declared_twice() {
    let mut names: Vec<_> = operators().map(|operator| operator.name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    assert!(operators().any(|operator| (operator.name, operator.arguments) == ("acons", "key value alist")));
}

#[test]
fn a_fault_names_its_cause_its_line_and_a_way_out() {
    for (text, message) in [
        ("(defun f ()\n (revrse '(1)))\n(f)", "2:3: the function `revrse` is not defined (did you mean `reverse`?)"),
        ("(defvar *trials* 1)\n(+ 1 *trails*)", "2:6: the variable `*trails*` has no value (did you mean `*trials*`?)"),
        ("(mapcar #'1+ '(1 a))", "1:2: `1+` expected a number, but got `A`"),
        ("(defun f (a &optional b) a)\n(f)", "2:2: `f` takes at least 1 argument, but was given 0"),
        ("(sort '(1) #'< :kye 1)", "1:2: `sort` has no keyword `:kye` (did you mean `:key`?)"),
        ("(loop for x in '(1) colect x)", "`loop` expected a clause, but found `COLECT` (did you mean `collect`?)"),
        ("\n(union 1 2)", "2:2: `length` expected a list, a vector or a string, but got `1`"),
        ("\n (error \"trial ~d failed\" 3)", "2:3: trial 3 failed"),
        ("(sb-ext:run-program \"ls\")", "mindfield does not support `run-program`"),
        ("(funcall (block a (lambda () (return-from a))))", "tried to leave a form that had already ended"),
        ("(dolist (x 5))", "1:2: this loop needs a list, but got `5` (count with `dotimes`"),
        ("(loop for x in #(1) collect x)", "this loop needs a list, but got `#(1)`"),
        ("(loop for x from 1 to 9 by 0 count x)", "this `loop` cannot step by `0`"),
        ("(loop for x from 9 to 1 by -1 count x)", "to count down, write `downto`"),
        ("(defstruct spot x) \n(spot-x 3)", "2:2: expected a `spot` structure, but got `3` (check"),
        ("(coerce 1.5 'integer)", "use `round`"),
        ("(1 2)", "a form must begin with the name of a function"),
        ("'(1 1e99)", "1:5: `1e99` is too large a number"),
    ] {
        assert!(run(text).contains(message), "{text} gave: {}", run(text));
    }
}

#[test]
fn a_float_from_outside_that_is_not_finite_prints_as_such() {
    let mut session = Session::new();
    let odd = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(Value::single);
    assert_eq!(session.format("~a ~,2f ~e", &odd).unwrap(), "#<INFINITY> #<-INFINITY> #<NOT-A-NUMBER>");
}

#[test]
fn a_circular_feature_expression_ends() {
    assert_eq!(run("'(#+#.(let ((l (list 'or nil nil))) (fill (cdr l) l) l) a #+mindfield b)"), "(B)");
}

#[test]
fn a_malformed_function_warns_and_fails_only_when_called() {
    let mut session = Session::new();
    assert_eq!(value(&mut session, "(defun f () (let ((a 1 2)) a)) 'loaded"), "LOADED");
    assert_eq!(session.console.take_warnings().len(), 1);
    assert!(value(&mut session, "(f)").contains("expected a binding"));
}

#[test]
fn runaway_programs_are_refused_even_on_a_small_stack() {
    let check = || {
        assert_eq!(run("(defun deep (n) (if (= n 0) 0 (1+ (deep (1- n))))) (deep 40000)"), "40000");
        assert_eq!(halt("(labels ((f () (mapcar (lambda (x) (f)) '(1)))) (f))"), "lisp::depth");
        assert_eq!(halt("(defmacro m () '(list (m))) (eval '(m))"), "lisp::expansion");
        assert_eq!(halt("(let ((form (list 'list nil))) (setf (second form) form) (eval form))"), "lisp::expansion");
        assert_eq!(halt("(make-list 1000000000)"), "lisp::memory");
        assert_eq!(halt("(make-array '(100000 100000))"), "lisp::memory");
        assert_eq!(
            halt(
                "(let (all) (loop (push (make-string 1000000 :initial-element #\\a) all) (push (make-array 5000000) all)))"
            ),
            "lisp::memory"
        );
        assert_eq!(halt("(expt 7 1000000000)"), "lisp::number_size");
        let nested = format!("{}1{}", "(list ".repeat(999), ")".repeat(999));
        assert_eq!(run(&format!("(length {nested})")), "1");
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_halt_runs_cleanups_but_not_without_end() {
    let mut session = Session::new();
    for _ in 0..2 {
        assert!(value(&mut session, "(labels ((f () (unwind-protect (f) (f)))) (f))").contains("nest too deeply"));
        let nested =
            "(labels ((f (n) (unwind-protect (if (< n 99) (f (1+ n)) (expt 7 1000000000)) (incf *n*)))) (f 0))";
        assert!(value(&mut session, &format!("(defparameter *n* 0) {nested}")).contains("too large"));
        assert_eq!(value(&mut session, "*n*"), "100");
    }
}

#[test]
fn circular_and_very_deep_data_print_and_compare() {
    let mut session = Session::new();
    value(
        &mut session,
        "(defun ring () (let ((l (list 1 2))) (setf (cddr l) l))) (defun tower () (let (l) (dotimes (i 200000 l) (setq l (list l)))))",
    );
    assert_eq!(
        value(
            &mut session,
            "(list (equal (ring) (ring)) (equalp (tower) (tower)) (list-length (ring)) (nth 1000000001 (ring)))"
        ),
        "(T T NIL 2)"
    );
    assert!(value(&mut session, "(ring)").ends_with(" ...)"));
    assert!(value(&mut session, "(tower)").contains("(#)"));
    assert_eq!(value(&mut session, "(let ((l (list 1))) (setf (car l) l) l)"), "(#)");
    assert!(value(&mut session, "(length (ring))").contains("expected a list that ends in `nil`"));
}

#[test]
fn a_search_of_a_circular_list_ends() {
    let ring = "(let ((l (list 1 2))) (setf (cddr l) l))";
    for search in ["member 3", "find 3", "some #'null", "map nil #'null", "copy-tree", "flatten"] {
        assert!(run(&format!("({search} {ring})")).contains("expected a list that ends in `nil`"), "{search}");
    }
    assert_eq!(run(&format!("(map 'list #'list {ring} \"aéb\" #(x y z w))")), "((1 #\\a X) (2 #\\é Y) (1 #\\b Z))");
}

#[test]
fn arrays_and_tables_that_hold_themselves_compare() {
    assert_eq!(run("(flet ((knot () (let ((a (make-array 50000))) (fill a a)))) (equalp (knot) (knot)))"), "T");
    // The table stands too far into its key to count towards the hash.
    let knot = "(knot () (let ((h (make-hash-table :test 'equalp))) (setf (gethash `(,@(make-list 999) ,h) h) 1) h))";
    assert_eq!(run(&format!("(flet ({knot}) (equalp (knot) (knot)))")), "NIL");
}

#[test]
fn ratios_that_are_very_close_compare_on_a_small_stack() {
    let text = "(let ((a 1) (b 1)) (dotimes (i 3000) (psetq a b b (+ a b)))
        (let ((x (/ a b)) (y (/ b (+ a b)))) (list (< x y) (> x y) (eql x y))))";
    let compare = move || assert_eq!(run(text), "(NIL T NIL)");
    std::thread::Builder::new().stack_size(256 << 10).spawn(compare).unwrap().join().unwrap();
}

#[test]
fn keys_that_differ_late_or_slightly_hash_apart() {
    let mut session = Session::new();
    for key in ["(append (make-list 100) (list i))", "(+ (expt 2 100) i)", "(complex 1 (1+ i))"] {
        let hashes = format!("(length (remove-duplicates (loop for i below 50 collect (sxhash {key}))))");
        assert_eq!(value(&mut session, &hashes), "50", "{key}");
    }
}

#[test]
fn copies_that_operators_hold_count_as_memory() {
    assert_eq!(halt("(let ((v (make-array 5000000))) (labels ((f (a b) (reduce #'f v))) (f 0 0)))"), "lisp::memory");
    let control = "(concatenate 'string \"~?\" (make-string 1000000))";
    assert_eq!(
        halt(&format!("(let ((l (list {control} nil))) (setf (second l) l) (format nil \"~?\" \"~?\" l))")),
        "lisp::memory"
    );
    assert!(run("(let ((p (pathname \"a/b\"))) (loop (setq p (merge-pathnames p p))))").contains("a file name"));
    assert!(run("'#1000000000a()").contains("cannot have 1000000000 dimensions"));
}

#[test]
fn a_lattice_of_classes_is_defined_and_changed_at_once() {
    let level = |n: usize| format!("(defclass a{n} (a{0} b{0}) ()) (defclass b{n} (a{0} b{0}) ())", n - 1);
    let lattice: String = (1..=30).map(level).collect();
    let changed = "(defclass a0 () ((x :initform 7))) (slot-value (make-instance 'b30) 'x)";
    assert_eq!(run(&format!("(defclass a0 () ()) (defclass b0 () ()) {lattice} {changed}")), "7");
}

#[test]
fn a_date_of_any_year_is_worked_out_at_once() {
    assert_eq!(run("(encode-universal-time 1 2 3 29 2 2400 0)"), "15783562921");
    let far = "(multiple-value-list (decode-universal-time (encode-universal-time 1 2 3 29 2 4000000000000 0)))";
    assert_eq!(run(far), "(1 2 3 29 2 4000000000000 1 NIL 0)");
}

#[test]
fn an_endless_loop_hears_the_host() {
    for text in [
        "(loop)",
        "(tagbody a (go a))",
        "(loop (ignore-errors (loop)))",
        "(mapc #'null (let ((l (list 1))) (rplacd l l)))",
        "(apply #'/= (loop for i below 2000 collect i))",
    ] {
        let mut session = Session::new();
        session.console.set_host(Impatient::after(4));
        assert!(value(&mut session, text).ends_with("enough"), "{text}");
    }
}

#[test]
fn one_long_loop_does_not_leak() {
    let mut session = Session::new();
    value(&mut session, "(dotimes (i 100000) (let ((l (list i (format nil \"~d\" i)))) (lambda () l)))");
    assert!(session.lisp.heap_bytes() < 2 << 20, "{} bytes", session.lisp.heap_bytes());
}

#[test]
fn compiled_code_keeps_its_constants_only_while_it_exists() {
    let mut session = Session::new();
    let (form, x) =
        (session.eval("`(nth x ',(make-list 10000 :initial-element 'item))").unwrap(), session.symbols.read("x"));
    let code = session.compile(form, None, &[x]).unwrap();
    session.collect();
    let with_code = session.lisp.heap_bytes();
    value(&mut session, "(make-list 20000)");
    let item = session.evaluate(&code, &[Value::Int(9999)]).unwrap();
    assert_eq!(session.prin1(item), "ITEM");
    drop(code);
    session.collect();
    assert!(session.lisp.heap_bytes() + 300_000 < with_code);
}

#[test]
fn a_clone_has_the_same_future_and_its_own_data() {
    let mut original = Session::new();
    value(&mut original, "(defvar *l* (list 0)) (defvar *h* (make-hash-table)) (let ((n 0)) (defun next () (incf n)))");
    let step = "(list (next) (incf (car *l*)) (incf (gethash 1 *h* 0)) (random 1000000) (length (make-list 100000)))";
    let mut copy = original.clone();
    let ahead = std::thread::spawn(move || [(); 3].map(|()| value(&mut copy, step))).join().unwrap();
    assert_eq!([(); 3].map(|()| value(&mut original, step)), ahead);
    assert!(ahead[2].starts_with("(3 3 3 "));
}

#[test]
fn supplied_files_load_relative_to_the_file_that_names_them() {
    let mut session = Session::new();
    for (name, text) in [
        (
            "nowhere/task.lisp",
            "(load \"parts/model\") (with-open-file (in (merge-pathnames \"data.txt\" *load-truename*)) (list (more) (read in)))",
        ),
        ("nowhere/parts/model.lisp", "(defun more () (load \"../last.lisp\") *last*)"),
        ("nowhere/last.lisp", "(defvar *last* (pathname-name *load-pathname*))"),
        ("nowhere/data.txt", "42"),
        ("nowhere/again.lisp", "(load \"again.lisp\")"),
    ] {
        session.lisp.supply_file(Source::new(name, text));
    }
    let result = session.load_file("nowhere/task.lisp".as_ref()).unwrap();
    assert_eq!(session.prin1(result), "(\"last\" 42)");
    assert_eq!(session.lisp.files_read().count(), 4);
    assert_eq!(value(&mut session, r#"(load "nowhere\\last.lisp")"#), "T");
    assert!(value(&mut session, "(load \"nowhere/again\")").contains("files load each other"));
    assert_eq!(value(&mut session, "(load \"/nowhere/load-act-r.lisp\")"), "T");
    assert_eq!(value(&mut session, "(princ 1) (quit) (princ 2)"), "NIL");
    assert_eq!(session.console.take_text(), "1");
}

#[test]
fn a_replaced_file_keeps_its_text_until_the_new_text_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new é/out.csv");
    let mut session = Session::new();
    let mut write = |options: &str, body: &str| {
        value(
            &mut session,
            &format!("(with-open-file (out (ensure-directories-exist {file:?}) :direction :output {options}) {body})"),
        );
        std::fs::read_to_string(&file).unwrap()
    };
    assert_eq!(write("", "(format out \"a~%\")"), "a\n");
    assert_eq!(write("", "(princ 'refused out)"), "a\n");
    assert_eq!(write(":if-exists :append", "(princ 1 out)"), "a\n1");
    assert_eq!(write(":if-exists :supersede", "(princ 2 out) (finish-output out) (error \"stop\")"), "a\n1");
    assert_eq!(write(":if-exists :supersede", "(princ 3 out)"), "3");
    assert_eq!(file.parent().unwrap().read_dir().unwrap().count(), 1);
}

/// Every operator meets every kind of argument, and may refuse it but must not panic.
#[test]
fn no_operator_panics_on_odd_arguments() {
    let mut session = Session::new();
    let kinds = "`(nil t a :key :start 0 1 -1 2 9223372036854775807 -9223372036854775808 ,(expt 2 70) 1/2 0.0 -1.5 1d300 #c(1 2) #\\é \"\" \"aé\"
        (1 2) (a . b) ((a 1)) (&key) (quote) #() #(1 2) #2a((1)) ,#'list ,(make-hash-table) ,(make-string-output-stream) ,(make-condition 'error))";
    let kinds = session.eval(kinds).unwrap();
    session.lisp.define_variable(session.symbols.read("*kinds*"), kinds);
    let kinds: Vec<_> = session.lisp.items(kinds).collect();
    session.console.set_host(Impatient::after(0));
    let mut draws = rand_mt::Mt::new(1);
    let touches_files = |name: &str| {
        ["file", "load", "director", "open", "correlation", "deviation", "require"]
            .iter()
            .any(|word| name.contains(word))
    };
    let names: Vec<_> =
        operator::native().map(|op| (op.name, op.is_macro(), op.least)).filter(|op| !touches_files(op.0)).collect();
    for (name, is_macro, least) in names {
        for turn in 0..40 {
            let mut copy = session.clone();
            let arguments: Vec<_> =
                (0..least + turn % 3).map(|_| kinds[draws.next_u32() as usize % kinds.len()]).collect();
            let (name, list) = (Value::from(copy.symbols.read(name)), copy.list_of(&arguments));
            let form = copy.lisp.cons(name, list);
            if let Ok(result) = if is_macro { copy.evaluate_once(form, None) } else { copy.call(name, &arguments) } {
                copy.prin1(result);
            }
            assert!(copy.lisp.stack.is_empty() && copy.lisp.depth == 0, "{}", copy.prin1(form));
        }
    }
}
