//! What is too large, or never ends, is refused.

use super::{scenario, start};

const YARD: &str = "map.size = [100, 100]\n";
const AGENT: &str = "agents.a = { rules = 'a.lisp', at = [5, 5] }\n";

/// Why a scenario does not get through its first tick.
fn refusal(text: &str, rules: &str) -> String {
    let stepped =
        scenario(&format!("{YARD}{text}"), &[rules]).and_then(|it| it.start(it.condition(None)?, 1, 0)?.step());
    stepped.err().map(|fault| fault.one_line()).unwrap_or_default()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_scenario_past_a_limit_is_refused() {
    let nested = |index| format!("draw.v{} = {}'$v{index}'{}", index + 1, "[".repeat(60), "]".repeat(60));
    let halfway = |index| format!("draw.v{} = {{ between = ['$v{index}', '$v{index}'] }}", index + 1);
    for (text, expected) in [
        (format!("# {}", "-".repeat(3 << 20)), "is larger than 2 MiB"),
        (lines(10_001, |index| format!("draw.v{index} = 1")), "this table has over 10000 keys"),
        (format!("{AGENT}agents.b = {{ count = 20000, at = [9, 9] }}"), "there are over 20000 agents"),
        (format!("draw.v0 = 1\n{}", lines(3, nested)), "`v2` is over 100 lists or tables deep"),
        (
            format!("draw.a = '{}'\n{}", "a".repeat(1 << 20), lines(200, |index| format!("draw.v{index} = '$a'"))),
            "the scenario comes to over 3000000 values",
        ),
        (
            format!("draw.a = [{}]\n{}", "1,".repeat(2000), lines(1000, |index| format!("conditions.c{index} = {{}}"))),
            "this makes over 996 conditions",
        ),
        (
            format!("draw.v0 = {{ region = [-9, -9, -8, -8] }}\n{}agents.a.at = '$v9'", lines(9, halfway)),
            "no free spot like this",
        ),
        ("trials = -1".to_owned(), "expected a whole number from 1 to 1000000"),
        ("agents.a = { at = [5, 5], spacing = -1 }".to_owned(), "expected a number from 0 to 10000"),
    ] {
        let fault = refusal(&text, "");
        assert!(fault.contains(expected), "{expected}\ngave: {fault}");
    }
}

#[test]
fn too_many_minds_are_refused_before_any_is_loaded() {
    let text = "agents.a = { rules = 'a.lisp', at = 'anywhere', count = 1025, parameters.blc = '$number' }";
    let fault = refusal(text, "(error \"it was loaded\")");
    assert!(fault.contains("over 1024 different minds"), "{fault}");
}

#[test]
fn a_list_with_a_value_for_each_agent_is_not_copied_for_each() {
    let classes = lines(200, |index| format!("'{index} {}',", "a".repeat(8000)));
    let text = format!(
        "{YARD}draw.spots = [[20, 20], [60, 60]]
         agents.a = {{ count = 200, at = {{ each = '$spots' }}, class = {{ each = [{classes}] }} }}"
    );
    let simulation = start(&text, &[]);
    assert_eq!(simulation.position(1).to_array(), [60.0, 60.0]);
    assert!(simulation.agents()[199].class().is_some_and(|class| class.starts_with("199 ")));
}

#[test]
fn a_mind_that_never_lets_time_pass_is_stopped_and_its_rule_named() {
    let print = format!("(princ \"{}\")", "a".repeat(10_000));
    for (rules, expected) in [
        (format!("(p spin =goal> ==> !eval! (loop {print}))"), "since `spin` fired, the model prints without end"),
        (
            format!("(sgp :dat 0) (p spin =goal> ==> !eval! {print})"),
            "since `spin` fired, the model prints without end",
        ),
        ("(sgp :dat 0) (p spin =goal> ==> !stop!)".to_owned(), "it breaks without end, last after `spin`"),
        (format!("(loop {print})"), "time has stopped at 0.000 s: the model prints without end"),
    ] {
        let fault = refusal(AGENT, &rules);
        assert!(fault.contains(expected), "{expected}\ngave: {fault}");
    }
}
