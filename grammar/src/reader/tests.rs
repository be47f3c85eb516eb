//! What the reader makes of good and faulty text.

use proptest::prelude::*;

use super::*;

fn faults(text: &str) -> Vec<String> {
    let Err(first) = read(&Source::new("f", text)) else { return vec![] };
    let describe = |fault: &Diagnostic| format!("{}: {}", fault.place().map_or(0, |(_, line, _)| line), fault.message);
    [&first].into_iter().chain(&first.related).map(describe).collect()
}

fn words(text: &str) -> Vec<&str> {
    read(&Source::new("f", text)).unwrap().tokens.iter().map(|token| token.text(text)).collect()
}

const MODEL: &str = "(clear-all)
(define-model count
  (add-dm
   (one isa number)
   (two isa number))
  (p start
     =goal>
       step 1
   ==>
     !eval! (note (+ 1 2))
     -goal>)
  (p stop
     =goal>
       step 2
   ==>
     -goal>)
  (goal-focus one))
(defun note (x)
  (when x
    (print x))
  x)
(run 1)
";

#[test]
fn comments_and_escapes_are_passed_over() {
    let text = "a #| ( #| \" |# |# |b )| ; (\n #\\( \"\\\"\" x\\ y #'f ,@1#2";
    assert_eq!(words(&text.replace(",@", "'")), ["a", "|b )|", "#\\(", "\"\\\"\"", "x\\ y", "#'", "f", "'", "1#2"]);
}

#[test]
fn a_missing_parenthesis_is_blamed_on_the_form_that_lacks_it() {
    let flush = MODEL.replace("\n  (p", "\n(p").replace("\n  (add", "\n(add").replace("\n  (goal", "\n(goal");
    for model in [MODEL, &flush] {
        for (from, to, blamed) in [
            ("-goal>)", "-goal>", "6: `(p start ...`"),
            ("(one isa number)", "(one isa number", "4: `(one isa ...`"),
            ("(two isa number))", "(two isa number)", "3: `(add-dm ...`"),
            ("(+ 1 2))", "(+ 1 2)", "10: `(note ...`"),
            ("(goal-focus one))", "(goal-focus one)", "2: `(define-model count ...`"),
            ("(print x))", "(print x)", "19: `(when x ...`"),
            ("(run 1)", "(run 1", "22: `(run 1 ...`"),
        ] {
            assert_eq!(faults(&model.replacen(from, to, 1)), [format!("{blamed} lacks a closing parenthesis")]);
        }
    }
    assert_eq!(faults(&MODEL.replace("-goal>)", "-goal>")).len(), 2);
}

#[test]
fn an_extra_parenthesis_is_found_where_it_was_typed() {
    for (from, to, fault) in [
        ("(+ 1 2))", "(+ 1 2)))", "10: `(p start ...` is closed too early"),
        ("-goal>)", "-goal>))", "11: `(define-model count ...` is closed too early"),
        ("(run 1)", "(run 1))", "22: this `)` closes nothing"),
    ] {
        assert_eq!(faults(&MODEL.replacen(from, to, 1)), [fault]);
    }
}

#[test]
fn every_fault_is_reported_in_one_pass() {
    let found = faults("(a, b)\n(. c)\n#\\Spcae\n(d ')\n#<e>\n#+mcl (#_skipped , .)\n(f");
    let lines: Vec<_> = found.iter().map(|fault| &fault[..1]).collect();
    assert_eq!(lines, ["1", "2", "3", "4", "5", "7"], "{found:?}");
}

#[test]
fn a_lost_quote_is_blamed_on_the_string_that_lost_it() {
    assert_eq!(faults("(a \"one\")\n(b \"two)\n(c \"three, four\")\n"), ["2: this string never ends"]);
    assert_eq!(faults("a\n#| b"), ["2: this comment never ends"]);
    assert!(read(&Source::new("f", "(a \"b”)")).unwrap_err().one_line().contains("U+201D"));
}

#[test]
fn pasted_punctuation_works_and_is_named() {
    let text = "(a\u{a0}“b c” ‘d)";
    assert_eq!(words(text), ["(", "a", "“b c”", "‘", "d", ")"]);
    let warnings = read(&Source::new("f", text)).unwrap().warnings;
    assert!(warnings[0].message.contains("U+201C") && warnings[1].message.contains("U+2018"));
}

#[test]
fn nesting_has_a_limit_and_size_alone_does_not() {
    assert_eq!(faults(&"(".repeat(1_000_000)), ["1: forms nest more than 1000 deep"]);
    assert_eq!(faults(&"'".repeat(1_000_000)), ["1: forms nest more than 1000 deep"]);
    assert_eq!(words(&"(a \"b\") #| c |# ; d\n".repeat(20_000)).len(), 80_000);
}

#[test]
fn unfinished_input_is_told_from_finished() {
    assert!(is_unfinished("(a (b)") && is_unfinished("\"a") && !is_unfinished("(a \"(\") ; ("));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_balanced_or_refused(text in "[()()a1 \n\"'`,@#|\\\\;.+é“”\u{1}]{0,30}") {
        match read(&Source::new("f", &text)) {
            Ok(syntax) => {
                let count = |kind| syntax.tokens.iter().filter(|token| token.kind == kind).count();
                prop_assert_eq!(count(Kind::Open), count(Kind::Close));
            }
            Err(fault) => prop_assert!(fault.place().is_some()),
        }
    }
}
