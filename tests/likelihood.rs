//! `likelihood`, `fit --trial` and `recover`: against closed forms, against plain rejection, and on mistakes.

use std::fmt::Write;
use std::path::Path;

use assert_cmd::assert::Assert;
use mindfield_runtime::{Seed, Session};
use serde_json::Value as Json;

use crate::support::{Printed, mindfield};

const WELLS: &str = "wells --trial trial --response choice";
const RECALL: &str = "recall.lisp --trial trial --response recalled";

/// A folder with the test models, and with data in `d.csv`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(data: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("recall.lisp", include_str!("likelihood/recall.lisp"));
        folder.write("mixed.lisp", include_str!("likelihood/mixed.lisp"));
        folder.write("d.csv", data);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, command: &str) -> Assert {
        mindfield().current_dir(self.0.path()).args(command.split(' ')).args(["--data", "d.csv"]).assert()
    }

    fn json(&self, command: &str) -> Json {
        serde_json::from_str(&self.run(&format!("{command} --json")).printed()).unwrap()
    }
}

#[track_caller]
fn assert_near(found: &Json, expected: f64, within: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

/// The closed form of `wells`.
#[derive(Clone, Copy)]
struct Forager {
    egs: f64,
    alpha: f64,
    utilities: [f64; 2],
}

/// The two payoffs, and the well that was chosen.
type Visit = ([f64; 2], Option<usize>);

impl Forager {
    fn new(egs: f64, alpha: f64) -> Self {
        Self { egs, alpha, utilities: [0.0; 2] }
    }

    fn chance(&self, well: usize) -> f64 {
        let d = (self.utilities[well] - self.utilities[1 - well]) / self.egs;
        if d.abs() < 1e-4 { 0.5 } else { (1.0 - (-d).exp() - d * (-d).exp()) / (1.0 - (-d).exp()).powi(2) }
    }

    fn learn(mut self, payoffs: [f64; 2], well: usize) -> Self {
        self.utilities[well] += self.alpha * (payoffs[well] - 1.0 - self.utilities[well]);
        self
    }

    fn visits(mut self, count: u64, seed: u64) -> Vec<Visit> {
        let visit = |at: u64| {
            let seed = Seed(seed).nth(at);
            let payoffs =
                [0, 1].map(|well| (seed.nth(well).unit() * 4.0).floor() + 3.0 * ((at / 15 + well) % 2) as f64);
            let well = usize::from(seed.unit() > self.chance(0));
            self = self.learn(payoffs, well);
            (payoffs, Some(well))
        };
        (0..count).map(visit).collect()
    }

    /// Sums over whatever was chosen where that is missing.
    fn likelihood(self, visits: &[Visit], lapse: f64) -> f64 {
        let Some((&(payoffs, chosen), later)) = visits.split_first() else { return 1.0 };
        let by = |well: usize| {
            ((1.0 - lapse) * self.chance(well) + lapse / 2.0) * self.learn(payoffs, well).likelihood(later, lapse)
        };
        chosen.map_or_else(|| by(0) + by(1), by)
    }
}

fn table(people: &[Vec<Visit>]) -> String {
    let mut text = "subject,number,north,south,choice\n".to_owned();
    for (subject, visits) in people.iter().enumerate() {
        for (number, ([north, south], well)) in visits.iter().enumerate() {
            writeln!(
                text,
                "{},{number},{north},{south},{}",
                subject + 1,
                well.map_or("NA", |it| ["North", "south"][it])
            )
            .unwrap();
        }
    }
    text
}

#[test]
fn wells_is_exact_for_each_person_with_and_without_lapses() {
    let people = [1, 2].map(|seed| Forager::new(1.0, 0.2).visits(150, seed));
    let folder = Folder::with(&table(&people));
    for lapse in [0.0, 0.1] {
        let found =
            folder.json(&format!("likelihood {WELLS} --by subject --set :egs=0.6 --lapse {lapse} --trials t.csv"));
        for (group, visits) in found["groups"].as_array().unwrap().iter().zip(&people) {
            assert_near(&group["log_likelihood"], Forager::new(0.6, 0.2).likelihood(visits, lapse).ln(), 1e-3);
            assert!(group["standard_error"] == 0.0 && group["trials"] == 150 && group.get("values").is_none());
        }
        let logs = folder
            .read("t.csv")
            .lines()
            .skip(1)
            .map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap())
            .sum();
        assert_near(&found["log_likelihood"], logs, 1e-9);
    }
}

#[test]
fn a_missing_response_is_summed_over() {
    let mut visits = Forager::new(1.0, 0.2).visits(40, 3);
    [0, 7, 8, 20].into_iter().for_each(|at| visits[at].1 = None);
    let folder = Folder::with(&table(&[visits.clone()]));
    assert!(folder.run(&format!("likelihood {WELLS} --particles 1")).said(0).contains("--where 'choice!=NA'"));
    let found = folder.json(&format!("likelihood {WELLS} --particles 16"));
    assert_near(&found["log_likelihood"], Forager::new(1.0, 0.2).likelihood(&visits, 0.0).ln(), 1e-4);
    assert!(found["trials"] == 36 && found["groups"][0]["missing"] == 4);
}

#[test]
fn after_a_lapse_the_model_learns_from_the_persons_choice() {
    // Without noise the model would stay with the north. The lapse finds the south better, and so it stays there.
    let folder = Folder::with("north,south,choice\n3,0,north\n3,0,north\n3,50,south\n3,50,south\n");
    let fault = folder.run(&format!("likelihood {WELLS} --set :egs=0 --set :er=t")).said(1);
    assert!(fault.contains("`south`") && fault.contains("row 4") && fault.contains("--lapse"), "{fault}");
    let found = folder.json(&format!("likelihood {WELLS} --set :egs=0 --set :er=t --lapse 0.1"));
    assert_near(&found["log_likelihood"], (0.5_f64 * 0.95 * 0.05 * 0.95).ln(), 1e-6);
    folder.write("d.csv", "north,south,choice\n3,0,east\n");
    assert!(folder.run(&format!("likelihood {WELLS} --lapse 0.1")).printed().contains("no way to make 1 response"));
}

#[test]
fn recall_and_its_times_have_their_closed_forms() {
    let (mut data, mut choices, mut times) = ("strength,recalled,rt\n".to_owned(), 0.0, 0.0);
    for seed in (0..150).map(|at| Seed(5).nth(at)) {
        let strength = (seed.nth(0).unit() * 8.0).floor() / 4.0 - 0.5;
        let activation = strength + 0.4 * (1.0 / seed.unit() - 1.0).ln();
        let (chance, latency) = (1.0 / (1.0 + (-strength / 0.4).exp()), (500.0 * (-activation).exp()).round() / 1000.0);
        if activation >= 0.0 {
            let odds = (((0.5 / latency).ln() - strength) / 0.4).exp();
            (choices, times) = (choices + chance.ln(), times + (odds / (1.0 + odds).powi(2) / 0.4 / latency).ln());
            writeln!(data, "{strength},1,{}", 1000.0 * latency + 100.0).unwrap();
        } else {
            (choices, times) = (choices + (1.0 - chance).ln(), times + (1.0 - chance).ln());
            writeln!(data, "{strength},0,").unwrap();
        }
    }
    let folder = Folder::with(&data);
    assert_near(&folder.json(&format!("likelihood {RECALL} --particles 1"))["log_likelihood"], choices, 1e-3);
    assert_near(
        &folder.json(&format!("likelihood {RECALL} --particles 1 --time rt/1000"))["log_likelihood"],
        times,
        0.01,
    );
    assert!(folder.run(&format!("likelihood {RECALL} --time rt")).said(1).contains("rt/1000"));
}

#[test]
fn a_deadline_does_not_thin_the_density_of_earlier_times() {
    let folder = Folder::with("strength,recalled,rt\n0.3,t,0.2\n0.5,t,0.25\n");
    let [free, hurried] =
        [100.0, 0.3].map(|it| folder.json(&format!("likelihood {RECALL} --time rt --set *deadline*={it}")));
    assert_near(&hurried["log_likelihood"], free["log_likelihood"].as_f64().unwrap(), 1e-6);
}

#[test]
fn a_retrieval_that_may_hide_behind_a_slower_stage_keeps_its_whole_density() {
    // The response waits for the imaginal module too, so latencies under 0.2 s all end at 0.3 s.
    let model =
        include_str!("likelihood/recall.lisp").replace("step wait +retrieval>", "step wait +imaginal> +retrieval>");
    let folder = Folder::with("strength,recalled,rt\n1,t,0.45\n1.5,t,0.4\n");
    let alone = folder.json(&format!("likelihood {RECALL} --time rt --time-noise 0.005"));
    folder.write("recall.lisp", &model.replace("=retrieval> ==>", "=retrieval> =imaginal> ==>"));
    let beside = folder.json(&format!("likelihood {RECALL} --time rt --time-noise 0.005"));
    assert_near(&beside["log_likelihood"], alone["log_likelihood"].as_f64().unwrap(), 1e-3);
    folder.write("d.csv", "strength,recalled,rt\n1,t,0.29\n");
    let hidden = 1.0 / (1.0 + ((2.5_f64.ln() - 1.0) / 0.4).exp());
    let scale = 0.05 * 3_f64.sqrt() / std::f64::consts::PI;
    let found = folder.json(&format!("likelihood {RECALL} --time rt --particles 100"));
    assert_near(&found["log_likelihood"], (hidden / (2.0 * (0.005 / scale).cosh()).powi(2) / scale).ln(), 0.1);
}

#[test]
fn a_rare_draw_of_the_task_is_found_and_never_passes_for_exact() {
    let folder = Folder::with(&format!("choice\n{}", "left\n".repeat(12)));
    folder.write(
        "rare.lisp",
        "(defvar *choice* nil)
         (define-model rare (sgp :esc t :egs 1)
           (p left =goal> ==> -goal> !eval! (setf *choice* 'left)) (p right =goal> ==> -goal> !eval! (setf *choice* 'right)))
         (defun trial (&key)
           (when (and (not *choice*) (< (act-r-random 1.0) 0.03)) (spp left :u 30))
           (goal-focus (name go))
           (run 1)
           (list :choice *choice*))",
    );
    let found = folder.json("likelihood rare.lisp --trial trial --response choice --precision 0.3");
    assert_near(&found["log_likelihood"], (0.03 + 0.97 * 0.5_f64.powi(12)).ln(), 0.5);
    let few = folder.json("likelihood rare.lisp --trial trial --response choice --particles 1");
    assert!(few["standard_error"].as_f64().unwrap() >= 0.1, "{few}");
}

#[test]
fn an_argument_that_no_column_gives_is_named() {
    let said = Folder::with("nord,south,choice\n1,2,north\n").run(&format!("likelihood {WELLS}")).get_output().clone();
    assert!(String::from_utf8_lossy(&said.stderr).contains("the trial takes `:north`"), "{said:?}");
}

#[test]
fn without_a_closed_form_it_agrees_with_plain_rejection() {
    let (trials, runs) = ([(1, "LEFT"), (2, "RIGHT"), (1, "LEFT"), (2, "LATE")], 4000);
    let mut loaded = Session::new();
    loaded.load_file(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/likelihood/mixed.lisp")).unwrap();
    let does_the_same = |seed: &u64| {
        let mut session = loaded.clone();
        session.override_seed(*seed);
        trials.iter().all(|(cue, answer)| {
            let given = session.eval(&format!("(second (trial :cue {cue}))")).unwrap();
            session.princ(given) == *answer
        })
    };
    let kept = (0..runs).filter(does_the_same).count() as f64;
    let rows: String = trials.iter().map(|(cue, answer)| format!("{cue},{answer}\n")).collect();
    let found = Folder::with(&format!("cue,answer\n{rows}"))
        .json("likelihood mixed.lisp --trial trial --response answer --particles 48");
    let error = found["standard_error"].as_f64().unwrap();
    assert!(error > 0.0 && error <= 0.15 && kept > 25.0, "{found} {kept}");
    assert_near(&found["log_likelihood"], (kept / runs as f64).ln(), 3.0 * (1.0 / kept + error * error).sqrt());
}

#[test]
fn a_fit_finds_the_peak_and_the_profile_of_the_closed_form() {
    let visits = Forager::new(1.0, 0.3).visits(100, 7);
    let found = Folder::with(&table(std::slice::from_ref(&visits)))
        .json(&format!("fit {WELLS} --vary :egs=0.1:4 --vary :alpha=0:1"));
    let profile = |egs: f64| {
        (1..200)
            .map(|it| Forager::new(egs, f64::from(it) / 200.0).likelihood(&visits, 0.0).ln())
            .fold(f64::MIN, f64::max)
    };
    let (peak, group) =
        ((30..200).map(|it| profile(f64::from(it) / 100.0)).fold(f64::MIN, f64::max), &found["groups"][0]);
    assert_near(&group["log_likelihood"], peak, 0.02);
    assert_near(&group["aic"], 4.0 - 2.0 * peak, 0.04);
    assert_near(&group["bic"], 2.0 * 100_f64.ln() - 2.0 * peak, 0.04);
    for end in ["low", "high"] {
        assert_near(&(peak - profile(group["values"][":egs"][end].as_f64().unwrap())).into(), 1.92, 0.2);
    }
}

/// No recall takes longer than a failure, so the likelihood jumps. The ends are from a fine grid over the closed form.
#[test]
fn intervals_follow_a_ridge_along_a_jump() {
    let plain = "1.0,1,0.38 0.5,1,0.43 0.5,1,0.4 1.0,1,0.27 0.5,1,0.13 1.0,1,0.21 1.0,1,0.25 -0.5,1,0.24 -0.5,0,0.6 \
         0.0,0,0.67 0.0,1,0.52 1.0,0,0.64 1.0,0,0.61 -0.5,0,0.57 0.0,0,0.7 1.0,1,0.17 -0.5,0,0.54 1.0,1,0.28 \
         -0.5,0,0.63 0.0,0,0.59 1.0,0,0.63 0.0,0,0.6 0.0,1,0.46 0.0,0,0.67";
    let jagged = "1.0,1,0.26 1.0,1,0.22 0.0,1,0.37 -0.5,1,0.39 1.0,1,0.47 1.0,1,0.22 0.5,0,0.57 -0.5,1,0.43 1.0,1,0.4 \
         0.5,1,0.25 -0.5,0,0.58 -0.5,1,0.31 0.0,1,0.59 0.5,1,0.51 0.0,0,0.63 1.0,1,0.25 -0.5,0,0.53 0.0,1,0.47 \
         0.5,0,0.58 1.0,1,0.39 -0.5,1,0.49 1.0,1,0.26 -0.5,0,0.54 0.0,0,0.58";
    // On the jagged ridge the search stops below the peak, which widens the intervals.
    for (rows, ends, excess) in [(plain, [-0.22, 0.97, 0.42, 1.37], 0.03), (jagged, [-0.44, 0.58, 0.32, 0.88], 0.12)] {
        let folder = Folder::with(&format!("strength,recalled,rt\n{}\n", rows.replace(' ', "\n")));
        let options = "--time rt --set :ans=0.8 --lapse 0.01 --vary :rt=-1:1 --vary :lf=0.2:1.5";
        let values = &folder.json(&format!("fit {RECALL} {options}"))["groups"][0]["values"];
        for (key, ends) in [":rt", ":lf"].into_iter().zip(ends.chunks(2)) {
            let [low, high] = ["low", "high"].map(|end| values[key][end].as_f64().unwrap());
            assert!([ends[0] - low, high - ends[1]].iter().all(|it| (-0.03..excess).contains(it)), "{values}");
        }
    }
}

#[test]
fn a_recovery_with_lapses_needs_data_that_show_the_guesses() {
    for (rows, options, words) in [
        ("1,,\n0,,\n", "--vary lapse=0:1", "chooses"),
        ("1,t,\n0,t,\n", "--vary :rt=0:1 --rival lapse=0.1", "chooses"),
        ("1,t,\n0,nil,\n", "--vary lapse=0:1 --alternatives 3", "chooses"),
        ("1,t,\n0,nil,\n", "--vary lapse=0:1 --time rt", "longest"),
    ] {
        let said =
            Folder::with(&format!("strength,recalled,rt\n{rows}")).run(&format!("recover {RECALL} {options}")).said(1);
        assert!(said.contains("lapses cannot be simulated") && said.contains(words), "{said}");
    }
    Folder::with("strength,recalled\n1,\n0,\n")
        .run(&format!("recover {RECALL} --vary :rt=0:1 --lapse 0 --people 1"))
        .success();
}

#[test]
fn a_key_that_changes_where_a_path_leads_is_found() {
    let folder = Folder::with(&format!("size,choice\n{}", "1,north\n2,north\n3,north\n4,south\n5,south\n".repeat(3)));
    let model = "(defvar *limit* 0) (defvar *choice* nil)
        (define-model m (sgp :esc t :egs 1) (chunk-type visit step)
          (p judge =goal> step 1 ==> =goal> step 2) (p go-south =goal> step 1 ==> =goal> step 3) (spp judge :u 1))
        (defun trial (&key size) (goal-focus (step 1)) (run 1)
          (list :choice (if (and (eql (buffer-slot-value 'goal 'step) 2) (< size *limit*)) 'north 'south)))";
    folder.write("m.lisp", model);
    let found = folder.json("fit m.lisp --trial trial --response choice --lapse 0.01 --vary *limit*=0:6");
    assert_near(&found["groups"][0]["values"]["*limit*"]["estimate"], 3.5, 0.5);
}

#[test]
fn rivals_priors_and_held_out_trials() {
    let visits = Forager::new(1.0, 0.3).visits(60, 8);
    let folder = Folder::with(&table(std::slice::from_ref(&visits)));
    let options = "--vary :alpha=0:1 --prior :alpha=normal:0.8:0.01 --hold-out number>=40 --rival :alpha=0";
    let found = folder.json(&format!("fit {WELLS} {options} --csv e.csv --report r.html"));
    let alpha = &found["groups"][0]["values"][":alpha"];
    assert_near(&alpha["estimate"], 0.8, 0.01);
    assert_near(&(alpha["high"].as_f64().unwrap() - alpha["low"].as_f64().unwrap()).into(), 0.039, 0.003);
    let up_to = |count| Forager::new(1.0, alpha["estimate"].as_f64().unwrap()).likelihood(&visits[..count], 0.0).ln();
    assert_near(&found["log_likelihood"], up_to(40), 1e-3);
    assert_near(&found["held_out"]["log_likelihood"], up_to(60) - up_to(40), 1e-3);
    assert_near(&found["rivals"][0]["aic"], 80.0 * 2_f64.ln(), 1e-4);
    assert!(folder.read("e.csv").lines().count() == 3 && folder.read("r.html").contains("People and simulated runs"));
}

#[test]
fn keys_that_the_data_cannot_pin_down_are_named() {
    let folder = Folder::with(&table(&[Forager::new(1.0, 0.3).visits(30, 9)]));
    let group = &folder.json(&format!("fit {WELLS} --vary :egs=0.1:4 --vary :rt=-1:1"))["groups"][0];
    assert!(
        group["unidentified"] == serde_json::json!([":rt"]) && group["values"][":rt"]["estimate"].is_null(),
        "{group}"
    );
    // At one strength, only the ratio of the margin to the noise shows.
    folder.write("d.csv", &format!("strength,recalled\n{}", "1,t\n1,t\n1,t\n1,nil\n".repeat(8)));
    let text = folder.run(&format!("fit {RECALL} --set :lf=0 --vary :rt=-1:0.8 --vary :ans=0.1:1")).printed();
    assert!(text.contains("`:rt`") && text.contains("`:ans`"), "{text}");
}

#[test]
fn a_fit_resumes_after_a_kill_and_does_again_what_has_changed() {
    let folder = Folder::with(&table(&[1, 2, 3].map(|seed| Forager::new(1.0, 0.3).visits(20, seed))));
    let command = format!("fit {WELLS} --by subject --vary :egs=0.1:4 --resume kept --json");
    let whole = folder.run(&format!("{command} --threads 1")).printed();
    let kept = folder.read("kept");
    folder.write("kept", &kept[..kept.len() - 40]);
    let again = folder.run(&command);
    assert!(String::from_utf8_lossy(&again.get_output().stderr).contains("after 2 of 3"));
    assert_eq!(again.printed(), whole);
    assert!(folder.run(&command).said(0).contains("after 3 of 3"));
    assert!(!folder.run(&format!("{command} --set :alpha=0.5")).said(0).contains("resuming"));
    folder.write("kept", "my notes\n");
    assert!(folder.run(&command).said(1).contains("does not hold fits") && folder.read("kept") == "my notes\n");
}

#[test]
fn a_recovery_finds_values_and_tells_models_apart() {
    let folder = Folder::with(&table(&[Forager::new(1.0, 0.3).visits(120, 1)]));
    let found = folder
        .json(&format!("recover {WELLS} --vary :egs=0.1:3 --draw :egs=0.2:1.2 --people 10 --rival :alpha=0,:egs=1"));
    let [own, rival] = [0, 1].map(|at| &found["recovery"][at]);
    assert!(
        own["keys"][":egs"]["correlation"].as_f64() > Some(0.8) && own["keys"][":egs"]["coverage"].as_f64() > Some(0.7),
        "{found}"
    );
    assert!(
        own["best_by_bic"]["wells"].as_f64() > Some(0.8) && rival["best_by_bic"]["wells"].as_f64() < Some(0.2),
        "{found}"
    );
}

#[test]
fn keys_takes_any_set_size_and_any_pictures() {
    let data =
        "block,size,stimulus,right,choice\n1,1,1,2,1\n1,1,1,2,2\n1,1,1,2,2\n2,1,1,3,3\n3,8,cat,1,1\n3,8,cat,1,1\n";
    let folder = Folder::with(data);
    folder.run("likelihood keys --trial trial --response choice --trials t.csv").success();
    let chances: Vec<f64> =
        folder.read("t.csv").lines().skip(1).map(|it| it.split(',').nth(5).unwrap().parse().unwrap()).collect();
    assert!((chances[0] - 1.0 / 3.0).abs() < 1e-5 && chances[3] < 0.33 && chances[4] < 0.4, "{chances:?}");
    assert!(chances[1] > 0.4 && chances[2] > 0.7 && chances[5] > 0.8, "{chances:?}");
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with("subject,north,south,choice\n1,3,0,north\n,3,0,south\n");
    for (command, status, words) in [
        ("likelihood wells --trial trail --response choice", 1, "`trial`"),
        ("likelihood wells --trial trial --response chioce", 1, "`choice`"),
        ("likelihood wells --trial trial --response subject", 1, "has no `:subject`"),
        ("likelihood wells --response choice", 2, "--trial"),
        ("fit wells --vary :egs=0:1 --by subject", 2, "--trial"),
        (&format!("fit {WELLS} --vary :egs=0:1 --runs 3"), 2, "--runs"),
        (&format!("likelihood {WELLS} --by subject"), 1, "row 3"),
        (&format!("likelihood {WELLS} --lapse 2"), 1, "from 0 to 1"),
        (&format!("likelihood {WELLS} --set *nothing*=2"), 1, "no variable"),
        (&format!("likelihood {WELLS} --trials d.csv"), 1, "would replace"),
        (&format!("fit {WELLS} --vary :egs=-1:1"), 1, ":egs"),
        (&format!("fit {WELLS} --vary :egs=0:1 --set :egs=1"), 1, "more than once"),
        (&format!("fit {WELLS} --vary :egs=0:2 --prior :egs=beta:2:2"), 1, "does not cover"),
    ] {
        let said = folder.run(command).said(status);
        assert!(said.to_lowercase().contains(words), "{command}: {said}");
    }
}

#[test]
fn the_chances_of_a_conflict_set_and_a_retrieval_are_data_and_change_nothing() {
    let mut session = Session::new();
    let model = "(define-model m (sgp :v nil :esc t :egs 1 :ans 0.5 :rt 1) (chunk-type fact n) (add-dm (a n 1) (b n 2))
        (p one ==>) (p two ==>) (p never =goal> ==>) (spp one :u 1) (set-base-levels (a 2)))";
    session.eval(model).unwrap();
    let mut chance = |form: &str| session.eval(&format!("(second {form})")).unwrap().number().into();
    let leader = Forager { utilities: [1.0, 0.0], ..Forager::new(1.0, 0.0) }.chance(0);
    assert_near(&chance("(assoc 'one (production-chances))"), leader, 1e-6);
    assert_near(&chance("(assoc 'a (retrieval-chances n 1))"), 1.0 / (1.0 + (-2_f64).exp()), 1e-6);
    assert_near(&chance("(assoc nil (retrieval-chances n 3))"), 1.0, 0.0);
    assert!(!session.has_drawn());
}
