//! What holds for any seed: minds know only what they perceived, and neither threads nor clones change a run.

use mindfield_embodied::symbol_of;
use mindfield_world::{BodyId, Segment};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{IDENTIFY, metric, run, start_seeded};
use crate::simulation::Simulation;

fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

/// Wanders at random, uses every sense, and fights.
fn rover() -> String {
    format!(
        "(sgp :egs 0.5) {IDENTIFY}
         (p pick-opening ?body> state free ?space> state free - buffer full ==> +space> kind opening > range 1)
         (p pick-corner ?body> state free ?space> state free - buffer full ==> +space> kind corner range highest)
         (p pick-figure ?body> state free ?space> state free - buffer full ==> +space> kind figure)
         (p go =space> name =it ==> +body> isa move to =it ahead 1.5 pace run)
         (p heed =aural-location> name =it ==> +body> isa turn to =it)
         (p read =inbox> from =who ==> +body> isa watch to =who)
         (p warn =visual> relation enemy ==> +signal> isa say message contact)
         (p fire ?visual> enemy t ?weapon> state free ==> +weapon> isa fire at threat mode hasty)"
    )
}

fn skirmish(map: &str, count: usize, seed: u64) -> Simulation {
    let group = |name| {
        format!(
            "[agents.{name}]\ncount = {count}\nrules = 'a.lisp'\nat = 'anywhere'\nfacing = 'random'\nsenses.mistakes = 0.1\n"
        )
    };
    let text = format!(
        "[map]\n{map}\n[sides.a]\nenemies = 'b'\n[moderators]\nsuppression.egs = 1\n{}{}[end]\ntime = 8",
        group("a"),
        group("b")
    );
    let mut simulation = start_seeded(&text, &[&rover()], seed);
    simulation.record();
    simulation
}

/// Everything that happened, as bytes.
fn finish(mut simulation: Simulation) -> String {
    simulation.run().expect("the rules are sound");
    serde_json::to_string(&(simulation.recording(""), simulation.outcome())).expect("it is plain data")
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn a_trace_is_unchanged_by_what_the_agent_cannot_perceive(seed: u64, strangers in 1..5usize) {
        // Two sealed buildings, too far apart for sound to carry. Even friends in the other one must not matter.
        let trace = |elsewhere: &str| {
            let map = "mindfield-map 1\nsize 600 20\nwall 20 0 20 20\nwall 580 0 580 20\nwall 10 0 10 9\nwall 10 10 10 20\ndoor 10 9 10 10";
            let text = format!(
                "[map]\ntext = '''\n{map}'''\n[sides.a]\nenemies = 'b'\n[sides.b]\n{elsewhere}
                 [agents.a]\ncount = 2\nrules = 'a.lisp'\nat = {{ region = [1, 1, 19, 19] }}
                 [agents.b]\nrules = 'a.lisp'\nat = {{ region = [1, 1, 19, 19] }}\n[end]\ntime = 10"
            );
            let mut simulation = start_seeded(&text, &[&rover()], seed);
            simulation.trace("a-1").and_then(|()| simulation.run()).expect("the rules are sound");
            simulation.take_text()
        };
        let group = |name, side| format!("[agents.{name}]\nside = '{side}'\ncount = {strangers}\nrules = 'a.lisp'\nat = {{ region = [582, 1, 599, 19] }}\n");
        let (quiet, busy) = (trace(""), trace(&(group("friends", "a") + &group("foes", "b"))));
        prop_assert!(quiet.contains("PRODUCTION-FIRED"));
        prop_assert_eq!(quiet, busy);
    }

    #[test]
    fn no_body_crosses_a_wall_whatever_its_rules_ask(seed: u64) {
        let mut simulation = skirmish("generate = 'floor'\nrotate = 'random'", 4, seed);
        // At this step a body cannot get round the end of a wall, so a straight line stands for its path.
        while !simulation.is_over() {
            let before: Vec<_> = (0..8).map(|agent| simulation.position(agent)).collect();
            simulation.step().expect("the rules are sound");
            for (agent, from) in before.into_iter().enumerate() {
                let path = Segment::new(from, simulation.position(agent));
                prop_assert!(path.length() < 1e-4 || simulation.world().map().can_walk(path.a, path.b, 0.0));
            }
        }
    }

    #[test]
    fn a_clone_has_the_same_future_even_in_the_middle_of_a_tick(seed: u64, events in 1..400usize) {
        let mut stopped = skirmish("generate = 'floor'", 3, seed);
        let straight = finish(stopped.clone());
        let mut left = events;
        let mut allow = |_: usize, _: &_, _: &_| left.checked_sub(1).inspect(|fewer| left = *fewer).is_some();
        while stopped.step_observed(&mut allow).expect("the rules are sound") && !stopped.is_over() {}
        prop_assert!(finish(stopped.clone()) == straight && finish(stopped) == straight);
    }
}

proptest! {
    #![proptest_config(cases(2))]

    #[test]
    fn measures_of_a_crowd_agree_with_taking_every_pair(seed: u64) {
        let group = |name| format!("agents.{name} = {{ count = 40, at = 'anywhere', facing = 'random' }}\n");
        let text = format!(
            "map.generate = 'town'\n{}{}[metrics]\nseen = {{ seen = 'a', by = 'b' }}
             gap = {{ distance = 'a', to = 'b' }}\nclose = {{ arrived = 'a', at = 'a', within = 15 }}",
            group("a"),
            group("b")
        );
        let simulation = start_seeded(&text, &[], seed);
        let pairs = |others: std::ops::Range<u32>, holds: &dyn Fn(u32, u32) -> bool| {
            Some((0..40).filter(|own| others.clone().any(|other| other != *own && holds(*own, other))).count() as f64)
        };
        let gap = |a: u32, b: u32| simulation.position(a as usize).distance(simulation.position(b as usize));
        let least = (0..40).flat_map(|a| (40..80).map(move |b| gap(a, b))).reduce(f32::min);
        let seen = pairs(40..80, &|own, other| simulation.world().sees(BodyId(other), BodyId(own)));
        prop_assert_eq!(
            ["seen", "gap", "close"].map(|name| metric(&simulation, name)),
            [seen, least.map(f64::from), pairs(0..40, &|own, other| gap(own, other) <= 15.0)]
        );
    }

    #[test]
    fn a_crowd_gives_the_same_bytes_on_one_thread_and_on_two(seed: u64) {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
            pool.install(|| finish(skirmish("generate = 'town'\ncolumns = 2\nrows = 2", 40, seed)))
        };
        let alone = on(1);
        prop_assert!(alone.contains("\"shot\"") && alone == on(2));
    }
}

#[test]
fn an_hour_of_watching_adds_only_the_chunks_that_the_agent_chose_to_remember() {
    let watcher = format!(
        "{IDENTIFY}
         (p locate =visual> name =who ==> +space> name =who)
         (p ignore =goal> step 2 =space> ==>)
         (p keep =goal> step 1 =space> name =who ?imaginal> state free ==> =goal> step 2 +imaginal> note =who)
         (p store =imaginal> ==>)
         (p hear =aural-location> name =it ==> +aural> isa sound name =it)
         (p heard =aural> ==>)
         (p read =inbox> ==>)"
    );
    let walker = "(p go ?body> doing nothing ==> +body> isa travel route beat pace run)
                  (p call ?signal> state free ==> +signal> isa say to a message hello)";
    let text = "[map]\nsize = [40, 40]\n[routes.beat]\npoints = [[10, 10], [30, 10], [30, 30], [10, 30]]\nclosed = true
                [agents.a]\nrules = 'a.lisp'\nat = [20, 20]\n[agents.b]\nrules = 'b.lisp'\nat = 'beat'\n[end]\ntime = 3600";
    let simulation = run(text, &[&watcher, walker]);
    let agent = &simulation.agents()[0];
    assert!(["locate", "heard", "read"].iter().all(|rule| agent.times_fired(symbol_of(rule)) > 50));
    assert_eq!(agent.memory_size(), 1);
    let names = |agent: &crate::Agent| agent.session().mind.chunks.ids().count();
    assert!(
        names(agent) < agent.template().session.mind.chunks.ids().count() + 60,
        "nor does it pile up unstored chunks"
    );
}
