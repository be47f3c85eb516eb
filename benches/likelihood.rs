//! Times `likelihood` against plain forking, which counts the forks of each trial that do what the person did.
//!
//! ```text
//! cargo bench --bench likelihood
//! ```
//!
//! Both run on one thread. Forking's error falls with the root of its forks, so its time for an error of 0.1 is worked
//! out from its time and its spread with fewer.

use std::path::Path;
use std::time::Instant;

use mindfield_runtime::{Seed, Session, Symbol, Value};
use mindfield_study::fit::{TrialOptions, TrialSpec, TrialStudy};
use mindfield_study::model::read_model;
use mindfield_study::{Batch, Cancellation, RunSpec, on_threads};

const ERROR: f64 = 0.1;
const FORKS: u64 = 200;
const FORKED_PASSES: u64 = 10;
const REPEATS: usize = 5;

/// A model, with the rows of one person whom it simulated. The response comes last in each.
struct Person {
    model: &'static str,
    loaded: Session,
    keywords: Vec<Value>,
    rows: Vec<Vec<Value>>,
}

impl Person {
    fn new(model: &'static str, columns: &[&str], design: impl Iterator<Item = Vec<u64>>) -> Self {
        let mut loaded = Session::new();
        read_model(&mut loaded, Path::new(model)).unwrap();
        let keywords = columns.iter().map(|name| loaded.symbols.read(&format!(":{name}")).into()).collect();
        let (mut session, mut person) = (loaded.clone(), Self { model, loaded, keywords, rows: Vec::new() });
        for cells in design {
            let mut row: Vec<_> = cells.into_iter().map(|cell| Value::Int(cell as i64)).collect();
            row.push(person.respond(&mut session, &row));
            person.rows.push(row);
        }
        person
    }

    fn respond(&self, session: &mut Session, cells: &[Value]) -> Value {
        let arguments: Vec<_> = self.keywords.iter().zip(cells).flat_map(|(&key, &cell)| [key, cell]).collect();
        let function: Symbol = session.symbols.read("trial");
        let reply = session.call(function.into(), &arguments).unwrap();
        session.lisp.first(session.lisp.rest(reply))
    }

    fn by_forking(&self, seed: Seed) -> f64 {
        let (mut kept, mut log) = (vec![self.loaded.clone()], 0.0);
        for (row, seed) in self.rows.iter().zip((0..).map(|at| seed.nth(at))) {
            let fork = |at: u64| {
                let mut fork = kept[at as usize % kept.len()].clone();
                fork.restart_streams(seed.nth(at));
                (Some(&self.respond(&mut fork, row)) == row.last()).then_some(fork)
            };
            // A response that no fork gave gets further rounds.
            let round = |round: u64| (round + 1, Vec::from_iter((round * FORKS..(round + 1) * FORKS).filter_map(fork)));
            let (rounds, same) = (0..).map(round).find(|(_, same)| !same.is_empty()).unwrap();
            (log, kept) = (log + (same.len() as f64 / (rounds * FORKS) as f64).ln(), same);
        }
        log
    }

    /// The log likelihood, its error, and the least seconds from reading the model and the data to the result.
    fn by_branching(&self) -> [f64; 3] {
        let line = |row: &Vec<Value>| Vec::from_iter(row.iter().map(|&it| self.loaded.princ(it))).join(",") + "\n";
        let spec = TrialSpec {
            run: RunSpec { file: self.model.into(), ..RunSpec::default() },
            table: Some([&self.keywords].into_iter().chain(&self.rows).map(line).collect::<String>().replace(':', "")),
            options: TrialOptions {
                trial: Some("trial".into()),
                response: vec!["choice".into()],
                ..Default::default()
            },
            ..TrialSpec::default()
        };
        let once = |_| {
            let (start, study) =
                (Instant::now(), TrialStudy::open(spec.clone(), None, None, Cancellation::default()).unwrap());
            let found = on_threads(Some(1), || study.run(&study.pending(), &()).and_then(|()| study.finish())).unwrap();
            [found.own.log_likelihood, found.own.standard_error, start.elapsed().as_secs_f64()]
        };
        (0..REPEATS).map(once).min_by(|a, b| a[2].total_cmp(&b[2])).unwrap()
    }
}

fn main() {
    let draw = |at: u64, purpose: &str, below: u64| Seed(at).of(purpose).0 % below;
    let payoffs = (0..700).map(|at| vec![draw(at, "north", 5), draw(at, "south", 4)]);
    let pictures = (0..700).map(|at| {
        let (block, picture) = (at / 50, 1 + draw(at, "picture", 2 + at / 50 % 5));
        vec![block, picture, 1 + draw(10 * block + picture, "key", 3)]
    });
    println!("700 trials  log likelihood  error       ms | forking: mean    SD  s for an error of {ERROR}   ratio");
    for person in [
        Person::new("wells", &["north", "south", "choice"], payoffs),
        Person::new("keys", &["block", "stimulus", "right", "choice"], pictures),
    ] {
        let ([log, error, seconds], start) = (person.by_branching(), Instant::now());
        let logs: Vec<_> = (0..FORKED_PASSES).map(|seed| person.by_forking(Seed(seed))).collect();
        let (each, mean) =
            (start.elapsed().as_secs_f64() / logs.len() as f64, logs.iter().sum::<f64>() / logs.len() as f64);
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (logs.len() - 1) as f64;
        let needed = each * variance / ERROR.powi(2);
        println!(
            "{:<10} {log:>15.2} {error:>6.2} {:>8.1} | {mean:>13.2} {:>5.2} {needed:>22.0} {:>7.0}",
            person.model,
            1000.0 * seconds,
            variance.sqrt(),
            needed / seconds
        );
    }
}
