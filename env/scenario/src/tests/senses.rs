//! A sense is left out only where that changes nothing.

use mindfield_embodied::{ActiveSenses, active_senses};

use super::{metric, start};

const FIELD: &str = "map.size = [40, 20]\nend.time = 10\nmetrics.walked.travelled = 'a-1'
                     agents.a.rules = 'a.lisp'\nagents.a.at = [5, 10]\nagents.b.at = [25, 10]\n";
const APPROACH: &str = "(p go =goal> step 1 note =whom ==> =goal> step 2 +body> isa move to =whom) (spp go :at 0.3)";

#[test]
fn an_agent_does_what_it_would_with_every_sense_open() {
    let turn_away = "(p turn =goal> step 1 other nil ==> =goal> other t +body> isa turn heading 180)";
    let late = "orders.o = { to = 'a', at = 2, goal = { note = 'b-1' } }";
    let told = "orders.o = { to = 'a', at = 2, message = { about = 'threat' } }";
    for (text, rules) in [
        ("agents.a.goal.note = 'threat'", APPROACH.to_owned()),
        ("", format!("{APPROACH} (mod-focus note threat)")),
        (late, format!("{APPROACH} {turn_away}")),
        (told, format!("{APPROACH} (p hear =goal> =inbox> about =it ==> =goal> note =it)")),
        (
            "agents.a.memories = [{ step = 9, note = 'threat' }]",
            format!(
                "{APPROACH} (p ask =goal> note nil ?retrieval> state free - buffer full ==> +retrieval> step 9)
                 (p get =goal> =retrieval> note =it ==> =goal> note =it)"
            ),
        ),
        (
            "places.p = { at = [1, 1], slots = { about = 'threat' } }",
            format!(
                "(chunk-type sign about) {APPROACH} (p ask =goal> other nil ==> =goal> other t +space> name p)
                 (p get =goal> =space> about =it ==> =goal> note =it)"
            ),
        ),
        (
            "",
            format!("{APPROACH} (p get =goal> note nil ==> !bind! =it (read-from-string \"threat\") =goal> note =it)"),
        ),
    ] {
        let [sparing, open] = [false, true].map(|is_open| {
            let mut simulation = start(&format!("{FIELD}{text}"), &[&format!("(define-chunks b-1 p) {rules}")]);
            is_open.then(|| simulation.agents_mut()[0].open_senses());
            simulation.run().expect("the rules are sound");
            metric(&simulation, "walked")
        });
        assert!(sparing == open && open > Some(9.0), "{text} {rules}: {sparing:?} against {open:?}");
    }
}

#[test]
fn comments_and_strings_open_no_sense() {
    let uses = |rules: &str| active_senses(start(FIELD, &[rules]).agents()[0].session());
    assert_eq!(
        uses("(p go \"a visual threat\" =goal> ==> +body> isa move ahead 1) ; inbox aural closed\n"),
        ActiveSenses::default()
    );
    assert_eq!(uses("(p heed =aural-location> ==>)"), ActiveSenses { hearing: true, ..ActiveSenses::default() });
    assert_eq!(uses("(defun peek () (buffer-read 'visual))"), ActiveSenses::ALL);
}
