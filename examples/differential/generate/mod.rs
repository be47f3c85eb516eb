//! Random valid models that really do things.
//!
//! A model is a ring of steps. Each stretch of the ring is one activity of one faculty, such as asking for a
//! memory and using the answer. Productions then get extra conditions and actions from any faculty in use, so that
//! requests overlap and collide. A task runs the model several times, disturbs it in between, and prints its state.
//!
//! Invariant: a line whose parentheses balance can be removed by itself, which is how a model is shrunk.

mod cognition;
pub mod extras;
mod perception;
mod rule;
mod template;

use self::rule::Draft;
use self::template::Dice;

/// The line that a task prints when its runs are over. Only the model's final state follows.
pub const FINAL_STATE: &str = "Final state";

/// The productions that compete at one step. One that leaves `step` alone goes on to the next; `$done` skips the
/// rest of the activity. A template that comes out empty is no production.
type Stage = &'static [&'static str];

/// Templates for all that a model does with one part of ACT-R.
#[derive(Clone, Copy)]
struct Faculty {
    name: &'static str,
    /// The share of models that use it.
    share: f64,
    /// What must come before the models.
    preamble: &'static str,
    /// Parameters that it always sets, and those that it may.
    needs: &'static str,
    parameters: &'static [&'static str],
    /// What no line or production may contain while it is in use.
    excludes: &'static [&'static str],
    /// Forms that may stand in the model, after its chunks.
    definitions: &'static [&'static str],
    activities: &'static [&'static [Stage]],
    /// Conditions that may keep a production from matching.
    guards: &'static [&'static str],
    /// Actions, with any conditions that they need, that nothing waits for.
    extras: &'static [&'static str],
    /// Productions that match whatever the goal is.
    reflexes: &'static [&'static str],
    /// What the task does: first; at random before each run; after the last, always and at random; and at the end.
    setup: &'static [&'static str],
    disturbances: &'static [&'static str],
    summary: &'static [&'static str],
    reports: &'static [&'static str],
    cleanup: &'static str,
}

impl Faculty {
    const NONE: Self = Self {
        name: "",
        share: 1.0,
        preamble: "",
        needs: "",
        parameters: &[],
        excludes: &[],
        definitions: &[],
        activities: &[],
        guards: &[],
        extras: &[],
        reflexes: &[],
        setup: &[],
        disturbances: &[],
        summary: &[],
        reports: &[],
        cleanup: "",
    };
}

/// A generated model file.
pub struct Case {
    /// Everything up to the end of the last model.
    pub models: String,
    /// What runs them.
    pub task: String,
    /// The names of the faculties that it uses.
    pub faculties: Vec<&'static str>,
}

/// The file for a seed.
pub fn case(seed: u64) -> Case {
    let mut dice = Dice::new(seed);
    let all = cognition::FACULTIES.iter().chain(perception::FACULTIES);
    let (extra, needed) = extras::of(seed);
    let chosen = all.filter(|faculty| dice.chance(faculty.share) || needed.contains(&faculty.name));
    let faculties: Vec<_> = chosen.copied().chain(extra).collect();
    let compiles = faculties.iter().any(|faculty| faculty.name == "compilation");
    let words = cognition::VOCABULARY.iter().chain(perception::VOCABULARY).chain(extras::VOCABULARY);
    dice.vocabulary.extend(words.map(|&(name, template)| (name, template.to_owned())));
    dice.vocabulary.push(("safe", if compiles { "{safe-|safe-|safe-|}" } else { "{safe-|||}" }.to_owned()));
    // ACT-R cannot compile a direct request that has parameters, and goes on compiling a rule's first definition.
    dice.vocabulary.push(("redefined", if compiles { "late-{1..99999}" } else { "$rule" }.to_owned()));
    dice.vocabulary.push(("qualified", if compiles { "=x" } else { "(=x :recently-retrieved nil)" }.to_owned()));
    if faculties.iter().any(|faculty| faculty.name == "threads") {
        dice.vocabulary.push(("start", extras::NAMED_START.to_owned()));
    }
    let names: &[&str] = if dice.chance(0.12) { &["ada", "bob"] } else { &["ada"] };
    let disorder = *dice.pick(if compiles { &[0.0, 0.1, 0.3] } else { &[0.1, 0.3, 0.6] });
    let mut writer = Writer { dice, faculties, disorder, text: String::new(), rules: 0 };
    writer.line("(clear-all)");
    // An extra is there before blending in ACT-R's process, and the order shows in the list of buffers.
    writer.faculties.clone().iter().rev().for_each(|faculty| writer.line(faculty.preamble));
    let sizes: Vec<_> = names.iter().map(|name| (*name, writer.model(name))).collect();
    let models = std::mem::take(&mut writer.text);
    writer.task(&sizes);
    let mut faculties: Vec<_> = writer.faculties.iter().map(|faculty| faculty.name).collect();
    faculties.extend((names.len() > 1).then_some("two models"));
    Case { models, task: writer.text, faculties }
}

struct Writer {
    dice: Dice,
    faculties: Vec<Faculty>,
    /// How likely a production is to get one more condition or action.
    disorder: f64,
    text: String,
    /// How many productions the model has so far.
    rules: usize,
}

type Table = fn(&Faculty) -> &'static [&'static str];

impl Writer {
    fn allows(&self, text: &str) -> bool {
        !self.faculties.iter().flat_map(|faculty| faculty.excludes).any(|excluded| text.contains(excluded))
    }

    fn line(&mut self, template: &str) {
        let line = self.dice.fill(template);
        if !line.trim().is_empty() && self.allows(&line) {
            self.text += &(line + "\n");
        }
    }

    fn each(&mut self, part: fn(&Faculty) -> &'static str) {
        self.faculties.clone().iter().for_each(|faculty| self.line(part(faculty)));
    }

    /// Writes each template of a table with some probability, between `before` and `after`.
    fn some(&mut self, table: Table, probability: f64, [before, after]: [&str; 2]) {
        for template in self.faculties.clone().iter().flat_map(table) {
            if self.dice.chance(probability) {
                self.line(&format!("{before}{template}{after}"));
            }
        }
    }

    fn any(&mut self, table: Table) -> String {
        let tables: Vec<_> = self.faculties.iter().map(table).filter(|table| !table.is_empty()).collect();
        let table = *self.dice.pick(&tables);
        let template = self.dice.pick(table);
        self.dice.fill(template)
    }

    /// Writes a model, and says how many productions it has.
    fn model(&mut self, name: &str) -> usize {
        self.rules = 0;
        self.line(&format!("(define-model {name}"));
        self.line("  (sgp :seed ({1..99999} 0) :style-warnings nil :trace-detail {low|medium|high})");
        self.each(|faculty| faculty.needs);
        self.some(|faculty| faculty.parameters, 0.25, ["  (sgp ", ")"]);
        cognition::CHUNKS.iter().for_each(|template| self.line(template));
        for number in 0..self.dice.between(3, 12) {
            self.line(&format!("  (add-dm (fact-{number} $fact))"));
        }
        let active: Vec<_> = self.faculties.iter().map(|it| it.activities).filter(|it| !it.is_empty()).collect();
        let chosen = (0..self.dice.between(3, 7)).map(|_| {
            let activities = *self.dice.pick(&active);
            *self.dice.pick(activities)
        });
        let activities: Vec<_> = chosen.collect();
        let (steps, mut step) = (activities.iter().map(|stages| stages.len()).sum::<usize>(), 0);
        for stages in activities {
            self.dice.vocabulary.push(("done", ((step + stages.len()) % steps).to_string()));
            for stage in stages {
                stage.iter().for_each(|template| self.rule(template, Some((step, (step + 1) % steps))));
                step += 1;
            }
        }
        for template in self.faculties.clone().iter().flat_map(|faculty| faculty.reflexes) {
            if self.dice.chance(self.disorder) {
                self.rule(template, None);
            }
        }
        self.know_rules(self.rules);
        self.some(|faculty| faculty.definitions, 0.3, ["  ", ""]);
        self.line("  $start");
        self.line(")");
        self.rules
    }

    fn know_rules(&mut self, count: usize) {
        self.dice.vocabulary.push(("rule", format!("rule-{{0..{}}}", count - 1)));
    }

    /// Writes a production that leads from one step to another. `GUARD` in it is a condition that may fail.
    fn rule(&mut self, template: &str, steps: Option<(usize, usize)>) {
        let (core, mut draft) = (self.dice.fill(template), Draft::default());
        if core.is_empty() {
            return;
        }
        steps.iter().for_each(|(step, _)| draft.add(&format!("=goal> step {step}")));
        draft.add(&core.replace("GUARD", ""));
        for _ in 0..core.matches("GUARD").count() {
            draft.add(&self.any(|faculty| faculty.guards));
        }
        let mut sign = "=".to_owned();
        if let Some((_, next)) = steps {
            draft.add(&format!("==> =goal> step {next}"));
            while self.dice.chance(self.disorder) {
                draft.add(&self.any(|faculty| faculty.extras));
            }
            if self.dice.chance(0.1 + self.disorder / 2.0) {
                sign = self.dice.fill("{*|*|+|+|+|@}");
            }
        }
        let text = draft.text(&format!("rule-{}", self.rules), &sign);
        if self.allows(&text.replace("key =key", "")) {
            self.text += &text;
            self.rules += 1;
        }
    }

    fn task(&mut self, models: &[(&str, usize)]) {
        let for_each = |writer: &mut Self, table: Table, probability: f64| {
            for &(name, rules) in models {
                writer.know_rules(rules);
                let opening = format!("(with-model {name} ");
                writer.some(table, probability, if models.len() > 1 { [&opening, ")"] } else { ["", ""] });
            }
        };
        for_each(self, |faculty| faculty.setup, 1.0);
        for _ in 0..self.dice.between(2, 4) {
            if self.dice.chance(0.08) {
                self.line("(reset)");
                for_each(self, |faculty| faculty.setup, 1.0);
            }
            for_each(self, |faculty| faculty.disturbances, 0.15);
            self.line("{(run {0.5..3.0})|(run-full-time {0.5..3.0})|(run-until-time (+ (mp-time) {0.5..3.0}))}");
        }
        self.line(&format!("(format t \"{FINAL_STATE} at ~a~%\" (mp-time-ms))"));
        for_each(self, |faculty| faculty.summary, 1.0);
        for_each(self, |faculty| faculty.reports, 0.5);
        self.each(|faculty| faculty.cleanup);
    }
}
