//! Single mistakes of the kinds that people make, seeded into sound models. With `ACTR_HOME` set, the tutorial's models
//! are among them.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use mindfield_grammar::{Diagnostic, Kind, Source, Token, read};
use mindfield_runtime::{FileAccess, Host, Session};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// Each tutorial model, the file of its task, and a short run.
const TUTORIAL: [(&str, &str, &str); 11] = [
    ("unit1/count", "", "(run 2)"),
    ("unit1/addition", "", "(run 2)"),
    ("unit1/semantic", "", "(goal-focus g3) (run 2)"),
    ("unit1/tutor-model-solution", "", "(run 2)"),
    ("unit2/demo2-model", "demo2", "(demo2-experiment)"),
    ("unit3/sperling-model", "sperling", "(sperling-trial 0.15)"),
    ("unit4/paired-model", "paired", "(paired-task 2 2)"),
    ("unit5/fan-model", "fan", "(fan-sentence \"hippie\" \"park\" t 'person)"),
    ("unit5/siegler-model", "siegler", "(siegler-trial 2 3)"),
    ("unit5/grouped-model", "grouped", "(grouped-recall)"),
    ("unit6/bst-model", "bst", "(bst-test 1)"),
];

struct Subject {
    model: Source,
    task: String,
}

fn subjects() -> Vec<Subject> {
    let own = [
        ("counting.lisp", include_str!("../../models/counting.lisp").to_owned(), "(run 3)"),
        ("forgetting.lisp", include_str!("../../models/forgetting.lisp").to_owned(), "(experiment 1)"),
        ("commuter.lisp", super::sound_model(), "(run 3)"),
    ];
    let own = own
        .map(|(name, text, run)| Subject { model: Source::new(name, &text), task: format!("(load \"{name}\") {run}") });
    let tutorial = std::env::var_os("ACTR_HOME").into_iter().flat_map(|home| {
        TUTORIAL.map(|(model, task, run)| {
            let model = Source::read(&Path::new(&home).join(format!("tutorial/{model}.lisp"))).unwrap();
            let file =
                if task.is_empty() { model.name().to_owned() } else { format!("ACT-R:tutorial;lisp;{task}.lisp") };
            Subject { task: format!("(load {file:?}) {run}"), model }
        })
    });
    own.into_iter().chain(tutorial).collect()
}

/// Keeps what is printed, and ends a run that a mistake has made endless.
#[derive(Default)]
struct Listener(std::sync::Mutex<String>, AtomicU32);

impl Host for Listener {
    fn print(&self, text: &str) {
        self.0.lock().unwrap().push_str(text);
    }

    fn warn(&self, _: &Diagnostic) {}

    fn interruption(&self) -> Option<Diagnostic> {
        (self.1.fetch_add(1, Ordering::Relaxed) > 20).then(|| Diagnostic::error("test", "too long"))
    }
}

/// The times of a run's events and whether it ended well, which a new spelling alone does not change.
fn course(task: &str, model: &Source) -> (Vec<String>, bool) {
    let (mut session, listener) = (Session::new(), Arc::new(Listener::default()));
    (session.options.file_access, session.options.real_time) = (FileAccess::Private, false);
    session.console.set_host(Some(listener.clone()));
    session.override_seed(1);
    session.override_parameter(mindfield_runtime::sym::V, mindfield_runtime::Value::T).unwrap();
    session.lisp.supply_file(model.clone());
    let ended_well = session.eval(task).is_ok();
    session.console.flush();
    let text = listener.0.lock().unwrap();
    (
        text.lines()
            .map(|line| line.split_whitespace().take(3).collect())
            .filter(|it: &String| it.starts_with(char::is_numeric))
            .collect(),
        ended_well,
    )
}

/// One mistake in a model's definition: its kind, the new text, and the lines on which it may be reported.
fn mistake(model: &Source, random: &mut Pcg64) -> Option<(&'static str, String, std::ops::RangeInclusive<usize>)> {
    let (text, all) = (model.text(), read(model).unwrap().tokens);
    let start = all.iter().position(|token| token.text(text).eq_ignore_ascii_case("define-model"))? + 2;
    let mut depth = 1;
    let is_inside = |token: &&Token| {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        depth > 0
    };
    let tokens: Vec<_> = all[start..].iter().take_while(is_inside).copied().collect();
    let is_mark = |word: &str| word.ends_with('>') && word.len() > 3;
    let kind = *[
        "spelling",
        "spelling",
        "spelling",
        "spelling",
        "parenthesis",
        "mark",
        "sign",
        "arrow",
        "quotes",
        "line",
        "name",
    ]
    .choose(random)?;
    let fits = |at: &usize| {
        let (token, word) = (tokens[*at], tokens[*at].text(text));
        match kind {
            "spelling" => token.kind == Kind::Atom && word.chars().filter(char::is_ascii_alphabetic).count() > 3,
            "parenthesis" => matches!(token.kind, Kind::Open | Kind::Close),
            "mark" | "sign" => is_mark(word),
            "arrow" => word == "==>",
            "quotes" => token.kind == Kind::String && !word.contains(' '),
            "name" => *at > 0 && tokens[at - 1].text(text).eq_ignore_ascii_case("p"),
            _ => token.kind == Kind::Atom,
        }
    };
    let at = *(0..tokens.len()).filter(fits).collect::<Vec<_>>().choose(random)?;
    let (word, line) = (tokens[at].text(text), model.line_and_column(tokens[at].span.start).0);
    let (mut span, mut lines) = (tokens[at].span, line..=line);
    let new = match kind {
        "spelling" => {
            let mut letters: Vec<_> = word.chars().collect();
            let place = random.random_range(1..letters.len() - 2);
            if random.random() {
                letters.swap(place, place + 1)
            } else {
                _ = letters.remove(place)
            }
            letters.into_iter().collect()
        }
        "parenthesis" => {
            // A `)` that had a line to itself is as well put back after the word before it.
            lines = model.line_and_column(tokens[at - usize::from(word == ")")].span.start).0..=line;
            if word == ")" && random.random_bool(0.3) { "))" } else { " " }.to_owned()
        }
        "mark" => word.trim_end_matches('>').to_owned(),
        "sign" => format!("{}{}", if word.starts_with('=') { '+' } else { '=' }, &word[1..]),
        "quotes" => word.trim_matches('"').to_owned(),
        "name" => tokens[(1..at).rfind(fits)?].text(text).to_owned(),
        _ => {
            // What is left out has no line of its own, so any of its production will do.
            let line_of = |token: &Token| model.line_and_column(token.span.start).0;
            let is_start = |token: &&Token| token.text(text).eq_ignore_ascii_case("p");
            let end = tokens[at..].iter().find(is_start).map_or(line_of(tokens.last()?), |next| line_of(next) - 1);
            lines = line_of(tokens[..at].iter().rfind(is_start)?)..=end;
            span = if kind == "line" { model.line_span(line) } else { span };
            Some(String::new()).filter(|_| !text[span.start as usize..span.end as usize].contains(['(', ')']))?
        }
    };
    Some((kind, format!("{}{new}{}", &text[..span.start as usize], &text[span.end as usize..]), lines))
}

#[test]
fn check_names_the_line_of_most_single_mistakes_and_is_quiet_without_them() {
    let seed = std::env::var("MISTAKES_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (subjects, mut random) = (subjects(), Pcg64::seed_from_u64(seed));
    let sound =
        subjects.iter().map(|it| (course(&it.task, &it.model), mindfield_language::check(&it.model, &[]).findings));
    let sound: Vec<_> = sound.collect();
    for (subject, (course, findings)) in subjects.iter().zip(&sound) {
        assert!(course.1 && course.0.len() > 3, "{}", subject.model.name());
        let loud = findings.iter().find(|it| it.severity != mindfield_grammar::Severity::Hint);
        assert_eq!(loud.map(Diagnostic::one_line), None);
    }
    let (mut tried, mut missed) = (0, Vec::new());
    while tried < 100 {
        let at = random.random_range(0..subjects.len());
        let (Subject { model, task }, (usual, known)) = (&subjects[at], &sound[at]);
        let Some((kind, text, lines)) = mistake(model, &mut random) else { continue };
        let faulty = Source::new(model.name(), &text);
        if course(task, &faulty) == *usual {
            continue;
        }
        tried += 1;
        let findings = mindfield_language::check(&faulty, &[]).findings;
        let mut new = findings.iter().filter(|it| known.iter().all(|old| old.message != it.message));
        if !new.any(|it| it.labels.iter().any(|label| lines.contains(&faulty.line_and_column(label.span.start).0))) {
            let changed = model.text().lines().zip(text.lines()).zip(1..).find(|((old, new), _)| old != new).unwrap();
            let said = findings
                .iter()
                .filter(|it| known.iter().all(|old| old.message != it.message))
                .map(Diagnostic::one_line)
                .next();
            missed.push(format!(
                "{kind}: {}:{} {:?}: {said:?}",
                model.name(),
                changed.1,
                [changed.0.0.trim(), changed.0.1.trim()]
            ));
        }
    }
    println!("{} of {tried} named\n{}", tried - missed.len(), missed.join("\n"));
    assert!(missed.len() <= 10, "{} missed", missed.len());
}
